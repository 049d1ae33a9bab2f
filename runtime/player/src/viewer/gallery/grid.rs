//! The assets of one kind, as a scrolling grid. Only the rows on screen are opened and drawn.

use std::collections::HashMap;

use anyhow::Result;
use egui::{Align2, FontId, Key, Rect, ScrollArea, Sense, Stroke, StrokeKind, Ui, Vec2, vec2};

use crate::look::backdrop::Backdrop;
use crate::look::lettering::letter;
use crate::look::{FAINT, HIGHLIGHT, INK, mark, pencil};
use crate::shell::Stage;
use crate::viewer::kinds::{Kind, Opened};

const GAP: f32 = 12.0;
const MARGIN: f32 = 16.0;
/// The height of the name under a cell.
const LABEL: f32 = 20.0;
/// The most that small art is enlarged in a cell.
const MAX_ENLARGEMENT: f32 = 4.0;

pub struct Grid {
    pub kind: &'static Kind,
    names: Vec<String>,
    /// Where the label of each starts in it.
    labels: Vec<usize>,
    /// The names in lower case, from the first search on.
    lowered: Vec<String>,
    /// The places in `names` of those that match `search`.
    found: Vec<usize>,
    search: String,
    /// The cells of the last frame, by their places in `names`.
    open: HashMap<usize, Opened>,
    /// A place in `found` to bring into view.
    reveal: Option<usize>,
    /// A place in `found` to keep at the top, as the cells have just changed.
    anchor: Option<usize>,
    /// The columns, and the side of a cell, in the last frame.
    shape: Option<(usize, f32)>,
    /// The place in `found` of the last frame's first cell, and how far that frame was scrolled.
    first: usize,
    offset: f32,
}

impl Grid {
    pub fn new(kind: &'static Kind, stage: &Stage) -> Result<Self> {
        let names = (kind.names)(stage)?;
        let (found, open) = ((0..names.len()).collect(), HashMap::new());
        Ok(Self {
            kind,
            labels: labels(&names),
            names,
            lowered: Vec::new(),
            found,
            search: String::new(),
            open,
            reveal: None,
            anchor: None,
            shape: None,
            first: 0,
            offset: 0.0,
        })
    }

    /// Takes over the search and the place of the grid that it replaces.
    pub fn resume(&mut self, before: &Self) {
        self.search(&before.search);
        (self.reveal, self.anchor, self.shape) = (before.reveal, before.anchor, before.shape);
        (self.first, self.offset) = (before.first, before.offset);
    }

    pub fn total(&self) -> usize {
        self.names.len()
    }

    pub fn found(&self) -> usize {
        self.found.len()
    }

    /// Keeps to the names that have all of these words, in any letter case.
    pub fn search(&mut self, search: &str) {
        if search == self.search {
            return;
        }
        if self.lowered.is_empty() {
            self.lowered = self.names.iter().map(|name| name.to_lowercase()).collect();
        }
        let lowered = search.to_lowercase();
        let words: Vec<_> = lowered.split_whitespace().collect();
        self.found = (0..self.total())
            .filter(|&name| words.iter().all(|word| self.lowered[name].contains(word)))
            .collect();
        (self.search, self.reveal) = (search.into(), Some(0));
    }

