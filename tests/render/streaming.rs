//! Loading in the background, and what shows meanwhile.

use deckle_runtime::render::{Options, Renderer};
use deckle_tests::Project;
use deckle_tests::gpu::{Gpu, OPTIONS};
use deckle_tests::pictures::noise;

use crate::support::*;

const STREAMED: &str = "stream = true\ntiers = 3";
const CARD_BYTES: u64 = 128 * 192 * 4;

#[test]
fn a_stand_in_shows_from_the_first_frame_until_the_tier_arrives() {
    let project = Project::new();
    project.png("art.png", &noise(256, 256, 1)).config(&format!("[[sprites]]\nfiles = '*'\n{STREAMED}"));
    let mut renderer = Gpu::shared().renderer(&project.build());
    for (tier, side) in [(1, 128), (0, 256), (2, 64)] {
        let draw =
            |renderer: &mut Renderer| put(renderer, "art", corner(0.0, 0.0).scale(side as f32 / 256.0));
        let first = frame(&mut renderer, [side; 2], draw);
        assert_eq!((first.blank, first.waiting, first.is_sharp()), (0, 1, false));
        // Only the first frame of all decodes anything itself; later another tier stands in.
        assert_eq!(first.uploads, u32::from(tier == 1));
        assert!(prepared(&renderer, [side; 2]).pixels().all(|pixel| pixel[3] == 255));

        assert!(settle(&mut renderer, [side; 2], draw).iter().all(|stats| stats.blank == 0));
        assert!(prepared(&renderer, [side; 2]) == project.picture("art", tier));
    }
}

#[test]
fn uploads_are_capped_and_cards_share_a_draw_call_with_shared_sprites() {
    let upload_cap = CARD_BYTES * 3;
    let mut renderer = Gpu::shared().renderer_with(&cards(20, STREAMED), Options { upload_cap, ..OPTIONS });
    let frames = settle(&mut renderer, TABLE, |renderer| {
        put(renderer, "ui", corner(0.0, 0.0));
        spread(renderer, 0..20, 1.0);
        put(renderer, "ui", corner(200.0, 200.0));
    });
    assert!(frames.iter().all(|stats| stats.blank == 0 && stats.draw_calls == 1));
    assert!(frames[1..].iter().all(|stats| stats.upload_bytes <= upload_cap));
    assert_eq!(frames[1..].iter().map(|stats| stats.uploads).sum::<u32>(), 20);
    assert_spread(&renderer, 0..20);
    assert!(renderer.gpu_bytes() < 4 * MIB, "a small blob takes little of the budget");
}

#[test]
fn what_is_out_of_view_is_not_loaded() {
    let mut renderer = Gpu::shared().renderer(&cards(1, STREAMED));
    let stats = frame(&mut renderer, TABLE, |renderer| put(renderer, "card/0", corner(256.0, 0.0)));
    assert_eq!((stats.quads, stats.gpu_bytes, renderer.progress().total), (0, 0, 0));
}

#[test]
fn prefetching_reports_progress_and_makes_the_first_frame_sharp() {
    let options = Options { upload_cap: CARD_BYTES * 2, ..OPTIONS };
    let mut renderer = Gpu::shared().renderer_with(&cards(12, STREAMED), options);
    let blob = renderer.blobs().next().unwrap().0;
    renderer.prefetch_blob(blob).unwrap();
    for number in (0..12).chain(0..12) {
        let card = renderer.sprite(format!("card/{number}")).unwrap();
        renderer.prefetch(card, 1.0);
    }
    let mut seen = Vec::new();
    until(|| {
        frame(&mut renderer, TABLE, |_| {});
        seen.push(renderer.progress());
        renderer.progress().is_done()
    });
    assert!(
        seen.iter().all(|progress| progress.total == 13) && seen.is_sorted_by_key(|progress| progress.done)
    );
    assert!(seen.iter().any(|progress| (0.2..0.8).contains(&progress.fraction())));

    let stats = frame(&mut renderer, TABLE, |renderer| {
        put(renderer, "ui", corner(0.0, 0.0));
        spread(renderer, 0..12, 1.0);
    });
    assert_eq!((stats.is_sharp(), stats.uploads), (true, 0));
    assert_spread(&renderer, 0..12);
}

#[test]
fn cancelled_prefetching_loads_nothing() {
    let mut renderer = Gpu::shared().renderer(&cards(1, STREAMED));
    let card = renderer.sprite("card/0").unwrap();
    renderer.prefetch(card, 1.0);
    renderer.cancel_prefetch();
    assert_eq!((frame(&mut renderer, TABLE, |_| {}).gpu_bytes, renderer.progress().is_done()), (0, true));
}

#[test]
fn art_that_does_not_stream_is_sharp_in_its_first_frame_at_any_size() {
    let mut renderer = Gpu::shared().renderer(&cards(12, "[atlas]\npage = 400"));
    assert_eq!(renderer.gpu_bytes(), 0);
    for (scale, bytes) in [(1.0, CARD_BYTES), (0.25, CARD_BYTES / 16), (1.0, 0)] {
        let stats = frame(&mut renderer, TABLE, |renderer| spread(renderer, [3], scale));
        assert!(stats.is_sharp() && stats.upload_bytes == bytes, "{stats:?}");
        assert_spread(&renderer, [3]);
    }

    let id = renderer.blobs().next().unwrap().0;
    renderer.load(id).unwrap();
    assert_spread(&renderer, [3]);
    assert_eq!(frame(&mut renderer, TABLE, |_| {}).uploads, 12);
    assert_eq!(frame(&mut renderer, TABLE, |renderer| spread(renderer, 0..12, 1.0)).uploads, 0);
    assert_spread(&renderer, 0..12);
}

#[test]
fn releasing_frees_the_memory_and_drawing_brings_it_back() {
    let mut renderer = Gpu::shared().renderer(&cards(4, STREAMED));
    let blob = renderer.blobs().next().unwrap().0;
    for _ in 0..3 {
        settle(&mut renderer, TABLE, |renderer| spread(renderer, 0..4, 1.0));
        assert_spread(&renderer, 0..4);
        for number in 0..4 {
            assert!(renderer.gpu_bytes() > 0);
            let card = renderer.sprite(format!("card/{number}")).unwrap();
            renderer.release(card);
        }
        assert_eq!(renderer.gpu_bytes(), 0);

        assert_eq!(
            shot(&mut renderer, [8, 8], |renderer| put(renderer, "ui", corner(0.0, 0.0)))[(4, 4)].0,
            RED
        );
        renderer.release_blob(blob);
        assert_eq!(renderer.gpu_bytes(), 0);
    }
}
