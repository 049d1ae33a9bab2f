//! The limits, through the `deckle` command under a cap on its memory and its time. Each figure is
//! read from `docs/limits.md`, so the page cannot promise what the command does not do.

mod animations;
mod folder;
mod fonts;
mod links;
mod memory;
mod rigs;
mod settings;
mod svg;
mod tables;
mod worlds;

use std::fs::File;
use std::process::Command;
use std::time::{Duration, Instant};

use deckle_tests::Project;
use deckle_tests::svg::assert_says;

/// The memory that a build may take, in KiB. Linux enforces it.
const MEMORY: usize = 768 << 10;

/// Far more than any of these builds takes, even unoptimised on a busy machine, and far less than
/// they would take without their limits.
const DEADLINE: Duration = Duration::from_secs(180);

/// The figure in the row of the table whose description has this `start`.
#[track_caller]
fn limit(start: &str) -> usize {
    let rows =
        include_str!("../../docs/limits.md").lines().map(|row| row.split('|').map(str::trim).collect());
    let row: Vec<&str> =
        rows.into_iter().find(|row: &Vec<_>| row.len() == 5 && row[2].starts_with(start)).unwrap();
    let (number, unit) = row[3].strip_suffix(" MiB").map_or((row[3], 1), |number| (number, 1 << 20));
    number.replace(',', "").parse::<usize>().unwrap() * unit
}

/// The exit code and the messages of a capped build. There is no code if the system stopped it.
#[track_caller]
fn build(project: &Project) -> (Option<i32>, String) {
    let deckle = env!("CARGO_BIN_EXE_deckle");
    let mut command = Command::new(if cfg!(target_os = "linux") { "sh" } else { deckle });
    if cfg!(target_os = "linux") {
        command.args(["-c", &format!("ulimit -c 0 && ulimit -d {MEMORY} && exec \"$0\" \"$@\""), deckle]);
    }
    let log = project.scratch("messages");
    command.arg("build").arg(project.dir()).arg("-o").arg(project.output());
    let mut child =
        command.env("RAYON_NUM_THREADS", "2").stderr(File::create(&log).unwrap()).spawn().unwrap();
    let started = Instant::now();
    while child.try_wait().unwrap().is_none() && started.elapsed() < DEADLINE {
        std::thread::sleep(Duration::from_millis(10));
    }
    _ = child.kill();
    let status = child.wait().unwrap();
    assert!(started.elapsed() < DEADLINE, "the build ran past its deadline");
    (status.code(), std::fs::read_to_string(log).unwrap())
}

#[track_caller]
fn accepts(project: &Project) {
    let (code, messages) = build(project);
    assert_eq!(code, Some(0), "{messages:.2000}");
}

#[track_caller]
fn refuses(project: &Project, parts: &[&str]) {
    let (code, messages) = build(project);
    assert_eq!(code, Some(1), "{messages:.2000}");
    assert_says(&messages, parts);
}

/// Checks that what `make` makes of one more than the limit in the row `start` is refused, at `place`
/// and with the figure. It gives the limit.
#[track_caller]
fn past(start: &str, place: &str, make: impl Fn(usize) -> Project) -> usize {
    let most = limit(start);
    refuses(&make(most + 1), &[place, &format!(" {most}")]);
    most
}

/// The same, and that the limit itself is taken.
#[track_caller]
fn edge(start: &str, place: &str, make: impl Fn(usize) -> Project) {
    accepts(&make(past(start, place, &make)));
}

/// Checks that `path` is refused once it has a byte more than the row `start` allows.
#[track_caller]
fn past_its_size(start: &str, project: &Project, path: &str) {
    let most = limit(start);
    let file = File::options().write(true).open(project.dir().join(path)).unwrap();
    file.set_len(most as u64 + 1).unwrap();
    refuses(project, &[&format!("{path}: holds more than {} MiB", most >> 20), "help: "]);
}

fn with(path: &str, bytes: impl AsRef<[u8]>) -> Project {
    let project = Project::new();
    project.file(path, bytes);
    project
}

fn repeated(count: usize, item: impl Fn(usize) -> String) -> String {
    (0..count).map(item).collect()
}

/// A PNG that claims a size and has the pixels of a smaller one.
fn png_claiming(width: usize, height: usize) -> Vec<u8> {
    let mut bytes = Vec::new();
    let mut writer = png::Encoder::new(&mut bytes, width as u32, height as u32).write_header().unwrap();
    writer.write_chunk(png::chunk::IDAT, &[0x78, 0x9c, 0x03, 0, 0, 0, 0, 1]).unwrap();
    drop(writer);
    bytes
}

#[cfg(target_os = "linux")]
#[test]
fn the_cap_on_memory_is_real() {
    let side = limit("Side of a bitmap") as u32;
    let (code, messages) =
        build(&with("a.svg", deckle_tests::svg::svg(side, side, "<rect width='9' height='9'/>")));
    assert_eq!(code, None, "the largest sprite takes more than the cap: {messages}");
}
