//! What a blob says of itself: its languages, and whether it is a draft.

use serde::{Deserialize, Serialize};

use super::{Blob, Card, Id, Layout, Record, Sprite, Tag, record};
use crate::{Error, Result};

/// A language that cards are translated into.
#[derive(Clone, Copy, Debug, Serialize, Deserialize)]
pub struct Language<'a>(pub &'a str);

record!(Language<'a>, b"LANG", "language",);

impl Language<'_> {
    /// The name of a card's translation.
    pub fn of(self, card: &str) -> String {
        format!("{card}@{}", self.0)
    }
}

/// Marks a blob that is not fit to ship.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Draft {
    /// Whether it may have placeholders.
    pub placeholders: bool,
    /// The patterns that chose its cards, if it has only some.
    pub only: Vec<String>,
}

record!(Draft, b"DRFT", "draft",);

impl Blob {
    /// Whether it was built with `--draft` or `--only`.
    pub fn is_draft(&self) -> bool {
        self.count::<Draft>() > 0
    }

    /// The languages that its cards are translated into, sorted.
    pub fn languages(&self) -> Result<Vec<&str>> {
        self.iter::<Language>().map(|language| Ok(language?.0)).collect()
    }

    /// The same blob, in which a card's or a sprite's plain name finds its translation, if it has one.
    ///
    /// # Errors
    ///
    /// If `language` is not among its [`languages`](Self::languages).
    pub fn in_language(&self, language: &str) -> Result<Self> {
        let has = match self.languages()? {
            all if all.contains(&language) => return Ok(self.with_language(Some(language.into()))),
            all if all.is_empty() => "a [[cards]] rule's `languages` adds it".into(),
            all => format!("it has `{}`", all.join("`, `")),
        };
        Err(Error::OutOfRange(format!("the blob has no language `{language}`; {has}")))
    }

    /// Each card once, under its plain name, and in the [language](Self::in_language) if there is one.
    pub fn cards(&self) -> Result<Vec<Card<'_>>> {
        self.under_plain_names(Card::TAG, |name, card| Card { name, ..card })
    }

    /// The same for sprites.
    pub fn sprites(&self) -> Result<Vec<Sprite<'_>>> {
        self.under_plain_names(Sprite::TAG, |name, sprite| Sprite { name, ..sprite })
    }

    /// Whether a name is that of a translation, such as `cards/imp@de`.
    pub fn is_translation(&self, name: &str) -> Result<bool> {
        let Some((plain, rest)) = name.rsplit_once('@') else { return Ok(false) };
        let language = rest.split_once('#').map_or(rest, |(language, _)| language);
        Ok(self.languages()?.contains(&language) && self.exact_id(Sprite::TAG, plain)?.is_some())
    }

    fn under_plain_names<'a, T: Record<'a>>(
        &'a self,
        tag: Tag,
        named: fn(&'a str, T) -> T,
    ) -> Result<Vec<T>> {
        let (table, mut all) = (self.table(tag), Vec::new());
        for id in 0..table.count() {
            let name = table.decode(id)?;
            if !self.is_translation(name)? {
                all.push(named(name, self.get(self.translated_id(tag, name)?.unwrap_or(id))?));
            }
        }
        Ok(all)
    }

    pub(super) fn translated_id(&self, tag: Tag, name: &str) -> Result<Option<Id>> {
        let Some(language) = self.language().filter(|_| tag == Card::TAG || tag == Sprite::TAG).map(Language)
        else {
            return Ok(None);
        };
        // A card's further sprites are named after it, as `NAME#PART`.
        let ends = [name.len()].into_iter().chain(name.rmatch_indices('#').map(|(at, _)| at));
        let mut found = ends.map(|end| self.exact_id(tag, &(language.of(&name[..end]) + &name[end..])));
        found.find_map(Result::transpose).transpose()
    }
}
