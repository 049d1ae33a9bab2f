//! An SVG of filled paths. A sample is set if it lies inside any shape, whatever that is filled with.

use deckle_runtime::format::{Grid, MAX_SIDE};
use deckle_runtime::paint::Bits;
use kurbo::{PathEl, Point};
use resvg::tiny_skia::Transform;
use resvg::usvg::{FillRule, Group, Node, Path};

use super::shape::Shape;
use crate::config::Reading;
use crate::config::materials::PIXELS;
use crate::discover::File;
use crate::faults::{Fault, Level};
use crate::formats::svg::{self, Document, Drawing, geometry};
use crate::job::Context;

/// The pixels between samples, unless the file or a rule says.
const CELL: f32 = 4.0;

/// How far a flattened curve may be from the true one, in cells.
const TOLERANCE: f64 = 0.004;

/// The id of the shape or group that marks entrances.
const ENTRANCES: &str = "entrances";

pub fn read(
    cx: &Context<'_>,
    file: &File,
    cell: Option<f32>,
    allow_unsupported: bool,
) -> Result<Shape, Fault> {
    let text = svg::read(cx, file)?;
    let document = Document::parse(cx, &file.path, &text)?;
    let cell = cell.or(data(&document, "cell", |cell| PIXELS.contains(cell))?).unwrap_or(CELL);
    let corner =
        |name| Ok::<f32, Fault>(data(&document, name, |side: &f32| side.abs() < 1e9)?.unwrap_or(0.0));
    let origin = [corner("left")? + cell / 2.0, corner("top")? + cell / 2.0];
    let seed = data(&document, "seed", |_| true)?.unwrap_or(0);
    let smooth = data(&document, "smooth", |_| true)?.unwrap_or(false);
    let (layer, _) = stacking_in(&document)?;

    let art = svg::load(cx, file, Reading { color: Some([0, 0, 0, u8::MAX]), allow_unsupported })?;
    let drawing: &Drawing = art.as_a().ok_or_else(|| file.fault("is not SVG"))?;
    let frame = drawing.frame();
    let size = [frame.width(), frame.height()].map(|side| ((side / cell - 0.01).ceil() as u32).max(1));
    if size.iter().any(|&side| side > MAX_SIDE) {
        let cause = format!(
            "is {} by {} cells of {cell} pixels, and no side may be over {MAX_SIDE}",
            size[0], size[1]
        );
        return Err(file.fault(cause).help("give it a larger `cell` in its [[materials]] rule"));
    }
    let to_cells = Transform::from_translate(-0.5, -0.5)
        .pre_scale(1.0 / cell, 1.0 / cell)
        .pre_translate(-frame.x(), -frame.y());
    let sampler = Sampler { cx, file, size };
    let mut planes = [Bits::new(size), Bits::new(size)];
    sampler.group(drawing.tree().root(), to_cells, false, &mut |is_entrance, Run { y, columns }| {
        planes[usize::from(is_entrance)].set_run(y, columns, true);
    });
    let [bits, entrances] = planes;
    if bits.is_blank() {
        cx.note(
            Level::Hint,
            &file.path,
            "no filled shape covers a sample, so it is empty; a smaller `cell` has more",
        );
    }
    Ok(Shape { grid: Grid { size, origin, cell }, bits, entrances: Some(entrances), seed, smooth, layer })
}

/// The layer that a file gives itself, and its order within that.
pub fn stacking(cx: &Context<'_>, file: &File) -> Result<(i32, u32), Fault> {
    let text = svg::read(cx, file)?;
    stacking_in(&Document::parse(cx, &file.path, &text)?)
}

fn stacking_in(document: &Document<'_>) -> Result<(i32, u32), Fault> {
    Ok((data(document, "layer", |_| true)?.unwrap_or(0), data(document, "order", |_| true)?.unwrap_or(0)))
}

/// One of the root's `data-` attributes, which a traced file has.
fn data<T: std::str::FromStr>(
    document: &Document<'_>,
    name: &str,
    sound: fn(&T) -> bool,
) -> Result<Option<T>, Fault> {
    let root = document.xml.root_element();
    let Some(text) = root.attribute(&*format!("data-{name}")) else { return Ok(None) };
    let fault =
        || document.fault(root, format!("`data-{name}` cannot be `{text}`")).help("correct it, or remove it");
    text.trim().parse().ok().filter(sound).map(Some).ok_or_else(fault)
}

