//! SVG, and each way that a small file can ask for a great deal.

use std::io::Write;

use deckle_tests::Project;
use deckle_tests::svg::svg;

use crate::{accepts, edge, limit, past, png_claiming, refuses, repeated, with};

const SQUARE: &str = "<rect width='4' height='4'/>";

fn drawing(body: &str) -> Project {
    with("a.svg", svg(8, 8, body))
}

#[test]
fn xml_is_measured_unzipped_and_with_its_entities() {
    let most = limit("Size of the XML");
    let refusal = format!("holds more than {} MiB of XML", most >> 20);
    let mut zipped = flate2::write::GzEncoder::new(Vec::new(), flate2::Compression::fast());
    let spaces = vec![b' '; 1 << 20];
    (0..=most >> 20).for_each(|_| zipped.write_all(&spaces).unwrap());
    refuses(&with("a.svgz", zipped.finish().unwrap()), &["a.svgz", &refusal]);

    // Each names one that is declared after it.
    let (a, b, c) = ("&b;".repeat(15), "&c;".repeat(15), "x".repeat(100_000));
    let entities = format!("<!DOCTYPE svg [<!ENTITY a '{a}'><!ENTITY b '{b}'><!ENTITY c '{c}'>]>");
    refuses(&with("a.svg", entities + &svg(8, 8, &"&a;".repeat(100))), &["a.svg", &refusal]);
}

#[test]
fn entities_and_attributes_are_counted() {
    edge("Entities", "a.svg", |count| {
        let entities = repeated(count, |n| format!("<!ENTITY e{n} ''>"));
        with("a.svg", format!("<!DOCTYPE svg [{entities}]>{}", svg(8, 8, "")))
    });
    edge("Attributes", "a.svg", |count| {
        drawing(&format!("<g{}/>", repeated(count, |n| format!(" a{n}='>'"))))
    });
}

#[test]
fn depth_counts_groups_and_references() {
    let nested = |depth: usize| drawing(&format!("{}{}", "<g>".repeat(depth - 1), "</g>".repeat(depth - 1)));
    edge("Levels of elements", "a.svg, line 2", nested);
    past("Levels of elements", "a.svg, line 2", |depth| nested(depth * 1000));
    past("Levels of elements", "a.svg, line 2", |depth| {
        let chain = repeated(depth * 100, |n| format!("<linearGradient id='g{n}' href='#g{}'/>", n + 1));
        drawing(&format!("{chain}<g fill='url(#g0)'>{SQUARE}</g>"))
    });
}

#[test]
fn every_kind_of_copy_is_counted() {
    let ten = SQUARE.repeat(10);
    let zigzag = format!("d='M0 0{}'", " 1 1 0 1".repeat(10));
    let tile = "width='4' height='4' patternUnits='userSpaceOnUse'";
    // Each level holds ten of the next, whose id is `NEXT`.
    for (property, level) in [
        ("id", format!("<g id='THIS'>{}</g>", "<use href='#NEXT'/>".repeat(10))),
        ("fill", format!("<pattern id='THIS' {tile}><g fill='url(#NEXT)'>{ten}</g></pattern>")),
        ("fill", format!("<g style='fill:url(#NEXT)'><pattern id='THIS' {tile}>{ten}</pattern></g>")),
        ("marker-end", format!("<marker id='THIS'><path marker-mid='url(#NEXT)' {zigzag}/></marker>")),
        ("mask", format!("<style>#THIS rect{{mask:url(#NEXT)}}</style><mask id='THIS'>{ten}</mask>")),
    ] {
        past("Elements", "a.svg", |_| {
            let level =
                |n: usize| level.replace("THIS", &format!("e{n}")).replace("NEXT", &format!("e{}", n + 1));
            drawing(&format!("{}<path {zigzag} {property}='url(#e0)'/>", repeated(16, level)))
        });
    }
    past("Elements", "a.svg", |count| drawing(&"<g/>".repeat(count)));
    past("Elements", "a.svg", |count| drawing(&"<g/>".repeat(count * 20)));
}

