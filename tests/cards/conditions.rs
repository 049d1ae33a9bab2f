//! `data-if`, and cells as spreadsheets write them in other languages.

use deckle_tests::pictures::solid;
use deckle_tests::svg::{BLUE, CLEAR, assert_says, ink};

use crate::{RULE, card, one_row, project};

/// The ids of the rows, each a letter, for which a condition holds.
#[track_caller]
fn rows_with(condition: &str, table: &str) -> String {
    let project = project(&format!("<rect data-if=\"{condition}\" width='1' height='1'/>"), table);
    project.build();
    let ids = table.lines().skip(1).map(|row| &row[..1]);
    ids.filter(|id| project.picture(&format!("t/{id}"), 0)[(0, 0)][3] > 0).collect()
}

#[test]
fn conditions_combine_and_compare() {
    let table =
        "id,type,cost,rare\na,unit,3,yes\nb,unit,10,\nc,spell,2.5,no\nd,Sword and Board,,yes\ne,or,-1,";
    for (condition, rows) in [
        ("type = unit and cost = 3", "a"),
        ("type = unit &amp;&amp; cost == 3", "a"),
        ("type = spell OR rare", "acd"),
        ("rare || cost &lt; 0", "ade"),
        ("cost > 3", "b"),
        ("cost >= 3", "ab"),
        ("cost&lt;3", "ce"),
        ("{{cost}} &lt;= 2.5", "ce"),
        ("type = spell or type = unit and rare", "ac"),
        ("(type = spell or type = unit) and !rare", "bc"),
        ("!(type = unit | spell)", "de"),
        ("type = 'Sword and Board' | or", "de"),
        ("cost =", "d"),
    ] {
        assert_eq!(rows_with(condition, table), rows, "{condition}");
    }
}

#[test]
fn a_condition_that_cannot_be_read_is_an_error() {
    let deep = "(".repeat(10_000);
    for condition in
        ["", "text and", "text > a", "text => 3", "text &lt;> 3", "text = a = b", "(text", "text = 'a", &deep]
    {
        let faults = project(&format!("<g data-if=\"{condition}\"/>"), one_row("1")).faults();
        assert_says(&faults, &["frame.svg, line 2, column 1: the condition", "cannot be read"]);
    }
    assert_says(&project("<g data-if='text = a or b'/>", one_row("a")).faults(), &["no column `b`"]);
}

#[test]
fn only_numbers_are_compared() {
    let table = "id,cost\na,3\nb,X\nc,Y";
    let faults = project("<rect data-if='cost > 2'/>", table).faults();
    assert_says(&faults, &["row 3, column `cost`", "compares `X`", "row 4, column `cost`", "compares `Y`"]);
    assert_eq!(rows_with("cost != X | Y and cost > 2", table), "a");
    assert_says(&project("<rect data-if='cost > 2'/>", "id;cost\na;1.000").faults(), &["row 2", "`2500`"]);
}

#[test]
fn a_value_that_no_row_has_is_a_warning_that_redraws_no_other_card() {
    let project = project("<g data-if='type = unti'/>", "id,type\na,unit\nb,spell");
    let notes = project.report().notes;
    assert_eq!((notes.len(), &*notes[0].file, notes[0].level), (1, "frame.svg", deckle::Level::Warning));
    assert_says(&notes[0].message, &["`unti`", "`type`", "did you mean `unit`?"]);
    let report = project.file("t.csv", "id,type\na,unit\nb,spell\nc,unti").rebuild_equals_clean();
    assert_eq!((report.notes.len(), report.reused), (0, 2));
    project.file("u.csv", "id,type\nd,unit").config(&format!("{RULE}{}", RULE.replace("t.csv", "u.csv")));
    assert!(project.report().notes.is_empty(), "another table has it");
}

#[test]
fn a_cell_that_only_looks_like_the_value_is_a_warning() {
    let notes =
        |cell| project("<g data-if='type = unit'/>", format!("id,type\na,unit\nb,{cell}")).report().notes;
    for cell in ["unit.", "ｕｎｉｔ"] {
        assert_says(
            &notes(cell)[0].message,
            &["asks for `unit`", &format!("`{cell}` in `t.csv` is not that")],
        );
    }
    assert!(notes("unite").is_empty());
}

#[test]
fn a_minus_sign_is_a_hyphen_in_a_number() {
    let table = "id;n\na;\u{2212}1\nb;\u{2212}1,5\nc;1\nd;-1";
    let conditions = ["n = -1", "n = \u{2212}1", "n = -1.5", "n &lt; 0", "n > \u{2212}1.2"];
    assert_eq!(conditions.map(|condition| rows_with(condition, table)), ["ad", "ad", "b", "abd", "acd"]);
    let moved = "<rect x='9' width='1' height='1' transform='translate({{text}} 0)'/>";
    assert_eq!(ink(&card(moved, "\u{2212}4")), [5, 0, 6, 1]);
}

