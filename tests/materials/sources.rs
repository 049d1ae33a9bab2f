//! Masks and paths, their rules, and what `inspect` says of them.

use deckle_runtime::Sprite;
use deckle_runtime::format::{Level, Material, PackedTile};
use deckle_runtime::paint::Bits;
use deckle_tests::Project;
use deckle_tests::pictures::{noise, placed, solid};
use image::RgbaImage;

use crate::grids::*;
use crate::{inspected, mask, surface_in};

fn svg(shapes: &str) -> String {
    format!(r#"<svg xmlns="http://www.w3.org/2000/svg" width="50" height="30">{shapes}</svg>"#)
}

#[test]
fn a_mask_is_set_where_it_is_light_and_opaque() {
    let pixels =
        [[255; 4], [0, 0, 0, 255], [255, 255, 255, 127], [128; 4], [127, 127, 127, 255], [0, 255, 0, 255]];
    let project = Project::new();
    project.png("a.png", &RgbaImage::from_raw(6, 1, pixels.concat()).unwrap());
    let blob = project.config("[[materials]]\nfiles = '*.png'").build();
    assert_eq!(surface_in(&blob, "a").bits(), &drawn(&["#..#.#"]));
    assert!(blob.find::<Sprite>("a").unwrap().is_none());
    assert_eq!(blob.require::<Material>("a").unwrap().edge.jitter, 0.2);
}

#[test]
fn inspect_gives_one_welded_mesh_and_its_loops_in_pixels() {
    let project = Project::new();
    let ring = Bits::from_fn([70, 40], |x, y| [x, y] != [31, 31]);
    let blob = project
        .png("a.png", &mask(&ring))
        .config("[[materials]]\nfiles = 'a.png'\ncell = 10\njitter = 0")
        .build();
    let value = inspected(&blob, "a");
    let points = |list: &serde_json::Value| -> Vec<Point> {
        serde_json::from_value::<Vec<f64>>(list.clone()).unwrap().as_chunks().0.to_vec()
    };
    let vertices = points(&value["vertices"]);
    let corners: Vec<usize> = serde_json::from_value(value["triangles"].clone()).unwrap();
    let filled: f64 =
        corners.as_chunks::<3>().0.iter().map(|triangle| area(&triangle.map(|at| vertices[at]))).sum();
    let loops: Vec<_> = value["loops"].as_array().unwrap().iter().map(points).collect();
    assert_eq!(loops.iter().map(|points| area(points)).collect::<Vec<_>>(), [279_950.0, -50.0]);
    assert_eq!((filled, loops[0][0]), (279_900.0, [0.0, 5.0]));
    // Euler's formula, for one piece with one hole: it fails if a seam's vertices come twice.
    assert_eq!(corners.len() / 3, 2 * vertices.len() - loops.iter().map(Vec::len).sum::<usize>());
}

#[test]
fn the_blob_holds_the_meshes_that_its_bits_make() {
    let project = Project::new();
    let bits = random_bits(&mut fastrand::Rng::with_seed(3));
    project
        .png("a.png", &mask(&bits))
        .png("a.entrances.png", &mask(&Bits::from_fn(bits.size(), |x, _| x < 9)));
    let blob = project.config("[[materials]]\nfiles = '*.png'\nsmooth = true\nseed = 9").build();
    let (material, surface): (Material, _) = (blob.require("a").unwrap(), surface_in(&blob, "a"));
    let stored: Vec<_> = material.tiles.iter().map(|tile| tile.unpack().unwrap()).collect();
    assert!(stored.iter().any(|tile| !tile.strips.is_empty()) && surface.entrances().is_some());
    assert!(surface.mesh().into_iter().filter(|tile| tile.bounds().is_some()).eq(stored));
    assert_eq!(blob.count::<Material>(), 1);
    assert!(PackedTile { bounds: [0.0; 4], bytes: &[0, 0, 0, 1, 0, 0, 0, 0] }.unpack().is_err());
}

#[test]
fn paths_count_whatever_their_colour_with_transforms_rules_and_clips() {
    let ring = "M0 0h30v30h-30zM10 10h10v10h-10z";
    let cases = [
        (format!(r#"<path d="{ring}" fill-rule="evenodd"/>"#), ["###..", "#.#..", "###.."]),
        (format!(r#"<path d="{ring}" fill="white" opacity=".2"/>"#), ["###..", "###..", "###.."]),
        (
            r#"<g transform="translate(50) scale(-2 1)"><path d="M0 0h5v20H0"/></g>"#.into(),
            ["....#", "....#", "....."],
        ),
        (
            r#"<circle cx="25" cy="15" r="11"/><rect width="9" height="9" display="none"/>"#.into(),
            ["..#..", ".###.", "..#.."],
        ),
        (
            r#"<clipPath id="c"><rect y="10" width="30" height="99"/></clipPath>
               <rect x="-99" y="-99" width="999" height="119" clip-path="url(#c)"/>"#
                .into(),
            [".....", "###..", "....."],
        ),
    ];
    for (shapes, rows) in cases {
        let project = Project::new();
        let blob =
            project.file("a.svg", svg(&shapes)).config("[[materials]]\nfiles = 'a.svg'\ncell = 10").build();
        assert_eq!(surface_in(&blob, "a").bits(), &drawn(&rows), "{shapes}");
    }
}

#[test]
fn a_line_that_would_vanish_gets_a_warning() {
    let project = Project::new();
    project
        .file("a.svg", svg(r#"<path d="M0 0l40 9" fill="none" stroke="red"/>"#))
        .config("[[materials]]\nfiles = 'a.svg'");
    assert!(project.builder().strict(true).run().unwrap_err().to_string().contains("Stroke to Path"));
}

#[test]
fn textures_are_whole_shared_and_no_masks_and_levels_are_in_layer_order() {
    let project = Project::new();
    let dot = mask(&drawn(&["#"]));
    project.png("t/a.png", &dot).png("t/b.png", &dot).png("t/fill.png", &noise(300, 150, 1));
    project.png("t/edge.png", &placed(&solid(32, 2, [9; 4]), 32, 8, [0, 3])).config(
        "[atlas]\npage = 128\n[[materials]]\nfiles = 't/*'\nfill = 't/fill.png'
         [[materials]]\nfiles = 't/a.png'\nborder = 't/edge.png'\nborder_width = 4\nlayer = 1",
    );
    let blob = project.build();
    assert_eq!(blob.require::<Level>("t").unwrap().materials, ["t/b", "t/a"]);
    let [a, b] = ["t/a", "t/b"].map(|name| blob.require::<Material>(name).unwrap());
    assert_eq!(
        (a.fill, a.fill.size, a.border.unwrap().size, b.border),
        (b.fill, [300.0, 150.0], [16.0, 4.0], None)
    );
    assert_eq!(blob.count::<Sprite>(), 2);
    assert!(
        blob.iter::<Sprite>().flat_map(|sprite| sprite.unwrap().tiers).all(|tier| tier.pieces.len() == 1)
    );

    project.png("t/edge.png", &solid(8, 8, [9; 4])).png("t/b.entrances.png", &dot).rebuild_equals_clean();
    assert_eq!(project.blob().require::<Material>("t/a").unwrap().border.unwrap().size, [4.0, 4.0]);
    assert!(surface_in(&project.blob(), "t/b").entrances().is_some());
}

#[test]
fn every_fault_of_the_rules_and_sources_is_named() {
    let project = Project::new();
    project
        .png("a.png", &solid(4, 4, [255; 4]))
        .png("a.entrances.png", &solid(5, 4, [255; 4]))
        .file("notes.txt", "");
    project
        .file("huge.svg", svg("").replace("50", "900000"))
        .file("odd.svg", svg("").replace("width", "data-cell='0' width"));
    project.config(
        "[[materials]]\nfiles = ['a.png', '*.svg']\njiter = 1\nfill = 'gone.png'
         [[materials]]\nfiles = 'notes.txt'\njitter = 0.9\nborder = true\n[[materials]]\nfiles = 'b.png'",
    );
    let faults = project.faults();
    let wanted =
        ["`jitter`?", "gone.png", "from 0 to 0.5", "`false`", "matches nothing", "`b.png` matches no file"];
    for words in wanted.into_iter().chain(["4 by 4 pixels", "larger `cell`", "`data-cell` cannot be `0`"]) {
        assert!(faults.contains(words), "{words} is not in {faults}");
    }
}

#[test]
fn entrances_are_found_whatever_their_extension_and_orphans_get_a_warning() {
    let (project, dot) = (Project::new(), mask(&drawn(&["#"])));
    project.png("t/a.png", &dot).png("t/a.Entrances.PNG", &dot).png("ui/door.entrances.png", &dot);
    project.config("[[materials]]\nfiles = 't/*'").builder().strict(true).run().unwrap();
    assert!(surface_in(&project.blob(), "t/a").entrances().is_some());

    let warning =
        project.png("t/x.entrances.png", &dot).builder().strict(true).run().unwrap_err().to_string();
    assert!(warning.contains("t/x.entrances.png") && warning.contains("are not used"), "{warning}");
    let blob = project.build();
    let is_sprite = |name| blob.find::<Sprite>(name).unwrap().is_some();
    assert_eq!(["t/a.Entrances", "t/x.entrances", "ui/door.entrances"].map(is_sprite), [false, false, true]);
}
