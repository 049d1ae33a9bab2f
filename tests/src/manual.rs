//! The manual's examples, and a content folder that has every file that they name.

use std::fs;
use std::path::Path;

use crate::pictures::solid;
use crate::svg::{BLUE, GREEN, RED, svg};
use crate::{Project, examples, miniature, sample_content};

/// The name and the text of the README and of each page under `docs/`.
pub fn pages() -> Vec<(String, String)> {
    let root = Path::new(env!("CARGO_MANIFEST_DIR")).join("..");
    let entries = fs::read_dir(root.join("docs")).unwrap().map(|entry| entry.unwrap().file_name());
    let mut names: Vec<_> = entries.map(|name| format!("docs/{}", name.display())).collect();
    names.retain(|name| name.ends_with(".md"));
    names.push("README.md".into());
    names.sort();
    let page = |name: String| {
        let text = fs::read_to_string(root.join(&name)).unwrap().replace('\r', "");
        (name, text)
    };
    names.into_iter().map(page).collect()
}

/// The text of one page under `docs/`.
pub fn page(name: &str) -> String {
    pages().into_iter().find(|page| page.0.strip_prefix("docs/") == Some(name)).unwrap().1
}

/// The page that has a project of its own, from `deckle init`.
const FIRST_GAME: &str = "docs/card-game.md";

/// The text of all the other pages, in the order of their names.
fn reference() -> String {
    pages().into_iter().filter(|page| page.0 != FIRST_GAME).map(|page| page.1).collect()
}

/// Each of their fenced blocks in a `language`, less those with a title, which belong to [`examples`].
pub fn blocks(language: &str) -> Vec<String> {
    blocks_of(&reference(), language)
}

pub fn blocks_of(text: &str, language: &str) -> Vec<String> {
    let fence = format!("```{language}\n");
    let blocks: Vec<_> =
        text.split(&fence).skip(1).map(|rest| rest.split("```").next().unwrap().to_owned()).collect();
    assert!(!blocks.is_empty(), "the manual has no {language}");
    blocks
}

/// The arguments of each of their indented lines that runs `program`.
pub fn commands(program: &str) -> Vec<Vec<String>> {
    commands_of(&reference(), program)
}

pub fn commands_of(text: &str, program: &str) -> Vec<Vec<String>> {
    let start = format!("    {program} ");
    let lines = text.lines().filter_map(|line| line.strip_prefix(&start));
    let words = |line: &str| {
        let words = line.split(" #").next().unwrap().split_whitespace();
        words.map(|word| word.trim_matches('"').into()).collect()
    };
    let commands: Vec<_> = lines.map(words).collect();
    assert!(!commands.is_empty(), "the manual never runs {program}");
    commands
}

