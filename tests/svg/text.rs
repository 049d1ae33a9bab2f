//! Fonts and fallback.

use deckle_tests::Project;
use deckle_tests::svg::{HAND_FONT, assert_says, ink, svg};
use image::RgbaImage;
use image::imageops::crop_imm;

use crate::{draw, draw_in, faults, notes};

fn line(family: &str, text: &str) -> String {
    svg(200, 40, &format!("<text x='2' y='30' font-size='24' font-family=\"{family}\">{text}</text>"))
}

fn with_hand() -> Project {
    let project = Project::new();
    project.file("fonts/hand.ttf", HAND_FONT);
    project
}

#[test]
fn an_absent_family_is_stood_in_for_with_a_warning() {
    let project = Project::new();
    assert_eq!(draw_in(&project, line("Deckle Hand", "Gain")), draw(line("DejaVu Sans", "Gain")));
    assert_says(&notes(&project), &["Warning: the font family `Deckle Hand`"]);

    project.file("hand.ttf", HAND_FONT);
    assert!(project.rebuild_equals_clean().notes.is_empty());
    assert_ne!(project.picture("a", 0), draw(line("DejaVu Sans", "Gain")));
}

#[test]
fn generic_families_are_the_bundled_ones() {
    let project = Project::new();
    for (generic, name) in
        [("sans-serif", "DejaVu Sans"), ("'Serif'", "DejaVu Serif"), ("monospace", "DejaVu Sans Mono")]
    {
        assert_eq!(draw_in(&project, line(generic, "Gain")), draw(line(name, "Gain")));
        assert_eq!(notes(&project), "");
    }
    assert_ne!(draw(line("serif", "Gain")), draw(line("monospace", "Gain")));
}

#[test]
fn a_font_goes_by_its_family_in_any_case_and_by_its_postscript_name() {
    let project = with_hand();
    let expected = draw_in(&project, line("Deckle Hand", "Gain"));
    for family in ["deckle hand", "'DeckleHand-Regular'", "Absent, 'Deckle Hand', serif"] {
        assert_eq!(draw_in(&project, line(family, "Gain")), expected, "{family}");
    }
}

#[test]
fn only_the_characters_that_a_font_lacks_fall_back() {
    let project = with_hand();
    let words = draw_in(&project, line("Deckle Hand", "Gain 2"));
    let width = ink(&words)[2] + 1;
    let start = |picture: &RgbaImage| crop_imm(picture, 0, 0, width, 40).to_image();
    for tail in ["★", "❤\u{fe0f} fit", "لا سلام"] {
        let mixed = draw_in(&project, line("Deckle Hand", &format!("Gain 2 {tail}")));
        assert_eq!(start(&mixed), start(&words), "{tail}");
        assert!(ink(&mixed)[2] > width + 15, "{tail}");
    }
    assert_eq!(draw_in(&project, line("Deckle Hand", "★")), draw(line("DejaVu Sans", "★")));
}

#[test]
fn a_character_that_no_font_has_is_an_error() {
    assert_says(&faults(line("serif", "Gain 龍")), &["a.svg, line 2, column 1", "`龍` (U+9F8D)"]);
}

#[test]
fn fonts_matter_only_to_text() {
    let project = Project::new();
    project.file("a.svg", svg(8, 8, "<rect width='8' height='8'/>")).build();
    assert_eq!(project.file("broken.ttf", "no font").report().reused, 1);
    assert_says(&project.file("b.svg", line("serif", "Gain")).faults(), &["broken.ttf: is not a readable"]);
}

#[test]
fn an_ignored_font_is_not_read() {
    let project = with_hand();
    let expected = draw_in(&project, line("Deckle Hand", "Gain"));
    project.file("old/broken.ttf", "no font").config("[[sprites]]\nfiles = 'old/**'\nignore = true");
    assert_eq!(draw_in(&project, line("Deckle Hand", "Gain")), expected);
    project.config("[[sprites]]\nfiles = '**/*.ttf'\nignore = true").rebuild_equals_clean();
    assert_ne!(project.picture("a", 0), expected);
}
