//! Cards in each export. `cargo xtask check-engines` and `check-godot` use a real browser and Godot.

use std::fs;
use std::path::PathBuf;
use std::time::UNIX_EPOCH;

use deckle::tools::{Format, Style, export};
use deckle_tests::Project;
use deckle_tests::pictures::{noise, placed};
use deckle_tests::svg::{BLUE, GREEN, RED, assert_says};
use deckle_tests::workbook::workbook;
use serde_json::{Value, json};

use crate::RULE;
use crate::physical::page;

const HOSTILE: &str = "</dd><script>alert(\"x\")</script> & \\ {{cards}}";

/// So many cards of `height` pixels, whose colours tell their numbers. The first has three copies, and the second none.
fn project(count: usize, height: u32, backs: [&str; 2]) -> Project {
    let project = Project::new();
    let side = |colour: &str| {
        page(
            60,
            90,
            &format!(
                "<rect width='60' height='90' rx='5' fill='{colour}'/><rect data-box='b' width='30' height='45'/>"
            ),
        )
    };
    project
        .file("frame.svg", side("rgb({{n}},0,0)"))
        .file("blue.svg", side("blue"))
        .file("lime.svg", side("lime"));
    let row = |n: usize| {
        let name = if n == 0 { format!("\"{}\"", HOSTILE.replace('"', "\"\"")) } else { String::new() };
        format!("c{n},{n},{name},{},{}\n", ["3", "0", ""][n.min(2)], backs[n % 2])
    };
    project.file("t.csv", format!("id,n,name,qty,back\n{}", (0..count).map(row).collect::<String>()));
    project.config(&format!("{RULE}height = {height}\ntiers = 1\ncopies = 'qty'\nback = '{{{{back}}}}.svg'"));
    project
}

fn exported(project: &Project, style: impl Into<Style>) -> Result<Vec<PathBuf>, String> {
    export(&project.build(), &project.scratch("out"), "art", style).map_err(|error| error.to_string())
}

fn text(project: &Project, file: &str) -> String {
    fs::read_to_string(project.scratch("out").join(file)).unwrap()
}

fn read(project: &Project, file: &str) -> Value {
    serde_json::from_str(&text(project, file)).unwrap()
}

/// The top left and middle colours of a dealt card's face or back, as Tabletop Simulator cuts it out.
fn dealt(card: &Value, side: &str) -> [[u8; 4]; 2] {
    let id = card["CardID"].as_u64().unwrap() as u32;
    let state = &card["CustomDeck"][(id / 100).to_string()];
    let path = state[side]
        .as_str()
        .unwrap()
        .strip_prefix(if cfg!(windows) { "file:///" } else { "file://" })
        .unwrap();
    let sheet = image::open(path).unwrap().into_rgba8();
    let count = ["NumWidth", "NumHeight"].map(|key| state[key].as_u64().unwrap() as u32);
    assert!(
        (2..=10).contains(&count[0])
            && (2..=7).contains(&count[1])
            && sheet.width().max(sheet.height()) <= 4096
    );
    let (count, index) =
        if side == "FaceURL" || state["UniqueBack"] == true { (count, id % 100) } else { ([1, 1], 0) };
    let [width, height] = [sheet.width() / count[0], sheet.height() / count[1]];
    assert_eq!(width * 3, height * 2);
    let [x, y] = [index % count[0] * width, index / count[0] * height];
    [sheet[(x, y)].0, sheet[(x + width / 2, y + height / 2)].0]
}

#[test]
fn a_tabletop_deck_deals_each_copy_with_its_face_name_and_back() {
    let project = project(74, 45, ["blue", "lime"]);
    exported(&project, Format::Tts).unwrap();
    let deck = &read(&project, "art.json")["ObjectStates"][0];
    let cards = deck["ContainedObjects"].as_array().unwrap();
    let numbers: Vec<u8> = [0, 0, 0].into_iter().chain(2..74).collect();
    assert_eq!(
        (&deck["Name"], cards.len(), deck["CustomDeck"].as_object().unwrap().len()),
        (&json!("DeckCustom"), 75, 2)
    );
    assert_eq!(deck["DeckIDs"], cards.iter().map(|card| card["CardID"].clone()).collect::<Value>());
    for (card, n) in cards.iter().zip(numbers) {
        assert_eq!(card["Nickname"], if n == 0 { HOSTILE.into() } else { format!("c{n}") });
        assert_eq!(
            [dealt(card, "FaceURL"), dealt(card, "BackURL")],
            [[[n, 0, 0, 255]; 2], [[BLUE, GREEN][n as usize % 2]; 2]]
        );
    }
}

