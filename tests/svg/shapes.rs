//! Shapes, paints and layers, against resvg at a larger size.

use deckle_runtime::pixels::premultiply;
use deckle_tests::svg::{BLUE, CLEAR, RED, svg};
use resvg::{tiny_skia, usvg};

use crate::draw;

const SIZE: [u32; 2] = [45, 38];
const SAMPLES: u32 = 8;

/// What `text` covers, premultiplied: resvg's picture at [`SAMPLES`] times the size, averaged.
fn reference(text: &str) -> Vec<u8> {
    let tree = usvg::Tree::from_str(text, &Default::default(), &Default::default()).unwrap();
    let mut large = tiny_skia::Pixmap::new(SIZE[0] * SAMPLES, SIZE[1] * SAMPLES).unwrap();
    resvg::render(
        &tree,
        tiny_skia::Transform::from_scale(SAMPLES as f32, SAMPLES as f32),
        &mut large.as_mut(),
    );
    let mut sums = vec![0; (SIZE[0] * SIZE[1] * 4) as usize];
    for (at, value) in (0..).zip(large.data()) {
        let (x, y) = (at / 4 % large.width() / SAMPLES, at / 4 / large.width() / SAMPLES);
        sums[((y * SIZE[0] + x) * 4 + at % 4) as usize] += u32::from(*value);
    }
    sums.into_iter().map(|sum| (sum / SAMPLES.pow(2)) as u8).collect()
}

/// The mean and the largest difference from the reference, in levels.
fn error(body: &str) -> (f32, u8) {
    let text = svg(SIZE[0], SIZE[1], body);
    let (straight, reference) = (draw(&text), reference(&text));
    assert!(reference.iter().any(|&value| value > 0), "nothing is drawn: {body}");
    let mut ours = vec![0; reference.len()];
    premultiply(&straight, &mut ours);
    let errors = || ours.iter().zip(&reference).map(|(ours, exact)| ours.abs_diff(*exact));
    (errors().map(f32::from).sum::<f32>() / ours.len() as f32, errors().max().unwrap())
}

#[test]
fn shapes_strokes_opacity_and_clips_match_the_reference() {
    let clip = |shapes: &str, more: &str| {
        format!(
            "<clipPath id='d'><rect x='9' width='20' height='30'/></clipPath><clipPath id='c' {more}>{shapes}</clipPath>\
             <g clip-path='url(#c)' opacity='.8'><rect width='99' height='99' fill='teal'/></g>"
        )
    };
    let two = "<circle cx='15' cy='19' r='11'/><circle cx='28' cy='19' r='11' transform='rotate(9)'/>";
    let gradient = "<linearGradient id='g'><stop stop-color='red'/><stop offset='1' stop-color='blue'/></linearGradient>";
    for body in [
        "<circle cx='22' cy='19' r='17.3' fill='orange'/>",
        "<circle cx='-3' cy='40' r='30' fill='orange' fill-opacity='.4'/>",
        "<path d='M-9e6 -9e6H9e6V20H-9e6z' fill='green'/>",
        "<path d='M-900 -900H900V900H-900z' fill='green'/>",
        "<path d='M3 3H40V35H3zM9 9H30V30H9z' fill-rule='evenodd'/>",
        "<path d='M3 3Q40 0 41 30M5 20L20 35 3 35' fill='purple'/>",
        "<path d='M4 20H41' stroke='red' stroke-width='.3'/>",
        "<path d='M6 30C9 0 30 0 38 30' fill='none' stroke='navy' stroke-width='4' stroke-dasharray='9 6' stroke-linecap='round'/>",
        "<rect x='9' y='9' width='22' height='18' fill='red' stroke='blue' stroke-width='8' paint-order='stroke'/>",
        "<rect x='9' y='9' width='22' height='18' fill='red' stroke='blue' stroke-width='8' opacity='.5'/>",
        "<g opacity='.5'><circle cx='15' cy='19' r='11' fill='red'/><circle cx='28' cy='19' r='11'/></g>",
        "<ellipse rx='9' ry='5' fill='none' stroke='red' transform='matrix(2 .4 -.3 3 22 19)' opacity='.5'/>",
        "<rect width='20' height='20'/><rect x='9' width='30' height='30' fill='red' visibility='hidden'/>",
        "<rect width='30' height='30' fill='yellow'/><g opacity='.9'><rect x='9' y='9' width='30' height='20' fill='cyan'/>\
         <rect x='20' width='20' height='35' fill='magenta' style='mix-blend-mode:multiply'/></g>",
        &format!(
            "{gradient}<g opacity='.7'><rect width='30' height='30' fill='url(#g)'/><circle cx='30' cy='25' r='9'/></g>"
        ),
        &format!(
            "{gradient}<circle cx='20' cy='20' r='9'/><path d='M4 20H41' stroke='url(#g)' stroke-width='4'/>"
        )
        .replace("id='g'", "id='g' gradientUnits='userSpaceOnUse'"),
        &clip(two, ""),
        &clip(two, "transform='translate(3 2)'"),
        &clip(two, "clip-path='url(#d)'"),
        &clip("<path d='M3 3H40V35H3zM9 9H30V30H9z' clip-rule='evenodd'/>", ""),
    ] {
        let (mean, most) = error(body);
        assert!(mean < 1.0 && most <= 72, "{mean} and {most} levels off: {body}");
    }
}

