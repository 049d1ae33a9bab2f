//! The deck builder under `--bench`: flung from end to end, re-sorted, and flung again.

use std::hint::black_box;
use std::time::Instant;

use super::Builder;
use super::rules::{Collection, Query, Show, Sort};
use crate::shell::{Stage, Stress};

/// The parts of a run, as fractions of it, in which the shelf is flung. It rests in between.
const FLINGS: [(f64, f64); 2] = [(0.0, 0.35), (0.65, 0.85)];
/// The moment at which the order changes, which puts other cards in every cell at once.
const RESORT: f64 = 0.5;

impl Builder {
    pub(super) fn fling(&mut self, stage: &mut Stage, Stress { frame, frames, .. }: Stress) {
        let [before, now] =
            [frame.saturating_sub(1), frame].map(|frame| f64::from(frame) / f64::from(frames));
        if frame == 0 {
            // The deck is full, so that its mini cards are part of the load.
            self.save = Default::default();
            self.dialog = None;
            self.game.suggest().into_iter().for_each(|card| self.add(card));
            self.landed = None;
        }
        if before < RESORT && RESORT <= now {
            self.query = Query { sort: Sort::Name, reverse: true, ..Query::default() };
            stage.set_moving();
        }
        for (start, end) in FLINGS.into_iter().filter(|&(start, end)| start < now && before < end) {
            // At one speed to the very end, so that nothing there is loaded ahead of time.
            self.scroll.jump_to((now - start) / (end - start) * self.scroll.end());
            stage.set_moving();
        }
    }
}

/// The number of cards, and the time of the slowest of each kind of query over all of them.
pub fn figures(game: &Collection) -> Vec<(&'static str, f64)> {
    let median = |query: Query| {
        let mut times = [(); 9].map(|()| {
            let start = Instant::now();
            black_box(game.find(black_box(&query)));
            start.elapsed()
        });
        times.sort_unstable();
        times[4].as_secs_f64() * 1000.0
    };
    let slowest = |queries: Vec<Query>| queries.into_iter().map(median).fold(0.0, f64::max);
    let all = Query::default;
    let searches =
        ["e", "dragon", "no such words", "é a"].map(|words| Query { search: words.into(), ..all() });
    let mut filters = Show::ALL.map(|show| Query { show, ..all() }).to_vec();
    filters.extend([Query { kind: Some(0), ..all() }, Query { cost: Some(2), ..all() }]);
    vec![
        ("cards", game.catalog().cards.len() as f64),
        ("search_ms", slowest(searches.into())),
        ("filter_ms", slowest(filters)),
        ("sort_ms", slowest(Sort::ALL.map(|sort| Query { sort, ..all() }).into())),
    ]
}