#[test]
fn tabletop_sheets_keep_to_their_limits_and_share_a_back() {
    let project = project(10, 1500, ["blue"; 2]);
    assert_eq!(exported(&project, Format::Tts).unwrap().len(), 4);
    let cards = &read(&project, "art.json")["ObjectStates"][0]["ContainedObjects"];
    assert_eq!([dealt(&cards[10], "FaceURL")[1], dealt(&cards[10], "BackURL")[1]], [[9, 0, 0, 255], BLUE]);

    project.file("t.csv", "id,n,qty,back\nonly,255,,\n").config(&format!("{RULE}height = 30"));
    assert_eq!(exported(&project, Format::Tts).unwrap().len(), 3);
    assert_eq!(fs::read_dir(project.scratch("out")).unwrap().count(), 3);
    let card = &read(&project, "art.json")["ObjectStates"][0];
    assert_eq!(
        (&card["Name"], dealt(card, "FaceURL")[1], dealt(card, "BackURL")[1][3]),
        (&json!("Card"), RED, 255)
    );

    let mut style = Style::from(Format::Tts);
    style.url = Some("https://example.com/decks/".into());
    exported(&project, style).unwrap();
    assert_says(&text(&project, "art.json"), &["\"https://example.com/decks/art.png\""]);
}

#[test]
fn an_export_for_playtests_says_how_to_sharpen_small_cards() {
    let said = |height, format| {
        let project = project(2, height, ["blue"; 2]);
        crate::deckle(&project, &format!("export art -o out --format {format}")).1
    };
    for format in ["cards", "tts"] {
        assert_says(&said(90, format), &["t/c0: is only 60 by 90 pixels", "`height = 1063`"]);
    }
    assert!(!said(90, "pixi").contains("hint") && !said(510, "cards").contains("hint"));
}

#[test]
fn each_rule_is_a_deck_whatever_its_cards_are_called() {
    let project = crate::project("<rect width='9' height='9'/>", "id\nx/e\ny/f");
    project.file("t.xlsx", workbook("xlsx", &[("Spells", "id\na\nc"), ("Beasts", "id\nb\nd")]));
    let rule = |name: &str| format!("{}worksheet = '{name}'\n", RULE.replace("csv", "xlsx"));
    project.config(&format!("{}{}{RULE}", rule("Spells"), rule("Beasts")));
    exported(&project, Format::Tts).unwrap();
    let names = |deck: &Value| {
        json!([
            deck["Nickname"],
            deck["ContainedObjects"]
                .as_array()
                .unwrap()
                .iter()
                .map(|card| &card["Nickname"])
                .collect::<Vec<_>>()
        ])
    };
    assert_eq!(
        read(&project, "art.json")["ObjectStates"].as_array().unwrap().iter().map(names).collect::<Value>(),
        json!([["Spells", ["a", "c"]], ["Beasts", ["b", "d"]], ["t", ["e", "f"]]])
    );
}

#[test]
fn the_page_for_playtests_shares_a_folder_with_another_export_and_what_is_unchanged_keeps_its_date() {
    let (project, formats) = (project(3, 90, ["blue"; 2]), [Format::Godot, Format::Cards]);
    let files = formats.map(|format| exported(&project, format).unwrap()).concat();
    for file in &files {
        fs::File::options().write(true).open(file).unwrap().set_modified(UNIX_EPOCH).unwrap();
    }
    assert_eq!(formats.map(|format| exported(&project, format).unwrap()).concat(), files);
    assert!(files.iter().all(|file| file.metadata().unwrap().modified().unwrap() == UNIX_EPOCH));
}

#[test]
fn pictures_of_cards_state_their_dpi_and_the_page_keeps_cells_as_text() {
    let project = project(11, 90, ["blue"; 2]);
    assert_eq!(exported(&project, Format::Cards).unwrap().len(), 14);
    let cards = &read(&project, "cards.json")["cards"];
    assert_eq!(
        [&cards[2]["name"], &cards[10]["image"], &cards[10]["back"]],
        ["t/c2", "t/c10.png", "t/c0.back.png"]
    );
    assert_eq!(
        [&cards[0]["fields"]["name"], &cards[0]["copies"], &cards[0]["dpi"]],
        [&json!(HOSTILE), &json!(3), &json!(25.4)]
    );
    assert_eq!(cards[0]["boxes"]["b"].as_array().unwrap()[3].as_f64().unwrap().round(), 45.0);
    let png = fs::read(project.scratch("out/t/c3.png")).unwrap();
    assert!(
        png.windows(13).any(|chunk| chunk == b"pHYs\0\0\x03\xe8\0\0\x03\xe8\x01"),
        "1,000 pixels to a metre"
    );
    assert_eq!(image::load_from_memory(&png).unwrap().into_rgba8()[(30, 45)].0, [3, 0, 0, 255]);
    let page = text(&project, "index.html");
    assert_eq!((page.matches("<script>").count(), page.matches("<li ").count()), (1, 11));
    assert_says(&page, &["&lt;/dd&gt;&lt;script&gt;"]);

    project.file("t.csv", "id,n,qty,back\nnew,1,,\n");
    fs::write(project.scratch("out/t/c4.png"), "retouched").unwrap();
    exported(&project, Format::Cards).unwrap();
    assert_eq!(fs::read_dir(project.scratch("out/t")).unwrap().count(), 2);
    fs::write(project.scratch("out/index.html"), text(&project, "index.html").replace("Search", "Suchen"))
        .unwrap();
    assert_says(&exported(&project, Format::Cards).unwrap_err(), &["index.html", "--force"]);

    project.copy(&project.scratch("out/t"), "earlier/t").remove("earlier/t/c4.png");
    project.file("earlier/cards.json", text(&project, "cards.json"));
    assert!(project.build().find::<deckle_runtime::Sprite>("earlier/t/new").unwrap().is_none());
}

