//! `--draft` and `--only`.

use deckle_runtime::{Card, Error, Sprite};
use deckle_tests::svg::{RED, assert_says, svg};
use image::RgbaImage;

use crate::{RULE, deckle, one_row, project};

const ART: &str = "<image href='art/{{id}}.svg' x='20' y='20' width='80' height='60'/>";
const BOX: &str = "<defs><rect id='box' x='20' y='20' width='160' height='40'/></defs>
    <text font-size='16' style='shape-inside:url(#box)'>{{text}}</text>";

/// Whether it has the ink of a placeholder.
fn is_marked(picture: &RgbaImage) -> bool {
    picture.pixels().any(|&image::Rgba([r, g, b, a])| a > 128 && r > 200 && g < 90 && (100..170).contains(&b))
}

#[test]
fn missing_art_gets_a_placeholder_until_it_is_there() {
    let (project, red) = (project(ART, "id\na\nb"), svg(8, 6, "<rect width='8' height='6' fill='red'/>"));
    let report = project.file("art/a.svg", &red).builder().draft(true).run().unwrap();
    assert_says(
        &report.to_string(),
        &["placeholder: t/b: frame.svg: links to `art/b.svg`", "with 1 placeholder"],
    );
    let [a, b] = ["t/a", "t/b"].map(|name| project.picture(name, 0));
    assert!(!is_marked(&a) && is_marked(&b));
    assert_eq!(deckle_tests::svg::ink(&b), [20, 20, 100, 80]);

    let again = project.builder().draft(true).run().unwrap();
    assert_eq!((again.reused, again.placeholders), (2, report.placeholders));
    assert_says(&project.faults(), &["row 3, column `id`", "art/b.svg"]);
    assert_eq!(project.file("art/b.svg", red).rebuild_equals_clean().reused, 1);
    assert_eq!(project.picture("t/b", 0)[(50, 50)].0, RED);
}

#[test]
fn a_back_that_is_missing_or_broken_gets_a_placeholder_until_it_is_whole() {
    let project =
        project("<rect width='9' height='9'/>", "id,back\na,a.svg\nb,b.svg\nc,c.png\nd,d.svg\ne,\nf,b.svg");
    let red = svg(200, 100, "<rect width='200' height='100' fill='red'/>");
    project.config(&format!("{RULE}back = '{{{{back}}}}'"));
    project.file("a.svg", &red).file("c.png", "half a picture").file("d.svg", &red[..60]);
    let report = project.builder().draft(true).run().unwrap();
    assert_says(
        &report.to_string(),
        &["placeholder: t/b, t/f: ", "b.svg", "c.png", "d.svg", "with 4 placeholders"],
    );
    let backs = ["a", "b", "c", "d", "f"].map(|id| project.picture(&format!("t/{id}#back"), 0));
    assert_eq!(backs.each_ref().map(is_marked), [false, true, true, true, true]);
    assert!(backs[1].dimensions() == (200, 100) && backs[1].pixels().all(|pixel| pixel[3] == 255));
    assert!(project.blob().find::<Sprite>("t/e#back").unwrap().is_none());
    assert_says(&project.faults(), &["row 3, column `back`", "c.png", "d.svg"]);

    project.file("b.svg", &red).file("d.svg", &red).png("c.png", &project.picture("t/a#back", 0));
    assert_eq!(project.rebuild_equals_clean().reused, 2);
    assert_eq!(project.picture("t/f#back", 0)[(9, 9)].0, RED);

    let report = project.config(&format!("{RULE}back = 'none.svg'")).builder().draft(true).run().unwrap();
    assert_eq!(report.placeholders.len(), 6);
    assert_says(&project.faults(), &["`back`", "none.svg"]);
}

#[test]
fn text_that_does_not_fit_is_marked_and_listed() {
    let long = "Much too long a text for any of these. ".repeat(12);
    let bodies = [
        (BOX, "does not fit its box"),
        ("<text x='20' y='50' data-fit='100'>{{text}}</text>", "is too long"),
        ("<text x='20' y='50'>{{text}}</text>", "runs off the card"),
        ("<text x='900' y='50'>{{text}}</text>", "runs off the card"),
        (
            "<path id='p' d='M9 50h150'/><text><textPath href='#p'>{{text}}</textPath></text>",
            "longer than its path",
        ),
    ];
    for (body, cause) in bodies {
        let project = project(body, one_row(&long));
        assert_says(&project.faults(), &[cause]);
        let report = project.builder().draft(true).run().unwrap();
        assert!(
            matches!(&report.placeholders[..], [(name, fault)] if name == "t/a" && fault.contains(cause)),
            "{report}"
        );
        assert!(is_marked(&project.picture("t/a", 0)), "{body}");
    }
}

#[test]
fn what_cannot_be_drawn_is_marked_in_any_picture_but_other_faults_remain() {
    let html = "<rect width='9' height='9' fill='red'/><foreignObject x='20' width='50' height='50'>\
        <p xmlns='http://www.w3.org/1999/xhtml'>Hello</p></foreignObject>";
    let project = project(ART, "id\na");
    project.file("art/a.svg", svg(80, 60, html)).file("plain.svg", svg(80, 60, html));
    let report = project.builder().draft(true).run().unwrap();
    assert_eq!(report.placeholders.iter().map(|(name, _)| name).collect::<Vec<_>>(), ["t/a", "plain"]);
    assert!(is_marked(&project.picture("t/a", 0)) && is_marked(&project.picture("plain", 0)));
    assert_eq!(project.picture("plain", 0)[(4, 4)].0, RED);

    let project = crate::project("<rect width='9' height='9' fill='{{text}}'/>", one_row("rde"));
    assert_says(&project.builder().draft(true).run().unwrap_err().to_string(), &["is not a colour"]);
}

