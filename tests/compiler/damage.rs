//! Every cut and every flipped byte of a small blob: an error or the right answer, never a wrong one.

use deckle_runtime::format::{
    Chunk, Header, Image, Layout, MAX_CHUNK_LEN, MAX_SECTIONS, MAX_SHEET_SIDE, MAX_SIDE, Section, Storage,
    VERSION,
};
use deckle_runtime::pixels::Decoder;
use deckle_runtime::{Blob, Error, Record, Result, Sequence, Sprite};
use deckle_tests::Project;
use deckle_tests::craft::Craft;
use deckle_tests::pictures::noise;

use crate::assert_says;

const NAMES: [&str; 3] = ["a_1", "a_2", "far"];

fn project() -> Project {
    let project = Project::new();
    (0..).zip(NAMES).for_each(|(seed, name)| _ = project.png(&format!("{name}.png"), &noise(3, 2, seed)));
    project.config("[[sprites]]\nfiles = 'far.png'\nstream = true");
    project
}

/// All that a game learns of one sprite.
fn read(blob: &Blob, name: &str) -> Result<Option<(String, Vec<u8>)>> {
    let Some(sprite) = blob.find::<Sprite>(name)? else { return Ok(None) };
    Ok(Some((format!("{sprite:?}"), Decoder::default().tier(blob, &sprite.tiers[0])?)))
}

#[test]
fn every_cut_is_an_error_and_so_is_a_tail() {
    let bytes = project().build().as_bytes().to_vec();
    for len in 0..bytes.len() {
        assert!(matches!(Blob::from_bytes(bytes[..len].to_vec()), Err(Error::Cut { .. })), "cut at {len}");
    }
    assert!(matches!(Blob::from_bytes([bytes, vec![0]].concat()), Err(Error::Damaged(_))));
}

#[test]
fn every_flipped_bit_is_found_by_verify_and_misleads_no_reader() {
    let sound = project().build();
    for bit in 0..sound.as_bytes().len() * 8 {
        let mut bytes = sound.as_bytes().to_vec();
        bytes[bit / 8] ^= 1 << (bit % 8);
        let Ok(blob) = Blob::from_bytes(bytes) else { continue };
        assert!(!deckle::tools::verify(&blob).is_empty(), "bit {bit}");
        for name in NAMES {
            if let Ok(found) = read(&blob, name) {
                assert_eq!(found, read(&sound, name).unwrap(), "bit {bit}");
            }
        }
    }
}

#[test]
fn a_build_mends_every_flipped_byte_of_the_last_blob() {
    let project = project();
    let sound = project.build();
    for at in 0..sound.as_bytes().len() {
        let mut bytes = sound.as_bytes().to_vec();
        bytes[at] ^= 0x55;
        std::fs::write(project.output(), bytes).unwrap();
        project.builder().run().unwrap();
        assert!(project.blob().as_bytes() == sound.as_bytes(), "byte {at}");
    }
}

#[test]
fn a_newer_blob_and_a_foreign_file_say_what_they_are() {
    let mut bytes = project().build().as_bytes().to_vec();
    bytes[8] = 3;
    assert_says(&Blob::from_bytes(bytes).unwrap_err().to_string(), &["format 3", "update Deckle"]);
    assert!(matches!(Blob::from_bytes(b"\x89PNG\r\n\x1a\n"), Err(Error::NotABlob)));
}

#[test]
fn a_blob_that_needs_more_is_refused_by_name_and_other_additions_are_passed_over() {
    let sound = project().build();
    let mut header = sound.header().clone();
    let with = |header: &Header| {
        Blob::from_bytes([&header.to_bytes(), &sound.as_bytes()[sound.header().byte_len()..]].concat())
    };
    header.sections.insert(0, Section { tag: *b"astc", count: 0, len: 0 });
    assert_says(&with(&header).unwrap_err().to_string(), &["needs `astc`", "update Deckle"]);
    header.sections[0].tag = *b"MORE";
    assert_eq!(read(&with(&header).unwrap(), "far").unwrap(), read(&sound, "far").unwrap());

    let mut craft = Craft::of(&sound);
    craft.tables.get_mut(&Sprite::TAG).unwrap().iter_mut().for_each(|record| record.extend(b"later fields"));
    assert_eq!(read(&craft.blob(), "far").unwrap(), read(&sound, "far").unwrap());
}

