//! A card's template: an SVG with placeholders, which `docs/cards.md` describes.
//!
//! It is read once and split into layers, by the cells that each part depends on. A layer that comes out
//! the same for many rows is drawn once, and a card is its layers laid over each other (`paint`).

pub mod back;
mod builder;
pub mod condition;
mod cut;
pub mod icon;
pub mod live;
mod memo;
pub mod page;
pub mod paint;
mod parts;
pub mod pattern;
mod reader;
mod span_box;
mod split;
mod stencil;
mod survey;
mod tag;
mod text;

use std::collections::BTreeSet;
use std::sync::Arc;
use std::sync::atomic::AtomicUsize;

use resvg::tiny_skia::Rect;
use resvg::usvg::Node;

pub use self::builder::Mode;
use self::live::Slot;
use self::memo::Memo;
use self::page::Page;
use self::paint::{Drawn, Painted};
pub use self::reader::Reader;
use self::split::Part;
pub use self::stencil::{Filled, Filler, Stencil};
pub use self::survey::Survey;
pub use self::tag::Tag;
use super::cell::Mark;
use super::table::{Row, Table};
use crate::discover::File;
use crate::faults::Fault;
use crate::formats::svg::{self, Document, Drawing, geometry};
use crate::job::Context;
use crate::picture::Picture;

