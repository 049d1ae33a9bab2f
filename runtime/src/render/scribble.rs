//! The scribble effect. Every schedule and sheet in use lies in one table, which is uploaded once.
//! A scribbled item is an ordinary one that is pointed at a small record of its effect afterwards,
//! so any kind of draw can be scribbled, and plain ones pay nothing for it.

use std::collections::HashMap;

use bytemuck::{Pod, Zeroable};

use super::list::{Item, List};
use super::{Affine, Bounds, Draw, Renderer, SpriteId, residency};
use crate::format::{Masks, checksum};
use crate::scribble::{Moment, Pace, Phase, Scribble, Source};
use crate::{Error, Result};

/// A scribble of one [`Renderer`]. Like a [`SpriteId`] it stands for a name, so it stays good when
/// blobs are added, replaced or removed.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct ScribbleId(u32);

/// The effect on one item, as `scribble.wgsl` reads it. An area that several share takes the place of one.
#[repr(C)]
#[derive(Clone, Copy, Pod, Zeroable)]
pub(super) struct Scribbled {
    /// The number that the item had.
    pub number: u32,
    /// Where its schedule starts in the table.
    schedule: u32,
    /// Milliseconds of drawing, and in the top byte the frames of the erase sheet.
    clock: u32,
    /// The record that takes the target's pixels to the unit square of the area, or [`OWN_AREA`].
    area: u32,
    /// Cells across and down the area. With a `cell_size` the last may be cut short.
    grid: [f32; 2],
}

/// The area is the untrimmed sprite.
const OWN_AREA: u32 = u32::MAX;

/// Longer than any drawing takes.
const LONGEST_MS: u32 = (1 << 24) - 1;

struct Loaded {
    pace: Pace,
    cells: [f32; 2],
    cell_size: Option<f32>,
    /// By [`Source::index`], where each schedule starts in the table.
    schedules: [u32; Source::COUNT],
}

impl Loaded {
    /// The effect on art of `size`, for an item that is yet to be named.
    #[inline(always)]
    fn effect(&self, moment: Moment, size: [f32; 2], area: u32) -> Scribbled {
        Scribbled {
            number: 0,
            schedule: self.schedules[moment.source.index()],
            clock: moment.drawing_ms.min(LONGEST_MS) | self.pace.rubs(moment) << 24,
            area,
            grid: self.cell_size.map_or(self.cells, |cell| size.map(|side| side.abs() / cell)),
        }
    }
}

#[derive(Default)]
pub(super) struct Scribbles {
    names: HashMap<String, ScribbleId>,
    /// `None` where no blob has the name any longer.
    loaded: Vec<Option<Loaded>>,
    pub table: Vec<u32>,
    /// Where each sheet starts in the table, by its shape and the checksum of its pixels.
    sheets: HashMap<(u16, u64), u32>,
    /// Whether the GPU has the table as it is.
    pub uploaded: bool,
}

impl Scribbles {
    /// Looks every handle up again, after the blobs have changed.
    pub(super) fn relink(&mut self, blobs: &[residency::Source]) -> Result<()> {
        let names = std::mem::take(self).names;
        self.loaded.resize_with(names.len(), || None);
        let outcome = names.iter().try_for_each(|(name, id)| {
            self.loaded[id.0 as usize] = self.load(blobs, name)?;
            Ok(())
        });
        self.names = names;
        outcome
    }

    #[inline(always)]
    fn get(&self, id: ScribbleId) -> Option<&Loaded> {
        self.loaded.get(id.0 as usize)?.as_ref()
    }

    /// Adds a scribble to the table, from the last blob that has it.
    fn load(&mut self, blobs: &[residency::Source], name: &str) -> Result<Option<Loaded>> {
        let Some((index, scribble)) = residency::Source::find::<Scribble>(blobs, name)? else {
            return Ok(None);
        };
        let (pace, [strokes, erase]) = (scribble.pace()?, scribble.masks(&blobs[index].blob)?);
        let [columns, rows] = scribble.cells.map(u32::from);
        let head =
            [columns | rows << 16, scribble.step_ms.into(), self.sheet(&strokes)?, self.sheet(&erase)?];
        let mut schedules = [0; Source::COUNT];
        for source in Source::all() {
            let same = source.among(scribble.doors);
            schedules[source.index()] =
                if same == source { self.table.len() as u32 } else { schedules[same.index()] };
            if same == source {
                self.table
                    .extend(head.into_iter().chain(scribble.delays(source)?.into_iter().map(u32::from)));
            }
        }
        self.uploaded = false;
        Ok(Some(Loaded {
            pace,
            cells: scribble.cells.map(f32::from),
            cell_size: scribble.cell_size,
            schedules,
        }))
    }

    /// Where a sheet lies in the table: its side and frames, its pixels, and those of each halving.
    fn sheet(&mut self, masks: &Masks<'_>) -> Result<u32> {
        let key = (masks.side, checksum(masks.packed));
        if let Some(&start) = self.sheets.get(&key) {
            return Ok(start);
        }
        let (mut pixels, mut side, mut level) = (masks.pixels()?, usize::from(masks.side), 0);
        while side > 1 {
            let halved = halved(&pixels[level..], side);
            (level, side) = (pixels.len(), side.div_ceil(2));
            pixels.extend(halved);
        }
        pixels.resize(pixels.len().next_multiple_of(4), 0);
        let start = self.table.len() as u32;
        self.table.extend([u32::from(masks.side), masks.frames.into()]);
        self.table.extend(pixels.as_chunks().0.iter().copied().map(u32::from_le_bytes));
        self.sheets.insert(key, start);
        Ok(start)
    }
}

