//! Collision, and where things stand.

use deckle_tests::pictures::{placed, solid};

use crate::{map, project, svg};

#[test]
fn a_mask_blocks_where_it_is_opaque_or_else_where_it_is_dark() {
    let mut on_white = solid(20, 10, [255; 4]);
    image::imageops::replace(&mut on_white, &solid(5, 10, [20, 20, 60, 255]), 10, 0);
    let mut with_stray = on_white.clone();
    with_stray[(19, 0)].0 = [0; 4];
    for mask in [on_white, with_stray, placed(&solid(5, 10, [255; 4]), 20, 10, [10, 0])] {
        let project = project("collision = 'walls.png'");
        let map = map(project.png("walls.png", &mask));
        let blocked = [-0.1, 0.0, 99.9, 100.0, 149.9, 150.0, 200.0].map(|x| map.is_blocked([x, 50.0]));
        assert_eq!(blocked, [true, false, false, true, true, false, true]);
        assert_eq!(map.start, [50.0, 45.0], "the middle is blocked, so the start is the nearest open ground");
    }
}

#[test]
fn a_walker_stops_at_a_thin_wall_and_slides_along_a_slanted_one() {
    let project = project("collision = 'walls.svg'");
    let walls = r#"<rect x="60" width="1" height="100"/><path d="M120 0h80v80z"/>"#;
    let map = map(project.file("walls.svg", svg([200, 100], walls)));
    let [x, y] = map.walk([10.0, 50.0], [150.0, 0.0]);
    assert!((58.5..60.0).contains(&x) && (y - 50.0).abs() < 8.0, "{x}, {y}");
    let [x, y] = map.walk([130.0, 20.0], [60.0, 0.0]);
    assert!(x > 155.0 && y > 35.0 && !map.is_blocked([x, y]), "{x}, {y}");
    assert_eq!(map.walk([80.0, 50.0], [3.0, -4.0]).map(f32::round), [83.0, 46.0]);
    assert_eq!(map.walk([80.0, 50.0], [0.0; 2]), [80.0, 50.0]);
}

#[test]
fn landmarks_stand_at_points_or_at_shapes_from_far_to_near() {
    let project = project(
        "start = 'places.svg#home'\nlandmarks = [
          { name = 'Keep', link = 'deck', sprite = 'keep.png', at = [5, 70], scale = 0.5 },
          { sprite = 'keep', at = [[1, 90], [2, 3]] },
          { sprite = 'flag_*', fps = 3, at = 'places.svg#flags' }]",
    );
    let places = r#"<g id="flags" transform="translate(10 0)"><circle cx="5" cy="10" r="2"/><rect y="20" width="4" height="4"/></g>
        <circle id="home" cx="30" cy="40" r="1"/>"#;
    project.file("places.svg", svg([100, 50], places));
    for name in ["keep.png", "flag_1.png", "flag_2.png"] {
        project.png(name, &solid(4, 4, [255; 4]));
    }
    let map = map(&project);
    let places: Vec<_> = map.landmarks.iter().map(|it| (it.at, it.frames.sprites.join("+"))).collect();
    let expected = [
        ([2, 3], "keep"),
        ([30, 20], "flag_1+flag_2"),
        ([24, 44], "flag_1+flag_2"),
        ([5, 70], "keep"),
        ([1, 90], "keep"),
    ];
    assert_eq!(places, expected.map(|(at, names)| (at.map(|n| n as f32), names.to_owned())));
    assert_eq!((&*map.landmarks[3].name, &*map.landmarks[3].link, map.start), ("Keep", "deck", [60.0, 80.0]));
}

#[test]
fn a_mask_that_is_in_doubt_or_blocks_nothing_gets_a_warning() {
    let mut with_margin = placed(&solid(15, 10, [255; 4]), 20, 10, [0, 0]);
    image::imageops::replace(&mut with_margin, &solid(5, 10, [0, 0, 0, 255]), 0, 0);
    let mut with_stray = solid(20, 10, [255; 4]);
    with_stray[(0, 0)].0 = [0; 4];
    for (mask, words) in [
        (with_margin, "its white blocks too"),
        (with_stray, "nearly the whole map"),
        (solid(20, 10, [255; 4]), "blocks nothing"),
        (solid(20, 10, [0, 0, 0, 100]), "blocks nothing"),
    ] {
        let project = project("collision = 'walls.png'");
        let warning = project.png("walls.png", &mask).builder().strict(true).run().unwrap_err().to_string();
        assert!(warning.contains(words) && warning.contains("walls.png"), "{warning}");
    }
}

#[test]
fn a_mask_is_read_alike_whatever_the_atlas_says() {
    let project = project("collision = 'walls.svg'");
    let mut stairs = placed(&solid(1, 1, [255; 4]), 4, 2, [0, 0]);
    stairs[(1, 1)].0 = [255; 4];
    project.png("stairs.png", &stairs);
    let link = r#"<image href="stairs.png" width="200" height="100"/>"#;
    let smooth = map(project.file("walls.svg", svg([200, 100], link))).collision.unwrap().rows;
    let rules = std::fs::read_to_string(project.dir().join("deckle.toml")).unwrap();
    project.config(&format!("[atlas]\nfilter = 'nearest'\n{rules}")).rebuild_equals_clean();
    assert!(map(&project).collision.unwrap().rows == smooth);
}

#[test]
fn layers_may_be_of_any_format_and_an_export_wins_over_its_source() {
    let project = project("layers = ['sea_*']");
    let sea = |format| deckle_tests::pictures::encode(solid(30, 20, [0, 0, 255, 255]), format);
    project.file("sea_1.tga", sea(image::ImageFormat::Tga)).file("sea_2.gif", sea(image::ImageFormat::Gif));
    let map = map(project.file("sea_2.png", sea(image::ImageFormat::Png)));
    assert_eq!(map.layers[0].picture.frames.sprites, ["world#sea_1", "world#sea_2"]);
    assert_eq!((map.size, map.start), ([30, 20], [15.0, 10.0]));
}
