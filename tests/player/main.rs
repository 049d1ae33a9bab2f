//! The player, through its real binary: by script with no display, and on Linux in a real window.

mod armatures;
mod deck;
mod dungeon;
mod fixtures;
mod gallery;
mod manual;
mod paint;
mod reload;
mod saves;
mod shell;
#[cfg(target_os = "linux")]
mod window;
mod world;

use std::fs;
use std::path::{Path, PathBuf};
use std::process::{Command, Output};

use image::RgbaImage;
use tempfile::TempDir;

/// Runs of the player on some blobs, with a home folder of their own.
struct Play {
    blobs: Vec<PathBuf>,
    flags: Vec<String>,
    home: TempDir,
}

impl Play {
    /// `flags` are parted by spaces.
    fn new(blob: &Path, flags: &str) -> Self {
        let flags = flags.split_whitespace().map(String::from).collect();
        Self { blobs: vec![blob.into()], flags, home: TempDir::new().unwrap() }
    }

    /// Keeps saves from run to run.
    fn saving(mut self) -> Self {
        self.flags.push(format!("--data={}", self.path("saves").display()));
        self
    }

    fn path(&self, name: &str) -> PathBuf {
        self.home.path().join(name)
    }

    /// Where [`Self::saving`] keeps the decks.
    fn save(&self) -> PathBuf {
        self.path("saves/art/decks.json")
    }

    fn saved(&self) -> serde_json::Value {
        fs::read(self.save()).ok().and_then(|bytes| serde_json::from_slice(&bytes).ok()).unwrap_or_default()
    }

    fn command(&self) -> Command {
        let mut command = Command::new(env!("CARGO_BIN_EXE_deckle-play"));
        command.args(&self.blobs).args(&self.flags);
        command.envs(["XDG_DATA_HOME", "APPDATA"].map(|name| (name, self.path("data"))));
        for name in ["DISPLAY", "WAYLAND_DISPLAY", "DECKLE_DATA"] {
            command.env_remove(name);
        }
        command
    }

    /// The command that plays `script`, whose lines may also be parted by `;`.
    fn scripted(&self, script: &str) -> Command {
        fs::write(self.path("input.txt"), script.replace(';', "\n")).unwrap();
        let mut command = self.command();
        command.arg("--script").arg(self.path("input.txt"));
        command
    }

    fn attempt(&self, script: &str) -> Output {
        self.scripted(script).arg("--shot").arg(self.path("shot.png")).output().unwrap()
    }

    /// Plays a script, whose `expect` lines are the test's assertions, and returns what it printed.
    #[track_caller]
    fn run(&self, script: &str) -> String {
        succeeded(self.attempt(script))
    }

    /// The picture after a script.
    #[track_caller]
    fn shot(&self, script: &str) -> RgbaImage {
        self.run(script);
        image::open(self.path("shot.png")).unwrap().into_rgba8()
    }

    /// The messages of a run that must end with this exit code.
    #[track_caller]
    fn fails(&self, script: &str, code: i32) -> String {
        let output = self.attempt(script);
        let messages = String::from_utf8(output.stderr).unwrap();
        assert_eq!(output.status.code(), Some(code), "{messages}");
        messages
    }

    #[track_caller]
    fn bench(&self, frames: u32) -> serde_json::Value {
        let output = self.command().args(["--bench", &frames.to_string()]).output().unwrap();
        serde_json::from_str(&succeeded(output)).unwrap()
    }
}

#[track_caller]
fn succeeded(output: Output) -> String {
    assert!(output.status.success(), "{}: {}", output.status, String::from_utf8_lossy(&output.stderr));
    String::from_utf8(output.stdout).unwrap()
}

/// The place of `name` in what a script's `print` listed.
#[track_caller]
fn place(printed: &str, name: &str) -> [u32; 2] {
    let line = printed.lines().find_map(|line| line.strip_prefix(name)?.strip_prefix('\t')).expect(name);
    let mut numbers = line.split([',', '\t']).map(|number| number.parse().unwrap());
    [(); 2].map(|()| numbers.next().unwrap())
}
