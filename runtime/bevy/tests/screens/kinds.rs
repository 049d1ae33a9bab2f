//! Each component gives the runtime's own picture.

use bevy::prelude::*;
use bevy::sprite::Anchor;
use deckle_bevy::prelude::*;
use deckle_runtime::armature::Frame;
use deckle_runtime::map::{Mode, View};
use deckle_runtime::render::{Affine, Blend, Bounds, Color as Tint, Draw, Live, Paint, Renderer};
use deckle_runtime::scribble::Effect;

use crate::support::*;

const HERO: &str = "rigs/hero/body";

#[test]
fn sprites_obey_their_transforms_and_options() {
    let (mut game, _) = Game::new(&[&SAMPLE, &SQUARES]);
    let sprite = DeckleSprite::new("noise");
    game.spawn((sprite, at(30.0, 20.0, 0.0)));
    game.spawn((sprite, Anchor::BOTTOM_LEFT, at(60.0, 30.0, 0.0)));
    game.spawn((DeckleSprite { flip_x: true, ..sprite }, at(130.0, 20.0, 0.0)));
    game.spawn((DeckleSprite { flip_y: true, ..sprite }, at(180.0, 20.0, 0.0)));
    game.spawn((sprite, at(230.0, 20.0, 0.0).with_scale(vec3(-1.0, 1.0, 1.0))));
    // Turned about y, as a card is that flips.
    game.spawn((sprite, at(280.0, 20.0, 0.0).with_rotation(Quat::from_rotation_y(0.75f32.acos()))));
    game.spawn((DeckleSprite::new("ui/panel").sized(vec2(300.0, 180.0)), at(160.0, 140.0, -1.0)));
    let turned = at(60.0, 120.0, 0.0).with_rotation(Quat::from_rotation_z(0.5)).with_scale(Vec3::splat(0.6));
    game.spawn((
        turned,
        Visibility::Visible,
        children![(DeckleSprite::new("props/chest"), Transform::from_xyz(50.0, 0.0, 0.0))],
    ));
    game.spawn((
        DeckleSprite::new("props/barrel"),
        DecklePaint::color(Color::srgba_u8(255, 128, 0, 200)),
        at(170.0, 140.0, 0.0),
    ));
    let paint = DecklePaint { offset: [0, 0, 90, 0], blend: Blend::Multiply, ..default() };
    game.spawn((DeckleSprite::new("props/skull"), paint, at(260.0, 150.0, 1.0)));

    let own = own(&SAMPLE, USUAL, |renderer| {
        renderer.add(SQUARES.clone()).unwrap();
        renderer.begin(SIZE);
        put(renderer, "ui/panel", Draw::at([160.0, 140.0]).size([300.0, 180.0]));
        put(renderer, "noise", Draw::at([30.0, 20.0]));
        put(renderer, "noise", Draw::at([60.0, 30.0]).pivot([0.0, 1.0]));
        put(renderer, "noise", Draw::at([130.0, 20.0]).flip(true, false));
        put(renderer, "noise", Draw::at([180.0, 20.0]).flip(false, true));
        put(renderer, "noise", Draw::at([230.0, 20.0]).flip(true, false));
        put(renderer, "noise", Draw::at([280.0, 20.0]).scale_xy([0.75, 1.0]));
        let chest = [60.0 + 30.0 * 0.5f32.cos(), 120.0 - 30.0 * 0.5f32.sin()];
        put(renderer, "props/chest", Draw::at(chest).rotation(-0.5).scale(0.6));
        put(renderer, "props/barrel", Draw::at([170.0, 140.0]).tint(Tint([255, 128, 0, 200])));
        put(
            renderer,
            "props/skull",
            Draw::at([260.0, 150.0]).color_offset([0, 0, 90, 0]).blend(Blend::Multiply),
        );
    });
    assert_alike("sprites", &game.shot(), &own);
}

fn small(transform: Transform) -> Transform {
    transform.with_scale(Vec3::splat(0.25))
}

fn placing(x: f32, y: f32) -> Affine {
    Affine::translate([x, y]) * Affine::scale([0.25; 2])
}

