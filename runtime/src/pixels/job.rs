//! The making of one patch of texels for the GPU: a window on a tier, put together from the images
//! that reach into it, and halved along each axis as often as asked.

use std::cell::RefCell;
use std::hash::{BuildHasher, BuildHasherDefault, DefaultHasher};
use std::ops::Range;

use super::decoder::every;
use super::{Bc7, Decoder};
use crate::format::{Image, Layout, SheetFormat, Stack, Storage, Texture};
use crate::{Blob, Error, Id, Result};

/// A batch ends with the first chunk that takes it past this cost: enough to be worth a thread and
/// an upload, and little enough to share a frame's work out evenly. In a browser a batch holds up the frame.
const BATCH_COST: u64 = if cfg!(target_family = "wasm") { 256 << 10 } else { 1 << 20 };

/// Each upload takes the frame's thread about as long as it would take to send this many bytes.
const LEAST_COST: u64 = 64 << 10;

thread_local! {
    static DECODER: RefCell<Decoder> = RefCell::default();
}

/// One image of a [`Job`]. Lengths are texels of the tier.
#[derive(Clone, Copy, Debug, Hash)]
pub(crate) struct Part {
    pub image: Id,
    pub chunk: Id,
    /// Its top left corner, from the window's.
    pub at: [i32; 2],
    pub size: [u16; 2],
    /// The sides whose outermost line belongs to another part, and is left out.
    pub skipped: [bool; 4],
}

/// All that it takes to make a patch, on any thread.
#[derive(Clone, Debug)]
pub struct Job {
    pub(crate) blob: Blob,
    /// Tells its blob from every other that the scene has had.
    pub(crate) serial: u32,
    pub(crate) parts: Vec<Part>,
    pub(crate) size: [u16; 2],
    pub(crate) halvings: [u8; 2],
    /// The texels of the window that lie in the tier. The mean of a last, short block is over those.
    pub(crate) extent: [u32; 2],
    /// That of the patch. If it is compressed, the patch is the blocks of its one image, as they are stored.
    pub(crate) format: SheetFormat,
}

impl Job {
    /// Is equal for jobs that give the same patch.
    pub fn key(&self) -> u64 {
        let recipe = (self.serial, &self.parts, self.size, self.halvings, self.extent, self.format);
        BuildHasherDefault::<DefaultHasher>::default().hash_one(recipe)
    }

    /// The width and height of the patch.
    pub fn size(&self) -> [u32; 2] {
        self.size.map(u32::from)
    }

    /// Whether it is compressed blocks, and not RGBA.
    pub fn is_in_blocks(&self) -> bool {
        self.format.is_in_blocks()
    }

    /// How many rows it has, of four bytes to a column. A row of blocks counts as one.
    pub fn rows(&self) -> u32 {
        self.size()[1] / Texture::of(self.format).block
    }

    /// The work that it is, in bytes: those that it reads, or those that it writes.
    pub fn cost(&self) -> u64 {
        let read = |part: &Part| u64::from(part.size[0]) * u64::from(part.size[1]) * 4;
        let read = if self.is_in_blocks() { 0 } else { self.parts.iter().map(read).sum() };
        read.max(u64::from(self.size[0]) * 4 * u64::from(self.rows())).max(LEAST_COST)
    }

    /// Why it cannot be run yet, if its blob is fetched in parts. What it lacks is then wanted.
    pub(crate) fn missing_bytes(&self) -> Option<Error> {
        let blob = Some(&self.blob).filter(|blob| blob.as_bytes().is_empty())?;
        let chunk = |id| blob.chunk_bytes(&blob.get(id)?).map(drop);
        let part = |part: &Part| match blob.get::<Image>(part.image)?.storage {
            Storage::Chunk { chunk: id, .. } => chunk(id),
            Storage::Stack(id) => {
                every(blob.get::<Stack>(id)?.0.iter().map(|layer| chunk(layer.chunk)).collect()).map(drop)
            }
        };
        every(self.parts.iter().map(part).collect()).err().filter(Error::is_transient)
    }

