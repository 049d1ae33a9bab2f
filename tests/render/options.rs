//! Each way to draw, and each kind of target.

use std::f32::consts::FRAC_PI_2;

use deckle_runtime::format::{Image, Sheet};
use deckle_runtime::render::{Affine, Blend, Bounds, Camera, Color, Draw, Options, Paint, SpriteId, Vertex};
use deckle_runtime::{Filter, Sprite};
use deckle_tests::gpu::{CLEAR, Gpu, OPTIONS};
use deckle_tests::pictures::{max_difference, noise, placed, solid};
use deckle_tests::{Project, golden};
use image::{Rgba, RgbaImage, imageops};

use crate::support::*;

#[test]
fn turns_flips_and_scales_move_pixels_exactly() {
    let art = noise(8, 8, 1);
    let mut renderer = renderer("", &[("art", art.clone())]);
    let middle = Draw::at([4.0; 2]).pivot([0.5; 2]);
    for (draw, expected) in [
        (middle.rotation(FRAC_PI_2), imageops::rotate90(&art)),
        (middle.rotation(-FRAC_PI_2), imageops::rotate270(&art)),
        (middle.flip(true, false), imageops::flip_horizontal(&art)),
        (middle.flip(false, true), imageops::flip_vertical(&art)),
        (middle.flip(true, false).rotation(FRAC_PI_2), imageops::rotate90(&imageops::flip_horizontal(&art))),
        (Draw::at([8.0; 2]).pivot([1.0; 2]), art.clone()),
        (
            corner(0.0, 0.0).scale(3.0).filter(Filter::Nearest),
            imageops::resize(&art, 24, 24, imageops::Nearest),
        ),
        (
            Draw::rect([0.0; 2], [16.0, 40.0]).filter(Filter::Nearest),
            imageops::resize(&art, 16, 40, imageops::Nearest),
        ),
    ] {
        let picture =
            shot(&mut renderer, expected.dimensions().into(), |renderer| put(renderer, "art", draw));
        assert!(picture == expected, "{draw:?}");
    }
}

#[test]
fn a_turned_sprite_is_where_its_matrix_puts_it() {
    let mut renderer = renderer("", &[("art", placed(&noise(20, 10, 1), 24, 16, [2, 3]))]);
    let sprite = renderer.sprite("art").unwrap();
    let views = [Camera::new([3.0, 1.0], 1.5), Camera { rotation: 0.4, ..Camera::new([0.0; 2], 1.0) }];
    for (step, pivot) in (-6..6).zip([[0.5, 0.5], [0.25, 1.0], [0.3, 0.9]].into_iter().cycle()) {
        let (angle, view) = (step as f32 * 1.1, views[usize::from(step == 3)]);
        let draw =
            Draw::at([2.0, -1.0]).pivot(pivot).rotation(angle).scale_xy([1.2, 0.8]).flip(step < 0, false);
        let matrix = Affine::translate(draw.position)
            * Affine::rotate(angle)
            * Affine::scale([if step < 0 { -1.2 } else { 1.2 }, 0.8])
            * Affine::translate([-24.0 * pivot[0], -16.0 * pivot[1]]);
        let [posed, placed] = [true, false].map(|posed| {
            shot(&mut renderer, [96, 96], |renderer| {
                renderer.set_camera(view);
                if posed {
                    renderer.draw(sprite, draw)
                } else {
                    renderer.draw_affine(sprite, matrix, Paint::PLAIN)
                }
            })
        });
        assert!(
            posed.pixels().any(|pixel| pixel[3] == 255) && max_difference(&posed, &placed) <= 1,
            "{draw:?}"
        );
    }
}

#[test]
fn enlarging_is_bilinear_and_shrinking_averages() {
    let ramp = RgbaImage::from_fn(2, 1, |x, _| Rgba([200 * x as u8, 0, 0, 255]));
    let stripes = RgbaImage::from_fn(64, 64, |x, _| Rgba([if x % 8 == 0 { 240 } else { 0 }, 0, 0, 255]));
    let mut renderer = renderer("", &[("ramp", ramp), ("stripes", stripes)]);
    let picture = shot(&mut renderer, [4, 1], |renderer| put(renderer, "ramp", corner(0.0, 0.0).scale(2.0)));
    assert_eq!(picture.pixels().map(|pixel| pixel[0]).collect::<Vec<_>>(), [0, 50, 150, 200]);
    let picture =
        shot(&mut renderer, [8, 8], |renderer| put(renderer, "stripes", corner(0.0, 0.0).scale(0.125)));
    assert_eq!(picture, solid(8, 8, [30, 0, 0, 255]));
}

