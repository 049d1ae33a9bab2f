//! Transforms, filter functions, and what editors draw in ways of their own.

use deckle_tests::Project;
use deckle_tests::svg::{BLUE, CLEAR, GREEN, RED, ink, svg};

use crate::draw;

#[test]
fn a_transform_has_units_an_origin_and_a_box() {
    let bar = |style: &str| {
        ink(&draw(svg(
            64,
            64,
            &format!("<g style='{style}'><rect x='10' y='20' width='20' height='10'/></g>"),
        )))
    };
    let placed = |x, y, width, height| {
        ink(&draw(svg(64, 64, &format!("<rect x='{x}' y='{y}' width='{width}' height='{height}'/>"))))
    };
    for (style, right) in [
        ("transform:translate(0.25in, 25%)", placed(34, 36, 20, 10)),
        ("transform-origin:center;transform:rotate(0.5turn)", placed(34, 34, 20, 10)),
        ("transform-box:fill-box;transform-origin:center;transform:rotate(90deg)", placed(15, 15, 10, 20)),
        ("transform-box:fill-box;transform-origin:bottom right;scale:50%", placed(20, 25, 10, 5)),
        ("transform-box:fill-box;transform:translate3d(100%, 0, 0) scaleY(2)", placed(30, 20, 20, 20)),
    ] {
        assert_eq!(bar(style), right, "{style}");
    }
}

#[test]
fn filter_functions_reach_as_far_as_they_need() {
    let line = |filter: &str| {
        draw(svg(
            32,
            32,
            &format!("<path d='M0 4H8' stroke='red' stroke-width='8' style='filter:{filter}'/>"),
        ))
    };
    let shadow = line("drop-shadow(rgb(0 0 255) 1.25em 20px)");
    assert_eq!([(4, 1), (24, 24), (14, 14)].map(|at| shadow[at].0), [RED, BLUE, CLEAR]);
    assert_eq!(line("invert(100%) brightness(0.2)")[(4, 1)].0, [0, 51, 51, 255]);
    assert_eq!(line("grayscale()")[(4, 1)].0, [54, 54, 54, 255]);
    assert!(line("blur(4px)")[(4, 12)].0[3] > 0);
}

#[test]
fn a_non_scaling_stroke_keeps_its_width() {
    let stroked = |transform: &str, data: &str, effect: &str| {
        let path = format!(
            "<path id='p' d='{data}' fill='none' stroke='red' stroke-width='2' stroke-dasharray='8 4' {effect}/>"
        );
        draw(svg(64, 64, &format!("<defs>{path}</defs><use href='#p' transform='{transform}'/>")))
    };
    let (right, effect) = (stroked("", "M8 8H56V56", ""), "vector-effect='non-scaling-stroke'");
    assert!(stroked("scale(8)", "M1 1H7V7", effect) == right);
    assert!(stroked("scale(8 2)", "M1 4H7V28", effect) == right);
}

#[test]
fn a_layer_of_old_inkscape_blends_with_its_background() {
    let layers = |around: &str| {
        format!(
            "<filter id='f'><feBlend in2='BackgroundImage' mode='multiply'/></filter><rect width='20' height='10' fill='#ff0'/>
             <g style='{around}'><rect x='10' width='20' height='10' fill='CYAN' filter='url(#f)'/></g>"
        )
    };
    for (around, right) in [("", GREEN), ("enable-background:new", [0, 255, 255, 255])] {
        let picture = draw(svg(30, 10, &layers(around)));
        assert_eq!([picture[(15, 5)].0, picture[(25, 5)].0], [right, [0, 255, 255, 255]]);

        let project = Project::new();
        project
            .file("frame.svg", svg(30, 10, &layers(around).replace("CYAN", "{{ink}}")))
            .file("t.csv", "id,ink\na,cyan");
        project.config("[[cards]]\ntable = 't.csv'\ntemplate = 'frame.svg'").build();
        assert!(project.picture("t/a", 0) == picture, "{around}");
    }
}

