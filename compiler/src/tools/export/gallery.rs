//! A picture of each card, with `cards.json` and a page on which playtesters search them.

use std::collections::BTreeMap;
use std::fmt::Write;

use deckle_runtime::Sprite;
use deckle_runtime::pixels::Decoder;
use html_escape::{encode_double_quoted_attribute as attribute, encode_text as text};
use percent_encoding::{AsciiSet, NON_ALPHANUMERIC, utf8_percent_encode};
use serde_json::json;

use super::Source;
use super::cards::{self, Face};
use super::files::Files;
use super::page::Encoder;
use crate::discover::exported::CARDS;
use crate::picture::edges;
use crate::tools::Error;

const PAGE: &str = include_str!("gallery.html");

/// What a path cannot have as it is, in a link.
pub const IN_LINK: &AsciiSet = &NON_ALPHANUMERIC.remove(b'/').remove(b'.').remove(b'-').remove(b'_');

pub fn files<'a>(source: &'a Source<'a>, faces: &'a [Face<'a>]) -> Result<Files<'a>, Error> {
    if faces.is_empty() {
        return Err(cards::none(source.name));
    }
    let (mut files, mut backs) = (Files::default(), BTreeMap::new());
    let (mut entries, mut items) = (Vec::new(), String::new());
    let encoder = Encoder::new(source);
    for face in faces {
        let size = cards::largest(&face.front);
        let dpi =
            [0, 1].map(|axis| f64::from(size[axis]) * 25.4 / f64::from(face.physical().millimetres[axis]));
        let mut add = |name: String, sprite: &'a Sprite<'a>| {
            let path = format!("{name}.{}", source.style.image.extension());
            let own = path.clone();
            files.picture(own.clone(), move || {
                let mut picture = source.pixels(sprite, 0, &mut Decoder::default())?;
                edges::bleed(&mut picture);
                Encoder { dpi: Some(dpi), ..encoder }.encode(&own, &picture, sprite.filter)
            });
            path
        };
        let image = add(face.card.name.into(), &face.front);
        let back = face.back.as_ref().map(|back| {
            // In a link, `#` would have to be written in another way.
            backs
                .entry(cards::look(back))
                .or_insert_with(|| add(format!("{}.back", face.card.name), back))
                .clone()
        });
        item(&mut items, face, &image, back.as_deref());
        let mut entry = face.facts.clone();
        (entry["image"], entry["back"]) = (image.into(), back.into());
        (entry["size"], entry["pixels"]) = (json!(face.front.size), json!(size));
        entry["dpi"] = ((dpi[1] * 10.0).round() / 10.0).into();
        entries.push(entry);
    }
    let (start, end) = PAGE.split_once("{{cards}}").expect("the page has a place for the cards");
    let page = format!("{}{items}{end}", start.replace("{{title}}", &text(source.name)));
    files.text("index.html".into(), page, ["<!-- ", " -->"]);
    files.list(CARDS.into(), source.name, json!({"cards": entries}));
    Ok(files)
}

/// Writes a card as an item of the page's list.
fn item(out: &mut String, face: &Face<'_>, image: &str, back: Option<&str>) {
    let ([width, height], title) = (cards::largest(&face.front), face.title());
    let link = |path| utf8_percent_encode(path, IN_LINK);
    _ = write!(out, "<li data-set=\"{}\"", attribute(&face.deck.1));
    back.into_iter().for_each(|back| _ = write!(out, " data-back=\"{}\"", link(back)));
    _ = write!(out, "><a href=\"{0}\"><img src=\"{0}\" width=\"{width}\" height=\"{height}\"", link(image));
    _ = write!(out, " alt=\"\" loading=\"lazy\"><b>{}</b>", text(title));
    let copies = face.physical().copies;
    if copies != 1 {
        _ = write!(out, "<small>×{copies}</small>");
    }
    out.push_str("</a><dl>");
    for (column, cell) in face.card.fields.iter().filter(|(_, cell)| !cell.is_empty()) {
        _ = write!(out, "<dt>{}</dt><dd>{}</dd>", text(column), text(cell));
    }
    out.push_str("</dl></li>\n");
}
