//! `deckle print`, as poppler reads and draws it.

use std::process::Command;

use deckle::Build;
use deckle::tools::{Paper, Printing, print};
use deckle_tests::pictures::{painting, psnr, solid};
use deckle_tests::svg::{BLUE, GREEN, RED, assert_says};
use deckle_tests::{Project, manual};
use image::{RgbaImage, imageops};

use crate::RULE;
use crate::physical::{BLED, page};

const WHITE: [u8; 4] = [255; 4];

/// Red, with a green square at its top left and the row's colour in its middle.
const FRONT: &str = "<rect width='63' height='88' fill='red'/><rect width='8' height='8' fill='lime'/>\
                     <rect x='20' y='30' width='23' height='28' fill='{{colour}}'/>";

fn printing(paper: Paper, duplex: bool) -> Printing {
    let mut printing = Printing::default();
    (printing.paper, printing.duplex) = (paper, duplex);
    printing
}

fn printed(project: &Project, printing: &Printing) -> Result<deckle::tools::Printed, String> {
    print(&Build::new(project.dir(), project.scratch("a.pdf")), printing).map_err(|faults| faults.to_string())
}

/// What one of poppler's programs says of the PDF. It must find no fault in it.
#[track_caller]
fn poppler(project: &Project, words: &str) -> Vec<u8> {
    let mut words = words.split(' ');
    let output = Command::new(words.next().unwrap()).args(words).arg(project.scratch("a.pdf")).output();
    let output = output.expect("poppler-utils is installed");
    assert!(
        output.status.success() && output.stderr.is_empty(),
        "{}",
        String::from_utf8_lossy(&output.stderr)
    );
    output.stdout
}

fn text(project: &Project, words: &str) -> String {
    let text = String::from_utf8(poppler(project, words)).unwrap();
    text.lines().map(|line| line.split_whitespace().collect::<Vec<_>>().join(" ") + "\n").collect()
}

/// A page, with so many pixels to a millimetre.
fn drawn(project: &Project, page: usize, density: f32) -> RgbaImage {
    let ppm = poppler(project, &format!("pdftoppm -r {} -f {page} -l {page}", density * 25.4));
    let mut parts = ppm.splitn(5, u8::is_ascii_whitespace).skip(1);
    let [width, height] = [(); 2].map(|()| str::from_utf8(parts.next().unwrap()).unwrap().parse().unwrap());
    image::DynamicImage::from(image::RgbImage::from_raw(width, height, parts.nth(1).unwrap().into()).unwrap())
        .into()
}

/// The colour at a place in millimetres, on a page of two pixels to each. poppler rounds as it shrinks a picture.
fn at(page: &RgbaImage, [x, y]: [f32; 2]) -> [u8; 4] {
    page[((x * 2.0) as u32, (y * 2.0) as u32)].0.map(|level| ((u16::from(level) + 2) / 5 * 5) as u8)
}

fn project(frame: &str, rule: &str, table: &str) -> Project {
    let project = Project::new();
    project.config(&format!("{RULE}{rule}")).file("frame.svg", frame).file("t.csv", table);
    project
}