#[test]
fn cards_show_their_live_values_and_text_is_set() {
    let (mut game, _) = Game::new(&[&SAMPLE]);
    let card = DeckleCard::new("cards/core/knight").with("cost", 9).with("health", 1);
    let knight = game.spawn((card, small(at(70.0, 100.0, 0.0))));
    let scribble = DeckleScribble { seconds: 0.6, ..DeckleScribble::new("pencil", Origin::South) };
    game.spawn((DeckleCard::new("cards/core/orc"), scribble, Anchor::TOP_RIGHT, small(at(290.0, 5.0, 0.0))));
    let gold = DecklePaint::color(Color::srgb_u8(255, 208, 64));
    let words = game.spawn((DeckleText::new("hand", 12), gold, small(at(70.0, 215.0, 0.0))));
    let (align, outline) = (Align::Right, Some(Color::srgb_u8(0, 0, 255)));
    let text = DeckleText {
        align,
        outline,
        wrap: Some(400.0),
        ..DeckleText::new("hand", "Two lines, to the right")
    };
    game.spawn((text, scribble, Anchor::BOTTOM_LEFT, small(at(170.0, 235.0, 0.0))));
    game.shot();
    game.get::<DeckleCard>(knight).set("health", 12).color = Some(Color::srgb_u8(0, 255, 0));
    game.get::<DeckleText>(words).text = "Your turn".into();

    let own = own(&SAMPLE, USUAL, |renderer| {
        let [knight, orc] = ["cards/core/knight", "cards/core/orc"].map(|name| renderer.card(name).unwrap());
        let (hand, pencil) = (renderer.font("hand").unwrap(), renderer.scribble("pencil").unwrap());
        let (at, moment) = (|x, y| Draw::at([x, y]).scale(0.25), Effect::new(Origin::South, 0.0).at(0.6));
        assert!(renderer.get(knight).unwrap().live().any(|value| value == ("health", "6")));
        let values = [Live::new("cost", &9), Live::new("health", &12).color(Tint::hex(0x00ff00))];
        renderer.draw_card(knight, at(70.0, 100.0), &values);
        renderer.scribbled(
            pencil,
            moment,
            Bounds::new([162.0, 5.0], [128.0, 179.0]),
            Affine::IDENTITY,
            |it| it.draw_card(orc, at(290.0, 5.0).pivot([1.0, 0.0]), &[]),
        );
        renderer.draw_text(hand, "Your turn", at(70.0, 215.0).pivot([0.5; 2]).tint(Tint::hex(0xffd040)));
        let (style, text) =
            (hand.align(align).wrap(400.0).outline(Tint::hex(0x0000ff)), "Two lines, to the right");
        let [width, height] = renderer.measure_text(style, text);
        renderer.scribbled(
            pencil,
            moment,
            Bounds::new([0.0, -height], [width, height]),
            placing(170.0, 235.0),
            |it| it.draw_text(style, text, at(170.0, 235.0).pivot([0.0, 1.0])),
        );
    });
    assert_alike("cards", &game.shot(), &own);
    assert_eq!(game.stats().draw_calls, 1);
}

#[test]
fn sequences_and_figures_play_with_bevys_time() {
    let (mut game, _) = Game::new(&[&SAMPLE]);
    game.spawn((DeckleSequence { speed: 2.0, ..DeckleSequence::new("props/torch") }, at(40.0, 120.0, 0.0)));
    game.spawn((DeckleFigure::new(HERO, "wizard", "walk"), small(at(120.0, 180.0, 0.0))));
    let mut fading = DeckleFigure::new(HERO, "orc", "cheer");
    fading.fade_to("attack", 0.8);
    game.spawn((fading, DecklePaint::color(Color::srgb_u8(255, 200, 200)), small(at(240.0, 180.0, 0.0))));
    game.update();
    game.pass(200);

    let own = own(&SAMPLE, USUAL, |renderer| {
        let (torch, wizard) =
            (renderer.sequence("props/torch").unwrap(), renderer.figure(HERO, "wizard").unwrap());
        renderer.draw_sequence(torch, 0.4, Draw::at([40.0, 120.0]));
        renderer.draw_figure(wizard, "walk", 0.2, placing(120.0, 180.0), Paint::PLAIN).unwrap();
        let (rig, orc, mut frame) =
            (renderer.rig(HERO).unwrap(), renderer.costume(HERO, "orc").unwrap(), Frame::default());
        let [from, to] = ["cheer", "attack"].map(|clip| rig.clip(clip).unwrap().at(0.2));
        frame.cross_fade(&rig, orc.skin(), from, to, 0.25).unwrap();
        let paint = Paint { tint: Tint([255, 200, 200, 255]), ..Paint::PLAIN };
        renderer.draw_posture(frame.posture(), &orc, placing(240.0, 180.0), paint).unwrap();
    });
    assert_alike("figures", &game.shot(), &own);
    assert_eq!(game.stats().draw_calls, 1);
}

