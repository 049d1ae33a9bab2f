//! The blob reader's target. An input is edits to the miniature game's blob, whose checksums are
//! then made to hold, so that the damage reaches whatever uses the records.
//!
//! Each edit is [`MARK`], a section's tag, a record's id in one byte, and the record's new bytes.
//! For the pixels it is all of that chunk, decompressed; for [`HEADER`] it overwrites the file from that offset.

use std::fs;

use deckle::tools::{self, Format};
use deckle_runtime::Blob;
use deckle_runtime::format::{Bucket, Chunk, Layout, Level, Material, PIXELS, Record, Tag, checksum};
use deckle_runtime::pixels::Decoder;
use deckle_tests::craft::Craft;
use deckle_tests::pictures::{noise, painting};
use deckle_tests::{Project, miniature};

use crate::sources::split;
use crate::{Target, game};

const MARK: &[u8] = b"\xfe\xed\xfe";
const HEADER: Tag = *b"HEAD";

pub struct Edits {
    project: Project,
    sound: Blob,
    parts: Craft,
}

impl Edits {
    pub fn new() -> Self {
        let project = Project::new();
        let settings = fs::read_to_string(miniature().join("deckle.toml")).unwrap();
        project
            .copy(&miniature(), "")
            .png("lossy.png", &painting(36, 26, 1))
            .png("exact.png", &painting(9, 9, 1));
        let sound = project
            .config(&(settings + "\n[[sprites]]\nfiles = 'lossy.png'\ncompression = 'lossy'\nstream = true"))
            .build();
        // A build on top of the blob then has a run of images to mend.
        project.png("sprites/walk_1.png", &noise(2, 2, 0));
        Self { project, parts: Craft::of(&sound), sound }
    }

    fn apply(&self, input: &[u8]) -> Vec<u8> {
        let (mut craft, mut in_header) = (self.parts.clone(), Vec::new());
        for (tag, id, bytes) in split(input, MARK).iter().filter_map(|edit| {
            let (&[a, b, c, d, id], bytes) = edit.split_first_chunk()?;
            Some(([a, b, c, d], usize::from(id), bytes))
        }) {
            if tag == HEADER {
                in_header.push((id, bytes));
            } else if tag == PIXELS && (id as u32) < self.sound.count::<Chunk>() {
                craft.set_chunk(id, bytes);
            } else if tag == Bucket::TAG || craft.tables.contains_key(&tag) {
                let records = craft.tables.entry(tag).or_default();
                records.resize(records.len().max(id.min(records.len()) + 1), Vec::new());
                let last = records.len() - 1;
                records[id.min(last)] = bytes.to_vec();
            }
        }
        for record in craft.tables.get_mut(&Chunk::TAG).into_iter().flatten() {
            let summed = postcard::from_bytes::<Chunk>(record).ok().and_then(|chunk| {
                let bytes = craft.pixels.get(chunk.offset as usize..)?.get(..chunk.len as usize)?;
                postcard::to_stdvec(&Chunk { checksum: checksum(bytes), ..chunk }).ok()
            });
            summed.into_iter().for_each(|summed| *record = summed);
        }
        let blob = craft.blob();
        let (mut bytes, summed) = (blob.as_bytes().to_vec(), blob.header().byte_len() - 8);
        in_header.iter().for_each(|(at, new)| overwrite(&mut bytes, *at, new));
        let sum = checksum(&bytes[..summed]).to_le_bytes();
        overwrite(&mut bytes, summed, &sum);
        bytes
    }
}

fn overwrite(bytes: &mut [u8], at: usize, new: &[u8]) {
    bytes.iter_mut().skip(at).zip(new).for_each(|(byte, new)| *byte = *new);
}

impl Target for Edits {
    fn run(&self, input: &[u8]) -> bool {
        let blob = Blob::from_bytes(self.apply(input)).ok();
        let Some(blob) = blob.filter(|blob| !game::has_a_large_picture(blob)) else { return false };
        game::play(&blob, &self.sound);
        // The tools are slower, so they take turns, on the edits that they have most to do with.
        let edits = |tags: &[Tag]| game::differ(&blob, &self.sound, tags);
        let (out, pictures) = (self.project.scratch("out"), edits(&game::PICTURES) || edits(&[*b"ATLS"]));
        match checksum(input) % 24 {
            0 if pictures => drop(tools::extract(&blob, &[""; 0], &out, 0)),
            1 if pictures => drop(tools::export(&blob, &out, "atlas", Format::Pixi)),
            2 if pictures => drop(tools::export(&blob, &out, "atlas", Format::Phaser)),
            3 if edits(&[Material::TAG, Level::TAG]) => drop(tools::trace(&blob, &[""; 0], &out, true)),
            4 => drop(tools::diff(&self.sound, &blob).and_then(|diff| diff.to_html())),
            5 => drop((tools::inspect(&blob), tools::rust_module(&blob), tools::digest(&blob))),
            6 | 7 => drop(tools::verify(&blob)),
            8 | 9 if pictures || edits(&[*b"MADE"]) => {
                fs::write(self.project.output(), blob.as_bytes()).unwrap();
                drop(self.project.builder().run());
            }
            _ => {}
        }
        _ = fs::remove_dir_all(out);
        true
    }

    fn seeds(&self) -> Vec<Vec<u8>> {
        let edit = |tag: Tag, id: u32, bytes: &[u8]| [MARK, &tag, &[id as u8], bytes].concat();
        let mut seeds = vec![edit(HEADER, 0, &self.parts.clone().blob().header().to_bytes())];
        for section in &self.sound.header().sections {
            let table = self.sound.table(section.tag);
            seeds.extend((0..table.count()).map(|id| edit(section.tag, id, table.bytes(id).unwrap())));
        }
        for id in 0..self.sound.count::<Chunk>() {
            seeds.push(edit(
                PIXELS,
                id,
                deckle_runtime::stored::decompress(&mut Decoder::default(), &self.sound, id).unwrap(),
            ));
        }
        seeds
    }

    fn words(&self) -> Vec<Vec<u8>> {
        let tags = self.sound.header().sections.iter().map(|section| section.tag);
        tags.map(|tag| [MARK, &tag].concat()).collect()
    }
}