#[test]
fn tint_offset_and_blend_modes_follow_their_formulas() {
    let mut renderer = renderer("", &[("art", solid(2, 2, [200, 100, 40, 255]))]);
    let (plain, half) = (corner(0.0, 0.0), Color::WHITE.with_alpha(0.5));
    for (draw, expected, draw_calls) in [
        (plain.tint(Color([255, 128, 0, 255])), [200, 50, 0], 1),
        (plain.tint(half), [150, 100, 70], 1),
        (plain.color_offset([100, -30, 0, 0]), [255, 70, 40], 1),
        (plain.color_offset([100, 0, 0, -127]), [178, 100, 70], 1),
        (plain.blend(Blend::Add), [255, 200, 140], 1),
        (plain.blend(Blend::Add).tint(half), [200, 150, 120], 1),
        (plain.blend(Blend::Multiply), [78, 39, 16], 2),
        (plain.blend(Blend::Multiply).tint(half), [89, 69, 58], 2),
        (plain.blend(Blend::Screen), [222, 161, 124], 2),
    ] {
        let picture = shot(&mut renderer, [2, 2], |renderer| {
            renderer.fill(Bounds::new([0.0; 2], [2.0; 2]), Color::hex(0x646464));
            put(renderer, "art", draw);
        });
        let [r, g, b] = expected;
        assert!(
            max_difference(&picture, &solid(2, 2, [r, g, b, 255])) <= 1,
            "{:?} for {draw:?}",
            picture[(0, 0)]
        );
        assert_eq!(renderer.stats().draw_calls, draw_calls);
    }
}

#[test]
fn clips_cameras_quads_and_meshes_share_one_draw_call_in_painters_order() {
    let art = noise(8, 8, 2);
    let mut renderer = renderer("", &[("art", art.clone())]);
    let sprite = renderer.sprite("art").unwrap();
    let square = [[0.0, 0.0], [1.0, 0.0], [1.0, 1.0], [0.0, 1.0]].map(|uv| Vertex { position: uv, uv });
    let picture = shot(&mut renderer, [32, 16], |renderer| {
        renderer.draw_affine(sprite, Affine::translate([1.0, 1.0]), Paint::PLAIN);
        // The last triangle names a vertex that is not there.
        let (indices, matrix) = ([0u16, 1, 2, 0, 2, 3, 0, 1, 9], Affine::new([8.0, 0.0, 0.0, 8.0, 5.0, 3.0]));
        renderer.draw_mesh(sprite, square, &indices, matrix, Paint::PLAIN);
        renderer.draw_region(
            sprite,
            Bounds::new([2.0, 1.0], [3.0, 4.0]),
            Affine::translate([11.0, 9.0]),
            Paint::PLAIN,
        );
        renderer.set_clip(Some(Bounds::new([20.0, 2.0], [3.0, 5.0])));
        renderer.set_camera(Camera::new([1000.0, 500.0], 2.0));
        renderer.fill(Bounds::new([1001.0, 490.0], [50.0, 9.0]), Color(RED));
        renderer.draw(sprite, Draw::at([0.0; 2]));
    });
    let mut expected = placed(&art, 32, 16, [1, 1]);
    imageops::replace(&mut expected, &art, 5, 3);
    imageops::replace(&mut expected, &*imageops::crop_imm(&art, 2, 1, 3, 4), 11, 9);
    imageops::replace(&mut expected, &solid(3, 4, RED), 20, 2);
    assert!(picture == expected);
    assert_eq!((renderer.stats().draw_calls, renderer.stats().quads), (1, 5));
}

#[test]
fn nonsense_draws_nothing() {
    let mut renderer = renderer("", &[("art", noise(8, 8, 2))]);
    let picture = shot(&mut renderer, [8, 8], |renderer| {
        let middle = Draw::at([4.0; 2]);
        for draw in [
            Draw::at([f32::NAN; 2]),
            middle.scale(0.0),
            middle.rotation(f32::INFINITY),
            middle.size([0.0; 2]),
        ] {
            put(renderer, "art", draw);
            put(renderer, "art", draw.size([0.0, 5.0]).nine_slice([2.0; 4]));
        }
    });
    assert_eq!(picture, RgbaImage::new(8, 8));
    assert_eq!(
        frame(&mut renderer, [0, 0], |renderer| put(renderer, "art", Draw::at([0.0; 2]))).draw_calls,
        0
    );
}

