//! How layers are cut.

use deckle_runtime::Sprite;
use deckle_tests::pictures::{max_difference, noise, placed, solid};

use crate::{map, project, svg};

#[test]
fn a_bitmap_comes_back_exactly_from_its_tiles() {
    let (project, land) = (project(""), noise(385, 257, 1));
    let blob = project.png("land.png", &land).build();
    assert!(project.picture("world#land", 0) == land);
    let sprite: Sprite = blob.require("world#land").unwrap();
    let shape: Vec<_> = sprite.tiers.iter().map(|tier| (tier.size, tier.pieces.len())).collect();
    assert_eq!(shape, [([385, 257], 12), ([193, 129], 4), ([97, 65], 1)]);
    assert!(sprite.stand_in.is_some());
}

#[test]
fn a_layer_costs_only_the_tiles_that_show_something() {
    let project = project("layers = ['land.png', 'pond.png']");
    let blob = project.png("pond.png", &placed(&noise(20, 20, 1), 1024, 1024, [700, 300])).build();
    let offsets: Vec<_> =
        blob.require::<Sprite>("world#pond").unwrap().tiers[0].pieces.iter().map(|it| it.offset).collect();
    assert_eq!(offsets, [[0, 0], [639, 255]]);
}

/// Large enough to be drawn in blocks, with every kind of node lying across their edges.
#[test]
fn a_drawing_that_is_drawn_in_blocks_equals_one_drawn_whole() {
    let shapes = r##"<linearGradient id="g"><stop stop-color="red"/><stop offset="1" stop-color="blue"/></linearGradient>
        <clipPath id="c"><circle cx="1024" cy="500" r="60"/></clipPath>
        <rect x="900" y="960" width="300" height="120" fill="url(#g)"/>
        <g transform="rotate(30 2048 1024)"><g transform="translate(2000 1000) scale(2)"><rect width="40" height="30"/></g></g>
        <path d="M10 1030H2100M10 1030" stroke="green" stroke-width="20"/>
        <path d="M1030 20V300" stroke="teal" stroke-opacity=".5" stroke-width="20" stroke-dasharray="30 10"/>
        <g opacity=".5" transform="translate(0 10)"><rect x="950" y="440" width="200" height="200" clip-path="url(#c)"/></g>
        <text x="960" y="1200" font-size="60">Seams</text>"##;
    let blurred = r#"<filter id="f"><feGaussianBlur stdDeviation="4"/></filter><rect x="980" y="480" width="90" height="70" filter="url(#f)"/>"#;
    for body in [shapes, blurred] {
        let project = project("layers = ['big.svg']\n[[sprites]]\nfiles = 'big.svg'");
        project.file("big.svg", svg([2150, 2000], body)).build();
        let [whole, tiled] =
            ["big", "world#big"].map(|name| deckle_tests::pictures::visible(&project.picture(name, 0)));
        // The rasteriser may put an edge a quarter of a pixel aside when it has to cut a shape off.
        let differing = whole.pixels().zip(tiled.pixels()).filter(|(a, b)| a != b);
        let worst: Vec<_> = differing.map(|(a, b)| a[3].abs_diff(b[3])).filter(|&by| by > 2).collect();
        assert!(worst.len() < 200 && worst.iter().all(|&by| by <= 64), "{worst:?}");
        assert!(tiled.pixels().filter(|pixel| pixel[3] > 0).count() > 5000);
    }
}

#[test]
fn density_adds_tiers_and_scale_sets_the_size_on_the_map() {
    let project = project(
        "density = 2\nlayers = [{ file = 'land.png', scale = 0.5 }, { file = 'isle.svg', at = [90, 10] }]",
    );
    project.file("isle.svg", svg([140, 20], r#"<rect width="140" height="20"/>"#));
    assert_eq!(map(&project).size, [230, 50]);
    let blob = project.blob();
    let sizes = |name| blob.require::<Sprite>(name).map(|it| (it.size, it.tiers[0].size)).unwrap();
    assert_eq!([sizes("world#land"), sizes("world#isle")], [([100, 50], [200, 100]), ([140, 20], [280, 40])]);
}

#[test]
fn frames_go_by_their_numbers() {
    let project = project("layers = [{ file = 'sea_*.png', fps = 2 }]");
    for number in [1, 2, 10] {
        project.png(&format!("sea_{number}.png"), &solid(8, 8, [number, 0, 0, 255]));
    }
    let frames = &map(&project).layers[0].picture.frames;
    let shown = [0.0, 0.5, 1.2, 1.5].map(|seconds| frames.at(seconds).unwrap());
    assert_eq!(shown, ["world#sea_1", "world#sea_2", "world#sea_10", "world#sea_1"]);
}

#[test]
fn tiles_fit_a_small_page_and_can_be_bc7() {
    let (project, land) =
        (project("compression = 'bc7'\n[atlas]\npage = 64"), solid(200, 100, [90, 160, 70, 255]));
    assert_eq!(map(&project).layers[0].picture.tile, 32);
    assert!(max_difference(&project.picture("world#land", 0), &land) <= 2);
    assert_eq!(project.rebuild_equals_clean().reused, 2);
}

#[test]
fn tuning_draws_no_layer_again_and_a_new_layer_resizes_the_map() {
    let project = project("");
    project.build();
    project
        .config("[[maps]]\nname = 'world'\nlayers = ['land.png']\nspread = 0.2\nmist = { color = 'white' }");
    assert_eq!(project.rebuild_equals_clean().reused, 1);
    project.png("land.png", &noise(300, 40, 1)).rebuild_equals_clean();
    assert_eq!((map(&project).size, map(&project).perspective.spread), ([300, 40], 0.2));
}
