//! Moves components on with Bevy's time. Each waits at its start until a blob has what it names.

use bevy::platform::collections::HashMap;
use bevy::prelude::*;
use deckle_runtime::armature::Event;
use deckle_runtime::scene::Scene;
use deckle_runtime::{Affine, Sequence};

use crate::gather::pivot_of;
use crate::painter::window;
use crate::{DeckleFigure, DeckleLibrary, DeckleMap, DeckleName, DeckleScribble, DeckleSequence};
use crate::{DeckleSprite, OnMap, Playing};

/// A [`DeckleFigure`] has passed an event or a sound of its clip, or of an armature that is nested in it.
#[derive(Message, Clone, Debug, PartialEq, Deref)]
pub struct ClipEvent {
    /// The figure.
    pub entity: Entity,
    /// The clip that it plays.
    pub clip: DeckleName,
    /// The event: its `name`, its `kind` and its author's values.
    #[deref]
    pub event: Event,
}

/// A sequence or a clip that does not loop has reached its end, or a scribble is whole or rubbed out.
#[derive(Message, Clone, Copy, Debug, PartialEq, Eq)]
pub struct Finished {
    /// Where it played.
    pub entity: Entity,
    /// The sequence, the clip or the scribble.
    pub name: DeckleName,
}

/// A sequence, with the names of its frames.
type Reel = (Sequence<'static>, Vec<DeckleName>);

fn reel(scene: &Scene<()>, name: DeckleName) -> Option<Reel> {
    let blob = scene.blob_of::<Sequence>(name).ok()??;
    let sequence = blob.require::<Sequence>(name).ok()?.unnamed();
    let name_of = |&id| blob.name_of::<deckle_runtime::Sprite>(id).ok().map(DeckleName::from);
    let names = sequence.frames.iter().map(name_of).collect::<Option<_>>()?;
    Some((sequence, names))
}

pub(crate) fn sequences(
    time: Res<Time>,
    mut library: ResMut<DeckleLibrary>,
    mut reels: Local<HashMap<DeckleName, Option<Reel>>>,
    mut read_at: Local<(u32, bool)>,
    mut playing: Query<(Entity, &mut DeckleSequence, &mut DeckleSprite)>,
    mut finished: MessageWriter<Finished>,
) {
    let now = (library.generation(), library.is_loading());
    if std::mem::replace(&mut *read_at, now) != now {
        reels.clear();
    }
    for (entity, mut component, sprite) in &mut playing {
        let (name, since, is_loading) = (component.name, component.seconds, library.is_loading());
        let reel = reels.entry(name).or_insert_with(|| {
            // The renderer sees only the frames, and so cannot say that the sequence is missing.
            if let (Err(error), false) = (library.sequence(name), is_loading) {
                error!("{error}");
            }
            reel(&library, name)
        });
        let mut frame = None;
        if let Some((sequence, names)) = reel {
            component.seconds += time.delta_secs_f64() * component.speed;
            frame = names.get(sequence.index_at(component.seconds).unwrap_or(0)).copied();
            if !sequence.loops() && passes(since, component.seconds, sequence.length()) {
                finished.write(Finished { entity, name });
            }
        }
        sprite.map_unchanged(|sprite| &mut sprite.name).set_if_neq(frame.unwrap_or_default());
    }
}

pub(crate) fn figures(
    time: Res<Time>,
    mut library: ResMut<DeckleLibrary>,
    mut figures: Query<(Entity, &mut DeckleFigure)>,
    mut events: MessageWriter<ClipEvent>,
    mut finished: MessageWriter<Finished>,
) {
    let scene = &mut library.stage.scene;
    for (entity, mut component) in &mut figures {
        let (step, before) = (time.delta_secs_f64() * component.speed, component.playing);
        let now = Playing { seconds: before.seconds + step, ..before };
        let Ok(figure) = component.on(scene) else { continue };
        let (Ok(was), Ok(play)) = (before.on(&figure.rig), now.on(&figure.rig)) else { continue };
        component.playing = now;
        if let Some(fade) = &mut component.fade {
            fade.from.seconds += step;
            fade.seconds += step.abs();
        }
        component.fade.take_if(|fade| fade.seconds >= fade.duration);

        let mut cues = Vec::new();
        if let Err(error) = figure.rig.events_since(figure.costume.skin(), play, before.seconds, &mut cues) {
            error_once!("{}: {error}", component.armature);
        }
        events.write_batch(cues.iter().map(|cue| ClipEvent {
            entity,
            clip: now.clip,
            event: cue.event.clone(),
        }));
        // A clip without length is over as it starts.
        let was_over = was.is_finished() && before.seconds > 0.0;
        if step > 0.0 && play.is_finished() && !was_over && !now.clip.is_empty() {
            finished.write(Finished { entity, name: now.clip });
        }
    }
}

pub(crate) fn scribbles(
    time: Res<Time>,
    mut library: ResMut<DeckleLibrary>,
    mut scribbles: Query<(Entity, &mut DeckleScribble)>,
    mut finished: MessageWriter<Finished>,
) {
    for (entity, mut scribble) in &mut scribbles {
        let pace = library.scribble(scribble.name).ok().and_then(|id| library.pace(id));
        let Some(end) = pace.map(|pace| pace.end(scribble.effect)) else { continue };
        let since = scribble.seconds;
        scribble.seconds += time.delta_secs_f64() * scribble.speed;
        if passes(since, scribble.seconds, end) {
            finished.write(Finished { entity, name: scribble.name });
        }
    }
}

pub(crate) fn maps(
    time: Res<Time>,
    mut library: ResMut<DeckleLibrary>,
    mut maps: Query<(&mut DeckleMap, Option<&bevy::sprite::Anchor>, Option<&Children>)>,
    mut walkers: Query<(&OnMap, &mut Transform)>,
) {
    let scene = &mut library.stage.scene;
    for (mut component, anchor, children) in &mut maps {
        let Ok(map) = component.on(scene) else { continue };
        component.seconds += time.delta_secs_f64() * component.speed;
        let view = component.view(&map, window(&component, anchor.map(pivot_of), Affine::IDENTITY));
        for &child in children.into_iter().flatten() {
            let Ok((on, mut transform)) = walkers.get_mut(child) else { continue };
            let spot = view.to_screen(on.at.into());
            let translation = vec3(spot.position[0], -spot.position[1], transform.translation.z);
            let scale = (on.scale * spot.scale).extend(1.0);
            let placed = Transform { translation, scale, ..*transform };
            transform.set_if_neq(placed);
        }
    }
}

/// Whether a clock that goes from `since` to `now` arrives at `end`.
fn passes(since: f64, now: f64, end: f64) -> bool {
    since < now && (since < end || since == 0.0) && end <= now
}
