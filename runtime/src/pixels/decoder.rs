//! From chunks to whole images.

use zstd::zstd_safe::{DCtx, get_frame_content_size};

use super::codecs::unpack;
use super::{Pixel, demultiply, over, premultiply};
use crate::format::{
    Chunk, Codec, Encoding, Id, Image, Layer, Layout, MAX_CHUNK_LEN, MAX_LAYERS, MAX_SHEET_SIDE, Rect, Stack,
    Storage, Texture, Tier, check_tier,
};
use crate::{Blob, Error, Result};

/// The most memory that [`Decoder::reset`] leaves in each buffer.
#[cfg(feature = "scene")]
const KEPT_LEN: usize = 4 << 20;

/// What becomes of BC7 blocks on their way to the GPU.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Bc7 {
    /// The device samples them as they are.
    Keep,
    /// They are decoded to RGBA.
    Decode,
}

/// Decompresses chunks, and keeps the last: images read in the order of their ids share that work.
/// Use one for each thread.
#[derive(Default)]
pub struct Decoder {
    chunks: Chunks,
    /// The last image that had a codec or layers.
    unpacked: Vec<u8>,
    /// The last image that needed converting.
    converted: Vec<u8>,
}

#[derive(Default)]
struct Chunks {
    context: DCtx<'static>,
    bytes: Vec<u8>,
    /// The chunk in `bytes`. Its checksum tells it from those of other blobs.
    held: Option<Chunk>,
}

impl Chunks {
    /// The decompressed bytes of a `chunk`, whose `packed` ones are asked for unless it was the last.
    fn open<'b>(&mut self, id: Id, chunk: Chunk, packed: impl FnOnce() -> Result<&'b [u8]>) -> Result<&[u8]> {
        if self.held != Some(chunk) {
            self.held = None;
            self.bytes.clear();
            let (packed, len) = (packed()?, chunk.raw_len as usize);
            let stated = get_frame_content_size(packed).ok().flatten();
            if chunk.raw_len > MAX_CHUNK_LEN || stated.is_some_and(|stated| stated != len as u64) {
                return Err(Error::damaged(format!("chunk {id} claims {len} bytes, which it cannot hold")));
            }
            self.bytes.reserve(len);
            if self.context.decompress(&mut self.bytes, packed) != Ok(len) {
                return Err(Error::damaged(format!("chunk {id} cannot be decompressed")));
            }
            self.held = Some(chunk);
        }
        Ok(&self.bytes)
    }

    fn get(&mut self, blob: &Blob, id: Id) -> Result<&[u8]> {
        let chunk = blob.get(id)?;
        self.open(id, chunk, || blob.chunk_bytes(&chunk))
    }

    /// An image's pixels in its [`Encoding`]: as they are in their chunk, or else in `unpacked`.
    fn image<'s>(&'s mut self, blob: &Blob, image: &Image, unpacked: &'s mut Vec<u8>) -> Result<&'s [u8]> {
        let misfit = || Error::damaged("an image does not fit its stored pixels");
        let (size, len) = (image.rect.size(), image.texel_len() as usize);
        if !is_sound(image) {
            return Err(misfit());
        }
        unpacked.clear();
        match image.storage {
            Storage::Chunk { chunk, at, len: stored, codec } => {
                let rest = self.get(blob, chunk)?.get(at as usize..);
                let bytes = rest.and_then(|rest| rest.get(..stored as usize)).ok_or_else(misfit)?;
                if codec == Codec::Plain {
                    return bytes.get(..len).ok_or_else(misfit);
                }
                unpack(codec, bytes, size, &mut |_, row| unpacked.extend(row.as_flattened()))
                    .ok_or_else(misfit)?;
            }
            Storage::Stack(id) => {
                let Stack(layers) = blob.get(id)?;
                let fits = |layer: &Layer| layer.rect.fits(size) && !layer.rect.size().contains(&0);
                if layers.len() > MAX_LAYERS || !layers.iter().all(fits) {
                    return Err(misfit());
                }
                // All are asked for before any is missed, so that they are fetched together.
                let find = |layer: &Layer| {
                    blob.get(layer.chunk).and_then(|chunk| Ok((chunk, blob.chunk_bytes(&chunk)?)))
                };
                let found: Vec<_> = layers.iter().map(find).collect();
                let found = every(found)?;
                unpacked.resize(len, 0);
                let canvas = unpacked.as_chunks_mut().0;
                for (&Layer { rect, codec, chunk: id }, (chunk, packed)) in layers.iter().zip(found) {
                    let start = |y: usize| (rect.y as usize + y) * size[0] as usize + rect.x as usize;
                    let mut lay = |y, row: &[Pixel]| over(&mut canvas[start(y)..][..row.len()], row);
                    unpack(codec, self.open(id, chunk, || Ok(packed))?, rect.size(), &mut lay)
                        .ok_or_else(misfit)?;
                }
            }
        }
        // A codec makes RGBA, which is no use to a sheet of blocks.
        Some(&**unpacked).filter(|_| !image.encoding.is_in_blocks()).ok_or_else(misfit)
    }
}

