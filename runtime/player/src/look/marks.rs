//! Names for what is on screen, so that a script need not know where a scene puts things.

use std::fmt::Display;

use egui::{Context, Id, Rect};

#[derive(Clone, Debug)]
pub struct Mark {
    pub name: String,
    pub rect: Rect,
    pub value: String,
}

/// Tells a script that `name` is at `rect` in this frame, and shows `value`. With no script
/// playing, nothing is formatted or kept.
pub fn mark(context: &Context, name: impl Display, rect: Rect, value: impl Display) {
    if context.data(|data| data.get_temp::<Listening>(Id::NULL).is_some()) {
        let mark = Mark { name: name.to_string(), rect, value: value.to_string() };
        context.data_mut(|data| data.get_temp_mut_or_default::<Vec<Mark>>(Id::NULL).push(mark));
    }
}

/// The same, for a widget.
pub fn mark_widget(widget: &egui::Response, name: impl Display, value: impl Display) {
    mark(&widget.ctx, name, widget.rect, value);
}

#[derive(Clone)]
struct Listening;

/// The marks made since the last call. Marks are kept from the first call on.
pub fn take(context: &Context) -> Vec<Mark> {
    context.data_mut(|data| {
        data.insert_temp(Id::NULL, Listening);
        data.remove_temp(Id::NULL).unwrap_or_default()
    })
}
