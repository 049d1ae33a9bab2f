//! An SVG that is ready to be drawn at any size.

use std::borrow::Cow;
use std::sync::{Arc, OnceLock};

use resvg::tiny_skia::{Rect, Transform};
use resvg::usvg::{self, ImageKind, Node};

use super::plain::Cost;
use super::raster::{FILTER_REACH, Painter};
use super::text::Fonts;
use super::{document, geometry, guard, image, rounding};
use crate::config::SpriteSettings;
use crate::faults::Fault;
use crate::limits::{LAYER_PIXELS, SCRATCH_PIXELS, SHAPE_SIDE};
use crate::picture::{Alpha, Bitmap, Picture};

/// All but the text and the images that usvg needs to read a document.
pub struct Reader {
    pub file: String,
    pub allow_unsupported: bool,
    pub fonts: Fonts,
}

impl Reader {
    /// Reads plain SVG, in which the link of a picture is its place in `images`.
    pub fn read(&self, text: &str, images: &[Option<ImageKind>]) -> Result<usvg::Tree, Fault> {
        let options = usvg::Options { font_size: 16.0, ..usvg::Options::default() };
        let image_href = usvg::ImageHrefResolver {
            resolve_data: Box::new(|_, _, _, _| None),
            resolve_string: Box::new(|link, _, _| images.get(link.parse::<usize>().ok()?)?.clone()),
        };
        let xml = document::xml(text).map_err(|error| Fault::new(&self.file, error))?;
        let read =
            || usvg::Tree::from_xmltree(&xml, &options, &usvg::Resolvers { image_href, font: &self.fonts });
        match guard::guard(&self.file, self.allow_unsupported, read)? {
            Ok(tree) => Ok(tree),
            Err(usvg::Error::InvalidSize) => {
                Err(Fault::new(&self.file, "has a `width` or `height` that is not above 0")
                    .help("give it a size"))
            }
            Err(error) => Err(Fault::new(&self.file, error).help("simplify it, or export it as a bitmap")),
        }
    }
}

/// The largest sizes in a drawing, at scale 1, of the things that have a limit as they are drawn.
#[derive(Default)]
struct Demands {
    filters: Vec<[f32; 2]>,
    tile_pixels: f32,
    shape_side: f32,
    /// Whether its pixels depend on the processor.
    varies: bool,
}

pub struct Drawing {
    reader: Reader,
    tree: usvg::Tree,
    frame: Rect,
    pub(super) cost: Cost,
    /// The pictures that the tree has stand-ins for.
    pub(super) links: Vec<Arc<dyn Picture>>,
    /// The `preserveAspectRatio` of its view box, if that is not the usual one.
    pub(super) fit: Option<String>,
    demands: Demands,
    bounds: OnceLock<Option<Rect>>,
}

impl Drawing {
    pub(super) fn new(reader: Reader, tree: usvg::Tree, cost: Cost, links: Vec<Arc<dyn Picture>>) -> Self {
        let mut demands = Demands::default();
        demands.add(tree.root(), &links, Transform::identity());
        let frame = tree.size().to_non_zero_rect(0.0, 0.0).to_rect();
        Self { reader, tree, frame, cost, links, fit: None, demands, bounds: OnceLock::new() }
    }

    /// The tree, to read shapes from. Linked pictures are empty stand-ins in it, so draw through
    /// [`Drawing::render`] or as a [`Picture`].
    pub fn tree(&self) -> &usvg::Tree {
        &self.tree
    }

    /// The live spans, if it was loaded with those hidden.
    pub fn marks(&self) -> &[super::text::live::Mark] {
        &self.reader.fonts.marks
    }

    /// The part of the tree that is the picture.
    pub fn frame(&self) -> Rect {
        self.frame
    }

    /// From the tree's coordinates to those that start at the frame's corner.
    pub fn to_frame(&self) -> Transform {
        Transform::from_translate(-self.frame.x(), -self.frame.y())
    }

    /// From the tree's coordinates to the pixels of a picture of `size`.
    pub fn to_size(&self, size: [u32; 2]) -> Transform {
        Transform::from_scale(size[0] as f32 / self.frame.width(), size[1] as f32 / self.frame.height())
            .pre_translate(-self.frame.x(), -self.frame.y())
    }

    pub fn has_filters(&self) -> bool {
        !self.tree.filters().is_empty()
    }

    pub fn reframe(&mut self, frame: Rect) {
        self.frame = frame;
    }

    /// All that it can paint, inside its frame or not.
    pub fn bounds(&self) -> Option<Rect> {
        *self.bounds.get_or_init(|| geometry::bounds(self.tree.root(), Transform::identity()))
    }

    pub(super) fn depends_on_processor(&self) -> bool {
        self.demands.varies
    }