#[test]
fn the_tier_follows_the_size_on_screen() {
    let project = Project::new();
    project.png("art.png", &noise(64, 64, 3)).config("[[sprites]]\nfiles = '*'\ntiers = 3");
    let mut renderer = Gpu::shared().renderer(&project.build());
    for (tier, side) in [64, 32, 16].into_iter().enumerate() {
        let picture = shot(&mut renderer, [side; 2], |renderer| {
            renderer.set_transform(Affine::scale([side as f32 / 128.0; 2]));
            put(renderer, "art", corner(0.0, 0.0).scale(2.0));
        });
        assert!(picture == project.picture("art", tier), "tier {tier}");
    }
}

#[test]
fn marks_split_a_frame_for_something_drawn_between() {
    let mut renderer = renderer("", &[("art", solid(4, 1, RED))]);
    let mut other = self::renderer("", &[("art", solid(2, 1, GREEN))]);
    frame(&mut other, [4, 1], |other| put(other, "art", corner(1.0, 0.0)));
    renderer.begin([4, 1]);
    put(&mut renderer, "art", corner(0.0, 0.0));
    let mark = renderer.mark();
    renderer.fill(Bounds::new([2.0, 0.0], [1.0; 2]), Color(BLUE));
    renderer.prepare().unwrap();
    let picture = Gpu::shared().picture(OPTIONS, [4, 1], CLEAR, |pass| {
        renderer.render_range(pass, ..mark);
        other.render(pass);
        renderer.render_range(pass, mark..);
    });
    assert_eq!(picture.into_raw(), [RED, GREEN, BLUE, RED].concat());
    assert_eq!(renderer.stats().draw_calls, 2);
}

#[test]
fn a_sheet_draws_as_it_was_packed() {
    let files = [("a", noise(9, 20, 1)), ("b", noise(14, 7, 2)), ("c", noise(5, 5, 3))];
    let blob = compile("", &files);
    let Sheet { size, .. } = blob.get(0).unwrap();
    let mut expected = RgbaImage::new(size[0], size[1]);
    for (name, picture) in &files {
        let image: Image = blob.get(blob.require::<Sprite>(name).unwrap().tiers[0].pieces[0].image).unwrap();
        imageops::replace(&mut expected, picture, image.rect.x.into(), image.rect.y.into());
    }
    let mut renderer = Gpu::shared().renderer(&blob);
    let id = renderer.blobs().next().unwrap().0;
    let sheet = renderer.sheet(id, 0).unwrap();
    assert!(shot(&mut renderer, size, |renderer| renderer.draw(sheet, Draw::at([0.0; 2]))) == expected);
    assert!(renderer.sheet(id, 1).is_err());
}

#[test]
fn srgb_multisampled_and_depth_targets_get_the_right_colours() {
    let art = noise(16, 16, 4);
    let blob = compile("", &[("art", art.clone()), ("veil", solid(1, 1, [255, 255, 255, 128]))]);
    let srgb = Options::new(wgpu::TextureFormat::Rgba8UnormSrgb);
    let deep = Options { sample_count: 4, depth_format: Some(wgpu::TextureFormat::Depth32Float), ..OPTIONS };
    // Half of the light is 188 in sRGB.
    for (options, veiled) in [(srgb, 188), (deep, 128)] {
        let mut renderer = Gpu::shared().renderer_with(&blob, options);
        frame(&mut renderer, [17, 16], |renderer| {
            put(renderer, "art", corner(0.0, 0.0));
            put(renderer, "veil", Draw::rect([16.0, 0.0], [1.0, 16.0]));
        });
        let picture =
            Gpu::shared().picture(options, [17, 16], wgpu::Color::BLACK, |pass| renderer.render(pass));
        let mut expected = solid(17, 16, [veiled, veiled, veiled, 255]);
        imageops::replace(&mut expected, &art, 0, 0);
        assert!(max_difference(&picture, &expected) <= 1, "{options:?}");
    }
}

