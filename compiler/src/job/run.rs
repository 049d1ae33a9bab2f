//! Runs jobs on all cores, or takes their results from the last blob.

use std::panic::{AssertUnwindSafe, catch_unwind};
use std::sync::atomic::{AtomicUsize, Ordering};

use rayon::prelude::*;
use rustc_hash::FxHashSet;

use super::{Content, Context, Input, Job, Product};
use crate::build::Progress;
use crate::fault::Fault;
use crate::hash::Hash;
use crate::store::{Key, Store, runs};

/// A job and its result.
pub struct Done<'a> {
    pub job: &'a Job<'a>,
    pub product: Product,
    /// Of its recipe and its inputs.
    pub hash: Hash,
    pub reused: bool,
}

impl Done<'_> {
    /// The paths of the files that the job read.
    pub fn paths(&self) -> impl Iterator<Item = &str> {
        self.product.inputs.iter().filter_map(|input| match input {
            Input::Origin => Some(self.job.origin),
            Input::File(path) => Some(path.as_str()),
            Input::Fonts | Input::Atlas | Input::Figure(_) => None,
        })
    }
}

pub struct Runner<'a> {
    content: &'a Content,
    store: &'a Store,
    progress: &'a (dyn Fn(Progress) + Sync),
    finished: AtomicUsize,
    segments: Vec<Vec<Done<'a>>>,
}

impl<'a> Runner<'a> {
    pub fn new(content: &'a Content, store: &'a Store, progress: &'a (dyn Fn(Progress) + Sync)) -> Self {
        Self { content, store, progress, finished: AtomicUsize::new(0), segments: Vec::new() }
    }

    /// Sorts `jobs`, and runs them.
    pub fn run(&mut self, jobs: &'a mut [Job<'_>]) -> Result<(), Fault> {
        jobs.par_sort_by(|a, b| a.name.cmp(&b.name));
        let total = self.finished.load(Ordering::Relaxed) + jobs.len();
        let segments: Vec<_> = (self.segments.len()..).zip(runs::segments(jobs)).collect();
        // Segments start in order, so that the first copy of a duplicate is usually met first.
        let mut done = segments
            .into_iter()
            .par_bridge()
            .map(|(index, jobs)| {
                let mut done: Vec<Done<'a>> =
                    jobs.par_iter().with_max_len(1).map(|job| self.one(job, total)).collect();
                let mut products: Vec<_> = done.iter_mut().map(|done| &mut done.product).collect();
                self.store.add_runs(index, &mut products)?;
                Ok((index, done))
            })
            .collect::<Result<Vec<_>, Fault>>()?;
        done.sort_by_key(|(index, _)| *index);
        self.segments.extend(done.into_iter().map(|(_, done)| done));
        Ok(())
    }

    pub fn done(&self) -> impl Iterator<Item = &Done<'a>> {
        self.segments.iter().flatten()
    }

    /// The images of each chunk of the blob, every distinct image once.
    pub fn chunks(&self) -> Vec<Vec<Key>> {
        let mut seen = FxHashSet::default();
        let cut = |segment: &Vec<Done<'a>>| {
            runs::cut(segment.iter().map(|done| &done.product), |key| seen.insert(key))
        };
        self.segments.iter().flat_map(cut).collect()
    }

    /// Frees the results on all cores; there are several small lists in each.
    pub fn close(self) {
        self.segments.into_par_iter().for_each(drop);
    }

    fn one(&self, job: &'a Job<'a>, total: usize) -> Done<'a> {
        let reused = self.store.last().and_then(|last| last.reuse(job, self.content));
        let is_reused = reused.is_some();
        let (mut product, hash) = reused.unwrap_or_else(|| {
            let product = self.work(job);
            let hash = self.content.hash(job, &product.inputs);
            (product, hash)
        });
        product.compact();
        let done = Done { job, product, hash, reused: is_reused };
        (self.progress)(Progress { done: self.finished.fetch_add(1, Ordering::Relaxed) + 1, total });
        done
    }

    fn work(&self, job: &'a Job<'a>) -> Product {
        let context = Context::new(self.content, job, self.store);
        // One odd file that trips a library must not hide its own name, nor the other files' faults.
        let result = catch_unwind(AssertUnwindSafe(|| (job.work)(&context))).unwrap_or_else(|_| {
            Err(job
                .fault("could not be compiled, through a bug in Deckle or a library")
                .help("please report it, with the file"))
        });
        let mut product = context.into_product();
        product.faults.extend(result.err());
        for input in &mut product.inputs {
            if matches!(input, Input::File(path) if path == job.origin) {
                *input = Input::Origin;
            }
        }
        product
    }
}
