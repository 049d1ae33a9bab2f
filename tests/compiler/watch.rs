//! `deckle build --watch` and the runtime's live reload, as editors really save.

use std::fs;
use std::io::{BufRead, BufReader, Write};
use std::process::{Child, Command, Stdio};
use std::sync::mpsc::{Receiver, channel};
use std::time::Duration;

use deckle_runtime::{Blob, LiveFile, Sprite};
use deckle_tests::Project;
use deckle_tests::pictures::{encode, noise};

/// Only a fault makes a test wait this long.
const PATIENCE: Duration = Duration::from_secs(60);

struct Watcher {
    child: Child,
    lines: Receiver<String>,
}

impl Watcher {
    fn start(project: &Project, words: &str) -> Self {
        let mut command = Command::new(env!("CARGO_BIN_EXE_deckle"));
        command.args(["build", "--watch"]).args(words.split_whitespace()).current_dir(project.scratch(""));
        let mut child = command.stderr(Stdio::piped()).spawn().unwrap();
        let (stderr, (sender, lines)) = (child.stderr.take().unwrap(), channel());
        std::thread::spawn(move || {
            BufReader::new(stderr).lines().map_while(Result::ok).try_for_each(|line| sender.send(line))
        });
        let watcher = Self { child, lines };
        watcher.wait_for("Watching");
        watcher
    }

    #[track_caller]
    fn wait_for(&self, text: &str) {
        while !self.lines.recv_timeout(PATIENCE).expect(text).contains(text) {}
    }

    /// Waits for the build after which the sprite `name` has this width.
    #[track_caller]
    fn wait_for_width(&self, file: &mut LiveFile, name: &str, width: u32) {
        let has_it =
            |blob: Blob| blob.find::<Sprite>(name).unwrap().is_some_and(|sprite| sprite.size[0] == width);
        while !file.poll().is_some_and(|blob| has_it(blob.unwrap())) {
            self.wait_for("Watching");
        }
    }
}

impl Drop for Watcher {
    fn drop(&mut self) {
        self.child.kill().unwrap();
        self.child.wait().unwrap();
    }
}

fn svg(width: u32) -> String {
    format!(
        r#"<svg xmlns="http://www.w3.org/2000/svg" width="{width}" height="4"><rect width="2" height="2"/></svg>"#
    )
}

#[test]
fn every_way_of_saving_is_seen_and_a_broken_file_leaves_the_last_blob() {
    let project = Project::new();
    project.file("a.svg", svg(1));
    let watcher = Watcher::start(&project, "art");
    let (mut live, _) = LiveFile::open(project.output()).unwrap();
    let path = |name: &str| project.dir().join(name);

    for width in [2, 3] {
        project.file(".a.svg.swp", "swap");
        fs::rename(path("a.svg"), path("a.svg~")).unwrap();
        project.file("a.svg", svg(width));
        watcher.wait_for_width(&mut live, "a", width);
    }
    project.file("a.svg.tmp", svg(4));
    fs::rename(path("a.svg.tmp"), path("a.svg")).unwrap();
    watcher.wait_for_width(&mut live, "a", 4);

    let png = encode(noise(50, 50, 1), image::ImageFormat::Png);
    project.file("new/folder/b.png", &png[..png.len() / 2]);
    watcher.wait_for("error: new/folder/b.png");
    assert_eq!(project.blob().require::<Sprite>("a").unwrap().size[0], 4);
    fs::File::options()
        .append(true)
        .open(path("new/folder/b.png"))
        .unwrap()
        .write_all(&png[png.len() / 2..])
        .unwrap();
    watcher.wait_for_width(&mut live, "new/folder/b", 50);

    project.config("[[sprites]]\nfiles = 'a.svg'\nwidth = 9");
    watcher.wait_for_width(&mut live, "a", 9);

    // As switching branches can: the whole folder goes, and comes back. Wine keeps one that is watched.
    if !cfg!(windows) {
        fs::remove_dir_all(project.dir()).unwrap();
        watcher.wait_for("cannot open this folder");
        for width in [5, 6] {
            project.file("a.svg", svg(width));
            watcher.wait_for_width(&mut live, "a", width);
        }
    }
}

