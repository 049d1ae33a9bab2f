//! `[[fonts]]` and `draw_text`.

use allocation_counter::measure;
use deckle_runtime::render::{Align, Color, Draw, Renderer};
use deckle_tests::Project;
use deckle_tests::gpu::Gpu;
use deckle_tests::svg::svg;
use image::RgbaImage;

use crate::support::*;

const SIZE: [u32; 2] = [400, 120];

/// The font `f` of size 40, beside the sprite `baked`.
fn font(keys: &str, baked: &str) -> Renderer {
    let project = Project::new();
    project.file("baked.svg", svg(SIZE[0], SIZE[1], baked));
    let rule = format!(
        "[[fonts]]\nname = 'f'\nfamily = 'DejaVu Serif'\nsize = 40\ncharacters = 'AVTo.-0123'\n{keys}"
    );
    Gpu::shared().renderer(&project.config(&rule).build())
}

/// The left, top, right and bottom of what shows.
fn ink(picture: &RgbaImage) -> [u32; 4] {
    let shown = picture.enumerate_pixels().filter(|(.., pixel)| pixel[3] > 64);
    shown.fold([u32::MAX, u32::MAX, 0, 0], |[l, t, r, b], (x, y, _)| {
        [l.min(x), t.min(y), r.max(x + 1), b.max(y + 1)]
    })
}

#[test]
fn it_is_kerned_and_as_sharp_as_baked_text_at_each_size() {
    for (keys, stroke, scale) in
        [("", 0, 1.0), ("", 0, 0.5), ("tiers = 3", 0, 0.25), ("density = 2", 0, 2.0), ("outline = 3", 6, 1.0)]
    {
        let text = format!(
            "<text transform='translate(5 90) scale({scale})' font-size='40' font-family='DejaVu Serif' fill='#f80'
                stroke='#000' stroke-width='{stroke}' stroke-linejoin='round' paint-order='stroke'>AVATo. V.</text>"
        );
        let mut renderer = font(keys, &text);
        let font = renderer.font("f").unwrap();
        let top = 90.0 - renderer.get(font).unwrap().baseline * scale;
        let draw = Draw::at([5.0, top]).scale(scale).tint(Color::hex(0xff8800));
        let drawn = shot(&mut renderer, SIZE, |it| it.draw_text(font, "AVATo. V.", draw));
        let baked = shot(&mut renderer, SIZE, |it| put(it, "baked", corner(0.0, 0.0)));
        let error = distance(&drawn, &baked) / distance(&RgbaImage::new(SIZE[0], SIZE[1]), &baked);
        assert!(error < 0.1 / scale.min(1.0).sqrt() * 1.5, "{error} with `{keys}` at {scale}");
    }
}

#[test]
fn lines_wrap_at_spaces_and_are_measured_as_they_are_drawn() {
    let mut renderer = font("line_height = 1.5", "");
    let font = renderer.font("f").unwrap();
    let mut size = |wrap: f32, text: &str| renderer.measure_text(font.wrap(wrap), text);
    let [digit, _] = size(1e9, "0");
    assert!((digit - 25.45).abs() < 0.01);
    assert!(size(1e9, "AV")[0] < size(1e9, "A")[0] + size(1e9, "V")[0] - 1.0);
    assert_eq!(size(1e9, "0  "), [digit, 60.0]);
    assert_eq!(size(1e9, "0\u{fe0f}"), [digit, 60.0]);
    assert_eq!(size(1e9, ""), [0.0, 60.0]);
    assert_eq!(size(1e9, "0\r\n\n00"), [2.0 * digit, 180.0]);
    assert_eq!(size(100.0, "00   00 0"), size(1e9, "00\n00 0"));
    assert_eq!(size(100.0, "To-To"), size(1e9, "To-\nTo"));
    assert_eq!(size(60.0, "00000"), [2.0 * digit, 180.0]);
    assert_eq!(size(0.0, "00"), [digit, 120.0]);
    let [wrapped, broken] = [(80.0, "00 123"), (1e9, "00\n123")].map(|(wrap, text)| {
        shot(&mut renderer, SIZE, |it| {
            it.draw_text(font.wrap(wrap).align(Align::Right), text, Draw::at([200.0, 0.0]))
        })
    });
    assert!(wrapped == broken && ink(&wrapped)[3] > 90);
}

#[test]
fn it_is_placed_by_its_alignment_its_pivot_or_a_box() {
    let mut renderer = font("", "");
    let font = renderer.font("f").unwrap();
    let mut at =
        |align, draw| ink(&shot(&mut renderer, SIZE, |it| it.draw_text(font.align(align), "000", draw)));
    let [left, center, right] =
        [Align::Left, Align::Center, Align::Right].map(|it| at(it, Draw::at([200.0, 0.0])));
    assert!(
        left[0].abs_diff(202) <= 1
            && (center[0] + center[2]).abs_diff(400) <= 1
            && right[2].abs_diff(198) <= 1
    );
    let turned =
        at(Align::Left, Draw::at([200.0, 60.0]).pivot([0.5; 2]).rotation(std::f32::consts::FRAC_PI_2));
    assert!((turned[1] + turned[3]).abs_diff(120) <= 1 && turned[3] - turned[1] > 68, "{turned:?}");
    let shrunk = at(Align::Left, Draw::rect([10.0, 10.0], [38.0, 100.0]));
    assert!(
        shrunk[0] == 11 && shrunk[2].abs_diff(47) <= 1 && (shrunk[1] + shrunk[3]).abs_diff(120) <= 3,
        "{shrunk:?}"
    );
}

#[test]
fn labels_share_the_sprites_draw_call_and_allocate_nothing() {
    let mut renderer = font("outline = { width = 2, color = 'navy' }", "<rect width='9' height='9'/>");
    let font = renderer.font("f").unwrap();
    let draw = |renderer: &mut Renderer| {
        for number in 0..4 {
            put(renderer, "baked", corner(0.0, 0.0));
            renderer.draw_text(font, format_args!("-{number}?"), Draw::at([20.0, 0.0]));
        }
    };
    let picture = shot(&mut renderer, SIZE, draw);
    let stats = renderer.stats();
    assert_eq!((stats.draw_calls, stats.quads, stats.unbaked, stats.blank), (1, 4 * 7, 4, 0));
    assert!(picture.pixels().any(|pixel| pixel.0 == [0, 0, 128, 255]));
    renderer.begin(SIZE);
    assert_eq!(measure(|| draw(&mut renderer)).count_total, 0);

    let blob = renderer.blobs().next().unwrap().0;
    assert!(renderer.font("F").unwrap_err().to_string().contains("did you mean `f`"));
    renderer.remove(blob).unwrap();
    assert_eq!(frame(&mut renderer, SIZE, |it| it.draw_text(font, 1, Draw::at([0.0; 2]))).blank, 1);
}
