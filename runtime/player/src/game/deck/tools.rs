//! What surrounds the shelf: Back, the search, the filters, the order, and the pager.

use egui::{Align2, Color32, Rect, Sense, Shape, Stroke, Ui, Vec2, pos2, vec2};

use super::Builder;
use super::dialogs::Dialog;
use super::layout::{Grid, Layout, left, right};
use super::rules::{CURVE_BARS, Show, Sort};
use super::sheet::cost_label;
use crate::look::lettering::{Lettering, letter};
use crate::look::widgets::{Button, CONTROL, field};
use crate::look::{BLUE, FAINT, HIGHLIGHT, INK, RED, SHEET, mark, pencil};
use crate::shell::Stage;

impl Builder {
    pub(super) fn draw_tools(&mut self, ui: &mut Ui, stage: &mut Stage, layout: &Layout, grid: &Grid) {
        self.draw_header(ui, stage, layout.header);
        self.draw_search(ui, layout.search);
        let mut row = layout.tools;
        let query = &mut self.query;
        let filters =
            [query.kind.is_some(), query.cost.is_some(), query.rarity.is_some(), query.show != Show::All];
        if Button::new("filter", "Filter")
            .lit(filters.contains(&true))
            .at(ui, right(&mut row, 74.0, 8.0))
            .clicked()
        {
            self.dialog = Some(Dialog::Filter);
        }
        let reverse = Button::new("reverse", if query.reverse { "↓" } else { "↑" })
            .at(ui, right(&mut row, CONTROL, 0.0));
        query.reverse ^= reverse.clicked();
        if Button::new("sort", &format!("By {}", query.sort.label().to_lowercase()))
            .at(ui, right(&mut row, 114.0, 14.0))
            .clicked()
        {
            query.sort = Sort::ALL[(query.sort as usize + 1) % Sort::ALL.len()];
        }
        if !layout.portrait {
            if self.game.catalog().priced {
                self.draw_costs(ui, right(&mut row, 31.0 * CURVE_BARS as f32, 12.0));
            }
            self.draw_kinds(ui, row);
        }
        self.draw_pager(ui, layout.pager, grid);
    }

    fn draw_header(&mut self, ui: &Ui, stage: &mut Stage, mut row: Rect) {
        if Button::new("back", "Back").at(ui, left(&mut row, 72.0, 16.0)).clicked() {
            stage.back();
        }
        let painter = ui.painter();
        if self.save.trouble().is_none() {
            let title = letter(painter, row.left_center(), Align2::LEFT_CENTER, "Deck builder", 32.0, INK);
            let baseline = row.bottom() + 1.0;
            pencil::line(
                painter,
                [pos2(title.left(), baseline), pos2(title.right() + 6.0, baseline - 2.0)],
                2.2,
                RED,
            );
        } else if Button::new("trouble", "Not being saved")
            .color(RED)
            .at(ui, left(&mut row, 190.0, 0.0))
            .clicked()
        {
            self.dialog = Some(Dialog::Trouble);
        }
        let word = letter(
            painter,
            row.right_center() + vec2(0.0, 2.0),
            Align2::RIGHT_CENTER,
            "graphite",
            16.0,
            FAINT,
        );
        let amount = self.game.graphite().to_string();
        let number = letter(
            painter,
            pos2(word.left() - 6.0, row.center().y),
            Align2::RIGHT_CENTER,
            &amount,
            24.0,
            INK,
        );
        mark(ui.ctx(), "graphite", number, amount);
        let center = number.left_center() - vec2(18.0, 0.0);
        let lump = [(-11.0, 4.0), (-6.0, -7.0), (3.0, -11.0), (11.0, -2.0), (8.0, 9.0), (-4.0, 10.0)]
            .map(|at| center + at.into());
        painter.add(Shape::convex_polygon(lump.into(), Color32::from_gray(128), Stroke::new(1.4, INK)));
        painter.add(Shape::convex_polygon(
            vec![lump[0], lump[1], lump[2], center],
            Color32::from_gray(196),
            Stroke::new(1.0, INK),
        ));
        painter.line_segment([center, lump[4]], Stroke::new(1.0, INK));
    }

    fn draw_search(&mut self, ui: &mut Ui, mut rect: Rect) {
        ui.painter().rect_filled(rect, 0.0, SHEET);
        pencil::outline(ui.painter(), rect, 1.2, INK);
        super::shelf::lens(ui.painter(), left(&mut rect, CONTROL, 0.0).center(), FAINT);
        let clear = right(&mut rect, CONTROL, 0.0);
        field(ui, "search", rect, &mut self.query.search, "Search", 19.0);
        if !self.query.search.is_empty() && Button::new("clear", "×").at(ui, clear.shrink(5.0)).clicked() {
            self.query.search.clear();
        }
    }

