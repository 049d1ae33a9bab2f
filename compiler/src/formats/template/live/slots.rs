//! Reads the place and the style of each hidden span of live text from a drawing.

use std::fmt::Write;

use deckle_runtime::Align;
use resvg::tiny_skia::{Point, Rect, Transform};
use resvg::usvg::filter::Filter;
use resvg::usvg::filtra_types::{self, CompositeOperator, Input, Primitive};
use resvg::usvg::layout::Span;
use resvg::usvg::{BlendMode, Group, Node, Opacity, Paint, PaintOrder, Text, TextFlow, WritingMode};

use super::{Room, Value};
use crate::faults::Fault;
use crate::formats::lettering::Lettering;
use crate::formats::svg::text::flow::LineHeight;
use crate::formats::svg::text::live::Mark;
use crate::formats::svg::{Drawing, geometry};
use crate::formats::template::text::MIDDLE;

/// How much wider than its slot a value may be before it shrinks, in font sizes: letters have room at their sides.
const SLACK: f32 = 0.25;

/// Where and how a game draws one live text. Lengths are in the text's own units.
#[derive(Clone)]
pub struct Slot {
    pub value: Value,
    pub lettering: Lettering,
    pub size: f32,
    /// To the template's pixels, from the anchor on the baseline.
    pub matrix: Transform,
    pub align: Align,
    pub width: Option<f32>,
    pub middle: f32,
    /// Of the fill and of the outline.
    pub colors: [[u8; 4]; 2],
    pub outline_on_top: bool,
}

impl Slot {
    /// In font sizes.
    pub fn line_height(&self) -> f32 {
        match self.value.line_height {
            LineHeight::Factor(factor) => factor,
            LineHeight::Fixed(units) => units / self.size,
        }
    }

    /// The same in a group of this opacity.
    pub fn faded(mut self, opacity: f32) -> Self {
        self.colors.iter_mut().for_each(|color| color[3] = (f32::from(color[3]) * opacity).round() as u8);
        self
    }
}

/// The opacity that a matte's groups give its one shape, whatever their clips.
pub fn opacity(matte: &Group) -> f32 {
    let of = |node: &Node| if let Node::Group(inner) = node { opacity(inner) } else { 1.0 };
    matte.opacity().get() * matte.children().iter().map(of).fold(0.0, f32::max)
}

/// What a game could not do as well, and what to do about it.
type Bar = (&'static str, &'static str);

/// What the groups around a text do to it.
#[derive(Clone)]
struct Around {
    transform: Transform,
    opacity: f32,
    effect: Option<Bar>,
    /// For each group that casts a shadow, where its filled shapes and its pictures are.
    badges: Vec<Vec<Rect>>,
}

/// The slots of a drawing that was loaded with its live text hidden. Faults name `path`.
pub fn slots(drawing: &Drawing, path: &str) -> Result<Vec<Slot>, Fault> {
    let mut slots = Vec::new();
    let around = Around { transform: drawing.to_frame(), opacity: 1.0, effect: None, badges: Vec::new() };
    find(drawing.tree().root(), &around, &mut |text, around| {
        let mut last = None;
        for span in text.layouted() {
            let place = span.positioned_glyphs.first().and_then(|glyph| Mark::of(glyph.font));
            let Some(mark) = place.filter(|_| place != last).and_then(|place| drawing.marks().get(place))
            else {
                continue;
            };
            last = place;
            let Some(value) = Value::decode(&mark.value) else { continue };
            let name = value.parts.iter().map(|part| part.0.clone()).find(|name| !name.is_empty());
            let place = value.place.clone();
            slots.push(slot(value, mark, (text, span), around).map_err(|(what, help)| {
                let fault = Fault::new(path, format!("the live text `{}` {what}", name.unwrap_or_default()));
                Fault { place, ..fault }.help(format!("{help}, or remove `data-live`"))
            }));
        }
    });
    slots.into_iter().collect()
}

