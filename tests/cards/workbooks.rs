//! Tables in `.xlsx` and `.ods` files, defaults, and the numbers of cards.

use deckle_runtime::{Blob, Card};
use deckle_tests::Project;
use deckle_tests::svg::assert_says;
use deckle_tests::workbook::{workbook, xlsx, zipped};

use crate::{RULE, project};

const KINDS: [&str; 2] = ["xlsx", "ods"];

fn with(extension: &str, bytes: impl AsRef<[u8]>, keys: &str) -> Project {
    let project = project("", "");
    project.remove("t.csv").file(&format!("t.{extension}"), bytes);
    project.config(&format!("{}{keys}", RULE.replace("csv", extension)));
    project
}

fn names(blob: &Blob) -> Vec<&str> {
    blob.iter::<Card>().map(|card| card.unwrap().name).collect()
}

/// Each has a sheet of notes, a title, and an empty row and column. Its column `shows` has as text what
/// LibreOffice shows in the column `value`.
#[test]
fn a_cell_is_what_the_spreadsheet_shows() {
    let files: [(&str, &[u8], usize); 3] = [
        ("xlsx", include_bytes!("workbooks/openpyxl.xlsx"), 30),
        ("xlsx", include_bytes!("workbooks/libreoffice.xlsx"), 34),
        ("ods", include_bytes!("workbooks/libreoffice.ods"), 34),
    ];
    for (extension, bytes, count) in files {
        let blob = with(extension, bytes, "").build();
        assert_eq!(blob.count::<Card>() as usize, count);
        for card in blob.iter::<Card>().map(Result::unwrap) {
            assert_eq!(card.field("value"), card.field("shows"), "{} in {extension}", card.name);
        }
        assert_eq!(blob.require::<Card>("t/zeros").unwrap().field("value"), Some("007"));
    }
}

#[test]
fn a_workbook_gives_the_cards_of_the_same_csv() {
    let table = "Core set\n\n,ID,name,,cost\n,imp, Imp ,a note,2.5\n\n,spy,é &amp; co,,\n,,,another,";
    let csv = project("", table.replace("&amp;", "&")).build();
    for extension in KINDS {
        let blob =
            with(extension, workbook(extension, &[("Notes", "Ideas\nmore imps"), ("Core", table)]), "")
                .build();
        assert_eq!(deckle::tools::digest(&blob).unwrap(), deckle::tools::digest(&csv).unwrap());
    }
}

#[test]
fn the_rule_names_a_worksheet_if_several_have_cards() {
    for extension in KINDS {
        let bytes = workbook(extension, &[("Core", "id\na"), ("Extra", "id\nb\nb2"), ("Blank", "id")]);
        assert_says(
            &with(extension, &bytes, "").faults(),
            &["`Core`, `Extra` each have", "worksheet = \"Core\""],
        );
        assert_eq!(names(&with(extension, &bytes, "worksheet = 'extra'").build()), ["t/b", "t/b2"]);
        assert_says(&with(extension, &bytes, "worksheet = 'Cor'").faults(), &["did you mean `Core`?"]);
        assert_says(
            &with(extension, &bytes, "id = 'ids'").faults(),
            &["no column `ids`", "did you mean `id`?"],
        );
        let twice = workbook(extension, &[("Core", "Title\nid\n\na\na")]);
        assert_says(
            &with(extension, twice, "worksheet = 'Core'").faults(),
            &["worksheet `Core`, row 5, column `id`: the id `a` is also in row 4"],
        );
    }
    assert_says(&with("csv", "id\na", "worksheet = 'Core'").faults(), &["has no worksheets"]);
}

#[test]
fn a_formula_with_no_stored_result_is_an_error_where_a_card_has_it() {
    for (extension, formula) in
        [("xlsx", "<c><f>1+1</f><v/></c>"), ("ods", "<table:table-cell table:formula='of:=1+1'/>")]
    {
        let book = |table: &str| {
            let sheets = [("Notes", formula), ("Core", &table.replace('=', formula))];
            with(extension, workbook(extension, &sheets), "")
        };
        assert_says(
            &book("id,cost\na,1\nb,=").faults(),
            &["row 3, column `cost`: the formula has no", "save the file"],
        );
        assert_says(&book("id,cost\n=").faults(), &["row 2, column `id`: the formula has no"]);
        assert_eq!(names(&book("=\nid,cost\na,1,=").build()), ["t/a"]);
    }
    // XlsxWriter stores 0.
    let mut entries = xlsx(&[("Core", "id,cost\na,<c><f>1+1</f><v>0</v></c>")]);
    with("xlsx", zipped(entries.clone()), "").build();
    entries
        .iter_mut()
        .for_each(|(_, xml)| *xml = xml.replace("</sheets>", "</sheets><calcPr fullCalcOnLoad=\"1\"/>"));
    assert_says(&with("xlsx", zipped(entries), "").faults(), &["row 2, column `cost`: the formula has no"]);
}

