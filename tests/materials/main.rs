//! Painted materials: the mesher and the brush on seeded random grids, and each source end to end.

mod border;
mod grids;
mod maps;
mod mesher;
mod painting;
mod sources;
mod tracing;

use deckle::tools::{Query, inspect_asset};
use deckle_runtime::Blob;
use deckle_runtime::paint::{Bits, Surface};
use image::RgbaImage;
use serde_json::Value;

#[track_caller]
fn surface_in(blob: &Blob, name: &str) -> Surface {
    Surface::of(&blob.require(name).unwrap()).unwrap()
}

#[track_caller]
fn inspected(blob: &Blob, name: &str) -> Value {
    inspect_asset(blob, name, &Query::default()).unwrap()
}

fn mask(bits: &Bits) -> RgbaImage {
    let [width, height] = bits.size();
    RgbaImage::from_fn(width, height, |x, y| [255 * u8::from(bits.get(x as i32, y as i32)); 4].into())
}
