//! `bevy_picking` finds what is drawn, where it is drawn.

use bevy::camera::Viewport;
use bevy::camera::visibility::RenderLayers;
use bevy::prelude::*;
use deckle_bevy::prelude::*;
use deckle_runtime::Card;

use crate::support::*;

#[derive(Resource, Default)]
struct Clicks(Vec<(Entity, Option<DecklePart>)>);

fn game() -> (Game, Entity) {
    let (mut game, camera) = Game::new(&[&SAMPLE]);
    game.init_resource::<Clicks>().add_observer(|mut click: On<PointerClick>, mut clicks: ResMut<Clicks>| {
        click.propagate(false);
        clicks.0.push((click.entity, click.hit.extra_as().copied()));
    });
    (game, camera)
}

fn click(game: &mut Game, pixel: impl Into<[f32; 2]>) -> Vec<(Entity, Option<DecklePart>)> {
    (0..2).for_each(|_| game.update());
    game.click(pixel.into());
    std::mem::take(&mut game.world_mut().resource_mut::<Clicks>().0)
}

#[test]
fn a_click_finds_the_topmost_card_and_its_box() {
    let (mut game, camera) = game();
    let viewport = Viewport { physical_position: uvec2(40, 20), physical_size: uvec2(240, 200), ..default() };
    game.insert(
        camera,
        (Camera { viewport: Some(viewport), ..default() }, Transform::from_xyz(10.0, 0.0, 0.0)),
    );
    let place = Transform::from_xyz(0.0, 0.0, 1.0)
        .with_rotation(Quat::from_rotation_z(0.6))
        .with_scale(Vec3::splat(0.2));
    let pixel_of = |[x, y]: [f32; 2]| {
        let world = place.transform_point(vec3(x - 256.0, 358.0 - y, 0.0));
        [150.0 + world.x, 120.0 - world.y]
    };
    let knight = game.spawn((DeckleCard::new("cards/core/knight"), place));
    let under =
        game.spawn((DeckleCard::new("cards/core/orc"), Transform { translation: Vec3::ZERO, ..place }));
    let [left, top, width, height] =
        SAMPLE.require::<Card>("cards/core/knight").unwrap().rect("art").unwrap();
    let middle = pixel_of([left + width / 2.0, top + height / 2.0]);
    let art = Some(DecklePart::Box("art".into()));
    assert_eq!(click(&mut game, middle), [(knight, art)]);
    assert_eq!(click(&mut game, pixel_of([3.0, 300.0])), [(knight, Some(DecklePart::Whole))]);
    assert_eq!(click(&mut game, pixel_of([-9.0, 300.0])), []);

    // One of Bevy's own takes the click only when it is in front.
    let cover = game.spawn((Sprite::from_color(Color::WHITE, Vec2::splat(400.0)), Pickable::default()));
    for (z, expected) in [(1.001, (cover, None)), (1.0, (knight, art)), (0.9, (knight, art))] {
        game.insert(cover, Transform::from_xyz(0.0, 0.0, z));
        assert_eq!(click(&mut game, middle), [expected]);
    }
    game.world_mut().despawn(cover);

    let mut rubbed = DeckleScribble { seconds: 5.0, ..DeckleScribble::new("pencil", Origin::North) };
    rubbed.erase();
    game.insert(knight, DeckleScribble { seconds: 9.0, ..rubbed });
    assert_eq!(click(&mut game, middle), [(under, art)]);
    game.insert(knight, rubbed);
    assert_eq!(click(&mut game, middle), [(knight, art)]);

    game.insert(knight, Pickable::IGNORE);
    assert_eq!(click(&mut game, middle), [(under, art)]);
    game.insert(under, RenderLayers::layer(1));
    assert_eq!(click(&mut game, middle), []);
    game.insert(under, (RenderLayers::layer(0), Visibility::Hidden));
    assert_eq!(click(&mut game, middle), []);
}

#[test]
fn other_art_is_found_once_it_is_pickable() {
    let (mut game, _) = game();
    let chest = game.spawn((DeckleSprite::new("props/chest"), at(40.0, 40.0, 0.0)));
    assert_eq!(click(&mut game, [40.0, 40.0]), []);
    game.insert(chest, Pickable::default());
    assert_eq!(click(&mut game, [40.0, 40.0]), [(chest, Some(DecklePart::Whole))]);

    let focus = vec2(420.0, 490.0);
    let map = DeckleMap {
        focus: Some(focus),
        mode: deckle_runtime::map::Mode::Flat,
        ..DeckleMap::new("world", vec2(128.0, 128.0))
    };
    let map = game.spawn((map, Pickable::default(), at(220.0, 120.0, 0.0)));
    // The view is 256 rows high.
    let [(found, Some(DecklePart::Place(place)))] = click(&mut game, [230.0, 140.0])[..] else { panic!() };
    assert!(found == map && place.distance(focus + vec2(20.0, 40.0)) < 0.01, "{place}");

    let hero =
        (DeckleFigure::new("rigs/hero/body", "knight", ""), OnMap { at: focus, scale: Vec2::splat(0.25) });
    let hero = game.spawn((hero, Pickable::default(), ChildOf(map)));
    let clicks = click(&mut game, [220.0, 100.0]);
    assert!(matches!(clicks[..], [(found, Some(DecklePart::Slot(_)))] if found == hero), "{clicks:?}");

    // The nearer of two takes the click, whatever their z, and neither does beyond the map's right edge at 284.
    let [near, _] = [(8.0, -1.0), (0.0, 1.0)].map(|(y, z)| {
        let on = OnMap { at: focus + vec2(124.0, y), scale: Vec2::ONE };
        let chest = (DeckleSprite::new("props/chest"), Pickable::default(), Transform::from_xyz(0.0, 0.0, z));
        game.spawn((chest, on, ChildOf(map)))
    });
    assert_eq!(click(&mut game, [278.0, 122.0]), [(near, Some(DecklePart::Whole))]);
    assert_eq!(click(&mut game, [290.0, 122.0]), []);
}
