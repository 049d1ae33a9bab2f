//! GIF, animated PNG and WebP, BMP and TGA, and the names that they leave to others.

use deckle_runtime::Sequence;
use deckle_tests::Project;
use deckle_tests::pictures::{animated_webp, encode, noise, solid, visible};
use deckle_tests::svg::{BLUE, CLEAR, GREEN};
use image::{ImageFormat, RgbaImage};

use crate::command::deckle;
use crate::{RED, assert_says, names, played};

/// Two pixels wide. Each frame is a red, green or blue pixel, at its place and for its hundredths of a second.
pub fn gif(repeat: Option<gif::Repeat>, frames: &[(u8, u16, u16)]) -> Vec<u8> {
    let mut encoder = gif::Encoder::new(Vec::new(), 2, 1, &[255, 0, 0, 0, 255, 0, 0, 0, 255]).unwrap();
    repeat.into_iter().for_each(|repeat| encoder.set_repeat(repeat).unwrap());
    for &(colour, left, delay) in frames {
        let frame = gif::Frame::from_indexed_pixels(1, 1, [colour], None);
        encoder.write_frame(&gif::Frame { left, delay, ..frame }).unwrap();
    }
    encoder.into_inner().unwrap()
}

fn pixels(project: &Project, name: &str) -> Vec<[u8; 4]> {
    project.picture(name, 0).pixels().map(|pixel| pixel.0).collect()
}

#[test]
fn a_gif_has_its_own_timing() {
    let (project, frames) = (Project::new(), [(0, 0, 5), (1, 1, 1), (2, 0, 25)]);
    let whole = gif(Some(gif::Repeat::Infinite), &frames);
    project.file("a.gif", &whole[..whole.len() - 1]).file("once.GIF", gif(None, &frames[..2]));
    project.file("twice.gif", gif(Some(gif::Repeat::Finite(1)), &frames[..2]));
    project.file("ever.gif", gif(Some(gif::Repeat::Finite(u16::MAX)), &frames[..2]));
    let blob = project.file("still.gif", gif(None, &frames[..1])).build();
    assert_eq!(played(&blob, "a"), "a/0 a/1 a/2; [50.0, 100.0, 250.0]; loop");
    assert_eq!(played(&blob, "once"), "once/0 once/1; [50.0, 100.0]; once");
    assert_eq!(played(&blob, "twice"), "twice/0 twice/1 twice/0 twice/1; [50.0, 100.0, 50.0, 100.0]; once");
    assert_eq!(played(&blob, "ever"), "ever/0 ever/1; [50.0, 100.0]; loop");
    assert_eq!(
        ["a", "a/1", "a/2"].map(|name| pixels(&project, name)),
        [[RED, CLEAR], [RED, GREEN], [BLUE, GREEN]]
    );
    assert!(names(&blob).contains(&"still") && !names(&blob).contains(&"still/0"));

    let [a, once] = ["a", "once"].map(|name| blob.require::<Sequence>(name).unwrap());
    assert_eq!([0.049, 0.051, 0.151, 0.401, -0.01].map(|time| a.index_at(time).unwrap()), [0, 1, 2, 0, 2]);
    assert_eq!([-1.0, 0.06, 9.0].map(|time| once.index_at(time).unwrap()), [0, 1, 1]);

    assert_eq!(deckle(&project, "export art.deckle -o out --format phaser").0, 0);
    let exported = std::fs::read(project.scratch("out/art.anims.json")).unwrap();
    let exported: serde_json::Value = serde_json::from_slice(&exported).unwrap();
    let a = exported["anims"].as_array().unwrap().iter().find(|it| it["key"] == "a").unwrap();
    assert_eq!([0, 1, 2].map(|frame| a["frames"][frame]["duration"].as_f64().unwrap()), [50.0, 100.0, 250.0]);
}

fn apng() -> Vec<u8> {
    use png::DisposeOp::{Background, None, Previous};
    let mut bytes = Vec::new();
    let mut encoder = png::Encoder::new(&mut bytes, 2, 1);
    encoder.set_color(png::ColorType::Rgba);
    encoder.set_animated(4, 1).unwrap();
    let mut writer = encoder.write_header().unwrap();
    writer.set_frame_delay(1, 8).unwrap();
    writer.write_image_data(&[RED, RED].concat()).unwrap();
    writer.set_frame_dimension(1, 1).unwrap();
    writer.set_blend_op(png::BlendOp::Over).unwrap();
    for (left, colour, dispose) in [(0, GREEN, Background), (1, BLUE, Previous), (1, CLEAR, None)] {
        writer.set_frame_position(left, 0).unwrap();
        writer.set_dispose_op(dispose).unwrap();
        writer.set_frame_delay(4, 0).unwrap();
        writer.write_image_data(&colour).unwrap();
    }
    drop(writer);
    bytes
}

