//! The limits that SVG text is held to before it is parsed, since parsing past them is what takes long.

use rustc_hash::FxHashMap;

use super::{document, survey};
use crate::discover::File;
use crate::faults::Fault;
use crate::limits::{SVG_ATTRIBUTES, SVG_ELEMENTS, SVG_ENTITIES, SVG_LEN};

/// How deep roxmltree follows entities that name others.
const ENTITY_DEPTH: usize = 10;

/// A bound on the tags, or the texts, of a file within the limit: an element has two, and comments some.
pub const MOST_TAGS: usize = 4 * SVG_ELEMENTS;

pub fn check(file: &File, text: &str) -> Result<(), Fault> {
    let entities = entities(text);
    if entities.len() > SVG_ENTITIES {
        let fault = file.fault(format!("declares more than {SVG_ENTITIES} entities"));
        return Err(fault.help("export it with style attributes, and not entity references"));
    }
    if text.len() > SVG_LEN || !entities.is_empty() && expanded_len(text, &entities) > SVG_LEN {
        return Err(document::too_long(file));
    }
    for (index, (start, tag)) in tags(text).enumerate() {
        if index > MOST_TAGS {
            return Err(survey::too_many(file));
        }
        if tag.len() > 4 * SVG_ATTRIBUTES && values(tag).nth(SVG_ATTRIBUTES).is_some() {
            let fault = file.fault(format!("an element has more than {SVG_ATTRIBUTES} attributes"));
            let line = text[..start].split('\n').count();
            return Err(fault.at(format!("line {line}")).help("export it as plain SVG"));
        }
    }
    Ok(())
}

/// What follows each `<` up to the next, and where that starts.
fn tags(text: &str) -> impl Iterator<Item = (usize, &str)> {
    text.split('<').scan(0, |next, tag| Some((std::mem::replace(next, *next + tag.len() + 1), tag)))
}

/// The quoted values of a start tag.
fn values(tag: &str) -> impl Iterator<Item = &str> {
    let mut rest = if tag.starts_with(['!', '?']) { "" } else { tag };
    std::iter::from_fn(move || {
        let mut from_quote = rest[rest.find(['"', '\'', '>'])?..].chars();
        let quote = from_quote.next().filter(|&quote| quote != '>')?;
        let value;
        (value, rest) = from_quote.as_str().split_once(quote)?;
        Some(value)
    })
}

/// The name and the value of each entity that `text` declares, up to one past the limit.
fn entities(text: &str) -> Vec<(&str, &str)> {
    let declarations =
        text.contains("<!ENTITY").then(|| text.match_indices("<!ENTITY")).into_iter().flatten();
    let declarations = declarations.filter_map(|(at, keyword)| {
        let rest = &text[at + keyword.len()..];
        let (name, quoted) = rest.split_at(rest.find(['"', '\'', '<'])?);
        Some((name.trim().trim_start_matches('%').trim_start(), quoted[1..].split(&quoted[..1]).next()?))
    });
    declarations.take(SVG_ENTITIES + 1).collect()
}

/// A bound on the length of `text` with its `entities` written out.
fn expanded_len(text: &str, entities: &[(&str, &str)]) -> usize {
    let measure = |text: &str, lengths: &FxHashMap<&str, usize>| {
        let names = text.split('&').skip(1).filter_map(|rest| Some(rest.split_once(';')?.0));
        names.filter_map(|name| lengths.get(name)).fold(text.len(), |sum, &len| sum.saturating_add(len))
    };
    // An entity may name one that is declared after it, so each round goes one level deeper.
    let mut lengths = FxHashMap::default();
    for _ in 0..ENTITY_DEPTH {
        lengths = entities.iter().rev().map(|&(name, value)| (name, measure(value, &lengths))).collect();
    }
    measure(text, &lengths)
}
