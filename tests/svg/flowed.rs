//! Flowed text outside a card's template.

use deckle_tests::Project;
use deckle_tests::pictures::psnr;
use deckle_tests::svg::{ink, svg};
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
fn what_has_no_room_is_left_out_in_silence() {
    let project = Project::new();
    let picture = draw_in(&project, flowed("", "Gain one gold coin now"));
    assert_lines(&picture, "start", &[(10.0, FIRST, "Gain one"), (10.0, FIRST + 25.0, "gold coin")]);
    assert_eq!(notes(&project), "");
}

#[test]
fn a_tenth_of_the_last_line_may_lie_outside() {
    let [fits, is_cut] =
        ["31px", "32px"].map(|height| draw(flowed(&format!("line-height:{height}"), "Gain one gold")));
    assert_lines(&fits, "start", &[(10.0, FIRST + 3.0, "Gain one"), (10.0, FIRST + 34.0, "gold")]);
    assert_lines(&is_cut, "start", &[(10.0, FIRST + 3.5, "Gain one")]);
}

#[test]
fn a_word_that_is_wider_than_the_shape_is_broken() {
    let picture = draw(flowed("", "nnnnnnnnnn no"));
    assert_lines(&picture, "start", &[(10.0, FIRST, "nnnnnnn"), (10.0, FIRST + 25.0, "nnn no")]);
}

#[test]
fn each_line_is_as_tall_as_its_own_words_and_as_the_text() {
    let (large, small) = ("<tspan font-size='28'>Gain</tspan>", "<tspan font-size='10'>golden coins</tspan>");
    let first = 10.0 + (FIRST - 10.0) * 1.4;
    let picture = draw(flowed("", &format!("{large}<tspan font-size='10'>nnnn </tspan>{small}")));
    let words = format!("{large}<tspan font-size='10'>nnnn</tspan>");
    assert_lines(&picture, "start", &[(10.0, first, &words), (10.0, FIRST + 35.0, small)]);
}

#[test]
fn it_fills_both_sides_of_a_gap_whatever_its_own_place() {
    let shape = "<path id='u' d='M10 10H60V35H110V10H160V60H10Z' fill='none'/>";
    let picture =
        draw(page(&format!("{shape}<text x='70' y='70' style='shape-inside:url(#u)'>one two three</text>")));
    assert_lines(
        &picture,
        "start",
        &[(10.0, FIRST, "one"), (110.0, FIRST, "two"), (10.0, FIRST + 25.0, "three")],
    );
}

#[test]
fn an_inline_size_is_a_column_below_its_anchor() {
    let picture =
        draw(page("<text x='100' y='30' style='inline-size:100px;text-anchor:middle'>Gain one gold</text>"));
    assert_lines(&picture, "middle", &[(100.0, 30.0, "Gain one"), (100.0, 55.0, "gold")]);
}

#[test]
fn a_line_that_finds_no_room_and_cannot_move_down_ends_the_text() {
    let far = page("<text y='1e9' style='inline-size:1px'>word</text>");
    for text in [flowed("line-height:1e38", "word"), far] {
        let picture = draw(text.replace("</g>", "<text y='20'>a</text></g>"));
        assert_lines(&picture, "start", &[(0.0, 20.0, "a")]);
    }
}

#[test]
fn old_paragraphs_have_their_own_direction_and_empty_ones_take_no_line() {
    let root = |words| {
        draw(page(&format!("<flowRoot><flowRegion><use href='#r' x='9'/></flowRegion>{words}</flowRoot>")))
    };
    let picture = root("<flowPara/><flowDiv>a</flowDiv><flowPara/><flowPara direction='rtl'>b</flowPara>");
    assert_lines(
        &picture,
        "start",
        &[(10.0, FIRST, "a"), (0.0, FIRST + 25.0, "<tspan x='110' text-anchor='end'>b</tspan>")],
    );
    let picture = root("<flowPara xml:space='preserve'>a\nb<flowLine/>c</flowPara>");
    assert_lines(&picture, "start", &[(10.0, FIRST, "a b"), (10.0, FIRST + 25.0, "c")]);
}
