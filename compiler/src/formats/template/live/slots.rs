//! Reads the place and the style of each hidden span of live text from a drawing.

use std::fmt::Write;

use deckle_runtime::Align;
use resvg::tiny_skia::{Point, Transform};
use resvg::usvg::filter::Filter;
use resvg::usvg::filtra_types::{self, CompositeOperator, Input, Primitive};
use resvg::usvg::layout::Span;
use resvg::usvg::{BlendMode, Group, Node, Opacity, Paint, PaintOrder, Text, TextFlow, WritingMode};

use super::{Room, Value};
use crate::faults::Fault;
use crate::formats::lettering::Lettering;
use crate::formats::svg::Drawing;
use crate::formats::svg::text::live::Mark;
use crate::formats::template::paint::Drawn;
use crate::formats::template::text::MIDDLE;
use crate::picture::Picture;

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
    /// The middle of the row's own text, in fractions of the card.
    centre: [f32; 2],
}

impl Slot {
    /// The same in a group, as far as its `matte` shows it on a card of `size`.
    pub fn through(mut self, matte: &Drawn, size: [u32; 2]) -> Self {
        let alpha = u32::from(matte.alpha_at([0, 1].map(|i| self.centre[i] * size[i] as f32)));
        self.colors.iter_mut().for_each(|color| color[3] = ((u32::from(color[3]) * alpha + 127) / 255) as u8);
        self
    }
}

/// What the groups around a text do to it.
#[derive(Clone, Copy)]
struct Around {
    transform: Transform,
    opacity: f32,
    /// What a game could not do as well.
    effect: Option<&'static str>,
}

/// The slots of a drawing that was loaded with its live text hidden. Faults name `path`.
pub fn slots(drawing: &Drawing, path: &str) -> Result<Vec<Slot>, Fault> {
    let mut texts = Vec::new();
    find(
        drawing.tree().root(),
        Around { transform: drawing.to_frame(), opacity: 1.0, effect: None },
        &mut texts,
    );
    let (mut slots, mut last) = (Vec::new(), None);
    for (text, around) in texts {
        for span in text.layouted() {
            let place = span.positioned_glyphs.first().and_then(|glyph| Mark::of(glyph.font));
            let Some(mark) = place.filter(|_| place != last).and_then(|place| drawing.marks().get(place))
            else {
                continue;
            };
            last = place;
            let Some(value) = Value::decode(&mark.value) else { continue };
            let name = value.parts.iter().map(|part| part.0.clone()).find(|name| !name.is_empty());
            slots.push(slot(value, mark, (text, span), around, drawing.size()).map_err(|what| {
                Fault::new(path, format!("the live text `{}` {what}", name.unwrap_or_default())).help(
                    "live text is a straight line with a fill and a stroke, each a colour or a gradient from top \
                     to bottom; make it so, or remove `data-live`",
                )
            })?);
        }
        last = None;
    }
    Ok(slots)
}

fn find<'a>(group: &'a Group, around: Around, texts: &mut Vec<(&'a Text, Around)>) {
    for node in group.children() {
        match node {
            Node::Group(inner) => {
                let effects = [
                    (!inner.filters().iter().all(|it| is_shadow(it) && has_art(inner)), "has a filter"),
                    (inner.blend_mode() != BlendMode::Normal, "has a blend mode"),
                ];
                let around = Around {
                    transform: around.transform.pre_concat(inner.transform()),
                    opacity: around.opacity * inner.opacity().get(),
                    effect: around.effect.or(effects.iter().find(|effect| effect.0).map(|effect| effect.1)),
                };
                let roots = inner.clip_path().map(|clip| clip.root()).into_iter();
                for root in roots.chain(inner.mask().map(|mask| mask.root())) {
                    find(root, Around { effect: Some("is a clip or a mask"), ..around }, texts);
                }
                find(inner, around, texts);
            }
            Node::Text(text) => texts.push((text, around)),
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

fn has_art(group: &Group) -> bool {
    group.children().iter().any(|node| match node {
        Node::Group(inner) => has_art(inner),
        node => !matches!(node, Node::Text(_)),
    })
}

fn slot(
    value: Value,
    mark: &Mark,
    (text, span): (&Text, &Span),
    around: Around,
    card: [f32; 2],
) -> Result<Slot, &'static str> {
    let (first, size) = (span.positioned_glyphs[0].transform(), span.font_size.get());
    let is_on_path = text.chunks().iter().any(|chunk| matches!(chunk.text_flow(), TextFlow::Path(_)));
    let faults = [
        (is_on_path, "is on a path"),
        (
            text.writing_mode() != WritingMode::LeftToRight || first.has_skew(),
            "is upright, or has turned letters",
        ),
        (
            span.underline.is_some() || span.overline.is_some() || span.line_through.is_some(),
            "has a `text-decoration`",
        ),
        (mark.style.get("text-transform").is_some_and(|value| value == "capitalize"), "has `capitalize`"),
    ];
    around.effect.or(faults.iter().find(|fault| fault.0).map(|fault| fault.1)).map_or(Ok(()), Err)?;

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
                gradient(paint, layer, origin, size, &mut definitions)
                    .ok_or("has a paint that varies across it")?;
                (format!("url(#paint{layer})"), [255, 255, 255, alpha])
            }
        };
        paints[layer] = Some(both);
    }
    let mut centre = Point::from_xy(first.tx + mark.advance / 2.0, first.ty - MIDDLE * size);
    around.transform.map_point(&mut centre);
    let words: String = value.parts.iter().map(|part| &*part.1).chain(value.characters.as_deref()).collect();
    Ok(Slot {
        centre: [centre.x / card[0], centre.y / card[1]],
        value,
        lettering: Lettering { style, paints, definitions, faces_from: None }.suited_to(&words),
        size,
        matrix: around.transform.pre_translate(origin.x, origin.y),
        align,
        width,
        middle,
        colors,
        outline_on_top: span.paint_order == PaintOrder::FillAndStroke,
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
