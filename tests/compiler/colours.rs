//! Bitmaps that state a colour space, lack pixels, or come under another name.

use std::borrow::Cow;

use deckle_runtime::Sequence;
use deckle_tests::Project;
use deckle_tests::pictures::{encode, max_difference, noise, solid};
use deckle_tests::svg::{BLUE, svg};
use image::codecs::jpeg::JpegEncoder;
use image::codecs::webp::WebPEncoder;
use image::{DynamicImage, ExtendedColorType, ImageEncoder, ImageFormat, RgbaImage};
use moxcms::{ColorProfile, DataColorSpace, LutDataType, LutStore, LutType, LutWarehouse, Matrix3d};

use crate::{RED, assert_says, names};

/// The red of sRGB, as Display P3 writes it.
const STORED: [u8; 4] = [234, 51, 35, 255];

const SRGB_PRIMARIES: [u32; 8] = [31270, 32900, 64000, 33000, 30000, 60000, 15000, 6000];
const P3_PRIMARIES: [u32; 8] = [31270, 32900, 68000, 32000, 26500, 69000, 15000, 6000];

fn words(numbers: &[u32]) -> Vec<u8> {
    numbers.iter().flat_map(|number| number.to_be_bytes()).collect()
}

fn png(picture: impl Into<DynamicImage>, icc: Option<ColorProfile>, chunks: &[(&[u8; 4], &[u8])]) -> Vec<u8> {
    let (picture, mut bytes) = (picture.into(), Vec::new());
    let mut info = png::Info::with_size(picture.width(), picture.height());
    info.color_type =
        if picture.color().has_color() { png::ColorType::Rgba } else { png::ColorType::Grayscale };
    info.icc_profile = icc.map(|profile| Cow::Owned(profile.encode().unwrap()));
    let mut writer = png::Encoder::with_info(&mut bytes, info).unwrap().write_header().unwrap();
    chunks.iter().for_each(|&(name, data)| writer.write_chunk(png::chunk::ChunkType(*name), data).unwrap());
    writer.write_image_data(picture.as_bytes()).unwrap();
    drop(writer);
    bytes
}

fn tagged(mut encoder: impl ImageEncoder, profile: ColorProfile) {
    encoder.set_icc_profile(profile.encode().unwrap()).unwrap();
    encoder.write_image(&STORED[..3].repeat(64), 8, 8, ExtendedColorType::Rgb8).unwrap();
}

#[track_caller]
fn sprite(file: &str, bytes: impl AsRef<[u8]>) -> RgbaImage {
    let project = Project::new();
    project.file(file, bytes).build();
    project.picture("a", 0)
}

/// The right values are Chromium's.
#[test]
fn a_stated_colour_space_is_converted() {
    let square = || solid(8, 8, STORED);
    let (mut jpeg, mut webp) = (Vec::new(), Vec::new());
    tagged(JpegEncoder::new_with_quality(&mut jpeg, 100), ColorProfile::new_adobe_rgb());
    tagged(WebPEncoder::new_lossless(&mut webp), ColorProfile::new_display_p3());
    let grey = DynamicImage::from(solid(8, 8, [128, 128, 128, 255])).into_luma8();
    let cases = [
        (png(square(), Some(ColorProfile::new_display_p3()), &[]), RED),
        (png(solid(8, 8, [234, 51, 35, 90]), Some(ColorProfile::new_display_p3()), &[]), [255, 0, 0, 90]),
        (png(square(), Some(ColorProfile::new_adobe_rgb()), &[(b"cICP", &[12, 13, 0, 1])]), RED),
        (png(square(), None, &[(b"gAMA", &words(&[100_000]))]), [246, 124, 104, 255]),
        (png(square(), None, &[(b"gAMA", &words(&[45455])), (b"cHRM", &words(&P3_PRIMARIES))]), RED),
        (png(grey, Some(ColorProfile::new_gray_with_gamma(1.0)), &[]), [188, 188, 188, 255]),
        (png(solid(8, 8, [200, 90, 40, 255]), None, &[(b"cICP", &[9, 14, 0, 1])]), [241, 42, 0, 255]),
        (jpeg, [255, 48, 29, 255]),
        (webp, RED),
    ];
    for (index, (bytes, right)) in cases.into_iter().enumerate() {
        let picture = sprite("a.png", &bytes);
        assert!(max_difference(&picture, &solid(8, 8, right)) <= 2, "{index}: {:?}", picture[(0, 0)]);
        let project = Project::new();
        project.file("b.png", bytes).file("a.svg", svg(8, 8, "<image href='b.png'/>")).build();
        assert!(max_difference(&project.picture("a", 0), &picture) <= 1, "{index}, linked");
    }
}

