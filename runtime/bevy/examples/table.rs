//! A small card table, with the sample game's art. Click a card, and the knight strikes for its cost.
//!
//!     cargo run --release --package deckle -- build content -o runtime/bevy/assets/content.deckle
//!     cd runtime/bevy && cargo run --ignore-rust-version --example table

use bevy::camera::{CompositingSpace, ScalingMode};
use bevy::prelude::*;
use deckle_bevy::prelude::*;

const SPELLS: [&str; 8] =
    ["cold_snap", "lightning", "fireball", "paper_darts", "boulder", "treasure_map", "polymorph", "potion"];
const HAND: usize = 5;
const HEALTH: u32 = 20;
const CARD_SCALE: f32 = 0.34;

fn main() {
    App::new().add_plugins((DefaultPlugins, DecklePlugin::default(), table)).run();
}

pub fn table(app: &mut App) {
    app.insert_resource(ClearColor(Color::srgb_u8(0xf7, 0xf0, 0xdd)))
        .insert_resource(Duel { health: HEALTH, blow: 0, dealt: 0 })
        .add_systems(Startup, lay_table)
        .add_systems(Update, (deal, fan_out, land_blows, tidy_up));
}

#[derive(Resource)]
struct Duel {
    health: u32,
    /// What the knight's next hit takes off that.
    blow: u32,
    dealt: usize,
}

#[derive(Component)]
struct Knight;

/// Its figure, and its card.
#[derive(Component)]
struct Dragon;

#[derive(Component)]
struct InHand {
    place: usize,
    is_raised: bool,
}

fn at(x: f32, y: f32, z: f32, scale: f32) -> Transform {
    Transform::from_xyz(x, y, z).with_scale(Vec3::splat(scale))
}

fn lay_table(mut commands: Commands, assets: Res<AssetServer>, mut blobs: ResMut<DeckleBlobs>) {
    blobs.push(assets.load("content.deckle"));
    let scaling_mode = ScalingMode::AutoMin { min_width: 1280.0, min_height: 720.0 };
    let projection = OrthographicProjection { scaling_mode, ..OrthographicProjection::default_2d() };
    // In this space colours blend as they did for the artist.
    commands.spawn((Camera2d, Projection::from(projection), CompositingSpace::Srgb));

    for (x, y) in (-4..=4).flat_map(|x| (-3..=3).map(move |y| (x as f32, y as f32))) {
        commands.spawn((DeckleSprite::new("ui/paper"), at(x * 256.0, y * 256.0, -2.0, 1.0)));
    }
    commands.spawn((DeckleLevel::new("terrain/glade"), at(-384.0, 372.0, -1.0, 0.6)));
    commands.spawn((DeckleSequence::new("props/torch"), at(75.0, 190.0, 0.0, 0.4)));

    commands.spawn((Knight, DeckleFigure::new("rigs/hero/body", "knight", "idle"), at(5.0, 45.0, 1.0, 0.42)));
    let facing_left = at(245.0, 15.0, 0.5, 1.0).with_scale(vec3(-0.45, 0.45, 1.0));
    commands.spawn((Dragon, DeckleFigure::new("rigs/dragon/body", "ember", "idle"), facing_left));
    commands.spawn((DeckleCard::new("cards/core/knight"), at(-505.0, 170.0, 0.0, 0.44)));
    let card = DeckleCard::new("cards/core/ember_dragon").with("health", HEALTH);
    commands.spawn((Dragon, card, at(505.0, 170.0, 0.0, 0.44)));

    for depth in [0.0, 1.0, 2.0] {
        let place = at(515.0 - 4.0 * depth, -215.0 + 4.0 * depth, depth, CARD_SCALE);
        commands.spawn((DeckleSprite::new("cards/back"), place));
    }
    let hint = DeckleText::new("hand", "Click a card,\nand the knight\nstrikes for its cost");
    commands.spawn((hint, at(-515.0, -215.0, 0.0, 0.42)));
}

