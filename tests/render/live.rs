//! A card's live text, held against the same text baked.

use allocation_counter::measure;
use deckle_runtime::render::{Color, Draw, Live, Renderer};
use deckle_runtime::scribble::{Effect, Origin};
use deckle_tests::Project;
use deckle_tests::gpu::Gpu;
use deckle_tests::svg::svg;
use image::RgbaImage;

use crate::support::*;

const SIZE: [u32; 2] = [240, 120];

fn deck(body: &str, table: &str, more: &str) -> Renderer {
    let project = Project::new();
    let body =
        format!("<rect width='240' height='120' fill='#eee'/><g data-characters='0123456789AVTo'>{body}</g>");
    project.file("frame.svg", svg(240, 120, &body)).file("t.csv", table);
    Gpu::shared().renderer(
        &project.config(&format!("[[cards]]\ntable = 't.csv'\ntemplate = 'frame.svg'\n{more}")).build(),
    )
}

fn live(renderer: &mut Renderer, name: &str, draw: Draw, values: &[Live]) -> RgbaImage {
    let card = renderer.card(name).unwrap();
    shot(renderer, SIZE, |renderer| renderer.draw_card(card, draw, values))
}

fn baked(renderer: &mut Renderer, name: &str, draw: Draw) -> RgbaImage {
    shot(renderer, SIZE, |renderer| put(renderer, name, draw))
}

const WHOLE: Draw = Draw::at([120.0, 60.0]);

#[test]
fn it_looks_as_the_row_that_has_that_value_baked() {
    let gradient = "<linearGradient id='g' x2='0' y2='1'><stop stop-color='red'/><stop offset='1' stop-color='blue'/></linearGradient>";
    let texts = [
        "<text x='20.3' y='70' font-size='36' font-family='DejaVu Serif' data-live=''>{{n}}</text>",
        "<text x='120' y='60' font-size='60' text-anchor='middle' dominant-baseline='central' data-fit='130' fill='#fff'
            stroke='#223' stroke-width='6' stroke-linejoin='round' paint-order='stroke' data-live=''>{{n}}</text>",
        "<text x='220' y='80' font-size='40' font-weight='bold' text-anchor='end' fill='url(#g)' stroke='#000' data-live=''>{{n}}</text>",
        "<g opacity='.6' transform='rotate(-9)'><text y='90' font-size='24' letter-spacing='2' font-style='italic'>
            HP <tspan data-live='' fill='#a00'>{{n}}</tspan></text></g>",
    ];
    for text in texts {
        let mut renderer = deck(&format!("{gradient}{text}"), "id,n\na,7\nb,AVTo1\nc,\n", "");
        for draw in [WHOLE, WHOLE.scale(0.5), WHOLE.rotation(0.4).scale(0.8).tint(Color::hex(0xffcc88))] {
            let [a, b, none] = ["t/a", "t/b", "t/c"].map(|name| baked(&mut renderer, name, draw));
            let cases = [
                (live(&mut renderer, "t/b", draw, &[]), &b),
                (live(&mut renderer, "t/a", draw, &[Live::new("N", &"AVTo1")]), &b),
                (live(&mut renderer, "t/b", draw, &[Live::new("other", &1), Live::new("n", &7)]), &a),
                (live(&mut renderer, "t/c", draw, &[Live::new("n", &7)]), &a),
            ];
            for (case, (live, baked)) in cases.iter().enumerate() {
                let error = distance(live, baked) / distance(&none, baked);
                assert!(error < 0.2, "{error} in case {case} of {text} at {draw:?}");
            }
        }
    }
}

