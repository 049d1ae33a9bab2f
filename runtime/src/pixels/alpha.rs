//! Straight and premultiplied alpha.

/// Copies straight RGBA to `target`, multiplying colour by alpha and rounding to nearest.
#[inline]
pub fn premultiply(source: &[u8], target: &mut [u8]) {
    for (from, to) in source.as_chunks::<4>().0.iter().zip(target.as_chunks_mut::<4>().0) {
        // Two channels to a word, without branches, which the compiler turns into vector code.
        let pixel = u32::from_le_bytes(*from);
        let alpha = pixel >> 24;
        let scale = |pair: u32| {
            let product = pair * alpha + 0x0080_0080;
            ((product + ((product >> 8) & 0x00ff_00ff)) >> 8) & 0x00ff_00ff
        };
        let green_alpha = scale(((pixel >> 8) & 0xff) | 0x00ff_0000);
        *to = (scale(pixel & 0x00ff_00ff) | (green_alpha << 8)).to_le_bytes();
    }
}

/// Gives light that was added where nothing covers the alpha that it needs to be seen as straight RGBA.
pub fn cover_light(pixels: &mut [u8]) {
    pixels.as_chunks_mut::<4>().0.iter_mut().for_each(|[r, g, b, a]| *a = (*a).max(*r).max(*g).max(*b));
}

/// Turns premultiplied RGBA into straight, such that [`premultiply`] gives the same bytes back.
pub fn demultiply(pixels: &mut [u8]) {
    let stays = |pixel: &[u8; 4]| u32::from_le_bytes(*pixel).wrapping_sub(1) >= 0xfeff_ffff;
    let divide = |pixels: &mut [[u8; 4]]| {
        for [colour @ .., alpha] in pixels.iter_mut().filter(|pixel| !stays(pixel)) {
            let alpha = u32::from(*alpha);
            let straight = |value: u8| (u32::from(value) * 255 + alpha / 2).checked_div(alpha);
            *colour = colour.map(|value| straight(value).map_or(0, |value| value.min(255) as u8));
        }
    };
    // Most pixels are opaque or all zero, and stay as they are; a block of them is one vector test.
    let (blocks, rest) = pixels.as_chunks_mut::<4>().0.as_chunks_mut::<16>();
    let changes = |block: &[[u8; 4]; 16]| !block.iter().fold(true, |all, pixel| all & stays(pixel));
    blocks.iter_mut().filter(|block| changes(block)).for_each(|block| divide(block));
    divide(rest);
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn premultiplying_rounds_to_nearest_and_survives_a_round_trip() {
        for alpha in 0..=255u8 {
            for value in 0..=255u8 {
                let exact = |value: u8| (f64::from(value) * f64::from(alpha) / 255.0).round() as u8;
                let mut once = [0; 4];
                premultiply(&[value, 255 - value, value / 2, alpha], &mut once);
                assert_eq!(once, [exact(value), exact(255 - value), exact(value / 2), alpha]);

                let (mut straight, mut again) = (once, [0; 4]);
                demultiply(&mut straight);
                premultiply(&straight, &mut again);
                assert_eq!(again, once);
            }
        }
    }
}
