//! The effect as a function of time. Times are seconds on any clock of the game's.

use super::Source;

/// One drawing: where and when it starts, and when it is rubbed out.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Effect {
    /// Where it starts.
    pub source: Source,
    /// When it starts. Until then, and at that instant, nothing shows.
    pub start: f64,
    /// When drawing stops, however far it has got, and rubbing out begins.
    pub erased: Option<f64>,
}

impl Effect {
    /// A drawing from an [`Origin`](super::Origin), or from the [`Sides`](super::Sides) that have doorways.
    pub fn new(source: impl Into<Source>, start: f64) -> Self {
        Self { source: source.into(), start, erased: None }
    }

    /// The same, rubbed out at `time`, unless that has begun by then.
    #[must_use]
    pub fn erased_at(self, time: f64) -> Self {
        Self { erased: Some(self.erased.map_or(time, |earlier| earlier.min(time))), ..self }
    }

    /// Where it has got to at the time `now`.
    #[inline]
    pub fn at(self, now: f64) -> Moment {
        // The conversion takes what is negative to 0.
        let milliseconds = |seconds: f64| (seconds * 1000.0 + 0.5) as u32;
        let stopped = self.erased.filter(|&erased| erased < now).unwrap_or(now);
        Moment {
            source: self.source,
            drawing_ms: milliseconds(stopped - self.start),
            erasing_ms: milliseconds(now - stopped),
        }
    }
}

/// An [`Effect`] at one time.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Moment {
    /// Where drawing started.
    pub source: Source,
    /// How long it has been drawn for.
    pub drawing_ms: u32,
    /// How long it has been rubbed out for.
    pub erasing_ms: u32,
}

/// How much of the art shows.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Phase {
    /// None: it has not begun, or has been rubbed out.
    Blank,
    /// Some.
    Partial,
    /// All, exactly as without the effect.
    Whole,
}

/// How long a [`Scribble`](super::Scribble) takes over things.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Pace {
    pub(super) step_ms: u32,
    pub(super) stroke_frames: u32,
    pub(super) erase_ms: u32,
    pub(super) erase_frames: u32,
    /// By [`Source::index`]: when the last cell turns solid.
    pub(super) durations_ms: [u32; Source::COUNT],
}

impl Pace {
    /// The seconds from the start of a drawing until it is whole.
    pub fn duration(&self, source: impl Into<Source>) -> f64 {
        f64::from(self.durations_ms[source.into().index()]) / 1000.0
    }

    /// The time from which `effect` changes no more: it is whole then, or else rubbed out.
    pub fn end(&self, effect: Effect) -> f64 {
        match effect.erased {
            Some(erased) => erased + f64::from(self.erase_ms) / 1000.0,
            None => effect.start + self.duration(effect.source),
        }
    }

    /// How much shows.
    #[inline]
    pub fn phase(&self, moment: Moment) -> Phase {
        if moment.drawing_ms == 0 || moment.erasing_ms >= self.erase_ms {
            Phase::Blank
        } else if moment.erasing_ms == 0 && moment.drawing_ms >= self.durations_ms[moment.source.index()] {
            Phase::Whole
        } else {
            Phase::Partial
        }
    }

    /// How many stroke frames lie on a cell that has this delay. One more than there are means solid.
    pub fn strokes(&self, moment: Moment, delay_ms: u16) -> u32 {
        let since = moment.drawing_ms.checked_sub(delay_ms.into()).filter(|_| moment.drawing_ms > 0);
        since.map_or(0, |since| (since / self.step_ms).min(self.stroke_frames) + 1)
    }

    /// How many frames of the erase sheet have been applied. They share the time for erasing evenly.
    #[inline]
    pub fn rubs(&self, moment: Moment) -> u32 {
        match moment.erasing_ms.min(self.erase_ms) {
            0 => 0,
            since => (since * self.erase_frames / self.erase_ms + 1).min(self.erase_frames),
        }
    }
}
