//! Events, sounds and the actions that start clips.

use deckle_runtime::armature::{Event, EventKind};
use serde_json::Value;

use super::json::Json;
use super::skeleton::Skeleton;

/// The events of one key, which starts at `frame` in a timeline of this `bone` and `slot`.
pub fn events(key: Json<'_>, frame: u32, [bone, slot]: [Option<u16>; 2], skeleton: &Skeleton) -> Vec<Event> {
    use EventKind::{Event as Plain, Play, Sound};
    let mut events = Vec::new();
    for (list, kind) in
        [("event", Plain), ("sound", Sound), ("action", Play), ("events", Plain), ("actions", Play)]
    {
        for (kind, name, details) in actions(key.get(list), kind) {
            let mut event = Event {
                frame,
                kind,
                name,
                bone,
                slot,
                ints: Vec::new(),
                floats: Vec::new(),
                strings: Vec::new(),
            };
            if let Some(json) = details {
                event.bone = if json.get("bone").is_null() {
                    bone
                } else {
                    skeleton.bones.get(&json.text("bone")).copied()
                };
                event.slot = if json.get("slot").is_null() {
                    slot
                } else {
                    skeleton.slots.get(&json.text("slot")).copied()
                };
                // These are the game's own numbers, of any size.
                let numbers = |key| {
                    json.list(key).map(|item| item.value.as_f64().or_else(|| item.as_number()).unwrap_or(0.0))
                };
                event.ints = numbers("ints").map(|n| n as i64).collect();
                event.floats = numbers("floats").map(|n| n as f32).collect();
                event.strings = json.list("strings").map(Json::as_text).collect();
            }
            events.push(event);
        }
    }
    events
}

/// The clips that a list of actions starts.
pub fn clip_names(json: Json<'_>) -> impl Iterator<Item = String> {
    actions(json, EventKind::Play)
        .into_iter()
        .filter(|(kind, ..)| *kind == EventKind::Play)
        .map(|(_, name, _)| name)
}

/// The kind and name of each action in a name or a list, and the object that says more of it.
fn actions(json: Json<'_>, usual: EventKind) -> Vec<(EventKind, String, Option<Json<'_>>)> {
    let mut actions = Vec::new();
    match json.value {
        Value::String(_) => actions.push((usual, json.as_text(), None)),
        Value::Array(_) => actions.extend(json.items().filter_map(|action| listed(action, usual))),
        _ => {}
    }
    actions.retain(|(_, name, _)| !name.is_empty());
    actions
}

fn listed(action: Json<'_>, usual: EventKind) -> Option<(EventKind, String, Option<Json<'_>>)> {
    if action.value.is_array() {
        let name = action.items().nth(1).filter(|_| action.value[0] == "gotoAndPlay")?;
        return Some((EventKind::Play, name.as_text(), None));
    }
    if !action.get("gotoAndPlay").is_null() {
        return Some((EventKind::Play, action.name_or_default("gotoAndPlay"), Some(action)));
    }
    let kind = match action.text("type").to_lowercase().as_str() {
        "play" | "0" => EventKind::Play,
        "frame" | "10" => EventKind::Event,
        "sound" | "11" => EventKind::Sound,
        _ => usual,
    };
    Some((kind, action.text("name"), Some(action)))
}
