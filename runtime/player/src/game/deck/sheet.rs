//! The sheet with the deck on it: its name, its mini cards, its figures and its party.

use anyhow::Result;
use egui::{Align2, Color32, CursorIcon, Painter, Rect, Ui, pos2, vec2};

use super::dialogs::Dialog;
use super::gesture::{Spot, Zone};
use super::input::drop_zone;
use super::layout::{bottom, left, right, top};
use super::rules::{CURVE_BARS, DECK_SIZE, Stats};
use super::{Builder, Canvas, library};
use crate::look::lettering::{Lettering, letter};
use crate::look::widgets::{Button, field};
use crate::look::{BLUE, FAINT, GREEN, HIGHLIGHT, INK, RED, SHEET, mark, pencil};

/// How long a card that has just joined the deck takes to shrink into its slot, in seconds.
const LANDING: f64 = 0.2;

impl Builder {
    pub(super) fn draw_sheet(&mut self, ui: &mut Ui, canvas: &mut Canvas) -> Result<()> {
        let layout = canvas.layout;
        pencil::sheet(&canvas.under, layout.sheet);
        self.draw_drop_target(canvas);
        self.draw_controls(ui, canvas);
        self.draw_minis(canvas)?;
        self.draw_party(canvas)?;
        let stats = self.game.stats();
        self.draw_count(&canvas.under, layout.count, &stats);
        draw_curve(&canvas.under, layout.curve, &stats);
        Ok(())
    }

    /// Shades the place that would take the card being dragged: green if the rules allow it.
    fn draw_drop_target(&self, canvas: &Canvas) {
        let Some((spot, at)) = self.pointer.carried() else { return };
        let (rect, verdict) = match drop_zone(&canvas.layout, at) {
            zone if zone == spot.zone => return,
            Zone::Party => (canvas.layout.party, self.game.can_enlist(spot.card)),
            Zone::Deck => (canvas.layout.minis, self.game.can_add(spot.card)),
            _ => return,
        };
        let color = if verdict.is_ok() { GREEN } else { RED };
        pencil::hatch(&canvas.under, rect.expand(3.0), 7.0, color.gamma_multiply(0.3));
        pencil::outline(&canvas.under, rect.expand(3.0), 1.8, color);
    }

    fn draw_controls(&mut self, ui: &mut Ui, canvas: &Canvas) {
        let (mut row, mut actions) = (canvas.layout.name, canvas.layout.actions);
        if Button::new("decks", "Decks").at(ui, right(&mut row, 72.0, 10.0)).clicked() {
            self.dialog = Some(Dialog::Decks { doomed: None });
        }
        let mut name = self.game.deck().name.clone();
        if field(ui, "name", row, &mut name, "Name this deck", 26.0).changed() {
            self.game.rename(&name);
        }
        pencil::line(&canvas.under, [row.left_bottom(), row.right_bottom()], 1.2, FAINT);

        let first = left(&mut actions, canvas.layout.actions.width() / 2.0 - 4.0, 8.0);
        if Button::new("suggest", "Suggest").lit(self.suggested.is_some()).at(ui, first).clicked() {
            self.toggle_suggestions();
        }
        let offer = self.suggested.is_some();
        let fill = Button::new("fill", if offer { "Take all" } else { "Fill" });
        if fill.enabled(self.game.deck().cards.len() < DECK_SIZE).at(ui, actions).clicked() {
            self.suggested = None;
            self.toggle_suggestions();
            self.suggested.take().unwrap_or_default().1.into_iter().for_each(|card| self.add(card));
        }
    }

    fn draw_minis(&mut self, canvas: &mut Canvas) -> Result<()> {
        mark(canvas.under.ctx(), "deck", canvas.layout.minis, self.game.deck().cards.len());
        let held = self.game.deck().cards.iter().map(|&card| (card, Zone::Deck));
        let suggested =
            self.suggested.iter().flat_map(|(_, cards)| cards).map(|&card| (card, Zone::Suggested));
        let cards: Vec<_> = held.chain(suggested).collect();
        for (slot, rect) in canvas.layout.mini_slots().into_iter().enumerate() {
            let Some(&(id, zone)) = cards.get(slot) else {
                pencil::dashed(&canvas.under, rect.shrink(2.0), FAINT.gamma_multiply(0.6));
                continue;
            };
            let copy = cards[..=slot].iter().filter(|(other, _)| *other == id).count() as u16;
            let is_last_copy = cards.get(slot + 1) != Some(&(id, zone));
            let sound = self.game.allows(id, copy).is_ok();
            let drawn = self.draw_mini(canvas, Spot { card: id, zone, rect }, is_last_copy, sound)?;
            let card = self.game.card(id);
            if let Some(cost) = card.cost {
                let radius = 5.0 + drawn.width() * 0.1;
                let center = drawn.left_top() + vec2(0.6, 0.6) * radius;
                let (fill, color) = if zone == Zone::Deck { (BLUE, SHEET) } else { (SHEET, BLUE) };
                pencil::ring(&canvas.over, center, radius, fill, INK);
                letter(&canvas.over, center, Align2::CENTER_CENTER, &cost.to_string(), radius * 1.6, color);
            }
            let name = if zone == Zone::Deck { "slot" } else { "suggested" };
            mark(canvas.under.ctx(), format_args!("{name}:{}", slot + 1), rect, &card.key);
        }
        Ok(())
    }

