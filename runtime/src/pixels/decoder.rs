//! Decompression of chunks.

use zstd::zstd_safe::{DCtx, get_frame_content_size};

use super::{decode_bc7, demultiply, premultiply, write_cell};
use crate::format::{Chunk, Encoding, Id, Image, MAX_CHUNK_LEN, MAX_SHEET_SIDE, Tier};
use crate::{Blob, Error, Result};

/// The most memory that [`Decoder::reset`] leaves in each buffer.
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
    context: DCtx<'static>,
    bytes: Vec<u8>,
    /// The chunk in `bytes`. Its checksum tells it from those of other blobs.
    held: Option<Chunk>,
    /// The last image that needed converting.
    converted: Vec<u8>,
}

impl Decoder {
    /// The decompressed bytes of a chunk.
    #[doc(hidden)]
    pub fn chunk(&mut self, blob: &Blob, id: Id) -> Result<&[u8]> {
        let chunk: Chunk = blob.get(id)?;
        if self.held != Some(chunk) {
            self.held = None;
            self.bytes.clear();
            let (packed, len) = (blob.chunk_bytes(&chunk)?, chunk.raw_len as usize);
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

    /// The stored bytes of an image, in its [`Encoding`]. An image that passes is safe to give to
    /// [`write_cell`].
    #[doc(hidden)]
    pub fn image(&mut self, blob: &Blob, image: &Image) -> Result<&[u8]> {
        self.chunk(blob, image.chunk)?
            .get(image.at as usize..)
            .filter(|_| is_sound(image))
            .and_then(|rest| rest.get(..image.stored_len() as usize))
            .ok_or_else(|| Error::damaged(format!("an image does not fit chunk {}", image.chunk)))
    }

    /// An image as the GPU samples it, in rows without gaps: premultiplied RGBA for its `rect`, or,
    /// if it is stored as BC7, its whole [cell](Image::cell).
    pub fn texels(&mut self, blob: &Blob, image: &Image, bc7: Bc7) -> Result<&[u8]> {
        let len = self.image(blob, image)?.len();
        let stored = &self.bytes[image.at as usize..][..len];
        let len = match (image.encoding, bc7) {
            (Encoding::Straight, _) => len,
            (Encoding::Bc7, Bc7::Decode) => len * 4,
            _ => return Ok(stored),
        };
        self.converted.resize(len.max(self.converted.len()), 0);
        let converted = &mut self.converted[..len];
        match image.encoding {
            Encoding::Bc7 => {
                decode_bc7(stored, image.cell().width, converted, image.cell().width as usize * 4)
            }
            _ => premultiply(stored, converted),
        }
        Ok(converted)
    }

    /// Forgets the last chunk, and gives back the memory that an unusually large one took.
    #[doc(hidden)]
    pub fn reset(&mut self) {
        self.held = None;
        for buffer in [&mut self.bytes, &mut self.converted] {
            buffer.truncate(KEPT_LEN);
            buffer.shrink_to(KEPT_LEN);
        }
    }

    /// A whole tier of a sprite, untrimmed, as straight RGBA in rows from the top.
    pub fn tier(&mut self, blob: &Blob, tier: &Tier) -> Result<Vec<u8>> {
        tier.check(blob)?;
        let stride = tier.size[0] as usize * 4;
        let mut picture = vec![0; stride * tier.size[1] as usize];
        let mut decoded = Vec::new();
        for piece in &tier.pieces {
            let image: Image = blob.get(piece.image)?;
            let row_len = image.rect.width as usize * 4;
            let (mut source, mut source_stride) = (self.image(blob, &image)?, row_len);
            if image.encoding == Encoding::Bc7 {
                source_stride = image.cell().width as usize * 4;
                decoded.resize(source_stride * image.cell().height as usize, 0);
                write_cell(&image, source, &mut decoded, source_stride);
                let [left, top, ..] = image.border.map(usize::from);
                source = &decoded[top * source_stride + left * 4..];
            }
            let [x, y] = piece.offset.map(|n| n as usize);
            for row in 0..image.rect.height as usize {
                let to = &mut picture[(y + row) * stride + x * 4..][..row_len];
                to.copy_from_slice(&source[row * source_stride..][..row_len]);
                if matches!(image.encoding, Encoding::Premultiplied | Encoding::Bc7) {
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
    let in_blocks = [cell.x, cell.y, cell.width, cell.height].iter().all(|n| n % 4 == 0);
    !image.rect.size().contains(&0)
        && image.rect.x >= image.border[0].into()
        && image.rect.y >= image.border[1].into()
        && cell.fits([MAX_SHEET_SIDE; 2])
        && (in_blocks || image.encoding != Encoding::Bc7)
}