#[test]
fn a_blob_inside_the_folder_and_litter_start_no_build() {
    let project = Project::new();
    project.file("a.svg", svg(1));
    fs::create_dir(project.dir().join("out")).unwrap();
    let watcher = Watcher::start(&project, "art -o art/out/game.bin --clean");
    project.file(".a.svg.swp", "swap");
    std::thread::sleep(Duration::from_millis(400));
    assert_eq!(watcher.lines.try_iter().filter(|line| !line.is_empty()).collect::<Vec<_>>(), [""; 0]);
    project.file("a.svg", svg(2));
    watcher.wait_for("game.bin");
}

#[test]
fn a_log_in_the_folder_starts_no_build_but_a_table_of_any_name_does() {
    let project = Project::new();
    project.file("build.log", "").file("log.json", "Built").file("t.svg", svg(1)).file("t.txt", "id\na");
    let watcher = Watcher::start(project.config("[[cards]]\ntable = 't.txt'\ntemplate = 't.svg'"), "art");
    for (table, outcome) in [("name\na", "error: t.txt"), ("id\nb", "art.deckle")] {
        project.file("build.log", table).file("log.json", "Built again");
        std::thread::sleep(Duration::from_millis(400));
        assert_eq!(watcher.lines.try_iter().filter(|line| !line.is_empty()).collect::<Vec<_>>(), [""; 0]);
        fs::write(project.scratch("t.txt"), table).unwrap();
        fs::rename(project.scratch("t.txt"), project.dir().join("t.txt")).unwrap();
        watcher.wait_for(outcome);
        watcher.wait_for("Watching");
    }
    project.config("[atlas");
    watcher.wait_for("error: deckle.toml");
    std::thread::sleep(Duration::from_millis(400));
    watcher.lines.try_iter().for_each(drop);
    project.file("build.log", "error");
    std::thread::sleep(Duration::from_millis(400));
    assert_eq!(watcher.lines.try_iter().count(), 0);
    project.config("");
    watcher.wait_for("art.deckle");
}

#[test]
#[cfg_attr(windows, ignore = "Wine does not remove a folder that holds a watched one")]
fn the_watch_outlasts_the_folder_above_the_content() {
    let project = Project::new();
    project.file("inner/a.svg", svg(1));
    let watcher = Watcher::start(&project, "art/inner -o art.deckle");
    let (mut live, _) = LiveFile::open(project.output()).unwrap();
    fs::remove_dir_all(project.dir()).unwrap();
    watcher.wait_for("cannot open this folder");
    for width in [2, 3] {
        project.file("inner/a.svg", svg(width));
        watcher.wait_for_width(&mut live, "a", width);
    }
}

#[cfg(unix)]
#[test]
fn a_hidden_file_or_folder_is_watched_if_a_link_leads_to_it() {
    use std::os::unix::fs::symlink;
    let project = Project::new();
    project.file(".masters/a.svg", svg(1)).file(".more/b.svg", svg(1));
    symlink(".masters/a.svg", project.dir().join("a.svg")).unwrap();
    symlink(".more", project.dir().join("more")).unwrap();
    let watcher = Watcher::start(&project, "art");
    let (mut live, _) = LiveFile::open(project.output()).unwrap();
    project.file(".more/b.svg", svg(2));
    watcher.wait_for_width(&mut live, "more/b", 2);
    project.remove(".masters/a.svg");
    watcher.wait_for("error: a.svg");
    project.file(".masters/a.svg", svg(3));
    watcher.wait_for_width(&mut live, "a", 3);
}

#[test]
fn a_mapped_live_file_moves_to_memory_where_copying_over_it_does_no_harm() {
    let project = Project::new();
    let built = project.png("a.png", &noise(64, 64, 1)).build();
    let (mut live, mapped) = LiveFile::map(project.output()).unwrap();
    let next = || live.poll().ok_or_else(|| std::thread::sleep(Duration::from_millis(1))).ok();
    let copy = std::iter::repeat_with(next).take(60_000).flatten().next().unwrap().unwrap();
    assert!(live.poll().is_none());
    drop(mapped);
    fs::write(project.output(), "cut").unwrap();
    assert!(copy.as_bytes() == built.as_bytes() && live.poll().unwrap().is_err());
}
