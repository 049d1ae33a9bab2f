//! Flowed text outside a card's template.

use deckle_tests::Project;
use deckle_tests::pictures::psnr;
use deckle_tests::svg::{assert_says, ink, svg};
use image::RgbaImage;

use crate::{draw, draw_in, notes};

const SHAPE: &str = "<rect id='r' x='10' y='10' width='100' height='60' display='none'/>";

fn page(body: &str) -> String {
    svg(200, 100, &format!("<g font-size='20'>{SHAPE}{body}</g>"))
}

fn flowed(style: &str, words: &str) -> String {
    page(&format!("<text style='shape-inside:url(#r);{style}'>{words}</text>"))
}

/// Checks that a picture has these `lines`, each of which has its `anchor` at an x, on a baseline.
#[track_caller]
fn assert_lines(picture: &RgbaImage, anchor: &str, lines: &[(f32, f32, &str)]) {
    let line = |(x, y, words): &(f32, f32, &str)| {
        format!("<text x='{x}' y='{y}' text-anchor='{anchor}'>{words}</text>")
    };
    let expected = draw(page(&lines.iter().map(line).collect::<String>()));
    assert!(psnr(picture, &expected) > 45.0, "ink {:?}, and not {:?}", ink(picture), ink(&expected));
}

/// The first baseline, with lines of 25, in a font that is 0.7974 above its baseline.
const FIRST: f32 = 10.0 + 2.5 + 15.95;

#[test]
fn the_lines_that_were_saved_with_it_stay() {
    let picture = draw(flowed("", "<tspan x='2' y='90'>Gain one gold coin</tspan>"));
    assert_lines(&picture, "start", &[(2.0, 90.0, "Gain one gold coin")]);
}

#[test]
fn without_them_it_is_wrapped_and_stars_and_brackets_are_text() {
    let words = "Gain <tspan fill='red'>*1*\n  [gold]</tspan>";
    let lines = |x| {
        [
            (x, FIRST, "Gain <tspan fill='red'>*1*</tspan>"),
            (x, FIRST + 25.0, "<tspan fill='red'>[gold]</tspan>"),
        ]
    };
    assert_lines(&draw(flowed("", words)), "start", &lines(10.0));
    assert_lines(&draw(flowed("text-align:center", words)), "middle", &lines(60.0));
    assert_lines(&draw(flowed("text-align:end", words)), "end", &lines(110.0));
}

#[test]
fn it_keeps_its_line_breaks_its_spacing_and_its_direction() {
    let picture = draw(flowed("white-space:pre;line-height:22px;shape-padding:4px", "a\nb"));
    assert_lines(&picture, "start", &[(14.0, FIRST + 2.5, "a"), (14.0, FIRST + 24.5, "b")]);
    let picture = draw(flowed("direction:rtl", "אב (גד) 12 שלום"));
    assert_lines(
        &picture,
        "end",
        &[(110.0, FIRST, "\u{202b}אב (גד) 12\u{202c}"), (110.0, FIRST + 25.0, "שלום")],
    );
}

#[test]
fn it_keeps_clear_of_a_badge() {
    let badge = "<rect id='b' width='20' height='20' transform='translate(10 10)' fill='none' style='shape-margin:4px'/>";
    let text = "<text style='shape-inside:url(#r);shape-subtract:url(#b)'>Gain gold</text>";
    assert_lines(
        &draw(page(&[badge, text].concat())),
        "start",
        &[(34.0, FIRST, "Gain"), (10.0, FIRST + 25.0, "gold")],
    );
}

#[test]
fn that_of_an_old_inkscape_has_paragraphs() {
    let text = "<flowRoot><flowRegion><use href='#r'/></flowRegion>\n<flowPara>a</flowPara>\n\
                <flowPara style='text-align:end'><flowSpan fill='red'>b</flowSpan></flowPara></flowRoot>";
    let lines =
        [(10.0, FIRST, "a"), (0.0, FIRST + 25.0, "<tspan x='110' text-anchor='end' fill='red'>b</tspan>")];
    assert_lines(&draw(page(text)), "start", &lines);
}

#[test]
fn what_has_no_room_is_left_out_with_a_warning() {
    let project = Project::new();
    let picture = draw_in(&project, flowed("", "Gain one gold coin now"));
    assert_lines(&picture, "start", &[(10.0, FIRST, "Gain one"), (10.0, FIRST + 25.0, "gold coin")]);
    assert_says(&notes(&project), &["Warning: a `<text>` does not fit its shape"]);
}
