//! One asset, large: the wheel or a pinch zooms, a drag pans, and its facts are listed below.

use anyhow::Result;
use egui::{
    Align, Key, Label, Layout, Pos2, Rect, RichText, ScrollArea, Sense, Stroke, StrokeKind, Ui, Vec2, vec2,
};

use crate::look::backdrop::Backdrop;
use crate::look::lens::{Lens, Motion};
use crate::look::{INK, mark, mark_widget};
use crate::shell::Stage;
use crate::viewer::kinds::View;

const ZOOMS: std::ops::RangeInclusive<f32> = 0.01..=64.0;

pub struct Inspector {
    name: String,
    view: Box<dyn View>,
    /// It looks at the asset in logical pixels, from its middle.
    lens: Lens,
    guides: bool,
}

impl Inspector {
    pub fn new(name: String, view: Box<dyn View>) -> Self {
        Self { name, view, lens: Lens::default(), guides: true }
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
                for (label, following) in [("Fit", true), ("1:1", false)] {
                    if button(ui, label) {
                        self.lens = Lens { following, ..Lens::default() };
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
        let subject = Rect::from_center_size(Pos2::ZERO, size);
        self.lens.rect = canvas;
        if self.lens.following {
            self.lens.zoom = if fit > 2.0 { fit.floor().min(16.0) } else { fit };
        }
        self.lens.steer(Motion::of_pointer(&response, true), ZOOMS, subject);

        let rect = Rect::from_min_size((self.lens.place() * subject.min).round(), size * self.lens.zoom);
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
        Ok(self.lens.zoom)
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
