//! Text that wraps and shrinks.

use deckle_runtime::Sprite;
use deckle_tests::golden::{self, CPU};
use deckle_tests::pictures::{max_difference, psnr, solid};
use deckle_tests::svg::{BLUE, HAND_FONT, RED, assert_says, ink, svg};
use image::RgbaImage;

use crate::{RULE, card, one_row, plain, project};

const SHAPE: &str = "<defs><rect id='box' x='20' y='20' width='160' height='60'/></defs>";
const SENTENCE: &str = "Deal two damage to each enemy";

/// A box of three lines.
fn flowed(attributes: &str, style: &str) -> String {
    format!(
        "{SHAPE}<text font-size='16' style='shape-inside:url(#box);{style}' {attributes}>{{{{text}}}}</text>"
    )
}

/// How many bands of ink there are, from top to bottom.
fn lines(picture: &RgbaImage) -> usize {
    let inked: Vec<bool> = picture.rows().map(|mut row| row.any(|pixel| pixel[3] > 0)).collect();
    inked.windows(2).filter(|pair| !pair[0] && pair[1]).count()
}

#[track_caller]
fn assert_in_box(picture: &RgbaImage) {
    let [left, top, right, bottom] = ink(picture);
    assert!(left >= 20 && top >= 20 && right <= 180 && bottom <= 80, "{:?}", ink(picture));
}

#[test]
fn text_wraps_and_then_shrinks() {
    let wrapped = card(&flowed("", ""), SENTENCE);
    assert_eq!((lines(&wrapped), &wrapped), (2, &card(&flowed("", ""), "Deal two damage\nto each enemy")));
    let five = card(&flowed("", ""), "A\nB\nC\nD\nE");
    assert_eq!(lines(&five), 5);
    assert_in_box(&five);
    let word = card(&flowed("data-min-size='3'", "font-weight:bold"), &"m".repeat(40));
    assert!(lines(&word) == 1 && ink(&word)[2] > 170);
    assert_in_box(&word);
}

#[test]
fn text_that_cannot_fit_is_an_error_with_row_and_column() {
    let cases = [
        (flowed("", ""), "m".repeat(60), "does not fit its box"),
        (flowed("data-min-size='15'", ""), "A\nB\nC\nD\nE".into(), "even at size 15.0"),
        (flowed("", ""), "a ".repeat(50_000), "more than 4000 characters"),
        ("<text y='20' data-fit='50'>{{text}}</text>".into(), SENTENCE.into(), "too long"),
        ("<text y='20'>{{text}}</text>".into(), SENTENCE.into(), "runs off the card"),
        (
            "<text y='20' style='inline-size:90'>{{text}}</text>".into(),
            SENTENCE.repeat(3),
            "runs off the card",
        ),
    ];
    for (body, text, cause) in cases {
        assert_says(&project(&body, one_row(&text)).faults(), &["t.csv, row 2, column `text`", cause]);
    }
    assert_eq!(ink(&card("<text y='20' overflow='visible'>{{text}}</text>", &"m".repeat(60)))[2], 200);
}

#[test]
fn a_line_shrinks_about_its_anchor() {
    let body = "<text x='100' y='50' text-anchor='middle' data-fit='160'>{{text}}</text>";
    let [left, _, right, _] = ink(&card(body, SENTENCE));
    assert!((20..23).contains(&left) && (178..=180).contains(&right), "{left} {right}");
    assert_eq!(card(body, "Imp"), card(&body.replace("data-fit='160'", ""), "Imp"));
}

#[test]
fn text_is_aligned_in_its_box() {
    let middle = |attributes, style| {
        let [left, top, right, bottom] = ink(&card(&flowed(attributes, style), "HH"));
        [left + right, top + bottom].map(|twice| (twice as f32 / 20.0).round() as u32 * 10)
    };
    assert_eq!(middle("", ""), [30, 30]);
    assert_eq!(middle("data-valign='middle'", "text-align:center"), [100, 50]);
    assert_eq!(middle("data-valign='bottom'", "text-align:end"), [170, 70]);
}

