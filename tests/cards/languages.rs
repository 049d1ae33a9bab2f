//! Translations.

use deckle_runtime::format::Chunk;
use deckle_runtime::{Card, Sprite};
use deckle_tests::Project;
use deckle_tests::svg::{BLUE, RED, assert_says, svg};

use crate::{RULE, card};

const TEXT: &str = "<text y='30'>{{text}}</text>";
const TABLE: &str = "id,text,Text_DE,text_pt_BR\nimp,Fire,Feuer,Fogo\nspy,Hide,,Ocultar\nnil,,,";

fn project(body: &str, table: &str, languages: &str) -> Project {
    let project = crate::project(body, table);
    project.config(&format!("{RULE}languages = [{languages}]"));
    project
}

#[test]
fn a_column_replaces_its_namesake_and_empty_cells_fall_back() {
    let project = project(TEXT, TABLE, "'de', 'pt-BR'");
    let report = project.builder().strict(true).run().unwrap();
    assert_eq!(report.notes_text().to_string(), "hint: t/spy: `text_de` is empty, so `text` stands in\n");
    for (name, text) in
        [("t/imp", "Fire"), ("t/imp@de", "Feuer"), ("t/imp@pt-BR", "Fogo"), ("t/spy@de", "Hide")]
    {
        assert_eq!(project.picture(name, 0), card(TEXT, text), "{name}");
        assert_eq!(project.blob().require::<Card>(name).unwrap().fields[1..], [("text", text)]);
    }
    let report = project.file("t.csv", TABLE.replace("Feuer", "Glut")).rebuild_equals_clean();
    assert_eq!(report.jobs - report.reused, 1);
}

#[test]
fn a_game_picks_a_language_once_and_keeps_the_plain_names() {
    let blob = project(TEXT, TABLE, "'pt-BR', 'de'").build();
    assert_eq!(blob.languages().unwrap(), ["de", "pt-BR"]);
    let german = blob.in_language("de").unwrap();
    assert_eq!(german.require::<Card>("t/imp").unwrap().field("text"), Some("Feuer"));
    assert_eq!(german.id_of::<Sprite>("t/imp").unwrap(), blob.id_of::<Sprite>("t/imp@de").unwrap());
    for (blob, text) in [(&blob, "Fire"), (&german, "Feuer")] {
        let cards: Vec<_> =
            blob.cards().unwrap().iter().map(|card| (card.name, card.field("text").unwrap())).collect();
        assert_eq!(cards, [("t/imp", text), ("t/nil", ""), ("t/spy", "Hide")]);
        assert_eq!(blob.sprites().unwrap().len(), 3);
    }
    assert_says(
        &blob.in_language("fr").unwrap_err().to_string(),
        &["no language `fr`; it has `de`, `pt-BR`"],
    );

    let listing = deckle::tools::inspect(&blob).unwrap();
    assert_eq!((&listing["languages"][0], &listing["cards"][1]["name"]), (&"de".into(), &"t/imp@de".into()));
    let module = deckle::tools::rust_module(&blob).unwrap();
    assert!(module.contains("t/imp") && !module.contains('@'), "{module}");
}

#[test]
fn art_and_frames_are_stored_once() {
    let bytes = |languages| {
        let project =
            project(&format!("<image href='art.png' width='200' height='100'/>{TEXT}"), TABLE, languages);
        let blob = project.png("art.png", &deckle_tests::pictures::noise(200, 100, 1)).build();
        blob.iter::<Chunk>().map(|chunk| chunk.unwrap().len).sum::<u32>()
    };
    let (plain, all) = (bytes(""), bytes("'de', 'pt-BR'"));
    assert!(plain < all && all < plain * 5 / 4, "{plain} and {all}");
}

#[test]
fn what_a_template_goes_by_stays_as_it_was_written() {
    let body = "<style>.unit { fill: red }</style><rect class='{{type}}' width='9' height='9'/>
        <rect data-if='type = unit' x='10' width='9' height='9' fill='blue'/><text y='50'>{{type}}</text>
        <image data-if='seal' href='{{seal}}.svg' x='20' width='9' height='9'/>";
    let project =
        project(body, "id,type,type_de,seal,seal_de\na,unit,Einheit,red,blue\nb,unit,,,blue", "'de'");
    for colour in ["red", "blue"] {
        project.file(
            &format!("{colour}.svg"),
            svg(1, 1, &format!("<rect width='1' height='1' fill='{colour}'/>")),
        );
    }
    assert_eq!(project.build().require::<Card>("t/a@de").unwrap().field("type"), Some("Einheit"));
    let colours = |name| [4, 14, 24].map(|x| project.picture(name, 0)[(x, 4)].0);
    assert_eq!(
        ["t/a", "t/a@de", "t/b@de"].map(colours),
        [[RED, BLUE, RED], [RED, BLUE, BLUE], [RED, BLUE, BLUE]]
    );
}

#[test]
fn faults_name_the_translation() {
    let long = "Donaudampfschifffahrtsgesellschaft";
    let faults = project(TEXT, &format!("id,text,text_de\na,Ship,{long}\nb,{long},"), "'de'").faults();
    assert_says(&faults, &["row 2, column `text_de`: ", "row 3, column `text`: "]);
    assert_eq!(faults.matches("error: ").count(), 2, "{faults}");

    assert_says(&project(TEXT, TABLE, "'fr'").faults(), &["no column in the language `fr`", "`text_fr`"]);
    assert_says(&project(TEXT, TABLE, "'de', 'DE'").faults(), &["twice"]);
    assert_says(&project(TEXT, TABLE, "'../de'").faults(), &["not a language's code"]);
    assert_says(
        &project(TEXT, "id,text,text_de\na,b,c\na@de,d,e", "'de'").faults(),
        &["makes `t/a@de`, and so"],
    );
    let report = project(TEXT, "id,name,text,name_de,txet_de\na,b,c,d,e", "'de'").report();
    assert_says(&report.to_string(), &["warning: t.csv: the column `txet_de`", "did you mean `text_de`?"]);
    for column in ["text de", "text-de", "text (de)"] {
        let report = project(TEXT, &format!("id,name,text,name_de,{column}\na,b,c,d,e"), "'de'").report();
        assert_says(
            &report.to_string(),
            &[&format!("`{column}` translates nothing; did you mean `text_de`?")],
        );
    }
}

#[test]
fn live_text_has_the_languages_value_and_its_glyphs() {
    let body = "<text y='30' data-live=''>{{state}}</text><text y='60'>{{state}}</text>";
    let project = project(body, "id,state,state_pl\na,Ready,Gotów żyć", "'pl'");
    project.builder().only("a").run().unwrap();
    let blob = project.blob().in_language("pl").unwrap();
    let card: Card = blob.require("t/a").unwrap();
    assert_eq!(card.live[0].parts, [("state", "Gotów żyć")]);
    let font: deckle_runtime::Font = blob.require(card.live[0].font).unwrap();
    assert!("żć".chars().all(|wanted| font.glyphs.iter().any(|glyph| glyph.character == wanted)));
    let blank = blob.require::<Sprite>(&card.blank("t/a")).unwrap().name;
    assert!(blank == card.blank("t/a@pl") && blob.is_translation(blank).unwrap());
}
