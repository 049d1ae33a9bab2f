//! The budget: never exceeded, and what gives way when it is full.

use deckle_runtime::Blob;
use deckle_runtime::format::Sheet;
use deckle_runtime::render::{Options, Renderer};
use deckle_tests::gpu::{CLEAR, Gpu, OPTIONS};
use deckle_tests::pictures::solid;
use fastrand::Rng;

use crate::support::*;

const STREAMED: &str = "stream = true\ntiers = 3";

fn within(budget: u64, blob: &Blob) -> Renderer {
    Gpu::shared().renderer_with(blob, Options { budget, ..OPTIONS })
}

#[test]
fn any_scrolling_and_zooming_stays_in_budget_and_never_blank() {
    let blob = cards(150, STREAMED);
    for budget in [MIB, 3 * MIB] {
        let (mut renderer, mut rng) = (within(budget, &blob), Rng::with_seed(budget));
        let mut order: Vec<usize> = (0..150).collect();
        for step in 0..120 {
            if step % 30 == 0 {
                rng.shuffle(&mut order);
            }
            let shown = &order[step..][..rng.usize(1..30)];
            let scale = [1.0, 0.5, 0.25][step / 7 % 3];
            let draw = |renderer: &mut Renderer| spread(renderer, shown.iter().copied(), scale);
            let frames = if step % 10 == 9 {
                settle(&mut renderer, TABLE, draw)
            } else {
                vec![frame(&mut renderer, TABLE, draw)]
            };
            for stats in frames {
                assert!(
                    stats.gpu_bytes <= budget && stats.blank == 0 && stats.draw_calls == 1,
                    "{step}: {stats:?}"
                );
            }
            assert_spread(&renderer, shown.iter().copied());
        }
    }
}

#[test]
fn a_screen_that_needs_more_than_the_budget_gets_lower_tiers_and_comes_to_rest() {
    let mut renderer = within(2 * MIB, &cards(40, STREAMED));
    let crowd = |renderer: &mut Renderer| spread(renderer, 0..40, 1.0);
    assert!(
        settle(&mut renderer, TABLE, crowd)
            .iter()
            .all(|stats| stats.blank == 0 && stats.gpu_bytes <= 2 * MIB)
    );
    assert_spread(&renderer, 0..40);
    for _ in 0..100 {
        let stats = frame(&mut renderer, TABLE, crowd);
        assert_eq!((stats.lowered, stats.is_sharp(), stats.uploads), (40, true, 0));
    }

    let frames = settle(&mut renderer, TABLE, |renderer| spread(renderer, 0..8, 1.0));
    assert_eq!(frames.last().unwrap().lowered, 0);

    renderer.set_budget(MIB / 2);
    assert!(renderer.gpu_bytes() <= MIB / 2);
    let frames = settle(&mut renderer, TABLE, |renderer| spread(renderer, 0..8, 1.0));
    assert!(frames.iter().all(|stats| stats.blank == 0 && stats.lowered == 8 && stats.gpu_bytes <= MIB / 2));
}

#[test]
fn a_large_image_gets_room_after_small_ones_have_filled_the_budget() {
    let mut renderer = within(3 * MIB, &cards(60, STREAMED));
    renderer
        .add(compile("[[sprites]]\nfiles = '*'\nstream = true", &[("wide", solid(1500, 200, BLUE))]))
        .unwrap();
    for first in (0..60).step_by(4) {
        settle(&mut renderer, TABLE, |renderer| spread(renderer, first..first + 4, 1.0));
    }
    let frames = settle(&mut renderer, TABLE, |renderer| {
        put(renderer, "wide", corner(0.0, 0.0));
        spread(renderer, 0..2, 1.0);
    });
    assert!(frames.iter().all(|stats| stats.blank == 0 && stats.lowered == 0 && stats.gpu_bytes <= 3 * MIB));
    assert_spread(&renderer, 0..2);
}

#[test]
fn shared_sheets_beyond_the_budget_or_the_layers_of_a_texture_still_draw_at_once() {
    let blob = cards(270, "[atlas]\npage = 200");
    assert!(blob.count::<Sheet>() > 256);
    for budget in [4 * MIB, OPTIONS.budget] {
        let mut renderer = within(budget, &blob);
        for first in 0..9 {
            let shown = (first..270).step_by(9);
            let stats = frame(&mut renderer, TABLE, |renderer| spread(renderer, shown.clone(), 1.0));
            assert!(stats.is_sharp() && stats.gpu_bytes <= budget && stats.draw_calls == 1, "{stats:?}");
            assert_spread(&renderer, shown);
        }
    }
}

#[test]
fn sprites_without_tiers_shrink_to_fit_and_come_back() {
    let mut renderer = within(MIB, &cards(64, ""));
    for step in 0..3 {
        let stats = frame(&mut renderer, TABLE, |renderer| spread(renderer, 0..64, 1.0));
        assert_eq!((stats.blank, stats.lowered, stats.uploads == 0), (0, 64, step > 0));
        assert!(stats.gpu_bytes <= MIB);
        assert_spread(&renderer, 0..64);
    }
    let stats = frame(&mut renderer, TABLE, |renderer| spread(renderer, 0..4, 1.0));
    assert_eq!((stats.blank, stats.lowered, stats.upload_bytes), (0, 0, 4 * 128 * 192 * 4));
    assert_spread(&renderer, 0..4);
}

#[test]
fn compressed_cards_get_room_after_plain_ones_have_filled_the_budget() {
    let mut renderer = within(MIB, &cards(30, STREAMED));
    let config = "[[sprites]]\nfiles = '*'\nstream = true\ncompression = 'bc7'";
    renderer.add(compile(config, &[("packed", solid(300, 300, BLUE))])).unwrap();
    for first in (0..30).step_by(3) {
        settle(&mut renderer, TABLE, |renderer| spread(renderer, first..first + 3, 1.0));
    }
    let frames = settle(&mut renderer, TABLE, |renderer| {
        put(renderer, "packed", corner(0.0, 0.0));
        spread(renderer, 0..2, 1.0);
    });
    assert!(frames.iter().all(|stats| stats.blank == 0 && stats.lowered == 0 && stats.gpu_bytes <= MIB));
    assert_spread(&renderer, 0..2);
    assert!(prepared(&renderer, TABLE)[(250, 250)][2] > 250);
}

#[test]
fn compressed_sprites_without_tiers_shrink_to_fit_and_come_back() {
    let blob = cards(64, "compression = 'bc7'");
    for gpu in [Gpu::shared(), &Gpu::new(wgpu::Features::empty())] {
        let mut renderer = gpu.renderer_with(&blob, Options { budget: MIB, ..OPTIONS });
        for (count, lowered) in [(64, 64), (64, 64), (4, 0)] {
            let picture = gpu.shot(&mut renderer, TABLE, CLEAR, |renderer| spread(renderer, 0..count, 1.0));
            let stats = renderer.stats();
            assert!((stats.blank, stats.lowered) == (0, lowered) && stats.gpu_bytes <= MIB, "{stats:?}");
            for number in 0..count as u32 {
                let (found, wanted) =
                    (picture[(number % 8 * 32, number / 8 * 32)].0, card_colour(number as usize));
                assert!((0..4).all(|i| found[i].abs_diff(wanted[i]) <= 2), "{found:?} for {wanted:?}");
            }
        }
    }
}
