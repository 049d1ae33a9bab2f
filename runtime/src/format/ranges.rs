//! The parts of a blob that its host has fetched, and those that are wanted.

use std::collections::BTreeMap;
use std::fmt::Display;
use std::ops::Range;
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};

use crate::{Error, Result};

/// Wanted ranges that lie closer than this are fetched as one.
const NEAR: u64 = 8 << 10;

/// Bytes that have come damaged so often are taken to be damaged on the server.
const TRIES: u8 = 10;

/// A blob that is fetched in parts, as from a web server. Clones share them.
///
/// A read of bytes that have not come gives [`Error::NotYet`] and leaves their range here. The host takes
/// the [`wanted`](Self::wanted) ranges, fetches them however it likes, and [`answer`](Self::answer)s each.
/// What has come is kept until the blob is dropped.
///
/// ```
/// # use deckle_runtime::{Blob, Error, Ranges};
/// # fn open(fetch: impl Fn(std::ops::Range<u64>) -> std::io::Result<Vec<u8>>) -> Result<Blob, Error> {
/// let ranges = Ranges::default();
/// loop {
///     match Blob::from_ranges(&ranges) {
///         Err(Error::NotYet) => {}
///         opened => return opened,
///     }
///     for range in ranges.wanted() {
///         ranges.answer(range.clone(), fetch(range));
///     }
/// }
/// # }
/// ```
#[derive(Clone, Default)]
pub struct Ranges(Arc<Shared>);

#[derive(Default)]
struct Shared {
    /// Records borrow from these, so none is ever removed.
    parts: boxcar::Vec<Vec<u8>>,
    state: Mutex<State>,
    host: Option<Host>,
}

type Host = Box<dyn Fn(&Ranges) + Send + Sync>;

#[derive(Default)]
struct State {
    /// The end and the index of each good part, by its start. None lies within another.
    held: BTreeMap<u64, (u64, usize)>,
    /// The ends of the ranges that the host has yet to take, by their starts.
    wanted: BTreeMap<u64, u64>,
    /// Those that it has taken and not answered.
    asked: Vec<Range<u64>>,
    /// Those that it could not fetch, each with the cause, until a read has been told.
    failed: Vec<(Range<u64>, String)>,
    /// How often the bytes that start at each place have come damaged.
    tries: BTreeMap<u64, u8>,
}

fn overlap(a: &Range<u64>, b: &Range<u64>) -> bool {
    a.start < b.end && b.start < a.end
}

impl Ranges {
    /// For a host that deals with failures itself, so that reads give [`Error::NotYet`] where they would give
    /// [`Error::Fetch`]. `wake` is called when a range is wanted, unless others wait to be taken.
    pub fn hosted(wake: impl Fn(&Self) + Send + Sync + 'static) -> Self {
        Self(Arc::new(Shared { host: Some(Box::new(wake)), ..Shared::default() }))
    }

    /// How often bytes have come damaged. They also do when the server has been given another blob.
    pub fn damaged(&self) -> u32 {
        self.state().tries.values().map(|&tries| u32::from(tries)).sum()
    }

    /// Takes the ranges that reads have missed since the last call, in order and with neighbours merged.
    /// The first of a blob may reach past its end.
    pub fn wanted(&self) -> Vec<Range<u64>> {
        let (mut state, mut merged) = (self.state(), Vec::<Range<u64>>::new());
        for (start, end) in std::mem::take(&mut state.wanted) {
            match merged.last_mut() {
                Some(last) if start <= last.end + NEAR => last.end = last.end.max(end),
                _ => merged.push(start..end),
            }
        }
        state.asked.extend(merged.iter().cloned());
        merged
    }

    /// Hands over the bytes from the start of `range` on, or why there are none. Reads of a range that
    /// failed or came short give [`Error::Fetch`] once, and then want it again.
    ///
    /// A range need not have been wanted: a server that knows no ranges sends the whole blob.
    pub fn answer(&self, range: Range<u64>, bytes: Result<Vec<u8>, impl Display>) {
        let (bytes, cause) = match bytes {
            Ok(bytes) => (bytes, "the answer was cut short".into()),
            Err(cause) => (Vec::new(), cause.to_string()),
        };
        let (mut state, end) = (self.state(), range.start + bytes.len() as u64);
        let (from, to) = (range.start, range.end.max(end));
        let rests = state
            .asked
            .iter()
            .flat_map(|asked| [asked.start..asked.end.min(from), asked.start.max(to)..asked.end]);
        state.asked = rests.filter(|rest| !rest.is_empty()).collect();
        state.failed.extend((end < range.end && self.0.host.is_none()).then_some((end..range.end, cause)));
        if !bytes.is_empty() && state.at(range.start).is_none_or(|(held, _)| held.end < end) {
            state.hold(range.start..end, self.0.parts.push(bytes));
        }
    }

