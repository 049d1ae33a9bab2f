//! One frame's draws, laid out as the shader reads them. The vectors keep their room between
//! frames, so a steady frame allocates nothing.

use std::ops::{Bound, Range, RangeBounds};

use bytemuck::{Pod, Zeroable};

use super::catalog::Entry;
use super::scribble::Scribbled;
use super::{Affine, Blend, Bounds, Paint, Vertex};
use crate::Filter;

/// A place between two draws of one frame, from [`Renderer::mark`](super::Renderer::mark).
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub struct Mark(u32);

impl Mark {
    /// The items between two marks.
    pub(super) fn items(range: impl RangeBounds<Self>) -> Range<u32> {
        let at = |bound: Bound<&Self>, open| match bound {
            Bound::Included(mark) | Bound::Excluded(mark) => mark.0,
            Bound::Unbounded => open,
        };
        at(range.start_bound(), 0)..at(range.end_bound(), u32::MAX)
    }
}

/// Six vertices of the one draw call: a quad, or two triangles.
#[repr(C)]
#[derive(Clone, Copy, Pod, Zeroable)]
pub(super) struct Item {
    /// For a quad, the matrix that takes the unit square to the target. For triangles, the
    /// indices of their corners.
    pub shape: [u32; 6],
    pub tint: [u8; 4],
    /// Flags, and under them the number of a use, or of an [`Extra`].
    pub word: u32,
}

impl Item {
    pub(super) const TRIANGLES: u32 = 1 << 31;
    pub(super) const EXTRA: u32 = 1 << 30;
    const NEAREST: u32 = 1 << 29;
    const ADD: u32 = 1 << 28;
    /// The sprite, which is untrimmed and in one piece, tiles along this axis.
    pub(super) const REPEAT_X: u32 = 1 << 27;
    pub(super) const REPEAT_Y: u32 = 1 << 26;
    /// The number is that of a [`Scribbled`], which holds the other.
    pub(super) const SCRIBBLED: u32 = 1 << 25;
    /// The shape is a [pose](Self::pose).
    pub(super) const POSED: u32 = 1 << 24;
    /// The bits of the number.
    pub(super) const NUMBER: u32 = Self::POSED - 1;

    /// The number of the record at `index`. No buffer reaches the highest, so it stands for all beyond.
    #[inline(always)]
    pub(super) fn number(index: usize) -> u32 {
        index.min(Self::NUMBER as usize) as u32
    }

    /// The shape of a quad of size `span` that is turned about its `pivot`, which lies `at` a point of
    /// the target. The pivot shares one word, so `None` unless it is on the sprite and the upper halves
    /// of its numbers say all, as for the middle, the corners and the sides.
    #[inline(always)]
    pub(super) fn pose(at: [f32; 2], span: [f32; 2], radians: f32, pivot: [f32; 2]) -> Option<[u32; 6]> {
        let [x, y] = pivot.map(f32::to_bits);
        let fits = (x | y) as u16 == 0 && x.max(y) <= 1f32.to_bits() && radians.abs() < 10_000.0;
        fits.then(|| bytemuck::cast([at, span, [radians, f32::from_bits(x | y >> 16)]]))
    }

    #[inline(always)]
    pub(super) fn quad(quad: Affine, paint: &Paint, word: u32) -> Self {
        Self { shape: bytemuck::cast([quad.x_axis, quad.y_axis, quad.origin]), tint: paint.tint.0, word }
    }
}

/// What only some items need, kept apart so that the others stay small.
#[repr(C)]
#[derive(Clone, Copy, Pod, Zeroable)]
pub(super) struct Extra {
    /// The part of the sprite that the quad shows, in fractions of its untrimmed size.
    part: [f32; 4],
    /// In pixels of the target.
    clip: [f32; 4],
    offset: [i16; 4],
    use_number: u32,
    /// Rounds the size up to the shader's alignment.
    spare: u32,
}

impl Extra {
    #[inline]
    pub(super) fn new(use_number: u32, part: Bounds, clip: Bounds, paint: &Paint) -> Self {
        Self { part: part.to_array(), clip: clip.to_array(), offset: paint.offset, use_number, spare: 0 }
    }
}

/// The state of the GPU that a draw call fixes.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Mode {
    /// Normal and additive blending.
    Over,
    Multiply,
    Screen,
    /// The same three, for the planes of a map.
    MapOver,
    MapMultiply,
    MapScreen,
    /// Only where the target is still clear.
    Under,
}

impl Mode {
    pub(super) fn is_of_map(self) -> bool {
        matches!(self, Self::MapOver | Self::MapMultiply | Self::MapScreen)
    }
}

