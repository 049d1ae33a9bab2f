//! The manual's recipes, and the parts that templates share.

use deckle_runtime::{Card, Sprite};
use deckle_tests::svg::{BLUE, GREEN, RED, assert_says, svg};
use deckle_tests::{Project, golden, manual};
use image::{RgbaImage, imageops};

use crate::{RULE, card, one_row, project};

#[test]
fn the_recipes_look_as_they_should() {
    let project = Project::new();
    manual::add_recipes(&project);
    project.config(manual::blocks("toml").iter().find(|rule| rule.contains("recipes/")).unwrap()).build();
    let mut row = RgbaImage::new(3 * 264 - 8, 358);
    for (at, id) in (0..).zip(["lantern", "lightning", "fireball"]) {
        imageops::replace(&mut row, &project.picture(&format!("recipes/set/{id}"), 1), at * 264, 0);
    }
    golden::check("cards/recipes", &row, golden::CPU);
}

#[test]
fn a_part_is_filled_in_as_though_it_stood_in_the_template() {
    let project = project("<use href='parts.svg#foot' x='10' y='20' fill='red'/>", one_row("Hello"));
    let part = "<g id='foot'><text y='9'>{{text}}</text><rect data-box='b' width='4' height='5'/></g>";
    let blob = project.file("parts.svg", svg(9, 9, part)).build();
    assert_eq!(project.picture("t/a", 0), card("<text x='10' y='29' fill='red'>{{text}}</text>", "Hello"));
    assert_eq!(blob.require::<Card>("t/a").unwrap().rect("b"), Some([10.0, 20.0, 4.0, 5.0]));
    assert_eq!(blob.count::<Sprite>(), 1, "the part's file is no sprite");

    project.file("parts.svg", svg(9, 9, &part.replace("{{text}}", "{{card.number}}"))).rebuild_equals_clean();
    assert_eq!(project.picture("t/a", 0), card("<text x='10' y='29' fill='red'>{{text}}</text>", "1"));
    let faults = project.file("parts.svg", svg(9, 9, &part.replace("{{text}}", "{{txet}}"))).faults();
    assert_says(&faults, &["frame.svg, line 2", "no column `txet`"]);
}

#[test]
fn a_part_keeps_its_own_ids_styles_and_links() {
    let paint = |colour| format!("<linearGradient id='ink'><stop stop-color='{colour}'/></linearGradient>");
    let square = |x: u32, more: &str| format!("<rect x='{x}' width='9' height='9' {more}/>");
    let part = format!(
        "<style>.a {{ fill: blue }}</style>{}<defs>{}</defs><g id='p'>{}{}<image href='{{{{text}}}}.svg' x='20' width='9' height='9'/>\
         <use href='#gem-{{{{text}}}}'/></g><symbol id='s' viewBox='0 0 1 1'><rect width='1' height='1' fill='{{{{text}}}}'/></symbol>",
        paint("lime"),
        square(30, "id='gem-red' fill='red'"),
        square(0, "fill='url(#ink)'"),
        square(10, "class='a'"),
    );
    let own = format!(
        "<style>.a {{ fill: red }}</style>{}{}{}<use href='../parts/p.svg#p'/><use href='../parts/p.svg#s' x='60' width='9' height='9'/>",
        paint("red"),
        square(40, "fill='url(#ink)'"),
        square(50, "class='a'")
    );
    let project = project("", one_row("red"));
    project.file("frames/f.svg", svg(99, 9, &own)).file("parts/p.svg", svg(9, 9, &part));
    project.file("parts/red.svg", svg(9, 9, &square(0, "fill='red'")));
    project.config(&RULE.replace("frame.svg", "frames/f.svg")).build();
    let picture = project.picture("t/a", 0);
    assert_eq!(
        [4, 14, 24, 34, 44, 54, 64].map(|x| picture[(x, 4)].0),
        [GREEN, BLUE, RED, RED, RED, RED, RED]
    );
}

#[test]
fn only_references_follow_an_id_that_the_template_has_too() {
    let own =
        "<g id='p'/><g id='add'/><g id='ink'/><rect id='gem-red' x='50' width='9' height='9' fill='red'/>";
    let square = |x: u32, more: &str| format!("<rect x='{x}' width='9' height='9' {more}/>");
    let css = "#p>.a,:is(#add).b{fill:blue} .c{fill:#add} .d{fill:url( '#ink' )}";
    let part = format!(
        "<style>{css}</style><linearGradient id='ink'><stop stop-color='lime'/></linearGradient>{}\
         <g id='p'>{}{}{}{}{}<use href='#gem-{{{{text}}}}'/></g>",
        square(60, "id='gem-red' fill='lime'"),
        square(0, "class='a'"),
        square(10, "class='b' id='add'"),
        square(20, "class='c'"),
        square(30, "fill='#add'"),
        square(40, "class='d'"),
    );
    let project = project(&format!("{own}<use href='parts.svg#p'/>"), one_row("red"));
    project.file("parts.svg", svg(9, 9, &part)).build();
    let (picture, pale) = (project.picture("t/a", 0), [0xaa, 0xdd, 0xdd, 255]);
    assert_eq!(
        [4, 14, 24, 34, 44, 54, 64].map(|x| picture[(x, 4)].0),
        [BLUE, BLUE, pale, pale, GREEN, RED, GREEN]
    );
}

#[test]
fn a_part_is_placed_in_any_unit() {
    for (place, cell, expected) in [
        ("x='0.5in' y='10%'", "", [48.0, 10.0]),
        ("x='25%' y='2em' font-size='10'", "", [50.0, 20.0]),
        ("x='{{text}}' y='7px'", "3pc", [48.0, 7.0]),
        ("x='{{text}}' y='7'", "12", [12.0, 7.0]),
        ("x='{{text}}' y='7'", "", [0.0, 7.0]),
    ] {
        let project = project(&format!("<use href='parts.svg#p' {place}/>"), one_row(cell));
        project.file("parts.svg", svg(9, 9, "<rect id='p' data-box='b' width='4' height='5'/>"));
        let blob = project.build();
        let [x, y, ..] = blob.require::<Card>("t/a").unwrap().rect("b").unwrap();
        assert!((x - expected[0]).abs() + (y - expected[1]).abs() < 1e-3, "{place}: {x}, {y}");
    }
}