#[test]
fn a_level_and_what_is_scribbled_over_it() {
    let (mut game, _) = Game::new(&[&SAMPLE]);
    let level = game.spawn((DeckleLevel::new("terrain/glade"), small(at(0.0, 10.0, 0.0))));
    let scribble = DeckleScribble::new("pencil", Origin::NorthWest);
    let others = [
        game.spawn((DeckleSprite::new("props/chest"), scribble, at(70.0, 120.0, 1.0))),
        game.spawn((DeckleFigure::new(HERO, "knight", ""), scribble, small(at(240.0, 200.0, 1.0)))),
    ];
    game.update();
    (0..3).for_each(|_| game.pass(250));

    let moment = Effect::new(Origin::NorthWest, 0.0).at(0.75);
    let glade = |renderer: &mut Renderer| {
        (renderer.level("terrain/glade").unwrap(), renderer.scribble("pencil").unwrap())
    };
    let scribbled = own(&SAMPLE, USUAL, |renderer| {
        let (mut glade, pencil) = glade(renderer);
        renderer.set_transform(placing(0.0, 10.0));
        renderer.draw_terrain(&mut glade).unwrap();
        renderer.set_transform(Affine::IDENTITY);
        let chest = renderer.sprite("props/chest").unwrap();
        renderer.draw_scribbled(chest, Draw::at([70.0, 120.0]), pencil, moment);
        let (knight, mut frame) = (renderer.costume(HERO, "knight").unwrap(), Frame::default());
        frame
            .set(&renderer.rig(HERO).unwrap(), knight.skin(), deckle_runtime::armature::Play::SETUP)
            .unwrap();
        let [left, top, right, bottom] = frame.posture().bounds(knight.skin()).unwrap().unwrap();
        let (area, matrix) = (Bounds { min: [left, top], max: [right, bottom] }, placing(240.0, 200.0));
        let draw =
            |renderer: &mut Renderer| renderer.draw_posture(frame.posture(), &knight, matrix, Paint::PLAIN);
        renderer.scribbled(pencil, moment, area, matrix, draw).unwrap();
    });
    assert_alike("scribbles", &game.shot(), &scribbled);

    others.into_iter().for_each(|entity| game.insert(entity, Visibility::Hidden));
    game.insert(
        level,
        (DeckleScribble { seconds: 0.75, ..scribble }, Anchor::CENTER, small(at(160.0, 120.0, 0.0))),
    );
    let centred = own(&SAMPLE, USUAL, |renderer| {
        let (mut glade, pencil) = glade(renderer);
        let area = glade.bounds().unwrap();
        let middle = Vec2::from(area.min).midpoint(area.max.into());
        renderer.set_transform(placing(160.0, 120.0) * Affine::translate((-middle).into()));
        renderer.scribbled(pencil, moment, area, Affine::IDENTITY, |it| it.draw_terrain(&mut glade)).unwrap();
    });
    assert_alike("level", &game.shot(), &centred);
}

#[test]
fn a_map_has_its_children_among_its_landmarks() {
    let (mut game, _) = Game::new(&[&SAMPLE]);
    // Half behind the tavern.
    let (focus, place) = (vec2(420.0, 490.0), vec2(432.0, 484.0));
    let component =
        DeckleMap { focus: Some(focus), seconds: 1.5, ..DeckleMap::new("world", vec2(140.0, 100.0)) };
    let map = game.spawn((component, at(170.0, 110.0, 0.0).with_scale(Vec3::splat(2.0))));
    let walker = (DeckleFigure::new(HERO, "knight", "idle"), OnMap { at: place, scale: vec2(-0.2, 0.2) });
    let walker = game.spawn((walker, ChildOf(map)));
    for mode in [Mode::Classic, Mode::Flat, Mode::Smooth] {
        game.get::<DeckleMap>(map).mode = mode;
        let mut feet = [0.0; 2];
        let own = own(&SAMPLE, USUAL, |renderer| {
            let (world, knight) = (renderer.map("world").unwrap(), renderer.figure(HERO, "knight").unwrap());
            let world = renderer.get(world).unwrap();
            let view = View::new(&world, mode, [30.0, 10.0, 310.0, 210.0], focus.into());
            let drawn = renderer.draw_map_with(&view, 1.5, &[place.into()], |renderer, _, spot| {
                feet = spot.position;
                let matrix = Affine::translate(feet) * Affine::scale([-0.2 * spot.scale, 0.2 * spot.scale]);
                renderer.draw_figure(knight, "idle", 0.0, matrix, Paint::PLAIN)
            });
            drawn.unwrap();
        });
        assert_alike(&format!("map_{mode:?}"), &game.shot(), &own);
        let found = game.get::<GlobalTransform>(walker).translation();
        assert!(
            mode == Mode::Classic || found.distance(at(feet[0], feet[1], 0.0).translation) < 0.01,
            "{found}"
        );
    }
}
