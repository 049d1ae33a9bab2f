//! Hands `aseprite-io` the chunks that have a part in a picture, once their lengths are known to be sound
//! and within the limits: it allocates whatever they state, and inflates without end.

use std::borrow::Cow;
use std::collections::BTreeMap;

use aseprite::AsepriteFile;
use flate2::{Decompress, FlushDecompress, Status};

use crate::formats::reel::check_frames;
use crate::limits;
use crate::picture::blend::Pixel;
use crate::picture::check_size;

const HEADER_LEN: usize = 128;
const FRAME_HEADER_LEN: usize = 16;
/// No byte of a zlib stream unpacks to more.
const MOST_INFLATION: usize = 1032;

const OLD_PALETTES: [usize; 2] = [0x0004, 0x0011];
const LAYER: usize = 0x2004;
const CEL: usize = 0x2005;
const PROFILE: usize = 0x2007;
const TAGS: usize = 0x2018;
const PALETTE: usize = 0x2019;
const SLICE: usize = 0x2022;
const TILESET: usize = 0x2023;

pub struct Document {
    pub sprite: AsepriteFile,
    /// For indexed colour, the palette from each frame on that changes it.
    pub palettes: BTreeMap<usize, [Pixel; 256]>,
}

/// The error is a cause.
pub fn parse(bytes: &[u8]) -> Result<Document, String> {
    if number(bytes, 4, 2) != Ok(0xa5e0) {
        return Err("is not an Aseprite file".into());
    }
    let (header, mut rest) = bytes.split_at_checked(HEADER_LEN).ok_or_else(damaged)?;
    let count = number(header, 6, 2)?;
    let size = [number(header, 8, 2)?, number(header, 10, 2)?].map(|side| side as u32);
    let depth = number(header, 12, 2)? / 8;
    if count == 0 || size.contains(&0) {
        return Err(damaged());
    }
    check_size(size.map(f64::from))?;
    check_frames(count, size)?;

    let (mut kept, mut palettes, mut palette) = (header.to_vec(), BTreeMap::new(), [[0; 4]; 256]);
    let (mut layers, mut pixels, mut has_new_palettes) = (0, 0, false);
    let mut frames = Vec::new();
    for index in 0..count {
        let frame = take(&mut rest, FRAME_HEADER_LEN)?;
        let (mut body, mut chunks) = (&frame[FRAME_HEADER_LEN..], Vec::new());
        let stated = number(frame, 12, 4)?;
        for _ in 0..if stated == 0 { number(frame, 6, 2)? } else { stated } {
            let chunk = take(&mut body, 6)?;
            chunks.push((number(chunk, 4, 2)?, chunk));
        }
        has_new_palettes |= chunks.iter().any(|(kind, _)| *kind == PALETTE);
        let mut wanted = Vec::new();
        for (kind, chunk) in chunks {
            match kind {
                LAYER => layers += 1,
                CEL | TILESET | PROFILE => pixels = stated_pixels(kind, chunk, depth)?.saturating_add(pixels),
                TAGS | SLICE => {}
                _ => {
                    if depth == 1 && (kind == PALETTE || (OLD_PALETTES.contains(&kind) && !has_new_palettes))
                    {
                        change_palette(&mut palette, header, kind, chunk)?;
                        palettes.insert(index, palette);
                    }
                    continue;
                }
            }
            wanted.push((kind, chunk));
        }
        frames.push((number(frame, 8, 2)? as u16, wanted));
    }
    if layers > limits::ASEPRITE_LAYERS {
        return Err(format!("has more than {} layers", limits::ASEPRITE_LAYERS));
    }
    if pixels > limits::CEL_PIXELS {
        return Err(format!("has more than {} pixels in its cels and tiles", limits::CEL_PIXELS));
    }
    kept.reserve(
        bytes.len() + (pixels as usize * depth.min(4)).min(bytes.len().saturating_mul(MOST_INFLATION)),
    );
    let mut inflater = Decompress::new(true);
    for (duration, chunks) in frames {
        let chunks = chunks.into_iter().map(|(kind, chunk)| bounded(kind, chunk, depth, &mut inflater));
        push_frame(&mut kept, duration, chunks)?;
    }
    Ok(Document { sprite: AsepriteFile::from_reader(&*kept).map_err(|_| damaged())?, palettes })
}

pub fn damaged() -> String {
    "is cut short or damaged".into()
}

/// The number in `len` bytes from `at`.
fn number(bytes: &[u8], at: usize, len: usize) -> Result<usize, String> {
    let bytes = bytes.get(at..at + len).ok_or_else(damaged)?;
    Ok(bytes.iter().rev().fold(0, |number, &byte| number << 8 | usize::from(byte)))
}

/// Takes off a part that starts with its own length, which is at `least` this.
fn take<'b>(bytes: &mut &'b [u8], least: usize) -> Result<&'b [u8], String> {
    let len = number(bytes, 0, 4)?;
    bytes.split_off(..len).filter(|_| len >= least).ok_or_else(damaged)
}

