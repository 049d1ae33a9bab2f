//! References into other files.

use deckle_tests::Project;
use deckle_tests::pictures::solid;
use deckle_tests::svg::{BLUE, CLEAR, GREEN, RED, assert_says, svg};

use crate::{draw, draw_in, faults};

fn library() -> Project {
    let project = Project::new();
    let icons = "<style>.ink { fill: url(#paint) }</style>
        <linearGradient id='paint'><stop stop-color='red'/></linearGradient>
        <symbol id='square' viewBox='0 0 1 1'><rect class='ink' width='1' height='1'/></symbol>
        <g id='photo'><image href='green.png' width='8' height='8'/></g>
        <g id='plain'><use href='more.svg#rect'/></g>
        <g id='back'><use href='../a.svg#own'/></g>";
    project.file("lib/icons.svg", svg(8, 8, icons)).png("lib/green.png", &solid(1, 1, GREEN));
    project.file("lib/more.svg", svg(8, 8, "<rect id='rect' width='8' height='8'/>"));
    project.config("[[sprites]]\nfiles = 'lib/*'\nignore = true");
    project
}

/// Has an id and a class of the same names as the library's.
fn borrower(body: &str) -> String {
    let own = "<style>.ink { fill: black }</style><linearGradient id='paint'><stop stop-color='blue'/></linearGradient>
        <defs><rect id='own' width='8' height='8' fill='url(#paint)'/></defs>";
    svg(8, 8, &format!("{body}{own}"))
}

#[test]
fn an_element_of_another_file_keeps_its_own_styles_and_links() {
    for (body, colour) in [
        ("<use href='lib/icons.svg#square'/>", RED),
        ("<use xlink:href=\"lib/icons.svg#photo\"/>", GREEN),
        ("<use href='lib/icons.svg#plain' fill='blue'/>", BLUE),
        ("<use href='lib/icons.svg#back'/>", BLUE),
        ("<use href='a.svg#own'/>", BLUE),
        ("<rect width='8' height='8' style='fill:url(lib/icons.svg#paint)'/>", RED),
    ] {
        assert_eq!(draw_in(&library(), borrower(body)), solid(8, 8, colour), "{body}");
    }
}

#[test]
fn the_other_file_is_watched_and_must_have_the_id() {
    let project = library();
    draw_in(&project, borrower("<use href='lib/icons.svg#plain'/>"));
    project.file("lib/more.svg", svg(8, 8, "<rect id='rect' width='8' height='8' fill='red'/>"));
    project.rebuild_equals_clean();
    assert_eq!(project.picture("a", 0), solid(8, 8, RED));

    project.file("a.svg", borrower("<use href='lib/icons.svg#sqare'/>"));
    assert_says(
        &project.faults(),
        &["a.svg, line 2, column 1: refers to `#sqare` in `lib/icons.svg`", "did you mean `square`?"],
    );
}

#[test]
fn cards_and_cut_elements_borrow_too() {
    let project = library();
    project
        .file("frame.svg", svg(8, 8, "<use href='lib/icons.svg#{{icon}}'/>"))
        .file("t.csv", "id,icon\na,square\nb,photo");
    project.file("a.svg", svg(8, 8, "<g id='own'><use href='lib/icons.svg#square'/></g>"));
    let rules = "[[sprites]]\nfiles = 'lib/*'\nignore = true\n[[sprites]]\nfiles = 'a.svg'\nelements = '*'
        [[cards]]\ntable = 't.csv'\ntemplate = 'frame.svg'";
    project.file(
        "lib/icons.svg",
        std::fs::read_to_string(project.dir().join("lib/icons.svg"))
            .unwrap()
            .replace("../a.svg#own", "#photo"),
    );
    assert_eq!(project.config(rules).report().sprites, 3);
    for (name, colour) in [("t/a", RED), ("t/b", GREEN), ("a/own", RED)] {
        assert_eq!(project.picture(name, 0), solid(8, 8, colour), "{name}");
    }
}

