//! What a kind of asset gives the viewer, and what the kinds share.

use std::any::Any;

use anyhow::Result;
use egui::{Painter, Rect, Ui, Vec2};

use crate::shell::Stage;

pub struct Kind {
    /// What its tab says.
    pub title: &'static str,
    /// The names of its assets, in the order that they are listed in.
    pub names: fn(&Stage) -> Result<Vec<String>>,
    /// The asset of this name, if there is one. The grid opens each cell as it scrolls into view.
    pub open: fn(&mut Stage, &str) -> Result<Opened>,
}

impl Kind {
    pub fn open_in_gallery(&self, stage: &mut Stage, name: &str) -> Result<Opened> {
        let mut opened = (self.open)(stage, name)?;
        opened.iter_mut().for_each(|view| view.keep_crisp());
        Ok(opened)
    }
}

pub type Opened = Option<Box<dyn View>>;

/// One asset on show.
pub trait View: Any {
    /// Its size at scale 1, in logical pixels.
    fn size(&self) -> Vec2;

    /// Draws it as it is at the stage's time, scaled to fill `rect`. The caller flushes.
    fn draw(&mut self, stage: &mut Stage, rect: Rect, clip: Rect) -> Result<()>;

    /// Whether it changes with time.
    fn is_animated(&self) -> bool {
        false
    }

    /// Has what would repeat play once from time 0, and then stay: for a picture.
    fn play_once(&mut self) {}

    /// Has a bitmap's pixels stay square where they are enlarged, whatever its filter: for the gallery.
    fn keep_crisp(&mut self) {}

    /// Takes over the controls of `before`, the view of this asset in blobs that have been replaced.
    fn resume(&mut self, _before: &dyn Any, _stage: &mut Stage) -> Result<()> {
        Ok(())
    }

    /// Paints guides over it in the inspector, such as its trim box, when it fills `rect`.
    fn guides(&mut self, _painter: &Painter, _rect: Rect) {}

    /// Fills the inspector's panel with its facts and controls.
    fn inspect(&mut self, ui: &mut Ui, stage: &mut Stage) -> Result<()>;
}

/// Shows facts in two columns, and marks each for scripts as `fact:NAME`.
pub fn facts(ui: &mut Ui, facts: &[(impl AsRef<str>, String)]) {
    for (name, value) in facts {
        ui.horizontal_top(|ui| {
            let name = name.as_ref();
            let (_, rect) = ui.allocate_space(egui::vec2(92.0, 16.0));
            let label = crate::look::lettering::one_line(
                ui.painter(),
                name,
                egui::FontId::proportional(14.0),
                rect.width(),
            );
            ui.painter().galley(rect.min, label, crate::look::FAINT);
            let shown = ui.add(egui::Label::new(value).selectable(true).wrap());
            crate::look::mark(ui.ctx(), format_args!("fact:{}", name.to_lowercase()), shown.rect, value);
        });
    }
}

/// Where `part`, in the logical pixels of an asset of `size`, lies when the asset fills `rect`.
pub fn placed(part: Rect, size: Vec2, rect: Rect) -> Rect {
    egui::emath::RectTransform::from_to(Rect::from_min_size(egui::Pos2::ZERO, size), rect)
        .transform_rect(part)
}

/// Outlines `rect` so that it shows on any art.
pub fn guide(painter: &Painter, rect: Rect, color: egui::Color32) {
    let halo = egui::Stroke::new(3.0, egui::Color32::from_white_alpha(150));
    for stroke in [halo, egui::Stroke::new(1.2, color)] {
        painter.rect_stroke(rect, 0.0, stroke, egui::StrokeKind::Middle);
    }
}

/// A number of bytes as people read it.
pub fn bytes(count: u64) -> String {
    match count {
        ..0x10_0000 => format!("{:.1} KiB", count as f64 / 1024.0),
        _ => format!("{:.1} MiB", count as f64 / 1_048_576.0),
    }
}