    /// The bytes in `range`. If any are missing, those that `around` lacks are wanted.
    pub(super) fn get(&self, range: Range<u64>, around: Range<u64>) -> Result<&[u8]> {
        let mut state = self.state();
        let bytes = |(held, index): (Range<u64>, usize), from: u64| {
            &self.0.parts[index]
                [(from - held.start) as usize..(held.end.min(range.end) - held.start) as usize]
        };
        let (mut pieces, mut at) = (Vec::new(), range.start);
        while let Some(part) = state.at(at).filter(|_| at < range.end) {
            if at == range.start && range.end <= part.0.end {
                return Ok(bytes(part, at));
            }
            pieces.push(bytes(part.clone(), at));
            at = part.0.end;
        }
        if range.is_empty() {
            return Ok(&[]);
        }
        if at >= range.end {
            let index = self.0.parts.push(pieces.concat());
            state.hold(range, index);
            return Ok(&self.0.parts[index]);
        }
        if let Some(index) = state.failed.iter().position(|(failed, _)| failed.contains(&at)) {
            let (failed, cause) = state.failed.swap_remove(index);
            return Err(Error::Fetch(format!("bytes {} to {}: {cause}", failed.start, failed.end)));
        }
        let was_idle = state.wanted.is_empty();
        state.want(around);
        let wake = self.0.host.as_ref().filter(|_| was_idle && !state.wanted.is_empty());
        drop(state);
        wake.inspect(|wake| wake(self));
        Err(Error::NotYet)
    }

    /// Drops the parts that have any of these `places`, so that they are fetched again, unless that has been
    /// tried too often. Gives the error for the read that found `what`.
    pub(super) fn forget(&self, places: &[Range<u64>], what: String) -> Error {
        let mut state = self.state();
        let tries = state.tries.entry(places[0].start).or_default();
        *tries = tries.saturating_add(1);
        let goes_on = *tries < TRIES;
        state.held.retain(|&start, &mut (end, _)| {
            !goes_on || !places.iter().any(|place| overlap(&(start..end), place))
        });
        match self.0.host {
            _ if !goes_on => Error::damaged(what),
            Some(_) => Error::NotYet,
            None => Error::Fetch(what),
        }
    }

    fn state(&self) -> MutexGuard<'_, State> {
        self.0.state.lock().unwrap_or_else(PoisonError::into_inner)
    }
}

impl State {
    /// Of the parts that have the byte `at`, the one that reaches furthest.
    fn at(&self, at: u64) -> Option<(Range<u64>, usize)> {
        let (&start, &(end, index)) = self.held.range(..=at).next_back()?;
        (at < end).then_some((start..end, index))
    }

    /// Adds a part that lies within no other.
    fn hold(&mut self, range: Range<u64>, index: usize) {
        self.held.extract_if(range.clone(), |_, (end, _)| *end <= range.end).for_each(drop);
        self.held.insert(range.start, (range.end, index));
    }

    /// Wants what is neither held nor on its way.
    fn want(&mut self, range: Range<u64>) {
        let mut at = range.start;
        while at < range.end {
            let asked = self.asked.iter().find(|asked| asked.contains(&at)).cloned();
            if let Some(known) = self.at(at).map(|(held, _)| held).or(asked) {
                at = known.end;
                continue;
            }
            let starts = self.asked.iter().map(|asked| asked.start).filter(|&start| start > at);
            let end =
                starts.chain(self.held.range(at..).next().map(|(&start, _)| start)).fold(range.end, u64::min);
            let wanted = self.wanted.entry(at).or_default();
            (*wanted, at) = (end.max(*wanted), end);
        }
    }
}

impl std::fmt::Debug for Ranges {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        f.debug_struct("Ranges").finish_non_exhaustive()
    }
}