#[test]
fn srgb_and_what_stands_for_it_stay_exact() {
    let (picture, gamma, primaries) = (noise(32, 32, 1), words(&[45455]), words(&SRGB_PRIMARIES));
    let files = [
        png(picture.clone(), Some(ColorProfile::new_srgb()), &[]),
        png(picture.clone(), None, &[(b"cICP", &[1, 13, 0, 1])]),
        png(picture.clone(), None, &[(b"sRGB", &[0]), (b"gAMA", &words(&[100_000]))]),
        png(picture.clone(), None, &[(b"gAMA", &gamma)]),
        png(picture.clone(), None, &[(b"gAMA", &words(&[45000]))]),
        png(picture.clone(), None, &[(b"gAMA", &gamma), (b"cHRM", &primaries)]),
        png(picture.clone(), None, &[(b"iCCP", b"broken\0\0profile")]),
    ];
    for (index, bytes) in files.iter().enumerate() {
        assert!(sprite("a.png", bytes) == picture, "{index}");
    }
}

#[test]
fn a_high_dynamic_range_is_refused() {
    let bytes = png(solid(1, 1, RED), None, &[(b"cICP", &[9, 16, 0, 1])]);
    assert_says(
        &Project::new().file("a.png", bytes).faults(),
        &["a.png", "dynamic range", "export it in sRGB"],
    );
}

#[test]
fn raw_sprites_and_masks_keep_their_samples() {
    // As linear light, this is more than half light.
    let dark = [100, 100, 100, 255];
    let linear = png(solid(8, 8, dark), None, &[(b"gAMA", &words(&[100_000]))]);
    let project = Project::new();
    project.file("a.png", &linear).file("mud.png", &linear);
    let report =
        project.config("[[sprites]]\nfiles = 'a.png'\nraw = true\n[[materials]]\nfiles = 'mud.png'").report();
    assert_eq!(project.picture("a", 0), solid(8, 8, dark));
    assert!(report.notes.iter().any(|note| note.file == "mud.png"), "the mask is blank: {:?}", report.notes);
}

/// A JPEG of one block whose scans each send these coefficients. Every sample is 128, but for those of
/// the first component, which are 255.
fn tiny_jpeg(components: u8, scans: &[[u8; 2]], icc: &[u8]) -> Vec<u8> {
    let segment =
        |marker: u8, data: &[u8]| [&[0xff, marker], &(data.len() as u16 + 2).to_be_bytes(), data].concat();
    let each = |rest: &[u8]| (1..=components).flat_map(|id| [&[id], rest].concat()).collect::<Vec<_>>();
    let kind = if scans.len() > 1 { 0xc2 } else { 0xc0 };
    let mut file = vec![0xff, 0xd8];
    file.extend(segment(0xe2, &[b"ICC_PROFILE\0\x01\x01", icc].concat()));
    file.extend(segment(0xdb, &[&[0, 8][..], &[1; 63]].concat()));
    file.extend(segment(kind, &[&[8, 0, 8, 0, 8, components][..], &each(&[0x11, 0])].concat()));
    // The code `00` is no difference and `01` one of seven bits; then `0` ends a block.
    file.extend(segment(0xc4, &[&[0, 0, 2][..], &[0; 14], &[0, 7], &[0x10, 1], &[0; 15], &[0]].concat()));
    for &[first, last] in scans {
        file.extend(segment(0xda, &[&[components][..], &each(&[0]), &[first, last, 0]].concat()));
        file.extend(if first == 0 { &[0x7f, 0x80, 0x1f][..] } else { &[0x7f] });
    }
    [file, vec![0xff, 0xd9]].concat()
}

#[test]
fn inks_go_through_their_profile() {
    // A press on which paper is white, and cyan alone darkens it to black.
    let lab = |corner: usize| [if corner < 8 { 0xff00 } else { 0 }, 0x8000, 0x8000];
    let mut press = ColorProfile::new_lab();
    (press.color_space, press.pcs) = (DataColorSpace::Cmyk, DataColorSpace::Lab);
    press.lut_a_to_b_perceptual = Some(LutWarehouse::Lut(LutDataType {
        num_input_channels: 4,
        num_output_channels: 3,
        num_clut_grid_points: 2,
        matrix: Matrix3d::IDENTITY,
        num_input_table_entries: 2,
        num_output_table_entries: 2,
        input_table: LutStore::Store16([0, 0xffff].repeat(4)),
        clut_table: LutStore::Store16((0..16).flat_map(lab).collect()),
        output_table: LutStore::Store16([0, 0xffff].repeat(3)),
        lut_type: LutType::Lut16,
    }));
    let printed = sprite("a.jpg", tiny_jpeg(4, &[[0, 63]], &press.encode().unwrap()));
    assert!(max_difference(&printed, &solid(8, 8, [255; 4])) <= 3, "{:?}", printed[(0, 0)]);
    assert_eq!(sprite("a.jpg", tiny_jpeg(4, &[[0, 63]], &[]))[(0, 0)].0, [128, 64, 64, 255]);
}

