//! No link puts a file from outside the content folder into a blob, unless the settings name its folder.

use std::net::TcpListener;

use deckle_tests::Project;
use deckle_tests::pictures::solid;
use deckle_tests::svg::{HAND_FONT, RED, svg};
use serde_json::json;

use crate::{accepts, build, refuses};

const ALLOW: &str = "linked_folders = ['../private']\n";

/// Each kind of link, as files in which `AT` stands for the folder that it leads to.
fn cases() -> Vec<Vec<(&'static str, String)>> {
    let art = |body: &str| vec![("a.svg", svg(8, 8, body))];
    let rule = |text: &str| {
        let inside = [
            ("t.csv", "id,art\na,AT/a.png".into()),
            ("plain.svg", svg(8, 8, "<rect width='8' height='8'/>")),
        ];
        [vec![("deckle.toml", text.to_owned())], inside.into()].concat()
    };
    let cards = |table, template| rule(&format!("[[cards]]\ntable = '{table}'\ntemplate = '{template}'"));
    let map = |key: &str| rule(&format!("[[maps]]\nname = 'w'\nlayers = 'plain.svg'\n{key}"));
    let atlas = json!({"imagePath": "AT/a.png", "SubTexture": [{"name": "dot", "width": 2, "height": 2}]});
    vec![
        art("<image href='AT/a.png'/>"),
        art("<image xlink:href='AT/a.svg'/>"),
        art(
            "<filter id='f'><feImage href='AT/a.png'/></filter><rect width='8' height='8' filter='url(#f)'/>",
        ),
        art("<image href='data:image/svg+xml,%3Csvg%3E%3Cimage href=\"AT/a.png\"/%3E%3C/svg%3E'/>"),
        art("<use href='AT/a.svg#a'/>"),
        art("<rect width='8' height='8' fill='url(AT/a.svg#a)'/>"),
        art("<style>rect { clip-path: url(AT/a.svg#a) }</style><rect width='8' height='8'/>"),
        art("<style>@import url('AT/a.css');</style>"),
        vec![("a.svg", format!("<?xml-stylesheet href='AT/a.css'?>{}", svg(8, 8, "")))],
        [cards("t.csv", "f.svg"), vec![("f.svg", svg(8, 8, "<image href='{{art}}'/>"))]].concat(),
        cards("AT/a.csv", "plain.svg"),
        cards("t.csv", "AT/a.svg"),
        vec![
            ("r_ske.json", json!({"armature": [{"name": "a"}]}).to_string()),
            ("r_tex.json", atlas.to_string()),
        ],
        rule("[[materials]]\nfiles = 'plain.svg'\nfill = 'AT/a.png'"),
        rule("[[materials]]\nfiles = 'plain.svg'\nborder = 'AT/a.png'"),
        rule("[[scribbles]]\nname = 's'\nstrokes = 'AT/a.png'"),
        rule("[[scribbles]]\nname = 's'\nrooms = [{ files = 'plain.svg', shape = 'AT/a.png' }]"),
        rule("[[maps]]\nname = 'w'\nlayers = 'AT/a.png'"),
        map("mist = 'AT/a.png'"),
        map("collision = 'AT/a.png'"),
        map("start = 'AT/a.svg#a'"),
    ]
}

/// A project of these `files`, with `AT` replaced, beside a folder `private`.
fn project(files: &[(&str, String)], first_line: &str, at: impl Fn(&Project) -> String) -> Project {
    let project = Project::new();
    project.config(first_line).png("../private/a.png", &solid(8, 2, [255; 4]));
    project.file("../private/a.svg", svg(8, 8, "<rect id='a' width='4' height='4'/>"));
    project.file("../private/a.css", "rect { fill: red }").file("../private/a.csv", "id\na");
    for (path, text) in files {
        let start = if *path == "deckle.toml" { first_line } else { "" };
        project.file(path, start.to_owned() + &text.replace("AT/", &(at(&project) + "/")));
    }
    project
}

