//! Sequences of sprites, and which of them shows when.

use serde::{Deserialize, Serialize};

use super::Id;
use super::wire::{bare, later, stored_as};

stored_as! {
    StoredSequence, b"SEQU", "sequence";
    /// Sprites in an order: the frames of an animated file, a run of a sheet's cells, or sprites whose names differ
    /// only in a number at the end, as `walk_1` to `walk_10` are `walk`.
    #[derive(Clone, Debug, PartialEq)]
    pub struct Sequence<'a> {
        /// For numbered sprites, what the names share, without the separator before the number.
        pub name: &'a str,
        /// Frames a second, if this is an animation; their mean, if they have durations of their own.
        pub fps: Option<f32>,
        /// The sprites, in the order that they show. One may show several times.
        pub frames: Vec<Id>,
        /// How it plays, unless that is evenly and in a loop.
        #[serde(deserialize_with = "later", serialize_with = "bare", skip_serializing_if = "Option::is_none")]
        pub timing: Option<Timing>,
    }
}

/// What a [`Sequence`] says of time, beside its rate.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Timing {
    /// The milliseconds of each frame; none, if the rate gives them.
    pub durations: Vec<f32>,
    /// Whether it starts again, or stays on its last frame.
    pub looping: bool,
}

impl Sequence<'_> {
    /// Whether it starts again after its last frame.
    pub fn loops(&self) -> bool {
        self.timing.as_ref().is_none_or(|timing| timing.looping)
    }

    /// The milliseconds for which each frame shows; none, if this is no animation.
    pub fn durations(&self) -> impl Iterator<Item = f32> {
        let even = self.fps.map(|fps| 1000.0 / fps);
        (0..self.frames.len()).filter_map(move |frame| self.own().map_or(even, |own| Some(own[frame])))
    }

    /// The seconds that it takes to play once; 0, if this is no animation.
    pub fn length(&self) -> f64 {
        match self.own() {
            Some(own) => own.iter().copied().map(f64::from).sum::<f64>() / 1000.0,
            None => self.fps.map_or(0.0, |fps| self.frames.len() as f64 / f64::from(fps)),
        }
    }

    /// The sprite that shows `seconds` after the start; `None` if this is no animation.
    pub fn frame_at(&self, seconds: f64) -> Option<Id> {
        self.index_at(seconds).map(|index| self.frames[index])
    }

    /// Where that sprite stands in `frames`.
    pub fn index_at(&self, seconds: f64) -> Option<usize> {
        let last = self.frames.len().checked_sub(1)?;
        let Some(own) = self.own() else {
            let frame = (seconds * f64::from(self.fps?)).floor() as i64;
            let frame =
                if self.loops() { frame.rem_euclid(last as i64 + 1) } else { frame.clamp(0, last as i64) };
            return Some(frame as usize);
        };
        let mut left = seconds * 1000.0;
        if self.loops() {
            left = left.rem_euclid(own.iter().copied().map(f64::from).sum());
        }
        let shows = |&duration: &f32| {
            left -= f64::from(duration);
            left < 0.0
        };
        Some(own.iter().position(shows).unwrap_or(last))
    }

    /// The same without its name, and so free of its blob.
    pub fn unnamed(self) -> Sequence<'static> {
        Sequence { name: "", fps: self.fps, frames: self.frames, timing: self.timing }
    }

    fn own(&self) -> Option<&[f32]> {
        Some(&*self.timing.as_ref()?.durations).filter(|own| own.len() == self.frames.len())
    }
}