    /// Shows the grid in the rest of `ui`, and returns a name if the player picked one.
    pub fn show(
        &mut self,
        ui: &mut Ui,
        stage: &mut Stage,
        side: f32,
        backdrop: Backdrop,
        selected: Option<&str>,
    ) -> Result<Option<String>> {
        let area = ui.available_rect_before_wrap();
        let columns = ((area.width() - 2.0 * MARGIN + GAP) / (side + GAP)).max(1.0) as usize;
        let side = ((area.width() - 2.0 * MARGIN + GAP) / columns as f32 - GAP).floor();
        let pitch = vec2(side + GAP, side + LABEL + GAP / 2.0);
        let mut picked = self.keys(ui, columns, (area.height() / pitch.y.max(1.0)) as usize, selected);
        if side < 8.0 {
            return Ok(picked.map(|place| self.names[self.found[place]].clone()));
        }
        pencil::grid(ui.painter(), area, 20.0);
        if self.found.is_empty() {
            let words = if self.names.is_empty() { "The blob is empty" } else { "No name matches" };
            letter(ui.painter(), area.center(), Align2::CENTER_CENTER, words, 28.0, FAINT);
        }
        // A spring at the ends would take an offset past the old end for a pull, and fling the grid back.
        ui.spacing_mut().scroll.kinetic.rubber_band = false;
        let mut scroll = ScrollArea::vertical().id_salt(self.kind.title).auto_shrink(false).animated(false);
        let top_of = |place: usize| (place / columns) as f32 * pitch.y;
        // With other cells, the same assets stay in view. egui holds an offset to the length of the
        // frame before, so it is set once more in the next.
        let changed = self.shape.replace((columns, side)).is_some_and(|shape| shape != (columns, side));
        let anchor = self.anchor.take().filter(|_| self.reveal.is_none());
        if changed {
            self.anchor = selected.and_then(|name| self.place_of(name)).or(anchor).or(Some(self.first));
            ui.ctx().request_repaint();
        }
        if let Some(top) = self.reveal.take().map(top_of) {
            let lowest = top + pitch.y + 1.5 * MARGIN - area.height();
            scroll = scroll.vertical_scroll_offset(self.offset.max(lowest).min(top));
        } else if let Some(place) = self.anchor.or(anchor) {
            let end = top_of(self.found.len() + columns - 1) + 1.5 * MARGIN - area.height();
            scroll = scroll.vertical_scroll_offset(top_of(place).min(end).max(0.0));
        }
        let rows = self.found.len().div_ceil(columns);
        let shown = scroll.show_viewport(ui, |ui, view| -> Result<()> {
            let (id, page) = ui.allocate_space(vec2(area.width(), rows as f32 * pitch.y + 1.5 * MARGIN));
            let cell = |place: usize| {
                let corner = page.min
                    + Vec2::splat(MARGIN)
                    + pitch * vec2((place % columns) as f32, (place / columns) as f32);
                Rect::from_min_size(corner.round(), Vec2::splat(side))
            };
            let row = |y: f32| ((y - MARGIN) / pitch.y).max(0.0) as usize;
            let places =
                row(view.top()) * columns..((row(view.bottom()) + 1) * columns).min(self.found.len());
            (self.first, self.offset) = (places.start, view.top());
            let mut before = std::mem::take(&mut self.open);
            let (painter, clip) = (ui.painter(), ui.clip_rect().intersect(area));
            places.clone().for_each(|place| backdrop.paint(painter, cell(place)));
            for place in places {
                let (index, cell) = (self.found[place], cell(place));
                let name = &self.names[index];
                let response =
                    ui.interact(cell.with_max_y(cell.bottom() + LABEL), id.with(index), Sense::CLICK);
                picked = picked.or(response.clicked().then_some(place));
                let label = &name[self.labels[index]..];
                frame_cell(painter, cell, label, selected == Some(name), response.hovered());
                mark(ui.ctx(), format_args!("asset:{name}"), cell, label);
                response.on_hover_text(name);
                let mut opened =
                    before.remove(&index).map_or_else(|| self.kind.open_in_gallery(stage, name), Ok)?;
                if let Some(view) = &mut opened {
                    view.draw(stage, thumbnail(view.size(), cell), clip)?;
                    if view.is_animated() {
                        ui.ctx().request_repaint();
                    }
                }
                self.open.insert(index, opened);
            }
            stage.flush(painter);
            Ok(())
        });
        shown.inner?;
        Ok(picked.map(|place| self.names[self.found[place]].clone()))
    }

