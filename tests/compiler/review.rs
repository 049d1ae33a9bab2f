//! Reviewing a change: `diff`, the digest, `[budget]`, and the size of a patch.

use deckle::tools::{diff, digest};
use deckle_tests::Project;
use deckle_tests::pictures::{noise, placed};

use crate::assert_says;
use crate::command::deckle;

fn project() -> Project {
    let project = Project::new();
    for (seed, name) in (0..).zip(["kept", "edited", "gone", "moved", "walk_1", "walk_2"]) {
        project.png(&format!("{name}.png"), &placed(&noise(30, 20, seed), 40, 40, [3, 3]));
    }
    project
}

#[test]
fn diff_goes_by_content_and_not_by_packing() {
    let project = project();
    let old = project.build();
    let repacked = project.config("[atlas]\npage = 24\npadding = 4").build();
    assert_eq!(diff(&old, &repacked).unwrap().changes, []);
    assert_eq!(digest(&old).unwrap(), digest(&repacked).unwrap());

    let mut edited = project.picture("edited", 0);
    edited[(10, 10)][0] ^= 1;
    project.png("edited.png", &edited).remove("gone.png").png("a_new.png", &noise(8, 8, 9));
    project.png("moved.png", &placed(&noise(30, 20, 3), 40, 40, [4, 3]));
    let new = project.config("[[sprites]]\nfiles = 'walk_2.png'\npivot = [0, 0]").build();
    let diff = diff(&old, &new).unwrap();
    let changes: Vec<String> =
        diff.changes.iter().map(|change| format!("{} {}", change.verb(), change.name)).collect();
    assert_eq!(changes, ["added a_new", "changed edited", "removed gone", "changed moved", "changed walk_2"]);
    assert_says(&diff.to_string(), &["GPU +400 B", "1 added, 1 removed, 3 changed", "resident GPU memory"]);
}

#[test]
fn the_command_exits_with_3_and_its_page_keeps_names_as_text() {
    let project = project();
    project.build();
    std::fs::copy(project.output(), project.scratch("old.deckle")).unwrap();
    assert_eq!(deckle(&project, "diff old.deckle art.deckle").0, 0);
    project.png("a&amp;b.png", &noise(4, 4, 1)).png("edited.png", &noise(9, 9, 1));
    project.config("[[sprites]]\nfiles = 'kept.png'\ngroup = '<script>'").build();
    assert_eq!(deckle(&project, "diff old.deckle art.deckle --html changes.html").0, 3);
    let page = std::fs::read_to_string(project.scratch("changes.html")).unwrap();
    assert_says(&page, &["a&amp;amp;b", "&lt;script&gt;", "alt=\"difference\""]);
    assert!(!page.contains("<script") && !page.contains("http"));
    assert_eq!(page.matches("src=\"data:image/png;base64,").count(), 7);
}

#[test]
fn a_full_page_lists_the_rest_without_pictures() {
    let project = Project::new();
    let old = project.png("a.png", &noise(2, 2, 0)).build();
    let large = noise(512, 512, 1);
    project.png("large.png", &large);
    for index in 0..99 {
        project.file(&format!("{index}x.png"), std::fs::read(project.dir().join("large.png")).unwrap());
    }
    let new = project.build();
    let page = diff(&old, &new).unwrap().to_html().unwrap();
    assert_eq!(page.matches(">added</b>").count(), 100);
    assert!((30..100).contains(&page.matches("<img").count()) && page.contains("The page is full"));
}

#[test]
fn the_art_is_as_it_was_reviewed() {
    let blob = project().build();
    insta::assert_snapshot!(deckle::tools::digest(&blob).unwrap());
}

#[test]
fn a_build_over_budget_fails_and_names_the_largest() {
    let project = project();
    let budget = "[budget]\nblob = '40 KB'\ngpu = 30000";
    let before = project.config(budget).build();
    let faults = project.png("huge.png", &noise(100, 100, 1)).faults();
    assert_says(
        &faults,
        &["[budget] `blob`", "budget of 40.00 kB", "[budget] `gpu`", "assets: huge (40.64 KiB), "],
    );
    assert!(project.blob().as_bytes() == before.as_bytes());

    project.config("[budget]\ngpu = 30000\n[[sprites]]\nfiles = 'huge.png'\nstream = true").build();
    assert_says(
        &project.config("[budget]\ngpu = '1 KiB'\n[[sprites]]\nfiles = 'huge.png'\nstream = true").faults(),
        &["`gpu`"],
    );
    assert_says(&project.config("[budget]\nblob = 'lots'").faults(), &["line 2", "`blob`"]);
}
