//! `format_2.blob` has what format 1 lacks: each codec, a card in layers, and live text. Every release reads the same
//! from it, and from no cut or flipped copy of it or of `format_1.blob` anything else.

use std::path::PathBuf;

use deckle_runtime::format::{Chunk, Image, Layout, PIXELS, Record, Stack};
use deckle_runtime::pixels::Decoder;
use deckle_runtime::{Blob, Card, Font, Result, Sprite};
use deckle_tests::craft::Craft;
use deckle_tests::pictures::{painting, psnr};
use deckle_tests::svg::svg;
use deckle_tests::{Project, miniature};
use image::RgbaImage;

fn file(version: u32) -> PathBuf {
    miniature().with_file_name(format!("compiler/format_{version}.blob"))
}

/// What the picture `exact` is.
fn ramp() -> RgbaImage {
    RgbaImage::from_fn(12, 10, |x, y| {
        image::Rgba([x * 9 + y, x * 7 + y * 3, x + y * 11, 255 - x].map(|value| value as u8))
    })
}

pub fn project() -> Project {
    let project = Project::new();
    let body = "<rect width='40' height='32' fill='navy'/><image href='art.png' x='4' y='2'/>
        <rect x='2' y='28' width='9' height='3' fill='{{colour}}' fill-opacity='.5'/>";
    project.file("frame.svg", svg(40, 32, body)).file("t.csv", "id,colour\na,red\nb,lime");
    project.png("art.png", &painting(36, 26, 1)).png("exact.png", &ramp());
    project.config("[[cards]]\ntable = 't.csv'\ntemplate = 'frame.svg'\ntiers = 1\ncompression = 'lossy'");
    project
}

#[test]
#[ignore = "this is how the file was made; once the format is released, it never is again"]
fn make_the_blob() {
    let (project, settings) =
        (project(), "[[cards]]\ntable = 'u.csv'\ntemplate = 'live.svg'\ntiers = 1\nstream = false");
    let text = "<text x='2' y='7' font-size='6' fill='red' data-fit='9' data-live='' data-characters='V'>{{n}}</text>";
    project.file("live.svg", svg(12, 8, text)).file("u.csv", "id,n\na,A");
    let before = std::fs::read_to_string(project.dir().join("deckle.toml")).unwrap();
    std::fs::write(file(2), project.config(&format!("{before}\n{settings}")).build().as_bytes()).unwrap();
}

/// Each sprite's record and pixels.
pub fn read(blob: &Blob, id: u32) -> Result<(String, Vec<Vec<u8>>)> {
    let sprite: Sprite = blob.get(id)?;
    let tiers = sprite.tiers.iter().chain(&sprite.stand_in).map(|tier| Decoder::default().tier(blob, tier));
    Ok((format!("{sprite:?}"), tiers.collect::<Result<_>>()?))
}

#[test]
fn it_has_each_codec_and_gives_its_pictures() {
    let blob = Blob::open(file(2)).unwrap();
    assert!(deckle::tools::verify(&blob).is_empty());
    let needs =
        blob.header().sections.iter().map(|section| &section.tag).filter(|tag| tag[0].is_ascii_lowercase());
    assert_eq!(needs.collect::<Vec<_>>(), [b"grad", b"jpeg", b"pale", b"stak"]);
    assert_eq!([blob.count::<Card>(), blob.count::<Stack>(), blob.count::<Image>()], [3, 3, 9]);
    let id = |name| blob.id_of::<Sprite>(name).unwrap().unwrap();

    assert_eq!(read(&blob, id("exact")).unwrap().1[0], ramp().into_raw());
    let card = RgbaImage::from_raw(40, 32, read(&blob, id("t/b")).unwrap().1.remove(0)).unwrap();
    assert_eq!([card[(0, 0)].0, card[(5, 29)].0], [[0, 0, 128, 255], [0, 128, 64, 255]]);
    assert!(psnr(&image::imageops::crop_imm(&card, 4, 2, 36, 26).to_image(), &painting(36, 26, 1)) > 36.0);

    let live = blob.require::<Card>("u/a").unwrap().live.remove(0);
    assert_eq!((&*live.parts, live.width, live.color), (&[("n", "A")][..], Some(9.0), [255, 0, 0, 255]));
    let font: Font = blob.require(live.font).unwrap();
    assert_eq!(font.glyphs.iter().map(|glyph| glyph.character).collect::<String>(), "\0 AV");
    assert!(font.size == 6.0 && font.kerning.contains(&([2, 3], -262)), "{font:?}");
}

#[test]
fn every_cut_and_flipped_byte_of_both_formats_is_an_error_or_harmless() {
    for version in [1, 2] {
        let bytes = std::fs::read(file(version)).unwrap();
        let sound = Blob::from_bytes(bytes.clone()).unwrap();
        let count = sound.count::<Sprite>();
        let expected: Vec<_> = (0..count).map(|id| read(&sound, id).unwrap()).collect();
        for at in 0..bytes.len() {
            assert!(Blob::from_bytes(bytes[..at].to_vec()).is_err(), "format {version}, cut at {at}");
            let mut flipped = bytes.clone();
            flipped[at] ^= 1 << (at % 8);
            let Ok(blob) = Blob::from_bytes(flipped) else { continue };
            assert!(blob.verify().is_err(), "format {version}, byte {at}");
            let id = at as u32 % count;
            assert!(
                read(&blob, id).is_err() || read(&blob, id).unwrap() == expected[id as usize],
                "byte {at}"
            );
        }
    }
}

/// `DECKLE_ROUNDS` makes it a longer run.
#[test]
fn nonsense_under_good_checksums_never_panics() {
    let (sound, mut rng) = (Blob::open(file(2)).unwrap(), fastrand::Rng::with_seed(1));
    let parts = Craft::of(&sound);
    let mut refused = 0;
    for _ in 0..std::env::var("DECKLE_ROUNDS").map_or(600, |rounds| rounds.parse().unwrap()) {
        let (mut craft, tag) = (parts.clone(), [PIXELS, PIXELS, Image::TAG, Stack::TAG][rng.usize(..4)]);
        let id = rng.usize(..parts.tables[if tag == PIXELS { &Chunk::TAG } else { &tag }].len());
        let mut bytes = match tag {
            PIXELS => deckle_runtime::stored::decompress(&mut Decoder::default(), &sound, id as u32)
                .unwrap()
                .to_vec(),
            _ => parts.tables[&tag][id].clone(),
        };
        for _ in 0..rng.u8(1..5) {
            let at = rng.usize(..bytes.len());
            match rng.u8(..8) {
                0 => bytes.truncate(at + 1),
                1 => bytes.insert(at, rng.u8(..)),
                kind => bytes[at] = [rng.u8(..), rng.u8(..5), 255][usize::from(kind % 3)],
            }
        }
        match tag {
            PIXELS => craft.set_chunk(id, &bytes),
            _ => craft.tables.get_mut(&tag).unwrap()[id] = bytes,
        }
        let blob = craft.blob();
        refused += (0..sound.count::<Sprite>()).filter(|&id| read(&blob, id).is_err()).count();
    }
    assert!(refused > 100);
}
