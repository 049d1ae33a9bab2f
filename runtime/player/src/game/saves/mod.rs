//! Which folder holds a game's saves.
//!
//! Many games have a blob of one file name, and a blob has no identity that outlives a build. So each
//! folder has a note of its [`Owner`]: where the blob is, which rebuilds leave alone, and what is in it,
//! which moves leave alone.

mod contents;

use std::collections::{BTreeMap, BTreeSet};
use std::path::{Path, PathBuf};

use anyhow::Result;
use deckle_runtime::Card;
use deckle_runtime::material::Material;
use serde::{Deserialize, Serialize};

pub use self::contents::{DECKS, PAINTING, is_collected};
use crate::shell::disk::{self, write};
use crate::shell::{Saving, Stage, warn};

const OWNER: &str = "owner.json";

#[derive(Clone, Default, PartialEq, Serialize, Deserialize)]
struct Owner {
    /// The path of the game's first blob.
    blob: String,
    /// The names that a save can refer to: of cards, each with its title, and of materials.
    assets: BTreeMap<String, String>,
    /// Names from other games that saved here before it.
    others: BTreeSet<String>,
}

impl Owner {
    fn of_blobs(stage: &Stage, blob: &Path) -> Result<Self> {
        let titled = |card: Card| (card.name.into(), card.field("name").unwrap_or_default().into());
        let materials = stage.names::<Material>()?.into_iter().map(|name| (name, String::new()));
        let cards = stage.all::<Card>()?.into_iter().filter(|card| is_collected(card.name));
        let assets = cards.map(titled).chain(materials).collect();
        Ok(Self { blob: blob.display().to_string(), assets, others: BTreeSet::new() })
    }

    fn of_folder(folder: &Path) -> Option<Self> {
        serde_json::from_slice(&disk::read(folder.join(OWNER)).ok()?).ok()
    }

    /// The assets that both have.
    fn shared(&self, other: &Self) -> usize {
        self.assets.iter().filter(|(name, title)| other.assets.get(*name) == Some(title)).count()
    }

    fn is_like(&self, other: &Self) -> bool {
        2 * self.shared(other) > self.assets.len().max(other.assets.len())
    }

    fn has_any(&self, names: &BTreeSet<String>) -> bool {
        names.iter().any(|name| self.assets.contains_key(name))
    }
}

/// The folder for the saves of the game on the stage; `None` if nothing is to be saved.
pub fn folder(stage: &Stage) -> Result<Option<PathBuf>> {
    let Some(saving) = stage.saving() else { return Ok(None) };
    let mut game = Owner::of_blobs(stage, &saving.blob)?;
    let (folder, source) = choose(saving, &mut game);
    if Owner::of_folder(&folder).as_ref() != Some(&game) {
        let mut entries = source.map_or(Ok(Vec::new()), |source| contents::copy(&source, &folder))?;
        entries.retain(|(path, _)| !path.ends_with(OWNER));
        entries.push((folder.join(OWNER), Some(serde_json::to_vec_pretty(&game)?)));
        // The game can still be played, and a scene that cannot save says so on screen.
        write(entries, |_| Owner::of_folder(&folder).is_some())
            .unwrap_or_else(|cause| warn(format_args!("{cause:#}")));
    }
    Ok(Some(folder))
}

/// The folder of `game`, and any other that it starts as a copy of. Fills in the game's `others`.
fn choose(Saving { data, blob }: &Saving, game: &mut Owner) -> (PathBuf, Option<PathBuf>) {
    let stem = blob.file_stem().unwrap_or_default();
    let folders = disk::children(data).into_iter();
    let mut owned: BTreeMap<_, _> =
        folders.filter_map(|it| Some((it.clone(), Owner::of_folder(&it)?))).collect();
    let first = data.join(stem);
    let first_is_owned = owned.contains_key(&first);
    owned.retain(|_, owner| Path::new(&owner.blob).file_stem() == Path::new(&game.blob).file_stem());

    let alike = || owned.iter().filter(|(_, owner)| owner.is_like(game));
    let rebuilt = owned.iter().find(|(_, owner)| owner.blob == game.blob);
    let moved =
        alike().filter(|(_, owner)| !disk::exists(owner.blob.as_ref())).max_by_key(|it| it.1.shared(game));
    if let Some((folder, owner)) = rebuilt.or(moved) {
        // With so little in common, it may be another game that was moved away.
        let displaced = owner.assets.keys().filter(|_| !owner.is_like(game));
        let others = owner.others.iter().chain(displaced).filter(|name| !game.assets.contains_key(*name));
        game.others = others.cloned().collect();
        return (folder.clone(), None);
    }

    let copied = alike().max_by_key(|(_, owner)| owner.shared(game));
    let source =
        copied.or(owned.iter().find(|(_, owner)| game.has_any(&owner.others))).map(|it| it.0.clone());
    // Version 0.1 kept the saves of every game of this name here, with no note.
    if !first_is_owned {
        let mut names = contents::names(&first);
        if !disk::exists(&first) || game.has_any(&names) || names.is_empty() && source.is_none() {
            names.retain(|name| !game.assets.contains_key(name));
            game.others = names;
            return (first.clone(), source.filter(|_| !disk::exists(&first)));
        }
    }
    let mut numbered = (2..).map(|number| data.join(format!("{}-{number}", stem.display())));
    (numbered.find(|folder| !disk::exists(folder)).unwrap_or(first), source)
}
