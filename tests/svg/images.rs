//! Linked and embedded pictures.

use deckle_tests::Project;
use deckle_tests::pictures::{encode, noise, placed, solid};
use deckle_tests::svg::{BLUE, CLEAR, GREEN, RED, assert_says, ink, svg};
use image::codecs::jpeg::JpegEncoder;
use image::{ImageEncoder, ImageFormat, Rgb, RgbImage, Rgba, RgbaImage};

use crate::{draw, draw_in, faults};

fn showing(link: &str) -> String {
    svg(8, 8, &format!("<image xlink:href='{link}' width='8' height='8'/>"))
}

fn data(kind: &str, bytes: &[u8]) -> String {
    format!("data:{kind},{}", percent_encoding::percent_encode(bytes, percent_encoding::NON_ALPHANUMERIC))
}

#[test]
fn a_linked_bitmap_keeps_its_pixels_and_is_watched() {
    let project = Project::new();
    project.png("my art/b.png", &noise(8, 8, 1));
    for link in ["my art/b.png", "my%20art/b.png", "my art\\b.png", "file://my art/b.png"] {
        assert_eq!(draw_in(&project, showing(link)), noise(8, 8, 1), "{link}");
    }
    project.png("my art/b.png", &noise(8, 8, 2)).rebuild_equals_clean();
    assert_eq!(project.picture("a", 0), noise(8, 8, 2));
}

#[test]
fn embedded_pictures_are_known_by_their_bytes() {
    let png = encode(solid(8, 8, BLUE), ImageFormat::Png);
    let inner = svg(2, 2, "<rect width='2' height='2' fill='blue'/>");
    for link in [data("image/jpeg", &png), data("application/octet-stream", &png), data("", inner.as_bytes())]
    {
        assert_eq!(draw(showing(&link)), solid(8, 8, BLUE));
    }
}

#[test]
fn a_gif_shows_its_first_frame_where_that_lies() {
    let mut bytes = Vec::new();
    let mut encoder = gif::Encoder::new(&mut bytes, 8, 8, &[255, 0, 0, 0, 0, 255]).unwrap();
    for (left, index) in [(4, 0), (0, 1)] {
        let frame = gif::Frame::from_indexed_pixels(4, 8, [index; 32], None);
        encoder.write_frame(&gif::Frame { left, ..frame }).unwrap();
    }
    drop(encoder);
    let expected = placed(&solid(4, 8, RED), 8, 8, [4, 0]);
    assert_eq!(draw(showing(&data("image/gif", &bytes))), expected);
    assert_eq!(draw_in(Project::new().file("b.gif", &bytes), showing("b.gif")), expected);
    assert_says(&faults(showing(&data("image/gif", &bytes[..30]))), &["is not a readable"]);
}

#[test]
fn a_photograph_is_the_way_up_that_its_exif_says() {
    let stored = RgbImage::from_fn(32, 16, |x, _| Rgb([if x < 16 { 255 } else { 0 }; 3]));
    let mut jpeg = Vec::new();
    let mut encoder = JpegEncoder::new(&mut jpeg);
    let quarter_turn = b"II*\0\x08\0\0\0\x01\0\x12\x01\x03\0\x01\0\0\0\x06\0\0\0\0\0\0\0";
    encoder.set_exif_metadata(quarter_turn.to_vec()).unwrap();
    stored.write_with_encoder(encoder).unwrap();
    let picture = draw_in(Project::new().file("b.jpg", jpeg), svg(32, 32, "<image href='b.jpg'/>"));
    assert!(picture[(8, 4)][0] > 250 && picture[(8, 28)][0] < 5);
    assert_eq!([picture[(8, 28)][3], picture[(24, 4)][3]], [255, 0]);
}

#[test]
fn a_bitmap_that_shrinks_is_averaged_at_each_tier() {
    let stripes =
        RgbaImage::from_fn(144, 144, |x, _| Rgba(if x % 3 == 0 { [255; 4] } else { [0, 0, 0, 255] }));
    let project = Project::new();
    project.png("b.png", &stripes).config("[[sprites]]\nfiles = 'a.svg'\ntiers = 2");
    project.file("via.svg", showing("b.png"));
    for link in ["b.png", "via.svg"] {
        draw_in(&project, showing(link));
        for tier in [0, 1] {
            assert!(project.picture("a", tier).pixels().all(|pixel| pixel[0].abs_diff(85) < 6), "{link}");
        }
    }
}

#[test]
fn a_bitmap_may_be_turned_flipped_and_cut_by_the_page() {
    use image::imageops::{crop_imm, flip_horizontal, rotate90};
    let (project, art) = (Project::new(), noise(8, 8, 1));
    project.png("b.png", &art);
    let moved = |transform: &str| {
        draw_in(&project, showing("b.png").replace("<image", &format!("<image transform='{transform}'")))
    };
    assert_eq!(moved("matrix(0 1 -1 0 8 0)"), rotate90(&art));
    assert_eq!(moved("matrix(-1 0 0 1 8 0)"), flip_horizontal(&art));
    assert_eq!(
        crop_imm(&moved("translate(-3 2)"), 0, 2, 5, 6).to_image(),
        crop_imm(&art, 3, 0, 5, 6).to_image()
    );
}

