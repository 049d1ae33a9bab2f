//! Drawing from a blob whose host is slow, and fails.

use deckle_runtime::render::Renderer;
use deckle_runtime::{Blob, Error, Ranges};
use deckle_tests::craft::part;
use deckle_tests::gpu::Gpu;
use deckle_tests::pictures::{noise, painting};

use crate::support::*;

const SIZE: [u32; 2] = [400, 200];

/// A blob of the streamed sprite `far` and the shared one `near`, opened in parts.
fn open() -> (Blob, Ranges, Renderer) {
    let files = [("far", painting(200, 200, 1)), ("near", noise(200, 200, 2))];
    let (whole, ranges) =
        (compile("[[sprites]]\nfiles = 'far.png'\nstream = true", &files), Ranges::default());
    assert!(matches!(Blob::from_ranges(&ranges), Err(Error::NotYet)));
    serve(&whole, &ranges);
    let renderer = Gpu::shared().renderer(&Blob::from_ranges(&ranges).unwrap());
    (whole, ranges, renderer)
}

fn serve(whole: &Blob, ranges: &Ranges) {
    ranges
        .wanted()
        .into_iter()
        .for_each(|range| ranges.answer(range.clone(), Ok::<_, String>(part(whole, &range))));
}

fn both(renderer: &mut Renderer) {
    put(renderer, "far", corner(0.0, 0.0));
    put(renderer, "near", corner(200.0, 0.0));
}

#[test]
fn a_stand_in_shows_until_the_pixels_have_come_whole() {
    let (whole, ranges, mut renderer) = open();
    let stats = frame(&mut renderer, SIZE, both);
    assert_eq!((stats.waiting, stats.blank), (1, 1));
    let waiting = prepared(&renderer, SIZE);
    assert_eq!([waiting[(100, 100)][3], waiting[(300, 100)][3]], [255, 0]);

    let damaged = |range: &_| part(&whole, range).into_iter().map(|byte| !byte).collect();
    for is_lost in [true, false] {
        for range in ranges.wanted() {
            ranges.answer(range.clone(), if is_lost { Err("the line is down") } else { Ok(damaged(&range)) });
        }
        renderer.begin(SIZE);
        both(&mut renderer);
        assert!(matches!(renderer.prepare(), Err(Error::Fetch(_))));
        assert!(prepared(&renderer, SIZE) == waiting);
        assert!(!frame(&mut renderer, SIZE, both).is_sharp());
    }
    until(|| {
        serve(&whole, &ranges);
        frame(&mut renderer, SIZE, both).is_sharp()
    });
    assert!(prepared(&renderer, SIZE) == shot(&mut Gpu::shared().renderer(&whole), SIZE, both));
}

#[test]
fn prefetching_is_not_done_until_its_bytes_have_come() {
    let (whole, ranges, mut renderer) = open();
    let id = renderer.blobs().next().unwrap().0;
    renderer.prefetch_blob(id).unwrap();
    (0..3).for_each(|_| _ = frame(&mut renderer, SIZE, |_| ()));
    assert_eq!((renderer.progress().done, renderer.progress().total), (0, 1));
    serve(&whole, &ranges);
    until(|| frame(&mut renderer, SIZE, |_| ()).uploads == 1);
    assert!(renderer.progress().is_done());
}
