//! Placeholders, conditions, art and named boxes.

use deckle_runtime::{Card, Sprite};
use deckle_tests::pictures::solid;
use deckle_tests::svg::{BLUE, CLEAR, GREEN, RED, assert_says, svg};

use crate::{RULE, card, one_row, plain, project};

#[test]
fn cells_print_as_typed() {
    let line = |text: &str| format!("<text x='2' y='30' font-size='9' xml:space='preserve'>{text}</text>");
    let typed =
        card("<text x='2' y='30' font-size='9'>{{ Text }}</text>", "Say \"go\",  if HP < 3 & **{{id}}**");
    assert_eq!(typed, plain(&line("Say \"go\",  if HP &lt; 3 &amp; **{{id}}**")));
    let lines = "<text x='2' y='30' font-size='16'>one<tspan x='2' y='50'>two</tspan></text>";
    assert_eq!(card("<text x='2' y='30' font-size='16'>{{text}}</text>", "one\ntwo"), plain(lines));
}

#[test]
fn a_placeholder_may_be_split_across_spans() {
    let split = "<text y='30'><tspan x='5' dx='0 -3 4'>a {</tspan><tspan x='90'>{te<tspan>xt}</tspan>} b</tspan></text>";
    assert_eq!(card(split, "cell"), plain("<text x='5' y='30'>a cell b</text>"));
}

#[test]
fn placeholders_work_in_attributes_styles_classes_and_references() {
    let shape = "width='200' height='100'";
    let bodies = [
        format!("<rect {shape} fill='{{{{text}}}}'/>"),
        format!("<rect {shape} style='stroke:none;fill:{{{{text}}}}'/>"),
        format!("<style>rect{{fill:{{{{text}}}}}}</style><rect {shape}/>"),
        format!("<style>.blue rect{{fill:#00f}}</style><g class='{{{{text}}}}'><rect {shape}/></g>"),
        format!(
            "<linearGradient id='g'><stop stop-color='{{{{text}}}}'/></linearGradient><rect {shape} fill='url(#g)'/>"
        ),
        format!("<defs><rect id='gem-blue' {shape} fill='#00f'/></defs><use href='#gem-%7B%7Btext%7D%7D'/>"),
    ];
    for body in bodies {
        assert!(card(&body, "blue") == solid(200, 100, BLUE), "{body}");
    }
}

#[test]
fn a_cell_that_an_attribute_cannot_take_is_an_error() {
    let fault = |body, cell| project(body, one_row(cell)).faults();
    assert_says(
        &fault("<rect fill='{{text}}'/>", "reed"),
        &["row 2, column `text`", "`reed` is not a colour"],
    );
    assert_says(&fault("<rect fill='{{text}}'/>", "red\" x=\"1"), &["is not a colour"]);
    assert_says(&fault("<rect width='{{text}}'/>", "2,5"), &["`2,5` is not a number"]);
    assert_says(&fault("<rect style='font-weight:{{text}}'/>", "bold;opacity:0"), &["is not one value"]);
    assert_says(&fault("<g id='gem-red'/><use href='#gem-{{text}}'/>", "rde"), &["did you mean `gem-red`?"]);
}

#[test]
fn an_unknown_column_is_an_error_with_its_place() {
    let faults = project("<text>{{txet}}</text>\n<g data-if='flying'/>", one_row("a")).faults();
    let first = "frame.svg, line 2, column 1: there is no column `txet` in row 1 of `t.csv`";
    assert_says(&faults, &[first, "did you mean `text`?", "line 3, column 1: there is no column `flying`"]);
}

#[test]
fn columns_show_and_hide_elements() {
    let conditions = ["text", "!text", "text = Unit | hero", "text != unit"];
    let square = |(x, test)| format!("<rect data-if='{test}' x='{x}' width='1' height='1'/>");
    let body: String = conditions.into_iter().enumerate().map(square).collect();
    let project = project(&body, "id,text\na,\nb,0\nc,FALSE\nd,unit\ne,x");
    project.build();
    let shown = |id: &str| {
        let picture = project.picture(&format!("t/{id}"), 0);
        [0, 1, 2, 3].map(|x| picture[(x, 0)][3] / 255)
    };
    let no = [0, 1, 0, 1];
    assert_eq!(["a", "b", "c", "d", "e"].map(shown), [no, no, no, [1, 0, 1, 0], [1, 0, 0, 1]]);
}

#[test]
fn art_is_a_drawing_or_a_bitmap_and_no_sprite_of_its_own() {
    let body = "<image href='art/{{art}}' x='20' y='20' width='40' height='40'/>";
    let project = project(body, "id,art\na,r.png\nb,g & h.svg\nc,");
    project.png("art/r.png", &solid(300, 300, RED));
    project.file("art/g & h.svg", svg(4, 4, "<rect width='9' height='9' fill='lime'/>"));
    assert_eq!(project.build().count::<Sprite>(), 3);
    for (name, colour) in [("t/a", RED), ("t/b", GREEN), ("t/c", CLEAR)] {
        let small = project.picture(name, 2);
        assert_eq!(
            [small[(5, 5)].0, small[(14, 14)].0, small[(15, 15)].0],
            [colour, colour, CLEAR],
            "{name}"
        );
    }
    let faults = project.file("t.csv", "id,art\na,r.png\nb,R.png\nc,R.png").faults();
    assert_says(
        &faults,
        &["t.csv, row 3, column `art`", "t.csv, row 4, column `art`", "did you mean `art/r.png`?"],
    );
    // Art that nobody has drawn yet is no slip for its neighbour.
    assert_says(&project.file("t.csv", "id,art\na,imp.png").faults(), &["add the file"]);
    // As when the folder above the content is built.
    assert_says(&project.config("").faults(), &["frame.svg", "no [[cards]] rule fills that in"]);
}

