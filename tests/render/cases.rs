//! The faults that atlases are known for: bleeding, halos, seams, and trimming that moves art.

use deckle_runtime::render::{Affine, Bounds, Draw, Paint, Vertex};
use deckle_runtime::{Filter, Sequence};
use deckle_tests::Project;
use deckle_tests::gpu::{Gpu, premultiplied};
use deckle_tests::pictures::{max_difference, noise, placed, solid};
use fastrand::Rng;
use image::{Rgba, RgbaImage, imageops};

use crate::support::*;

const UNTRIMMED: &str = "[[sprites]]\nfiles = 'whole*'\ntrim = false\n";

#[test]
fn neighbours_do_not_bleed_and_copies_show_no_seam() {
    for padding in [0, 2] {
        let files = [("a", solid(8, 8, GREEN)), ("red", solid(8, 8, RED)), ("z", solid(8, 9, GREEN))];
        let mut renderer = renderer(&format!("[atlas]\npadding = {padding}"), &files);
        for scale in [3.3, 3.0, 0.5, 0.25, 0.125] {
            let picture = shot(&mut renderer, [64, 32], |renderer| {
                put(renderer, "red", corner(2.5, 2.5).scale(scale));
                put(renderer, "red", corner(2.5 + 8.0 * scale, 2.5).scale(scale));
            });
            assert!(picture.pixels().all(|pixel| pixel.0 == RED || pixel.0 == [0; 4]), "at {scale}");
            let row: Vec<u32> = (0..64).filter(|&x| picture[(x, 2)].0 == RED).collect();
            assert_eq!(row, (2..2 + (16.0 * scale).ceil() as u32).collect::<Vec<_>>(), "at {scale}");
        }
    }
}

#[test]
fn a_region_takes_in_nothing_around_it_at_any_scale() {
    let mut art = solid(64, 64, GREEN);
    imageops::replace(&mut art, &solid(21, 19, RED), 13, 27);
    let mut renderer = renderer("", &[("art", art)]);
    for scale in [3.3, 0.7, 0.3, 0.11, 0.06] {
        let picture = shot(&mut renderer, [80; 2], |renderer| {
            let (art, matrix) =
                (renderer.sprite("art").unwrap(), Affine::new([scale, 0.0, 0.0, scale, 2.3, 2.4]));
            renderer.draw_region(art, Bounds::new([13.0, 27.0], [21.0, 19.0]), matrix, Paint::PLAIN);
        });
        assert!(picture[(2, 2)].0 == RED && picture.pixels().all(|pixel| pixel[1] == 0), "at {scale}");
    }
}

#[test]
fn a_thin_line_keeps_its_weight_at_any_scale_with_no_settings() {
    let art = RgbaImage::from_fn(34 * 61, 32, |x, _| Rgba([255, 255, 255, 255 * u8::from(x % 61 == 30)]));
    for keys in ["", "stream = true", "compression = 'bc7'"] {
        let mut renderer = renderer(&format!("[[sprites]]\nfiles = '*'\n{keys}"), &[("lines", art.clone())]);
        for (across, down) in [0.9, 0.52, 0.4, 0.26, 0.13, 0.07, 0.0625]
            .into_iter()
            .flat_map(|scale| [(scale, scale), (scale, 1.0)])
        {
            let draw = corner(0.3, 0.0).scale_xy([across, down]);
            let picture = shot(&mut renderer, [1880, 1], |renderer| put(renderer, "lines", draw));
            for line in 0..34 {
                let [from, to] =
                    [line, line + 1].map(|line| (line as f32 * 61.0 * across + 0.3).round() as u32);
                let weight = (from..to).map(|x| f32::from(picture[(x, 0)][3])).sum::<f32>() / 255.0 / across;
                assert!(
                    (0.7..1.3).contains(&weight),
                    "line {line} at {across} by {down} with `{keys}`: {weight}"
                );
            }
        }
    }
}

