//! Effects in time: their ends, and those of tiles, borders and highlights.

use deckle_runtime::scribble::Phase::{Blank, Partial, Whole};
use deckle_runtime::scribble::{
    Effect, Highlights, Neighbours, Origin, Pace, Phase, Scribble, Side, Sides, Tile,
};

/// Drawing takes 0.6 + 4 x 0.1 seconds, and erasing 0.4.
fn pace() -> Pace {
    let blob = crate::pencil("timing = { spread = 600, step = 100, erase = 400 }").build();
    blob.require::<Scribble>("pencil").unwrap().pace().unwrap()
}

fn phases<const N: usize>(pace: &Pace, effect: Effect, times: [f64; N]) -> [Phase; N] {
    times.map(|time| pace.phase(effect.at(time)))
}

fn tile(now: f64) -> Tile {
    Tile::new(Neighbours(0), Sides::NONE, 0, now - Tile::LAG)
}

#[test]
fn an_effect_is_blank_until_its_start_and_whole_from_its_end() {
    let pace = pace();
    // After a year of play, milliseconds still count.
    for start in [0.0, -5.3, 31e6 + 0.1] {
        let effect = Effect::new(Origin::South, start);
        assert_eq!(pace.end(effect), start + 1.0);
        let times = [-1e12, 0.0, 0.001, 0.999, 1.0, 1e12].map(|time| start + time);
        assert_eq!(phases(&pace, effect, times), [Blank, Blank, Partial, Partial, Whole, Whole]);
    }
    assert_eq!(phases(&pace, Effect::new(Origin::South, 0.0), [f64::NAN]), [Blank]);
}

#[test]
fn a_cell_gets_four_strokes_and_then_turns_solid() {
    let (pace, effect) = (pace(), Effect::new(Origin::North, 0.0));
    let strokes = [0.049, 0.05, 0.149, 0.15, 0.25, 0.35, 0.449, 0.45, 9.0]
        .map(|time| pace.strokes(effect.at(time), 50));
    assert_eq!(strokes, [0, 1, 1, 2, 3, 4, 4, 5, 5]);
}

#[test]
fn erasing_stops_the_drawing_where_it_is() {
    let (pace, effect) = (pace(), Effect::new(Origin::North, 2.0).erased_at(2.5).erased_at(2.7));
    assert_eq!([2.4, 2.5, 2.8].map(|time| effect.at(time).drawing_ms), [400, 500, 500]);
    assert_eq!([2.5, 2.501, 2.7, 2.899].map(|time| pace.rubs(effect.at(time))), [0, 1, 9, 16]);
    assert_eq!(phases(&pace, effect, [2.899, pace.end(effect), 99.0]), [Partial, Blank, Blank]);
}

#[test]
fn a_turned_tile_is_drawn_from_its_neighbours_on_the_map() {
    let tile =
        Tile::new(Neighbours::from_fn(|step| step == [-1, -1]), Sides::from_iter([Side::West]), 1, 3.0);
    assert_eq!(tile.room, Effect::new(Sides::from_iter([Side::South]), 3.0));
    assert_eq!(tile.hatching, Effect::new(Origin::SouthWest, 3.0 + Tile::LAG));
}

#[test]
fn a_border_comes_with_its_tile_goes_for_a_neighbour_and_returns_after_it() {
    let (pace, first, mut second) = (pace(), tile(0.0), tile(5.0));
    assert_eq!(first.border(None, &pace), Some(first.hatching));
    assert_eq!(second.border(Some(&first), &pace), None);
    let leaving = first.border(Some(&second), &pace).unwrap();
    assert_eq!(phases(&pace, leaving, [5.0, 5.7, pace.end(second.hatching)]), [Whole, Partial, Blank]);

    let mut hasty = second;
    hasty.erase(5.1);
    assert_eq!(first.border(Some(&hasty), &pace), Some(first.hatching), "it had not gone yet");
    second.erase(9.0);
    let returning = first.border(Some(&second), &pace).unwrap();
    assert_eq!(phases(&pace, returning, [9.0, 9.5, 10.0]), [Blank, Partial, Whole]);
    assert_eq!(phases(&pace, second.border(None, &pace).unwrap(), [9.0, 9.4]), [Whole, Blank]);
}

#[test]
fn highlights_that_are_not_chosen_are_rubbed_out_even_if_half_drawn() {
    let (pace, mut highlights) = (pace(), Highlights::default());
    let shown = |highlights: &Highlights<char>| {
        Vec::from_iter(highlights.iter().map(|(&key, effect)| (key, effect.start, effect.erased)))
    };
    highlights.offer(['a', 'b', 'b'].map(|key| (key, Sides::NONE)), 0.0);
    highlights.offer(['b', 'c'].map(|key| (key, Sides::NONE)), 0.2);
    assert_eq!(shown(&highlights), [('a', 0.0, Some(0.2)), ('b', 0.0, None), ('c', 0.2, None)]);

    highlights.choose(&'c', 0.5, 1.5);
    highlights.offer([], 0.6);
    highlights.forget(0.7, |_| pace);
    assert_eq!(shown(&highlights), [('b', 0.0, Some(0.5)), ('c', 0.2, Some(1.5))]);
    highlights.clear(1.0);
    highlights.forget(1.2, |_| pace);
    assert_eq!(shown(&highlights), [('c', 0.2, Some(1.0))]);
}
