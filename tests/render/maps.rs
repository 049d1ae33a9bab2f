//! Maps: the classic mode against a plain loop, the smooth one against it, and their streaming.

use deckle_runtime::map::{Map, Mode, View};
use deckle_runtime::render::{Draw, Options, Renderer, SpriteId};
use deckle_tests::Project;
use deckle_tests::gpu::{Gpu, OPTIONS};
use deckle_tests::pictures::{max_difference, noise, placed, psnr, solid};
use image::{Rgba, RgbaImage};

use crate::support::*;

const VIEW: [u32; 2] = [416, 256];
const BLACK: [u8; 4] = [0, 0, 0, 255];

fn world(keys: &str, files: &[(&str, RgbaImage)]) -> (Renderer, Map) {
    let blob = compile(&format!("[[maps]]\nname = 'world'\n{keys}"), files);
    (Gpu::shared().renderer(&blob), blob.require("world").unwrap())
}

fn view(map: &Map, mode: Mode, [width, height]: [u32; 2], camera: [f32; 2]) -> View<'_> {
    View::new(map, mode, [0.0, 0.0, width as f32, height as f32], camera)
}

fn picture(renderer: &mut Renderer, view: View<'_>, seconds: f64) -> RgbaImage {
    let [_, _, width, height] = view.window();
    shot(renderer, [width as u32, height as u32], |renderer| renderer.draw_map(&view, seconds).unwrap())
}

/// The classic look with the default settings, from its formulas alone.
fn scanlines(land: &RgbaImage, [camera_x, camera_y]: [i64; 2], moving: bool) -> RgbaImage {
    let sum = |last: u32| (0..=last).map(|j| 0.542 + (2.34 - 0.542) * f64::from(j) / 256.0).sum::<f64>();
    let offsets: Vec<i64> = (0..256).map(|row| (sum(128) - sum(255 - row)).round() as i64).collect();
    RgbaImage::from_fn(416, 256, |column, row| {
        let x_scale = 1.0 + 0.405 - 2.0 * 0.405 * f64::from(256 - row) / 256.0;
        let stride = (65_536.0 / x_scale).round() / 65_536.0;
        let x = camera_x + ((f64::from(column) + 0.5 - 208.0) * stride).floor() as i64;
        let y = camera_y + offsets[row as usize] + i64::from(moving && camera_y % 3 == 0 && row % 2 == 0);
        let inside = u32::try_from(x).ok().zip(u32::try_from(y).ok());
        inside.and_then(|(x, y)| land.get_pixel_checked(x, y).copied()).unwrap_or(Rgba(BLACK))
    })
}

#[test]
fn classic_is_exactly_the_plain_loop() {
    let land = noise(900, 700, 1);
    let (mut renderer, map) = world("layers = ['land.png']", &[("land", land.clone())]);
    let cases =
        [([450, 399], false), ([450, 399], true), ([451, 400], true), ([-20, 30], true), ([880, 690], false)];
    for (camera, moving) in cases {
        let view = view(&map, Mode::Classic, VIEW, camera.map(|n| n as f32 + 0.7)).moving_vertically(moving);
        assert!(
            picture(&mut renderer, view, 0.0) == scanlines(&land, camera, moving),
            "{camera:?}, {moving}"
        );
    }
    assert!(scanlines(&land, [450, 399], false) != scanlines(&land, [450, 399], true));

    // In a larger window it is doubled in the middle, and picking names the pixel that shows.
    let view = view(&map, Mode::Classic, [900, 600], [450.0, 399.0]).moving_vertically(true);
    let small = scanlines(&land, [450, 399], true);
    for (x, y, pixel) in picture(&mut renderer, view, 0.0).enumerate_pixels().step_by(7) {
        let expected = small.get_pixel_checked(x.wrapping_sub(34) / 2, y.wrapping_sub(44) / 2);
        let picked = view.to_map([x as f32 + 0.5, y as f32 + 0.5]).map(|[x, y]| &land[(x as u32, y as u32)]);
        assert_eq!((pixel, picked), (expected.unwrap_or(&Rgba(BLACK)), expected), "{x}, {y}");
    }
}

