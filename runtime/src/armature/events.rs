//! Events and sounds, and which of them fall between two times.

use serde::{Deserialize, Serialize};

use super::nested::{self, Timed};
use super::track::whole_if_near;
use super::{Part, Play, Rig, Skin};
use crate::{Error, Result};

/// The most events, and frames of slots with an armature in them, that one search passes.
const MAX_STEPS: usize = 1 << 20;

/// How long before the end of a stretch of time it is looked at, in frames: more than clocks round by.
const MOMENT: f64 = 1e-3;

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

/// An [`Event`] that has been met.
#[derive(Clone, Copy, Debug)]
pub struct Cue<'a> {
    /// When, on the clock of the outermost clip.
    pub seconds: f64,
    /// The armature that plays the event's clip, and has its bone and its slot.
    pub rig: &'a Rig,
    /// The event.
    pub event: &'a Event,
}

struct Search<'s, 'a> {
    cues: &'s mut Vec<Cue<'a>>,
    steps: usize,
}

impl Search<'_, '_> {
    fn step(&mut self) -> Result<()> {
        self.steps += 1;
        if self.steps > MAX_STEPS {
            return Err(Error::OutOfRange(
                "too many events lie between those times; ask in shorter steps".into(),
            ));
        }
        Ok(())
    }
}

impl Rig {
    /// Replaces `cues` with the events met on the way from the time `since` to that of `play`, in that
    /// order, across loops and backwards too. The armatures that `skin` nests add theirs while they show.
    ///
    /// The way includes its start and not its end, so a game that passes each frame's time as the
    /// next frame's `since` meets every event once. Arriving at either end of the last play also
    /// meets the events that are there.
    ///
    /// # Errors
    ///
    /// If the skin or the clip is another armature's, or the way passes over a million events and frames.
    pub fn events_since<'a>(
        &'a self,
        skin: &'a Skin,
        play: Play<'a>,
        since: f64,
        cues: &mut Vec<Cue<'a>>,
    ) -> Result<()> {
        cues.clear();
        if skin.key != self.key || !play.clip.is_none_or(|clip| self.has(clip)) {
            return Err(self.misfit());
        }
        self.gather(skin, play, since, 0.0, &mut Search { cues, steps: 0 })?;
        // Clocks that agree but for rounding leave their events in the order of nesting.
        let direction = (play.seconds - since).signum();
        cues.sort_by_key(|cue| (cue.seconds * direction * 1e6).round() as i64);
        Ok(())
    }

    /// Adds the events of this armature and those in it. The outermost clock is `lead` ahead of this one.
    fn gather<'a>(
        &'a self,
        skin: &'a Skin,
        play: Play<'a>,
        since: f64,
        lead: f64,
        search: &mut Search<'_, 'a>,
    ) -> Result<()> {
        for (seconds, event) in play.events_since(since) {
            search.step()?;
            // The runtime itself starts the clips that a nested armature asks for.
            if play.age.is_none() || event.kind != EventKind::Play {
                search.cues.push(Cue { seconds: seconds + lead, rig: self, event });
            }
        }
        let Some(clip) = play.clip.filter(|_| (play.seconds - since).is_finite()) else { return Ok(()) };
        let [first, end] = [since.min(play.seconds), since.max(play.seconds)].map(|time| time * clip.rate);

        // Each frame is cut, from its end, into stretches in which a nested armature plays one clip.
        for (slot, frame) in skin
            .nesting
            .iter()
            .flat_map(|&slot| (first.floor() as i64..end.ceil() as i64).map(move |frame| (slot, frame)))
        {
            search.step()?;
            let outfit = &skin.outfits[usize::from(slot)];
            let [start, mut end] = [frame, frame + 1].map(|frame| frame as f64 / clip.rate);
            while let Some(moment) =
                Some(end - MOMENT / clip.rate).filter(|&moment| start < moment && moment < end)
            {
                search.step()?;
                let host = Timed::new(play.moved_to(moment));
                let Some(Part::Armature(_, part)) = outfit.shown(host.display(self, slot)) else { break };
                let rig = part.rig(self)?;
                let inner = nested::play(self, &host, outfit, part, rig)?;
                let ahead = moment - inner.seconds;
                let began =
                    if inner.clip.is_some() && inner.seconds >= 0.0 { ahead.max(start) } else { start };
                let [from, to] = [since, play.seconds].map(|time| time.min(end).max(began) - ahead);
                if from != to {
                    rig.gather(&part.skin, inner.moved_to(to), from, lead + ahead, search)?;
                }
                end = began;
            }
        }
        Ok(())
    }
}

impl<'a> Play<'a> {
    /// The same play at another of its times.
    fn moved_to(self, seconds: f64) -> Self {
        Self { seconds, age: self.age.map(|(age, chosen)| (age + seconds - self.seconds, chosen)), ..self }
    }

    /// The events of its own clip, each with its time.
    fn events_since(&self, since: f64) -> impl Iterator<Item = (f64, &'a Event)> + use<'a> {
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
