//! What is resident, with no GPU: a scene whose back end keeps its pages in memory, and runs a
//! background job only when a test lets it.

use std::collections::VecDeque;

use deckle_runtime::render::Draw;
use deckle_runtime::scene::backend::{self, ArraySize, Job, Place};
use deckle_runtime::scene::{Limits, Scene, Stats};
use deckle_runtime::{Blob, Error};
use deckle_tests::Project;
use deckle_tests::pictures::{noise, solid};
use fastrand::Rng;

use crate::support::*;

/// One texture array. Each texel is the key of the job that wrote it.
struct Pages {
    array: ArraySize,
    texels: Vec<u64>,
}

impl Pages {
    fn span(&self, place: Place, [width, height]: [u32; 2]) -> impl Iterator<Item = usize> + use<> {
        let ([x, y], [across, down]) = (place.at.map(u32::from), self.array.page);
        assert!(x + width <= across && y + height <= down && u32::from(place.page) < self.array.pages);
        let first = u32::from(place.page) * down + y;
        (first..first + height).flat_map(move |row| (x..x + width).map(move |x| (row * across + x) as usize))
    }
}

struct Game {
    scene: Scene<()>,
    limits: Limits,
    pages: [Option<Pages>; 2],
    waiting: VecDeque<Job>,
    /// How many jobs the background does between two frames, and how many frames the GPU is behind.
    speed: usize,
    busy: u64,
    /// How often pages have been made.
    layouts: u32,
}

impl Game {
    fn new(blob: &Blob, limits: Limits) -> Self {
        let mut scene = Scene::on((), limits);
        scene.add(blob.clone()).unwrap();
        Self {
            scene,
            limits,
            pages: [None, None],
            waiting: VecDeque::new(),
            speed: usize::MAX,
            busy: 0,
            layouts: 0,
        }
    }

    fn within(budget: u64, blob: &Blob) -> Self {
        Self::new(blob, Limits { budget, ..Limits::USUAL })
    }

    fn run(&mut self, job: &Job) {
        if let Some(place) = backend::arrive(&mut self.scene, job.key(), Ok(())) {
            let pages = self.pages[place.format as usize].as_mut().unwrap();
            pages.span(place, job.size()).for_each(|at| pages.texels[at] = job.key());
        }
    }

    /// One frame, which must keep to the budget, and in which no patch may be partly another's.
    fn frame(&mut self, draw: impl FnOnce(&mut Scene<()>)) -> Stats {
        self.scene.begin([4000; 2]);
        draw(&mut self.scene);
        for job in self.waiting.drain(..self.speed.min(self.waiting.len())).collect::<Vec<_>>() {
            self.run(&job);
        }
        let changes = backend::plan(&mut self.scene, false, self.busy);
        for format in (0..2).filter(|&format| changes.fresh[format] || changes.sizes[format].is_none()) {
            let new = changes.sizes[format].map(|array| {
                assert!(array.pages % 6 != 0 && array.pages >= self.limits.pages[0]);
                assert!(array.page.iter().all(|&side| side <= self.limits.max_side));
                self.layouts += 1;
                Pages { array, texels: vec![0; (array.page[0] * array.page[1] * array.pages) as usize] }
            });
            let old = std::mem::replace(&mut self.pages[format], new);
            for moved in changes.moves.iter().filter(|moved| moved.to.format as usize == format) {
                assert!(format == 0 || self.limits.moves_blocks);
                let (old, new) = (old.as_ref().unwrap(), self.pages[format].as_mut().unwrap());
                for (from, to) in old.span(moved.from, moved.size).zip(new.span(moved.to, moved.size)) {
                    new.texels[to] = old.texels[from];
                }
            }
        }
        changes.urgent.iter().for_each(|job| self.run(job));
        self.waiting.extend(changes.background);
        backend::finish(&mut self.scene);
        for (place, size) in self.shown() {
            let pages = self.pages[place.format as usize].as_ref().unwrap();
            let mut keys = pages.span(place, size).map(|at| pages.texels[at]);
            assert!(keys.next().is_some_and(|key| key != 0 && keys.all(|other| other == key)), "{place:?}");
        }
        let stats = self.scene.stats();
        let allocated: u64 = self.pages.iter().flatten().map(|pages| pages.array.bytes()).sum();
        assert!(stats.gpu_bytes == allocated && allocated <= self.limits.budget, "{stats:?}");
        stats
    }

