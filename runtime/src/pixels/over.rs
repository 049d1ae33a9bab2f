//! Lays one row of premultiplied pixels over another.

/// Red, green, blue and alpha.
pub type Pixel = [u8; 4];

/// Pixels that are looked at together, since most of a layer is all clear or all opaque.
const BLOCK: usize = 16;

/// Whether any of `block` is visible, and whether all of it is opaque.
#[inline]
fn coverage(block: &[Pixel; BLOCK]) -> (bool, bool) {
    let words = block.iter().map(|pixel| u32::from_le_bytes(*pixel));
    let (any, all) = words.fold((0, u32::MAX), |(any, all), word| (any | word, all & word));
    (any != 0, all >> 24 == 255)
}

/// Lays `source` over `target`, which is as long.
#[inline(always)]
pub fn over(target: &mut [Pixel], source: &[Pixel]) {
    let ((blocks, rest), (tops, rest_of_top)) =
        (target.as_chunks_mut::<BLOCK>(), source.as_chunks::<BLOCK>());
    for (block, top) in blocks.iter_mut().zip(tops) {
        match coverage(top) {
            (false, _) => {}
            (_, true) => *block = *top,
            _ => blend(block, top),
        }
    }
    blend(rest, rest_of_top);
}

#[inline(always)]
fn blend(target: &mut [Pixel], source: &[Pixel]) {
    for (under, top) in target.iter_mut().zip(source) {
        *under = faded(*under, 255 - (u32::from_le_bytes(*top) >> 24));
    }
    let channels = target.as_flattened_mut().iter_mut().zip(source.as_flattened());
    channels.for_each(|(under, top)| *under = under.saturating_add(*top));
}

/// `pixel` times `alpha` over 255, without branches, so that loops of it become vector code.
#[inline]
pub fn faded(pixel: Pixel, alpha: u32) -> Pixel {
    let pixel = u32::from_le_bytes(pixel);
    let [red_blue, green_alpha] = [pixel, pixel >> 8].map(|pair| (pair & 0x00ff_00ff) * alpha + 0x0080_0080);
    let divided = |pair: u32| (pair + ((pair >> 8) & 0x00ff_00ff)) & 0xff00_ff00;
    ((divided(red_blue) >> 8) | divided(green_alpha)).to_le_bytes()
}
