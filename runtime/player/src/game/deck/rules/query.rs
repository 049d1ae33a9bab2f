//! Search, filter and sort.

use memchr::memmem::Finder;

use super::catalog::fold;
use super::stats::curve_bar;
use super::{CardId, Collection, Rarity};

/// What the cards are ordered by. Ties go by name.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Sort {
    #[default]
    Cost,
    Name,
    Type,
    /// The rarest first.
    Rarity,
    /// The "New" ones first, then those with the most copies.
    Owned,
}

impl Sort {
    pub const ALL: [Self; 5] = [Self::Cost, Self::Name, Self::Type, Self::Rarity, Self::Owned];

    pub fn label(self) -> &'static str {
        ["Cost", "Name", "Type", "Rarity", "Owned"][self as usize]
    }
}

/// Which cards to show, by what the player has of them.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Show {
    #[default]
    All,
    Owned,
    New,
    /// Those that can be crafted now.
    Craftable,
}

impl Show {
    pub const ALL: [Self; 4] = [Self::All, Self::Owned, Self::New, Self::Craftable];

    pub fn label(self) -> &'static str {
        ["All", "Owned", "New", "Craftable"][self as usize]
    }
}

#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Query {
    /// Words that must all occur in a card's name, type, rarity or text.
    pub search: String,
    pub kind: Option<usize>,
    /// A bar of the cost curve.
    pub cost: Option<usize>,
    pub rarity: Option<Rarity>,
    pub show: Show,
    pub sort: Sort,
    pub reverse: bool,
}

impl Collection {
    /// The cards that answer `query`, in its order.
    pub fn find(&self, query: &Query) -> Vec<CardId> {
        let search = fold(&query.search);
        let words: Vec<_> = search.split_whitespace().map(Finder::new).collect();
        let matches = |&id: &CardId| {
            let (card, held) = (self.card(id), self.held[id]);
            let shown = match query.show {
                Show::All => !card.missing || held.owned > 0,
                Show::Owned => held.owned > 0,
                Show::New => held.new,
                Show::Craftable => self.can_craft(id).is_ok(),
            };
            shown
                && query.kind.is_none_or(|kind| card.kind == Some(kind))
                && query.cost.is_none_or(|bar| card.cost.map(curve_bar) == Some(bar))
                && query.rarity.is_none_or(|rarity| card.rarity == rarity)
                && words.iter().all(|word| word.find(card.haystack.as_bytes()).is_some())
        };
        // Ids are in the order of names, so a key above an id sorts as one integer.
        let keyed = |id: CardId| {
            let (card, held) = (self.card(id), self.held[id]);
            let key = match query.sort {
                Sort::Cost => card.cost.map_or(u32::MAX, u32::from),
                Sort::Name => 0,
                Sort::Type => card.kind.map_or(u32::MAX, |kind| kind as u32),
                Sort::Rarity => !(card.rarity as u32),
                Sort::Owned => !(u32::from(held.new) << 16 | u32::from(held.owned)),
            };
            u64::from(key) << 32 | id as u64
        };
        let mut found: Vec<_> = (0..self.held.len()).filter(matches).map(keyed).collect();
        found.sort_unstable();
        if query.reverse {
            found.reverse();
        }
        found.into_iter().map(|keyed| keyed as u32 as CardId).collect()
    }
}