#[test]
fn everything_at_once_matches_its_golden_picture() {
    let svg = |size: u32, body: &str| {
        format!(r#"<svg xmlns="http://www.w3.org/2000/svg" width="{size}" height="{size}">{body}</svg>"#)
    };
    let flag = r##"<path d="M14 6v52" stroke="#432" stroke-width="4"/><path d="M16 8l36 12-36 14z" fill="#d43"/>
        <circle cx="26" cy="21" r="4" fill="#fd6"/>"##;
    let panel = r##"<rect x="3" y="3" width="26" height="26" rx="8" fill="#f4ecd8" stroke="#357" stroke-width="3"/>"##;
    let project = Project::new();
    project.file("flag.svg", svg(64, flag)).file("panel.svg", svg(32, panel));
    project.config("[[sprites]]\nfiles = 'panel.svg'\nnine_slice = [13, 13, 13, 13]");
    let mut renderer = Gpu::shared().renderer(&project.build());
    let (flag, panel) = (renderer.sprite("flag").unwrap(), renderer.sprite("panel").unwrap());
    let picture = shot(&mut renderer, [400, 240], |renderer| {
        renderer.fill(Bounds::new([0.0; 2], [400.0, 240.0]), Color::hex(0x7a93a8));
        renderer.draw(panel, Draw::rect([6.0, 6.0], [388.0, 84.0]));
        let at = |column: f32, y: f32| Draw::at([44.0 + column * 62.0, y]).pivot([0.5; 2]);
        renderer.draw(flag, at(0.0, 48.0));
        renderer.draw(flag, at(1.0, 48.0).flip(true, false));
        renderer.draw(flag, at(2.0, 48.0).rotation(0.6));
        renderer.draw(flag, at(3.0, 48.0).scale(0.3));
        renderer.draw(flag, at(4.0, 48.0).tint(Color([90, 255, 255, 128])));
        renderer.draw(flag, at(5.0, 48.0).color_offset([-255, 60, 200, 0]));
        for (column, blend) in [(0.0, Blend::Add), (1.0, Blend::Multiply), (2.0, Blend::Screen)] {
            renderer.draw(flag, at(column, 128.0).blend(blend));
        }
        let wave = (0..18).map(|i| {
            let uv = [(i / 2) as f32 / 8.0, (i % 2) as f32];
            Vertex { position: [uv[0] * 130.0, uv[1] * 64.0 + (uv[0] * 9.0).sin() * 5.0], uv }
        });
        let strip: Vec<u16> = (0..16).flat_map(|i| [i, i + 1, i + 2]).collect();
        renderer.draw_mesh(flag, wave, &strip, Affine::translate([0.0, 168.0]), Paint::PLAIN);
        renderer.draw(panel, Draw::at([170.0, 200.0]).pivot([0.5; 2]).size([90.0, 40.0]).rotation(-0.3));
        renderer.set_clip(Some(Bounds::new([240.0, 100.0], [150.0, 130.0])));
        renderer
            .draw(SpriteId::WHITE, Draw::rect([0.0; 2], [400.0, 240.0]).tint(Color::BLACK.with_alpha(0.3)));
        renderer.set_camera(Camera { center: [0.0, 0.0], zoom: 5.0, rotation: 0.0 });
        renderer.draw(flag, corner(0.0, -11.0).filter(Filter::Nearest));
    });
    golden::check("render_options", &picture, golden::GPU);
}

#[test]
fn a_turned_edge_is_smooth_and_turned_neighbours_leave_no_seam() {
    let glass = [0, 0, 128, 128];
    let mut renderer =
        renderer("", &[("stone", solid(16, 16, RED)), ("glass", solid(16, 16, [0, 0, 255, 128]))]);
    for rotation in [0.1, std::f32::consts::FRAC_PI_4, 2.0] {
        let mut floor = |name, tiles: i32| {
            shot(&mut renderer, [64, 64], |renderer| {
                renderer.set_camera(Camera { rotation, ..Camera::new([0.0; 2], 1.0) });
                for (x, y) in (-tiles..tiles).flat_map(|x| (-tiles..tiles).map(move |y| (x, y))) {
                    put(renderer, name, corner(x as f32 * 16.0, y as f32 * 16.0));
                }
            })
        };
        assert!(floor("stone", 3).pixels().all(|pixel| pixel.0 == RED), "at {rotation}");
        assert!(floor("glass", 3).pixels().all(|pixel| pixel.0 == glass), "at {rotation}");
        // The edge is 128 pixels long.
        let soft = floor("stone", 1).pixels().filter(|pixel| (1..255).contains(&pixel[3])).count();
        assert!((80..190).contains(&soft), "{soft} at {rotation}");
    }
}
