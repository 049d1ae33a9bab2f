//! Compressed pixels, from the moment that a job makes them until the blob is written.
//!
//! Which images share a chunk is settled by [`runs`] from names and hashes alone. Workers compress
//! as they go, on the guess that what they see is that final plan, so memory stays flat and nobody
//! waits. [`Store::settle`] then redoes the few chunks where the guess was wrong, and an
//! incremental build mends the runs that an edit touched in the same way.

mod baked;
mod fingerprint;
mod last;
mod libraries;
mod product;
pub mod runs;
mod spool;
mod tables;

use std::borrow::Cow;
use std::cell::RefCell;
use std::path::Path;
use std::sync::{Arc, Mutex, OnceLock};

pub use baked::{BakedImage, BakedLayer, BakedPiece, BakedSprite, BakedTier};
use deckle_runtime::format::{Chunk, Codec, Id, Layout, checksum};
use fingerprint::fingerprint;
pub use last::{Cache, Item, Last, Source};
pub use product::{Encoded, Input, Product, Remark};
use rayon::prelude::*;
use rustc_hash::FxHashMap;
use serde::{Deserialize, Serialize};
use spool::{Spool, Spooled};
pub use tables::{Tables, blob_of};
use zstd::zstd_safe::CParameter::{self, CompressionLevel, HashLog, MinMatch, Strategy};
use zstd::zstd_safe::Strategy::ZSTD_fast;
use zstd::zstd_safe::{self, CCtx, ResetDirective};

use crate::discover::hash::{self, Hash};
use crate::faults::{Fault, lock};

/// How hard zstd looks for repeats. Level 3 takes a quarter longer than this, for 3% fewer bytes.
const QUICK: &[CParameter] = &[CompressionLevel(2), Strategy(ZSTD_fast), HashLog(15), MinMatch(6)];
const STREAMED: &[CParameter] = &[CompressionLevel(5)];
const THOROUGH: &[CParameter] = &[CompressionLevel(8)];
/// Differences seldom repeat, and looking for more than long, near repeats only finds worse ones.
const RUNS_ONLY: &[CParameter] = &[CompressionLevel(1), HashLog(6), MinMatch(7)];

/// Identifies the stored bytes of an image.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub struct Key {
    hash: Hash,
    /// Decompressed.
    pub len: u32,
    /// Whether they are a chunk by themselves, being large or streamed.
    alone: bool,
}

impl Key {
    /// Stands for an image that is made of `layers`.
    pub fn of_layers(layers: &[BakedLayer]) -> Self {
        Self { hash: hash::of_value(layers), len: 0, alone: true }
    }
}

/// Which chunk an image's bytes go in.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub enum Chunking {
    /// A run, if it is small.
    Shared,
    /// A chunk of its own.
    Own,
    /// The same, for streamed art, which is most of a game's bytes.
    Streamed,
    /// The same, for a layer: few are stored, and each is worth more time.
    Layer,
}

impl Chunking {
    /// Whether so many bytes are a chunk by themselves.
    pub fn is_alone(self, len: usize) -> bool {
        self != Self::Shared || len >= runs::MEAN_LEN as usize
    }
}

type Parts = Result<Vec<BakedLayer>, Fault>;

/// A compressed chunk, and the images in it.
#[derive(Clone, Debug)]
pub struct StoredChunk {
    pub keys: Vec<Key>,
    pub len: u32,
    pub checksum: u64,
    place: Place,
}

#[derive(Clone, Debug)]
enum Place {
    New(Spooled),
    Last(Chunk),
}

pub struct Store {
    last: Option<Last>,
    spool: Spool,
    made: Mutex<Vec<StoredChunk>>,
    /// The first segment of jobs that is known so far to hold each small image.
    claims: Mutex<FxHashMap<Key, usize>>,
    layers: Mutex<FxHashMap<Hash, Arc<OnceLock<Parts>>>>,
}

impl Store {
    /// What outgrows memory goes to a nameless file in `scratch`.
    pub fn new(last: Option<Last>, scratch: &Path) -> Self {
        Self {
            last,
            spool: Spool::new(scratch),
            made: Mutex::default(),
            claims: Mutex::default(),
            layers: Mutex::default(),
        }
    }

    pub fn last(&self) -> Option<&Last> {
        self.last.as_ref()
    }

    /// Takes an image's bytes. Those of a small one come back, to wait for [`Self::add_runs`].
    pub fn add_image(
        &self,
        bytes: Vec<u8>,
        codec: Codec,
        chunking: Chunking,
    ) -> Result<(Key, Option<Vec<u8>>), Fault> {
        let len = bytes.len() as u32;
        if !chunking.is_alone(bytes.len()) {
            return Ok((Key { hash: hash::of_bytes(&bytes), len, alone: false }, Some(bytes)));
        }
        // Equal pixels compress to equal bytes, and there are far fewer of those to hash.
        let effort = match (codec, chunking) {
            (Codec::Gradient, _) => RUNS_ONLY,
            (Codec::Jpeg, _) | (_, Chunking::Layer) => THOROUGH,
            (_, Chunking::Streamed) => STREAMED,
            (_, Chunking::Own | Chunking::Shared) => QUICK,
        };
        let compressed = compress(&[&bytes], effort);
        let key = Key { hash: hash::of_bytes(&compressed), len, alone: true };
        let held = self.hold(vec![key], compressed)?;
        lock(&self.made).push(held);
        Ok((key, None))
    }

    /// The parts of the layer with this `recipe`, which `add` stores if nobody has. Others wait meanwhile, so
    /// it must not use rayon.
    pub fn layer(&self, recipe: Hash, add: impl FnOnce() -> Parts) -> Parts {
        let cell = lock(&self.layers).entry(recipe).or_default().clone();
        cell.get_or_init(add).clone()
    }

