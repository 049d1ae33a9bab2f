//! What a build makes of `data-live`. `render/live.rs` has how it is drawn.

use deckle::tools;
use deckle_runtime::{Align, Card, Font};

use crate::*;

const HEALTH: &str =
    "<text x='100' y='60' font-size='40' text-anchor='middle' data-live=''>{{health}}</text>";

fn parts(project: &Project, card: &str) -> Vec<Vec<(String, String)>> {
    let blob = project.build();
    let card: Card = blob.require(card).unwrap();
    let own =
        |text: &deckle_runtime::LiveText| text.parts.iter().map(|&(a, b)| (a.into(), b.into())).collect();
    card.live.iter().map(own).collect()
}

fn blank(project: &Project, name: &str) -> RgbaImage {
    project.picture(&project.blob().require::<Card>(name).unwrap().blank(name), 0)
}

#[test]
fn the_sprite_has_the_rows_value_and_the_blank_has_none() {
    let body = |text: &str| format!("<circle cx='100' cy='50' r='40' fill='gold'/>{text}");
    let live = project(&body(HEALTH), "id,health\na,7\n");
    let baked = project(&body(&HEALTH.replace("data-live=''", "")), "id,health\na,7\nb,\n");
    live.build();
    baked.build();
    assert!(live.picture("t/a", 0) == baked.picture("t/a", 0));
    assert!(blank(&live, "t/a") == baked.picture("t/b", 0));
    let blob = live.blob();
    let stand_in = |name| {
        let image = blob.require::<deckle_runtime::Sprite>(name).unwrap().stand_in.unwrap().pieces[0].image;
        deckle_runtime::format::Storage::of(&blob.get(image).unwrap())
    };
    assert_eq!(stand_in("t/a"), stand_in(".live/t/a"));
    assert!(blank(&baked, "t/a") == baked.picture("t/a", 0));
}

#[test]
fn the_blank_has_no_live_emoji_and_a_badge_may_cast_a_shadow() {
    let badge = |text: &str| {
        format!(
            "<g filter='drop-shadow(2 2 1)'><rect x='50' y='10' width='100' height='80' fill='gold'/>{text}</g>"
        )
    };
    let emoji = deckle_tests::fonts::Font {
        colours: deckle_tests::fonts::Colours::Layers,
        ..crate::fonts::bar_font("Emoji", &[('🔥', 6), ('❤', 8)])
    };
    let project = project(&badge(HEALTH), "id,health\na,🔥❤\u{fe0f}\n");
    let blob = project.file("emoji.ttf", emoji.ttf()).build();
    assert!(blank(&project, "t/a") == plain(&badge("")) && project.picture("t/a", 0) != plain(&badge("")));
    let glyphs = blob.get::<Font>(0).unwrap().glyphs;
    assert_eq!(glyphs.iter().filter(|it| it.is_coloured).map(|it| it.character).collect::<String>(), "❤🔥");
}

#[test]
fn the_record_has_the_place_and_the_style_in_the_cards_pixels() {
    let text = "<g transform='translate(10 5)' opacity='.5'><text x='150' y='60' font-size='20' font-weight='bold'
        font-family='DejaVu Serif' text-anchor='end' fill='{{colour}}' stroke='blue' stroke-width='4' paint-order='stroke'
        data-fit='50' data-live='' data-characters='0123456789'>HP {{health}}</text></g>";
    let project = project(text, "id,health,colour\na,7,red\nb,1234,lime\n");
    let blob = project.config(&format!("{RULE}height = 200")).build();
    for (name, color) in [("t/a", [255, 0, 0, 128]), ("t/b", [0, 255, 0, 128])] {
        let text = blob.require::<Card>(name).unwrap().live.remove(0);
        let [x, y] = text.matrix.origin();
        assert!((x - 320.0).abs() < 0.05 && (y - 130.0).abs() < 0.05, "{x}, {y}");
        assert_eq!((text.size, text.align, text.width), (40.0, Align::Right, Some(100.0)));
        assert_eq!((text.color, text.outline_color, text.outline_on_top), (color, [0, 0, 255, 128], false));
        let font: Font = blob.require(text.font).unwrap();
        assert_eq!((font.family, font.weight, font.size, font.outline), ("DejaVu Serif", 700, 40.0, 4.0));
        assert_eq!(font.glyphs.iter().map(|glyph| glyph.character).collect::<String>(), "\0 0123456789HP");
    }
    assert_eq!(blob.count::<Font>(), 1, "colours share their glyphs");
}

