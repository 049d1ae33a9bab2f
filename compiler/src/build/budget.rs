//! Fails a build that outgrows its `[budget]`, and says what takes the room.

use std::cmp::Reverse;
use std::path::Path;

use bytesize::ByteSize;
use deckle_runtime::Blob;
use indicatif::{DecimalBytes, HumanBytes};

use super::Report;
use super::costs::{self, Asset};
use crate::config::Config;
use crate::faults::Fault;

/// How many of the largest assets a fault names.
const NAMED: usize = 5;

/// The faults of the blob at `path`, which `report` describes.
pub fn check(config: &Config, report: &Report, path: &Path) -> Vec<Fault> {
    let check = |key: &str, what: &str, limit: Option<ByteSize>, used: u64, share: fn(&Asset<'_>) -> u64| {
        let limit = limit.filter(|limit| used > limit.0)?;
        let shown = |bytes: u64| {
            if key == "gpu" { HumanBytes(bytes).to_string() } else { DecimalBytes(bytes).to_string() }
        };
        let (used, over, limit) = (shown(used), shown(used - limit.0), shown(limit.0));
        let fault =
            Fault::new(&config.file, format!("{what} {used}, which is {over} over the budget of {limit}"));
        let largest = Blob::open(path).and_then(|blob| {
            let mut assets = costs::assets(&blob)?;
            assets.retain(|asset| share(asset) > 0);
            assets.sort_by_key(|asset| Reverse(share(asset)));
            Ok(assets
                .iter()
                .take(NAMED)
                .map(|asset| format!("{} ({})", asset.name, shown(share(asset))))
                .collect::<Vec<_>>())
        });
        let help =
            format!("raise it, or shrink the largest assets: {}", largest.unwrap_or_default().join(", "));
        Some(fault.at(format!("[budget] `{key}`")).help(help))
    };
    let blob = check("blob", "the blob would be", config.budget.blob, report.bytes, |asset| asset.cost.bytes);
    let gpu = check("gpu", "the shared sheets would take", config.budget.gpu, report.gpu_bytes, |asset| {
        asset.cost.resident
    });
    blob.into_iter().chain(gpu).collect()
}
