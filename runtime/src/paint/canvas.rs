//! A surface that is being painted: its meshes, kept up to date, and its history.

use std::sync::atomic::{AtomicU64, Ordering};

use super::bits::{self, Bits, ones};
use super::border::Border;
use super::contour::{Crossing, SIDES, influence};
use super::fill::Filler;
use super::spans::{Chain, Spans};
use super::{Brush, Mode, Surface};
use crate::format::{Strip, Tile};

/// Up to 32 samples of a row that were flipped. Flipping them again undoes it.
#[derive(Clone, Copy, Debug)]
struct Flip {
    x: u16,
    y: u16,
    mask: u32,
    of_entrances: bool,
}

/// A [`Surface`] with a brush, undo and redo. After every call its [tiles](Canvas::tiles) are what
/// [`Surface::mesh`] would give, though only those near the change were meshed again.
pub struct Canvas {
    surface: Surface,
    tiles: Vec<Tile>,
    /// Beside `tiles`.
    bounds: Vec<Option<[f32; 4]>>,
    revisions: Vec<u64>,
    revision: u64,
    /// Where the brush is, during a stroke.
    brush_at: Option<[f32; 2]>,
    stroke: Vec<Flip>,
    done: Vec<Box<[Flip]>>,
    undone: Vec<Box<[Flip]>>,
    filler: Filler,
    /// The samples near a change, and the vertices whose border is made anew, by id. Both are clear
    /// between calls, and are cleared bit by bit, so that an edit's cost does not grow with the grid.
    near: Bits,
    redone: Vec<u64>,
}

impl Canvas {
    /// Meshes `surface`, with nothing to undo.
    pub fn new(surface: Surface) -> Self {
        let (tiles, revision) = (surface.mesh(), new_revision());
        let redone = vec![0; surface.bits.words().len() * SIDES.len()];
        Self {
            revisions: vec![revision; tiles.len()],
            revision,
            bounds: tiles.iter().map(Tile::bounds).collect(),
            tiles,
            brush_at: None,
            stroke: Vec::new(),
            done: Vec::new(),
            undone: Vec::new(),
            filler: Filler::new(),
            near: Bits::new(surface.grid.size),
            redone,
            surface,
        }
    }

    /// The surface as it now is.
    pub fn surface(&self) -> &Surface {
        &self.surface
    }

    /// The meshes, row by row.
    pub fn tiles(&self) -> &[Tile] {
        &self.tiles
    }

    /// The tiles that may draw within a view: its left, top, right and bottom, in cells.
    pub fn tiles_in(&self, view: [f32; 4]) -> impl Iterator<Item = &Tile> + Clone {
        let reaches = move |bounds: [f32; 4]| {
            (0..2).all(|axis| bounds[axis] < view[axis + 2] && view[axis] < bounds[axis + 2])
        };
        self.tiles
            .iter()
            .zip(&self.bounds)
            .filter(move |(_, bounds)| bounds.is_some_and(reaches))
            .map(|(tile, _)| tile)
    }

    /// A number that changes with every change, and that no other canvas ever has.
    pub fn revision(&self) -> u64 {
        self.revision
    }

    /// For each tile, the [revision](Canvas::revision) that last meshed it: upload those that changed.
    pub fn revisions(&self) -> &[u64] {
        &self.revisions
    }

    /// Moves the brush to `point`, in pixels, in a straight line; or puts it down there, if no stroke
    /// has begun. A point that is not finite is passed over.
    pub fn stroke_to(&mut self, point: [f32; 2], brush: Brush) {
        if !point.iter().all(|side| side.is_finite()) {
            return;
        }
        let from = self.brush_at.replace(point).unwrap_or(point);
        let (grid, set) = (self.surface.grid, matches!(brush.mode, Mode::Paint | Mode::Open));
        let of_entrances = matches!(brush.mode, Mode::Open | Mode::Close);
        let mut stroke = std::mem::take(&mut self.stroke);
        let before = stroke.len();
        for (y, columns) in brush.sweep(grid, [from, point]) {
            self.plane(of_entrances).change_run(y, columns, set, |x, mask| {
                stroke.push(Flip { x: x as u16, y: y as u16, mask, of_entrances });
            });
        }
        self.remesh(&stroke[before..]);
        self.stroke = stroke;
    }