#[test]
fn gradients_patterns_masks_and_filters_match_the_reference() {
    let stops =
        "<stop stop-color='red'/><stop offset='.4' stop-color='lime' stop-opacity='.5'/><stop offset='1'/>";
    let disc = |more: &str| format!("<circle cx='22' cy='19' r='17.3' fill='url(#a)' {more}/>");
    let gradient = |kind: &str, more: &str| format!("<{kind}Gradient id='a' {more}>{stops}</{kind}Gradient>");
    let mask = |more: &str| {
        let inside = "<rect width='45' height='30' fill='url(#a)'/>";
        gradient("linear", "")
            + &format!("<mask id='m' x='.2' {more}>{inside}</mask>")
            + &disc("mask='url(#m)'")
    };
    for body in [
        gradient("linear", "x1='.2' y2='.7'") + &disc("fill-opacity='.6'"),
        gradient("linear", "x2='0'") + &disc(""),
        "<linearGradient id='a' x2='0' spreadMethod='repeat'><stop stop-color='red'/><stop offset='1'/></linearGradient>"
            .to_owned()
            + &disc(""),
        gradient("linear", "x1='.3' x2='.8' spreadMethod='reflect' color-interpolation='linearRGB'") + &disc(""),
        gradient("linear", "x1='.5' y1='.5' x2='1' y2='.9' spreadMethod='repeat'") + &disc(""),
        gradient("radial", "gradientTransform='skewX(20)'") + &disc("stroke='url(#a)' stroke-width='3'"),
        gradient("radial", "fx='.3' fr='.1'") + &disc(""),
        gradient("radial", "fx='1.2' r='.4'") + &disc(""),
        "<pattern id='a' width='20' height='20' patternUnits='userSpaceOnUse' x='3'><rect width='9' height='14'/></pattern>"
            .to_owned()
            + &disc("opacity='.5'"),
        mask(""),
        mask("mask-type='alpha'"),
        mask("color-interpolation='linearRGB'"),
        "<filter id='f' x='-1' y='-1' width='3' height='3'><feGaussianBlur stdDeviation='3 1'/></filter>
         <rect x='14' y='12' width='16' height='12' filter='url(#f)' transform='rotate(30 22 19)'/>"
            .into(),
        "<circle cx='22' cy='100020' r='100000'/>".into(),
    ] {
        let (mean, _) = error(&body);
        assert!(mean < 1.0, "{mean} levels off: {body}");
    }
}

#[test]
fn a_shape_that_is_drawn_some_rows_at_a_time_is_whole() {
    for halves in ["M0 0H2000V300H0z", "M0 0H900.5V300H0z M2000 0H900.5V300H2000z"] {
        let picture = draw(svg(2000, 300, &format!("<path d='{halves}' fill='red'/>")));
        assert!(picture.pixels().all(|pixel| pixel.0 == RED), "{halves}");
    }
}

#[test]
fn a_filter_may_be_far_wider_than_the_largest_sprite() {
    let filter = "<filter id='f' x='0' y='0' width='1' height='1'><feOffset dx='-40000'/></filter>";
    let wedge = "<path d='M-30000 0H49000V2L-30000 1z' fill='red' filter='url(#f)'/>";
    let picture = draw(svg(16_384, 2, &format!("{filter}{wedge}")));
    assert_eq!([picture[(8000, 0)].0, picture[(10_000, 0)].0], [RED, CLEAR]);
}

#[test]
fn random_curves_match_the_reference() {
    let mut random = fastrand::Rng::with_seed(9);
    for _ in 0..20 {
        let mut numbers =
            |count: usize| (0..count).map(|_| format!("{} ", random.f32() * 70.0 - 12.0)).collect::<String>();
        let body = format!("<path d='M{}C{}Q{}z' fill='red'/>", numbers(2), numbers(12), numbers(4));
        let (mean, _) = error(&body);
        assert!(mean < 1.0, "{mean} levels off: {body}");
    }
}

#[test]
fn sides_that_lie_between_pixels_but_for_a_rounding_error_match_the_reference() {
    for (corner, radius) in [2, 4, 6].into_iter().flat_map(|corner| [4, 8, 12].map(|radius| (corner, radius)))
    {
        let frame = format!(
            "<rect x='{corner}' y='2' width='36' height='32' rx='{radius}' fill='none' stroke='red' stroke-width='4'/>"
        );
        assert!(error(&frame).1 <= 72, "{frame}");
    }
    assert!(error("<path d='M11.999998 2L12 31.999996 16 37.99998z'/>").1 <= 72);
}

