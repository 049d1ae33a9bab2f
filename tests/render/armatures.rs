//! Poses and clips on the GPU.

use allocation_counter::measure;
use deckle_runtime::armature::{Frame, Pose};
use deckle_runtime::render::{Affine, Color, Options, Paint};
use deckle_tests::Project;
use deckle_tests::gpu::{CLEAR, Gpu, OPTIONS, premultiplied};
use deckle_tests::pictures::{max_difference, psnr};

const POSE: &str =
    "[[poses]]\nname = 'p'\narmature = 'dragon/body'\nclip = 'fly'\nframe = 7.5\nflatten = true\n";

#[test]
fn a_flattened_pose_matches_the_drawn_one_in_every_blend_mode() {
    let project = Project::new();
    let path = project.sample_rig("dragon").config(POSE).dir().join("dragon_ske.json");
    let rig = std::fs::read_to_string(&path).unwrap();
    for blend in ["normal", "add", "multiply", "screen"] {
        // The first slot is at the back and the last in front, so both a clear and a covered ground are met.
        let mut rig: serde_json::Value = serde_json::from_str(&rig).unwrap();
        let slots = rig["armature"][0]["slot"].as_array_mut().unwrap();
        for slot in [0, slots.len() / 2, slots.len() - 1] {
            slots[slot]["blendMode"] = blend.into();
            slots[slot]["color"] = serde_json::json!({"aM": 80, "gM": 60, "bO": 40});
        }
        let blob = project.file("dragon_ske.json", rig.to_string()).build();
        let mut renderer = Gpu::shared().renderer_with(&blob, Options { see_through: true, ..OPTIONS });
        let (pose, flat) = (blob.require::<Pose>("p").unwrap(), premultiplied(&project.picture("p", 0)));
        let costume = renderer.costume(pose.armature, pose.skin).unwrap();
        let [left, top, ..] = pose.posture.bounds(costume.skin()).unwrap().unwrap();
        let mut drawn = Gpu::shared().shot(&mut renderer, flat.dimensions().into(), CLEAR, |renderer| {
            renderer
                .draw_posture(pose.posture, &costume, Affine::translate([-left, -top]), Paint::PLAIN)
                .unwrap();
        });
        deckle_runtime::pixels::cover_light(&mut drawn);
        assert!(
            psnr(&drawn, &flat) > 50.0,
            "{blend}: {} dB, at most {}",
            psnr(&drawn, &flat),
            max_difference(&drawn, &flat)
        );
    }
}

#[test]
fn poses_and_clips_share_a_draw_call_and_allocate_nothing() {
    let project = Project::new();
    let blob = project.sample_rig("dragon").sample_rig("hero").config(POSE).build();
    let mut renderer = Gpu::shared().renderer(&blob);
    let [dragon, hero] = ["dragon/body", "hero/body"].map(|name| renderer.costume(name, "default").unwrap());
    let (rig, mut frame) = (renderer.rig("hero/body").unwrap(), Frame::default());
    let paint = Paint { tint: Color::hex(0xff8080), ..Paint::PLAIN };
    let allocations = [0.1, 0.2, 0.3].map(|time| {
        let counted = measure(|| {
            renderer.begin([2000, 2000]);
            let place = Affine::translate([1000.0; 2]);
            renderer.draw_posture(blob.require::<Pose>("p").unwrap().posture, &dragon, place, paint).unwrap();
            let [from, to] = ["idle", "walk"].map(|clip| rig.clip(clip).unwrap().at(time));
            frame.cross_fade(&rig, hero.skin(), from, to, 0.4).unwrap();
            renderer.draw_posture(frame.posture(), &hero, place, Paint::PLAIN).unwrap();
        });
        renderer.prepare_sharp().unwrap();
        counted.count_total
    });
    assert_eq!((&allocations[1..], renderer.stats().draw_calls), (&[0, 0][..], 1));
    assert!(renderer.stats().quads > 50);
}