    /// What each sprite of the frame samples, read from its tables as the shader does.
    fn shown(&self) -> Vec<(Place, [u32; 2])> {
        use deckle_runtime::atlas::SheetFormat::{Bc7, Rgba8};
        let [items, rows] = backend::frame(&self.scene).0.tables();
        let half = |at: usize| u16::from_le_bytes([rows[at], rows[at + 1]]);
        let placement = |item: &[u8]| {
            let at = 16 * u32::from_le_bytes([item[28], item[29], item[30], 0]) as usize;
            let format = if rows[at + 44] & 1 == 0 { Rgba8 } else { Bc7 };
            (
                Place { format, page: half(at + 36), at: [half(at + 32), half(at + 34)] },
                [half(at + 28), half(at + 30)].map(u32::from),
            )
        };
        items.chunks(32).map(placement).filter(|(_, size)| size[0] > 0).collect()
    }

    /// Repeats a frame until nothing waits.
    fn settle(&mut self, draw: impl Fn(&mut Scene<()>)) -> Stats {
        (0..200).map(|_| self.frame(&draw)).find(|stats| stats.waiting == 0).expect("it never settles")
    }
}

fn show(scene: &mut Scene<()>, name: &str, scale: f32) {
    let sprite = scene.sprite(name).unwrap();
    scene.draw(sprite, Draw::at([2000.0; 2]).scale(scale));
}

fn show_cards(numbers: impl IntoIterator<Item = usize> + Clone) -> impl Fn(&mut Scene<()>) {
    move |scene| numbers.clone().into_iter().for_each(|number| show(scene, &format!("card/{number}"), 1.0))
}

const OPENGL: Limits = Limits { max_side: 2048, pages: [2, 256], moves_blocks: false, ..Limits::USUAL };

#[test]
fn any_mix_of_art_at_any_pace_stays_in_budget_whole_and_never_blank() {
    let (project, mut rng, mut names) = (Project::new(), Rng::with_seed(1), Vec::new());
    for folder in ["plain", "streamed", "packed", "packed_streamed"] {
        for number in 0..12 {
            names.push(format!("{folder}/{number}x"));
            project.png(
                &format!("{folder}/{number}x.png"),
                &solid(rng.u32(1..200), rng.u32(1..200), card_colour(names.len())),
            );
        }
    }
    let rules = "[[sprites]]\nfiles = '*streamed/*'\nstream = true\ntiers = 2\n[[sprites]]\nfiles = 'packed*/*'\ncompression = 'bc7'";
    let blob = project.config(rules).build();
    for (seed, budget) in (0..).zip([MIB / 16, MIB / 4, MIB / 2, MIB, 3 * MIB / 2, 64 * MIB]) {
        let limits =
            Limits { budget, upload_cap: MIB / 4, ..if seed % 2 == 0 { OPENGL } else { Limits::USUAL } };
        let (mut game, mut rng) = (Game::new(&blob, limits), Rng::with_seed(seed));
        for step in 0..40 {
            (game.speed, game.busy) = (rng.usize(1..6), rng.u64(..3));
            let shown: Vec<_> =
                (0..rng.usize(1..25)).map(|_| (&names[rng.usize(..48)], 0.05 + rng.f32().powi(2))).collect();
            let other = game.scene.sprite(&names[rng.usize(..48)]).unwrap();
            if step % 3 == 0 {
                game.scene.release(other)
            } else {
                game.scene.prefetch(other, 1.0)
            }
            let draw =
                |scene: &mut Scene<()>| shown.iter().for_each(|(name, scale)| show(scene, name, *scale));
            let stats = if step % 8 == 7 { game.settle(draw) } else { game.frame(draw) };
            assert!(
                stats.blank == 0 && (stats.lowered == 0 || budget < 64 * MIB),
                "{budget}, {step}: {stats:?}"
            );
        }
    }
}

