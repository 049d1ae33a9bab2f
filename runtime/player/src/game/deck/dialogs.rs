//! The sheets that open in front: a card's preview, the filters, the list of decks, a save's trouble.

use anyhow::Result;
use egui::{Align, Color32, Context, Key, RichText, ScrollArea, Ui, vec2};

use super::layout::{Layout, right};
use super::rules::{CURVE_BARS, CardId, DECK_SIZE, Query, Show, Sort, Verdict};
use super::save::Trouble;
use super::sheet::cost_label;
use super::tools::capitalised;
use super::{Builder, library};
use crate::look::widgets::{Button, CONTROL, dialog, heading};
use crate::look::{BLUE, FAINT, INK, RED, mark, mark_widget};
use crate::shell::Stage;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Dialog {
    Preview(CardId),
    Filter,
    /// `doomed` is a deck whose deletion waits for a second click.
    Decks {
        doomed: Option<usize>,
    },
    Trouble,
}

impl Builder {
    pub(super) fn draw_dialog(
        &mut self,
        context: &Context,
        stage: &mut Stage,
        layout: &Layout,
    ) -> Result<()> {
        let Some(open) = self.dialog else { return Ok(()) };
        let (name, title, width) = match open {
            Dialog::Preview(card) => {
                ("preview", self.game.card(card).name.clone(), if layout.portrait { 460.0 } else { 800.0 })
            }
            Dialog::Filter => ("filter", "Filter and sort".into(), 460.0),
            Dialog::Decks { .. } => ("decks", "Your decks".into(), 460.0),
            Dialog::Trouble => ("trouble", "Not being saved".into(), 460.0),
        };
        let (mut result, revision) = (Ok(()), self.game.revision());
        let dismissed = dialog(context, name, &title, width, |ui| match open {
            Dialog::Preview(card) => result = self.draw_preview(ui, stage, card, layout.portrait),
            Dialog::Filter => self.draw_filter(ui),
            Dialog::Decks { doomed } => self.draw_decks(ui, doomed),
            Dialog::Trouble => self.draw_trouble(ui),
        });
        if dismissed {
            self.dialog = None;
        }
        if self.dialog != Some(open) || self.game.revision() != revision {
            context.request_repaint();
        }
        result
    }

    fn draw_preview(&mut self, ui: &mut Ui, stage: &mut Stage, id: CardId, portrait: bool) -> Result<()> {
        let room = if portrait { vec2(ui.available_width(), 480.0) } else { vec2(440.0, 612.0) };
        let direction = if portrait {
            egui::Layout::top_down(Align::Min)
        } else {
            egui::Layout::left_to_right(Align::Min)
        };
        let shown = ui.allocate_ui_with_layout(vec2(ui.available_width(), room.y), direction, |ui| {
            let (_, rect) = ui.allocate_space(vec2(room.x, room.y.min(room.x / self.aspect)));
            let drawn = self.draw_face(ui, stage, id, rect);
            stage.flush(ui.painter());
            mark(ui.ctx(), "preview", rect, &self.game.card(id).key);
            ui.add_space(if portrait { 0.0 } else { 12.0 });
            ui.vertical(|ui| {
                let height = if portrait { 190.0 } else { 472.0 };
                let notes =
                    ScrollArea::vertical().max_height(height).min_scrolled_height(height).auto_shrink(false);
                notes.show(ui, |ui| self.draw_notes(ui, id));
                self.draw_moves(ui, id);
            });
            drawn
        });
        self.preview_keys(ui, id);
        shown.inner
    }

    /// The card, with its character idling if it has one.
    fn draw_face(&mut self, ui: &Ui, stage: &mut Stage, id: CardId, rect: egui::Rect) -> Result<()> {
        let card = self.game.card(id);
        if self.idler.as_ref().is_none_or(|(known, _)| *known != id) {
            self.idler = Some((id, super::idler::Idler::of(stage, &card.key)?));
        }
        match &mut self.idler {
            Some((_, Some(idler))) => idler.draw(ui, stage, rect),
            _ => library::face(stage, ui.painter(), card, rect, Color32::WHITE),
        }
    }

