//! A flowed text of a template: `shape-inside`, `inline-size`, or the `<flowRoot>` of older Inkscapes.

use roxmltree::Node;
use unicode_bidi::Level;

use super::area::{Area, Obstacle, Shape};
use super::emphasis::{self, Letter, Live, Look};
use super::measure::Metrics;
use super::write::Block;
use super::{DRAFT_SCALE, least_scale, line_height, stated_line_height};
use crate::formats::svg::markup;
use crate::formats::svg::text::flow::{Align, LineBreaker, LineHeight, Paragraph, Region};
use crate::formats::table::fold;
use crate::formats::template::CellFault;
use crate::formats::template::condition::Condition;
use crate::formats::template::icon::Icon;
use crate::formats::template::live::{STAND_IN, Source};
use crate::formats::template::pattern::{Part, Pattern, placeholders};
use crate::formats::template::{Filled, Filler, Mode, Reader, Stencil, Tag};

/// Attributes that place letters. An editor saves them for programs that cannot wrap text.
const PLACING: &[&str] = &["x", "y", "dx", "dy", "rotate", "textLength"];

pub struct Flow {
    pub(super) tag: Tag,
    /// A group with the text's transform and opacity.
    pub(super) icon_tag: Tag,
    /// The last is the text's own.
    pub(super) styles: Vec<Style>,
    segments: Vec<Segment>,
    area: Area,
    pub(super) obstacles: Vec<Obstacle>,
    padding: f32,
    align: Align,
    /// The value of `direction`, if the template gives one.
    direction: Pattern,
    drop: f32,
    min_size: Option<f32>,
    /// The folded name and the id of each of the template's own icons.
    icons: Vec<(String, String)>,
    /// The names of the table's columns, if it has live text.
    columns: Vec<String>,
    /// Of each of those, whether it is rules text: some cell of it names another.
    is_rules: Vec<bool>,
    pub measure: Stencil,
}

#[derive(PartialEq)]
pub(super) struct Style {
    /// The spans around a piece, outermost first.
    pub spans: Vec<Tag>,
    pub line_height: LineHeight,
}

struct Segment {
    pattern: Pattern,
    style: usize,
    conditions: Vec<Condition>,
    starts_line: bool,
    /// Whether the template's own line breaks and runs of spaces count.
    keeps_space: bool,
    live: Option<Source>,
}

/// Some words, whether they keep their spaces, and the live value that they are.
type Run<'a> = (&'a str, bool, Option<Live>);

impl Flow {
    pub fn is_flowed(reader: &Reader<'_, '_>, node: Node<'_, '_>) -> bool {
        let is_set =
            |name| reader.styles.own(node, name).is_some_and(|value| !matches!(value, "auto" | "none" | "0"));
        markup::tag(node) == "flowRoot"
            || markup::tag(node) == "text" && (is_set("shape-inside") || is_set("inline-size"))
    }

    pub fn new<'a, 't>(reader: &Reader<'a, 't>, node: Node<'a, 't>) -> Self {
        let tag = |name: &str, keep: &dyn Fn(&str) -> bool| {
            let mut tag = Tag::new(reader, node, |name, value| keep(name).then_some(value));
            tag.name = name.into();
            tag
        };
        let area = Area::new(reader, node);
        let first = markup::text_nodes(node).next().unwrap_or(node);
        let alignment =
            reader.styles.inherited(first, "text-align").filter(|_| matches!(area, Area::Shape(_)));
        let drop = match node.attribute("data-valign").unwrap_or("top") {
            "top" => 0.0,
            "middle" | "center" => 0.5,
            "bottom" => 1.0,
            other => {
                let fault = reader.document.fault(node, format!("`data-valign` cannot be `{other}`"));
                reader.fault(fault.help("use `top`, `middle` or `bottom`"));
                0.0
            }
        };
        let direction = reader.styles.inherited(node, "direction");
        let direction = direction.filter(|_| reader.styles.own(node, "unicode-bidi") != Some("plaintext"));
        let mut text = tag("text", &|name| !PLACING.contains(&name));
        // The pieces are put in order here, and each is given its own direction.
        text.forced += "direction:ltr!important;unicode-bidi:normal!important;";
        let mut flow = Self {
            tag: text,
            direction: reader.pattern(node, direction.unwrap_or_default()),
            icon_tag: tag("g", &|name| matches!(name, "transform" | "opacity")),
            styles: Vec::new(),
            segments: Vec::new(),
            padding: reader.length(node, "shape-padding").unwrap_or(0.0),
            align: Align::parse(alignment.or_else(|| reader.styles.inherited(first, "text-anchor"))),
            drop: if matches!(area, Area::Shape(_)) { drop } else { 0.0 },
            obstacles: Obstacle::all(reader, node),
            area,
            min_size: reader.length(node, "data-min-size"),
            icons: reader.icon_ids(),
            columns: Vec::new(),
            is_rules: Vec::new(),
            measure: reader.stencil(&[node], Mode::Flow(node.id())),
        };
        flow.read_segments(reader, node);
        flow.styles.push(Style { spans: Vec::new(), line_height: stated_line_height(reader, node) });
        if flow.has_live() {
            flow.columns = reader.table.columns.clone();
            flow.is_rules =
                flow.columns.iter().map(|it| reader.table.with_placeholders.contains(it)).collect();
        }
        flow
    }

