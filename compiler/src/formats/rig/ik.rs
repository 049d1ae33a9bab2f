//! Solves inverse kinematics, and bakes the result into tracks.
//!
//! A constraint only ever turns bones about their own origins, so one angle a bone is all that the
//! runtime needs: [`Local::turn`]. Near full stretch that angle is sensitive to the last bits of a
//! position, so the solver works in double precision.

use std::f64::consts::TAU;

use deckle_runtime::armature::{Bone, Clip, Matrix};
use deckle_runtime::stored::{self, Clock, Ease, Key, Local, Track, Turns, place_bone};
use rayon::prelude::*;
use serde::{Deserialize, Serialize};

use super::reduce::straighten;

/// How far a baked angle may be off, in turns: at whole frames, and between them. At a reach of 500
/// pixels that is 0.003 and 1 pixel.
const TOLERANCES: [f32; 2] = [1e-6, 3e-4];
/// A change of more than this many turns at the instant of a whole frame is a step, and stays one.
const STEP: f32 = 1e-3;

/// Points one bone at a target, or bends two so that the second ends there.
#[derive(Serialize, Deserialize)]
pub struct Constraint {
    pub root: u16,
    /// The child of `root`, in a chain of two.
    pub tip: Option<u16>,
    pub target: u16,
    /// Of the tip.
    pub length: f64,
    pub bends_positive: bool,
    pub weight: f64,
}

/// The constraints of one armature, whose bones each come after the targets that move them.
#[derive(Serialize, Deserialize)]
pub struct Solver {
    setup: Vec<Local<f64>>,
    /// By root.
    constraints: Vec<Constraint>,
    /// The bones that they turn, in order.
    turned: Vec<u16>,
}

/// A bone that a constraint has done more to than turn.
pub type OddBone = u16;

impl Solver {
    pub fn new(setup: Vec<Local<f64>>, mut constraints: Vec<Constraint>) -> Self {
        constraints.retain(|ik| ik.weight != 0.0);
        constraints.sort_by_key(|ik| ik.root);
        let mut turned: Vec<u16> =
            constraints.iter().flat_map(|ik| ik.tip.into_iter().chain([ik.root])).collect();
        turned.sort_unstable();
        turned.dedup();
        Self { setup, constraints, turned }
    }

    /// Gives the setup pose and each clip their turns.
    pub fn bake(&self, armature: &mut stored::Armature, clips: &mut [stored::Clip]) -> Result<(), OddBone> {
        if self.turned.is_empty() {
            return Ok(());
        }
        let setup = self.solve(&armature.bones, None)?;
        armature.turns = self.turned.iter().copied().zip(setup.iter().copied()).collect();
        let baked: Vec<_> =
            clips.par_iter_mut().map(|clip| self.bake_clip(&armature.bones, &setup, clip)).collect();
        baked.into_iter().collect()
    }

    /// Sets the exact turns at `clock`, which need not be at a whole frame.
    pub fn refine(&self, bones: &[Bone], clock: &Clock<'_>, locals: &mut [Local]) {
        for (&bone, turn) in self.turned.iter().zip(self.solve(bones, Some(clock)).unwrap_or_default()) {
            locals[usize::from(bone)].turn = turn;
        }
    }

    fn bake_clip(&self, bones: &[Bone], setup: &[f32], clip: &mut stored::Clip) -> Result<(), OddBone> {
        let played = Clip::from(clip.clone());
        let last = self.sample(bones, &played, 1)?;
        let moves = || clip.positions.iter().chain(&clip.angles).chain(&clip.scales);
        let loops_differently = moves().any(|track| track.closing.is_some() || track.warp.is_some());
        let looping = if loops_differently { self.sample(bones, &played, 0)? } else { last.clone() };
        let reduce = |target: u16, keys: Vec<Key<[f32; 1]>>| {
            straighten(Track::new(target, keys), |key| TOLERANCES[usize::from(key.frame.fract() != 0.0)])
        };
        for (((&bone, setup), looping), last) in self.turned.iter().zip(setup).zip(looping).zip(last) {
            if last != looping {
                clip.last_turns.0.push(reduce(bone, last));
            }
            if looping.iter().any(|key| (key.value[0] - setup).abs() > TOLERANCES[0]) {
                clip.turns.0.push(reduce(bone, looping));
            }
        }
        Ok(())
    }

    /// For each turned bone, its angle at every tick of one play, unwound.
    fn sample(&self, bones: &[Bone], clip: &Clip, plays: u32) -> Result<Vec<Vec<Key<[f32; 1]>>>, OddBone> {
        let mut tracks = vec![Vec::<Key<[f32; 1]>>::new(); self.turned.len()];
        let at = |frame: f64| self.solve(bones, Some(&Clock::new(clip, frame, plays)));
        for tick in 0..=clip.frames * Turns::TICKS {
            let frame = f64::from(tick) / f64::from(Turns::TICKS);
            let now = at(frame)?;
            let just_before = if tick > 0 && tick % Turns::TICKS == 0 {
                at(frame - 3e-4 - frame * 2e-7)?
            } else {
                now.clone()
            };
            for ((keys, now), before) in tracks.iter_mut().zip(now).zip(just_before) {
                let is_step = (now - before - (now - before).round()).abs() > STEP;
                for turn in is_step.then_some(before).into_iter().chain([now]) {
                    let unwound = keys.last().map_or(turn, |last| turn - (turn - last.value[0]).round());
                    keys.push(Key { frame: frame as f32, ease: Ease::Linear, value: [unwound] });
                }
            }
        }
        Ok(tracks)
    }

