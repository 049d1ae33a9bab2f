//! The gallery: everything in any blob, as a searchable [`grid`] with an [`inspector`] beside it.

mod grid;
mod inspector;
mod swarm;

use anyhow::Result;
use egui::{
    Align, Frame, Id, Key, Layout, Panel, RichText, ScrollArea, Sense, Slider, Stroke, TextEdit, Ui, vec2,
};

use self::grid::Grid;
use self::inspector::Inspector;
use self::swarm::Swarm;
use crate::look::backdrop::Backdrop;
use crate::look::widgets::{Button, heading};
use crate::look::{FAINT, INK, SHEET, mark, mark_widget};
use crate::shell::{Entry, Scene, Stage, Stress};
use crate::viewer::kinds::{KINDS, bytes};

pub const ENTRY: Entry = Entry { name: "gallery", title: "Gallery", suits: |_| true, open };

/// Below this width, the inspector takes the grid's place.
const NARROW: f32 = 900.0;

/// Below this width or height, the tabs scroll and do not wrap.
const PHONE: f32 = 480.0;

struct Gallery {
    /// One for each kind that the blobs have, or else an empty one for sprites.
    grids: Vec<Grid>,
    tab: usize,
    search: String,
    /// The side of a cell, in points.
    cell: f32,
    backdrop: Backdrop,
    inspector: Option<Inspector>,
    swarm: Option<Swarm>,
}

fn grids(stage: &Stage) -> Result<Vec<Grid>> {
    let mut grids = KINDS.iter().map(|kind| Grid::new(kind, stage)).collect::<Result<Vec<_>>>()?;
    if grids.iter().any(|grid| grid.total() > 0) {
        grids.retain(|grid| grid.total() > 0);
    } else {
        grids.truncate(1);
    }
    Ok(grids)
}

fn open(stage: &mut Stage) -> Result<Box<dyn Scene>> {
    let backdrop = Backdrop::default();
    Ok(Box::new(Gallery {
        grids: grids(stage)?,
        tab: 0,
        search: String::new(),
        cell: 116.0,
        backdrop,
        inspector: None,
        swarm: None,
    }))
}

impl Gallery {
    fn tabs(&mut self, ui: &mut Ui) {
        for (tab, grid) in self.grids.iter().enumerate() {
            let (name, label) =
                (grid.kind.title.to_lowercase(), format!("{} {}", grid.kind.title, grid.total()));
            if Button::new(&format!("tab:{name}"), &label).lit(tab == self.tab).show(ui).clicked()
                && tab != self.tab
            {
                (self.tab, self.inspector) = (tab, None);
            }
        }
    }

    /// The other scenes and the search, from right to left.
    fn finder(&mut self, ui: &mut Ui, stage: &mut Stage, has_offers: bool) {
        if stage.back_button(ui) {
            stage.back();
        }
        if has_offers {
            offers(ui, stage);
        }
        let width = ui.available_width().clamp(60.0, 280.0) - 20.0;
        let field =
            TextEdit::singleline(&mut self.search).id(Id::unique("names")).hint_text("Search names  ( / )");
        let field = ui.add(field.margin(vec2(9.0, 8.0)).desired_width(width));
        mark(ui.ctx(), "search", field.rect, &self.search);
        let shortcut = |input: &egui::InputState| {
            input.key_pressed(Key::Slash) || input.modifiers.command && input.key_pressed(Key::F)
        };
        if !ui.ctx().text_edit_focused() && ui.input(shortcut) {
            field.request_focus();
        }
    }

    fn top_bar(&mut self, ui: &mut Ui, stage: &mut Stage) {
        let one_row = ui.available_width() > 500.0 + 150.0 * self.grids.len() as f32;
        let has_offers = ui.available_width() > 300.0 + 110.0 * stage.offers().len() as f32;
        ui.horizontal(|ui| {
            ui.set_min_height(crate::look::widgets::CONTROL);
            heading(ui, "Deckle", 30.0, INK);
            ui.add_space(10.0);
            if one_row {
                self.tabs(ui);
            }
            ui.with_layout(Layout::right_to_left(Align::Center), |ui| self.finder(ui, stage, has_offers));
        });
        let is_cramped = stage.screen().size().min_elem() < PHONE;
        let rest = |ui: &mut Ui| {
            if !one_row {
                self.tabs(ui);
            }
            if !has_offers {
                offers(ui, stage);
            }
        };
        match is_cramped {
            _ if one_row && has_offers => {}
            true => {
                _ = ScrollArea::horizontal()
                    .show(ui, |ui| Frame::NONE.inner_margin(3).show(ui, |ui| ui.horizontal(rest)))
            }
            false => _ = ui.horizontal_wrapped(rest),
        }
    }

