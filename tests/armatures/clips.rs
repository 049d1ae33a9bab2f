//! Playing clips: between frames, across loops, and two at once.

use deckle_runtime::armature::{EventKind, Frame, Play, Rig, Skin};
use serde_json::{Value, json};

use crate::support::*;

/// A key that leads evenly to the next.
fn even(duration: u32, keys: Value) -> Value {
    with(json!({"duration": duration, "tweenEasing": 0}), keys)
}

fn hand((rig, skin, frame): &(Rig, Skin, Frame), play: Play<'_>) -> [f32; 6] {
    let mut frame = frame.clone();
    frame.set(rig, skin, play).unwrap();
    frame.posture().bone(rig.bone("hand").unwrap()).unwrap().0
}

#[test]
fn a_turning_part_keeps_its_size_between_frames() {
    let turn = json!({"duration": 1, "bone": [{"name": "arm", "rotateFrame": [even(1, json!({})), {"rotate": 170}]}]});
    let all = loaded(&[animated(turn)]);
    for step in 0..=10 {
        let (sin, cos) = (17.0 * step as f32).to_radians().sin_cos();
        let play = all.0.clip("c").unwrap().at_frame(f64::from(step) / 10.0);
        assert_near(&hand(&all, play), &[cos, sin, -sin, cos, 100.0 * cos, 100.0 * sin]);
    }
}

