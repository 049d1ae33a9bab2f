//! Measures Deckle beside its peers, and reports each target as met or missed. `cargo xtask bench`
//! builds the release binaries and runs this.

mod armatures;
mod bevy;
mod build;
mod cards;
mod changes;
mod deck;
mod features;
mod fill;
mod groups;
mod harness;
mod maps;
mod materials;
mod native;
mod painted;
mod plain;
mod print;
mod runtime;
mod scale;
mod scribbles;
mod sheets;
mod storage;
mod stream;
mod text;
mod web;
mod workflow;

use std::path::PathBuf;
use std::process::ExitCode;

use anyhow::{Result, bail};
use clap::Parser;
use harness::{Bench, measure};

type Area = (&'static str, fn(&mut Bench) -> Result<()>);

const AREAS: &[Area] = &[
    ("native", native::run),
    ("painted", painted::run),
    ("build", build::cold),
    ("memory", build::memory),
    ("rebuild", build::rebuild),
    ("changes", changes::run),
    ("sweep", native::others),
    ("scale", scale::run),
    ("features", features::run),
    ("groups", groups::run),
    ("sheets", sheets::run),
    ("cards", cards::run),
    ("workbook", cards::workbook),
    ("draft", cards::draft),
    ("print", print::run),
    ("storage", storage::run),
    ("crates", runtime::crates),
    ("open", runtime::open),
    ("decode", runtime::decode),
    ("draw", runtime::draw),
    ("text", text::run),
    ("fill", fill::run),
    ("stream", stream::run),
    ("scribbles", scribbles::run),
    ("deck", deck::run),
    ("armatures", armatures::run),
    ("bc7", workflow::bc7),
    ("reload", workflow::reload),
    ("patch", workflow::patch),
    ("materials", materials::run),
    ("maps", maps::run),
    ("walk", maps::walk),
    ("web", web::run),
    ("bevy", bevy::run),
];

#[derive(Parser)]
#[command(name = "cargo xtask bench")]
struct Arguments {
    /// What to measure [default: everything]
    #[arg(value_parser = AREAS.iter().map(|area| area.0).collect::<Vec<_>>())]
    areas: Vec<String>,
    /// Run the slow peers too, and not only the fastest on each set
    #[arg(long)]
    slow_peers: bool,
    /// Run no peer, and skip the targets that need one; for tuning
    #[arg(long, conflicts_with = "slow_peers")]
    no_peers: bool,
    /// A folder that has the sets already [default: fetch them]
    #[arg(long, value_name = "DIR")]
    sets: Option<PathBuf>,
}

fn main() -> Result<ExitCode> {
    if let Some(result) = measure::serve() {
        return result.map(|()| ExitCode::SUCCESS);
    }
    let arguments = Arguments::parse();
    if cfg!(debug_assertions) {
        bail!("a debug build measures nothing of use; run `cargo xtask bench`");
    }
    let mut bench = Bench::new(arguments.sets, !arguments.no_peers, arguments.slow_peers)?;
    for (name, run) in AREAS {
        if arguments.areas.is_empty() || arguments.areas.iter().any(|area| area == name) {
            println!("\n## {name}");
            run(&mut bench)?;
        }
    }
    Ok(bench.report.finish())
}