#[test]
fn a_slot_in_rules_text_keeps_its_width() {
    let text = |span: &str| {
        format!(
            "<text y='40' font-size='24' style='inline-size:230'>Deal <tspan data-live='' {span}>{{{{n}}}}</tspan> damage twice</text>"
        )
    };
    for (span, is_whole) in [("", false), ("data-fit='32'", true)] {
        let mut renderer = deck(&text(span), "id,n\na,6\nb,9\nc,\nd,12\n", "");
        let [nine, none, twelve] = ["t/b", "t/c", "t/d"].map(|name| baked(&mut renderer, name, WHOLE));
        let [as_nine, as_twelve] = [9, 12].map(|n| live(&mut renderer, "t/a", WHOLE, &[Live::new("n", &n)]));
        assert!(distance(&as_nine, &nine) < 0.2 * distance(&none, &nine));
        let changed = as_twelve.enumerate_pixels().filter(|&(x, y, pixel)| *pixel != none[(x, y)]);
        let columns = || changed.clone().map(|(x, ..)| x);
        let width = columns().max().unwrap() - columns().min().unwrap();
        assert!(if is_whole { (24..32).contains(&width) } else { (15..22).contains(&width) }, "{width}");
        assert!(!is_whole || distance(&as_twelve, &twelve) < 0.2 * distance(&none, &twelve));
    }
}

const HEALTH: &str = "<text x='60' y='100' font-size='110' font-weight='bold' data-live=''>{{n}}</text>";

#[test]
fn a_colour_replaces_the_templates_and_a_lacking_character_is_counted() {
    let mut renderer = deck(HEALTH, "id,n\na,1\n", "");
    let black = live(&mut renderer, "t/a", WHOLE, &[]);
    let red = live(&mut renderer, "t/a", WHOLE, &[Live::own("n").color(Color(RED))]);
    assert_eq!((black[(100, 60)].0, red[(100, 60)].0), ([0, 0, 0, 255], RED));
    assert_eq!((renderer.stats().unbaked, renderer.stats().draw_calls), (0, 1));
    let boxed = live(&mut renderer, "t/a", WHOLE, &[Live::new("n", &"★")]);
    assert_eq!((renderer.stats().unbaked, boxed[(72, 60)][0], boxed[(95, 60)][0]), (1, 0, 0xee));
}

#[test]
fn it_joins_a_scribble_and_allocates_nothing() {
    let mut renderer = deck(HEALTH, "id,n\na,1\n", "[[scribbles]]\nname = 'pencil'\ncells = [4, 2]");
    let (card, pencil) = (renderer.card("t/a").unwrap(), renderer.scribble("pencil").unwrap());
    let area = deckle_runtime::render::Bounds::new([0.0; 2], [240.0, 120.0]);
    let moment = Effect::new(Origin::West, 0.0).at(0.55);
    let mut scribbled = |draw: &dyn Fn(&mut Renderer)| {
        shot(&mut renderer, SIZE, |renderer| {
            renderer.scribbled(pencil, moment, area, Default::default(), draw)
        })
    };
    let (with, without) =
        (scribbled(&|it| it.draw_card(card, WHOLE, &[])), scribbled(&|it| put(it, "t/a", WHOLE)));
    let clear = || without.enumerate_pixels().filter(|(.., pixel)| pixel[3] == 0);
    assert!(clear().count() > 1000 && clear().all(|(x, y, _)| with[(x, y)][3] == 0));
    assert!(with.pixels().any(|pixel| pixel.0 == [0, 0, 0, 255]));

    let mut frame = |health: u32| {
        renderer.begin(SIZE);
        renderer.draw_card(card, WHOLE, &[Live::new("n", &health)]);
    };
    frame(12);
    assert_eq!(measure(|| frame(21)).count_total, 0);
}

#[test]
fn it_follows_a_reload_and_gives_way_to_a_later_picture() {
    let mut renderer = deck(HEALTH, "id,n\na,1\n", "");
    let (card, first) = (renderer.card("t/a").unwrap(), renderer.blobs().next().unwrap().0);
    let mut other = deck(&HEALTH.replace("x='60'", "x='20' fill='teal'"), "id,n\na,4\n", "");
    renderer.replace(first, other.blobs().next().unwrap().1.clone()).unwrap();
    assert!(
        shot(&mut renderer, SIZE, |it| it.draw_card(card, WHOLE, &[])) == live(&mut other, "t/a", WHOLE, &[])
    );
    renderer.add(compile("", &[("t/a", deckle_tests::pictures::solid(240, 120, GREEN))])).unwrap();
    assert!(live(&mut renderer, "t/a", WHOLE, &[]).pixels().all(|pixel| pixel.0 == GREEN));
}

