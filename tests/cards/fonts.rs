//! Text is the same in plain art, in a title and in a flowed box.

use deckle_tests::Project;
use deckle_tests::fonts::{Colours, Font};
use deckle_tests::pictures::max_difference;
use deckle_tests::svg::{HAND_FONT, assert_says, ink, svg};
use image::RgbaImage;
use image::imageops::crop_imm;

use crate::{RULE, card, one_row, plain, project};

type Files<'a> = &'a [(&'a str, Vec<u8>)];

/// `text` in a `style`, from the left edge and on a baseline at 50, once it has come out alike in each of the three.
#[track_caller]
fn set(fonts: Files<'_>, style: &str, text: &str) -> RgbaImage {
    let x = if style.contains("rtl") { 200 } else { 0 };
    let line = |more: &str, text: &str| {
        format!("<g style=\"font-size:20px;{style}\"><text x='{x}' y='50' {more}>{text}</text></g>")
    };
    let project = project(&line("", "{{text}}"), one_row(text));
    project.file("art.svg", svg(200, 100, &line("", text)));
    project.file("box.svg", svg(200, 100, &line("style='inline-size:200px'", "{{text}}")));
    fonts.iter().for_each(|(path, bytes)| _ = project.file(path, bytes));
    let report = project.config(&format!("{RULE}{}name = 'u'", RULE.replace("frame", "box"))).report();
    assert_eq!(report.notes, []);
    let [art, title, flowed] = ["art", "t/a", "u/a"].map(|name| project.picture(name, 0));
    assert!(max_difference(&art, &title) <= 2, "the title differs: {text}");
    let difference = max_difference(&art, &flowed);
    // An edge may fall on the other side of one of a pixel's four rows of samples.
    assert!(difference <= 64, "the flowed box differs by {difference}: {text}");
    art
}

/// How high the bar is of each of the first glyphs.
fn bars<const N: usize>(picture: &RgbaImage) -> [usize; N] {
    std::array::from_fn(|at| (0..100).filter(|&y| picture[(20 * at as u32 + 8, y)][3] > 127).count())
}

pub fn bar_font<'a>(family: &'a str, characters: &'a [(char, u16)]) -> Font<'a> {
    Font { family, characters, ..Font::default() }
}

#[test]
fn a_family_may_be_split_over_files() {
    let other = bar_font("Aaa", &[('Ż', 2)]).ttf();
    let [extended, latin] =
        [&[('Ż', 14), ('ł', 12)], &[('a', 6), ('ó', 8)]].map(|characters| bar_font("Bars", characters));
    let bold = Font { is_bold: true, ..bar_font("Bars", &[('Ż', 3), ('a', 3)]) };
    let fonts =
        [("a.ttf", other), ("b.ttf", bold.ttf()), ("ext.ttf", extended.ttf()), ("latin.ttf", latin.ttf())];
    assert_eq!(bars(&set(&fonts, "font-family:Bars", "Żóła")), [14, 8, 12, 6]);
    assert_eq!(bars(&set(&fonts, "font-family:Bars;font-weight:bold", "Ża")), [3, 3]);
}

#[test]
fn web_fonts_are_read_and_a_name_may_have_a_number() {
    let font = bar_font("Source Bars 3 ExtraLight", &[('a', 6)]);
    for file in [("f.woff", font.woff()), ("f.WOFF2", font.woff2())] {
        for style in ["font-family:Source Bars 3 ExtraLight", "font-family:Source Bars 3, serif"] {
            assert_eq!(bars(&set(std::slice::from_ref(&file), style, "a")), [6]);
        }
        let (cut, mut vast) = (&file.1[..file.1.len() / 2], file.1.clone());
        [16, 56].into_iter().for_each(|at| vast[at] = 0x10);
        let project = project("<text y='20'>{{text}}</text>", one_row("a"));
        assert_says(&project.file(file.0, cut).faults(), &[file.0, "is not a readable"]);
        assert_says(&project.file(file.0, vast).faults(), &[file.0, "128 MiB once it is unpacked"]);
    }
}

#[test]
fn a_style_sheet_may_embed_a_font_or_give_one_another_name() {
    let embedded: String =
        bar_font("Own", &[('a', 6)]).woff2().iter().map(|byte| format!("%{byte:02x}")).collect();
    let body = format!(
        "<style>@font-face{{font-family:'My Font';src:local(Own),url(absent.ttf),url(data:font/woff2,{embedded}) format('woff2')}}
         @font-face{{font-family:'My Font';font-weight:bold;src:url('heavy.ttf?v=2')}}</style>
         <text y='50' font-size='20' font-family='My Font'>{{{{text}}}}<tspan font-weight='bold'>a</tspan></text>"
    );
    let project = project(&body, one_row("a"));
    for height in [12, 14] {
        project.file("heavy.ttf", bar_font("Heavy", &[('a', height)]).ttf()).rebuild_equals_clean();
        assert_eq!(bars(&project.picture("t/a", 0)), [6, height.into()]);
    }
}

#[test]
fn features_are_set_by_variants_and_by_their_tags() {
    for (feature, style) in [
        ("lnum", "font-variant-numeric:lining-nums"),
        ("tnum", "font-variant:tabular-nums slashed-zero"),
        ("ss01", "font-feature-settings:'kern' 0, 'ss01'"),
        ("smcp", "font-variant-caps:small-caps"),
    ] {
        let fonts =
            [("f.ttf", Font { feature: Some(feature), ..bar_font("Bars", &[('1', 6), ('2', 14)]) }.ttf())];
        assert_eq!(bars(&set(&fonts, "font-family:Bars", "12")), [6, 14]);
        assert_eq!(bars(&set(&fonts, &format!("font-family:Bars;{style}"), "12")), [14, 14], "{style}");
    }
    let fonts = [("f.ttf", Font { feature: Some("liga"), ..bar_font("Bars", &[('1', 6), ('2', 14)]) }.ttf())];
    for (style, height) in
        [("", 14), ("font-variant-ligatures:none", 6), ("font-feature-settings:'liga' off", 6)]
    {
        assert_eq!(bars(&set(&fonts, &format!("font-family:Bars;{style}"), "1")), [height], "{style}");
    }
    let fonts = [("f.ttf", bar_font("Bars", &[('A', 10), ('a', 2)]).ttf())];
    assert_eq!(bars(&set(&fonts, "font-family:Bars;font-variant:small-caps", "Aa")), [10, 7]);
}

#[test]
fn bold_and_italic_are_made_from_one_face_and_in_a_fallback() {
    let fonts = [("f.ttf", bar_font("Bars", &[('飛', 16)]).ttf())];
    let weight = |picture: &RgbaImage| picture.pixels().map(|pixel| u32::from(pixel[3])).sum::<u32>() / 255;
    for family in ["Bars", "serif"] {
        let styled = |style: &str| set(&fonts, &format!("font-family:{family};{style}"), "飛");
        assert_eq!(
            [styled(""), styled("font-weight:bold;font-synthesis:none")].each_ref().map(weight),
            [160; 2]
        );
        assert!((175..185).contains(&weight(&styled("font-weight:bold"))));
        assert_eq!(ink(&styled("font-style:italic")), [5, 34, 19, 50]);
    }
    let project =
        project("<text y='50' font-size='20' style='inline-size:200px'>{{text}}</text>", one_row("**飛**"));
    project.file("f.ttf", &fonts[0].1).build();
    assert!((175..185).contains(&weight(&project.picture("t/a", 0))));
    let star = |style: &str| set(&[("hand.ttf", HAND_FONT.into())], style, "Ω");
    let [fallen, own] = ["font-family:Deckle Hand;font-weight:bold", "font-weight:bold"].map(star);
    assert!(weight(&fallen).abs_diff(weight(&own)) <= 1 && weight(&own) > weight(&star("")) + 20);
}

#[test]
fn emoji_are_in_colour() {
    for colours in [Colours::Layers, Colours::Bitmaps] {
        let characters = [('🔥', 6), ('🐦', 14), ('⚔', 8), ('❤', 10), ('2', 2)];
        let emoji = Font { colours, joins: true, ..bar_font("Emoji", &characters) };
        let fonts =
            [("emoji.ttf", emoji.ttf()), ("bars.ttf", bar_font("Bars", &[('2', 12), ('❤', 4)]).ttf())];
        let picture = set(&fonts, "font-family:Bars", "🔥2⚔\u{fe0f}❤\u{fe0f}❤🔥\u{200d}🔥2");
        assert_eq!(bars(&picture), [6, 12, 8, 10, 4, 14, 12]);
        let is_red = [0, 1, 2, 3, 4, 5].map(|at| picture[(20 * at + 8, 48)][0] > 200);
        assert_eq!(is_red, [true, false, true, true, false, true]);
        let picture = set(&fonts, "", "🔥 2 ⚔\u{fe0f} 3 ❤\u{fe0f} office");
        let red: Vec<bool> = (0..200).map(|x| picture[(x, 48)][0] > 200).collect();
        assert_eq!(red.windows(2).filter(|pair| !pair[0] && pair[1]).count() + usize::from(red[0]), 3);
    }
}

#[test]
fn an_emoji_that_is_a_bitmap_is_averaged_as_it_shrinks() {
    let project = project("<text y='50' font-size='20'>{{text}}</text>", one_row("🔥"));
    project
        .file("f.ttf", Font { colours: Colours::Bitmaps, ..bar_font("Emoji", &[('🔥', 16)]) }.ttf())
        .build();
    let picture = project.picture("t/a", 0);
    assert!((38..46).all(|y| picture[(10, y)][0].abs_diff(235) <= 4));
}

/// The right orders are Chromium's.
#[test]
fn text_runs_in_its_direction() {
    let fonts = [(
        "f.ttf",
        bar_font("Bars", &[('a', 1), ('b', 2), ('א', 3), ('ב', 4), ('!', 5), ('2', 6), ('+', 7)]).ttf(),
    )];
    let order =
        |style: &str, text: &str| bars::<10>(&set(&fonts, &format!("font-family:Bars;{style}"), text));
    assert_eq!(order("direction:rtl", "אב!"), [0, 0, 0, 0, 0, 0, 0, 5, 4, 3]);
    assert_eq!(order("direction:rtl", "א ab ב"), [0, 0, 0, 0, 4, 0, 1, 2, 0, 3]);
    assert_eq!(order("direction:rtl", "ab +2 אב!"), [0, 5, 4, 3, 0, 1, 2, 0, 7, 6]);
    assert_eq!(order("direction:ltr", "אב a!"), [4, 3, 0, 1, 5, 0, 0, 0, 0, 0]);
    assert!(ink(&set(&[], "direction:rtl", "اهرب من هنا"))[2] > 195);

    let project = Project::new();
    let spans = |attributes: &str, text: &str| {
        let body = format!("<text y='50' font-size='20' font-family='Bars' {attributes}>{text}</text>");
        project.file("f.ttf", &fonts[0].1).file("a.svg", svg(200, 100, &body)).build();
        bars::<5>(&project.picture("a", 0))
    };
    assert_eq!(spans("", "a<tspan fill='red'>bא</tspan>ב!"), [1, 2, 4, 3, 5]);
    assert_eq!(spans("unicode-bidi='plaintext'", "אב!"), [5, 4, 3, 0, 0]);
    assert_eq!(
        spans("", "a<tspan direction='rtl' unicode-bidi='bidi-override'>ab</tspan>!"),
        [1, 2, 1, 5, 0]
    );
    assert_eq!(spans("direction='rtl' text-anchor='end'", "<tspan x='20'>א</tspan>ב"), [0, 4, 3, 0, 0]);
}

#[test]
fn a_cell_may_give_the_direction() {
    let body = "<rect id='r' width='200' height='100' fill='none'/><text direction='{{text}}' style='shape-inside:url(#r)'>a</text>";
    assert!(ink(&card(body, "rtl"))[0] > 180 && ink(&card(body, "ltr"))[0] < 20);
}

#[test]
fn arabic_joins_across_spans() {
    let line = |text: &str| plain(&format!("<text y='50' font-size='40'>{text}</text>"));
    for span in ["fill='red'", "style='font-kerning:none'"] {
        assert_eq!(ink(&line(&format!("سل<tspan {span}>مى</tspan>"))), ink(&line("سلمى")), "{span}");
    }
    assert_ne!(ink(&line("سل\u{200c}مى")), ink(&line("سلمى")));
}

#[test]
fn arabic_joins_across_emphasis_in_a_flowed_box() {
    let style = "font-size:40px;direction:rtl";
    // The second letter of the second word does not join the next, and an accent has no say.
    for [before, bold, after] in [["س", "لم", "ى"], ["با", "ب", "ل"], ["بَ", "ب", ""]] {
        let flowed = format!("<text x='180' y='50' style='{style};inline-size:170px'>{{{{text}}}}</text>");
        let spans = format!("{before}<tspan font-weight='bold'>{bold}</tspan>{after}");
        let line = plain(&format!("<text x='180' y='50' style='{style}'>{spans}</text>"));
        assert!(
            max_difference(&card(&flowed, &format!("{before}**{bold}**{after}")), &line) <= 64,
            "{spans}"
        );
    }
}

#[test]
fn text_transform_changes_the_letters() {
    for (transform, text, shown) in [
        ("uppercase", "straße é", "STRASSE É"),
        ("lowercase", "ΟΔΟΣ Imp", "οδος imp"),
        ("capitalize", "it's (un\u{ad}do) 3rd", "It's (Undo) 3rd"),
    ] {
        assert!(set(&[], &format!("text-transform:{transform}"), text) == set(&[], "", shown), "{transform}");
    }
}

#[test]
fn white_space_is_kept_or_collapsed() {
    let line = |attributes: &str, text: &str| plain(&format!("<text y='50' {attributes}>{text}</text>"));
    let (kept, collapsed) = (line("", "\u{a0}a\u{a0}\u{a0}\u{a0}b"), line("", "a b"));
    for attributes in ["style='white-space:pre'", "style='white-space:pre-wrap'", "xml:space='preserve'"] {
        assert!(line(attributes, " a \n b") == kept, "{attributes}");
    }
    for attributes in ["", "style='white-space:pre-line'", "xml:space='preserve' style='white-space:nowrap'"]
    {
        assert!(line(attributes, " a \n<tspan> b</tspan> ") == collapsed, "{attributes}");
    }
}

#[test]
fn letters_keep_their_places_spacing_and_length() {
    let project = Project::new();
    let span = |attributes: &str, text: &str| {
        let body = format!(
            "<text id='t' display='none'>aa</text><text y='50' font-size='20' font-family='Bars' {attributes}>{text}</text>"
        );
        project
            .file("f.ttf", bar_font("Bars", &[('a', 10)]).ttf())
            .file("a.svg", svg(200, 100, &body))
            .build();
        ink(&project.picture("a", 0))
    };
    assert_eq!(span("x='10 50%'", "aaa"), [15, 40, 135, 50]);
    assert_eq!(span("dy='0 -1em' dx='0 5'", "a<tspan font-size='40'>a</tspan>"), [5, 10, 55, 50]);
    assert_eq!(span("letter-spacing='5' word-spacing='10'", "a a"), [5, 40, 75, 50]);
    assert_eq!(span("letter-spacing='-30' x='100'", "aa"), [105, 40, 125, 50]);
    assert_eq!(span("textLength='100'", "a<tspan fill='red'>aa</tspan>"), [5, 40, 95, 50]);
    assert_eq!(span("textLength='120' lengthAdjust='spacingAndGlyphs'", "aaa"), [10, 40, 110, 50]);
    assert_eq!(span("rotate='90' x='50'", "a"), [50, 55, 60, 65]);
    assert_eq!(
        span("", "<tspan x='0' textLength='50'>aa</tspan>a<tspan textLength='60'>aa</tspan>"),
        [5, 40, 125, 50]
    );
    assert_eq!(span("fill-opacity='.8'", "a<tspan opacity='.6'>a</tspan>"), [5, 40, 15, 50]);
    assert_eq!(span("", "<tref xlink:href='#t'/>"), [5, 40, 35, 50]);
}

#[test]
fn a_letter_from_the_bundled_font_in_mid_word_is_a_warning() {
    for style in ["", "inline-size:190px"] {
        let body = format!("<text y='20' font-family='Bars' style='{style}'>{{{{text}}}}</text>");
        let project = project(&body, "id,text\na,aa ★ ΩΩ a★\nb,a aŻa");
        let notes = project.file("f.ttf", bar_font("Bars", &[('a', 6)]).ttf()).report().notes;
        assert_eq!((notes.len(), notes[0].level), (1, deckle::Level::Warning));
        assert_says(&notes[0].message, &["`Bars` has no `Ż`", "`aŻa`"]);
    }
}

#[test]
fn a_title_shrinks_to_its_path_or_to_its_width() {
    let body = |path: &str, fit: &str| {
        format!(
            "<path id='p' d='{path}' fill='none'/><text font-size='20' text-anchor='middle' data-fit='{fit}'>\
             <textPath href='#p' startOffset='50%'>{{{{text}}}}</textPath></text>"
        )
    };
    let (name, arch) = ("Wandering Minstrel", "M30 70Q100 30 170 70");
    for (fit, left, right) in [("auto", 20, 180), ("900", 20, 180), ("120", 40, 160)] {
        let picture = card(&body("M20 50H180", fit), name);
        let [from, _, to, _] = ink(&picture);
        assert!(from.abs_diff(left) <= 1 && to.abs_diff(right) <= 2, "{fit}: {from} {to}");
        assert_eq!(ink(&crop_imm(&picture, 0, 0, left + 9, 100).to_image())[3], 50, "it stays on its path");
    }
    let [left, top, right, _] = ink(&card(&body(arch, "auto"), name));
    assert!(left < 32 && right > 168 && top < 45);
    assert!(card(&body(arch, "auto"), "Imp") == card(&body(arch, "").replace("data-fit=''", ""), "Imp"));
    assert_says(&project(&body(arch, "auto"), one_row(&name.repeat(3))).faults(), &["row 2", "too long"]);
}
