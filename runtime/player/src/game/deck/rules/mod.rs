//! The rules of the collection and its decks. Nothing here knows of the screen, a blob or a file.

mod catalog;
mod query;
mod record;
mod stats;
mod suggest;
#[cfg(test)]
mod tests;

pub use catalog::{Card, CardId, Catalog, Keyword, Rarity, Row};
pub use query::{Query, Show, Sort};
pub use record::{Holding, Record};
pub use stats::{CURVE_BARS, Stats};

/// The cards in a full deck.
pub const DECK_SIZE: usize = 20;
/// The characters in a full party.
pub const PARTY_SIZE: usize = 3;

/// Why the rules do not allow something.
#[derive(Clone, Copy, Debug, PartialEq, Eq, thiserror::Error)]
pub enum Refusal {
    #[error("This card is no longer in the game")]
    Missing,
    #[error("The deck is full")]
    DeckFull,
    #[error("A deck may hold only {0} of this card")]
    Limit(u16),
    #[error("You have no spare copy: craft one")]
    NotOwned,
    #[error("The party is full")]
    PartyFull,
    #[error("Only characters can join the party")]
    NotACharacter,
    #[error("This character is already in the party")]
    InParty,
    #[error("You need {0} more graphite")]
    Graphite(u32),
    #[error("You own all that a deck can use")]
    Complete,
    #[error("You have no copy to scrap")]
    NothingToScrap,
    #[error("A deck or a party needs this copy")]
    InUse,
}

/// What the rules say to a move.
pub type Verdict = Result<(), Refusal>;

#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Deck {
    pub name: String,
    /// One entry for each copy, by cost and then by name.
    pub cards: Vec<CardId>,
    pub party: Vec<CardId>,
}

impl Deck {
    pub fn copies(&self, card: CardId) -> u16 {
        self.cards.iter().filter(|&&held| held == card).count() as u16
    }
}

/// A player's collection and decks. There is always at least one deck.
#[derive(Debug)]
pub struct Collection {
    catalog: Catalog,
    held: Vec<Holding>,
    decks: Vec<Deck>,
    current: usize,
    graphite: u32,
    revision: u64,
}

impl Collection {
    pub fn catalog(&self) -> &Catalog {
        &self.catalog
    }

    pub fn card(&self, card: CardId) -> &Card {
        &self.catalog.cards[card]
    }

    pub fn holding(&self, card: CardId) -> Holding {
        self.held[card]
    }

    pub fn decks(&self) -> &[Deck] {
        &self.decks
    }

    /// The place in [`Self::decks`] of the deck being built.
    pub fn current(&self) -> usize {
        self.current
    }

    /// The deck being built.
    pub fn deck(&self) -> &Deck {
        &self.decks[self.current]
    }

    /// What crafting is paid with.
    pub fn graphite(&self) -> u32 {
        self.graphite
    }

    /// A number that rises with every change.
    pub fn revision(&self) -> u64 {
        self.revision
    }

    /// The same, with revisions that carry on from those of the collection that it replaces.
    pub fn succeeding(self, before: &Self) -> Self {
        Self { revision: before.revision + 1, ..self }
    }

    /// Whether a deck may hold this many copies of a card. A deck from a save may break this, if
    /// the cards have changed since; it is then kept as it is, and marked.
    pub fn allows(&self, card: CardId, copies: u16) -> Verdict {
        let Card { missing, limit, .. } = *self.card(card);
        require(!missing, Refusal::Missing)?;
        require(copies <= limit, Refusal::Limit(limit))?;
        require(copies <= self.held[card].owned, Refusal::NotOwned)
    }

    pub fn can_add(&self, card: CardId) -> Verdict {
        self.allows(card, self.deck().copies(card).saturating_add(1))?;
        require(self.deck().cards.len() < DECK_SIZE, Refusal::DeckFull)
    }

    pub fn add(&mut self, card: CardId) -> Verdict {
        self.can_add(card)?;
        let cards = &self.deck().cards;
        let at = cards.partition_point(|&other| self.deck_order(other) <= self.deck_order(card));
        self.edit().cards.insert(at, card);
        self.mark_seen(card);
        Ok(())
    }

