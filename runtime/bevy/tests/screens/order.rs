//! What covers what, and what shows at all.

use bevy::prelude::*;
use deckle_bevy::prelude::*;

use crate::support::*;

const WHITE: [u8; 4] = [255; 4];

#[test]
fn art_sorts_among_bevys_sprites_and_meshes() {
    let (mut game, _) = Game::new(&[&SQUARES]);
    let square = game.world_mut().add_asset::<Mesh>(Rectangle::new(40.0, 40.0));
    let opaque = game.world_mut().add_asset::<ColorMaterial>(Color::WHITE);
    // Two stairs, whose steps are by turns ours and Bevy's, spawned from the top down.
    for step in (0..7).rev() {
        let (x, z) = (30.0 + 30.0 * step as f32, step as f32 - 3.0);
        let (upper, lower) = (at(x, 40.0, z), at(x, 120.0, z * 0.01));
        if step % 2 == 0 {
            game.spawn((DeckleSprite::new("red"), upper));
            game.spawn((DeckleSprite::new("green"), lower));
        } else {
            game.spawn((Sprite::from_color(Color::WHITE, Vec2::splat(40.0)), upper));
            game.spawn((Mesh2d(square.clone()), MeshMaterial2d(opaque.clone()), lower));
        }
    }
    // At the same z, ours is on top.
    game.spawn((DeckleSprite::new("blue"), at(60.0, 200.0, 0.0)));
    game.spawn((Mesh2d(square.clone()), MeshMaterial2d(opaque.clone()), at(40.0, 200.0, 0.0)));
    game.spawn((Sprite::from_color(Color::WHITE, Vec2::splat(40.0)), at(80.0, 200.0, -0.0)));

    let shot = game.shot();
    for step in 0..7 {
        // Where it lies over the step before.
        let [upper, lower] = [40, 120].map(|y| shot[(15 + 30 * step, y)].0);
        assert_eq!([upper, lower], if step % 2 == 0 { [RED, GREEN] } else { [WHITE; 2] }, "step {step}");
    }
    assert_eq!([30, 50, 70, 90].map(|x| shot[(x, 200)].0), [WHITE, BLUE, BLUE, WHITE]);
}

#[test]
fn ties_stay_as_they_are() {
    let (mut game, _) = Game::new(&[&SQUARES]);
    let ours =
        ["red", "green", "blue"].map(|name| game.spawn((DeckleSprite::new(name), at(40.0, 40.0, -1.0))));
    for colour in [RED, GREEN, BLUE] {
        game.spawn((
            Sprite::from_color(Srgba::from_u8_array(colour), Vec2::splat(40.0)),
            at(90.0, 40.0, 0.0),
        ));
    }
    let first = game.shot();
    assert!(first[(40, 40)].0 != BLACK && first[(90, 40)].0 != BLACK);
    for entity in ours {
        // This moves it to another archetype, and so in the order of queries.
        game.insert(entity, Name::new("moved"));
        for frames in 0..2 {
            (0..frames).for_each(|_| game.update());
            assert!(game.shot() == first);
        }
    }
}

#[test]
fn only_what_is_visible_and_between_the_planes_is_drawn() {
    let (mut game, _) = Game::new(&[&SQUARES]);
    let red = DeckleSprite::new("red");
    let parent = game.spawn((at(30.0, 30.0, 0.0), Visibility::Hidden, children![red]));
    let gone = game.spawn((red, at(80.0, 30.0, 0.0)));
    game.spawn((red, at(130.0, 30.0, 1001.0)));
    game.spawn((red, at(180.0, 30.0, -999.0)));
    game.spawn((red, at(230.0, 30.0, f32::NAN)));
    game.spawn((red, at(280.0, 30.0, 0.0).with_scale(Vec3::ZERO)));
    let row = |game: &mut Game| {
        let shot = game.shot();
        [30, 80, 130, 180, 230, 280].map(|x| shot[(x, 30)].0 == RED)
    };
    assert_eq!(row(&mut game), [false, true, false, true, false, false]);
    game.insert(parent, Visibility::Inherited);
    game.world_mut().despawn(gone);
    assert_eq!(row(&mut game), [true, false, false, true, false, false]);
    assert_eq!(game.stats().draw_calls, 1);
}
