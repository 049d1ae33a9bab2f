//! Runs jobs on all cores, or takes their results from the last blob.

use std::panic::{AssertUnwindSafe, catch_unwind};
use std::sync::Mutex;
use std::sync::atomic::{AtomicUsize, Ordering};

use rayon::prelude::*;
use rustc_hash::{FxHashMap, FxHashSet};
use serde::Serialize;
use serde::de::DeserializeOwned;

use super::{Content, Context, DRAFT, Job, OnFault};
use crate::discover::hash::{self, Hash};
use crate::faults::{Fault, Level, Note, lock};
use crate::store::{Input, Key, Product, Store, runs};

/// How far a build has come, in jobs: a file, a card, a rig. The total can grow on the way.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Progress {
    /// Jobs that are finished.
    pub done: usize,
    /// Jobs that are known.
    pub total: usize,
}

/// A job and its result.
pub struct Done<'a> {
    pub job: Job<'a>,
    pub product: Product,
    /// Of its recipe and its inputs.
    pub hash: Hash,
    pub reused: bool,
}

impl Done<'_> {
    /// What it left with [`Context::memo`], or the default if it left nothing.
    pub fn memo<T: DeserializeOwned + Default>(&self) -> T {
        postcard::from_bytes(&self.product.memo).unwrap_or_default()
    }

    /// The paths of the files that the job used up.
    pub fn paths(&self) -> impl Iterator<Item = &str> {
        self.product.inputs.iter().filter_map(|input| match input {
            Input::Origin => Some(self.job.origin),
            Input::File(path) => Some(path.as_str()),
            Input::Aside(_) | Input::Atlas | Input::Fact(..) | Input::Processor => None,
        })
    }
}

/// Answers questions about the content as a whole, such as which fonts it has.
struct Topic<'a> {
    answer: Box<dyn Fn(&str) -> Hash + Send + Sync + 'a>,
    /// Thousands of jobs may ask the same.
    answered: Mutex<FxHashMap<String, Hash>>,
}

impl Topic<'_> {
    fn answer(&self, question: &str) -> Hash {
        let answered = || lock(&self.answered);
        let known = answered().get(question).copied();
        known.unwrap_or_else(|| {
            let answer = (self.answer)(question);
            answered().insert(question.into(), answer);
            answer
        })
    }
}

pub struct Runner<'a> {
    content: &'a Content,
    store: &'a Store,
    progress: &'a (dyn Fn(Progress) + Sync),
    /// Whether the build has been overtaken, and is to stop.
    is_stale: &'a (dyn Fn() -> bool + Sync),
    topics: FxHashMap<String, Topic<'a>>,
    finished: AtomicUsize,
    segments: Vec<Vec<Done<'a>>>,
}

impl<'a> Runner<'a> {
    pub fn new(
        content: &'a Content,
        store: &'a Store,
        progress: &'a (dyn Fn(Progress) + Sync),
        is_stale: &'a (dyn Fn() -> bool + Sync),
    ) -> Self {
        let mut runner = Self {
            content,
            store,
            progress,
            is_stale,
            topics: FxHashMap::default(),
            finished: AtomicUsize::new(0),
            segments: Vec::new(),
        };
        runner.know(DRAFT, |_| content.draft);
        runner
    }

    /// Lets jobs depend on what `answer` says to a question; see [`Context::fact`].
    pub fn know<T: Serialize>(&mut self, topic: &str, answer: impl Fn(&str) -> T + Send + Sync + 'a) {
        let answer = Box::new(move |question: &str| hash::of_value(&answer(question)));
        self.topics.insert(topic.into(), Topic { answer, answered: Mutex::default() });
    }

