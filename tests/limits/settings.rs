//! `deckle.toml`.

use deckle_tests::Project;
use deckle_tests::pictures::solid;

use crate::{build, edge, limit, past, past_its_size, repeated, with};

fn settings(text: &str) -> Project {
    let project = with("deckle.toml", text);
    project.png("a.png", &solid(2, 2, [255; 4]));
    project
}

#[test]
fn its_size_and_depth_are_bounded() {
    past_its_size("Size of `deckle.toml`", &settings(""), "deckle.toml");
    let nested = |depth| {
        let layers = format!("{}'a.png'{}", "[".repeat(depth), "]".repeat(depth));
        settings(&format!("[[maps]]\nname = 'w'\nlayers = {layers}"))
    };
    edge("Levels of TOML", "deckle.toml, line 3", nested);
    past("Levels of TOML", "deckle.toml, line 1", |depth| {
        settings(&format!("{}a = 1", "a.".repeat(depth * 1000)))
    });
}

#[test]
fn each_file_may_have_a_rule() {
    edge("Rules of one kind", "deckle.toml, line 30001", |count| {
        let project =
            settings(&repeated(count, |n| format!("[[sprites]]\nfiles = '{n:05}.txt'\nignore = true\n")));
        (0..count).for_each(|n| _ = project.file(&format!("{n:05}.txt"), ""));
        project
    });
}

#[test]
fn keys_have_their_ranges() {
    for (row, start) in [
        ("Tiers", "[[sprites]]\nfiles = 'a.png'\ntiers = "),
        ("`density`", "[[sprites]]\nfiles = 'a.png'\ndensity = "),
        ("`padding`", "[atlas]\n\npadding = "),
        ("Side of a sheet", "[atlas]\n\npage = "),
    ] {
        edge(row, "deckle.toml, line 3", |value| settings(&format!("{start}{value}")));
    }
}

#[test]
fn many_faults_are_listed_without_a_search_for_each() {
    let count = 4 * limit("Faults in rules");
    let project = settings(&repeated(count, |n| format!("[[sprites]]\nfiles = 'sprite {n}.svg'\n")));
    let (_, messages) = build(project.file("sprite.svg", deckle_tests::svg::svg(1, 1, "")));
    assert_eq!(messages.matches("matches no file").count(), count);
    assert_eq!(messages.matches("did you mean").count(), limit("Faults in rules"));

    let (_, messages) =
        build(&settings(&format!("[atlas]\n{}", repeated(20_000, |n| format!("key{n} = 1\n")))));
    assert_eq!(messages.matches("unknown key").count(), limit("Faults listed"));
}
