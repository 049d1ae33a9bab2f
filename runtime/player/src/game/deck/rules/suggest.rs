//! Suggested cards: those that would best round off the deck being built.

use std::cmp::Reverse;

use super::stats::{CURVE_BARS, curve_bar};
use super::{CardId, Collection, DECK_SIZE};

/// How many cards of each cost a deck that plays smoothly has.
const IDEAL_CURVE: [i64; CURVE_BARS] = [1, 3, 5, 4, 3, 2, 1, 1];

impl Collection {
    /// Cards for the deck's empty places, the best first. The player owns them, and the rules
    /// allow all of them together.
    ///
    /// Each pick favours a cost that the curve lacks, a type that the deck has less of than the
    /// game does, keywords that the deck already has, and rarity.
    pub fn suggest(&self) -> Vec<CardId> {
        let cards = &self.catalog.cards;
        let mut stats = self.stats();
        let mut kind_share = vec![0; stats.kinds.len()];
        cards.iter().filter_map(|card| card.kind).for_each(|kind| kind_share[kind] += DECK_SIZE);
        let mut copies = vec![0u16; cards.len()];
        let mut keywords = vec![0i64; self.catalog.glossary.len()];
        let take = |id: CardId, copies: &mut [u16], keywords: &mut [i64]| {
            copies[id] = copies[id].saturating_add(1);
            cards[id].keywords.iter().for_each(|&keyword| keywords[keyword] += 1);
        };
        self.deck().cards.iter().for_each(|&id| take(id, &mut copies, &mut keywords));

        let mut picks = Vec::new();
        while self.deck().cards.len() + picks.len() < DECK_SIZE {
            let shortfall =
                |(share, held): (&usize, &usize)| share.div_ceil(cards.len()) as i64 - *held as i64;
            let kind_need: Vec<_> = kind_share.iter().zip(&stats.kinds).map(shortfall).collect();
            let score = |&id: &CardId| {
                let card = &cards[id];
                let cost =
                    card.cost.map(curve_bar).map_or(0, |bar| IDEAL_CURVE[bar] - stats.curve[bar] as i64);
                let synergy: i64 = card.keywords.iter().map(|&keyword| keywords[keyword].min(3)).sum();
                let kind = card.kind.map_or(0, |kind| kind_need[kind]);
                (4 * cost + 2 * kind + synergy + card.rarity as i64 - 3 * i64::from(copies[id]), Reverse(id))
            };
            let allowed =
                (0..cards.len()).filter(|&id| self.allows(id, copies[id].saturating_add(1)).is_ok());
            let Some(best) = allowed.max_by_key(score) else { break };
            take(best, &mut copies, &mut keywords);
            stats.count(&cards[best]);
            picks.push(best);
        }
        picks
    }
}
