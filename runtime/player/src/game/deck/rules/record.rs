//! A collection as it is saved: by the cards' names, so that it outlives any one blob.

use std::collections::{BTreeMap, BTreeSet, HashMap, HashSet};

use serde::{Deserialize, Serialize};

use super::{Card, Catalog, Collection, Deck, Keyword, Rarity, Row};

/// The graphite that a new player has.
const STARTING_GRAPHITE: u32 = 800;

/// What the player has of one card.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Holding {
    pub owned: u16,
    /// Whether it came recently, and has not been looked at or used since.
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    pub new: bool,
}

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Record {
    version: u32,
    graphite: u32,
    current: usize,
    decks: Vec<DeckRecord>,
    cards: BTreeMap<String, Holding>,
}

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
struct DeckRecord {
    name: String,
    cards: Vec<String>,
    party: Vec<String>,
}

impl Record {
    /// The version of the layout above.
    pub const VERSION: u32 = 1;
}

impl Default for Record {
    fn default() -> Self {
        Self {
            version: Self::VERSION,
            graphite: STARTING_GRAPHITE,
            current: 0,
            decks: Vec::new(),
            cards: BTreeMap::new(),
        }
    }
}

impl Collection {
    /// The collection in `record`, over the cards that the game has today. The player is given a
    /// share of each card that the record has never seen; cards that have left are kept, and marked.
    pub fn new(rows: &[Row], glossary: Vec<Keyword>, record: &Record) -> Self {
        let present: HashSet<_> = rows.iter().map(|row| row.key).collect();
        let used = record.decks.iter().flat_map(|deck| deck.cards.iter().chain(&deck.party));
        let known = record.cards.keys().chain(used).map(String::as_str);
        let missing: BTreeSet<_> = known.filter(|key| !present.contains(key)).collect();
        let catalog = Catalog::new(rows, &Vec::from_iter(missing), glossary);

        let holding =
            |card: &Card| record.cards.get(&card.key).copied().unwrap_or_else(|| gift(card, record));
        let held = catalog.cards.iter().map(holding).collect();
        let ids: HashMap<_, _> = catalog.cards.iter().enumerate().map(|(id, card)| (&card.key, id)).collect();
        let ids = |keys: &[String]| keys.iter().map(|key| ids[key]).collect();
        let deck = |deck: &DeckRecord| Deck {
            name: deck.name.clone(),
            cards: ids(&deck.cards),
            party: ids(&deck.party),
        };
        let mut decks: Vec<_> = record.decks.iter().map(deck).collect();

        let mut collection =
            Self { catalog, held, decks: Vec::new(), current: 0, graphite: record.graphite, revision: 0 };
        decks.iter_mut().for_each(|deck| deck.cards.sort_by_key(|&card| collection.deck_order(card)));
        collection.decks = decks;
        if collection.decks.is_empty() {
            collection.new_deck();
        }
        collection.select(record.current);
        collection
    }

    pub fn record(&self) -> Record {
        let keys = |cards: &[usize]| cards.iter().map(|&card| self.card(card).key.clone()).collect();
        let deck = |deck: &Deck| DeckRecord {
            name: deck.name.clone(),
            cards: keys(&deck.cards),
            party: keys(&deck.party),
        };
        Record {
            version: Record::VERSION,
            graphite: self.graphite,
            current: self.current,
            decks: self.decks.iter().map(deck).collect(),
            cards: self
                .catalog
                .cards
                .iter()
                .map(|card| card.key.clone())
                .zip(self.held.iter().copied())
                .collect(),
        }
    }
}

/// What the player is given of a card on first meeting it. In a new game only the rare ones are
/// "New": a badge on every card would say nothing.
fn gift(card: &Card, record: &Record) -> Holding {
    let owned = match card.rarity {
        _ if card.missing => 0,
        Rarity::Common | Rarity::Uncommon => card.limit.max(1),
        Rarity::Rare => 1,
        Rarity::Epic | Rarity::Legendary => 0,
    };
    Holding { owned, new: owned > 0 && (card.rarity == Rarity::Rare || !record.cards.is_empty()) }
}