/// The pictures that a card can show beyond the files that its template links to.
pub trait Links: Sync {
    /// This folded name, if the `icons` folder has such a picture; or else the one that is [`icon::nearest`].
    fn icon(&self, cx: &Context<'_>, name: &str) -> Option<&str>;

    /// The picture that `<image href>` means by a link with a scheme; `None` for a path.
    fn resolve(&self, cx: &Context<'_>, link: &str) -> Option<Result<Arc<dyn Picture>, Fault>>;
}

/// A fault that does not say which row it is in, so that rows with equal cells can share it.
#[derive(Clone)]
pub struct CellFault {
    /// The column at fault; `None` if it is the template alone.
    pub column: Option<usize>,
    pub fault: Fault,
    /// Whether it is text that does not fit, which a draft sets all the same.
    pub is_misfit: bool,
}

/// Starts the id of the group around a named box.
const BOX: &str = "deckle box ";

pub struct Template {
    pub page: Page,
    /// Whether its width lacks a unit of paper.
    pub is_in_pixels: bool,
    /// The names of the boxes that are spans of text.
    span_boxes: Vec<String>,
    /// The root and the named boxes.
    outline: Memo<Outline>,
    layers: Vec<Layer>,
    marks: Vec<Mark>,
    /// Sorted.
    ids: Vec<String>,
    has_font_faces: bool,
    /// The bytes of drawn layers that are kept though few rows share them.
    kept: AtomicUsize,
}

enum Layer {
    /// With live text, it is drawn without that too.
    Plain(Memo<Drawn>, Option<Memo<(Arc<Drawn>, Vec<Slot>)>>),
    /// A group with a clip or an opacity, which the matte has. The opacity comes with it, for live text.
    Group { matte: Memo<(Arc<Drawn>, f32)>, layers: Vec<Layer> },
}

/// A card's layers with its live text, and without.
#[derive(Default)]
pub struct Painting {
    pub shown: Vec<Painted>,
    pub blank: Vec<Painted>,
    pub slots: Vec<Slot>,
}

/// A card's size and named boxes, in the template's pixels.
pub struct Outline {
    /// The card, on the template's page.
    pub frame: Rect,
    pub size: [f32; 2],
    pub boxes: Vec<(String, Rect)>,
}

impl Template {
    /// Whether `file` can be read, and has placeholders.
    pub fn is_one(file: &File) -> bool {
        let text = file.read().and_then(|bytes| svg::decode(file, bytes)).unwrap_or_default();
        pattern::placeholders(&pattern::with_braces(&text)).next().is_some()
    }

    /// Reads the `text` of `file`, for these `rows` of `table`.
    pub fn read(
        cx: &Context<'_>,
        file: &File,
        text: String,
        page: Page,
        table: &Table<'_>,
        rows: &[&Row],
    ) -> Result<Self, Fault> {
        let text = parts::with_parts(file, text, |link| {
            let lender = cx.link(&file.path, file.folder(), link).ok()?;
            Some((lender, svg::read(cx, lender).ok()?))
        });
        let document = Document::parse(cx, &file.path, &text)?;
        let root = document.xml.root_element();
        let is_given = |side| root.attribute(side).is_some_and(|length| !length.contains('%'));
        if !(root.has_attribute("viewBox") || is_given("width") && is_given("height")) {
            return Err(document.fault(root, "a card's template needs a size").help("give it a `viewBox`"));
        }

        let mut reader = Reader::new(&document, table);
        reader.followers = text::followers(cx, &reader);
        reader.check_spelling();
        live::check(&reader);
        let boxes: Vec<_> =
            root.descendants().filter(|node| node.has_attribute("data-box")).map(span_box::holder).collect();
        let width = root.attribute("width").unwrap_or_default().trim();
        let template = Self {
            page,
            is_in_pixels: !["mm", "cm", "in", "pt", "pc"].iter().any(|unit| width.ends_with(unit)),
            span_boxes: root.descendants().filter_map(span_box::name).map(String::from).collect(),
            outline: Memo::new(reader.stencil(&boxes, Mode::Outline), rows, &table.marks),
            layers: layers(&reader, split::parts(&reader), rows),
            marks: table.marks.clone(),
            ids: BTreeSet::from_iter(document.ids().keys()).into_iter().cloned().collect(),
            has_font_faces: !document.styles.font_faces.is_empty(),
            kept: AtomicUsize::new(0),
        };
        let mut faults = reader.finish();
        let Some(last) = faults.pop() else { return Ok(template) };
        faults.into_iter().for_each(|fault| cx.fault(fault));
        Err(last)
    }

    pub fn outline(&self, filler: &Filler<'_>) -> Result<Arc<Outline>, Vec<CellFault>> {
        self.outline.get(filler, |_| 0, |drawing| Ok(outline(&drawing, &self.span_boxes)))
    }

    /// The layers of a row's card, drawn at each of its `tiers`.
    pub fn layers(&self, filler: &Filler<'_>, tiers: &[[u32; 2]]) -> Result<Painting, Vec<CellFault>> {
        let mut cell_faults = Vec::new();
        let mut painted = paint(&self.layers, filler, tiers, &mut cell_faults);
        for slot in painted.slots.iter_mut().filter(|_| self.has_font_faces) {
            slot.lettering.faces_from = Some(filler.file.path.clone());
        }
        if cell_faults.is_empty() { Ok(painted) } else { Err(cell_faults) }
    }
}

fn layers<'a, 't>(reader: &Reader<'a, 't>, parts: Vec<Part<'a, 't>>, rows: &[&Row]) -> Vec<Layer> {
    let layer = |part| match part {
        Part::Run(nodes, _) => {
            let (stencil, marks) = (reader.stencil(&nodes, Mode::Layer), &reader.table.marks);
            let blank = stencil.has_live.then(|| Memo::new(reader.stencil(&nodes, Mode::Layer), rows, marks));
            Layer::Plain(Memo::new(stencil, rows, marks), blank)
        }
        Part::Group(node, parts) => Layer::Group {
            matte: Memo::new(reader.stencil(&[node], Mode::Matte(node.id())), rows, &reader.table.marks),
            layers: layers(reader, parts, rows),
        },
    };
    parts.into_iter().map(layer).collect()
}

fn paint(
    layers: &[Layer],
    filler: &Filler<'_>,
    tiers: &[[u32; 2]],
    cell_faults: &mut Vec<CellFault>,
) -> Painting {
    let page = filler.template.page;
    let draw = |drawing: Drawing, is_lowest: bool, is_matte: bool| -> Result<Drawn, Fault> {
        let pdf_layer = page.pdf_layer(filler, &drawing, is_matte)?;
        let drawn = Drawn::new(drawing, tiers, is_lowest, filler.settings)?;
        Ok(pdf_layer.into_iter().fold(drawn, |drawn, pdf_layer| Drawn::Printed(Box::new(drawn), pdf_layer)))
    };
    let mut all = Painting::default();
    for (index, layer) in layers.iter().enumerate() {
        match layer {
            Layer::Plain(memo, blank) => {
                let shown = memo.get(filler, Drawn::bytes, |drawing| draw(drawing, index == 0, false));
                let Ok(shown) = shown.map_err(|found| cell_faults.extend(found)) else { continue };
                let make = |drawing| {
                    let slots = live::slots(&drawing, &filler.file.path)?;
                    Ok((Arc::new(Drawn::new(drawing, tiers, index == 0, filler.settings)?), slots))
                };
                let hiding = Filler { hides_live: true, ..*filler };
                let blank = blank.as_ref().filter(|_| page.has_live_text());
                let blank = blank.map(|memo| memo.get(&hiding, |made| made.0.bytes(), make));
                let blank = blank.and_then(|blank| blank.map_err(|found| cell_faults.extend(found)).ok());
                all.slots.extend(blank.iter().flat_map(|blank| &blank.1).cloned());
                all.blank.push(Painted::Layer(blank.map_or(shown.clone(), |blank| blank.0.clone())));
                all.shown.push(Painted::Layer(shown));
            }
            Layer::Group { matte, layers } => {
                let Painting { shown, blank, slots } = paint(layers, filler, tiers, cell_faults);
                let make = |drawing: Drawing| {
                    let opacity = live::opacity(drawing.tree().root());
                    Ok((Arc::new(draw(drawing, true, true)?), opacity))
                };
                let made = matte.get(filler, |made| made.0.bytes(), make);
                let Ok(made) = made.map_err(|found| cell_faults.extend(found)) else { continue };
                let (matte, opacity) = (made.0.clone(), made.1);
                all.slots.extend(slots.into_iter().map(|slot| slot.faded(opacity)));
                all.blank.push(Painted::Group { matte: matte.clone(), layers: blank });
                all.shown.push(Painted::Group { matte, layers: shown });
            }
        }
    }
    all
}

fn outline(drawing: &Drawing, span_boxes: &[String]) -> Outline {
    let mut boxes: Vec<(String, Rect)> = Vec::new();
    geometry::walk(drawing.tree().root(), drawing.to_frame(), &mut |node, transform| {
        if let (Node::Group(group), Some(name)) = (node, node.id().strip_prefix(BOX)) {
            boxes.extend(geometry::bounds(group, transform).map(|area| (name.to_owned(), area)));
        } else if let Node::Path(path) = node
            && let Some(name) = span_boxes.iter().find(|name| span_box::is_of(path, name))
            && let Some(area) = path.bounding_box().and_then(|area| area.transform(transform))
        {
            match boxes.last_mut().filter(|last| last.0 == *name) {
                Some(last) => last.1 = geometry::union(last.1, area),
                None => boxes.push((name.clone(), area)),
            }
        }
    });
    Outline { frame: drawing.frame(), size: drawing.size(), boxes }
}
