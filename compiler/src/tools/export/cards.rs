//! A blob's cards, as exports show them.

use std::collections::HashMap;

use deckle_runtime::format::{Piece, Tier};
use deckle_runtime::{Card, Id, Physical, Result, Sprite};
use serde_json::Value;

use super::Source;
use crate::Fault;
use crate::assets::StoredDeck;
use crate::picture::pdf::PIXELS_PER_MM;
use crate::tools::{self, Error};

/// A card with its pictures.
pub struct Face<'a> {
    pub card: Card<'a>,
    /// Its fields, boxes and live text.
    pub facts: Value,
    pub front: Sprite<'a>,
    pub back: Option<Sprite<'a>>,
    /// The place of its rule, and that rule's title. An earlier blob does not say, so each folder is then a deck.
    pub deck: (usize, String),
}

/// All the cards, with numbers in their names in order.
pub fn faces<'a>(source: &Source<'a>) -> Result<Vec<Face<'a>>> {
    let blob = source.blob;
    let decks: Vec<StoredDeck> = blob.iter().collect::<Result<_>>()?;
    let rules: HashMap<&str, usize> = (0..)
        .zip(&decks)
        .flat_map(|(rule, deck)| deck.cards.iter().map(move |name| (&**name, rule)))
        .collect();
    let face = |card: Card<'a>| {
        let (facts, back) = (tools::cards::facts(blob, &card)?, blob.find(Card::back(card.name))?);
        let folder = || (0, card.name.rsplit_once('/').unwrap_or_default().0.into());
        let deck = rules.get(card.name).map_or_else(folder, |&rule| (rule, decks[rule].title.clone()));
        Ok(Face { front: source.sprite(card.name)?, back, deck, card, facts })
    };
    let mut faces = blob.cards()?.into_iter().map(face).collect::<Result<Vec<_>>>()?;
    faces.sort_by(|a, b| natord::compare(a.card.name, b.card.name));
    Ok(faces)
}

/// The fault of an export that is nothing without cards.
pub fn none(name: &str) -> Error {
    Fault::new(name, "has no card to export")
        .help("cards come from a [[cards]] rule, and their rows need copies")
        .into()
}

impl Face<'_> {
    /// An earlier blob does not say, so a pixel is then what it is in CSS.
    pub fn physical(&self) -> Physical {
        let millimetres = self.front.size.map(|side| side as f32 / PIXELS_PER_MM);
        self.card.physical.unwrap_or(Physical { millimetres, copies: 1 })
    }

    /// What players call it.
    pub fn title(&self) -> &str {
        let mut cells = ["name", "title"].into_iter().filter_map(|column| self.card.field(column));
        cells.find(|cell| !cell.is_empty()).or(self.card.name.rsplit('/').next()).unwrap_or_default()
    }
}

/// The size of a sprite's largest tier.
pub fn largest(sprite: &Sprite<'_>) -> [u32; 2] {
    sprite.tiers.first().map_or(sprite.size, |tier| tier.size).map(|side| side.max(1))
}

/// Equal for sprites whose largest tiers have the same pixels.
pub fn look(sprite: &Sprite<'_>) -> ([u32; 2], Vec<(Id, [u32; 2])>) {
    let pieces = sprite.tiers.first().into_iter().flat_map(|Tier { pieces, .. }| pieces);
    (largest(sprite), pieces.map(|piece: &Piece| (piece.image, piece.offset)).collect())
}