#[test]
fn a_file_that_is_cut_anywhere_is_whole_or_an_error() {
    let picture = DynamicImage::from(noise(24, 24, 1)).into_rgb8();
    for format in [ImageFormat::Jpeg, ImageFormat::Png, ImageFormat::WebP, ImageFormat::Gif] {
        let bytes = encode(picture.clone(), format);
        let project = Project::new();
        project.file("a.svg", svg(24, 24, "<image href='b'/>")).file("b", &bytes).build();
        let whole = project.picture("a", 0);
        for lost in (1..24).chain((24..bytes.len()).step_by(199)) {
            match project.file("b", &bytes[..bytes.len() - lost]).builder().run() {
                Ok(_) => assert!(project.picture("a", 0) == whole, "{format:?} less {lost} bytes"),
                Err(faults) => assert_says(&faults.to_string(), &["b: is not a readable"]),
            }
        }
    }
}

#[test]
fn a_jpeg_needs_its_pixels_and_not_its_end_marker() {
    let bytes = encode(DynamicImage::from(noise(32, 32, 1)).into_rgb8(), ImageFormat::Jpeg);
    let (unended, half) = (&bytes[..bytes.len() - 2], &bytes[..bytes.len() * 2 / 3]);
    assert!(sprite("a.jpg", unended) == sprite("a.jpg", &bytes));
    assert!(
        sprite("a.jpg", [&bytes[..20], &[0; 9], &bytes[20..], b"trailer"].concat())
            == sprite("a.jpg", &bytes)
    );

    let progressive = tiny_jpeg(1, &[[0, 0], [1, 63]], &[]);
    assert_eq!(sprite("a.jpg", &progressive[..progressive.len() - 2]), solid(8, 8, [255; 4]));
    let embedded: String = half.iter().map(|byte| format!("%{byte:02x}")).collect();
    let project = Project::new();
    project.file("cut.jpg", half).file("ended.jpg", [half, &[0xff, 0xd9]].concat());
    project.file("blur.jpg", &progressive[..progressive.len() - 13]);
    project.file("holder.svg", svg(8, 8, &format!("<image href='data:image/jpeg,{embedded}'/>")));
    let faults = project.faults();
    assert_says(&faults, &["cut.jpg", "ended.jpg", "blur.jpg", "holder.svg", "embeds a picture"]);
    assert_eq!(faults.matches("pixels are missing").count(), 4, "{faults}");
}

#[test]
fn an_animated_png_is_its_first_frame() {
    let mut bytes = Vec::new();
    let mut encoder = png::Encoder::new(&mut bytes, 4, 4);
    encoder.set_color(png::ColorType::Rgba);
    encoder.set_animated(2, 0).unwrap();
    encoder.set_sep_def_img(true).unwrap();
    let mut writer = encoder.write_header().unwrap();
    [[9; 4], RED, BLUE].into_iter().for_each(|colour| writer.write_image_data(&solid(4, 4, colour)).unwrap());
    drop(writer);
    assert_eq!(sprite("a.png", bytes), solid(4, 4, RED));
}

#[test]
fn a_jfif_file_is_a_sprite_under_a_name_that_nothing_else_has() {
    let jfif = encode(DynamicImage::from(solid(8, 8, BLUE)).into_rgb8(), ImageFormat::Jpeg);
    let project = Project::new();
    for name in ["both", "own", "run_1", "run_2", "walk_3", "walk-1", "walk-2"] {
        project.file(&format!("{name}.jfif"), &jfif);
    }
    for name in ["both", "walk_1", "walk_2"] {
        project.png(&format!("{name}.png"), &solid(8, 8, RED));
    }
    let blob = project.build();
    assert_eq!(
        names(&blob),
        ["both", "own", "run_1", "run_2", "walk-1", "walk-2", "walk_1", "walk_2", "walk_3"]
    );
    assert_eq!(project.picture("both", 0), solid(8, 8, RED));
    let sequences = blob.iter::<Sequence>().map(Result::unwrap).map(|found| (found.name, found.frames.len()));
    assert_eq!(sequences.collect::<Vec<_>>(), [("run", 2), ("walk", 2)]);
    project.remove("both.png").rebuild_equals_clean();
    assert!(max_difference(&project.picture("both", 0), &solid(8, 8, BLUE)) <= 2);
}
