//! From an image's stored bytes to rows of pixels. `docs/format.md` has each codec's layout.

use zune_jpeg::JpegDecoder;
use zune_jpeg::zune_core::bytestream::ZCursor;
use zune_jpeg::zune_core::colorspace::ColorSpace;
use zune_jpeg::zune_core::options::DecoderOptions;

use super::{Pixel, premultiply};
use crate::format::Codec;

/// Takes the number of a row, and its pixels.
type Rows<'a> = &'a mut dyn FnMut(usize, &[Pixel]);

/// Gives `None` if the bytes do not fit a picture of that width and height, neither of which is 0.
type Unpack = fn(&[u8], [usize; 2], Rows<'_>) -> Option<()>;

/// In the order of [`Codec::ALL`].
const UNPACKERS: [Unpack; Codec::ALL.len()] = [plain, palette, gradient, jpeg];

pub(super) fn unpack(codec: Codec, bytes: &[u8], size: [u32; 2], rows: Rows<'_>) -> Option<()> {
    UNPACKERS[codec as usize](bytes, size.map(|side| side as usize), rows)
}

fn plain(bytes: &[u8], [width, height]: [usize; 2], rows: Rows<'_>) -> Option<()> {
    let pixels = bytes.as_chunks().0.get(..width * height)?;
    pixels.chunks_exact(width).enumerate().for_each(|(y, row)| rows(y, row));
    Some(())
}

fn palette(bytes: &[u8], [width, height]: [usize; 2], rows: Rows<'_>) -> Option<()> {
    let (indices, colours) = bytes.split_at_checked(width * height)?;
    let (mut palette, mut row, mut last) = ([[0; 4]; 256], vec![[0; 4]; width], &[][..]);
    palette.as_flattened_mut().get_mut(..colours.len())?.copy_from_slice(colours);
    for (y, indices) in indices.chunks_exact(width).enumerate() {
        // Most of a frame is as the row above.
        for (block, (row, indices)) in row.chunks_mut(32).zip(indices.chunks(32)).enumerate() {
            if last.get(block * 32..).is_none_or(|above| !above.starts_with(indices)) {
                row.iter_mut().zip(indices).for_each(|(pixel, &index)| *pixel = palette[usize::from(index)]);
            }
        }
        last = indices;
        rows(y, &row);
    }
    Some(())
}

fn gradient(bytes: &[u8], [width, height]: [usize; 2], rows: Rows<'_>) -> Option<()> {
    let add =
        |a: Pixel, b: Pixel| -> Pixel { std::array::from_fn(|channel| a[channel].wrapping_add(b[channel])) };
    let planes = bytes.get(..width * height * 4)?;
    let (mut steps, mut row) = (vec![0u32; width], vec![[0; 4]; width]);
    for y in 0..height {
        let [red, green, blue, alpha] =
            [0, 1, 2, 3].map(|plane| &planes[(plane * height + y) * width..][..width]);
        // Differences add up, so green can go back into red and blue before they are summed.
        for (x, step) in steps.iter_mut().enumerate() {
            *step = u32::from_le_bytes([
                red[x].wrapping_add(green[x]),
                green[x],
                blue[x].wrapping_add(green[x]),
                alpha[x],
            ]);
        }
        // Each channel is summed in a lane that has room for its carry.
        let mut sum = 0u64;
        for step in &mut steps {
            let wide = u64::from(*step);
            sum = (sum + ((wide | wide << 24) & 0x00ff_00ff_00ff_00ff)) & 0x00ff_00ff_00ff_00ff;
            *step = (sum | sum >> 24) as u32;
        }
        row.iter_mut().zip(&steps).for_each(|(pixel, step)| *pixel = add(*pixel, step.to_le_bytes()));
        rows(y, &row);
    }
    Some(())
}

fn jpeg(bytes: &[u8], [width, height]: [usize; 2], rows: Rows<'_>) -> Option<()> {
    let (alphas, jpeg) = bytes.split_at_checked(width * height)?;
    let options = DecoderOptions::default().set_max_width(width).set_max_height(height).set_strict_mode(true);
    let mut decoder =
        JpegDecoder::new_with_options(ZCursor::new(jpeg), options.jpeg_set_out_colorspace(ColorSpace::RGBA));
    let mut colours = decoder.decode().ok().filter(|colours| colours.len() == alphas.len() * 4)?;
    let mut row = vec![[0; 4]; width];
    for (y, (straight, alphas)) in
        colours.chunks_exact_mut(width * 4).zip(alphas.chunks_exact(width)).enumerate()
    {
        for (pixel, &alpha) in straight.as_chunks_mut().0.iter_mut().zip(alphas) {
            *pixel = (u32::from_le_bytes(*pixel) & 0x00ff_ffff | u32::from(alpha) << 24).to_le_bytes();
        }
        premultiply(straight, row.as_flattened_mut());
        rows(y, &row);
    }
    Some(())
}