/// An `.xlsx` file with one card, whose cell `n` has this number format.
fn formatted(value: &str, code: &str) -> Vec<u8> {
    let mut entries = xlsx(&[("a", &format!("id,n\na,<c s='0'><v>{value}</v></c>"))]);
    let formats = format!("<numFmts><numFmt numFmtId='164' formatCode='{code}'/></numFmts>");
    let styles = format!("<styleSheet>{formats}<cellXfs><xf numFmtId='164'/></cellXfs></styleSheet>");
    entries.push(("xl/styles.xml".into(), styles));
    zipped(entries)
}

#[test]
fn a_number_format_is_in_the_language_that_it_names() {
    const MARCH_2: &str = "46448.25";
    let cases = [
        (MARCH_2, r"[$-407]d/\ mmmm\ yyyy;@", "2. März 2027"),
        (MARCH_2, "[$-407]dd/mm/yyyy", "02.03.2027"),
        (MARCH_2, r"[$-de-DE]dd.mm\/yy h:mm", "02.03/27 6:00"),
        (MARCH_2, r"[$-C07]d/\ mmmm", "2. März"),
        (MARCH_2, "[$-41F]dd/mm/yyyy", "02.03.2027"),
        (MARCH_2, "[$-x-sysdate]dddd, mmmm dd, yyyy", "Tuesday, March 2, 2027"),
        ("46448.999999", "yyyy-mm-dd hh:mm:ss", "2027-03-03 00:00:00"),
        ("1500", "[$-80A]#,##0", "1,500"),
        ("7", "[$-1000]000", "007"),
        ("1999", "0,&quot;k&quot;", "2k"),
        ("2600000", "#,##0,,&quot;M&quot;", "3M"),
        (MARCH_2, "[$-40C]dddd d mmmm", "mardi 2 mars"),
        (MARCH_2, "[$-413]dd/mm/yyyy", "02-03-2027"),
        (MARCH_2, "[$-415]d mmmm", "2 marca"),
        (MARCH_2, "[$-415]mmmm yyyy", "marzec 2027"),
        (MARCH_2, "[$-1010409]d/m/yyyy", "2/3/2027"),
        (MARCH_2, r"[$-F800]dddd\,\ mmmm\ dd\,\ yyyy", "Tuesday, March 2, 2027"),
        ("1234.5", "[$-407]#,##0.00", "1.234,50"),
        ("1234.5", "[$-40C]#,##0.00", "1\u{a0}234,50"),
        ("1.5", "[$-407]General", "1,5"),
        ("1.5", "[$-407]# ?/?", "1 1/2"),
    ];
    for (value, code, shown) in cases {
        let blob = with("xlsx", formatted(value, code), "").build();
        assert_eq!(blob.require::<Card>("t/a").unwrap().field("n"), Some(shown), "{code}");
    }
    let calendars = ["[$-1070409]yyyy", "[$-en-US,107]yyyy", "[$-411]ggge", "[$-407]QQ yyyy", "aaaa"];
    let others = ["[$-2000409]0", "[DBNum1][$-411]0", "[$-7777]mmmm", "[$-40B]d mmmm", "[$-407]h AM/PM"];
    for code in calendars.into_iter().chain(others) {
        let faults = with("xlsx", formatted(MARCH_2, code), "").faults();
        assert_says(&faults, &["row 2, column `n`", "calendar, digits or words", ".ods"]);
    }
}

#[test]
fn a_german_number_in_an_attribute_is_never_read_as_an_english_one() {
    let as_width = |value, code| {
        let project = with("xlsx", formatted(value, code), "");
        project.file(
            "frame.svg",
            deckle_tests::svg::svg(200, 100, "<rect data-box='b' width='{{n}}' height='5'/>"),
        );
        project
    };
    let blob = as_width("1.5", "[$-407]0.0").build();
    assert_eq!(blob.require::<Card>("t/a").unwrap().boxes[0].rect[2], 1.5);
    assert_says(&as_width("1500", "[$-407]#,##0").faults(), &["`1.500`"]);

    // Another column's language makes no difference.
    let mut entries = xlsx(&[("a", "id,n,m\na,<c s='0'><v>1500</v></c>,<c s='1'><v>1.5</v></c>")]);
    let formats = "<numFmts><numFmt numFmtId='164' formatCode='[$-407]0.0'/></numFmts>";
    let styles = "<cellXfs><xf numFmtId='3'/><xf numFmtId='164'/></cellXfs>";
    entries.push(("xl/styles.xml".into(), format!("<styleSheet>{formats}{styles}</styleSheet>")));
    assert_says(&as_width("1", "0").file("t.xlsx", zipped(entries)).faults(), &["`1,500`"]);
}

