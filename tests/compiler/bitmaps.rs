//! Every kind of bitmap comes back as an image viewer shows it.

use deckle_tests::Project;
use deckle_tests::pictures::{encode, max_difference, noise, solid, visible};
use image::codecs::jpeg::JpegEncoder;
use image::{DynamicImage, ImageEncoder, ImageFormat, Rgb, RgbImage, Rgba, RgbaImage, imageops};
use png::{BitDepth, ColorType};

use crate::{RED, assert_says, names};

/// A PNG of one row, from its samples as the file stores them.
fn png_row(
    width: u32,
    colour: ColorType,
    depth: BitDepth,
    row: &[u8],
    palette: &[u8],
    clear: &[u8],
) -> Vec<u8> {
    let mut bytes = Vec::new();
    let mut encoder = png::Encoder::new(&mut bytes, width, 1);
    encoder.set_color(colour);
    encoder.set_depth(depth);
    if !palette.is_empty() {
        encoder.set_palette(palette);
    }
    if !clear.is_empty() {
        encoder.set_trns(clear);
    }
    encoder.write_header().unwrap().write_image_data(row).unwrap();
    bytes
}

#[test]
fn every_png_colour_type_and_depth() {
    use BitDepth::{Eight, Four, One, Sixteen, Two};
    use ColorType::{Grayscale, GrayscaleAlpha, Indexed, Rgb, Rgba};
    let grey = |value| [value, value, value, 255];
    let palette = [10, 20, 30, 200, 100, 50];
    let indexed = [[10, 20, 30, 77], [200, 100, 50, 255]];
    let cases = [
        (png_row(2, Grayscale, One, &[0b0100_0000], &[], &[]), [grey(0), grey(255)]),
        (png_row(2, Grayscale, Two, &[0b0110_0000], &[], &[]), [grey(85), grey(170)]),
        (png_row(2, Grayscale, Four, &[0x1e], &[], &[]), [grey(17), grey(238)]),
        (png_row(2, Grayscale, Eight, &[7, 9], &[], &[0, 7]), [[0; 4], grey(9)]),
        (png_row(2, Grayscale, Sixteen, &[0x80, 0x80, 0xff, 0xff], &[], &[]), [grey(128), grey(255)]),
        (png_row(2, GrayscaleAlpha, Eight, &[5, 6, 7, 8], &[], &[]), [[5, 5, 5, 6], [7, 7, 7, 8]]),
        (
            png_row(2, GrayscaleAlpha, Sixteen, &[5, 5, 6, 6, 7, 7, 8, 8], &[], &[]),
            [[5, 5, 5, 6], [7, 7, 7, 8]],
        ),
        (png_row(2, Indexed, One, &[0b0100_0000], &palette, &[77]), indexed),
        (png_row(2, Indexed, Two, &[0b0001_0000], &palette, &[77]), indexed),
        (png_row(2, Indexed, Four, &[0x01], &palette, &[77]), indexed),
        (png_row(2, Indexed, Eight, &[0, 1], &palette, &[77]), indexed),
        (png_row(2, Rgb, Eight, &[1, 2, 3, 4, 5, 6], &[], &[0, 4, 0, 5, 0, 6]), [[1, 2, 3, 255], [0; 4]]),
        (
            png_row(2, Rgb, Sixteen, &[1, 1, 2, 2, 3, 3, 4, 4, 5, 5, 6, 6], &[], &[]),
            [[1, 2, 3, 255], [4, 5, 6, 255]],
        ),
        (png_row(2, Rgba, Eight, &[200, 2, 3, 1, 5, 6, 7, 8], &[], &[]), [[200, 2, 3, 1], [5, 6, 7, 8]]),
        (
            png_row(2, Rgba, Sixteen, &[1, 1, 2, 2, 3, 3, 4, 4, 5, 5, 6, 6, 7, 7, 8, 8], &[], &[]),
            [[1, 2, 3, 4], [5, 6, 7, 8]],
        ),
    ];
    let project = Project::new();
    for (index, (bytes, _)) in cases.iter().enumerate() {
        project.file(&format!("{index}.png"), bytes);
    }
    project.build();
    for (index, (_, pixels)) in cases.iter().enumerate() {
        assert_eq!(project.picture(&index.to_string(), 0).as_raw(), pixels.as_flattened(), "case {index}");
    }
}