    /// Lifts the brush. The result is whether the stroke changed anything, and so is a step to undo.
    pub fn end_stroke(&mut self) -> bool {
        self.brush_at = None;
        let changed = !self.stroke.is_empty();
        if changed {
            self.done.push(std::mem::take(&mut self.stroke).into());
            self.undone.clear();
        }
        changed
    }

    /// Replaces all the samples and entrances, as one step to undo; false if they were the same.
    ///
    /// # Panics
    ///
    /// If they are not of the grid's size.
    pub fn replace(&mut self, bits: &Bits, entrances: Option<&Bits>) -> bool {
        let size = self.surface.grid.size;
        assert!(
            entrances.into_iter().chain([bits]).all(|bits| bits.size() == size),
            "bits must fit the grid"
        );
        self.end_stroke();
        let mut flips = Vec::new();
        for (of_entrances, old, new) in [
            (false, Some(&self.surface.bits), Some(bits)),
            (true, self.surface.entrances.as_ref(), entrances),
        ] {
            for (x, y) in
                (0..size[1] as u16).flat_map(|y| (0..size[0] as u16).step_by(32).map(move |x| (x, y)))
            {
                let word =
                    |bits: Option<&Bits>| bits.map_or(0, |bits| bits.window(x.into(), y.into()) as u32);
                flips.extend(
                    Some(Flip { x, y, mask: word(old) ^ word(new), of_entrances })
                        .filter(|flip| flip.mask != 0),
                );
            }
        }
        self.apply(&flips);
        self.stroke = flips;
        self.end_stroke()
    }

    /// Takes the edge, the border and the place of `like`, and keeps its own samples and history: for
    /// a material that has been rebuilt. False, with no change, if the grids are not of one size.
    pub fn restyle(&mut self, like: &Surface) -> bool {
        let fits = like.grid.size == self.surface.grid.size;
        if fits {
            self.end_stroke();
            let (bits, entrances) = (self.surface.bits.clone(), self.surface.entrances.clone());
            let (done, undone) = (std::mem::take(&mut self.done), std::mem::take(&mut self.undone));
            *self = Self { done, undone, ..Self::new(Surface { bits, entrances, ..*like }) };
        }
        fits
    }

    /// Takes back the last stroke; false if there is none.
    pub fn undo(&mut self) -> bool {
        self.end_stroke();
        let Some(stroke) = self.done.pop() else { return false };
        self.apply(&stroke);
        self.undone.push(stroke);
        true
    }

    /// Paints the last undone stroke again; false if there is none.
    pub fn redo(&mut self) -> bool {
        self.end_stroke();
        let Some(stroke) = self.undone.pop() else { return false };
        self.apply(&stroke);
        self.done.push(stroke);
        true
    }

    /// The memory that undo and redo hold.
    pub fn history_bytes(&self) -> usize {
        self.done.iter().chain(&self.undone).map(|stroke| size_of_val(stroke) + size_of_val(&**stroke)).sum()
    }

    fn plane(&mut self, of_entrances: bool) -> &mut Bits {
        let Surface { grid, bits, entrances, .. } = &mut self.surface;
        if of_entrances { entrances.get_or_insert_with(|| Bits::new(grid.size)) } else { bits }
    }

    fn apply(&mut self, flips: &[Flip]) {
        for flip in flips {
            self.plane(flip.of_entrances).flip(flip.x.into(), flip.y.into(), flip.mask);
        }
        self.remesh(flips);
    }