#[test]
fn four_thousand_icons_show_under_two_mebibytes_and_come_to_rest() {
    let project = Project::new();
    for number in 0..4000u32 {
        project.png(&format!("{number}x.png"), &solid(32, 32, [number as u8, (number >> 8) as u8, 0, 255]));
    }
    for (keys, limits) in [("", OPENGL), ("stream = true", Limits::USUAL)] {
        let blob = project.config(&format!("[[sprites]]\nfiles = '*'\n{keys}")).build();
        let mut game = Game::new(&blob, Limits { budget: 2 * MIB, ..limits });
        let draw =
            |scene: &mut Scene<()>| (0..4000).for_each(|number| show(scene, &format!("{number}x"), 1.0));
        assert_eq!((game.frame(draw).blank, game.settle(draw).blank), (0, 0), "with `{keys}`");
        let (layouts, stats) = (game.layouts, game.frame(draw));
        assert_eq!((stats.lowered, stats.uploads, game.layouts), (4000, 0, layouts));
        assert!(game.shown().iter().all(|(_, size)| *size == [8; 2]), "as large as fits");
    }
}

#[test]
fn what_was_drawn_least_recently_leaves_first() {
    // Room for about 20 cards.
    let mut game = Game::within(2 * MIB, &cards(40, "stream = true"));
    for number in 1..40 {
        game.settle(show_cards([if number % 4 == 0 { 0 } else { number }]));
    }
    let resident = [0, 39, 38, 30, 1].map(|number| game.frame(show_cards([number])).is_sharp());
    assert_eq!(resident, [true, true, true, true, false]);
}

#[test]
fn what_a_frame_on_the_gpu_shows_is_not_overwritten() {
    for keys in ["", "stream = true"] {
        let mut game = Game::within(MIB, &cards(16, keys));
        game.settle(show_cards(0..8));
        let (shown, layouts) = (game.shown(), game.layouts);
        let texels = |game: &Game| {
            let pages = game.pages[0].as_ref().unwrap();
            shown
                .iter()
                .flat_map(|&(place, size)| pages.span(place, size))
                .map(|at| pages.texels[at])
                .collect::<Vec<_>>()
        };
        let before = texels(&game);
        for busy in 1..4 {
            game.busy = busy;
            assert_eq!(game.frame(show_cards(8..16)).blank, 0);
            // What cannot wait gets new pages, and leaves the old ones as they are.
            assert!(game.layouts > layouts || texels(&game) == before, "with `{keys}`");
        }
        assert_eq!(game.layouts > layouts, keys.is_empty());
        game.busy = 0;
        assert_eq!(game.settle(show_cards(8..16)).lowered, 0);
    }
}

#[test]
fn the_place_of_released_art_is_free_only_once_the_gpu_has_drawn_it() {
    let mut game = Game::new(&cards(4, ""), Limits::USUAL);
    game.frame(show_cards([0, 1]));
    let (place, card) = (game.shown()[0], game.scene.sprite("card/0").unwrap());
    game.scene.release(card);
    for (busy, number, is_reused) in [(1, 2, false), (0, 3, true)] {
        game.busy = busy;
        game.frame(show_cards([number]));
        assert_eq!((game.shown()[0] == place, game.layouts), (is_reused, 1));
    }
}

#[test]
fn a_card_that_turns_over_shows_its_last_size_until_the_next_has_loaded() {
    let mut game = Game::new(&cards(1, "stream = true\ntiers = 1"), Limits::USUAL);
    let turned = |width: f32| {
        move |scene: &mut Scene<()>| {
            let card = scene.sprite("card/0").unwrap();
            scene.draw(card, Draw::at([2000.0; 2]).scale_xy([width, 1.0]));
        }
    };
    game.settle(turned(0.2));
    let narrow = game.shown();
    assert_eq!((game.frame(turned(0.4)).waiting, game.shown()), (1, narrow));
}

#[test]
fn pages_that_grow_or_shrink_keep_what_they_hold() {
    let mut game = Game::new(&cards(60, "stream = true"), Limits::USUAL);
    let mut uploads = 0;
    for count in 1..=60 {
        uploads += (0..2).map(|_| game.frame(show_cards(0..count)).uploads).sum::<u32>();
    }
    let grown = game.scene.stats();
    assert!(
        grown.is_sharp() && uploads == 120 && (3..8).contains(&game.layouts),
        "{uploads}, {}",
        game.layouts
    );
    for number in 2..60 {
        let card = game.scene.sprite(format!("card/{number}")).unwrap();
        game.scene.release(card);
    }
    let stats = game.frame(show_cards(0..2));
    assert!(stats.is_sharp() && stats.uploads == 0 && stats.gpu_bytes <= MIB && grown.gpu_bytes > 5 * MIB);
}

