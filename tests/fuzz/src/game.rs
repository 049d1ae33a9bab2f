//! All that a game can do with a blob without a GPU. Errors are right answers; only a panic, a hang
//! or a flood of memory is not.

use deckle::tools::{Query, inspect_asset};
use deckle_runtime::armature::{Armature, Clip, DEFAULT_SKIN, Frame, Pose, Posture, Rig, Skin, Swap};
use deckle_runtime::format::{Chunk, Image, Layout, MAX_SIDE, Material, Record, Tag};
use deckle_runtime::map::{Map, Mode, View};
use deckle_runtime::paint::{self, Brush, Canvas, Surface};
use deckle_runtime::pixels::{Bc7, Decoder};
use deckle_runtime::scene::{Draw, Limits, Live, Scene};
use deckle_runtime::scribble::Masks;
use deckle_runtime::scribble::{Effect, Origin, Scribble};
use deckle_runtime::stored::SkinRecord;
use deckle_runtime::{Blob, Card, Font, Result, Sequence, Sprite};

const TIMES: [f64; 5] = [0.0, 0.37, 0.95, -2.0, 1e5];

/// Whether a sprite is sound but so large that decoding it would only waste the fuzzer's time.
pub fn has_a_large_picture(blob: &Blob) -> bool {
    let is_large = |size: [u32; 2]| size.iter().all(|&side| side <= MAX_SIDE) && size[0] * size[1] > 1 << 20;
    let sprites = blob.iter::<Sprite>().flatten();
    sprites.into_iter().any(|sprite| {
        is_large(sprite.size.map(|side| side.min(MAX_SIDE)))
            || sprite.tiers.iter().any(|tier| is_large(tier.size))
    })
}

/// The sections that make up sprites.
pub const PICTURES: [Tag; 4] = [Sprite::TAG, Sequence::TAG, Image::TAG, Chunk::TAG];

/// Whether two blobs differ in any of these sections.
pub fn differ(new: &Blob, old: &Blob, tags: &[Tag]) -> bool {
    tags.iter().map(|&tag| (new.table(tag), old.table(tag))).any(|(new, old)| {
        new.count() != old.count() || (0..new.count()).any(|id| new.bytes(id).ok() != old.bytes(id).ok())
    })
}

/// Uses each kind of asset whose records differ from those of `usual`.
pub fn play(blob: &Blob, usual: &Blob) {
    let differs = |tags: &[Tag]| differ(blob, usual, tags);
    if differs(&PICTURES) && !has_a_large_picture(blob) {
        sprites(blob);
    }
    if differs(&[Armature::TAG, Clip::TAG, SkinRecord::TAG, Pose::TAG]) {
        blob.iter().flatten().for_each(|armature| _ = rig(blob, &armature));
        for pose in blob.iter::<Pose>().flatten() {
            _ = Skin::load(blob, pose.armature, pose.skin).and_then(|skin| posture(pose.posture, &skin));
            _ = inspect_asset(blob, pose.name, &Query::default());
        }
    }
    if differs(&[Scribble::TAG, Masks::TAG]) {
        blob.iter().flatten().for_each(|record| _ = scribble(blob, &record));
    }
    if differs(&[Material::TAG]) {
        blob.iter().flatten().for_each(|record| _ = material(blob, &record));
    }
    if differs(&[Card::TAG, Font::TAG]) {
        _ = text(blob);
    }
    if differs(&[Map::TAG]) {
        blob.iter().flatten().for_each(|record| map(blob, &record));
    }
}

fn sprites(blob: &Blob) {
    let mut decoder = Decoder::default();
    for sprite in blob.iter::<Sprite>().flatten() {
        _ = blob.find::<Sprite>(sprite.name);
        sprite.tiers.iter().for_each(|tier| _ = decoder.tier(blob, tier));
    }
    blob.iter::<Image>().flatten().for_each(|image| _ = decoder.texels(blob, &image, Bc7::Decode));
    blob.iter::<Sequence>().flatten().for_each(|sequence| _ = TIMES.map(|time| sequence.frame_at(time)));
}

fn text(blob: &Blob) -> Result<()> {
    let (mut scene, draw) = (Scene::on((), Limits::USUAL), Draw::at([32.0; 2]));
    scene.add(blob.clone())?;
    scene.begin([64; 2]);
    for card in blob.iter::<Card>().flatten() {
        _ = scene.card(card.name).map(|card| scene.draw_card(card, draw, &[Live::new("cost", &"1A\n★")]));
    }
    for font in blob.iter::<Font>().flatten() {
        _ = scene.font(font.name).map(|font| scene.draw_text(font.wrap(9.0), "AV 12-A★", draw));
    }
    Ok(())
}

