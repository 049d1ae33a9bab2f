//! How a picture of any kind is handed to resvg when an `<image>` links to it.

use std::borrow::Cow;
use std::sync::{Arc, Mutex};

use deckle_runtime::Filter;
use deckle_runtime::pixels::demultiply;
use image::codecs::png::{CompressionType, FilterType, PngEncoder};
use image::{ExtendedColorType, ImageEncoder};
use resvg::usvg::{self, ImageKind};

use super::{Drawing, geometry};
use crate::config::SpriteSettings;
use crate::discover::File;
use crate::faults::Fault;
use crate::job::{Content, Context};
use crate::picture::{Alpha, Art, Bitmap, Picture};

/// The longest side at which a picture that has no pixels of its own is drawn for an `<image>`.
const MAX_LINKED_SIDE: f32 = 8192.0;

/// The topic of the fact that [`own_filter`] gives.
pub const FILTERS: &str = "filters";

/// The filter that a rule gives a file, if that is not the atlas's.
pub fn own_filter(Content { folder, config, .. }: &Content, path: &str) -> Option<Filter> {
    Some(config.settings(folder.get(path)?).filter).filter(|&own| own != config.default_settings().filter)
}

/// A bitmap that keeps its own filter wherever it shows.
struct Filtered(Art, Filter);

impl Picture for Filtered {
    fn size(&self) -> [f32; 2] {
        self.0.size()
    }

    fn draw(&self, size: [u32; 2], settings: &SpriteSettings<'_>) -> Result<Cow<'_, Bitmap>, Fault> {
        self.0.draw(size, settings)
    }
}

/// The `art` of `file`, for an `<image>` to show.
pub fn linked(cx: &Context<'_>, file: &File, art: Art) -> Art {
    if !art.is_bitmap() {
        return art;
    }
    cx.fact(FILTERS, &file.path);
    match own_filter(cx.content(), &file.path) {
        Some(filter) => Box::new(Filtered(art, filter)),
        None => art,
    }
}

/// The image for resvg, if that is the same at every scale.
pub fn fixed(picture: &dyn Picture) -> Option<ImageKind> {
    let drawing = picture.as_a::<Drawing>().filter(|drawing| !drawing.depends_on_scale())?;
    framed(drawing, drawing.tree().clone())
}

/// An empty image of the picture's size, which [`stand_in_index`] tells from the others.
pub fn stand_in(picture: &dyn Picture, index: usize) -> Option<ImageKind> {
    wrap(picture.size(), &format!("<g id='{STAND_IN}{index}'/>"), None)
}

/// The image for resvg to draw at `scale`. resvg samples bitmaps with no thought for the pixels that
/// it skips, so they are shrunk here. A `scale` of `None` keeps a bitmap's own pixels.
pub fn at_scale(
    picture: &dyn Picture,
    scale: Option<[f32; 2]>,
    settings: &SpriteSettings<'_>,
) -> Result<Option<ImageKind>, Fault> {
    if let Some(Filtered(art, filter)) = picture.as_a() {
        return at_scale(&**art, scale, &SpriteSettings { filter: *filter, ..settings.clone() });
    }
    if let Some(drawing) = picture.as_a::<Drawing>() {
        let tree = drawing.tree_at(scale.unwrap_or([1.0; 2]), settings)?;
        return Ok(framed(drawing, tree.into_owned()));
    }
    let own = picture.size();
    let limit = if picture.is_bitmap() { own } else { [MAX_LINKED_SIDE; 2] };
    let side =
        |axis: usize| (own[axis] * scale.map_or(1.0, |scale| scale[axis])).min(limit[axis]).round().max(1.0);
    let size = [side(0), side(1)];
    let png = png(picture.draw(size.map(|side| side as u32), settings)?.into_owned());
    let (is_crisp, [width, height]) = (settings.filter == Filter::Nearest, own);
    let sampling = if is_crisp { " image-rendering='optimizeSpeed'" } else { "" };
    let body =
        format!("<image href='-' width='{width}' height='{height}' preserveAspectRatio='none'{sampling}/>");
    Ok(if size == own && !is_crisp { png } else { wrap(own, &body, png) })
}

/// Starts the id in a stand-in.
const STAND_IN: &str = "deckle stand-in ";

pub fn stand_in_index(image: &usvg::Image) -> Option<usize> {
    let ImageKind::SVG(tree) = image.kind() else { return None };
    tree.root().children().first()?.id().strip_prefix(STAND_IN)?.parse().ok()
}

fn png(bitmap: Bitmap) -> Option<ImageKind> {
    encode(bitmap).map(|bytes| ImageKind::PNG(Arc::new(bytes)))
}

/// A PNG that is quick to write and to read.
pub fn encode(mut bitmap: Bitmap) -> Option<Vec<u8>> {
    if bitmap.alpha == Alpha::Premultiplied {
        demultiply(&mut bitmap.pixels);
    }
    let mut bytes = Vec::with_capacity(bitmap.pixels.len() + bitmap.pixels.len() / 64);
    let encoder =
        PngEncoder::new_with_quality(&mut bytes, CompressionType::Uncompressed, FilterType::NoFilter);
    encoder.write_image(&bitmap.pixels, bitmap.size[0], bitmap.size[1], ExtendedColorType::Rgba8).ok()?;
    Some(bytes)
}

/// `tree` as an image, cut off at the drawing's edges as in a browser; resvg lets it spill over.
fn framed(drawing: &Drawing, tree: usvg::Tree) -> Option<ImageKind> {
    let [width, height] = drawing.size();
    let spills = |area| !geometry::is_within(area, drawing.frame(), width.min(height) / 2000.0);
    if tree.size().width() == width && tree.size().height() == height && !drawing.bounds().is_some_and(spills)
    {
        return Some(ImageKind::SVG(tree));
    }
    let clip = format!("<clipPath id='edges'><rect width='{width}' height='{height}'/></clipPath>");
    let (x, y) = (-drawing.frame().x(), -drawing.frame().y());
    let body = format!(
        "{clip}<g clip-path='url(#edges)'><rect width='100%' height='100%' fill='none'/><image href='-' x='{x}' y='{y}'/></g>"
    );
    wrap([width, height], &body, Some(ImageKind::SVG(tree)))
}

/// An SVG image of this size, in whose `body` a link leads to `inner`.
fn wrap([width, height]: [f32; 2], body: &str, inner: Option<ImageKind>) -> Option<ImageKind> {
    let inner = Mutex::new(inner);
    let mut resolvers = usvg::Resolvers::default();
    resolvers.image_href.resolve_string = Box::new(|_, _, _| inner.lock().ok()?.take());
    let svg = format!("<svg width='{width}' height='{height}'>{body}</svg>");
    usvg::Tree::from_str(&svg, &usvg::Options::default(), &resolvers).ok().map(ImageKind::SVG)
}
