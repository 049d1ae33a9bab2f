//! Where the painting stands: panning and zooming, the pointer as a brush, and the drawing itself.

use deckle_runtime::paint::{Brush, Mode};
use deckle_runtime::render::Affine;
use egui::emath::TSTransform;
use egui::{
    Color32, CursorIcon, Event, Key, Painter, PointerButton, Pos2, Rect, Sense, Stroke, Ui, Vec2, vec2,
};

use super::sheet::Sheet;
use crate::look::lens::{Lens, Motion};
use crate::look::{BLUE, GRID, INK, PAPER, RED, mark};
use crate::shell::Stage;

const DESK: Color32 = Color32::from_rgb(226, 215, 188);
/// Points around the painting when it is fitted.
const MARGIN: f32 = 24.0;
/// The most points that a cell grows to.
const LARGEST_CELL: f32 = 160.0;

#[derive(Default)]
pub struct Easel {
    /// It looks at the world in its pixels.
    lens: Lens,
    /// The button that is painting.
    held: Option<PointerButton>,
}

impl Easel {
    pub fn fit(&mut self) {
        self.lens.following = true;
    }

    /// Whether a stroke is under way.
    pub fn is_painting(&self) -> bool {
        self.held.is_some()
    }

    /// From the world to points.
    pub fn place(&self) -> TSTransform {
        self.lens.place()
    }

    /// Puts the easel in `rect`, and returns the zoom that fits the sheet there.
    pub fn stand(&mut self, rect: Rect, sheet: &Sheet) -> f32 {
        let fit =
            ((rect.size() - Vec2::splat(2.0 * MARGIN)).max(Vec2::splat(1.0)) / sheet.area.size()).min_elem();
        self.lens.rect = rect;
        if self.lens.following {
            (self.lens.center, self.lens.zoom) = (sheet.area.center(), fit);
        }
        fit
    }

    /// Pans, zooms and paints. Returns where the brush hovers, and what it would do.
    pub fn take_input(
        &mut self,
        ui: &Ui,
        stage: &mut Stage,
        rect: Rect,
        sheet: &mut Sheet,
        brush: Brush,
    ) -> Option<(Pos2, Brush)> {
        let fit = self.stand(rect, sheet);
        let response = ui.interact(rect, ui.scope_id().with("easel"), Sense::DRAG);
        let (pinch, space) = ui.input(|input| (input.multi_touch().is_some(), input.key_down(Key::Space)));
        let panning = pinch || space || response.dragged_by(PointerButton::Middle);

        let zooms = fit / 2.0..=fit.max(LARGEST_CELL / sheet.layer().grid().cell);
        if self.lens.steer(
            Motion::of_pointer_and_keys(&response, panning, stage.elapsed()),
            zooms,
            sheet.area,
        ) {
            ui.ctx().request_repaint();
        }
        mark(ui.ctx(), "easel", rect, format_args!("{:.0}%", self.lens.zoom * 100.0));

        let to_world = self.place().inverse();
        let brush_of =
            |button| if button == Some(PointerButton::Secondary) { reversed(brush) } else { brush };
        // Every event counts, so that a quick curve is not cut short between two frames.
        for event in ui.input(|input| input.events.clone()) {
            let point = match event {
                Event::PointerButton { pos, button, pressed: true, .. }
                    if self.held.is_none() && button != PointerButton::Middle && self.is_open_at(ui, pos) =>
                {
                    self.held = Some(button);
                    pos
                }
                Event::PointerButton { button, pressed: false, .. } if self.held == Some(button) => {
                    self.lift(ui, sheet);
                    continue;
                }
                Event::PointerMoved(pos) if self.held.is_some() => pos,
                _ => continue,
            };
            if !panning {
                stage.runtime(|_| sheet.stroke_to(to_world * point, brush_of(self.held)));
            }
        }
        if self.held.is_some_and(|button| panning || !ui.input(|input| input.pointer.button_down(button))) {
            self.lift(ui, sheet);
        }
        let response =
            response.on_hover_cursor(if panning { CursorIcon::Grabbing } else { CursorIcon::Crosshair });
        response.hover_pos().filter(|_| !panning).zip(Some(brush_of(self.held)))
    }

    /// Whether a press there is on the easel, and not on a dialog over it.
    fn is_open_at(&self, ui: &Ui, point: Pos2) -> bool {
        self.lens.rect.contains(point)
            && ui.ctx().layer_id_at(point).is_none_or(|layer| layer == ui.layer_id())
    }

    fn lift(&mut self, ui: &Ui, sheet: &mut Sheet) {
        self.held = None;
        sheet.end_stroke();
        ui.ctx().request_repaint();
    }

    /// Draws graph paper, and on it every material in one draw call.
    pub fn draw(&self, painter: &Painter, stage: &mut Stage, sheet: &Sheet) {
        let (place, page) = (self.place(), self.place() * sheet.area);
        painter.rect_filled(self.lens.rect, 0.0, DESK);
        painter.rect_filled(page.translate(vec2(3.0, 4.0)), 0.0, INK.gamma_multiply(0.18));
        painter.rect_filled(page, 0.0, PAPER);
        let cell =
            sheet.layers.iter().map(|layer| layer.grid().cell).fold(f32::INFINITY, f32::min) * self.lens.zoom;
        let step = cell * (16.0 / cell).log2().ceil().max(1.0).exp2();
        let (shown, rule) = (page.intersect(self.lens.rect), Stroke::new(1.0, GRID.gamma_multiply(0.28)));
        let lines = |origin: f32, range: egui::Rangef| {
            let first = origin + ((range.min - origin) / step).ceil() * step;
            (0..).map(move |line| first + line as f32 * step).take_while(move |&at| at <= range.max)
        };
        lines(place.translation.x, shown.x_range()).for_each(|x| _ = painter.vline(x, shown.y_range(), rule));
        lines(place.translation.y, shown.y_range()).for_each(|y| _ = painter.hline(shown.x_range(), y, rule));

        stage.paint(self.lens.rect, |renderer| {
            let world = Affine::translate(place.translation.into()) * Affine::scale([place.scaling; 2]);
            renderer.set_transform(renderer.transform() * world);
            sheet.layers.iter().for_each(|layer| renderer.draw_canvas(&layer.canvas, &layer.coating));
        });
        stage.flush(painter);
    }

    pub fn draw_brush(&self, painter: &Painter, at: Pos2, brush: Brush) {
        let color = match brush.mode {
            Mode::Paint => INK,
            Mode::Erase => RED,
            Mode::Open | Mode::Close => BLUE,
        };
        for stroke in [Stroke::new(3.5, Color32::from_white_alpha(190)), Stroke::new(1.5, color)] {
            painter.circle_stroke(at, brush.radius * self.lens.zoom - stroke.width / 2.0, stroke);
        }
    }
}

/// The brush that takes back what this one does.
fn reversed(brush: Brush) -> Brush {
    let mode = match brush.mode {
        Mode::Paint => Mode::Erase,
        Mode::Erase => Mode::Paint,
        Mode::Open => Mode::Close,
        Mode::Close => Mode::Open,
    };
    Brush { mode, ..brush }
}
