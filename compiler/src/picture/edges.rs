//! Carries a picture's colours on beyond its edges.

use std::hint::select_unpredictable;

use super::{Alpha, Bitmap};

/// What continues a premultiplied `card` over its rounded corners and a `margin` round it. That reaches a
/// little under the card, so that no seam shows even on a small screen, and is clear further in.
pub fn surround(card: &Bitmap, margin: u32) -> Bitmap {
    let [width, height] = card.size;
    let pixels = card.pixels.as_chunks::<4>().0;
    let pixel = |x: u32, y: u32| pixels[(y.min(height - 1) * width + x.min(width - 1)) as usize];
    let is_opaque = |x: u32, y: u32| pixel(x, y)[3] == u8::MAX;
    // The outermost pixels are often partly clear.
    let (shorter, inset) = (width.min(height), 1 + width.min(height) / 500);
    let (right, bottom) = (width.saturating_sub(1 + inset), height.saturating_sub(1 + inset));
    let sides = [(width / 2, inset), (width / 2, bottom), (inset, height / 2), (right, height / 2)];
    let is_past_corners = |&step: &u32| {
        [step, width - 1 - step].iter().all(|&x| is_opaque(x, step) && is_opaque(x, height - 1 - step))
    };
    let steps =
        (0..shorter / 6).find(is_past_corners).filter(|_| sides.iter().all(|&(x, y)| is_opaque(x, y)));
    let radius = steps.unwrap_or(0) as f32 / (1.0 - std::f32::consts::FRAC_1_SQRT_2);
    let radius = radius.max(inset as f32 + 1.0).min(shorter as f32 / 2.0);
    let reach = (radius - inset as f32 - 0.5).max(0.0);

    let mut result = Bitmap::clear(card.size.map(|side| side + 2 * margin), Alpha::Premultiplied);
    // The nearest place that is a radius inside the card, and the way from there.
    let from_core = |at: usize, side: u32| {
        let at = at as f32 + 0.5 - margin as f32;
        let core = at.clamp(radius, side as f32 - radius);
        (core, at - core)
    };
    let (stride, band) = (result.stride(), shorter as f32 / 40.0);
    let rim = radius.max(band).ceil() as u32;
    let [columns, rows] =
        card.size.map(|side| (margin + rim) as usize..(margin + side.saturating_sub(rim).max(rim)) as usize);
    for (y, row) in result.pixels.chunks_exact_mut(stride).enumerate() {
        let row = row.as_chunks_mut().0;
        let clear = if rows.contains(&y) { columns.clone() } else { 0..0 };
        for x in (0..clear.start).chain(clear.end..row.len()) {
            let (to, (x, across), (y, down)) = (&mut row[x], from_core(x, width), from_core(y, height));
            let square = across * across + down * down;
            if square > reach * reach {
                let share = reach / square.sqrt();
                *to = pixel((x + across * share) as u32, (y + down * share) as u32);
                continue;
            }
            let [x, y] = [x + across, y + down];
            let depth = x.min(y).min(width as f32 - x).min(height as f32 - y);
            let is_near = depth < band || square > 0.0 && square.sqrt() > radius - band;
            if is_near && is_opaque(x as u32, y as u32) {
                *to = pixel(x as u32, y as u32);
            }
        }
    }
    result
}

/// Gives each clear pixel next to a visible one that pixel's colour, and carries it on from there, so
/// that what filters straight alpha draws no dark fringe.
pub fn bleed(picture: &mut Bitmap) {
    /// Pixels that are looked at together, since most are far from an edge.
    const BLOCK: usize = 8;
    const COLOUR: u32 = 0x00ff_ffff;
    let has_clear = |pixels: &[u32]| pixels.iter().fold(false, |any, &pixel| any | (pixel <= COLOUR));
    let or = |first: u32, second: u32| if first > COLOUR { first } else { second };
    let [width, height] = picture.size.map(|side| side as usize);
    let pixels = picture.pixels.as_chunks_mut::<4>().0;
    let Some(first) = pixels.iter().find(|pixel| pixel[3] != 0) else { return };
    let mut colour = u32::from_le_bytes(*first) & COLOUR;
    // The row above, this one and the one below, with clear pixels before and after them.
    let mut rows = [(); 3].map(|()| vec![0; width.next_multiple_of(BLOCK) + 2]);
    let load = |row: &mut [u32], pixels: &[[u8; 4]]| {
        row[1..=width].iter_mut().zip(pixels).for_each(|(word, pixel)| *word = u32::from_le_bytes(*pixel));
    };
    load(&mut rows[2], pixels);
    for y in 0..height {
        rows.rotate_left(1);
        load(&mut rows[2], &pixels[(y + 1).min(height - 1) * width..]);
        if !has_clear(&rows[1][1..=width]) {
            continue;
        }
        for (left, block) in (0..).step_by(BLOCK).zip(pixels[y * width..][..width].chunks_mut(BLOCK)) {
            let around = |row: usize| rows[row][left..].first_chunk::<{ BLOCK + 2 }>().expect("it is padded");
            let own = around(1);
            if !has_clear(&own[1..=BLOCK]) {
                continue;
            }
            let around = [own, around(0), around(2)];
            if around.into_iter().flatten().fold(0, |all, pixel| all | pixel) <= COLOUR {
                block.fill(colour.to_le_bytes());
                continue;
            }
            let mut nearest = [0; BLOCK];
            for row in around.into_iter().rev() {
                (0..BLOCK).for_each(|x| nearest[x] = or(or(row[x + 1], row[x]), or(row[x + 2], nearest[x])));
            }
            for ((pixel, &own), nearest) in block.iter_mut().zip(&own[1..]).zip(nearest) {
                colour = select_unpredictable((own <= COLOUR) & (nearest > COLOUR), nearest & COLOUR, colour);
                *pixel = select_unpredictable(own > COLOUR, own, colour).to_le_bytes();
            }
        }
    }
}