#[test]
fn a_sheet_has_cards_at_their_true_size_with_their_copies_in_order_and_cut_marks() {
    let table = "id,colour,qty\nz,blue,2\nnone,black,0\na,white,\nm,lime,7.0\n";
    let project = project(&page(63, 88, FRONT), "copies = 'qty'\nheight = 100", table);
    for (paper, size, points) in
        [(Paper::A4, [210.0, 297.0], "595.276 x 841.89"), (Paper::Letter, [215.9, 279.4], "612 x 792")]
    {
        assert_eq!(printed(&project, &printing(paper, false)).unwrap().sizes, [([63.0, 88.0], 10, 9)]);
        assert_says(&text(&project, "pdfinfo"), &["Pages: 2\n", points]);
        let (sheet, [left, top]) =
            (drawn(&project, 1, 2.0), [(size[0] - 189.0) / 2.0, (size[1] - 264.0) / 2.0]);
        let middle =
            |index: usize| [left + 31.5 + 63.0 * (index % 3) as f32, top + 44.0 + 88.0 * (index / 3) as f32];
        assert_eq!([0, 1, 2, 3, 8].map(|index| at(&sheet, middle(index))), [BLUE, BLUE, WHITE, GREEN, GREEN]);
        assert_eq!([-0.8, 0.8].map(|x| at(&sheet, [left + x, top + 4.0])), [WHITE, GREEN]);
        assert_eq!([-0.8, 0.8].map(|x| at(&sheet, [left + 189.0 + x, top + 250.0])), [RED, WHITE]);
        assert_eq!([-0.8, 0.8].map(|y| at(&sheet, [left + 30.0, top + 264.0 + y])), [RED, WHITE]);
        let marks: Vec<f32> =
            (0..sheet.width()).filter(|&x| sheet[(x, 8)].0 != WHITE).map(|x| x as f32 / 2.0).collect();
        let cuts = [0.0, 63.0, 126.0, 189.0].map(|x| left + x);
        let is_among = |all: &[f32], x: &f32| all.iter().any(|other| (other - x).abs() < 0.6);
        assert!(
            cuts.iter().all(|x| is_among(&marks, x)) && marks.iter().all(|x| is_among(&cuts, x)),
            "{marks:?}"
        );
        assert_eq!([0, 1].map(|index| at(&drawn(&project, 2, 2.0), middle(index))), [GREEN, WHITE]);
    }
}

#[test]
fn backs_lie_behind_their_fronts_with_their_tops_at_the_same_end() {
    // The second size fits best on its side.
    for [width, height] in [[63, 88], [88, 63]] {
        let side = format!(
            "<rect width='{width}' height='{height}' fill='{{{{colour}}}}'/><rect width='{width}' height='9'/>"
        );
        let project = project(
            &page(width, height, &side),
            "back = 'back.svg'",
            "id,colour\na,red\nb,lime\nc,blue\nd,red\n",
        );
        project.file("back.svg", page(width, height, &side));
        let made = printed(&project, &printing(Paper::A4, true)).unwrap();
        assert_eq!((made.pages, made.sizes[0].2), (2, 9));
        let (front, back) = (drawn(&project, 1, 2.0), drawn(&project, 2, 2.0));
        let places =
            (0..26).flat_map(|x| (0..38).map(move |y| [13.0 + x as f32 * 7.0, 19.0 + y as f32 * 7.0]));
        let same = places.clone().filter(|&[x, y]| at(&front, [x, y]) == at(&back, [210.0 - x, y])).count();
        assert!(same * 100 > places.count() * 97, "{width} by {height}: {same}");
        assert!(
            [RED, GREEN, BLUE, [0, 0, 0, 255]]
                .iter()
                .all(|colour| back.pixels().any(|pixel| pixel.0 == *colour))
        );
    }
}

#[test]
fn a_shop_gets_the_bleed_with_its_boxes_and_a_sheet_does_not() {
    let project = project(&page(69, 94, BLED), "bleed = '3mm'\nback = 'back.png'", "id\na\n");
    // This back has the card's shape, and so no bleed of its own.
    let mut back = solid(63, 88, GREEN);
    imageops::replace(&mut back, &solid(57, 82, BLUE), 3, 3);
    project.png("back.png", &back);
    printed(&project, &printing(Paper::Card, true)).unwrap();
    let boxes = ["Pages: 2\n", "BleedBox: 0.00 0.00 195.59 266.46", "TrimBox: 8.50 8.50 187.09 257.95"];
    assert_says(&text(&project, "pdfinfo -box"), &boxes);
    let [front, back] = [1, 2].map(|page| drawn(&project, page, 2.0));
    assert_eq!([0.5, 2.2, 3.8, 65.2, 66.8].map(|x| at(&front, [x, 47.0])), [BLUE, BLUE, RED, RED, BLUE]);
    assert_eq!([0.5, 4.2, 8.0, 68.0].map(|x| at(&back, [x, 47.0])), [GREEN, GREEN, BLUE, GREEN]);

    printed(&project, &Printing::default()).unwrap();
    let sheet = drawn(&project, 1, 2.0);
    assert_eq!([9.0, 11.5, 72.5, 75.0].map(|x| at(&sheet, [x, 60.0])), [WHITE, RED, RED, WHITE]);
}

