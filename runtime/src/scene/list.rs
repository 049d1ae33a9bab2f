//! One frame's draws, as the two tables that the shaders read: items, and the rows that they refer to.
//! The vectors keep their room between frames, so a steady frame allocates nothing.

use std::ops::{Bound, Range, RangeBounds};

use bytemuck::{Pod, Zeroable};

use super::catalog::{Catalog, Entry, PatchSpec, WHITE_ROW};
use super::{Affine, Blend, Bounds, Paint};
use crate::Filter;

/// A place between two draws of one frame, from [`mark`](super::Scene::mark).
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub struct Mark(u32);

impl Mark {
    /// The items between two marks.
    pub fn items(range: impl RangeBounds<Self>) -> Range<u32> {
        let at = |bound: Bound<&Self>, open| match bound {
            Bound::Included(mark) | Bound::Excluded(mark) => mark.0,
            Bound::Unbounded => open,
        };
        at(range.start_bound(), 0)..at(range.end_bound(), u32::MAX)
    }
}

/// Four numbers of a table.
pub(super) type Row = [u32; 4];

/// Six vertices of a draw call: a quad, or two triangles.
#[repr(C)]
#[derive(Clone, Copy, Pod, Zeroable)]
pub(super) struct Item {
    /// For a quad, the matrix that takes the unit square to the target. For triangles, the rows of
    /// their corners.
    pub shape: [u32; 6],
    pub tint: [u8; 4],
    /// Flags, and under them a row: that of a [`Placement`], unless a flag says otherwise.
    pub word: u32,
}

// Some are for one kind of asset alone.
#[allow(dead_code)]
impl Item {
    pub(super) const TRIANGLES: u32 = 1 << 31;
    /// The row is that of [`List::push_extra`].
    pub(super) const EXTRA: u32 = 1 << 30;
    pub(super) const NEAREST: u32 = 1 << 29;
    pub(super) const ADD: u32 = 1 << 28;
    /// The sprite repeats, across and down.
    pub(super) const REPEAT: [u32; 2] = [1 << 27, 1 << 26];
    /// The row is that of a scribble's effect, which names the other.
    pub(super) const SCRIBBLED: u32 = 1 << 25;
    /// The triangles are a strip that fades from one long side to the other.
    pub(super) const FRINGE: u32 = 1 << 24;
    pub(super) const ROW: u32 = Self::FRINGE - 1;

    #[inline(always)]
    pub(super) fn quad(quad: Affine, paint: &Paint, word: u32) -> Self {
        Self { shape: bytemuck::cast(quad.0), tint: paint.tint.0, word }
    }
}

/// Where the texels are that stand for one drawn piece. All zeros draws nothing.
#[repr(C)]
#[derive(Clone, Copy, Pod, Zeroable)]
pub(super) struct Placement {
    /// The [domain](Catalog::domain) of the piece that was drawn. The rest is about the one that shows.
    pub domain: [[f32; 2]; 2],
    /// The texels of the whole sprite, and the window on them.
    pub texels: [f32; 2],
    pub start: [i16; 2],
    pub size: [u16; 2],
    /// Where that window lies on its page.
    pub at: [u16; 2],
    pub page: u32,
    pub page_size: [u16; 2],
    pub flags: u32,
}

impl Placement {
    /// The flags of `common.wgsl`. The last two start a row of them: one for each axis, or for each side.
    pub(super) const IN_BLOCKS: u32 = 1;
    const IS_WHITE: u32 = 2;
    pub(super) const HALVED: u32 = 4;
    pub(super) const UNPADDED: u32 = 16;

    const WHITE: Self = Self {
        domain: [Bounds::EVERYWHERE.min, Bounds::EVERYWHERE.max],
        texels: [1.0; 2],
        start: [0; 2],
        size: [1; 2],
        at: [0; 2],
        page: 0,
        page_size: [1; 2],
        flags: Self::IS_WHITE,
    };
}

/// A distinct piece that the frame shows.
#[derive(Clone, Copy)]
pub(crate) struct DrawnPiece {
    pub asked: PatchSpec,
    /// Where its [`Placement`] goes.
    pub row: u32,
    /// What the budget gives it, and the patch of that.
    pub target: PatchSpec,
    pub patch: u32,
}

/// Which shader draws a batch.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Shading {
    /// That of sprites and triangles.
    Sprites,
    /// That of a map's layers and mist.
    Map,
    /// The same, in the whole pixels of the classic mode.
    ClassicMap,
}

/// The draws of one frame.
#[derive(Default)]
pub struct List {
    pub(super) items: Vec<Item>,
    pub(super) rows: Vec<Row>,
    /// The most rows that a table can have. An item takes two.
    pub(super) room: usize,
    /// The first item of each draw call, and the state of the GPU that it fixes.
    batches: Vec<(u32, Shading, Blend)>,
    /// That of the batch that is open, if one is.
    state: Option<(Shading, Blend)>,
    pub(super) pieces: Vec<DrawnPiece>,
    /// Counts the frames.
    pub(super) serial: u64,
    pub(super) scribbling: bool,
    /// Draws of sprites that no blob has any longer, and those that there was no room for.
    pub(super) missing: u32,
    pub(super) size: [u32; 2],
    pub(super) transform: Affine,
    pub(super) clip: Bounds,
    /// Whether `clip` hides any of the target.
    pub(super) clipping: bool,
    /// The part of the target inside `clip`.
    pub(super) visible: Bounds,
    /// Room for the vertices of one mesh of an armature.
    #[cfg(feature = "armatures")]
    pub(super) skinned: Vec<[f32; 2]>,
    /// Room to sort the characters on a map.
    #[cfg(feature = "maps")]
    pub(super) walkers: Vec<usize>,
    /// Room to find the outline of one tile of a material.
    #[cfg(feature = "materials")]
    pub(super) edges: Vec<[u16; 2]>,
}

