//! Loading, reloading and overriding, and what a game is told when something is missing.

use bevy::prelude::*;
use deckle_bevy::prelude::*;

use crate::pictures::solid;
use crate::support::*;

#[test]
fn a_rebuilt_blob_shows_and_a_damaged_one_leaves_the_last() {
    let assets = tempfile::tempdir().unwrap();
    let path = assets.path().join("reloaded.deckle");
    compile(&path, "", &[("hero", solid(20, 20, RED))]);
    let mut game = Game::with(SIZE, assets.path().into(), |_| {});
    let handle = game.world().load_asset("reloaded.deckle");
    game.world_mut().resource_mut::<DeckleBlobs>().push(handle);
    game.spawn(Camera2d);
    game.spawn(DeckleSprite::new("hero"));
    game.spawn((DeckleSprite::new("newcomer"), at(20.0, 20.0, 0.0)));
    let seen = |game: &mut Game| {
        let shot = game.shot();
        [(160, 120), (175, 120), (20, 20)].map(|at| shot[at].0)
    };
    assert_eq!(seen(&mut game), [RED, BLACK, BLACK]);
    assert!(logged("`hero`").is_empty());

    compile(&path, "", &[("hero", solid(40, 40, GREEN)), ("newcomer", solid(8, 8, BLUE))]);
    game.until(|game| seen(game) == [GREEN, GREEN, BLUE]);

    std::fs::write(&path, "half a download").unwrap();
    game.until(|_| logged("reloaded.deckle").iter().any(|line| line.contains("not a Deckle blob")));
    assert_eq!(seen(&mut game), [GREEN, GREEN, BLUE]);
}

#[test]
fn later_blobs_override_earlier_ones() {
    let patch = compile(&scratch().join("patch.deckle"), "", &[("red", solid(40, 40, BLUE))]);
    let (mut game, _) = Game::new(&[&SQUARES, &patch]);
    game.spawn(DeckleSprite::new("red"));
    let [squares, patch] = <[_; 2]>::try_from(game.world().resource::<DeckleBlobs>().0.clone()).unwrap();
    for (blobs, colour) in [
        (&[&squares, &patch][..], BLUE),
        (&[&patch, &squares], RED),
        (&[&patch], BLUE),
        (&[], BLACK),
        (&[&squares], RED),
    ] {
        game.insert_resource(DeckleBlobs(blobs.iter().copied().cloned().collect()));
        assert_eq!(game.shot()[(160, 120)].0, colour, "{blobs:?}");
    }
    assert_eq!(logged("push one to `DeckleBlobs`").iter().filter(|line| line.contains("`red`")).count(), 1);
}

#[test]
fn a_wrong_name_is_logged_once_and_the_rest_is_drawn() {
    let (mut game, _) = Game::new(&[&SAMPLE, &SQUARES]);
    game.add_systems(Update, |mut library: ResMut<DeckleLibrary>| _ = library.sprite("green"));
    game.spawn(DeckleSprite::new("green"));
    for _ in 0..2 {
        game.spawn(DeckleSprite::new("props/chset"));
        game.spawn(DeckleSequence::new("props/troch"));
        game.spawn(DeckleCard::new("cards/core/knigth"));
        game.spawn(DeckleFigure::new("rigs/hero/body", "knight", "wlak"));
        game.spawn(DeckleFigure::new("rigs/hero/body", "wizzard", "walk"));
        game.spawn(DeckleText::new("hnad", 1));
        game.spawn(DeckleLevel::new("terrain/galde"));
        game.spawn(DeckleMap::new("wrold", Vec2::splat(99.0)));
        game.spawn((DeckleSprite::new("red"), DeckleScribble::new("pencli", Origin::North)));
    }
    assert_eq!(game.shot()[(160, 120)].0, GREEN);
    assert!(!game.stats().is_sharp());
    for wrong in ["chset", "troch", "knigth", "hnad", "wlak", "wizzard", "galde", "wrold", "pencli"] {
        assert_eq!(logged(wrong).len(), 1, "{wrong}");
    }
    assert!(logged("chset")[0].contains("props/chest"));
}