    /// A button for each type that there is room for. The filter dialog has them all.
    fn draw_kinds(&mut self, ui: &Ui, mut row: Rect) {
        let kinds = &self.game.catalog().kinds;
        let each = kinds.iter().enumerate().map(|(index, kind)| (Some(index), kind.as_str()));
        for (kind, name) in std::iter::once((None, "all")).chain(each).filter(|_| kinds.len() > 1) {
            let label = capitalised(name);
            let width = Lettering::new(ui.painter(), &label, 17.0).width() + 22.0;
            if width > row.width() {
                break;
            }
            if Button::new(&format!("type:{name}"), &label)
                .lit(self.query.kind == kind)
                .at(ui, left(&mut row, width, 7.0))
                .clicked()
            {
                self.query.kind = kind;
            }
        }
    }

    fn draw_costs(&mut self, ui: &Ui, mut row: Rect) {
        let pitch = row.width() / CURVE_BARS as f32;
        for bar in 0..CURVE_BARS {
            let rect = left(&mut row, pitch, 0.0);
            let response = ui.interact(rect, ui.scope_id().with(("cost", bar)), Sense::click());
            if response.clicked() {
                self.query.cost = Some(bar).filter(|_| self.query.cost != Some(bar));
            }
            let (fill, color) = match self.query.cost == Some(bar) {
                true => (BLUE, SHEET),
                false => (if response.hovered() || response.has_focus() { HIGHLIGHT } else { SHEET }, BLUE),
            };
            pencil::ring(ui.painter(), rect.center(), 13.0, fill, BLUE);
            letter(ui.painter(), rect.center(), Align2::CENTER_CENTER, &cost_label(bar), 17.0, color);
            mark(ui.ctx(), format_args!("cost:{bar}"), rect, "");
        }
    }

    /// A ruler that scrubs through the list, between the buttons that turn a page.
    fn draw_pager(&mut self, ui: &Ui, mut row: Rect, grid: &Grid) {
        let (target, end) = (self.scroll.target(), self.scroll.end());
        if Button::new("previous", "<").enabled(target > 0.0).at(ui, left(&mut row, 52.0, 20.0)).clicked() {
            self.turn_page(grid, -1.0);
        }
        if Button::new("next", ">").enabled(target < end).at(ui, right(&mut row, 52.0, 12.0)).clicked() {
            self.turn_page(grid, 1.0);
        }
        let (painter, shown) = (ui.painter(), grid.visible(target, self.found.len()));
        let text = format!("{}–{} of {}", (shown.start + 1).min(shown.end), shown.end, self.found.len());
        let label = right(&mut row, 62.0 + 27.0 * self.found.len().max(1).ilog10() as f32, 16.0);
        letter(painter, label.right_center(), Align2::RIGHT_CENTER, &text, 17.0, INK);
        mark(ui.ctx(), "page", label, text);
        mark(ui.ctx(), "found", label, self.found.len());

        mark(ui.ctx(), "ruler", row, "");
        let grip = ui.interact(row.expand2(vec2(10.0, 0.0)), ui.scope_id().with("ruler"), Sense::DRAG);
        if let Some(at) = grip.interact_pointer_pos() {
            self.scroll.glide_to((f64::from((at.x - row.left()) / row.width()) * end).round());
        }
        pencil::line(painter, [row.left_center(), row.right_center()], 1.4, INK);
        let ticks = end.clamp(1.0, 40.0) as u8;
        for tick in 0..=ticks {
            let foot = row.lerp_inside(vec2(f32::from(tick) / f32::from(ticks), 0.5));
            painter.line_segment([foot - Vec2::Y * 4.0, foot + Vec2::Y * 4.0], Stroke::new(1.0, FAINT));
        }
        let along = (self.scroll.at / end.max(1.0)).clamp(0.0, 1.0) as f32;
        pencil::ring(painter, row.lerp_inside(vec2(along, 0.5)), 8.5, HIGHLIGHT, INK);
    }
}

/// `word` with a capital first letter.
pub fn capitalised(word: &str) -> String {
    let mut letters = word.chars();
    letters.next().into_iter().flat_map(char::to_uppercase).chain(letters).collect()
}
