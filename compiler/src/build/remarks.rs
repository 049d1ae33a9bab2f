//! What the summary says of single assets: a draft's placeholders, and the text that shrank.

use std::fmt;

use super::Report;
use crate::job::Done;
use crate::store::Remark;

/// How many different placeholders the summary shows, and how many names in a line.
const SHOWN_PLACEHOLDERS: usize = 20;
const SHOWN_NAMES: usize = 5;

impl Report {
    pub(super) fn with_remarks(mut self, done: &[&Done<'_>]) -> Self {
        for Done { job, product, .. } in done {
            let mut least = None;
            for remark in &product.remarks {
                match remark {
                    Remark::Placeholder(fault) => self.placeholders.push((job.name.clone(), fault.clone())),
                    Remark::Shrunk(percent) => least = least.or(Some(*percent)),
                }
            }
            self.shrunk.extend(least.map(|percent| (job.name.clone(), percent)));
        }
        self.placeholders.sort_by(|a, b| a.1.cmp(&b.1));
        self.shrunk.sort_by_key(|(_, percent)| *percent);
        self
    }

    pub(super) fn write_placeholders(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let most = if f.alternate() { usize::MAX } else { SHOWN_PLACEHOLDERS };
        let mut alike = self.placeholders.chunk_by(|a, b| a.1 == b.1);
        for same in alike.by_ref().take(most) {
            writeln!(
                f,
                "placeholder: {}: {}",
                some(f, same.iter().map(|(name, _)| name.clone())),
                same[0].1
            )?;
        }
        match alike.count() {
            0 => Ok(()),
            more => writeln!(f, "… and {more} more placeholders; --verbose shows them all"),
        }
    }

    pub(crate) fn write_remarks(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        if !self.shrunk.is_empty() {
            let cards = self.shrunk.iter().map(|(name, percent)| format!("{name} to {percent}%"));
            writeln!(f, "  shrunk     {}", some(f, cards))?;
        }
        match (self.draft, self.placeholders.len()) {
            (false, _) => Ok(()),
            (true, 0) => writeln!(f, "  draft      with no placeholder"),
            (true, 1) => writeln!(f, "  draft      with 1 placeholder"),
            (true, count) => writeln!(f, "  draft      with {count} placeholders"),
        }
    }
}

/// The first few `items`, or with `{:#}` all of them.
fn some(f: &fmt::Formatter<'_>, mut items: impl ExactSizeIterator<Item = String>) -> String {
    let first: Vec<_> = items.by_ref().take(if f.alternate() { usize::MAX } else { SHOWN_NAMES }).collect();
    first.join(", ") + &if items.len() > 0 { format!(" and {} more", items.len()) } else { String::new() }
}
