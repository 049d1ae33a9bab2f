//! Builds that are killed, that run out of disk, or that race: the blob is the old one or the new one.

use std::collections::BTreeMap;
use std::fs;
use std::path::Path;
use std::process::{Child, Command, Stdio};
use std::time::{Duration, Instant};

use deckle_tests::Project;
use deckle_tests::pictures::noise;
use fastrand::Rng;

/// A project, and the blobs of its settings `0.toml` and `1.toml`. They share their pixels, so that
/// much of a build from one to the other is writing.
fn two_versions() -> (Project, [Vec<u8>; 2]) {
    let project = Project::new();
    (0..4).for_each(|seed| _ = project.png(&format!("{seed}.png"), &noise(256, 256, seed)));
    let blobs = [0, 1].map(|version| {
        let settings = project.scratch(&format!("{version}.toml"));
        fs::write(&settings, format!("[[sprites]]\nfiles = '*'\npivot = [{version}, 0]")).unwrap();
        project.builder().config(settings).run().unwrap();
        fs::read(project.output()).unwrap()
    });
    (project, blobs)
}

fn start(project: &Project, version: usize) -> Child {
    let mut command = Command::new(env!("CARGO_BIN_EXE_deckle"));
    command.args(["build", "art", "--config", &format!("{version}.toml")]).current_dir(project.scratch(""));
    command.stderr(Stdio::null()).spawn().unwrap()
}

/// The version that the blob is, byte for byte.
#[track_caller]
fn version(project: &Project, blobs: &[Vec<u8>; 2]) -> usize {
    let found = fs::read(project.output()).unwrap();
    blobs.iter().position(|blob| *blob == found).expect("the blob is neither the old one nor the new one")
}

/// The hidden files beside the blob.
fn litter(project: &Project) -> Vec<String> {
    let entries = fs::read_dir(project.scratch("")).unwrap().flatten();
    entries
        .map(|entry| entry.file_name().into_string().unwrap())
        .filter(|name| name.starts_with('.'))
        .collect()
}

#[test]
fn a_build_that_is_killed_at_any_moment_leaves_a_whole_blob_and_no_pile_of_litter() {
    let (project, blobs) = two_versions();
    let started = Instant::now();
    assert!(start(&project, 0).wait().unwrap().success());
    let (length, mut rng) = (started.elapsed(), Rng::with_seed(9));
    // How many kills came before the writing, in it, and after it.
    let (mut counts, mut round) = ([0; 3], 0);
    while round < 200 || counts.iter().any(|&count| count < 10) {
        round += 1;
        assert!(round < 5000, "the kills miss a part of the build: {counts:?}");
        let (wanted, old) = (1 - version(&project, &blobs), litter(&project));
        let is_writing = || litter(&project).iter().any(|name| !old.contains(name));
        let mut build = start(&project, wanted);
        // Writing takes too little of a build to be hit by chance, so every other kill waits for it.
        let pause = if round % 2 == 0 {
            length.mul_f64(rng.f64())
        } else {
            while !is_writing() && build.try_wait().unwrap().is_none() {
                std::thread::sleep(Duration::from_micros(50));
            }
            Duration::from_micros(rng.u64(..1000) >> rng.u8(..8))
        };
        std::thread::sleep(pause);
        build.kill().unwrap();
        build.wait().unwrap();
        counts[if version(&project, &blobs) == wanted { 2 } else { is_writing().into() }] += 1;
        assert!(litter(&project).len() <= 1, "{:?}", litter(&project));
    }
    println!("before, in and after the writing: {counts:?}");
    // Even a build that has nothing to write sweeps up.
    fs::write(project.scratch(".deckle-a1B2c3.tmp"), "").unwrap();
    assert!(start(&project, version(&project, &blobs)).wait().unwrap().success());
    assert_eq!(litter(&project), [""; 0]);
}

