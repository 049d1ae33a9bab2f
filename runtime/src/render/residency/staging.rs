//! Decodes images into staging buffers. Whoever decodes also fills the buffer, so the frame's thread
//! never touches background pixels.

use super::banks::{gpu_bytes, halved};
use super::unit::{Ticket, uploaded};
use crate::Result;
use crate::format::{Encoding, Image, SheetFormat};
use crate::pixels::{self, Bc7};

pub(super) type Job = pixels::Job<Ticket>;

/// Direct3D 12 copies only from such offsets.
const OFFSET_ALIGNMENT: u64 = 512;
/// Each copy takes the frame's thread about as long as it would take to send this many bytes.
const COPY_COST: u64 = 64 << 10;

/// How an image lies in a staging buffer.
#[derive(Clone, Copy)]
pub(super) struct Layout {
    pub size: [u32; 2],
    row_len: usize,
    pub pitch: usize,
    pub bytes: u64,
}

impl Layout {
    pub(super) fn new(Job { image, tag, .. }: &Job, bc7: Bc7) -> Self {
        let size =
            if tag.halvings > 0 { halved(image.rect.size(), tag.halvings) } else { uploaded(image).size() };
        let blocks = image.encoding == Encoding::Bc7 && bc7 == Bc7::Keep && tag.halvings == 0;
        // A row of blocks is four rows of pixels, so both formats have four bytes to a column.
        let row_len = size[0] as usize * 4;
        let pitch = row_len.next_multiple_of(wgpu::COPY_BYTES_PER_ROW_ALIGNMENT as usize);
        Self {
            size,
            row_len,
            pitch,
            bytes: gpu_bytes(if blocks { SheetFormat::Bc7 } else { SheetFormat::Rgba8 }, size),
        }
    }

    fn staged_len(&self) -> u64 {
        (self.bytes / self.row_len as u64 * self.pitch as u64).next_multiple_of(OFFSET_ALIGNMENT)
    }

    pub(super) fn cost(&self) -> u64 {
        self.bytes.max(COPY_COST)
    }
}

/// One image, decoded.
pub(super) struct Staged {
    pub ticket: Ticket,
    pub layout: Layout,
    /// The buffer, and where in it.
    pub outcome: Result<(wgpu::Buffer, u64)>,
}

/// Decodes a batch into a staging buffer of its own.
pub(super) fn stage(device: &wgpu::Device, batch: &[Job], bc7: Bc7) -> Vec<Staged> {
    let size: u64 = batch.iter().map(|job| Layout::new(job, bc7).staged_len()).sum();
    if size > device.limits().max_buffer_size && batch.len() > 1 {
        return batch.chunks(batch.len() / 2).flat_map(|half| stage(device, half, bc7)).collect();
    }
    let buffer = device.create_buffer(&wgpu::BufferDescriptor {
        label: Some("deckle staging"),
        size,
        usage: wgpu::BufferUsages::MAP_WRITE | wgpu::BufferUsages::COPY_SRC,
        mapped_at_creation: true,
    });
    // Only a lost device refuses, and that is reported where the game handles it.
    let mut mapped = buffer.get_mapped_range_mut(..).ok();
    let (mut staged, mut offset) = (Vec::with_capacity(batch.len()), 0);
    pixels::decode_batch(batch, bc7, |job, texels| {
        let layout = Layout::new(job, bc7);
        if let (Ok(texels), Some(mapped)) = (&texels, &mut mapped) {
            let shrunk = (job.tag.halvings > 0).then(|| shrink(&job.image, texels, bc7, job.tag.halvings));
            let texels = shrunk.as_deref().unwrap_or(texels);
            let mut target = mapped.slice(offset as usize..);
            for (y, row) in texels.chunks_exact(layout.row_len).enumerate() {
                target.slice(y * layout.pitch..y * layout.pitch + row.len()).copy_from_slice(row);
            }
        }
        staged.push(Staged { ticket: job.tag, layout, outcome: texels.map(|_| (buffer.clone(), offset)) });
        offset += layout.staged_len();
    });
    drop(mapped);
    buffer.unmap();
    staged
}

/// An image's texels after so many halvings: always RGBA, and without a border.
fn shrink(image: &Image, texels: &[u8], bc7: Bc7, halvings: u8) -> Vec<u8> {
    if image.encoding != Encoding::Bc7 {
        return pixels::shrink(texels, image.rect.width, 1 << halvings);
    }
    let (cell, mut decoded) = (image.cell(), Vec::new());
    let (stride, [left, top, ..]) = (cell.width as usize * 4, image.border.map(usize::from));
    if bc7 == Bc7::Keep {
        decoded.resize(texels.len() * 4, 0);
        pixels::decode_bc7(texels, cell.width, &mut decoded, stride);
    }
    let rows = if bc7 == Bc7::Keep { &decoded } else { texels }.chunks_exact(stride);
    let inside = rows
        .skip(top)
        .take(image.rect.height as usize)
        .map(|row| &row[left * 4..][..image.rect.width as usize * 4]);
    pixels::shrink(&inside.collect::<Vec<_>>().concat(), image.rect.width, 1 << halvings)
}
