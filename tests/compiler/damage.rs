//! Every cut and every flipped byte of a small blob: an error or the right answer, never a wrong one.

use deckle_runtime::pixels::Decoder;
use deckle_runtime::{Blob, Error, Result, Sprite};
use deckle_tests::Project;
use deckle_tests::pictures::noise;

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
    bytes[8] = 2;
    crate::assert_says(&Blob::from_bytes(bytes).unwrap_err().to_string(), &["format 2", "update Deckle"]);
    assert!(matches!(Blob::from_bytes(b"\x89PNG\r\n\x1a\n"), Err(Error::NotABlob)));
}