#[test]
fn flowed_text_is_as_inkscape_saves_it() {
    let current = format!(
        "{SHAPE}<text xml:space='preserve' id='text1' x='7' style=\"font-size:16px;line-height:1.25;\
         -inkscape-font-specification:'sans-serif, Normal';font-family:sans-serif;white-space:pre;\
         shape-inside:url(#box);display:inline\"><tspan x='20' y='34.2' id='tspan2'>{{{{te</tspan><tspan\n \
         x='20' y='54.2' id='tspan3'>xt}}}}\n</tspan></text>"
    );
    let old = "<flowRoot style='font-size:16px;line-height:125%'>\n<flowRegion><rect x='20' y='20' width='160' \
               height='60'/></flowRegion>\n<flowPara>{{text}}</flowPara></flowRoot>";
    let expected = card(&flowed("", ""), SENTENCE);
    assert_eq!(card(&current, SENTENCE), expected);
    assert_eq!(card(old, SENTENCE), expected);
    let moved = format!("<g transform='translate(-30 -5)'>{}</g>", flowed("transform='translate(30 5)'", ""));
    assert!(max_difference(&card(&moved, SENTENCE), &expected) <= 16);
}

#[test]
fn a_flowed_box_that_fits_is_as_in_a_sprite() {
    let region = "<flowRegion><use href='#box' transform='translate(10 -15)'/></flowRegion>";
    let badge = "<flowRegionExclude><rect width='70' height='15'/></flowRegionExclude>";
    for text in [
        format!("<flowRoot>{region}{badge}<flowPara>Deal two damage<flowLine/>now</flowPara></flowRoot>"),
        "<text style='shape-inside:url(#box)'><tspan font-size='24'>Deal</tspan> two damage to each enemy</text>".into(),
        "<text style='shape-inside:url(#box)'><tspan font-size='9'>Deal two damage to each enemy and to each ally</tspan></text>".into(),
    ] {
        let body = format!("{SHAPE}<g font-size='15'>{text}</g>");
        assert!(psnr(&card(&body, "x"), &plain(&body)) > 45.0, "{text}");
    }
}

#[test]
fn a_flowed_box_needs_no_font_that_none_of_its_words_has() {
    let body = |family| {
        let span = "<tspan font-family='DejaVu Sans'>{{text}}</tspan>";
        format!("{SHAPE}<text font-family='{family}' style='shape-inside:url(#box)'>{span}</text>")
    };
    assert!(card(&body("Gone"), SENTENCE) == card(&body("DejaVu Sans"), SENTENCE));
}

#[test]
fn a_flowed_box_in_columns_or_in_several_shapes_is_an_error() {
    for (style, cause) in
        [("writing-mode:tb-rl", "in columns"), ("shape-inside:url(#box) url(#box)", "several shapes")]
    {
        assert_says(&project(&flowed("", style), one_row(SENTENCE)).faults(), &["frame.svg", cause]);
    }
}

#[test]
fn emphasis_is_the_family_s_bold_and_italic() {
    assert_eq!(card(&flowed("", ""), "**Haste**"), card(&flowed("font-weight='bold'", ""), "Haste"));
    assert_eq!(card(&flowed("", ""), "*Haste*"), card(&flowed("font-style='italic'", ""), "Haste"));
    let starred = flowed("", "").replace("{{text}}", "Go *{{text}}*");
    assert_eq!(card(&starred, ""), card(&flowed("", ""), "Go"));
}

#[test]
fn icons_come_from_the_template_or_the_folder() {
    let icon = "<defs><rect id='icon-tap' x='70' width='4' height='2' fill='red'/></defs>";
    let project = project(&(flowed("", "") + icon), "id,text\na,[tap]\nb,[Mana]\nc,[sic]");
    project.png("icons/mana.png", &solid(64, 64, BLUE)).config(&format!("{RULE}icons = 'icons'")).build();
    for (name, colour, width) in [("t/a", RED, 32), ("t/b", BLUE, 16)] {
        let picture = project.picture(name, 0);
        let [left, top, right, bottom] = ink(&picture);
        assert_eq!(([right - left, bottom - top], picture[(left + 8, top + 8)].0), ([width, 16], colour));
    }
    assert_eq!(project.picture("t/c", 0), card(&flowed("", ""), "\\[sic]"));
    project.png("icons/sic.png", &solid(4, 4, RED)).rebuild_equals_clean();
    assert_eq!(project.picture("t/c", 0)[(28, 30)].0, RED);
}