    fn read_segments(&mut self, reader: &Reader<'_, '_>, element: Node<'_, '_>) {
        let is_line = |node: &Node<'_, '_>| {
            markup::is_paragraph(*node)
                || node.attributes().any(|found| (found.name(), found.value()) == ("role", "line"))
        };
        let mut line = None;
        for (node, pattern, is_inside) in reader.texts(element) {
            let around: Vec<_> = node.ancestors().skip(1).take_while(|&parent| parent != element).collect();
            // What follows a `<flowLine>` is a line too.
            let last_break = node.prev_siblings().find(|&before| markup::tag(before) == "flowLine");
            let own_line =
                last_break.and_then(|before| before.next_sibling()).or(around.iter().copied().find(is_line));
            if markup::tag(element) == "flowRoot" && own_line.is_none() {
                continue;
            }
            let span = |&span: &Node<'_, '_>| {
                let is_named = |id: &str| reader.document.css.contains(&format!("#{id}"));
                let keep = |name: &str, value| !PLACING.contains(&name) && (name != "id" || is_named(value));
                let mut tag = Tag::new(reader, span, |name, value| keep(name, value).then_some(value));
                tag.name = "tspan".into();
                tag
            };
            let spans = around.iter().rev().map(span).filter(|tag| !tag.is_bare()).collect();
            let style = Style { spans, line_height: line_height(reader, node) };
            let known = self.styles.iter().position(|known| *known == style);
            self.styles.extend(known.is_none().then_some(style));
            let preserves = |name, start| {
                reader.styles.inherited(node, name).is_some_and(|value| value.starts_with(start))
            };
            self.segments.push(Segment {
                live: Source::new(reader, node, &pattern),
                pattern,
                style: known.unwrap_or(self.styles.len() - 1),
                conditions: around.iter().filter_map(|&span| reader.condition(span)).collect(),
                starts_line: line.is_some() && own_line.is_some() && own_line != line && !is_inside,
                keeps_space: preserves("white-space", "pre")
                    || preserves("white-space", "break")
                    || preserves("xml:space", "preserve"),
            });
            line = own_line.or(line);
        }
    }

    pub(super) fn shape(&self) -> Option<&Shape> {
        if let Area::Shape(shape) = &self.area { Some(shape) } else { None }
    }

    /// The columns whose cells it prints.
    pub fn printed(&self) -> impl Iterator<Item = usize> {
        self.segments.iter().flat_map(|segment| segment.pattern.columns())
    }

    /// The one among those that is to blame if it does not fit.
    pub fn longest(&self, cells: &[String]) -> Option<usize> {
        self.printed().max_by_key(|&column| cells[column].len())
    }

    pub fn has_live(&self) -> bool {
        self.segments.iter().any(|segment| segment.live.is_some())
    }

    /// Where a live value comes from, and its name.
    pub(super) fn live(&self, Live { segment, column, .. }: Live) -> Option<(&Source, &str)> {
        let source = self.segments[segment].live.as_ref()?;
        let own =
            source.parts.iter().find(|(_, part)| column.is_none_or(|column| *part == Part::Cell(column)));
        Some((source, own.map(|(name, _)| name).or(column.map(|column| &self.columns[column]))?))
    }

    /// The columns in its attributes, and those that a live cell could name.
    pub fn styled_by(&self) -> impl Iterator<Item = usize> {
        let spans = self.styles.iter().flat_map(|style| &style.spans);
        let shapes = self.shape().into_iter().chain(self.obstacles.iter().map(|obstacle| &obstacle.shape));
        spans
            .chain([&self.tag])
            .chain(shapes.flatten())
            .flat_map(Tag::columns)
            .chain(self.direction.columns())
            .chain(0..self.columns.len())
    }

    pub fn conditions(&self) -> impl Iterator<Item = &Condition> {
        let obstacles = self.obstacles.iter().flat_map(|obstacle| &obstacle.conditions);
        self.segments.iter().flat_map(|segment| &segment.conditions).chain(obstacles)
    }