#[test]
fn formats_go_by_content_and_extensions_by_any_case() {
    let picture = noise(9, 7, 1);
    let flat = DynamicImage::from(solid(16, 16, [200, 90, 40, 255])).into_rgb8();
    let project = Project::new();
    project.file("a.PNG", encode(picture.clone(), ImageFormat::Png));
    project.file("b.WebP", encode(picture.clone(), ImageFormat::WebP));
    project.file("c.JPEG", encode(flat, ImageFormat::Jpeg));
    project.file("d.jpg", encode(picture.clone(), ImageFormat::Png));
    assert_eq!(names(&project.build()), ["a", "b", "c", "d"]);
    for name in ["a", "b", "d"] {
        assert_eq!(project.picture(name, 0), picture);
    }
    assert!(max_difference(&project.picture("c", 0), &solid(16, 16, [200, 90, 40, 255])) <= 2);
}

#[test]
fn all_eight_exif_orientations_come_out_upright() {
    let upright =
        RgbImage::from_fn(32, 16, |x, y| Rgb([if x < 16 { 255 } else { 0 }, if y < 8 { 255 } else { 0 }, 0]));
    let stored = [
        upright.clone(),
        imageops::flip_horizontal(&upright),
        imageops::rotate180(&upright),
        imageops::flip_vertical(&upright),
        imageops::flip_horizontal(&imageops::rotate90(&upright)),
        imageops::rotate270(&upright),
        imageops::flip_vertical(&imageops::rotate90(&upright)),
        imageops::rotate90(&upright),
    ];
    let project = Project::new();
    for (orientation, picture) in (1u8..).zip(&stored) {
        let exif =
            [&b"MM\0*\0\0\0\x08\0\x01\x01\x12\0\x03\0\0\0\x01\0"[..], &[orientation], &[0; 6]].concat();
        let mut bytes = Vec::new();
        let mut encoder = JpegEncoder::new_with_quality(&mut bytes, 100);
        encoder.set_exif_metadata(exif).unwrap();
        encoder.encode_image(picture).unwrap();
        project.file(&format!("{orientation}.jpg"), bytes);
    }
    project.build();
    let upright = DynamicImage::from(upright).into_rgba8();
    for orientation in 1..=8 {
        assert!(
            max_difference(&project.picture(&orientation.to_string(), 0), &upright) <= 4,
            "{orientation}"
        );
    }
}

#[test]
fn extract_equals_source_for_random_pictures_and_pages() {
    for seed in 0..6 {
        let mut rng = fastrand::Rng::with_seed(seed);
        let project = Project::new();
        project.config(&format!("[atlas]\npage = {}\npadding = {}", rng.u32(16..90), rng.u32(0..6)));
        let pictures: Vec<RgbaImage> = (0..25)
            .map(|_| {
                let margins: [u32; 4] = std::array::from_fn(|_| rng.u32(0..6));
                let (width, height) = (rng.u32(1..100), rng.u32(1..100));
                RgbaImage::from_fn(width, height, |x, y| {
                    let inside = x >= margins[0]
                        && y >= margins[1]
                        && x + margins[2] < width
                        && y + margins[3] < height;
                    Rgba([rng.u8(..), rng.u8(..), rng.u8(..), if inside { rng.u8(..) } else { 0 }])
                })
            })
            .collect();
        for (index, picture) in pictures.iter().enumerate() {
            project.png(&format!("set/p{index}.png"), picture);
        }
        let out = project.scratch("out");
        assert_eq!(deckle::tools::extract(&project.build(), &[""; 0], &out, 0).unwrap(), 25);
        for (index, picture) in pictures.iter().enumerate() {
            let extracted = image::open(out.join(format!("set/p{index}.png"))).unwrap().into_rgba8();
            assert!(extracted == visible(picture), "seed {seed}, picture {index}");
        }
    }
}

#[test]
fn a_giant_is_refused_by_name_from_its_header() {
    let mut bytes = Vec::new();
    let mut writer = png::Encoder::new(&mut bytes, 100_000, 100_000).write_header().unwrap();
    writer.write_chunk(png::chunk::IDAT, &[0x78, 0x9c]).unwrap();
    drop(writer);
    assert_says(
        &Project::new().file("giant.png", bytes).faults(),
        &["giant.png", "100000 by 100000", "16384"],
    );
}

#[test]
fn every_broken_file_is_named_and_the_last_blob_stays() {
    let project = Project::new();
    let before = project.png("good.png", &solid(4, 4, RED)).build();
    let whole = encode(noise(40, 40, 1), ImageFormat::Png);
    project.file("cut.png", &whole[..whole.len() / 2]).file("empty.jpg", "").file("open.svg", "<svg");
    project.file("lfs.png", "version https://git-lfs.github.com/spec/v1\n");
    assert_says(&project.faults(), &["cut.png", "empty.jpg", "open.svg", "git lfs pull"]);
    assert!(project.blob().as_bytes() == before.as_bytes());
    assert_eq!(std::fs::read_dir(project.scratch("")).unwrap().count(), 2, "no litter");
}