    /// Takes one copy out of the deck, if it holds any.
    pub fn remove(&mut self, card: CardId) {
        if let Some(at) = self.deck().cards.iter().position(|&held| held == card) {
            self.edit().cards.remove(at);
        }
    }

    pub fn can_enlist(&self, card: CardId) -> Verdict {
        require(!self.card(card).missing, Refusal::Missing)?;
        require(self.catalog.can_join_party(self.card(card).kind), Refusal::NotACharacter)?;
        require(self.held[card].owned > 0, Refusal::NotOwned)?;
        require(!self.deck().party.contains(&card), Refusal::InParty)?;
        require(self.deck().party.len() < PARTY_SIZE, Refusal::PartyFull)
    }

    pub fn enlist(&mut self, card: CardId) -> Verdict {
        self.can_enlist(card)?;
        self.edit().party.push(card);
        self.mark_seen(card);
        Ok(())
    }

    pub fn dismiss(&mut self, card: CardId) {
        self.edit().party.retain(|&member| member != card);
    }

    pub fn can_craft(&self, card: CardId) -> Verdict {
        let Card { missing, limit, rarity, .. } = *self.card(card);
        require(!missing, Refusal::Missing)?;
        require(self.held[card].owned < limit.max(1), Refusal::Complete)?;
        require(
            self.graphite >= rarity.price(),
            Refusal::Graphite(rarity.price().saturating_sub(self.graphite)),
        )
    }

    pub fn craft(&mut self, card: CardId) -> Verdict {
        self.can_craft(card)?;
        self.graphite -= self.card(card).rarity.price();
        self.held[card] = Holding { owned: self.held[card].owned + 1, new: true };
        self.revision += 1;
        Ok(())
    }

    pub fn can_scrap(&self, card: CardId) -> Verdict {
        require(!self.card(card).missing, Refusal::Missing)?;
        require(self.held[card].owned > 0, Refusal::NothingToScrap)?;
        let needs = |deck: &Deck| deck.copies(card).max(deck.party.contains(&card).into());
        require(self.decks.iter().all(|deck| needs(deck) < self.held[card].owned), Refusal::InUse)
    }

    pub fn scrap(&mut self, card: CardId) -> Verdict {
        self.can_scrap(card)?;
        self.graphite = self.graphite.saturating_add(self.card(card).rarity.refund());
        self.held[card] = Holding { owned: self.held[card].owned - 1, new: false };
        self.revision += 1;
        Ok(())
    }

    /// Takes away a card's "New" badge.
    pub fn mark_seen(&mut self, card: CardId) {
        self.revision += u64::from(std::mem::take(&mut self.held[card].new));
    }

    pub fn rename(&mut self, name: &str) {
        self.edit().name = name.into();
    }

    /// Makes the deck at this place in [`Self::decks`] the one being built.
    pub fn select(&mut self, deck: usize) {
        self.current = deck.min(self.decks.len() - 1);
        self.revision += 1;
    }

    /// Starts an empty deck, under a name that no other has.
    pub fn new_deck(&mut self) {
        self.push_deck("Deck", Deck::default());
    }

    /// Starts a deck with the cards and the party of the one at this place.
    pub fn copy_deck(&mut self, deck: usize) {
        let deck = self.decks[deck].clone();
        self.push_deck(&deck.name.clone(), deck);
    }

    pub fn delete_deck(&mut self, deck: usize) {
        self.decks.remove(deck);
        if self.decks.is_empty() {
            self.new_deck();
        }
        self.select(self.current - usize::from(deck < self.current));
    }

    fn push_deck(&mut self, stem: &str, deck: Deck) {
        let first = 1 + usize::from(self.decks.iter().any(|deck| deck.name == stem));
        let mut names = (first..).map(|number| format!("{stem} {number}"));
        let name = names.find(|name| self.decks.iter().all(|deck| deck.name != *name)).unwrap_or_default();
        self.decks.push(Deck { name, ..deck });
        self.select(self.decks.len() - 1);
    }

    fn deck_order(&self, card: CardId) -> (u16, CardId) {
        (self.card(card).cost.unwrap_or(u16::MAX), card)
    }

    fn edit(&mut self) -> &mut Deck {
        self.revision += 1;
        &mut self.decks[self.current]
    }
}

fn require(holds: bool, refusal: Refusal) -> Verdict {
    if holds { Ok(()) } else { Err(refusal) }
}
