//! Tracks of keys, and the clock that they are read by.

use serde::{Deserialize, Serialize};

use super::{CURVE_UNIT, Clip};
use crate::affine::Real;

/// How a key leads to the next.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub enum Ease {
    /// It holds, and then jumps.
    Hold,
    /// At an even pace.
    Linear,
    /// Along a parabola: 1 starts from rest, and -1 comes to rest.
    Quad(f32),
    /// This much of the way from an even pace to half a cosine.
    Sine(f32),
    /// Through the points of one of the clip's curves.
    Curve(u32),
}

/// A value at one time.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub struct Key<T> {
    /// The frame at which it starts.
    pub frame: f32,
    /// How it leads to the next key.
    pub ease: Ease,
    /// The value.
    pub value: T,
}

/// How one property changes through a clip.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Track<T> {
    /// The bone, slot or mesh whose property it is.
    pub target: u16,
    /// In order of time, from frame 0.
    pub keys: Vec<Key<T>>,
    /// What the last key leads to by the end of the clip, when another play follows.
    pub closing: Option<T>,
    /// If it has a clock of its own: how fast that runs, and how many frames it is ahead.
    pub warp: Option<[f32; 2]>,
    /// If it has many keys: the one that is in force at each whole frame. It saves a search.
    #[serde(skip)]
    pub index: Vec<u16>,
}

/// A moment of a clip.
#[derive(Clone, Copy, Debug)]
pub struct Clock<'a> {
    pub(super) clip: &'a Clip,
    /// Frames since the start, through all plays.
    pub(super) elapsed: f64,
    /// How often the clip plays; 0 is for ever.
    pub(super) plays: u32,
    /// The frame within this play.
    pub(super) frame: f32,
    /// Whether another play follows this one.
    pub(super) closes: bool,
}

impl<'a> Clock<'a> {
    /// `elapsed` frames into a clip that `plays` so many times, or for ever if that is 0.
    #[inline]
    pub fn new(clip: &'a Clip, elapsed: f64, plays: u32) -> Self {
        let length = f64::from(clip.frames);
        let elapsed = if elapsed.is_nan() || (elapsed < 0.0 && plays != 0) { 0.0 } else { elapsed };
        let (frame, closes) = if clip.frames == 0 || (plays != 0 && elapsed >= length * f64::from(plays)) {
            (length, false)
        } else {
            let before = floor(elapsed / length);
            ((elapsed - before * length).max(0.0), plays == 0 || before + 1.0 < f64::from(plays))
        };
        Self { clip, elapsed, plays, frame: frame as f32, closes }
    }

    /// The frame within the current play.
    pub fn frame(&self) -> f32 {
        self.frame
    }

    /// The clock of a track that has its own.
    #[inline(never)]
    pub(super) fn warped(&self, [rate, ahead]: [f32; 2]) -> Self {
        Self::new(self.clip, whole_if_near(self.elapsed * f64::from(rate) + f64::from(ahead)), self.plays)
    }

    #[inline(always)]
    fn ease(&self, ease: Ease, p: f32) -> f32 {
        match ease {
            Ease::Hold => 0.0,
            Ease::Linear => p,
            Ease::Quad(amount) => p + amount * (p * p - p),
            Ease::Sine(amount) => p + amount * (0.5 - p + 0.5 * (0.5 * p - 0.25).sine()),
            Ease::Curve(curve) => {
                let points = self.clip.curves.get(curve as usize).map_or(&[][..], |points| points);
                let along = p * (points.len() + 1) as f32;
                let step = along as u32;
                let point = |at: u32| points.get(at as usize).map_or(1.0, |&y| f32::from(y) * CURVE_UNIT);
                let from = step.checked_sub(1).map_or(0.0, point);
                from + (point(step) - from) * (along - step as f32)
            }
        }
    }
}

/// Frames, with the rounding taken out that would put a whole one just before its key.
#[inline]
pub(super) fn whole_if_near(frames: f64) -> f64 {
    let whole = floor(frames + 0.5);
    if (frames - whole).abs() < 1e-4 { whole } else { frames }
}

/// `f64::floor` is a call on the oldest x86-64, and every clock needs two.
#[inline]
fn floor(number: f64) -> f64 {
    let whole = number as i64 as f64;
    if whole > number { whole - 1.0 } else { whole }
}

impl<T> Track<T> {
    /// A track that holds its last key, and goes by its clip's clock.
    pub fn new(target: u16, keys: Vec<Key<T>>) -> Self {
        Self { target, keys, closing: None, warp: None, index: Vec::new() }
    }

    /// Fills in [`Self::index`], if that is worth its memory.
    pub(super) fn make_index(&mut self, frames: u32) {
        let keys = self.keys.len();
        if (2..=u16::MAX.into()).contains(&keys) && frames as usize <= 32 * keys {
            self.index = (0..=frames).map(|frame| self.key_at(frame as f32) as u16).collect();
        }
    }

    /// The index of the key that is in force at `frame`.
    #[inline(always)]
    pub(super) fn key_at(&self, frame: f32) -> usize {
        let Some(&whole) = self.index.get(frame as i32 as usize) else {
            return self.keys.partition_point(|key| key.frame <= frame).saturating_sub(1);
        };
        let mut index = usize::from(whole);
        while self.keys.get(index + 1).is_some_and(|next| next.frame <= frame) {
            index += 1;
        }
        index
    }

    /// The two values that the track is between, and how far it is from the first to the second.
    #[inline(always)]
    pub(super) fn between(&self, clock: &Clock<'_>) -> Option<(&T, &T, f32)> {
        let (frame, closes) = match self.warp {
            None => (clock.frame, clock.closes),
            // Limbs that run ahead of each other in a loop are common, and need no division.
            Some([1.0, ahead]) if clock.plays == 0 && (0.0..clock.clip.frames as f32).contains(&ahead) => {
                let (frame, length) = (clock.frame + ahead, clock.clip.frames as f32);
                (if frame < length { frame } else { frame - length }, true)
            }
            Some(warp) => {
                let own = clock.warped(warp);
                (own.frame, own.closes)
            }
        };
        let index = self.key_at(frame);
        let key = self.keys.get(index)?;
        let (end, next) = match (self.keys.get(index + 1), &self.closing) {
            (Some(next), _) => (next.frame, &next.value),
            (None, Some(closing)) if closes => (clock.clip.frames as f32, closing),
            _ => return Some((&key.value, &key.value, 0.0)),
        };
        Some((&key.value, next, clock.ease(key.ease, (frame - key.frame) / (end - key.frame))))
    }
}

impl<const N: usize> Track<[f32; N]> {
    /// Hands each of `tracks`' values to `apply`, with its target among `targets`.
    #[inline]
    pub(super) fn apply<U>(
        tracks: &[Self],
        clock: &Clock<'_>,
        targets: &mut [U],
        apply: impl Fn(&mut U, [f32; N]),
    ) {
        for track in tracks {
            if let (Some(target), Some((from, to, p))) =
                (targets.get_mut(usize::from(track.target)), track.between(clock))
            {
                apply(target, std::array::from_fn(|i| from[i] + (to[i] - from[i]) * p));
            }
        }
    }
}
