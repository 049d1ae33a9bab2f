//! `deckle.toml`: its faults, and the ways that people save it.

use deckle_runtime::Sprite;
use deckle_tests::Project;
use deckle_tests::pictures::solid;

use crate::{RED, assert_says};

fn project() -> Project {
    let project = Project::new();
    project.png("heroes/knight.PNG", &solid(8, 8, RED));
    project
}

#[test]
fn one_run_lists_every_fault_with_its_line_and_near_misses() {
    let settings = r#"
[atlas]
pgae = 1024
padding = -1
compression = "bc-7"

[[sprites]]
files = "heros/**"
hieght = 10
tiers = 0
pivot = [16, 32]
color = "redd"

[[sprites]]
files = "*.png"
scale = 2
width = 3

[[sprites]]
trim = false

[[sprite]]
files = "heroes/**"
"#;
    insta::assert_snapshot!(project().config(settings).file("broken.png", "").faults());
}

#[test]
fn bad_syntax_and_single_brackets_are_explained() {
    assert_says(&project().config("\n[atlas\n").faults(), &["deckle.toml, line 2"]);
    assert_says(&project().config("[sprites]\nfiles = '**'").faults(), &["`[[sprites]]`"]);
    assert_says(
        &project().config("[[sprites]]\nfiles = '*.png'").faults(),
        &["matches no file", "`**/*.png`"],
    );
    assert_says(&project().config("[[sprites]]\nfiles = 'Heroes/*'").faults(), &["`heroes/*`"]);
}

#[test]
fn a_file_saved_on_windows_means_the_same() {
    let blob =
        project().config("\u{feff}[[sprites]]\r\nfiles = '.\\heroes\\*.png'\r\nheight = 4\r\n").build();
    assert_eq!(blob.require::<Sprite>("heroes/knight").unwrap().size, [4, 4]);
}

#[test]
fn another_settings_file_stands_in_with_paths_from_the_folder() {
    let project = project();
    project.config("not even TOML");
    std::fs::write(project.scratch("mobile.toml"), "[[sprites]]\nfiles = 'heroes/*'\nscale = 0.5").unwrap();
    project.builder().config(project.scratch("mobile.toml")).run().unwrap();
    assert_eq!(project.picture("heroes/knight", 0), solid(4, 4, RED));
}

#[test]
fn the_schema_knows_every_key_of_the_sample_game_and_allows_no_other() {
    let schema = deckle::config_schema();
    let text = std::fs::read_to_string(deckle_tests::sample_content().join("deckle.toml")).unwrap();
    for (table, rules) in text.parse::<toml::Table>().unwrap() {
        let target = schema["properties"][&table]["items"]["$ref"].as_str().expect(&table);
        let rule = schema.pointer(&target[1..]).unwrap();
        assert_eq!(rule["additionalProperties"], false);
        for key in rules.as_array().unwrap().iter().flat_map(|rule| rule.as_table().unwrap().keys()) {
            assert!(rule["properties"][key].is_object(), "{table}.{key}");
        }
    }
    assert_eq!(schema["additionalProperties"], false);
    assert!(!schema.to_string().contains("null"), "TOML has no null");
}

#[test]
fn keys_that_could_do_nothing_are_faults() {
    let faults =
        project().config("[[sprites]]\nfiles = '**/*.png'\ngroup = '{foldr}'\nelements = 'a'").faults();
    assert_says(&faults, &["unknown placeholder", "cuts SVG files"]);
    assert_says(&project().config("[[sprites]]\nfiles = 'heroes/*'\nfps = 8").faults(), &["numbered files"]);
}

#[test]
fn what_word_processors_and_windows_do_to_the_text_is_named() {
    for (text, help) in [
        (&b"[atlas]\npage\xc2\xa0= 64"[..], "no-break spaces"),
        ("[[sprites]]\nfiles = “a.png”".as_bytes(), "curly quotes"),
        (b"[[sprites]]\nfiles = \"art\\hero.png\"", "write paths with `/`"),
        (b"\n[atlas]\rpage = 64", "LF or CRLF"),
        (b"[atlas]\n# caf\xe9", "save it as UTF-8"),
    ] {
        assert_says(&project().file("deckle.toml", text).faults(), &["deckle.toml, line 2", help]);
    }
}
