//! Part of a template as SVG text with gaps, and filling those from a row.

use std::borrow::Cow;
use std::cmp::Reverse;
use std::collections::BTreeSet;
use std::fmt::{Display, Write};

use super::cut::{self, Cut};
use super::{Tag, Template};
use crate::config::SpriteSettings;
use crate::discover::File;
use crate::formats;
use crate::formats::cell::{self, Mark};
use crate::formats::svg::text::flow::LineHeight;
use crate::formats::svg::{AbsentFamily, Drawing, DrawingFault, Loader, markup, placeholder};
use crate::formats::template::CellFault;
use crate::formats::template::Links;
use crate::formats::template::condition::Condition;
use crate::formats::template::live::Source;
use crate::formats::template::pattern::Pattern;
use crate::formats::template::text::{Fit, Flow};
use crate::job::Context;
use crate::limits::PRINTED;
use crate::picture::Picture;
use crate::store::Remark;

pub enum Op {
    Raw(String),
    Tag(Tag),
    /// A cell in a `<text>`. Its further lines start at `x`, and are `spacing` apart.
    Cell {
        column: usize,
        x: Pattern,
        spacing: LineHeight,
        may_spill: bool,
    },
    /// Notes that a cell is set on a `<textPath>` that is sure to be displayed.
    OnPath(usize),
    /// A cell in a style sheet.
    Css(usize),
    /// A declaration of a style sheet, whose cells must suit its property. It writes nothing.
    Check(Tag),
    /// Goes on at the op with this index, unless the condition holds.
    Unless(Condition, usize),
    Flow {
        flow: Box<Flow>,
        may_spill: bool,
    },
    /// The start tag of a text that shrinks to a width.
    Fit(Box<Fit>),
    /// The start tag of a span of live text.
    Live(Source),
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
    pub fn key(&self, cells: &[String], values: &[Option<f64>], marks: &[Mark]) -> String {
        let answers =
            self.conditions.iter().flat_map(|condition| match condition.holds(cells, values, marks) {
                Ok(holds) => [if holds { "y" } else { "n" }, ""],
                Err(column) => [&cells[column], "\0"],
            });
        // A table holds no NUL.
        answers.chain(self.columns.iter().flat_map(|&column| ["\0", &cells[column]])).collect()
    }
}

#[derive(Default)]
pub struct Stencil {
    pub ops: Vec<Op>,
    pub needs: Needs,
    /// The columns that it prints, and that must not be cut off.
    pub printed: BTreeSet<usize>,
    pub has_flow: bool,
    pub has_live: bool,
}

/// A row, and all else that filling takes.
#[derive(Clone, Copy)]
pub struct Filler<'a> {
    pub cx: &'a Context<'a>,
    pub file: &'a File,
    pub template: &'a Template,
    pub cells: &'a [String],
    pub values: &'a [Option<f64>],
    pub links: &'a dyn Links,
    pub settings: &'a SpriteSettings<'a>,
    /// A column that is not printed, to find out which texts it is in.
    pub muted: Option<usize>,
    /// Whether live text is left for a game to draw.
    pub hides_live: bool,
    /// In a draft, the columns whose text does not fit, and is marked; `None` is the template's own text.
    pub misfits: &'a [Option<usize>],
}

#[derive(Default)]
pub struct Filled {
    pub text: String,
    /// Links, families and printed text, each with the column that it came from.
    pub origins: Vec<(String, usize)>,
    /// The files that cells have chosen outside the folder which the template takes its art from.
    pub strays: Vec<String>,
    /// The column of an [`Op::OnPath`] whose cell is not empty.
    on_path: Option<usize>,
}