#[test]
fn an_animated_png_or_webp_is_its_first_frame_and_an_animation() {
    let project = Project::new();
    project
        .file("coin.png", apng())
        .file("gem.apng", apng())
        .file("fire.webp", animated_webp([2, 1], &[(RED, 70), (BLUE, 30)]));
    let blob = project.build();
    assert_eq!(played(&blob, "coin"), "coin/0 coin/1 coin/2 coin/3; [125.0, 40.0, 40.0, 40.0]; once");
    assert_eq!(played(&blob, "fire"), "fire/0 fire/1; [70.0, 30.0]; loop");
    assert_eq!(
        ["coin", "coin/1", "coin/2", "gem/3", "fire", "fire/1"].map(|name| pixels(&project, name)),
        [[RED, RED], [GREEN, RED], [CLEAR, BLUE], [CLEAR, RED], [RED, RED], [BLUE, BLUE]]
    );
    let report = project.rebuild_equals_clean();
    assert_eq!(report.reused, report.jobs);
    project.config("[[sprites]]\nfiles = 'coin.png'\nanimations = { spin = { frames = [2, 0] } }");
    assert_eq!(played(&project.build(), "coin/spin"), "coin/2 coin/1 coin/0; [40.0, 40.0, 125.0]; loop");
}

#[test]
fn bmp_and_tga_are_sprites_and_sheets() {
    let (project, art) = (Project::new(), noise(6, 4, 3));
    project
        .file("a.bmp", encode(art.clone(), ImageFormat::Bmp))
        .file("b.TGA", encode(art.clone(), ImageFormat::Tga));
    project.file("tiles.bmp", encode(art.clone(), ImageFormat::Bmp));
    let blob = project.config("[[sprites]]\nfiles = 'tiles.bmp'\ngrid = [3, 4]").build();
    assert_eq!(names(&blob), ["a", "b", "tiles/0", "tiles/1"]);
    assert_eq!(["a", "b"].map(|name| project.picture(name, 0)), [visible(&art), visible(&art)]);
    assert_eq!(played(&blob, "tiles"), "tiles/0 tiles/1; []; loop");
}

#[test]
fn names_that_other_files_give_keep_their_meaning() {
    let (project, dot): (_, RgbaImage) = (Project::new(), solid(1, 1, BLUE));
    let moving = gif(Some(gif::Repeat::Infinite), &[(0, 0, 5), (1, 1, 5)]);
    for name in ["a", "b_1", "b_2", "c/0"] {
        project.png(&format!("{name}.png"), &dot);
    }
    for name in ["a", "b", "c", "d"] {
        project.file(&format!("{name}.gif"), &moving);
    }
    for name in ["d.bmp", "d_1.bmp", "d_2.bmp", "e.bmp"] {
        project.file(name, encode(dot.clone(), ImageFormat::Bmp));
    }
    let blob = project.file("e.tga", encode(solid(1, 1, RED), ImageFormat::Tga)).build();
    assert_eq!(["a", "c/0", "e"].map(|name| pixels(&project, name)), [[BLUE]; 3]);
    assert_eq!(["c.gif/0", "d"].map(|name| pixels(&project, name)), [[RED, CLEAR]; 2]);
    assert_eq!(blob.count::<Sequence>(), 4);
    assert_eq!(
        ["a", "b", "c", "d"].map(|name| played(&blob, name).split(';').next().unwrap().to_owned()),
        ["a/0 a/1", "b_1 b_2", "c.gif/0 c/1", "d/0 d/1"]
    );
    project.remove("c/0.png").remove("b_2.png").rebuild_equals_clean();
    assert_eq!(played(&project.blob(), "b"), "b/0 b/1; [50.0, 50.0]; loop");
}

#[test]
fn a_file_that_cannot_be_read_is_named_and_stops_only_a_strict_build() {
    let (project, whole) = (Project::new(), apng());
    project
        .file("cut.gif", &gif(None, &[(0, 0, 5)])[..30])
        .file("empty.tga", "")
        .file("text.bmp", "BM is short");
    project.file("half.png", &whole[..whole.len() - 30]).file("long.gif", gif(None, &[(0, 0, 5); 65_537]));
    let notes = format!("{:#}", project.report().notes_text());
    assert_says(
        &notes,
        &["cut.gif", "empty.tga", "text.bmp", "half.png", "more than 65536 frames", "left out"],
    );
    assert_eq!(names(&project.blob()), ["half"]);
    assert!(project.builder().strict(true).run().is_err());
    assert_says(
        &project.config("[[sprites]]\nfiles = 'cut.gif'\ngrid = 1").faults(),
        &["cut.gif: is not a readable"],
    );
}