#[test]
fn an_angular_gradient_of_figma_is_drawn() {
    let body = "<g transform='matrix(0 0.032 -0.032 0 32 32)'><foreignObject x='-1000' y='-1000' width='2000' height='2000'>
        <div xmlns='http://www.w3.org/1999/xhtml' style='background:conic-gradient(from 90deg,rgba(255, 0, 0, 1) 0deg,red 90deg,
        lime 90deg 180deg,blue 360deg);height:100%;width:100%;opacity:1'></div></foreignObject></g>";
    let picture = draw(svg(64, 64, body));
    assert_eq!([picture[(16, 48)].0, picture[(16, 16)].0], [RED, GREEN]);
    let [_, green, blue, _] = picture[(60, 32)].0;
    assert!(green.abs_diff(126) < 3 && blue.abs_diff(129) < 3, "{green} {blue}");

    let project = Project::new();
    project.file("frame.svg", svg(64, 64, &format!("{body}<g id='{{{{id}}}}'/>"))).file("t.csv", "id\na");
    project.config("[[cards]]\ntable = 't.csv'\ntemplate = 'frame.svg'").build();
    assert!(project.picture("t/a", 0) == picture);
}

#[test]
fn draw_io_labels_show_without_its_notice() {
    let label = "<text y='12'>Hi</text>";
    let feature = "requiredFeatures='http://www.w3.org/TR/SVG11/feature#Extensibility'";
    let body = format!(
        "<switch><foreignObject {feature}><div xmlns='http://www.w3.org/1999/xhtml'>Hi</div></foreignObject>{label}</switch>
         <switch><g {feature}/><a><text y='30'>Text is not SVG</text></a></switch>"
    );
    assert!(draw(svg(32, 32, &body)) == draw(svg(32, 32, label)));
}

#[test]
fn image_rendering_is_an_attribute_too() {
    let project = Project::new();
    project.png("dots.png", &image::RgbaImage::from_fn(2, 1, |x, _| image::Rgba([RED, BLUE][x as usize])));
    let picture = crate::draw_in(
        &project,
        svg(16, 8, "<g image-rendering='pixelated'><image href='dots.png' width='16' height='8'/></g>"),
    );
    assert_eq!([picture[(7, 4)].0, picture[(8, 4)].0], [RED, BLUE]);
}

#[test]
fn a_copy_turns_about_its_original_and_is_clipped_where_it_stands() {
    let right = draw(svg(16, 16, "<rect x='8' y='8' width='4' height='4' fill='red'/>"));
    let symbol = |more: &str| {
        format!(
            "<clipPath id='c'><rect width='4' height='4'/></clipPath>
             <symbol id='a' {more}><rect width='9' height='9' fill='red'/></symbol>"
        )
    };
    for body in [
        "<defs><rect id='a' width='4' height='4' fill='red'/></defs>
         <use href='#a' x='8' y='-8' style='transform-box:fill-box;transform-origin:center;rotate:90deg'/>"
            .into(),
        symbol("") + "<use href='#a' x='8' y='8' clip-path='url(#c)'/>",
        symbol("overflow='visible'") + "<use href='#a' transform='translate(8 8)' clip-path='url(#c)'/>",
        symbol("transform='scale(2)'") + "<use href='#a' width='2' height='2' style='x:8px;y:50%'/>",
    ] {
        assert!(draw(svg(16, 16, &body)) == right, "{body}");
    }
}

#[test]
fn the_background_fills_the_picture_beyond_the_view_box() {
    for more in ["viewBox='0 0 2 8' style='background:red none no-repeat'", "style='background:red;scale:.5'"]
    {
        let picture = draw(format!("<svg xmlns='http://www.w3.org/2000/svg' width='8' height='8' {more}/>"));
        assert!(picture.pixels().all(|pixel| pixel.0 == RED), "{more}");
    }
}

#[test]
fn an_underline_has_the_colour_of_its_text_and_a_tenth_of_its_size() {
    let text = "<text y='30' font-size='40' fill='red' style='text-decoration:UNDERLINE blue'>H</text>";
    let picture = draw(svg(30, 40, text));
    let rows: Vec<u32> = (30..40).filter(|&y| picture[(14, y)].0 == RED).collect();
    assert_eq!(rows, [32, 33, 34, 35]);
}

#[test]
fn a_blend_reaches_out_of_a_symbol_and_ends_at_its_edge() {
    let body = "<symbol id='a'><rect width='8' height='8' fill='yellow' style='mix-blend-mode:multiply'/></symbol>
        <rect width='8' height='8' fill='cyan'/><use href='#a' width='4' height='8'/><use href='#a' x='4' width='0'/>";
    let picture = draw(svg(8, 8, body));
    assert_eq!([picture[(3, 4)].0, picture[(4, 4)].0], [GREEN, [0, 255, 255, 255]]);
}

#[test]
fn turkish_capitals_keep_their_dots() {
    let text = |more: &str, words: &str| draw(svg(30, 30, &format!("<text y='20' {more}>{words}</text>")));
    assert!(text("xml:lang='tr' style='text-transform:uppercase'", "iı") == text("", "İI"));
}