/// Square frames of `side`, at half the size.
fn halved(frames: &[u8], side: usize) -> Vec<u8> {
    let half = side.div_ceil(2);
    let mean = |frame: &[u8], at: usize| {
        let [xs, ys] = [at % half, at / half].map(|n| [2 * n, (2 * n + 1).min(side - 1)]);
        let sum: u16 = ys.into_iter().flat_map(|y| xs.map(|x| u16::from(frame[y * side + x]))).sum();
        ((sum + 2) / 4) as u8
    };
    frames.chunks(side * side).flat_map(|frame| (0..half * half).map(move |at| mean(frame, at))).collect()
}

impl List {
    /// Puts `effect` on the items from `first` on, but for those that have one.
    #[inline(always)]
    fn scribble(&mut self, first: usize, effect: Scribbled) {
        let mut last = None;
        for item in self.items.iter_mut().skip(first).filter(|item| item.word & Item::SCRIBBLED == 0) {
            let number = item.word & Item::NUMBER;
            // The items of one mesh have one number.
            if last.replace(number) != Some(number) {
                self.scribbled.push(Scribbled { number, ..effect });
            }
            item.word = (item.word - number) | Item::SCRIBBLED | Item::number(self.scribbled.len() - 1);
        }
    }
}

impl Renderer {
    /// The handle of the scribble with this name; a room's has the name of its sprite. It allocates
    /// only the first time.
    pub fn scribble(&mut self, name: &str) -> Result<ScribbleId> {
        let (scribbles, blobs) = (&mut self.scribbles, &self.streamer.cache.sources);
        if !scribbles.names.contains_key(name)
            && let Some(loaded) = scribbles.load(blobs, name)?
        {
            scribbles.names.insert(name.into(), ScribbleId(scribbles.loaded.len() as u32));
            scribbles.loaded.push(Some(loaded));
        }
        let found = scribbles.names.get(name).copied().filter(|&id| scribbles.get(id).is_some());
        found.ok_or_else(|| Error::not_found::<Scribble>(name))
    }

    /// A scribble's timing, which says when an effect ends; `None` if no blob has its name any longer.
    pub fn pace(&self, scribble: ScribbleId) -> Option<&Pace> {
        self.scribbles.get(scribble).map(|loaded| &loaded.pace)
    }

    /// As [`draw`](Self::draw), but shows as much of the sprite as has been drawn at `moment`. The
    /// grid lies over the untrimmed sprite, and is scaled, turned and flipped with it.
    #[inline(always)]
    pub fn draw_scribbled(&mut self, sprite: SpriteId, draw: Draw, scribble: ScribbleId, moment: Moment) {
        let (Some(loaded), Some(entry)) = (self.scribbles.get(scribble), self.catalog.entry(sprite)) else {
            self.list.missing += 1;
            return;
        };
        let effect = match loaded.pace.phase(moment) {
            Phase::Blank => return,
            Phase::Whole => None,
            Phase::Partial if draw.size.is_some() => {
                return self.draw_stretched(sprite, &{ draw }, scribble, moment);
            }
            Phase::Partial => Some(loaded.effect(moment, entry.size, OWN_AREA)),
        };
        let first = self.list.items.len();
        self.draw(sprite, draw);
        if let Some(effect) = effect {
            self.list.scribble(first, effect);
        }
    }

    /// Scribbles all that `draws` draws, as one picture: a pose, a card with its numbers, or a tile with
    /// its borders. The grid lies over `area`, which `matrix` takes to positions. What reaches beyond
    /// the area is drawn with the nearest cell.
    pub fn scribbled<R>(
        &mut self,
        scribble: ScribbleId,
        moment: Moment,
        area: Bounds,
        matrix: Affine,
        draws: impl FnOnce(&mut Self) -> R,
    ) -> R {
        let (first, to_target) = (self.list.items.len(), (self.list.transform * matrix).onto(area));
        let result = draws(self);
        let (list, loaded) = (&mut self.list, self.scribbles.get(scribble));
        list.missing += u32::from(loaded.is_none());
        match loaded.map(|loaded| (loaded, loaded.pace.phase(moment))).zip(to_target.inverse()) {
            Some(((_, Phase::Whole), _)) => {}
            Some(((loaded, Phase::Partial), Affine { x_axis, y_axis, origin })) => {
                list.scribbled.push(bytemuck::cast([x_axis, y_axis, origin]));
                list.scribble(first, loaded.effect(moment, area.size(), list.scribbled.len() as u32 - 1));
            }
            // A quad or triangle without area shows nothing, but has its art loaded in good time.
            _ => list.items.iter_mut().skip(first).for_each(|item| item.shape = [0; 6]),
        }
        result
    }

    /// The grid lies over the size that is drawn, so that a nine-slice sprite's cells are even.
    #[inline(never)]
    fn draw_stretched(&mut self, sprite: SpriteId, draw: &Draw, scribble: ScribbleId, moment: Moment) {
        let Some((size, info)) = draw.size.zip(self.info(sprite)) else { return };
        let pivot = draw.pivot.unwrap_or(info.pivot);
        let scale = [0, 1].map(|i| if draw.flip[i] { -draw.scale[i] } else { draw.scale[i] });
        let matrix = Affine::translate(draw.position) * Affine::rotate(draw.rotation) * Affine::scale(scale);
        let area = Bounds::new([0, 1].map(|i| -pivot[i] * size[i]), size);
        self.scribbled(scribble, moment, area, matrix, |renderer| renderer.draw(sprite, *draw));
    }
}
