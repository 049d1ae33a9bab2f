//! Tables, the rule, and the records that they make.

use deckle_runtime::{Card, Sprite};
use deckle_tests::svg::{BLUE, RED, assert_says, svg};

use crate::{RULE, project};

const BODY: &str = "<text y='30'>{{name}}</text>";
const TABLE: &str = "id,name,cost\nspy,\"Say \"\"go\"\", é\nnow\",007\nimp,Imp; {{id}},\n";

#[test]
fn a_row_is_a_streamed_sprite_in_three_tiers_with_its_cells_as_typed() {
    let blob = project(BODY, TABLE).build();
    let spy: Card = blob.require("t/spy").unwrap();
    assert_eq!(spy.fields, [("id", "spy"), ("name", "Say \"go\", é\nnow"), ("cost", "007")]);
    assert_eq!((spy.field("Cost"), spy.field("rarity")), (Some("007"), None));

    let sprite: Sprite = blob.require("t/imp").unwrap();
    assert_eq!(
        sprite.tiers.iter().map(|tier| tier.size).collect::<Vec<_>>(),
        [[200, 100], [100, 50], [50, 25]]
    );
    assert!(sprite.stand_in.is_some());
    assert_eq!(blob.count::<Sprite>(), 2, "the template is no sprite");
}

#[test]
fn the_rule_sets_names_and_sizes() {
    let project = project(BODY, "Key,name\n007,Spy");
    project.config(&format!(
        "{RULE}id = 'key'\nname = 'core'\nheight = 50\ntiers = 1\ndensity = 2\nstream = false"
    ));
    let blob = project.build();
    let sprite: Sprite = blob.require("core/007").unwrap();
    assert_eq!((sprite.size, sprite.tiers.len(), sprite.tiers[0].size), ([100, 50], 2, [200, 100]));
    assert!(sprite.stand_in.is_none());
}

#[test]
fn spreadsheets_ways_of_saving_give_the_same_blob() {
    let separated = |by: &str| {
        format!(
            "id{by}name{by}cost\nspy{by}\"Say \"\"go\"\", é\nnow\"{by}007\nimp{by}\"Imp; {{{{id}}}}\"{by}\n"
        )
    };
    let forms: [Vec<u8>; 10] = [
        format!("\u{feff}{TABLE}").into(),
        TABLE.replace('\n', "\r\n").into(),
        TABLE.replace('\n', "\r").into(),
        format!("sep=;\n{}", separated(";")).into(),
        format!("\u{feff}{}", separated("\t")).encode_utf16().flat_map(u16::to_le_bytes).collect(),
        format!("Core set; second printing,,\n\n,,\n{TABLE}\n,,\n").into(),
        TABLE.replace("id,name,cost", "ID, Name ,COST,,").into(),
        TABLE.replace("é", "e\u{301}").into(),
        TABLE.replace("\nimp", "\n\n,,\n imp ").into(),
        TABLE.trim_end_matches([',', '\n']).into(),
    ];
    let expected = project(BODY, TABLE).build();
    for (index, form) in forms.iter().enumerate() {
        assert!(project(BODY, form).build().as_bytes() == expected.as_bytes(), "form {index}");
    }
}

#[test]
fn every_bad_row_is_named_as_a_spreadsheet_numbers_it() {
    let table =
        "Title\nid,name\na,\"Two\nlines\"\n\na,Again\n,Nameless\nb,One,two\n../c,Up\nd,\"Open\ne,Lost";
    let expected = [
        "t.csv, row 5, column `id`: the id `a` is also in row 3",
        "t.csv, row 6, column `id`: the card has no id",
        "t.csv, row 7, column 3: the row has more cells",
        "t.csv, row 8, column `id`: \"../c\" cannot be part of a name",
        "t.csv, row 9, column `name`: the cell starts with a quote",
    ];
    assert_says(&project(BODY, table).faults(), &expected);
}

#[test]
fn a_table_that_cannot_be_read_says_why() {
    assert_says(&project(BODY, "ids,name\na,b").faults(), &["has no column `id`", "did you mean `ids`?"]);
    assert_says(&project(BODY, "id,name,Name\na,b,c").faults(), &["row 1: two columns are named `name`"]);
    assert_says(
        &project(BODY, b"id,name\na,caf\xe9").faults(),
        &["t.csv, line 2", "row 2, column `name`", "CSV UTF-8"],
    );
    assert_says(&project(BODY, TABLE).remove("t.csv").faults(), &["deckle.toml, line 1: `table`"]);
}

