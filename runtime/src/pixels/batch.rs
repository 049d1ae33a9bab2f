//! Decoding many images on all cores, each chunk once.

use std::cell::RefCell;

use rayon::prelude::*;

use super::{Bc7, Decoder};
use crate::format::Image;
use crate::{Blob, Result};

/// A batch ends with the first chunk that takes it past this many bytes: enough to be worth a
/// thread and an upload, and few enough to share a frame's work out evenly.
const BATCH_LEN: u64 = 1 << 20;

thread_local! {
    static DECODER: RefCell<Decoder> = RefCell::default();
}

/// An image to decode, and whatever the caller needs to know it by.
#[derive(Clone, Debug)]
pub struct Job<T> {
    /// The blob that stores it.
    pub blob: Blob,
    /// Its record.
    pub image: Image,
    /// The caller's.
    pub tag: T,
}

/// Sorts `jobs` so that the images of each chunk are together, and cuts them into batches.
pub fn batches<T>(jobs: &mut [Job<T>]) -> Vec<&[Job<T>]> {
    let chunk = |job: &Job<T>| (job.blob.as_bytes().as_ptr(), job.image.chunk);
    jobs.sort_unstable_by_key(|job| (chunk(job), job.image.at));
    let (mut batches, mut start, mut len) = (Vec::new(), 0, 0u64);
    for (index, job) in jobs.iter().enumerate() {
        len = len.saturating_add(job.image.stored_len());
        if jobs.get(index + 1).is_none_or(|next| len >= BATCH_LEN && chunk(next) != chunk(job)) {
            batches.push(&jobs[start..=index]);
            (start, len) = (index + 1, 0);
        }
    }
    batches
}

/// Maps `batches` on all cores. A single one stays on this thread, where it waits for nothing.
pub fn on_all_cores<T: Sync, R: Send>(batches: &[&[Job<T>]], work: impl Fn(&[Job<T>]) -> R + Sync) -> Vec<R> {
    match batches {
        [batch] => vec![work(batch)],
        _ => batches.par_iter().with_max_len(1).map(|batch| work(batch)).collect(),
    }
}

/// Decodes one batch, and hands each job its [texels](Decoder::texels).
pub fn decode_batch<T>(batch: &[Job<T>], bc7: Bc7, mut take: impl FnMut(&Job<T>, Result<&[u8]>)) {
    let mut decoder = DECODER.take();
    for job in batch {
        take(job, decoder.texels(&job.blob, &job.image, bc7));
    }
    decoder.reset();
    DECODER.set(decoder);
}
