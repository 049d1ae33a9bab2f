//! Pixels as a PDF holds them.

use std::sync::Arc;

use super::{Body, Object, deflate};
use crate::discover::hash;
use crate::picture::{Bitmap, codecs, edges};

/// A painting is then within about a level of its source, on average, with colour as fine as lightness.
const QUALITY: u8 = 95;

/// The image of `bitmap`. It is exact, unless it `may_lose` and is a painting.
pub fn image(bitmap: Bitmap, may_lose: bool) -> Arc<Object> {
    let (size, width) = (bitmap.size, bitmap.size[0] as usize);
    let pixels = bitmap.pixels.as_chunks::<4>().0;
    let alphas: Vec<u8> = pixels.iter().map(|pixel| pixel[3]).collect();
    let alphas = alphas.iter().any(|&alpha| alpha != u8::MAX).then(|| by_rows(&alphas, width));
    let is_jpeg = may_lose && codecs::is_painted(&bitmap);
    let colours = if is_jpeg {
        codecs::jpeg::colour(&bitmap, QUALITY)
    } else {
        // A viewer filters colour and alpha apart.
        let mut bitmap = bitmap.straight();
        edges::bleed(&mut bitmap);
        let pixels = bitmap.pixels.as_chunks::<4>().0.iter();
        let colours: Vec<[u8; 3]> = pixels.map(|&[red, green, blue, _]| [red, green, blue]).collect();
        by_rows(colours.as_flattened(), width * 3)
    };
    let key = hash::of_value(&(size, hash::of_bytes(&colours), alphas.as_deref().map(hash::of_bytes)));
    Arc::new(Object { key, body: Body::Image { size, colours, is_jpeg, alphas } })
}

/// Deflates rows of `len` bytes with PNG's filter "Up".
fn by_rows(bytes: &[u8], len: usize) -> Vec<u8> {
    const UP: u8 = 2;
    let (mut filtered, first) = (Vec::with_capacity(bytes.len() + bytes.len() / len), vec![0; len]);
    for (row, above) in bytes.chunks_exact(len).zip([&first[..]].into_iter().chain(bytes.chunks_exact(len))) {
        filtered.push(UP);
        filtered.extend(row.iter().zip(above).map(|(byte, above)| byte.wrapping_sub(*above)));
    }
    deflate(&filtered)
}
