//! Cards: the rows of a table, each of which is also a sprite.

use serde::{Deserialize, Serialize};

use super::LiveText;
use super::wire::{bare, later, later_list, stored_as};

stored_as! {
    StoredCard, b"CARD", "card";
    /// What a game needs to know of a card. Its picture is the [`Sprite`](super::Sprite) of the same name.
    #[derive(Clone, Debug, PartialEq)]
    pub struct Card<'a> {
        /// The table's path without its extension, then `/` and the row's id.
        pub name: &'a str,
        /// Each column's name, in lower case, with the row's cell as typed. In the order of the columns.
        #[serde(borrow)]
        pub fields: Vec<(&'a str, &'a str)>,
        /// The boxes that its template marks for the game to draw in, in the template's order.
        #[serde(borrow)]
        pub boxes: Vec<CardBox<'a>>,
        /// What it is on a table. A blob of format 1 does not say.
        #[serde(deserialize_with = "later", serialize_with = "bare", skip_serializing_if = "Option::is_none")]
        pub physical: Option<Physical>,
        /// The texts that a game can change. Its sprite has the row's own values there, and its blank nothing.
        #[serde(borrow, deserialize_with = "later_list", skip_serializing_if = "Vec::is_empty")]
        pub live: Vec<LiveText<'a>>,
    }
}

/// A card as a thing to hold.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub struct Physical {
    /// Its true width and height, without bleed.
    pub millimetres: [f32; 2],
    /// How many of it a deck has.
    pub copies: u32,
}

/// A named place on a card, for something that changes in play.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub struct CardBox<'a> {
    /// The `data-box` attribute that marked it.
    pub name: &'a str,
    /// Left, top, width and height, in the card's logical pixels from its top left corner.
    pub rect: [f32; 4],
}

impl<'a> Card<'a> {
    /// The name of the sprite that shows the card `name` without its pose. A card has one if it has a
    /// field `pose` and a box `figure`.
    pub fn without_figure(name: &str) -> String {
        format!("{name}#empty")
    }

    /// The name of the sprite that shows one of this card's pictures without its live text. `picture` is the
    /// card's own name, or that [without its figure](Self::without_figure).
    pub fn blank(&self, picture: &str) -> String {
        format!("{}{picture}", if self.live.is_empty() { "" } else { super::LIVE_PREFIX })
    }

    /// The name of the sprite that is the back of the card `name`. A card has one if its rule has a `back`.
    pub fn back(name: &str) -> String {
        format!("{name}#back")
    }

    /// The cell in this column, whose name may be in any letter case; `None` if the table has no such column.
    pub fn field(&self, column: &str) -> Option<&'a str> {
        self.fields.iter().find(|(name, _)| is_column(name, column)).map(|&(_, cell)| cell)
    }

    /// The [`CardBox::rect`] of the box with this name, if the card shows one.
    pub fn rect(&self, name: &str) -> Option<[f32; 4]> {
        self.boxes.iter().find(|found| found.name == name).map(|found| found.rect)
    }
}

/// Whether a field's `name`, which is in lower case, is that of `column`.
pub(crate) fn is_column(name: &str, column: &str) -> bool {
    if column.is_ascii() { name.eq_ignore_ascii_case(column) } else { name == column.to_lowercase() }
}
