//! The command line: pictures, figures, and what goes wrong.

use std::fs;

use deckle_tests::Project;
use deckle_tests::pictures::{max_difference, solid, visible};

use crate::Play;
use crate::fixtures::{self, BLUE, GREEN, RED};

#[test]
fn show_draws_an_asset_at_its_own_size_on_a_clear_background() {
    let art = fixtures::sprites();
    let shot = |flags| Play::new(&art.output(), flags).shot("");
    assert_eq!(shot("--show flat/faint"), solid(12, 12, [255, 255, 255, 128]));
    assert_eq!(shot("--show flat/black --scale 2.5"), solid(30, 30, [0, 0, 0, 255]));
    assert_eq!(shot("--show flat/black --scale 0.01").dimensions(), (1, 1));
    let alpha = |picture: image::RgbaImage| picture.pixels().map(|pixel| pixel[3]).collect::<Vec<_>>();
    assert_eq!(alpha(shot("--show block")), alpha(art.picture("block", 0)));
    assert_eq!(max_difference(&visible(&shot("--show walk_2")), &art.picture("walk_2", 0)), 0);
}

#[test]
fn time_picks_a_frame_of_a_sequence() {
    let art = fixtures::sprites();
    let frame = |time| Play::new(&art.output(), &format!("--show walk --time {time}")).shot("")[(4, 4)].0;
    assert_eq!([0.0, 0.5, 1.49, 1.5].map(frame), [RED, GREEN, BLUE, RED]);
}

#[test]
fn a_later_blob_overrides_an_earlier_one() {
    let (art, patch) = (fixtures::sprites(), Project::new());
    patch.png("walk_1.png", &solid(8, 8, BLUE)).png("extra.png", &solid(1, 1, RED)).build();
    let mut play = Play::new(&art.output(), "--show walk");
    play.blobs.push(patch.output());
    assert_eq!(play.shot(""), solid(8, 8, BLUE));
    play.flags.clear();
    play.run("expect found 68; click tab:sheets; click 'asset:sheet 2:0'; expect fact:images 2");
}

#[test]
fn bench_prints_one_object_and_keeps_to_sixty_frames_a_second() {
    let art = fixtures::sprites();
    let start = std::time::Instant::now();
    let figures = Play::new(&art.output(), "--count 500 --size 200x200").bench(30);
    assert!(start.elapsed().as_secs_f64() >= 0.5);
    assert_eq!(
        ["frames", "draw_calls", "quads", "blank"].map(|key| figures[key].as_u64().unwrap()),
        [30, 1, 500, 0]
    );
    assert!(figures["gpu_bytes"].as_u64() > Some(0) && figures["sharp_ms"] == 0.0);
    assert!(
        figures["cpu_ms_p50"].as_f64() > Some(0.0)
            && figures["cpu_ms_p99"].as_f64() >= figures["cpu_ms_p50"].as_f64()
    );
}

#[test]
fn wrong_usage_exits_with_2() {
    let art = fixtures::sprites();
    for flags in [
        "--scene nowhere",
        "--size 0x9",
        "--size 9",
        "--scale 0",
        "--scale nan",
        "--scale 50",
        "--budget 0",
        "--bench 0",
        "--time=-1",
        "--show block --scale 1000",
    ] {
        assert!(Play::new(&art.output(), flags).fails("", 2).contains("error: "), "{flags}");
    }
}

#[test]
fn what_a_blob_lacks_is_named() {
    let art = fixtures::sprites();
    assert!(
        Play::new(&art.output(), "--show blok")
            .fails("", 1)
            .contains("no asset named `blok`; did you mean `block`")
    );
    assert!(Play::new(&art.output(), "--scene deck").fails("", 1).contains("has no cards"));
    if cfg!(target_os = "linux") {
        let output = Play::new(&art.output(), "").command().output().unwrap();
        assert!(String::from_utf8_lossy(&output.stderr).contains("--shot and --bench need no display"));
    }
}

#[test]
fn every_bad_file_is_named_in_one_run() {
    let art = fixtures::sprites();
    let bytes = fs::read(art.output()).unwrap();
    let mut play = Play::new(&art.scratch("absent.deckle"), "");
    for (name, bytes) in [
        ("cut.deckle", &bytes[..bytes.len() / 2]),
        ("text.deckle", b"no blob, but a line of text that is long enough"),
    ] {
        fs::write(art.scratch(name), bytes).unwrap();
        play.blobs.push(art.scratch(name));
    }
    let messages = play.fails("move 1,1; jump; wait soon", 1);
    for part in [
        "absent.deckle",
        "cut.deckle: the blob is cut short",
        "text.deckle: this is not",
        "input.txt:2: `jump`",
        "input.txt:3: `soon`",
    ] {
        assert!(messages.contains(part), "{messages}");
    }
}

#[test]
fn damaged_pixels_give_a_message_and_no_picture() {
    let art = fixtures::sprites();
    let mut bytes = fs::read(art.output()).unwrap();
    *bytes.last_mut().unwrap() ^= 1;
    fs::write(art.output(), bytes).unwrap();
    let play = Play::new(&art.output(), "");
    assert!(play.fails("", 1).contains("art.deckle: the blob is damaged"));
    assert!(!play.path("shot.png").exists());
}

#[test]
fn a_script_stops_at_the_line_that_does_not_hold() {
    let art = fixtures::sprites();
    let play = Play::new(&art.output(), "");
    assert!(
        play.fails("expect found 67; expect found 1", 1).contains("input.txt:2: `found` shows `67`, not `1`")
    );
    assert!(play.fails("absent found", 1).contains("input.txt:1: `found` is on screen"));
    assert!(play.fails("click nowhere", 1).contains("nothing on screen is named `nowhere`"));
}