    /// Draws the tree over `target`.
    pub fn render(
        &self,
        transform: Transform,
        target: &mut Bitmap,
        settings: &SpriteSettings<'_>,
    ) -> Result<(), Fault> {
        self.check_memory(geometry::stretch(transform), target.size.map(|side| side as f32))?;
        self.render_nodes(self.tree.root().children().iter().map(|node| (node, transform)), target, settings)
    }

    /// Draws some of the tree's nodes, each with its parent's transform, after a [`Self::check_memory`].
    /// What a filter leaves out is a fault, and so is a panic.
    pub fn render_nodes<'n>(
        &self,
        mut nodes: impl Iterator<Item = (&'n Node, Transform)>,
        target: &mut Bitmap,
        settings: &SpriteSettings<'_>,
    ) -> Result<(), Fault> {
        let painter = Painter::new(&self.reader.file, &self.links, settings, target.size);
        let draw = || nodes.try_for_each(|(node, transform)| painter.node(node, transform, target));
        guard::guard(&self.reader.file, self.reader.allow_unsupported, draw)?
    }

    /// Refuses a drawing whose groups, filters or patterns would take too much memory on a target of `size`,
    /// or that has a shape too large to be drawn.
    pub fn check_memory(&self, scale: [f32; 2], size: [f32; 2]) -> Result<(), Fault> {
        if self.demands.shape_side * scale[0].max(scale[1]) > SHAPE_SIDE {
            let fault =
                Fault::new(&self.reader.file, format!("has a shape that is over {SHAPE_SIDE} pixels across"));
            return Err(fault.help("remove its stray points, or cut it down to the page"));
        }
        let whole = size[0] * size[1];
        let most = LAYER_PIXELS.max(4.0 * whole);
        if self.cost.depth as f32 * whole > most
            && geometry::layer_pixels(self.tree.root(), Transform::from_scale(scale[0], scale[1]), size)
                > most
        {
            let cause = format!(
                "its groups with an opacity, a clip or a mask, one inside another, cover more than {:.0} million pixels",
                most / 1e6
            );
            return Err(Fault::new(&self.reader.file, cause).help("ungroup some of them, or draw it smaller"));
        }
        let side =
            |region: &[f32; 2], axis: usize| (region[axis] * scale[axis]).min(size[axis] * FILTER_REACH);
        let filter =
            self.demands.filters.iter().map(|region| side(region, 0) * side(region, 1)).fold(0.0, f32::max);
        let tile = self.demands.tile_pixels * scale[0] * scale[1];
        let limit = SCRATCH_PIXELS.max(2.0 * whole);
        let (pixels, what) =
            if filter > tile { (filter, "a filter's region") } else { (tile, "a pattern's tile") };
        if pixels <= limit {
            return Ok(());
        }
        let cause =
            format!("{what} covers {:.0} million pixels, and the most is {:.0}", pixels / 1e6, limit / 1e6);
        Err(Fault::new(&self.reader.file, cause).help("give it a smaller `width` and `height`"))
    }
}

impl Demands {
    fn add(&mut self, root: &usvg::Group, links: &[Arc<dyn Picture>], transform: Transform) {
        geometry::walk(root, transform, &mut |node, transform| match node {
            Node::Group(group) => {
                self.varies |= rounding::varies(group);
                let [x, y] = geometry::stretch(transform);
                self.filters.extend(
                    group.filters_bounding_box().map(|region| [region.width() * x, region.height() * y]),
                );
            }
            Node::Path(path) => {
                let reach = path.stroke().map_or(0.0, |stroke| stroke.width().get());
                let area =
                    path.data().bounds().outset(reach, reach).and_then(|area| area.transform(transform));
                let side = area.map_or(f32::INFINITY, |area| area.width().max(area.height()));
                self.shape_side = self.shape_side.max(side);
                for tile in geometry::patterns(path) {
                    let [x, y] = geometry::stretch(transform.pre_concat(tile.transform()));
                    self.tile_pixels =
                        self.tile_pixels.max(tile.rect().width() * x * tile.rect().height() * y);
                }
            }
            Node::Image(shown) => {
                let art = image::stand_in_index(shown).and_then(|index| links.get(index));
                if let Some(linked) = art.and_then(|art| art.as_a::<Drawing>()) {
                    self.add(linked.tree.root(), &linked.links, transform);
                }
            }
            Node::Text(_) => {}
        });
    }
}

impl Picture for Drawing {
    fn size(&self) -> [f32; 2] {
        [self.frame.width(), self.frame.height()]
    }

    fn draw(&self, size: [u32; 2], settings: &SpriteSettings<'_>) -> Result<Cow<'_, Bitmap>, Fault> {
        let mut bitmap = Bitmap::clear(size, Alpha::Premultiplied);
        self.render(self.to_size(size), &mut bitmap, settings)?;
        Ok(Cow::Owned(bitmap))
    }
}