#[test]
fn values_are_named_by_their_columns_or_by_the_attribute() {
    let named = |pairs: &[(&str, &str)]| pairs.iter().map(|&(a, b)| (a.into(), b.into())).collect::<Vec<_>>();
    let of = |inside: &str| {
        let body = format!("<text y='40' data-characters='1' {inside}</text>");
        parts(&project(&body, "id,Attack,health\na,3,\n"), "t/a")
    };
    assert_eq!(
        of("data-live='true'>\n {{attack}}  /\n{{Health}} "),
        [named(&[("attack", "3"), ("", " / "), ("health", "")])]
    );
    assert_eq!(of("data-live='Power'>{{attack}}"), [named(&[("power", "3")])]);
    assert_eq!(of(">Deal <tspan data-live='damage'>6</tspan> damage"), [named(&[("damage", "6")])]);
    assert_eq!(of("data-live=''><tspan>{{att</tspan><tspan>ack}}</tspan>"), [named(&[("attack", "3")])]);
    assert_eq!(of("data-live=''>{{health}}"), [named(&[("health", "")])]);
    for hidden in ["data-live='false'", "data-live='' data-if='health'", "data-live='' visibility='hidden'"] {
        assert!(of(&format!("{hidden}>{{{{attack}}}}")).is_empty(), "{hidden}");
    }
}

#[test]
fn a_cell_of_live_rules_text_names_other_cells() {
    let body = "<text y='20' style='inline-size:190' data-live='' data-characters='9'>{{text}}</text>";
    let project =
        project(body, "id,text,damage\na,Deal **{{Damage}}** damage,6\nb,Flying,6\nc,Deal **6** damage,\n");
    assert_eq!(parts(&project, "t/a"), [[("damage".into(), "6".into())]]);
    assert!(parts(&project, "t/b").is_empty());
    assert!(project.picture("t/a", 0) == project.picture("t/c", 0));
    let before = project.picture("t/a", 0);
    project.file("t.csv", "id,text,damage\na,Deal **{{Damage}}** damage,8\n").rebuild_equals_clean();
    assert!(project.picture("t/a", 0) != before);
    let faults = project.file("t.csv", "id,text,damage\na,Deal {{damge}},8\n").faults();
    assert!(faults.contains("row 2, column `text`") && faults.contains("`damage`"), "{faults}");
}

#[test]
fn a_value_in_right_to_left_rules_text_is_one_slot() {
    let body = "<text x='190' y='20' style='inline-size:180;direction:rtl' data-live='' data-characters='1'>{{text}}</text>";
    assert_eq!(parts(&project(body, "id,text,n\na,אב {{n}} גד,-3\n"), "t/a"), [[("n".into(), "-3".into())]]);
}

#[test]
fn what_a_game_could_not_draw_alike_is_an_error() {
    let defs = "<filter id='f'><feGaussianBlur stdDeviation='1'/></filter><path id='p' d='M0 50H200'/>
        <linearGradient id='g'><stop stop-color='red'/><stop offset='1'/></linearGradient>";
    for (body, cause) in [
        ("<g data-live=''><text y='40'>{{n}}</text></g>", "put it on a `<text>`"),
        ("<text y='40' data-live=''>6</text>", "no value that a game could set"),
        ("<text y='40' data-live='x'>{{n}}{{id}}</text>", "several placeholders"),
        ("<text y='40' data-lvie=''>{{n}}</text>", "did you mean `data-live`"),
        ("<text x='9' y='40' data-live='' filter='url(#f)'>{{n}}</text>", "`n` has a filter"),
        ("<text y='40' data-live='' fill='url(#g)'>{{n}}</text>", "varies across"),
        ("<text data-live=''><textPath href='#p'>{{n}}</textPath></text>", "on a path"),
        ("<text y='40' data-live=''>{{word}}</text>", "column `word`: frame.svg: `א` (U+05D0) needs shaping"),
    ] {
        let faults = project(&format!("<defs>{defs}</defs>{body}"), "id,n,word\na,1,אב\n").faults();
        assert!(faults.contains(cause), "{body}: {faults}");
    }
}

