//! `deckle export`, read back as an engine would. `cargo xtask check-engines` uses the real ones.

use std::path::Path;

use deckle::tools::{Format, export};
use deckle_tests::Project;
use deckle_tests::pictures::{noise, placed, solid, visible};
use image::{RgbaImage, imageops};
use serde_json::{Value, json};

use crate::command::deckle;
use crate::{RED, assert_says};

fn read(path: &Path) -> Value {
    serde_json::from_slice(&std::fs::read(path).unwrap()).unwrap()
}

/// Every page of the atlas whose first page is `file`.
fn pages(dir: &Path, file: &str) -> Vec<Value> {
    let first = read(&dir.join(file));
    let others = first["meta"]["related_multi_packs"].as_array().cloned().unwrap_or_default();
    [first].into_iter().chain(others.iter().map(|other| read(&dir.join(other.as_str().unwrap())))).collect()
}

fn page_of<'a>(pages: &'a [Value], name: &str) -> &'a Value {
    let holders: Vec<&Value> = pages.iter().filter(|page| page["frames"][name].is_object()).collect();
    assert_eq!(holders.len(), 1, "{name}");
    holders[0]
}

/// The untrimmed picture of a frame.
fn frame(dir: &Path, pages: &[Value], name: &str) -> RgbaImage {
    let page = page_of(pages, name);
    let number = |part: &str, key: &str| page["frames"][name][part][key].as_u64().unwrap() as u32;
    let sheet = image::open(dir.join(page["meta"]["image"].as_str().unwrap())).unwrap().into_rgba8();
    let [x, y, width, height] = ["x", "y", "w", "h"].map(|key| number("frame", key));
    let offset = ["x", "y"].map(|key| number("spriteSourceSize", key));
    placed(
        &imageops::crop_imm(&sheet, x, y, width, height).to_image(),
        number("sourceSize", "w"),
        number("sourceSize", "h"),
        offset,
    )
}

#[test]
fn every_kind_of_sprite_comes_out_whole_and_sequences_stay_on_a_page() {
    let mut sources = vec![
        ("large".to_owned(), noise(150, 70, 1)),
        ("streamed".to_owned(), placed(&noise(20, 9, 2), 30, 30, [4, 5])),
        ("twin".to_owned(), placed(&noise(20, 9, 2), 25, 12, [1, 0])),
        ("panel".to_owned(), placed(&noise(24, 24, 3), 32, 32, [4, 4])),
        ("empty".to_owned(), RgbaImage::new(7, 5)),
        ("say \"hi\" & <go>".replace(['"', '<', '>'], if cfg!(windows) { "" } else { "\"" }), noise(3, 3, 4)),
    ];
    sources.extend((1..=6).map(|index| (format!("walk_{index}"), noise(30, 30, 10 + index))));
    sources.extend((1..=9).map(|index| (format!("icon{index}"), noise(28, 29, 20 + index))));
    let project = Project::new();
    sources.iter().for_each(|(name, picture)| _ = project.png(&format!("{name}.png"), picture));
    project.config(
        "[atlas]\npage = 64
         [[sprites]]\nfiles = 'streamed.png'\nstream = true\npivot = [0.25, 1]
         [[sprites]]\nfiles = 'panel.png'\nnine_slice = [9, 10, 11, 12]
         [[sprites]]\nfiles = 'walk_*'\nfps = 8",
    );
    assert_eq!(deckle(&project, "export art -o out").0, 0);
    let out = project.scratch("out");
    let pages = pages(&out, "art.json");
    for (name, picture) in &sources {
        assert!(visible(&frame(&out, &pages, name)) == *picture, "{name}");
    }

    let walk: Vec<String> = (1..=6).map(|index| format!("walk_{index}")).collect();
    assert!(walk.iter().all(|name| page_of(&pages, name)["animations"]["walk"] == json!(walk)));
    let icons: Vec<String> = (1..=9).map(|index| format!("icon{index}")).collect();
    assert!(icons.iter().all(|name| page_of(&pages, name)["animations"]["icon"] == json!(icons)));
    assert!(page_of(&pages, "panel")["meta"]["size"]["w"].as_u64() <= Some(64));
    assert!(
        pages.len() > 3 && pages[1..].iter().all(|page| page["meta"]["related_multi_packs"] == json!([]))
    );
    assert_eq!(page_of(&pages, "streamed")["frames"]["streamed"]["anchor"], json!({"x": 0.25, "y": 1.0}));
    let panel = &page_of(&pages, "panel")["frames"]["panel"];
    assert_eq!(panel["borders"], json!({"left": 9, "top": 10, "right": 11, "bottom": 12}));
    assert_eq!(panel["trimmed"], false);
}