    /// The turn of each of the turned bones, at a moment of a clip or in the setup pose.
    fn solve(&self, bones: &[Bone], clock: Option<&Clock<'_>>) -> Result<Vec<f32>, OddBone> {
        let Some(&last) = self.turned.last() else { return Ok(Vec::new()) };
        let mut changes = vec![Local { scale: [1.0; 2], ..Local::default() }; usize::from(last) + 1];
        clock.iter().for_each(|clock| clock.move_bones(&mut changes));
        let moved = |(setup, change): (&Local<f64>, &Local)| Local {
            position: [0, 1].map(|i| setup.position[i] + f64::from(change.position[i])),
            angles: [0, 1].map(|i| setup.angles[i] + f64::from(change.angles[i])),
            scale: [0, 1].map(|i| setup.scale[i] * f64::from(change.scale[i])),
            turn: 0.0,
        };
        let locals: Vec<Local<f64>> = self.setup.iter().zip(&changes).map(moved).collect();

        let (mut world, mut turns) = (vec![None; locals.len()], Vec::new());
        let mut constraints = self.constraints.iter().peekable();
        for index in 0..locals.len() {
            let under = |bone: usize, above: Option<Matrix<f64>>| {
                let own = locals[bone].matrix();
                above.map_or(own, |above| place_bone((bones, &locals), bone, own, |_| above))
            };
            let above = bones[index].parent.and_then(|parent| world[usize::from(parent)]);
            let natural = under(index, above);
            let mut matrix = world[index].unwrap_or(natural);
            while let Some(ik) = constraints.next_if(|ik| usize::from(ik.root) == index) {
                let target = world[usize::from(ik.target)].unwrap_or(matrix).origin();
                match ik.tip.map(usize::from) {
                    None => matrix = matrix.turned(ik.weight * off_target(&matrix, target, 0.0)),
                    Some(tip) => {
                        let tip = world[tip].get_or_insert(under(tip, Some(matrix)));
                        ik.bend(
                            &mut matrix,
                            tip,
                            target,
                            above.is_some_and(|above| above.determinant() < 0.0),
                        );
                    }
                }
            }
            world[index] = Some(matrix);
            if self.turned.get(turns.len()) == Some(&(index as u16)) {
                let turn = shortest(heading(&matrix) - heading(&natural));
                let is_all = natural
                    .turned(turn)
                    .0
                    .iter()
                    .zip(matrix.0)
                    .all(|(a, b)| (a - b).abs() < 1e-4 * (1.0 + b.abs().min(100.0)));
                turns.push(is_all.then_some(turn as f32).ok_or(index as u16)?);
            }
        }
        Ok(turns)
    }
}

impl Constraint {
    fn bend(&self, root: &mut Matrix<f64>, tip: &mut Matrix<f64>, target: [f64; 2], mirrored: bool) {
        let (upper, joint) = polar(root.origin(), tip.origin());
        let (distance, aim) = polar(root.origin(), target);
        let lower = self.length * tip.scales()[0];
        let wanted = if upper + lower <= distance {
            aim
        } else if distance + lower <= upper || distance + upper <= lower {
            aim + if upper < lower { 0.5 } else { 0.0 }
        } else {
            let cosine = (upper * upper + distance * distance - lower * lower) / (2.0 * upper * distance);
            let opening = libm::acos(cosine.clamp(-1.0, 1.0)) / TAU;
            if self.bends_positive != mirrored { aim - opening } else { aim + opening }
        };
        let turn = shortest(wanted - joint);
        *root = root.turned(self.weight * turn);
        let ([x, y], (sin, cos)) = (root.origin(), libm::sincos((joint + self.weight * turn) * TAU));
        *tip = tip.with_origin([x + cos * upper, y + sin * upper]);
        *tip = tip.turned(self.weight * (turn + off_target(tip, target, turn)));
    }
}

/// How far `bone` would have to turn to point at `target`, after turning by `first`.
fn off_target(bone: &Matrix<f64>, target: [f64; 2], first: f64) -> f64 {
    shortest(polar(bone.origin(), target).1 - first - heading(bone))
}

fn heading(bone: &Matrix<f64>) -> f64 {
    polar([0.0; 2], [bone.0[0], bone.0[1]]).1
}

/// The distance and direction from one point to another.
fn polar(from: [f64; 2], to: [f64; 2]) -> (f64, f64) {
    let [x, y] = [to[0] - from[0], to[1] - from[1]];
    (libm::hypot(x, y), libm::atan2(y, x) / TAU)
}

fn shortest(turns: f64) -> f64 {
    turns - (turns - 0.5).ceil()
}