#[test]
fn sizes_that_a_blob_may_not_claim_are_refused() {
    let sound = project().build();
    let fault = |blob: Blob| {
        assert!(!deckle::tools::verify(&blob).is_empty());
        read(&blob, "far").unwrap_err().to_string()
    };
    for raw_len in [MAX_CHUNK_LEN, MAX_CHUNK_LEN + 1, u32::MAX] {
        let blob = Craft::edited(&sound, |chunk: &mut Chunk| chunk.raw_len = raw_len);
        assert_says(&fault(blob), &[&format!("claims {raw_len} bytes")]);
    }
    for size in [[MAX_SIDE + 1, 2], [u32::MAX; 2], [0, 2]] {
        let blob = Craft::edited(&sound, |sprite: &mut Sprite<'_>| sprite.tiers[0].size = size);
        assert_says(&fault(blob), &["a side has from 1 to 16384"]);
    }
    let piled = |sprite: &mut Sprite<'_>| sprite.tiers[0].pieces = sprite.tiers[0].pieces.repeat(5);
    assert_says(&fault(Craft::edited(&sound, piled)), &["pieces"]);
    let far_out = |image: &mut Image| image.rect.x = MAX_SHEET_SIDE;
    assert_says(&fault(Craft::edited(&sound, far_out)), &["does not fit"]);

    let sections = vec![Section { tag: *b"MORE", count: 0, len: 0 }; MAX_SECTIONS as usize + 1];
    let header = Header { version: VERSION, fingerprint: 0, sections }.to_bytes();
    assert_says(&Blob::from_bytes(header).unwrap_err().to_string(), &["257 sections"]);

    // A list that claims four billion items, and a table that claims as many records.
    let mut craft = Craft::of(&sound);
    craft.tables.insert(Sequence::TAG, vec![b"\x01a\0\xff\xff\xff\xff\x0f".to_vec()]);
    assert_says(&craft.blob().require::<Sequence>("a").unwrap_err().to_string(), &["cannot be decoded"]);
    let sections = vec![Section { tag: Sprite::TAG, count: u32::MAX, len: 0 }];
    let header = Header { version: VERSION, fingerprint: 0, sections }.to_bytes();
    assert_says(&Blob::from_bytes(header).unwrap_err().to_string(), &["too short for its records"]);
}

#[test]
fn a_build_reuses_no_pixels_that_contradict_their_records() {
    let project = project();
    let sound = project.build();
    let far: Chunk = sound.get(Storage::of(&crate::image_of(&sound, "far")).batch()).unwrap();
    let crafted = [
        Craft::edited(&sound, |chunk: &mut Chunk| *chunk = Chunk { raw_len: chunk.raw_len, ..far }),
        Craft::edited(&sound, |image: &mut Image| image.rect.width = 0),
        Craft::edited(&sound, |image: &mut Image| {
            if let Storage::Chunk { chunk, at, len, codec } = Storage::of(image) {
                let moved = Storage::Chunk { chunk, at: at + 4, len, codec };
                *image = deckle_runtime::format::wire::Image::public(
                    image.sheet,
                    image.rect,
                    image.border,
                    image.encoding,
                    moved,
                );
            }
        }),
    ];
    project.png("a_1.png", &noise(3, 2, 9));
    for blob in crafted {
        std::fs::write(project.output(), blob.as_bytes()).unwrap();
        project.rebuild_equals_clean();
    }
}
