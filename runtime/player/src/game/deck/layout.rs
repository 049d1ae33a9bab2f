//! Where the parts of the deck builder go, in a window of either shape.

use egui::{Rect, Vec2, pos2, vec2};

use super::rules::{DECK_SIZE, PARTY_SIZE};
use crate::look::widgets::CONTROL;

/// The least room that each shape is laid out in. A smaller window shows the same, smaller.
const LANDSCAPE: Vec2 = vec2(1280.0, 800.0);
const PORTRAIT: Vec2 = vec2(540.0, 960.0);

/// The height of the line under each card, which shows its counts.
pub const CAPTION: f32 = 28.0;
const GAP: f32 = 10.0;

fn is_portrait(window: Vec2) -> bool {
    window.y > window.x
}

/// The enlargement at which a window of this size has just the room that the layout needs. It goes
/// in steps, since each new one draws the letters anew.
pub fn zoom(window: Vec2) -> f32 {
    let least = if is_portrait(window) { PORTRAIT } else { LANDSCAPE };
    (((window / least).min_elem() * 32.0).floor() / 32.0).max(0.125)
}

#[derive(Clone, Copy, Debug)]
pub struct Layout {
    pub portrait: bool,
    pub header: Rect,
    pub search: Rect,
    /// The row of filters; in portrait, what the search leaves of it.
    pub tools: Rect,
    pub shelf: Rect,
    pub pager: Rect,
    /// The sheet that the deck is written on, and its parts.
    pub sheet: Rect,
    pub name: Rect,
    pub count: Rect,
    pub minis: Rect,
    pub actions: Rect,
    pub curve: Rect,
    pub party: Rect,
}

impl Layout {
    pub fn new(screen: Rect) -> Self {
        let portrait = is_portrait(screen.size());
        let screen =
            Rect::from_min_size(screen.min, screen.size().max(if portrait { PORTRAIT } else { LANDSCAPE }));
        if portrait { Self::portrait(screen) } else { Self::landscape(screen) }
    }

    fn landscape(screen: Rect) -> Self {
        let mut page = screen.shrink2(vec2(24.0, 18.0));
        let sheet = right(&mut page, 350.0, 24.0).shrink2(vec2(0.0, 4.0));
        let header = top(&mut page, CONTROL, 14.0);
        let search = Rect::from_x_y_ranges(header.left() + 330.0..=header.right() - 190.0, header.y_range());
        let tools = top(&mut page, CONTROL, 6.0);
        let pager = bottom(&mut page, CONTROL, 2.0);
        let mut inner = sheet.shrink2(vec2(20.0, 22.0));
        let name = top(&mut inner, CONTROL, GAP);
        let count = top(&mut inner, 54.0, GAP);
        let minis = top(&mut inner, 248.0, 14.0);
        let actions = top(&mut inner, CONTROL, 16.0);
        let curve = top(&mut inner, 158.0, 14.0);
        let party = top(&mut inner, 120.0, 0.0);
        Self {
            portrait: false,
            header,
            search,
            tools,
            shelf: page,
            pager,
            sheet,
            name,
            count,
            minis,
            actions,
            curve,
            party,
        }
    }

    fn portrait(screen: Rect) -> Self {
        let mut page = screen.shrink2(vec2(14.0, 10.0));
        let header = top(&mut page, CONTROL, 14.0);
        // A tall window gives the mini cards a third row.
        let minis_height = if screen.height() > PORTRAIT.y + 130.0 { 204.0 } else { 98.0 };
        let sheet = top(&mut page, 214.0 + minis_height, 14.0);
        let mut tools = top(&mut page, CONTROL, 0.0);
        let search = left(&mut tools, page.width() - 240.0, GAP);
        let pager = bottom(&mut page, CONTROL, 0.0);
        let mut inner = sheet.shrink2(vec2(14.0, 14.0));
        let mut first = top(&mut inner, CONTROL, GAP);
        let actions = right(&mut first, 176.0, 8.0);
        let minis = top(&mut inner, minis_height, 6.0);
        let mut last = left(&mut inner, 216.0, 18.0);
        let count = top(&mut last, 48.0, 0.0);
        Self {
            portrait: true,
            header,
            search,
            tools,
            shelf: page,
            pager,
            sheet,
            name: first,
            count,
            minis,
            actions,
            curve: inner,
            party: last,
        }
    }

    /// The square of each card in the deck, in as many columns as makes them largest.
    pub fn mini_slots(&self) -> [Rect; DECK_SIZE] {
        let area = self.minis;
        let pitch = |columns: usize| {
            (area.size() / vec2(columns as f32, DECK_SIZE.div_ceil(columns) as f32)).min_elem()
        };
        let columns = [5, 7, 10].into_iter().max_by(|&a, &b| pitch(a).total_cmp(&pitch(b))).unwrap_or(5);
        let pitch = pitch(columns);
        let left = area.center().x - pitch * columns as f32 / 2.0;
        std::array::from_fn(|slot| {
            let corner =
                pos2(left + (slot % columns) as f32 * pitch, area.top() + (slot / columns) as f32 * pitch);
            Rect::from_min_size(corner, Vec2::splat(pitch)).shrink(3.0)
        })
    }