#[test]
fn pixel_art_stays_hard() {
    let pair = RgbaImage::from_fn(2, 2, |x, _| Rgba([RED, BLUE][x as usize]));
    let hard = showing("b.png").replace("<image", "<image style='image-rendering:pixelated'");
    let picture = draw_in(Project::new().png("b.png", &pair), hard);
    assert_eq!([picture[(3, 4)].0, picture[(4, 4)].0], [RED, BLUE]);
}

#[test]
fn a_linked_drawing_has_its_own_links_and_ends_at_its_edges() {
    let project = Project::new();
    let spilling = "<rect x='-50' y='-50' width='200' height='200' fill='red'/><image href='dot.png'/>";
    project.file("parts/b.svg", svg(8, 8, spilling)).png("parts/dot.png", &solid(2, 2, GREEN));
    let picture = draw_in(&project, svg(16, 16, "<image href='parts/b.svg' x='4' y='4'/>"));
    assert_eq!([(2, 2), (4, 4), (10, 10), (13, 13)].map(|at| picture[at].0), [CLEAR, GREEN, RED, CLEAR]);
}

#[test]
fn missing_and_broken_pictures_are_errors() {
    let project = Project::new();
    project.png("hero.png", &solid(1, 1, RED)).file("notes.txt", "text");
    project.file(
        "a.svg",
        svg(8, 8, "<image href='Hero.png'/>\n<image href='notes.txt'/>\n<image href='../b.png'/>"),
    );
    let expected =
        ["a.svg, line 2, column 1", "did you mean `hero.png`?", "notes.txt: is not a readable", "line 4"];
    assert_says(&project.faults(), &expected);
    assert_says(&faults(showing("https://art.example/b.png")), &["nothing is fetched"]);
    assert_says(
        &faults(showing("data:image/png;base64,AAAA")),
        &["line 2", "embeds a picture that is not a readable"],
    );
    assert_says(&faults(showing("data:image/png;base64,A?")), &["line 2", "base64 is damaged"]);
}

#[test]
fn a_picture_in_a_hidden_layer_may_be_missing() {
    assert_eq!(draw(svg(8, 8, "<g display='none'><image href='tracing.jpg'/></g>")), solid(8, 8, CLEAR));
}

#[test]
fn links_that_never_end_are_refused() {
    let project = Project::new();
    project.file("a.svg", showing("b.svg")).file("b.svg", showing("a.svg"));
    assert_says(&project.faults(), &["`a.svg` -> `b.svg` -> `a.svg`"]);
    assert_says(&faults(showing("a.svg")), &["`a.svg` -> `a.svg`"]);

    let chain = Project::new();
    for link in 0..20 {
        chain.file(&format!("{link}.svg"), showing(&format!("{}.svg", link + 1)));
    }
    assert_says(&chain.file("20.svg", svg(8, 8, "")).faults(), &["more than 256 levels"]);
}

#[test]
fn a_linked_drawing_fits_itself_to_its_image() {
    let shown = |own: &str, images: &str| {
        let body = "<rect width='4' height='4' fill='blue'/>";
        let inner = format!("<svg xmlns='http://www.w3.org/2000/svg' viewBox='0 0 4 4' {own}>{body}</svg>");
        let outer = svg(16, 16, &format!("<image href='b.svg' width='16' height='8' {images}/>"));
        ink(&draw_in(Project::new().file("b.svg", inner), outer))
    };
    let fit = |value: &str| format!("preserveAspectRatio='{value}'");
    let [left, middle, right, all] = [(0, 8), (4, 8), (8, 8), (0, 16)]
        .map(|(x, width)| ink(&placed(&solid(width, 8, BLUE), 16, 16, [x, 0])));
    assert_eq!(shown("", ""), middle);
    assert_eq!(shown(&fit("none"), ""), all);
    assert_eq!(shown(&fit("none"), &fit("xMaxYMax")), all);
    assert_eq!(shown(&fit("xMinYMin"), ""), left);
    assert_eq!(shown(&fit("xMinYMin slice"), ""), all);
    assert_eq!(shown(&fit("xMinYMin"), &fit("none")), all);
    assert_eq!(shown(&fit("xMidYMid meet"), &fit("xMaxYMax")), right);
}

#[test]
fn an_image_whose_side_is_no_length_is_left_out_with_a_warning() {
    let shown = |sides: &str| {
        let project = Project::new();
        let body = format!("<rect width='8' height='8' fill='red'/><image id='logo' href='b.png' {sides}/>");
        (draw_in(project.png("b.png", &solid(4, 4, BLUE)), svg(8, 8, &body)), crate::notes(&project))
    };
    for (sides, named) in [("width='8' height='auto'", "height=\"auto\""), ("width='wide'", "width=\"wide\"")]
    {
        let (picture, notes) = shown(sides);
        assert_eq!(picture, solid(8, 8, RED));
        assert_says(&notes, &["Warning", "`logo`", named, "remove"]);
    }
    for sides in ["width='8'", "width='8' height='-1'", "height='8' width='auto' style='width:auto'"] {
        assert_eq!(shown(sides), (solid(8, 8, BLUE), String::new()), "{sides}");
    }
}
