//! The clock of a nested armature, as a function of its host's.
//!
//! A nested armature starts a clip when it appears, when its host starts a clip of a name that it
//! also has, and at each action that is meant for it. Only the last of those matters.

use super::{Clip, Clock, Event, EventKind, Nested, Outfit, Play, Rig};
use crate::Result;

/// A play, with its moment of the clip worked out.
#[derive(Clone, Copy)]
pub(super) struct Timed<'a> {
    pub play: Play<'a>,
    pub clock: Option<Clock<'a>>,
}

impl<'a> Timed<'a> {
    #[inline]
    pub(super) fn new(play: Play<'a>) -> Self {
        Self { play, clock: play.clock() }
    }

    /// The display index of one slot of `rig`.
    pub(super) fn display(&self, rig: &Rig, slot: u16) -> i16 {
        let keyed = self.clock.and_then(|clock| {
            let track = clock.clip.displays.iter().find(|track| track.target == slot)?;
            track.between(&clock).map(|(display, ..)| *display)
        });
        keyed.or(rig.displays.get(usize::from(slot)).copied()).unwrap_or(-1)
    }
}

/// What `nested`, the part of `outfit` that shows, is playing at a moment of its `host`.
pub(super) fn play<'a>(
    host: &Rig,
    Timed { play, clock }: &Timed<'_>,
    outfit: &Outfit,
    nested: &Nested,
    rig: &'a Rig,
) -> Result<Play<'a>> {
    let own = match nested.clip.as_deref().map_or(Ok(None), |name| rig.find_clip(name))? {
        None => rig.clip_at(rig.armature.default_clip.into())?,
        named => named,
    };
    let Some(clock) = clock else { return Ok(own.map_or(Play::SETUP, |clip| clip.at(0.0))) };

    let (host_age, chosen) = play.age.unwrap_or((play.seconds, true));
    let shown_for = shown_for(host, clock, outfit).map(|frames| frames / clock.clip.rate);
    let age = shown_for.unwrap_or(host_age);
    let mut last = (own, age, false);
    if chosen
        && shown_for.is_none()
        && let Some(clip) = rig.find_clip(clock.clip.short_name())?
    {
        last = (Some(clip), play.seconds, true);
    }
    let is_meant = |event: &&Event| {
        event.kind == EventKind::Play
            && event.slot.map_or(event.bone == Some(outfit.bone), |slot| slot == outfit.slot)
    };
    for action in clock.clip.events.iter().filter(is_meant) {
        // An action on the very frame of its appearing comes after that.
        let since = since(clock, action.frame.into()).map(|frames| frames / clock.clip.rate);
        if let Some(since) = since.filter(|&since| since <= last.1 + 1e-6)
            && let Some(clip) = rig.find_clip(&action.name)?
        {
            last = (Some(clip), since, true);
        }
    }
    let (Some(clip), seconds, chosen) = last else { return Ok(Play::SETUP) };
    let (now, seconds) = if clip.events.is_empty() { (clip, seconds) } else { follow(rig, clip, seconds)? };
    Ok(Play { age: Some((age, chosen || !std::ptr::eq(now, clip))), ..now.at(seconds) })
}

/// The frames since `clock` last passed `frame`, if it has.
fn since(clock: &Clock<'_>, frame: f64) -> Option<f64> {
    let length = f64::from(clock.clip.frames.max(1));
    let last_play = if clock.clip.frames == 0 { 0.0 } else { f64::from(clock.plays.wrapping_sub(1)) };
    let play = ((clock.elapsed - frame) / length).floor().min(last_play);
    (play >= 0.0 || (clock.elapsed < 0.0 && clock.plays == 0))
        .then_some(clock.elapsed - frame - play * length)
}

/// The frames since the slot came to show what it does; `None` if it has since before the clip.
fn shown_for(host: &Rig, clock: &Clock<'_>, outfit: &Outfit) -> Option<f64> {
    let track = clock.clip.displays.iter().find(|track| track.target == outfit.slot)?;
    let [rate, _] = track.warp.unwrap_or([1.0, 0.0]);
    let own = track.warp.map_or(*clock, |warp| clock.warped(warp));
    let now = outfit.index(track.keys.get(track.key_at(own.frame))?.value);

    // A key on a clip's last frame is never reached while the clip repeats.
    let played = &track.keys[..=track.key_at(clock.clip.frames as f32 - 0.5)];
    let changes = track.keys.iter().enumerate().filter_map(|(index, key)| {
        let before = index.checked_sub(1).map_or(played.last(), |before| track.keys.get(before))?;
        let since = since(&own, key.frame.into())?;
        let is_first_start = index == 0 && since >= own.elapsed && own.elapsed >= 0.0;
        (outfit.index(key.value) == now && outfit.index(before.value) != now && !is_first_start)
            .then_some(since)
    });
    let changed = changes.map(|frames| frames / f64::from(rate)).reduce(f64::min);
    let at_setup = outfit.index(*host.displays.get(usize::from(outfit.slot))?) == now;
    changed
        .filter(|&frames| frames <= clock.elapsed || clock.elapsed < 0.0)
        .or((!at_setup).then_some(clock.elapsed))
}

/// Follows the actions by which one clip hands over to another, up to `seconds` after its start.
fn follow<'a>(rig: &'a Rig, mut clip: &'a Clip, mut seconds: f64) -> Result<(&'a Clip, f64)> {
    let count = rig.armature.clips.len();
    // After as many steps as there are clips, the way is a circle; its whole rounds are left out.
    let mut circle = None;
    for step in 0..=3 * count {
        match circle {
            None if step == count => circle = Some((clip, seconds)),
            Some((start, then)) if std::ptr::eq(start, clip) && then > seconds => {
                (seconds, circle) = (seconds % (then - seconds), None);
            }
            _ => {}
        }
        let mut handovers = clip
            .events
            .iter()
            .filter(|event| event.kind == EventKind::Play && event.bone.or(event.slot).is_none());
        let Some((event, next)) =
            handovers.find_map(|event| Some((event, rig.find_clip(&event.name).transpose()?)))
        else {
            break;
        };
        let at = f64::from(event.frame) / clip.rate;
        if seconds < at - 1e-9 {
            break;
        }
        (clip, seconds) = (next?, (seconds - at).max(0.0));
    }
    Ok((clip, seconds))
}
