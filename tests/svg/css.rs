//! The cascade, selectors, conditions and values, each as Chromium takes them.

use deckle_tests::Project;
use deckle_tests::pictures::solid;
use deckle_tests::svg::{RED, assert_says, svg};

use crate::{draw, draw_in, notes};

/// The warnings for `body`, which must draw red. `SIZE` in it stands for the whole picture's.
#[track_caller]
fn warnings_of_red(body: &str) -> String {
    let project = Project::new();
    project.file("css/red.css", "@import 'red.css'; @import 'blue.css' print; @import url(more.css);");
    project.file("css/green.css", "rect{fill:green}");
    project.file("css/more.css", "rect{fill:red").file("css/blue.css", "rect{fill:blue!important}");
    let picture = draw_in(&project, svg(4, 4, &body.replace("SIZE", "width='4' height='4'")));
    assert!(picture == solid(4, 4, RED), "{body}");
    notes(&project)
}

#[track_caller]
fn assert_red(bodies: &[&str]) {
    bodies.iter().for_each(|body| assert_eq!(warnings_of_red(body), "", "{body}"));
}

#[track_caller]
fn assert_sheets_make_red(sheets: &[&str]) {
    for sheet in sheets {
        assert_red(&[&format!("<style>{sheet}</style><g/><g id='g'><rect class='a\nb' SIZE/></g>")]);
    }
}

#[test]
fn nothing_in_a_sheet_reaches_into_the_next() {
    let open = [
        "g{/*",
        "g{fill:rgb(",
        "g{a:'",
        "g{a:url(",
        "g{g{[",
        "g{a:\\",
        "'\n{}",
        "@a (",
        "@namespace url(a);",
    ];
    for sheet in open {
        assert_red(&[&format!("<style>{sheet}</style><style>rect{{fill:red}}</style><rect SIZE/>")]);
    }
    assert_red(&[
        "<style>rect{fill:rgb(255 0 0</style><rect SIZE/>",
        "<style media='print'>}g{}rect{fill:blue}</style><rect fill='red' SIZE/>",
    ]);
}

#[test]
fn what_is_not_understood_leaves_the_declaration_before_it() {
    assert_red(&[
        "<rect SIZE style='fill:red;fill:shiny(1)'/>",
        "<rect SIZE fill='red' style='fill:reed;opacity:half;display:perhaps'/>",
        "<g fill='red'><rect SIZE fill='reed'/></g>",
        "<g fill='red'><rect SIZE fill=''/></g>",
        "<rect SIZE style='*zoom:1;font-family:\"a;b\";;FILL : Red /* blue */'/>",
        "<rect SIZE fill='red' style='transform:translate(4, 4)'/>",
        "<rect SIZE fill='red' transform='translate(4px, 4px)'/>",
        "<g stroke='red' stroke-width='8'><path d='M0 2H4' stroke-width='-1'/></g>",
    ]);
}

#[test]
fn a_symbol_can_be_hidden_and_one_radius_can_stand_for_the_other() {
    let symbol = "<symbol id='a' display='none'><rect SIZE fill='blue'/></symbol><use href='#a'/>";
    assert_red(&[&format!("<rect SIZE fill='red'/>{symbol}")]);
    let rounded = |radii: &str| draw(svg(16, 16, &format!("<rect width='16' height='16' {radii}/>")));
    assert!(rounded("rx='6' ry=''") == rounded("") && rounded("rx='wide' ry='6'") == rounded(""));
    assert!(rounded("rx='auto' ry='6'") == rounded("rx='6' ry='6'"));
}

#[test]
fn the_dark_colour_counts_where_the_scheme_is_only_dark() {
    assert_red(&[
        "<g style='color-scheme:dark'><rect SIZE style='fill:light-dark(blue, var(--a, red))'/></g>",
        "<rect SIZE style='color:light-dark(blue, rgb(255, 0, 0));fill:currentColor;color-scheme:only dark'/>",
        "<rect SIZE style='color-scheme:light dark;fill:light-dark(red, blue)'/>",
    ]);
}

