//! References into other files.

use deckle_tests::Project;
use deckle_tests::pictures::solid;
use deckle_tests::svg::{BLUE, GREEN, RED, assert_says, svg};

use crate::draw_in;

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
        &["a.svg: refers to `#sqare` in `lib/icons.svg`", "did you mean `square`?"],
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
