//! A start tag whose attributes hold placeholders.

use std::borrow::Cow;
use std::collections::BTreeMap;
use std::path::Path;
use std::str::FromStr;

use percent_encoding::percent_decode_str;
use roxmltree::Node;

use super::{Filled, Filler, Reader};
use crate::discover::join;
use crate::faults::nearby;
use crate::formats::svg::css::{syntax, values};
use crate::formats::svg::markup;
use crate::formats::template::CellFault;
use crate::formats::template::pattern::{Part, Pattern, with_braces};

/// What to do about a cell that would name the file of an element.
const CELL_HELP: &str = "name the file in the template, as in `icons.svg#{{column}}`, and put the id alone \
                         in the cell; or draw all of a file with `<image>`";

#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Tag {
    pub name: String,
    attributes: Vec<(String, Pattern)>,
    /// The declarations of its `style`.
    style: Vec<(String, Pattern)>,
    /// The places of those that are important.
    important: Vec<usize>,
    /// Declarations that win over those, each with its `;`.
    pub forced: String,
}

impl Tag {
    /// The tag of `node`, with the attributes that `keep` gives a value for.
    pub fn new<'n>(
        reader: &Reader<'_, '_>,
        node: Node<'n, '_>,
        keep: impl Fn(&str, &'n str) -> Option<&'n str>,
    ) -> Self {
        let forced = reader.forced(node);
        let mut tag = Self { name: markup::tag(node).into(), forced, ..Self::default() };
        let parse =
            |(name, value): (&str, &str)| (name.to_owned(), reader.pattern(node, &with_braces(value)));
        for (name, value) in
            markup::attributes(node).filter(|(name, _)| !matches!(*name, "data-if" | "data-box"))
        {
            match keep(name, value) {
                Some(style) if name == "style" => {
                    for found in syntax::declarations(style) {
                        tag.important.extend(found.important.then_some(tag.style.len()));
                        tag.style.push(parse((found.name, found.value)));
                    }
                }
                Some(value) => tag.attributes.push(parse((name, value))),
                None => {}
            }
        }
        tag
    }

    /// A `<g>` with this id.
    pub fn group(id: Pattern) -> Self {
        Self { name: "g".into(), attributes: vec![("id".into(), id)], ..Self::default() }
    }

    /// The same tag, with one more attribute.
    pub fn with(mut self, name: &str, value: f32) -> Self {
        self.attributes.push((name.into(), Pattern(vec![Part::Text(value.to_string())])));
        self
    }

    /// The same tag, with one more declaration.
    pub fn styled(mut self, name: &str, value: Pattern) -> Self {
        self.style.push((name.into(), value));
        self
    }

    /// One declaration of a style sheet, to be held to the rules of a `style` attribute.
    pub fn declaration(name: &str, value: Pattern) -> Self {
        Self { name: "style".into(), ..Self::default() }.styled(name, value)
    }

    /// Whether it has no attributes.
    pub fn is_bare(&self) -> bool {
        self.attributes.is_empty() && self.style.is_empty() && self.forced.is_empty()
    }

    pub fn columns(&self) -> impl Iterator<Item = usize> {
        self.attributes.iter().chain(&self.style).flat_map(|(_, pattern)| pattern.columns())
    }

    /// Writes the tag, with `transform` applied before its own.
    pub fn write(&self, filler: &Filler<'_>, transform: &str, out: &mut Filled) -> Result<(), CellFault> {
        let mut attributes = Vec::with_capacity(self.attributes.len() + 2);
        for (name, pattern) in &self.attributes {
            attributes.extend(self.value(filler, name, pattern, out)?.map(|value| (name.as_str(), value)));
        }
        match attributes.iter_mut().find(|(name, _)| *name == "transform") {
            Some((_, own)) => own.extend([" ", transform]),
            None if !transform.is_empty() => attributes.push(("transform", transform.into())),
            None => {}
        }
        let style = self.style(filler, out)?;
        let attributes =
            attributes.iter().map(|(name, value)| (*name, value.as_str())).chain([("style", &*style)]);
        markup::start_tag(&mut out.text, &self.name, attributes, &self.forced);
        Ok(())
    }

