//! Part of a template as SVG text with gaps, and filling those from a row.

use std::collections::BTreeSet;
use std::fmt::{Display, Write};

use resvg::tiny_skia::Transform;
use resvg::usvg::Node;

use super::{Tag, Template};
use crate::config::SpriteSettings;
use crate::discover::File;
use crate::import::cards::Slip;
use crate::import::cards::links::Links;
use crate::import::cards::pattern::Condition;
use crate::import::cards::text::{Fit, Flow};
use crate::import::svg::{AbsentFamily, Drawing, Loader, Trouble, geometry, markup};
use crate::job::Context;

/// The most characters of a cell that a card prints. Shaping takes time by the square of this.
const MAX_PRINTED: usize = 4000;

pub enum Op {
    Raw(String),
    Tag(Tag),
    /// A cell in a `<text>`. Its further lines start at `x`, and are `spacing` font sizes apart.
    Cell {
        column: usize,
        x: String,
        spacing: f32,
    },
    /// A cell in a style sheet.
    Css(usize),
    /// Goes on at the op with this index, unless the condition holds.
    Unless(Condition, usize),
    Flow(Box<Flow>),
    /// The start tag of a text that shrinks to a width.
    Fit(Box<Fit>),
    /// The place for what is being measured.
    Hole,
}

/// All that a filled stencil depends on in a row.
#[derive(Clone, Default, PartialEq, Eq)]
pub struct Needs {
    pub columns: BTreeSet<usize>,
    pub conditions: BTreeSet<Condition>,
}

impl Needs {
    /// Equal for rows that fill the stencil alike.
    pub fn key(&self, cells: &[String]) -> String {
        let answers = self.conditions.iter().map(|condition| if condition.holds(cells) { "y" } else { "n" });
        // A table holds no NUL.
        answers.chain(self.columns.iter().flat_map(|&column| ["\0", &cells[column]])).collect()
    }
}

#[derive(Default)]
pub struct Stencil {
    pub ops: Vec<Op>,
    pub needs: Needs,
    /// The columns that it prints, and that must stay on the card.
    pub printed: BTreeSet<usize>,
    pub has_flow: bool,
}

/// A row, and all else that filling takes.
#[derive(Clone, Copy)]
pub struct Filler<'a> {
    pub cx: &'a Context<'a>,
    pub file: &'a File,
    pub template: &'a Template,
    pub cells: &'a [String],
    pub links: &'a Links<'a>,
    pub settings: &'a SpriteSettings<'a>,
}

#[derive(Default)]
pub struct Filled {
    pub text: String,
    /// Links, families and printed text, each with the column that it came from.
    pub origins: Vec<(String, usize)>,
}

impl Filler<'_> {
    pub fn slip(&self, column: Option<usize>, cause: impl Display, help: impl Display) -> Slip {
        Slip { column, fault: self.file.fault(cause).help(help) }
    }

    /// A cell that is to be printed.
    pub fn printed(&self, column: usize, out: &mut Filled) -> Result<&str, Slip> {
        let cell = &self.cells[column];
        if cell.chars().nth(MAX_PRINTED).is_some() {
            let cause = format!("a card cannot print more than {MAX_PRINTED} characters of a cell");
            return Err(self.slip(Some(column), cause, "shorten the text"));
        }
        out.origins.push((cell.clone(), column));
        Ok(cell)
    }

    /// A cell that is to be one value in CSS.
    pub fn css_value(&self, column: usize) -> Result<&str, Slip> {
        let cell = &self.cells[column];
        match cell.contains([';', '{', '}']) || cell.contains("/*") {
            true => Err(self.slip(
                Some(column),
                format!("`{cell}` is not one value of a style"),
                "correct the cell",
            )),
            false => Ok(cell),
        }
    }

    pub fn load(&self, filled: &Filled) -> Result<Drawing, Vec<Slip>> {
        let special = |cx: &Context<'_>, link: &str| self.links.resolve(cx, link);
        let mut loader = Loader::new(self.cx, self.settings.color);
        loader.absent_family = AbsentFamily::Refuse;
        loader.special = Some(&special);
        let slip = |Trouble { fault, about }| {
            let exact = filled.origins.iter().find(|(value, _)| *value == about);
            let origin = exact.or_else(|| filled.origins.iter().find(|(value, _)| value.contains(&about)));
            Slip { column: origin.filter(|_| !about.is_empty()).map(|(_, column)| *column), fault }
        };
        let loaded = loader.excerpt(self.file, self.template.cost, &filled.text);
        loaded.map_err(|troubles| troubles.into_iter().map(slip).collect())
    }
}