/// A project whose `deckle.toml` is all the settings in the manual's reference, with the art of those examples
/// that other pages go on from.
pub fn project() -> Project {
    let project = Project::new();
    let mut settings = blocks("toml");
    examples::files(&project, "cards.md");
    for page in ["translations.md", "sheets.md", "maps.md", "materials.md"] {
        examples::files(&project, page);
        settings.push(fs::read_to_string(project.dir().join("deckle.toml")).unwrap());
    }
    // Keys of no table must come first.
    settings.sort_by_key(|block| block.starts_with('['));
    project.config(&settings.join("\n"));
    fs::create_dir(project.scratch("shared-art")).unwrap();

    let [pose, text] = <[String; 2]>::try_from(blocks("xml")).unwrap();
    let template = fs::read_to_string(project.dir().join("cards/frame.svg")).unwrap();
    let pose = pose.replace("{{pose}}", "hero/strike").replace("{{skin}}", "goblin");
    project.file("cards/frame.svg", template.replace("</svg>", &(pose + "</svg>")));
    project.file("cards/caption.svg", svg(256, 64, &text));

    let square = svg(32, 32, "<rect x='4' y='4' width='24' height='24' fill='currentColor'/>");
    let tinted = square.replace("currentColor", "teal");
    project.file("sky.svg", &tinted).file("icons/star.svg", square);
    for path in ["heroes/knight", "heroes/imp/walk_1", "heroes/imp/walk_2"] {
        project.file(&format!("{path}.svg"), &tinted);
    }
    let ids = ["club_1", "heart_1", "heart_image", "back"];
    project.file(
        "deck.svgz",
        svg(9, 9, &ids.map(|id| format!("<rect id='{id}' width='1' height='9'/>")).concat()),
    );

    add_recipes(&project);
    add_rigs(&project);

    for path in ["dungeon/rooms/hall", "dungeon/rooms/vault", "dungeon/vault_floor"] {
        project.png(&format!("{path}.png"), &solid(32, 32, BLUE));
    }
    for path in ["grass", "grass_edge", "ooze"] {
        project.png(&format!("textures/{path}.png"), &solid(16, 16, GREEN));
    }
    project.file(
        "maps/crypt.dungeondraft_map",
        fs::read(miniature().join("ground/crypt.dungeondraft_map")).unwrap(),
    );

    for path in ["sea", "land", "surf_1", "surf_2", "walls"] {
        project.file(
            &format!("world/{path}.svg"),
            svg(512, 512, "<rect width='512' height='200' fill='teal'/>"),
        );
    }
    project.file("world/places.svg", svg(512, 512, "<g id='firs'><circle cx='300' cy='300' r='4'/></g>"));
    project.png("world/cave.png", &solid(16, 16, RED)).png("world/fir.png", &solid(8, 16, GREEN));
    project
}

/// The files of `docs/recipes.md`, in the folder `recipes`.
pub fn add_recipes(project: &Project) {
    let page = page("recipes.md");
    let [frame, mana, art, words, footer, user] = <[String; 6]>::try_from(blocks_of(&page, "svg")).unwrap();
    let item = frame.replace("<!-- Paste the recipes here. -->", &[mana, art, words, user].concat());
    project.file("recipes/spell.svg", item.replace("#b5562f", "#3f6fa8")).file("recipes/item.svg", item);
    project.file("recipes/parts.svg", footer).file("recipes/set.csv", blocks_of(&page, "csv").concat());
    let fire = "<circle cx='50' cy='50' r='50' fill='#e8632b'/><path d='M52 14c2 20 22 28 22 48a24 24 0 0 1-48 0c0-10 6-16 10-22 2 6 4 8 7 9 0-14 2-26 9-35z' fill='#ffe9a8'/>";
    project.file("recipes/icons/fire.svg", svg(100, 100, fire));
    for id in ["lantern", "lightning", "fireball"] {
        let art = fs::read(sample_content().join(format!("cards/art/{id}.svg"))).unwrap();
        project.file(&format!("recipes/art/{id}.svg"), art);
    }
}

/// The sample game's hero with one part of a skin, and three rigs of one slot.
fn add_rigs(project: &Project) {
    examples::files(project, "armatures.md");
    let head = "rigs/hero/goblin/head.svg";
    project.file(head, fs::read(sample_content().join(head)).unwrap());
    for (file, armature) in [("mecha", "mecha"), ("paint", "desert"), ("guns", "heavy")] {
        let skeleton = format!(
            r#"{{"version": "5.5", "name": "{file}", "armature": [{{"name": "{armature}", "bone": [{{"name": "root"}}],
                "slot": [{{"name": "weapon_l", "parent": "root"}}, {{"name": "hull", "parent": "root"}}],
                "skin": [{{"slot": [{{"name": "hull", "display": [{{"name": "plate"}}]}}]}}]}}]}}"#
        );
        let atlas = format!(
            r#"{{"name": "{file}", "imagePath": "{file}_tex.png",
                "SubTexture": [{{"name": "plate", "x": 0, "y": 0, "width": 4, "height": 4}}]}}"#
        );
        project
            .file(&format!("rigs/{file}_ske.json"), skeleton)
            .file(&format!("rigs/{file}_tex.json"), atlas);
        project.png(&format!("rigs/{file}_tex.png"), &solid(4, 4, RED));
    }
}