#[test]
fn a_loop_eases_back_to_its_start_and_the_last_play_holds() {
    let keys = [even(5, json!({})), even(5, json!({"y": 50}))];
    let all =
        loaded(&[animated(json!({"playTimes": 2, "bone": [{"name": "hand", "translateFrame": keys}]}))]);
    let clip = all.0.clip("c").unwrap();
    let heights = |play: fn(Play<'_>) -> Play<'_>| {
        [-0.1, 0.25, 0.8, 1.8, 1e6 + 0.1].map(|time| hand(&all, play(clip.at(time)))[5])
    };
    assert_near(&heights(|play| play), &[0., 25., 20., 50., 50.]);
    assert_near(&heights(|play| play.once()), &[0., 25., 50., 50., 50.]);
    assert_near(&heights(|play| play.looping()), &[10., 25., 20., 20., 10.]);
    assert_eq!([1.99, 2.0].map(|time| clip.at(time).is_finished()), [false, true]);
}

#[test]
fn easing_is_followed_and_a_held_key_jumps() {
    let height = |easing: Value, frame| {
        let keys = [with(json!({"duration": 10}), easing), json!({"y": 100})];
        let all = loaded(&[animated(json!({"bone": [{"name": "hand", "translateFrame": keys}]}))]);
        hand(&all, all.0.clip("c").unwrap().at_frame(frame))[5]
    };
    let halfway = [json!({"tweenEasing": -1}), json!({"tweenEasing": 1}), json!({"tweenEasing": "NaN"})];
    assert_near(&halfway.map(|easing| height(easing, 5.0)), &[25., 75., 0.]);
    assert_near(&[height(json!({}), 9.99), height(json!({}), 10.0)], &[0., 100.]);
    // This curve is y = x * x * x.
    assert!((height(json!({"curve": [1. / 3., 0, 2. / 3., 0]}), 5.0) - 12.5).abs() < 0.02);
}

#[test]
fn ik_is_exact_in_poses_and_at_whole_frames_and_a_jump_of_its_target_stays_one() {
    let keys = [even(6, json!({})), json!({"duration": 2, "x": -60, "y": 90}), json!({"y": -80})];
    let mut armature = animated(json!({"bone": [{"name": "goal", "translateFrame": keys}]}));
    let bones = armature["bone"].as_array_mut().unwrap();
    bones.extend([
        json!({"name": "tip", "parent": "hand", "transform": {"x": 100}}),
        json!({"name": "goal", "transform": {"x": 150}}),
    ]);
    armature["ik"] = json!([{"bone": "hand", "target": "goal", "chain": 1}]);
    let blob = project(&[armature]).config(&pose("p", "clip = 'c'\nframe = 2.6")).build();
    let (rig, skin, mut frame) =
        (Rig::load(&blob, "r/a").unwrap(), Skin::load(&blob, "r/a", "default").unwrap(), Frame::default());
    let [tip, goal] = ["tip", "goal"].map(|name| rig.bone(name).unwrap());
    for tenths in 0..=100 {
        frame.set(&rig, &skin, rig.clip("c").unwrap().at_frame(f64::from(tenths) / 10.0)).unwrap();
        let [[x, y], [u, v]] = [tip, goal].map(|bone| frame.posture().bone(bone).unwrap().origin());
        assert!((x - u).hypot(y - v) < if tenths % 10 == 0 { 0.005 } else { 0.7 }, "at {tenths} tenths");
    }
    let pose: deckle_runtime::armature::Pose = blob.require("p").unwrap();
    assert_near(&pose.posture.bone(tip).unwrap().origin(), &[124., 39.]);
}

#[test]
fn slots_change_display_colour_and_order() {
    let colours = [even(10, json!({})), json!({"value": {"aM": 0, "rO": 100}})];
    let displays = json!([{"duration": 3}, {"duration": 3, "value": 9}, {"value": -1}]);
    let keys = json!({
        "slot": [{"name": "hand", "displayFrame": displays}, {"name": "arm", "colorFrame": colours}],
        "zOrder": {"frame": [{"duration": 4}, {"zOrder": [0, 1]}]},
    });
    let blob = project(&[animated(keys)]).build();
    let at = |frame| draws(&blob, "r/a", Some(frame), None);
    assert_eq!(
        [2.9, 3.0, 4.0, 6.0].map(|frame| each(&at(frame), "region")),
        ["red red", "red green", "green red", "red"]
    );
    assert_eq!([&at(2.5)[0]["color"][3], &at(2.5)[0]["colorOffset"][0]], [0.75, 25.0]);
}

#[test]
fn a_weighted_mesh_follows_its_bones_and_its_deform() {
    let weights = json!({
        "weights": [1, 1, 1, 2, 1, 0.5, 2, 0.5, 1, 2, 1, 1, 1, 1],
        "slotPose": [1, 0, 0, 1, 0, 0], "bonePose": [1, 1, 0, 0, 1, 0, 0, 2, 1, 0, 0, 1, 100, 0],
    });
    let keys = json!({
        "bone": [{"name": "hand", "translateFrame": [{"y": 40}]}],
        "ffd": [{"slot": "hand", "name": "red", "frame": [even(10, json!({})), {"offset": 5, "vertices": [8, -6]}]}],
    });
    let blob = project(&[with(animated(keys), holding(json!([mesh(weights)])))]).build();
    assert_near(&vertices(&draws(&blob, "r/a", Some(5.0), None)[0]), &[0., 0., 10., 20., 10., 54., -3., 10.]);
}

#[test]
fn a_cross_fade_turns_the_short_way_and_blends_colours() {
    let clip = |name, angle, alpha| {
        let slot = json!({"name": "hand", "colorFrame": [{"value": {"aM": alpha}}]});
        json!({"name": name, "bone": [{"name": "arm", "rotateFrame": [{"rotate": angle}]}], "slot": [slot]})
    };
    let (rig, skin, mut frame) =
        loaded(&[with(arm(), json!({"animation": [clip("from", 160, 100), clip("to", -160, 20)]}))]);
    let [from, to] = ["from", "to"].map(|name| rig.clip(name).unwrap().at(0.0));
    for weight in [0.0, 0.25, 0.5, 0.75, 1.0f32] {
        frame.cross_fade(&rig, &skin, from, to, weight).unwrap();
        let (sin, cos) = (160.0 + 40.0 * weight).to_radians().sin_cos();
        let (slot, mut alpha) = (frame.posture().slot(&skin, rig.slot("hand").unwrap()).unwrap(), 0.0);
        frame.posture().draws(&skin, |draw| alpha = draw.tint[3]).unwrap();
        assert_near(&slot.apply([0.5; 2]), &[100.0 * cos, 100.0 * sin]);
        assert_near(&[slot.scales()[0], alpha], &[10.0, 1.0 - 0.8 * weight]);
    }
}

fn cues(rig: &Rig, skin: &Skin, play: Play<'_>, since: f64) -> Vec<String> {
    let mut cues = Vec::new();
    rig.events_since(skin, play, since, &mut cues).unwrap();
    cues.iter().map(|cue| format!("{}@{}", cue.event.name, (cue.seconds * 1e3).round() / 1e3 + 0.0)).collect()
}

#[test]
fn nested_clips_have_their_events_met_while_they_show() {
    // The torch burns at 20 frames a second, in a loop of 0.3 s. It is in the hand for frames 2 to 8 of 10.
    let keys = json!([{"duration": 1, "event": "lit"}, {"duration": 5, "sound": "crackle"}]);
    let burn = json!({"name": "burn", "duration": 6, "playTimes": 0, "frame": keys});
    let torch = with(arm(), json!({"name": "torch", "frameRate": 20, "animation": [burn]}));
    let shows = json!([{"duration": 2, "value": -1}, {"duration": 6, "value": 0}, {"value": -1}]);
    let own = json!([{"duration": 4}, {"duration": 6, "event": "step"}]);
    let host = animated(json!({"slot": [{"name": "hand", "displayFrame": shows}], "frame": own}));
    let (rig, skin, _) =
        loaded(&[with(host, holding(json!([{"type": "armature", "name": "torch"}]))), torch]);
    let clip = rig.clip("c").unwrap();
    let met = |since, now| cues(&rig, &skin, clip.at(now).looping(), since);
    assert_eq!(
        met(0.0, 1.3),
        ["lit@0.2", "crackle@0.25", "step@0.4", "lit@0.5", "crackle@0.55", "lit@1.2", "crackle@1.25"]
    );
    assert_eq!(met(0.6, 0.3), ["crackle@0.55", "lit@0.5", "step@0.4"]);
    for steps in [7, 60, 100] {
        let time = |step: u32| f64::from(step) / f64::from(steps);
        let in_steps: Vec<_> = (0..5 * steps).flat_map(|step| met(time(step), time(step + 1))).collect();
        assert_eq!(in_steps, met(0.0, 5.0), "at {steps} steps a second");
    }
    let far = rig.events_since(&skin, clip.at(1e9).looping(), 0.0, &mut Vec::new());
    assert!(matches!(far, Err(deckle_runtime::Error::OutOfRange(_))));
}

#[test]
fn events_are_met_once_each_across_loops_and_in_either_direction() {
    let hit = json!({"name": "hit", "bone": "hand", "ints": [7], "strings": ["hard"]});
    let keys = json!([{"duration": 4, "sound": "start"}, {"duration": 6, "events": [hit]}, {"event": "end"}]);
    let (rig, skin, _) = loaded(&[animated(json!({"frame": keys}))]);
    let clip = rig.clip("c").unwrap();
    let met = |play, since| cues(&rig, &skin, play, since);
    assert_eq!(
        met(clip.at(2.2).looping(), 0.4),
        ["hit@0.4", "end@1", "start@1", "hit@1.4", "end@2", "start@2"]
    );
    assert_eq!(met(clip.at(0.3).looping(), 1.1), ["start@1", "end@1", "hit@0.4"]);
    assert_eq!(met(clip.at(1.0), 0.0), ["start@0", "hit@0.4", "end@1"]);
    assert!(met(clip.at(5.0), 1.0).is_empty());

    let mut rng = fastrand::Rng::with_seed(4);
    let (mut tenths, mut in_steps) = (0, Vec::new());
    while tenths < 200 {
        let (since, now) = (tenths, (tenths + rng.u32(..13)).min(200));
        in_steps.extend(met(clip.at(f64::from(now) * 0.1).looping(), f64::from(since) * 0.1));
        tenths = now;
    }
    assert_eq!(in_steps, met(clip.at(20.0).looping(), 0.0));
    let [start, hit, _] = &clip.events[..] else { panic!("{:?}", clip.events) };
    assert_eq!(
        (start.kind, hit.bone, hit.ints[0], &*hit.strings[0]),
        (EventKind::Sound, rig.bone("hand"), 7, "hard")
    );
}

#[test]
fn keys_that_say_nothing_are_not_stored() {
    let keys: Vec<Value> = (0..=200).map(|frame| even(1, json!({"transform": {"x": frame}}))).collect();
    let (rig, ..) = loaded(&[animated(json!({"duration": 200, "bone": [{"name": "hand", "frame": keys}]}))]);
    let clip = deckle_runtime::stored::Clip::from(rig.clip("c").unwrap());
    assert_eq!((clip.positions[0].keys.len(), clip.angles.len(), clip.scales.len()), (2, 0, 0));
}
