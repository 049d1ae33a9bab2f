//! Cutting one file into many sprites.

use deckle_runtime::Sprite;
use deckle_tests::Project;
use deckle_tests::pictures::solid;
use deckle_tests::svg::{BLUE, CLEAR, GREEN, RED, assert_says, ink, svg};

fn deck(elements: &str, body: &str) -> Project {
    let project = Project::new();
    project.file("deck.svg", svg(100, 100, body));
    project.config(&format!("[[sprites]]\nfiles = 'deck.svg'\nelements = {elements}"));
    project
}

#[test]
fn each_outermost_match_is_a_sprite_and_the_file_is_none() {
    let square = |id: &str| format!("<rect id='{id}' width='4' height='4'/>");
    let others = ["club_x5F_2", "club_3_image", "heart_1"].map(square).concat();
    let body = format!("<linearGradient id='club_ink'/><g id='club_1'>{}</g>{others}", square("club_pip"));
    let blob = deck("['club_*', '!*_image']", &body).build();
    let names: Vec<_> = blob.iter::<Sprite>().map(|sprite| sprite.unwrap().name).collect();
    assert_eq!(names, ["deck/club_1", "deck/club_2"]);
}

#[test]
fn an_element_looks_as_it_does_in_its_file() {
    let project = deck(
        "'*_card'",
        "<style>.layer > rect { fill: lime } circle + rect { fill: red }</style>
         <clipPath id='clip'><rect x='500' width='6' height='99'/></clipPath>
         <rect id='other' width='3' height='2' fill='blue'/>
         <g transform='scale(2 3)' fill='red' opacity='0.5'>
           <rect width='99' height='99' fill='blue'/>
           <g clip-path='url(#clip)'><rect id='far_card' x='500' width='20' height='4'/></g>
         </g>
         <g class='layer'><rect id='styled_card' width='5' height='5'/></g>
         <g><circle r='50'/><rect id='second_card' width='5' height='5'/></g>
         <use id='copied_card' href='#other' transform='rotate(90)'/>
         <path id='stroked_card' d='M10 10h6' stroke='red' stroke-width='4'/>",
    );
    project.build();
    let picture = |id: &str| project.picture(&format!("deck/{id}_card"), 0);
    assert_eq!(picture("far"), solid(12, 12, [255, 0, 0, 128]));
    assert_eq!(picture("styled"), solid(5, 5, GREEN));
    assert_eq!(picture("second"), solid(5, 5, RED));
    assert_eq!(picture("copied"), solid(2, 3, BLUE));
    assert_eq!(picture("stroked"), solid(6, 4, RED));
}

#[test]
fn symbols_definitions_and_hidden_layers_are_cut_too() {
    let project = deck(
        "'i_*'",
        "<symbol id='i_symbol' viewBox='10 10 8 6'><rect x='12' y='12' width='2' height='2'/></symbol>
         <defs><g id='i_defined'><rect width='3' height='3' fill='red'/><circle r='9' display='none'/></g></defs>
         <g style='display:none' fill='blue'><rect id='i_hidden' width='3' height='2' visibility='hidden'/></g>
         <g id='i_empty'/>",
    );
    project.build();
    let symbol = project.picture("deck/i_symbol", 0);
    assert_eq!((symbol.dimensions(), ink(&symbol)), ((8, 6), [2, 2, 4, 4]));
    assert_eq!(project.picture("deck/i_defined", 0), solid(3, 3, RED));
    assert_eq!(project.picture("deck/i_hidden", 0), solid(3, 2, BLUE));
    assert_eq!(project.picture("deck/i_empty", 0), solid(1, 1, CLEAR));
}

#[test]
fn a_pattern_that_matches_no_id_is_an_error_with_near_misses() {
    let project = deck("['clubs_*', 'bakc', 'club_1']", "<g id='club_1'/><g id='back'/>");
    assert_says(
        &project.faults(),
        &["`clubs_*`, in `elements`", "did you mean `club_*`?", "did you mean `back`?"],
    );
}

#[test]
fn selectors_see_an_element_where_it_is_in_its_file() {
    let square = "<rect id='a' width='5' height='5'/>";
    let bodies = [
        format!("<style>#b + rect{{fill:red}}</style><rect id='b'/>{square}"),
        format!("<style>rect[x='1'] + rect{{fill:red}}</style><rect x='1'/>{square}"),
        format!("<style>.b + g rect{{fill:red}}</style><rect class='b'/><g>{square}</g>"),
        format!("<style>defs rect{{fill:red}}</style><defs>{square}</defs>"),
        format!("<style>#a{{fill:red}} .b rect{{fill:blue}} *{{fill:lime}}</style><g class='b'>{square}</g>"),
        format!("<style>rect{{fill:red!important}} #a{{fill:blue}}</style>{square}"),
        format!(
            "<style>#a{{fill:url(#g)}}</style><linearGradient id='g'><stop stop-color='red'/></linearGradient>{square}"
        ),
        format!("<style>:root{{--c:red}} rect{{fill:var(--c)}}</style>{square}"),
    ];
    for body in bodies {
        let project = deck("'a'", &body);
        project.build();
        assert!(project.picture("deck/a", 0) == solid(5, 5, RED), "{body}");
    }
}

#[test]
fn each_of_many_elements_gets_its_own_rule() {
    let rules: String = (0..250).map(|n| format!(".c{n}{{fill:rgb({n},0,0)}}")).collect();
    let squares: String =
        (0..250).map(|n| format!("<rect id='a{n}' class='x c{n}' width='2' height='2'/>")).collect();
    let project = deck("'a*'", &format!("<style>{rules}</style>{squares}"));
    project.build();
    for n in [0, 77, 249] {
        assert_eq!(project.picture(&format!("deck/a{n}"), 0), solid(2, 2, [n, 0, 0, 255]));
    }
}

#[test]
fn a_repeated_id_is_an_error_with_both_lines() {
    let faults = deck("'a'", "<g id='a'/>\n<g id='a'/>").faults();
    assert_says(&faults, &["deck.svg, line 3, column 1: the id `a` is also that of the element at line 2"]);
}