#[test]
fn every_engine_gets_the_cards_facts_and_a_folder_without_cards_is_told() {
    let project = project(2, 90, ["blue"; 2]);
    for format in [Format::Godot, Format::Pixi, Format::Phaser] {
        exported(&project, format).unwrap();
        let card = &read(&project, "art.cards.json")["cards"]["t/c0"];
        assert_eq!([&card["fields"]["name"], &card["back"]], [HOSTILE, "t/c0#back"]);
        assert!(card["boxes"]["b"].is_array());
        assert_eq!(project.scratch("out/art/t/c0.tres").exists(), format == Format::Godot);
    }
    project.config("").remove("frame.svg");
    for format in [Format::Cards, Format::Tts] {
        assert_says(&exported(&project, format).unwrap_err(), &["no card to export"]);
    }
}

#[test]
fn godot_gets_trim_and_timing_and_an_edited_resource_is_kept() {
    let project = Project::new();
    project.png("ui/dot.png", &placed(&noise(3, 5, 1), 16, 24, [2, 1])).png("slime.png", &noise(24, 8, 2));
    project.config(
        "[[sprites]]\nfiles = 'slime.png'\ngrid = 8
         animations = { walk = { frames = [0, 1], fps = 12 }, die = { frames = [2, 2], fps = 8, loop = false } }",
    );
    exported(&project, Format::Godot).unwrap();
    let dot = text(&project, "art/ui/dot.tres");
    assert_says(&dot, &["path=\"../../art.png\"", ", 3, 5)\nmargin = Rect2(2, 1, 13, 19)"]);
    let parts = [
        "path=\"slime/2.tres\"",
        "\"loop\": false,\n\"name\": &\"die\",\n\"speed\": 8.0",
        "\"loop\": true,\n\"name\": &\"walk\"",
    ];
    assert_says(&text(&project, "art/slime.frames.tres"), &parts);

    fs::write(project.scratch("out/art/ui/dot.tres"), dot.replace('\n', "\r\n")).unwrap();
    exported(&project, Format::Godot).unwrap();
    fs::write(project.scratch("out/art/ui/dot.tres"), dot.replace("13, 19", "14, 19")).unwrap();
    assert_says(&exported(&project, Format::Godot).unwrap_err(), &["dot.tres", "--force"]);
}

#[test]
fn live_text_has_its_place_within_the_bleed_and_may_be_blank_in_any_language() {
    let project = Project::new();
    let body = "<rect width='66' height='96' fill='{{colour}}'/><text x='13' y='53' font-size='40' fill='#fff' data-live=''>{{n}}</text>";
    project.file("frame.svg", page(66, 96, body)).file("back.svg", page(66, 96, body));
    project.file("t.csv", "id,n,n_de,colour,colour_de\na,8,9,red,blue\n");
    project.config(&format!(
        "{RULE}height = 90\ntiers = 1\nbleed = '3mm'\nlanguages = ['de']\nback = 'back.svg'"
    ));
    for (language, blank_live, colour, value) in
        [(None, false, RED, "8"), (Some("de"), false, BLUE, "9"), (Some("de"), true, BLUE, "9")]
    {
        let mut style = Style::default();
        (style.language, style.blank_live) = (language.map(String::from), blank_live);
        exported(&project, style).unwrap();
        let frames = read(&project, "art.json")["frames"].take();
        assert!(frames.as_object().unwrap().keys().eq(["t/a", "t/a#back"]));
        let sheet = image::open(project.scratch("out/art.png")).unwrap();
        for (name, is_blank) in [("t/a", blank_live), ("t/a#back", false)] {
            let [x, y, width, height] =
                ["x", "y", "w", "h"].map(|key| frames[name]["frame"][key].as_u64().unwrap() as u32);
            let picture = sheet.crop_imm(x, y, width, height).into_rgba8();
            assert_eq!(
                (picture[(0, 0)].0, picture.pixels().all(|pixel| pixel.0 == colour)),
                (colour, is_blank)
            );
        }
        let live = &read(&project, "art.cards.json")["cards"]["t/a"]["live"][0];
        assert_eq!(
            [&live["matrix"], &live["values"], &live["color"]],
            [&json!([1.0, 0.0, 0.0, 1.0, 10.0, 50.0]), &json!({"n": value}), &json!("#ffffff")]
        );
    }
    let mut style = Style::from(Format::Cards);
    style.language = Some("fr".into());
    assert_says(&exported(&project, style).unwrap_err(), &["no language `fr`", "`de`"]);
}
