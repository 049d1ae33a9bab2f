//! Frames that are larger than the device's tables, or have no size, and a change of device.

use deckle_runtime::render::{Affine, Bounds, Color, Draw, Paint, Renderer, SpriteId, Vertex};
use deckle_runtime::scribble::{Effect, Origin};
use deckle_tests::gpu::{CLEAR, Gpu, OPTIONS};
use deckle_tests::pictures::{noise, solid};

use crate::support::*;

#[test]
fn sprites_that_the_table_has_no_room_for_are_counted_and_the_rest_drawn_in_order() {
    let gpu = with_small_textures();
    let renderer = &mut gpu.renderer(&compile("", &[("dot", solid(1, 1, [255; 4]))]));
    let colour = |x: u32, y: u32, coat: u8| [x as u8, y as u8, coat, 255];
    for (side, coats, blank) in [(128, 2, 0), (10, 2, 0), (128, 3, 128 * 128)] {
        let picture = gpu.shot(renderer, [side; 2], CLEAR, |renderer| {
            for (coat, at) in (0..coats).flat_map(|coat| (0..side * side).map(move |at| (coat, at))) {
                let (x, y) = (at % side, at / side);
                put(renderer, "dot", corner(x as f32, y as f32).tint(Color(colour(x, y, coat))));
            }
        });
        let stats = renderer.stats();
        assert_eq!((stats.blank, stats.quads, stats.draw_calls), (blank, 2 * side * side, 1));
        assert!(picture.enumerate_pixels().all(|(x, y, pixel)| pixel.0 == colour(x, y, 1)));
    }
}

#[test]
fn draws_that_overfill_the_other_table_are_counted_and_spare_the_rest() {
    let gpu = with_small_textures();
    let files = [("dot", solid(1, 1, RED)), ("sheet", solid(8, 2, RED))];
    let renderer = &mut gpu.renderer(&compile(
        "[[scribbles]]\nname = 'pencil'\nstrokes = 'sheet.png'\nerase = 'sheet.png'",
        &files,
    ));
    let pencil = renderer.scribble("pencil").unwrap();
    let almost = Effect::new(Origin::Center, 0.0);
    let almost = almost.at(renderer.pace(pencil).unwrap().end(almost) - 0.002);
    let triangle = [[0.0, 0.0], [2.0, 0.0], [0.0, 2.0]].map(|position| Vertex { position, uv: [0.5; 2] });
    type Kind<'a> = &'a dyn Fn(&mut Renderer, [f32; 2]);
    let kinds: [Kind; 3] = [
        &|renderer, at| renderer.draw(SpriteId::WHITE, Draw::rect(at, [1.0; 2]).color_offset([-9, 0, 0, 0])),
        &|renderer, at| {
            let vertices = triangle.into_iter().cycle().take(9);
            renderer.draw_mesh(SpriteId::WHITE, vertices, &[0u8, 1, 2], Affine::translate(at), Paint::PLAIN)
        },
        &|renderer, at| renderer.draw_scribbled(SpriteId::WHITE, corner(at[0], at[1]), pencil, almost),
    ];
    for draw in kinds {
        let picture = gpu.shot(renderer, [180; 2], CLEAR, |renderer| {
            (0..180 * 180).for_each(|at| draw(renderer, [at % 180, at / 180].map(|n| n as f32)));
            put(renderer, "dot", corner(179.0, 179.0));
        });
        let stats = renderer.stats();
        assert!(stats.blank > 0 && stats.blank + stats.quads > 180 * 180, "{stats:?}");
        assert!(picture[(5, 5)][3] > 0 && picture[(5, 178)][3] == 0 && picture[(179, 179)].0 == RED);
    }
}

#[test]
fn a_target_without_size_draws_nothing() {
    let renderer = &mut Gpu::shared().renderer(&cards(1, "stream = true"));
    for size in [[0, 0], [0, 9], [9, 0]] {
        let stats = frame(renderer, size, |renderer| {
            spread(renderer, [0], 1.0);
            renderer.fill(Bounds::new([-5.0; 2], [10.0; 2]), Color::BLACK);
        });
        assert_eq!((stats.quads, stats.draw_calls, stats.blank), (0, 0, 0));
        assert_eq!(prepared(renderer, [1, 1])[(0, 0)].0, [0; 4]);
    }
}

#[test]
fn handles_outlive_a_lost_device() {
    let config = "[[scribbles]]\nname = 'pencil'\n[[sprites]]\nfiles = 'far.png'\nstream = true";
    let (old, new) = (Gpu::new(wgpu::Features::empty()), Gpu::shared());
    let renderer = &mut old.renderer(&compile(config, &[("far", noise(32, 32, 1))]));
    let patch = renderer.add(compile("", &[("near", noise(32, 32, 2))])).unwrap();
    let [far, near] = ["far", "near"].map(|name| renderer.sprite(name).unwrap());
    let pencil = renderer.scribble("pencil").unwrap();
    let draw = |renderer: &mut Renderer| {
        renderer.draw(far, corner(0.0, 0.0));
        renderer.draw_scribbled(near, corner(32.0, 0.0), pencil, Effect::new(Origin::West, 0.0).at(0.4));
    };
    let before = old.shot(renderer, [64, 32], CLEAR, draw);
    old.device.destroy();
    renderer.move_to(&new.device, &new.queue, OPTIONS).unwrap();
    assert!(before[(33, 16)][3] > 0 && shot(renderer, [64, 32], draw) == before);
    renderer.load(patch).unwrap();
}

#[test]
fn art_can_arrive_in_the_games_own_encoder() {
    let gpu = Gpu::shared();
    let renderer = &mut gpu.renderer(&cards(8, "stream = true"));
    until(|| {
        let mut encoder = gpu.device.create_command_encoder(&Default::default());
        renderer.begin(TABLE);
        spread(renderer, 0..8, 1.0);
        renderer.prepare_in(&mut encoder).unwrap();
        gpu.queue.submit([encoder.finish()]);
        assert_spread(renderer, 0..8);
        renderer.stats().is_sharp()
    });
}