#[test]
fn edges_are_extended_over_rounded_corners_but_text_on_a_clear_card_is_not() {
    let body =
        "<rect width='63' height='88' rx='4' fill='red'/><rect y='30' width='63' height='20' fill='blue'/>";
    let project = project(&page(63, 88, body), "", "id\na\n");
    printed(&project, &printing(Paper::Card, false)).unwrap();
    assert_says(&text(&project, "pdfinfo -box"), &["TrimBox: 8.50 8.50 187.09 257.95"]);
    let card = drawn(&project, 1, 2.0);
    assert_eq!(
        [[0.5, 0.5], [3.3, 3.3], [68.0, 93.0], [0.5, 43.0], [68.0, 43.0]].map(|it| at(&card, it)),
        [RED, RED, RED, BLUE, BLUE]
    );
    assert!(
        imageops::crop_imm(&card, 0, 0, 137, 187).to_image().pixels().all(|pixel| pixel[1] < 8),
        "paper shows"
    );

    project.file("frame.svg", page(63, 88, "<text x='2' y='9' font-size='9'>{{id}}</text>"));
    printed(&project, &printing(Paper::Card, false)).unwrap();
    let card = drawn(&project, 1, 2.0);
    assert!(card.enumerate_pixels().all(|(x, y, pixel)| x >= 8 && y >= 8 || pixel.0 == WHITE));
}

#[test]
fn what_repeats_is_stored_once_and_text_is_no_picture() {
    let body = "<linearGradient id='g'><stop/><stop offset='1' stop-color='red'/></linearGradient>\
                <rect width='63' height='88' fill='url(#g)'/><image href='{{art}}.png' x='{{x}}' width='40' height='40'/>\
                <text x='5' y='70' font-size='9' fill='#fff'>{{id}}</text>";
    let rows: String = (0..30).map(|row| format!("c{row},{},{}\n", row % 2, row % 7)).collect();
    let project = project(&page(63, 88, body), "", &format!("id,art,x\n{rows}"));
    project.png("0.png", &painting(300, 300, 1)).png("1.png", &painting(900, 900, 2));
    printed(&project, &Printing::default()).unwrap();
    let list = text(&project, "pdfimages -list");
    let images = list
        .lines()
        .map(|line| line.split(' ').collect::<Vec<_>>())
        .filter(|cells| cells.get(2) == Some(&"image"));
    let mut images: Vec<_> = images.map(|cells| [cells[3], cells[8], cells[10]]).collect();
    images.sort_unstable();
    images.dedup();
    assert_eq!(
        images.iter().map(|it| &it[..2]).collect::<Vec<_>>(),
        [["300", "jpeg"], ["473", "jpeg"], ["745", "image"]]
    );

    let first = std::fs::read(project.scratch("a.pdf")).unwrap();
    let pool = rayon::ThreadPoolBuilder::new().num_threads(1).build().unwrap();
    pool.install(|| printed(&project, &Printing::default())).unwrap();
    assert!(first == std::fs::read(project.scratch("a.pdf")).unwrap());
}