impl List {
    pub(super) fn new(room: usize) -> Self {
        let rows = bytemuck::cast_slice(&[Placement::zeroed(), Placement::WHITE]).to_vec();
        Self { rows, room, serial: 1, visible: Bounds::around([]), ..Self::default() }
    }

    /// The items, and the rows that they refer to, each in rows of four 32-bit numbers.
    pub fn tables(&self) -> [&[u8]; 2] {
        [bytemuck::cast_slice(&self.items), bytemuck::cast_slice(&self.rows)]
    }

    /// The draw calls, with the items of each. [`Blend::Normal`] stands for [`Blend::Add`] too.
    pub fn batches(&self) -> impl Iterator<Item = (Shading, Blend, Range<u32>)> {
        let len = self.items.len() as u32;
        let ends = self.batches.iter().skip(1).map(|batch| batch.0).chain([len]);
        let batches = self.batches.iter().zip(ends);
        batches
            .map(move |(&(start, shading, blend), end)| (shading, blend, start..end.min(len)))
            .filter(|batch| !batch.2.is_empty())
    }

    /// Whether anything is half drawn by a scribble.
    pub fn is_scribbling(&self) -> bool {
        self.scribbling
    }

    pub(super) fn clear(&mut self, catalog: &mut Catalog) {
        self.pieces.drain(..).for_each(|drawn| catalog.lookup(drawn.asked).row = 0);
        self.items.clear();
        self.rows.truncate(2 * WHITE_ROW as usize);
        self.batches.clear();
        (self.state, self.missing, self.scribbling) = (None, 0, false);
        self.serial += 1;
    }

    pub(super) fn begin(&mut self, size: [u32; 2]) {
        self.size = size;
        self.rows[0] = bytemuck::cast([size[0] as f32, size[1] as f32, 0.0, 0.0]);
        self.transform = Affine::IDENTITY;
        self.set_clip(Bounds::EVERYWHERE);
    }

    /// Drops the items that their table has no room for, and says how many.
    pub(super) fn close(&mut self) -> u32 {
        let over = self.items.len().saturating_sub(self.room / 2);
        self.items.truncate(self.room / 2);
        over as u32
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
        self.state = None;
        Mark(self.items.len() as u32)
    }

    /// Whether a draw may have so many more rows; if not, it counts as blank. The last eighth of each
    /// table is kept for plain sprites.
    #[inline]
    pub(super) fn admit(&mut self, rows: usize) -> bool {
        let fits = (self.rows.len() + rows).max(2 * self.items.len()) <= self.room / 8 * 7;
        self.missing += u32::from(!fits);
        fits
    }

    /// Keeps rows that have been [admitted](Self::admit), and says where they start.
    #[inline]
    pub(super) fn push_rows<T: Pod>(&mut self, rows: impl IntoIterator<Item = T>) -> u32 {
        let first = self.rows.len() as u32;
        self.rows.extend(rows.into_iter().map(bytemuck::cast::<T, Row>));
        first
    }

    /// The row of a piece's placement, which it gets when it is first drawn.
    #[inline(always)]
    pub(super) fn place(&mut self, spec: PatchSpec, catalog: &mut Catalog) -> u32 {
        let lookup = catalog.lookup(spec);
        if lookup.row == 0 {
            if self.rows.len() + 3 > self.room {
                self.missing += 1;
                return 0;
            }
            lookup.row = self.push_rows([[0u32; 4]; 3]);
            self.pieces.push(DrawnPiece { asked: spec, row: lookup.row, target: spec, patch: 0 });
        }
        lookup.row
    }

    /// Keeps what only some items need, so that the others stay small: the `part` of the sprite that a
    /// quad shows, in fractions of its size, the clip rectangle and the colour offset. Gives the bits by
    /// which an item refers to that, and through it to the placement in `row`.
    #[inline]
    pub(super) fn push_extra(&mut self, row: u32, part: Bounds, paint: &Paint) -> Option<u32> {
        let ([part, clip], [low, high]): ([Row; 2], [u32; 2]) =
            (bytemuck::cast([part.to_array(), self.clip.to_array()]), bytemuck::cast(paint.offset));
        self.admit(3).then(|| Item::EXTRA | self.push_rows([part, clip, [low, high, row, 0]]))
    }

    /// The flags of the next sprite; starts a batch if that needs one.
    #[inline(always)]
    pub(super) fn style(&mut self, entry: &Entry, paint: &Paint) -> u32 {
        self.enter(Shading::Sprites, paint.blend) | (u32::from(!is_smooth(entry, paint)) * Item::NEAREST)
    }

    /// Starts a batch, unless the one that is open will do, and gives the flag for the blend mode.
    #[inline(always)]
    pub(super) fn enter(&mut self, shading: Shading, blend: Blend) -> u32 {
        let state = (shading, if blend == Blend::Add { Blend::Normal } else { blend });
        if self.state != Some(state) {
            self.open(state);
        }
        u32::from(blend == Blend::Add) * Item::ADD
    }

    #[cold]
    fn open(&mut self, (shading, blend): (Shading, Blend)) {
        self.state = Some((shading, blend));
        self.batches.push((self.items.len() as u32, shading, blend));
    }
}

/// Whether a draw is filtered, and so may be of a halved image.
#[inline(always)]
pub(super) fn is_smooth(entry: &Entry, paint: &Paint) -> bool {
    paint.filter.unwrap_or(entry.filter) == Filter::Linear
}
