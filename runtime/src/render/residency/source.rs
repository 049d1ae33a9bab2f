//! One blob of a renderer, and the state of its images.

use super::banks::{Banks, gpu_bytes};
use crate::format::{Image, Record, Sheet, SheetFormat};
use crate::{Blob, Id, Named, Result};

/// A blob that was [added](crate::render::Renderer::add) to a renderer.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct BlobId(pub(super) u32);

/// An image of the source with this index.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) struct ImageKey {
    pub source: u32,
    pub id: Id,
}

/// What the cache knows of an image.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Slot {
    Absent,
    /// Waiting to be prefetched.
    Queued,
    /// Damaged, and reported.
    Failed,
    /// The index of its unit.
    Held(u32),
}

/// The shared sheets of one format: the layers of one bank.
#[derive(Clone, Copy, Default)]
pub(super) struct SheetSet {
    pub size: [u32; 2],
    pub layers: u32,
    pub bank: Option<u8>,
}

#[derive(Clone, Copy)]
pub(super) struct SharedSheet {
    pub format: SheetFormat,
    pub layer: u32,
    /// Whether loading it whole has been tried.
    pub loaded: bool,
}

pub(crate) struct Source {
    pub id: BlobId,
    pub blob: Blob,
    /// Sheets from this id on are streamed.
    pub shared_count: u32,
    /// Whether its shared sheets have banks set aside. If not, their images are loose, on pages.
    pub(super) whole: bool,
    /// Whether its sheets are never kept whole.
    pub(super) piecemeal: bool,
    /// By [`SheetFormat`].
    pub(super) sets: [SheetSet; 2],
    /// Empty if they cannot be the layers of two textures.
    pub(super) sheets: Vec<SharedSheet>,
    /// By image: a [`Slot`], packed so that fresh ones are zeros, which cost nothing until touched.
    slots: Vec<u32>,
}

impl Source {
    /// The asset of kind `T` that has this name in the last of `sources` to have one, and that one's index.
    pub(crate) fn find<'a, T: Named<'a>>(sources: &'a [Self], name: &str) -> Result<Option<(usize, T)>> {
        let found = |(index, source): (usize, &'a Self)| {
            Some(source.blob.find(name).transpose()?.map(|asset| (index, asset)))
        };
        sources.iter().enumerate().rev().find_map(found).transpose()
    }

    pub(super) fn new(id: BlobId, blob: Blob, banks: &Banks) -> Result<Self> {
        // A sheet's first fields, without its list of images.
        let table = blob.table(Sheet::TAG);
        let head = |sheet| table.decode::<([u32; 2], SheetFormat, bool)>(sheet);
        let (mut shared_count, mut streamed_from) = (0, table.count());
        while shared_count < streamed_from {
            let middle = shared_count.midpoint(streamed_from);
            if head(middle)?.2 { streamed_from = middle } else { shared_count = middle + 1 }
        }

        let (mut sets, mut sheets) = ([SheetSet::default(); 2], Vec::new());
        for sheet in 0..shared_count {
            let (size, format, _) = head(sheet)?;
            let set = &mut sets[format as usize];
            let block = if format == SheetFormat::Bc7 { 4 } else { 1 };
            let fits = size.iter().all(|side| (1..=banks.max_side).contains(side) && side % block == 0);
            if !fits || set.layers == banks.max_layers || (set.layers > 0 && set.size != size) {
                sheets.clear();
                break;
            }
            sheets.push(SharedSheet { format, layer: set.layers, loaded: false });
            (set.size, set.layers) = (size, set.layers + 1);
        }
        let slots = vec![0; blob.count::<Image>() as usize];
        Ok(Self { id, blob, shared_count, whole: false, piecemeal: false, sets, sheets, slots })
    }

    /// The banks and bytes that its shared sheets take, if they can be kept whole.
    pub(super) fn footprint(&self, banks: &Banks) -> Option<(usize, u64)> {
        let bytes =
            |(set, bc7): (&SheetSet, bool)| gpu_bytes(banks.format(bc7), set.size) * u64::from(set.layers);
        let count = self.sets.iter().filter(|set| set.layers > 0).count();
        (!self.sheets.is_empty()).then(|| (count, self.sets.iter().zip([false, true]).map(bytes).sum()))
    }

    pub(super) fn streams(&self) -> bool {
        self.shared_count < self.blob.count::<Sheet>()
    }

    #[inline]
    pub(super) fn slot(&self, image: Id) -> Slot {
        match self.slots.get(image as usize) {
            Some(0) => Slot::Absent,
            Some(1) => Slot::Queued,
            Some(2) | None => Slot::Failed,
            Some(packed) => Slot::Held(packed - 3),
        }
    }

    pub(super) fn set_slot(&mut self, image: Id, slot: Slot) {
        if let Some(packed) = self.slots.get_mut(image as usize) {
            *packed = match slot {
                Slot::Absent => 0,
                Slot::Queued => 1,
                Slot::Failed => 2,
                Slot::Held(unit) => unit + 3,
            };
        }
    }
}
