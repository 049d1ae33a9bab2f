//! Draws what an `<image>` shows: another drawing, or a bitmap that is resampled once.

use std::borrow::Cow;

use deckle_runtime::Filter;
use fast_image_resize::{FilterType, ResizeAlg, ResizeOptions};
use resvg::tiny_skia::{IntRect, Rect, Transform};
use resvg::usvg::{Image, ImageKind, ImageRendering};

use super::fill::Ink;
use super::texture::Texture;
use super::{Painter, layer, rectangle, touched};
use crate::faults::Fault;
use crate::formats::bitmap;
use crate::formats::svg::image::{self, Linked};
use crate::formats::svg::{Drawing, geometry};
use crate::picture::{Bitmap, Picture, blend};

/// The longest side at which a picture that has no pixels of its own is drawn.
const MAX_LINKED_SIDE: f32 = 8192.0;

/// It has no negative lobes, and leaves a bitmap that lies on whole pixels as it is.
const SMOOTH: ResizeAlg = ResizeAlg::Convolution(FilterType::Bilinear);

impl Painter<'_> {
    pub(super) fn image(
        &self,
        shown: &Image,
        transform: Transform,
        target: &mut Bitmap,
    ) -> Result<(), Fault> {
        use ImageKind::{GIF, JPEG, PNG, SVG, WEBP};
        let mode = shown.rendering_mode();
        match (image::stand_in_index(shown).and_then(|index| self.links.get(index)), shown.kind()) {
            (Some(art), _) if let Some(drawing) = art.as_a() => self.drawing(drawing, transform, target),
            (Some(art), _) => self.picture(&**art, mode, transform, target),
            // Only the glyphs of a font have these.
            (None, SVG(tree)) => self.children(tree.root(), transform, target),
            (None, GIF(bytes) | JPEG(bytes) | PNG(bytes) | WEBP(bytes)) => match bitmap::samples("", bytes) {
                Ok(glyph) => {
                    self.picture(&Linked::new(&glyph, Some(Filter::Linear)), mode, transform, target)
                }
                Err(fault) => {
                    Err(Fault::new(self.file, format!("has a letter whose picture {}", fault.cause))
                        .help("use another font for it"))
                }
            },
        }
    }

    /// As in a browser, it ends at its edges, and blends only with itself.
    fn drawing(&self, drawing: &Drawing, transform: Transform, target: &mut Bitmap) -> Result<(), Fault> {
        let (root, frame) = (drawing.tree().root(), drawing.frame());
        let (painter, transform) =
            (Painter { links: &drawing.links, ..*self }, transform.pre_translate(-frame.x(), -frame.y()));
        let slack = frame.width().min(frame.height()) / 2000.0;
        let spills = drawing.bounds().is_some_and(|area| !geometry::is_within(area, frame, slack));
        if !spills && !geometry::blends(root) {
            return painter.children(root, transform, target);
        }
        let Some(area) = touched(frame, transform, target.size) else { return Ok(()) };
        let (mut own, painter, transform) = painter.over(area, transform);
        painter.children(root, transform, &mut own)?;
        if spills {
            layer::frame(frame, transform, &mut own);
        }
        target.combine(&own, [area.x(), area.y()], blend::over);
        Ok(())
    }

    fn picture(
        &self,
        art: &dyn Picture,
        mode: ImageRendering,
        transform: Transform,
        target: &mut Bitmap,
    ) -> Result<(), Fault> {
        let (own, scale, linked) = (art.size(), geometry::stretch(transform), art.as_a::<Linked>());
        let whole = Rect::from_xywh(0.0, 0.0, own[0], own[1]);
        let Some(whole) = whole.filter(|&whole| touched(whole, transform, target.size).is_some()) else {
            return Ok(());
        };
        let is_marked = image::is_marked_hard(mode, scale);
        let is_hard = is_marked
            || linked.map_or(self.settings.filter, |it| it.filter(self.settings)) == Filter::Nearest;
        let size = |most: [f32; 2]| {
            [0, 1].map(|axis| (own[axis] * scale[axis]).min(most[axis]).round().max(1.0) as u32)
        };
        let source = match linked {
            Some(linked) => {
                Cow::Borrowed(linked.for_scale(if is_hard { 1.0 } else { scale[0].max(scale[1]) }))
            }
            None => {
                match art.draw(size(if is_marked { own } else { [MAX_LINKED_SIDE; 2] }), self.settings)? {
                    Cow::Borrowed(drawn) => drawn.premultiplied(),
                    Cow::Owned(drawn) => Cow::Owned(drawn.premultiplied().into_owned()),
                }
            }
        };
        let place = |size: [u32; 2]| transform.pre_scale(own[0] / size[0] as f32, own[1] / size[1] as f32);
        let (from, most) = (place(source.size), source.size.map(|side| side as f32));
        let texture = match linked.filter(|_| !is_hard).map(|_| upright(&source, from, target.size)) {
            None => Texture::new(source, from),
            Some(Some(texture)) => Some(texture),
            Some(None) => Texture::new(Cow::Owned(source.resized(size(most), SMOOTH)), place(size(most))),
        };
        if let Some(mut texture) = texture {
            texture.is_hard = is_hard;
            rectangle(whole, Ink::Texture(texture), transform, target);
        }
        Ok(())
    }
}

/// Just the pixels that `source` covers whole on a target of `size`, if it is neither turned nor flipped.
fn upright(source: &Bitmap, transform: Transform, size: [u32; 2]) -> Option<Texture<'static>> {
    let Transform { sx, sy, tx, ty, .. } = Some(transform).filter(|own| !own.has_skew())?;
    let [across, down] = [(sx, tx, 0), (sy, ty, 1)].map(|(scale, shift, axis)| {
        let [scale, shift, side] = [scale.into(), shift.into(), f64::from(source.size[axis])];
        let ends = [(shift - 0.01).ceil(), (shift + side * scale + 0.01).floor()];
        let ends = ends.map(|end| end.clamp(0.0, size[axis].into()));
        // A little is kept back, so that rounding cannot take the sum of a start and a length past the side.
        let [from, to] = ends.map(|end| ((end - shift) / scale).clamp(0.0, side));
        (ends.map(|end| end as i32), from, to - from - if from > 0.0 { 1e-9 } else { 0.0 })
    });
    let area = IntRect::from_ltrb(across.0[0], down.0[0], across.0[1], down.0[1])
        .filter(|_| across.2 > 0.0 && down.2 > 0.0)?;
    let options = ResizeOptions::new().resize_alg(SMOOTH).crop(across.1, down.1, across.2, down.2);
    let part = source.resized_with([area.width(), area.height()], options);
    Texture::new(Cow::Owned(part), Transform::from_translate(area.x() as f32, area.y() as f32))
}