#[test]
fn the_strongest_declaration_wins() {
    assert_red(&[
        "<style>rect{fill:red!important}</style><rect SIZE style='fill:blue'/>",
        "<style>#a{fill:blue!important}</style><rect id='a' SIZE style='fill:red ! IMPORTANT'/>",
        "<style>rect{fill:unset}</style><g fill='red'><rect SIZE fill='blue'/></g>",
        "<g color='red'><rect SIZE fill='CURRENTCOLOR' color='currentColor'/></g>",
        "<g fill-opacity='0'><rect SIZE fill='red' style='fill-opacity:initial'/></g>",
    ]);
    assert_sheets_make_red(&[
        "rect{fill:blue!important} rect{fill:red!important}",
        "#g rect{fill:red} .a.b{fill:blue}",
        "rect{fill:red} @layer base{#g .a{fill:blue}}",
        "@layer a, b; @layer b{rect{fill:red}} @layer a{.a{fill:blue}}",
    ]);
}

#[test]
fn layers_nest_and_important_declarations_turn_their_order_round() {
    assert_sheets_make_red(&[
        "@layer a{rect{fill:red!important}} rect{fill:blue!important}",
        "@layer{.a{fill:blue}} @layer{rect{fill:red}}",
        "@layer a{rect{fill:red} @layer b{.a{fill:blue}}} @layer a.c{.a{fill:blue}}",
    ]);
}

#[test]
fn escapes_capitals_aliases_and_all_are_read() {
    assert_red(&[
        r"<rect SIZE style='f\69ll:r\65 d;fill:blue\9'/>",
        r"<style>@m\65 dia all{rect{fill:red}}</style><rect SIZE/>",
        "<rect SIZE style='--a:red;fill:VAR(--a)'/>",
        "<rect SIZE fill='red'/><rect SIZE style='-webkit-opacity:0'/>",
        "<rect SIZE fill='red' style='display:none;display:table-cell'/>",
        "<g fill='red'><polygon points='0 0 9 0 0 9' fill='blue' opacity='.5' style='all:unset'/></g>",
        "<svg width='1' height='1' style='overflow-x:visible'><rect SIZE fill='red'/></svg>",
        "<style title='a'>rect{fill:red}</style><style title='b'>rect{fill:blue}</style><rect SIZE/>",
        "<link xmlns='http://www.w3.org/1999/xhtml' rel='stylesheet' href='css/red.css'/><rect SIZE/>",
        "<style>rect:lang(de){fill:red}</style><g xml:lang='de-AT'><rect SIZE/></g>",
    ]);
}

#[test]
fn selectors_of_every_level_match() {
    assert_sheets_make_red(&[
        ":root .b{fill:red}",
        "g ~ g:last-child > :not(circle){fill:red}",
        "g:nth-of-type(2):has(rect){fill:red}",
        ":is(.x, .a){fill:red} rect:hover, rect::before{fill:blue}",
        "[class^=a]{fill:red}",
        "#g{fill:blue; .a{fill:red} &amp;:hover{opacity:0}}",
        "rect{fill:red} rect, ?{fill:blue} rect, :shiny{fill:blue} rect, ::-moz-a{fill:blue}",
        "@namespace h url(http://www.w3.org/1999/xhtml); rect{fill:red} h|rect{fill:blue}",
        "rect{fill:red} @scope (.x){rect{fill:blue}} @container (width){rect{cursor:wait}}",
    ]);
}

#[test]
fn a_selector_sees_nothing_around_the_original_of_a_copy() {
    assert_red(&[
        "<style>.a rect{fill:blue}</style><defs class='a'><rect id='r' SIZE/></defs><use href='#r' fill='red'/>",
        "<style>.a rect{fill:red}</style><defs><g id='g' class='a'><rect SIZE/></g></defs><use href='#g'/>",
    ]);
}

