//! `copies`, `back` and `bleed`, as a blob has them.

use deckle_runtime::{Card, Sprite};
use deckle_tests::Project;
use deckle_tests::pictures::solid;
use deckle_tests::svg::{BLUE, GREEN, RED, assert_says};

use crate::RULE;

/// A red card of 63 by 88 mm, in 3 mm of blue.
pub const BLED: &str =
    "<rect width='100%' height='100%' fill='blue'/><rect x='3' y='3' width='63' height='88' fill='red'/>";

/// An SVG whose unit is a millimetre.
pub fn page(width: u32, height: u32, body: &str) -> String {
    let size = format!("width='{width}mm' height='{height}mm' viewBox='0 0 {width} {height}'");
    format!("<svg xmlns='http://www.w3.org/2000/svg' {size}>{body}</svg>")
}

#[test]
fn the_sprite_and_its_boxes_leave_the_bleed_out() {
    let project = Project::new();
    let body = format!(
        "{BLED}<rect data-box='b' x='13' y='23' width='10' height='5'/><text x='{{{{x}}}}' y='50' font-size='6'>{{{{text}}}}</text>"
    );
    project.file("frame.svg", page(69, 94, &body)).file("t.csv", "id,x,text\na,9,\n");
    for bleed in ["3mm", "0,3 CM", "0.11811in"] {
        let blob = project.config(&format!("{RULE}bleed = '{bleed}'\nheight = 176")).build();
        let (card, picture) = (blob.require::<Card>("t/a").unwrap(), project.picture("t/a", 0));
        assert_eq!((picture.dimensions(), card.physical.unwrap().millimetres), ((126, 176), [63.0, 88.0]));
        assert!(picture.pixels().all(|pixel| pixel[0] > 240 && pixel[3] == 255));
        assert_eq!(card.rect("b").unwrap().map(f32::round), [20.0, 40.0, 20.0, 10.0]);
    }
    assert_says(
        &project.file("t.csv", "id,x,text\na,1,Hi\n").faults(),
        &["column `text`", "runs off the card"],
    );
    assert_says(
        &project.config(&format!("{RULE}bleed = '35mm'")).faults(),
        &["69.0 by 94.0 mm", "leaves nothing"],
    );
    for wrong in ["3", "'3'", "'-1mm'", "'5%'"] {
        assert_says(&project.config(&format!("{RULE}bleed = {wrong}")).faults(), &["line 4", "\"3mm\""]);
    }
}

#[test]
fn a_back_is_a_picture_or_a_template_that_each_row_may_pick() {
    let project = Project::new();
    project.file("frame.svg", page(69, 94, BLED)).png("backs/photo.png", &solid(200, 400, GREEN));
    project.file(
        "backs/own.svg",
        page(138, 188, "<rect x='5' y='5' width='128' height='178' fill='{{colour}}'/>"),
    );
    project.file("backs/spare.svg", page(69, 94, "<text>{{id}}</text>"));
    let table = "id,back,colour\na,photo.png,\nb,photo.png,\nc,own.svg,red\nd,own.svg,blue\ne,,\n";
    let blob = project
        .config(&format!("{RULE}bleed = '3mm'\nheight = 88\nback = 'backs/{{{{back}}}}'"))
        .file("t.csv", table)
        .build();
    let back = |id: &str| blob.find::<Sprite>(&Card::back(&format!("t/{id}"))).unwrap();
    for (id, colour) in [("a", GREEN), ("c", RED), ("d", BLUE)] {
        assert!(project.picture(&format!("t/{id}#back"), 0) == solid(63, 88, colour), "{id}");
    }
    assert!(back("a").unwrap().tiers == back("b").unwrap().tiers && back("e").is_none());
    assert_eq!(blob.count::<Sprite>(), 9);

    assert_eq!(project.png("backs/photo.png", &solid(9, 9, RED)).rebuild_equals_clean().reused, 3);
    assert_eq!(project.file("t.csv", table.replace("e,,", "e,own.svg,red")).rebuild_equals_clean().reused, 4);
    project.file("t.csv", "id,back,colour\na,foto.png,\nb,own.svg,rot\n");
    assert_says(&project.faults(), &["row 2, column `back`", "photo.png", "row 3, column `colour`"]);
}

#[test]
fn copies_are_whole_numbers() {
    let project = crate::project("", "id,Qty\na,3\nb,\nc,0\n");
    let blob = project.config(&format!("{RULE}copies = 'qty'")).build();
    assert!(blob.iter::<Card>().map(|card| card.unwrap().physical.unwrap().copies).eq([3, 1, 0]));
    project.file("t.csv", "id,qty\na,two\nb,1.5\nc,-1\n");
    assert_says(
        &project.faults(),
        &["row 2, column `qty`: `two` is not a number of copies", "row 3", "row 4"],
    );
    assert_says(
        &project.file("t.csv", "id,qty\na,99999\nb,2\n").faults(),
        &["row 3", "more than 100000 copies"],
    );
    assert_says(&project.file("t.csv", "id,qt\na,1\n").faults(), &["deckle.toml", "no column `qty`", "`qt`"]);
}
