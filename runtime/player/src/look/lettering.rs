//! Single lines in the game's own typeface, for titles, buttons and numbers.

use std::sync::Arc;

use egui::{Align2, Color32, Galley, Painter, Pos2, Rect};

/// A line of text, laid out.
pub struct Lettering(Arc<Galley>);

impl Lettering {
    pub fn new(painter: &Painter, text: &str, size: f32) -> Self {
        Self(painter.layout_no_wrap(text.into(), super::hand_bold(size), Color32::PLACEHOLDER))
    }

    /// The same, but cut short with an ellipsis if it would be wider than `width`.
    pub fn fitted(painter: &Painter, text: &str, size: f32, width: f32) -> Self {
        Self(one_line(painter, text, super::hand_bold(size), width))
    }

    pub fn width(&self) -> f32 {
        self.0.size().x
    }

    /// Draws it, and returns where.
    pub fn paint(self, painter: &Painter, at: Pos2, anchor: Align2, color: Color32) -> Rect {
        let rect = anchor.anchor_size(at, self.0.size());
        painter.galley(rect.min, self.0, color);
        rect
    }
}

/// Draws a line of lettering, and returns where.
pub fn letter(painter: &Painter, at: Pos2, anchor: Align2, text: &str, size: f32, color: Color32) -> Rect {
    Lettering::new(painter, text, size).paint(painter, at, anchor, color)
}

/// As much of `text` as fits in `width`, in any font.
pub fn one_line(painter: &Painter, text: &str, font: egui::FontId, width: f32) -> Arc<Galley> {
    let mut job = egui::text::LayoutJob::simple_singleline(text.into(), font, Color32::PLACEHOLDER);
    job.wrap = egui::text::TextWrapping::truncate_at_width(width);
    painter.layout_job(job)
}
