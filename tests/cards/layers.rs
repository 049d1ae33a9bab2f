//! Drawing a card in layers that rows share must change nothing but the time.

use deckle_tests::pictures::{max_difference, solid};
use deckle_tests::svg::{BLUE, RED};
use image::RgbaImage;

use crate::{plain, project};

const DEFINITIONS: &str = "<clipPath id='round'><circle cx='100' cy='50' r='45.3'/></clipPath>
    <clipPath id='half' clipPathUnits='objectBoundingBox'><rect width='.5' height='1'/></clipPath>
    <mask id='mask'><rect width='120' height='100' fill='#888'/></mask>
    <filter id='blur'><feGaussianBlur stdDeviation='2'/></filter>
    <linearGradient id='fade'><stop stop-color='gold'/><stop offset='1' stop-color='teal'/></linearGradient>";

const PARTS: &str = "<rect x='30' y='5' width='150' height='90' fill='orange'/>
    <circle cx='80' cy='50' r='40' fill='{{colour}}' fill-opacity='.7'/>
    <path d='M0 60H200' stroke='black' stroke-width='3'/>
    <rect x='70' width='30' height='100' fill='#8af' style='mix-blend-mode:multiply'/>
    <text x='60' y='55' font-size='30'>{{id}}</text>";

/// Colour that is nearly clear is imprecise, so pictures are compared as they show.
fn premultiplied(picture: &RgbaImage) -> RgbaImage {
    let mut shown = picture.clone();
    deckle_runtime::pixels::premultiply(picture, &mut shown);
    shown
}

#[test]
fn a_card_is_the_picture_that_its_filled_template_is() {
    let groups = [
        "transform='rotate(5)'",
        "opacity='.6'",
        "clip-path='url(#round)' transform='translate(9)'",
        "clip-path='url(#half)'",
        "mask='url(#mask)'",
        "filter='url(#blur)'",
        "style='isolation:isolate'",
        "style='mix-blend-mode:screen'",
        "id='copied'",
    ];
    for group in groups {
        let under = "<rect width='140' height='100' fill='url(#fade)'/>";
        let body =
            format!("{DEFINITIONS}{under}<g {group}>{PARTS}</g><use href='#copied' transform='scale(.3)'/>");
        let project = project(&body, "id,colour\nab,red\ncd,red\nef,blue");
        project.build();
        for (id, colour) in [("cd", "red"), ("ef", "blue")] {
            let expected = plain(&body.replace("{{id}}", id).replace("{{colour}}", colour));
            let actual = project.picture(&format!("t/{id}"), 0);
            let difference = max_difference(&premultiplied(&actual), &premultiplied(&expected));
            assert!(difference <= 3, "{group}: off by {difference}");
        }
    }
}

#[test]
fn an_edit_redraws_only_its_cards_and_equals_a_clean_build() {
    let body = format!(
        "{DEFINITIONS}<g clip-path='url(#round)'>{PARTS}<image href='{{{{art}}}}.png' x='90' y='40'/></g>"
    );
    let mut table = "id,colour,art\na,red,x\nb,red,x\nc,blue,y\n".to_owned();
    let project = project(&body, &table);
    project.png("x.png", &solid(9, 9, RED)).png("y.png", &solid(9, 9, RED)).build();
    let redrawn = || {
        let report = project.rebuild_equals_clean();
        report.jobs - report.reused
    };
    for (old, new, count) in [("b,red", "b,blue", 1), ("a,red", "new,red,y\na,red", 1), ("c,blue,y\n", "", 0)]
    {
        table = table.replace(old, new);
        project.file("t.csv", &table);
        assert_eq!(redrawn(), count, "{table}");
    }
    project.png("x.png", &solid(9, 9, BLUE));
    assert_eq!(redrawn(), 2);
    project.file("frame.svg", deckle_tests::svg::svg(200, 100, &body.replace("orange", "pink")));
    assert_eq!(redrawn(), 3);
}
