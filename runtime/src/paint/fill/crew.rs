//! Fills all the tiles of a grid, on all cores.
//!
//! A thread that sleeps is often woken on the core of the one that needs its help, where it is of no
//! use. So helpers are started afresh, and stay awake a moment for the next grid of a level. Nobody
//! waits for them: a turn that a helper has not handed in by the end is done again by the caller.

use std::cell::RefCell;
use std::sync::atomic::{AtomicUsize, Ordering};
use std::sync::mpsc::{SendError, Sender, channel};
use std::sync::{Arc, LazyLock, Mutex};
use std::thread;
use std::time::{Duration, Instant};

use super::Filler;
use crate::format::{Edge, Tile};
use crate::paint::bits::{self, Bits};
use crate::paint::contour::Contour;

/// Tiles that make it worth using one more thread.
const TILES_PER_THREAD: usize = 64;

/// Tiles that a thread takes at a time.
const TILES_PER_TURN: usize = 4;

/// How long a helper looks out for another grid.
const LINGER: Duration = Duration::from_micros(500);

static CORES: LazyLock<usize> = LazyLock::new(|| thread::available_parallelism().map_or(1, usize::from));

/// The ways to the helpers that have finished a grid. Some may have ended since.
static IDLE: Mutex<Vec<Sender<Arc<Task>>>> = Mutex::new(Vec::new());

thread_local! {
    static FILLER: RefCell<Filler> = RefCell::new(Filler::new());
}

struct Task {
    bits: Bits,
    edge: Edge,
    /// Tiles across, and in all.
    across: usize,
    count: usize,
    next_turn: AtomicUsize,
    /// The tiles of each turn, once it is done.
    turns: Vec<Mutex<Vec<Tile>>>,
}

impl Task {
    fn work(&self) {
        loop {
            let turn = self.next_turn.fetch_add(1, Ordering::Relaxed);
            let Some(done) = self.turns.get(turn) else { return };
            let tiles = self.fill(turn);
            if let Ok(mut done) = done.lock() {
                *done = tiles;
            }
        }
    }

    fn fill(&self, turn: usize) -> Vec<Tile> {
        let (contour, first) = (Contour::new(&self.bits, self.edge), turn * TILES_PER_TURN);
        FILLER.with_borrow_mut(|filler| {
            let filled = |at: usize| {
                let place = [at % self.across, at / self.across].map(|at| at as u16);
                let mut tile = Tile { place, ..Tile::default() };
                filler.fill(&contour, &mut tile);
                tile
            };
            (first..self.count.min(first + TILES_PER_TURN)).map(filled).collect()
        })
    }
}

/// Has one more thread work on `task`. If none can be started, the others do its share.
fn enlist(mut task: Arc<Task>) {
    while let Some(helper) = IDLE.lock().ok().and_then(|mut idle| idle.pop()) {
        let Err(SendError(refused)) = helper.send(task) else { return };
        task = refused;
    }
    _ = thread::Builder::new().name("deckle-mesher".into()).spawn(move || help(task));
}

fn help(first: Arc<Task>) {
    let ((sender, tasks), mut next) = (channel(), Some(first));
    while let Some(task) = next.take() {
        task.work();
        drop(task);
        _ = IDLE.lock().map(|mut idle| idle.push(sender.clone()));
        let since = Instant::now();
        while next.is_none() && since.elapsed() < LINGER {
            thread::yield_now();
            next = tasks.try_recv().ok();
        }
    }
}

/// Every tile, row by row. This thread does `other` before it joins in.
pub(crate) fn fill_beside<T>(bits: &Bits, edge: Edge, other: impl FnOnce() -> T) -> (Vec<Tile>, T) {
    let [across, down] = bits::tiles(bits.size());
    let count = across * down;
    let turns = (0..count.div_ceil(TILES_PER_TURN)).map(|_| Mutex::default()).collect();
    let task = Arc::new(Task { bits: bits.clone(), edge, across, count, next_turn: 0.into(), turns });
    (1..CORES.min(count / TILES_PER_THREAD)).for_each(|_| enlist(task.clone()));
    let result = other();
    task.work();
    let mut tiles = Vec::with_capacity(count);
    for (turn, done) in task.turns.iter().enumerate() {
        let done = done.try_lock().map(|mut done| std::mem::take(&mut *done)).unwrap_or_default();
        tiles.extend(if done.is_empty() { task.fill(turn) } else { done });
    }
    (tiles, result)
}
