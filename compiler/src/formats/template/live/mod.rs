//! `data-live`: text that a game sets itself.
//!
//! Each piece of such text is written in a span that carries its [`Value`]. A layer that has any is drawn a second
//! time with those spans hidden, and their `slots` are read from where they were set.

mod slots;

use std::collections::BTreeSet;

use base64::prelude::{BASE64_STANDARD, Engine};
use deckle_runtime::Align;
use roxmltree::Node;
use serde::{Deserialize, Serialize};

pub use self::slots::{Slot, opacity, slots};
use super::Reader;
use super::pattern::{Part, Pattern};
use super::text::{Flow, line_height};
use crate::discover::hash;
use crate::faults::Fault;
use crate::formats::svg::markup;
use crate::formats::svg::text::flow::LineHeight;
use crate::formats::svg::text::live::{LIVE, Mark, ROOM};
use crate::formats::{cell, table};

/// Holds the place of a value that the row lacks.
pub const STAND_IN: &str = "0";

/// What one piece of live text says on one card, and how it may change.
#[derive(Clone, Serialize, Deserialize)]
pub struct Value {
    /// As in the card's record.
    pub parts: Vec<(String, String)>,
    /// The value of `data-characters`.
    pub characters: Option<String>,
    line_height: LineHeight,
    room: Room,
    /// Whether the template has its value, and no cell.
    is_literal: bool,
    /// Where its `data-live` is in the template.
    place: Option<String>,
}

#[derive(Clone, Copy, PartialEq, Serialize, Deserialize)]
enum Room {
    /// It is all of a text that shrinks to this width.
    Fit(f32),
    /// It is part of such a text, and may grow until its line is this wide.
    Line(f32),
    /// It is alone on a line of a flowed text, which is aligned so and has this width.
    Alone(Align, f32),
    /// It keeps its width, which is at least this.
    Slot(f32),
    /// It grows where nothing stands beside it, and otherwise keeps its width.
    Free,
}

/// A piece of live text in the template.
#[derive(Clone)]
pub struct Source {
    /// Each with its name, which is empty for fixed words.
    pub parts: Vec<(String, Part)>,
    /// Whether `data-live` is on a span or names a value, and is not on a whole text to choose among its cells.
    pub is_singled_out: bool,
    /// It has no parts yet.
    value: Value,
}

/// The element that makes this text live, and the name that it gives, if any.
fn holder<'a, 't>(node: Node<'a, 't>) -> Option<(Node<'a, 't>, Option<String>)> {
    let (holder, name) = node.ancestors().find_map(|node| Some((node, node.attribute("data-live")?)))?;
    let name = table::fold(name.trim().trim_matches(['{', '}']));
    let is_name = cell::keyword_truth(&name).is_none() && !matches!(&*name, "" | "1" | "live" | "data-live");
    (cell::keyword_truth(&name) != Some(false)).then(|| (holder, is_name.then_some(name)))
}

fn is_text(node: &Node<'_, '_>) -> bool {
    matches!(markup::tag(*node), "text" | "flowRoot")
}

fn is_blank(pattern: &Pattern) -> bool {
    pattern.0.iter().all(|part| matches!(part, Part::Text(text) if text.trim().is_empty()))
}

/// The patterns in the text that an element is or lies in, each with whether it is in that element.
fn patterns(reader: &Reader<'_, '_>, element: Node<'_, '_>) -> Vec<(Pattern, bool)> {
    let texts = reader.texts(element.ancestors().find(is_text).unwrap_or(element)).into_iter();
    let texts = texts.filter(|(_, pattern, _)| !is_blank(pattern));
    texts.map(|(node, pattern, _)| (pattern, node.ancestors().any(|node| node == element))).collect()
}

fn columns(patterns: &[(Pattern, bool)]) -> BTreeSet<usize> {
    patterns.iter().filter(|(_, is_in)| *is_in).flat_map(|(pattern, _)| pattern.columns()).collect()
}

/// Reports each `data-live` that leaves a game nothing to set.
pub fn check(reader: &Reader<'_, '_>) {
    for node in reader.document.xml.descendants().filter(|node| node.has_attribute("data-live")) {
        let fault = |cause: &str, help: &str| reader.fault(reader.document.fault(node, cause).help(help));
        let Some((_, name)) = holder(node) else { continue };
        if !node.ancestors().any(|node| is_text(&node)) {
            fault("`data-live` means nothing here", "put it on a `<text>` or a `<tspan>`");
            continue;
        }
        let patterns = patterns(reader, node);
        let columns = columns(&patterns);
        let is_column = |name: &String| columns.iter().any(|&column| reader.table.columns[column] == *name);
        if columns.is_empty() && (name.is_none() || patterns.iter().filter(|(_, is_in)| *is_in).count() != 1)
        {
            let help = "put a `{{column}}` in it, or name it and give it a value, as in `<tspan data-live=\"damage\">6</tspan>`";
            fault("this live text has no value that a game could set", help);
        } else if let Some(name) = name.filter(|name| columns.len() > 1 && !is_column(name)) {
            let cause = format!("this live text has several placeholders, and `{name}` is none of them");
            fault(&cause, "write `data-live=\"\"`; a game sets each by the name of its column");
        }
    }
}