    /// Writes the text of one row, laid out.
    pub fn write(&self, filler: &Filler<'_>, out: &mut Filled) -> Result<(), Vec<CellFault>> {
        let mut hole = Filled::default();
        let text = self.characters(filler, &mut hole).map_err(|cell_fault| vec![cell_fault])?;
        if text.is_empty() {
            return Ok(());
        }
        let (mut icons, mut cell_faults) = (Vec::new(), Vec::new());
        let letters = emphasis::parse(&text, &mut |name| {
            let icon = Icon::find(filler, &self.icons, &fold(name), self.printed());
            let icon = icon.map_err(|cell_fault| cell_faults.push(cell_fault)).ok()??;
            icons.iter().position(|known| *known == icon).or_else(|| {
                icons.push(icon);
                Some(icons.len() - 1)
            })
        });
        if !cell_faults.is_empty() {
            return Err(cell_faults);
        }
        let direction = match &*fold(&self.direction.fill(filler.cells)) {
            "rtl" => Some(Level::rtl()),
            "ltr" => Some(Level::ltr()),
            _ => None,
        };
        let paragraphs = letters.split(|letter: &Letter| letter.character == '\n');
        let paragraph =
            |letters| Paragraph::new(letters, direction, self.align, |look: Look| look.live.is_some());
        let mut paragraphs = Vec::from_iter(paragraphs.map(paragraph));
        let Some(metrics) = Metrics::new(self, filler, &mut paragraphs, &icons, hole)? else { return Ok(()) };

        let column = self.longest(filler.cells);
        let is_misfit = filler.misfits.contains(&column);
        let least = if is_misfit { DRAFT_SCALE } else { least_scale(self.min_size, metrics.blank.size) };
        let region = self.region(&metrics, direction.is_some_and(|level| level.is_rtl()));
        let Metrics { blank, strut, .. } = metrics;
        let line_breaker =
            |region| LineBreaker { paragraphs: &paragraphs, blank, strut, region, drop: self.drop };
        // Prose that names no value must not be squeezed into one line.
        if let ([piece], Some(region)) = (&paragraphs[0].pieces[..], &region)
            && let Some(live) =
                piece.look.live.filter(|live| live.column == column && piece.text.contains(' '))
            && let Some((source, _)) = self.live(live).filter(|(source, _)| !source.is_singled_out)
        {
            let middle = region.top.midpoint(region.bottom);
            if region.spans(middle, middle).iter().all(|[left, right]| right - left < piece.metric.width) {
                return Err(vec![no_value(filler, source, column)]);
            }
        }
        let Some((scale, placed)) = region.as_ref().and_then(|region| line_breaker(region).fit(least)) else {
            if is_misfit {
                return Ok(());
            }
            let cause =
                format!("the text does not fit its box, even at size {:.1}", least * metrics.blank.size);
            return Err(filler.misfit(
                column,
                cause,
                "shorten it, enlarge the box, or lower its `data-min-size`",
            ));
        };
        filler.shrunk(column, scale);
        Block { placed: &placed, metrics: &metrics, icons: &icons, scale }
            .write(self, filler, out)
            .map_err(|cell_fault| vec![cell_fault])
    }

    /// The row's text, with the style of each character, and with no white space around it.
    fn characters(&self, filler: &Filler<'_>, hole: &mut Filled) -> Result<Vec<(char, Look)>, CellFault> {
        let mut text: Vec<(char, Look)> = Vec::new();
        let (mut after_empty_cell, mut idle) = (false, None);
        for (place, segment) in self.segments.iter().enumerate() {
            let look = Look { style: segment.style, ..Look::default() };
            if !filler.meets(segment.conditions.iter().rev())? {
                continue;
            }
            let column = segment.pattern.columns().find(|_| segment.live.is_some());
            idle = idle.or(segment.live.as_ref().zip(column));
            text.extend(segment.starts_line.then_some(('\n', look)));
            for (words, keeps_space, live) in self.runs(place, filler, hole)? {
                let look = Look { live, ..look };
                for character in words.chars() {
                    // The stars of `*{{flavour}}*` go with an empty cell.
                    after_empty_cell =
                        after_empty_cell && character == '*' && text.pop_if(|last| last.0 == '*').is_some();
                    let is_blank = character.is_control() || matches!(character, '\u{2028}' | '\u{2029}');
                    let character =
                        if is_blank && !(character == '\n' && keeps_space) { ' ' } else { character };
                    let collapses = character == ' '
                        && !keeps_space
                        && text.last().is_some_and(|last| matches!(last.0, ' ' | '\n'));
                    text.extend((!after_empty_cell && !collapses).then_some((character, look)));
                }
                after_empty_cell = words.is_empty();
            }
        }
        // Rules text may have a row with no value, such as a keyword.
        if let Some((source, column)) = idle
            && !self.printed().any(|column| self.is_rules[column])
            && text.iter().all(|(_, look)| look.live.is_none())
        {
            return Err(no_value(filler, source, Some(column)));
        }
        while text.pop_if(|last| last.0.is_whitespace()).is_some() {}
        Ok(text.into_iter().skip_while(|(character, _)| character.is_whitespace()).collect())
    }