/// Noise shows any texel that is wrong, at the edge of a tile or elsewhere.
#[test]
fn smooth_is_close_to_the_mean_under_each_pixel_with_no_seams() {
    let land = noise(1000, 600, 2);
    let (mut renderer, map) = world("layers = ['land.png']", &[("land", land.clone())]);
    for size in [VIEW, [500, 390]] {
        let view = view(&map, Mode::Smooth, size, [500.3, 380.6]);
        let expected = RgbaImage::from_fn(size[0], size[1], |x, y| {
            let (projection, y) = (view.projection(), f64::from(y) + 0.5);
            let (middle, extent) = (
                projection.to_map([f64::from(x) + 0.5, y]),
                [1.0 / projection.scale_at(y), projection.step_at(y)],
            );
            let [across, down] = [0, 1].map(|axis| {
                let side = extent[axis].max(1.0);
                let (low, high) = (middle[axis] - side / 2.0, middle[axis] + side / 2.0);
                (low as u32..=high as u32)
                    .map(move |at| (at, (high.min(f64::from(at + 1)) - low.max(at.into())) / side))
            });
            let mut sum = [0.0; 4];
            for ((x, wide), (y, high)) in across.flat_map(|column| down.clone().map(move |row| (column, row)))
            {
                sum = std::array::from_fn(|channel| {
                    sum[channel] + f64::from(land[(x, y)][channel]) * wide * high
                });
            }
            Rgba(sum.map(|level| level.round() as u8))
        });
        let drawn = picture(&mut renderer, view, 0.0);
        // Near by it is the mean itself. Far off a few samples stand for it, at the edge of a tile as elsewhere.
        let rows =
            |picture: &RgbaImage, from| image::imageops::crop_imm(picture, 0, from, size[0], 40).to_image();
        assert!(max_difference(&rows(&drawn, size[1] - 40), &rows(&expected, size[1] - 40)) <= 2, "{size:?}");
        let far = psnr(&rows(&drawn, 0), &rows(&expected, 0));
        assert!(
            far > 28.0 && max_difference(&drawn, &expected) < 64,
            "{far} dB, {}",
            max_difference(&drawn, &expected)
        );
    }
}

/// The mean change from frame to frame, as the camera walks up, in the ink of small round dots (as a
/// share of it) and in their place (in pixels). The change that the perspective calls for is taken out.
fn shimmer(renderer: &mut Renderer, map: &Map, mode: Mode, dots: &[[f32; 2]]) -> [f64; 2] {
    let mut frames: Vec<Vec<[f64; 2]>> = Vec::new();
    for frame in 0..24 {
        let camera = [400.0, 400.0 - frame as f32];
        let shown = picture(renderer, view(map, mode, VIEW, camera).moving_vertically(true), 0.0);
        let ideal = *view(map, Mode::Smooth, VIEW, camera).projection();
        let measure = |dot: &[f32; 2]| {
            let [x, y] = ideal.to_screen(dot.map(f64::from));
            let near = (-6..=6).flat_map(|down| {
                (-7..=7).map(move |across| ((x as i32 + across) as u32, (y as i32 + down) as u32))
            });
            let (ink, moment) = near.fold((0.0, 0.0), |(ink, moment), at| {
                let level = f64::from(shown[at][0]) / 255.0;
                (ink + level, moment + level * (f64::from(at.1) + 0.5))
            });
            [ink / (ideal.scale_at(y) / ideal.step_at(y) * std::f64::consts::PI * 6.25), moment / ink - y]
        };
        frames.push(dots.iter().map(measure).collect());
    }
    let pairs = || frames.windows(2).flat_map(|pair| pair[0].iter().zip(&pair[1]));
    [0, 1].map(|at| {
        pairs().map(|(before, after)| (after[at] - before[at]).abs()).sum::<f64>() / pairs().count() as f64
    })
}

