//! `deckle names`: typed constants for a blob's assets.

use std::collections::HashSet;

use deckle::tools::rust_module;
use deckle_runtime::{Sequence, Sprite};
use deckle_tests::Project;
use deckle_tests::pictures::solid;

use crate::RED;

// What the first test generates, so that the Rust compiler itself judges it.
include!("constants/assets.rs");

fn project(names: impl IntoIterator<Item = impl AsRef<str>>) -> Project {
    let project = Project::new();
    names.into_iter().for_each(|name| _ = project.png(&format!("{}.png", name.as_ref()), &solid(2, 1, RED)));
    project
}

#[test]
fn awkward_names_give_constants_that_compile_and_find_their_assets() {
    let names = [
        "1f600",
        "a+b",
        "a-b",
        "a_b",
        "a b",
        "type/type",
        "self/Self",
        "Атласные/Туз",
        "LOGO",
        "walk_1",
        "walk_2",
        "_",
        "2d/é",
    ];
    let blob = project(names).build();
    assert_eq!(rust_module(&blob).unwrap(), include_str!("constants/assets.rs").replace('\r', ""));

    let sprite: Sprite = blob.asset(sprites::r#type::TYPE).unwrap();
    let walk: Sequence = blob.asset(sequences::WALK).unwrap();
    assert_eq!((sprite.name, walk.frames.len()), ("type/type", 2));
    assert_eq!(
        [&*sprites::_1F600, &sprites::A__B, &sprites::Атласные::Туз],
        ["1f600", "a-b", "Атласные/Туз"]
    );
}

#[test]
fn identifiers_are_distinct_and_do_not_depend_on_other_names() {
    let mut rng = fastrand::Rng::with_seed(5);
    let mut name = || {
        (0..rng.usize(1..5)).map(|_| ['a', 'b', '1', '_', '-', '+', 'я'][rng.usize(0..7)]).collect::<String>()
    };
    let names: Vec<String> = (0..400).map(|_| name()).collect::<HashSet<_>>().into_iter().collect();
    let constants = |names: &[String]| -> HashSet<String> {
        let source = rust_module(&project(names).build()).unwrap();
        source
            .lines()
            .filter(|line| line.contains("::Sprite<"))
            .map(|line| line.split(':').next().unwrap().into())
            .collect()
    };
    let all = constants(&names);
    assert_eq!(all.len(), names.len());
    assert!(constants(&names[..names.len() / 2]).is_subset(&all));
}
