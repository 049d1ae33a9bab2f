//! A deck in figures.

use super::{Card, Collection};

/// The bars of the cost curve: 0 to 6, and one for all that cost more.
pub const CURVE_BARS: usize = 8;

pub(super) fn curve_bar(cost: u16) -> usize {
    usize::from(cost).min(CURVE_BARS - 1)
}

#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Stats {
    /// How many cards there are of each of the catalog's kinds.
    pub kinds: Vec<usize>,
    pub curve: [usize; CURVE_BARS],
    pub total_cost: u64,
}

impl Stats {
    /// The average over the cards that have a cost.
    pub fn average_cost(&self) -> Option<f64> {
        let priced: usize = self.curve.iter().sum();
        (priced > 0).then(|| self.total_cost as f64 / priced as f64)
    }

    pub(super) fn count(&mut self, card: &Card) {
        if let Some(kind) = card.kind {
            self.kinds[kind] += 1;
        }
        if let Some(cost) = card.cost {
            self.curve[curve_bar(cost)] += 1;
            self.total_cost += u64::from(cost);
        }
    }
}

impl Collection {
    /// The figures of the deck being built.
    pub fn stats(&self) -> Stats {
        let mut stats = Stats { kinds: vec![0; self.catalog.kinds.len()], ..Stats::default() };
        self.deck().cards.iter().for_each(|&card| stats.count(self.card(card)));
        stats
    }
}