fn find(group: &Group, around: &Around, visit: &mut dyn FnMut(&Text, &Around)) {
    for node in group.children() {
        node.subroots(|root| {
            let effect = Some(("is in a pattern, a clip, a mask or a filter", "put it on the card itself"));
            find(root, &Around { effect, ..around.clone() }, visit)
        });
        match node {
            Node::Group(inner) => {
                let effects = [
                    (!inner.filters().iter().all(|it| is_shadow(it)), ("has a filter", "take that off")),
                    (inner.blend_mode() != BlendMode::Normal, ("has a blend mode", "take that off")),
                ];
                let mut around = Around {
                    transform: around.transform.pre_concat(inner.transform()),
                    opacity: around.opacity * inner.opacity().get(),
                    effect: around.effect.or(effects.iter().find(|effect| effect.0).map(|effect| effect.1)),
                    badges: around.badges.clone(),
                };
                around.badges.extend((!inner.filters().is_empty()).then(|| art(inner, around.transform)));
                find(inner, &around, visit);
            }
            Node::Text(text) => visit(text, around),
            Node::Path(_) | Node::Image(_) => {}
        }
    }
}

/// Whether a filter ends by laying what it is given over the rest. The shadow of a badge leaves its text as it is.
fn is_shadow(filter: &Filter) -> bool {
    let top = filter.nodes().last().and_then(|last| match &last.primitive {
        Primitive::DropShadow(_) | Primitive::Merge(_) => last.inputs.last(),
        Primitive::Blend(blend) if blend.mode == filtra_types::BlendMode::Normal => last.inputs.first(),
        Primitive::Composite(both) if both.operator == CompositeOperator::Over => last.inputs.first(),
        _ => None,
    });
    top == Some(&Input::SourceGraphic)
}

/// The bounds of each filled shape and each picture in a group.
fn art(group: &Group, transform: Transform) -> Vec<Rect> {
    let of = |node: &Node| match node {
        Node::Group(inner) => art(inner, transform.pre_concat(inner.transform())),
        Node::Text(_) => Vec::new(),
        Node::Path(path) if path.fill().is_none() => Vec::new(),
        _ => Vec::from_iter(geometry::bounds_of(std::slice::from_ref(node), transform)),
    };
    group.children().iter().flat_map(of).collect()
}

fn slot(mut value: Value, mark: &Mark, (text, span): (&Text, &Span), around: &Around) -> Result<Slot, Bar> {
    let (first, size) = (span.positioned_glyphs[0].transform(), span.font_size.get());
    let is_on_path = text.chunks().iter().any(|chunk| matches!(chunk.text_flow(), TextFlow::Path(_)));
    // Its corners and its middle, less the room at the sides of its letters.
    let points = [[0.1, 0.0], [0.9, 0.0], [0.5, 1.0], [0.1, 2.0], [0.9, 2.0]].map(|[x, y]: [f32; 2]| {
        let mut point = Point::from_xy(first.tx + x * mark.advance, first.ty - y * MIDDLE * size);
        around.transform.map_point(&mut point);
        point
    });
    let holds = |area: &Rect, at: &Point| {
        (area.left()..=area.right()).contains(&at.x) && (area.top()..=area.bottom()).contains(&at.y)
    };
    let is_on = |badge: &Vec<Rect>| points.iter().all(|at| badge.iter().any(|area| holds(area, at)));
    let faults = [
        (is_on_path, ("is on a path", "put it on a straight line")),
        (
            mark.has_moved_letters,
            (
                "has a `textLength`, a `rotate` or a place for each letter",
                "use `data-fit`, `letter-spacing` or `transform`",
            ),
        ),
        (
            text.writing_mode() != WritingMode::LeftToRight || first.has_skew(),
            ("has a `writing-mode`", "turn it with `transform`"),
        ),
        (
            span.underline.is_some() || span.overline.is_some() || span.line_through.is_some(),
            ("has a `text-decoration`", "take that off"),
        ),
        (
            mark.style.get("text-transform").is_some_and(|value| value == "capitalize"),
            ("has `capitalize`", "write the capitals in its cells"),
        ),
        (
            !around.badges.iter().all(is_on),
            (
                "casts a shadow",
                "give it a stroke, or keep it within a filled shape of the group that has the shadow",
            ),
        ),
    ];
    around.effect.or(faults.iter().find(|fault| fault.0).map(|fault| fault.1)).map_or(Ok(()), Err)?;
    value.space_as(mark);

    let free = match (&*mark.anchor, mark.ends) {
        ("start", [_, true]) => Some(Align::Left),
        ("middle", [true, true]) => Some(Align::Center),
        ("end", [true, _]) => Some(Align::Right),
        _ => None,
    };
    let (align, width, middle) = match (value.room, free) {
        (Room::Fit(width), Some(align)) => {
            let y = text.chunks()[0].y().unwrap_or(0.0);
            (align, Some(width), first.ty - y + MIDDLE * size)
        }
        (Room::Line(width), Some(align)) => {
            (align, Some((width - mark.beside).max(mark.advance + SLACK * size)), MIDDLE * size)
        }
        (Room::Alone(align, width), _) => (align, Some(width), MIDDLE * size),
        (Room::Free, Some(align)) => (align, None, MIDDLE * size),
        _ => (Align::Center, Some(mark.advance + SLACK * size), MIDDLE * size),
    };
    let origin = Point::from_xy(first.tx + mark.advance * align.share(), first.ty);

    let (mut style, mut definitions) = (mark.style.clone(), String::new());
    style.retain(|name, _| span.stroke.is_some() || !name.starts_with("stroke-"));
    let fill = span.fill.as_ref().map(|fill| (fill.paint(), fill.opacity()));
    let stroke = span.stroke.as_ref().map(|stroke| (stroke.paint(), stroke.opacity()));
    let (mut paints, mut colors) = ([None, None], [[0; 4]; 2]);
    for (layer, paint) in [fill, stroke].into_iter().enumerate() {
        let Some((paint, opacity)) = paint else { continue };
        let alpha = Opacity::new_clamped(opacity.get() * around.opacity).to_u8();
        let mut both = [String::from("none"), String::from("none")];
        (both[layer], colors[layer]) = match paint {
            Paint::Color(color) => ("#fff".into(), [color.red, color.green, color.blue, alpha]),
            _ => {
                gradient(paint, layer, origin, size, &mut definitions).ok_or((
                    "has a paint that varies across it",
                    "use a colour, or a gradient from top to bottom",
                ))?;
                (format!("url(#paint{layer})"), [255, 255, 255, alpha])
            }
        };
        paints[layer] = Some(both);
    }
    let outline_on_top = span.paint_order == PaintOrder::FillAndStroke;
    if !outline_on_top && stroke.is_some() && fill.is_some_and(|(_, opacity)| opacity == Opacity::ONE) {
        style.insert("paint-order".into(), "stroke".into());
    }
    let words: String = value.parts.iter().map(|part| &*part.1).chain(value.characters.as_deref()).collect();
    Ok(Slot {
        value,
        lettering: Lettering { style, paints, definitions, faces_from: None }.suited_to(&words),
        size,
        matrix: around.transform.pre_translate(origin.x, origin.y),
        align,
        width,
        middle,
        colors,
        outline_on_top,
    })
}

