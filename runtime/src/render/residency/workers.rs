//! Decoding in the background, on rayon's threads.
//!
//! A thread that is woken often takes the core of the one that woke it, for as long as it has work.
//! So while art streams, the frame's thread wakes nobody: it leaves its jobs where a dispatcher, which
//! looks in at short intervals, finds them.

use std::collections::VecDeque;
use std::sync::{Arc, Mutex, MutexGuard, PoisonError, Weak};
use std::thread::{self, Thread};
use std::time::{Duration, Instant};

use super::staging::{Job, Staged, stage};
use crate::pixels::{self, Bc7};

/// The time between the dispatcher's looks.
const INTERVAL: Duration = Duration::from_millis(2);
/// How long it keeps looking after the last job. Then it sleeps until it is woken.
const VIGIL: Duration = Duration::from_secs(5);

/// What the frame's thread and the workers hand each other.
#[derive(Default)]
pub(super) struct Exchange {
    pub waiting: VecDeque<Job>,
    pub finished: VecDeque<Staged>,
    workers: usize,
    /// When jobs last came, while the dispatcher is looking for more.
    watched_since: Option<Instant>,
}

struct Shared {
    device: wgpu::Device,
    bc7: Bc7,
    exchange: Mutex<Exchange>,
}

pub(super) struct Workers {
    shared: Arc<Shared>,
    /// Started with the first job.
    dispatcher: Option<Thread>,
}

impl Workers {
    pub(super) fn new(device: &wgpu::Device, bc7: Bc7) -> Self {
        Self {
            shared: Arc::new(Shared { device: device.clone(), bc7, exchange: Mutex::default() }),
            dispatcher: None,
        }
    }

    pub(super) fn exchange(&self) -> MutexGuard<'_, Exchange> {
        self.shared.exchange()
    }

    pub(super) fn give(&mut self, jobs: &mut Vec<Job>) {
        if jobs.is_empty() {
            return;
        }
        let mut exchange = self.exchange();
        exchange.waiting.extend(jobs.drain(..));
        let is_watched = exchange.watched_since.replace(Instant::now()).is_some();
        drop(exchange);
        if self.dispatcher.is_none() {
            let (shared, thread) =
                (Arc::downgrade(&self.shared), thread::Builder::new().name("deckle-dispatcher".into()));
            self.dispatcher =
                thread.spawn(move || watch(&shared)).ok().map(|started| started.thread().clone());
        }
        match &self.dispatcher {
            Some(_) if is_watched => {}
            Some(dispatcher) => dispatcher.unpark(),
            None => _ = self.shared.dispatch(),
        }
    }
}

impl Drop for Workers {
    fn drop(&mut self) {
        let mut exchange = self.exchange();
        exchange.waiting.clear();
        // So that the dispatcher looks again, and finds that it can end.
        exchange.watched_since = Some(Instant::now());
        self.dispatcher.iter().for_each(Thread::unpark);
    }
}

fn watch(shared: &Weak<Shared>) {
    while let Some(is_watched) = shared.upgrade().map(|shared| shared.dispatch()) {
        if is_watched { thread::sleep(INTERVAL) } else { thread::park() }
    }
}

impl Shared {
    fn exchange(&self) -> MutexGuard<'_, Exchange> {
        self.exchange.lock().unwrap_or_else(PoisonError::into_inner)
    }

    /// Starts workers for what waits, and leaves one core to the frame's thread. Says whether more is likely.
    fn dispatch(self: &Arc<Self>) -> bool {
        let most = (rayon::current_num_threads() - 1).max(1);
        let mut exchange = self.exchange();
        let more = most.min(exchange.waiting.len()).saturating_sub(exchange.workers);
        exchange.workers += more;
        exchange.watched_since.take_if(|since| since.elapsed() > VIGIL);
        let is_watched = exchange.watched_since.is_some();
        drop(exchange);
        for shared in std::iter::repeat_n(self.clone(), more) {
            rayon::spawn(move || shared.work());
        }
        is_watched
    }

    /// Decodes batches until none is waiting.
    fn work(&self) {
        let mut staged = Vec::new();
        loop {
            let mut exchange = self.exchange();
            exchange.finished.extend(staged);
            let len = pixels::batch_len(exchange.waiting.make_contiguous());
            if len == 0 {
                exchange.workers -= 1;
                return;
            }
            let batch: Vec<Job> = exchange.waiting.drain(..len).collect();
            drop(exchange);
            staged = stage(&self.device, &batch, self.bc7);
        }
    }
}