#[test]
fn a_gradient_blends_in_oklab_if_a_stop_has_a_space_of_its_own() {
    let middle = |first: &str| {
        let stops = format!("<stop stop-color='{first}'/><stop offset='1' stop-color='#fff'/>");
        let gradient =
            format!("<linearGradient id='g' style='transform:rotate(90deg)'>{stops}</linearGradient>");
        draw(svg(1, 65, &(gradient + "<rect width='1' height='65' fill='url(#g)'/>")))[(0, 32)].0[0]
    };
    assert!(middle("rgb(0 0 0)").abs_diff(128) <= 1 && middle("color(display-p3 0 0 0)").abs_diff(99) <= 1);
}

#[test]
fn an_animation_is_not_run_and_the_build_says_so() {
    for body in [
        "<rect SIZE fill='red'><set attributeName='fill' to='blue'/></rect>",
        "<rect SIZE fill='red' style='animation:a 1s'/>",
        "<rect id='a' SIZE fill='red'/><defs><set href='#a' attributeName='fill' to='blue' begin='a.click;0s'/></defs>",
    ] {
        assert_says(&warnings_of_red(body), &["Warning: its animations are not run"]);
    }
    assert_red(&["<rect SIZE fill='red'><set attributeName='fill' to='blue' begin='click'/></rect>"]);
}

#[test]
fn conditions_are_those_of_a_light_screen() {
    assert_sheets_make_red(&[
        "@media screen and (prefers-color-scheme:light){rect{fill:red}}",
        "rect{fill:red} @media print, (prefers-color-scheme: dark){rect{fill:blue}}",
        "@media not print{@media (max-width:4px) and (1px &lt; height){rect{fill:red}}}",
        "rect{fill:red} @media (min-width:5px){rect{fill:blue}} @keyframes a{to{fill:blue}}",
        "@supports (fill:color(display-p3 1 0 0)) and (not (fill:reed)){rect{fill:red}}",
    ]);
    assert_red(&[
        "<style media='print'>rect{fill:blue}</style><rect SIZE fill='red'/>",
        "<style type='text/less'>rect{fill:blue}</style><rect SIZE fill='red'/>",
    ]);
}

#[test]
fn imports_are_followed_from_sheet_to_sheet_and_comments_are_not() {
    assert_sheets_make_red(&[
        "@charset 'utf-8'; @import 'css/red.css';",
        "@import 'css/red.css'; circle{fill:blue}",
        "@import 'css/red.css' layer(a.b) supports(fill:red) screen;",
        "@import 'css/blue.css' supports(fill:3); rect{fill:red}",
        "@layer a, b; @import 'css/blue.css' layer(b); @layer a{*{fill:red!important}}",
        "@import 'css/green.css' layer; *{fill:red}",
        "@import 'css/green.css' layer(a); *{fill:red}",
        "/* @import url(gone.css); rect{fill:blue} --a: */ rect{fill:red}",
        "rect{fill:red} @import 'css/blue.css';",
    ]);
}

#[test]
fn colours_may_be_written_in_any_space() {
    for (color, right) in [
        ("rgb(255 0 0 / 50%)", [255, 0, 0, 128]),
        ("color(display-p3 0.8824 0.0000 0.5961)", [246, 0, 155, 255]),
        ("light-dark(rgb(218, 232, 252), rgb(29, 41, 59))", [218, 232, 252, 255]),
        ("#c83737 icc-color(FOGRA39, 0.1, 0.9, 0.8, 0.05)", [200, 55, 55, 255]),
        ("oklch(0.628 0.2577 29.23)", RED),
        ("hsl(0.5turn 100% 50%)", [0, 255, 255, 255]),
        ("color-mix(in srgb, red 20%, blue)", [51, 0, 204, 255]),
        ("url(#gone) rgb(255 0 0)", RED),
    ] {
        let shape = format!("<rect width='4' height='4' style='fill:{color}'/>");
        assert_eq!(draw(svg(4, 4, &shape))[(2, 2)].0, right, "{color}");
    }
    assert_red(&[
        "<linearGradient id='g'><stop style='stop-color:color(display-p3 1 0 0)'/></linearGradient><rect SIZE fill='url(#g)'/>",
    ]);
}