    /// What kind of card it is, and what its keywords mean.
    fn draw_notes(&self, ui: &mut Ui, id: CardId) {
        let (card, catalog) = (self.game.card(id), self.game.catalog());
        ui.spacing_mut().item_spacing.y = 2.0;
        ui.style_mut().override_font_id = Some(crate::look::hand(20.0));
        if card.missing {
            ui.colored_label(
                RED,
                format!("{} is no longer in the game. Your copies are kept, in case it returns.", card.key),
            );
            return;
        }
        let rarity = (catalog.rarities.len() > 1).then(|| card.rarity.label().into());
        let kind = card.kind.map(|kind| capitalised(&catalog.kinds[kind]));
        let facts: Vec<String> =
            [rarity, kind, card.cost.map(|cost| format!("Costs {cost}"))].into_iter().flatten().collect();
        ui.colored_label(FAINT, facts.join("  ·  "));
        for keyword in card.keywords.iter().map(|&keyword| &catalog.glossary[keyword]) {
            ui.add_space(8.0);
            heading(ui, &keyword.word, 26.0, BLUE);
            mark_widget(
                &ui.label(&keyword.meaning),
                format_args!("keyword:{}", keyword.word),
                &keyword.meaning,
            );
        }
    }

    /// A line of buttons for each thing that can be done with the card: deck, crafting, party.
    fn draw_moves(&mut self, ui: &mut Ui, id: CardId) {
        let (card, used) = (self.game.card(id), self.game.deck().copies(id));
        let (limit, rarity) = (card.limit, card.rarity);
        let add = Button::new("add", "Add").enabled(self.game.can_add(id).is_ok());
        match pair(
            ui,
            &format!("In deck {used}/{limit}"),
            [add, Button::new("remove", "Remove").enabled(used > 0)],
        ) {
            [true, _] => self.add(id),
            [_, true] => self.game.remove(id),
            _ => {}
        }
        let labels = [format!("Craft -{}", rarity.price()), format!("Scrap +{}", rarity.refund())];
        let craft = Button::new("craft", &labels[0]).enabled(self.game.can_craft(id).is_ok());
        let scrap = Button::new("scrap", &labels[1]).enabled(self.game.can_scrap(id).is_ok());
        let verdict = match pair(ui, &format!("Own {}", self.game.holding(id).owned), [craft, scrap]) {
            [true, _] => self.game.craft(id),
            [_, true] => self.game.scrap(id),
            _ => Ok(()),
        };
        self.heed(verdict);
        let member = self.game.deck().party.contains(&id);
        let party = Button::new("enlist", if member { "Leave party" } else { "Join party" });
        let buttons = [
            party.enabled(member || self.game.can_enlist(id).is_ok()),
            Button::new("done", "Done").lit(true),
        ];
        match pair(ui, &format!("{} graphite", self.game.graphite()), buttons) {
            [true, _] => self.toggle_member(id),
            [_, true] => self.dialog = None,
            _ => {}
        }
    }

    fn preview_keys(&mut self, ui: &Ui, id: CardId) {
        let pressed =
            |keys: &[Key]| !self.typing && ui.input(|input| keys.iter().any(|&key| input.key_pressed(key)));
        let place = self.found.iter().position(|&card| card == id);
        if pressed(&[Key::Space]) {
            self.dialog = None;
        } else if pressed(&[Key::Enter, Key::Plus, Key::Equals]) {
            self.add(id);
        } else if pressed(&[Key::Delete, Key::Backspace, Key::Minus]) {
            self.game.remove(id);
        } else if pressed(&[Key::P]) {
            self.toggle_member(id);
        } else if pressed(&[Key::C]) {
            let verdict = self.game.craft(id);
            self.heed(verdict);
        } else {
            let by = isize::from(pressed(&[Key::ArrowRight])) - isize::from(pressed(&[Key::ArrowLeft]));
            if let Some(&next) =
                place.filter(|_| by != 0).and_then(|place| self.found.get(place.checked_add_signed(by)?))
            {
                self.preview(next);
            }
        }
    }

    fn heed(&mut self, verdict: Verdict) {
        verdict.unwrap_or_else(|refusal| self.say(refusal));
    }

    fn draw_filter(&mut self, ui: &mut Ui) {
        let (query, catalog) = (&mut self.query, self.game.catalog());
        ScrollArea::vertical().max_height(600.0).min_scrolled_height(600.0).show(ui, |ui| {
            let kinds = catalog.kinds.iter().map(|kind| capitalised(kind)).enumerate();
            choice(ui, "Type", &mut query.kind, any_or(kinds));
            let bars = (0..CURVE_BARS).filter(|_| catalog.priced).map(|bar| (bar, cost_label(bar)));
            choice(ui, "Cost", &mut query.cost, any_or(bars));
            let rarities = catalog.rarities.iter().map(|&rarity| (rarity, rarity.label().into()));
            choice(ui, "Rarity", &mut query.rarity, any_or(rarities));
            choice(ui, "Show", &mut query.show, Show::ALL.map(|show| (show, show.label().into())).into());
            choice(ui, "Sort", &mut query.sort, Sort::ALL.map(|sort| (sort, sort.label().into())).into());
        });
        ui.add_space(6.0);
        match pair(
            ui,
            &format!("{} cards", self.found.len()),
            [Button::new("reset", "Reset"), Button::new("done", "Done").lit(true)],
        ) {
            [true, _] => self.query = Query::default(),
            [_, true] => self.dialog = None,
            _ => {}
        }
    }

