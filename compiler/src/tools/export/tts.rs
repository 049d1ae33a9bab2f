//! Decks for Tabletop Simulator: sheets of cards, and a saved object that deals from them.

use std::collections::BTreeMap;
use std::path::Path;

use deckle_runtime::pixels::Decoder;
use deckle_runtime::{Filter, Sprite};
use percent_encoding::utf8_percent_encode;
use serde_json::{Map, Value, json};

use super::cards::{self, Face};
use super::files::Files;
use super::gallery::IN_LINK;
use super::page::Encoder;
use super::{SAFE_SIDE, Source};
use crate::picture::{Alpha, Bitmap, blend, edges};
use crate::tools::Error;

/// The columns and rows that a sheet may have.
const FEWEST: u32 = 2;
const MOST: [u32; 2] = [10, 7];

/// The back of a card that has none.
const PLAIN: [u8; 4] = [52, 58, 74, 255];

/// From one deck to the next, in the table's units.
const SPACING: f64 = 3.5;

/// A grid of pictures, each of which fills a `cell`.
#[derive(Clone, Copy)]
struct Sheet {
    cell: [u32; 2],
    count: [u32; 2],
}

impl Sheet {
    /// The fullest one for cards of this `size`, which shrink only if too few would fit.
    fn fullest(size: [u32; 2]) -> Self {
        let (longer, most) = (size[0].max(size[1]), SAFE_SIDE / FEWEST);
        let cell = size.map(|side| (side * longer.min(most) / longer).max(1));
        Self { cell, count: [0, 1].map(|axis| MOST[axis].min(SAFE_SIDE / cell[axis])) }
    }

    /// The smallest part of it that holds so many `cards`.
    fn holding(self, cards: u32) -> Self {
        let counts = (FEWEST..=self.count[1]).map(|rows| [cards.div_ceil(rows).max(FEWEST), rows]);
        let count = counts.filter(|count| count[0] <= self.count[0]).min_by_key(|count| count[0] * count[1]);
        Self { count: count.unwrap_or(self.count), ..self }
    }

    fn size(self) -> [u32; 2] {
        [0, 1].map(|axis| self.cell[axis] * self.count[axis])
    }

    /// The game rounds the corners itself and knows no alpha, so the cards go on to their cells' edges.
    fn draw(self, source: &Source<'_>, sprites: &[Option<&Sprite<'_>>]) -> Result<Bitmap, Error> {
        let filled = |size: [u32; 2], colour: [u8; 4]| Bitmap {
            size,
            alpha: Alpha::Straight,
            pixels: colour.repeat((size[0] * size[1]) as usize),
        };
        let (mut sheet, mut decoder) = (filled(self.size(), [u8::MAX; 4]), Decoder::default());
        for (index, sprite) in (0..).zip(sprites) {
            let at = [index % self.count[0] * self.cell[0], index / self.count[0] * self.cell[1]]
                .map(|at| at as i32);
            let Some(sprite) = sprite else {
                sheet.combine(&filled(self.cell, PLAIN), at, blend::over);
                continue;
            };
            let card = source.pixels(sprite, 0, &mut decoder)?;
            let card = card.scaled(self.cell, sprite.filter, false).premultiplied().into_owned();
            sheet.combine(&edges::surround(&card, 0), at, blend::over);
            sheet.combine(&card, at, blend::over);
        }
        Ok(sheet)
    }
}

