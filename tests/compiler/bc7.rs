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

/// One kind of block for each way in which the encoder can store one.
#[test]
fn each_kind_of_block_keeps_its_quality_and_opaque_ones_stay_opaque() {
    let ramp = |step: u32| (step % 4 * 60 + 20) as u8;
    type Kind<'a> = (&'a str, f64, &'a dyn Fn(u32, u32) -> [u8; 4]);
    let kinds: [Kind<'_>; 6] = [
        ("solid", 99.0, &|x, y| [x / 4 * 16 + y / 4, 255 - x / 4, y / 4 * 9, 255].map(|level| level as u8)),
        ("one ramp", 45.0, &|x, _| [ramp(x), 90, 255 - ramp(x), 255]),
        ("two ramps", 34.0, &|x, y| if y % 4 < 2 { [ramp(x), 0, 0, 255] } else { [0, 200, ramp(x), 255] }),
        ("green apart", 34.0, &|x, y| [ramp(x), ramp(y), ramp(x), 255]),
        ("fading", 45.0, &|x, y| [0, 0, 0, ramp(x + y)]),
        ("an edge", 34.0, &|x, y| if y % 4 < 2 { [200, 0, 0, ramp(x) - 20] } else { [0, 90, ramp(x), 255] }),
    ];
    for (kind, least, pixel) in kinds {
        let picture = RgbaImage::from_fn(64, 64, |x, y| Rgba(pixel(x, y)));
        let project = Project::new();
        project
            .png("a.png", &picture)
            .config(&format!("{BC7}\npadding = 0\n[[sprites]]\nfiles = '*'\ntrim = false"))
            .build();
        let stored = project.picture("a", 0);
        assert!(psnr(&picture, &stored) > least, "{kind}: {} dB", psnr(&picture, &stored));
        assert_eq!(
            picture.pixels().all(|pixel| pixel[3] == 255),
            stored.pixels().all(|pixel| pixel[3] == 255),
            "{kind}"
        );
    }
}