fn rig(blob: &Blob, armature: &Armature) -> Result<()> {
    let (rig, mut frame) = (Rig::load(blob, &armature.name)?, Frame::default());
    let mut swapped = Skin::load(blob, &armature.name, DEFAULT_SKIN)?;
    for other in blob.iter::<Armature>().flatten().take(2) {
        _ = swapped.swap(blob, &[Swap { armature: other.name, exclude: Vec::new() }]);
    }
    let worn = armature.skins.last().and_then(|skin| Skin::load(blob, &armature.name, skin).ok());
    for (skin, name) in
        worn.iter().chain([&swapped]).flat_map(|skin| armature.clips.iter().map(move |clip| (skin, clip)))
    {
        let (clip, first) = (rig.clip(name)?, rig.clip(&armature.clips[0])?);
        for time in TIMES {
            _ = rig.events_since(skin, clip.at(time).looping(), time - 0.5, &mut Vec::new());
            _ = frame.set(&rig, skin, clip.at(time).looping()).and_then(|()| posture(frame.posture(), skin));
        }
        _ = frame.cross_fade(&rig, skin, first.at(0.2), clip.at(0.3), 0.5);
    }
    let query = Query { clip: armature.clips.first().cloned(), frame: Some(1.5), skin: None };
    _ = inspect_asset(blob, &armature.name, &query);
    Ok(())
}

fn posture(posture: Posture<'_>, skin: &Skin) -> Result<()> {
    let mut vertices = Vec::new();
    _ = (posture.bone(1), posture.slot(skin, 1));
    posture.draws(skin, |draw| {
        draw.vertices(&mut vertices);
        // A game indexes its buffers so.
        draw.triangles().iter().map(|&at| usize::from(at)).for_each(|at| _ = (vertices[at], draw.uvs()[at]));
    })
}

fn scribble(blob: &Blob, scribble: &Scribble<'_>) -> Result<()> {
    let (pace, effect) = (scribble.pace()?, Effect::new(Origin::West, 0.0).erased_at(0.9));
    let delays = scribble.delays(scribble.doors)?;
    _ = TIMES
        .map(|time| effect.at(time))
        .map(|at| (pace.phase(at), pace.strokes(at, delays[0]), pace.rubs(at)));
    _ = (pace.end(effect), inspect_asset(blob, scribble.name, &Query::default()));
    scribble.masks(blob)?.iter().try_for_each(|masks| masks.pixels().map(drop))
}

fn material(blob: &Blob, material: &Material<'_>) -> Result<()> {
    material.tiles.iter().flat_map(|tile| tile.unpack()).for_each(|tile| _ = tile.bounds());
    let surface = Surface::of(material)?;
    // Meshing a large grid is slow, and no more likely to go wrong.
    if material.bits.len() > 1 << 10 {
        return Ok(());
    }
    let grid = surface.grid();
    _ = (surface.contains([9.0; 2]), surface.trace(), inspect_asset(blob, material.name, &Query::default()));
    let mut canvas = Canvas::new(surface);
    for point in [[1.0, 1.0], [4.0, 2.5]] {
        canvas.stroke_to(grid.to_pixels(point), Brush { radius: grid.cell, mode: paint::Mode::Paint });
    }
    _ = (canvas.end_stroke(), canvas.undo(), canvas.redo(), canvas.tiles_in(material.bounds()).count());
    Ok(())
}

fn map(blob: &Blob, map: &Map) {
    let (window, walker) = ([0.0, 0.0, 64.0, 40.0], map.walk(map.start, [9.0, 2.0]));
    let views = [Mode::Smooth, Mode::Classic, Mode::Flat].map(|mode| View::new(map, mode, window, walker));
    for view in views.into_iter().chain([View::overview(map, window)]) {
        let view = view.moving_vertically(true);
        _ = (view.scanlines().count(), view.corner(), view.to_map([20.0, 3.0]), view.to_map([32.0, 39.0]));
        map.landmarks.iter().for_each(|landmark| _ = (view.to_screen(landmark.at), landmark.frames.at(1.5)));
    }
    _ = inspect_asset(blob, &map.name, &Query::default());
}
