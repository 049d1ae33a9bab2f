//! What each `[[sprites]]` key does, and what trimming and deduplication must not do.

use deckle_runtime::format::{Chunk, Image, Sheet};
use deckle_runtime::{Filter, Sequence, Sprite};
use deckle_tests::Project;
use deckle_tests::pictures::{max_difference, noise, placed, solid};
use image::{Rgba, RgbaImage, imageops};

use crate::{RED, assert_says, image_of, names};

#[test]
fn snapshot_of_a_small_project() {
    let project = Project::new();
    project.png("hero/walk_1.png", &placed(&noise(10, 14, 1), 16, 16, [3, 1]));
    project.png("hero/walk_2.png", &placed(&noise(12, 13, 2), 16, 16, [2, 2]));
    project
        .png("panel.png", &noise(24, 24, 3))
        .png("wide.png", &noise(100, 9, 4))
        .png("far.png", &noise(60, 20, 5));
    project.png("nothing.png", &solid(5, 6, [0; 4]));
    project.config(
        "[atlas]\npage = 64
         [[sprites]]\nfiles = 'hero/*'\ngroup = '{folder}'\nfps = 8\npivot = [0.5, 1]\nfilter = 'nearest'
         [[sprites]]\nfiles = 'panel.png'\nnine_slice = 8\ntiers = 2
         [[sprites]]\nfiles = 'far.png'\nstream = true",
    );
    insta::assert_json_snapshot!(deckle::tools::inspect(&project.build()).unwrap());
}

#[test]
fn trimming_keeps_black_and_faint_pixels() {
    let mut picture = RgbaImage::new(20, 20);
    picture[(3, 4)] = Rgba([0, 0, 0, 255]);
    picture[(15, 17)] = Rgba([9, 200, 9, 1]);
    let project = Project::new();
    project
        .png("a.png", &picture)
        .png("b.png", &picture)
        .config("[[sprites]]\nfiles = 'b.png'\ntrim = false");
    let blob = project.build();
    assert_eq!(image_of(&blob, "a").rect.size(), [13, 14]);
    assert_eq!(blob.require::<Sprite>("a").unwrap().tiers[0].pieces[0].offset, [3, 4]);
    assert_eq!(image_of(&blob, "b").rect.size(), [20, 20]);
    assert_eq!(project.picture("a", 0), picture);
}

#[test]
fn duplicates_share_pixels_and_keep_their_own_places() {
    let shape = noise(6, 5, 1);
    let project = Project::new();
    project.png("a.png", &placed(&shape, 16, 16, [2, 2])).png("b.png", &placed(&shape, 16, 16, [2, 2]));
    let mut shifted = solid(16, 16, [255, 0, 255, 0]);
    imageops::replace(&mut shifted, &shape, 9, 7);
    project.png("shifted.png", &shifted).png("mirror.png", &imageops::flip_horizontal(&shape));
    let blob = project.config("[[sprites]]\nfiles = 'b.png'\npivot = [0, 1]").build();

    assert_eq!(blob.count::<Image>(), 2);
    assert_eq!([image_of(&blob, "b"), image_of(&blob, "shifted")], [image_of(&blob, "a"); 2]);
    assert_eq!(["a", "b"].map(|name| blob.require::<Sprite>(name).unwrap().pivot), [[0.5, 0.5], [0.0, 1.0]]);
    assert_eq!(project.picture("shifted", 0), placed(&shape, 16, 16, [9, 7]));
    assert_eq!(project.picture("mirror", 0), imageops::flip_horizontal(&shape));
}

#[test]
fn the_same_bytes_in_another_shape_are_another_image() {
    let project = Project::new();
    let blob = project.png("wide.png", &solid(6, 2, RED)).png("tall.png", &solid(2, 6, RED)).build();
    assert_eq!(
        [project.picture("wide", 0), project.picture("tall", 0)],
        [solid(6, 2, RED), solid(2, 6, RED)]
    );
    assert_eq!(blob.iter::<Chunk>().map(|chunk| chunk.unwrap().raw_len).sum::<u32>(), 48);
}