#[test]
fn an_outline_does_not_show_through_as_it_fades_and_leaves_no_seam() {
    let text = |opacity: f32| {
        let paint = format!(
            "opacity='{opacity}' fill='#00f' stroke='#008' stroke-width='24' paint-order='stroke' x="
        );
        HEALTH.replace("x=", &paint)
    };
    let mut faint = deck(&text(0.6), "id,n\na,1\n", "");
    let (drawn, whole) = (live(&mut faint, "t/a", WHOLE, &[]), baked(&mut faint, "t/a", WHOLE));
    assert!((94..107).all(|x| drawn[(x, 60)][2].abs_diff(whole[(x, 60)][2]) <= 2));

    let mut renderer = deck(&text(1.0), "id,n\na,1\n", "");
    let faded = live(&mut renderer, "t/a", WHOLE.tint(Color::WHITE.with_alpha(0.5)), &[]);
    assert!((94..107).all(|x| faded[(x, 60)] == faded[(99, 60)]));
    for (scale, most) in [(1.0, 1), (0.8, 8), (0.5, 16)] {
        let drawn = live(&mut renderer, "t/a", WHOLE.scale(scale), &[]);
        // Only the card has any red.
        let across = (120.0 - 37.0 * scale) as u32..(120.0 - 5.0 * scale) as u32;
        let seam = across.map(|x| drawn[(x, 60)][0]).max().unwrap();
        assert!(seam <= most, "{seam} at {scale}");
    }
}

#[test]
fn a_colour_keeps_the_opacity_and_replaces_a_gradient() {
    let gradient = "<linearGradient id='g' x2='0' y2='1'><stop stop-color='lime'/><stop offset='1' stop-color='blue'/></linearGradient>";
    for (paint, expected) in [("fill='url(#g)'", RED), ("opacity='.5'", [246, 119, 119, 255])] {
        let mut renderer =
            deck(&(HEALTH.replace("x=", &format!("{paint} x=")) + gradient), "id,n\na,1\n", "");
        let drawn = live(&mut renderer, "t/a", WHOLE, &[Live::own("n").color(Color(RED))])[(100, 60)].0;
        assert!(drawn.iter().zip(expected).all(|(a, b)| a.abs_diff(b) <= 1), "{drawn:?} with {paint}");
    }
}

#[test]
fn it_has_the_white_space_of_the_baked_text() {
    for inside in [
        " data-live=''>{{e}} {{n}}",
        " data-live=''>{{n}} {{e}} {{n}} {{e}}",
        " data-live='' xml:space='preserve'>{{n}}     {{n}}",
        " data-live='' style='white-space:pre'>{{e}} {{n}}  {{e}}",
        ">A<tspan data-live=''>{{e}} {{e}} {{n}} {{e}}</tspan>V",
    ] {
        let text = format!("<text x='120' y='70' font-size='30' text-anchor='middle'{inside}</text>");
        let mut renderer = deck(&text, "id,n,e\na,12,\n", "");
        let [whole, none] = ["t/a", ".live/t/a"].map(|name| baked(&mut renderer, name, WHOLE));
        let error = distance(&live(&mut renderer, "t/a", WHOLE, &[]), &whole) / distance(&none, &whole);
        assert!(error < 0.25, "{error} in {inside}");
    }
}

#[test]
fn pixel_art_stays_on_the_cards_grid_and_is_smooth_where_it_shrinks() {
    let text = "<text x='120.3' y='62.4' font-size='11' text-anchor='middle' data-fit='15' text-rendering='optimizeSpeed' data-live=''>{{n}}</text>";
    let mut renderer = deck(text, "id,n\na,1\n", "[atlas]\nfilter = 'nearest'");
    let [fits, shrunk] =
        [14, 148].map(|n| live(&mut renderer, "t/a", WHOLE.scale(4.0), &[Live::new("n", &n)]));
    assert!(fits.pixels().any(|pixel| pixel[0] == 0));
    assert!(fits.enumerate_pixels().all(|(x, y, pixel)| *pixel == fits[(x / 4 * 4, y / 4 * 4)]));
    assert!(shrunk.pixels().filter(|pixel| (40..200).contains(&pixel[0])).count() > 100);
}
