//! The room, the spaces and the opacity that a build gives live text, and what it refuses.

use deckle_runtime::{Align, Card, LiveText};

use crate::*;

/// What `read` makes of each live text of each row.
#[track_caller]
fn texts<T>(body: &str, table: &str, read: impl Fn(&LiveText) -> T) -> Vec<Vec<T>> {
    let blob = project(&format!("<g data-characters='1' font-size='20'>{body}</g>"), table).build();
    let row = |id| blob.get::<Card>(id).unwrap().live.iter().map(&read).collect();
    (0..blob.count::<Card>()).map(row).collect()
}

#[test]
fn a_group_gives_its_opacity_whatever_it_clips() {
    let body = "<clipPath id='c'><rect width='25' height='100'/></clipPath>
        <g opacity='.5'><g clip-path='url(#c)' opacity='{{o}}'><rect width='99' height='99' fill='gold'/>
        <text x='20' y='45' data-live='' overflow='visible'>{{n}}</text></g></g>";
    assert_eq!(texts(body, "id,n,o\na,128,1\nb,128,.5\n", |it| it.color[3]), [[128], [64]]);
}

#[test]
fn a_span_or_a_whole_box_of_flowed_text_is_a_value_whatever_its_cell() {
    let table = "id,n\na,Bob\nb,10 HP\nc,1 000\nd,\n";
    for inside in [
        "data-live=''>{{n}}",
        "data-live=''> <tspan>{{n}}</tspan>",
        ">To <tspan data-live=''>{{n}}</tspan> too",
    ] {
        let body = format!("<text y='30' style='inline-size:190' {inside}</text>");
        assert_eq!(texts(&body, table, |it| it.text()), [["Bob"], ["10 HP"], ["1 000"], [""]], "{inside}");
    }
}

#[test]
fn a_live_box_of_prose_is_an_error_unless_its_column_names_values() {
    let body = |inside: &str| {
        format!("\n\n<text y='20' style='inline-size:190' data-live='' data-characters='1'>{inside}</text>")
    };
    for (inside, cell) in [
        ("{{text}}", "Draw a card, and then discard two cards"),
        ("{{text}}", "**Flying**"),
        ("Pay {{text}}", "10 HP"),
    ] {
        let faults = project(&body(inside), one_row(cell)).faults();
        assert!(
            faults.contains("row 2, column `text`: frame.svg, line 4") && faults.contains("only prose"),
            "{faults}"
        );
    }
    let project = project(&body("{{text}}"), "id,text,n\na,Flying,1\n");
    assert_eq!(project.build().require::<Card>("t/a").unwrap().live.len(), 1);
    project.file("t.csv", "id,text,n\na,Flying,1\nb,Deal {{n}},2\n").rebuild_equals_clean();
    assert!(project.blob().require::<Card>("t/a").unwrap().live.is_empty());
}

#[test]
fn a_value_has_the_room_that_its_line_leaves() {
    let lines = "<tspan x='20' y='30'>HEALTH</tspan><tspan x='20' y='60'>{{n}}</tspan>";
    for (text, x, align, width) in [
        ("style='white-space:pre'><tspan x='20' y='45'>{{n}}&#10;</tspan>", 20, Align::Left, None),
        ("x='100' y='40' style='inline-size:180;text-anchor:middle'>{{n}}", 100, Align::Center, Some(180)),
        ("x='10' y='40' style='inline-size:180'>{{n}}", 10, Align::Left, Some(180)),
        (&format!("data-fit='150'>{lines}"), 20, Align::Left, Some(150)),
        ("x='20' y='40' data-fit='150'>0<tspan fill='red'>{{n}}</tspan>", 33, Align::Left, Some(137)),
    ] {
        let room = |it: &LiveText| {
            (it.matrix.origin()[0].round() as i32, it.align, it.width.map(|it| it.round() as i32))
        };
        assert_eq!(
            texts(&format!("<text data-live='' {text}</text>"), "id,n\na,7\n", room),
            [[(x, align, width)]],
            "{text}"
        );
    }
}

#[test]
fn spaces_that_are_preserved_stay_around_a_value() {
    let text = "<text x='100' y='40' text-anchor='middle' xml:space='preserve' data-characters='1' data-live=''>   {{text}}</text>";
    assert!(card(text, "7") == card(&text.replace("data-live=''", ""), "7"));
}

#[test]
fn what_would_be_dropped_is_an_error_at_its_line() {
    let shadow = |art: &str| {
        format!("<g filter='drop-shadow(2 2 1)'>{art}<text x='20' y='40' data-live=''>{{{{n}}}}</text></g>")
    };
    let pattern = |inside: &str| {
        format!(
            "<pattern id='p' width='50' height='50' patternUnits='userSpaceOnUse'>{inside}</pattern><rect width='99' height='99' fill='url(#p)'/>"
        )
    };
    for (body, cause) in [
        (&*shadow("<rect x='150' width='30' height='30'/>"), "casts a shadow"),
        (&shadow("<rect width='99' height='99' fill='none' stroke='red'/>"), "casts a shadow"),
        (&pattern("<text y='40' data-live=''>{{n}}</text>"), "in a pattern"),
        (&(pattern("<use href='#t'/>") + "<text id='t' y='40' data-live=''>{{n}}</text>"), "in a pattern"),
        ("<text y='40' textLength='90' data-live=''>{{n}}</text>", "`textLength`"),
        (
            "<text y='40' textLength='90' lengthAdjust='spacingAndGlyphs'>a<tspan data-live=''>{{n}}</tspan></text>",
            "`textLength`",
        ),
        ("<text x='9' y='40' rotate='0 20 40' data-live=''>{{n}}</text>", "`rotate`"),
        ("<text y='40' dx='0 9' data-live='n'>12</text>", "a place for each letter"),
        (
            "<path id='p' d='M0 50H200'/><text data-live=''><textPath href='#p'>{{n}}</textPath></text>",
            "on a path",
        ),
    ] {
        let faults = project(&format!("\n\n{body}"), "id,n\na,128\n").faults();
        assert!(faults.contains(cause) && faults.contains("frame.svg, line 4"), "{body}: {faults}");
    }
}
