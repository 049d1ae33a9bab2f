//! Runs the scene's jobs. Whoever runs one also fills its staging buffer, so the frame's thread never
//! touches background pixels.

use std::collections::VecDeque;
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};

use crate::scene::backend::Job;
use crate::{Error, Result};

/// Direct3D 12 copies only from such offsets.
const OFFSET_ALIGNMENT: u64 = 512;

/// How long a frame goes on starting batches in a browser, whose speed no count of bytes foretells.
#[cfg(target_family = "wasm")]
const BROWSER_TIME: std::time::Duration = std::time::Duration::from_millis(3);

/// Some loading, to be run once on any thread.
#[cfg(not(target_family = "wasm"))]
pub type Task = Box<dyn FnOnce() + Send>;
/// Some loading, to be run once.
#[cfg(target_family = "wasm")]
pub type Task = Box<dyn FnOnce()>;

/// Who loads art.
#[derive(Clone, Default)]
pub enum Loading {
    /// rayon's threads: all of them for what a frame must have, and all but one in the background. It is
    /// the default with the feature `threads`.
    #[cfg(all(feature = "threads", not(target_family = "wasm")))]
    #[default]
    Rayon,
    /// The game's own executor in the background, and the frame's thread for what it must have.
    Executor {
        /// The most tasks at once. Each runs until there is nothing left to load.
        tasks: usize,
        /// Has a task run.
        spawn: Arc<dyn Fn(Task) + Send + Sync>,
    },
    /// No thread but the frame's. Each `prepare` does [`upload_cap`](super::Options::upload_cap) of the background's work,
    /// and in a browser starts on no more after 3 ms.
    #[cfg_attr(any(not(feature = "threads"), target_family = "wasm"), default)]
    InFrame,
}

/// Where a patch waits to be copied.
pub(super) enum Texels {
    Buffer(wgpu::Buffer, wgpu::TexelCopyBufferLayout),
    /// wgpu's OpenGL cannot copy blocks from a buffer, whose rows must have gaps between them.
    Memory(Vec<u8>),
}

/// One patch, made.
pub(super) struct Staged {
    pub key: u64,
    pub size: [u32; 2],
    cost: u64,
    pub outcome: Result<Texels>,
}

/// What the frame's thread and the tasks hand each other.
#[derive(Default)]
struct Exchange {
    waiting: VecDeque<Vec<Job>>,
    finished: VecDeque<Staged>,
}

pub(super) struct Loader {
    device: wgpu::Device,
    pub loading: Loading,
    upload_cap: u64,
    /// Each task holds it too, which is how they are counted.
    exchange: Arc<Mutex<Exchange>>,
}

impl Loader {
    pub(super) fn new(device: &wgpu::Device, loading: Loading, upload_cap: u64) -> Self {
        Self { device: device.clone(), loading, upload_cap, exchange: Arc::default() }
    }

    /// Runs batches before it returns.
    pub(super) fn run(&self, batches: &[Vec<Job>]) -> Vec<Staged> {
        // A single batch stays on this thread, where it waits for nothing.
        #[cfg(all(feature = "threads", not(target_family = "wasm")))]
        if matches!(self.loading, Loading::Rayon) && batches.len() > 1 {
            use rayon::prelude::*;
            let device = &self.device;
            return batches.par_iter().with_max_len(1).flat_map_iter(|batch| stage(device, batch)).collect();
        }
        batches.iter().flat_map(|batch| stage(&self.device, batch)).collect()
    }

    /// Hands `jobs` to the background, and starts tasks for all that waits there.
    pub(super) fn start(&self, jobs: Vec<Job>) {
        let mut exchange = lock(&self.exchange);
        exchange.waiting.extend(Job::batches(jobs));
        let waiting = exchange.waiting.len();
        drop(exchange);
        let hire = |most: usize, spawn: &dyn Fn(Task)| {
            for _ in Arc::strong_count(&self.exchange) - 1..most.max(1).min(waiting) {
                let (device, exchange) = (self.device.clone(), self.exchange.clone());
                spawn(Box::new(move || {
                    for batch in std::iter::from_fn(|| lock(&exchange).waiting.pop_front()) {
                        let staged = stage(&device, &batch);
                        lock(&exchange).finished.extend(staged);
                    }
                }));
            }
        };
        match &self.loading {
            #[cfg(all(feature = "threads", not(target_family = "wasm")))]
            Loading::Rayon if waiting > 0 => {
                hire(rayon::current_num_threads() - 1, &|task| rayon::spawn(task))
            }
            Loading::Executor { tasks, spawn } => hire(*tasks, &**spawn),
            _ => {}
        }
    }