    fn draw_party(&mut self, canvas: &mut Canvas) -> Result<()> {
        let (area, slots) = (canvas.layout.party, canvas.layout.party_slots());
        mark(canvas.under.ctx(), "party", area, self.game.deck().party.len());
        if canvas.layout.portrait {
            letter(
                &canvas.under,
                pos2(area.left(), slots[0].center().y),
                Align2::LEFT_CENTER,
                "Party",
                17.0,
                INK,
            );
        } else {
            title(&canvas.under, area.with_max_y(area.top() + 24.0), "Party", "Drag a character here");
        }
        for (slot, rect) in slots.into_iter().enumerate() {
            let Some(&id) = self.game.deck().party.get(slot) else {
                pencil::dashed(&canvas.under, rect.shrink(2.0), FAINT.gamma_multiply(0.6));
                silhouette(&canvas.under, rect);
                continue;
            };
            self.draw_mini(
                canvas,
                Spot { card: id, zone: Zone::Party, rect },
                true,
                !self.game.card(id).missing,
            )?;
            let card = self.game.card(id);
            let name = Lettering::fitted(
                &canvas.under,
                &card.name,
                8.0 + rect.width() / 12.0,
                slots[1].left() - slots[0].left() - 4.0,
            );
            name.paint(&canvas.under, rect.center_bottom() + vec2(0.0, 2.0), Align2::CENTER_TOP, INK);
            mark(canvas.under.ctx(), format_args!("member:{}", slot + 1), rect, &card.key);
        }
        Ok(())
    }

    /// Draws one mini card, and returns where. One that is not `sound` breaks a rule, and is marked.
    fn draw_mini(&mut self, canvas: &mut Canvas, spot: Spot, may_land: bool, sound: bool) -> Result<Rect> {
        let (card, context) = (self.game.card(spot.card), canvas.under.ctx());
        self.spots.push(spot);
        let landed =
            self.landed.filter(|&(card, zone, _)| may_land && (card, zone) == (spot.card, spot.zone));
        let to_go = landed.map_or(0.0, |(.., since)| (1.0 - (self.now - since) / LANDING).max(0.0)) as f32;
        if to_go > 0.0 {
            context.request_repaint();
        }
        let hovered = canvas.hovered == Some(spot);
        let rect =
            spot.rect.expand(spot.rect.width() * 0.25 * to_go * to_go + if hovered { 2.0 } else { 0.0 });
        let faded = spot.zone == Zone::Suggested && !hovered
            || self.pointer.carried().is_some_and(|(held, _)| held == spot);
        library::icon(
            canvas.stage,
            &canvas.under,
            card,
            rect,
            Color32::WHITE.gamma_multiply(if faded { 0.42 } else { 1.0 }),
        )?;
        let corner = rect.right_bottom() - vec2(7.0, 7.0);
        if !sound {
            pencil::ring(&canvas.over, corner, 9.0, RED, INK);
            letter(&canvas.over, corner, Align2::CENTER_CENTER, "!", 15.0, SHEET);
            mark(context, format_args!("unsound:{}", card.key), rect, "");
        } else if spot.zone == Zone::Suggested {
            pencil::ring(&canvas.over, corner, 8.0, HIGHLIGHT, INK);
            letter(&canvas.over, corner, Align2::CENTER_CENTER, "+", 16.0, INK);
        }
        if hovered {
            context.set_cursor_icon(CursorIcon::PointingHand);
            let text = match self.game.allows(spot.card, self.game.deck().copies(spot.card)) {
                Err(refusal) if !sound => format!("{}: {refusal}", card.name),
                _ => card.name.clone(),
            };
            tag(context, rect, &text);
        }
        Ok(rect)
    }