    /// The square of each member of the party.
    pub fn party_slots(&self) -> [Rect; PARTY_SIZE] {
        let (area, side) = match self.portrait {
            true => {
                (self.party.with_min_x(self.party.left() + 44.0).with_min_y(self.party.top() + 8.0), 50.0)
            }
            false => (self.party.with_min_y(self.party.top() + 32.0), 72.0),
        };
        let pitch = area.width() / PARTY_SIZE as f32;
        std::array::from_fn(|slot| {
            Rect::from_center_size(
                area.min + vec2((slot as f32 + 0.5) * pitch, side / 2.0),
                Vec2::splat(side),
            )
        })
    }
}

/// The collection's cells. Pages follow each other sideways in portrait and downwards in landscape,
/// so that a finger that moves toward the deck is never taken to be scrolling.
#[derive(Clone, Copy, Debug)]
pub struct Grid {
    pub area: Rect,
    /// 0 if pages lie side by side, 1 if one below the other.
    pub axis: usize,
    pub columns: usize,
    pub rows: usize,
    /// The size of a card.
    pub card: Vec2,
}

impl Grid {
    /// The grid for cards of this width for each unit of height.
    pub fn new(layout: &Layout, aspect: f32) -> Self {
        let (area, aspect) = (layout.shelf, aspect.clamp(0.25, 4.0));
        let margin = vec2(GAP, CAPTION + GAP);
        let (columns, rows) = if layout.portrait {
            (3, 2)
        } else {
            let rows = (area.height() / (200.0 / aspect + margin.y)).round().max(1.0);
            let width = (area.height() / rows - margin.y) * aspect + margin.x;
            ((area.width() / width + 0.3).max(1.0) as usize, rows as usize)
        };
        let room = area.size() / vec2(columns as f32, rows as f32) - margin;
        let height = room.y.min(room.x / aspect);
        Self { area, axis: usize::from(!layout.portrait), columns, rows, card: vec2(height * aspect, height) }
    }

    pub fn page(&self) -> usize {
        self.columns * self.rows
    }

    /// How many cards the scroll moves by from one place of rest to the next: a page or a row.
    pub fn step(&self) -> usize {
        [self.page(), self.columns][self.axis]
    }

    /// The distance on screen of one [step](Self::step).
    pub fn stride(&self) -> f32 {
        [self.area.width() + GAP, self.area.height() / self.rows as f32][self.axis]
    }

    /// The places in the list of the cards that show, when it is scrolled by this many steps.
    pub fn visible(&self, scroll: f64, len: usize) -> std::ops::Range<usize> {
        let end = (scroll.ceil().max(0.0) as usize * self.step() + self.page()).min(len);
        (scroll.floor().max(0.0) as usize * self.step()).min(end)..end
    }

    /// Where the card at this place in the list is.
    pub fn cell(&self, place: usize, scroll: f64) -> Rect {
        let (step, within) = (place / self.step(), place % self.step());
        let pitch = self.area.size() / vec2(self.columns as f32, self.rows as f32);
        let mut center = self.area.min
            + pitch * vec2((within % self.columns) as f32 + 0.5, (within / self.columns) as f32 + 0.5);
        center[self.axis] += (step as f64 - scroll) as f32 * self.stride();
        Rect::from_center_size(center - vec2(0.0, CAPTION / 2.0 - 3.0), self.card)
    }
}

/// Cuts a strip off the top of `rect`, and a gap after it.
pub fn top(rect: &mut Rect, size: f32, gap: f32) -> Rect {
    let strip = rect.with_max_y(rect.top() + size);
    rect.min.y += size + gap;
    strip
}

pub fn bottom(rect: &mut Rect, size: f32, gap: f32) -> Rect {
    let strip = rect.with_min_y(rect.bottom() - size);
    rect.max.y -= size + gap;
    strip
}

pub fn left(rect: &mut Rect, size: f32, gap: f32) -> Rect {
    let strip = rect.with_max_x(rect.left() + size);
    rect.min.x += size + gap;
    strip
}

pub fn right(rect: &mut Rect, size: f32, gap: f32) -> Rect {
    let strip = rect.with_min_x(rect.right() - size);
    rect.max.x -= size + gap;
    strip
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn in_any_window_a_page_fits_and_nothing_overlaps() {
        let mut random = fastrand::Rng::with_seed(1);
        for _ in 0..300 {
            let window = vec2(random.u32(200..4000) as f32, random.u32(200..4000) as f32);
            let screen = Rect::from_min_size(pos2(0.0, 0.0), window / zoom(window));
            let layout = Layout::new(screen);
            let grid = Grid::new(&layout, 0.4 + random.f32() * 1.5);
            let mut parts: Vec<_> = grid.visible(3.0, 100_000).map(|place| grid.cell(place, 3.0)).collect();
            assert!(!layout.portrait || (grid.columns, parts.len()) == (3, 6));
            parts.extend(layout.mini_slots().into_iter().chain(layout.party_slots()));
            parts.extend([
                layout.tools,
                layout.search,
                layout.pager,
                layout.name,
                layout.count,
                layout.actions,
                layout.curve,
            ]);
            for (index, part) in parts.iter().enumerate() {
                assert!(screen.contains_rect(*part) && part.is_positive(), "{part:?} in {window:?}");
                assert!(
                    parts[..index].iter().all(|other| !other.intersects(part.shrink(0.01))),
                    "{part:?} in {window:?}"
                );
            }
        }
    }
}