    fn place_of(&self, name: &str) -> Option<usize> {
        self.found.iter().position(|&index| self.names[index] == name)
    }

    /// The place that the keys have moved the selection to.
    fn keys(&mut self, ui: &Ui, columns: usize, rows: usize, selected: Option<&str>) -> Option<usize> {
        let (row, page) = (columns as isize, (columns * rows.max(1)) as isize);
        let moves = [
            (Key::ArrowLeft, -1),
            (Key::ArrowRight, 1),
            (Key::ArrowUp, -row),
            (Key::ArrowDown, row),
            (Key::PageUp, -page),
            (Key::PageDown, page),
            (Key::Home, isize::MIN),
            (Key::End, isize::MAX),
        ];
        let (key, by) = ui.input(|input| moves.into_iter().find(|(key, _)| input.key_pressed(*key)))?;
        let last = self.found.len().checked_sub(1).filter(|_| !ui.ctx().egui_wants_keyboard_input())?;
        let place = match selected.and_then(|name| self.place_of(name)) {
            None if !matches!(key, Key::Home | Key::End) => self.first,
            from => from.unwrap_or(0).saturating_add_signed(by),
        };
        self.reveal = Some(place.min(last));
        self.reveal
    }
}

/// Where each name's label starts: it has as few of the last parts as no other name ends in.
fn labels(names: &[String]) -> Vec<usize> {
    let earlier = |name: &str, start: usize| name[..start - 1].rfind('/').map_or(0, |slash| slash + 1);
    let mut starts: Vec<usize> = names.iter().map(|name| earlier(name, name.len() + 1)).collect();
    let mut unclear: Vec<usize> = (0..names.len()).collect();
    while !unclear.is_empty() {
        let mut counts = HashMap::<&str, u32>::with_capacity(unclear.len());
        unclear.iter().for_each(|&at| *counts.entry(&names[at][starts[at]..]).or_default() += 1);
        unclear.retain(|&at| starts[at] > 0 && counts[&names[at][starts[at]..]] > 1);
        unclear.iter().for_each(|&at| starts[at] = earlier(&names[at], starts[at]));
    }
    starts
}

/// Where art of `size` goes in a cell. Small art is enlarged by a whole number, to stay crisp.
fn thumbnail(size: Vec2, cell: Rect) -> Rect {
    let scale = (cell.size() * 0.9 / size).min_elem();
    let size = size * if scale > 1.0 { scale.floor().min(MAX_ENLARGEMENT) } else { scale };
    Rect::from_min_size((cell.center() - size / 2.0).round(), size)
}

/// A cell's edge, and its label.
fn frame_cell(painter: &egui::Painter, cell: Rect, name: &str, selected: bool, hovered: bool) {
    let edge = if selected {
        Stroke::new(2.5, INK)
    } else {
        Stroke::new(1.0, INK.gamma_multiply(if hovered { 1.0 } else { 0.35 }))
    };
    painter.rect_stroke(cell, 1.0, edge, StrokeKind::Outside);
    let text = ending(painter, name, cell.width());
    let label = Align2::CENTER_TOP.anchor_size(cell.center_bottom() + vec2(0.0, 4.0), text.size());
    if selected {
        painter.rect_filled(label.expand2(vec2(5.0, 1.0)), 3.0, HIGHLIGHT);
    }
    painter.galley(label.min, text, INK);
}

/// As much of the end of `name` as fits in `width`: that is where neighbours differ.
fn ending(painter: &egui::Painter, name: &str, width: f32) -> std::sync::Arc<egui::Galley> {
    let set = |text: String| painter.layout_no_wrap(text, FontId::proportional(12.0), INK);
    let whole = set(name.into());
    let excess = whole.size().x - width;
    if excess <= 0.0 {
        return whole;
    }
    let cut = whole.cursor_from_pos(vec2(excess + 14.0, whole.size().y / 2.0)).index;
    set(std::iter::once('…').chain(name.chars().skip(cut.into())).collect())
}
