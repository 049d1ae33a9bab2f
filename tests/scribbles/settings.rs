//! Sheets of one's own, and settings that are at fault.

use deckle_runtime::Sprite;
use deckle_runtime::scribble::Scribble;
use deckle_tests::pictures::solid;

use crate::pencil;

#[test]
fn bad_settings_are_clear_errors() {
    let keys = [
        "cells = [0, 10]",
        "cells = []",
        "cells = [10, 100000]",
        "cell_size = 0",
        "cells = [4, 4]\ncell_size = 15",
        "timing = { step = 0 }",
        "timing = { spread = 0.9 }",
        "timing = { spred = 900 }",
        "timing = 3",
        "irregularity = 2",
        "stroke_frames = 3",
        "strokes = 'odd.png'",
        "strokes = 'three.png'",
        "strokes = 'thre.png'",
        "erase = 'odd.png'",
        "rooms = [{ files = 'rooms/*' }]",
        "[[scribbles]]\nname = 'pencil'",
        "[[scribbles]]\ncells = [2, 2]",
    ];
    let faults = keys.map(|keys| {
        let project = pencil(keys);
        project.png("odd.png", &solid(50, 15, [9; 4])).png("three.png", &solid(45, 15, [9; 4]));
        format!("{keys}\n{}\n", project.faults())
    });
    insta::assert_snapshot!(faults.join("\n"));
}

#[test]
fn a_sheet_builds_up_is_shared_and_is_no_sprite() {
    let keys = "strokes = 'half.png'\nstroke_frames = 3";
    let project = pencil(&format!("{keys}\n[[scribbles]]\nname = 'pen'\n{keys}"));
    let blob = project.png("half.png", &solid(3, 1, [0, 0, 0, 128])).build();
    let [pen, pencil] = ["pen", "pencil"].map(|name| blob.require::<Scribble>(name).unwrap());
    assert_eq!(pen.masks(&blob).unwrap()[0].pixels().unwrap(), [128, 192, 223]);
    assert_eq!((pen.strokes, blob.count::<Sprite>()), (pencil.strokes, 0));
}

#[test]
fn a_sheet_may_be_an_svg() {
    let svg = "<svg xmlns='http://www.w3.org/2000/svg' viewBox='0 0 8 2'><path d='M2 0h2v1H2z'/></svg>";
    let blob = pencil("strokes = 'pen.svg'").file("pen.svg", svg).build();
    let [strokes, _] = blob.require::<Scribble>("pencil").unwrap().masks(&blob).unwrap();
    let halves: Vec<u8> = strokes.pixels().unwrap().into_iter().skip(9).step_by(64 * 32).collect();
    assert_eq!(halves, [0, 0, 255, 0, 255, 0, 255, 0]);
}

#[test]
fn a_sheet_without_transparency_gets_a_warning() {
    let project = pencil("strokes = 'flat.png'");
    project.png("flat.png", &solid(8, 2, [255; 4])).build();
    assert!(project.builder().strict(true).run().unwrap_err().to_string().contains("opaque all over"));
}