#[test]
fn paper_shows_what_the_screen_does() {
    let shapes = "<circle cx='25' cy='35' r='18' fill='{{colour}}'/><rect x='25' y='35' width='30' height='40' fill='gold'/>";
    let within = |attributes: &str| {
        format!("<g {attributes}>{shapes}<text x='9' y='50' font-size='14'>{{{{id}}}}g</text></g>")
    };
    let bodies = [
        within("opacity='.5'"),
        within("clip-path='url(#one)' transform='rotate(8)'"),
        within("clip-path='url(#two)' opacity='.8'"),
        within("mask='url(#fade)'"),
        within("filter='url(#shadow)'"),
        within("style='mix-blend-mode:multiply'"),
        within("style='mix-blend-mode:difference' filter='url(#shadow)'"),
        format!("<g style='isolation:isolate'>{shapes}<rect width='40' height='60' fill='#888' style='mix-blend-mode:screen'/></g>"),
        "<path d='M9 9H50V70H9zM20 20h20v20H20z' fill='{{colour}}' fill-opacity='.6' fill-rule='evenodd' stroke='#000' \
         stroke-width='5' stroke-opacity='.5' stroke-dasharray='14 7' stroke-dashoffset='-4' stroke-linecap='round'/>".into(),
        "<text y='50' font-size='40' fill='url(#ramp)' stroke='red' stroke-width='3' paint-order='stroke'>{{id}}Q</text>".into(),
        "<image href='art.png' x='9' y='9' width='40' height='70' preserveAspectRatio='xMinYMin slice' transform='skewX(9)'/>".into(),
        "<image href='art.svg' x='9' y='20' width='40' height='40' opacity='.7'/>".into(),
        "<image href='dots.png' x='9' y='20' width='40' height='40' image-rendering='pixelated'/>".into(),
    ];
    let common = "<linearGradient id='ramp'><stop/><stop offset='1' stop-color='#fff'/></linearGradient>\
                  <clipPath id='one'><circle cx='30' cy='44' r='26'/></clipPath>\
                  <clipPath id='two'><circle cx='20' cy='40' r='19'/><circle cx='40' cy='50' r='17'/></clipPath>\
                  <mask id='fade'><rect width='63' height='88' fill='url(#ramp)'/></mask>\
                  <filter id='shadow'><feDropShadow dx='1' dy='1' stdDeviation='1'/></filter>\
                  <rect width='63' height='88' fill='#8cf'/>";
    let rows: String = (0..bodies.len()).map(|index| format!("{index},teal\n")).collect();
    let project = Project::new();
    project
        .config("[[cards]]\ntable = 't.csv'\ntemplate = 'f{{id}}.svg'\nwidth = 252\nheight = 352\ntiers = 1");
    project.file("t.csv", format!("id,colour\n{rows}")).png("art.png", &painting(120, 90, 3));
    project.png("dots.png", &deckle_tests::pictures::noise(4, 4, 1));
    project.file(
        "art.svg",
        page(20, 20, "<circle cx='14' cy='14' r='12' fill='red'/><rect width='9' height='9' fill='blue'/>"),
    );
    for (index, body) in bodies.iter().enumerate() {
        project.file(&format!("f{index}.svg"), page(63, 88, &format!("{common}{body}")));
    }
    project.build();
    printed(&project, &printing(Paper::Card, false)).unwrap();
    for (index, body) in bodies.iter().enumerate() {
        let paper = imageops::crop_imm(&drawn(&project, index + 1, 4.0), 12, 12, 252, 352).to_image();
        // poppler moves edges to whole pixels.
        let [paper, screen] =
            [paper, project.picture(&format!("t/{index}"), 0)].map(|it| imageops::thumbnail(&it, 42, 58));
        let likeness = psnr(&paper, &screen);
        assert!(likeness > 34.0, "{likeness:.1} dB: {body}");
    }
}

