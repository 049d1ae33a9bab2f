//! What art is shown against.

use egui::{Color32, ColorImage, Id, Painter, Pos2, Rect, TextureHandle, TextureOptions};

/// The side of one square, in points.
const SQUARE: f32 = 10.0;

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Backdrop {
    /// Squares of a middle tone, against which both black and white art show.
    #[default]
    Squares,
    Light,
    Dark,
}

impl Backdrop {
    pub const ALL: [Self; 3] = [Self::Squares, Self::Light, Self::Dark];

    pub fn paint(self, painter: &Painter, rect: Rect) {
        let flat = match self {
            Self::Light => Color32::WHITE,
            Self::Dark => Color32::from_rgb(34, 32, 38),
            Self::Squares => {
                let repeats = Rect::from_min_size(Pos2::ZERO, rect.size() / (2.0 * SQUARE));
                painter.image(squares(painter.ctx()).id(), rect, repeats, Color32::WHITE);
                return;
            }
        };
        painter.rect_filled(rect, 0.0, flat);
    }
}

fn squares(context: &egui::Context) -> TextureHandle {
    let id = Id::unique("squares");
    context.data(|data| data.get_temp(id)).unwrap_or_else(|| {
        let [light, dark] = [Color32::from_rgb(169, 183, 194), Color32::from_rgb(159, 173, 185)];
        let image = ColorImage::new([2, 2], vec![light, dark, dark, light]);
        let texture = context.load_texture("squares", image, TextureOptions::NEAREST_REPEAT);
        context.data_mut(|data| data.insert_temp(id, texture.clone()));
        texture
    })
}
