//! The sample game, whose art is `content/`: a [`world`] map, with doors to three other scenes. Each of
//! them also plays on any other blob that suits it, if it is asked for.

mod deck;
mod dungeon;
mod paint;
mod saves;
mod world;

use deckle_runtime::map::Map;

pub use self::deck::ENTRY as DECK;
pub use self::dungeon::ENTRY as DUNGEON;
pub use self::paint::ENTRY as PAINT;
pub use self::world::ENTRY as WORLD;
use crate::shell::Stage;

/// Whether the blobs are this game's: their map `world` has a door to each of its other scenes.
pub fn is_loaded(stage: &Stage) -> bool {
    let Ok(Some(Map { landmarks, .. })) = stage.find(WORLD.name) else { return false };
    [DECK, DUNGEON, PAINT].iter().all(|scene| landmarks.iter().any(|landmark| landmark.link == scene.name))
}
