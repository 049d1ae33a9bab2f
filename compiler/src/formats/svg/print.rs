//! A drawing for a PDF. Text and shapes in plain colours stay outlines, and a linked bitmap keeps its own
//! pixels. What lies between those is drawn as pixels if any of it has a gradient, a filter or a mask.

use std::sync::Arc;

use deckle_runtime::Filter;
use pdf_writer::types::{BlendMode, LineCapStyle, LineJoinStyle};
use resvg::tiny_skia::{self, FillRule, Rect, Transform};
use resvg::usvg::{self, Group, LineCap, LineJoin, Node, Opacity, Paint, PaintOrder, Path};

use super::image::Linked;
use super::{Drawing, geometry, image, raster};
use crate::config::SpriteSettings;
use crate::discover::hash;
use crate::faults::Fault;
use crate::job::Context;
use crate::picture::pdf::{self, Effects, Object, Sketch};
use crate::picture::{Alpha, Bitmap, Picture, codecs, trim};

/// The longest side to which a linked bitmap is enlarged.
const MAX_ENLARGED: f32 = 4096.0;

/// What `drawing` shows within `area`, with `scale` pixels to its unit where it needs pixels.
pub fn form(
    cx: &Context<'_>,
    drawing: &Drawing,
    area: Rect,
    scale: f32,
    settings: &SpriteSettings<'_>,
) -> Result<Sketch, Fault> {
    let size = [area.width(), area.height()].map(|side| (side * scale).ceil());
    drawing.check_memory([scale; 2], size)?;
    let to_pixels = Transform::from_scale(scale, scale).pre_translate(-area.x(), -area.y());
    Printer { cx, drawing, settings, to_pixels, size: size.map(|side| side as u32) }.all()
}

/// The clips and the opacity under which `group` has its one shape, if a PDF can say so.
pub fn effects_on_one_shape(group: &Group, transform: Transform) -> Option<Effects> {
    let mut own = effects(group, transform)?;
    match group.children() {
        [Node::Path(_)] => {}
        [Node::Group(inner)] => {
            let inner = effects_on_one_shape(inner, transform.pre_concat(inner.transform()))?;
            own.clips.extend(inner.clips);
            own.opacity = own.opacity.into_iter().chain(inner.opacity).reduce(|a, b| a * b);
        }
        _ => return None,
    }
    Some(own)
}

/// The image of `bitmap`, which only the first job that has it encodes.
pub fn shared_image(cx: &Context<'_>, bitmap: Bitmap, may_lose: bool) -> Arc<Object> {
    let key = format!("{:?} {:?} {may_lose}", hash::of_bytes(&bitmap.pixels), bitmap.size);
    let image = cx.common(&key, |_| Ok(pdf::image(bitmap, may_lose)));
    Arc::clone(&image.expect("encoding finds no fault"))
}

struct Printer<'a> {
    cx: &'a Context<'a>,
    drawing: &'a Drawing,
    settings: &'a SpriteSettings<'a>,
    to_pixels: Transform,
    size: [u32; 2],
}