/// Writes a gradient that runs from top to bottom, for a glyph that stands at `origin`; `None` for any other paint.
fn gradient(paint: &Paint, layer: usize, origin: Point, size: f32, out: &mut String) -> Option<()> {
    /// Its ends are rounded to this part of an em, so that cards share their glyphs.
    const STEP: f32 = 1.0 / 64.0;
    let Paint::LinearGradient(gradient) = paint else { return None };
    let (inverse, run) =
        (gradient.transform().invert()?, [gradient.x2() - gradient.x1(), gradient.y2() - gradient.y1()]);
    let along = |x: f32, y: f32| {
        let mut point = Point::from_xy(origin.x + x * size, origin.y + y * size);
        inverse.map_point(&mut point);
        ((point.x - gradient.x1()) * run[0] + (point.y - gradient.y1()) * run[1])
            / (run[0] * run[0] + run[1] * run[1])
    };
    let (start, across, down) =
        (along(0.0, 0.0), along(1.0, 0.0) - along(0.0, 0.0), along(0.0, 1.0) - along(0.0, 0.0));
    (across.abs() < down.abs() / 4.0).then_some(())?;
    let [y1, y2] = [0.0, 1.0].map(|offset: f32| ((offset - start) / down / STEP).round() * STEP * size + 0.0);
    let spread = format!("{:?}", gradient.spread_method()).to_lowercase();
    let _ = write!(
        out,
        "<linearGradient id='paint{layer}' gradientUnits='userSpaceOnUse' x2='0' y1='{y1}' y2='{y2}' spreadMethod='{spread}'>"
    );
    for stop in gradient.stops() {
        let (color, offset) = (stop.color(), stop.offset().get());
        let color = u32::from_be_bytes([color.red, color.green, color.blue, stop.opacity().to_u8()]);
        let _ = write!(out, "<stop offset='{offset}' stop-color='#{color:08x}'/>");
    }
    out.push_str("</linearGradient>");
    Some(())
}