#[test]
fn a_condition_decides_on_a_hidden_layer() {
    let fill = "width='200' height='100' fill='blue'";
    for body in [
        format!("<g style='display:none' data-if='text'><rect {fill}/></g>"),
        format!("<g display='none' data-if='text' opacity='1'><rect {fill} data-if='text'/><g/></g>"),
        format!("<style>.st0{{display:none}}</style><rect class='st0' data-if='text' {fill}/>"),
        format!("<g visibility='hidden' data-if='text'><rect {fill}/></g>"),
    ] {
        assert!(card(&body, "yes") == solid(200, 100, BLUE), "{body}");
        assert!(card(&body, "no") == solid(200, 100, CLEAR), "{body}");
    }
    assert!(
        card(&format!("<g display='none'><rect data-if='text' {fill}/></g>"), "yes")
            == solid(200, 100, CLEAR)
    );
    let flowed = "<text y='20' style='inline-size:99px;display:none' data-if='text'>{{text}}</text>";
    assert!(card(flowed, "yes") == card(&flowed.replace("display:none", ""), "yes"));
}

#[test]
fn flags_are_read_in_the_spreadsheet_s_language() {
    for [yes, no] in
        [["TRUE", "FALSE"], ["WAHR", "FALSCH"], ["VRAI", "FAUX"], ["VERDADERO", "FALSO"], ["ja", "nein"]]
    {
        let table = format!("id;flying\na;{yes}\nb;{no}\nc;");
        assert_eq!(
            ["flying", "!flying", "flying = true"].map(|test| rows_with(test, &table)),
            ["a", "bc", "a"]
        );
    }
    let faults = project("<g data-if='flying'/>", "id,flying\na,TRUE\nb,FLASE\nc,#NV\nd,FALSE").faults();
    assert_says(&faults, &["row 3, column `flying`: `FLASE` is neither true nor false", "row 4"]);
    let faults = project("<rect data-if='cost' width='1' height='1'/>", "id,cost\na,3\nb,#NV\nc,0").faults();
    assert_says(&faults, &["row 3, column `cost`", "a `data-if` tests `#NV`"]);
    assert_eq!(rows_with("keyword", "id,keyword\na,Haste\nb,Flying\nc,\nd,FALSE"), "ab");
}

#[test]
fn a_decimal_comma_is_a_fraction_or_an_error() {
    let bodies = [
        "<rect width='20' height='20' transform='scale({{n}})'/>",
        "<rect x='15' y='15' width='15' height='15' transform='translate({{n}} {{n}}) translate(-1.5 -1.5)'/>",
        "<path d='M0 0H{{n}}V1.5H0z' transform='scale(20)'/>",
        "<rect width='{{n}}' height='{{n}}px' transform='scale(20)'/>",
        "<style>path{stroke-width:{{n}}}</style><path d='M0 .75H1.5' stroke='red' transform='scale(20)'/>",
    ];
    for body in bodies {
        for table in ["id,n\na,1.5", "id;n\na;1,5", "id\tn\na\t1,50", "id;n\na;1,500", "id;n\na;1.500\nb;0.5"]
        {
            let project = project(body, table);
            project.build();
            assert_eq!(ink(&project.picture("t/a", 0))[2..], [30, 30], "{body} {table}");
        }
        for table in ["id,n\na,\"1,5\"", "id;n\na;1.500", "id\tn\na\t1,500", "id;n\na;1.000,5"] {
            assert_says(&project(body, table).faults(), &["row 2, column `n`", "only one way"]);
        }
    }
    let moved = "<rect width='1' height='1' transform='translate({{text}})'/>";
    assert_eq!(ink(&card(moved, "10,20")), [10, 20, 11, 21]);
    assert_says(&project(moved, "id;text\na;10,20").faults(), &["row 2, column `text`", "only one way"]);
    assert_eq!(rows_with("n > 1.4 and n = 1.5", "id;n\na;1,5\nb;1,25\nc;15"), "a");

    let project = project(bodies[0], "id;n\na;1,500");
    project.build();
    assert_says(&project.file("t.csv", "id\tn\na\t1,500").faults(), &["only one way"]);
}

#[test]
fn a_failed_formula_is_a_warning_in_any_language() {
    for cell in ["#WERT!", "#NV", "#BEZUG!", "#VALEUR!", "#NOM?", "#¡DIV/0!", "#¿NOMBRE?", "#N/D", "Err:502"]
    {
        assert_says(&project("", one_row(cell)).report().notes[0].message, &["row 2, column `text`", cell]);
    }
    for cell in ["#FF0000", "#1!", "#hashtag!"] {
        assert!(project("", one_row(cell)).report().notes.is_empty(), "{cell}");
    }
}

#[test]
fn the_cell_that_spoils_an_attribute_is_the_one_that_is_blamed() {
    let body = "<rect transform='translate({{dx}} {{dy}}) scale({{zoom}})'/>";
    let faults = project(body, "id;dx;dy;zoom\nc;10;;\ne;;;1.5\nf;10;10;150%\ng;;5;1\nh;;;\ni;5;;1").faults();
    let blamed = ["row 2, column `zoom`", "row 3, column `dx`", "row 4, column `zoom`", "row 5, column `dx`"];
    assert_says(&faults, &blamed);
    assert_eq!(faults.matches("error").count(), 4, "{faults}");
}

#[test]
fn a_word_that_is_true_in_some_language_equals_only_itself() {
    let table = "id,terrain\na,sand\nb,sim\nc,yes\nd,non\ne,nee";
    let tests = ["terrain = sand", "terrain != non", "terrain = yes", "terrain = FALSE"];
    assert_eq!(tests.map(|test| rows_with(test, table)), ["a", "abce", "abc", "de"]);
}
