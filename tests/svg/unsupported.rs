//! What cannot be drawn is an error where it would show, and nowhere else.

use deckle_tests::Project;
use deckle_tests::pictures::solid;
use deckle_tests::svg::{RED, assert_says, svg};

use crate::{draw_in, faults, notes};

const PAGE: &str = "<rect width='8' height='8' fill='red'/>";
const DEFINITIONS: &str =
    "<defs><meshgradient id='mesh'/><hatch id='hatch'/><filter id='paint'><feOffset in='FillPaint'/></filter>
    <pattern id='tile' width='1' height='1'><rect width='8' height='8' fill='url(#mesh)'/></pattern></defs>";

/// Each with what its error says.
const CASES: &[(&str, &str)] = &[
    (
        "<rect id='sky' width='8' height='8' fill='url(#mesh)'/>",
        "the `<rect>` `sky` is painted with the `<meshgradient>` `#mesh`",
    ),
    (
        "<g id='sea' stroke='url(#hatch)' fill='none'><circle r='8'/></g>",
        "a `<circle>` in `sea` is painted with the `<hatch>`",
    ),
    ("<rect width='8' height='8' fill='url(#tile)'/>", "a `<rect>` in `tile` is painted"),
    ("<rect width='8' height='8' fill='red' filter='url(#paint)'/>", "the filter input `FillPaint`"),
    ("<rect width='8' height='8' fill='red' style='clip-path:circle(40%)'/>", "`clip-path: circle(40%)`"),
    (
        "<foreignObject width='8' height='8'><p xmlns='http://www.w3.org/1999/xhtml'>Hi</p></foreignObject>",
        "holds HTML",
    ),
    (
        "<flowRoot><flowRegion><rect width='8' height='8'/></flowRegion><flowPara>Hi</flowPara></flowRoot>",
        "Convert to Text",
    ),
];

#[test]
fn the_error_names_the_file_the_element_and_what_to_do() {
    for (body, cause) in CASES {
        let faults = faults(svg(8, 8, &format!("{DEFINITIONS}{body}")));
        assert_says(&faults, &["a.svg, line ", cause, "help: ", "allow_unsupported = true"]);
    }
}

#[test]
fn a_clone_of_nothing_draws_nothing_with_a_warning() {
    let project = Project::new();
    assert_eq!(
        draw_in(&project, svg(8, 8, &format!("{PAGE}<use id='twin' href='#gone'/>"))),
        solid(8, 8, RED)
    );
    assert_says(&notes(&project), &["Warning: the `<use>` `twin` copies `#gone`"]);
}

#[test]
fn what_does_not_show_is_neither_an_error_nor_a_warning() {
    let all: String = CASES.iter().map(|(body, _)| *body).collect();
    let broken = "<image href='gone.png' width='8' height='8'/>";
    for around in ["display='none'", "opacity='0'", "transform='translate(40)'"] {
        let project = Project::new();
        let body = format!(
            "{DEFINITIONS}{PAGE}<g {around}>{all}{broken}</g><foreignObject/><flowRoot><flowPara/></flowRoot>"
        );
        assert_eq!((draw_in(&project, svg(8, 8, &body)), notes(&project)), (solid(8, 8, RED), String::new()));
    }
}

#[test]
fn a_further_page_of_inkscape_is_an_error_if_it_has_art() {
    let pages = "<i:namedview xmlns:i='urn:inkscape'><i:page/><i:page x='10'/></i:namedview>";
    assert_eq!(crate::draw(svg(8, 8, &format!("{pages}{PAGE}"))), solid(8, 8, RED));
    assert_says(
        &faults(svg(8, 8, &format!("{pages}<g transform='translate(10)'>{PAGE}</g>"))),
        &["further Inkscape page"],
    );
}