#[test]
fn a_sprite_is_released_after_the_blobs_have_changed() {
    let mut game = Game::new(&cards(1, "stream = true"), Limits::USUAL);
    assert!(game.settle(show_cards([0])).gpu_bytes > 0);
    game.scene.add(compile("", &[("other", noise(9, 9, 1))])).unwrap();
    let card = game.scene.sprite("card/0").unwrap();
    game.scene.release(card);
    assert_eq!(game.scene.gpu_bytes(), 0);
}

#[test]
fn images_as_large_as_a_page_get_pages_enough() {
    let names: Vec<String> = (0..7).map(|number| format!("{number}x")).collect();
    let files: Vec<_> = names
        .iter()
        .zip(0..)
        .map(|(name, n)| (&**name, solid(508 - n, 508, card_colour(n as usize))))
        .collect();
    let blob = compile("[atlas]\npage = 512", &files);
    for limits in [OPENGL, Limits::USUAL] {
        let mut game = Game::new(&blob, Limits { max_side: 512, ..limits });
        for count in 1..=7 {
            let stats = game.frame(|scene| names[..count].iter().for_each(|name| show(scene, name, 1.0)));
            assert_eq!((stats.blank, stats.lowered, stats.uploads), (0, 0, 1));
        }
    }
}

#[test]
fn prefetching_never_evicts_what_is_on_screen() {
    let mut game = Game::within(2 * MIB, &cards(60, "stream = true\ntiers = 3"));
    game.settle(show_cards(0..8));
    for number in 8..60 {
        let card = game.scene.sprite(format!("card/{number}")).unwrap();
        game.scene.prefetch(card, 1.0);
    }
    assert!((0..5).all(|_| game.frame(show_cards(0..8)).is_sharp()) && game.scene.progress().is_done());
    assert!(game.frame(show_cards(0..10)).is_sharp(), "what had room is there");
}

#[test]
fn sprites_with_the_same_pixels_share_a_patch() {
    let mut game = Game::new(&compile("", &[("a", noise(9, 9, 1)), ("b", noise(9, 9, 1))]), Limits::USUAL);
    assert_eq!(game.frame(|scene| ["a", "b"].into_iter().for_each(|name| show(scene, name, 1.0))).uploads, 1);
}

#[test]
fn a_job_that_fails_is_reported_once_and_leaves_the_stand_in() {
    let mut game = Game::new(&cards(1, "stream = true"), Limits::USUAL);
    game.frame(show_cards([0]));
    let job = game.waiting.pop_front().unwrap();
    assert_eq!(backend::arrive(&mut game.scene, job.key(), Err(Error::NotABlob)), None);
    assert!(backend::take_error(&mut game.scene).is_err());
    assert!(
        game.frame(show_cards([0])).is_sharp()
            && game.waiting.is_empty()
            && backend::take_error(&mut game.scene).is_ok()
    );
}

#[test]
fn a_budget_too_small_for_anything_is_kept_and_the_blanks_are_counted() {
    let mut game = Game::within(3, &cards(3, "stream = true\ntiers = 3"));
    assert!((0..3).all(|_| game.frame(show_cards(0..3)).blank == 3));
}

#[test]
fn pages_do_not_grow_for_their_gaps() {
    // The dots stay, each at the start of a shelf that was made for one of the tall pictures.
    let (project, count) = (Project::new(), 40);
    for number in 0..count {
        let colour = card_colour(number as usize);
        project.png(&format!("tall/{number}x.png"), &solid(300, 60 + 6 * number, colour));
        project.png(&format!("dot/{number}x.png"), &solid(2, 60 + 6 * number, colour));
    }
    let mut game = Game::new(&project.build(), Limits::USUAL);
    for number in 0..count {
        let [tall, dot] = ["tall", "dot"].map(|kind| format!("{kind}/{number}x"));
        let stats = game.frame(|scene| [&tall, &dot].into_iter().for_each(|name| show(scene, name, 1.0)));
        assert!(stats.is_sharp() && stats.gpu_bytes <= MIB, "{number}: {stats:?}");
        let tall = game.scene.sprite(tall).unwrap();
        game.scene.release(tall);
    }
}
