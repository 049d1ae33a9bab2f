//! Armatures within armatures, each with its own clock.

use serde_json::{Value, json};

use crate::support::*;

/// The armature `name`, at 20 frames a second. In each of its clips a blue square sinks a pixel a
/// frame, from a depth that tells the clip.
fn sinker(name: &str, clips: &[(&str, u32)]) -> Value {
    let clip = |&(name, depth): &(&str, u32)| {
        let keys = json!([{"duration": 100, "tweenEasing": 0, "y": depth}, {"y": depth + 100}]);
        json!({"name": name, "duration": 100, "bone": [{"name": "b", "translateFrame": keys}]})
    };
    json!({
        "name": name, "frameRate": 20, "bone": [{"name": "b"}], "slot": [{"name": "s", "parent": "b"}],
        "skin": [{"slot": [{"name": "s", "display": [{"name": "blue"}]}]}],
        "animation": clips.iter().map(clip).collect::<Vec<_>>(),
    })
}

/// The depth of the square of `child` at some frames of a host that loops with these display keys.
fn depths<const N: usize>(child: Value, displays: Value, frames: [f64; N]) -> [f32; N] {
    let host = animated(json!({"playTimes": 0, "slot": [{"name": "hand", "displayFrame": displays}]}));
    let blob = project(&[with(host, holding(json!([{"type": "armature", "name": "child"}]))), child]).build();
    frames.map(|frame| draws(&blob, "r/a", Some(frame), None).first().map_or(-1.0, |draw| centre(draw)[1]))
}

#[test]
fn a_child_runs_on_through_its_hosts_loops() {
    assert_near(&depths(sinker("child", &[("own", 0)]), json!([]), [3.0, 27.5]), &[6., 55.]);
}

#[test]
fn a_child_starts_when_it_appears() {
    let keys = json!([{"duration": 4, "value": -1}, {"duration": 6}]);
    assert_near(
        &depths(sinker("child", &[("own", 0), ("c", 1000)]), keys, [3.0, 4.0, 9.0, 15.0]),
        &[-1., 0., 10., 2.],
    );
}

#[test]
fn its_host_starts_a_clip_of_the_same_name_and_an_action_starts_any() {
    let keys = json!([{"duration": 6}, {"actions": [{"gotoAndPlay": "hit"}]}]);
    let child = sinker("child", &[("own", 0), ("c", 1000), ("hit", 2000)]);
    assert_near(&depths(child, keys, [5.0, 6.0, 12.0, 17.0]), &[1010., 2000., 2012., 2002.]);
}

#[test]
fn a_childs_clips_hand_over_to_each_other_for_ever() {
    let mut child = sinker("child", &[("one", 0), ("two", 1000)]);
    child["animation"][0]["frame"] = json!([{"duration": 10}, {"action": "two"}]);
    child["animation"][1]["frame"] = json!([{"duration": 30}, {"action": "one"}]);
    assert_near(&depths(child, json!([]), [4.0, 6.0, 21.0, 20_006.0]), &[8., 1002., 2., 1002.]);
}

#[test]
fn one_pose_has_the_clock_of_each_skins_child() {
    let skin = |name, child| json!({"name": name, "slot": [{"name": "hand", "display": [{"type": "armature", "name": child}]}]});
    let mut host = with(animated(json!({})), json!({"skin": [skin("default", "x"), skin("other", "y")]}));
    host["slot"][1]["color"] = json!({"aM": 50});
    let project = project(&[host, sinker("x", &[("own", 0)]), sinker("y", &[("own", 500)])]);
    let blob = project.config(&pose("p", "clip = 'c'\nframe = 1.5")).build();
    for (skin, depth) in [(None, 3.0), (Some("other"), 503.0)] {
        let draw = &draws(&blob, "p", None, skin)[0];
        assert_near(&centre(draw), &[100.0, depth]);
        assert_eq!((&draw["via"], &draw["color"][3]), (&json!(["hand"]), &json!(0.5)));
    }
}
