//! Where the nodes of a usvg tree lie. usvg's own absolute boxes miss clips, and some transforms.

use kurbo::{BezPath, Point};
use resvg::tiny_skia::{self, PathSegment, Rect, Transform};
use resvg::usvg::{BlendMode, Group, Node, Paint, Path};

/// Calls `visit` with each node under `group` and the transform of its content, in patterns, masks
/// and clips too, but not in linked pictures.
pub fn walk(group: &Group, transform: Transform, visit: &mut dyn FnMut(&Node, Transform)) {
    for node in group.children() {
        match node {
            Node::Group(inner) => {
                let transform = transform.pre_concat(inner.transform());
                visit(node, transform);
                node.subroots(|root| walk(root, transform, visit));
                walk(inner, transform, visit);
            }
            Node::Path(path) => {
                visit(node, transform);
                patterns(path)
                    .for_each(|tile| walk(tile.root(), transform.pre_concat(tile.transform()), visit));
            }
            Node::Text(text) => {
                visit(node, transform);
                walk(text.flattened(), transform, visit);
            }
            Node::Image(_) => visit(node, transform),
        }
    }
}

pub fn patterns(path: &Path) -> impl Iterator<Item = &resvg::usvg::Pattern> {
    let paints =
        path.fill().map(|fill| fill.paint()).into_iter().chain(path.stroke().map(|stroke| stroke.paint()));
    paints.filter_map(|paint| if let Paint::Pattern(pattern) = paint { Some(&**pattern) } else { None })
}

/// How much `transform` stretches along x and along y.
pub fn stretch(transform: Transform) -> [f32; 2] {
    [[transform.sx, transform.ky], [transform.kx, transform.sy]]
        .map(|[x, y]| libm::hypot(x.into(), y.into()) as f32)
}

/// All that `group` can paint, with strokes and filter regions, within its clip and mask. Shapes
/// with no paint count, since artists use them as frames. `transform` is that of its content.
pub fn bounds(group: &Group, transform: Transform) -> Option<Rect> {
    let mut area = match group.filters_bounding_box() {
        Some(region) => region.to_rect().transform(transform),
        None => bounds_of(group.children(), transform),
    }?;
    if let Some(clip) = group.clip_path() {
        area = area.intersect(&bounds(clip.root(), transform.pre_concat(clip.transform()))?)?;
    }
    match group.mask() {
        Some(mask) => area.intersect(&mask.rect().to_rect().transform(transform)?),
        None => Some(area),
    }
}

/// The same for some of a group's children.
pub fn bounds_of(nodes: &[Node], transform: Transform) -> Option<Rect> {
    let one = |node: &Node| match node {
        Node::Group(inner) => bounds(inner, transform.pre_concat(inner.transform())),
        Node::Text(text) => bounds(text.flattened(), transform),
        Node::Image(image) => image.bounding_box().transform(transform),
        Node::Path(path) => path_bounds(path, transform),
    };
    nodes.iter().filter_map(one).reduce(union)
}

fn path_bounds(path: &Path, transform: Transform) -> Option<Rect> {
    if !transform.has_skew() {
        return path.stroke_bounding_box()?.transform(transform);
    }
    let stroked = path.stroke().and_then(|stroke| path.data().stroke(&stroke.to_tiny_skia(), 1.0));
    let outlines = stroked.into_iter().chain([path.data().clone()]);
    outlines.filter_map(|outline| outline.transform(transform)?.compute_tight_bounds()).reduce(union)
}

pub fn union(a: Rect, b: Rect) -> Rect {
    let (left, top) = (a.left().min(b.left()), a.top().min(b.top()));
    Rect::from_ltrb(left, top, a.right().max(b.right()), a.bottom().max(b.bottom())).unwrap_or(a)
}

/// Whether `inner` reaches no further out of `outer` than `slack`.
pub fn is_within(inner: Rect, outer: Rect, slack: f32) -> bool {
    let overhang = [
        outer.left() - inner.left(),
        outer.top() - inner.top(),
        inner.right() - outer.right(),
        inner.bottom() - outer.bottom(),
    ];
    overhang.into_iter().all(|overhang| overhang <= slack)
}

/// The most pixels that are held at once, on a target of `size`, for the groups in `group` that are
/// drawn on layers of their own.
pub fn layer_pixels(group: &Group, transform: Transform, size: [f32; 2]) -> f32 {
    let child = |node: &Node| {
        let Node::Group(inner) = node else { return 0.0 };
        let transform = transform.pre_concat(inner.transform());
        let layer = inner.layer_bounding_box().filter(|_| inner.should_isolate());
        let layer = layer.and_then(|area| area.to_rect().transform(transform));
        layer.map_or(0.0, |area| area.width().min(size[0]) * area.height().min(size[1]))
            + layer_pixels(inner, transform, size)
    };
    group.children().iter().map(child).fold(0.0, f32::max)
}

/// `path` as it is filled, with each of its parts closed.
pub fn outline(path: &tiny_skia::Path, transform: Transform) -> BezPath {
    /// Far outside any picture, and near enough for a curve to flatten quickly.
    const FAR: f64 = 1e7;
    let point = |mut point: tiny_skia::Point| {
        transform.map_point(&mut point);
        Point::new(f64::from(point.x).clamp(-FAR, FAR), f64::from(point.y).clamp(-FAR, FAR))
    };
    let mut shape = BezPath::new();
    for segment in path.segments().chain([PathSegment::Close]) {
        if matches!(segment, PathSegment::MoveTo(_) | PathSegment::Close) && !shape.elements().is_empty() {
            shape.close_path();
        }
        match segment {
            PathSegment::MoveTo(end) => shape.move_to(point(end)),
            PathSegment::LineTo(end) => shape.line_to(point(end)),
            PathSegment::QuadTo(control, end) => shape.quad_to(point(control), point(end)),
            PathSegment::CubicTo(first, last, end) => shape.curve_to(point(first), point(last), point(end)),
            PathSegment::Close => {}
        }
    }
    shape
}

/// Whether something in `group` has a blend mode that reaches out of it.
pub fn blends(group: &Group) -> bool {
    group.children().iter().any(|node| match node {
        Node::Group(inner) => {
            inner.blend_mode() != BlendMode::Normal
                || (!inner.should_isolate() || is_viewport(inner)) && blends(inner)
        }
        _ => false,
    })
}

/// Whether a group only cuts off an inner `<svg>` or a symbol. That clip, which usvg names, holds no blend in.
pub fn is_viewport(group: &Group) -> bool {
    group.clip_path().is_some_and(|clip| clip.id().starts_with("clipPath") && clip.transform().is_identity())
}