#[test]
fn small_round_shapes_shimmer_in_classic_and_not_in_smooth() {
    let dots: Vec<[f32; 2]> =
        (0..45).map(|n| [302.0 + (n % 5) as f32 * 41.0, 190.0 + (n / 5) as f32 * 33.0]).collect();
    let circles: String =
        dots.iter().map(|[x, y]| format!(r#"<circle cx="{x}" cy="{y}" r="2.5" fill="white"/>"#)).collect();
    let project = Project::new();
    project.file(
        "land.svg",
        format!(r#"<svg xmlns="http://www.w3.org/2000/svg" width="800" height="600">{circles}</svg>"#),
    );
    let blob = project.config("[[maps]]\nname = 'world'\nlayers = ['land.svg']").build();
    let (mut renderer, map) = (Gpu::shared().renderer(&blob), blob.require("world").unwrap());
    let [classic, smooth] =
        [Mode::Classic, Mode::Smooth].map(|mode| shimmer(&mut renderer, &map, mode, &dots));
    println!("change in ink and in place from frame to frame: classic {classic:.4?}, smooth {smooth:.4?}");
    assert!(classic[0] > 0.05 && classic[1] > 0.1, "{classic:?}");
    assert!(smooth[0] < classic[0] / 10.0 && smooth[1] < classic[1] / 5.0, "{smooth:?} against {classic:?}");
}

#[test]
fn flat_is_the_picture_itself_and_the_camera_moves_by_fractions() {
    let land = noise(600, 400, 3);
    let (mut renderer, map) = world("layers = ['land.png']", &[("land", land.clone())]);
    let mut at = |x: f32| picture(&mut renderer, view(&map, Mode::Flat, VIEW, [x, 200.0]), 0.0);
    assert!(at(300.0) == image::imageops::crop_imm(&land, 92, 72, 416, 256).to_image());
    let between = RgbaImage::from_fn(416, 256, |x, y| {
        Rgba(std::array::from_fn(|channel| {
            land[(x + 92, y + 72)][channel].midpoint(land[(x + 93, y + 72)][channel])
        }))
    });
    assert!(max_difference(&at(300.5), &between) <= 1);
}

#[test]
fn layers_that_meet_show_no_seam_and_their_outer_edge_is_smooth() {
    let layers = "layers = ['land.png', { file = 'land.png', at = [150, 0] }, { file = 'land.png', at = [0, 150] }, { file = 'land.png', at = [150, 150] }]";
    let (mut renderer, map) = world(layers, &[("land", solid(150, 150, [255; 4]))]);
    for mode in [Mode::Smooth, Mode::Flat] {
        let view = view(&map, mode, [500, 390], [131.3, 160.6]);
        let (shown, mut soft) = (picture(&mut renderer, view, 0.0), 0);
        for (x, y, pixel) in shown.enumerate_pixels() {
            let inside = view
                .to_map([x as f32 + 0.5, y as f32 + 0.5])
                .unwrap()
                .iter()
                .all(|at| (0.1..299.9).contains(at));
            assert!(!inside || pixel.0 == [255; 4], "{mode:?}: {pixel:?} at {x}, {y}");
            soft += u32::from((1..255).contains(&pixel[0]));
        }
        assert!(mode == Mode::Flat || soft > 300, "{soft}");
    }
}

#[test]
fn layers_scroll_repeat_and_take_their_frames_in_turn() {
    let sea = noise(150, 40, 4);
    let layers = "layers = [{ file = 'sea.png', scroll = [10, -5] }, { file = 'fish_*.png', fps = 2, at = [200, 120] }]";
    let files = [
        ("sea", sea.clone()),
        ("fish_1", solid(9, 9, RED)),
        ("fish_2", placed(&solid(3, 3, BLUE), 9, 9, [3, 3])),
    ];
    let (mut renderer, map) = world(layers, &files);
    for (seconds, fish) in [(0.0, RED), (2.6, BLUE), (1e6, RED)] {
        let mut expected = RgbaImage::from_fn(416, 256, |x, y| {
            let [x, y] = [f64::from(x) - seconds * 10.0, f64::from(y) + seconds * 5.0];
            sea[(x.round().rem_euclid(150.0) as u32, y.round().rem_euclid(40.0) as u32)]
        });
        let (side, at) = if fish == RED { (9, 0) } else { (3, 3) };
        image::imageops::replace(&mut expected, &solid(side, side, fish), 200 + at, 120 + at);
        assert!(
            picture(&mut renderer, view(&map, Mode::Flat, VIEW, [208.0, 128.0]), seconds) == expected,
            "{seconds}"
        );
    }
}

#[test]
fn mist_blends_four_ways_and_fades_and_the_letterbox_stays_black() {
    let files = [("land", solid(8, 8, [100, 100, 100, 255])), ("veil", solid(4, 4, [200, 50, 0, 255]))];
    let keys = "size = [8, 8]\nlayers = [{ file = 'land.png', repeat = true }]\nletterbox = [6, 20]";
    for (blend, expected) in [
        ("normal", [150, 75, 50]),
        ("add", [200, 125, 100]),
        ("multiply", [89, 60, 50]),
        ("screen", [161, 115, 100]),
    ] {
        let (mut renderer, map) = world(
            &format!("{keys}\nmist = {{ file = 'veil.png', opacity = 0.5, blend = '{blend}' }}"),
            &files,
        );
        let [red, green, blue] = expected;
        let mut boxed = solid(416, 256, BLACK);
        image::imageops::replace(&mut boxed, &solid(404, 216, [red, green, blue, 255]), 6, 20);
        for mode in [Mode::Smooth, Mode::Classic] {
            assert!(
                max_difference(&picture(&mut renderer, view(&map, mode, VIEW, [4.0; 2]), 0.0), &boxed) <= 1,
                "{blend}"
            );
        }
    }
    let (mut renderer, map) = world(&format!("{keys}\nmist = {{ color = 'white' }}"), &files);
    let hazy = picture(&mut renderer, view(&map, Mode::Smooth, VIEW, [4.0; 2]), 0.0);
    let levels = [19, 20, 74, 128, 200].map(|y| hazy[(200, y)][0]);
    assert!(
        levels.iter().zip([0, 254, 138, 100, 100]).all(|(level, expected)| level.abs_diff(expected) <= 1),
        "{levels:?}"
    );
}

#[test]
fn what_stands_is_sorted_and_scaled_by_row_within_four_draw_calls() {
    let keys = "layers = ['land.png', 'land.png', 'land.png']\nmist = { opacity = 0.1, reach = 0.02, blend = 'screen' }\nletterbox = 2
        landmarks = [{ sprite = 'near', at = [300, 305] }, { sprite = 'far', at = [[300, 295], [300, 130]] }]";
    let files =
        [("land", solid(600, 400, BLACK)), ("near", solid(40, 10, RED)), ("far", solid(40, 40, BLUE))];
    let (mut renderer, map) = world(keys, &files);
    let view = view(&map, Mode::Smooth, VIEW, [300.0, 300.0]);
    let mut order = Vec::new();
    let shown = shot(&mut renderer, VIEW, |renderer| {
        let stand = |renderer: &mut Renderer, index, spot: deckle_runtime::map::Spot| {
            renderer.draw(SpriteId::WHITE, Draw::at(spot.position).pivot([0.5, 1.0]).size([6.0, 20.0]));
            order.push(index);
            Ok(())
        };
        let places = [[300.0, 300.0], [100.0, 200.0], [0.0, -f32::NAN], [f32::NAN; 2]];
        renderer.draw_map_with(&view, 0.0, &places, stand).unwrap();
    });
    assert_eq!((order, renderer.stats().draw_calls), (vec![1, 0], 3));
    assert_eq!([95, 112, 125].map(|y| shown[(208, y)].0), [BLUE, [255; 4], RED]);
    let far = renderer.landmark_bounds(&view, &map.landmarks[0], 0.0).unwrap();
    let width = (0..416).filter(|&x| shown[(x, far.max[1] as u32 - 3)].0 == BLUE).count();
    assert!(width == 28 && (far.size()[0] - 27.9).abs() < 0.5, "{width}, {far:?}");
}

/// Every tile differs, and one colour stands for the whole at each place.
fn wide_land([width, height]: [u32; 2]) -> RgbaImage {
    RgbaImage::from_fn(width, height, |x, y| Rgba([(x / 12) as u8, (y / 4) as u8, 90, 255]))
}

#[test]
fn a_walk_holds_only_the_tiles_near_by_and_leaving_frees_them() {
    let (mut renderer, map) = world("layers = ['land.png']", &[("land", wide_land([3000, 700]))]);
    let at = |x: usize| {
        let view = view(&map, Mode::Smooth, VIEW, [x as f32, 400.0]);
        move |renderer: &mut Renderer| renderer.draw_map(&view, 0.0).unwrap()
    };
    let first = frame(&mut renderer, VIEW, at(0));
    assert!(first.blank == 0 && first.waiting > 0, "the stand-in shows at once: {first:?}");
    for x in (0..3000).step_by(4) {
        // Given the time that a frame would give it, the background has each tile ready before it shows.
        let stats = frame(&mut renderer, VIEW, at(x));
        assert!((x == 0 || stats.is_sharp()) && stats.gpu_bytes < 8 * MIB, "{x}: {stats:?}");
        until(|| renderer.progress().is_done() || frame(&mut renderer, VIEW, at(x)).blank > 0);
    }
    renderer.release_map(&map);
    assert_eq!(renderer.gpu_bytes(), 0);

    settle(&mut renderer, VIEW, at(500));
    assert!(renderer.gpu_bytes() > 0);
    assert_eq!((0..40).map(|_| frame(&mut renderer, VIEW, |_| {}).gpu_bytes).min(), Some(0));
}

#[test]
fn a_tight_budget_lowers_the_tier_and_leaves_no_hole() {
    let blob =
        compile("[[maps]]\nname = 'world'\nlayers = ['land.png']", &[("land", wide_land([1001, 707]))]);
    let map: Map = blob.require("world").unwrap();
    let view = view(&map, Mode::Smooth, VIEW, [500.0, 400.0]);
    let mut tight = Gpu::shared().renderer_with(&blob, Options { budget: MIB, ..OPTIONS });
    let lowered = picture(&mut tight, view, 0.0);
    assert!(tight.stats().lowered > 0 && tight.stats().blank == 0 && tight.gpu_bytes() <= MIB);
    assert!(max_difference(&lowered, &picture(&mut Gpu::shared().renderer(&blob), view, 0.0)) <= 2);
}
