//! The graph paper: where the map lies on screen, and panning and zooming it.

use egui::{Key, Painter, Pos2, Rect, Response, Sense, Ui, Vec2, pos2, vec2};

use super::map::Place;
use crate::look::pencil;
use crate::shell::mark;
use crate::stage::Stage;

/// The sides that a tile may have on screen, in points, and the largest that the page takes of itself.
const SIDES: std::ops::RangeInclusive<f32> = 16.0..=640.0;
const EASY_SIDE: f32 = 220.0;

/// In points a second, for the arrow keys.
const PAN_SPEED: f32 = 700.0;

pub struct Page {
    rect: Rect,
    /// The point of the map, in tiles, that is in the middle of `rect`.
    center: Pos2,
    /// The side of a tile, in points.
    side: f32,
    /// Whether it keeps the whole map in view, as it does until it is moved.
    following: bool,
}

impl Default for Page {
    fn default() -> Self {
        Self { rect: Rect::NOTHING, center: Pos2::ZERO, side: EASY_SIDE, following: true }
    }
}

impl Page {
    pub fn follow(&mut self) {
        self.following = true;
    }

    /// Where a place is on screen.
    pub fn square(&self, place: Place) -> Rect {
        let from_center = Pos2::from(place.map(|n| n as f32)) - self.center;
        Rect::from_center_size(self.rect.center() + from_center * self.side, Vec2::splat(self.side))
    }

    pub fn place_at(&self, point: Pos2) -> Place {
        let Pos2 { x, y } = (self.center + (point - self.rect.center()) / self.side).round();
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
        let (zoom, shift) = ui.input(|input| {
            let held = |key| f32::from(input.key_down(key));
            let keys =
                vec2(held(Key::ArrowLeft) - held(Key::ArrowRight), held(Key::ArrowUp) - held(Key::ArrowDown));
            let steps = [(Key::Plus, 0.25), (Key::Equals, 0.25), (Key::Minus, -0.25)];
            let stepped: f32 =
                steps.into_iter().filter(|(key, _)| input.key_pressed(*key)).map(|(_, step)| step).sum();
            let dragged = input.multi_touch().map(|pinch| pinch.translation_delta);
            let zoom = input.zoom_delta() * (stepped + input.smooth_scroll_delta.y / 200.0).exp();
            (zoom, dragged.ok_or(keys * PAN_SPEED * stage.elapsed() as f32))
        });
        let shift = shift.unwrap_or_else(|keys| keys + response.drag_delta());

        let before = (self.center, self.side);
        if zoom != 1.0 || shift != Vec2::ZERO {
            let held = response.hover_pos().unwrap_or(rect.center()) - rect.center();
            let side = (self.side * zoom).clamp(*SIDES.start(), *SIDES.end());
            // The point under the pointer stays under it, and some of the map stays in view.
            let reach = map.expand2(rect.size() / side / 2.0);
            self.center = reach.clamp(self.center + held / self.side - (held + shift) / side);
            (self.side, self.following) = (side, false);
        } else if self.following {
            let side =
                (rect.size() / (map.size() + Vec2::splat(1.12))).min_elem().clamp(*SIDES.start(), EASY_SIDE);
            let near = (side - self.side).abs() + (map.center() - self.center).length() * side < 0.3;
            let left = if near || self.rect != rect { 0.0 } else { (-6.0 * stage.elapsed() as f32).exp() };
            self.center = map.center().lerp(self.center, left);
            self.side = egui::lerp(side..=self.side, left);
        }
        self.rect = rect;
        if before != (self.center, self.side) {
            ui.ctx().request_repaint();
        }
        mark(ui.ctx(), "page", rect, self.side.round());
        response
    }

    /// The paper's lines: ten to a tile, as the hatching has, or from afar only the bold ones.
    pub fn draw(&self, painter: &Painter) {
        let cell = self.side / if self.side < 70.0 { 2.0 } else { 10.0 };
        let past = self.rect.min - self.square([0, 0]).min;
        let corner = self.rect.min - vec2(past.x.rem_euclid(5.0 * cell), past.y.rem_euclid(5.0 * cell));
        pencil::grid(painter, Rect::from_min_max(corner, self.rect.max), cell);
    }
}