    /// X/20, and beside it how many cards there are of each type.
    fn draw_count(&self, painter: &Painter, mut area: Rect, stats: &Stats) {
        let cards = self.game.deck().cards.len();
        let text = format!("{cards}/{DECK_SIZE}");
        let color = [INK, GREEN, RED][(cards.cmp(&DECK_SIZE) as i8 + 1) as usize];
        let width = if area.width() > 280.0 { 112.0 } else { 76.0 };
        let number = left(&mut area, width, 0.0);
        letter(painter, number.left_center(), Align2::LEFT_CENTER, &text, number.width() * 0.34, color);
        mark(painter.ctx(), "count", number, text);

        // Where there are many types, those that the deck has most of are shown.
        const MOST: usize = 4;
        let mut kinds: Vec<_> = self.game.catalog().kinds.iter().zip(&stats.kinds).collect();
        if kinds.len() > MOST {
            kinds.sort_by_key(|&(_, count)| std::cmp::Reverse(count));
            kinds.truncate(MOST);
        }
        let weight = |kind: &str| kind.chars().count().clamp(5, 10) as f32;
        let unit = area.width() / kinds.iter().map(|(kind, _)| weight(kind)).sum::<f32>();
        for (kind, count) in kinds {
            let cell = left(&mut area, unit * weight(kind), 0.0);
            let middle = cell.center() + vec2(0.0, 4.0);
            letter(painter, middle, Align2::CENTER_BOTTOM, &count.to_string(), 22.0, INK);
            let label = Lettering::fitted(
                painter,
                &super::tools::capitalised(kind),
                (unit * 1.7).clamp(11.0, 15.0),
                cell.width(),
            );
            label.paint(painter, middle, Align2::CENTER_TOP, FAINT);
            mark(painter.ctx(), format_args!("count:{kind}"), cell, count);
        }
    }
}

/// A part's name, with a remark at the other end of the line.
fn title(painter: &Painter, line: Rect, name: &str, remark: &str) {
    letter(painter, line.left_center(), Align2::LEFT_CENTER, name, 20.0, INK);
    letter(painter, line.right_center(), Align2::RIGHT_CENTER, remark, 15.0, FAINT);
}

fn draw_curve(painter: &Painter, mut area: Rect, stats: &Stats) {
    let average = stats
        .average_cost()
        .map_or("–".into(), |average| format!("{:.1}", (average * 10.0).round() / 10.0));
    let line = top(&mut area, 24.0, 18.0);
    title(painter, line, "Cost", &format!("Total {}  ·  Average {average}", stats.total_cost));
    mark(painter.ctx(), "total", line, stats.total_cost);
    mark(painter.ctx(), "average", line, average);
    mark(painter.ctx(), "curve", area, format_args!("{:?}", stats.curve));
    let labels = bottom(&mut area, 20.0, 1.0);
    let (pitch, most) = (area.width() / CURVE_BARS as f32, stats.curve.into_iter().fold(4, usize::max));
    for (bar, count) in stats.curve.into_iter().enumerate() {
        let middle = area.left() + (bar as f32 + 0.5) * pitch;
        letter(
            painter,
            pos2(middle, labels.center().y),
            Align2::CENTER_CENTER,
            &cost_label(bar),
            15.0,
            FAINT,
        );
        if count > 0 {
            let top = area.bottom() - area.height() * count as f32 / most as f32;
            let rect =
                Rect::from_x_y_ranges(middle - pitch * 0.33..=middle + pitch * 0.33, top..=area.bottom());
            painter.rect_filled(rect, 0.0, BLUE.gamma_multiply(0.16));
            pencil::hatch(painter, rect, 5.0, BLUE.gamma_multiply(0.75));
            pencil::outline(painter, rect, 1.1, INK);
            letter(painter, rect.center_top(), Align2::CENTER_BOTTOM, &count.to_string(), 15.0, INK);
        }
    }
    pencil::line(painter, [area.left_bottom(), area.right_bottom()], 1.5, INK);
}

/// What a bar of the cost curve is called.
pub fn cost_label(bar: usize) -> String {
    format!("{bar}{}", if bar == CURVE_BARS - 1 { "+" } else { "" })
}

/// A head and shoulders, for an empty place in the party.
fn silhouette(painter: &Painter, rect: Rect) {
    let (stroke, unit) = (egui::Stroke::new(1.3, FAINT.gamma_multiply(0.5)), rect.width());
    painter.circle_stroke(rect.center() - vec2(0.0, unit * 0.11), unit * 0.13, stroke);
    let shoulder = |step: u8| {
        rect.center()
            + (egui::Vec2::angled(f32::from(step) * -0.314) * vec2(0.24, 0.2) + vec2(0.0, 0.27)) * unit
    };
    painter.line((0..=10).map(shoulder).collect(), stroke);
}

/// A label that hangs under `rect`, over everything else.
fn tag(context: &egui::Context, rect: Rect, text: &str) {
    let painter = context.layer_painter(egui::LayerId::new(egui::Order::Tooltip, egui::Id::unique("tag")));
    let screen = context.content_rect().shrink(6.0);
    let text = Lettering::fitted(&painter, text, 16.0, screen.width() - 16.0);
    let half = text.width() / 2.0 + 8.0;
    let center =
        pos2(rect.center().x.min(screen.right() - half).max(screen.left() + half), rect.bottom() + 16.0);
    painter.rect_filled(Rect::from_center_size(center, vec2(half * 2.0, 26.0)), 4.0, INK);
    text.paint(&painter, center, Align2::CENTER_CENTER, SHEET);
}
