//! What must not depend on the machine: line endings, and the rounding of processors.

use std::path::Path;

use deckle::tools::{diff, digest};
use deckle_runtime::Blob;
use deckle_tests::craft::Craft;
use deckle_tests::{Project, miniature};

use crate::faults::files;

const CACHE: [u8; 4] = *b"MADE";

fn rounding() -> Project {
    let project = Project::new();
    project.copy(&Path::new(env!("CARGO_MANIFEST_DIR")).join("../tests/rounding"), "");
    project
}

fn replace(project: &Project, file: &str, from: &str, to: &str) -> Blob {
    let text = std::fs::read_to_string(project.dir().join(file)).unwrap();
    assert!(text.contains(from), "{file}");
    project.file(file, text.replace(from, to)).build()
}

fn changed_lines(old: &Blob, new: &Blob) -> Vec<String> {
    let [old, new] = [old, new].map(|blob| digest(blob).unwrap());
    let changed = old.lines().zip(new.lines()).filter(|(old, new)| old != new);
    changed.map(|(line, _)| line.split(' ').nth(1).unwrap().into()).collect()
}

fn changes(old: &Blob, new: &Blob) -> Vec<String> {
    diff(old, new).unwrap().changes.into_iter().map(|change| change.name).collect()
}

#[test]
fn a_crlf_checkout_gives_the_same_bytes() {
    let project = Project::new();
    project.copy(&miniature(), "").file("cards/lines.csv", "id,text\na,\"one\ntwo\"\n");
    let text = "<text y='9' font-size='8' xml:space='preserve'>{{text}}\n<![CDATA[a\nb]]></text>";
    project.file("cards/lines.svg", deckle_tests::svg::svg(40, 30, text));
    let settings = std::fs::read_to_string(project.dir().join("deckle.toml")).unwrap();
    let unix = project
        .config(&(settings + "\n[[cards]]\ntable = 'cards/lines.csv'\ntemplate = 'cards/lines.svg'\n"))
        .build();
    for (path, bytes) in files(&project.dir()).into_iter().filter(|(_, bytes)| !bytes.contains(&0)) {
        std::fs::write(path, String::from_utf8(bytes).unwrap().replace('\n', "\r\n")).unwrap();
    }
    project.builder().clean(true).run().unwrap();
    assert!(project.blob().as_bytes() == unix.as_bytes());
}

#[test]
fn another_processors_rounding_is_no_change_and_an_edit_as_small_is_one() {
    let project = rounding();
    let here = project.build();
    let edited = replace(&project, "varies_burn.svg", "#d8403a", "#d9403a");
    assert_eq!(changes(&here, &edited), ["varies_burn", "varies_link"]);
    assert_eq!(changed_lines(&here, &edited), ["varies_burn", "varies_link"]);

    // Those other pixels, as if they came from the first sources.
    let mut there = Craft::of(&edited);
    there.tables.insert(CACHE, Craft::of(&here).tables[&CACHE].clone());
    assert_eq!(changes(&here, &there.clone().blob()), [""; 0]);
    assert_eq!(changed_lines(&here, &there.clone().blob()), [""; 0]);

    there.fingerprint ^= 1;
    assert_eq!(changes(&here, &there.blob()), ["varies_burn", "varies_link"], "another compiler drew them");
}

#[test]
fn only_the_art_that_varies_has_its_sources_in_the_digest() {
    let project = rounding();
    let old = project.build();
    for name in ["compressed", "curves", "shadow", "varies_burn", "varies_convolve"] {
        replace(&project, &format!("{name}.svg"), "</svg>", "<!-- a note --></svg>");
    }
    assert_eq!(changed_lines(&old, &project.blob()), ["varies_burn", "varies_convolve", "varies_link"]);
    assert_eq!(changes(&old, &project.blob()), [""; 0]);
}

/// `cargo xtask check-platforms` runs this on Windows too, and compares the same art on ARM64.
#[test]
fn the_rest_has_these_pixels_on_every_machine() {
    let digest = digest(&rounding().build()).unwrap();
    insta::assert_snapshot!(
        digest.lines().filter(|line| !line.contains("varies")).collect::<Vec<_>>().join("\n")
    );
}
