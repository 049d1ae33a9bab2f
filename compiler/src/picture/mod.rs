//! Pictures, which can be drawn at any size, and what is done to pixels.

pub mod bc7;
pub mod blend;
pub mod codecs;
pub mod cut;
pub mod edges;
pub mod grid;
#[cfg(all(windows, target_env = "gnu"))]
mod mingw;
pub mod pdf;
pub mod pixel_art;
pub mod triangles;
pub mod trim;

use std::any::Any;
use std::borrow::Cow;
use std::sync::OnceLock;

use deckle_runtime::Filter;
use deckle_runtime::format::{MAX_SIDE, Rect};
use deckle_runtime::pixels::{demultiply, premultiply};
use fast_image_resize::images::{Image, ImageRef};
use fast_image_resize::{FilterType, PixelType, ResizeAlg, ResizeOptions, Resizer};

use crate::config::SpriteSettings;
use crate::discover::hash::Hash;
use crate::faults::Fault;

/// Compiles a loop over pixels for each set of vector instructions, and runs it with the widest that the processor
/// has. All give the same result. Only what is inlined into the loop gains.
macro_rules! wide {
    ($work:expr) => {
        fearless_simd::dispatch!(fearless_simd::Level::new(), _ => $work)
    };
}
pub(crate) use wide;

/// Adding this pushes the fraction out of a float, and leaves the nearest whole number in its last 22 bits.
/// Unlike `round`, that needs no call on any processor.
pub const ROUNDER: f32 = 12_582_912.0;

/// The byte that is nearest to `level`, which is not negative.
#[inline(always)]
pub fn nearest_byte(level: f32) -> u8 {
    (if level < 255.0 { level } else { 255.0 } + ROUNDER).to_bits() as u8
}

/// The place of a `pixel` in a table of two to the power of `bits`.
#[inline(always)]
pub fn slot(pixel: u32, bits: u32) -> usize {
    (pixel.wrapping_mul(0x9e37_79b1) >> (32 - bits)) as usize
}

/// A picture of any origin.
pub type Art = Box<dyn Picture>;

pub trait Picture: Any + Send + Sync {
    /// Its own width and height, in pixels.
    fn size(&self) -> [f32; 2];

    /// The whole picture, stretched to `size`, which has passed [`check_size`].
    fn draw(&self, size: [u32; 2], settings: &SpriteSettings<'_>) -> Result<Cow<'_, Bitmap>, Fault>;

    /// The same as layers, from the bottom up, if other pictures may share some of them.
    fn layers(&self, _size: [u32; 2], _: &SpriteSettings<'_>) -> Result<Option<Vec<Layer<'_>>>, Fault> {
        Ok(None)
    }

    /// Another picture that is so nearly the same that the two can share a stand-in.
    fn twin(&self) -> Option<&dyn Picture> {
        None
    }
}

/// A part of a picture, which is laid over the parts before it.
pub struct Layer<'a> {
    /// Its top left corner. All of it lies within the picture.
    pub at: [u32; 2],
    /// Premultiplied.
    pub bitmap: Cow<'a, Bitmap>,
    /// Whether it has type, lines or flat colour, which is never stored with loss.
    pub is_crisp: bool,
    /// That of the bitmap, once it is asked for. Pictures that share the one share the other.
    pub hash: Cow<'a, OnceLock<Hash>>,
}

impl dyn Picture {
    /// The picture as the type that it was read or made as, if that is `T`.
    pub fn as_a<T: Picture>(&self) -> Option<&T> {
        (self as &dyn Any).downcast_ref()
    }

