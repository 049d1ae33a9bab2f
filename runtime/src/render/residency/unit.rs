//! The room that one image has on the GPU.

use super::banks::Place;
use super::source::ImageKey;
use crate::format::{Encoding, Image, Rect};

#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum State {
    /// The unit holds no image.
    Vacant,
    /// Being decoded in the background.
    Loading,
    /// To be decoded before this frame is drawn.
    Rushed,
    Ready,
}

/// When an image was last wanted. Within a frame, what is drawn outranks what is prefetched.
#[derive(Clone, Copy, Default, PartialEq, Eq, PartialOrd, Ord)]
pub(super) struct Time {
    pub frame: u64,
    pub drawn: bool,
}

/// Room that belongs to one image.
#[derive(Clone, Copy)]
pub(super) struct Unit {
    pub image: ImageKey,
    pub state: State,
    /// Where its upload starts.
    pub place: Place,
    /// From there to the image itself: BC7 is uploaded with its border.
    pub inset: [u8; 2],
    /// Whether it is on a page, and so can be evicted.
    pub loose: bool,
    /// Whether it has no stand-in, and so is shrunk when nothing else makes room.
    pub halvable: bool,
    /// Tells the images that have had this unit apart.
    pub serial: u32,
    pub last_used: Time,
}

impl Unit {
    /// Where the image's top left pixel lies.
    #[inline]
    pub(super) fn origin(&self) -> Place {
        Place { at: [0, 1].map(|i| self.place.at[i] + u16::from(self.inset[i])), ..self.place }
    }
}

/// Names a unit for as long as one image has it, so that late pixels cannot land on another's.
#[derive(Clone, Copy, Debug)]
pub(super) struct Ticket {
    pub unit: u32,
    pub serial: u32,
    pub halvings: u8,
}

/// The part of its sheet that an image's [texels](crate::pixels::Decoder::texels) fill.
pub(crate) fn uploaded(image: &Image) -> Rect {
    if image.encoding == Encoding::Bc7 { image.cell() } else { image.rect }
}