    /// Cuts `jobs` into batches, so that those that read the same chunk are run one after another.
    pub fn batches(mut jobs: Vec<Self>) -> Vec<Vec<Self>> {
        let chunk = |job: &Self| (job.serial, job.parts.first().map(|part| part.chunk));
        jobs.sort_by_key(chunk);
        let (mut batches, mut cost) = (Vec::<Vec<Self>>::new(), 0);
        for job in jobs {
            match batches.last_mut() {
                Some(batch) if cost < BATCH_COST || batch.last().map(chunk) == Some(chunk(&job)) => {
                    cost += job.cost();
                    batch.push(job);
                }
                _ => {
                    cost = job.cost();
                    batches.push(vec![job]);
                }
            }
        }
        batches
    }

    /// Makes a batch of patches. `write` gets the number of a job, a column, a row, and premultiplied
    /// texels from there on; what it is not given is clear.
    pub fn run(batch: &[Self], mut write: impl FnMut(usize, [usize; 2], &[u8])) -> Vec<Result<()>> {
        let mut decoder = DECODER.take();
        let make = |(number, job): (usize, &Self)| job.make(&mut decoder, |at, row| write(number, at, row));
        let outcomes = batch.iter().enumerate().map(make).collect();
        decoder.reset();
        DECODER.set(decoder);
        outcomes
    }

    fn make(&self, decoder: &mut Decoder, mut write: impl FnMut([usize; 2], &[u8])) -> Result<()> {
        let [width, height] = self.size.map(usize::from);
        if self.is_in_blocks() {
            let blocks = decoder.texels(&self.blob, &self.blob.get(self.parts[0].image)?, Bc7::Keep)?;
            blocks.chunks_exact(width * 4).enumerate().for_each(|(y, row)| write([0, y], row));
            return Ok(());
        }
        if self.halvings == [0; 2] {
            return self.lay(decoder, write);
        }
        let ([across, down], mut sums) = (self.halvings, vec![[0u32; 4]; width * height]);
        self.lay(decoder, |[x, y], row| {
            let sums = &mut sums[(y >> down) * width..][..width];
            for (x, texel) in (x..).zip(row.as_chunks::<4>().0) {
                let sum = &mut sums[x >> across];
                *sum = std::array::from_fn(|channel| sum[channel].wrapping_add(texel[channel].into()));
            }
        })?;
        let side = |axis: usize, at: u32| {
            (self.extent[axis] - (at << self.halvings[axis])).min(1 << self.halvings[axis])
        };
        let mut row = vec![[0u8; 4]; width];
        for (y, sums) in (0..).zip(sums.chunks_exact(width)) {
            for ((x, sum), texel) in (0..).zip(sums).zip(&mut row) {
                let share = ((side(0, x) * side(1, y)) as f32).recip();
                *texel = sum.map(|sum| (sum as f32 * share + 0.5) as u8);
            }
            write([0, y as usize], row.as_flattened());
        }
        Ok(())
    }

    /// Gives `write` the rows of each part, as far as they lie in the window, at full size.
    fn lay(&self, decoder: &mut Decoder, mut write: impl FnMut([usize; 2], &[u8])) -> Result<()> {
        for part in &self.parts {
            let image: Image = self.blob.get(part.image)?;
            let texels = decoder.texels(&self.blob, &image, Bc7::Decode)?;
            let stored = image.stored_rect();
            let inset = [image.rect.x - stored.x, image.rect.y - stored.y];
            let [columns, rows]: [Range<i32>; 2] = [0, 1].map(|i| {
                let end = part.at[i] + i32::from(part.size[i]) - i32::from(part.skipped[i + 2]);
                (part.at[i] + i32::from(part.skipped[i])).max(0)..end.min(self.extent[i] as i32)
            });
            for y in rows.filter(|_| !columns.is_empty()) {
                let [u, v] =
                    [0, 1].map(|i| ([columns.start, y][i] - part.at[i]) as usize + inset[i] as usize);
                let row = &texels[(v * stored.width as usize + u) * 4..][..columns.len() * 4];
                write([columns.start as usize, y as usize], row);
            }
        }
        Ok(())
    }
}