#[test]
fn scripts_fallback_shapes_and_stand_in_styles_look_right() {
    let body = "<rect width='200' height='100' fill='white'/><circle id='round' cx='155' cy='50' r='44' fill='wheat'/>
        <defs><rect id='box' x='4' y='4' width='104' height='92'/><circle id='icon-dot' r='5' fill='teal'/></defs>
        <text font-family='Deckle Hand' style='shape-inside:url(#box);text-align:justify'>{{text}}</text>
        <text style='shape-inside:url(#round);text-align:center' data-valign='middle'>{{other}}</text>";
    let text = "**Bold** and *italic* from one face: gain 2 ★, 2 * 3 [dot], un\u{ad}believ\u{ad}ably [sic].";
    let project =
        project(body, format!("id,text,other\na,\"{text}\",\"שלום, **עולם** (3 [dot])!\nلا سلام\noffice\""));
    project.file("hand.ttf", HAND_FONT).config(&format!("{RULE}scale = 3")).build();
    golden::check("card_text", &project.picture("t/a", 0), CPU);
}

#[test]
fn text_that_is_cut_off_is_an_error_with_row_and_column() {
    let definitions = "<defs><path id='p' d='M10 50H70'/><clipPath id='c'><rect width='60' height='99'/></clipPath>
        <clipPath id='notch'><path d='M0 0H70V60H80V0H200V99H0z'/></clipPath>
        <mask id='m'><rect width='60' height='99' fill='white'/></mask>
        <filter id='f' filterUnits='userSpaceOnUse' x='0' y='0' width='60' height='99'><feOffset/></filter></defs>";
    let line = "<text x='2' y='30'>{{text}}</text>";
    let cases = [
        ("<text><textPath href='#p'>{{text}}</textPath></text>".into(), "longer than its path"),
        (format!("<g clip-path='url(#c)'><rect/><g>{line}</g></g>"), "cut off by a clip"),
        (format!("<g clip-path='url(#notch)'>{line}</g>"), "cut off by a clip"),
        (line.replace("x=", "clip-path='url(#c)' x="), "cut off by a clip"),
        (format!("<svg width='60' height='50'>{line}</svg>"), "cut off by a clip"),
        (
            format!("<symbol id='s'>{line}</symbol><use href='#s' width='60' height='50'/>"),
            "cut off by a clip",
        ),
        (format!("<g mask='url(#m)'>{line}</g>"), "cut off by a mask"),
        (format!("<g filter='url(#f)'>{line}</g>"), "a filter's region"),
    ];
    for (body, cause) in cases {
        let faults =
            project(&format!("{definitions}{body}"), "id,text\na,A fit\nb,Long name on a banner").faults();
        assert_says(&faults, &["t.csv, row 3, column `text`", cause]);
        assert_eq!(faults.matches("error").count(), 1, "{faults}");
    }
    let allowed = format!("{definitions}<g clip-path='url(#c)' overflow='visible'>{line}</g>");
    assert!(ink(&card(&allowed, SENTENCE))[2] <= 60);
}

#[test]
fn text_that_misses_its_path_is_an_error_unless_it_is_hidden() {
    let body =
        "<path id='p' d='M10 50H70'/><text><textPath href='#p' startOffset='99'>{{text}}</textPath></text>";
    assert_says(&project(body, one_row("a")).faults(), &["row 2, column `text`", "falls on its path"]);
    project(&format!("<g display='none'>{body}</g>"), one_row("a")).build();
}

#[test]
fn only_a_cell_that_is_in_the_cut_text_is_blamed() {
    let body = "<g filter='opacity(1)'><text y='30'>Name: {{text}}</text><text y='60'>{{other}}</text>
        <text x='190' y='90'>long</text></g>";
    let table = |text: &str| format!("id,other,text\na,long,{text}");
    let faults = project(body, table(&"long\ttext ".repeat(9))).faults();
    assert_says(&faults, &["row 2, column `text`", "runs off the card"]);
    project(body, table("long")).build();
}

#[test]
fn text_may_come_close_to_a_round_clip() {
    let body = "<clipPath id='c'><circle cx='50' cy='50' r='20'/></clipPath>
        <g clip-path='url(#c)'><text x='50' y='67' font-size='46' text-anchor='middle'>{{text}}</text></g>";
    assert_eq!(ink(&card(body, "O")), ink(&card(&body.replace("clip-path", "class"), "O")));
}