impl Printer<'_> {
    fn all(&self) -> Result<Sketch, Fault> {
        let mut sketch = Sketch::default();
        self.children(self.drawing.tree().root(), Transform::identity(), &mut sketch)?;
        Ok(sketch)
    }

    /// `transform` is that of the group's content.
    fn children(&self, group: &Group, transform: Transform, sketch: &mut Sketch) -> Result<(), Fault> {
        for run in group.children().chunk_by(|a, b| !stands_apart(a) && !stands_apart(b)) {
            if run.iter().all(is_exact) || matches!(run, [Node::Group(alone)] if opens(alone)) {
                run.iter().try_for_each(|node| self.node(node, transform, sketch))?;
            } else {
                self.pixels(run, transform, sketch)?;
            }
        }
        Ok(())
    }

    /// Adds a node that is exact, or a group that opens.
    fn node(&self, node: &Node, transform: Transform, sketch: &mut Sketch) -> Result<(), Fault> {
        let scale = geometry::stretch(self.to_pixels.pre_concat(transform));
        match node {
            Node::Path(path) if path.is_visible() => {
                sketch.with(transform, |sketch| paint(path, scale[0].max(scale[1]), sketch))
            }
            Node::Text(text) => self.children(text.flattened(), transform, sketch)?,
            Node::Group(group) if !group.should_isolate() => {
                self.children(group, transform.pre_concat(group.transform()), sketch)?
            }
            Node::Group(group) => {
                let (mut inner, transform) = (Sketch::default(), transform.pre_concat(group.transform()));
                self.children(group, transform, &mut inner)?;
                let area = geometry::bounds(group, transform).and_then(|area| area.outset(1.0, 1.0));
                if let Some((area, effects)) = area.zip(effects(group, transform)) {
                    sketch.apart(inner, area, &effects);
                }
            }
            Node::Image(shown) if shown.is_visible() => {
                let art = image::stand_in_index(shown).and_then(|index| self.drawing.links.get(index));
                let is_smooth = |linked: &&Linked| {
                    // As on a screen: at a printer's resolution, most photographs are enlarged.
                    linked.filter(self.settings) == Filter::Linear
                        && !image::is_marked_hard(shown.rendering_mode(), geometry::stretch(transform))
                };
                if let Some(drawing) = art.and_then(|art| art.as_a::<Drawing>()) {
                    // It is one form, wherever it is placed.
                    let transform = transform.pre_concat(drawing.to_frame());
                    let inner = Printer { drawing, to_pixels: self.to_pixels.pre_concat(transform), ..*self }
                        .all()?;
                    sketch
                        .with(transform, |sketch| sketch.apart(inner, drawing.frame(), &Effects::default()));
                } else if let Some(linked) = art.and_then(|art| art.as_a()).filter(is_smooth) {
                    sketch.picture(&self.bitmap(linked, scale), shown.bounding_box(), transform);
                } else {
                    self.pixels(std::slice::from_ref(node), transform, sketch)?;
                }
            }
            Node::Path(_) | Node::Image(_) => {}
        }
        Ok(())
    }

    /// A printer may enlarge without smoothing, so it gets at least half the pixels that are asked for.
    fn bitmap(&self, linked: &Linked, scale: [f32; 2]) -> Arc<Object> {
        let size = [0, 1].map(|axis| {
            let (own, wanted) = (linked.size()[axis], linked.size()[axis] * scale[axis]);
            wanted.min(own.max((wanted / 2.0).min(MAX_ENLARGED))).ceil().max(1.0) as u32
        });
        let source = linked.for_scale(scale[0].max(scale[1]));
        shared_image(
            self.cx,
            source.scaled(size, Filter::Linear, false).into_owned(),
            codecs::is_painted(source),
        )
    }

    fn pixels(&self, nodes: &[Node], transform: Transform, sketch: &mut Sketch) -> Result<(), Fault> {
        let bounds = geometry::bounds_of(nodes, transform);
        let Some(area) = bounds.and_then(|bounds| raster::touched(bounds, self.to_pixels, self.size)) else {
            return Ok(());
        };
        let to_pixels = self.to_pixels.post_translate(-area.x() as f32, -area.y() as f32);
        let mut bitmap = Bitmap::clear([area.width(), area.height()], Alpha::Premultiplied);
        let placed = nodes.iter().map(|node| (node, to_pixels.pre_concat(transform)));
        self.drawing.render_nodes(placed, &mut bitmap, self.settings)?;

        let may_lose = has(nodes, |node| matches!(node, Node::Image(_)))
            && !has(nodes, |node| matches!(node, Node::Text(_)))
            && self.settings.filter == Filter::Linear;
        sketch.with(Transform::identity(), |sketch| {
            if let [Node::Group(alone)] = nodes
                && blend(alone) != BlendMode::Normal
            {
                sketch.state(1.0, blend(alone), None);
            }
            for part in trim::parts(&bitmap) {
                let place =
                    Rect::from_xywh(part.x as f32, part.y as f32, part.width as f32, part.height as f32);
                if let Some((place, transform)) = place.zip(to_pixels.invert()) {
                    sketch.picture(&shared_image(self.cx, bitmap.crop(part), may_lose), place, transform);
                }
            }
        });
        Ok(())
    }
}

/// Whether none of `node` has to be drawn as pixels together with the rest.
fn is_exact(node: &Node) -> bool {
    match node {
        Node::Path(path) => {
            let paints = path.fill().map(|fill| fill.paint()).into_iter();
            paints.chain(path.stroke().map(|stroke| stroke.paint())).all(|it| matches!(it, Paint::Color(_)))
        }
        Node::Text(text) => text.flattened().children().iter().all(is_exact),
        Node::Group(group) => {
            effects(group, Transform::identity()).is_some() && group.children().iter().all(is_exact)
        }
        Node::Image(_) => true,
    }
}

/// Whether `node` has text or a picture that can be kept apart from its neighbours, or blends.
fn stands_apart(node: &Node) -> bool {
    match node {
        Node::Path(_) => false,
        Node::Text(_) | Node::Image(_) => is_exact(node),
        Node::Group(group) => blend(group) != BlendMode::Normal || opens(group),
    }
}

fn opens(group: &Group) -> bool {
    effects(group, Transform::identity()).is_some() && group.children().iter().any(stands_apart)
}

/// Whether any of `nodes` is or holds one that `is_wanted`.
fn has(nodes: &[Node], is_wanted: fn(&Node) -> bool) -> bool {
    nodes
        .iter()
        .any(|node| is_wanted(node) || matches!(node, Node::Group(group) if has(group.children(), is_wanted)))
}

