//! A layer is stored once, however many cards show it.

use deckle_runtime::Sprite;
use deckle_runtime::format::{Image, Storage};
use deckle_tests::Project;
use deckle_tests::pictures::{max_difference, painting, psnr};
use image::imageops::crop_imm;

use crate::{RULE, project};

/// A painted backdrop, with art on it inside a round window, and a name on a plain band.
fn painted(rows: usize) -> Project {
    let body = "<rect width='200' height='100' fill='navy'/><clipPath id='c'><rect width='200' height='70' rx='9'/></clipPath>
        <g clip-path='url(#c)'><image href='back.png'/><image href='{{art}}.png' x='150'/></g>
        <text x='9' y='90' fill='gold'>{{text}}</text>";
    let table: String = (0..rows).map(|row| format!("c{row},{},Card {row}\n", ["x", "y"][row % 2])).collect();
    let project = project(body, format!("id,art,text\n{table}"));
    project
        .png("back.png", &painting(200, 70, 1))
        .png("x.png", &painting(50, 50, 2))
        .png("y.png", &painting(50, 50, 3));
    project
}

#[test]
fn further_cards_and_tables_cost_only_what_is_their_own() {
    let (two, project) = (painted(2).report().bytes, painted(12));
    let twelve = project.report().bytes;
    let whole = two / 2;
    assert!(twelve - two < 10 * whole / 4, "{two} then {twelve}");

    let other = std::fs::read_to_string(project.dir().join("t.csv")).unwrap().replace("Card", "Karte");
    let both = project
        .file("de.csv", other)
        .config(&(RULE.replace("t.csv", "de.csv") + RULE))
        .rebuild_equals_clean();
    assert!(both.bytes - twelve < 12 * whole / 4 && both.reused == 12, "{twelve} then {both}");
}

#[test]
fn a_card_that_is_stored_whole_is_the_same_picture() {
    let is_stacked = |project: &Project| {
        let blob = project.build();
        let image: Image =
            blob.get(blob.require::<Sprite>("t/c1").unwrap().tiers[0].pieces[0].image).unwrap();
        matches!(Storage::of(&image), Storage::Stack(_))
    };
    let project = painted(2);
    assert!(is_stacked(&project));
    let stacked = project.picture("t/c1", 0);
    assert!(
        is_stacked(project.config(&format!("{RULE}stream = false"))) && project.picture("t/c1", 0) == stacked
    );
    assert!(
        !is_stacked(project.config(&format!("[atlas]\npage = 128\n{RULE}")))
            && project.picture("t/c1", 0) == stacked
    );
    assert!(!is_stacked(project.config(&format!("{RULE}compression = 'bc7'"))));
}

#[test]
fn lossy_cards_keep_their_text_and_frames_exact() {
    let project = painted(2);
    let (bytes, exact) = (project.report().bytes, project.picture("t/c0", 0));
    let report = project.config(&format!("{RULE}compression = 'lossy'")).rebuild_equals_clean();
    let lossy = project.picture("t/c0", 0);
    let [band, lossy_band] = [&exact, &lossy].map(|card| crop_imm(card, 0, 70, 200, 30).to_image());
    assert_eq!(max_difference(&band, &lossy_band), 0);
    assert!(
        report.bytes * 2 < bytes && (38.0..60.0).contains(&psnr(&exact, &lossy)),
        "{bytes} then {report}"
    );
}

#[test]
fn lossy_spares_lines_on_a_painting_however_they_are_put_together() {
    let (art, line) = ("<image href='a.png'/>", "<path d='M9 50.5H190' stroke='red'/>");
    let own = line.replace("red", "{{colour}}");
    let blend = "style='mix-blend-mode:multiply'";
    for (body, settings, saves) in [
        (format!("<g>{art}{line}</g>"), "", true),
        (format!("{art}{own}<rect width='200' height='100' fill='#fed' {blend}/>"), "", true),
        (format!("{art}<g {blend}>{own}</g>"), "", true),
        (format!("<g opacity='.9'>{art}{own}</g>"), "", true),
        (format!("<g style='filter:saturate(.5)'>{art}{own}</g>"), "", false),
        (format!("{art}{own}"), "[atlas]\npage = 128\n", false),
    ] {
        let project = project(&body, "id,colour\na,red");
        project.png("a.png", &painting(200, 100, 1));
        let [(exact, bytes), (lossy, fewer)] = ["lossless", "lossy"].map(|compression| {
            let report = project.config(&format!("{settings}{RULE}compression = '{compression}'")).report();
            (crop_imm(&project.picture("t/a", 0), 9, 50, 181, 1).to_image(), report.bytes)
        });
        assert_eq!(
            (max_difference(&exact, &lossy), fewer * 3 < bytes * 2),
            (0, saves),
            "{body}: {bytes} then {fewer}"
        );
    }
}

#[test]
fn a_change_of_page_rebuilds_to_what_a_clean_build_gives() {
    let project = project("<rect width='{{side}}' height='50'/>", "id,side\na,50\nb,150");
    for page in [2048, 128, 2048, 40, 128] {
        project.config(&format!("[atlas]\npage = {page}\n{RULE}")).rebuild_equals_clean();
    }
}