    fn status_bar(&mut self, ui: &mut Ui, stage: &Stage) {
        ui.allocate_ui_with_layout(
            vec2(ui.available_width(), 26.0),
            Layout::right_to_left(Align::Center),
            |ui| {
                for backdrop in Backdrop::ALL.into_iter().rev() {
                    let (rect, response) = ui.allocate_exact_size(vec2(20.0, 20.0), Sense::click());
                    backdrop.paint(ui.painter(), rect);
                    let stroke = if backdrop == self.backdrop {
                        Stroke::new(2.0, crate::look::RED)
                    } else {
                        Stroke::new(1.0, FAINT)
                    };
                    ui.painter().rect_stroke(rect, 1.0, stroke, egui::StrokeKind::Outside);
                    mark(ui.ctx(), format!("backdrop:{backdrop:?}").to_lowercase(), rect, "");
                    if response.on_hover_text("What the art is shown against").clicked() {
                        self.backdrop = backdrop;
                    }
                }
                ui.add_space(8.0);
                ui.add(Slider::new(&mut self.cell, 48.0..=320.0).show_value(false))
                    .on_hover_text("Size of the cells");
                ui.with_layout(Layout::left_to_right(Align::Center), |ui| {
                    let grid = &self.grids[self.tab];
                    mark_widget(
                        &ui.label(format!("{} of {}", grid.found(), grid.total())),
                        "found",
                        grid.found(),
                    );
                    let line = statistics(stage);
                    mark_widget(
                        &ui.add(egui::Label::new(RichText::new(&line).small().color(FAINT)).truncate()),
                        "statistics",
                        line,
                    );
                });
            },
        );
    }
}

/// A button for each other scene.
fn offers(ui: &mut Ui, stage: &mut Stage) {
    for entry in stage.offers() {
        if Button::new(&format!("go:{}", entry.name), entry.title).color(crate::look::BLUE).show(ui).clicked()
        {
            stage.go(entry.name);
        }
    }
}

/// The last frame in figures.
fn statistics(stage: &Stage) -> String {
    let (stats, cpu) = (stage.report().stats, stage.report().cpu);
    let calls =
        if stats.draw_calls == 1 { "1 draw call".into() } else { format!("{} draw calls", stats.draw_calls) };
    let mut parts =
        vec![calls, format!("{} quads", stats.quads), format!("{} on the GPU", bytes(stats.gpu_bytes))];
    parts.extend(cpu.map(|cpu| format!("{:.2} ms in the runtime", cpu.as_secs_f64() * 1000.0)));
    let counts =
        [(stats.waiting, "loading"), (stats.lowered, "lowered to fit the budget"), (stats.blank, "blank")];
    parts
        .extend(counts.iter().filter(|(count, _)| *count > 0).map(|(count, what)| format!("{count} {what}")));
    parts.join("  ·  ")
}

impl Scene for Gallery {
    fn frame(&mut self, ui: &mut Ui, stage: &mut Stage) -> Result<()> {
        let shown = stage.report().stats;
        let bar = |margin| Frame::NONE.fill(SHEET).inner_margin(margin);
        Panel::top("bar").frame(bar(vec2(16.0, 10.0))).show(ui, |ui| self.top_bar(ui, stage));
        self.grids[self.tab].search(&self.search);
        Panel::bottom("status").frame(bar(vec2(16.0, 3.0))).show(ui, |ui| self.status_bar(ui, stage));
        let grid = &mut self.grids[self.tab];

        let width = ui.available_width();
        if let Some(inspector) = &mut self.inspector {
            let panel = Panel::right("inspector").frame(bar(vec2(16.0, 12.0))).resizable(false);
            let panel = panel.exact_size(if width < NARROW { width } else { (width * 0.42).round() });
            if !panel.show(ui, |ui| inspector.show(ui, stage, self.backdrop)).inner? {
                self.inspector = None;
                ui.ctx().request_repaint();
            }
        }
        let selected = self.inspector.as_ref().map(Inspector::name);
        if let Some(name) = grid.show(ui, stage, self.cell, self.backdrop, selected)? {
            self.inspector = grid.kind.open_in_gallery(stage, &name)?.map(|view| Inspector::new(name, view));
            ui.ctx().request_repaint();
        }
        // The statistics are of the frame before, so they need one more frame after each change.
        if ui
            .ctx()
            .data_mut(|data| std::mem::replace(data.get_temp_mut_or_default(Id::unique("statistics")), shown))
            != shown
        {
            ui.ctx().request_repaint();
        }
        Ok(())
    }

    fn reload(&mut self, stage: &mut Stage) -> Result<()> {
        let (kind, before) = (self.grids[self.tab].kind, std::mem::replace(&mut self.grids, grids(stage)?));
        for grid in &mut self.grids {
            if let Some(old) = before.iter().find(|old| old.kind.title == grid.kind.title) {
                grid.resume(old);
            }
        }
        self.tab = self.grids.iter().position(|grid| grid.kind.title == kind.title).unwrap_or(0);
        self.swarm = None;
        if let Some(inspector) = self.inspector.take() {
            let view = kind.open_in_gallery(stage, inspector.name())?;
            self.inspector = view.map(|view| inspector.with_view(view, stage)).transpose()?;
        }
        Ok(())
    }

    fn stress(&mut self, ui: &mut Ui, stage: &mut Stage, stress: Stress) -> Result<()> {
        let swarm = match &mut self.swarm {
            Some(swarm) => swarm,
            empty => empty.insert(Swarm::new(stage, stress.count)?),
        };
        swarm.draw(stage, stress.frame);
        stage.flush(ui.painter());
        Ok(())
    }
}
