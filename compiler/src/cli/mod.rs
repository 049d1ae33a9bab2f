//! The command line: arguments in, library calls out. Results go to standard output and all else
//! to standard error.

mod build;
mod export;
mod init;
mod listing;
mod print;

use std::io::{self, Write};
use std::path::{Path, PathBuf};
use std::process::ExitCode;

use clap::CommandFactory;
use deckle::runtime::Blob;
use deckle::tools::{self, Target};
use deckle::{Fault, Faults};

/// Compiles a folder of 2D game art into one blob, and looks inside blobs.
#[derive(clap::Parser)]
#[command(name = "deckle", version, after_help = EXAMPLES)]
pub enum Command {
    /// Compile a folder into a blob, reusing what has not changed
    Build(build::Arguments),
    /// List what a blob holds, or describe one asset
    Inspect {
        /// The blob
        file: PathBuf,
        /// One asset
        name: Option<String>,
        /// Print JSON
        #[arg(long)]
        json: bool,
        #[command(flatten)]
        query: tools::Query,
    },
    /// Write sprites out as DIR/NAME.png, untrimmed, with straight alpha
    Extract {
        /// The blob
        file: PathBuf,
        /// Sprites or sequences [default: all]
        names: Vec<String>,
        /// The folder to write to
        #[arg(short, long, value_name = "DIR")]
        output: PathBuf,
        /// The tier; 0 is the largest
        #[arg(long, default_value_t = 0, value_name = "N")]
        tier: usize,
        #[command(flatten)]
        replace: Replace,
    },
    /// Write materials out as DIR/NAME.svg: smooth paths to edit, which compile back as sources
    Trace {
        /// The blob
        file: PathBuf,
        /// Materials or levels [default: all]
        names: Vec<String>,
        /// The folder to write to
        #[arg(short, long, value_name = "DIR")]
        output: PathBuf,
        #[command(flatten)]
        replace: Replace,
    },
    /// Check every byte of a blob
    Verify {
        /// The blob
        file: PathBuf,
    },
    /// Write a PDF of a folder's cards at their true size, to print at home or in a shop
    #[command(
        after_help = "Examples:\n  deckle print art -o cards.pdf --duplex\n  deckle print art -o shop.pdf --paper card"
    )]
    Print(print::Arguments),
    /// Write atlases for PixiJS, Phaser or Godot, or cards for playtesters and Tabletop Simulator
    #[command(
        after_help = "Examples:\n  deckle export art -o public/atlas\n  deckle export art.deckle -o public/atlas --format phaser\n  deckle export art -o playtest --format cards"
    )]
    Export(export::Arguments),
    /// List what was added, removed and changed between two blobs; exits with 3 if anything was
    #[command(after_help = "Example:\n  deckle diff released.deckle art.deckle --html changes.html")]
    Diff {
        /// The earlier blob
        old: PathBuf,
        /// The later blob
        new: PathBuf,
        /// Also write a page with pictures of the changes
        #[arg(long, value_name = "FILE")]
        html: Option<PathBuf>,
        #[command(flatten)]
        replace: Replace,
    },
    /// Print a line for each asset with a hash of its content, to keep under version control
    Digest {
        /// The blob
        file: PathBuf,
    },
    /// Print a Rust module of typed constants for a blob's assets
    #[command(after_help = "Example:\n  deckle names art.deckle -o src/assets.rs")]
    Names {
        /// The blob
        file: PathBuf,
        /// Write to this file, unless it holds that text already
        #[arg(short, long, value_name = "FILE")]
        output: Option<PathBuf>,
        #[command(flatten)]
        replace: Replace,
    },
    /// Write a small project to start from
    Init(init::Arguments),
    /// Print the JSON Schema of deckle.toml, for editors
    Schema,
    /// Print a shell's completions for this command
    #[command(after_help = "Example:\n  source <(deckle completions bash)")]
    Completions {
        /// The shell
        shell: clap_complete::Shell,
    },
}

/// What every command that writes a file takes.
#[derive(clap::Args)]
pub struct Replace {
    /// Replace files that this command did not write
    #[arg(long)]
    force: bool,
}

const EXAMPLES: &str = "\
Examples:
  deckle init my-game
  deckle build art -o art.deckle
  deckle build art --watch
  deckle inspect art.deckle heroes/knight
  deckle extract art.deckle heroes/knight -o out
  deckle print art -o cards.pdf
  deckle export art -o public/atlas

Exit status: 0 done, 1 the content or blob is at fault, 2 wrong usage, 3 the blobs differ.";

