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
        "<flowRoot><flowRegion><rect width='8' height='8'/><rect width='8' height='8'/></flowRegion>
         <flowPara font-size='4'>Hi</flowPara></flowRoot>",
        "Convert to Text",
    ),
    (
        "<switch><foreignObject><p xmlns='http://www.w3.org/1999/xhtml'>Hi</p></foreignObject>
         <text y='8' font-size='8'>[Not supported by viewer]</text></switch>",
        "has a label in HTML",
    ),
    (
        "<text x='4' font-size='8' style='writing-mode:vertical-rl;text-orientation:upright'>Hi</text>",
        "`text-orientation: upright`",
    ),
    (
        "<style>@scope (.s){rect{fill:blue}}</style><g class='s'><rect width='8' height='8'/></g>",
        "`@scope (.s)`",
    ),
    (
        "<style>@container (width){.c{fill:blue}}</style><rect class='c' width='8' height='8'/>",
        "`@container (width)`",
    ),
    (
        "<style>@supports (a:b){.u{fill:blue}}</style><rect class='u' width='8' height='8'/>",
        "`@supports (a:b)`",
    ),
    ("<style>@property --p{}</style><rect width='8' height='8' fill='var(--p, red)'/>", "`@property --p`"),
    ("<rect width='8' height='8' style='clip-path:fill-box'/>", "`clip-path: fill-box`"),
    ("<rect width='8' height='8' style='mask:url(#a), url(#b)'/>", "`mask: url(#a), url(#b)`"),
    ("<rect width='8' height='8' style='opacity:calc(sin(9deg))'/>", "`opacity: calc(sin(9deg))`"),
    (
        "<filter id='fat'><feMorphology radius='0 2'/></filter><rect width='8' height='8' filter='url(#fat)'/>",
        "a `<feMorphology>` in `fat` has a `radius`",
    ),
    ("<rect width='8' height='8' style='width:1lh'/>", "`width: 1lh`"),
    ("<g style='display:contents'><rect width='8' height='8'/></g>", "`display: contents`"),
    (
        "<filter id='twin' href='#paint'><feFlood/></filter><rect width='8' height='8' filter='url(#twin)'/>",
        "`twin` takes after another filter",
    ),
    ("<text y='8' style='text-decoration:underline wavy'>Hi</text>", "`text-decoration: underline wavy`"),
    (
        "<text y='8' text-decoration='underline' style='text-decoration-style:dotted'>Hi</text>",
        "style: dotted`",
    ),
    (
        "<clipPath id='cut'/><text y='8'>H<tspan clip-path='url(#cut)'>i</tspan></text>",
        "a `<tspan>` has `clip-path",
    ),
    (
        "<switch><foreignObject><div xmlns='http://www.w3.org/1999/xhtml'>H<b>i</b></div></foreignObject>
         <text y='8' font-size='8'>Hi</text></switch>",
        "has a label in HTML",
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
fn a_property_that_has_no_effect_where_it_stands_is_no_error() {
    let style = "text-shadow:1px 1px blue;background:linear-gradient(red, blue);outline:medium none;\
                 padding:4px;text-decoration-style:wavy;block-size:4px";
    assert_eq!(crate::draw(svg(8, 8, &format!("<g style='{style}'>{PAGE}</g>"))), solid(8, 8, RED));
}

#[test]
fn what_would_move_or_frame_the_whole_picture_is_an_error() {
    let root = |style: &str| svg(8, 8, PAGE).replacen("<svg", &format!("<svg style='{style}'"), 1);
    for style in ["padding: 2px", "border: 1px solid", "background-image: url(a.png)"] {
        assert_says(&faults(root(style)), &[style]);
    }
    assert_eq!(crate::draw(root("margin:0 auto;border:0;left:2px;background:none")), solid(8, 8, RED));
}

#[test]
fn a_paint_that_cannot_be_seen_is_no_error() {
    let unseen = "<circle r='8' fill='url(#mesh)' fill-opacity='0' stroke='url(#hatch)' stroke-width='0'/>";
    assert_eq!(crate::draw(svg(8, 8, &format!("{DEFINITIONS}{PAGE}{unseen}"))), solid(8, 8, RED));
}

#[test]
fn a_background_blur_is_an_error_only_over_other_art() {
    let blur = "<foreignObject width='8' height='8'>
        <div xmlns='http://www.w3.org/1999/xhtml' style='backdrop-filter:blur(2px)'/></foreignObject>";
    assert_eq!(crate::draw(svg(8, 8, &format!("{blur}{PAGE}"))), solid(8, 8, RED));
    assert_says(&faults(svg(8, 8, &format!("{PAGE}<g>{blur}</g>"))), &["background blur"]);
}

#[test]
fn a_further_page_of_inkscape_is_an_error_if_it_has_art() {
    let pages = "<i:namedview xmlns:i='urn:inkscape'><i:page width='8' height='8'/>
        <i:page x='10' width='8' height='8'/></i:namedview>";
    let scrap = "<circle cx='-20' r='4'/>";
    assert_eq!(crate::draw(svg(8, 8, &format!("{pages}{PAGE}{scrap}"))), solid(8, 8, RED));
    assert_says(
        &faults(svg(8, 8, &format!("{pages}<g transform='translate(10)'>{PAGE}</g>"))),
        &["further Inkscape page"],
    );
}

#[test]
fn every_rule_that_reads_an_svg_can_accept_the_rest_of_it() {
    let lacking = format!("{DEFINITIONS}<rect width='64' height='64' fill='red'/>{}", CASES[0].0);
    for (rule, sprite) in [
        ("[[sprites]]\nfiles = 'a.svg'", Some("a")),
        ("[[sprites]]\nfiles = 'a.svg'\nelements = 'sky'", None),
        ("[[cards]]\ntable = 't.csv'\ntemplate = 'a.svg'", Some("t/one")),
        ("[[cards]]\ntable = 't.csv'\ntemplate = 'links.svg'", Some("t/one")),
        ("[[materials]]\nfiles = 'a.svg'", None),
        ("[[materials]]\nfiles = 'plain.svg'\nfill = 'a.svg'", None),
        ("[[scribbles]]\nname = 's'\nstrokes = 'a.svg'\nstroke_frames = 1", None),
        ("[[scribbles]]\nname = 's'\nrooms = [{ files = 'a.svg' }]", Some("a")),
        ("[[maps]]\nname = 'm'\nlayers = ['a.svg']", None),
    ] {
        let project = Project::new();
        project
            .file("a.svg", svg(64, 64, &lacking))
            .file("plain.svg", svg(8, 8, PAGE))
            .file("t.csv", "id\none");
        if rule.contains("links.svg") {
            project.file("links.svg", svg(64, 64, "<image href='a.svg'/>"));
        }
        assert_says(&project.config(rule).faults(), &["a.svg", "`sky`"]);
        project.config(&format!("{rule}\nallow_unsupported = true")).build();
        assert!(sprite.is_none_or(|name| project.picture(name, 0) == solid(64, 64, RED)), "{rule}");
        assert_says(&project.config(rule).faults(), &["a.svg", "`sky`"]);
    }
}