fn absolute(project: &Project) -> String {
    project
        .scratch("private")
        .canonicalize()
        .unwrap()
        .display()
        .to_string()
        .replace(r"\\?\", "")
        .replace('\\', "/")
}

#[test]
fn a_link_leaves_the_folder_only_for_one_that_the_settings_name() {
    let ways: [fn(&Project) -> String; 4] = [
        |_| "../private".into(),
        |_| "sub/%2e%2e/%2e%2e/private".into(),
        absolute,
        |project| format!("file://{}", absolute(project)),
    ];
    for files in cases() {
        println!("{files:?}");
        for way in ways {
            refuses(&project(&files, "", way), &["which is not in the content folder", "linked_folders"]);
        }
        accepts(&project(&files, ALLOW, ways[0]));
    }
}

#[cfg(unix)]
#[test]
fn so_does_a_symbolic_link_to_a_file_or_a_folder() {
    for (target, link) in
        [("../private", "more"), ("../private/a.png", "b.png"), ("../private/a.ttf", "b.ttf")]
    {
        let project = project(&[], "", absolute);
        project.file("../private/a.ttf", HAND_FONT);
        std::os::unix::fs::symlink(target, project.dir().join(link)).unwrap();
        refuses(&project, &[&format!("{link}: is a symbolic link that leads out of the content folder")]);
        accepts(project.remove("../private/a.svg").config(ALLOW));

        project.file("../secret/a.txt", "");
        std::os::unix::fs::symlink("../secret", project.scratch("private/further")).unwrap();
        refuses(&project, &["../private/further: is a symbolic link that leads out"]);
    }
}

#[test]
fn nothing_is_fetched() {
    let server = TcpListener::bind("127.0.0.1:0").unwrap();
    let address = server.local_addr().unwrap();
    for files in cases() {
        println!("{files:?}");
        for start in ["http://", "//"] {
            refuses(
                &project(&files, "", |_| format!("{start}{address}")),
                &["nothing is fetched from a network"],
            );
        }
    }
    server.set_nonblocking(true).unwrap();
    assert_eq!(server.accept().unwrap_err().kind(), std::io::ErrorKind::WouldBlock);
}

#[test]
fn patterns_entities_and_hidden_files_reach_nothing() {
    let refused = |path, text: &str, part| refuses(&project(&[(path, text.into())], "", absolute), &[part]);
    refused("deckle.toml", "[[sprites]]\nfiles = '../private/*.png'", "matches no file");
    refused("deckle.toml", "[[maps]]\nname = 'w'\nlayers = 'AT/*.png'", "matches no file");
    let entity = "<!DOCTYPE svg [<!ENTITY e SYSTEM 'AT/a.css'>]>".to_owned() + &svg(8, 8, "<text>&e;</text>");
    refused("a.svg", &entity, "unknown entity");

    let hidden = project(&[("a.svg", svg(8, 8, "<image href='.secret/a.png'/>"))], "", absolute);
    refuses(hidden.png(".secret/a.png", &solid(1, 1, RED)), &["hidden files"]);
}

#[test]
fn fonts_and_the_textures_of_a_dungeondraft_map_are_not_followed() {
    let face = "<style>@font-face { font-family: 'Deckle Hand'; src: url(AT/a.ttf) }</style>";
    let text = svg(64, 32, &format!("{face}<text y='20' font-family='Deckle Hand'>Hi</text>"));
    let painted = json!({"bitmap": "PoolByteArray( 0, 16, 0, 0 )", "texture": "AT/a.png"});
    let map = json!({"world": {"width": 1, "height": 1, "levels": {"0": {"materials": {"0": [painted]}}}}});
    let project =
        project(&[("a.svg", text), ("m.dungeondraft_map", map.to_string())], "", |_| "../private".into());
    let (code, messages) = build(project.file("../private/a.ttf", HAND_FONT));
    assert!(code == Some(0) && messages.contains("`Deckle Hand` is not in the content folder"), "{messages}");

    let with_them = std::fs::read(project.output()).unwrap();
    std::fs::remove_dir_all(project.scratch("private")).unwrap();
    std::fs::remove_file(project.output()).unwrap();
    accepts(&project);
    assert!(with_them == std::fs::read(project.output()).unwrap());
}
