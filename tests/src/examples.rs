//! The whole examples that the manual's pages start with. A page tells one in three kinds of fenced block:
//!
//! - One titled "The folder" lists paths. Those that the sample game or `docs/images` has are copied from there.
//! - One with any other title is the text of that file.
//! - A `console` block has commands, each after `$ ` and followed by what it prints.

use std::fs;
use std::path::Path;

use crate::{Project, manual, sample_content};

/// Writes the files of a `page` of `docs/`, and calls `run` with the words of each command and what it should print,
/// all in the page's order.
pub fn follow(project: &Project, page: &str, mut run: impl FnMut(&[&str], &str)) {
    for block in manual::page(page).split("```").skip(1).step_by(2) {
        let (info, text) = block.split_once('\n').unwrap();
        match info.split('"').nth(1) {
            Some("The folder") => {
                text.lines().for_each(|line| copy(project, line.split(' ').next().unwrap()))
            }
            Some(path) => write(project, Path::new(path), text.as_bytes()),
            None if info == "console" => {
                for session in text.split("$ ").skip(1) {
                    let (command, printed) = session.split_once('\n').unwrap();
                    run(&Vec::from_iter(command.split(' ')), printed);
                }
            }
            None => {}
        }
    }
}

/// Only writes its files.
pub fn files(project: &Project, page: &str) {
    follow(project, page, |_, _| {});
}

fn write(project: &Project, path: &Path, bytes: &[u8]) {
    let path = project.scratch("").join(path);
    fs::create_dir_all(path.parent().unwrap()).unwrap();
    fs::write(path, bytes).unwrap();
}

/// A `*` in the `path` stands for the number of each frame.
fn copy(project: &Project, path: &str) {
    let mut paths = Vec::from_iter((1..10).map(|frame| path.replace('*', &frame.to_string())));
    paths.dedup();
    for path in paths.iter().map(Path::new) {
        let sample = sample_content().join(path.strip_prefix("art").unwrap_or(path));
        let own = sample_content().join("../docs/images").join(path.file_name().unwrap());
        if let Ok(bytes) = fs::read(sample).or_else(|_| fs::read(own)) {
            write(project, path, &bytes);
        }
    }
}

/// What a command `printed`, without the figures that change with the packer, the codecs or the clock.
pub fn steady(printed: &str) -> String {
    let is_unit =
        |word: &str| ["B", "kB", "MB", "KiB", "MiB", "s"].contains(&word.trim_end_matches([',', ';', ')']));
    let line = |line: &str| match line.split_whitespace().collect::<Vec<_>>().as_slice() {
        [kind @ ("sheets" | "reused" | "offset"), ..] => format!("{kind}\n"),
        words => {
            let figure = |at: usize| words[at..].iter().take(2).any(|word| is_unit(word));
            (0..words.len()).filter(|&at| !figure(at)).map(|at| words[at]).collect::<Vec<_>>().join(" ")
                + "\n"
        }
    };
    printed.replace('\\', "/").lines().map(line).collect()
}