#[test]
fn a_copy_draws_as_its_own_file_does() {
    let inks = "<linearGradient id='a'><stop stop-color='lime'/></linearGradient>
        <linearGradient id='d'><stop stop-color='blue'/></linearGradient>";
    for (style, fill, stroke) in [
        ("fill:#aa0000;stroke:url(#a)", [0xaa, 0, 0, 255], GREEN),
        ("fill:url(#a);stroke:url(#d)", GREEN, BLUE),
        ("fill:url( &quot;#d&quot; ) #d00;/* it's url( */stroke:url(#d)", BLUE, BLUE),
    ] {
        let project = Project::new();
        let shape = format!("<rect id='s' width='8' height='8' stroke-width='4' style=\"{style}\"/>");
        project.file("b.svg", svg(8, 8, &format!("{inks}{shape}")));
        let picture = draw_in(&project, svg(8, 8, "<use href='b.svg#s'/>"));
        assert_eq!([picture[(4, 4)].0, picture[(0, 0)].0], [fill, stroke], "{style}");
    }
}

#[test]
fn the_root_of_a_file_can_be_borrowed() {
    let project = Project::new();
    let icon = "<svg xmlns='http://www.w3.org/2000/svg' id='icon' viewBox='0 0 1 1' fill='red'>
        <rect width='1' height='1'/></svg>";
    project.file("b.svg", icon);
    assert_eq!(draw_in(&project, svg(8, 8, "<use href='b.svg#icon'/>")), solid(8, 8, RED));
}

#[test]
fn a_reference_is_read_as_xml_and_css_spell_it() {
    let art = "<linearGradient id='ink'><stop stop-color='red'/></linearGradient>
        <rect id='s' width='8' height='8' fill='url(#ink)'/>";
    let rect = "<rect width='8' height='8'";
    for (name, body) in [
        ("b (1).svg", "<use href='b (1).svg#s'/>".into()),
        ("b (1).svg", format!("{rect} fill='url(\"b (1).svg#ink\")'/>")),
        ("king's.svg", "<use href=\"king's.svg#s\"/>".into()),
        ("B.SVG", "<use href='B.SVG#s'/>".into()),
        ("b&c.svg", "<use href=' b&amp;c.svg&#35;s '/>".into()),
        ("b.svg", format!("{rect} style=\"fill:url(&quot;b.svg#ink&quot;)\"/>")),
        ("b.svg", format!("{rect} style='font-family:&apos;x&apos;;fill:url(b.svg#ink)'/>")),
        ("b.svg", format!("<style><![CDATA[svg > rect {{ fill: url('b.svg#ink') }}]]></style>{rect}/>")),
    ] {
        let project = Project::new();
        project.file(name, svg(8, 8, art));
        assert_eq!(draw_in(&project, svg(8, 8, &body) + "<!-- </svg> -->"), solid(8, 8, RED), "{body}");
    }
}

#[test]
fn what_only_looks_like_a_reference_is_left_alone() {
    let text = "<text y='12' font-size='9'>see (b.svg#s)</text>";
    for body in [
        format!("<a href='b.svg#page2'>{text}</a>"),
        format!("<!-- 'b.svg#old' --><g data-from='url(b.svg#old)'>{text}</g>"),
        format!("<style>/* fill: url(b.svg#old) */ @font-face {{ src: url(b.svg#font) }}</style>{text}"),
    ] {
        let project = Project::new();
        project.file("b.svg", svg(8, 8, "<rect id='s' width='8' height='8'/>"));
        assert_eq!(draw_in(&project, svg(80, 16, &body)), draw(svg(80, 16, text)), "{body}");
    }
}

#[test]
fn a_fault_shows_the_link_and_the_line_as_they_were_written() {
    let project = library();
    let body =
        "<rect style='fill:url(lib/icons.svg#paint);\nstroke:none'/>\n<image href='lib/icons.svg#square'/>";
    assert_says(
        &project.file("a.svg", svg(8, 8, body)).faults(),
        &["a.svg, line 4, column 1: links to `lib/icons.svg#square`", "remove `#square`"],
    );
}