#[test]
fn a_number_format_changes_no_condition_and_no_copies() {
    let cases = [
        ("0", "0%", "0%", false, 0),
        ("0", "$0.00", "$0.00", false, 0),
        ("0", "0;-0;;@", "", false, 0),
        ("0", "#", "", false, 0),
        ("1500", "#,##0", "1,500", true, 1500),
        ("23", r"0\/0", "2/3", false, 23),
        ("23", r#"0"/"0"#, "2/3", false, 23),
        ("7", r"0\/\1\2\0", "7/120", false, 7),
    ];
    for ((value, code, shown, is_large, copies), extension) in
        cases.into_iter().flat_map(|it| KINDS.map(|kind| (it, kind)))
    {
        let bytes = if extension == "ods" {
            let cell = format!(
                "<table:table-cell office:value-type='float' office:value='{value}'><text:p>{}</text:p></table:table-cell>",
                shown.replace(',', "&#44;")
            );
            workbook("ods", &[("a", &format!("id,n\na,{cell}"))])
        } else {
            formatted(value, code)
        };
        let project = with(extension, bytes, "copies = 'n'");
        let boxes = ["n", "n > 1000", "n >= 0"]
            .map(|test| format!("<rect data-if='{test}' data-box='{test}' width='1' height='1'/>"));
        let blob = project.file("frame.svg", deckle_tests::svg::svg(9, 9, &boxes.concat())).build();
        let card = blob.require::<Card>("t/a").unwrap();
        assert_eq!(
            (
                card.field("n"),
                ["n", "n > 1000", "n >= 0"].map(|name| card.rect(name).is_some()),
                card.physical.unwrap().copies
            ),
            (Some(shown), [value != "0", is_large, true], copies),
            "{code} in {extension}"
        );
    }
}

#[test]
fn a_merged_cell_has_its_text_and_its_number_in_each_row() {
    let mut entries = xlsx(&[("a", "id,n\na,<c s='1'><v>3</v></c>\nb\nc")]);
    entries[0].1 =
        entries[0].1.replace("</sheetData>", "</sheetData><mergeCells><mergeCell ref='B2:B3'/></mergeCells>");
    let styles = "<styleSheet><numFmts><numFmt numFmtId='164' formatCode='\\x0'/></numFmts>\
        <cellXfs><xf numFmtId='0'/><xf numFmtId='164'/></cellXfs></styleSheet>";
    entries.push(("xl/styles.xml".into(), styles.into()));
    let cell = "<table:table-cell table:number-rows-spanned='2' office:value='3'><text:p>x3</text:p></table:table-cell>";
    let ods = workbook("ods", &[("a", &format!("id,n\na,{cell}\nb\nc"))]);
    for (extension, bytes) in [("xlsx", zipped(entries)), ("ods", ods)] {
        let blob = with(extension, bytes, "copies = 'n'").build();
        let cards = ["t/a", "t/b", "t/c"].map(|name| blob.require::<Card>(name).unwrap());
        let found = cards.map(|card| (card.field("n").unwrap(), card.physical.unwrap().copies));
        assert_eq!(found, [("x3", 3), ("x3", 3), ("", 1)], "{extension}");
    }
}

#[test]
fn notes_on_the_columns_are_no_table() {
    let sheets =
        [("Notes", "id,never change it\nname,the title\nCost,in mana"), ("Core", "id,name,cost\na,b,1")];
    for extension in KINDS {
        assert_eq!(names(&with(extension, workbook(extension, &sheets), "").build()), ["t/a"]);
    }
}

#[test]
fn a_damaged_workbook_says_what_to_do() {
    for extension in KINDS {
        let bytes = workbook(extension, &[("Core", "id\na")]);
        let other = workbook(if extension == "ods" { "xlsx" } else { "ods" }, &[("Core", "id\na")]);
        for bytes in [&bytes[..bytes.len() / 2], b"id\na", b"", &other] {
            assert_says(
                &with(extension, bytes, "").faults(),
                &["cannot be read as a workbook", "save it again"],
            );
        }
    }
    assert_says(&with("xls", "", "").faults(), &["save it as .xlsx or .ods"]);
}

#[test]
fn a_default_stands_for_an_empty_cell() {
    let project =
        project("<rect data-box='free' data-if='cost = 0' width='1' height='1'/>", "id,Cost\na,\nb,2");
    let blob = project.config(&format!("{RULE}defaults = {{ cost = 0 }}")).build();
    let cards = ["t/a", "t/b"].map(|name| blob.require::<Card>(name).unwrap());
    assert_eq!(cards.map(|card| (card.field("cost"), card.boxes.len())), [(Some("0"), 1), (Some("2"), 0)]);
    project.config(&format!("{RULE}defaults = {{ cots = 0 }}"));
    assert_says(
        &project.faults(),
        &["deckle.toml, line 1: there is no column `cots`", "did you mean `cost`?"],
    );
}

#[test]
fn a_card_knows_its_number_and_the_total() {
    let project = project("<text y='30'>{{card.<tspan>Number}}</tspan></text>", "id\nb\n\na");
    project.build();
    assert_eq!(project.picture("t/a", 0), crate::card("<text y='30'>{{text}}</text>", "2"));
    assert_eq!(project.file("t.csv", "id\nb\n\na\nc").rebuild_equals_clean().reused, 2);

    let project = crate::project("<text y='30'>{{card.number}}/{{card.total}}</text>", "id\nb\na");
    project.build();
    project.file("t.csv", "id\nb\na\nc").rebuild_equals_clean();
    let expected = crate::card("<text y='30'>{{text}}</text>", "2/3");
    assert_eq!(project.picture("t/a", 0), expected);
    project.builder().only("a").run().unwrap();
    assert_eq!(project.picture("t/a", 0), expected);
}