    /// Whether it holds one placeholder, and no words.
    fn is_one_cell(&self) -> bool {
        let parts = self.segments.iter().flat_map(|segment| &segment.pattern.0);
        parts.filter(|part| !matches!(part, Part::Text(words) if words.trim().is_empty())).count() == 1
    }

    /// Whether a game sets all of a `cell` of live text, which otherwise is prose that may name values.
    fn is_value(&self, source: &Source, column: usize, cell: &str) -> bool {
        let (letters, is_plain) = (cell.matches(char::is_alphabetic).count(), !cell.contains(['\n', '[']));
        let is_number = is_plain && (letters == 0 || letters == 1 && !cell.contains(' '));
        match cell {
            _ if placeholders(cell).next().is_some() => false,
            _ if source.is_singled_out => true,
            _ if self.is_rules[column] => is_number && !cell.is_empty(),
            _ => is_number || self.is_one_cell() && is_plain && !cell.contains('*'),
        }
    }

    /// The words of a segment on one card.
    fn runs<'a>(
        &'a self,
        place: usize,
        filler: &'a Filler<'_>,
        hole: &mut Filled,
    ) -> Result<Vec<Run<'a>>, CellFault> {
        let (segment, mut runs) = (&self.segments[place], Vec::new());
        let value = |column: Option<usize>, words: &'a str| {
            let live = Live { segment: place, column, is_stand_in: words.is_empty() };
            (if words.is_empty() { STAND_IN } else { words }, false, Some(live))
        };
        let is_value = segment.live.is_some() && segment.pattern.columns().next().is_none();
        for part in &segment.pattern.0 {
            match part {
                Part::Text(words) if is_value => {
                    let (before, after) = words.split_once(words.trim()).unwrap_or_default();
                    let space = |words| (words, segment.keeps_space, None);
                    runs.extend([space(before), value(None, words.trim()), space(after)]);
                }
                Part::Text(words) => runs.push((words.as_str(), segment.keeps_space, None)),
                &Part::Cell(column) => {
                    let (cell, mut done) = (filler.printed(column, hole)?, 0);
                    if segment.live.as_ref().is_some_and(|source| self.is_value(source, column, cell)) {
                        runs.push(value(Some(column), cell));
                        continue;
                    }
                    for range in placeholders(cell).filter(|_| segment.live.is_some()) {
                        let name = fold(&cell[range.start + 2..range.end - 2]);
                        let Some(named) = self.columns.iter().position(|known| *known == name) else {
                            let cell_fault = filler.cell_fault(
                                Some(column),
                                format!("the table has no column `{name:.80}`"),
                                "",
                            );
                            let fault = cell_fault
                                .fault
                                .help("a `{{column}}` in live rules text shows that cell of the row");
                            return Err(CellFault {
                                fault: fault.suggest(&name, self.columns.iter().map(String::as_str)),
                                ..cell_fault
                            });
                        };
                        runs.extend([
                            (&cell[done..range.start], true, None),
                            value(Some(named), filler.printed(named, hole)?),
                        ]);
                        done = range.end;
                    }
                    runs.push((&cell[done..], true, None));
                }
            }
        }
        Ok(runs)
    }

    fn region(&self, metrics: &Metrics, is_right_to_left: bool) -> Option<Region> {
        if let Area::Column { anchor, width } = self.area {
            return Some(Region::column(anchor, width, self.align, is_right_to_left));
        }
        let mut region = Region::new(metrics.shape.as_ref()?, self.padding);
        for (path, obstacle) in metrics.obstacles.iter().zip(&self.obstacles) {
            path.iter().for_each(|path| region.subtract(path, obstacle.margin));
        }
        Some(region)
    }
}

/// The fault of a live box in which a row leaves a game nothing to set.
fn no_value(filler: &Filler<'_>, source: &Source, column: Option<usize>) -> CellFault {
    let help = "name a value in the cell, as in `Deal {{damage}} damage`; or put the placeholder in a \
                `<tspan data-live=\"\">`, which makes its whole cell a value on one line";
    let cell_fault =
        filler.cell_fault(column, "this live box has only prose, and no value that a game could set", help);
    CellFault { fault: source.at(cell_fault.fault), ..cell_fault }
}
