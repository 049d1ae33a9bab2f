//! Names that may have been meant by one that is not there.

use std::fmt;

use super::{Blob, Layout, Tag};

const MOST: usize = 3;

/// The names nearest to one that was [not found](crate::Error::NotFound). They are looked for only when they are
/// asked for or printed, so a miss that a game expects costs little.
#[derive(Clone, Default)]
pub struct NearMisses {
    pub(crate) wanted: String,
    pub(crate) tag: Tag,
    pub(crate) blobs: Vec<Blob>,
}

impl NearMisses {
    /// Up to three. Those of a clip or a skin are without their armature's name.
    pub fn names(&self) -> Vec<&str> {
        let tables = self.blobs.iter().map(|blob| blob.table(self.tag));
        let all = tables.flat_map(|table| (0..table.count()).map_while(move |id| table.decode(id).ok()));
        let all: Vec<&str> = all.filter(|name: &&str| !super::is_part(name)).collect();
        if let Some((armature, member)) = self.wanted.split_once('#') {
            let members = all.iter().filter_map(|name| name.strip_prefix(armature)?.strip_prefix('#'));
            if members.clone().next().is_some() {
                return nearest(member, members);
            }
        }
        // The right name in the wrong folder, or in none, is no near spelling.
        let leaf = self.wanted.rsplit('/').next();
        let moved: Vec<&str> =
            all.iter().copied().filter(|name| name.rsplit('/').next() == leaf).take(MOST).collect();
        Some(nearest(&self.wanted, all)).filter(|near| !near.is_empty()).unwrap_or(moved)
    }
}

/// What to do about it.
impl fmt::Display for NearMisses {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self.names().join("` or `").as_str() {
            "" => f.write_str("`deckle inspect` lists what it holds"),
            names => write!(f, "did you mean `{names}`?"),
        }
    }
}

impl fmt::Debug for NearMisses {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.names().fmt(f)
    }
}

/// The `known` names that are nearest to `wanted`, if any is near.
pub fn nearest<'a>(wanted: &str, known: impl IntoIterator<Item = &'a str>) -> Vec<&'a str> {
    /// How alike two names must be, from 0 to 1, for one to pass as a slip for the other.
    const NEAR: f64 = 0.55;
    /// Nobody typed a longer name, and comparing takes time and memory by the square of its length.
    const LONGEST: usize = 256;
    if wanted.len() > LONGEST {
        return Vec::new();
    }
    let wanted = wanted.to_lowercase();
    let mut near: Vec<(f64, &str)> = known
        .into_iter()
        .filter(|name| name.len().abs_diff(wanted.len()) <= name.len().max(wanted.len()) / 2)
        .map(|name| (strsim::normalized_damerau_levenshtein(&wanted, &name.to_lowercase()), name))
        .filter(|(likeness, _)| *likeness >= NEAR)
        .collect();
    near.sort_by(|a, b| b.0.total_cmp(&a.0).then(a.1.cmp(b.1)));
    near.dedup();
    near.iter().take(MOST).filter(|it| it.0 == near[0].0).map(|it| it.1).collect()
}