    /// Whether it has pixels of its own, and so no more detail at a larger size.
    pub fn is_bitmap(&self) -> bool {
        self.as_a::<Bitmap>().is_some()
    }
}

/// A size that is rounded to whole pixels, and has at least one.
pub fn whole_pixels(size: [impl Into<f64>; 2]) -> [u32; 2] {
    size.map(|side| (side.into().round() as u32).max(1))
}

/// Refuses, with the cause, a size that is too large to allocate.
pub fn check_size([width, height]: [f64; 2]) -> Result<(), String> {
    if width.max(height) <= f64::from(MAX_SIDE) {
        return Ok(());
    }
    Err(format!("is {width:.0} by {height:.0} pixels, and no side may be over {MAX_SIDE}"))
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Alpha {
    Straight,
    Premultiplied,
}

/// RGBA pixels in rows from the top. Neither side is 0.
#[derive(Clone, Debug)]
pub struct Bitmap {
    pub size: [u32; 2],
    pub alpha: Alpha,
    pub pixels: Vec<u8>,
}

impl Bitmap {
    pub fn clear(size: [u32; 2], alpha: Alpha) -> Self {
        Self { size, alpha, pixels: vec![0; size[0] as usize * size[1] as usize * 4] }
    }

    /// Bytes in a row.
    pub fn stride(&self) -> usize {
        self.size[0] as usize * 4
    }

    /// A copy of `rect`, which lies within the bitmap.
    pub fn crop(&self, rect: Rect) -> Self {
        let (left, row_len) = (rect.x as usize * 4, rect.width as usize * 4);
        let mut pixels = Vec::with_capacity(row_len * rect.height as usize);
        for row in self.pixels.chunks_exact(self.stride()).skip(rect.y as usize).take(rect.height as usize) {
            pixels.extend_from_slice(&row[left..left + row_len]);
        }
        Self { size: rect.size(), alpha: self.alpha, pixels }
    }

    pub fn premultiplied(&self) -> Cow<'_, Self> {
        if self.alpha == Alpha::Premultiplied {
            return Cow::Borrowed(self);
        }
        let mut result = Self::clear(self.size, Alpha::Premultiplied);
        wide!(premultiply(&self.pixels, &mut result.pixels));
        Cow::Owned(result)
    }

    pub fn straight(mut self) -> Self {
        if self.alpha == Alpha::Premultiplied {
            demultiply(&mut self.pixels);
        }
        Self { alpha: Alpha::Straight, ..self }
    }

    /// The bitmap at `size`, sampled as `filter` asks. `raw` channels are data, and not colour.
    pub fn scaled(&self, size: [u32; 2], filter: Filter, raw: bool) -> Cow<'_, Self> {
        if size == self.size {
            return Cow::Borrowed(self);
        }
        if filter == Filter::Nearest {
            return Cow::Owned(self.resized(size, ResizeAlg::Nearest));
        }
        // Neither filter has negative lobes, so no edge rings and no colour exceeds its alpha.
        let filter = if size[0] < self.size[0] { FilterType::Hamming } else { FilterType::Bilinear };
        let source = if raw { Cow::Borrowed(self) } else { self.premultiplied() };
        Cow::Owned(source.resized(size, ResizeAlg::Convolution(filter)))
    }

    /// Resamples each channel by itself, which is right for data and for premultiplied colour.
    pub fn resized(&self, size: [u32; 2], algorithm: ResizeAlg) -> Self {
        self.resized_with(size, ResizeOptions::new().resize_alg(algorithm))
    }

    /// The same, of the part that `options` may name, which lies within the bitmap.
    pub fn resized_with(&self, size: [u32; 2], options: ResizeOptions) -> Self {
        const SOUND: &str = "a bitmap has four bytes for each pixel";
        let mut result = Self::clear(size, self.alpha);
        let source = ImageRef::new(self.size[0], self.size[1], &self.pixels, PixelType::U8x4).expect(SOUND);
        let mut target =
            Image::from_slice_u8(size[0], size[1], &mut result.pixels, PixelType::U8x4).expect(SOUND);
        Resizer::new().resize(&source, &mut target, &options.use_alpha(false)).expect(SOUND);
        result
    }
}

impl Picture for Bitmap {
    fn size(&self) -> [f32; 2] {
        self.size.map(|side| side as f32)
    }

    fn draw(&self, size: [u32; 2], settings: &SpriteSettings<'_>) -> Result<Cow<'_, Bitmap>, Fault> {
        Ok(self.scaled(size, settings.filter, settings.raw))
    }
}