impl Command {
    pub fn run(self) -> Result<ExitCode, Faults> {
        match self {
            Self::Build(arguments) => arguments.run()?,
            Self::Inspect { file, name, json, query } => print(&with_blob(&file, |blob| {
                let value = match &name {
                    Some(name) => tools::inspect_asset(blob, name, &query)?,
                    None => tools::inspect(blob)?,
                };
                Ok(match (json, name) {
                    (true, _) => value.to_string(),
                    (false, Some(_)) => listing::asset(&value),
                    (false, None) => listing::blob(blob, &value),
                })
            })?)?,
            Self::Extract { file, names, output, tier, replace } => {
                let target = Target { dir: &output, force: replace.force, sources: None };
                wrote(with_blob(&file, |blob| tools::extract(blob, &names, target, tier))?, "PNG", &output);
            }
            Self::Trace { file, names, output, replace } => {
                wrote(
                    with_blob(&file, |blob| tools::trace(blob, &names, &output, replace.force))?,
                    "SVG",
                    &output,
                );
            }
            Self::Print(arguments) => arguments.run()?,
            Self::Export(arguments) => arguments.run()?,
            Self::Diff { old, new, html, replace } => {
                return diff(&old, &new, html.as_deref(), replace.force);
            }
            Self::Digest { file } => print(with_blob(&file, |blob| Ok(tools::digest(blob)?))?.trim_end())?,
            Self::Names { file, output, replace } => names(&file, output.as_deref(), replace.force)?,
            Self::Init(arguments) => arguments.run()?,
            Self::Schema => print(&format!("{:#}", deckle::config_schema()))?,
            Self::Completions { shell } => {
                let mut script = Vec::new();
                clap_complete::generate(shell, &mut Self::command(), "deckle", &mut script);
                print(&String::from_utf8_lossy(&script))?;
            }
            Self::Verify { file } => {
                let faults = with_blob(&file, |blob| Ok(tools::verify(blob)))?;
                if !faults.is_empty() {
                    return Err(Faults(
                        faults.iter().map(|cause| Fault::new(file.display(), cause)).collect(),
                    ));
                }
                print(&format!("{}: ok", file.display()))?;
            }
        }
        Ok(ExitCode::SUCCESS)
    }
}

fn diff(old: &Path, new: &Path, html: Option<&Path>, force: bool) -> Result<ExitCode, Faults> {
    let open = |file: &Path| with_blob(file, |blob| Ok(blob.clone()));
    let (before, after) = (open(old)?, open(new)?);
    let is_sound =
        || tools::verify(&before).iter().all(|fault| matches!(fault, deckle::runtime::Error::Draft));
    let damaged =
        |cause: &dyn std::fmt::Display| Fault::new(if is_sound() { new } else { old }.display(), cause);
    let diff = tools::diff(&before, &after).map_err(|cause| damaged(&cause))?;
    html.map_or(Ok(()), |path| diff.write_html(path, force)).map_err(|error| match error {
        tools::Error::Faults(faults) => faults,
        other => damaged(&other).into(),
    })?;
    print(&diff.to_string())?;
    Ok(if diff.changes.is_empty() { ExitCode::SUCCESS } else { ExitCode::from(3) })
}

fn wrote(count: usize, format: &str, dir: &Path) {
    let files = if count == 1 { "file" } else { "files" };
    say(format!("wrote {count} {format} {files} to {}", dir.display()));
}

fn names(blob: &Path, output: Option<&Path>, force: bool) -> Result<(), Faults> {
    match output {
        Some(path) => with_blob(blob, |blob| tools::write_rust_module(blob, path, force)),
        None => Ok(print(with_blob(blob, |blob| Ok(tools::rust_module(blob)?))?.trim_end())?),
    }
}

/// Opens `file` for a tool, and names it in whatever turns out to be wrong with it.
fn with_blob<T>(file: &Path, tool: impl FnOnce(&Blob) -> Result<T, tools::Error>) -> Result<T, Faults> {
    Blob::open(file).map_err(Into::into).and_then(|blob| tool(&blob)).map_err(|error| match error {
        tools::Error::Faults(faults) => faults,
        tools::Error::Blob(deckle::runtime::Error::Io { cause, .. }) => {
            Fault::new(file.display(), format!("cannot be opened: {cause}")).into()
        }
        other => Fault::new(file.display(), other).into(),
    })
}

/// Prints a result. A reader that has seen enough, as `head` does, is no fault.
fn print(text: &str) -> Result<(), Fault> {
    match writeln!(io::stdout().lock(), "{text}") {
        Err(cause) if cause.kind() != io::ErrorKind::BrokenPipe => Err(Fault::new("standard output", cause)),
        _ => Ok(()),
    }
}

/// Prints a message. If nobody is there to read it, the work goes on.
pub fn say(message: impl std::fmt::Display) {
    _ = writeln!(io::stderr().lock(), "{message}");
}
