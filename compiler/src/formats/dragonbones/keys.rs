//! The keys of one timeline: when each starts, and how it eases into the next.

use std::f64::consts::TAU;

use deckle_runtime::stored::{CURVE_UNIT, Ease, Key, Track};
use rustc_hash::FxHashMap;

use super::json::Json;
use super::skeleton::wrap;
use crate::limits::CLIP_FRAMES;

/// The distinct easing curves of one clip.
#[derive(Default)]
pub struct Curves {
    /// The control points of each, and the frames that it spans.
    distinct: Vec<(Vec<f64>, u32)>,
    /// By the number of frames and the bits of the control points.
    known: FxHashMap<(u32, Vec<u64>), u32>,
}

/// A timeline's keys, each with the frame at which it starts and the frames until the next.
pub struct Timeline<'a> {
    pub keys: Vec<(Json<'a>, u32, u32)>,
    warp: Option<[f32; 2]>,
}

impl<'a> Timeline<'a> {
    /// The `list` of keys of a `timeline`, in a clip of so many `frames`.
    pub fn new(timeline: Json<'a>, list: Json<'a>, frames: u32) -> Self {
        let (mut keys, mut start, count) = (Vec::new(), 0, list.items().len());
        for (index, key) in list.items().enumerate() {
            // Every key gets a frame, whatever its `duration`; the last gets the rest of the clip.
            let own = (key.number("duration", 1.0).ceil() as u32).clamp(1, CLIP_FRAMES);
            keys.push((key, start, if index + 1 == count { frames.saturating_sub(start) } else { own }));
            // One key past the end is still eased towards.
            if start > frames {
                break;
            }
            start += own;
        }
        let hundredths = |key, default| (timeline.number(key, default) * 100.0).round() / 100.0;
        let (scale, offset) = (hundredths("scale", 1.0), hundredths("offset", 0.0));
        let rate = if scale > 0.0 { 1.0 / scale } else { 1.0 };
        Self {
            keys,
            warp: Some([rate as f32, (offset * f64::from(frames)) as f32]).filter(|warp| *warp != [1.0, 0.0]),
        }
    }

    /// A track that jumps from each key's `value` to the next.
    pub fn stepped<T>(&self, target: u16, mut value: impl FnMut(Json<'a>) -> T) -> Track<T> {
        let keys = self.keys.iter().map(|&(key, start, _)| Key {
            frame: start as f32,
            ease: Ease::Hold,
            value: value(key),
        });
        Track { warp: self.warp, ..Track::new(target, keys.collect()) }
    }

    /// A track that eases between them, and from the last back to the first.
    pub fn eased<T: Clone>(
        &self,
        target: u16,
        curves: &mut Curves,
        value: impl FnMut(Json<'a>) -> T,
    ) -> Track<T> {
        let mut track = self.stepped(target, value);
        for (key, &(json, _, frames)) in
            track.keys.iter_mut().zip(&self.keys).filter(|(_, (.., frames))| *frames > 0)
        {
            key.ease = curves.ease(json, frames);
        }
        if let [first, .., last] = &track.keys[..] {
            track.closing = (last.ease != Ease::Hold).then(|| first.value.clone());
        }
        track
    }
}

/// Reads each key's rotation and skew through `radians`, and gives them in turns, with the rotation
/// unwound from the key before. The key `direction` asks for whole turns on the way to the next key.
pub fn unwound(
    direction: &'static str,
    radians: impl Fn(Json<'_>) -> [f64; 2],
) -> impl FnMut(Json<'_>) -> [f32; 2] {
    let mut before: Option<(f64, f64)> = None;
    move |key| {
        let [angle, skew] = radians(key);
        let angle = match before {
            None => angle,
            Some((last, 0.0)) => last + wrap(angle - last),
            Some((last, turns)) => {
                let lies_that_way = if turns > 0.0 { angle >= last } else { angle <= last };
                angle + TAU * if lies_that_way { turns - turns.signum() } else { turns }
            }
        };
        before = Some((angle, key.number(direction, 0.0)));
        [angle, skew].map(|angle| (angle / TAU) as f32)
    }
}

/// Makes a track of angles close its loop the short way.
pub fn closing_short(mut track: Track<[f32; 2]>) -> Track<[f32; 2]> {
    if let (Some(closing), Some(last)) = (&mut track.closing, track.keys.last()) {
        *closing = [0, 1].map(|i| closing[i] - (closing[i] - last.value[i] - 0.5).ceil());
    }
    track
}

impl Curves {
    /// The frames that they span in all.
    pub fn frames(&self) -> u64 {
        self.distinct.iter().map(|&(_, frames)| u64::from(frames)).sum()
    }

    pub fn tables(&self) -> Vec<Vec<i16>> {
        self.distinct.iter().map(|(points, frames)| tabulate(points, *frames)).collect()
    }

    fn ease(&mut self, key: Json<'_>, frames: u32) -> Ease {
        let points = key.numbers("curve");
        if points.len() % 6 == 4 {
            let next = self.distinct.len() as u32;
            let index =
                *self.known.entry((frames, points.iter().map(|n| n.to_bits()).collect())).or_insert(next);
            self.distinct.extend((index == next).then_some((points, frames)));
            return Ease::Curve(index);
        }
        if !points.is_empty() {
            key.log.unsupported(
                &format!("easing curves of {} numbers", points.len()),
                "export it as version 5.5",
            );
        }
        let strength = |amount: f64| ((amount * 100.0).round() / 100.0) as f32;
        match key.get("tweenEasing").as_number() {
            None | Some(-2.0) => Ease::Hold,
            Some(0.0) => Ease::Linear,
            Some(easing) if easing < 0.0 => Ease::Quad(strength(-easing)),
            Some(easing) if easing <= 1.0 => Ease::Quad(-strength(easing)),
            Some(easing) => Ease::Sine(strength(easing - 1.0)),
        }
    }
}

/// The heights of a chain of Bézier curves from (0, 0) to (1, 1), at `frames + 1` even steps between.
///
/// Authors tune their curves to what the official runtime shows, so this keeps to its coarse table,
/// and to its running the first and last links of a chain from corner to corner.
fn tabulate(points: &[f64], frames: u32) -> Vec<i16> {
    let (mut link, last_link) = (0, points.len() / 6);
    let height = |step: u32| {
        let x = f64::from(step) / f64::from(frames + 2);
        while link < last_link && points[6 * link + 4] < x {
            link += 1;
        }
        let inner = link > 0 && link < last_link;
        let along = |axis: usize, t: f64| {
            let at = 6 * link + axis;
            let (start, end) = if inner { (points[at - 2], points[at + 4]) } else { (0.0, 1.0) };
            let rest = 1.0 - t;
            rest * rest * (rest * start + 3.0 * t * points[at])
                + t * t * (3.0 * rest * points[at + 2] + t * end)
        };
        let (mut low, mut high, mut t) = (0.0, 1.0, 0.0);
        while high - low > 1e-4 {
            t = (low + high) / 2.0;
            *(if along(0, t) < x { &mut low } else { &mut high }) = t;
        }
        (along(1, t) / f64::from(CURVE_UNIT)).round() as i16
    };
    (1..=frames + 1).map(height).collect()
}
