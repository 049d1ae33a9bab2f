//! CSS custom properties.

use deckle_tests::Project;
use deckle_tests::pictures::solid;
use deckle_tests::svg::{RED, assert_says, svg};

use crate::{draw_in, notes};

/// The warnings for `body`, which must draw red. `SIZE` in it stands for the whole picture's.
#[track_caller]
fn warnings_of_red(body: &str) -> String {
    let project = Project::new();
    let picture = draw_in(&project, svg(4, 4, &body.replace("SIZE", "width='4' height='4'")));
    assert!(picture == solid(4, 4, RED), "{body}");
    notes(&project)
}

#[test]
fn custom_properties_cascade_inherit_and_fall_back() {
    let bodies = [
        "<style>:root{--c:red}</style><rect SIZE fill='var(--c)'/>",
        "<style>svg{--c:blue} .a{/* ; */ --c: red; fill: var( --c )}</style><rect class='a' SIZE/>",
        "<g style='--c:red'><rect SIZE style='fill:var(--c, blue)'/></g>",
        "<rect SIZE fill='var(--a, var(--b, rgb(255, 0, 0)))'/>",
        "<g style='--b:var(--a);--a:255'><rect SIZE style='--a:0' fill='rgb(var(--b),0,0)'/></g>",
        "<rect SIZE style='--unused:1;fill:red'/>",
        "<style>:root{--c:red}</style><defs><rect id='a' SIZE fill='var(--c)'/></defs><use href='#a'/>",
    ];
    for body in bodies {
        assert_eq!(warnings_of_red(body), "", "{body}");
    }
}

#[test]
fn what_cannot_be_resolved_is_a_warning() {
    let cases = [
        ("<g fill='red'><rect SIZE fill='var(--c)'/></g>", "`fill: var(--c)` has no value"),
        ("<g fill='red' style='--a:var(--b);--b:var(--a)'><rect SIZE fill='var(--a)'/></g>", "has no value"),
        ("<g fill='red' style='--c:reed'><rect SIZE fill='var(--c)'/></g>", "`reed`, which is not a colour"),
        (
            "<defs><rect id='a' SIZE fill='var(--c, red)'/></defs><use href='#a' style='--c:blue'/>",
            "`--c` does not pass through a `<use>`",
        ),
    ];
    for (body, warning) in cases {
        assert_says(&warnings_of_red(body), &["Warning", warning]);
    }
}
