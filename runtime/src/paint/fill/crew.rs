//! Fills all the tiles of a grid, on all cores.
//!
//! To start a thread takes a third as long as to fill a grid of the usual size, so the helpers are
//! started once, and sleep between grids. Nobody waits for them: a turn that a helper has not
//! handed in by the end is done again by the caller.

use std::cell::RefCell;
use std::sync::atomic::{AtomicUsize, Ordering};
use std::sync::mpsc::{Sender, channel};
use std::sync::{Arc, LazyLock, Mutex};
use std::thread;

use super::Filler;
use crate::format::{Edge, Tile};
use crate::paint::bits::{self, Bits};
use crate::paint::contour::Contour;

/// Tiles that make it worth waking one more thread.
const TILES_PER_THREAD: usize = 64;

/// Tiles that a thread takes at a time.
const TILES_PER_TURN: usize = 4;

/// One for each core but the caller's, as far as they could be started.
static HELPERS: LazyLock<Vec<Sender<Arc<Task>>>> = LazyLock::new(|| {
    let start = |_| {
        let (sender, tasks) = channel::<Arc<Task>>();
        let help = move || tasks.iter().for_each(|task| task.work());
        thread::Builder::new().name("deckle-mesher".into()).spawn(help).ok().map(|_| sender)
    };
    (1..thread::available_parallelism().map_or(1, usize::from)).filter_map(start).collect()
});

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

/// Every tile, row by row. This thread does `other` before it joins in.
pub(crate) fn fill_beside<T>(bits: &Bits, edge: Edge, other: impl FnOnce() -> T) -> (Vec<Tile>, T) {
    let [across, down] = bits::tiles(bits.size());
    let count = across * down;
    let turns = (0..count.div_ceil(TILES_PER_TURN)).map(|_| Mutex::default()).collect();
    let task = Arc::new(Task { bits: bits.clone(), edge, across, count, next_turn: 0.into(), turns });
    if let wanted @ 1.. = (count / TILES_PER_THREAD).saturating_sub(1) {
        HELPERS.iter().take(wanted).for_each(|helper| _ = helper.send(task.clone()));
    }
    let result = other();
    task.work();
    let mut tiles = Vec::with_capacity(count);
    for (turn, done) in task.turns.iter().enumerate() {
        let done = done.try_lock().map(|mut done| std::mem::take(&mut *done)).unwrap_or_default();
        tiles.extend(if done.is_empty() { task.fill(turn) } else { done });
    }
    (tiles, result)
}
