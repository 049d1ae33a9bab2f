//! What changed between two blobs, by content and not by place on a sheet.

mod html;

use std::collections::BTreeMap;
use std::fmt;

use deckle_runtime::format::Tag;
use deckle_runtime::pixels::Decoder;
use deckle_runtime::{Blob, Result};
use indicatif::{DecimalBytes, HumanBytes};
use rayon::prelude::*;

use crate::assets::plural;
use crate::build::costs::{self, Asset, Cost};
use crate::store::Cache;

/// One asset that was added, removed or changed.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Change {
    /// Its kind, in the plural, as `inspect` has it.
    pub kind: String,
    /// Its name.
    pub name: String,
    /// What it cost in the old blob; `None` if it was added.
    pub old: Option<Cost>,
    /// What it costs in the new blob; `None` if it was removed.
    pub new: Option<Cost>,
    tag: Tag,
}

/// The difference between two blobs. `Display` lists it.
#[derive(Debug)]
pub struct Diff<'a> {
    /// Sorted by name. It is empty if the blobs hold the same assets, however they are packed.
    pub changes: Vec<Change>,
    /// What the old and the new blob cost in all.
    pub totals: [Cost; 2],
    blobs: [&'a Blob; 2],
}

/// Compares two blobs. A sprite that one compiler drew from the same sources is no change, even if two
/// machines rounded its pixels differently.
pub fn diff<'a>(old: &'a Blob, new: &'a Blob) -> Result<Diff<'a>> {
    let mut pairs: BTreeMap<(&str, Tag), [Option<Asset<'_>>; 2]> = BTreeMap::new();
    for (side, blob) in [old, new].into_iter().enumerate() {
        for asset in costs::assets(blob)? {
            pairs.entry((asset.name, asset.tag)).or_default()[side] = Some(asset);
        }
    }
    let sources = [old, new].map(Cache::sources);
    let change = |decoders: &mut [Decoder; 2],
                  ((name, tag), [before, after]): ((&str, Tag), [Option<Asset<'_>>; 2])| {
        if let (Some(before), Some(after)) = (before, after) {
            let (stored, origin) = (before.storage(old)?, before.origin(old, &sources[0])?);
            if (stored.is_some() && stored == after.storage(new)?)
                || (origin.is_some() && origin == after.origin(new, &sources[1])?)
                || before.content(old, &mut decoders[0])? == after.content(new, &mut decoders[1])?
            {
                return Ok(None);
            }
        }
        let [old, new] = [before, after].map(|asset| asset.map(|asset| asset.cost));
        Ok(Some(Change { kind: plural(tag), name: name.into(), old, new, tag }))
    };
    let changes = Vec::from_iter(pairs).into_par_iter().map_init(Default::default, change);
    Ok(Diff {
        changes: changes.filter_map(Result::transpose).collect::<Result<_>>()?,
        totals: [Cost::of_blob(old)?, Cost::of_blob(new)?],
        blobs: [old, new],
    })
}

impl Change {
    /// `added`, `removed` or `changed`.
    pub fn verb(&self) -> &'static str {
        match (self.old, self.new) {
            (None, _) => "added",
            (_, None) => "removed",
            _ => "changed",
        }
    }

    fn costs(&self) -> String {
        let [old, new] = [self.old, self.new].map(Option::unwrap_or_default);
        let [before, after] = [old, new].map(|cost| cost.resident.saturating_add(cost.streamed));
        let bytes = format!("blob {}", signed(old.bytes, new.bytes, file_size));
        if before.max(after) == 0 {
            bytes
        } else {
            format!("{bytes}, GPU {}", signed(before, after, memory_size))
        }
    }
}

impl Diff<'_> {
    /// The counts of changes, and then the totals, a line each.
    fn summary(&self) -> Vec<String> {
        let count = |verb: &str| {
            format!("{} {verb}", self.changes.iter().filter(|change| change.verb() == verb).count())
        };
        let total = |what: &str, size: fn(u64) -> String, part: fn(Cost) -> u64| {
            let [old, new] = self.totals.map(part);
            (old.max(new) > 0)
                .then(|| format!("{what}: {} -> {} ({})", size(old), size(new), signed(old, new, size)))
        };
        let lines = [
            Some(["added", "removed", "changed"].map(count).join(", ")),
            total("blob", file_size, |cost| cost.bytes),
            total("resident GPU memory", memory_size, |cost| cost.resident),
            total("streamed GPU memory", memory_size, |cost| cost.streamed),
        ];
        lines.into_iter().flatten().collect()
    }
}

impl fmt::Display for Diff<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        for change in &self.changes {
            writeln!(f, "{:<8} {:<10} {}  ({})", change.verb(), change.kind, change.name, change.costs())?;
        }
        f.write_str(&self.summary().join("\n"))
    }
}

fn file_size(bytes: u64) -> String {
    DecimalBytes(bytes).to_string()
}

fn memory_size(bytes: u64) -> String {
    HumanBytes(bytes).to_string()
}

fn signed(old: u64, new: u64, size: fn(u64) -> String) -> String {
    format!("{}{}", if new < old { '-' } else { '+' }, size(old.abs_diff(new)))
}