/// The pixels that a chunk unpacks to, if it is as long as its fields say.
fn stated_pixels(kind: usize, chunk: &[u8], depth: usize) -> Result<u64, String> {
    let field = |at: usize, len: usize| number(chunk, 6 + at, len).map(|number| number as u64);
    let area = |at| Ok::<_, String>(field(at, 2)? * field(at + 2, 2)?);
    let (pixels, len) = match kind {
        CEL => match field(7, 2)? {
            0 => (area(16)?, 20 + area(16)? * depth as u64),
            2 => (area(16)?, 20),
            3 => (area(16)?, 48),
            _ => (0, 18),
        },
        TILESET => {
            let flags = field(4, 4)?;
            let end = 34 + field(32, 2)? + 8 * (flags & 1);
            (
                area(12)?.saturating_mul(field(8, 4)?),
                if flags & 2 == 0 { end } else { end + 4 + field(end as usize, 4)? },
            )
        }
        _ => (0, if field(0, 2)? == 2 { 20 + field(16, 4)? } else { 16 }),
    };
    if 6 + len <= chunk.len() as u64 { Ok(pixels) } else { Err(damaged()) }
}

/// A chunk that unpacks to no more than it states. A picture's cel is handed on unpacked, so that this is done once.
fn bounded<'c>(
    kind: usize,
    chunk: &'c [u8],
    depth: usize,
    inflater: &mut Decompress,
) -> Result<Cow<'c, [u8]>, String> {
    const CEL_KIND: usize = 13;
    let field = |at: usize, len: usize| number(chunk, 6 + at, len);
    let (start, depth) = match kind {
        CEL if field(7, 2)? == 2 => (26, depth),
        CEL if field(7, 2)? == 3 => (54, 4),
        TILESET if field(4, 4)? & 2 != 0 => (44 + field(32, 2)? + 8 * (field(4, 4)? & 1), depth),
        _ => return Ok(uncounted(kind, chunk)),
    };
    let len = start + stated_pixels(kind, chunk, depth)? as usize * depth.min(4);
    let mut unpacked = Vec::with_capacity(len.min(chunk.len().saturating_mul(MOST_INFLATION)) + 1);
    unpacked.extend_from_slice(&chunk[..start]);
    inflater.reset(true);
    match inflater.decompress_vec(&chunk[start..], &mut unpacked, FlushDecompress::Finish) {
        _ if unpacked.len() > len => {
            Err("has a cel or tiles that unpack to more pixels than they state".into())
        }
        Ok(Status::StreamEnd) if start != 26 => Ok(uncounted(kind, chunk)),
        Ok(Status::StreamEnd) if unpacked.len() == len => {
            unpacked[..4].copy_from_slice(&(len as u32).to_le_bytes());
            unpacked[CEL_KIND] = 0;
            Ok(unpacked.into())
        }
        _ => Err(damaged()),
    }
}

/// A chunk that, if it is a tileset, states no tiles: the library would make room for notes on each.
fn uncounted(kind: usize, chunk: &[u8]) -> Cow<'_, [u8]> {
    if kind == TILESET { [&chunk[..14], &[0; 4], &chunk[18..]].concat().into() } else { chunk.into() }
}

/// The library merges the palettes of all frames, so it is given each as a file of its own.
fn change_palette(
    palette: &mut [Pixel; 256],
    header: &[u8],
    kind: usize,
    chunk: &[u8],
) -> Result<(), String> {
    let changed = if kind == PALETTE { number(chunk, 10, 4)?..=number(chunk, 14, 4)? } else { 0..=255 };
    if kind == PALETTE && number(chunk, 6, 4)?.max(*changed.end() + 1) > 256 {
        return Err("has indexed colour with a palette of more than 256".into());
    }
    let mut alone = header.to_vec();
    alone[6..8].copy_from_slice(&[1, 0]);
    push_frame(&mut alone, 0, [Ok(chunk.into())].into_iter())?;
    let file = AsepriteFile::from_reader(&*alone).map_err(|_| damaged())?;
    for (index, color) in file.palette().iter().enumerate().filter(|(index, _)| changed.contains(index)) {
        palette[index] = [color.r, color.g, color.b, color.a];
    }
    Ok(())
}

/// Each of the `chunks` is dropped once it is in, so that the cels of a frame are not all held twice.
fn push_frame<'c>(
    file: &mut Vec<u8>,
    duration: u16,
    chunks: impl ExactSizeIterator<Item = Result<Cow<'c, [u8]>, String>>,
) -> Result<(), String> {
    let start = file.len();
    file.extend([0, 0xf1fa, duration.into(), chunks.len() as u32].map(u32::to_le_bytes).as_flattened());
    for chunk in chunks {
        file.extend_from_slice(&chunk?);
    }
    let len = (file.len() - start) as u32;
    file[start..start + 4].copy_from_slice(&len.to_le_bytes());
    Ok(())
}