    /// Compresses the pending pixels of one `segment` of jobs, in the runs that they seem to form.
    pub fn add_runs(&self, segment: usize, products: &mut [&mut Product]) -> Result<(), Fault> {
        let runs = {
            let mut claims = lock(&self.claims);
            runs::cut(products.iter().map(|product| &**product), |key| {
                let first = claims.entry(key).or_insert(usize::MAX);
                let claimed = segment < *first;
                *first = segment.min(*first);
                claimed
            })
        };
        let pending: FxHashMap<Key, Vec<u8>> = products
            .iter_mut()
            .flat_map(|product| &mut product.sprites)
            .flat_map(|sprite| sprite.pieces_mut())
            .filter_map(|piece| Some((piece.image.key, piece.pending.take()?)))
            .collect();
        runs.into_par_iter().try_for_each(|mut keys| {
            keys.retain(|key| pending.contains_key(key));
            if !keys.is_empty() {
                let parts: Vec<&[u8]> = keys.iter().map(|key| pending[key].as_slice()).collect();
                let held = self.hold(keys, compress(&parts, QUICK))?;
                lock(&self.made).push(held);
            }
            Ok(())
        })
    }

    /// One chunk for each of the final `runs`: one that exists if possible, or else a new one
    /// gathered from the chunks that hold its images.
    pub fn settle(&self, runs: Vec<Vec<Key>>) -> Result<Vec<StoredChunk>, Fault> {
        let mut known = std::mem::take(&mut *lock(&self.made));
        known.extend(self.last.iter().flat_map(Last::checked_chunks).map(|(chunk, keys)| StoredChunk {
            keys: keys.to_vec(),
            len: chunk.len,
            checksum: chunk.checksum,
            place: Place::Last(chunk),
        }));
        let whole: FxHashMap<&[Key], &StoredChunk> =
            known.iter().map(|held| (held.keys.as_slice(), held)).collect();
        let homes = homes(&known);
        let settle = |keys: Vec<Key>| {
            if let Some(&held) = whole.get(keys.as_slice()) {
                return Ok(held.clone());
            }
            let (mut bytes, mut opened) = (Vec::new(), FxHashMap::<Id, Vec<u8>>::default());
            for key in &keys {
                let (home, at) = homes[key];
                if let std::collections::hash_map::Entry::Vacant(entry) = opened.entry(home) {
                    let raw = zstd::decode_all(&*self.bytes(&known[home as usize])?);
                    entry.insert(raw.map_err(|cause| self.spool.fault(cause))?);
                }
                bytes.extend_from_slice(&opened[&home][at as usize..][..key.len as usize]);
            }
            self.hold(keys, compress(&[&bytes], QUICK))
        };
        runs.into_par_iter().map(settle).collect()
    }

    /// A chunk's compressed bytes.
    pub fn bytes<'a>(&'a self, held: &'a StoredChunk) -> Result<Cow<'a, [u8]>, Fault> {
        match (&held.place, &self.last) {
            (Place::New(spooled), _) => self.spool.read(spooled),
            (Place::Last(chunk), last) => {
                let bytes = last.as_ref().and_then(|last| last.blob.chunk_bytes(chunk).ok());
                bytes
                    .map(Cow::Borrowed)
                    .ok_or_else(|| self.spool.fault("the last blob changed while the build ran"))
            }
        }
    }

    /// Unmaps the last blob now, and leaves the freeing of all else to another thread.
    pub fn close(self) {
        let rest = (self.last.map(Last::unmap), self.made, self.claims, self.layers);
        rayon::spawn(move || drop(rest));
    }

    fn hold(&self, keys: Vec<Key>, compressed: Vec<u8>) -> Result<StoredChunk, Fault> {
        let (len, checksum) = (compressed.len() as u32, checksum(&compressed));
        Ok(StoredChunk { keys, len, checksum, place: Place::New(self.spool.add(compressed)?) })
    }
}

impl StoredChunk {
    pub fn is_reused(&self) -> bool {
        matches!(self.place, Place::Last(_))
    }
}

/// Which of `chunks` holds each image, and where in it the image starts.
pub fn homes(chunks: &[StoredChunk]) -> FxHashMap<Key, (Id, u32)> {
    let mut homes = FxHashMap::default();
    homes.reserve(chunks.iter().map(|held| held.keys.len()).sum());
    for (id, held) in chunks.iter().enumerate() {
        let mut at = 0;
        for key in &held.keys {
            homes.insert(*key, (id as Id, at));
            at += key.len;
        }
    }
    homes
}

/// One zstd frame of `parts`, end to end.
fn compress(parts: &[&[u8]], effort: &[CParameter]) -> Vec<u8> {
    thread_local! {
        /// A context, a run's joined images, and room for the worst result.
        static SCRATCH: RefCell<(CCtx<'static>, Vec<u8>, Vec<u8>)> = RefCell::default();
    }
    SCRATCH.with_borrow_mut(|(context, joined, compressed)| {
        let bytes = if let [only] = parts {
            only
        } else {
            joined.clear();
            parts.iter().for_each(|part| joined.extend_from_slice(part));
            joined.as_slice()
        };
        compressed.clear();
        compressed.reserve(zstd_safe::compress_bound(bytes.len()));
        context.reset(ResetDirective::SessionAndParameters).expect("a context can always start again");
        effort
            .iter()
            .for_each(|&setting| _ = context.set_parameter(setting).expect("it is within zstd's bounds"));
        context.compress2(compressed, bytes).expect("there is room for the worst result");
        compressed.clone()
    })
}