#[test]
fn a_rule_for_each_element_is_quick_if_it_names_a_class() {
    let sheet = |count, selector: fn(usize) -> String| {
        let rules = repeated(count, |n| selector(n) + "{fill:red}\n");
        drawing(&format!("<style>{rules}</style>{}", repeated(count, |n| format!("<g class='c{n}'/>"))))
    };
    accepts(&sheet(50_000, |n| format!(".c{n}")));
    edge("CSS rules", "a.svg", |count| sheet(count, |n| format!("g[x='{n}']")));
}

#[test]
fn long_rules_deep_selectors_and_deep_brackets_are_quick() {
    accepts(&drawing(&format!("<g style='{}'/>", "fill:red;".repeat(50_000))));
    let rule = format!("text {}{{fill:red}}", "g ".repeat(30));
    accepts(&drawing(&format!("<style>{rule}</style>{}{}", "<g>".repeat(60), "</g>".repeat(60))));
    let (sums, blocks) = ("calc(".repeat(50_000), "g{".repeat(50_000));
    accepts(&drawing(&format!("<style>{blocks}</style><g style='opacity:{sums}'/>")));
    for (before, open) in [
        ("*{fill:", "["),
        ("*{opacity:", "calc(/*)*/"),
        ("", "g{/*}*/"),
        ("@media ", "not "),
        ("@layer ", "a."),
    ] {
        accepts(&drawing(&format!(
            "<style>{before}{}a{{*{{fill:red}}}}</style>{SQUARE}",
            open.repeat(50_000)
        )));
    }
    let properties = repeated(30_000, |n| format!("@property --p{n}{{}}"));
    accepts(&drawing(&format!("<style>{properties}</style>{}", "<g fill='red'/>".repeat(30_000))));
}

#[test]
fn a_selector_is_bounded_in_length_and_in_steps() {
    let styled =
        |selector: &str, body: &str| drawing(&format!("<style>{selector}{{fill:red}}</style>{body}"));
    let row = "Bytes of one selector";
    edge(row, "a.svg", |len| {
        let selector = format!("{}{}", "*+".repeat(len / 2 - 1), "a".repeat(2 + len % 2)).replace("aa", "#a");
        let [open, close] = ["<g>", "</g>"].map(|tag| tag.repeat(limit("Levels of elements") - 2));
        styled(&selector, &format!("{open}{}<g id='a'/>{close}", "<g/>".repeat(len / 2)))
    });
    past(row, "a.svg", |_| styled(&format!("*{}", "{&amp;&amp;&amp;&amp;".repeat(15)), SQUARE));
    past("Steps from element", "a.svg, line 2", |_| {
        let selector = format!("{}text *{} rect", ":is(".repeat(20), ") *".repeat(20));
        styled(&selector, &format!("{}{SQUARE}{}", "<g>".repeat(60), "</g>".repeat(60)))
    });
}

#[test]
fn imports_are_counted_through_all_levels() {
    edge("Style sheets imported", "a.svg", |count| {
        let project = drawing("<style>@import 'b.css';</style>");
        project.file("b.css", "@import 'c.css';".repeat(count - 1)).file("c.css", "");
        project
    });
}

#[test]
fn a_line_of_text_is_bounded_and_a_text_is_not() {
    past("Characters in a line", "a.svg, line 2", |count| {
        drawing(&format!("<text>{}</text>", "a".repeat(count)))
    });
    past("Spans in a line", "a.svg, line 2", |count| {
        drawing(&format!("<text>{}</text>", "<tspan>a</tspan>".repeat(count)))
    });
    accepts(&drawing(&format!(
        "<text>{}</text>",
        "<tspan x='0'>a</tspan>".repeat(limit("Spans in a line") + 1)
    )));
}

