//! Finds the texts of a drawing that do not show whole.

use kurbo::{BezPath, ParamCurveExtrema, Point, Shape};
use resvg::tiny_skia::{Rect, Transform};
use resvg::usvg::{ClipPath, FillRule, Group, Node, Text, TextFlow};

use crate::formats::svg::text::is_blank;
use crate::formats::svg::{Drawing, geometry};

/// The id of an empty group, last in its parent, with the clip that a matte applies to that parent.
pub const CLIP: &str = "deckle clip";

const CLIPPED: &str = "the text is cut off by a clip, or by the edge of an `<svg>` or a `<symbol>`";

#[derive(PartialEq)]
pub struct Cut {
    /// These tell it from other texts.
    glyphs: usize,
    area: Rect,
    pub cause: &'static str,
}

/// What text has to stay inside, with the transform that takes it to the card.
enum Limit<'a> {
    Area(Option<Rect>, Transform, &'static str),
    Clip(&'a ClipPath, Transform),
}

struct Search<'a> {
    limits: Vec<Limit<'a>>,
    /// How far text may reach over a limit.
    slack: f32,
    cuts: Vec<Cut>,
}

pub fn texts(drawing: &Drawing) -> Vec<Cut> {
    let card = Limit::Area(Some(drawing.frame()), Transform::identity(), "the text runs off the card");
    let mut search = Search { limits: vec![card], slack: drawing.frame().width() / 1000.0, cuts: Vec::new() };
    search.group(drawing.tree().root(), Transform::identity());
    search.cuts
}

impl<'a> Search<'a> {
    fn group(&mut self, group: &'a Group, transform: Transform) {
        let outer = self.limits.len();
        let marked = match group.children().last() {
            Some(Node::Group(mark)) if mark.id() == CLIP => mark.clip_path(),
            _ => None,
        };
        // Text may itself be the clip or the mask.
        if let Some(clip) = group.clip_path() {
            self.group(clip.root(), transform.pre_concat(clip.transform()));
        }
        if let Some(mask) = group.mask() {
            self.group(mask.root(), transform);
            let area = geometry::bounds(mask.root(), Transform::identity());
            let area = area.and_then(|area| area.intersect(&mask.rect().to_rect()));
            self.limits.push(Limit::Area(area, transform, "the text is cut off by a mask"));
        }
        if let Some(region) = group.filters_bounding_box() {
            let cause = "the text is cut off by a filter's region";
            self.limits.push(Limit::Area(Some(region.to_rect()), transform, cause));
        }
        let clips = std::iter::successors(group.clip_path().or(marked), |clip| clip.clip_path());
        self.limits.extend(clips.map(|clip| Limit::Clip(clip, transform)));
        for node in group.children() {
            match node {
                Node::Group(inner) => self.group(inner, transform.pre_concat(inner.transform())),
                Node::Text(text) => {
                    let glyphs = text.chunks().iter().map(|chunk| inked(chunk.text())).sum();
                    let cut = |cause| Cut { glyphs, area: text.bounding_box(), cause };
                    self.cuts.extend(self.cause(text, transform).map(cut));
                }
                Node::Path(_) | Node::Image(_) => {}
            }
        }
        self.limits.truncate(outer);
    }

    fn cause(&self, text: &Text, transform: Transform) -> Option<&'static str> {
        if !text.layouted().iter().any(|span| span.visible) {
            return None;
        }
        if outruns_its_path(text) {
            return Some("the text is longer than its path");
        }
        let ink = text.flattened().bounding_box()?.transform(transform)?;
        self.limits.iter().find_map(|limit| match *limit {
            Limit::Area(area, to_card, cause) => {
                let area = area.and_then(|area| area.transform(to_card));
                (!area.is_some_and(|area| geometry::is_within(ink, area, self.slack))).then_some(cause)
            }
            Limit::Clip(clip, to_card) => {
                let opening = Opening::new(clip, to_card);
                let shows = opening.surrounds(ink) || opening.shows(text, transform, self.slack.into());
                (!shows).then_some(CLIPPED)
            }
        })
    }
}

/// usvg leaves no trace of a text that misses its path altogether.
pub fn has_text_on_a_path(drawing: &Drawing) -> bool {
    let mut found = false;
    geometry::walk(drawing.tree().root(), Transform::identity(), &mut |node, _| {
        found |= matches!(node, Node::Text(text) if is_on_a_path(text));
    });
    found
}

fn is_on_a_path(text: &Text) -> bool {
    text.chunks().iter().any(|chunk| matches!(chunk.text_flow(), TextFlow::Path(_)))
}

/// usvg leaves out the glyphs that fall beyond the ends of a `<textPath>`.
fn outruns_its_path(text: &Text) -> bool {
    let glyphs = text.layouted().iter().flat_map(|span| &span.positioned_glyphs);
    is_on_a_path(text)
        && glyphs.map(|glyph| inked(&glyph.text)).sum::<usize>()
            < text.chunks().iter().map(|chunk| inked(chunk.text())).sum()
}

fn inked(text: &str) -> usize {
    text.chars().filter(|&character| !is_blank(character)).count()
}

/// The shapes of a clip, on the card.
struct Opening(Vec<(BezPath, FillRule)>);

impl Opening {
    fn new(clip: &ClipPath, transform: Transform) -> Self {
        let mut shapes = Vec::new();
        geometry::walk(clip.root(), transform.pre_concat(clip.transform()), &mut |node, transform| {
            if let Node::Path(path) = node {
                shapes
                    .extend(path.fill().map(|fill| (geometry::outline(path.data(), transform), fill.rule())));
            }
        });
        Self(shapes)
    }

    fn contains(&self, point: Point) -> bool {
        self.0.iter().any(|(shape, rule)| match rule {
            FillRule::NonZero => shape.winding(point) != 0,
            FillRule::EvenOdd => shape.winding(point) % 2 != 0,
        })
    }

    /// Whether `area` is inside, and clear of every edge. It is the quick answer for most texts.
    fn surrounds(&self, area: Rect) -> bool {
        let area = kurbo::Rect::new(
            area.left().into(),
            area.top().into(),
            area.right().into(),
            area.bottom().into(),
        );
        let mut edges = self.0.iter().flat_map(|(shape, _)| shape.segments());
        self.contains(area.center())
            && !edges.any(|edge| ParamCurveExtrema::bounding_box(&edge).overlaps(area))
    }

    /// Whether each corner of each glyph is inside, or within `slack` of that.
    fn shows(&self, text: &Text, transform: Transform, slack: f64) -> bool {
        let nudges = [(0.0, 0.0), (slack, slack), (slack, -slack), (-slack, slack), (-slack, -slack)];
        let is_near = |point: Point| nudges.iter().any(|&nudge| self.contains(point + nudge));
        let mut shows = true;
        geometry::walk(text.flattened(), transform, &mut |node, transform| {
            if let Node::Path(path) = node {
                shows = shows
                    && geometry::outline(path.data(), transform)
                        .iter()
                        .filter_map(|part| part.end_point())
                        .all(is_near);
            }
        });
        shows
    }
}
