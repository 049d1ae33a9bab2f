//! The manual's `deckle-play` commands and its script, as they are printed.

use std::fs;

use deckle_tests::manual;

use crate::{Play, succeeded};

#[test]
fn its_commands_and_its_script_work() {
    let project = manual::project();
    project.build();
    for copy in ["game.deckle", "expansion.deckle"] {
        fs::copy(project.output(), project.scratch(copy)).unwrap();
    }
    fs::write(project.scratch("test.txt"), manual::blocks("text").concat()).unwrap();
    let mut commands = manual::commands("deckle-play");
    commands.sort();
    commands.dedup();
    for mut words in commands {
        words
            .iter_mut()
            .filter(|word| *word == "target/content.deckle")
            .for_each(|word| *word = "art.deckle".into());
        if !words.iter().any(|word| word == "--shot") {
            words.extend(["--size", "640x400", "--shot", "shot.png"].map(String::from));
        }
        let shot = project.scratch(words.last().unwrap());
        let play = Play { blobs: Vec::new(), flags: words, home: tempfile::tempdir().unwrap() };
        succeeded(play.command().current_dir(project.scratch("")).output().unwrap());
        assert!(image::open(&shot).unwrap().into_rgba8().pixels().any(|pixel| pixel[3] > 0));
        fs::remove_file(shot).unwrap();
    }
}
