//! The examples of the docs, which stand here word for word, and the card table.

use bevy::prelude::*;
use deckle_bevy::prelude::*;

use crate::pictures::solid;
use crate::support::*;

#[allow(dead_code)]
#[path = "../../examples/table.rs"]
mod table;

#[test]
fn every_example_is_in_this_file() {
    // What is left of code whichever way it is formatted.
    let bare = |code: &str| code.replace(|c: char| c.is_whitespace() || c == ',', "");
    let pages = concat!(include_str!("../../README.md"), include_str!("../../../../docs/bevy.md"));
    let blocks = pages
        .split("```rust")
        .skip(1)
        .map(|rest| rest.split_once('\n').unwrap().1.split("```").next().unwrap());
    assert_eq!(blocks.clone().count(), 5);
    for example in blocks {
        assert!(
            bare(include_str!("manual.rs")).contains(&bare(example)),
            "this example is not run:\n{example}"
        );
    }
}

#[allow(dead_code)]
mod first {
    use bevy::prelude::*;
    use deckle_bevy::prelude::*;

    fn main() {
        App::new().add_plugins((DefaultPlugins, DecklePlugin::default())).add_systems(Startup, setup).run();
    }

    fn setup(mut commands: Commands, assets: Res<AssetServer>, mut blobs: ResMut<DeckleBlobs>) {
        blobs.push(assets.load("art.deckle"));
        commands.spawn(Camera2d);
        commands.spawn(DeckleSprite::new("heroes/knight"));
    }

    /// `main` needs a window.
    pub fn plugin(app: &mut App) {
        app.add_systems(Startup, setup);
    }
}

#[test]
fn the_first_sprite_shows() {
    compile(&scratch().join("art.deckle"), "", &[("heroes/knight", solid(8, 8, RED))]);
    assert_eq!(Game::with(SIZE, scratch().into(), first::plugin).shot()[(160, 120)].0, RED);
}

fn on_clips(
    mut events: MessageReader<ClipEvent>,
    mut finished: MessageReader<Finished>,
    mut figures: Query<&mut DeckleFigure>,
) {
    for event in events.read().filter(|event| event.name == "hit") {
        info!("{} lands a blow", event.entity);
    }
    for ended in finished.read().filter(|ended| ended.name == "attack") {
        figures.get_mut(ended.entity).unwrap().fade_to("idle", 0.2);
    }
}

fn all<C: Component + Clone>(game: &mut Game) -> Vec<C> {
    game.world_mut().query::<&C>().iter(game.world()).cloned().collect()
}

#[test]
fn the_other_examples_run() {
    let (mut game, camera) = Game::new(&[&SAMPLE]);
    // It shows as much as a window does.
    game.world_mut().entity_mut(camera).insert(Transform::from_scale(Vec3::new(4.0, 4.0, 1.0)));
    game.add_systems(Update, on_clips).add_systems(Startup, |mut commands: Commands| {
        let at = |x, y| Transform::from_xyz(x, y, 0.0);
        commands.spawn((DeckleSequence::new("props/torch"), at(-450.0, 0.0)));
        commands.spawn((
            DeckleCard::new("cards/core/knight").with("health", 3),
            DeckleScribble::new("pencil", Origin::NorthWest),
        ));
        commands.spawn((
            DeckleText::new("hand", "Your turn"),
            DecklePaint::color(Color::srgb(1.0, 0.8, 0.2)),
            at(450.0, 260.0),
        ));
        commands.spawn((DeckleFigure::new("rigs/hero/body", "knight", "attack"), at(450.0, -150.0)));

        commands.spawn(DeckleCard::new("cards/core/orc")).observe(
            |click: On<PointerClick>, mut commands: Commands| {
                if let Some(DecklePart::Box(name)) = click.hit.extra_as()
                    && *name == "art"
                {
                    commands.entity(click.entity).despawn();
                }
            },
        );
    });
    (0..7).for_each(|_| game.pass(250));
    game.shot();
    assert!(game.stats().is_sharp() && game.stats().quads > 20 && game.stats().unbaked == 0);
    assert_eq!(all::<DeckleFigure>(&mut game)[0].playing.clip, "idle");

    let mut cards = game.world_mut().query::<(&DeckleCard, &mut Transform)>();
    cards
        .iter_mut(game.world_mut())
        .filter(|card| card.0.values.is_empty())
        .for_each(|mut orc| orc.1.translation.z = 2.0);
    game.update();
    game.click([160.0, 105.0]);
    assert_eq!(
        all::<DeckleCard>(&mut game).iter().map(|card| card.name).collect::<Vec<_>>(),
        ["cards/core/knight"]
    );
}

/// `docs/images/bevy.png` is the picture that this leaves.
#[test]
fn a_card_is_played_at_the_table() {
    std::sync::LazyLock::force(&SAMPLE);
    let mut game = Game::with([1280, 720], scratch().into(), table::table);
    let named = |game: &mut Game, name: &str| {
        all::<DeckleCard>(game).into_iter().find(|card| card.name.ends_with(name))
    };
    game.update();
    game.until(|game| !game.world().resource::<DeckleLibrary>().is_loading());
    (0..6).for_each(|_| game.pass(250));
    game.click([490.0, 580.0]);
    game.point([800.0, 580.0]);
    (0..5).for_each(|_| game.pass(250));
    game.shot().save(scratch().join("table.png")).unwrap();
    assert!(game.stats().is_sharp() && game.stats().draw_calls == 1 && game.stats().unbaked == 0);
    assert_eq!(named(&mut game, "ember_dragon").unwrap().values[0].text.as_deref(), Some("17"));
    assert!(named(&mut game, "lightning").is_none() && named(&mut game, "treasure_map").is_some());
}