    fn draw_decks(&mut self, ui: &mut Ui, doomed: Option<usize>) {
        let mut clicked = None;
        ScrollArea::vertical().max_height(480.0).min_scrolled_height(480.0).show(ui, |ui| {
            for (index, deck) in self.game.decks().iter().enumerate() {
                let mut row = ui.allocate_space(vec2(ui.available_width(), CONTROL + 4.0)).1.shrink(3.0);
                let label = format!("{}  ·  {}/{DECK_SIZE}", deck.name, deck.cards.len());
                let [delete, copy, open] =
                    ["delete", "copy", "open"].map(|verb| format!("{verb}:{}", index + 1));
                let sure = doomed == Some(index);
                let responses = [
                    Button::new(&delete, if sure { "Sure?" } else { "Delete" })
                        .color(RED)
                        .lit(sure)
                        .at(ui, right(&mut row, 76.0, 8.0)),
                    Button::new(&copy, "Copy").at(ui, right(&mut row, 66.0, 8.0)),
                    Button::new(&open, &label).lit(index == self.game.current()).at(ui, row),
                ];
                // A double click must not both ask to delete a deck and confirm it.
                let meant =
                    |response: &egui::Response| response.clicked() && !(sure && response.double_clicked());
                clicked = clicked.or(responses.iter().position(meant).map(|button| (index, button)));
            }
        });
        if let Some((index, button)) = clicked {
            self.dialog =
                Some(Dialog::Decks { doomed: (button == 0 && doomed != Some(index)).then_some(index) });
            match button {
                0 if doomed == Some(index) => self.game.delete_deck(index),
                0 => {}
                1 => self.game.copy_deck(index),
                _ => {
                    self.game.select(index);
                    self.dialog = None;
                }
            }
        }
        let [new, done] =
            pair(ui, "", [Button::new("new", "New deck"), Button::new("done", "Done").lit(true)]);
        if new {
            self.game.new_deck();
        }
        if new || done {
            self.dialog = None;
        }
    }

    fn draw_trouble(&mut self, ui: &mut Ui) {
        let Some(trouble) = self.save.trouble().cloned() else { return self.dialog = None };
        mark_widget(&ui.label(trouble.to_string()), "cause", &trouble);
        ui.horizontal(|ui| {
            if Button::new("done", "Play on").lit(true).show(ui).clicked() {
                self.dialog = None;
            }
            if matches!(trouble, Trouble::Unreadable(_))
                && Button::new("set-aside", "Set it aside and save afresh").show(ui).clicked()
            {
                match self.save.set_aside() {
                    Ok(kept) => {
                        self.say(format_args!("Kept as {}", kept.file_name().unwrap_or_default().display()))
                    }
                    Err(cause) => self.say(format_args!("{cause:#}")),
                }
            }
        });
    }
}

/// A line with a remark on the left and two buttons on the right. Returns which was clicked.
fn pair(ui: &mut Ui, remark: &str, [first, second]: [Button; 2]) -> [bool; 2] {
    let mut row = ui.allocate_space(vec2(ui.available_width(), CONTROL)).1;
    let rects = [(); 2].map(|()| right(&mut row, 106.0, 8.0));
    ui.painter().text(row.left_center(), egui::Align2::LEFT_CENTER, remark, crate::look::hand(18.0), INK);
    [first.at(ui, rects[1]).clicked(), second.at(ui, rects[0]).clicked()]
}

/// "Any", and then `options`; nothing if there is no choice to make.
fn any_or<T>(options: impl Iterator<Item = (T, String)>) -> Vec<(Option<T>, String)> {
    let options: Vec<_> = std::iter::once((None, "Any".into()))
        .chain(options.map(|(value, label)| (Some(value), label)))
        .collect();
    if options.len() > 2 { options } else { Vec::new() }
}

/// A row of buttons, of which one is lit.
fn choice<T: PartialEq>(ui: &mut Ui, title: &str, chosen: &mut T, options: Vec<(T, String)>) {
    if options.is_empty() {
        return;
    }
    ui.label(RichText::new(title).color(FAINT));
    ui.horizontal_wrapped(|ui| {
        ui.spacing_mut().item_spacing.x = 7.0;
        for (value, label) in options {
            if Button::new(&format!("{title}:{label}").to_lowercase(), &label)
                .lit(*chosen == value)
                .show(ui)
                .clicked()
            {
                *chosen = value;
                ui.ctx().request_repaint();
            }
        }
    });
}