#[test]
fn linked_pictures_are_counted_through_all_levels() {
    past("Pictures linked", "error: a.svg", |_| {
        // Five spellings of one path are five pictures.
        let links = |to: usize| repeated(5, |n| format!("<image href='{}{to}.xml.svg'/>", "./".repeat(n)));
        let project = drawing(&links(0));
        for level in 0..12 {
            project.file(&format!("{level}.xml.svg"), svg(8, 8, &links(level + 1)));
        }
        project.file("12.xml.svg", svg(8, 8, "")).config("[[sprites]]\nfiles = '*.xml.svg'\nignore = true");
        project
    });
    past("Pixels of the bitmaps", "a.svg", |pixels| {
        let (side, project) = (limit("Side of a bitmap"), Project::new());
        let links = repeated(pixels.div_ceil(side * side), |n| {
            project.file(&format!("{n}.bitmap"), png_claiming(side, side));
            format!("<image href='{n}.bitmap'/>")
        });
        project.file("a.svg", svg(8, 8, &links));
        project
    });
}

#[test]
fn what_drawing_would_hold_is_measured_first() {
    let refused = |row, what, side, body: &str| {
        let millions = format!(" {}", limit(row) / 1_000_000);
        refuses(&with("a.svg", svg(side, side, body)), &["a.svg", what, &millions, "help: "]);
    };
    let region = "filterUnits='userSpaceOnUse' x='-1e5' y='-1e5' width='2e5' height='2e5'";
    let filtered = format!("<filter id='f' {region}><feOffset/></filter><g filter='url(#f)'>{SQUARE}</g>");
    refused("Pixels of a filter", "a filter's region", 2000, &filtered);
    let tile =
        format!("<pattern id='p' patternUnits='userSpaceOnUse' width='9e4' height='9e4'>{SQUARE}</pattern>");
    refused("Pixels of a filter", "a pattern's tile", 8, &format!("{tile}<g fill='url(#p)'>{SQUARE}</g>"));

    let faded = |shape: &str| format!("{}{shape}{}", "<g opacity='0.99'>".repeat(200), "</g>".repeat(200));
    refused("Pixels of groups", "one inside another", 2000, &faded("<rect width='2000' height='2000'/>"));
    accepts(&with("a.svg", svg(2000, 2000, &faded(SQUARE))));
}

#[test]
fn a_shape_is_drawn_however_far_it_reaches_or_refused() {
    let spike = |depth: usize| format!("<path d='M0 8H8V0L4 -{depth} 0 0z' fill='red'/>");
    let most = limit("Side of one shape");
    let project = with("a.svg", svg(8, 8, &spike(most - 100)));
    accepts(&project);
    assert!(project.picture("a", 0).pixels().all(|pixel| pixel.0 == [255, 0, 0, 255]));
    let stroked = "<path d='M0 4H8' stroke='red' stroke-width='1e9'/>";
    for body in [&spike(most + 100), &format!("<g transform='scale(1e30)'>{}</g>", spike(most)), stroked] {
        refuses(&with("a.svg", svg(8, 8, body)), &["a.svg", &format!("over {most} pixels across")]);
    }
}

#[test]
fn a_vast_arc_is_refused_before_it_is_turned_into_curves() {
    let many_digits = format!("M1{} 15A4 2 1 1 0 2 9z", "0".repeat(45));
    for data in
        ["M1e37 15A4 2 0 1 0 2 9z", "M1 1H1e50a4 2 1 1 0 -1e50 9z", "M0 0A1 1e37 1 0 0 8 0", &many_digits]
    {
        for path in [format!("<path d='{data}'/>"), format!("<path style='d:path(\"{data}\")'/>")] {
            refuses(&with("a.svg", svg(8, 8, &path)), &["a.svg, line", "pixels across"]);
        }
    }
    let flowed = "<defs><circle id='a' r='1e38'/></defs><text style='shape-inside:url(#a)'>a</text>";
    for body in [
        "<circle r='1e38'/>",
        "<ellipse rx='4' ry='1e38%'/>",
        "<rect width='1e38' height='1e38' rx='1e38'/>",
        flowed,
    ] {
        refuses(&with("a.svg", svg(8, 8, body)), &["a.svg, line", "pixels across"]);
    }
    accepts(&with("a.svg", svg(8, 8, "<rect width='8' height='8' rx='1e38'/>")));
    let project = with("a.svg", svg(8, 8, "<path d='M0 0A1e14 1e14 0 0 1 8 0V8H0z' fill='red'/>"));
    accepts(&project);
    assert_eq!(project.picture("a", 0)[(4, 4)].0, [255, 0, 0, 255]);
}
