//! A build on top of the last blob gives the bytes of a clean one, and redoes little.

use std::collections::HashSet;

use deckle_runtime::Blob;
use deckle_runtime::format::{Chunk, Layout};
use deckle_tests::Project;
use deckle_tests::pictures::{noise, solid};

use crate::RED;

fn chunks(blob: &Blob) -> HashSet<u64> {
    blob.iter::<Chunk>().map(|chunk| chunk.unwrap().checksum).collect()
}

/// 300 sprites: several segments, each of a few runs.
fn many() -> Project {
    let project = Project::new();
    (0..300).for_each(|index| {
        _ = project.png(&format!("s{index}.png"), &solid(48, 48, [index as u8, (index / 256) as u8, 0, 255]))
    });
    project
}

#[test]
fn random_edits_give_the_bytes_of_a_clean_build() {
    let mut rng = fastrand::Rng::with_seed(7);
    let project = Project::new();
    // Few different pictures, so that edits keep changing which duplicate comes first.
    let picture = |rng: &mut fastrand::Rng| {
        let kind = rng.u8(0..60);
        solid(
            [3, 40, 90, 270][usize::from(kind % 15 / 4)],
            20 + 4 * u32::from(kind),
            [kind, 0, 0, kind % 7 * 40],
        )
    };
    (0..160).for_each(|index| _ = project.png(&format!("d{}/s{index}.png", index % 3), &picture(&mut rng)));
    project.png("d0/kept.png", &solid(300, 300, RED));
    for _ in 0..30 {
        let index = rng.usize(0..200);
        let path = format!("d{}/s{index}.png", index % 3);
        match rng.u8(0..4) {
            0 if project.dir().join(&path).exists() => project.remove(&path),
            1 => project.config(&format!(
                "[atlas]\npage = {}\npadding = {}\n[[sprites]]\nfiles = 'd0/*'\n{}",
                [200, 512][rng.usize(0..2)],
                rng.u32(1..3),
                [
                    "tiers = 2",
                    "stream = true",
                    "trim = false",
                    "fps = 3",
                    "ignore = true",
                    "compression = 'bc7'"
                ][rng.usize(0..6)],
            )),
            _ => project.png(&path, &picture(&mut rng)),
        };
        project.rebuild_equals_clean();
    }
}

#[test]
fn an_edit_redoes_one_job_and_changes_one_chunk() {
    let project = many();
    let before = chunks(&project.build());
    assert!(before.len() > 8);
    let report = project.png("s123.png", &noise(48, 48, 1)).rebuild_equals_clean();
    assert_eq!((report.reused, report.jobs), (299, 300));
    assert_eq!(chunks(&project.blob()).difference(&before).count(), 1);
}

#[test]
fn repacking_redoes_no_job() {
    let project = many();
    let before = chunks(&project.build());
    assert_eq!(project.config("[atlas]\npage = 256\npadding = 6").rebuild_equals_clean().reused, 300);
    assert_eq!(chunks(&project.blob()), before);
}

#[test]
fn an_unchanged_folder_writes_nothing_and_clean_reuses_nothing() {
    let project = Project::new();
    assert!(project.png("a.png", &solid(4, 4, RED)).report().written);
    assert!(!project.report().written);
    assert_eq!(project.builder().clean(true).run().unwrap().reused, 0);
}

#[test]
fn the_bytes_do_not_depend_on_folder_or_threads() {
    let build = |threads: usize| {
        let project = many();
        (0..40).for_each(|index| _ = project.png(&format!("s{}x.png", index * 7), &noise(48, 48, index % 3)));
        rayon::ThreadPoolBuilder::new().num_threads(threads).build().unwrap().install(|| project.build())
    };
    assert!(build(1).as_bytes() == build(7).as_bytes());
}

#[test]
fn a_blob_from_another_compiler_is_not_reused() {
    let project = Project::new();
    let blob = project.png("a.png", &solid(4, 4, RED)).build();
    let header = deckle_runtime::format::Header { fingerprint: 1, ..blob.header().clone() };
    std::fs::write(project.output(), [&header.to_bytes(), &blob.as_bytes()[header.byte_len()..]].concat())
        .unwrap();
    assert_eq!(project.rebuild_equals_clean().reused, 0);
}

#[test]
fn a_mapped_blob_outlives_a_rebuild() {
    let project = Project::new();
    project.png("a.png", &noise(30, 30, 1)).build();
    let mapped = Blob::open(project.output()).unwrap();
    project.png("a.png", &solid(1, 1, RED)).build();
    assert!(deckle::tools::verify(&mapped).is_empty());
    assert_eq!(mapped.require::<deckle_runtime::Sprite>("a").unwrap().size, [30, 30]);
}

#[test]
fn an_absolute_link_is_refused_by_a_rebuild_as_by_a_clean_build() {
    let project = Project::new();
    let picture = project.png("a.png", &solid(4, 4, RED)).dir().canonicalize().unwrap().join("a.png");
    let link = picture.to_str().unwrap().trim_start_matches(r"\\?\");
    project.file("b.svg", deckle_tests::svg::svg(4, 4, &format!("<image href='file://{link}'/>"))).build();
    assert_eq!(project.report().reused, 2);

    std::fs::rename(project.dir(), project.scratch("moved")).unwrap();
    let faults = deckle::Build::new(project.scratch("moved"), project.output()).run().unwrap_err();
    crate::assert_says(&faults.to_string(), &["b.svg", "which is not in the content folder"]);
}