#[test]
fn lengths_and_shapes_may_be_set_in_css() {
    assert_red(&[
        "<rect fill='red' style='width:calc(50% + 2 * 1px);height:0.25rem'/>",
        "<line x2='calc(50% + 1rem)' y1='2' y2='2' stroke='red' stroke-width='4'/>",
        "<rect SIZE fill='red'/><svg x='4'><circle r='9'/></svg>",
        "<circle fill='red' font-size='2' style='r:max(1px, 5em)'/>",
        "<path fill='red' d='M0 0z' style='d:path(\"M0 0H4V4H0z\")'/>",
    ]);
}

#[test]
fn a_reference_means_the_first_of_its_id_and_one_to_nothing_is_passed_over() {
    let ink = |id, color| format!("<linearGradient id='{id}'><stop stop-color='{color}'/></linearGradient>");
    assert_red(&[
        &format!("{}{}<rect SIZE fill='url(#a)'/>", ink("a", "red"), ink("a", "blue")),
        &format!("{}<rect SIZE fill='url(#%C3%A9)'/>", ink("é", "red")),
        &format!("{}<rect SIZE fill='url(\"#a b\")'/>", ink("a b", "red")),
        "<rect SIZE fill='red' filter='url(#gone)' clip-path='url(#gone)'/><rect SIZE fill='url(#gone)'/>",
        "<linearGradient id='g'/><rect SIZE fill='red'/><rect SIZE fill='url(#g) blue'/>",
        "<clipPath id='c' display='none'/><rect SIZE fill='red' clip-path='url(#c)' filter='brightness(-1)'/>",
        "<g id='g'/><rect SIZE fill='red' mask='url(#g)' filter='url(#g)'/>",
        "<g id='g'><rect SIZE fill='red'/><use href='#g'/></g>",
    ]);
}

#[test]
fn custom_properties_cascade_inherit_and_fall_back() {
    assert_red(&[
        "<style>:root{--c:red}</style><rect SIZE fill='var(--c)'/>",
        "<style>svg{--c:blue} .a{/* ; */ --c: red; fill: var( --c )}</style><rect class='a' SIZE/>",
        "<g style='--c:red'><rect SIZE style='fill:var(--c, blue)'/></g>",
        "<rect SIZE fill='var(--a, var(--b, rgb(255, 0, 0)))'/>",
        "<g style='--b:var(--a);--a:255'><rect SIZE style='--a:0' fill='rgb(var(--b),0,0)'/></g>",
        "<defs><rect id='a' SIZE fill='var(--c, blue)'/></defs><use href='#a' style='--c:red'/>",
        "<g style='--c:red'><linearGradient id='g'><stop stop-color='var(--c)'/></linearGradient></g>
         <rect SIZE style='--c:blue' fill='url(#g)'/>",
        "<rect SIZE fill='red'/><defs><rect fill='var(--unset)'/></defs>",
    ]);
}

#[test]
fn what_cannot_be_resolved_is_inherited_with_a_warning() {
    for (body, warning) in [
        ("<g fill='red'><rect SIZE fill='blue' style='fill:var(--c)'/></g>", "`fill: var(--c)` has no value"),
        ("<g fill='red' style='--a:var(--b);--b:var(--a)'><rect SIZE fill='var(--a)'/></g>", "has no value"),
        ("<g fill='red' style='--c:reed'><rect SIZE fill='var(--c)'/></g>", "comes to `reed`"),
    ] {
        assert_says(&warnings_of_red(body), &["Warning", warning]);
    }
}

#[test]
fn a_family_needs_no_quotes_and_a_named_size_is_absolute() {
    let text =
        |style: &str| draw(svg(60, 30, &format!("<text y='20' font-size='9' style=\"{style}\">Ab</text>")));
    let right = text("font-family:'DejaVu Serif';font-size:18px;font-weight:700");
    assert_eq!(text("font-family:Source Sans 3, DejaVu Serif;font-size:large;font-weight:bolder"), right);
    assert_eq!(text("font:bold 1.125rem/2 DejaVu Serif"), right);
}