impl Source {
    /// That of a text node with this `pattern`, if it is live and has a value.
    pub fn new(reader: &Reader<'_, '_>, node: Node<'_, '_>, pattern: &Pattern) -> Option<Self> {
        let (holder, name) = holder(node).filter(|_| !is_blank(pattern))?;
        let (text, patterns) = (node.ancestors().find(is_text)?, patterns(reader, holder));
        let (columns, is_flowed) = (columns(&patterns), Flow::is_flowed(reader, text));
        if !columns.is_empty() && pattern.columns().next().is_none() {
            return None;
        }
        let part = |part: &Part| match part {
            Part::Text(words) => {
                let words = words.replace(|c: char| c.is_ascii_whitespace(), " ");
                (name.clone().filter(|_| columns.is_empty()).unwrap_or_default(), Part::Text(words))
            }
            &Part::Cell(column) => {
                let own = name.clone().filter(|_| columns.len() == 1);
                (own.unwrap_or_else(|| reader.table.columns[column].clone()), Part::Cell(column))
            }
        };
        let spans = || node.ancestors().skip(1).take_while(|&node| node != text);
        let room =
            match (spans().find_map(|span| reader.length(span, "data-fit")), reader.length(text, "data-fit"))
            {
                (Some(width), _) if patterns.len() == 1 && !is_flowed => Room::Fit(width),
                (Some(width), _) => Room::Slot(width),
                (None, Some(width)) if patterns.len() == 1 && !is_flowed => Room::Fit(width),
                (None, _) if is_flowed => Room::Slot(0.0),
                (None, Some(width)) => Room::Line(width),
                (None, None) => Room::Free,
            };
        let characters =
            node.ancestors().find_map(|node| node.attribute("data-characters")).map(String::from);
        let line_height = line_height(reader, node);
        let (is_literal, place) = (columns.is_empty(), reader.document.fault(holder, "").place);
        Some(Self {
            is_singled_out: holder != text || name.is_some() && columns.len() == 1,
            parts: pattern.trimmed().1.0.iter().map(part).collect(),
            value: Value { parts: Vec::new(), characters, line_height, room, is_literal, place },
        })
    }

    /// Whether it is all of a text that shrinks.
    pub fn fits(&self) -> bool {
        matches!(self.value.room, Room::Fit(_))
    }

    /// Gives a fault its place in the template.
    pub fn at(&self, fault: Fault) -> Fault {
        Fault { place: self.value.place.clone(), ..fault }
    }

    /// Its parts on the card of a row.
    pub fn filled(&self, cells: &[String]) -> Vec<(String, String)> {
        let text = |part: &Part| match part {
            Part::Text(text) => text.clone(),
            &Part::Cell(column) => cells[column].clone(),
        };
        self.parts.iter().map(|(name, part)| (name.clone(), text(part))).collect()
    }

    /// Starts the span of a text with these parts. If they are empty, it holds a hidden digit. `line` is the
    /// alignment and the width of a flowed line that it has to itself.
    pub fn open(&self, parts: Vec<(String, String)>, line: Option<(Align, f32)>, out: &mut String) {
        let is_empty = parts.iter().all(|(_, text)| text.trim().is_empty());
        let line = line.filter(|_| self.value.room == Room::Slot(0.0));
        let room = line.map_or(self.value.room, |(align, width)| Room::Alone(align, width));
        let value = BASE64_STANDARD.encode(hash::encode(&Value { parts, room, ..self.value.clone() }));
        let room = if let Room::Slot(width) = self.value.room { width } else { 0.0 };
        markup::start_tag(out, "tspan", [(LIVE, &*value), (ROOM, &*room.to_string())].into_iter(), "");
        if is_empty {
            out.extend(["<tspan style='visibility:hidden'>", STAND_IN, "</tspan>"]);
        }
    }
}

impl Value {
    fn decode(attribute: &str) -> Option<Self> {
        postcard::from_bytes(&BASE64_STANDARD.decode(attribute).ok()?).ok()
    }

    /// Gives the template's own words the spaces that they were set with. A game drops a space that an empty value
    /// leaves at an end or beside another, so one that showed there becomes a no-break space.
    fn space_as(&mut self, mark: &Mark) {
        const KEPT: &str = "\u{a0}";
        let has_gap = self.parts.iter().any(|(_, text)| text.is_empty());
        for (_, text) in self.parts.iter_mut().filter(|(name, _)| name.is_empty() || self.is_literal) {
            if !mark.keeps_space {
                let mut last = '\0';
                text.retain(|character| (std::mem::replace(&mut last, character), character) != (' ', ' '));
            } else if has_gap {
                *text = text.replace(' ', KEPT);
            }
        }
        let shows = |(_, text): &(String, String)| !text.trim().is_empty();
        let ends = self.parts.iter().position(shows).zip(self.parts.iter().rposition(shows));
        let Some((first, last)) = ends else { return };
        let before = self.parts[..=first].iter_mut().rfind(|(_, text)| text.starts_with(' '));
        if let Some((_, text)) = before.filter(|_| mark.spaces[0]) {
            text.replace_range(..1, KEPT);
        }
        let after = self.parts[last..].iter_mut().find(|(_, text)| text.ends_with(' '));
        if let Some((_, text)) = after.filter(|_| mark.spaces[1]) {
            text.replace_range(text.len() - 1.., KEPT);
        }
    }
}
