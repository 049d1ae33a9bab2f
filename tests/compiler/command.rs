//! The `deckle` command: exit statuses, and what goes to which stream.

use std::process::Command;

use deckle_tests::Project;
use deckle_tests::pictures::{noise, solid};

use crate::{RED, assert_says};

/// The status, standard output and standard error of `deckle WORDS`, run beside the content folder.
pub fn deckle(project: &Project, words: &str) -> (i32, String, String) {
    let output = Command::new(env!("CARGO_BIN_EXE_deckle"))
        .args(words.split(' '))
        .current_dir(project.scratch(""))
        .output()
        .unwrap();
    (
        output.status.code().unwrap(),
        String::from_utf8(output.stdout).unwrap(),
        String::from_utf8(output.stderr).unwrap(),
    )
}

fn built() -> Project {
    let project = Project::new();
    project
        .png("heroes/knight.png", &noise(12, 8, 1))
        .png("dot.png", &solid(1, 1, RED))
        .file("notes.txt", "");
    project.config("[[sprites]]\nfiles = 'heroes/*'\ntiers = 2");
    let (status, out, summary) = deckle(&project, "build art");
    assert_eq!((status, out.as_str()), (0, ""));
    assert_says(
        &summary,
        &["art.deckle", "sprites    2", "occupancy", "GPU", "reused     0 of 2", "1 .txt", "time"],
    );
    project
}

#[test]
fn inspect_prints_json_or_lines() {
    let project = built();
    let all: serde_json::Value =
        serde_json::from_str(&deckle(&project, "inspect art.deckle --json").1).unwrap();
    let one: serde_json::Value =
        serde_json::from_str(&deckle(&project, "inspect art.deckle heroes/knight --json").1).unwrap();
    assert_eq!((&all["format_version"], &all["sprites"][1]), (&2.into(), &one));
    assert_says(&deckle(&project, "inspect art.deckle").1, &["sprites: 2", "heroes/knight  12x8, 2 tiers"]);
    let (status, _, message) = deckle(&project, "inspect art.deckle heroes/night");
    assert_eq!(status, 1);
    assert_says(&message, &["did you mean `heroes/knight`"]);
}

#[test]
fn extract_writes_the_named_sprites_at_a_tier() {
    let project = built();
    assert_eq!(deckle(&project, "extract art.deckle heroes/knight -o out --tier 1").0, 0);
    assert_eq!(image::image_dimensions(project.scratch("out/heroes/knight.png")).unwrap(), (6, 4));
    assert!(!project.scratch("out/dot.png").exists());
    assert_says(
        &deckle(&project, "extract art.deckle dot nope -o out --tier 1").2,
        &["dot: has no tier 1", "nope"],
    );
}

#[test]
fn exit_statuses_tell_faults_from_wrong_usage() {
    let project = built();
    assert_eq!(deckle(&project, "verify art.deckle"), (0, "art.deckle: ok\n".into(), String::new()));
    let mut bytes = project.blob().as_bytes().to_vec();
    *bytes.last_mut().unwrap() ^= 1;
    std::fs::write(project.output(), bytes).unwrap();
    for words in [
        "verify art.deckle",
        "extract art.deckle -o out",
        "inspect absent.deckle",
        "verify art",
        "build absent",
        "build art -o art",
    ] {
        let (status, out, message) = deckle(&project, words);
        assert_eq!((status, out.as_str()), (1, ""), "{words}");
        assert!(message.starts_with("error: "), "{words}: {message}");
    }
    for words in ["build", "bulid art", "extract art.deckle", "inspect art.deckle --clip walk"] {
        assert_eq!(deckle(&project, words).0, 2, "{words}");
    }
}

#[test]
fn strict_fails_on_a_warning_even_one_from_the_last_blob() {
    let project = Project::new();
    project.file("a.svg", r#"<svg xmlns="http://www.w3.org/2000/svg" width="40" height="20"><text y="15" font-family="Absent">a</text></svg>"#);
    let (status, _, summary) = deckle(&project, "build art");
    assert_eq!(status, 0);
    assert_says(&summary, &["warning: a.svg", "Absent"]);
    assert_eq!(deckle(&project, "build art --strict").0, 1);
}

#[test]
fn init_writes_a_project_that_builds_and_replaces_nothing() {
    let project = Project::new();
    assert_eq!(deckle(&project, "init game").0, 0);
    assert_says(&deckle(&project, "build game/content --strict").2, &["cards      3", "sprites    9"]);

    std::fs::write(project.scratch("game/content/deckle.toml"), "# mine").unwrap();
    assert_eq!(deckle(&project, "init game").0, 1);
    assert_eq!(deckle(&project, "init game --xtask").0, 0);
    assert!(
        project.scratch("game/xtask/src/main.rs").exists()
            && project.scratch("game/.cargo/config.toml").exists()
    );
    assert_eq!(std::fs::read_to_string(project.scratch("game/content/deckle.toml")).unwrap(), "# mine");
}

#[test]
fn the_xtask_of_init_builds_the_art_and_its_names() {
    let project = Project::new();
    assert_eq!(deckle(&project, "init game --xtask").0, 0);
    let programs = std::path::Path::new(env!("CARGO_BIN_EXE_deckle")).parent().unwrap().to_owned();
    let paths = [programs].into_iter().chain(std::env::split_paths(env!("PATH")));
    let mut cargo = Command::new(env!("CARGO"));
    cargo.args(["xtask", "build-content"]).current_dir(project.scratch("game"));
    let output = cargo
        .env("PATH", std::env::join_paths(paths).unwrap())
        .env_remove("CARGO_TARGET_DIR")
        .output()
        .unwrap();
    assert!(output.status.success(), "{}", String::from_utf8_lossy(&output.stderr));
    assert_says(
        &std::fs::read_to_string(project.scratch("game/src/assets.rs")).unwrap(),
        &["pub const FLAME"],
    );
}

#[test]
fn completions_know_the_commands() {
    for shell in ["bash", "zsh", "fish", "powershell"] {
        assert_says(&deckle(&Project::new(), &format!("completions {shell}")).1, &["export", "strict"]);
    }
}

#[test]
fn extract_replaces_its_own_files_and_no_source() {
    let (project, source) = (Project::new(), deckle_tests::pictures::noise(8, 8, 1));
    project.png("hero.png", &source).config("[[sprites]]\nfiles = '*'\nscale = 0.25").build();
    let (code, _, messages) = deckle(&project, "extract art.deckle -o art");
    assert_eq!(code, 1);
    assert_says(&messages, &["hero.png", "is left alone"]);
    assert!(image::open(project.dir().join("hero.png")).unwrap().into_rgba8() == source);

    assert_eq!(deckle(&project, "extract art.deckle -o out").0, 0);
    project.config("").build();
    assert_eq!(deckle(&project, "extract art.deckle -o out").0, 0);
    assert_eq!(image::open(project.scratch("out/hero.png")).unwrap().width(), 8);
}
