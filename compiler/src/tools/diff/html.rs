//! A diff as one web page that needs no other file.

use std::fmt::Write;

use base64::prelude::{BASE64_STANDARD, Engine};
use deckle_runtime::format::{Layout, Record};
use deckle_runtime::output::{Mark, Output};
use deckle_runtime::pixels::Decoder;
use deckle_runtime::{Blob, Result, Sprite};
use html_escape::encode_text;
use image::{Rgba, RgbaImage, imageops};
use rayon::prelude::*;
use serde_json::Value;

use super::{Change, Diff};
use crate::tools::{Error, KINDS, picture, png};

const TITLE: &str = "<title>Deckle: changes</title>";
/// What tells a file that holds a page from [`Diff::to_html`].
const MARK: Mark = Mark { text: TITLE.as_bytes(), after: 64 };

/// The longest side of a picture in the page; larger ones are shrunk, after they are compared.
const THUMBNAIL_SIDE: u32 = 1024;
/// Smaller pictures are shown enlarged, to about this side.
const SHOWN_SIDE: u32 = 192;
/// Of a longer list, only the part that changed is shown.
const SHORT_LIST: usize = 8;
/// Once the page has this many bytes it gets no more pictures, so that a browser still opens it.
const PICTURE_BYTES: usize = 64_000_000;
/// Changes that are drawn at a time.
const BATCH: usize = 32;

impl Diff<'_> {
    /// Writes [the page](Self::to_html) to `path`. Only with `force` does it replace a file that holds anything
    /// but such a page.
    pub fn write_html(&self, path: &std::path::Path, force: bool) -> Result<(), Error> {
        Ok(Output::marked(path, force, MARK)?.write(self.to_html()?.as_bytes())?)
    }

    /// A page with each change, and for sprites the pictures before and after and their difference.
    pub fn to_html(&self) -> Result<String> {
        let summary: String = self
            .summary()
            .iter()
            .flat_map(|line| ["<li>", &encode_text(line), "</li>"].map(String::from))
            .collect();
        let mut page = format!(
            "<!doctype html>\n<html lang=\"en\"><meta charset=\"utf-8\">{TITLE}\n\
             <meta name=\"viewport\" content=\"width=device-width\"><style>\n{}</style>\n\
             <header><h1>Changes</h1><ul>{summary}</ul></header>\n<main>\n",
            include_str!("page.css"),
        );
        let mut has_room = true;
        for batch in self.changes.chunks(BATCH) {
            if has_room && page.len() > PICTURE_BYTES {
                page += "<section><h2>The page is full, so the rest are listed without pictures.</h2></section>\n";
                has_room = false;
            }
            let sections = batch
                .par_iter()
                .map_init(Default::default, |decoders, change| self.section(change, has_room, decoders));
            page.extend(sections.collect::<Result<Vec<_>>>()?);
        }
        Ok(page + "</main></html>\n")
    }

    fn section(&self, change: &Change, with_pictures: bool, decoders: &mut [Decoder; 2]) -> Result<String> {
        let (verb, kind, name) = (change.verb(), encode_text(&change.kind), encode_text(&change.name));
        let mut html = format!(
            "<section><h2><b class=\"{verb}\">{verb}</b> {name}</h2><p>{kind} · {}</p>",
            change.costs()
        );
        if let [Some(old), Some(new)] = [entry(self.blobs[0], change)?, entry(self.blobs[1], change)?] {
            html += "<table>";
            changed_values("", &old, &new, &mut html);
            html += "</table>";
        }
        if with_pictures && change.tag == Sprite::TAG {
            let mut shown = |side: usize| {
                let sprite = self.blobs[side].find::<Sprite>(&change.name)?;
                sprite
                    .map(|sprite| picture::of_tier(self.blobs[side], &sprite, 0, &mut decoders[side]))
                    .transpose()
            };
            let (old, new) = (shown(0)?, shown(1)?);
            let difference = old.as_ref().zip(new.as_ref()).map(|(old, new)| difference(old, new));
            for (caption, picture) in [("before", old), ("after", new), ("difference", difference)] {
                html.extend(picture.map(|picture| figure(caption, picture)));
            }
        }
        Ok(html + "</section>\n")
    }
}

