//! Sheets that a grid cuts, and projects of pixel art.

use deckle_runtime::{Filter, Sprite};
use deckle_tests::Project;
use deckle_tests::pictures::{noise, placed, solid, visible};
use deckle_tests::svg::{BLUE, GREEN, svg};
use image::{Rgba, RgbaImage, imageops};
use serde_json::{Value, json};

use crate::command::deckle;
use crate::{RED, assert_says, image_of, names, played};

const HERO: &str = "[[sprites]]\nfiles = 'hero.png'\n";

/// Cells of 8 by 6, three to a row, on blue.
fn sheet(cells: &[RgbaImage], margin: u32, spacing: u32) -> RgbaImage {
    let side = |count: u32, cell: u32| 2 * margin + count * (cell + spacing) - spacing;
    let mut sheet = solid(side(3, 8), side(cells.len() as u32 / 3, 6), BLUE);
    for (index, cell) in (0..).zip(cells) {
        let [x, y] = [margin + index % 3 * (8 + spacing), margin + index / 3 * (6 + spacing)];
        imageops::replace(&mut sheet, cell, x.into(), y.into());
    }
    sheet
}

fn cells() -> [RgbaImage; 6] {
    let dot = |at| placed(&solid(2, 3, RED), 8, 6, at);
    [noise(8, 6, 1), dot([1, 1]), dot([5, 2]), RgbaImage::new(8, 6), noise(8, 6, 2), noise(8, 6, 1)]
}

#[test]
fn cells_are_named_row_by_row_and_are_trimmed_and_shared() {
    for (margin, spacing) in [(0, 0), (0, 1), (3, 2)] {
        let project = Project::new();
        project.png("hero.png", &sheet(&cells(), margin, spacing));
        let blob =
            project.config(&format!("{HERO}grid = [8, 6]\nmargin = {margin}\nspacing = {spacing}")).build();
        assert_eq!(names(&blob), ["hero/0", "hero/1", "hero/2", "hero/3", "hero/4", "hero/5"]);
        for (index, cell) in cells().iter().enumerate() {
            assert_eq!(project.picture(&format!("hero/{index}"), 0), visible(cell));
        }
        assert_eq!(image_of(&blob, "hero/1").rect.size(), [2, 3]);
        assert_eq!(image_of(&blob, "hero/1").rect, image_of(&blob, "hero/2").rect);
        assert_eq!(played(&blob, "hero"), "hero/0 hero/1 hero/2 hero/3 hero/4 hero/5; []; loop");
    }
}

#[test]
fn animations_name_runs_of_cells_and_tools_carry_their_timing() {
    let project = Project::new();
    let rule = |fps: u32| {
        let animations = "walk = { frames = [0, 1] }, die = { frames = [5, 3], fps = 8, loop = false }";
        format!("{HERO}grid = [8, 6]\nfps = {fps}\nanimations = {{ {animations} }}")
    };
    let blob = project.png("hero.png", &sheet(&cells(), 0, 0)).config(&rule(10)).build();
    assert_eq!(played(&blob, "hero/walk"), "hero/0 hero/1; [100.0, 100.0]; loop");
    let die: Value = serde_json::from_str(&deckle(&project, "inspect art.deckle hero/die --json").1).unwrap();
    assert_eq!(
        [&die["frames"], &die["durations"], &die["loop"]],
        [&json!(["hero/5", "hero/4", "hero/3"]), &json!([125, 125, 125]), &json!(false)]
    );
    let exported = |format: &str, file: &str| -> Value {
        assert_eq!(deckle(&project, &format!("export art.deckle -o {format} --format {format}")).0, 0);
        serde_json::from_slice(&std::fs::read(project.scratch(format).join(file)).unwrap()).unwrap()
    };
    let meta = &exported("pixi", "art.json")["meta"];
    assert_eq!(
        [&meta["durations"]["hero/die"], &meta["loop"]["hero/die"]],
        [&die["durations"], &die["loop"]]
    );
    let all = exported("phaser", "art.anims.json");
    let die = all["anims"].as_array().unwrap().iter().find(|it| it["key"] == "hero/die").unwrap();
    assert_eq!((&die["frameRate"], &die["repeat"]), (&json!(8.0), &json!(0)));

    // The ids of the frames move, and their job is reused.
    assert_eq!(project.png("axe.png", &solid(1, 1, RED)).rebuild_equals_clean().reused, 1);
    project.config(&rule(20)).rebuild_equals_clean();
    assert_eq!(played(&project.blob(), "hero/walk"), "hero/0 hero/1; [50.0, 50.0]; loop");
}

