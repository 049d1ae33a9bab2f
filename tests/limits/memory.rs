//! Memory stays bounded, however many pixels a build passes through.

use deckle_runtime::atlas::Image;
use deckle_tests::Project;

use crate::accepts;

/// Their pixels are four times the cap.
#[test]
fn two_hundred_large_pictures_build_under_the_cap() {
    let project = Project::new();
    for shade in 0..200 {
        let mut bytes = Vec::new();
        let mut encoder = png::Encoder::new(&mut bytes, 2048, 2048);
        encoder.set_color(png::ColorType::Indexed);
        encoder.set_depth(png::BitDepth::One);
        encoder.set_palette(vec![shade, 0, 0]);
        encoder.set_trns(vec![254]);
        encoder.set_compression(png::Compression::Fastest);
        encoder.write_header().unwrap().write_image_data(&vec![0; 2048 * 2048 / 8]).unwrap();
        project.file(&format!("{shade}.png"), bytes);
    }
    accepts(&project);
    assert_eq!(project.blob().count::<Image>(), 200);
}
