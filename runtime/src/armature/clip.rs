//! Clips: what moves when, and the ways to play one.

use serde::{Deserialize, Serialize};

use super::track::whole_if_near;
use super::{Clock, Ease, Event, Key, Local, Tint, Track};
use crate::format::wire::stored_as;

stored_as! {
    StoredClip, b"CLIP", "clip";
    /// One animation of one armature. Whatever has no track stays in the setup pose.
    #[derive(Clone, Debug, Default)]
    pub struct Clip {
        /// Its armature's name, `#` and its own.
        pub name: String,
        /// Where its own name starts in that.
        pub(crate) name_start: u32,
        /// Its length, in frames.
        pub frames: u32,
        /// Frames a second.
        pub rate: f64,
        /// How often it plays unless the game says otherwise; 0 is for ever.
        pub plays: u32,
        /// The seconds that its author would have it fade in over.
        pub fade_in: f32,
        /// Easing curves: progress, in [`CURVE_UNIT`]s, at even steps between 0 and 1.
        pub(crate) curves: Vec<Vec<i16>>,
        /// Added to bones' positions.
        pub(crate) positions: Vec<Track<[f32; 2]>>,
        /// Added to bones' angles.
        pub(crate) angles: Vec<Track<[f32; 2]>>,
        /// Multiplied into bones' scales.
        pub(crate) scales: Vec<Track<[f32; 2]>>,
        /// Solved inverse kinematics.
        pub(crate) turns: Turns,
        /// The tracks of those that are different in the last play, which holds its last keys.
        pub(crate) last_turns: Turns,
        /// Bones' opacities.
        pub(crate) bone_alphas: Vec<Track<[f32; 1]>>,
        /// Which of its parts each slot shows.
        pub(crate) displays: Vec<Track<i16>>,
        /// Slots' colours.
        pub(crate) tints: Vec<Track<Tint>>,
        /// Slots' opacities.
        pub(crate) slot_alphas: Vec<Track<[f32; 1]>>,
        /// Slots' layers.
        pub(crate) layers: Vec<Track<[f32; 1]>>,
        /// The slots that are out of their order, each with its new place, by rising slot.
        pub(crate) order: Option<Track<Vec<[u16; 2]>>>,
        /// Meshes' shapes.
        pub(crate) deforms: Vec<Deform>,
        /// In order of time.
        pub events: Vec<Event>,
    }
}

/// The step of a point of an easing curve.
pub const CURVE_UNIT: f32 = 1e-4;

/// How one mesh changes shape.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Deform {
    /// The mesh's number of vertices.
    pub vertices: u16,
    /// Which of `shapes` it has when.
    pub track: Track<u32>,
    /// Its distinct shapes.
    pub shapes: Vec<Shape>,
}

/// How far some of a mesh's vertices are moved.
#[derive(Clone, Debug, Default, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub struct Shape {
    /// The first coordinate that moves, counting x and y apart.
    pub start: u32,
    /// The offsets from there on, in [`Self::UNIT`]s.
    pub offsets: Vec<i32>,
}

impl Shape {
    /// The step of an offset, in pixels.
    pub const UNIT: f32 = 1e-4;
}

/// Tracks of [`Local::turn`], with even keys. They have far more keys than an author sets, so each
/// is stored as two small whole numbers: its steps in time and in angle from the key before.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(from = "Steps", into = "Steps")]
pub struct Turns(pub Vec<Track<[f32; 1]>>);

type Steps = Vec<(u16, Vec<(u32, i32)>)>;

impl Turns {
    /// Keys lie on multiples of this part of a frame.
    pub const TICKS: u32 = 4;
    /// The step of an angle: 3 thousandths of a pixel at a reach of 1,000.
    const UNIT: f32 = 1.0 / (1 << 21) as f32;
}

impl From<Steps> for Turns {
    fn from(tracks: Steps) -> Self {
        let track = |(target, steps): (u16, Vec<(u32, i32)>)| {
            let (mut tick, mut angle) = (0u32, 0i32);
            let keys = steps.into_iter().map(|(wait, turn)| {
                (tick, angle) = (tick.wrapping_add(wait), angle.wrapping_add(turn));
                Key {
                    frame: tick as f32 / Self::TICKS as f32,
                    ease: Ease::Linear,
                    value: [angle as f32 * Self::UNIT],
                }
            });
            Track::new(target, keys.collect())
        };
        Self(tracks.into_iter().map(track).collect())
    }
}

