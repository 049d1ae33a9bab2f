//! Each picture gets the codec that suits it, and loses only what its rule allows.

use deckle::tools::{Format, PageImage, Style};
use deckle_runtime::Blob;
use deckle_runtime::format::{Codec, Storage};
use deckle_tests::Project;
use deckle_tests::pictures::{encode, max_difference, noise, painting, psnr, solid, visible};
use deckle_tests::svg::svg;
use image::{ImageFormat, Rgba, RgbaImage};

use crate::{RED, assert_says, image_of};

const LOSSY: &str = "[atlas]\ncompression = 'lossy'\n";

fn codec(blob: &Blob, name: &str) -> Codec {
    let Storage::Chunk { codec, .. } = Storage::of(&image_of(blob, name)) else {
        panic!("`{name}` is in layers")
    };
    codec
}

/// A painted disc with a sharp edge, in a soft glow.
fn figure() -> RgbaImage {
    let mut figure = painting(150, 131, 1);
    for (x, y, pixel) in figure.enumerate_pixels_mut() {
        let reach = f64::from((x as i32 - 75).pow(2) + (y as i32 - 65).pow(2)).sqrt();
        pixel[3] = ((40.0 - reach) * 150.0).max((60.0 - reach) * 2.0) as u8;
    }
    visible(&figure)
}

#[test]
fn every_lossless_codec_gives_back_every_pixel() {
    let (project, mut rng) = (Project::new(), fastrand::Rng::with_seed(3));
    let few = |x: u32, y: u32| Rgba([(x / 9 * 40) as u8, (y / 7) as u8 % 8, 0, 255]);
    let mut pictures =
        vec![figure(), painting(90, 70, 2), RgbaImage::from_fn(70, 50, few), visible(&noise(40, 40, 1))];
    pictures.push(RgbaImage::from_fn(257 * 3, 4, |x, _| Rgba([(x / 3 * 97) as u8, (x / 768) as u8, 0, 255])));
    pictures.extend((0..20).map(|seed| painting(rng.u32(1..40), rng.u32(1..40), seed)));
    (0..).zip(&pictures).for_each(|(index, picture)| _ = project.png(&format!("p{index}x.png"), picture));
    let blob = project.config("[[sprites]]\nfiles = '*.png'\nstream = true").build();
    for (index, picture) in pictures.iter().enumerate() {
        assert!(project.picture(&format!("p{index}x"), 0) == *picture, "picture {index}");
    }
    let codecs = ["p0x", "p1x", "p2x", "p4x"].map(|name| codec(&blob, name));
    assert_eq!(codecs, [Codec::Gradient, Codec::Gradient, Codec::Palette, Codec::Plain]);
}

#[test]
fn a_painting_takes_no_more_room_than_as_png_and_the_summary_says_what_lossy_would_save() {
    let (project, picture) = (Project::new(), painting(1400, 1000, 1));
    let report = project.png("scenes/a.png", &picture).report();
    assert!(report.bytes < encode(picture, ImageFormat::Png).len() as u64);
    assert_says(
        &report.to_string(),
        &["scenes/ 1.", "MB, tables", "hint: deckle.toml: most of the blob is paintings"],
    );
    let lossy = project.config(LOSSY).rebuild_equals_clean();
    assert!(lossy.bytes * 4 < report.bytes && lossy.notes.is_empty(), "{lossy}");
}

#[test]
fn lossy_keeps_clear_and_opaque_pixels_so_and_gives_edges_no_fringe() {
    let (project, figure) = (Project::new(), figure());
    assert_eq!(codec(&project.png("a.png", &figure).config(LOSSY).build(), "a"), Codec::Jpeg);
    for (was, is) in figure.pixels().zip(project.picture("a", 0).pixels()) {
        let steep = (50..255).contains(&was[3]);
        assert!(
            was[3].abs_diff(is[3]) <= if steep || (38..50).contains(&was[3]) { 8 } else { 0 },
            "{was:?} is {is:?}"
        );
        // As it shows. A dark or a light rim would be off by half of its colour.
        let off = (0..3)
            .map(|channel| u32::from(was[channel].abs_diff(is[channel])) * u32::from(was[3]) / 255)
            .max();
        assert!(off < Some(20), "{was:?} is {is:?}");
    }
}