#[test]
fn a_cell_chooses_the_id_and_never_the_file() {
    let faults = |body: &str, cell: &str| {
        let project = library();
        project.file("a.svg", borrower("")).file("frame.svg", svg(8, 8, body));
        project.file("t.csv", format!("id,icon\na,{cell}"));
        let rules =
            "[[sprites]]\nfiles = 'lib/*'\nignore = true\n[[cards]]\ntable = 't.csv'\ntemplate = 'frame.svg'";
        let faults = project.config(rules).faults();
        assert!(!faults.contains("deckle-"), "{faults}");
        faults
    };
    assert_says(
        &faults("<use href='lib/icons.svg#{{icon}}'/>", "sqare"),
        &[
            "row 2, column `icon`",
            "`#sqare` in `lib/icons.svg`, which has no such id",
            "did you mean `square`?",
        ],
    );
    assert_says(&faults("<rect fill='url(lib/icons.svg#{{icon}})'/>", "a b"), &["`url(lib/icons.svg#a b)`"]);
    for (body, cell) in [
        ("<use href='lib/{{icon}}'/>", "icons.svg#square"),
        ("<use href='{{icon}}'/>", "square"),
        ("<rect width='8' height='8' style='mask:url({{icon}})'/>", "lib/icons.svg#square"),
    ] {
        assert_says(&faults(body, cell), &["row 2, column `icon`", "name the file in the template"]);
    }
    assert_says(
        &faults("<use href='lib/{{icon}}.svg#square'/>", "icons"),
        &["name the file in the template"],
    );
}

#[test]
fn damaged_base64_is_a_fault_only_where_it_is_drawn() {
    let image = "<image id='i' width='8' height='8' href='data:image/png;base64,iVBORw0KG*'/>";
    let hidden = format!("<g style='display:none'>{image}</g>");
    assert_eq!(draw(svg(8, 8, &hidden)), solid(8, 8, CLEAR));
    assert_says(&faults(svg(8, 8, &format!("{hidden}<use href='#i'/>"))), &["line 2", "base64 is damaged"]);

    let project = Project::new();
    project.file("b.svg", svg(8, 8, &hidden)).file("a.svg", svg(8, 8, "<use href='b.svg#i'/>"));
    assert_says(&project.faults(), &["b.svg, line 2, column 25: embeds a picture whose base64 is damaged"]);
}

#[test]
fn a_sheet_of_symbols_may_hide_its_root() {
    let project = Project::new();
    let sheet = "<svg xmlns='http://www.w3.org/2000/svg' width='0' height='0' style='display:none'>
        <linearGradient id='ink'><stop stop-color='red'/></linearGradient>
        <symbol id='s' viewBox='0 0 1 1'><rect width='1' height='1' fill='url(#ink)'/></symbol></svg>";
    project.file("b.svg", sheet).config("[[sprites]]\nfiles = 'b.svg'\nignore = true");
    assert_eq!(draw_in(&project, svg(8, 8, "<use href='b.svg#s'/>")), solid(8, 8, RED));
}

#[test]
fn a_custom_property_reaches_an_icon_of_another_file() {
    let project = Project::new();
    project.file("b.svg", svg(8, 8, "<rect id='s' width='8' height='8' style='fill:var(--ink,blue)'/>"));
    assert_eq!(draw_in(&project, svg(8, 8, "<use href='b.svg#s' style='--ink:red'/>")), solid(8, 8, RED));
}

#[test]
fn only_what_is_referred_to_is_borrowed() {
    let project = Project::new();
    let icons = "<rect id='s' width='8' height='8' fill='red'/><image id='broken' href='gone.png'/><use href='gone.svg#a'/>";
    project.file("b.svg", svg(8, 8, icons)).config("[[sprites]]\nfiles = 'b.svg'\nignore = true");
    assert_eq!(draw_in(&project, svg(8, 8, "<use href='b.svg#s'/>")), solid(8, 8, RED));
}
