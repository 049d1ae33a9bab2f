//! The collection. Only the cells on screen exist: each frame fills them from the list anew.

use anyhow::Result;
use egui::{Align2, Color32, CursorIcon, Painter, Pos2, Rect, Shape, Stroke, Vec2, vec2};

use super::gesture::{Spot, Zone};
use super::layout::CAPTION;
use super::rules::CardId;
use super::{Builder, Canvas, library};
use crate::look::lettering::letter;
use crate::look::{BLUE, FAINT, HIGHLIGHT, INK, RED, SHEET, mark};

impl Builder {
    pub(super) fn draw_shelf(&mut self, canvas: &mut Canvas) -> Result<()> {
        let (grid, context) = (canvas.grid, canvas.under.ctx().clone());
        let clip = grid.area.expand2(vec2([14.0, 8.0][grid.axis], 0.0));
        let (under, over) = (canvas.under.with_clip_rect(clip), canvas.over.with_clip_rect(clip));
        let visible = grid.visible(self.scroll.at, self.found.len());
        mark(&context, "shelf", grid.area, visible.len());
        if self.found.is_empty() {
            letter(&under, grid.area.center(), Align2::CENTER_BOTTOM, "No card matches", 30.0, FAINT);
            letter(
                &under,
                grid.area.center(),
                Align2::CENTER_TOP,
                "Try fewer words or fewer filters",
                18.0,
                FAINT,
            );
        }
        for place in visible.clone() {
            let (id, cell) = (self.found[place], grid.cell(place, self.scroll.at));
            let (card, held) = (self.game.card(id), self.game.holding(id));
            let caption = Rect::from_min_size(cell.left_bottom(), vec2(cell.width(), CAPTION));
            for (zone, rect) in [(Zone::Shelf, cell), (Zone::Caption, caption)] {
                self.spots.push(Spot { card: id, zone, rect: rect.intersect(clip) });
            }
            let hovered = |zone| canvas.hovered.is_some_and(|spot| (spot.card, spot.zone) == (id, zone));
            let rect = if hovered(Zone::Shelf) { cell.expand2(cell.size() * 0.015) } else { cell };
            if hovered(Zone::Shelf) || hovered(Zone::Caption) {
                context.set_cursor_icon(CursorIcon::PointingHand);
            }
            if self.cursor == Some(place) {
                under.rect_filled(cell.expand(5.0), 10.0, HIGHLIGHT);
                under.rect_stroke(cell.expand(5.0), 10.0, Stroke::new(1.5, INK), egui::StrokeKind::Inside);
                mark(&context, "cursor", cell, &card.key);
            }
            self.draw_caption(&under, id, caption, hovered(Zone::Caption));
            let carried =
                self.pointer.carried().is_some_and(|(spot, _)| (spot.card, spot.zone) == (id, Zone::Shelf));
            let strength = if held.owned == 0 || carried { 0.45 } else { 1.0 };
            library::face(canvas.stage, &under, card, rect, Color32::WHITE.gamma_multiply(strength))?;
            if held.new {
                new_badge(&over, rect.right_top() + vec2(-24.0, rect.height() * 0.12 + 20.0));
                mark(&context, format_args!("new:{}", card.key), rect, "");
            }
            mark(&context, format_args!("card:{}", card.key), cell, &card.name);
            mark(&context, format_args!("cell:{}", place - visible.start + 1), cell, &card.key);
        }
        self.prefetch(canvas)
    }

    /// Asks for the page that the scroll is heading for, and once it rests, for those on either side.
    fn prefetch(&self, canvas: &mut Canvas) -> Result<()> {
        if self.scroll.at != self.scroll.target() {
            canvas.stage.runtime(deckle_runtime::render::Renderer::cancel_prefetch);
        }
        if canvas.stage.is_moving() {
            return Ok(());
        }
        let grid = canvas.grid;
        let page = grid.visible(self.scroll.target(), self.found.len());
        let reach = if self.scroll.at == self.scroll.target() { grid.page() } else { 0 };
        for &card in &self.found[page.start.saturating_sub(reach)..(page.end + reach).min(self.found.len())] {
            if let Some(art) = canvas.stage.sprite(&self.game.card(card).key)? {
                canvas.stage.prefetch(art, grid.card);
            }
        }
        Ok(())
    }

    /// Under a card: the copies owned, a lens for the preview, and the copies in the deck of its limit.
    fn draw_caption(&self, painter: &Painter, id: CardId, rect: Rect, hovered: bool) {
        let (card, owned, used) =
            (self.game.card(id), self.game.holding(id).owned, self.game.deck().copies(id));
        let line = rect.shrink2(vec2(8.0, 2.0));
        let (text, color) = match owned {
            0 => (
                format!("Craft {}", card.rarity.price()),
                if self.game.can_craft(id).is_ok() { BLUE } else { FAINT },
            ),
            _ => (format!("Own {owned}"), INK),
        };
        letter(painter, line.left_center(), Align2::LEFT_CENTER, &text, 16.0, color);
        lens(painter, line.center() + vec2(4.0, 0.0), if hovered { BLUE } else { FAINT });
        let share = format!("{used}/{}", if card.missing { 0 } else { card.limit });
        let backing = painter.add(Shape::Noop);
        let written = letter(
            painter,
            line.right_center(),
            Align2::RIGHT_CENTER,
            &share,
            16.0,
            if used > 0 { INK } else { FAINT },
        );
        if used > 0 {
            let stroke = Rect::from_center_size(written.center(), vec2(written.width() + 12.0, 18.0));
            painter.set(backing, Shape::rect_filled(stroke, 4.0, HIGHLIGHT));
        }
        mark(painter.ctx(), format_args!("owned:{}", card.key), rect, owned);
        mark(painter.ctx(), format_args!("limit:{}", card.key), written, share);
    }
}

/// A magnifying glass.
pub fn lens(painter: &Painter, center: Pos2, color: Color32) {
    let stroke = Stroke::new(1.6, color);
    painter.circle_stroke(center - Vec2::splat(1.5), 5.2, stroke);
    painter.line_segment([center + Vec2::splat(2.4), center + Vec2::splat(7.0)], stroke);
}

fn new_badge(painter: &Painter, center: Pos2) {
    let spike = |index: u8| {
        let reach = if index.is_multiple_of(2) { 1.0 } else { 0.82 };
        center + Vec2::angled(f32::from(index) * std::f32::consts::TAU / 28.0) * vec2(30.0, 20.0) * reach
    };
    let mut star = egui::Mesh::default();
    star.colored_vertex(center, RED);
    for index in 0..28 {
        star.colored_vertex(spike(index), RED);
        star.add_triangle(0, 1 + u32::from(index), 1 + u32::from(index + 1) % 28);
    }
    painter.add(star);
    painter.add(Shape::closed_line((0..28).map(spike).collect(), Stroke::new(1.2, INK)));
    letter(painter, center, Align2::CENTER_CENTER, "New", 17.0, SHEET);
}
