//! Text, drawn as a sprite for each glyph.

mod layout;

use std::fmt::{Display, Write};

pub use self::layout::Typeface;
use super::{Affine, Backend, Color, Draw, Handle, Paint, Scene};
use crate::{Align, Filter, Font, NameOf, Result};

/// How a text is set. A font's handle converts to one, and its methods start one.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct TextStyle {
    font: Handle<Typeface>,
    align: Align,
    wrap: f32,
    outline: Option<Color>,
}

impl From<Handle<Typeface>> for TextStyle {
    #[inline]
    fn from(font: Handle<Typeface>) -> Self {
        Self { font, align: Align::Left, wrap: f32::INFINITY, outline: None }
    }
}

macro_rules! styling {
    ($($style:ty),*) => {$(
        impl $style {
            /// Lines the text up, and puts its pivot at that side of its top.
            #[inline]
            pub fn align(self, align: Align) -> TextStyle {
                TextStyle { align, ..self.into() }
            }

            /// Breaks lines so that none is wider than this, before the draw's scale.
            #[inline]
            pub fn wrap(self, width: f32) -> TextStyle {
                TextStyle { wrap: width, ..self.into() }
            }

            /// Gives the outline, if the font has one, another colour.
            #[inline]
            pub fn outline(self, color: Color) -> TextStyle {
                TextStyle { outline: Some(color), ..self.into() }
            }
        }
    )*};
}

styling!(TextStyle, Handle<Typeface>);

/// Room for one text, which is kept so that a steady frame allocates nothing.
#[derive(Default)]
pub(super) struct Lettering {
    pub text: String,
    placed: layout::Placed,
    /// The characters of this frame that were not baked.
    pub unbaked: u32,
}

/// The colours of a text, before a draw's tint.
#[derive(Clone, Copy)]
pub(super) struct Ink {
    pub fill: Color,
    /// Whether the fill takes the place of the glyphs' own colours, and does not multiply them.
    pub is_flat: bool,
    pub outline: Option<Color>,
    pub outline_on_top: bool,
}

impl<B: Backend> Scene<B> {
    /// The handle of the font with this name. It allocates only the first time.
    pub fn font(&mut self, name: impl NameOf<Font<'static>>) -> Result<Handle<Typeface>> {
        self.follow(name.text(), "")
    }

    /// Draws a number, a string or `format_args!` as if it were a white sprite: tint, scale and turn it so. A
    /// draw's `size` is a box that the text shrinks to fit, and is half way down.
    pub fn draw_text(&mut self, style: impl Into<TextStyle>, text: impl Display, draw: Draw) {
        self.write(text);
        self.draw_written(style.into(), &draw);
    }

    /// The width and the height of a text before any scale; zeros if no blob has the font any longer.
    pub fn measure_text(&mut self, style: impl Into<TextStyle>, text: impl Display) -> [f32; 2] {
        let TextStyle { font, align, wrap, .. } = style.into();
        self.write(text);
        self.get(font).map_or([0.0; 2], |font| self.lay_out(&font, wrap, align))
    }

    #[inline]
    fn write(&mut self, text: impl Display) {
        self.lettering.text.clear();
        _ = write!(self.lettering.text, "{text}");
    }

    fn draw_written(&mut self, style: TextStyle, draw: &Draw) {
        let Ok(font) = self.get(style.font) else { return self.list.missing += 1 };
        let own = self.lay_out(&font, style.wrap, style.align);
        let (size, share) = (draw.size.unwrap_or(own), style.align.share());
        let (fit, pivot) =
            ((size[0] / own[0]).min(size[1] / own[1]).min(1.0), draw.pivot.unwrap_or([share, 0.0]));
        let top = (size[1] - own[1] * fit) / 2.0 - pivot[1] * size[1];
        let origin = [(share - pivot[0]) * size[0], top + font.baseline * fit];
        let scale = [0, 1].map(|i| if draw.flip[i] { -draw.scale[i] } else { draw.scale[i] });
        let turn = if draw.rotation == 0.0 { Affine::IDENTITY } else { Affine::rotate(draw.rotation) };
        let matrix = (turn * Affine::scale(scale)).with_origin(draw.position);
        let outline = font.outline.map(|own| style.outline.unwrap_or(own));
        let ink = Ink { fill: Color::WHITE, is_flat: false, outline, outline_on_top: false };
        self.draw_set(&font, matrix, Affine::placing(origin, [fit; 2]), ink, draw.paint);
    }

    /// Lays out the text that is written, and gives its size.
    #[inline]
    pub(super) fn lay_out(&mut self, font: &Typeface, wrap: f32, align: Align) -> [f32; 2] {
        font.lay_out(&self.lettering.text, wrap, align, &mut self.lettering.placed)
    }

    /// Draws the text that is set. `within` takes its first baseline to the pixels of its card or its box, and
    /// `matrix` takes those to positions.
    pub(super) fn draw_set(
        &mut self,
        font: &Typeface,
        matrix: Affine,
        within: Affine,
        ink: Ink,
        mut paint: Paint,
    ) {
        let (mut placed, matrix) =
            (std::mem::take(&mut self.lettering.placed), self.list.transform * (matrix * within));
        self.lettering.unbaked += placed.iter().filter(|glyph| glyph.0 == 0).count() as u32;
        if font.is_pixel_art {
            if within.lengths_squared().iter().all(|&length| length < 0.98) {
                // The nearest texels would lose whole strokes.
                paint.filter = paint.filter.or(Some(Filter::Linear));
            } else if let Some(back) = within.inverse() {
                // Halves all go the same way, whatever their errors.
                let snapped = |at| back.apply(within.apply(at).map(|n: f32| (n + 0.51).floor()));
                placed.iter_mut().for_each(|(_, at)| *at = snapped(*at));
            }
        }
        let zoom = matrix.lengths_squared();
        for layer in if ink.outline_on_top { [0, 1] } else { [1, 0] } {
            let Some(color) = [Some(ink.fill), ink.outline][layer] else { continue };
            let mut inked = Paint { tint: paint.tint.times(color), ..paint };
            let coloured = Paint { tint: Color([255, 255, 255, inked.tint.0[3]]), ..paint };
            for channel in 0..if ink.is_flat && layer == 0 { 3 } else { 0 } {
                let level = std::mem::take(&mut inked.tint.0[channel]);
                inked.offset[channel] = inked.offset[channel].saturating_add(level.into());
            }
            for &(place, [x, y]) in &placed {
                let glyph = &font.glyphs[usize::from(place)];
                let Some((sprite, [left, top, width, height])) = glyph.sprites[layer] else { continue };
                let Some(entry) = self.entry(sprite) else { continue };
                let [a, b, c, d, ..] = matrix.0;
                let axes = Affine([a * width, b * width, c * height, d * height, 0.0, 0.0]);
                let detail = [zoom[0] * width * width, zoom[1] * height * height];
                let quad = axes.with_origin(matrix.apply([x + left, y + top]));
                self.push_whole(&entry, quad, detail, if glyph.is_coloured { &coloured } else { &inked });
            }
        }
        self.lettering.placed = placed;
    }
}

impl Color {
    #[inline]
    pub(super) fn times(self, other: Self) -> Self {
        Self([0, 1, 2, 3].map(|i| ((u32::from(self.0[i]) * u32::from(other.0[i]) + 127) / 255) as u8))
    }
}