impl Filler<'_> {
    pub fn cell_fault(&self, column: Option<usize>, cause: impl Display, help: impl Display) -> CellFault {
        CellFault { column, fault: self.file.fault(cause).help(help), is_misfit: false }
    }

    /// The fault of text that does not fit.
    pub fn misfit(&self, column: Option<usize>, cause: impl Display, help: &str) -> Vec<CellFault> {
        vec![CellFault { is_misfit: true, ..self.cell_fault(column, cause, help) }]
    }

    /// Says that a text is set at this part of its size, if it has the cell of a `column`.
    pub fn shrunk(&self, column: Option<usize>, scale: f32) {
        if column.is_some() && scale < 1.0 {
            self.cx.remark(Remark::Shrunk((scale * 100.0) as u8));
        }
    }

    /// Writes an element round what `inside` writes, if that is to be marked.
    fn flag<T>(
        &self,
        name: &str,
        is_misfit: bool,
        out: &mut Filled,
        inside: impl FnOnce(&mut Filled) -> T,
    ) -> T {
        if !is_misfit {
            return inside(out);
        }
        _ = write!(out.text, "<{name} {}=''>", placeholder::FLAG);
        let value = inside(out);
        markup::end_tag(&mut out.text, name);
        value
    }

    /// A cell that is to be printed.
    pub fn printed(&self, column: usize, out: &mut Filled) -> Result<&str, CellFault> {
        if self.muted == Some(column) {
            return Ok("");
        }
        let cell = &self.cells[column];
        if cell.chars().nth(PRINTED).is_some() {
            let cause = format!("a card cannot print more than {PRINTED} characters of a cell");
            return Err(self.cell_fault(Some(column), cause, "shorten the text"));
        }
        out.origins.push((cell.clone(), column));
        Ok(cell)
    }

    /// Whether the row meets all of `conditions`.
    pub fn meets<'c>(&self, conditions: impl IntoIterator<Item = &'c Condition>) -> Result<bool, CellFault> {
        let marks = &self.template.marks;
        let mut answers =
            conditions.into_iter().map(|condition| condition.holds(self.cells, self.values, marks));
        answers.find(|answer| *answer != Ok(true)).unwrap_or(Ok(true)).map_err(|column| {
            let cell = &self.cells[column];
            if cell::is_error(cell) {
                return self.cell_fault(
                    Some(column),
                    format!("a `data-if` tests `{cell:.80}`"),
                    "correct its formula",
                );
            }
            let guard = "correct the cell, or rule it out first, as in `cost != X and cost > 2`";
            let cause = format!("a `data-if` compares `{cell:.80}`, which is not plainly a number");
            self.cell_fault(
                Some(column),
                cause,
                if cell::has_mark(cell) { marks[column].help() } else { guard },
            )
        })
    }

    /// A cell for a place where SVG takes numbers. If `takes_two`, `1,5` could be a pair of them there.
    pub fn numeric(&self, column: usize, takes_two: bool) -> Result<Cow<'_, str>, CellFault> {
        let (cell, mark) = (&self.cells[column], self.template.marks[column]);
        let plain = match (cell::has_decimal_comma(cell), mark == Mark::Point, takes_two) {
            (true, true, true) => Some(cell.into()),
            (true, true, false) | (true, false, true) => None,
            _ => mark.plain(cell),
        };
        let cause = || format!("`{cell}` is not a number that can be read in only one way");
        plain.ok_or_else(|| {
            self.cell_fault(Some(column), cause(), if takes_two { Mark::Point } else { mark }.help())
        })
    }

    /// A cell that is to be one value in CSS.
    pub fn css_value(&self, column: usize) -> Result<&str, CellFault> {
        let cell = &self.cells[column];
        match cell.contains([';', '{', '}']) || cell.contains("/*") {
            true => Err(self.cell_fault(
                Some(column),
                format!("`{cell}` is not one value of a style"),
                "correct the cell",
            )),
            false => Ok(cell),
        }
    }

    /// As [`Self::load_with`], without the page's bleed.
    fn card(&self, filled: &Filled, draws_placeholders: bool) -> Result<Drawing, Vec<CellFault>> {
        let mut drawing = self.load_with(filled, draws_placeholders)?;
        drawing.reframe(
            self.template
                .page
                .card(drawing.size())
                .map_err(|(cause, help)| vec![self.cell_fault(None, cause, help)])?,
        );
        Ok(drawing)
    }

    /// Loads what is to be measured.
    pub fn load(&self, filled: &Filled) -> Result<Drawing, Vec<CellFault>> {
        self.load_with(filled, false)
    }

    fn load_with(&self, filled: &Filled, draws_placeholders: bool) -> Result<Drawing, Vec<CellFault>> {
        let special = |cx: &Context<'_>, link: &str| {
            let stray = |cx: &Context<'_>| {
                let file = cx.link(&self.file.path, self.file.folder(), link)?;
                formats::picture(cx, file, self.settings.reading())
                    .map(|art| formats::svg::linked(cx, file, art).into())
            };
            let is_stray = filled.strays.iter().any(|stray| stray == link);
            self.links.resolve(cx, link).or_else(|| is_stray.then(|| cx.aside(stray)))
        };
        let mut loader = Loader::new(self.cx, self.settings.reading());
        loader.absent_family = AbsentFamily::Refuse;
        loader.special = Some(&special);
        loader.hides_live = self.hides_live;
        loader.draws_placeholders = draws_placeholders;
        let cell_fault = |DrawingFault { fault, about }| {
            let exact = filled.origins.iter().find(|(value, _)| *value == about);
            let origin = exact.or_else(|| filled.origins.iter().find(|(value, _)| value.contains(&about)));
            CellFault {
                column: origin.filter(|_| !about.is_empty()).map(|(_, column)| *column),
                fault,
                is_misfit: false,
            }
        };
        let loaded = loader.excerpt(self.file, &filled.text);
        loaded.map_err(|troubles| troubles.into_iter().map(cell_fault).collect())
    }
}

