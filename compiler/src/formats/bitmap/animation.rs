//! The frames of a GIF, an animated PNG or an animated WebP, each as a browser shows it.

use std::io::Cursor;

use image::codecs::{gif::GifDecoder, webp::WebPDecoder};
use image::metadata::{LoopCount, Orientation};
use image::{AnimationDecoder, ImageDecoder, ImageFormat, RgbaImage};
use moxcms::ColorProfile;

use super::{Refusal, Stored, allow, color, png};
use crate::formats::reel::check_frames;

/// What browsers give a frame that states no time, in milliseconds.
const USUAL_DURATION: f32 = 100.0;

/// An animation as its file stores it.
pub struct StoredFrames {
    /// Each with its milliseconds.
    pub frames: Vec<(RgbaImage, f32)>,
    /// 0 is for ever.
    pub plays: u32,
    pub orientation: Orientation,
    pub profile: Option<ColorProfile>,
}

impl StoredFrames {
    pub fn push(&mut self, image: RgbaImage, duration: f32) {
        self.frames.push((image, if duration > 0.0 { duration } else { USUAL_DURATION }));
    }

    pub fn stills(self) -> impl Iterator<Item = (Stored, f32)> {
        let Self { frames, orientation, profile, .. } = self;
        frames.into_iter().map(move |(image, duration)| {
            (Stored { image: image.into(), orientation, profile: profile.clone() }, duration)
        })
    }

    fn play<'a>(mut self, decoder: impl AnimationDecoder<'a>, shortest: f32) -> Result<Self, Refusal> {
        for frame in decoder.into_frames() {
            let frame = frame?;
            let (time, parts) = frame.delay().numer_denom_ms();
            let duration = time as f32 / parts as f32;
            self.push(frame.into_buffer(), if duration < shortest { 0.0 } else { duration });
        }
        Ok(self)
    }
}

/// Whether a bitmap may have several frames, from its first bytes.
pub fn is_animated(bytes: &[u8]) -> bool {
    match image::guess_format(bytes) {
        Ok(ImageFormat::Gif) => true,
        Ok(ImageFormat::Png) => png::is_animated(bytes),
        Ok(ImageFormat::WebP) => {
            matches!(bytes.get(12..21), Some(&[b'V', b'P', b'8', b'X', .., flags]) if flags & 2 != 0)
        }
        _ => false,
    }
}

/// Reads a bitmap that [`is_animated`].
pub fn read(bytes: &[u8]) -> Result<StoredFrames, Refusal> {
    match image::guess_format(bytes)? {
        ImageFormat::Png => png::stored_frames(bytes),
        ImageFormat::Gif => gif(bytes),
        _ => webp(bytes),
    }
}

fn gif(bytes: &[u8]) -> Result<StoredFrames, Refusal> {
    // A file that lacks only its end marker has all of its frames.
    let ended = [bytes, b";"].concat();
    let mut options = gif::DecodeOptions::new();
    options.skip_frame_decoding(true);
    let mut outline = options.read_info(&*ended)?;
    // The file counts the plays after the first, and `image` takes a file with no count for a loop.
    let plays = match outline.repeat() {
        gif::Repeat::Finite(repeats) => u32::from(repeats) + 1,
        gif::Repeat::Infinite => 0,
    };
    let (mut count, mut size) = (0, [outline.width(), outline.height()]);
    // A frame is decoded whole, even if it is larger than the picture.
    while let Some(frame) = outline.next_frame_info()? {
        (count, size) = (count + 1, [size[0].max(frame.width), size[1].max(frame.height)]);
        allow(size.map(u32::from))?;
        check_frames(count, size.map(u32::from)).map_err(Refusal::TooLarge)?;
    }
    let mut decoder = GifDecoder::new(Cursor::new(&ended))?;
    // Browsers slow down frames of a hundredth of a second, and files are made to look right in them.
    blank(&mut decoder, plays)?.play(decoder, 20.0)
}

fn webp(bytes: &[u8]) -> Result<StoredFrames, Refusal> {
    let mut decoder = WebPDecoder::new(Cursor::new(bytes))?;
    let count = image_webp::WebPDecoder::new(Cursor::new(bytes))?.num_frames();
    check_frames(count as usize, decoder.dimensions().into()).map_err(Refusal::TooLarge)?;
    let plays = match decoder.loop_count() {
        LoopCount::Finite(plays) => plays.get(),
        LoopCount::Infinite => 0,
    };
    blank(&mut decoder, plays)?.play(decoder, 0.0)
}

fn blank(decoder: &mut impl ImageDecoder, plays: u32) -> Result<StoredFrames, Refusal> {
    allow(decoder.dimensions().into())?;
    decoder.set_limits(super::limits())?;
    let profile = decoder.icc_profile().ok().flatten().and_then(|icc| color::icc(&icc));
    Ok(StoredFrames { frames: Vec::new(), plays, orientation: decoder.orientation()?, profile })
}
