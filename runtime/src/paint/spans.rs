//! Where a border's texture starts afresh.
//!
//! A whole number of repeats must fit round an outline. If they were spread over all of it, one dab
//! would shift the texture along a whole coast. So an outline is cut into spans, at anchors: the
//! vertices whose random rank is the lowest within `gap` vertices either way. Each span holds a
//! whole number of repeats, and is long enough for the stretch not to show. An anchor depends only
//! on the outline near it, so an edit leaves distant spans exactly as they were.

use super::contour::{Contour, Crossing};

/// The outline from one anchor to the next.
#[derive(Clone, Copy)]
pub(super) struct Span {
    pub anchor: Crossing,
    /// Segments; at least `gap`, unless the span is a whole outline.
    pub len: usize,
}

/// Vertices in the order of their outline, each with its rank.
pub(super) type Chain = Vec<(u32, Crossing)>;

pub(super) struct Spans<'a> {
    pub contour: Contour<'a>,
    pub gap: usize,
}

impl Spans<'_> {
    pub(super) fn ranked(&self, at: Crossing) -> (u32, Crossing) {
        // The high bits decide the jitter, and an anchor is not to favour one end of that.
        (self.contour.noise(at.line()).rotate_left(16), at)
    }

    /// Turns the vertices of a whole outline into a chain from an anchor to itself.
    pub(super) fn close(chain: &mut Chain) {
        let lowest = (0..chain.len()).min_by_key(|&at| chain[at].0).unwrap_or(0);
        chain.rotate_left(lowest);
        chain.extend_from_within(..1);
    }

    /// The spans of a chain that starts and ends at anchors, each with its place in the chain.
    pub(super) fn split(&self, chain: &Chain) -> impl Iterator<Item = (usize, Span)> {
        let mut start = 0;
        std::iter::from_fn(move || {
            let rest = chain.get(start..).filter(|rest| rest.len() > 1)?;
            let len = self.first_anchor(rest).unwrap_or(rest.len() - 1);
            start += len;
            Some((start - len, Span { anchor: rest[0].1, len }))
        })
    }

    /// The first anchor in `chain` that has all its rivals in it too.
    fn first_anchor(&self, chain: &[(u32, Crossing)]) -> Option<usize> {
        let mut at = self.gap;
        while at + self.gap < chain.len() {
            let lower = |rival: &(u32, Crossing)| rival.0 < chain[at].0;
            match chain[at + 1..=at + self.gap].iter().position(lower) {
                Some(ahead) => at += ahead + 1,
                None if chain[at - self.gap..at].iter().any(lower) => at += self.gap + 1,
                None => return Some(at),
            }
        }
        None
    }

    /// Makes `chain` the outline through `start`, between the nearest anchors that are too far from
    /// any `changed` vertex to have been touched.
    pub(super) fn around(&self, start: Crossing, changed: impl Fn(Crossing) -> bool, chain: &mut Chain) {
        chain.clear();
        if self.extend(start, &changed, |at| self.contour.previous(at), chain) {
            chain.reverse();
            chain.pop();
            let behind = chain.len();
            if self.extend(start, &changed, |at| self.contour.next(at), chain) {
                return;
            }
            chain.drain(..behind);
        } else {
            chain.reverse();
        }
        Self::close(chain);
    }

    /// Adds the vertices from `start` to the first untouched anchor; or, and then the result is
    /// false, all those of the outline.
    fn extend(
        &self,
        start: Crossing,
        changed: impl Fn(Crossing) -> bool,
        step: impl Fn(Crossing) -> Crossing,
        chain: &mut Chain,
    ) -> bool {
        // Where the unchanged vertices that are yet to be searched begin.
        let mut from = chain.len();
        let mut at = start;
        loop {
            chain.push(self.ranked(at));
            if changed(at) {
                from = chain.len();
            } else if chain.len() - from == 3 * self.gap {
                if let Some(anchor) = self.first_anchor(&chain[from..]) {
                    chain.truncate(from + anchor + 1);
                    return true;
                }
                from += self.gap;
            }
            at = step(at);
            if at.id() == start.id() {
                return false;
            }
        }
    }
}
