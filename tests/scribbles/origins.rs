//! The choice of an origin, for all 256 neighbourhoods.

use deckle_runtime::scribble::{Neighbours, Origin};

fn neighbourhoods() -> impl Iterator<Item = Neighbours> {
    (1..=255).map(Neighbours)
}

fn steps(neighbours: Neighbours) -> Vec<[i32; 2]> {
    (0..8).filter(|place| neighbours.0 >> place & 1 == 1).map(|place| Origin::ALL[place].step()).collect()
}

/// The origins of the highest density, worked out from where the neighbours lie.
fn densest(neighbours: Neighbours) -> Vec<Origin> {
    let density = |origin: Origin| -> u32 {
        let [x, y] = origin.step();
        let weight = |[a, b]: [i32; 2]| {
            let angle = f64::from(a * y - b * x).abs().atan2((a * x + b * y).into());
            [30, 20, 3, 1, 0][(angle / std::f64::consts::FRAC_PI_4).round() as usize]
        };
        steps(neighbours).into_iter().map(weight).sum()
    };
    let round = Origin::ALL.into_iter().take(8);
    let most = round.clone().map(density).max();
    round.filter(|&origin| Some(density(origin)) == most).collect()
}

#[test]
fn the_origin_is_where_neighbours_are_densest() {
    assert_eq!(Neighbours(0).origin(), Origin::Center);
    for neighbours in neighbourhoods() {
        assert!(densest(neighbours).contains(&neighbours.origin()), "{neighbours:?}");
    }
    let origin = |taken: &[[i32; 2]]| Neighbours::from_fn(|step| taken.contains(&step)).origin();
    assert_eq!(origin(&[[1, 1]]), Origin::SouthEast);
    assert_eq!(origin(&[[0, -1], [1, 0]]), Origin::NorthEast);
    assert_eq!(origin(&[[-1, -1], [-1, 0], [-1, 1], [1, 0]]), Origin::West);
    assert_eq!(origin(&[[1, -1], [1, 0]]), Origin::East, "in a tie, a side wins over a corner");
}

#[test]
fn the_origin_turns_and_mirrors_with_the_neighbours_unless_there_is_a_tie() {
    let untied: Vec<_> = neighbourhoods().filter(|&neighbours| densest(neighbours).len() == 1).collect();
    assert!(untied.len() > 100, "{}", untied.len());
    for neighbours in untied {
        let mut taken = steps(neighbours);
        for turns in 1..=4 {
            taken.iter_mut().for_each(|step| *step = [-step[1], step[0]]);
            let expected = neighbours.origin().turned(turns);
            assert_eq!(Neighbours::from_fn(|step| taken.contains(&step)).origin(), expected);
            assert_eq!(Neighbours::from_fn(|[x, y]| taken.contains(&[-x, y])).origin(), expected.mirrored());
        }
    }
}