impl Stencil {
    /// Fills it in, with `hole` in the place of [`Op::Hole`].
    pub fn fill(&self, filler: &Filler<'_>, hole: &Filled) -> Result<Filled, Vec<CellFault>> {
        let mut out = Filled { origins: hole.origins.clone(), ..Filled::default() };
        let (mut at, mut cell_faults) = (0, Vec::new());
        let unmuted = Filler { muted: None, ..*filler };
        let printer = |may_spill: bool| if may_spill { unmuted } else { *filler };
        while let Some(op) = self.ops.get(at) {
            at += 1;
            match op {
                Op::Raw(text) => out.text.push_str(text),
                Op::Hole => out.text.push_str(&hole.text),
                Op::Tag(tag) => cell_faults.extend(tag.write(filler, "", &mut out).err()),
                Op::Cell { column, x, spacing, may_spill } => {
                    match printer(*may_spill).printed(*column, &mut out) {
                        Ok(cell) => {
                            let is_misfit = filler.misfits.contains(&Some(*column));
                            filler.flag("tspan", is_misfit, &mut out, |out| {
                                // The text's own tag refuses any comma that is not a decimal one.
                                lines(&mut out.text, cell, &x.fill(filler.cells).replace(',', "."), *spacing)
                            });
                        }
                        Err(cell_fault) => cell_faults.push(cell_fault),
                    }
                }
                Op::Live(source) => source.open(source.filled(filler.cells), None, &mut out.text),
                Op::OnPath(column) if filler.cells[*column].is_empty() => {}
                Op::OnPath(column) => out.on_path = Some(*column),
                Op::Css(column) => {
                    match filler.css_value(*column).and_then(|_| filler.numeric(*column, false)) {
                        Ok(cell) => {
                            markup::escape(&mut out.text, if cell.is_empty() { "inherit" } else { &cell })
                        }
                        Err(cell_fault) => cell_faults.push(cell_fault),
                    }
                }
                Op::Check(declaration) => cell_faults.extend(declaration.style(filler, &mut out).err()),
                Op::Unless(condition, end) => {
                    if filler.meets([condition]).map_err(|cell_fault| cell_faults.push(cell_fault))
                        != Ok(true)
                    {
                        at = *end;
                    }
                }
                Op::Flow { flow, may_spill } => {
                    let is_misfit = filler.misfits.contains(&flow.longest(filler.cells));
                    let written =
                        filler.flag("g", is_misfit, &mut out, |out| flow.write(&printer(*may_spill), out));
                    cell_faults.extend(written.err().into_iter().flatten())
                }
                Op::Fit(fit) => cell_faults.extend(fit.write(&unmuted, &mut out).err().into_iter().flatten()),
            }
        }
        if cell_faults.is_empty() { Ok(out) } else { Err(cell_faults) }
    }

