//! The importers' targets: a part of the miniature game, in which an input replaces some files.
//!
//! An input is text: for each file, `==> PATH` on a line of its own, and then its bytes.

use std::collections::BTreeMap;
use std::fs;

use deckle_tests::{Project, miniature, sample_content};

use crate::{Target, game, told, verified, words_in};

const MARK: &[u8] = b"==> ";

/// A target: the folders that it builds, and the first lines of its paragraphs in `deckle.toml`.
struct Part {
    folders: &'static [&'static str],
    rules: &'static [&'static str],
    /// The files that an input may replace.
    files: &'static [&'static str],
    /// Further seeds: one of those, and the sample game's file that stands in for it.
    samples: &'static [[&'static str; 2]],
    /// Keys and values that no seed has.
    words: &'static str,
}

fn part(name: &str) -> Part {
    match name {
        "rigs" => Part {
            folders: &["rig"],
            rules: &["[[skins]]"],
            files: &["rig/imp_ske.json", "rig/imp_tex.json"],
            samples: &[["rig/imp_tex.json", "rigs/hero_tex.json"]],
            words: "isGlobal inheritRotation inheritTranslation inheritReflection alpha zIndex share boundingBox null \
                false NaN 4.0 4.5 5.6 multiply screen event scY skew",
        },
        "materials" => Part {
            folders: &["ground"],
            rules: &["[[materials]]"],
            files: &["ground/crypt.dungeondraft_map", "ground/pond.svg", "ground/moss.png"],
            samples: &[
                ["ground/pond.svg", "terrain/glade/lava.svg"],
                ["ground/moss.png", "terrain/depths/lava.png"],
            ],
            words: "null nonzero clip-rule clipPathUnits objectBoundingBox rotate( matrix( <use href= A Q T",
        },
        "cards" => Part {
            folders: &["cards", "rig"],
            rules: &["[[cards]]", "[[skins]]"],
            files: &["cards/core.csv", "cards/frame.svg"],
            samples: &[],
            words: "{{ }} {{text}} *** inline-size:20; <flowRoot> <flowRegion> <flowPara> <textPath href= overflow= \
                direction:rtl; letter-spacing= xml:space= justify bottom != <![CDATA[ ]]> &amp; &#10; <!-- --> ; \t \
                icon-mana clip-path= \u{feff} \u{ad} \u{5d0} \u{301}",
        },
        "settings" => Part {
            folders: &["cards", "ground", "rig", "rooms", "sprites", "world"],
            rules: &["["],
            files: &[
                "deckle.toml",
                "sprites/banner.svg",
                "sprites/banner.css",
                "sprites/suits.svg",
                "rooms/bend.svg",
                "world/land.svg",
            ],
            samples: &[["sprites/banner.svg", "ui/panel.svg"], ["world/land.svg", "icons/coin.svg"]],
            words: "cell_size shape size start columns background repeat fill_size level texture ignore scale id \
                [budget] rectangle-pack {name} ** {a,b} @media calc( data:image/svg+xml, <?xml-stylesheet href= \
                <foreignObject> <switch> <marker> display:none inherit % em \\",
        },
        _ => panic!("there is no target `{name}`"),
    }
}

pub struct Folder {
    part: Part,
    project: Project,
    /// What the files hold that an input leaves alone.
    originals: BTreeMap<&'static str, Vec<u8>>,
    /// The blob of those, on which each build starts, and so redoes only what the input changes.
    blob: Vec<u8>,
}

impl Folder {
    pub fn new(name: &str) -> Self {
        let (part, project) = (part(name), Project::new());
        part.folders.iter().for_each(|folder| _ = project.copy(&miniature().join(folder), folder));
        let settings = fs::read_to_string(miniature().join("deckle.toml")).unwrap();
        let is_wanted = |rule: &&str| part.rules.iter().any(|start| rule.starts_with(start));
        project.config(&Vec::from_iter(settings.split("\n\n").filter(is_wanted)).join("\n\n"));
        let originals = part.files.iter().map(|&path| (path, fs::read(project.dir().join(path)).unwrap()));
        Self { originals: originals.collect(), blob: project.build().as_bytes().to_vec(), part, project }
    }
}

fn file(path: &str, bytes: &[u8]) -> Vec<u8> {
    [MARK, path.as_bytes(), b"\n", bytes].concat()
}

/// The parts of `input` that follow each `mark`.
pub fn split<'a>(input: &'a [u8], mark: &[u8]) -> Vec<&'a [u8]> {
    let starts = (0..input.len()).filter(|&at| input[at..].starts_with(mark)).chain([input.len()]);
    Vec::from_iter(starts).windows(2).filter_map(|pair| input.get(pair[0] + mark.len()..pair[1])).collect()
}

impl Target for Folder {
    fn run(&self, input: &[u8]) -> bool {
        let (files, project) = (split(input, MARK), &self.project);
        for (path, original) in &self.originals {
            let given = files.iter().find_map(|file| file.strip_prefix(path.as_bytes())?.strip_prefix(b"\n"));
            project.file(path, given.unwrap_or(original));
        }
        fs::write(project.output(), &self.blob).unwrap();
        match project.builder().run() {
            Ok(report) if report.written => {
                game::play(&verified(project), &deckle_runtime::Blob::from_bytes(self.blob.clone()).unwrap());
                if input.len().is_multiple_of(32) {
                    project.rebuild_equals_clean();
                }
            }
            Ok(_) => {}
            Err(faults) => {
                told(&faults);
                assert!(project.blob().as_bytes() == self.blob, "a build that failed changed the blob");
                // Kept, these would crowd out the inputs that get further.
                return false;
            }
        }
        true
    }

    fn seeds(&self) -> Vec<Vec<u8>> {
        let mut seeds: Vec<_> = self.originals.iter().map(|(path, bytes)| file(path, bytes)).collect();
        seeds.push(seeds.concat());
        let sample =
            |[path, sample]: &[&str; 2]| file(path, &fs::read(sample_content().join(sample)).unwrap());
        seeds.extend(self.part.samples.iter().map(sample));
        seeds
    }

    fn words(&self) -> Vec<Vec<u8>> {
        words_in(&self.seeds().concat(), self.part.words)
    }
}