#[test]
fn scenes_are_offered_when_they_suit_and_come_back_as_they_were() {
    Play::new(&fixtures::sprites().output(), "").run("absent go:deck; absent back");
    let game = fixtures::cards(&fixtures::table());
    Play::new(&game.output(), "")
        .run("click search; text rat2; click go:deck; expect scene deck; click back; expect search rat2");
    Play::new(&game.output(), "--scene deck").run("key Escape; expect scene gallery");
}

#[test]
fn no_size_of_window_is_too_small_or_too_narrow() {
    let game = fixtures::cards(&fixtures::table());
    let resizes =
        "resize 1x1; wheel 0 1; key Down; resize 2000x3; click 1,1; resize 3x2000; key End; resize 90x70";
    for (flags, opening) in
        [("", "click asset:c/axe"), ("--scene deck", "click cell:1 right"), ("--scene deck", "")]
    {
        let picture = Play::new(&game.output(), flags).shot(&format!("{opening}; {resizes}"));
        assert_eq!(picture.dimensions(), (90, 70));
    }
}

#[test]
fn a_shot_replaces_an_empty_file_or_a_shot_and_any_other_only_if_forced() {
    let (project, art) = (deckle_tests::Project::new(), deckle_tests::pictures::noise(4, 4, 1));
    project.png("a.png", &art).file("leaf.svg", deckle_tests::svg::svg(2, 2, "")).build();
    deckle::tools::extract(&project.blob(), &["a"], &project.scratch("out"), 0).unwrap();
    let shoot = |file: &str, flags: &str| {
        let play = Play::new(&project.output(), &format!("--show a {flags}"));
        play.command().arg("--shot").arg(project.scratch(file)).output().unwrap()
    };
    for file in ["art.deckle", "art/leaf.svg", "art/a.png", "out/a.png"] {
        let (before, output) = (std::fs::read(project.scratch(file)).unwrap(), shoot(file, ""));
        assert_eq!(output.status.code(), Some(1), "{file}");
        assert!(String::from_utf8_lossy(&output.stderr).contains("pass `--force`"));
        assert!(std::fs::read(project.scratch(file)).unwrap() == before, "{file}");
    }
    project.file("empty.png", "");
    for (file, flags, side) in
        [("art/empty.png", "", 4), ("art/a.png", "--force --scale 2", 8), ("art/a.png", "--scale 3", 12)]
    {
        crate::succeeded(shoot(file, flags));
        assert_eq!(image::open(project.scratch(file)).unwrap().width(), side);
    }
}

#[test]
fn a_closed_standard_output_or_error_changes_no_outcome() {
    let game = fixtures::cards(&fixtures::table());
    let play = Play::new(&game.output(), "--scene deck --size 320x200").saving();
    // The save is damaged, which calls for a warning.
    fs::create_dir_all(play.path("saves/art")).unwrap();
    fs::write(play.save(), "{").unwrap();
    let status = |script: &str| {
        let [output, error] = [(); 2].map(|()| std::io::pipe().unwrap().1);
        let mut command = play.scripted(script);
        command.args(["--bench", "1", "--shot"]).arg(play.path("shot.png"));
        command.stdout(output).stderr(error).status().unwrap().code()
    };
    assert_eq!(status("expect nothing"), Some(1));
    assert_eq!(status("unplug;print;click set-aside"), Some(0));
    assert!(play.path("shot.png").exists());
}

#[cfg(target_os = "linux")]
#[test]
fn opengl_serves_where_vulkan_has_no_adapter() {
    let project = deckle_tests::Project::new();
    project.png("a.png", &deckle_tests::pictures::solid(4, 4, [200, 30, 30, 255])).build();
    let play = Play::new(&project.output(), "--show a");
    let shot = |backend: Option<&str>| {
        let mut command = play.command();
        command.env("VK_ICD_FILENAMES", "/dev/null").env_remove("VK_DRIVER_FILES").env_remove("WGPU_BACKEND");
        command.envs(backend.map(|name| ("WGPU_BACKEND", name)));
        command.arg("--shot").arg(play.path("shot.png")).output().unwrap()
    };
    assert!(String::from_utf8_lossy(&shot(Some("vulkan")).stderr).contains("no GPU adapter"));
    crate::succeeded(shot(None));
    assert_eq!(image::open(play.path("shot.png")).unwrap().into_rgba8()[(2, 2)].0, [200, 30, 30, 255]);
}

#[test]
fn a_card_is_shown_with_the_values_that_are_set_and_a_font_as_its_characters() {
    let art = deckle_tests::Project::new();
    let text = "<text x='10' y='50' font-size='50' data-live='' data-characters='1'>{{health}}</text>";
    art.file("frame.svg", deckle_tests::svg::svg(80, 60, &text.repeat(2)))
        .file("t.csv", "id,health\na,7\nb,3\n");
    art.config("[[cards]]\ntable = 't.csv'\ntemplate = 'frame.svg'\n[[fonts]]\nname = 'f'\nsize = 30\ncharacters = '12'");
    art.build();
    let show = |flags: &str| Play::new(&art.output(), &format!("--show {flags}"));
    let [set, other, own] =
        ["t/a --set Health=3", "t/b --set health=3", "t/a"].map(|flags| show(flags).shot(""));
    assert!(set == other && set != own);
    let warnings = show("t/a --set health=4").attempt("").stderr;
    assert_eq!(String::from_utf8_lossy(&warnings).matches("`4` is not baked").count(), 1);
    assert!(show("t/a --set helth=3").fails("", 2).contains("no live value `helth`; it has `health`"));
    assert!(show("t/a --set health").fails("", 2).contains("health=3"));
    assert!(show("f").shot("").pixels().filter(|pixel| pixel[3] == 255).count() > 50);
}