#[test]
fn colour_is_bled_under_clear_pixels_but_data_is_left_alone() {
    let mut ring = solid(9, 9, RED);
    imageops::replace(&mut ring, &RgbaImage::new(5, 5), 2, 2);
    let project = Project::new();
    project
        .png("ring.png", &ring)
        .png("data.png", &ring)
        .config("[[sprites]]\nfiles = 'data.png'\nraw = true");
    let out = project.scratch("out");
    export(&project.build(), &out, "art", Format::Pixi).unwrap();
    let pages = pages(&out, "art.json");
    assert!(frame(&out, &pages, "ring").pixels().all(|pixel| pixel.0[..3] == [255, 0, 0]));
    assert_eq!(frame(&out, &pages, "data"), ring);
}

#[test]
fn each_tier_is_an_atlas_at_its_scale_with_every_sprite() {
    let project = Project::new();
    project.png("a.png", &noise(40, 20, 1)).png("b.png", &placed(&solid(8, 8, RED), 32, 16, [12, 4]));
    let blob = project.config("[[sprites]]\nfiles = 'a.png'\nheight = 10\ntiers = 2\ndensity = 2").build();
    let out = project.scratch("out");
    assert_eq!(export(&blob, &out, "art", Format::Pixi).unwrap().len(), 6);
    for (tier, (file, scale)) in
        [("art@2x.json", 2.0), ("art.json", 1.0), ("art@0.5x.json", 0.5)].into_iter().enumerate()
    {
        let pages = pages(&out, file);
        assert_eq!(pages[0]["meta"]["scale"], scale.to_string());
        assert_eq!(frame(&out, &pages, "a"), project.picture("a", tier));
        let area = frame(&out, &pages, "b").pixels().map(|pixel| f64::from(pixel[3]) / 255.0).sum::<f64>();
        assert!((area - 64.0 * scale * scale).abs() < 0.5, "{file}: {area}");
    }
}

#[test]
fn a_dense_atlas_has_sequences_hard_pixels_and_borders_in_logical_pixels() {
    let (project, dot) = (Project::new(), placed(&solid(2, 2, RED), 8, 8, [3, 3]));
    project.png("panel.png", &noise(32, 32, 1)).png("hard_1.png", &dot).png("hard_2.png", &noise(8, 8, 2));
    project.png("soft.png", &dot).config(
        "sprites = [{ files = 'panel.png', height = 8, density = 4, nine_slice = [1, 2, 3, 4] },
                    { files = 'hard_*', filter = 'nearest', fps = 2 }]",
    );
    let out = project.scratch("out");
    export(&project.build(), &out, "art", Format::Pixi).unwrap();
    let pages = pages(&out, "art@4x.json");
    assert_eq!(pages[0]["animations"]["hard"], json!(["hard_1", "hard_2"]));
    assert_eq!(pages[0]["frames"]["panel"]["borders"], json!({"left": 1, "top": 2, "right": 3, "bottom": 4}));
    assert!(visible(&frame(&out, &pages, "hard_1")) == placed(&solid(8, 8, RED), 32, 32, [12, 12]));
    let area = frame(&out, &pages, "soft").pixels().map(|pixel| f64::from(pixel[3]) / 255.0).sum::<f64>();
    assert!((area - 64.0).abs() < 0.3, "its soft edge is cut off: {area}");

    let fault = export(&project.png("road.png", &noise(4100, 1, 1)).build(), &out, "art", Format::Pixi);
    assert_says(&fault.unwrap_err().to_string(), &["road", "16400 by 4 pixels at 4x"]);
}

