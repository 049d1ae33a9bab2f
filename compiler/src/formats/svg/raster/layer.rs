//! Draws a group by itself, gives it its filters, clip, mask and opacity, and blends it in.

use std::borrow::Cow;

use resvg::tiny_skia::{self, IntRect, PixmapMut, PixmapPaint, Rect, Transform};
use resvg::usvg::{BlendMode, ClipPath, ColorInterpolation, Group, Mask, MaskType, Node};

use super::fill::{self, Ink};
use super::texture::Texture;
use super::{Painter, is_smooth, kind, rectangle, touched};
use crate::faults::Fault;
use crate::formats::svg::geometry;
use crate::picture::blend::{self, Pixel};
use crate::picture::{Alpha, Bitmap};

const OPAQUE: Pixel = [0, 0, 0, u8::MAX];

impl Painter<'_> {
    /// A clear layer for `area`, with the painter and the transform that draw on it.
    pub(super) fn over(&self, area: IntRect, transform: Transform) -> (Bitmap, Self, Transform) {
        let [x, y] = [-area.x() as f32, -area.y() as f32];
        let painter = Self {
            reach: self.reach.transform(Transform::from_translate(x, y)).unwrap_or(self.reach),
            ..*self
        };
        (clear([area.width(), area.height()]), painter, transform.post_translate(x, y))
    }

    pub(super) fn layer(
        &self,
        group: &Group,
        transform: Transform,
        target: &mut Bitmap,
    ) -> Result<(), Fault> {
        let area =
            |group: &Group, transform| touched(group.layer_bounding_box()?.to_rect(), transform, target.size);
        let shown = area(group, transform).and_then(|own| match group.clip_path() {
            Some(clip) => own.intersect(&area(clip.root(), transform.pre_concat(clip.transform()))?),
            None => Some(own),
        });
        let Some(area) = shown else { return Ok(()) };
        let (mut layer, painter, transform) = self.over(area, transform);
        if let Some(own) =
            group.clip_path().filter(|_| geometry::is_viewport(group) && geometry::blends(group))
        {
            // It is drawn on a copy of what it blends with, which then takes the place of that.
            let (at, mut shown) = ([area.x(), area.y()], clear(layer.size));
            layer.combine(target, at.map(|at| -at), <[Pixel]>::copy_from_slice);
            painter.children(group, transform, &mut layer)?;
            matte(own.root(), transform, &mut shown);
            layer.combine(&shown, [0, 0], blend::within);
            target.combine(&shown, at, blend::outside);
            target.combine(&layer, at, blend::add);
            return Ok(());
        }
        match group.filters() {
            [] => painter.children(group, transform, &mut layer)?,
            _ => painter.filtered(group, transform, &mut layer)?,
        }
        group.clip_path().into_iter().for_each(|own| clip(own, transform, &mut layer));
        group.mask().map_or(Ok(()), |mask| painter.mask(mask, transform, &mut layer))?;
        blend::fade(layer.pixels.as_chunks_mut().0, group.opacity().to_u8());
        match blend_mode(group.blend_mode()) {
            None => target.combine(&layer, [area.x(), area.y()], blend::over),
            Some(blend_mode) => {
                let (paint, still) =
                    (PixmapPaint { blend_mode, ..PixmapPaint::default() }, Transform::identity());
                pixmap(target).draw_pixmap(
                    area.x(),
                    area.y(),
                    pixmap(&mut layer).as_ref(),
                    &paint,
                    still,
                    None,
                );
            }
        }
        Ok(())
    }

    /// Filters work along the group's own axes, so what turns it comes after them.
    fn filtered(&self, group: &Group, transform: Transform, target: &mut Bitmap) -> Result<(), Fault> {
        let (Transform { sx, ky, kx, sy, .. }, [across, down]) = (transform, geometry::stretch(transform));
        let turn = Transform::from_row(sx / across, ky / across, kx / down, sy / down, 0.0, 0.0);
        let placed = turn.invert().and_then(|back| {
            let (upright, reach) = (back.pre_concat(transform), self.reach.transform(back)?);
            let region = group.layer_bounding_box()?.to_rect().transform(upright)?.intersect(&reach)?;
            Some((region.round_out()?, upright, Self { reach, ..*self }))
        });
        let Some((area, upright, painter)) = placed else { return Ok(()) };
        let (mut layer, painter, upright) = painter.over(area, upright);
        painter.children(group, upright, &mut layer)?;
        let (mut result, mut pool) = (Ok(()), filtra::cpu::BufferPool::new(0));
        for filter in group.filters() {
            let pixels = filtra::cpu::PixmapMut::from_data(&mut layer.pixels, area.width(), area.height());
            let scale = filtra::Transform::new(across, down, upright.tx, upright.ty);
            filtra::apply(filter, pixels, &mut pool, scale, |root, place, part, pixels| {
                // usvg places an `feImage` from the corner of its region.
                let x = place.x * across + upright.tx - part.x0 as f32;
                let y = place.y * down + upright.ty - part.y0 as f32;
                let mut image = clear([part.width(), part.height()]);
                let drawn =
                    painter.children(root, Transform::from_row(across, 0.0, 0.0, down, x, y), &mut image);
                pixels.copy_from_slice(&image.pixels);
                result = drawn.and(std::mem::replace(&mut result, Ok(())));
            });
        }
        let place = turn.pre_translate(area.x() as f32, area.y() as f32);
        if turn.is_identity() {
            target.combine(&layer, [area.x(), area.y()], <[Pixel]>::copy_from_slice);
        } else if let Some(texture) = Texture::new(Cow::Owned(layer), place) {
            rectangle(area.to_rect(), Ink::Texture(texture), turn, target);
        }
        result
    }

    fn mask(&self, mask: &Mask, transform: Transform, layer: &mut Bitmap) -> Result<(), Fault> {
        let mut shown = clear(layer.size);
        self.children(mask.root(), transform, &mut shown)?;
        let is_linear = mask.color_interpolation() == ColorInterpolation::LinearRGB;
        let lights = is_linear.then(|| &*blend::LIGHTS);
        for pixel in
            shown.pixels.as_chunks_mut::<4>().0.iter_mut().filter(|_| mask.kind() == MaskType::Luminance)
        {
            let [red, green, blue, alpha] = pixel.map(f32::from);
            let light = |level: f32| {
                lights
                    .as_ref()
                    .map_or(level, |all| all[usize::from((level * 255.0 / alpha + 0.5) as u8)] * alpha)
            };
            pixel[3] = (0.2126 * light(red) + 0.7152 * light(green) + 0.0722 * light(blue) + 0.5) as u8;
        }
        layer.combine(&shown, [0, 0], blend::within);
        frame(mask.rect().to_rect(), transform, layer);
        Ok(())
    }
}

