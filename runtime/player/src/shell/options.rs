//! The command line.

use std::ffi::OsString;
use std::path::PathBuf;

use clap::builder::PossibleValuesParser;
use clap::{CommandFactory, FromArgMatches, Parser, value_parser};

use super::scene::Program;

/// The longest side of a picture or window, in pixels: the largest texture that any adapter has.
pub const MAX_SIDE: u32 = 8192;

/// Frames a second, where there is no display to set the pace.
pub const FRAME_RATE: f64 = 60.0;
pub const DEFAULT_SIZE: [u32; 2] = [1280, 800];

/// Shows Deckle blobs in a window, or draws them to a picture with no display.
#[derive(Clone, Debug, Parser)]
#[command(version)]
pub struct Options {
    /// Blobs from `deckle build`; where names clash, the later blob wins
    #[arg(required = true, value_name = "FILE")]
    pub files: Vec<PathBuf>,
    /// The scene to open [default: gallery, or world for the sample game]
    #[arg(long)]
    pub scene: Option<String>,
    /// Draw this asset alone, on a clear background, at its own size
    #[arg(long, value_name = "NAME", conflicts_with = "scene")]
    pub show: Option<String>,
    /// Give the card that is shown a live value, as in health=3; may be repeated
    #[arg(long, value_name = "NAME=VALUE", requires = "show", value_parser = value)]
    pub set: Vec<(String, String)>,
    /// Show cards in this language
    #[arg(long, value_name = "CODE")]
    pub language: Option<String>,
    /// Pixels for each logical pixel [default: 1, or the display's own scale]
    #[arg(long, value_name = "S", value_parser = scale)]
    pub scale: Option<f32>,
    /// The window's size in logical pixels [default: 1280x800]
    #[arg(long, value_name = "WxH", value_parser = size)]
    pub size: Option<[u32; 2]>,
    /// The GPU memory that art may fill
    #[arg(long, value_name = "MIB", value_parser = value_parser!(u32).range(1..))]
    pub budget: Option<u32>,
    /// Items in the stress load of --bench, where the blob does not set the number
    #[arg(long, value_name = "N", default_value_t = 10_000, value_parser = value_parser!(u32).range(..=2_000_000))]
    pub count: u32,
    /// Replay the input events in this file
    #[arg(long, value_name = "FILE")]
    pub script: Option<PathBuf>,
    /// Write a picture and exit, with no window
    #[arg(long, value_name = "PNG")]
    pub shot: Option<PathBuf>,
    /// Let --shot replace a file that is not a screenshot
    #[arg(long, requires = "shot")]
    pub force: bool,
    /// Put the clock forward by this much: at the start, or for --shot, after the script
    #[arg(long, value_name = "SECONDS", default_value_t = 0.0, value_parser = seconds)]
    pub time: f64,
    /// Run the scene's stress load with no window, and print its figures as JSON
    #[arg(long, value_name = "FRAMES", value_parser = value_parser!(u32).range(1..))]
    pub bench: Option<u32>,
    /// The folder for saves [default: $DECKLE_DATA, or else the user's data folder, which --shot,
    /// --bench and --script never touch]
    #[arg(long, value_name = "DIR")]
    pub data: Option<PathBuf>,
}

impl Options {
    /// From a command line, whose first word is the program.
    pub fn read(program: Program, words: impl IntoIterator<Item = OsString>) -> Result<Self, clap::Error> {
        let scenes = program.scenes.iter().map(|scene| scene.name);
        let command =
            Self::command().mut_arg("scene", |arg| arg.value_parser(PossibleValuesParser::new(scenes)));
        Self::from_arg_matches(&command.try_get_matches_from(words)?)
    }

    pub fn is_headless(&self) -> bool {
        self.shot.is_some() || self.bench.is_some()
    }
}

pub fn size(text: &str) -> Result<[u32; 2], String> {
    let side = |side: &str| side.parse().ok().filter(|side| (1..=MAX_SIDE).contains(side));
    let size =
        text.split_once(['x', 'X', '×']).and_then(|(width, height)| Some([side(width)?, side(height)?]));
    size.ok_or_else(|| format!("a size is written as 1280x800, with sides from 1 to {MAX_SIDE}"))
}

fn value(text: &str) -> Result<(String, String), &'static str> {
    let (name, value) = text.split_once('=').ok_or("a value is written as health=3")?;
    Ok((name.trim().into(), value.into()))
}

fn scale(text: &str) -> Result<f32, &'static str> {
    text.parse()
        .ok()
        .filter(|scale| (0.001..=1000.0).contains(scale))
        .ok_or("a scale is a number from 0.001 to 1000")
}

fn seconds(text: &str) -> Result<f64, &'static str> {
    text.parse().ok().filter(|time| (0.0..=1e9).contains(time)).ok_or("a time is a number of seconds, from 0")
}

/// A fault in how the program was called, which exits with 2.
#[derive(Debug, thiserror::Error)]
#[error("{0}")]
pub struct Usage(pub String);