impl From<Turns> for Steps {
    fn from(turns: Turns) -> Self {
        let track = |track: Track<[f32; 1]>| {
            let mut last = (0, 0);
            let steps = track.keys.iter().map(|key| {
                let now =
                    ((key.frame * Turns::TICKS as f32) as u32, (key.value[0] / Turns::UNIT).round() as i32);
                let before = std::mem::replace(&mut last, now);
                (now.0.wrapping_sub(before.0), now.1.wrapping_sub(before.1))
            });
            (track.target, steps.collect())
        };
        turns.0.into_iter().map(track).collect()
    }
}

impl Clip {
    /// Prepares it for playing many times.
    pub(super) fn indexed(mut self) -> Self {
        let frames = self.frames;
        let moves = [&mut self.positions, &mut self.angles, &mut self.scales].into_iter().flatten();
        moves.for_each(|track| track.make_index(frames));
        self.turns.0.iter_mut().for_each(|track| track.make_index(frames));
        self.tints.iter_mut().for_each(|track| track.make_index(frames));
        self.displays.iter_mut().for_each(|track| track.make_index(frames));
        self
    }

    /// Its name within its armature.
    pub fn short_name(&self) -> &str {
        self.name.get(self.name_start as usize..).unwrap_or_default()
    }

    /// The seconds that one play takes.
    pub fn duration(&self) -> f64 {
        f64::from(self.frames) / self.rate
    }

    /// The clip, `seconds` after its start, repeating as its author set it. For another speed,
    /// multiply the time.
    pub fn at(&self, seconds: f64) -> Play<'_> {
        Play { clip: Some(self), seconds, plays: self.plays, age: None }
    }

    /// The same, by frames, which need not be whole.
    pub fn at_frame(&self, frame: f64) -> Play<'_> {
        self.at(frame / self.rate)
    }
}

impl Clock<'_> {
    /// Moves `bones` from their setup pose to where the clip has them.
    #[inline]
    pub fn move_bones(&self, bones: &mut [Local]) {
        let clip = self.clip;
        let add = |to: &mut [f32; 2], [x, y]: [f32; 2]| *to = [to[0] + x, to[1] + y];
        Track::apply(&clip.positions, self, bones, |bone, by| add(&mut bone.position, by));
        Track::apply(&clip.angles, self, bones, |bone, by| add(&mut bone.angles, by));
        Track::apply(&clip.scales, self, bones, |bone, [x, y]| {
            bone.scale = [bone.scale[0] * x, bone.scale[1] * y]
        });
        Track::apply(&clip.turns.0, self, bones, |bone, [turn]| bone.turn = turn);
        if !self.closes {
            Track::apply(&clip.last_turns.0, self, bones, |bone, [turn]| bone.turn = turn);
        }
    }
}

/// A clip at a time, or the setup pose: all that a frame depends on.
#[derive(Clone, Copy, Debug)]
pub struct Play<'a> {
    pub(super) clip: Option<&'a Clip>,
    pub(super) seconds: f64,
    /// 0 is for ever.
    pub(super) plays: u32,
    /// For a nested armature: the seconds since it appeared, and whether its host chose this clip.
    pub(super) age: Option<(f64, bool)>,
}

impl<'a> Play<'a> {
    /// No clip.
    pub const SETUP: Self = Self { clip: None, seconds: 0.0, plays: 1, age: None };

    /// Repeating for ever, before time 0 as well.
    #[must_use]
    pub fn looping(self) -> Self {
        Self { plays: 0, ..self }
    }

    /// Playing once, and then holding its end.
    #[must_use]
    pub fn once(self) -> Self {
        Self { plays: 1, ..self }
    }

    /// Whether its last play is over.
    pub fn is_finished(&self) -> bool {
        self.clock()
            .is_none_or(|clock| self.plays != 0 && !clock.closes && clock.frame >= clock.clip.frames as f32)
    }

    /// The frame of the clip that shows, which need not be whole; 0 for the setup pose.
    pub fn frame(&self) -> f32 {
        self.clock().map_or(0.0, |clock| clock.frame)
    }

    /// Its moment of the clip; `None` for the setup pose.
    #[inline]
    pub(super) fn clock(&self) -> Option<Clock<'a>> {
        self.clip.map(|clip| Clock::new(clip, whole_if_near(self.seconds * clip.rate), self.plays))
    }
}
