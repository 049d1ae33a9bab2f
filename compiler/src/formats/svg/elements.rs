//! Cuts one file into a sprite for each element whose id matches.

use rayon::prelude::*;
use roxmltree::Node;
use rustc_hash::FxHashMap;

use super::{Document, Drawing, Loader, markup};
use crate::config::{Globs, Reading};
use crate::discover::{File, nfc};
use crate::faults::Fault;
use crate::job::Context;
use crate::limits;

/// Gives `add` the picture of each element that matches, with its name.
pub fn cut(
    cx: &Context<'_>,
    file: &File,
    patterns: &Globs,
    reading: Reading,
    add: impl Fn(&str, &Drawing) -> Result<(), Fault> + Sync,
) -> Result<(), Fault> {
    let text = super::read(cx, file)?;
    let document = Document::parse(cx, &file.path, &text)?;
    let named = named(&document);
    for pattern in
        patterns.idle(named.iter().map(|(name, _)| name.as_str())).iter().take(limits::FAULTS_OF_A_KIND)
    {
        cx.fault(unmatched(file, pattern, named.iter().map(|(name, _)| name.as_str())));
    }
    let chosen = outermost(named, patterns);
    check_repeats(cx, &document, &chosen)?;
    let sprite = |name: &str, node| {
        let loader = Loader::new(cx, reading);
        add(
            name,
            &loader.drawing(&document, Some(node)).map_err(|troubles| loader.report(&document, troubles))?,
        )
    };
    chosen.par_iter().filter_map(|(name, node)| sprite(name, *node).err()).for_each(|fault| cx.fault(fault));
    Ok(())
}

/// An element, with the name of its sprite.
type Named<'a, 't> = (String, Node<'a, 't>);

fn named<'a, 't>(document: &'a Document<'t>) -> Vec<Named<'a, 't>> {
    let elements = document.xml.root_element().descendants().skip(1);
    let drawable = elements.filter(|&node| markup::is_graphic(node) || markup::tag(node) == "symbol");
    drawable.filter_map(|node| Some((name(node.attribute("id")?), node))).collect()
}

fn outermost<'a, 't>(named: Vec<Named<'a, 't>>, patterns: &Globs) -> Vec<Named<'a, 't>> {
    let mut chosen: Vec<Named<'a, 't>> = Vec::new();
    for found in named.into_iter().filter(|(name, _)| patterns.matches(name)) {
        if chosen.last().is_none_or(|(_, outer)| !found.1.ancestors().any(|ancestor| ancestor == *outer)) {
            chosen.push(found);
        }
    }
    chosen
}

/// Refuses elements that would make sprites of one name.
fn check_repeats(cx: &Context<'_>, document: &Document<'_>, chosen: &[Named<'_, '_>]) -> Result<(), Fault> {
    let mut firsts = FxHashMap::default();
    let repeats = chosen.iter().filter_map(|(name, node)| {
        let first = *firsts.entry(name).or_insert(*node);
        (first != *node).then(|| {
            let cause = format!("the id `{name}` is also that of the element at {}", document.place(first));
            document.fault(*node, cause).help("give each element that becomes a sprite an id of its own")
        })
    });
    let mut faults = repeats.take(limits::FAULTS_OF_A_KIND);
    let Some(first) = faults.next() else { return Ok(()) };
    faults.for_each(|fault| cx.fault(fault));
    Err(first)
}

/// An id as its artist typed it: Illustrator saves `club_1` as `club_x5F_1`.
fn name(id: &str) -> String {
    let mut parts = id.split("_x");
    let mut name = parts.next().unwrap_or_default().to_owned();
    for part in parts {
        let code =
            part.get(..2).filter(|code| code.bytes().all(|digit| matches!(digit, b'0'..=b'9' | b'A'..=b'F')));
        let escaped = code
            .and_then(|code| u8::from_str_radix(code, 16).ok())
            .filter(|byte| (0x20..0x7f).contains(byte));
        match escaped.zip(part.get(2..).and_then(|rest| rest.strip_prefix('_'))) {
            Some((byte, rest)) if !byte.is_ascii_alphanumeric() || name.is_empty() => {
                name.push(char::from(byte));
                name.push_str(rest);
            }
            _ => name.extend(["_x", part]),
        }
    }
    nfc(&name).into_owned()
}

fn unmatched<'a>(file: &File, pattern: &str, ids: impl Iterator<Item = &'a str>) -> Fault {
    let mut near: Vec<String> = ids.map(str::to_owned).collect();
    let some = near.iter().take(8).map(|id| format!("`{id}`")).collect::<Vec<_>>().join(", ");
    if pattern.contains('*') {
        // Patterns that would match: an id with a star before or after one of its separators.
        let starred = |id: &String| {
            let cuts = id.match_indices(['_', '-', '.', ' ']);
            cuts.flat_map(|(at, _)| [format!("{}*", &id[..=at]), format!("*{}", &id[at..])])
                .collect::<Vec<_>>()
        };
        let patterns: Vec<String> = near.iter().flat_map(starred).collect();
        near.extend(patterns);
    }
    let help =
        if some.is_empty() { "give its elements ids".into() } else { format!("its first ids are {some}") };
    let fault = file.fault(format!("`{pattern}`, in `elements`, matches no id")).help(help);
    fault.suggest(pattern, near.iter().map(String::as_str))
}
