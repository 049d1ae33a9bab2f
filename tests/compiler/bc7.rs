//! `compression = "bc7"`.

use deckle_runtime::format::{Sheet, SheetFormat};
use deckle_runtime::pixels::premultiply;
use deckle_tests::Project;
use deckle_tests::pictures::{noise, psnr};
use image::{Rgba, RgbaImage};

use crate::assert_says;

const BC7: &str = "[atlas]\ncompression = 'bc7'";

#[test]
fn clear_pixels_stay_clear_beside_any_colours() {
    let mut rng = fastrand::Rng::with_seed(3);
    let picture = RgbaImage::from_fn(61, 47, |_, _| {
        Rgba([rng.u8(..), rng.u8(..), rng.u8(..), rng.u8(..) * rng.u8(0..2)])
    });
    let project = Project::new();
    project.png("a.png", &picture).config(BC7).build();
    let mut stored = picture.clone();
    premultiply(&project.picture("a", 0), &mut stored);
    assert!(picture.pixels().zip(stored.pixels()).all(|(from, to)| from[3] != 0 || to.0 == [0; 4]));
    assert!(psnr(&picture, &project.picture("a", 0)) > 15.0, "the rest is still the picture");
}

#[test]
fn smooth_art_keeps_40_db_even_when_cut_across_pages() {
    let picture = RgbaImage::from_fn(150, 150, |x, y| {
        let distance = (f64::from(x) - 75.0).hypot(f64::from(y) - 75.0);
        Rgba([x as u8, y as u8, 200, ((70.0 - distance) * 255.0) as u8])
    });
    let project = Project::new();
    project.png("a.png", &picture).config(&format!("{BC7}\npage = 70")).build();
    assert!(psnr(&picture, &project.picture("a", 0)) > 40.0);
}

#[test]
fn each_format_has_sheets_of_its_own_so_a_group_takes_one() {
    let project = Project::new();
    project.png("a.png", &noise(9, 9, 1)).png("b.png", &noise(9, 9, 2));
    let rule = "[[sprites]]\nfiles = 'b.png'\ncompression = 'bc7'";
    let blob = project.config(rule).build();
    let sheets: Vec<_> =
        blob.iter::<Sheet>().map(Result::unwrap).map(|sheet| (sheet.format, sheet.size)).collect();
    assert_eq!(sheets, [(SheetFormat::Rgba8, [11, 11]), (SheetFormat::Bc7, [12, 12])]);
    assert_eq!(project.picture("a", 0), noise(9, 9, 1));
    assert_says(
        &project.config(&format!("{rule}\n[[sprites]]\nfiles = '*'\ngroup = 'all'")).faults(),
        &["`all`", "BC7"],
    );
}