#[test]
fn raw_data_comes_back_exactly_whatever_its_alpha() {
    let maps = [solid(8, 8, [128, 128, 255, 0]), solid(8, 8, [10, 250, 99, 0])];
    let project = Project::new();
    project.png("a.png", &maps[0]).png("b.png", &maps[1]);
    project.config("[atlas]\ncompression = 'bc7'\n[[sprites]]\nfiles = '*'\nraw = true").build();
    assert_eq!([project.picture("a", 0), project.picture("b", 0)], maps);
}

#[test]
fn padding_is_shared_between_an_images_sides() {
    let project = Project::new();
    let blob = project.png("a.png", &noise(5, 4, 1)).config("[atlas]\npadding = 5").build();
    assert_eq!(image_of(&blob, "a").border, [2, 2, 3, 3]);
}

#[test]
fn a_sprite_larger_than_a_page_is_cut_and_one_that_just_fits_is_not() {
    let project = Project::new();
    project
        .png("large.png", &noise(200, 130, 1))
        .png("exact.png", &noise(64, 64, 2))
        .png("small.png", &noise(5, 5, 3));
    let blob = project.config("[atlas]\npage = 64").build();
    let pieces = |name| blob.require::<Sprite>(name).unwrap().tiers[0].pieces.len();
    assert_eq!([pieces("large"), pieces("exact")], [12, 1]);
    assert_eq!(project.picture("large", 0), noise(200, 130, 1));

    let listed = deckle::tools::inspect_asset(&blob, "large", &Default::default()).unwrap();
    let area =
        |piece: &serde_json::Value| piece["rect"][2].as_u64().unwrap() * piece["rect"][3].as_u64().unwrap();
    assert_eq!(listed["tiers"][0]["pieces"].as_array().unwrap().iter().map(area).sum::<u64>(), 200 * 130);
}

#[test]
fn sizes_tiers_and_density_with_later_rules_winning_key_by_key() {
    let project = Project::new();
    for name in ["a", "b", "c", "d"] {
        project.png(&format!("{name}.png"), &solid(80, 40, RED));
    }
    project.config(
        "[[sprites]]\nfiles = '*.png'\nheight = 20\ntiers = 3
         [[sprites]]\nfiles = 'b.png'\nscale = 0.25\ndensity = 2
         [[sprites]]\nfiles = ['*', '!{a,b,d}.png']\nwidth = 10\ntiers = 1
         [[sprites]]\nfiles = 'd.png'\nwidth = 8\nheight = 8",
    );
    let blob = project.build();
    let sizes = |name| {
        let sprite: Sprite = blob.require(name).unwrap();
        (sprite.size, sprite.tiers.iter().map(|tier| tier.size).collect::<Vec<_>>())
    };
    assert_eq!(sizes("a"), ([40, 20], vec![[40, 20], [20, 10], [10, 5]]));
    assert_eq!(sizes("b"), ([20, 10], vec![[40, 20], [20, 10], [10, 5], [5, 3]]));
    assert_eq!(sizes("c"), ([10, 5], vec![[10, 5]]));
    assert_eq!(sizes("d").0, [8, 8]);
    assert_eq!(project.picture("b", 3), solid(5, 3, RED));
}

#[test]
fn shrinking_takes_no_colour_from_clear_pixels() {
    let mut picture = solid(32, 32, [255, 0, 255, 0]);
    imageops::replace(&mut picture, &solid(13, 13, [255; 4]), 9, 9);
    let project = Project::new();
    project.png("a.png", &picture).config("[[sprites]]\nfiles = 'a.png'\nscale = 0.4").build();
    let small = project.picture("a", 0);
    assert!(small.pixels().any(|pixel| (1..255).contains(&pixel[3])));
    assert!(small.pixels().all(|pixel| pixel[3] == 0 || pixel.0[..3] == [255; 3]));
}