#[test]
fn numbered_files_that_fit_no_safe_page_are_still_listed() {
    let project = Project::new();
    let names = ["beam_1", "beam_2"];
    project.png("beam_1.png", &noise(4095, 2, 1)).png("beam_2.png", &noise(1, 4095, 2));
    let out = project.scratch("out");
    export(&project.build(), &out, "art", Format::Pixi).unwrap();
    let pages = pages(&out, "art.json");
    assert!(page_of(&pages, names[0]) != page_of(&pages, names[1]));
    assert_eq!(page_of(&pages, names[0])["animations"]["beam"], json!(names));
}

#[test]
fn phaser_gets_a_pivot_only_where_it_needs_one() {
    let project = Project::new();
    for (seed, name) in (1..).zip(["hop_1", "hop_2", "plain", "tree", "walk_1", "walk_2"]) {
        project.png(&format!("{name}.png"), &noise(4, 4, seed));
    }
    project
        .config("sprites = [{ files = '*_*', fps = 4 }, { files = '{tree,hop_2}.png', pivot = [0.5, 1] }]");
    export(&project.build(), &project.scratch("out"), "art", Format::Phaser).unwrap();
    let atlas = read(&project.scratch("out/art.json"));
    let pivoted =
        atlas["textures"][0]["frames"].as_array().unwrap().iter().filter(|it| it["pivot"].is_object());
    let mut pivoted: Vec<_> = pivoted.map(|frame| frame["filename"].as_str().unwrap()).collect();
    pivoted.sort_unstable();
    assert_eq!(pivoted, ["hop_1", "hop_2", "tree"]);
}

