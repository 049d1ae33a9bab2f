//! Who loads art: rayon, the game's executor, or nobody but the frame.

use std::sync::{Arc, Mutex};

use deckle_runtime::render::{Loading, Options, Renderer, Task};
use deckle_tests::gpu::{Gpu, OPTIONS};

use crate::support::*;

const CARD_BYTES: u64 = 128 * 192 * 4;

fn screen(renderer: &mut Renderer) {
    spread(renderer, 0..12, 1.0);
}

#[test]
fn without_threads_each_frame_loads_its_share_and_no_more() {
    let options = Options { upload_cap: 3 * CARD_BYTES, ..OPTIONS };
    let mut renderer = Gpu::shared().renderer_with(&cards(12, "stream = true"), options);
    renderer.set_loading(Loading::InFrame);
    let frames = [(); 6].map(|()| frame(&mut renderer, TABLE, screen));
    assert_eq!(frames.map(|stats| (stats.blank, stats.waiting)), [12, 9, 6, 3, 0, 0].map(|left| (0, left)));
    assert_spread(&renderer, 0..12);
}

#[test]
fn the_games_executor_does_all_that_can_wait() {
    let tasks = Arc::new(Mutex::new(Vec::<Task>::new()));
    let (mut renderer, given) = (Gpu::shared().renderer(&cards(12, "stream = true")), tasks.clone());
    renderer.set_loading(Loading::Executor {
        tasks: 1,
        spawn: Arc::new(move |task| given.lock().unwrap().push(task)),
    });
    for _ in 0..3 {
        assert_eq!(frame(&mut renderer, TABLE, screen).waiting, 12);
        assert_spread(&renderer, 0..12);
    }
    // A task that is dropped is given again.
    assert_eq!(tasks.lock().unwrap().drain(..).count(), 1);
    assert_eq!(frame(&mut renderer, TABLE, screen).waiting, 12);
    std::thread::spawn(tasks.lock().unwrap().pop().unwrap()).join().unwrap();
    assert!(frame(&mut renderer, TABLE, screen).is_sharp() && tasks.lock().unwrap().is_empty());
    assert_spread(&renderer, 0..12);
}
