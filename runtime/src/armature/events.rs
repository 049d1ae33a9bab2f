//! Events and sounds, and which of them fall between two times.

use serde::{Deserialize, Serialize};

use super::Play;
use super::track::whole_if_near;

/// Something that happens at one frame of a clip.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Event {
    /// The frame.
    pub frame: u32,
    /// What sort of thing it is.
    pub kind: EventKind,
    /// The event, sound or clip.
    pub name: String,
    /// The bone that it concerns.
    pub bone: Option<u16>,
    /// The slot that it concerns.
    pub slot: Option<u16>,
    /// The author's whole numbers.
    pub ints: Vec<i64>,
    /// The author's other numbers.
    pub floats: Vec<f32>,
    /// The author's texts.
    pub strings: Vec<String>,
}

/// The sorts of [`Event`].
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub enum EventKind {
    /// It means whatever the game says.
    Event,
    /// A sound starts.
    Sound,
    /// A clip starts. In a nested armature the runtime sees to that; with no bone and no slot, the
    /// author asks the game to go on with that clip.
    Play,
}

impl<'a> Play<'a> {
    /// The events met on the way from the time `since` to this one, in that order and each with its
    /// time in seconds, across loops and backwards too.
    ///
    /// The way includes its start and not its end, so a game that passes each frame's time as the
    /// next frame's `since` meets every event once. Arriving at either end of the last play also
    /// meets the events that are there.
    pub fn events_since(&self, since: f64) -> impl Iterator<Item = (f64, &'a Event)> + use<'a> {
        let (events, length, rate) = match self.clip {
            Some(clip) => (&clip.events[..], f64::from(clip.frames), clip.rate),
            None => (&[][..], 0.0, 1.0),
        };
        let plays = if length == 0.0 { 1.0 } else { f64::from(self.plays) };
        let [from, to] = [since, self.seconds].map(|seconds| whole_if_near(seconds * rate));
        // A clip without length still has a start to pass.
        let period = length.max(f64::MIN_POSITIVE);
        let (start, end) =
            if plays == 0.0 { (f64::NEG_INFINITY, f64::INFINITY) } else { (0.0, period * plays) };
        let [from, to] = [from, to].map(|frame| frame.clamp(start, end));
        let (low, high) = (from.min(to), from.max(to));

        // Events are numbered through all plays. One on the last frame belongs to the play before.
        let first_play = ((low / period).floor() - 1.0).max(start);
        let last_play = (high / period).floor().min(if plays == 0.0 { end } else { plays - 1.0 });
        let moves = low < high && high.is_finite() && low.is_finite();
        let count = if moves { ((last_play - first_play + 1.0) * events.len() as f64) as usize } else { 0 };
        (0..count).filter_map(move |step| {
            let number = if from < to { step } else { count - 1 - step };
            let event = &events[number % events.len()];
            let frame = (first_play + (number / events.len()) as f64) * length + f64::from(event.frame);
            let met = (low..=high).contains(&frame) && (frame != to || to == start || to == end);
            met.then_some((frame / rate, event))
        })
    }
}