/// What `inspect` lists for the asset, less its places on sheets.
fn entry(blob: &Blob, change: &Change) -> Result<Option<Value>> {
    let Some(kind) = KINDS.iter().find(|kind| kind.tag == change.tag) else { return Ok(None) };
    let Some(id) = blob.id_in(change.tag, &change.name)? else { return Ok(None) };
    let mut entry = (kind.entry)(blob, id)?;
    if change.tag == Sprite::TAG {
        entry["tiers"] = entry["tiers"].as_array().map_or(0, Vec::len).into();
        entry["stream"] = entry["stand_in"].take().is_object().into();
    }
    Ok(Some(entry))
}

/// A table row for each value that differs, by its path of keys.
fn changed_values(path: &str, old: &Value, new: &Value, html: &mut String) {
    if let (Value::Object(before), Value::Object(after)) = (old, new) {
        for key in before.keys().chain(after.keys().filter(|key| !before.contains_key(*key))) {
            changed_values(format!("{path} {key}").trim_start(), &old[key], &new[key], html);
        }
    } else if let (Value::Array(before), Value::Array(after)) = (old, new)
        && before.len().max(after.len()) > SHORT_LIST
        && before != after
    {
        let start = before.iter().zip(after).take_while(|(a, b)| a == b).count();
        let end =
            before[start..].iter().rev().zip(after[start..].iter().rev()).take_while(|(a, b)| a == b).count();
        let [old, new] = [before, after].map(|list| Value::from(&list[start..list.len() - end]));
        row(&format!("{path} from {}", start + 1), &old, &new, html);
    } else if old != new {
        row(path, old, new, html);
    }
}

fn row(path: &str, old: &Value, new: &Value, html: &mut String) {
    let [path, old, new] =
        [path.to_owned(), old.to_string(), new.to_string()].map(|text| encode_text(&text).into_owned());
    _ = write!(html, "<tr><th>{path}<td><del>{old}</del><td><ins>{new}</ins></tr>");
}

/// Magenta where the pictures differ at all, over a ghost of the new one.
fn difference(old: &RgbaImage, new: &RgbaImage) -> RgbaImage {
    RgbaImage::from_fn(old.width().max(new.width()), old.height().max(new.height()), |x, y| {
        let [before, after] =
            [old, new].map(|picture| picture.get_pixel_checked(x, y).map_or([0; 4], |pixel| pixel.0));
        match before.iter().zip(after).map(|(a, b)| a.abs_diff(b)).max().unwrap_or(0) {
            0 => Rgba([after[1], after[1], after[1], after[3] / 4]),
            most => Rgba([230, 0, 150, most.saturating_add(140)]),
        }
    })
}

fn figure(caption: &str, mut picture: RgbaImage) -> String {
    let (width, height) = picture.dimensions();
    let side = width.max(height);
    if side > THUMBNAIL_SIDE {
        picture = imageops::thumbnail(
            &picture,
            (width * THUMBNAIL_SIDE).div_ceil(side),
            (height * THUMBNAIL_SIDE).div_ceil(side),
        );
    }
    let (data, zoom) =
        (BASE64_STANDARD.encode(png::encode(&picture, picture.width(), None)), (SHOWN_SIDE / side).max(1));
    let class = if zoom > 1 { "enlarged" } else { "" };
    format!(
        "<figure><img alt=\"{caption}\" class=\"{class}\" width=\"{}\" loading=\"lazy\" src=\"data:image/png;base64,{data}\">\
         <figcaption>{caption}, {width}×{height}</figcaption></figure>",
        picture.width() * zoom
    )
}
