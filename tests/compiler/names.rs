//! Which files become sprites, and under what names.

use deckle_tests::Project;
use deckle_tests::pictures::solid;
use deckle_tests::svg::svg;

use crate::{RED, assert_says, names};

#[test]
fn litter_is_passed_over_and_other_files_are_counted() {
    let project = Project::new();
    for path in ["a.b.png", "pin\u{303}ata.png", "drafts/x.png"] {
        project.png(path, &solid(2, 2, RED));
    }
    for path in
        [".hidden.png", ".git/a.png", "a.svg~", "#a.svg#", "Thumbs.db", "__MACOSX/a.png", "old.deckle"]
    {
        project.file(path, "junk");
    }
    for path in ["a.psd", "b.PSD", "LICENSE", "drafts/notes.txt"] {
        project.file(path, "other");
    }
    let report = project.config("[[sprites]]\nfiles = 'drafts/**'\nignore = true").report();
    assert_eq!(names(&project.blob()), ["a.b", "pi\u{f1}ata"]);
    assert_eq!(report.unused, [(String::new(), 1), ("psd".into(), 2)].into());
}

#[test]
fn an_empty_folder_makes_an_empty_blob() {
    let blob = Project::new().build();
    assert_eq!(blob.find::<deckle_runtime::Sprite>("a").unwrap(), None);
}

#[test]
fn two_files_of_one_name_are_both_named() {
    let project = Project::new();
    project.png("small/main.png", &solid(2, 2, RED));
    project.file("small/main.svg", r#"<svg xmlns="http://www.w3.org/2000/svg" width="2" height="2"/>"#);
    assert_says(&project.faults(), &["small/main.png", "small/main.svg", "`small/main`"]);
}

#[cfg(unix)]
#[test]
fn symbolic_links_end_their_loops_and_leave_the_folder_only_by_permission() {
    use std::os::unix::fs::symlink;
    let project = Project::new();
    project.png("sub/a.png", &solid(2, 2, RED));
    symlink("..", project.dir().join("sub/loop")).unwrap();
    symlink("sub/a.png", project.dir().join("alias.png")).unwrap();
    symlink("nowhere", project.dir().join(".#a.png")).unwrap();
    assert_eq!(names(&project.build()), ["alias", "sub/a"]);

    std::fs::create_dir(project.scratch("shared")).unwrap();
    solid(2, 2, RED).save(project.scratch("shared/b.png")).unwrap();
    symlink("../shared", project.dir().join("more")).unwrap();
    assert_says(&project.faults(), &["more", "linked_folders"]);
    assert_eq!(
        names(&project.config("linked_folders = ['../shared']").build()),
        ["alias", "more/b", "sub/a"]
    );
}

#[test]
fn a_link_means_the_same_on_every_system_and_a_refusal_suggests_the_real_name() {
    for on_disk in ["art/pi\u{f1}ata.png", "art/pin\u{303}ata.png"] {
        let project = Project::new();
        project.png(on_disk, &solid(2, 2, RED));
        let cite = |link: &str| project.file("a.svg", svg(2, 2, &format!("<image href='{link}'/>")));
        for link in ["art/pi\u{f1}ata.png", "art\\pi\u{f1}ata.png", "art/pin\u{303}ata.png"] {
            cite(link).build();
            assert_eq!(project.picture("a", 0), solid(2, 2, RED), "{link}");
        }
        for link in ["Art/pi\u{f1}ata.png", "art/PI\u{d1}ATA.png", "ART\\PIN\u{303}ATA.PNG"] {
            assert_says(&cite(link).faults(), &["did you mean `art/pi\u{f1}ata.png`"]);
        }
    }
}

#[test]
fn what_may_have_been_meant_as_art_is_named() {
    let project = Project::new();
    project.png("old.bak/a.png", &solid(2, 2, RED)).png(".cache/a.png", &solid(2, 2, RED));
    project.file("hero.psd", "").file("elf.kra", "").png("elf.png", &solid(2, 2, RED));
    project.file("deckle.toml.txt", "").file("inner/deckle.toml", "");
    let notes = project.builder().strict(true).run().unwrap().notes;
    let named: Vec<_> = notes.iter().map(|note| note.file.as_str()).collect();
    assert_eq!(named, ["old.bak", "hero.psd", "deckle.toml.txt", "inner/deckle.toml"]);
}

#[test]
fn the_settings_count_in_any_letter_case() {
    let project = Project::new();
    project.png("a.png", &solid(2, 2, RED)).file("Deckle.toml", "[[sprites]]\nfiles = 'a.png'\nscale = 2");
    let report = project.report();
    assert_eq!(project.picture("a", 0).width(), 4);
    assert_says(&report.to_string(), &["hint: Deckle.toml"]);
    assert!(report.unused.is_empty());
}