/// One draw call: the items from `start` up to the next batch.
#[derive(Clone, Copy)]
pub(super) struct Batch {
    pub start: u32,
    pub mode: Mode,
}

pub(super) struct List {
    pub items: Vec<Item>,
    pub extras: Vec<Extra>,
    pub vertices: Vec<Vertex>,
    pub scribbled: Vec<Scribbled>,
    pub batches: Vec<Batch>,
    /// Room for the vertices of one mesh of an armature.
    pub skinned: Vec<[f32; 2]>,
    /// Room to sort the characters on a map.
    pub walkers: Vec<usize>,
    /// The distinct pieces that the items show. Residency decides later what stands for each.
    pub uses: Vec<u32>,
    /// One more than the uses of all earlier frames.
    pub first_use: u64,
    /// Draws of sprites that no blob has any longer, and parts of materials that there was no room for.
    pub missing: u32,
    pub size: [u32; 2],
    pub transform: Affine,
    pub clip: Bounds,
    /// Whether `clip` hides any of the target.
    pub clipping: bool,
    /// The part of the target inside `clip`.
    pub visible: Bounds,
    /// The mode of the batch that is open, if one is.
    mode: Option<Mode>,
}

impl List {
    pub(super) fn new() -> Self {
        Self {
            items: Vec::new(),
            extras: Vec::new(),
            vertices: Vec::new(),
            scribbled: Vec::new(),
            batches: Vec::new(),
            skinned: Vec::new(),
            walkers: Vec::new(),
            uses: Vec::new(),
            first_use: 1,
            missing: 0,
            size: [0; 2],
            transform: Affine::IDENTITY,
            clip: Bounds::EVERYWHERE,
            clipping: false,
            visible: Bounds::around([]),
            mode: None,
        }
    }

    pub(super) fn begin(&mut self, size: [u32; 2]) {
        self.clear();
        self.size = size;
        self.transform = Affine::IDENTITY;
        self.set_clip(Bounds::EVERYWHERE);
    }

    pub(super) fn clear(&mut self) {
        self.items.clear();
        self.extras.clear();
        self.vertices.clear();
        self.scribbled.clear();
        self.batches.clear();
        self.first_use += self.uses.len() as u64;
        self.uses.clear();
        self.missing = 0;
        self.mode = None;
    }

    /// The items of each of `batches` that has any, in a list of `len`.
    pub(super) fn calls(batches: &[Batch], len: usize) -> impl Iterator<Item = (Mode, Range<u32>)> {
        let ends = batches.iter().skip(1).map(|batch| batch.start).chain([len as u32]);
        batches
            .iter()
            .zip(ends)
            .map(|(batch, end)| (batch.mode, batch.start..end))
            .filter(|(_, items)| !items.is_empty())
    }

    pub(super) fn target(&self) -> Bounds {
        Bounds::new([0.0; 2], self.size.map(|side| side as f32))
    }

    pub(super) fn set_clip(&mut self, clip: Bounds) {
        let target = self.target();
        self.clip = clip.intersect(&Bounds::EVERYWHERE);
        self.clipping = !clip.contains(&target);
        let visible = clip.intersect(&target);
        // A rectangle without area would still overlap what lies across it.
        self.visible = if visible.size().contains(&0.0) { Bounds::around([]) } else { visible };
    }

    pub(super) fn mark(&mut self) -> Mark {
        self.mode = None;
        Mark(self.items.len() as u32)
    }

    /// The flags of the next item; starts a batch if that needs one.
    #[inline(always)]
    pub(super) fn style(&mut self, entry: &Entry, paint: &Paint) -> u32 {
        let mode = match paint.blend {
            Blend::Normal | Blend::Add => Mode::Over,
            Blend::Multiply => Mode::Multiply,
            Blend::Screen => Mode::Screen,
        };
        self.enter(mode);
        let nearest = paint.filter.unwrap_or(entry.filter) == Filter::Nearest;
        (u32::from(nearest) * Item::NEAREST) | (u32::from(paint.blend == Blend::Add) * Item::ADD)
    }

    /// Keeps `extra`, and gives the bits by which an item refers to it.
    #[inline]
    pub(super) fn push_extra(&mut self, extra: Extra) -> u32 {
        self.extras.push(extra);
        Item::EXTRA | Item::number(self.extras.len() - 1)
    }

    /// Starts a batch, unless the one that is open has this mode.
    #[inline(always)]
    pub(super) fn enter(&mut self, mode: Mode) {
        if self.mode != Some(mode) {
            self.open(mode);
        }
    }

    #[cold]
    fn open(&mut self, mode: Mode) {
        self.mode = Some(mode);
        self.batches.push(Batch { start: self.items.len() as u32, mode });
    }
}
