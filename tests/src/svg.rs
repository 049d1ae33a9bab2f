//! SVG text for tests to compile, and ways to look at what it draws.

use image::RgbaImage;

pub const RED: [u8; 4] = [255, 0, 0, 255];
pub const GREEN: [u8; 4] = [0, 255, 0, 255];
pub const BLUE: [u8; 4] = [0, 0, 255, 255];
pub const CLEAR: [u8; 4] = [0; 4];

pub fn svg(width: u32, height: u32, body: &str) -> String {
    let spaces = r#"xmlns="http://www.w3.org/2000/svg" xmlns:xlink="http://www.w3.org/1999/xlink""#;
    format!("<svg {spaces} width=\"{width}\" height=\"{height}\">\n{body}\n</svg>")
}

/// A font of the family `Deckle Hand`, with Latin letters and no star. It is a copy of the sample
/// game's, so that a change to that leaves the golden pictures alone.
pub const HAND_FONT: &[u8] = include_bytes!("hand.ttf");

/// The left, top, right and bottom of the pixels that are mostly opaque; the last two are exclusive.
#[track_caller]
pub fn ink(picture: &RgbaImage) -> [u32; 4] {
    let inked = picture.enumerate_pixels().filter(|(_, _, pixel)| pixel[3] > 127);
    let boxes = inked.map(|(x, y, _)| [x, y, x + 1, y + 1]);
    let join = |a: [u32; 4], b: [u32; 4]| [a[0].min(b[0]), a[1].min(b[1]), a[2].max(b[2]), a[3].max(b[3])];
    boxes.reduce(join).expect("nothing is drawn")
}

/// Checks that `messages` hold each of `parts`.
#[track_caller]
pub fn assert_says(messages: &str, parts: &[&str]) {
    for part in parts {
        assert!(messages.contains(part), "`{part}` is not in:\n{messages}");
    }
}
