//! The graph paper: where the map lies on screen, and panning and zooming it.

use egui::{Painter, Pos2, Rect, Response, Sense, Ui, Vec2, pos2, vec2};

use super::map::Place;
use crate::look::lens::{Lens, Motion};
use crate::look::{mark, pencil};
use crate::shell::Stage;

/// The sides that a tile may have on screen, in points, and the largest that the page takes of itself.
const SIDES: std::ops::RangeInclusive<f32> = 16.0..=640.0;
const EASY_SIDE: f32 = 220.0;

/// It looks at the map in tiles, so its zoom is the side of one.
#[derive(Default)]
pub struct Page(Lens);

impl Page {
    pub fn follow(&mut self) {
        self.0.following = true;
    }

    /// Where a place is on screen.
    pub fn square(&self, place: Place) -> Rect {
        self.0.place() * Rect::from_center_size(place.map(|n| n as f32).into(), Vec2::splat(1.0))
    }

    pub fn place_at(&self, point: Pos2) -> Place {
        let Pos2 { x, y } = (self.0.place().inverse() * point).round();
        [x as i32, y as i32]
    }

    /// Fills `rect`. Until the player moves it, it glides to show all of `places`.
    pub fn take_input(
        &mut self,
        ui: &Ui,
        stage: &Stage,
        rect: Rect,
        places: impl Iterator<Item = Place>,
    ) -> Response {
        let response = ui.interact(rect, ui.scope_id().with("page"), Sense::CLICK | Sense::DRAG);
        let map = Rect::from_points(&places.map(|[x, y]| pos2(x as f32, y as f32)).collect::<Vec<_>>());
        let (before, lens) = (self.0, &mut self.0);
        lens.rect = rect;
        lens.steer(Motion::of_pointer_and_keys(&response, true, stage.elapsed()), SIDES, map);
        if lens.following {
            let side =
                (rect.size() / (map.size() + Vec2::splat(1.12))).min_elem().clamp(*SIDES.start(), EASY_SIDE);
            let near = (side - lens.zoom).abs() + (map.center() - lens.center).length() * side < 0.3;
            let left = if near || before.rect != rect { 0.0 } else { (-6.0 * stage.elapsed() as f32).exp() };
            (lens.center, lens.zoom) =
                (map.center().lerp(lens.center, left), egui::lerp(side..=lens.zoom, left));
        }
        if before != *lens {
            ui.ctx().request_repaint();
        }
        mark(ui.ctx(), "page", rect, lens.zoom.round());
        response
    }

    /// The paper's lines: ten to a tile, as the hatching has, or from afar only the bold ones.
    pub fn draw(&self, painter: &Painter) {
        let Lens { rect, zoom: side, .. } = self.0;
        let cell = side / if side < 70.0 { 2.0 } else { 10.0 };
        let past = rect.min - self.square([0, 0]).min;
        let corner = rect.min - vec2(past.x.rem_euclid(5.0 * cell), past.y.rem_euclid(5.0 * cell));
        pencil::grid(painter, Rect::from_min_max(corner, rect.max), cell);
    }
}