#[test]
fn every_kind_of_line_break_starts_a_line() {
    let body = "<text y='30'>{{text}}</text>";
    for text in ["a\u{85}b", "a\u{2028}b", "a\u{2029}b"] {
        assert!(card(body, text) == card(body, "a\nb"), "{text:?}");
    }
}

#[test]
fn icons_are_no_sprites_have_one_file_each_and_are_named_from_their_folder() {
    let project = project(&flowed("", ""), one_row("[mana]"));
    project.png("i/ui/mana.png", &solid(4, 4, BLUE)).png("i/ui/unused.png", &solid(4, 4, RED));
    assert_eq!(project.config(&format!("{RULE}icons = 'i'")).build().count::<Sprite>(), 1);
    project.config(&format!("{RULE}icons = 'i/ui'")).rebuild_equals_clean();
    assert_eq!(project.picture("t/a", 0)[(28, 30)].0, BLUE);
    let faults = project.file("i/ui/Mana.svg", svg(4, 4, "")).faults();
    assert_says(&faults, &["i/ui/mana.png: is the icon `[mana]`, and so is `i/ui/Mana.svg`"]);
}

#[test]
fn a_name_that_is_one_slip_from_an_icon_s_is_an_error() {
    let own = "<defs><rect id='icon-tap' width='4' height='2'/></defs>";
    let project = project(&(flowed("", "") + own), "id,text\na,[sic] [top] [3] \\[fier]\nb,[fire] [watre]");
    project.config(&format!("{RULE}icons = 'i'"));
    for name in ["fire", "six", "2"] {
        project.png(&format!("i/{name}.png"), &solid(4, 4, RED));
    }
    project.build();
    assert_eq!(project.png("i/earth.png", &solid(4, 4, RED)).rebuild_equals_clean().reused, 2);
    let faults = project.png("i/water.png", &solid(4, 4, RED)).faults();
    assert_says(&faults, &["row 3, column `text`", "no icon `[watre]`", "did you mean `[water]`?"]);
    let faults = project.file("t.csv", one_row("Pay [Fier] and [tpa]")).faults();
    assert_says(&faults, &["did you mean `[fire]`?", "did you mean `[tap]`?"]);
}

#[test]
fn icons_in_current_color_take_the_text_s_colour() {
    let shape = "width='4' height='4' fill='currentColor'";
    let text = flowed("fill='blue'", "").replace("{{text}}", "{{text}}<tspan fill='red'>{{text}}</tspan>");
    let project =
        project(&format!("{text}<defs><rect id='icon-own' {shape}/></defs>"), "id,text\na,[own]\nb,[file]");
    project.file("i/file.svg", svg(4, 4, &format!("<rect {shape}/>")));
    assert_eq!(project.config(&format!("{RULE}icons = 'i'")).report().notes, []);
    for name in ["t/a", "t/b"] {
        assert_eq!([28, 46].map(|x| project.picture(name, 0)[(x, 30)].0), [BLUE, RED], "{name}");
    }
}

#[test]
fn text_wraps_round_the_shapes_that_it_subtracts() {
    let body = |badge: &str| flowed("", "shape-subtract:url(#badge)") + badge;
    let is_clear = |picture: &RgbaImage, from: u32, to: u32| {
        picture.enumerate_pixels().all(|(x, y, pixel)| pixel[3] == 0 || y > 60 || !(from..to).contains(&x))
    };
    let beside = card(&body("<rect id='badge' x='120' width='80' height='60' fill='none'/>"), SENTENCE);
    assert!(is_clear(&beside, 120, 200) && lines(&beside) == 3);
    let badge = "<rect id='badge' x='90' width='10' height='60' fill='none' style='shape-margin:5px'/>";
    let around = card(&body(badge), SENTENCE);
    assert!(is_clear(&around, 85, 105) && !is_clear(&around, 0, 85) && !is_clear(&around, 105, 200));
    let absent = body(&format!("<g data-if='!text'>{badge}</g>"));
    assert!(card(&absent, SENTENCE) == card(&flowed("", ""), SENTENCE));
    assert_says(&project(&body(""), one_row("a")).faults(), &["line 2", "shape-subtract:url(#ID)"]);
}