    fn remesh(&mut self, flips: &[Flip]) {
        if flips.is_empty() {
            return;
        }
        self.revision = new_revision();
        let reach = influence(self.surface.edge);
        let [across, down] = bits::tiles(self.surface.grid.size);
        let (mut touched, mut near) = (Vec::new(), Vec::new());
        for flip in flips {
            let (x, y) = (i32::from(flip.x), i32::from(flip.y));
            let (left, right) =
                (x + flip.mask.trailing_zeros() as i32 - reach, x + flip.mask.ilog2() as i32 + reach);
            for y in y - reach..=y + reach {
                self.near.change_run(y, left..right + 1, true, |x, mask| near.push((x, y, mask)));
            }
            // A sample on a seam belongs to the tiles on both sides.
            let span = |first: i32, last: i32, count: usize| {
                (first.max(0) / Tile::SIDE) as usize..count.min(((last + 1) / Tile::SIDE) as usize + 1)
            };
            for row in span(y - reach, y + reach, down) {
                for tile in span(left, right, across).map(|column| row * across + column) {
                    if std::mem::replace(&mut self.revisions[tile], self.revision) != self.revision {
                        touched.push(tile);
                    }
                }
            }
        }
        let contour = self.surface.contour();
        for &tile in &touched {
            self.filler.fill(&contour, &mut self.tiles[tile]);
        }
        self.redo_border(&near, &mut touched);
        for tile in touched {
            self.bounds[tile] = self.tiles[tile].bounds();
        }
        for (x, y, mask) in near {
            self.near.flip(x, y, mask);
        }
    }

    /// Replaces the strips that come near a change, and adds their tiles to `touched`. `near` lists the
    /// bits of `self.near`.
    fn redo_border(&mut self, near: &[(i32, i32, u32)], touched: &mut Vec<usize>) {
        let Some(mut border) = Border::new(&self.surface) else { return };
        let (spans, bits) = (Spans { ..border.spans }, &self.surface.bits);
        let is_near = |id: u32| self.near.at(id as usize / SIDES.len());
        let is_redone = |redone: &[u64], id: u32| redone[id as usize / 64] >> (id % 64) & 1 == 1;
        let (mut chain, mut marked, mut strips) = (Chain::new(), Vec::new(), Vec::new());
        let crossings = near.iter().flat_map(|&(x, y, mask)| {
            SIDES.into_iter().enumerate().flat_map(move |(side, [dx, dy])| {
                let crossed = bits.window(x, y) & !bits.window(x + dx, y + dy) & u64::from(mask);
                ones(crossed).map(move |at| ([x + at as i32, y], side))
            })
        });
        crossings.for_each(|(sample, side)| {
            let start = spans.contour.crossing(sample, side);
            if is_redone(&self.redone, start.id()) {
                return;
            }
            spans.around(start, |at: Crossing| is_near(at.id()), &mut chain);
            for (first, span) in spans.split(&chain) {
                if is_redone(&self.redone, span.anchor.id()) {
                    continue;
                }
                for &(_, at) in &chain[first..first + span.len] {
                    self.redone[at.id() as usize / 64] |= 1 << (at.id() % 64);
                    marked.push(at.id() as usize / 64);
                    let tile = self.surface.tile_of(at);
                    if touched.last() != Some(&tile) {
                        touched.push(tile);
                    }
                }
                border.strips(span, |anchor, strip| strips.push((self.surface.tile_of(anchor), strip)));
            }
        });
        touched.sort_unstable();
        touched.dedup();
        strips.sort_by_key(|(tile, _): &(usize, Strip)| *tile);
        let mut strips = strips.into_iter().peekable();
        for &index in &*touched {
            let held = &mut self.tiles[index].strips;
            let before = held.len();
            held.retain(|strip| !is_near(strip.anchor) && !is_redone(&self.redone, strip.anchor));
            let kept = held.len();
            held.extend(
                std::iter::from_fn(|| strips.next_if(|(tile, _)| *tile == index)).map(|(_, strip)| strip),
            );
            if kept != before || kept != held.len() {
                held.sort_by_key(|strip| strip.anchor);
                self.revisions[index] = self.revision;
            }
        }
        for word in marked {
            self.redone[word] = 0;
        }
    }
}

fn new_revision() -> u64 {
    static LAST: AtomicU64 = AtomicU64::new(0);
    LAST.fetch_add(1, Ordering::Relaxed) + 1
}