/// Keeps what is inside `area`.
pub fn frame(area: Rect, transform: Transform, layer: &mut Bitmap) {
    let mut shown = clear(layer.size);
    rectangle(area, Ink::Color(OPAQUE), transform, &mut shown);
    layer.combine(&shown, [0, 0], blend::within);
}

fn clip(path: &ClipPath, transform: Transform, layer: &mut Bitmap) {
    let mut shown = clear(layer.size);
    matte(path.root(), transform.pre_concat(path.transform()), &mut shown);
    layer.combine(&shown, [0, 0], blend::within);
    path.clip_path().into_iter().for_each(|outer| clip(outer, transform, layer));
}

/// Draws the shapes of a clip, opaque.
fn matte(group: &Group, transform: Transform, target: &mut Bitmap) {
    for child in group.children() {
        match child {
            Node::Path(path) if let Some(own) = path.fill().filter(|_| path.is_visible()) => fill::shape(
                path.data(),
                (kind(own.rule()), is_smooth(path)),
                Ink::Color(OPAQUE),
                transform,
                target,
            ),
            Node::Text(text) => matte(text.flattened(), transform, target),
            Node::Group(inner) if let Some(own) = inner.clip_path() => {
                let (mut part, transform) = (clear(target.size), transform.pre_concat(inner.transform()));
                matte(inner, transform, &mut part);
                clip(own, transform, &mut part);
                target.combine(&part, [0, 0], blend::over);
            }
            Node::Group(inner) => matte(inner, transform.pre_concat(inner.transform()), target),
            Node::Path(_) | Node::Image(_) => {}
        }
    }
}

fn clear(size: [u32; 2]) -> Bitmap {
    Bitmap::clear(size, Alpha::Premultiplied)
}

fn pixmap(bitmap: &mut Bitmap) -> PixmapMut<'_> {
    PixmapMut::from_bytes(&mut bitmap.pixels, bitmap.size[0], bitmap.size[1])
        .expect("a bitmap has pixels, and four bytes for each")
}

/// `None` for the one that lays a layer over.
fn blend_mode(mode: BlendMode) -> Option<tiny_skia::BlendMode> {
    macro_rules! alike {
        ($($name:ident)*) => {
            match mode {
                BlendMode::Normal => None,
                BlendMode::PlusLighter => Some(tiny_skia::BlendMode::Plus),
                $(BlendMode::$name => Some(tiny_skia::BlendMode::$name),)*
            }
        };
    }
    alike!(Multiply Screen Overlay Darken Lighten ColorDodge ColorBurn HardLight SoftLight Difference Exclusion
           Hue Saturation Color Luminosity)
}
