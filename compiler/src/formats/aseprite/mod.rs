//! Aseprite's own files: each frame as the editor shows it, with the tags and slices.

mod blend;
mod chunks;
mod compose;

use aseprite::{AsepriteFile, ColorProfile, LoopDirection, Slice, SliceKey};

use super::bitmap;
use super::reel::{Frame, Reel, Tag};
use crate::discover::{File, nfc};
use crate::faults::{Fault, Level};
use crate::job::Context;

pub fn read(cx: &Context<'_>, file: &File, is_color: bool) -> Result<Reel, Fault> {
    let bytes = cx.read(file)?;
    if bytes.starts_with(b"ASEF") {
        cx.note(
            Level::Hint,
            &file.path,
            "Adobe's swatches share an extension with Aseprite, and are not read",
        );
        return Ok(Reel::default());
    }
    let fault = |cause: String| {
        file.fault(cause).help("mend it in Aseprite, or leave it out with a rule that says `ignore = true`")
    };
    let document = chunks::parse(&bytes).map_err(fault)?;
    let sprite = &document.sprite;
    let size = [sprite.width(), sprite.height()].map(u32::from);
    let pivots = first(cx, file, sprite, "a pivot", |slice| slice.has_pivot);
    let centres = first(cx, file, sprite, "nine slices", |slice| slice.has_nine_patch);

    let (mut frames, mut composer) = (Vec::new(), compose::Composer::new(&document).map_err(fault)?);
    for (index, frame) in sprite.frames().iter().enumerate() {
        let mut bitmap =
            composer.frame(index).map_err(|cause| fault(cause).at(format!("frame {}", index + 1)))?;
        if let Some(ColorProfile::Icc { data, .. }) = sprite.color_profile().as_ref().filter(|_| is_color) {
            bitmap = bitmap::in_srgb(cx, &file.path, bitmap, data)?;
        }
        frames.push(Frame {
            bitmap,
            duration: frame.duration_ms.max(1).into(),
            pivot: key(pivots, index).and_then(|key| pivot(key, size)),
            nine_slice: key(centres, index).and_then(|key| insets(key, size)),
        });
    }
    let last = frames.len() - 1;
    let tags = sprite.tags().iter().filter(|tag| tag.from_frame <= last).map(|tag| {
        use LoopDirection::{PingPong, PingPongReverse, Reverse};
        let [from, to] = [tag.from_frame, tag.to_frame.min(last)].map(|frame| frame as u32);
        Tag {
            name: nfc(tag.name.trim()).into(),
            ends: if matches!(tag.direction, Reverse | PingPongReverse) { [to, from] } else { [from, to] },
            bounces: matches!(tag.direction, PingPong | PingPongReverse),
            passes: tag.repeat.into(),
        }
    });
    Ok(Reel { frames, plays: 0, tags: tags.collect() })
}

/// The keys of the first slice that `has` what a frame has only one of.
fn first<'s>(
    cx: &Context<'_>,
    file: &File,
    sprite: &'s AsepriteFile,
    what: &str,
    has: fn(&&Slice) -> bool,
) -> &'s [SliceKey] {
    let mut slices = sprite.slices().iter().filter(has);
    let Some(slice) = slices.next() else { return &[] };
    if slices.next().is_some() {
        let message = format!("several slices have {what}, and only the first, `{}`, counts", slice.name);
        cx.note(Level::Hint, &file.path, message);
    }
    &slice.keys
}

/// A key holds from its frame on. One of no size hides the slice.
fn key(keys: &[SliceKey], frame: usize) -> Option<&SliceKey> {
    keys[..keys.partition_point(|key| key.frame as usize <= frame)].last().filter(|key| key.width > 0)
}

fn pivot(key: &SliceKey, [width, height]: [u32; 2]) -> Option<[f32; 2]> {
    let (x, y) = key.pivot?;
    Some([(key.x as f32 + x as f32) / width as f32, (key.y as f32 + y as f32) / height as f32])
}

/// What lies between the slice's centre and the edges of the canvas.
fn insets(key: &SliceKey, [width, height]: [u32; 2]) -> Option<[u32; 4]> {
    let centre = key.nine_patch.as_ref()?;
    let margins = |slice: i32, start: i32, len: u32, side: u32| {
        let start = i64::from(slice) + i64::from(start);
        let [from, to] = [start, start + i64::from(len)].map(|at| at.clamp(0, side.into()) as u32);
        (from, side - to)
    };
    let (left, right) = margins(key.x, centre.center_x, centre.center_width, width);
    let (top, bottom) = margins(key.y, centre.center_y, centre.center_height, height);
    Some([left, top, right, bottom])
}
