//! Cuts one file into a sprite for each element whose id matches.

use rayon::prelude::*;
use resvg::tiny_skia::Rect;
use roxmltree::Node;
use rustc_hash::FxHashMap;

use super::excerpt::{Excerpt, Role, Writer};
use super::{Document, Drawing, Loader, borrow, cascade, markup};
use crate::config::Globs;
use crate::discover::{File, nfc};
use crate::faults::Fault;
use crate::job::Context;
use crate::limits;

/// Gives `add` the picture of each element that matches, with its name.
pub fn cut(
    cx: &Context<'_>,
    file: &File,
    patterns: &Globs,
    color: Option<[u8; 4]>,
    add: impl Fn(&str, &Drawing) -> Result<(), Fault> + Sync,
) -> Result<(), Fault> {
    let text = super::read(cx, file)?;
    let original = text.parse(cx, file)?;
    let loader = Loader::new(cx, color);
    let mut cost = loader.survey(&original)?;

    let named = named(&original);
    for pattern in
        patterns.idle(named.iter().map(|(name, _)| name.as_str())).iter().take(limits::FAULTS_OF_A_KIND)
    {
        cx.fault(unmatched(file, pattern, named.iter().map(|(name, _)| name.as_str())));
    }
    let mut chosen = outermost(named, patterns);
    check_repeats(cx, &original, &chosen)?;

    // Selectors are matched here, where each element still has its siblings and its parents.
    let (flat_text, flat);
    let mut document = &original;
    if !original.css.is_empty() || cascade::has_variables(&original.xml, "") {
        flat_text = cascade::flatten(cx, file, &original.xml, &original.css)?;
        flat = Document::parse(cx, file, &flat_text)?;
        cost = flat.survey_flat(cx)?;
        document = &flat;
        chosen = outermost(self::named(document), patterns);
    }

    let lookup =
        |target: &str| target.strip_prefix('#').and_then(|id| document.by_id(id)).into_iter().collect();
    let sprite = |name: &str, node| {
        let mut shown = Shown(String::new());
        Excerpt::new(document, &[node], Role::Target, &[], &lookup).write(&mut shown);
        let mut drawing =
            loader.excerpt(file, cost, &shown.0).map_err(|troubles| loader.report(&original, troubles))?;
        // An element that draws nothing keeps its name, as one clear pixel.
        let frame = drawing.bounds().filter(|area| area.width() > 0.0 && area.height() > 0.0);
        drawing.reframe(frame.or(Rect::from_xywh(0.0, 0.0, 1.0, 1.0)).unwrap_or(drawing.frame()));
        add(name, &drawing)
    };
    chosen.par_iter().filter_map(|(name, node)| sprite(name, *node).err()).for_each(|fault| cx.fault(fault));
    Ok(())
}

/// An element, with the name of its sprite.
type Named<'a, 't> = (String, Node<'a, 't>);

fn named<'a, 't>(document: &'a Document<'t>) -> Vec<Named<'a, 't>> {
    let elements = document.xml.root_element().descendants().skip(1);
    let drawable = elements.filter(|&node| markup::is_graphic(node) || markup::tag(node) == "symbol");
    drawable
        .filter_map(|node| {
            Some((name(node.attribute("id").filter(|id| !id.starts_with(borrow::PREFIX))?), node))
        })
        .collect()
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

/// Writes an excerpt so that its target shows, even from inside definitions or hidden layers.
struct Shown(String);

impl Writer for Shown {
    fn out(&mut self) -> &mut String {
        &mut self.0
    }

    fn element(&mut self, node: Node<'_, '_>, role: Role, children: &mut dyn FnMut(&mut Self)) {
        const SHOW: &str =
            "display:inline!important;visibility:visible!important;background-color:none!important;";
        let on_show = matches!(role, Role::Target | Role::Around);
        let view_box = node.attribute("viewBox").and_then(|text| text.parse::<svgtypes::ViewBox>().ok());
        let symbol = view_box.filter(|_| role == Role::Target && markup::tag(node) == "symbol");
        let is_group = on_show
            && symbol.is_none()
            && (!markup::is_graphic(node) || markup::tag(node) == "switch" && role == Role::Around);
        let tag = if is_group { "g" } else { markup::tag(node) };
        markup::start_tag(&mut self.0, tag, markup::attributes(node), if on_show { SHOW } else { "" });
        children(self);
        markup::end_tag(&mut self.0, tag);
        // A symbol is as large as it says, and not as its shapes are.
        if let Some(view_box) = symbol {
            let side = |name, own: f64| {
                node.attribute(name).filter(|side| !side.contains('%')).map_or(own.to_string(), Into::into)
            };
            let (width, height) = (side("width", view_box.w), side("height", view_box.h));
            let link = format!("#{}", node.attribute("id").unwrap_or_default());
            for (tag, extra) in
                [("use", ("href", link.as_str())), ("rect", ("style", "fill:none;stroke:none"))]
            {
                markup::start_tag(
                    &mut self.0,
                    tag,
                    [("width", &*width), ("height", &*height), extra].into_iter(),
                    "",
                );
                markup::end_tag(&mut self.0, tag);
            }
        }
    }
}
