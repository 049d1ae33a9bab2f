//! Sizes, encodings, colours, damage and limits.

use std::io::Write;

use deckle_tests::Project;
use deckle_tests::svg::{BLUE, CLEAR, GREEN, RED, assert_says, ink, svg};

use crate::{draw, draw_in, faults, notes};

const SQUARE: &str = r#"<rect width="8" height="8" fill="red"/>"#;

fn gzip(bytes: &[u8]) -> Vec<u8> {
    let mut encoder = flate2::write::GzEncoder::new(Vec::new(), flate2::Compression::fast());
    encoder.write_all(bytes).unwrap();
    encoder.finish().unwrap()
}

#[test]
fn the_size_comes_from_units_or_the_view_box_or_the_drawing() {
    let size = |root: &str| {
        let body = r#"<rect x="10" y="10" width="20" height="30" stroke="red" stroke-width="4"/>"#;
        draw(format!(r#"<svg xmlns="http://www.w3.org/2000/svg" {root}>{body}</svg>"#)).dimensions()
    };
    assert_eq!(size(r#"width="25.4mm" height="25.4mm""#), (96, 96));
    assert_eq!(size(r#"width="100%" height="100%" viewBox="0 0 50 70""#), (50, 70));
    assert_eq!(size(r#"width="100" viewBox="0 0 50 70""#), (100, 140));
    assert_eq!(size(""), (32, 42));
    assert_eq!(size(r#"width="1in""#), (96, 42));

    let project = Project::new();
    let disc = draw_in(&project, "<svg xmlns='http://www.w3.org/2000/svg'><circle r='24' fill='red'/></svg>");
    assert_eq!((disc.dimensions(), disc[(10, 10)].0, disc[(38, 38)].0), ((48, 48), RED, RED));
    project.file("b.svg", svg(48, 48, "<image href='a.svg'/>")).build();
    assert_eq!([(10, 10), (38, 38), (1, 1)].map(|at| project.picture("b", 0)[at].0), [RED, RED, CLEAR]);
}

#[test]
fn a_drawing_with_no_shapes_keeps_its_size() {
    assert_eq!(draw(svg(12, 7, "")), image::RgbaImage::new(12, 7));
}

#[test]
fn a_drop_shadow_is_drawn_and_survives_trimming() {
    let filter = r#"<filter id="f" width="3" height="3"><feDropShadow dx="10" dy="10" stdDeviation="0" flood-color="blue"/></filter>"#;
    let picture = draw(svg(32, 32, &format!(r#"{filter}<g filter="url(#f)">{SQUARE}</g>"#)));
    assert_eq!([(4, 4), (14, 14), (24, 24)].map(|at| picture[at].0), [RED, BLUE, CLEAR]);
}

#[test]
fn zipped_files_encodings_and_entities_give_the_same_picture() {
    let plain = svg(40, 20, r#"<text y="15" fill="red">é</text>"#);
    let declared = |encoding| format!("<?xml version=\"1.0\" encoding=\"{encoding}\"?>\r\n{plain}");
    let entities = format!(
        "<!DOCTYPE svg [<!ENTITY ns_svg \"http://www.w3.org/2000/svg\"><!ENTITY st0 'fill:red;'>]>{}",
        plain.replace("http://www.w3.org/2000/svg", "&ns_svg;").replace(r#"fill="red""#, r#"style="&st0;""#)
    );
    let forms: [Vec<u8>; 5] = [
        gzip(plain.as_bytes()),
        format!("\u{feff}{}", declared("utf-8")).into(),
        declared("iso-8859-1").chars().map(|character| character as u8).collect(),
        format!("\u{feff}{}", declared("utf-16")).encode_utf16().flat_map(u16::to_le_bytes).collect(),
        entities.into(),
    ];
    let expected = draw(&plain);
    ink(&expected);
    for (index, form) in forms.iter().enumerate() {
        assert!(draw(form) == expected, "form {index}");
    }
}

#[test]
fn current_color_is_the_rule_s_or_black_with_a_hint() {
    let project = Project::new();
    let icon = svg(8, 8, &SQUARE.replace("red", "currentColor"));
    assert_eq!(draw_in(&project, &icon)[(4, 4)].0, [0, 0, 0, 255]);
    assert_says(&notes(&project), &["Hint: `currentColor`"]);

    project.config("[[sprites]]\nfiles = '*.svg'\ncolor = 'lime'");
    assert_eq!((draw_in(&project, &icon)[(4, 4)].0, notes(&project)), (GREEN, String::new()));

    let own = draw_in(project.config(""), icon.replace("<rect", "<rect color='blue'"));
    assert_eq!((own[(4, 4)].0, notes(&project)), (BLUE, String::new()));
}

#[test]
fn linked_style_sheets_apply_and_are_watched() {
    let project = Project::new();
    project.file("look.css", "rect { fill: blue }");
    let linked = format!("<?xml-stylesheet type='text/css' href='look.css'?>{}", svg(8, 8, SQUARE));
    assert_eq!(draw_in(&project, linked)[(4, 4)].0, BLUE);
    project.file("look.css", "rect { fill: lime }").rebuild_equals_clean();
    assert_eq!(project.picture("a", 0)[(4, 4)].0, GREEN);

    let imports = "<style>@import url('look.css'); @import url(https://fonts.example/a.css);</style>";
    assert_eq!(draw_in(&project, svg(8, 8, &format!("{imports}{SQUARE}")))[(4, 4)].0, GREEN);
    assert_eq!(notes(&project), "");
    assert_says(&project.remove("look.css").faults(), &["there is no file `look.css`"]);
}

#[test]
fn what_cannot_be_drawn_is_reported() {
    assert_says(
        &faults(svg(8, 8, "<use href='icons.svg#a'/>")),
        &["a.svg, line 2, column 1", "there is no file `icons.svg`"],
    );
    assert_says(&faults(svg(8, 8, "<rect fill='url(inks.svg#a)'/>")), &["there is no file `inks.svg`"]);
}

#[test]
fn damaged_files_are_named_with_their_place() {
    let good = svg(8, 8, SQUARE);
    assert_says(&faults(svg(8, 8, "<g>\n  </rect>")), &["a.svg, line 3, column 3: is not well-formed XML"]);
    assert_says(&faults(&good[..good.len() - 8]), &["line 2", "ends too early"]);
    assert_says(&faults(&gzip(good.as_bytes())[..40]), &["cannot be unzipped"]);
    assert_says(&faults("<html/>"), &["is not SVG"]);
    assert_says(&faults(b"<svg>\xe9</svg>"), &["UTF-8"]);
    assert_says(&faults(svg(0, 8, SQUARE)), &["not above 0"]);
}

#[test]
fn nesting_is_drawn_up_to_the_limit_and_refused_past_it() {
    let nested = |depth| {
        svg(
            8,
            8,
            &format!(
                "{}{SQUARE}{}",
                "<g clip-path='none' style='isolation:isolate'>".repeat(depth),
                "</g>".repeat(depth)
            ),
        )
    };
    assert_eq!(draw(nested(254))[(4, 4)].0, RED);
    assert_says(&faults(nested(50_000)), &["more than 256 levels"]);
    let masks: String =
        (0..5000).map(|n| format!("<mask id='m{n}'><g mask='url(#m{})'/></mask>", n + 1)).collect();
    assert_says(&faults(svg(8, 8, &(masks + "<g mask='url(#m0)'/>"))), &["more than 256 levels"]);
}

#[test]
fn files_that_would_take_all_memory_are_refused() {
    assert_says(&faults(svg(100_000, 100_000, SQUARE)), &["a.svg", "100000 by 100000"]);

    let tenfold = |n: u32| format!("<g id='g{}'>{}</g>", n + 1, format!("<use href='#g{n}'/>").repeat(10));
    let copies = format!("<g id='g0'>{SQUARE}</g>{}", (0..12).map(tenfold).collect::<String>());
    assert_says(&faults(svg(8, 8, &copies)), &["more than 1000000 elements"]);

    let entity = format!("<!DOCTYPE svg [<!ENTITY a '{}'>]>", "x".repeat(100_000));
    assert_says(&faults(entity + &svg(8, 8, &"&a;".repeat(10_000))), &["more than 256 MiB"]);

    let region = "filterUnits='userSpaceOnUse' x='-1e5' y='-1e5' width='2e5' height='2e5'";
    let blurred = format!("<filter id='f' {region}><feOffset/></filter><g filter='url(#f)'>{SQUARE}</g>");
    assert_eq!(draw(svg(8, 8, &blurred))[(4, 4)].0, RED);
    assert_says(&faults(svg(2000, 2000, &blurred)), &["a filter's region"]);

    let tile =
        format!("<pattern id='p' patternUnits='userSpaceOnUse' width='9e4' height='9e4'>{SQUARE}</pattern>");
    assert_says(&faults(svg(8, 8, &(tile + &SQUARE.replace("red", "url(#p)")))), &["a pattern's tile"]);
}
