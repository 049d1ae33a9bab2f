//! Odd files, read as the official parser reads them.

use deckle_runtime::armature::{Armature, Clip};
use deckle_tests::svg::assert_says;
use serde_json::{Value, json};

use crate::support::*;

#[test]
fn a_later_version_is_read_if_it_says_that_it_is_compatible() {
    let project = project(&[]);
    let rig = |compatible| {
        with(skeleton("r", &[arm()]), json!({"version": "6.0", "compatibleVersion": compatible})).to_string()
    };
    assert_eq!(project.file("r_ske.json", rig("5.5")).build().count::<Armature>(), 1);
    assert_says(&project.file("r_ske.json", rig("6.0")).faults(), &["version 6.0"]);
}

#[test]
fn a_constraint_whose_bone_or_target_is_gone_does_nothing() {
    let gone = json!({"ik": [{"bone": "arm", "target": "gone"}, {"bone": "gone", "target": "root"}]});
    let [plain, odd] = [arm(), with(arm(), gone)].map(|armature| project(&[armature]).build());
    assert_eq!(draws(&odd, "r/a", None, None), draws(&plain, "r/a", None, None));
}

#[test]
fn an_ik_timeline_is_refused_only_if_it_changes_its_constraint() {
    let rig = |clip: Value| {
        let ik = json!([{"name": "k", "bone": "hand", "target": "root", "chain": 1, "bendPositive": false}]);
        project(&[with(animated(clip), json!({"ik": ik}))])
    };
    let old = |name, key| json!({"ik": [{"name": name, "frame": [{"bendPositive": false}, key]}]});
    let new = |key| json!({"timeline": [{"name": "k", "type": 30, "frame": [key]}]});
    let plain = draws(&rig(json!({})).build(), "r/a", Some(5.0), None);
    for idle in
        [old("k", json!({"bendPositive": false, "weight": 1})), old("gone", json!({})), new(json!({"x": 0}))]
    {
        assert_eq!(draws(&rig(idle).build(), "r/a", Some(5.0), None), plain);
    }
    for busy in [old("k", json!({})), old("k", json!({"bendPositive": false, "weight": 0.5})), new(json!({}))]
    {
        assert_says(&rig(busy).faults(), &["armature `a`, clip `c`: IK timelines"]);
    }
}

#[test]
fn the_last_default_action_that_names_a_clip_counts() {
    let actions = ["b", "c", "gone"].map(|name| json!({"gotoAndPlay": name}));
    let clips = ["a", "b", "c", "d"].map(|name| json!({"name": name}));
    let blob = project(&[with(arm(), json!({"animation": clips, "defaultActions": actions}))]).build();
    assert_eq!(blob.require::<Armature>("r/a").unwrap().default_clip, 2);
}

#[test]
fn a_clip_with_no_duration_has_no_frames() {
    let keys = json!([{"name": "arm", "translateFrame": [{"x": 10, "tweenEasing": 0}, {"x": 50}]}]);
    let blob = project(&[animated(json!({"duration": null, "bone": keys}))]).build();
    assert_eq!(blob.require::<Clip>("r/a#c").unwrap().frames, 0);
    assert_near(&centre(&draws(&blob, "r/a", Some(3.0), None)[0]), &[10.0, 0.0]);
}