/// The files for a folder `dir`. The cards of each rule and size are a deck.
pub fn files<'a>(source: &'a Source<'a>, faces: &'a [Face<'a>], dir: &Path) -> Result<Files<'a>, Error> {
    let mut decks = BTreeMap::<_, Vec<&Face<'_>>>::new();
    for face in faces.iter().filter(|face| face.physical().copies > 0) {
        decks.entry((&face.deck, cards::largest(&face.front))).or_default().push(face);
    }
    if decks.is_empty() {
        return Err(cards::none(source.name));
    }
    let encoder = Encoder::new(source);
    let mut files = Files::default();
    let mut add = |stem: String, sheet: Sheet, sprites: Vec<Option<&'a Sprite<'a>>>| {
        let path = format!("{stem}.{}", source.style.image.extension());
        let address = address(source, dir, &path);
        let filter = sprites.iter().flatten().next().map_or(Filter::Linear, |sprite| sprite.filter);
        files.picture(path.clone(), move || encoder.encode(&path, &sheet.draw(source, &sprites)?, filter));
        address
    };

    let (mut objects, mut sheets, mut backs) = (Vec::new(), 0, BTreeMap::new());
    for (&((_, title), size), deck) in &decks {
        let fullest = Sheet::fullest(size);
        let (mut states, mut dealt) = (Map::new(), Vec::new());
        for faces in deck.chunks((fullest.count[0] * fullest.count[1]) as usize) {
            let (sheet, stem) = (fullest.holding(faces.len() as u32), super::stem(source.name, sheets));
            sheets += 1;
            let look = |face: &Face<'_>| face.back.as_ref().map(cards::look);
            let has_own_backs = faces.iter().any(|face| look(face) != look(faces[0]));
            let back = if has_own_backs {
                add(format!("{stem}.back"), sheet, faces.iter().map(|face| face.back.as_ref()).collect())
            } else {
                let alone = || {
                    add(
                        format!("{stem}.back"),
                        Sheet { count: [1, 1], ..sheet },
                        vec![faces[0].back.as_ref()],
                    )
                };
                backs.entry((size, look(faces[0]))).or_insert_with(alone).clone()
            };
            // With `BackIsHidden`, no place on the sheet is kept for what other players see of a hand.
            let state = json!({
                "FaceURL": add(stem, sheet, faces.iter().map(|face| Some(&face.front)).collect()),
                "BackURL": back,
                "NumWidth": sheet.count[0],
                "NumHeight": sheet.count[1],
                "BackIsHidden": true,
                "UniqueBack": has_own_backs,
                "Type": 0,
            });
            for (index, face) in faces.iter().enumerate() {
                let mut card = object("Card", face.title(), objects.len());
                card["CardID"] = (sheets * 100 + index).into();
                card["GMNotes"] = face.facts["fields"].to_string().into();
                card["CustomDeck"] = json!({sheets.to_string(): state});
                (card["Hands"], card["HideWhenFaceDown"]) = (true.into(), true.into());
                let copies = face.physical().copies.min(crate::limits::COPIES);
                dealt.extend(std::iter::repeat_n(card, copies as usize));
            }
            states.insert(sheets.to_string(), state);
        }
        // A deck has at least two cards.
        objects.push(if dealt.len() == 1 {
            dealt.remove(0)
        } else {
            let mut deck =
                object("DeckCustom", if title.is_empty() { source.name } else { title }, objects.len());
            deck["DeckIDs"] = dealt.iter().map(|card| card["CardID"].clone()).collect();
            (deck["CustomDeck"], deck["ContainedObjects"]) = (states.into(), dealt.into());
            deck
        });
    }
    let mut saved = json!({"SaveName": source.name, "GameMode": "", "Date": "", "Table": "", "Sky": "", "Note": "", "Rules": ""});
    saved["ObjectStates"] = objects.into();
    files.list(format!("{}.json", source.name), source.name, saved);
    Ok(files)
}

/// An object that lies face down at this `place` in a row.
fn object(kind: &str, nickname: &str, place: usize) -> Value {
    json!({
        "Name": kind,
        "Nickname": nickname,
        "Description": "",
        "Transform": {
            "posX": place as f64 * SPACING, "posY": 1.0, "posZ": 0.0,
            "rotX": 0.0, "rotY": 180.0, "rotZ": 180.0,
            "scaleX": 1.0, "scaleY": 1.0, "scaleZ": 1.0,
        },
        "ColorDiffuse": {"r": 0.713, "g": 0.713, "b": 0.713},
        "SidewaysCard": false,
    })
}

/// Where the game finds a `file`. It takes a path on the disk as it is, with no escapes.
fn address(source: &Source<'_>, dir: &Path, file: &str) -> String {
    if let Some(url) = &source.style.url {
        return format!("{}/{}", url.trim_end_matches('/'), utf8_percent_encode(file, IN_LINK));
    }
    let path = std::path::absolute(dir).unwrap_or(dir.into()).join(file);
    format!("file:///{}", path.to_string_lossy().trim_start_matches('/'))
}
