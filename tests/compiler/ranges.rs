//! A blob that is fetched in parts, from a host that is slow, fails and damages what it sends.

use deckle_runtime::format::{Chunk, Image};
use deckle_runtime::{Blob, Error, Ranges, Result, Sprite};
use deckle_tests::craft::part;
use deckle_tests::pictures::noise;

use crate::format_2::{project, read};

/// Cards in layers, and enough sprites for tables of several blocks.
fn blob() -> Blob {
    let project = project();
    (0..900).for_each(|seed| _ = project.png(&format!("many/a-long-name-{seed}x.png"), &noise(4, 4, seed)));
    (0..8).for_each(|seed| _ = project.png(&format!("big/{seed}x.png"), &noise(200, 200, seed)));
    let settings = std::fs::read_to_string(project.dir().join("deckle.toml")).unwrap();
    project.config(&(settings + "\n[[sprites]]\nfiles = 'big/*'\nstream = true")).build()
}

/// Tries `read` until it gives a value, with a turn for the `host` after each try.
fn patiently<T>(mut host: impl FnMut(&Error), read: impl Fn() -> Result<T>) -> T {
    for _ in 0..1000 {
        match read() {
            Ok(value) => return value,
            Err(error) if error.is_transient() => host(&error),
            Err(error) => panic!("{error}"),
        }
    }
    panic!("it never came");
}

#[test]
fn one_sprite_takes_a_few_small_ranges_and_none_twice() {
    let (whole, ranges, mut fetched) = (blob(), Ranges::default(), Vec::new());
    let mut host = |error: &Error| {
        assert!(matches!(error, Error::NotYet));
        for range in ranges.wanted() {
            ranges.answer(range.clone(), Ok::<_, String>(part(&whole, &range)));
            fetched.push(range);
        }
    };
    let blob = patiently(&mut host, || Blob::from_ranges(&ranges));
    let id = patiently(&mut host, || blob.id_of::<Sprite>("t/b")).unwrap();
    assert!(patiently(&mut host, || read(&blob, id)) == read(&whole, id).unwrap());

    fetched.sort_by_key(|range| range.start);
    assert!(
        fetched.len() <= 10 && fetched.windows(2).all(|pair| pair[0].end <= pair[1].start),
        "{fetched:?}"
    );
    let bytes: u64 = fetched.iter().map(|range| range.end - range.start).sum();
    assert!(bytes * 10 < whole.as_bytes().len() as u64, "{fetched:?}");
}

#[test]
fn stand_ins_come_before_all_other_pixels() {
    let blob = blob();
    let stand_ins = blob.iter::<Sprite>().filter_map(|sprite| sprite.unwrap().stand_in);
    let mut chunks: Vec<_> = stand_ins
        .map(|tier| {
            deckle_runtime::format::Storage::of(&blob.get::<Image>(tier.pieces[0].image).unwrap()).batch()
        })
        .collect();
    chunks.sort_unstable();
    assert_eq!((chunks, blob.get::<Chunk>(0).unwrap().offset), ((0..10).collect(), 0));
}

#[test]
fn late_failed_short_and_damaged_answers_never_give_wrong_pixels() {
    let whole = blob();
    for seed in 0..8 {
        let (ranges, mut rng) = (Ranges::default(), fastrand::Rng::with_seed(seed));
        let (mut underway, mut failures) = (Vec::new(), 0);
        let mut host = |error: &Error| {
            failures += usize::from(matches!(error, Error::Fetch(_)));
            underway.extend(ranges.wanted());
            if underway.is_empty() || rng.bool() {
                return;
            }
            let range = underway.swap_remove(rng.usize(..underway.len()));
            let (mut bytes, mishap) = (part(&whole, &range), rng.u8(..6));
            let at = rng.usize(..bytes.len());
            match mishap {
                0 => return ranges.answer(range, Err("the line is down")),
                1 => bytes.truncate(at),
                2 => bytes[at] ^= 4,
                3 => bytes.fill(b'<'),
                _ => {}
            }
            ranges.answer(range, Ok::<_, String>(bytes));
        };
        let blob = patiently(&mut host, || Blob::from_ranges(&ranges));
        for id in (0..whole.count::<Sprite>()).filter(|id| id % 20 == 0 || !(9..909).contains(id)) {
            assert!(
                patiently(&mut host, || read(&blob, id)) == read(&whole, id).unwrap(),
                "seed {seed}, sprite {id}"
            );
        }
        assert!(failures > 0);
    }
}

#[test]
fn a_host_without_ranges_sends_all_at_once() {
    let (whole, ranges) = (blob(), Ranges::default());
    assert!(matches!(Blob::from_ranges(&ranges), Err(Error::NotYet)));
    ranges.answer(ranges.wanted().remove(0), Ok::<_, String>(whole.as_bytes().to_vec()));
    Blob::from_ranges(&ranges).unwrap().verify().unwrap();
    assert_eq!(ranges.wanted(), []);
}

#[test]
fn a_range_may_be_answered_in_pieces_and_lasting_damage_ends_the_fetching() {
    let (whole, ranges) = (project().build(), Ranges::default());
    assert!(matches!(Blob::from_ranges(&ranges), Err(Error::NotYet)));
    let all = ranges.wanted().remove(0);
    ranges.answer(0..8, Err("lost"));
    ranges.answer(8..all.end, Ok::<_, String>(part(&whole, &(8..all.end))));
    assert!(matches!(
        [(); 2].map(|()| Blob::from_ranges(&ranges)),
        [Err(Error::Fetch(_)), Err(Error::NotYet)]
    ));
    assert_eq!(ranges.wanted()[0].start, 0);

    let ranges = Ranges::default();
    let lasting = (0..50).find_map(|_| {
        ranges
            .wanted()
            .into_iter()
            .for_each(|range| ranges.answer(range, Ok::<_, String>(vec![b'<'; 1 << 14])));
        Blob::from_ranges(&ranges).err().filter(|error| !error.is_transient())
    });
    assert!(matches!(lasting, Some(Error::NotABlob)) && ranges.wanted().is_empty());
}