    /// Its declarations, filled in and checked.
    pub fn style(&self, filler: &Filler<'_>, out: &mut Filled) -> Result<String, CellFault> {
        let mut style = String::new();
        for (index, (name, pattern)) in self.style.iter().enumerate() {
            pattern.columns().try_for_each(|column| filler.css_value(column).map(drop))?;
            if let Some(value) = self.value(filler, name, pattern, out)?.filter(|value| !value.is_empty()) {
                if name == "transform"
                    && !value.contains("var(")
                    && values::is_valid(name, &value) == Some(false)
                    && let Some(column) = pattern.columns().next()
                {
                    let cause = format!("`{value}` lacks the units that a `transform` in a style needs");
                    return Err(filler.cell_fault(
                        Some(column),
                        cause,
                        "write `deg` or `px`, or use the attribute",
                    ));
                }
                style.extend([
                    name.as_str(),
                    ":",
                    &value,
                    if self.important.contains(&index) { "!important;" } else { ";" },
                ]);
            }
        }
        Ok(style)
    }

    /// An attribute's value; `None` if its cells are all empty, and it is to be left out.
    fn value(
        &self,
        filler: &Filler<'_>,
        name: &str,
        pattern: &Pattern,
        out: &mut Filled,
    ) -> Result<Option<String>, CellFault> {
        let cells = cells(filler, name, pattern)?;
        let value = pattern.fill_with(|column| &cells[&column]);
        let Some(column) = pattern.columns().find(|&column| !filler.cells[column].is_empty()) else {
            return Ok((pattern.columns().next().is_none() || name == "class").then_some(value));
        };
        let names_file = matches!(pattern.0.first(), Some(Part::Text(text)) if text.contains('#'));
        let has_own_resolver = name == "href" && self.name == "feImage";
        if markup::refers(&self.name, name)
            && !has_own_resolver
            && !names_file
            && let Some(link) = markup::targets(name, &value).find(|target| !target.starts_with('#'))
        {
            let cause = format!(
                "`{link:.80}` is outside the template, and a cell cannot choose the file of an element"
            );
            return Err(filler.cell_fault(Some(column), cause, CELL_HELP));
        }
        if let Err(kind) = check(name, &value) {
            // A cell is at fault if the value is still wrong with a sound number for each of the others.
            let alone =
                |own: usize| pattern.fill_with(|column| if column == own { &cells[&own] } else { "1" });
            let wrong = pattern.columns().find(|&own| check(name, &alone(own)).is_err());
            let wrong = wrong.or(pattern.columns().find(|column| cells[column].is_empty())).unwrap_or(column);
            let cause = format!("`{value}` is not {kind}, which the `{name}` of a `<{}>` must be", self.name);
            let help = if cells[&wrong].is_empty() { "fill in the cell" } else { "correct the cell" };
            return Err(filler.cell_fault(Some(wrong), cause, help));
        }
        if let Some(empty) = gap(pattern, filler.cells).filter(|_| name.ends_with("ransform")) {
            let cause = format!("the cell is empty, so the next number would take its place in `{value}`");
            return Err(filler.cell_fault(Some(empty), cause, "fill in the cell"));
        }
        let ids = || markup::targets(name, &value).filter_map(|target| target.strip_prefix('#'));
        if ids().next().is_some()
            && !pattern.0.iter().any(|part| matches!(part, Part::Text(text) if text.contains('#')))
        {
            let help =
                "put the id alone in the cell, and `#{{column}}` or `url(#{{column}})` in the template";
            return Err(filler.cell_fault(
                Some(column),
                format!("`{value}` is a reference, and cells are text"),
                help,
            ));
        }
        let known = &filler.template.ids;
        if let Some(id) = ids().find(|id| known.binary_search_by(|known| known.as_str().cmp(id)).is_err()) {
            let cell_fault =
                filler.cell_fault(Some(column), format!("no element has the id `{id}`"), "correct the cell");
            let nearby = nearby(known, |known| **known < *id).iter().map(String::as_str);
            return Err(CellFault { fault: cell_fault.fault.suggest(id, nearby), ..cell_fault });
        }
        if name == "href" && strays(filler, pattern, &value) {
            out.strays.push(value.clone());
        }
        if matches!(name, "href" | "font-family" | "font") || value.contains("url(") {
            out.origins.push((value.clone(), column));
        }
        Ok(Some(value))
    }
}