/// What `group` does to its children, if a PDF can do that too. `transform` is that of its content.
fn effects(group: &Group, transform: Transform) -> Option<Effects> {
    /// A clip of several shapes is their union, which a PDF does not have.
    fn only_shape(group: &Group, transform: Transform) -> Option<(tiny_skia::Path, FillRule)> {
        match group.children() {
            [Node::Path(path)] if path.is_visible() => {
                let is_even_odd = path.fill()?.rule() == usvg::FillRule::EvenOdd;
                let rule = if is_even_odd { FillRule::EvenOdd } else { FillRule::Winding };
                Some((path.data().clone().transform(transform)?, rule))
            }
            [Node::Group(inner)] if inner.clip_path().is_none() => {
                only_shape(inner, transform.pre_concat(inner.transform()))
            }
            _ => None,
        }
    }
    if group.mask().is_some() || !group.filters().is_empty() {
        return None;
    }
    let clips = std::iter::successors(group.clip_path(), |clip| clip.clip_path());
    let clips = clips.map(|clip| only_shape(clip.root(), transform.pre_concat(clip.transform())));
    let opacity = Some(group.opacity().get()).filter(|&opacity| opacity < 1.0);
    Some(Effects { clips: clips.collect::<Option<_>>()?, opacity, blend: blend(group), mask: None })
}

fn blend(group: &Group) -> BlendMode {
    use usvg::BlendMode as Svg;
    match group.blend_mode() {
        Svg::Normal => BlendMode::Normal,
        Svg::Multiply => BlendMode::Multiply,
        // A PDF cannot add, and this is the nearest.
        Svg::Screen | Svg::PlusLighter => BlendMode::Screen,
        Svg::Overlay => BlendMode::Overlay,
        Svg::Darken => BlendMode::Darken,
        Svg::Lighten => BlendMode::Lighten,
        Svg::ColorDodge => BlendMode::ColorDodge,
        Svg::ColorBurn => BlendMode::ColorBurn,
        Svg::HardLight => BlendMode::HardLight,
        Svg::SoftLight => BlendMode::SoftLight,
        Svg::Difference => BlendMode::Difference,
        Svg::Exclusion => BlendMode::Exclusion,
        Svg::Hue => BlendMode::Hue,
        Svg::Saturation => BlendMode::Saturation,
        Svg::Color => BlendMode::Color,
        Svg::Luminosity => BlendMode::Luminosity,
    }
}

/// Fills and strokes a plain `path`, of which a unit is so many pixels.
fn paint(path: &Path, scale: f32, sketch: &mut Sketch) {
    // Decimal places for a tenth of a pixel, or finer.
    let steps = [1.0, 1e1, 1e2, 1e3, 1e4, 1e5].into_iter().find(|steps| *steps >= scale * 8.0).unwrap_or(1e6);
    let coat = |sketch: &mut Sketch, paint: &Paint, opacity: Opacity, set: &str, draw: &str| {
        let Paint::Color(usvg::Color { red, green, blue }) = *paint else { return };
        sketch.with(Transform::identity(), |sketch| {
            if opacity != Opacity::ONE {
                sketch.state(opacity.get(), BlendMode::Normal, None);
            }
            sketch.content.op(set).operands([red, green, blue].map(|level| f32::from(level) / 255.0));
            sketch.path(path.data(), steps);
            sketch.content.op(draw);
        });
    };
    let fill = |sketch: &mut Sketch| {
        // A viewer draws a shape with no area as a thin line.
        let has_area = path.data().bounds().to_non_zero_rect().is_some();
        let Some(fill) = path.fill().filter(|_| has_area) else { return };
        let draw = if fill.rule() == usvg::FillRule::EvenOdd { "f*" } else { "f" };
        coat(sketch, fill.paint(), fill.opacity(), "rg", draw);
    };
    let stroke = |sketch: &mut Sketch| {
        let Some(stroke) = path.stroke() else { return };
        sketch.content.set_line_width(stroke.width().get()).set_miter_limit(stroke.miterlimit().get());
        sketch.content.set_line_cap(match stroke.linecap() {
            LineCap::Butt => LineCapStyle::ButtCap,
            LineCap::Round => LineCapStyle::RoundCap,
            LineCap::Square => LineCapStyle::ProjectingSquareCap,
        });
        sketch.content.set_line_join(match stroke.linejoin() {
            LineJoin::Miter | LineJoin::MiterClip => LineJoinStyle::MiterJoin,
            LineJoin::Round => LineJoinStyle::RoundJoin,
            LineJoin::Bevel => LineJoinStyle::BevelJoin,
        });
        if let Some(dashes) = stroke.dasharray() {
            let phase = stroke.dashoffset().rem_euclid(dashes.iter().sum());
            sketch.content.set_dash_pattern(dashes.iter().copied(), phase);
        }
        coat(sketch, stroke.paint(), stroke.opacity(), "RG", "S");
    };
    match path.paint_order() {
        PaintOrder::FillAndStroke => _ = (fill(sketch), stroke(sketch)),
        PaintOrder::StrokeAndFill => _ = (stroke(sketch), fill(sketch)),
    }
}
