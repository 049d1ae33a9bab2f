//! Decodes images into staging buffers, on this thread or others, and copies them to their banks.
//! Whoever decodes also fills the buffer, so the frame's thread never touches background pixels.

use std::collections::VecDeque;
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};

use super::banks::gpu_bytes;
use super::cache::{Cache, State, Ticket, uploaded};
use super::source::Slot;
use crate::format::{Encoding, Image, SheetFormat};
use crate::pixels::{self, Bc7};
use crate::{Error, Result};

pub type Job = pixels::Job<Ticket>;

/// How many batches are decoded between submissions, which bounds the staging memory of a large load.
const WAVE: usize = 64;
/// Direct3D 12 copies only from such offsets.
const OFFSET_ALIGNMENT: u64 = 512;
/// Each copy takes the frame's thread about as long as it would take to send this many bytes.
const COPY_COST: u64 = 32 << 10;

/// How an image lies in a staging buffer.
#[derive(Clone, Copy)]
struct Layout {
    size: [u32; 2],
    row_len: usize,
    pitch: usize,
    bytes: u64,
}

impl Layout {
    fn new(image: &Image, bc7: Bc7) -> Self {
        let size = uploaded(image).size();
        let blocks = image.encoding == Encoding::Bc7 && bc7 == Bc7::Keep;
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

    fn cost(&self) -> u64 {
        self.bytes.max(COPY_COST)
    }
}

/// One image, decoded.
struct Staged {
    ticket: Ticket,
    layout: Layout,
    /// The buffer, and where in it.
    outcome: Result<(wgpu::Buffer, u64)>,
}

pub struct Loader {
    device: wgpu::Device,
    queue: wgpu::Queue,
    bc7: Bc7,
    upload_cap: u64,
    /// What the background has finished.
    arrivals: Arc<Mutex<VecDeque<Staged>>>,
    /// What is to be copied at the next submission.
    accepted: Vec<Staged>,
    /// The cost and number of the images that the background has, finished or not.
    in_flight: (u64, u32),
    /// The images and bytes that have been uploaded since this was last taken.
    pub uploaded: (u32, u64),
    pub error: Option<Error>,
}

impl Loader {
    pub fn new(device: &wgpu::Device, queue: &wgpu::Queue, bc7: Bc7, upload_cap: u64) -> Self {
        Self {
            device: device.clone(),
            queue: queue.clone(),
            bc7,
            upload_cap,
            arrivals: Arc::default(),
            accepted: Vec::new(),
            in_flight: (0, 0),
            uploaded: (0, 0),
            error: None,
        }
    }

    pub fn images_in_flight(&self) -> u32 {
        self.in_flight.1
    }

    /// Whether the background has less than that many frames' uploads to do.
    pub fn has_less_than(&self, frames: u64) -> bool {
        self.in_flight.0 < self.upload_cap.max(1).saturating_mul(frames)
    }

    /// Counts a job that will be given to [`spawn`](Self::spawn).
    pub fn count(&mut self, job: &Job) {
        self.in_flight = (self.in_flight.0 + Layout::new(&job.image, self.bc7).cost(), self.in_flight.1 + 1);
    }

    pub fn spawn(&mut self, jobs: &mut Vec<Job>) {
        if jobs.is_empty() {
            return;
        }
        let (mut jobs, device, arrivals, bc7) =
            (std::mem::take(jobs), self.device.clone(), self.arrivals.clone(), self.bc7);
        rayon::spawn_fifo(move || {
            pixels::on_all_cores(&pixels::batches(&mut jobs), |batch| {
                let staged = stage(&device, batch, bc7);
                lock(&arrivals).extend(staged);
            });
        });
    }

    /// Accepts a frame's worth of what the background has finished, and says how many images.
    pub fn collect(&mut self, cache: &mut Cache) -> u32 {
        let (mut cost, mut count) = (0, 0);
        loop {
            let fits = |staged: &mut Staged| count == 0 || cost + staged.layout.cost() <= self.upload_cap;
            let Some(staged) = lock(&self.arrivals).pop_front_if(fits) else { break };
            (cost, count) = (cost + staged.layout.cost(), count + 1);
            self.accept(staged, cache);
        }
        self.in_flight = (self.in_flight.0 - cost, self.in_flight.1 - count);
        count
    }

    /// Decodes `jobs` before it returns, and submits their copies with those accepted earlier.
    pub fn finish(&mut self, jobs: &mut Vec<Job>, cache: &mut Cache) {
        jobs.retain(|job| cache.redeem(job.tag).is_some());
        for (index, wave) in pixels::batches(jobs).chunks(WAVE).enumerate() {
            if index > 0 {
                self.submit(cache);
            }
            let staged = pixels::on_all_cores(wave, |batch| stage(&self.device, batch, self.bc7));
            staged.into_iter().flatten().for_each(|staged| self.accept(staged, cache));
        }
        jobs.clear();
        self.submit(cache);
    }

    fn accept(&mut self, staged: Staged, cache: &mut Cache) {
        let Some(unit) = cache.redeem(staged.ticket).filter(|unit| unit.state != State::Ready) else {
            return;
        };
        if let Err(error) = staged.outcome {
            let image = unit.image;
            cache.evict(staged.ticket.unit);
            cache.set_slot(image, Slot::Failed);
            self.error.get_or_insert(error);
        } else {
            unit.state = State::Ready;
            self.accepted.push(staged);
        }
    }

    fn submit(&mut self, cache: &mut Cache) {
        if self.accepted.is_empty() {
            return;
        }
        let mut encoder =
            self.device.create_command_encoder(&wgpu::CommandEncoderDescriptor { label: Some("deckle") });
        for Staged { ticket, layout, outcome } in self.accepted.drain(..) {
            let place = cache.redeem(ticket).map(|unit| unit.place);
            let (Some(place), Ok((buffer, offset))) = (place, outcome) else { continue };
            let Some(bank) = cache.banks.view(place.bank.into()) else { continue };
            let origin =
                wgpu::Origin3d { x: place.at[0].into(), y: place.at[1].into(), z: place.layer.into() };
            let bytes_per_row = Some(layout.pitch as u32);
            encoder.copy_buffer_to_texture(
                wgpu::TexelCopyBufferInfo {
                    buffer: &buffer,
                    layout: wgpu::TexelCopyBufferLayout { offset, bytes_per_row, rows_per_image: None },
                },
                wgpu::TexelCopyTextureInfo { origin, ..bank.texture().as_image_copy() },
                wgpu::Extent3d { width: layout.size[0], height: layout.size[1], depth_or_array_layers: 1 },
            );
            self.uploaded = (self.uploaded.0 + 1, self.uploaded.1 + layout.bytes);
        }
        self.queue.submit([encoder.finish()]);
    }
}

fn lock<T>(mutex: &Mutex<T>) -> MutexGuard<'_, T> {
    mutex.lock().unwrap_or_else(PoisonError::into_inner)
}

/// Decodes a batch into a staging buffer of its own.
fn stage(device: &wgpu::Device, batch: &[Job], bc7: Bc7) -> Vec<Staged> {
    let size: u64 = batch.iter().map(|job| Layout::new(&job.image, bc7).staged_len()).sum();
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
        let layout = Layout::new(&job.image, bc7);
        if let (Ok(texels), Some(mapped)) = (&texels, &mut mapped) {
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
