//! One asset, large: the wheel or a pinch zooms, a drag pans, and its facts are listed below.

use anyhow::Result;
use egui::{
    Align, Key, Label, Layout, Rect, RichText, ScrollArea, Sense, Stroke, StrokeKind, Ui, Vec2, vec2,
};

use crate::kinds::View;
use crate::look::INK;
use crate::look::backdrop::Backdrop;
use crate::shell::{mark, mark_widget};
use crate::stage::Stage;

const ZOOMS: std::ops::RangeInclusive<f32> = 0.01..=64.0;

pub struct Inspector {
    name: String,
    view: Box<dyn View>,
    /// `None` fits the asset to the canvas.
    zoom: Option<f32>,
    /// From the canvas's centre to the asset's, in points.
    pan: Vec2,
    guides: bool,
}

impl Inspector {
    pub fn new(name: String, view: Box<dyn View>) -> Self {
        Self { name, view, zoom: None, pan: Vec2::ZERO, guides: true }
    }

    /// The same, on the asset as it has been rebuilt.
    pub fn with_view(self, mut view: Box<dyn View>, stage: &mut Stage) -> Result<Self> {
        view.resume(&*self.view, stage)?;
        Ok(Self { view, ..self })
    }

    pub fn name(&self) -> &str {
        &self.name
    }

    /// Fills `ui`, and returns whether it is to stay open.
    pub fn show(&mut self, ui: &mut Ui, stage: &mut Stage, backdrop: Backdrop) -> Result<bool> {
        let mut close = ui.input(|input| input.key_pressed(Key::Escape));
        row(ui, |ui| {
            close |= button(ui, "Close");
            if button(ui, "Copy name") {
                ui.ctx().copy_text(self.name.clone());
            }
            ui.with_layout(Layout::left_to_right(Align::Center), |ui| {
                mark_widget(
                    &ui.add(Label::new(RichText::new(&self.name).size(17.0)).truncate()),
                    "inspected",
                    &self.name,
                );
            });
        });
        let zoom = self.canvas(ui, stage, backdrop)?;
        row(ui, |ui| {
            mark_widget(&ui.checkbox(&mut self.guides, "Guides"), "guides", self.guides);
            ui.with_layout(Layout::left_to_right(Align::Center), |ui| {
                for (label, zoom) in [("Fit", None), ("1:1", Some(1.0))] {
                    if button(ui, label) {
                        (self.zoom, self.pan) = (zoom, Vec2::ZERO);
                    }
                }
                let percent = format!("{:.0}%", zoom * 100.0);
                mark_widget(&ui.weak(&percent), "zoom", percent);
            });
        });
        ScrollArea::vertical()
            .auto_shrink(false)
            .show(ui, |ui| {
                ui.spacing_mut().interact_size.y = 16.0;
                self.view.inspect(ui, stage)
            })
            .inner?;
        Ok(!close)
    }

    /// Draws the asset, and returns its zoom.
    fn canvas(&mut self, ui: &mut Ui, stage: &mut Stage, backdrop: Backdrop) -> Result<f32> {
        let room = vec2(ui.available_width(), ui.available_height() * 0.64).max(Vec2::splat(48.0)).round();
        let (canvas, response) = ui.allocate_exact_size(room, Sense::DRAG);
        let size = self.view.size();
        let fit = ((room - Vec2::splat(32.0)) / size).min_elem();
        let mut zoom = self.zoom.unwrap_or(if fit > 2.0 { fit.floor().min(16.0) } else { fit });
        let factor = ui.input(|input| input.zoom_delta() * (input.smooth_scroll_delta.y / 200.0).exp());
        if let Some(pointer) = response.hover_pos().filter(|_| factor != 1.0) {
            // The point under the pointer stays there.
            let (after, anchor) =
                ((zoom * factor).clamp(*ZOOMS.start(), *ZOOMS.end()), pointer - canvas.center());
            self.pan = anchor + (self.pan - anchor) * (after / zoom);
            (zoom, self.zoom) = (after, Some(after));
        }
        let reach = (size * zoom + room) / 2.0 - Vec2::splat(16.0);
        self.pan = (self.pan + response.drag_delta()).clamp(-reach, reach);

        let rect = Rect::from_min_size((canvas.center() + self.pan - size * zoom / 2.0).round(), size * zoom);
        let painter = ui.painter_at(canvas);
        backdrop.paint(&painter, canvas);
        self.view.draw(stage, rect, painter.clip_rect())?;
        stage.flush(&painter);
        if self.guides {
            painter.rect_stroke(
                rect,
                0.0,
                Stroke::new(1.0, egui::Color32::from_gray(105)),
                StrokeKind::Outside,
            );
            self.view.guides(&painter, rect);
        }
        painter.rect_stroke(canvas, 0.0, Stroke::new(1.0, INK), StrokeKind::Inside);
        mark(ui.ctx(), "canvas", canvas, "");
        if self.view.is_animated() {
            ui.ctx().request_repaint();
        }
        Ok(zoom)
    }
}

/// One line of controls, from right to left.
fn row(ui: &mut Ui, contents: impl FnOnce(&mut Ui)) {
    ui.allocate_ui_with_layout(
        vec2(ui.available_width(), 28.0),
        Layout::right_to_left(Align::Center),
        contents,
    );
}

fn button(ui: &mut Ui, label: &str) -> bool {
    let response = ui.button(label);
    mark(ui.ctx(), format_args!("inspector:{}", label.to_lowercase()), response.rect, "");
    response.clicked()
}