impl Stencil {
    /// Fills it in, with `hole` in the place of [`Op::Hole`].
    pub fn fill(&self, filler: &Filler<'_>, hole: &Filled) -> Result<Filled, Vec<Slip>> {
        let mut out = Filled { text: String::new(), origins: hole.origins.clone() };
        let (mut at, mut slips) = (0, Vec::new());
        while let Some(op) = self.ops.get(at) {
            at += 1;
            match op {
                Op::Raw(text) => out.text.push_str(text),
                Op::Hole => out.text.push_str(&hole.text),
                Op::Tag(tag) => slips.extend(tag.write(filler, "", &mut out).err()),
                Op::Cell { column, x, spacing } => match filler.printed(*column, &mut out) {
                    Ok(cell) => lines(&mut out.text, cell, x, *spacing),
                    Err(slip) => slips.push(slip),
                },
                Op::Css(column) => match filler.css_value(*column) {
                    Ok(cell) => markup::escape(&mut out.text, if cell.is_empty() { "inherit" } else { cell }),
                    Err(slip) => slips.push(slip),
                },
                Op::Unless(condition, end) if !condition.holds(filler.cells) => at = *end,
                Op::Unless(..) => {}
                Op::Flow(flow) => slips.extend(flow.write(filler, &mut out).err().into_iter().flatten()),
                Op::Fit(fit) => slips.extend(fit.write(filler, &mut out).err().into_iter().flatten()),
            }
        }
        if slips.is_empty() { Ok(out) } else { Err(slips) }
    }

    pub fn drawing(&self, filler: &Filler<'_>) -> Result<Drawing, Vec<Slip>> {
        let drawing = filler.load(&self.fill(filler, &Filled::default())?)?;
        match self.column_off_the_card(filler, &drawing) {
            None => Ok(drawing),
            column => {
                let help = "shorten it, or let it shrink with `data-fit` or wrap with `shape-inside`";
                Err(vec![filler.slip(column, "the text runs off the card", help)])
            }
        }
    }

    fn column_off_the_card(&self, filler: &Filler<'_>, drawing: &Drawing) -> Option<usize> {
        let (card, mut found) = (drawing.frame(), None);
        geometry::walk(drawing.tree().root(), Transform::identity(), &mut |node, transform| {
            let Node::Text(text) = node else { return };
            let ink = text.flattened().bounding_box().and_then(|ink| ink.transform(transform));
            if ink.is_some_and(|ink| !geometry::is_within(ink, card, card.width() / 1000.0)) {
                let lines =
                    || text.chunks().iter().map(|chunk| chunk.text().trim()).filter(|line| !line.is_empty());
                let shows = |cell: &str| {
                    !cell.is_empty() && lines().any(|line| line.contains(cell) || cell.contains(line))
                };
                found = found.or(self.printed.iter().copied().find(|&column| shows(&filler.cells[column])));
            }
        });
        found
    }
}

/// Writes a cell into a `<text>` with its spaces and line breaks, which SVG would collapse.
fn lines(out: &mut String, cell: &str, x: &str, spacing: f32) {
    if !cell.contains(['\n', '\t']) && !cell.contains("  ") {
        return markup::escape(out, cell);
    }
    let mut last = 0;
    for (index, line) in cell.split('\n').enumerate().filter(|(_, line)| !line.is_empty()) {
        out.push_str("<tspan xml:space=\"preserve\"");
        if index > 0 {
            markup::attribute(out, "x", x);
            let _ = write!(out, " dy=\"{}em\"", (index - last) as f32 * spacing);
        }
        out.push('>');
        markup::escape(out, line);
        markup::end_tag(out, "tspan");
        last = index;
    }
}
