//! Resources for Godot 4: an `AtlasTexture` for each sprite, and `SpriteFrames` for the sequences. They
//! refer to each other by relative paths, so the folder may be anywhere in a project.

use std::collections::{BTreeMap, HashMap, HashSet};
use std::fmt::Write;

use deckle_runtime::Sequence;
use serde_json::Value;

use super::cards::Face;
use super::files::Files;
use super::frames::Frame;
use super::json::Set;
use crate::tools::sprites::short;

const COMMENT: [&str; 2] = ["; ", ""];

/// Godot's own rate, for numbered sprites that have none.
const USUAL_FPS: f32 = 5.0;

/// Adds the resources of one scale, in a folder that is named as its first page is.
pub fn add(files: &mut Files<'_>, set: &Set<'_>, faces: &[Face<'_>]) {
    let folder = set.stem(0);
    let cards: HashMap<&str, &Value> = faces.iter().map(|face| (face.card.name, &face.facts)).collect();
    for page in 0..set.pages.len() {
        for (frame, corner) in set.placed(page) {
            let name = frame.sprite.name;
            let atlas = format!("../{}{}", up(name), set.file(page, set.extension));
            let text = texture(set, frame, corner, &atlas, cards.get(name).copied());
            files.text(format!("{folder}/{name}.tres"), text, COMMENT);
        }
    }
    // One node plays all that a character does, so a folder's sequences go together.
    let sequences: Vec<&Sequence<'_>> =
        set.pages.iter().flat_map(|page| page.sequences.iter().copied()).collect();
    let parents: HashSet<&str> =
        sequences.iter().filter_map(|it| Some(it.name.rsplit_once('/')?.0)).collect();
    let mut owners = BTreeMap::<&str, BTreeMap<String, &Sequence<'_>>>::new();
    let (whole, parts): (Vec<_>, Vec<_>) =
        sequences.into_iter().partition(|it| parents.contains(it.name) || !it.name.contains('/'));
    let parts = parts.into_iter().filter_map(|it| Some((it.name.rsplit_once('/')?, it)));
    for ((owner, animation), sequence) in parts.chain(whole.into_iter().map(|it| ((it.name, "default"), it)))
    {
        let (animations, mut animation) = (owners.entry(owner).or_default(), animation.to_owned());
        while animations.contains_key(&animation) {
            animation.push('_');
        }
        animations.insert(animation, sequence);
    }
    for (owner, animations) in owners {
        files.text(format!("{folder}/{owner}.frames.tres"), sprite_frames(set, owner, &animations), COMMENT);
    }
}

/// The way from the folder of the asset `name` to that of all assets.
fn up(name: &str) -> String {
    "../".repeat(name.matches('/').count())
}

/// Godot reads strings, lists and dictionaries as JSON writes them.
fn quoted(text: &str) -> Value {
    text.into()
}

fn texture(set: &Set<'_>, frame: &Frame<'_>, [x, y]: [u32; 2], atlas: &str, card: Option<&Value>) -> String {
    let (Frame { sprite, size, crop, .. }, atlas) = (frame, quoted(atlas));
    let ([width, height], [across, down]) = (crop.size(), sprite.pivot.map(short));
    let mut text = format!(
        "[gd_resource type=\"AtlasTexture\" load_steps=2 format=3]\n\n\
         [ext_resource type=\"Texture2D\" path={atlas} id=\"1\"]\n\n\
         [resource]\natlas = ExtResource(\"1\")\nregion = Rect2({x}, {y}, {width}, {height})\n\
         margin = Rect2({}, {}, {}, {})\nmetadata/pivot = Vector2({across}, {down})\n",
        crop.x,
        crop.y,
        size[0] - width,
        size[1] - height,
    );
    if let Some([left, top, right, bottom]) = set.borders(frame) {
        _ = writeln!(text, "metadata/nine_slice = Vector4i({left}, {top}, {right}, {bottom})");
    }
    for (key, value) in
        card.and_then(Value::as_object).into_iter().flatten().filter(|(key, _)| *key != "name")
    {
        _ = writeln!(text, "metadata/{key} = {value}");
    }
    text
}

fn sprite_frames(set: &Set<'_>, owner: &str, animations: &BTreeMap<String, &Sequence<'_>>) -> String {
    let (mut ids, mut links, mut entries) = (HashMap::new(), String::new(), Vec::new());
    for (animation, sequence) in animations {
        let (fps, mut durations) = (sequence.fps.unwrap_or(USUAL_FPS), sequence.durations());
        let frame = |name: &str| {
            let next = ids.len() + 1;
            let id = *ids.entry(name.to_owned()).or_insert_with(|| {
                let path = quoted(&format!("{}{name}.tres", up(owner)));
                _ = writeln!(links, "[ext_resource type=\"Texture2D\" path={path} id=\"{next}\"]");
                next
            });
            // In frames of the animation's `speed`.
            let duration = durations.next().map_or(1.0, |time| f64::from(time) * f64::from(fps) / 1000.0);
            format!("{{\"duration\": {duration:.6}, \"texture\": ExtResource(\"{id}\")}}")
        };
        let frames = set.names(sequence).map(frame).collect::<Vec<_>>().join(",\n");
        let (loops, name, speed) = (sequence.loops(), quoted(animation), short(fps));
        entries.push(format!(
            "{{\n\"frames\": [{frames}],\n\"loop\": {loops},\n\"name\": &{name},\n\"speed\": {speed:?}\n}}"
        ));
    }
    format!(
        "[gd_resource type=\"SpriteFrames\" load_steps={} format=3]\n\n{links}\n[resource]\nanimations = [{}]\n",
        ids.len() + 1,
        entries.join(", ")
    )
}
