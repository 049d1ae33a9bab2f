//! Rigs in the gallery, under `--show`, and in the deck builder's preview.

use deckle_tests::Project;
use deckle_tests::gpu::premultiplied;
use deckle_tests::pictures::{psnr, solid};

use crate::Play;

const SETTINGS: &str = "
[[skins]]
armature = 'hero/body'
folder = 'blue'
[[poses]]
name = 'drawn'
armature = 'hero/body'
clip = 'walk'
frame = 3.5
[[poses]]
name = 'flat'
armature = 'hero/body'
clip = 'walk'
frame = 3.5
flatten = true
[[cards]]
table = 'c.csv'
template = 'frame.svg'
";

pub fn art() -> Project {
    let template = "<svg xmlns='http://www.w3.org/2000/svg' width='100' height='140'><rect width='100' height='140' fill='tan'/>\
        <image href='pose:{{pose}}#{{skin}}' width='100' height='100'/><rect data-box='figure' width='100' height='100'/></svg>";
    let project = Project::new();
    project
        .sample_rig("hero")
        .png("blue/head.png", &solid(8, 8, [0, 0, 255, 255]))
        .file("frame.svg", template);
    project.file("c.csv", "id,pose,skin\nunit,drawn,blue\nspell,,\n").config(SETTINGS).build();
    project
}

#[test]
fn a_shown_pose_is_its_flattened_sprite() {
    let art = art();
    let shown = Play::new(&art.output(), "--show drawn").shot("");
    assert!(psnr(&premultiplied(&shown), &premultiplied(&art.picture("flat", 0))) > 50.0);
}

#[test]
fn the_entry_to_copy_is_for_the_clip_skin_and_frame_on_screen() {
    let printed = Play::new(&art().output(), "").run(
        "click tab:armatures; click asset:hero/body; expect clip idle; click clip; wait 0.2; click clip:walk
         click skin; wait 0.2; click skin:blue; click mesh; click scrub; expect pause Play; print",
    );
    let value = |name: &str| {
        printed.lines().find(|line| line.starts_with(name)).unwrap().rsplit('\t').next().unwrap()
    };
    assert!(value("scrub").parse::<f64>().unwrap() > 1.0);
    let wanted =
        format!("armature = \"hero/body\"; clip = \"walk\"; frame = {}; skin = \"blue\"", value("scrub"));
    assert!(value("copy-pose").ends_with(&wanted), "{printed}");
}

#[test]
fn a_units_preview_plays_its_idle_clip() {
    let art = art();
    let play = Play::new(&art.output(), "--scene deck --size 640x480");
    let after =
        |seconds| play.shot(&format!("click card:c/unit right; move 1,1; wait {seconds}; expect idler blue"));
    assert!(after(1.0) != after(1.4));
    play.run("click card:c/spell right; expect preview c/spell; absent idler");
}