#[test]
fn colour_under_clear_pixels_leaves_no_halo() {
    let disc = |under: [u8; 4]| {
        let inside = |x: u32, y: u32| (x as f32 - 15.5).hypot(y as f32 - 15.5) < 12.0;
        RgbaImage::from_fn(32, 32, |x, y| Rgba(if inside(x, y) { [255; 4] } else { under }))
    };
    let mut renderer = renderer("", &[("black", disc([0; 4])), ("magenta", disc([255, 0, 255, 0]))]);
    for (name, scale) in [("black", 0.6), ("black", 2.5), ("magenta", 0.6), ("magenta", 2.5)] {
        let draw = |renderer: &mut _| put(renderer, name, Draw::at([48.3, 48.0]).scale(scale));
        let picture = Gpu::shared().shot(&mut renderer, [96, 96], wgpu::Color::WHITE, draw);
        assert!(max_difference(&picture, &solid(96, 96, [255; 4])) <= 1);
        assert_eq!(shot(&mut renderer, [96, 96], draw)[(48, 48)].0, [255; 4]);
    }
}

#[test]
fn alpha_is_applied_once() {
    let project = Project::new();
    for (name, level) in [("white", 255), ("black", 0)] {
        let rect = format!(r#"<rect width="4" height="4" fill="{name}" opacity="0.502"/>"#);
        let svg = format!(r#"<svg xmlns="http://www.w3.org/2000/svg" width="4" height="4">{rect}</svg>"#);
        project.file(&format!("svg/{name}.svg"), svg);
        project.png(&format!("png/{name}.png"), &solid(4, 4, [level, level, level, 128]));
    }
    let mut renderer = Gpu::shared().renderer(&project.build());
    for kind in ["png", "svg"] {
        for (name, under, level) in [("white", wgpu::Color::BLACK, 128), ("black", wgpu::Color::WHITE, 127)] {
            let draw = |renderer: &mut _| put(renderer, &format!("{kind}/{name}"), corner(0.0, 0.0));
            let picture = Gpu::shared().shot(&mut renderer, [4, 4], under, draw);
            assert_eq!(picture, solid(4, 4, [level, level, level, 255]), "{kind}/{name}");
        }
    }
}

#[test]
fn drawing_at_its_own_size_gives_the_source_exactly() {
    let mut rng = Rng::with_seed(1);
    let mut art = RgbaImage::from_fn(301, 67, |_, _| Rgba(rng.u32(..).to_le_bytes()));
    // The outermost pixels are what trimming could eat.
    (0..301).for_each(|x| (art[(x, 0)], art[(x, 66)]) = (Rgba([0, 0, 0, 255]), Rgba([255, 255, 255, 1])));
    let art = placed(&art, 320, 80, [7, 5]);
    for keys in ["", "filter = 'nearest'", "stream = true"] {
        let mut renderer = renderer(&format!("[[sprites]]\nfiles = '*'\n{keys}"), &[("art", art.clone())]);
        let picture = shot(&mut renderer, [320, 80], |renderer| put(renderer, "art", corner(0.0, 0.0)));
        assert!(picture == premultiplied(&art), "with `{keys}`");
    }
}

#[test]
fn trimming_changes_no_pixel() {
    // Clear on all sides; and touching the bottom and the left, where the edges are hard.
    for (block, at) in [(noise(3, 5, 1), [2, 1]), (noise(6, 9, 2), [0, 15])] {
        let art = placed(&block, 16, 24, at);
        let mut renderer = renderer(UNTRIMMED, &[("trimmed", art.clone()), ("whole", art)]);
        let mut both = |name: &str| {
            let mut rng = Rng::with_seed(7);
            shot(&mut renderer, [512, 512], |renderer| {
                for index in 0..256 {
                    let at = [index % 16, index / 16].map(|cell| cell as f32 * 32.0 + 16.0 + rng.f32());
                    let draw = Draw::at(at)
                        .pivot(if index % 2 == 0 { [0.5; 2] } else { [rng.f32(), rng.f32()] })
                        .rotation(if index % 4 == 0 { 0.0 } else { rng.f32() * 7.0 })
                        .scale_xy([0.1 + rng.f32().powi(2) * 3.0, 0.1 + rng.f32().powi(2) * 3.0])
                        .flip(rng.bool(), rng.bool())
                        .filter(if index % 3 == 0 { Filter::Nearest } else { Filter::Linear });
                    put(renderer, name, draw);
                }
            })
        };
        let (trimmed, whole) = (both("trimmed"), both("whole"));
        assert!(whole.pixels().filter(|pixel| pixel[3] > 0).count() > 2000);
        assert_eq!(max_difference(&trimmed, &whole), 0);
    }
}

#[test]
fn trimming_changes_no_pixel_of_a_mesh() {
    let art = placed(&noise(5, 7, 3), 16, 16, [4, 6]);
    let mut renderer = renderer(UNTRIMMED, &[("trimmed", art.clone()), ("whole", art)]);
    let vertices = [
        ([3.0, 2.0], [0.0, 0.0]),
        ([60.0, 9.0], [1.0, 0.0]),
        ([50.0, 61.0], [1.0, 1.0]),
        ([8.0, 44.0], [0.0, 1.0]),
    ];
    let [trimmed, whole] = ["trimmed", "whole"].map(|name| {
        shot(&mut renderer, [64, 64], |renderer| {
            let (sprite, vertices) =
                (renderer.sprite(name).unwrap(), vertices.map(|(position, uv)| Vertex { position, uv }));
            renderer.draw_mesh(sprite, vertices, &[0u16, 1, 2, 0, 2, 3], Affine::IDENTITY, Paint::PLAIN);
        })
    });
    assert!(whole.pixels().any(|pixel| pixel[3] == 255) && trimmed == whole);
}

#[test]
fn nine_slice_keeps_its_corners_with_and_without_trim() {
    let panel = placed(&noise(24, 24, 4), 32, 32, [4, 4]);
    let config = format!("[[sprites]]\nfiles = '*'\nnine_slice = [12, 12, 12, 12]\n{UNTRIMMED}");
    let mut renderer = renderer(&config, &[("trimmed", panel.clone()), ("whole", panel.clone())]);
    let mut stretched =
        |name: &str, draw: Draw| shot(&mut renderer, [100, 60], |renderer| put(renderer, name, draw));
    let upright = Draw::rect([0.0; 2], [100.0, 60.0]);
    for draw in [upright, upright.rotation(0.3).scale(0.83), Draw::rect([3.0; 2], [17.0, 40.0])] {
        assert!(stretched("trimmed", draw) == stretched("whole", draw));
    }

    let picture = stretched("trimmed", upright);
    let crop = |picture: &RgbaImage, x, y| imageops::crop_imm(picture, x, y, 12, 12).to_image();
    for ((x, y), (u, v)) in [((0, 0), (0, 0)), ((88, 0), (20, 0)), ((0, 48), (0, 20)), ((88, 48), (20, 20))] {
        assert!(crop(&picture, x, y) == crop(&panel, u, v));
    }
    let inside = |x, y| (4..96).contains(&x) && (4..56).contains(&y);
    assert!(picture.enumerate_pixels().all(|(x, y, pixel)| pixel[3] == 255 * u8::from(inside(x, y))));
}

#[test]
fn an_empty_frame_keeps_its_size_and_draws_nothing() {
    let blob = compile(
        "",
        &[("walk_1", solid(6, 4, RED)), ("walk_2", solid(6, 4, [0; 4])), ("walk_3", solid(6, 4, BLUE))],
    );
    let mut renderer = Gpu::shared().renderer(&blob);
    let (id, walk) = renderer.find::<Sequence>("walk").unwrap().unwrap();
    let shown = walk.frames.into_iter().map(|frame| {
        let sprite = renderer.sprite_by_id(id, frame).unwrap();
        assert_eq!(renderer.info(sprite).unwrap().size, [6.0, 4.0]);
        let picture = shot(&mut renderer, [6, 4], |renderer| renderer.draw(sprite, corner(0.0, 0.0)));
        assert_eq!(renderer.stats().blank, 0);
        picture
    });
    assert!(shown.eq([RED, [0; 4], BLUE].map(|colour| solid(6, 4, colour))));
}

#[test]
fn sprites_that_share_pixels_keep_their_own_pivots_and_offsets() {
    let shape = noise(4, 3, 5);
    let (here, shifted) = (placed(&shape, 10, 10, [1, 2]), placed(&shape, 10, 10, [5, 6]));
    let mirror = imageops::flip_horizontal(&here);
    let files = [("a", here.clone()), ("b", here), ("shifted", shifted), ("mirror", mirror)];
    let mut renderer = renderer(
        "[[sprites]]\nfiles = '*'\npivot = [0, 0]\n[[sprites]]\nfiles = 'b.png'\npivot = [1, 0.5]",
        &files,
    );
    for ((name, source), at) in files.iter().zip([[10, 10], [0, 5], [10, 10], [10, 10]]) {
        let picture = shot(&mut renderer, [20, 20], |renderer| put(renderer, name, Draw::at([10.0; 2])));
        assert!(picture == placed(source, 20, 20, at), "{name}");
    }
}

#[test]
fn a_sprite_larger_than_a_page_draws_whole_without_seams() {
    let mut art = noise(150, 140, 6);
    art.pixels_mut().for_each(|pixel| pixel[3] = 140);
    let files = [("large", placed(&art, 160, 150, [6, 0])), ("small", solid(9, 9, GREEN))];
    let mut whole = renderer("", &files);
    for config in ["[atlas]\npage = 64", "[atlas]\npage = 64\n[[sprites]]\nfiles = '*'\nstream = true"] {
        let mut cut = renderer(config, &files);
        let picture = shot(&mut cut, [160, 150], |renderer| put(renderer, "large", corner(0.0, 0.0)));
        assert!(picture == premultiplied(&files[0].1));
        assert!(cut.stats().quads > 4 && cut.stats().draw_calls == 1);

        let turned = Draw::at([90.0, 110.0]).rotation(0.5);
        for draw in [Draw::at([100.5, 100.5]).scale(1.37), turned.scale(0.71), turned.scale_xy([0.2, 0.45])] {
            let [cut, whole] = [&mut cut, &mut whole]
                .map(|r| shot(r, [200, 200], |renderer| put(renderer, "large", draw.pivot([0.4; 2]))));
            // Only the outer, hard edge may be rasterised otherwise.
            let differing = cut.pixels().zip(whole.pixels()).filter(|(a, b)| a != b).count();
            assert!(differing <= 2, "{differing} pixels differ");
        }
    }
}

#[test]
fn a_backdrop_of_3200_pixels_needs_no_settings() {
    let strip = noise(3200 + 97, 1, 8).into_raw();
    let rows: Vec<&[u8]> = (0..3200).map(|y| &strip[y % 97 * 4..][..3200 * 4]).collect();
    let backdrop = RgbaImage::from_raw(3200, 3200, rows.concat()).unwrap();
    let mut renderer = renderer("", &[("backdrop", backdrop.clone()), ("small", solid(9, 9, GREEN))]);
    // In quarters, since a target may be no larger than a texture.
    for (x, y) in [(0, 0), (1600, 0), (0, 1600), (1600, 1600)] {
        let picture = shot(&mut renderer, [1600; 2], |renderer| {
            put(renderer, "backdrop", corner(-(x as f32), -(y as f32)))
        });
        let rows = backdrop.as_raw().chunks(3200 * 4).skip(y).map(|row| &row[x * 4..][..1600 * 4]);
        assert!(picture.as_raw().chunks(1600 * 4).eq(rows.take(1600)));
    }
    assert_eq!(
        shot(&mut renderer, [9; 2], |renderer| put(renderer, "small", corner(0.0, 0.0))),
        solid(9, 9, GREEN)
    );
}
