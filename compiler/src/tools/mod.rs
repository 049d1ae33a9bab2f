//! Tools that inspect, check, compare and export blobs, and that print a folder's cards.

mod armatures;
mod cards;
mod diff;
mod export;
mod extract;
mod fonts;
mod inspect;
mod inventory;
mod kinds;
mod maps;
mod materials;
mod names;
mod picture;
mod png;
mod print;
mod scribbles;
mod sprites;
mod target;
mod verify;

use deckle_runtime::format::Layout;
pub use diff::{Change, Diff, diff};
pub use export::{Format, PageImage, SAFE_SIDE, Style, export};
pub use extract::extract;
pub use inspect::{Query, inspect, inspect_asset};
pub use inventory::digest;
use kinds::{KINDS, Kind, listed};
pub use materials::trace;
pub use names::{rust_module, write_rust_module};
pub use print::{Paper, Printed, Printing, print};
pub use target::Target;
pub use verify::verify;

pub use crate::build::costs::Cost;

/// Why a tool could not do its work.
#[derive(Debug, thiserror::Error)]
#[non_exhaustive]
pub enum Error {
    /// The blob cannot be read.
    #[error(transparent)]
    Blob(#[from] deckle_runtime::Error),
    /// What was asked cannot be done: a name is unknown, or a file cannot be written.
    #[error(transparent)]
    Faults(#[from] crate::Faults),
}

impl From<crate::Fault> for Error {
    fn from(fault: crate::Fault) -> Self {
        Self::Faults(fault.into())
    }
}

impl From<deckle_runtime::output::Error> for Error {
    fn from(error: deckle_runtime::output::Error) -> Self {
        Self::Faults(error.into())
    }
}

/// The fault of asking for a `name` that no asset in the sections `tags` has.
fn unknown(
    blob: &deckle_runtime::Blob,
    name: &str,
    what: &str,
    tags: &[deckle_runtime::format::Tag],
) -> crate::Fault {
    let tables = tags.iter().map(|&tag| blob.table(tag));
    let names = tables.flat_map(|table| (0..table.count()).filter_map(move |id| table.decode(id).ok()));
    let names = names.filter(|name: &&str| !deckle_runtime::is_part(name));
    crate::Fault::new(name, format!("the blob has no {what} of this name"))
        .help("`deckle inspect FILE` lists what it holds")
        .suggest(name, names)
}