#[test]
fn a_grid_that_does_not_fit_says_what_would() {
    let project = Project::new();
    project.png("hero.png", &sheet(&cells(), 0, 0)).file("icon.svg", svg(8, 8, ""));
    for (keys, says) in [
        ("grid = [7, 6]", &["hero.png", "24 by 12", "`grid = [6, 6]`, or `grid = [8, 6]`"][..]),
        ("grid = [7, 5]", &["`margin = 0` with `spacing = 1`"]),
        ("grid = [8, 6]\nmargin = 40", &["hero.png", "does not divide"]),
        ("grid = 0", &["line 3", "from 1 to"]),
        ("spacing = 1", &["these files have none"]),
        ("grid = [8, 6]\nanimations = { a = { frames = [0, 6], fps = 1 } }", &["frames 0 to 5", "`a`"]),
        ("grid = [8, 6]\nanimations = { a = { frames = [0, 1] } }", &["`a` has no `fps`"]),
        ("grid = [8, 6]\nanimations = { a = { frames = [0, 1], loops = true } }", &["did you mean `loop`"]),
        ("animations = { a = { frames = [0, 1], fps = 1 } }", &["give it a `grid`"]),
        ("[[sprites]]\nfiles = '*.svg'\ngrid = 4", &["`elements` cuts an SVG"]),
    ] {
        assert_says(&project.config(&format!("{HERO}{keys}")).faults(), says);
    }
    project.png("hero/a_1.png", &solid(1, 1, RED)).png("hero/a_2.png", &solid(1, 1, RED));
    project.config(&format!("{HERO}grid = [8, 6]\nanimations = {{ a = {{ frames = [0, 1], fps = 1 }} }}"));
    assert_says(&project.faults(), &["hero.png", "the sequence `hero/a`", "hero/a_1.png"]);
    project.png("hero.png", &solid(257, 256, RED)).config(&format!("{HERO}grid = 1"));
    assert_says(&project.faults(), &["more than 65536 cells"]);
}

/// Three colours, with no two alike side by side.
fn pixel_art() -> RgbaImage {
    RgbaImage::from_fn(8, 8, |x, y| Rgba([RED, GREEN, BLUE][(x + y) as usize % 3]))
}

#[test]
fn the_build_hints_at_the_nearest_filter_until_one_is_chosen() {
    let project = Project::new();
    let hints = |config: &str| project.config(config).report().notes_text().to_string().contains("pixel art");
    project.png("a.png", &pixel_art());
    assert!(hints("") && hints(""));
    assert!(
        !hints("[atlas]\nfilter = 'linear'") && !hints("[[sprites]]\nfiles = '*.png'\nfilter = 'nearest'")
    );
    project.png("b.png", &noise(32, 32, 1)).png("c.png", &solid(32, 32, RED));
    assert!(!hints(""));
}

#[test]
fn a_rig_is_pixel_art_by_the_atlas_or_by_a_rule_for_its_picture() {
    let project = Project::new();
    project.sample_rig("hero");
    for config in ["[atlas]\nfilter = 'nearest'", "[[sprites]]\nfiles = '**/*.png'\nfilter = 'nearest'"] {
        let blob = project.config(config).build();
        assert!(blob.count::<Sprite>() > 5);
        assert!(blob.iter::<Sprite>().all(|sprite| sprite.unwrap().filter == Filter::Nearest), "{config}");
    }
}

const CARDS: &str = "[[cards]]\ntable = 'c.csv'\ntemplate = 't.svg'\n";

fn card(template: &str) -> Project {
    let project = Project::new();
    project.file("c.csv", "id\na\n").png("a.png", &pixel_art()).file("t.svg", svg(64, 64, template));
    project
}

#[test]
fn pixel_art_stays_crisp_on_a_card() {
    let project = card("<image href='{{id}}.png' width='64' height='64'/>");
    let is_crisp = |config: &str| {
        project.config(&format!("{CARDS}{config}")).rebuild_equals_clean();
        project.picture("c/a", 0) == imageops::resize(&pixel_art(), 64, 64, imageops::Nearest)
    };
    for config in [
        "[[sprites]]\nfiles = '*.png'\nfilter = 'nearest'",
        "[[sprites]]\nfiles = '**'\nfilter = 'nearest'",
        "[atlas]\nfilter = 'nearest'",
        "filter = 'nearest'",
    ] {
        assert!(!is_crisp("") && is_crisp(config), "{config}");
    }
    assert_eq!(project.blob().require::<Sprite>("c/a").unwrap().filter, Filter::Nearest);
}

#[test]
fn a_rule_for_a_table_names_the_rule_to_use() {
    let project = card("<text y='30'>{{id}}</text>");
    let keys = "filter = 'nearest'\npivot = [0.5, 1]";
    let faults = project.config(&format!("{CARDS}[[sprites]]\nfiles = 'c.csv'\n{keys}")).faults();
    assert_says(&faults, &["line 4", "has no effect", "[[cards]]"]);
    assert_eq!(
        project.config(&format!("{CARDS}{keys}")).build().require::<Sprite>("c/a").unwrap().pivot,
        [0.5, 1.0]
    );
}

#[test]
fn a_box_on_a_span_keeps_its_place_in_the_sentence() {
    for flow in ["", "style='inline-size:60px'"] {
        let drawn = |span: &str| {
            let text = format!(
                "<text x='2' y='20' font-size='14' {flow}>a <tspan {span}>00</tspan> to {{{{id}}}}</text>"
            );
            let project = card("");
            let blob = project.file("t.svg", svg(96, 64, &text)).config(CARDS).build();
            (project.picture("c/a", 0), blob.require::<deckle_runtime::Card>("c/a").unwrap().rect("n"))
        };
        let ((boxed, rect), (plain, _)) = (drawn("data-box='n'"), drawn("fill='red'"));
        let [left, top, width, height] = rect.unwrap();
        assert!((14.0..19.0).contains(&width) && (9.0..12.0).contains(&height), "{rect:?}");
        for (x, y, pixel) in plain.enumerate_pixels() {
            let is_inside = (left - 1.0..left + width).contains(&(x as f32))
                && (top - 1.0..top + height).contains(&(y as f32));
            assert_eq!(boxed[(x, y)][3], if is_inside { 0 } else { pixel[3] }, "{flow} at {x}, {y}");
        }
    }
}
