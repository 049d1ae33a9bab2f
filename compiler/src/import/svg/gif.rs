//! GIF, which an `<image>` may show though it makes no sprite.

use crate::bake::{Alpha, Bitmap, check_size};
use crate::fault::Fault;

pub fn is_gif(bytes: &[u8]) -> bool {
    bytes.starts_with(b"GIF8")
}

fn decoder(bytes: &[u8]) -> Result<gif::Decoder<&[u8]>, gif::DecodingError> {
    let mut options = gif::DecodeOptions::new();
    options.set_color_output(gif::ColorOutput::RGBA);
    options.set_memory_limit(gif::MemoryLimit::Unlimited);
    // A frame then lies within the picture, whose size is checked.
    options.check_frame_consistency(true);
    options.read_info(bytes)
}

/// The size that [`decode`] would give, from the header alone.
pub fn size(bytes: &[u8]) -> Option<[u32; 2]> {
    decoder(bytes).ok().map(|decoder| [decoder.width(), decoder.height()].map(u32::from))
}

/// The first frame. Faults name `file`.
pub fn decode(file: &str, bytes: &[u8]) -> Result<Bitmap, Fault> {
    let broken = |cause: &dyn std::fmt::Display| {
        Fault::new(file, format!("is not a readable GIF picture: {cause}")).help("export it as PNG")
    };
    let mut decoder = decoder(bytes).map_err(|error| broken(&error))?;
    let size = [decoder.width(), decoder.height()].map(|side| u32::from(side).max(1));
    check_size(size.map(f64::from)).map_err(|cause| Fault::new(file, cause).help("make it smaller"))?;
    let frame = decoder.read_next_frame().map_err(|error| broken(&error))?;
    let frame = frame.filter(|frame| frame.width > 0).ok_or_else(|| broken(&"it has no pixels"))?;
    let mut bitmap = Bitmap::clear(size, Alpha::Straight);
    let rows = bitmap.pixels.chunks_exact_mut(size[0] as usize * 4).skip(frame.top.into());
    for (row, source) in rows.zip(frame.buffer.chunks_exact(usize::from(frame.width) * 4)) {
        row[usize::from(frame.left) * 4..][..source.len()].copy_from_slice(source);
    }
    Ok(bitmap)
}
