//! The range reader's target. An input is a byte that says whether the blob has a host of its own, and then steps
//! of [`STEP`] bytes: a game's reads, and a server's answers, which are late, in pieces, short, failed or damaged.
//!
//! A read gives what the whole blob gives, or an error that passes. Once the server is sound, each read ends.

use std::ops::Range;
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};

use deckle_runtime::format::{Chunk, Layout};
use deckle_runtime::{Blob, Ranges, Result, Sprite};
use deckle_tests::Project;
use deckle_tests::craft::part;
use deckle_tests::pictures::noise;

use crate::Target;

pub const STEP: usize = 4;

/// After so many damaged answers, the reader may take the blob itself to be damaged.
const TRIES: usize = 10;

pub struct Server(Blob);

impl Server {
    /// Long names make tables of several blocks out of few sprites.
    pub fn new() -> Self {
        let project = Project::new();
        for seed in 0..100 {
            let side = if seed % 10 == 0 { 40 } else { 2 };
            project.png(&format!("{0}/{seed}{0}.png", "n".repeat(200)), &noise(side, side, seed));
        }
        Self(project.config("[[sprites]]\nfiles = '**'\nstream = true").build())
    }

    /// A record, a name's id, or pixels.
    fn read(&self, blob: &Blob, [kind, number]: [u8; 2]) -> Result<Vec<u8>> {
        let [sprite, chunk] =
            [self.0.count::<Sprite>(), self.0.count::<Chunk>()].map(|count| u32::from(number) % count);
        Ok(match kind % 3 {
            0 => postcard::to_stdvec(&blob.get::<Sprite>(sprite)?).unwrap(),
            1 => Vec::from_iter(blob.id_of::<Sprite>(self.0.name_of::<Sprite>(sprite)?)?.map(|id| id as u8)),
            _ => blob.chunk_bytes(&blob.get(chunk)?)?.to_vec(),
        })
    }
}

struct Visit<'a> {
    server: &'a Server,
    ranges: Ranges,
    blob: Option<Blob>,
    /// A host of its own takes what is wanted only once it has been woken.
    is_awake: Option<Arc<AtomicBool>>,
    underway: Vec<Range<u64>>,
    damaged: usize,
}

impl Visit<'_> {
    /// Whether the read has ended.
    fn read(&mut self, what: [u8; 2]) -> bool {
        let opened = self.blob.clone().map_or_else(|| Blob::from_ranges(&self.ranges), Ok);
        match opened.and_then(|blob| self.server.read(self.blob.insert(blob), what)) {
            Ok(found) => assert!(found == self.server.read(&self.server.0, what).unwrap(), "wrong bytes"),
            Err(error) if error.is_transient() => return false,
            Err(error) => assert!(self.damaged >= TRIES, "{error}"),
        }
        true
    }

    fn take_wanted(&mut self) {
        if self.is_awake.as_ref().is_none_or(|is_awake| is_awake.swap(false, Ordering::Relaxed)) {
            self.underway.extend(self.ranges.wanted());
        }
    }

    fn answer(&mut self, mut range: Range<u64>, mishap: u8, share: u8) {
        let whole = &self.server.0;
        let at = (range.end - range.start) * u64::from(share) / 256;
        let mut bytes = part(whole, &range);
        match mishap % 12 {
            0 => bytes.truncate(at as usize),
            1 => bytes[at as usize] ^= 1 << (mishap / 32),
            2 => bytes[at as usize..].fill(mishap),
            3 => bytes = part(whole, &(range.start..range.end + at)),
            4 if at > 0 => {
                self.underway.push(range.start..range.start + at);
                (range.start, bytes) = (range.start + at, bytes.split_off(at as usize));
            }
            5 => bytes.clear(),
            _ => {}
        }
        self.damaged += usize::from(matches!(mishap % 12, 1 | 2));
        self.ranges.answer(range, if mishap % 12 == 5 { Err("the line is down") } else { Ok(bytes) });
    }
}

const SOUND: u8 = 11;

impl Target for Server {
    fn run(&self, input: &[u8]) -> bool {
        let Some((&is_hosted, steps)) = input.split_first() else { return false };
        let is_awake = (is_hosted % 2 == 1).then(Arc::<AtomicBool>::default);
        let hosted =
            |is_awake: Arc<AtomicBool>| Ranges::hosted(move |_| is_awake.store(true, Ordering::Relaxed));
        let ranges = is_awake.clone().map(hosted).unwrap_or_default();
        let mut visit =
            Visit { server: self, ranges, blob: None, is_awake, underway: Vec::new(), damaged: 0 };
        let (steps, len, mut reads) =
            (steps.as_chunks::<STEP>().0, self.0.as_bytes().len() as u64, Vec::new());
        for &[step, a, b, c] in steps {
            match step % 8 {
                0..3 => reads.extend((!visit.read([a, b])).then_some([a, b])),
                3 => visit.take_wanted(),
                // Bytes that nobody asked for.
                4 => {
                    let start = len * u64::from(a) / 256;
                    visit.answer(start..len.min(start + 1 + u64::from(b).pow(2)), c, step);
                }
                _ if visit.underway.is_empty() => visit.take_wanted(),
                _ => {
                    let range = visit.underway.swap_remove(usize::from(a) % visit.underway.len());
                    visit.answer(range, b, c);
                }
            }
        }
        let has_opened = visit.blob.is_some();
        for what in reads {
            let ends = (0..steps.len() + 16).any(|_| {
                visit.take_wanted();
                std::mem::take(&mut visit.underway)
                    .into_iter()
                    .for_each(|range| visit.answer(range, SOUND, 0));
                visit.read(what)
            });
            assert!(ends, "a read never ends, though the server is sound");
        }
        has_opened
    }

    fn seeds(&self) -> Vec<Vec<u8>> {
        let round = |read: [u8; 2], mishap| [0, read[0], read[1], 0, 3, 0, 0, 0, 5, 0, mishap, 99];
        let seed = |number: u8| {
            let rounds =
                [SOUND, SOUND, number / 2, SOUND, SOUND].map(|mishap| round([number, number * 9], mishap));
            [&[number], rounds.as_flattened()].concat()
        };
        (0..14).map(seed).collect()
    }

    fn words(&self) -> Vec<Vec<u8>> {
        vec![vec![3, 0, 0, 0, 5, 0, SOUND, 0]]
    }
}