#[test]
fn builds_that_race_for_one_blob_all_succeed_and_a_reader_sees_only_whole_ones() {
    let (project, blobs) = two_versions();
    for _ in 0..15 {
        for mut build in [0, 1, 0, 1].map(|version| start(&project, version)) {
            while build.try_wait().unwrap().is_none() {
                match fs::read(project.output()) {
                    // Where an open file cannot be replaced in one step, it is gone between the two.
                    Err(_) if cfg!(windows) => {}
                    found => assert!(blobs.contains(&found.unwrap())),
                }
            }
            assert!(build.wait().unwrap().success());
        }
        let last = version(&project, &blobs);
        // There, an old blob that was still open stays until the next build.
        assert!(!cfg!(windows) || start(&project, last).wait().unwrap().success());
        assert_eq!(litter(&project), [""; 0]);
    }
}

#[test]
fn a_file_that_another_build_is_writing_is_not_litter() {
    let project = Project::new();
    let file = fs::File::create(project.scratch(".deckle-a1B2c3.tmp")).unwrap();
    file.lock().unwrap();
    project.build();
    assert_eq!(litter(&project).len(), 1);
}

/// Every file under `folder`, with its bytes.
pub fn files(folder: &Path) -> BTreeMap<std::path::PathBuf, Vec<u8>> {
    let entries = fs::read_dir(folder).unwrap().map(Result::unwrap);
    let each = |entry: fs::DirEntry| match entry.file_type().unwrap().is_dir() {
        true => files(&entry.path()),
        false => [(entry.path(), fs::read(entry.path()).unwrap_or_default())].into(),
    };
    entries.flat_map(each).collect()
}

#[cfg(unix)]
mod full_disk {
    use super::*;
    use crate::assert_says;
    use crate::command::deckle;

    /// Runs `deckle WORDS` where no file can grow past a few KB, and checks that it fails and changes
    /// nothing. Gives its message.
    #[track_caller]
    fn refused(project: &Project, words: &str) -> String {
        let before = files(&project.scratch(""));
        let output = Command::new("sh")
            .args([
                "-c",
                &format!("trap '' XFSZ; ulimit -f 4; exec \"$0\" {words}"),
                env!("CARGO_BIN_EXE_deckle"),
            ])
            .current_dir(project.scratch(""))
            .output()
            .unwrap();
        let message = String::from_utf8(output.stderr).unwrap();
        assert_eq!(output.status.code(), Some(1), "{words}: {message}");
        assert!(files(&project.scratch("")) == before, "`{words}` changed the files");
        assert!(!message.contains(".tmp"), "{message}");
        message
    }

    #[test]
    fn every_command_says_so_and_leaves_its_earlier_files_as_they_were() {
        let project = Project::new();
        project.png("a.png", &noise(2, 2, 0)).build();
        fs::copy(project.output(), project.scratch("old.deckle")).unwrap();
        let commands = [
            "build art",
            "extract art.deckle -o out",
            "export art.deckle -o atlas",
            "names art.deckle -o names.rs",
            "diff old.deckle art.deckle --html changes.html",
        ];
        commands.iter().for_each(|words| assert_eq!(deckle(&project, words).0, 0));
        project.png("a.png", &noise(64, 64, 1));
        for seed in 0..12 {
            project.png(&format!("{}{seed}.png", "long".repeat(50)), &noise(64, 64, seed));
        }
        for words in commands {
            assert_says(&refused(&project, words), &["cannot be written", "make room on that disk"]);
            project.build();
        }
    }

    #[test]
    fn so_does_a_build_whose_pixels_outgrow_its_memory() {
        let project = Project::new();
        project.config("[[sprites]]\nfiles = '*'\nraw = true").png("a.png", &noise(2, 2, 0)).build();
        let mut bytes = vec![0; 4 << 20];
        for seed in 0..12 {
            Rng::with_seed(seed).fill(&mut bytes);
            let file = fs::File::create(project.dir().join(format!("{seed}.png"))).unwrap();
            let mut encoder = png::Encoder::new(file, 1024, 1024);
            encoder.set_color(png::ColorType::Rgba);
            encoder.set_compression(png::Compression::NoCompression);
            encoder.write_header().unwrap().write_image_data(&bytes).unwrap();
        }
        let message = refused(&project, "build art");
        assert_says(&message, &["cannot keep the build's pixels here"]);
        assert_eq!(message.matches("error").count(), 2, "one fault, with the system's words: {message}");
    }
}