/// The cells of a pattern, with their numbers as SVG writes them.
fn cells<'a>(
    filler: &'a Filler<'_>,
    name: &str,
    pattern: &Pattern,
) -> Result<BTreeMap<usize, Cow<'a, str>>, CellFault> {
    let text = |at: Option<usize>| match at.and_then(|at| pattern.0.get(at)) {
        Some(Part::Text(text)) => text.trim(),
        Some(Part::Cell(_)) => ",",
        None => "",
    };
    let mut cells = BTreeMap::new();
    for (at, part) in pattern.0.iter().enumerate() {
        let &Part::Cell(column) = part else { continue };
        let (before, after) = (text(at.checked_sub(1)), text(Some(at + 1)));
        let takes_two = match name {
            "points" | "stroke-dasharray" => pattern.0.len() == 1,
            "d" => before.ends_with(['M', 'm', 'L', 'l']) && pattern.columns().count() == 1,
            _ => before.ends_with("translate(") && after.starts_with(')'),
        };
        let is_name = matches!(name, "href" | "id" | "class") || text(Some(0)).starts_with("url(");
        let cell =
            if is_name { filler.cells[column].as_str().into() } else { filler.numeric(column, takes_two)? };
        cells.insert(column, cell);
    }
    Ok(cells)
}

/// The first empty cell that has a number after it in the same brackets.
fn gap(pattern: &Pattern, cells: &[String]) -> Option<usize> {
    pattern.columns().filter(|&column| cells[column].is_empty()).find(|&empty| {
        let marked = pattern.fill_with(|column| if column == empty { "\0" } else { &cells[column] });
        marked.split(')').filter_map(|call| call.split_once('\0')).any(|(before, after)| {
            before.contains('(')
                && after.starts_with([' ', ','])
                && after.contains(|c: char| c.is_ascii_digit())
        })
    })
}

/// Whether `link` leads out of the folder that its `pattern` names before the first cell.
fn strays(filler: &Filler<'_>, pattern: &Pattern, link: &str) -> bool {
    let (folder, base) = (&filler.cx.content().folder, filler.file.folder());
    let start = if let Some(Part::Text(text)) = pattern.0.first() { text.as_str() } else { "" };
    let art =
        join(base, &percent_decode_str(&start[..start.rfind(['/', '\\']).unwrap_or(0)]).decode_utf8_lossy());
    folder.find(base, link, |_| ()).is_ok_and(|file| !Path::new(&file.path).starts_with(art))
}

/// usvg takes a value that it cannot read as absent, which would leave a misspelt colour black.
/// The error is what `value` should have been.
fn check(name: &str, value: &str) -> Result<(), &'static str> {
    const NUMBERS: &[&str] =
        &["x", "y", "cx", "cy", "r", "rx", "ry", "x1", "y1", "x2", "y2", "offset", "font-size"];
    let (sound, kind) = match name {
        "fill" | "stroke" | "color" | "stop-color" | "flood-color" => {
            (values::is_valid(name, value) == Some(true), "a colour")
        }
        "transform" => (
            svgtypes::Transform::from_str(value).is_ok() || values::is_valid(name, value) == Some(true),
            "a transform",
        ),
        _ if NUMBERS.contains(&name)
            || ["width", "height", "opacity"].iter().any(|end| name.ends_with(end)) =>
        {
            (
                value.split_whitespace().all(|part| svgtypes::Length::from_str(part).is_ok()),
                "a number such as 2.5",
            )
        }
        _ => (true, ""),
    };
    if sound || value.contains("var(") || matches!(value, "inherit" | "currentColor" | "normal") {
        Ok(())
    } else {
        Err(kind)
    }
}
