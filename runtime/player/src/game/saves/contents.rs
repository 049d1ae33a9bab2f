//! What a folder of saves holds.

use std::collections::{BTreeMap, BTreeSet};
use std::path::{Path, PathBuf};

use anyhow::{Context, Result};
use serde::de::IgnoredAny;

use crate::shell::disk::{self, Entry, files};

pub const DECKS: &str = "decks.json";
pub const PAINTING: &str = "painting";

/// Whether a save can hold this card. The rows of a table named `keywords` only explain words.
pub fn is_collected(card: &str) -> bool {
    card.rsplit('/').nth(1).is_none_or(|table| !table.eq_ignore_ascii_case("keywords"))
}

/// The cards and the materials that something is saved of.
pub fn names(folder: &Path) -> BTreeSet<String> {
    #[derive(serde::Deserialize)]
    struct Decks {
        cards: BTreeMap<String, IgnoredAny>,
    }
    let text = disk::read_to_string(folder.join(DECKS)).unwrap_or_default();
    let decks = serde_json::from_str::<Decks>(text.trim_start_matches('\u{feff}'));
    // Each is `masks/NAME.png` or `draft/NAME.png`.
    let painted = files(&folder.join(PAINTING)).into_iter().filter_map(|file| {
        let parts: Vec<_> = file.iter().skip(1).map(|part| part.to_string_lossy()).collect();
        parts.join("/").strip_suffix(".png").map(String::from)
    });
    decks.into_iter().flat_map(|decks| decks.cards.into_keys()).chain(painted).collect()
}

/// The files that make `to` a copy of `from`, less the lock of any window that has that open.
pub fn copy(from: &Path, to: &Path) -> Result<Vec<Entry>> {
    let read = |path: PathBuf| disk::read(&path).with_context(|| format!("cannot read {}", path.display()));
    let saves = files(from).into_iter().filter(|file| file.extension().is_none_or(|ending| ending != "lock"));
    saves.map(|file| Ok((to.join(&file), Some(read(from.join(&file))?)))).collect()
}
