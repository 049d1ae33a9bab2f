//! What the cards are: the fields of a table, read once into values that are quick to compare.

use unicode_normalization::UnicodeNormalization;
use unicode_normalization::char::is_combining_mark;

/// A card's place in the [`Catalog`], which is the order of the cards' names.
pub type CardId = usize;

/// Copies that a deck may hold of a card whose table gives no `limit`.
const DEFAULT_LIMIT: u16 = 2;

/// A card as its table has it. A field that the table lacks is empty.
#[derive(Clone, Copy, Debug, Default)]
pub struct Row<'a> {
    /// Its name in the blob, which is how a save refers to it.
    pub key: &'a str,
    pub name: &'a str,
    pub kind: &'a str,
    /// A finer type, such as "Dragon", which only the search reads.
    pub subtype: &'a str,
    pub cost: &'a str,
    pub rarity: &'a str,
    pub limit: &'a str,
    pub text: &'a str,
}

/// How hard a card is to come by. Words that are none of these count as common.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Rarity {
    Common,
    Uncommon,
    Rare,
    Epic,
    Legendary,
}

impl Rarity {
    fn parse(word: &str) -> Self {
        match fold(word.trim()).as_str() {
            "uncommon" => Self::Uncommon,
            "rare" => Self::Rare,
            "epic" => Self::Epic,
            "legendary" | "mythic" => Self::Legendary,
            _ => Self::Common,
        }
    }

    pub fn label(self) -> &'static str {
        ["Common", "Uncommon", "Rare", "Epic", "Legendary"][self as usize]
    }

    /// The graphite that crafting a copy takes.
    pub fn price(self) -> u32 {
        [20, 40, 80, 160, 320][self as usize]
    }

    /// The graphite that scrapping a copy gives back.
    pub fn refund(self) -> u32 {
        self.price() / 4
    }
}

/// A word of rules text, and what it means.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Keyword {
    pub word: String,
    pub meaning: String,
}

#[derive(Clone, Debug)]
pub struct Card {
    pub key: String,
    pub name: String,
    /// Its place in [`Catalog::kinds`].
    pub kind: Option<usize>,
    /// `None` if it has none, or one that is no whole number, such as `X`.
    pub cost: Option<u16>,
    pub rarity: Rarity,
    pub limit: u16,
    /// Whether only the save still knows it.
    pub missing: bool,
    /// The places in [`Catalog::glossary`] of the keywords in its text.
    pub keywords: Vec<usize>,
    /// All that a search looks through, [folded](fold).
    pub(super) haystack: String,
}

#[derive(Debug)]
pub struct Catalog {
    pub cards: Vec<Card>,
    /// The values of the `type` field, the most frequent first.
    pub kinds: Vec<String>,
    /// The rarities that occur, the most common first.
    pub rarities: Vec<Rarity>,
    pub glossary: Vec<Keyword>,
    /// Whether any card has a cost.
    pub priced: bool,
}

impl Catalog {
    /// The catalog of `rows`, with a marked entry for each key in `missing`.
    pub fn new(rows: &[Row], missing: &[&str], glossary: Vec<Keyword>) -> Self {
        let kinds = kinds_of(rows);
        let words: Vec<_> = glossary.iter().map(|keyword| fold(&keyword.word)).collect();
        let card = |row: &Row, missing| {
            let name = Some(row.name.trim()).filter(|name| !name.is_empty());
            let name = name.or(row.key.rsplit('/').next()).unwrap_or_default();
            let mut haystack = fold(
                &[name, row.kind, row.subtype, row.rarity, if missing { "missing" } else { "" }].join("\n"),
            );
            let text = fold(row.text);
            haystack.extend(["\n", &text]);
            Card {
                key: row.key.into(),
                name: name.into(),
                kind: kinds
                    .binary_search_by_key(&&kind_key(row), |kind| &kind.key)
                    .ok()
                    .map(|at| kinds[at].rank),
                cost: whole_number(row.cost),
                rarity: Rarity::parse(row.rarity),
                limit: whole_number(row.limit).unwrap_or(DEFAULT_LIMIT),
                missing,
                keywords: (0..words.len()).filter(|&word| has_word(&text, &words[word])).collect(),
                haystack,
            }
        };
        let gone = missing.iter().map(|key| card(&Row { key, ..Row::default() }, true));
        let mut cards: Vec<_> = rows.iter().map(|row| card(row, false)).chain(gone).collect();
        // The haystack starts with the folded name.
        cards.sort_unstable_by(|a, b| {
            natord::compare(&a.haystack, &b.haystack).then_with(|| a.key.cmp(&b.key))
        });
        let mut rarities: Vec<_> = cards.iter().map(|card| card.rarity).collect();
        rarities.sort_unstable();
        rarities.dedup();
        let mut labels = vec![String::new(); kinds.len()];
        kinds.into_iter().for_each(|kind| labels[kind.rank] = kind.label);
        Self {
            priced: cards.iter().any(|card| card.cost.is_some()),
            cards,
            kinds: labels,
            rarities,
            glossary,
        }
    }

    /// Whether a card of this kind may join a party: a character, or any card if there are none.
    pub fn can_join_party(&self, kind: Option<usize>) -> bool {
        const CHARACTERS: [&str; 5] = ["unit", "hero", "character", "creature", "minion"];
        let is_character = |kind: &String| CHARACTERS.contains(&fold(kind).as_str());
        kind.is_some_and(|kind| is_character(&self.kinds[kind])) || !self.kinds.iter().any(is_character)
    }
}

struct Kind {
    key: String,
    label: String,
    rank: usize,
}

fn kind_key(row: &Row) -> String {
    fold(row.kind.trim())
}

/// The distinct types, sorted by key and ranked by how many cards have them.
fn kinds_of(rows: &[Row]) -> Vec<Kind> {
    let mut counts = std::collections::BTreeMap::new();
    for row in rows.iter().filter(|row| !row.kind.trim().is_empty()) {
        counts.entry(kind_key(row)).or_insert((0usize, row.kind.trim())).0 += 1;
    }
    let mut counts: Vec<_> = counts.into_iter().collect();
    counts.sort_by_key(|(_, (count, _))| std::cmp::Reverse(*count));
    let kind =
        |(rank, (key, (_, label))): (usize, (String, (usize, &str)))| Kind { key, label: label.into(), rank };
    let mut kinds: Vec<_> = counts.into_iter().enumerate().map(kind).collect();
    kinds.sort_by(|a, b| a.key.cmp(&b.key));
    kinds
}

/// A cell such as `3`, ` 03` or `3.0`, as spreadsheets write whole numbers.
fn whole_number(cell: &str) -> Option<u16> {
    let (whole, fraction) = cell.trim().split_once(['.', ',']).unwrap_or((cell.trim(), ""));
    whole.parse().ok().filter(|_| fraction.len() < 3 && fraction.bytes().all(|digit| digit == b'0'))
}

/// Whether `word` stands in `text` by itself, not as a part of a longer word.
fn has_word(text: &str, word: &str) -> bool {
    !word.is_empty()
        && text.contains(word)
        && text.match_indices(word).any(|(at, _)| {
            !text[..at].ends_with(char::is_alphanumeric)
                && !text[at + word.len()..].starts_with(char::is_alphabetic)
        })
}

/// `text` without letter case or accents, so that `eclair` finds `Éclair`.
pub(super) fn fold(text: &str) -> String {
    if text.is_ascii() {
        return text.to_ascii_lowercase();
    }
    text.nfd().filter(|&c| !is_combining_mark(c)).flat_map(char::to_lowercase).collect()
}