#[test]
fn a_span_after_a_placeholder_follows_on_unless_it_is_a_column() {
    let line = |place: &str| {
        format!(
            "<text y='30'><tspan x='0' y='30'>{{{{text}}}} </tspan><tspan {place} font-weight='700'>3</tspan></text>"
        )
    };
    for text in ["Imp", "Illimitable Will"] {
        assert!(card(&line("x='78' y='30'"), text) == card(&line(""), text), "{text}");
    }
    assert_eq!(ink(&card(&line("x='170' y='30'"), "Imp"))[2], 180);
    assert_eq!(ink(&card(&line("x='78' y='60'"), "Imp"))[3], 60);
}

#[test]
fn lengths_may_have_any_unit() {
    let column = |lengths: &str| format!("<text font-size='12' {lengths}>{{{{text}}}}</text>");
    let expected = card(&column("x='48' y='24' style='inline-size:96'"), SENTENCE);
    assert_eq!((ink(&expected)[0], lines(&expected)), (49, 3));
    for lengths in [
        "x='48px' y='24px' style='inline-size:96px'",
        "x='0.5in 60' y='18pt' style='inline-size:6pc'",
        "x='24%' y='2em' style='inline-size:48%'",
    ] {
        assert!(max_difference(&card(&column(lengths), SENTENCE), &expected) <= 16, "{lengths}");
    }
    let fitted = |width: &str| card(&column(&format!("y='24' data-fit='{width}'")), "Deal two damage to all");
    assert!(fitted("1in") == fitted("96"));
    let faults = project(&column("x='{{text}}' style='inline-size:96'"), one_row("48")).faults();
    assert_says(&faults, &["frame.svg, line 2", "`x` must be a number, and not `{{text}}`"]);

    // So far along, a span is a column, and does not follow the cell.
    let line = "<text y='30'><tspan x='0' y='30'>{{text}} </tspan><tspan x='1.75in' y='30'>3</tspan></text>";
    assert!(card(line, "Imp") == card(&line.replace("1.75in", "168"), "Imp"));
}

#[test]
fn a_fixed_line_height_holds_in_plain_flowed_and_live_text() {
    for style in ["line-height:48px", "line-height:0.5in", "line-height:3pc", "font:16px/36pt sans-serif"] {
        for more in ["", ";inline-size:150px"] {
            let body = format!("<text x='9' y='30' style='font-size:16px;{style}{more}'>{{{{text}}}}</text>");
            assert_eq!(ink(&card(&body, "I\nI"))[3], 78, "{style}{more}");
        }
        let live = format!("<text y='30' style='font-size:16px;{style}' data-live=''>{{{{text}}}}</text>");
        let blob = project(&live, one_row("1")).build();
        assert_eq!(blob.get::<deckle_runtime::Font>(0).unwrap().line_height, 48.0, "{style}");
    }
}

#[test]
fn an_icon_may_be_of_any_format_and_an_export_wins_over_its_source() {
    use image::ImageFormat::{Bmp, Gif};
    let project = project(&flowed("", ""), "id,text\na,[mana]\nb,[tap]\nc,[gold]");
    let icon = |colour, format| deckle_tests::pictures::encode(solid(4, 4, colour), format);
    project.file("i/mana.gif", icon(BLUE, Gif)).file("i/tap.bmp", icon(RED, Bmp));
    project.file("i/Gold.gif", icon(RED, Gif)).png("i/gold.png", &solid(4, 4, BLUE));
    assert_eq!(project.config(&format!("{RULE}icons = 'i'")).build().count::<Sprite>(), 3);
    assert_eq!(["t/a", "t/b", "t/c"].map(|name| project.picture(name, 0)[(28, 30)].0), [BLUE, RED, BLUE]);
    project.remove("i/gold.png").rebuild_equals_clean();
    assert_eq!(project.picture("t/c", 0)[(28, 30)].0, RED);
}

#[test]
fn each_line_of_a_cell_starts_where_another_cell_says() {
    let project =
        project("<text x='{{left}}' y='30'>{{text}}</text>", "id;left;text\na;40,5;\"I\nI\"\nb;;\"I\nI\"");
    project.build();
    assert!(project.picture("t/a", 0) == card("<text x='40.5' y='30'>{{text}}</text>", "I\nI"));
    assert!(project.picture("t/b", 0) == card("<text y='30'>{{text}}</text>", "I\nI"));
}