#[test]
fn quality_trades_bytes_for_error_and_a_rule_has_its_own() {
    let (project, picture) = (Project::new(), painting(201, 143, 1));
    project.png("a.png", &picture);
    let [low, usual, high] = ["quality = 40", "", "quality = 98"].map(|key| {
        let report = project
            .config(&format!("[[sprites]]\nfiles = 'a.png'\ncompression = 'lossy'\n{key}"))
            .rebuild_equals_clean();
        (report.bytes, psnr(&project.picture("a", 0), &picture))
    });
    assert!(
        low.0 < usual.0 && usual.0 < high.0 && low.1 < usual.1 && usual.1 < high.1,
        "{low:?} {usual:?} {high:?}"
    );
    assert!(usual.1 > 38.0 && high.1 > 46.0, "{usual:?} {high:?}");

    assert_says(
        &project.config("[[sprites]]\nfiles = 'a.png'\nquality = 50").faults(),
        &["line 1", "`quality` has no effect"],
    );
    assert_says(&project.config("[atlas]\nquality = 0").faults(), &["quality", "1 to 100"]);
}

#[test]
fn lossy_leaves_data_pixel_art_and_flat_art_exact() {
    let project = Project::new();
    project.png("normals.png", &painting(64, 64, 1)).png("pixels.png", &painting(64, 64, 2));
    let sign = "<rect width='200' height='80' rx='9' fill='navy'/><text y='50' font-size='30' fill='gold'>Deal 6</text>";
    let fade = "<linearGradient id='g' y2='1'><stop stop-color='red'/><stop offset='1'/></linearGradient>";
    project.file("sign.svg", svg(200, 80, sign));
    project.file("sky.svg", svg(200, 200, &format!("{fade}<rect width='200' height='200' fill='url(#g)'/>")));
    let rules = "[[sprites]]\nfiles = 'normals.png'\nraw = true\n[[sprites]]\nfiles = 'pixels.png'\nfilter = 'nearest'";
    let pictures = |settings: &str| {
        project.config(settings).build();
        ["normals", "pixels", "sign", "sky"].map(|name| project.picture(name, 0))
    };
    let (exact, lossy) = (pictures(rules), pictures(&format!("{LOSSY}{rules}")));
    assert_eq!([0, 1, 2, 3].map(|index| max_difference(&exact[index], &lossy[index])), [0; 4]);
}

#[test]
fn webp_pages_are_exact_unless_the_atlas_is_lossy_and_replace_an_earlier_export() {
    let project = Project::new();
    project.png("a.png", &figure()).png("b.png", &solid(4, 4, RED));
    let dir = project.scratch("out");
    let export = |settings: &str, image: PageImage| {
        let mut style = Style::from(Format::Pixi);
        style.image = image;
        let files = deckle::tools::export(&project.config(settings).build(), &*dir, "art", style).unwrap();
        assert_eq!(std::fs::read_dir(&dir).unwrap().count(), 2);
        let page = files.iter().find(|file| !file.ends_with("art.json")).unwrap();
        assert!(
            std::fs::read_to_string(dir.join("art.json"))
                .unwrap()
                .contains(page.file_name().unwrap().to_str().unwrap())
        );
        (image::open(page).unwrap().into_rgba8(), page.metadata().unwrap().len())
    };
    let [png, exact] = [PageImage::Png, PageImage::Webp].map(|image| export("", image));
    let lossy = export(LOSSY, PageImage::Webp);
    assert!(
        exact.0 == png.0 && exact.1 < png.1 && lossy.1 * 2 < exact.1,
        "{} {} {}",
        png.1,
        exact.1,
        lossy.1
    );
    assert!(psnr(&visible(&lossy.0), &visible(&png.0)) > 34.0);
    export("", PageImage::Png);
}
