//! Panning and zooming, alike wherever something is looked at closely.

use std::ops::RangeInclusive;

use egui::emath::TSTransform;
use egui::{Key, Pos2, Rect, Response, Vec2, vec2};

/// Points a second, under an arrow key.
const PAN_SPEED: f32 = 700.0;
/// The points of scrolling, and the presses of a key, that enlarge by a factor of e.
const SCROLL_PER_E: f32 = 200.0;
const PRESSES_PER_E: f32 = 4.0;

/// What one frame's input asks of a [`Lens`].
pub struct Motion {
    factor: f32,
    /// In points.
    shift: Vec2,
    /// The point that stays where it is; `None` for the middle.
    anchor: Option<Pos2>,
}

impl Motion {
    /// The wheel or a pinch over `area`, and a drag of it if that `pans`.
    pub fn of_pointer(area: &Response, pans: bool) -> Self {
        let (drag, anchor) = (if pans { area.drag_delta() } else { Vec2::ZERO }, area.hover_pos());
        let is_over = area.contains_pointer() || area.dragged();
        if !is_over {
            return Self { factor: 1.0, shift: Vec2::ZERO, anchor };
        }
        area.ctx.input(|input| Self {
            factor: input.zoom_delta() * (input.smooth_scroll_delta.y / SCROLL_PER_E).exp(),
            shift: input.multi_touch().map_or(drag, |pinch| pinch.translation_delta),
            anchor,
        })
    }

    /// The same, and the arrows, `+` and `-` in a frame of so many `seconds`.
    pub fn of_pointer_and_keys(area: &Response, pans: bool, seconds: f64) -> Self {
        let Self { factor, shift, anchor } = Self::of_pointer(area, pans);
        area.ctx.input(|input| {
            let (pressed, held) =
                (|key| input.key_pressed(key), |key| input.key_down(key) || input.key_pressed(key));
            let axis = |less, more| f32::from(held(less)) - f32::from(held(more));
            let way = vec2(axis(Key::ArrowLeft, Key::ArrowRight), axis(Key::ArrowUp, Key::ArrowDown));
            let presses =
                f32::from(pressed(Key::Plus) || pressed(Key::Equals)) - f32::from(pressed(Key::Minus));
            let (factor, shift) =
                (factor * (presses / PRESSES_PER_E).exp(), shift + way * PAN_SPEED * seconds as f32);
            Self { factor, shift, anchor }
        })
    }
}

/// A rectangle of the screen that looks into a plane.
#[derive(Clone, Copy, PartialEq)]
pub struct Lens {
    pub rect: Rect,
    /// The point of the plane in its middle.
    pub center: Pos2,
    /// Points for each unit of the plane.
    pub zoom: f32,
    /// Whether its owner still chooses the view, as it does until the player moves it.
    pub following: bool,
}

impl Default for Lens {
    fn default() -> Self {
        Self { rect: Rect::NOTHING, center: Pos2::ZERO, zoom: 1.0, following: true }
    }
}

impl Lens {
    /// From the plane to points.
    pub fn place(&self) -> TSTransform {
        TSTransform::new(self.rect.center().to_vec2() - self.center.to_vec2() * self.zoom, self.zoom)
    }

    /// Follows `motion`, but keeps some of `subject` in view. Returns whether there was any.
    pub fn steer(&mut self, motion: Motion, zooms: RangeInclusive<f32>, subject: Rect) -> bool {
        /// The points of the subject that stay in view.
        const KEPT: f32 = 32.0;
        let Motion { factor, shift, anchor } = motion;
        if factor == 1.0 && shift == Vec2::ZERO {
            return false;
        }
        let anchor = anchor.map_or(Vec2::ZERO, |anchor| anchor - self.rect.center());
        let zoom = (self.zoom * factor).max(zooms.start().min(self.zoom)).min(zooms.end().max(self.zoom));
        let reach = subject.expand2((self.rect.size() / 2.0 - Vec2::splat(KEPT)).max(Vec2::ZERO) / zoom);
        self.center = reach.clamp(self.center + anchor / self.zoom - (anchor + shift) / zoom);
        (self.zoom, self.following) = (zoom, false);
        true
    }
}
