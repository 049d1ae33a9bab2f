//! The sample game's world, from its own settings.

use deckle_runtime::map::Map;
use deckle_tests::{Project, sample_content};

#[test]
fn the_sample_world_builds_and_its_hero_can_stand_by_each_door() {
    let text = std::fs::read_to_string(sample_content().join("deckle.toml")).unwrap();
    let all: toml::Table = text.parse().unwrap();
    // The rest of the game is slow to draw unoptimised, and so is the world at its full density.
    let mut maps = all["maps"].clone();
    maps[0]["density"] = 1.into();
    let mut settings = toml::toml! { sprites = [{ files = ["**", "!world/**"], ignore = true }] };
    settings.insert("maps".into(), maps);

    let project = Project::new();
    std::fs::write(project.scratch("world.toml"), settings.to_string()).unwrap();
    let build = deckle::Build::new(sample_content(), project.output()).config(project.scratch("world.toml"));
    build.strict(true).run().unwrap();
    let blob = project.blob();
    assert!(deckle::tools::verify(&blob).is_empty());

    let map: Map = blob.require("world").unwrap();
    assert!(map.layers.len() >= 3 && map.landmarks.len() > 100 && !map.is_blocked(map.start));
    let mut links = Vec::new();
    for door in map.landmarks.iter().filter(|landmark| !landmark.link.is_empty()) {
        assert!(
            (0..8u8).any(|step| !map.is_blocked([door.at[0], door.at[1] + f32::from(step)])),
            "{}",
            door.name
        );
        links.push(door.link.as_str());
    }
    links.sort_unstable();
    assert_eq!(links, ["deck", "dungeon", "gallery", "paint"]);
}