#[test]
fn only_builds_some_cards_into_a_blob_of_its_own() {
    let project = project(ART, "id\nimp\nimp2\nspy\nlost");
    for name in ["art/imp", "art/imp2", "art/spy", "other"] {
        project.file(&format!("{name}.svg"), svg(8, 6, ""));
    }
    assert!(deckle(&project, "build art --only t/imp* --only spy").0);
    let blob = deckle_runtime::Blob::open(project.scratch("art.draft.deckle")).unwrap();
    let names: Vec<_> = blob.iter::<Sprite>().map(|sprite| sprite.unwrap().name).collect();
    assert_eq!((names, blob.count::<Card>()), (vec!["t/imp", "t/imp2", "t/spy"], 3));
    assert!(!project.output().exists());
    assert_says(
        &deckle(&project, "build art --only spi").1,
        &["`spi` matches no card", "did you mean `spy`?"],
    );
    assert_says(&deckle(&project, "build art --only [").1, &["error: --only: "]);
}

#[test]
fn a_draft_says_so_and_passes_neither_strict_nor_verify() {
    let project = project("", "id\na");
    let digest = deckle::tools::digest(&project.build()).unwrap();
    for flags in ["--draft", "--only a"] {
        assert!(deckle(&project, &format!("build art -o art.deckle {flags}")).0);
        assert!(matches!(deckle::tools::verify(&project.blob())[..], [Error::Draft]));
        assert_eq!(deckle::tools::digest(&project.blob()).unwrap(), digest);
        assert_says(&deckle(&project, "inspect art.deckle").1, &["a draft"]);
        for words in
            ["verify art.deckle", "export art.deckle -o out --strict", &format!("build art --strict {flags}")]
        {
            let (has_passed, messages) = deckle(&project, words);
            assert!(!has_passed && messages.contains("draft"), "{words}: {messages}");
        }
        assert!(project.builder().strict(true).run().unwrap().written && !project.blob().is_draft());
    }
}

#[test]
fn the_summary_names_the_cards_whose_text_shrank_most() {
    let row = |count: usize| format!("c{count},{}\n", "Draw a card. ".repeat(count));
    let project = project(BOX, format!("id,text\n{}", [1, 4, 8].map(row).concat()));
    let report = project.report();
    let [(most, least), (next, more)] = &report.shrunk[..] else { panic!("{report}") };
    assert!(most == "t/c8" && next == "t/c4" && 50 <= *least && least < more && *more < 100, "{report}");
    assert_says(&project.report().to_string(), &[&format!("shrunk     t/c8 to {least}%, t/c4 to"), "3 of 3"]);
}

#[test]
fn a_newer_save_cancels_the_older_build() {
    use std::sync::atomic::{AtomicUsize, Ordering::Relaxed};
    let project = project("", format!("id\n{}", (0..200).map(|n| format!("c{n}\n")).collect::<String>()));
    let jobs = AtomicUsize::new(0);
    let build = project.builder().on_progress(|progress| {
        if jobs.fetch_add(1, Relaxed) == 0 {
            project.file("t.csv", "id\nnew");
        }
        // The first build is a slow one.
        std::thread::sleep(std::time::Duration::from_millis(if progress.total > 1 { 100 } else { 0 }));
    });
    let mut first = None;
    let watch = || {
        build.watch(|outcome| {
            first = Some(outcome);
            std::ops::ControlFlow::Break(())
        })
    };
    rayon::ThreadPoolBuilder::new().num_threads(2).build().unwrap().install(watch).unwrap();
    assert_eq!(first.unwrap().unwrap().sprites, 1);
    assert!(jobs.load(Relaxed) < 200 && project.blob().require::<Card>("t/new").is_ok());
}

#[test]
fn an_export_of_some_cards_leaves_a_whole_one_and_none_reaches_into_the_sources() {
    let project = project("<rect width='9' height='9'/>", "id\na\nb");
    for words in ["export art -o out --format godot", "export art -o out --format godot --only a"] {
        assert!(deckle(&project, words).0, "{words}");
    }
    let has = |file: &str| project.scratch("out").join(file).exists();
    assert_eq!(["art/t/b.tres", "art.draft/t/a.tres", "art.draft/t/b.tres"].map(has), [true, true, false]);

    project.build();
    assert_says(&deckle(&project, "export art.deckle -o other --only a").1, &["give its content folder"]);
    // The build would have a fault of its own to tell, had it started.
    project.file("t.csv", "no id");
    for words in [
        "export art -o . --format godot",
        "export art -o art/t",
        "extract art.deckle -o art",
        "extract art.deckle t/a -o art/t/new",
    ] {
        assert_says(&deckle(&project, words).1, &["inside the content folder"]);
    }
    assert!(!project.dir().join("t").exists());
    for words in
        ["extract art.deckle -o .", "extract art.deckle -o t/more", "extract art.deckle -o art --force"]
    {
        assert!(deckle(&project, words).0, "{words}");
    }
}