    pub fn drawing(&self, filler: &Filler<'_>) -> Result<Drawing, Vec<CellFault>> {
        let is_new_misfit =
            |cell_fault: &CellFault| cell_fault.is_misfit && !filler.misfits.contains(&cell_fault.column);
        match self.checked(filler) {
            Err(cell_faults) if cell_faults.iter().all(is_new_misfit) && filler.cx.is_draft() => {
                cell_faults.iter().for_each(|cell_fault| filler.cx.placeholder(&cell_fault.fault));
                let misfits: Vec<_> = cell_faults
                    .iter()
                    .map(|cell_fault| cell_fault.column)
                    .chain(filler.misfits.iter().copied())
                    .collect();
                self.drawing(&Filler { misfits: &misfits, ..*filler })
            }
            drawing => drawing,
        }
    }

    /// The drawing, if all of its text shows whole.
    fn checked(&self, filler: &Filler<'_>) -> Result<Drawing, Vec<CellFault>> {
        let load = |filler: &Filler<'_>| filler.card(&self.fill(filler, &Filled::default())?, false);
        let filled = self.fill(filler, &Filled::default())?;
        let drawing = filler.card(&filled, true)?;
        if filled.on_path.is_some()
            && !filler.misfits.contains(&filled.on_path)
            && !cut::has_text_on_a_path(&drawing)
        {
            let help = "check the `href`, `startOffset` and `text-anchor` of the `<textPath>`";
            return Err(filler.misfit(filled.on_path, "none of the text falls on its path", help));
        }
        let cuts = if self.printed.is_empty() { Vec::new() } else { cut::texts(&drawing) };
        if cuts.is_empty() {
            return Ok(drawing);
        }
        // A cell is in a text that is cut off if, without the cell, that text is no longer the same.
        let mut columns: Vec<usize> = self.printed.iter().copied().collect();
        columns.retain(|&column| !filler.misfits.contains(&Some(column)));
        columns.sort_by_key(|&column| Reverse(filler.cells[column].len()));
        for column in columns.into_iter().filter(|&column| !filler.cells[column].is_empty()) {
            let others = cut::texts(&load(&Filler { muted: Some(column), ..*filler })?);
            let count = |cuts: &[Cut], cut: &Cut| cuts.iter().filter(|other| *other == cut).count();
            if let Some(cut) = cuts.iter().find(|cut| count(&others, cut) < count(&cuts, cut)) {
                let help = "shorten it, or let it shrink with `data-fit` or wrap with `shape-inside`; \
                            `overflow=\"visible\"` on the text allows the cut";
                return Err(filler.misfit(Some(column), cut.cause, help));
            }
        }
        Ok(drawing)
    }
}

/// Writes a cell into a `<text>` with its spaces and line breaks, which SVG would collapse.
fn lines(out: &mut String, cell: &str, x: &str, spacing: LineHeight) {
    // usvg drops all that follows the end of a paragraph.
    const BREAKS: [char; 4] = ['\n', '\u{85}', '\u{2028}', '\u{2029}'];
    if !cell.contains(BREAKS) && !cell.contains('\t') && !cell.contains("  ") {
        return markup::escape(out, cell);
    }
    let mut last = 0;
    for (index, line) in cell.split(BREAKS).enumerate().filter(|(_, line)| !line.is_empty()) {
        out.push_str("<tspan style=\"white-space:pre\"");
        if index > 0 {
            markup::attribute(out, "x", if x.is_empty() { "0" } else { x });
            markup::attribute(out, "dy", &spacing.times(index - last));
        }
        out.push('>');
        markup::escape(out, line);
        markup::end_tag(out, "tspan");
        last = index;
    }
}