    /// Sorts `jobs`, and runs them.
    pub fn run(&mut self, mut jobs: Vec<Job<'a>>) -> Result<(), Fault> {
        jobs.par_sort_by(|a, b| a.name.cmp(&b.name));
        let total = self.finished.load(Ordering::Relaxed) + jobs.len();
        let segments: Vec<_> = (self.segments.len()..).zip(runs::segments(jobs, |job| &job.name)).collect();
        // Segments start in order, so that the first copy of a duplicate is usually met first.
        let mut done = segments
            .into_iter()
            .par_bridge()
            .map(|(index, jobs)| {
                let one = |job: Job<'a>| match (self.is_stale)() {
                    true => Err(job.fault("was overtaken by a newer save")),
                    false => Ok(self.one(job, total)),
                };
                let mut done: Vec<Done<'a>> =
                    jobs.into_par_iter().with_max_len(1).map(one).collect::<Result<_, _>>()?;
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

    /// The images of each chunk of the blob, every distinct image once. Stand-ins come first, so that a
    /// blob which is fetched in parts has them together.
    pub fn chunks(&self) -> Vec<Vec<Key>> {
        let mut seen = FxHashSet::default();
        let cut = |segment: &Vec<Done<'a>>| {
            runs::cut(segment.iter().map(|done| &done.product), |key| seen.insert(key))
        };
        let mut chunks: Vec<Vec<Key>> = self.segments.iter().flat_map(cut).collect();
        let stand_ins =
            self.done().flat_map(|done| &done.product.sprites).flat_map(|sprite| &sprite.stand_in);
        let small: FxHashSet<Key> =
            stand_ins.flat_map(|tier| &tier.pieces).map(|piece| piece.image.key).collect();
        chunks.sort_by_cached_key(|keys| !small.contains(&keys[0]));
        chunks
    }

    /// Frees the results on all cores; there are several small lists in each.
    pub fn close(self) {
        self.segments.into_par_iter().for_each(drop);
    }

    fn one(&self, job: Job<'a>, total: usize) -> Done<'a> {
        let (hash, page) = (|inputs: &[Input]| self.hash(&job, inputs), self.content.config.atlas.page);
        let reused = self.store.last().and_then(|last| last.reuse(job.recipe, hash, page));
        let is_reused = reused.is_some();
        let (mut product, hash) = reused.unwrap_or_else(|| {
            let product = self.work(&job);
            let hash = hash(&product.inputs);
            (product, hash)
        });
        product.compact();
        let done = Done { job, product, hash, reused: is_reused };
        (self.progress)(Progress { done: self.finished.fetch_add(1, Ordering::Relaxed) + 1, total });
        done
    }

    /// The hash of a job's recipe and of its `inputs` as they are now.
    fn hash(&self, job: &Job<'_>, inputs: &[Input]) -> Hash {
        let Content { folder, config, .. } = self.content;
        let state = |input: &Input| match input {
            Input::Origin => folder.state(job.origin),
            Input::File(path) | Input::Aside(path) => folder.state(path),
            Input::Atlas => Some(Some(hash::of_value(&[config.atlas.page, config.atlas.padding]))),
            // One processor's picture is as right as another's.
            Input::Processor => None,
            Input::Fact(topic, question) => Some(self.topics.get(topic).map(|topic| topic.answer(question))),
        };
        hash::of_value(&(job.recipe, inputs.iter().map(state).collect::<Vec<_>>()))
    }

    fn work(&self, job: &Job<'_>) -> Product {
        let context = Context::new(self.content, job, self.store);
        // One odd file that trips a library must not hide its own name, nor the other files' faults.
        let result = catch_unwind(AssertUnwindSafe(|| (job.work)(&context))).unwrap_or_else(|_| {
            Err(job
                .fault("could not be compiled, through a bug in Deckle or a library")
                .help("please report it, with the file"))
        });
        let mut product = context.into_product();
        product.faults.extend(result.err());
        if job.on_fault != OnFault::Fail {
            let faults = product.faults.drain(..).filter(|_| job.on_fault == OnFault::Warn);
            product.notes.extend(faults.map(|Fault { file, place, cause, help }| {
                let place = place.map(|place| format!(" at {place}")).unwrap_or_default();
                let help = help.map(|help| format!("; {help}")).unwrap_or_default();
                Note {
                    level: Level::Warning,
                    message: format!("{cause}{place}, so it is left out{help}"),
                    file,
                }
            }));
        }
        for input in &mut product.inputs {
            if matches!(input, Input::File(path) if path == job.origin) {
                *input = Input::Origin;
            }
        }
        product
    }
}
