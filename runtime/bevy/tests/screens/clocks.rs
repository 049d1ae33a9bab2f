//! The messages that clips, sequences and scribbles write.

use bevy::prelude::*;
use deckle_bevy::prelude::*;

use crate::support::*;

#[derive(Resource, Default)]
struct Heard(Vec<(Entity, String)>);

fn listen(
    mut events: MessageReader<ClipEvent>,
    mut finished: MessageReader<Finished>,
    mut heard: ResMut<Heard>,
) {
    heard.0.extend(events.read().map(|event| (event.entity, format!("{}: {}", event.clip, event.name))));
    heard.0.extend(finished.read().map(|finished| (finished.entity, format!("{} is over", finished.name))));
}

/// What an entity says, in each quarter of a second.
fn hear<const N: usize>(game: &mut Game, entity: Entity) -> [String; N] {
    [(); N].map(|()| {
        game.pass(250);
        let heard = std::mem::take(&mut game.world_mut().resource_mut::<Heard>().0);
        heard
            .into_iter()
            .filter(|heard| heard.0 == entity)
            .map(|heard| heard.1)
            .collect::<Vec<_>>()
            .join(", ")
    })
}

#[test]
fn each_event_and_each_end_is_told_once() {
    let mut game =
        Game::with(SIZE, scratch().into(), |app| _ = app.init_resource::<Heard>().add_systems(Last, listen));
    let hero = game.spawn(DeckleFigure::new("rigs/hero/body", "knight", "attack"));
    // It waits for its blob.
    assert_eq!(hear(&mut game, hero), ["", "", ""]);
    let blobs =
        [&SAMPLE, &SQUARES].map(|blob| game.world_mut().add_asset(DeckleBlob::from((**blob).clone())));
    game.insert_resource(DeckleBlobs(blobs.into()));
    assert_eq!(hear(&mut game, hero), ["", "attack: swing, attack: hit", "", "attack is over", "", ""]);

    game.get::<DeckleFigure>(hero).fade_to("walk", 0.4);
    assert_eq!(hear(&mut game, hero), ["walk: step", "", "walk: step", "", "walk: step"]);
    assert_eq!(game.get::<DeckleFigure>(hero).fade, None);
    game.get::<DeckleFigure>(hero).speed = 0.0;
    assert_eq!(hear(&mut game, hero), ["", "", ""]);

    let once = game.spawn(DeckleSequence { speed: 0.5, ..DeckleSequence::new("sheet/once") });
    assert_eq!(hear(&mut game, once), ["", "sheet/once is over", ""]);
    assert_eq!(game.get::<DeckleSprite>(once).name, "sheet/1");
    let torch = game.spawn(DeckleSequence::new("props/torch"));
    assert_eq!(hear(&mut game, torch), ["", "", "", ""]);

    let drawn = game.spawn(DeckleScribble { speed: 4.0, ..DeckleScribble::new("pencil", Origin::West) });
    assert_eq!(hear(&mut game, drawn), ["", "pencil is over", ""]);
    game.get::<DeckleScribble>(drawn).erase();
    assert_eq!(hear(&mut game, drawn), ["pencil is over", ""]);
}