#[test]
fn pixel_art_grows_in_hard_squares() {
    let project = Project::new();
    project
        .png("a.png", &noise(3, 2, 1))
        .config("[[sprites]]\nfiles = 'a.png'\nscale = 4\nfilter = 'nearest'");
    assert_eq!(project.build().require::<Sprite>("a").unwrap().filter, Filter::Nearest);
    let source = noise(3, 2, 1);
    assert_eq!(
        max_difference(&project.picture("a", 0), &RgbaImage::from_fn(12, 8, |x, y| source[(x / 4, y / 4)])),
        0
    );
}

#[test]
fn a_streamed_sprite_has_sheets_and_chunks_of_its_own_and_a_stand_in() {
    let project = Project::new();
    project.png("a.png", &noise(100, 50, 1)).png("b.png", &noise(9, 9, 2));
    let blob = project.config("[[sprites]]\nfiles = 'a.png'\nstream = true\ntiers = 2").build();
    assert_eq!(blob.require::<Sprite>("a").unwrap().stand_in.unwrap().size, [40, 20]);
    assert_eq!(
        blob.iter::<Sheet>().map(|sheet| sheet.unwrap().streamed).collect::<Vec<_>>(),
        [false, true, true, true]
    );
    assert_eq!(blob.count::<Chunk>(), 4);
}

#[test]
fn numbered_files_form_sequences_in_natural_order() {
    let project = Project::new();
    for name in [
        "walk_1",
        "walk_10",
        "walk_9",
        "run/001",
        "run/002",
        "Photo (1)",
        "Photo (2)",
        "hit-1",
        "hit-2",
        "hit_1",
        "hit_2",
        "lone7",
    ] {
        project.png(&format!("{name}.png"), &solid(2, 2, RED));
    }
    project.png("walk_2.png", &solid(7, 5, [0; 4]));
    let blob = project.config("[[sprites]]\nfiles = 'walk_*'\nfps = 10").build();
    let found: Vec<&str> = blob.iter::<Sequence>().map(|sequence| sequence.unwrap().name).collect();
    assert_eq!(found, ["Photo", "hit-", "hit_", "run", "walk"]);

    let walk: Sequence = blob.require("walk").unwrap();
    let frames: Vec<&str> = walk.frames.iter().map(|&id| names(&blob)[id as usize]).collect();
    assert_eq!(frames, ["walk_1", "walk_2", "walk_9", "walk_10"]);
    assert_eq!(
        [0.0, 0.35, 0.45, -0.05].map(|time| walk.frame_at(time).unwrap()),
        [0, 3, 0, 3].map(|at| walk.frames[at])
    );
    assert_eq!(blob.require::<Sequence>("run").unwrap().frame_at(0.0), None, "no `fps`, so no animation");

    let clear: Sprite = blob.require("walk_2").unwrap();
    assert_eq!((clear.size, clear.tiers.len()), ([7, 5], 0));
}

#[test]
fn a_sequence_has_one_rate() {
    let project = Project::new();
    ["run_1", "walk_1", "walk_2"]
        .iter()
        .for_each(|name| _ = project.png(&format!("{name}.png"), &solid(2, 2, RED)));
    let rules = |file| format!("[[sprites]]\nfiles = '*'\nfps = 10\n[[sprites]]\nfiles = '{file}'\nfps = 5");
    assert_eq!(
        project.config(&rules("run_1.png")).build().require::<Sequence>("run").unwrap().fps,
        Some(5.0)
    );
    assert_says(
        &project.config(&rules("walk_2.png")).faults(),
        &["walk_2.png: has an `fps` of 5", "`walk_1`", "has 10"],
    );
}

#[test]
fn nine_slice_edges_must_fit() {
    let project = Project::new();
    project
        .png("a.png", &solid(20, 30, RED))
        .config("[[sprites]]\nfiles = 'a.png'\nnine_slice = [1, 2, 3, 4]");
    assert_eq!(project.build().require::<Sprite>("a").unwrap().nine_slice, Some([1, 2, 3, 4]));
    assert_says(
        &project.config("[[sprites]]\nfiles = 'a.png'\nnine_slice = 12").faults(),
        &["a.png", "overlap", "20 by 30"],
    );
}
