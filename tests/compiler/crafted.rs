//! The tools, on blobs that hold names which no compiler would have made.

use std::fs;

use deckle::tools::{self, Format};
use deckle_runtime::Blob;
use deckle_runtime::material::Material;
use deckle_tests::Project;
use deckle_tests::craft::Craft;
use deckle_tests::pictures::{noise, solid};
use serde_json::Value;

use crate::assert_says;
use crate::faults::files;

const ALL: &[&str] = &[];

fn built() -> (Project, Blob) {
    let project = Project::new();
    project
        .png("a.png", &noise(2, 2, 1))
        .png("b.png", &noise(2, 2, 2))
        .png("mask.png", &solid(2, 2, [255; 4]));
    project.config("[[materials]]\nfiles = 'mask.png'\nfill = 'a.png'");
    let blob = project.build();
    (project, blob)
}

#[test]
fn a_name_that_leads_out_of_the_target_is_refused_before_anything_is_written() {
    let (project, blob) = built();
    let (before, out) = (files(&project.scratch("")), project.scratch("out"));
    let absolute = project.scratch("absolute").display().to_string();
    for name in ["../up", "a/../../up", &absolute, "a//b", "./a", "a\0b", &"n".repeat(300)] {
        let sprites = Craft::renamed(&blob, &["fine", name]);
        assert_says(&tools::extract(&sprites, ALL, &out, 0).unwrap_err().to_string(), &["is not written"]);
        let materials = Craft::edited(&blob, |material: &mut Material<'_>| material.name = name);
        assert_says(&tools::trace(&materials, ALL, &out, true).unwrap_err().to_string(), &["is not written"]);
    }
    assert!(files(&project.scratch("")) == before && !out.exists());
}

#[test]
fn a_name_that_only_windows_minds_is_refused_there_and_a_plain_file_elsewhere() {
    let (project, blob) = built();
    let out = project.scratch("out");
    for name in [r"..\up", r"C:\up", "C:up", "aux", "a:stream"] {
        let written = tools::extract(&Craft::renamed(&blob, &[name]), &[name], &out, 0).is_ok();
        assert_eq!(written, !cfg!(windows), "{name}");
        assert!(!written || files(&out).contains_key(&out.join(format!("{name}.png"))), "{name}");
    }
}

#[test]
fn two_sprites_never_share_a_file() {
    let (project, blob) = built();
    let out = project.scratch("out");
    let extract = |names| tools::extract(&Craft::renamed(&blob, names), ALL, &out, 0);
    assert_says(&extract(&["x", "x"]).unwrap_err().to_string(), &["would be one file"]);
    // The right outcome depends on whether the disk tells letter cases apart.
    match extract(&["x", "X"]) {
        Ok(count) => assert_eq!(files(&out).len(), count),
        Err(error) => assert_says(&error.to_string(), &["would be one file"]),
    }
}

#[cfg(unix)]
#[test]
fn links_in_the_target_are_not_followed() {
    use std::os::unix::fs::symlink;
    let (project, blob) = built();
    let (art, out) = (project.dir(), project.scratch("out"));
    let before = files(&art);
    fs::create_dir(&out).unwrap();
    for (link, target) in
        [("folder", ""), ("x.png", "a.png"), ("mask.svg", "a.png"), ("atlas.png", "new.png")]
    {
        symlink(art.join(target), out.join(link)).unwrap();
    }
    fs::hard_link(art.join("mask.png"), out.join("y.png")).unwrap();

    let extract = |names| tools::extract(&Craft::renamed(&blob, names), ALL, &out, 0);
    assert_says(&extract(&["folder/a"]).unwrap_err().to_string(), &["folder: is a symbolic link"]);
    assert_says(&extract(&["y"]).unwrap_err().to_string(), &["y.png: is there already"]);
    assert_says(&extract(&["x"]).unwrap_err().to_string(), &["x.png: is there already"]);
    tools::extract(
        &Craft::renamed(&blob, &["x"]),
        &["x"],
        tools::Target { dir: &out, force: true, sources: None },
        0,
    )
    .unwrap();
    tools::trace(&blob, ALL, &out, true).unwrap();
    let export = tools::export(&blob, &out, "atlas", Format::Pixi);
    assert_says(&export.unwrap_err().to_string(), &["atlas.png: is there already"]);
    assert!(files(&art) == before && !out.join("x.png").is_symlink());
}

#[test]
fn an_export_removes_only_pages_whatever_the_last_one_claims() {
    let (project, blob) = built();
    let out = project.scratch("out");
    fs::create_dir(&out).unwrap();
    let claimed = ["../art/a.png", "mine.png", "atlas.psd"];
    claimed.iter().for_each(|file| fs::write(out.join(file), "mine").unwrap());
    let textures = claimed.map(|image| serde_json::json!({"image": image}));
    let last = serde_json::json!({"meta": {"app": "Deckle", "atlas": "atlas"}, "textures": textures});
    fs::write(out.join("atlas.json"), last.to_string()).unwrap();
    tools::export(&blob, &out, "atlas", Format::Phaser).unwrap();
    assert!(claimed.iter().all(|file| out.join(file).exists()));
}

#[test]
fn names_stay_text_in_json_html_and_rust() {
    let (project, blob) = built();
    let name = "../\"); }\n*/ <img src=x onerror='a'></script>\\\u{202e}";
    let (crafted, out) = (Craft::renamed(&blob, &[name, &"deep/".repeat(100_000)]), project.scratch("out"));

    tools::export(&crafted, &out, "atlas", Format::Pixi).unwrap();
    let page: Value = serde_json::from_slice(&fs::read(out.join("atlas.json")).unwrap()).unwrap();
    assert!(page["frames"][name].is_object());
    assert_eq!(tools::inspect(&crafted).unwrap()["sprites"][0]["name"], name);

    let html = tools::diff(&blob, &crafted).unwrap().to_html().unwrap();
    assert!(html.contains("&lt;img src=x") && !html.contains("<img src=x") && !html.contains("</script"));

    let rust = tools::rust_module(&crafted).unwrap();
    assert_says(&rust, &[r#"::new("../\"); }\n*/ <img src=x onerror='a'></script>\\\u{202e}");"#]);
    let words = rust.lines().filter_map(|line| line.trim().strip_prefix("pub ")?.split([' ', ':']).nth(1));
    assert!(words.flat_map(str::chars).all(|letter| letter.is_alphanumeric() || letter == '_'));
}
