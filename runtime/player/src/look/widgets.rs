//! Buttons, text fields and dialogs in pencil. Each is marked for scripts under its name.

use egui::{
    Align2, Color32, Context, CursorIcon, Frame, Id, Modal, Rect, Response, Sense, TextEdit, Ui, Vec2, vec2,
};

use super::lettering::Lettering;
use super::{FAINT, HIGHLIGHT, INK, SHEET, mark, pencil};

/// The height of a button or field: enough for a finger.
pub const CONTROL: f32 = 34.0;

const LABEL: f32 = 17.0;

/// A pencilled box with a label.
#[must_use]
pub struct Button<'a> {
    name: &'a str,
    label: &'a str,
    lit: bool,
    enabled: bool,
    color: Color32,
}

impl<'a> Button<'a> {
    pub fn new(name: &'a str, label: &'a str) -> Self {
        Self { name, label, lit: false, enabled: true, color: INK }
    }

    /// Goes over it with a highlighter.
    pub fn lit(self, lit: bool) -> Self {
        Self { lit, ..self }
    }

    pub fn enabled(self, enabled: bool) -> Self {
        Self { enabled, ..self }
    }

    pub fn color(self, color: Color32) -> Self {
        Self { color, ..self }
    }

    /// Shows it at the cursor of `ui`, as wide as its label needs.
    pub fn show(self, ui: &mut Ui) -> Response {
        let width = Lettering::new(ui.painter(), self.label, LABEL).width() + 26.0;
        let (_, rect) = ui.allocate_space(vec2(width.max(CONTROL), CONTROL));
        self.at(ui, rect)
    }

    /// Shows it in `rect`. A disabled button still reports clicks, so that the scene can say why not.
    pub fn at(self, ui: &Ui, rect: Rect) -> Response {
        let response = ui.interact(rect, ui.scope_id().with(self.name), Sense::click());
        mark(ui.ctx(), self.name, rect, self.label);
        let rect =
            rect.translate(Vec2::splat(f32::from(response.is_pointer_button_down_on() && self.enabled)));
        let glow = if self.lit {
            1.0
        } else {
            0.4 * f32::from(self.enabled && (response.hovered() || response.has_focus()))
        };
        let color = if self.enabled { self.color } else { FAINT.gamma_multiply(0.6) };
        let painter = ui.painter();
        painter.rect_filled(rect, 0.0, SHEET.lerp_to_gamma(HIGHLIGHT, glow));
        pencil::outline(painter, rect, if response.has_focus() { 2.2 } else { 1.2 }, color);
        let label = Lettering::fitted(painter, self.label, LABEL, rect.width() - 4.0);
        label.paint(painter, rect.center(), Align2::CENTER_CENTER, color);
        if self.enabled { response.on_hover_cursor(CursorIcon::PointingHand) } else { response }
    }
}

/// One line of text to type in, with no frame of its own.
pub fn field(
    ui: &mut Ui,
    name: &str,
    rect: Rect,
    text: &mut String,
    hint: &'static str,
    size: f32,
) -> Response {
    mark(ui.ctx(), name, rect, &*text);
    let edit = TextEdit::singleline(text)
        .id(Id::unique(name))
        .hint_text(egui::RichText::new(hint).font(super::hand(size)))
        .char_limit(60)
        .frame(Frame::NONE);
    ui.place(rect, edit.font(super::hand(size)).align(Align2::LEFT_CENTER).desired_width(rect.width()))
}

/// A sheet in front of everything else, under a title. Returns whether the player waved it away,
/// with Escape or a click beside it.
pub fn dialog(
    context: &Context,
    name: &str,
    title: &str,
    width: f32,
    contents: impl FnOnce(&mut Ui),
) -> bool {
    let id = Id::unique(("dialog", name));
    let modal = Modal::new(id).frame(Frame::NONE).backdrop_color(INK.gamma_multiply(0.55));
    let response = modal.area(Modal::default_area(id).fade_in(false)).show(context, |ui| {
        // The sheet goes under the contents, whose size is known from the frame before.
        if let Some(rect) = context.memory(|memory| memory.area_rect(id)) {
            let rect = Rect::from_min_size(ui.max_rect().min, rect.size());
            pencil::sheet(&context.layer_painter(ui.layer_id()), rect);
            mark(context, "dialog", rect, title);
        }
        Frame::NONE.inner_margin(24).show(ui, |ui| {
            ui.set_width(width.min(context.content_rect().width() - 72.0).max(1.0));
            ui.spacing_mut().item_spacing = Vec2::splat(10.0);
            ui.style_mut().override_font_id = Some(super::hand(18.0));
            heading(ui, title, 28.0, INK);
            contents(ui);
        });
    });
    response.should_close()
}

/// A line of lettering at the cursor of `ui`.
pub fn heading(ui: &mut Ui, text: &str, size: f32, color: Color32) {
    let lettering = Lettering::fitted(ui.painter(), text, size, ui.available_width());
    let (_, rect) = ui.allocate_space(vec2(lettering.width(), size * 1.15));
    lettering.paint(ui.painter(), rect.left_center(), Align2::LEFT_CENTER, color);
}