#[test]
fn each_row_can_choose_its_template() {
    let project = project("", "id,type\na,unit\nb,spell");
    let filled = |colour| svg(8, 8, &format!("<rect width='8' height='8' fill='{colour}'/>"));
    project.file("unit.svg", filled("red")).file("spell.svg", filled("blue"));
    project.config(&RULE.replace("frame", "{{Type}}")).build();
    assert_eq!(["t/a", "t/b"].map(|name| project.picture(name, 0)[(4, 4)].0), [RED, BLUE]);
    let faults = project.file("t.csv", "id,type\na,unit\nb,spel").faults();
    assert_says(&faults, &["t.csv, row 3, column `type`", "did you mean `spell.svg`?"]);
}

#[test]
fn inspect_lists_fields_and_boxes() {
    let project = project("<rect data-box='cost' x='1' y='2' width='3' height='4'/>", "id,cost\nimp,2");
    project.build();
    let mut inspect = std::process::Command::new(env!("CARGO_BIN_EXE_deckle"));
    let output = inspect.arg("inspect").arg(project.output()).arg("--json").output().unwrap();
    let listing: serde_json::Value = serde_json::from_slice(&output.stdout).unwrap();
    let (fields, rect) = (serde_json::json!({"id": "imp", "cost": "2"}), [1.0, 2.0, 3.0, 4.0]);
    assert_eq!(
        listing["cards"],
        serde_json::json!([{"name": "t/imp", "fields": fields, "boxes": {"cost": rect}, "copies": 1, "millimetres": [52.92, 26.46]}])
    );
}

#[test]
fn a_whole_number_meets_a_condition_however_a_spreadsheet_writes_it() {
    let body = "<g data-if='cost = 2'><rect data-box='two' width='1' height='1'/></g>
        <g data-if='cost'><rect data-box='any' width='1' height='1'/></g>";
    let blob = crate::project(body, "id;cost\na;2.0\nb;2,00\nc;0.0\nd;2,000").build();
    let boxes = |id| blob.require::<Card>(&format!("t/{id}")).unwrap().boxes.len();
    assert_eq!(["a", "b", "c", "d"].map(boxes), [2, 2, 0, 1]);
}

#[test]
fn a_formula_that_failed_is_a_warning() {
    let notes = crate::project("", "id,cost\na,1\nb,#REF!").report().notes;
    assert_eq!(notes[0].message, "row 3, column `cost` holds `#REF!`; correct its formula");
}

#[test]
fn a_row_that_adds_the_others_up_is_no_card() {
    let cards = |rest: &str| {
        let project = project(BODY, format!("id;name;qty;cost\na;Imp;3;1,5\nb;Spy;4;2\n{rest}"));
        let (report, blob) = (project.report().to_string(), project.blob());
        (blob.iter::<Card>().map(|card| &card.unwrap().name[2..]).collect::<Vec<_>>().join(" "), report)
    };
    for rest in ["Total;;7", ";;;\nGRAND TOTAL:;;7;1,75", ";Summe;;3,5", "2;Total cards", "Total;2"] {
        let (names, report) = cards(rest);
        assert!(names == "a b" && !report.contains("warning"), "{rest}: {names}: {report}");
    }
    assert_eq!(cards("Subtotal;;7\nc;Elf;5\nSubtotal;;5\nTotal;;12").0, "a b c");
    for rest in ["total;Total War;7", "totem;;7"] {
        let (names, report) = cards(rest);
        assert!(names.len() == 9 && !report.contains("warning"), "{rest}: {names}: {report}");
    }
    let (names, report) = cards("Total;;8");
    assert_eq!(names, "Total a b");
    assert_says(&report, &["warning", "row 4 is the card `Total`", "above the header"]);
    assert_says(&project(BODY, "id,name,qty\na,Imp,1\nb,Spy,2\n,Elf,3").faults(), &["row 4", "no id"]);
}

#[test]
fn a_table_that_cannot_be_read_is_the_only_fault() {
    let project = project("<image href='{{id}}.png' width='9' height='9'/>", "no,such column\n1,2");
    project.file(
        "back.svg",
        deckle_tests::svg::svg(200, 100, "<image href='{{id}}.png' width='9' height='9'/>"),
    );
    let faults = project.config(&format!("{}back = 'back.svg'", crate::RULE)).builder().run().unwrap_err();
    assert_eq!(faults.0.len(), 1, "{faults}");
}