/// Pencils a card into each empty place of the hand.
fn deal(mut commands: Commands, hand: Query<&InHand>, mut duel: ResMut<Duel>) {
    for place in (0..HAND).filter(|&place| hand.iter().all(|card| card.place != place)) {
        let card = DeckleCard::new(format!("cards/core/{}", SPELLS[duel.dealt % SPELLS.len()]));
        let held = InHand { place, is_raised: false };
        duel.dealt += 1;
        commands
            .spawn((card, DeckleScribble::new("pencil", Origin::NorthWest), held.transform(), held))
            .observe(|over: On<PointerOver>, hand: Query<&mut InHand>| raise(over.entity, hand, true))
            .observe(|out: On<PointerOut>, hand: Query<&mut InHand>| raise(out.entity, hand, false))
            .observe(play);
    }
}

impl InHand {
    fn transform(&self) -> Transform {
        let side = self.place as f32 - (HAND - 1) as f32 / 2.0;
        if self.is_raised {
            return at(side * 150.0, -192.0, 20.0, CARD_SCALE * 1.3);
        }
        at(side * 150.0, -208.0 - side * side * 4.0, 10.0 + side, CARD_SCALE)
            .with_rotation(Quat::from_rotation_z(side * -0.05))
    }
}

fn raise(card: Entity, mut hand: Query<&mut InHand>, is_raised: bool) {
    if let Ok(mut card) = hand.get_mut(card) {
        card.is_raised = is_raised;
    }
}

fn fan_out(mut hand: Query<(&InHand, &mut Transform)>, time: Res<Time>) {
    for (card, mut transform) in &mut hand {
        let (goal, seconds) = (card.transform(), time.delta_secs());
        transform.translation.smooth_nudge(&goal.translation, 16.0, seconds);
        transform.rotation.smooth_nudge(&goal.rotation, 16.0, seconds);
        transform.scale.smooth_nudge(&goal.scale, 16.0, seconds);
    }
}

fn play(
    click: On<PointerClick>,
    mut cards: Query<(&DeckleCard, &mut DeckleScribble, &mut Pickable)>,
    mut knight: Single<&mut DeckleFigure, With<Knight>>,
    mut library: ResMut<DeckleLibrary>,
    mut duel: ResMut<Duel>,
) -> Result {
    let (card, mut scribble, mut pickable) = cards.get_mut(click.entity)?;
    let face = library.card(card.name).and_then(|handle| library.get(handle))?;
    duel.blow += face.field("cost").unwrap_or("0").parse::<u32>()?;
    *pickable = Pickable::IGNORE;
    scribble.erase();
    knight.fade_to("attack", 0.1);
    Ok(())
}

/// The clip's author has marked the frame in which the sword lands.
fn land_blows(
    mut events: MessageReader<ClipEvent>,
    mut duel: ResMut<Duel>,
    mut card: Single<&mut DeckleCard, With<Dragon>>,
    mut dragon: Single<&mut DeckleFigure, With<Dragon>>,
    knight: Single<Entity, With<Knight>>,
) {
    for _ in events.read().filter(|event| event.entity == *knight && event.name == "hit") {
        let blow = std::mem::take(&mut duel.blow);
        // Another dragon is never far away.
        duel.health = duel.health.checked_sub(blow).filter(|&left| left > 0).unwrap_or(HEALTH);
        card.set("health", duel.health).color =
            (duel.health < HEALTH).then_some(Color::srgb_u8(255, 221, 110));
        dragon.fade_to("attack", 0.2);
    }
}

fn tidy_up(
    mut commands: Commands,
    mut finished: MessageReader<Finished>,
    mut figures: Query<&mut DeckleFigure>,
    scribbles: Query<&DeckleScribble>,
) {
    for &Finished { entity, .. } in finished.read() {
        if let Ok(mut figure) = figures.get_mut(entity) {
            figure.fade_to("idle", 0.2);
        } else if scribbles.get(entity).is_ok_and(|scribble| scribble.effect.erased.is_some()) {
            commands.entity(entity).despawn();
        }
    }
}
