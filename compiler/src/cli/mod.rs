//! The command line: arguments in, library calls out. Results go to standard output and all else
//! to standard error.

mod build;
mod listing;

use std::io::{self, Write};
use std::path::{Path, PathBuf};
use std::process::ExitCode;

use deckle::runtime::Blob;
use deckle::{Fault, Faults, tools};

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
        /// Replace files that are there already
        #[arg(long)]
        force: bool,
    },
    /// Check every byte of a blob
    Verify {
        /// The blob
        file: PathBuf,
    },
}

const EXAMPLES: &str = "\
Examples:
  deckle build art -o art.deckle
  deckle inspect art.deckle heroes/knight
  deckle extract art.deckle heroes/knight -o out

Exit status: 0 done, 1 the content or blob is at fault, 2 wrong usage.";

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
            Self::Extract { file, names, output, tier } => {
                let count = with_blob(&file, |blob| tools::extract(blob, &names, &output, tier))?;
                eprintln!(
                    "wrote {count} PNG {} to {}",
                    if count == 1 { "file" } else { "files" },
                    output.display()
                );
            }
            Self::Trace { file, names, output, force } => {
                let count = with_blob(&file, |blob| tools::trace(blob, &names, &output, force))?;
                let files = if count == 1 { "file" } else { "files" };
                eprintln!("wrote {count} SVG {files} to {}", output.display());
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