/// Samples of one row that a shape covers.
struct Run {
    y: i32,
    columns: std::ops::Range<i32>,
}

struct Sampler<'a> {
    cx: &'a Context<'a>,
    file: &'a File,
    size: [u32; 2],
}

impl Sampler<'_> {
    /// Gives `add` the runs of all that is in `group`, each with whether it is an entrance.
    fn group(&self, group: &Group, transform: Transform, is_entrance: bool, add: &mut dyn FnMut(bool, Run)) {
        let warn = |message: &str| self.cx.note(Level::Warning, &self.file.path, message);
        if group.mask().is_some() {
            warn("an SVG `mask` has no effect on a material; cut the shape, or use a clip path");
        }
        // What each clip path leaves of each row.
        let clips = std::iter::successors(group.clip_path(), |clip| clip.clip_path()).map(|clip| {
            let mut rows = std::collections::BTreeMap::<i32, Vec<_>>::new();
            self.group(clip.root(), transform.pre_concat(clip.transform()), false, &mut |_, run| {
                rows.entry(run.y).or_default().push(run.columns);
            });
            rows
        });
        let clips: Vec<_> = clips.collect();
        let mut add = |is_entrance, Run { y, columns }| {
            let left = clips.iter().fold(vec![columns], |runs, clip| {
                let pairs = runs
                    .iter()
                    .flat_map(|run| clip.get(&y).into_iter().flatten().map(move |open| (run, open)));
                pairs
                    .map(|(run, open)| run.start.max(open.start)..run.end.min(open.end))
                    .filter(|run| !run.is_empty())
                    .collect()
            });
            left.into_iter().for_each(|columns| add(is_entrance, Run { y, columns }));
        };
        for node in group.children() {
            let is_entrance = is_entrance || node.id() == ENTRANCES;
            match node {
                Node::Group(inner) if inner.opacity().get() == 0.0 => {}
                Node::Group(inner) => {
                    self.group(inner, transform.pre_concat(inner.transform()), is_entrance, &mut add)
                }
                Node::Text(text) => self.group(text.flattened(), transform, is_entrance, &mut add),
                Node::Path(path) if !path.is_visible() => {}
                Node::Path(path) => match path.fill().filter(|fill| fill.opacity().get() > 0.0) {
                    Some(fill) => self.path(path, fill.rule(), transform, |run| add(is_entrance, run)),
                    None if path.stroke().is_some() => {
                        warn("a shape with no fill is no part of a material; use Path > Stroke to Path");
                    }
                    None => {}
                },
                Node::Image(_) => {
                    self.cx.note(Level::Hint, &self.file.path, "an `<image>` is no part of a material")
                }
            }
        }
    }

    /// Finds where the outline crosses each row of samples, and fills between by `rule`.
    fn path(&self, path: &Path, rule: FillRule, transform: Transform, mut add: impl FnMut(Run)) {
        // A row, the first column after the crossing, and whether the outline goes down or up.
        let mut crossings: Vec<(i32, i32, i32)> = Vec::new();
        let (mut start, mut from) = (Point::ZERO, Point::ZERO);
        kurbo::flatten(geometry::outline(path.data(), transform), TOLERANCE, |element| {
            let to = if let PathEl::LineTo(to) = element { to } else { start };
            let [top, bottom] =
                [from.y.min(to.y), from.y.max(to.y)].map(|y| y.ceil().clamp(0.0, self.size[1].into()) as i32);
            crossings.extend((top..bottom).map(|y| {
                let x = from.x + (f64::from(y) - from.y) / (to.y - from.y) * (to.x - from.x);
                (y, x.ceil() as i32, if to.y > from.y { 1 } else { -1 })
            }));
            from = to;
            if let PathEl::MoveTo(next) = element {
                (start, from) = (next, next);
            }
        });
        crossings.sort_unstable();
        let mut winding = 0;
        for pair in crossings.windows(2) {
            winding += pair[0].2;
            if if rule == FillRule::EvenOdd { winding % 2 != 0 } else { winding != 0 } {
                add(Run { y: pair[0].0, columns: pair[0].1..pair[1].1 });
            }
        }
    }
}
