//! Shares what a stencil comes to between the rows that fill it alike.
//!
//! A result is made in the same way whether it is shared or not, so what is kept changes only the time
//! that a build takes.

use std::sync::Arc;
use std::sync::atomic::Ordering::Relaxed;

use rustc_hash::FxHashMap;

use super::{Filler, Stencil};
use crate::faults::Fault;
use crate::formats::cell::Mark;
use crate::formats::svg::Drawing;
use crate::formats::table::Row;
use crate::formats::template::CellFault;
use crate::job::Shared;

/// A result that one row in this many shares is always kept.
const COMMON: usize = 16;

/// The bytes that a template may keep of the others.
const BUDGET: usize = 64 << 20;

type Made<T> = Result<Arc<T>, Vec<CellFault>>;

pub struct Memo<T> {
    stencil: Stencil,
    /// By the key of the rows that share it.
    shared: FxHashMap<String, Entry<T>>,
}

struct Entry<T> {
    is_common: bool,
    /// `None` if there was no room for it.
    made: Shared<Option<Made<T>>>,
}

impl<T> Memo<T> {
    pub fn new(stencil: Stencil, rows: &[&Row], marks: &[Mark]) -> Self {
        let mut counts = FxHashMap::default();
        for row in rows {
            *counts.entry(stencil.needs.key(&row.cells, &row.values, marks)).or_insert(0) += 1;
        }
        let entry = |count: usize| Entry { is_common: count * COMMON >= rows.len(), made: Shared::default() };
        let shared =
            counts.into_iter().filter(|(_, count)| *count > 1).map(|(key, count)| (key, entry(count)));
        Self { shared: shared.collect(), stencil }
    }

    /// What `make` makes of the stencil, filled in from the row of `filler`.
    pub fn get(
        &self,
        filler: &Filler<'_>,
        bytes: fn(&T) -> usize,
        make: impl Fn(Drawing) -> Result<T, Fault>,
    ) -> Made<T> {
        let make = |filler: &Filler<'_>| {
            let drawing = self.stencil.drawing(filler)?;
            make(drawing)
                .map(Arc::new)
                .map_err(|fault| vec![CellFault { column: None, fault, is_misfit: false }])
        };
        let Some(entry) =
            self.shared.get(&self.stencil.needs.key(filler.cells, filler.values, &filler.template.marks))
        else {
            return make(filler);
        };
        let kept = &filler.template.kept;
        let shared = filler.cx.shared(&entry.made, |cx| {
            let made =
                (entry.is_common || kept.load(Relaxed) < BUDGET).then(|| make(&Filler { cx, ..*filler }));
            if let Some(Ok(made)) = made.as_ref().filter(|_| !entry.is_common) {
                kept.fetch_add(bytes(made), Relaxed);
            }
            Ok(made)
        });
        shared.ok().and_then(Clone::clone).unwrap_or_else(|| make(filler))
    }
}