#[test]
fn named_boxes_are_recorded_in_logical_pixels_and_not_drawn() {
    let body = "<g transform='translate(10 20)' data-if='text'>
                  <rect data-box='health' width='30' height='10' stroke='red' stroke-width='8'/>
                </g>
                <g style='display:none'><circle data-box='gem' cx='50' cy='50' r='5'/></g>";
    let project = project(body, "id,text\na,yes\nb,");
    let blob = project.config(&format!("{RULE}scale = 2")).build();
    let [a, b] = ["t/a", "t/b"].map(|name| blob.require::<Card>(name).unwrap());
    assert_eq!((a.rect("health"), b.rect("health")), (Some([20.0, 40.0, 60.0, 20.0]), None));
    assert_eq!(b.rect("gem").unwrap().map(f32::round), [90.0, 90.0, 20.0, 20.0]);
    assert!(project.picture("t/a", 0) == solid(400, 200, CLEAR));
}

#[test]
fn an_absent_font_or_glyph_is_an_error() {
    let absent =
        project("<text y='20' font-family='Beleren, serif'>{{text}}</text>", "id,text\na,x\nb,y").faults();
    assert_says(&absent, &["frame.svg: the font family `Beleren`", "copy its .ttf"]);
    assert_eq!(absent.matches("error").count(), 1);
    let glyph = project("<text y='20'>{{id}} {{text}}</text>", one_row("龍")).faults();
    assert_says(&glyph, &["t.csv, row 2, column `text`", "U+9F8D"]);
}

#[test]
fn a_cell_in_a_style_sheet_is_checked_as_one_in_an_attribute_is() {
    for sheet in [".a{fill:{{text}}}", "a:hover{x:1; /* b: */ fill : {{text}} !important;}"] {
        let faults = project(&format!("<style>{sheet}</style><rect class='a'/>"), one_row("reed")).faults();
        assert_says(&faults, &["row 2, column `text`", "`reed` is not a colour"]);
    }
}

#[test]
fn custom_properties_and_sibling_selectors_reach_across_layers() {
    let bodies = [
        "<style>:root{--c:{{text}}}</style><rect width='200' height='100' fill='var(--c)'/>",
        "<g style='--c:{{text}}'><rect width='200' height='100' style='fill:var(--c)'/></g>",
        "<style>#b + rect{fill:blue}</style><rect id='b'/><rect width='200' height='100' data-if='text'/>",
        "<style>[x='1'] + rect{fill:blue}</style><rect x='1'/><rect width='200' height='100' data-if='text'/>",
    ];
    for body in bodies {
        assert!(card(body, "blue") == solid(200, 100, BLUE), "{body}");
    }
}

#[test]
fn a_misspelt_attribute_is_an_error_and_those_of_other_programs_are_not() {
    for (wrong, right) in
        [("data-iff", "data-if"), ("data-fti", "data-fit"), ("data-minSize", "data-min-size")]
    {
        let faults = project(&format!("<g {wrong}='text'/>"), one_row("a")).faults();
        assert_says(&faults, &[&format!("line 2, column 1: `{wrong}`"), &format!("did you mean `{right}`?")]);
    }
    project("<g data-name='a' data-id='b' data-bbox='c' data-fill='d' display='none'/>", one_row("a"))
        .build();
}

#[test]
fn the_template_of_an_empty_table_is_no_sprite() {
    assert_eq!(project("<text>{{text}}</text>", "id,text\n").build().count::<Sprite>(), 0);
}

#[test]
fn a_template_that_no_row_has_chosen_is_not_a_sprite() {
    let project = deckle_tests::Project::new();
    project.config("[[cards]]\ntable = 't.csv'\ntemplate = 'cards/{{type}}.svg'");
    for name in ["unit", "spell"] {
        project
            .file(&format!("cards/{name}.svg"), svg(20, 10, "<image href='art/{{id}}.svg' display='none'/>"));
    }
    project.file("cards/back.svg", svg(20, 10, ""));
    for (table, expected) in [("id,type\na,unit", &["cards/back", "t/a"][..]), ("id,type", &["cards/back"])] {
        let blob = project.file("t.csv", table).build();
        let names: Vec<&str> =
            blob.iter::<deckle_runtime::Sprite>().map(|sprite| sprite.unwrap().name).collect();
        assert_eq!(names, expected);
    }
}

#[test]
fn a_misspelt_pose_is_compared_only_with_those_that_sort_nearby() {
    let names = (0..100).map(|number| format!("m{number}")).chain(["attack".into(), "walking".into()]);
    let poses: String = names.map(|name| format!("[[poses]]\nname = '{name}'\narmature = 'r/a'\n")).collect();
    let project = project("<image href='pose:{{pose}}'/>", "id,pose\na,Walkng\nb,xattack");
    project
        .file("r_ske.json", r#"{"version": "5.5", "armature": [{"name": "a", "bone": [{"name": "root"}]}]}"#);
    let faults = project.config(&format!("{RULE}{poses}")).faults();
    assert_says(
        &faults,
        &["no pose `Walkng`\n  help: did you mean `walking`?", "no pose `xattack`\n  help: declare"],
    );
}