#[test]
fn faults_say_what_to_do_and_leave_other_files_alone() {
    let project = project(&page(63, 88, FRONT), "", "id,colour\na,red\n");
    assert_says(
        &printed(&project, &printing(Paper::A4, true)).unwrap_err(),
        &["no card with a back", "`back`"],
    );
    project.file("broken.svg", "<svg");
    printed(&project, &Printing::default()).unwrap();
    let (path, whole) = (project.scratch("a.pdf"), std::fs::read(project.scratch("a.pdf")).unwrap());
    for theirs in [&b"%PDF-1.4 a rule book"[..], &[&whole[..], b"\nxref\nstartxref\n9\n%%EOF"].concat()] {
        std::fs::write(&path, theirs).unwrap();
        assert_says(&printed(&project, &Printing::default()).unwrap_err(), &["a.pdf", "--force"]);
        assert_eq!(std::fs::read(&path).unwrap(), theirs);
    }
    std::fs::write(&path, &whole).unwrap();

    project.file("t.csv", "id,colour\na,redd\n");
    assert_says(&printed(&project, &Printing::default()).unwrap_err(), &["row 2, column `colour`"]);
    project.file("frame.svg", deckle_tests::svg::svg(825, 1125, ""));
    assert_says(
        &printed(&project, &Printing::default()).unwrap_err(),
        &["frame.svg", "218.3 by 297.7 mm", "63mm"],
    );
    project.config("");
    assert_says(
        &printed(&project, &Printing::default()).unwrap_err(),
        &["no card to print", "top of this folder"],
    );
    project.file("content/deckle.toml", "");
    assert_says(&printed(&project, &Printing::default()).unwrap_err(), &["did you mean", "content`"]);
    project.remove("content/deckle.toml");
    assert!(std::fs::read(&path).unwrap() == whole);

    project.config(RULE).file("frame.svg", deckle_tests::svg::svg(512, 716, ""));
    let notes = printed(&project, &Printing::default()).unwrap().report.notes_text().to_string();
    assert_says(&notes, &["warning: frame.svg", "96 to an inch", "viewBox=\"0 0 512 716\""]);
}

#[test]
fn the_first_card_game_can_be_followed() {
    let project = Project::new();
    let blocks = |language| manual::blocks_of(&manual::page("card-game.md"), language);
    let deckle = |words: &[String]| {
        let output = Command::new(env!("CARGO_BIN_EXE_deckle"))
            .args(words)
            .current_dir(project.scratch(""))
            .output()
            .unwrap();
        (output.status.success(), String::from_utf8(output.stderr).unwrap())
    };
    let commands = manual::commands_of(&manual::page("card-game.md"), "deckle");
    for words in &commands {
        let (is_done, said) = deckle(words);
        assert!(is_done && !said.contains("warning"), "{words:?}: {said}");
    }
    assert_says(&deckle(&commands[1]).1, &["9 of 63 by 88 mm, 9 to a page"]);
    assert!(project.scratch("playtest/index.html").is_file());

    let table = project.scratch("my-game/content/cards/cards.csv");
    let rows = std::fs::read_to_string(&table).unwrap() + &blocks("csv")[0];
    std::fs::write(&table, &rows).unwrap();
    assert_says(&deckle(&commands[1]).1, &["11 of 63 by 88 mm"]);
    std::fs::write(&table, rows.replace(",2,\"**Guard", ",two,\"**Guard")).unwrap();
    assert_says(&deckle(&commands[1]).1, &[blocks("text")[0].trim_end()]);
}