    /// A frame's worth of what the background has finished, or, without one, of what can be done now.
    pub(super) fn collect(&self) -> Vec<Staged> {
        let (mut taken, mut cost) = (Vec::new(), 0);
        let fits = |cost: u64, more: u64| cost == 0 || cost + more <= self.upload_cap;
        #[cfg(target_family = "wasm")]
        let began = web_time::Instant::now();
        loop {
            let mut exchange = lock(&self.exchange);
            while let Some(staged) = exchange.finished.pop_front_if(|next| fits(cost, next.cost)) {
                cost += staged.cost;
                taken.push(staged);
            }
            let is_mine = matches!(self.loading, Loading::InFrame) && exchange.finished.is_empty();
            #[cfg(target_family = "wasm")]
            let is_mine = is_mine && began.elapsed() < BROWSER_TIME;
            match exchange.waiting.pop_front_if(|batch| is_mine && fits(cost, batch[0].cost())) {
                Some(batch) => exchange.finished.extend(stage(&self.device, &batch)),
                None => return taken,
            }
        }
    }
}

impl Drop for Loader {
    fn drop(&mut self) {
        lock(&self.exchange).waiting.clear();
    }
}

fn lock(exchange: &Mutex<Exchange>) -> MutexGuard<'_, Exchange> {
    exchange.lock().unwrap_or_else(PoisonError::into_inner)
}

/// Runs a batch into a staging buffer of its own.
fn stage(device: &wgpu::Device, batch: &[Job]) -> Vec<Staged> {
    let is_gl = batch.iter().any(Job::is_in_blocks) && device.adapter_info().backend == wgpu::Backend::Gl;
    // For each job: where it starts, the bytes from row to row, and its own memory if it needs that.
    let (mut targets, mut size) = (Vec::with_capacity(batch.len()), 0);
    for job in batch {
        let row_len = job.size()[0] * 4;
        if is_gl && job.is_in_blocks() {
            targets.push((0, row_len, Some(vec![0; (row_len * job.rows()) as usize])));
        } else {
            let pitch = row_len.next_multiple_of(wgpu::COPY_BYTES_PER_ROW_ALIGNMENT);
            targets.push((size, pitch, None));
            size = (size + u64::from(pitch) * u64::from(job.rows())).next_multiple_of(OFFSET_ALIGNMENT);
        }
    }
    let staged = |job: &Job, outcome| Staged { key: job.key(), size: job.size(), cost: job.cost(), outcome };
    if size > device.limits().max_buffer_size {
        let refusal = || Err(Error::Device(format!("an image needs a buffer of {size} bytes")));
        let halves = |len| batch.chunks(len).flat_map(|half| stage(device, half)).collect();
        return if batch.len() > 1 { halves(batch.len() / 2) } else { vec![staged(&batch[0], refusal())] };
    }
    let buffer = device.create_buffer(&wgpu::BufferDescriptor {
        label: Some("deckle staging"),
        size: size.max(OFFSET_ALIGNMENT),
        usage: wgpu::BufferUsages::MAP_WRITE | wgpu::BufferUsages::COPY_SRC,
        mapped_at_creation: true,
    });
    // Only a lost device refuses, and that is reported where the game handles it.
    let mut mapped = buffer.get_mapped_range_mut(..).ok();
    let outcomes = Job::run(batch, |job, [x, y], texels| {
        let (offset, pitch, memory) = &mut targets[job];
        let at = *offset as usize + y * *pitch as usize + x * 4;
        match (memory, &mut mapped) {
            (Some(memory), _) => memory[at..at + texels.len()].copy_from_slice(texels),
            (None, Some(mapped)) => mapped.slice(at..at + texels.len()).copy_from_slice(texels),
            (None, None) => {}
        }
    });
    drop(mapped);
    buffer.unmap();
    let made = batch.iter().zip(outcomes).zip(targets).map(|((job, outcome), (offset, pitch, memory))| {
        let layout = wgpu::TexelCopyBufferLayout { offset, bytes_per_row: Some(pitch), rows_per_image: None };
        let texels = memory.map_or_else(|| Texels::Buffer(buffer.clone(), layout), Texels::Memory);
        staged(job, outcome.map(|()| texels))
    });
    made.collect()
}
