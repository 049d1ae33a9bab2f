//! What a game says about one draw.

use bytemuck::{Pod, Zeroable};

use crate::{Blend, Filter};

/// Red, green, blue and alpha, in sRGB and not premultiplied.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Color(pub [u8; 4]);

impl Color {
    /// As a tint, changes nothing.
    pub const WHITE: Self = Self([255; 4]);
    /// Opaque black.
    pub const BLACK: Self = Self::hex(0);

    /// An opaque colour from `0xRRGGBB`.
    pub const fn hex(rgb: u32) -> Self {
        Self((rgb << 8 | 0xff).to_be_bytes())
    }

    /// From channels between 0 and 1.
    #[inline]
    pub fn from_f32(rgba: [f32; 4]) -> Self {
        Self(rgba.map(|channel| (channel * 255.0 + 0.5) as u8))
    }

    /// This colour with another alpha, between 0 and 1.
    #[inline]
    pub fn with_alpha(mut self, alpha: f32) -> Self {
        self.0[3] = Self::from_f32([alpha; 4]).0[3];
        self
    }
}

/// How a quad or mesh is coloured.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Paint {
    /// Multiplies each channel.
    pub tint: Color,
    /// Is added to each channel after the tint, from -255 to 255. Clear pixels stay clear.
    pub offset: [i16; 4],
    /// How it combines with what lies under it.
    pub blend: Blend,
    /// How it is sampled; `None` for the sprite's own setting.
    pub filter: Option<Filter>,
}

impl Paint {
    /// The sprite as it is.
    pub const PLAIN: Self = Self { tint: Color::WHITE, offset: [0; 4], blend: Blend::Normal, filter: None };
}

impl Default for Paint {
    fn default() -> Self {
        Self::PLAIN
    }
}

/// Where and how a sprite is drawn. Start with [`Draw::at`], and chain the rest.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Draw {
    /// Where the pivot goes.
    pub position: [f32; 2],
    /// The clockwise turn about the pivot, in radians.
    pub rotation: f32,
    /// The scale about the pivot, along the sprite's own axes.
    pub scale: [f32; 2],
    /// Whether it is mirrored about the pivot: left to right, and top to bottom.
    pub flip: [bool; 2],
    /// The pivot, in fractions of the size from the top left; `None` for the sprite's own.
    pub pivot: Option<[f32; 2]>,
    /// The size before `scale`; `None` for the sprite's own. A nine-slice sprite keeps its edges.
    pub size: Option<[f32; 2]>,
    /// The left, top, right and bottom edges that `size` does not stretch; `None` for the sprite's own.
    pub nine_slice: Option<[f32; 4]>,
    /// Its colour, blend mode and filter.
    pub paint: Paint,
}

impl Draw {
    /// The sprite as it is, with its pivot at `position`.
    #[inline]
    pub const fn at(position: [f32; 2]) -> Self {
        Self {
            position,
            rotation: 0.0,
            scale: [1.0; 2],
            flip: [false; 2],
            pivot: None,
            size: None,
            nine_slice: None,
            paint: Paint::PLAIN,
        }
    }

    /// The sprite stretched over the rectangle of `size` whose top left corner is `corner`.
    #[inline]
    pub const fn rect(corner: [f32; 2], size: [f32; 2]) -> Self {
        Self::at(corner).pivot([0.0; 2]).size(size)
    }

    /// Turns it clockwise about the pivot.
    #[inline]
    pub const fn rotation(self, radians: f32) -> Self {
        Self { rotation: radians, ..self }
    }

    /// Scales it evenly.
    #[inline]
    pub const fn scale(self, scale: f32) -> Self {
        self.scale_xy([scale; 2])
    }

    /// Scales each axis by itself.
    #[inline]
    pub const fn scale_xy(self, scale: [f32; 2]) -> Self {
        Self { scale, ..self }
    }

    /// Mirrors it about the pivot.
    #[inline]
    pub const fn flip(self, left_to_right: bool, top_to_bottom: bool) -> Self {
        Self { flip: [left_to_right, top_to_bottom], ..self }
    }

    /// Places and turns it by this point, in fractions of its size from the top left.
    #[inline]
    pub const fn pivot(self, pivot: [f32; 2]) -> Self {
        Self { pivot: Some(pivot), ..self }
    }

    /// Stretches it to this size.
    #[inline]
    pub const fn size(self, size: [f32; 2]) -> Self {
        Self { size: Some(size), ..self }
    }

    /// Keeps these left, top, right and bottom edges from stretching; zeros stretch it whole.
    #[inline]
    pub const fn nine_slice(self, insets: [f32; 4]) -> Self {
        Self { nine_slice: Some(insets), ..self }
    }

    /// Multiplies its colour and alpha.
    #[inline]
    pub const fn tint(self, tint: Color) -> Self {
        Self { paint: Paint { tint, ..self.paint }, ..self }
    }

    /// Adds to its channels after the tint: `[255, 255, 255, 0]` is a white flash.
    #[inline]
    pub const fn color_offset(self, offset: [i16; 4]) -> Self {
        Self { paint: Paint { offset, ..self.paint }, ..self }
    }

    /// Sets the blend mode.
    #[inline]
    pub const fn blend(self, blend: Blend) -> Self {
        Self { paint: Paint { blend, ..self.paint }, ..self }
    }

    /// Overrides the sprite's filter.
    #[inline]
    pub const fn filter(self, filter: Filter) -> Self {
        Self { paint: Paint { filter: Some(filter), ..self.paint }, ..self }
    }
}

/// A corner of a textured triangle.
#[repr(C)]
#[derive(Clone, Copy, Debug, Default, PartialEq, Pod, Zeroable)]
pub struct Vertex {
    /// Where it lies.
    pub position: [f32; 2],
    /// The point of the untrimmed sprite that shows there: `[0, 0]` is its top left corner, and
    /// `[1, 1]` its bottom right.
    pub uv: [f32; 2],
}