#[test]
fn a_new_value_redraws_its_card_and_only_a_new_character_its_font() {
    let project = project(HEALTH, "id,health\na,7\nb,8\n");
    assert_eq!(project.report().jobs, 3);
    assert_eq!(project.file("t.csv", "id,health\na,7\nb,25\n").rebuild_equals_clean().reused, 2);
    assert_eq!(project.file("t.csv", "id,health\na,7\nb,∞\n").rebuild_equals_clean().reused, 1);
}

#[test]
fn tools_list_the_cards_and_fonts_but_not_their_parts() {
    let project =
        project(&HEALTH.replace("data-live", "data-characters='1' data-live"), "id,health\nc1,7\nc2,8\n");
    let font = |size: u32| format!("{RULE}[[fonts]]\nname = 'score'\nsize = {size}\ncharacters = '0123'");
    let report = project.config(&font(20)).report();
    assert_eq!((report.sprites, report.assets), (2, vec![("cards", 2), ("fonts", 1)]));
    let blob = project.blob();
    let all = tools::inspect(&blob).unwrap();
    assert_eq!(["sprites", "fonts", "sequences"].map(|kind| all[kind].as_array().unwrap().len()), [2, 1, 1]);
    assert_eq!(all["fonts"][0]["characters"], " 0123");
    assert_eq!(all["cards"][0]["live"][0]["values"]["health"], "7");
    let names = tools::rust_module(&blob).unwrap();
    assert!(
        names.contains("SCORE: ::deckle_runtime::Name<::deckle_runtime::Font<") && !names.contains("\".")
    );
    assert_eq!(tools::extract(&blob, &[""; 0], &*project.scratch("out"), 0).unwrap(), 2);
    tools::export(&blob, &*project.scratch("web"), "a", tools::Format::Pixi).unwrap();
    let json = std::fs::read_to_string(project.scratch("web/a.json")).unwrap();
    let json: serde_json::Value = serde_json::from_str(&json).unwrap();
    assert_eq!(json["frames"].as_object().unwrap().len(), 2);
    assert_eq!(json["animations"]["t/c"], serde_json::json!(["t/c1", "t/c2"]));

    let larger = project.config(&font(24)).build();
    let changes = tools::diff(&blob, &larger).unwrap().changes;
    assert_eq!(changes.iter().map(|it| (&*it.kind, &*it.name)).collect::<Vec<_>>(), [("fonts", "score")]);
    assert!(changes[0].new.unwrap().resident > changes[0].old.unwrap().resident);
}

#[test]
fn a_font_rule_that_cannot_be_baked_says_why() {
    for (keys, cause) in [
        ("size = 20\nfamily = 'DejaVu Serf'", "did you mean `DejaVu Serif`"),
        ("size = 20\ncharacters = '1漢'", "no font has the character `漢`"),
        ("size = 20\ncharacters = '1ب'", "needs shaping"),
        ("size = 9\ncharacters = '1'\n[[fonts]]\nname = ''\nsize = 8", "`name` is empty"),
        ("size = 0", "from 1 to 1024"),
        ("size = 1024\ndensity = 8", "past the limit"),
        ("size = 20\nweight = 'heavy'", "from 1 to 1000"),
        ("size = 20\noutline = { width = 2, color = 'blakc' }", "no CSS colour"),
        (
            "size = 9\ncharacters = '1'\n[[fonts]]\nname = 'a'\nsize = 8\ncharacters = '1'",
            "makes `a`, and so does",
        ),
    ] {
        let faults = Project::new().config(&format!("[[fonts]]\nname = 'a'\n{keys}")).faults();
        assert!(faults.contains(cause) && faults.contains("deckle.toml, line"), "{keys}: {faults}");
        assert!(!faults.contains(".glyphs"), "{faults}");
    }
}

#[test]
fn a_value_may_have_a_name_that_is_true_in_some_language() {
    let project = project("<text y='30'><tspan data-live='sand'>6</tspan></text>", one_row(""));
    assert_eq!(parts(&project, "t/a"), [[("sand".to_owned(), "6".to_owned())]]);
}