#[test]
fn a_blob_that_is_exported_into_its_content_folder_does_not_feed_back() {
    let project = Project::new();
    project.png("a.png", &noise(60, 60, 1)).png("out/art-hero.png", &noise(60, 60, 2));
    // Another packer's sheet is art like any other.
    project.file("a.json", r#"{"meta": {"app": "Other", "atlas": "a", "image": "a.png"}}"#);
    let before = project.config("atlas.page = 64\n[[sprites]]\nfiles = '**/*.png'\ntiers = 2").build();
    for words in ["-o art/out", "-o art --format phaser", "-o art/deep/er --name Café"] {
        assert_eq!(deckle(&project, &format!("export art.deckle {words}")).0, 0);
        assert!(project.build().as_bytes() == before.as_bytes(), "{words}");
    }
    assert_eq!(crate::names(&before), ["a", "out/art-hero"]);
}

#[test]
fn snapshot_of_a_phaser_multiatlas() {
    let project = Project::new();
    project
        .png("a_1.png", &placed(&noise(20, 20, 1), 24, 24, [1, 3]))
        .png("a_2.png", &noise(20, 20, 2))
        .png("panel.png", &noise(50, 50, 3));
    project.config("[atlas]\npage = 60\n[[sprites]]\nfiles = 'a_*'\nfps = 6\n[[sprites]]\nfiles = 'panel.png'\nnine_slice = [1, 2, 3, 4]").build();
    assert_eq!(deckle(&project, "export art.deckle -o out --format phaser").0, 0);
    insta::assert_json_snapshot!(
        ["out/art.json", "out/art.anims.json"].map(|file| read(&project.scratch(file)))
    );
}

#[test]
fn a_small_sprite_does_not_invent_a_scale() {
    let project = Project::new();
    project
        .png("a.png", &noise(3, 3, 1))
        .png("b.png", &noise(7, 7, 1))
        .config("[[sprites]]\nfiles = '*.png'\ndensity = 1.5");
    let out = project.scratch("out");
    let files = export(&project.build(), &out, "art", Format::Pixi).unwrap();
    assert_eq!(files, ["art.json", "art.png", "art@1.5x.json", "art@1.5x.png"].map(|file| out.join(file)));
}

#[test]
fn an_export_replaces_its_own_files_and_no_others() {
    let project = Project::new();
    project
        .png("art.png", &noise(60, 60, 1))
        .png("b.png", &noise(60, 60, 2))
        .config("atlas.page = 64")
        .build();
    for words in ["export art -o art/out", "export art -o absent/../art/out"] {
        assert_says(&deckle(&project, words).2, &["inside the content folder"]);
    }
    assert_says(&deckle(&project, "export art.deckle -o art").2, &["art.png", "left alone"]);
    assert_eq!(image::open(project.dir().join("art.png")).unwrap().into_rgba8(), noise(60, 60, 1));
    assert_says(&deckle(&project, "export art -o out --name a/b").2, &["plain file name"]);

    assert_eq!(deckle(&project, "export art -o out").0, 0);
    assert!(project.scratch("out/art-1.png").exists());
    std::fs::write(project.scratch("out/art-2.png"), "mine").unwrap();
    assert_eq!(deckle(project.remove("b.png"), "export art -o out --format phaser").0, 0);
    let left = ["art.png", "art-1.png", "art-1.json", "art-2.png"]
        .map(|file| project.scratch("out").join(file).exists());
    assert_eq!(left, [true, false, false, true]);
}

#[test]
fn padding_takes_no_page_past_what_a_gpu_holds() {
    for ([width, height], page) in
        [([4096, 3], [4096, 5]), ([3, 4095], [5, 4096]), ([8192, 3], [8192, 5]), ([2049, 3], [2051, 5])]
    {
        let (project, road) = (Project::new(), noise(width, height, 1));
        let (status, _, message) = deckle(project.png("road.png", &road), "export art -o out");
        assert_eq!((status, message.contains("warning")), (0, width > 4096), "{message}");
        let out = project.scratch("out");
        assert_eq!(image::image_dimensions(out.join("art.png")).unwrap(), page.into());
        assert!(visible(&frame(&out, &pages(&out, "art.json"), "road")) == road);
    }
}

#[test]
fn a_page_that_phones_cannot_load_is_a_warning() {
    let project = Project::new();
    project.png("road.png", &noise(4000, 1, 1));
    assert!(!deckle(&project, "export art -o out").2.contains("warning"));
    let (status, _, message) = deckle(project.png("road.png", &noise(4100, 1, 1)), "export art -o out");
    assert_says(&message, &["warning: ", "art.png: is 4102 by 3", "4096"]);
    assert_eq!([status, deckle(&project, "export art -o out --strict").0], [0, 1]);
}

#[test]
fn a_map_with_clear_tiles_comes_out_whole_and_adds_no_scale() {
    let layer = |corners: [[u32; 2]; 2]| {
        let mut picture = RgbaImage::new(640, 512);
        for [x, y] in corners {
            imageops::replace(&mut picture, &solid(60, 60, RED), x.into(), y.into());
        }
        picture
    };
    // The same tiles, at different distances; neither has a tile at a corner of its bounds.
    let layers = [("near", layer([[286, 30], [158, 158]])), ("far", layer([[542, 30], [30, 414]]))];
    let project = Project::new();
    layers.iter().for_each(|(name, picture)| _ = project.png(&format!("{name}.png"), picture));
    project.config("[[maps]]\nname = 'world'\nlayers = ['near.png', 'far.png']");
    let out = project.scratch("out");
    assert_eq!(deckle(&project, "export art -o out").0, 0);
    let pages = pages(&out, "art.json");
    for (name, picture) in &layers {
        assert!(visible(&frame(&out, &pages, &format!("world#{name}"))) == *picture, "{name}");
    }
    assert_eq!(std::fs::read_dir(out).unwrap().count(), 2);
}
