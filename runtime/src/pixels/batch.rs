//! Decoding many images on all cores, each chunk once.

use std::cell::RefCell;

use rayon::prelude::*;

use super::{Bc7, Decoder};
use crate::format::Image;
use crate::{Blob, Id, Result};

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

impl<T> Job<T> {
    fn chunk(&self) -> (*const u8, Id) {
        (self.blob.as_bytes().as_ptr(), self.image.chunk)
    }
}

/// Sorts `jobs` so that the images of each chunk are together, and cuts them into batches.
pub fn batches<T>(jobs: &mut [Job<T>]) -> Vec<&[Job<T>]> {
    jobs.sort_unstable_by_key(|job| (job.chunk(), job.image.at));
    let mut rest = &*jobs;
    std::iter::from_fn(|| rest.split_off(..batch_len(rest)).filter(|batch| !batch.is_empty())).collect()
}

/// How many of the first `jobs` make a batch.
pub(crate) fn batch_len<T>(jobs: &[Job<T>]) -> usize {
    let mut len = 0u64;
    let ends = |pair: &[Job<T>]| {
        len = len.saturating_add(pair[0].image.stored_len());
        len >= BATCH_LEN && pair[0].chunk() != pair[1].chunk()
    };
    jobs.windows(2).position(ends).map_or(jobs.len(), |last| last + 1)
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
