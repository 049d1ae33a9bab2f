//! WOFF and WOFF2.

use deckle_tests::Project;
use deckle_tests::fonts::Font;
use deckle_tests::svg::svg;

use crate::{accepts, limit, refuses, with};

fn font() -> Font<'static> {
    Font { family: "Own", characters: &[('a', 6)], ..Font::default() }
}

/// A text in a font, in which a number is put `at` some place.
fn edited(mut font: Vec<u8>, at: usize, number: usize) -> Project {
    font[at..at + 4].copy_from_slice(&(number as u32).to_be_bytes());
    let project = with("f.woff", font);
    project.file("a.svg", svg(8, 8, "<text y='8' font-family='Own'>a</text>"));
    project
}

#[test]
fn a_web_font_is_measured_before_it_is_unpacked() {
    let most = limit("Size of a WOFF");
    let refusal = format!("f.woff: holds more than {} MiB once it is unpacked", most >> 20);
    accepts(&edited(font().woff2(), 16, most));
    refuses(&edited(font().woff2(), 16, most + 1), &[&refusal]);
    refuses(&edited(font().woff(), 56, most), &[&refusal]);

    // Each table says that it is empty, and that it is stored in all of the file.
    let (tables, mut font) = (u16::MAX, font().woff()[..44].to_vec());
    let len = 44 + 20 * u32::from(tables);
    font[12..14].copy_from_slice(&tables.to_be_bytes());
    font.extend((0..tables).flat_map(|tag| [tag.into(), 0, len, 0, 0]).flat_map(u32::to_be_bytes));
    refuses(&edited(font, 8, len as usize), &[&refusal]);
}

#[test]
fn a_woff2_whose_table_is_larger_than_its_header_says_is_damaged() {
    // The first table's length takes one byte, after its flags and its tag.
    let mut font = font().woff2();
    font.splice(53..54, [0x8f, 0xff, 0xff, 0x80, 0]);
    let len = font.len();
    refuses(&edited(font, 8, len), &["f.woff", "help: "]);
}
