//! The compiler from end to end, on bitmaps and plain shapes: through the library and the command.

mod animations;
mod aseprite;
mod bc7;
mod bitmaps;
mod colours;
mod command;
mod constants;
mod crafted;
mod damage;
mod export;
mod faults;
mod format_1;
mod format_2;
mod incremental;
mod manual;
mod names;
mod order;
mod outputs;
mod packing;
mod platforms;
mod ranges;
mod review;
mod settings;
mod sheets;
mod sprites;
mod storage;
mod watch;

use deckle_runtime::format::Image;
use deckle_runtime::{Blob, Sequence, Sprite};
use deckle_tests::svg::assert_says;

const RED: [u8; 4] = [255, 0, 0, 255];

/// The image of a sprite's largest tier.
fn image_of(blob: &Blob, name: &str) -> Image {
    blob.get(blob.require::<Sprite>(name).unwrap().tiers[0].pieces[0].image).unwrap()
}

fn names(blob: &Blob) -> Vec<&str> {
    blob.iter::<Sprite>().map(|sprite| sprite.unwrap().name).collect()
}

/// A sequence's frames, their milliseconds and whether it loops, in one line.
fn played(blob: &Blob, name: &str) -> String {
    let sequence: Sequence = blob.require(name).unwrap();
    let frames: Vec<&str> = sequence.frames.iter().map(|&id| blob.name_of::<Sprite>(id).unwrap()).collect();
    let (durations, end) =
        (Vec::from_iter(sequence.durations()), if sequence.loops() { "loop" } else { "once" });
    format!("{}; {durations:?}; {end}", frames.join(" "))
}