#[test]
fn a_print_may_be_translated_a_draft_or_of_some_cards_and_has_its_live_text() {
    let body = "<rect width='63' height='44' fill='{{colour}}'/><image href='{{id}}.png' y='44' width='20' height='20'/>\
                <text x='30' y='80' font-size='30' data-live='' data-fit='30'>{{n}}</text>";
    let project = project(
        &page(63, 88, body),
        "languages = ['de']",
        "id,n,colour,colour_de\na,8,red,blue\nb,8,lime,\n",
    );
    project.png("a.png", &solid(1, 1, RED));
    let (build, mut printing) =
        (|| Build::new(project.dir(), project.scratch("a.pdf")), printing(Paper::Card, false));
    assert_says(&printed(&project, &printing).unwrap_err(), &["b.png"]);
    let draft = print(&build().draft(true), &printing).unwrap();
    assert_says(
        &format!("{}{draft}", draft.report.notes_text()),
        &["placeholder: t/b", "with 1 placeholder"],
    );
    assert_eq!([1, 2].map(|page| at(&drawn(&project, page, 2.0), [30.0, 20.0])), [RED, GREEN]);
    assert!(print(&build().draft(true).strict(true), &printing).is_err());

    printing.language = Some("de".into());
    assert_eq!(print(&build().only("a"), &printing).unwrap().pages, 1);
    let card = drawn(&project, 1, 2.0);
    assert_eq!(at(&card, [30.0, 20.0]), BLUE);
    assert!(card.pixels().filter(|pixel| pixel.0 == [0, 0, 0, 255]).count() > 200, "the number is missing");
    printing.language = Some("fr".into());
    assert_says(&printed(&project, &printing).unwrap_err(), &["`fr`", "`de`"]);
    assert_says(&printed(project.config(RULE), &printing).unwrap_err(), &["`languages = [\"fr\"]`"]);
}

#[test]
fn a_back_of_the_cards_size_is_not_scaled_and_one_on_its_side_is_refused() {
    // A green rim lies just inside the card's edge, and a red one outside.
    for (card, bleed, margin) in [([70, 70], 3, 0), ([70, 70], 3, 3), ([63, 88], 0, 3)] {
        let rect = |inset: u32, colour: &str| {
            let [width, height] = card.map(|side| side + 2 * margin - 2 * inset);
            format!("<rect x='{inset}' y='{inset}' width='{width}' height='{height}' fill='{colour}'/>")
        };
        let back = [rect(0, "red"), rect(margin, "lime"), rect(margin + 2, "blue")].concat();
        let front = page(card[0] + 2 * bleed, card[1] + 2 * bleed, "<rect width='9' height='9'/>");
        let project = project(&front, &format!("bleed = '{bleed}mm'\nback = 'back.svg'"), "id\na");
        project.file("back.svg", page(card[0] + 2 * margin, card[1] + 2 * margin, &back)).build();
        let back = project.picture("t/a#back", 0);
        assert_eq!([1, 5, 10].map(|x| back[(x, 100)].0), [GREEN, GREEN, BLUE], "{card:?}, {bleed}, {margin}");
    }
    let project = project(&page(88, 63, FRONT), "back = 'back.svg'", "id,colour\na,red");
    assert_says(&project.file("back.svg", page(63, 88, "")).faults(), &["back.svg", "turn it by a quarter"]);

    let build = Build::new(project.remove("back.svg").dir(), project.scratch("a.pdf")).draft(true);
    let draft = print(&build, &printing(Paper::Card, true)).unwrap();
    assert_says(&draft.report.notes_text().to_string(), &["placeholder: t/a", "back.svg"]);
    let [red, green, blue, _] = at(&drawn(&project, 2, 2.0), [47.0, 34.5]);
    assert!(red > 200 && green < 130 && blue > 100, "the back is crossed out");
}

#[test]
fn flat_art_stays_exact_when_it_is_enlarged_and_inches_are_no_pixels() {
    let frame = "<svg xmlns='http://www.w3.org/2000/svg' width='5in' height='7in'><image href='a.png' width='130' height='130'/></svg>";
    let project = project(frame, "", "id\na");
    project.png(
        "a.png",
        &RgbaImage::from_fn(32, 32, |x, y| [RED, GREEN, BLUE][(x / 3 + y / 2) as usize % 3].into()),
    );
    let strictly =
        || print(&Build::new(project.dir(), project.scratch("a.pdf")).strict(true), &Printing::default());
    strictly().unwrap();
    let list = text(&project, "pdfimages -list");
    assert!(list.contains(" image ") && !list.contains("jpeg"), "{list}");
    project.file("frame.svg", frame.replace("5in", "480").replace("7in", "672"));
    assert_says(&strictly().map(drop).unwrap_err().to_string(), &["its size is in pixels"]);
}