/// The values, or else an error that says more than that they have not arrived, if there is one.
pub(super) fn every<T>(results: Vec<Result<T>>) -> Result<Vec<T>> {
    let (count, told) =
        (results.len(), results.into_iter().filter(|result| !matches!(result, Err(Error::NotYet))));
    Some(told.collect::<Result<Vec<T>>>()?).filter(|values| values.len() == count).ok_or(Error::NotYet)
}

/// The decompressed bytes of a chunk.
pub fn decompress<'d>(decoder: &'d mut Decoder, blob: &Blob, id: Id) -> Result<&'d [u8]> {
    decoder.chunks.get(blob, id)
}

impl Decoder {
    /// An image as the GPU samples it, in rows without gaps: premultiplied RGBA for its `rect`, or,
    /// if it is stored as BC7, its whole [cell](Image::cell).
    pub fn texels(&mut self, blob: &Blob, image: &Image, bc7: Bc7) -> Result<&[u8]> {
        let stored = self.chunks.image(blob, image, &mut self.unpacked)?;
        let Texture { decode, block, .. } = Texture::of(image.encoding.format());
        let decode = decode.filter(|_| bc7 == Bc7::Decode);
        if image.encoding != Encoding::Straight && decode.is_none() {
            return Ok(stored);
        }
        let Rect { width, height, .. } = image.stored_rect();
        let (stride, len) = (width as usize * 4, (width * height) as usize * 4);
        self.converted.resize(len.max(self.converted.len()), 0);
        let (converted, side, across) =
            (&mut self.converted[..len], block as usize, (width / block) as usize);
        match decode {
            Some(decode) => stored.chunks_exact(16).enumerate().for_each(|(index, block)| {
                decode(block, &mut converted[(index / across * stride + index % across * 4) * side..], stride)
            }),
            None => premultiply(stored, converted),
        }
        Ok(converted)
    }

    /// Forgets the last chunk, and gives back the memory that an unusually large one took.
    #[cfg(feature = "scene")]
    pub(super) fn reset(&mut self) {
        self.chunks.held = None;
        for buffer in [&mut self.chunks.bytes, &mut self.unpacked, &mut self.converted] {
            buffer.truncate(KEPT_LEN);
            buffer.shrink_to(KEPT_LEN);
        }
    }

    /// A whole tier of a sprite, untrimmed, as straight RGBA in rows from the top.
    pub fn tier(&mut self, blob: &Blob, tier: &Tier) -> Result<Vec<u8>> {
        check_tier(tier, blob)?;
        let stride = tier.size[0] as usize * 4;
        let mut picture = vec![0; stride * tier.size[1] as usize];
        for piece in &tier.pieces {
            let image: Image = blob.get(piece.image)?;
            let is_multiplied = !matches!(image.encoding, Encoding::Straight | Encoding::Raw);
            let source = match is_multiplied {
                true => self.texels(blob, &image, Bc7::Decode)?,
                false => self.chunks.image(blob, &image, &mut self.unpacked)?,
            };
            let (rect, stored, [x, y]) = (image.rect, image.stored_rect(), piece.offset.map(|n| n as usize));
            let rows = source.chunks_exact(stored.width as usize * 4).skip((rect.y - stored.y) as usize);
            for (y, row) in (y..y + rect.height as usize).zip(rows) {
                let to = &mut picture[y * stride + x * 4..][..rect.width as usize * 4];
                to.copy_from_slice(&row[(rect.x - stored.x) as usize * 4..][..to.len()]);
                if is_multiplied {
                    demultiply(to);
                }
            }
        }
        Ok(picture)
    }
}

/// Whether an image's record is one that can be decoded and put in a texture.
pub(crate) fn is_sound(image: &Image) -> bool {
    let cell = image.cell();
    let in_blocks = [cell.x, cell.y, cell.width, cell.height]
        .iter()
        .all(|n| n % Texture::of(image.encoding.format()).block == 0);
    !image.rect.size().contains(&0)
        && image.rect.x >= image.border[0].into()
        && image.rect.y >= image.border[1].into()
        && cell.fits([MAX_SHEET_SIDE; 2])
        && in_blocks
}
