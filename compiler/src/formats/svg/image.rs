//! The pictures that an `<image>` links to. usvg is given an empty stand-in for each.

use std::borrow::Cow;
use std::sync::OnceLock;

use deckle_runtime::Filter;
use fast_image_resize::{FilterType, ResizeAlg};
use resvg::usvg::{self, ImageKind, ImageRendering};

use crate::config::SpriteSettings;
use crate::discover::File;
use crate::faults::Fault;
use crate::job::{Content, Context};
use crate::picture::{Art, Bitmap, Picture};

/// The topic of the fact that [`own_filter`] gives.
pub const FILTERS: &str = "filters";

/// The filter that a rule gives a file, if that is not the atlas's.
pub fn own_filter(Content { folder, config, .. }: &Content, path: &str) -> Option<Filter> {
    Some(config.settings(folder.get(path)?).filter).filter(|&own| own != config.default_settings().filter)
}

/// A bitmap that is ready to be shown any number of times, at any size.
pub struct Linked {
    /// Premultiplied.
    bitmap: Bitmap,
    /// The one that it keeps wherever it shows.
    filter: Option<Filter>,
    half: OnceLock<Box<Self>>,
}

impl Linked {
    pub fn new(bitmap: &Bitmap, filter: Option<Filter>) -> Self {
        Self { bitmap: bitmap.premultiplied().into_owned(), filter, half: OnceLock::new() }
    }

    pub fn filter(&self, settings: &SpriteSettings<'_>) -> Filter {
        self.filter.unwrap_or(settings.filter)
    }

    /// It, or the smallest of its halves that still shrinks by half or more when it is shown at `scale`.
    pub fn for_scale(&self, scale: f32) -> &Bitmap {
        if scale > 0.25 || self.bitmap.size == [1, 1] {
            return &self.bitmap;
        }
        let half = self.half.get_or_init(|| {
            let size = self.bitmap.size.map(|side| side.div_ceil(2));
            let bitmap = self.bitmap.resized(size, ResizeAlg::Convolution(FilterType::Bilinear));
            Box::new(Self { bitmap, filter: None, half: OnceLock::new() })
        });
        half.for_scale(scale * 2.0)
    }
}

impl Picture for Linked {
    fn size(&self) -> [f32; 2] {
        self.bitmap.size()
    }

    fn draw(&self, size: [u32; 2], settings: &SpriteSettings<'_>) -> Result<Cow<'_, Bitmap>, Fault> {
        self.bitmap.draw(size, settings)
    }
}

/// The `art` of `file`, for an `<image>` to show.
pub fn linked(cx: &Context<'_>, file: &File, art: Art) -> Art {
    let Some(bitmap) = art.as_a::<Bitmap>() else { return art };
    cx.fact(FILTERS, &file.path);
    Box::new(Linked::new(bitmap, own_filter(cx.content(), &file.path)))
}

/// Whether an `<image>` that is drawn at `scale` asks for hard pixels.
pub fn is_marked_hard(mode: ImageRendering, scale: [f32; 2]) -> bool {
    use ImageRendering::{CrispEdges, OptimizeSpeed, Pixelated};
    // Inkscape marks every bitmap `optimizeSpeed`, and a photograph that shrinks must still be smooth.
    matches!(mode, CrispEdges | Pixelated) || mode == OptimizeSpeed && scale[0].min(scale[1]) >= 1.0
}

/// Starts the id in a stand-in.
const STAND_IN: &str = "deckle stand-in ";

/// An empty image of the picture's size, which [`stand_in_index`] tells from the others.
pub fn stand_in(picture: &dyn Picture, index: usize) -> Option<ImageKind> {
    let [width, height] = picture.size();
    let svg = format!("<svg width='{width}' height='{height}'><g id='{STAND_IN}{index}'/></svg>");
    usvg::Tree::from_str(&svg, &usvg::Options::default(), &usvg::Resolvers::default())
        .ok()
        .map(ImageKind::SVG)
}

pub fn stand_in_index(image: &usvg::Image) -> Option<usize> {
    let ImageKind::SVG(tree) = image.kind() else { return None };
    tree.root().children().first()?.id().strip_prefix(STAND_IN)?.parse().ok()
}