#[test]
fn a_shape_beside_its_mirror_image_has_no_seam() {
    for halves in [
        "M2 2H10.5V18H2z M19 2H10.5V18H19z",
        "M2 2H10.5V18H2z M19 5H10.5V15H19z",
        "M2 2H19L2 18z M19 18V2L2 18z",
        "M2 2L18 18H2z M2 2L10 10L18 18V2z",
        "M10.5 2L10.7 18H2V2z M10.5 2L10.6 10L10.7 18H19V2z",
        "M-50 -50H10.5V70H-50z M70 -50H10.5V70H70z",
        "M10.5 2H2V18H10.5V2H19V18H10.5z M2 2H4V4H2z",
    ] {
        let picture = draw(svg(21, 20, &format!("<path d='{halves}' fill='red'/>")));
        assert!((3..18).all(|x| picture[(x, 10)].0 == RED), "{halves}");
    }
    let notched = "<path fill-rule='evenodd' d='M22 2L40 20L22 38L4 20z M26 6L36 16L28 24L18 14z'/>";
    assert!(error(notched).1 <= 72);
}

#[test]
fn a_shadow_in_a_translucent_group_comes_in_from_outside() {
    let filter = "<filter id='s' width='2'><feDropShadow dx='30' dy='0' stdDeviation='0' flood-color='blue'/></filter>";
    let group = "<g opacity='.5'><rect x='-82' y='20' width='60' height='60' filter='url(#s)'/></g>";
    let [.., blue, alpha] = draw(svg(128, 128, &format!("{filter}{group}")))[(3, 50)].0;
    assert!(blue == 255 && alpha.abs_diff(128) <= 1);
}

#[test]
fn a_shape_on_its_own_copy_has_the_same_edge() {
    let edge = |path: &str| draw(svg(20, 20, &format!("<path {path}/>")))[(10, 10)][3];
    assert!(edge("d='M2 2H10.5V18H2z M2 2H10.5V18H2z'").abs_diff(128) <= 1);
    assert_eq!(edge("d='M2 2H10.5V18H2z M2 2H10.5V18H2z' fill-rule='evenodd'"), 0);
    assert!(edge("d='M9 2V18V2' stroke='red' stroke-width='3'").abs_diff(128) <= 1);
}

#[test]
fn crisp_edges_are_not_smoothed() {
    let picture =
        draw(svg(20, 20, "<circle cx='10' cy='10' r='8.3' fill='blue' shape-rendering='crispEdges'/>"));
    assert!(picture.pixels().all(|pixel| [BLUE, CLEAR].contains(&pixel.0)));
    assert_eq!(picture[(10, 10)].0, BLUE);
}

fn alone(body: &str) -> image::RgbaImage {
    draw(svg(100, 100, body))
}

#[test]
fn a_crisp_line_between_two_pixels_takes_the_second() {
    let picture = alone("<path d='M10 0V100M0 20H100' stroke='#000' shape-rendering='crispEdges'/>");
    assert_eq!([(9, 50), (10, 50), (50, 19), (50, 20)].map(|at| picture[at][3]), [0, 255, 0, 255]);
}

#[test]
fn an_edge_that_two_cells_of_one_path_share_is_no_bolder() {
    let cells = "M10.5 10.5h20v80h-20zM30.5 10.5h20v80h-20z";
    let picture = alone(&format!("<path d='{cells}' fill='none' stroke='#000' stroke-width='2'/>"));
    assert_eq!([29, 30, 31].map(|x| picture[(x, 50)][3]), [128, 255, 128]);
}

#[test]
fn a_clip_by_the_bounding_box_serves_twice_round_blends() {
    let group = |x: u32| {
        let rect = format!("<rect x='{x}' y='30' width='40' height='40' fill='red'");
        format!("<g clip-path='url(#c)'>{rect}/>{rect} style='mix-blend-mode:multiply'/></g>")
    };
    let clip =
        "<clipPath id='c' clipPathUnits='objectBoundingBox'><circle cx='.5' cy='.5' r='.5'/></clipPath>";
    let picture = alone(&[clip, &group(5), &group(55)].concat());
    assert_eq!([(25, 50), (75, 50), (56, 31)].map(|at| picture[at][3]), [255, 255, 0]);
}

#[test]
fn a_gradient_between_equal_circles_a_filter_in_a_large_tile_and_a_far_line_all_show() {
    let filled = |paint: &str| alone(&format!("{paint}<rect width='100' height='100' fill='url(#g)'/>"));
    let disc = filled(
        "<radialGradient id='g' fr='.3' r='.3'><stop stop-color='red'/><stop offset='1' stop-color='blue'/></radialGradient>",
    );
    assert_eq!([disc[(50, 50)].0, disc[(5, 5)].0], [[255, 0, 0, 255], [0, 0, 255, 255]]);
    let tile = filled(
        "<filter id='f'><feGaussianBlur stdDeviation='3'/></filter><pattern id='g' x='-500' y='-500' width='1000' height='1000' \
         patternUnits='userSpaceOnUse'><circle cx='550' cy='550' r='30' fill='red' filter='url(#f)'/></pattern>",
    );
    assert!(tile[(50, 50)][3] > 250);
    let line = alone(
        "<path transform='translate(0 -5000000)' d='M10 5000010.5H90' stroke='#000' stroke-width='.4'/>",
    );
    assert!((95..110).contains(&line[(50, 10)][3]), "{:?}", line[(50, 10)]);
}
