//! Groups of sprites that must share a sheet: their order, and what to say when they cannot.

use std::collections::BTreeMap;

use deckle_runtime::format::{Encoding, MAX_SHEET_SIDE};
use rustc_hash::FxHashSet;

use super::fill::Set;
use super::placer::Placer;
use super::{Made, Size, cell, sheet_format};
use crate::config::{Atlas, Config};
use crate::faults::Fault;
use crate::job::Job;
use crate::store::{BakedSprite, BakedTier};

pub struct Group<'a> {
    pub name: &'a str,
    pub sprites: Vec<&'a BakedSprite>,
    /// The member's job whose rule comes first.
    first: &'a Job<'a>,
}

/// The groups among `sprites`, in the order of their rules and then of their names.
pub fn groups<'a>(sprites: &[Made<'a>], config: &Config) -> Result<Vec<Group<'a>>, Vec<Fault>> {
    let mut by_name = BTreeMap::new();
    for &(sprite, job) in sprites {
        if let Some(name) = sprite.group.as_deref() {
            let group = by_name.entry(name).or_insert(Group { name, sprites: Vec::new(), first: job });
            group.sprites.push(sprite);
            group.first = std::cmp::min_by_key(group.first, job, |job| job.group_line);
        }
    }
    let mut groups: Vec<Group<'a>> = by_name.into_values().collect();
    groups.sort_by_key(|group| group.first.group_line);
    let faults: Vec<Fault> = groups.iter().filter_map(|group| group.mixed(config)).collect();
    if faults.is_empty() { Ok(groups) } else { Err(faults) }
}

impl Group<'_> {
    /// Whether a rule made it, and not an importer that only hopes for one sheet.
    pub fn is_asked_for(&self) -> bool {
        self.first.group_line != usize::MAX
    }

    /// The fault of a group that fits no page, with the page that would hold it.
    pub fn too_large(&self, encoding: Encoding, config: &Config, placer: &dyn Placer) -> Fault {
        // On a larger page a tier would not be cut, so each counts whole.
        let mut seen = FxHashSet::default();
        let tiers = self.sprites.iter().flat_map(|sprite| &sprite.tiers);
        let distinct =
            tiers.filter(|tier| seen.insert(tier.pieces.iter().map(|piece| piece.image).collect::<Vec<_>>()));
        let sizes: Vec<Size> = distinct.map(trimmed_size).collect();
        let holds = |&page: &u32| {
            let atlas = Atlas { page, ..config.atlas };
            sizes.iter().flatten().all(|&side| side <= page) && {
                let cells = sizes.iter().map(|&size| cell(size, encoding, &atlas)).collect();
                Set::new(cells, vec![(0..sizes.len()).collect()]).group_fits(0, [page; 2], placer)
            }
        };
        let powers = (0..=MAX_SHEET_SIDE.ilog2()).map(|power| 1 << power);
        let help = match powers.filter(|&page| page > config.atlas.page).find(holds) {
            Some(page) => format!(
                "`page = {page}` under [atlas] would hold it; or split the group, or shrink its sprites"
            ),
            None => format!(
                "not even the largest page, {MAX_SHEET_SIDE}, would hold it: split the group, or shrink its sprites"
            ),
        };
        self.fault(config, &format!("does not fit on one page of {}", config.atlas.page)).help(help)
    }

    fn mixed(&self, config: &Config) -> Option<Fault> {
        let other =
            self.sprites.iter().find(|sprite| sheet_format(sprite) != sheet_format(self.sprites[0]))?;
        let cause = format!(
            "cannot share a sheet: only one of `{}` and `{}` is BC7",
            self.sprites[0].name, other.name
        );
        Some(
            self.fault(config, &cause)
                .help("give the whole group one `compression`; `raw` sprites are never BC7"),
        )
    }

    fn fault(&self, config: &Config, cause: &str) -> Fault {
        let cause = format!("the group `{}` {cause}", self.name);
        match self.first.group_line {
            usize::MAX => self.first.fault(cause),
            line => Fault::new(&config.file, cause).at(format!("line {line}")),
        }
    }
}

fn trimmed_size(tier: &BakedTier) -> Size {
    let (first, last) = (&tier.pieces[0], &tier.pieces[tier.pieces.len() - 1]);
    [0, 1].map(|axis| last.offset[axis] + last.image.size[axis] - first.offset[axis])
}
