//! The manual's settings and `deckle` commands, as they are printed, and its links.

use std::fs;
use std::path::Path;
use std::process::Command;

use deckle_tests::{Project, examples, manual};

const DECKLE: &str = env!("CARGO_BIN_EXE_deckle");

#[test]
fn its_settings_build_without_a_warning_and_its_commands_work() {
    let project = manual::project();
    project.builder().strict(true).run().unwrap();
    for mut words in manual::commands("deckle") {
        // A watch never ends; `watch.rs` has its tests.
        words.retain(|word| word != "--watch");
        let output = Command::new(DECKLE).args(&words).current_dir(project.scratch("")).output().unwrap();
        assert!(output.status.success(), "{words:?}: {}", String::from_utf8_lossy(&output.stderr));
    }
    for made in ["public/atlas/art.json", "paths/maps/crypt/0/cave.svg"] {
        assert!(project.scratch(made).is_file(), "no command made {made}");
    }
}

#[test]
fn the_example_of_each_page_prints_what_the_page_shows() {
    for (page, _) in manual::pages().iter().filter(|page| page.1.contains("```console\n$ deckle ")) {
        let (page, project) = (page.trim_start_matches("docs/"), Project::new());
        let run = |words: &[&str]| {
            let output = Command::new(DECKLE).args(words).current_dir(project.scratch("")).output().unwrap();
            String::from_utf8([output.stderr, output.stdout].concat()).unwrap()
        };
        // What the page says to start from.
        match page {
            "translations.md" | "workflow.md" => examples::files(&project, "cards.md"),
            "print.md" => drop(run(&["init", "my-game"])),
            _ => {}
        }
        examples::follow(&project, page, |words, printed| {
            assert_eq!(words[0], "deckle");
            assert_eq!(examples::steady(&run(&words[1..])), examples::steady(printed), "{page}: {words:?}");
        });
    }
}

#[test]
fn a_sprite_is_stored_as_the_page_on_the_format_shows() {
    let project = Project::new();
    examples::files(&project, "format.md");
    let page = manual::page("format.md");
    let rows = page.split("\n## ").nth(1).unwrap().lines().filter_map(|row| row.strip_prefix("| `"));
    let bytes = rows.flat_map(|row| row.split('`').next().unwrap().split(' '));
    let table = Vec::from_iter(bytes.map(|byte| u8::from_str_radix(byte, 16).unwrap()));
    assert!(project.build().as_bytes().windows(table.len()).any(|part| part == table));
}

#[cfg(unix)]
#[test]
fn its_steps_for_ci_work_on_a_first_run_and_after_a_change() {
    let steps = manual::blocks("yaml").concat();
    let script = format!("deckle() {{ \"$0\" \"$@\"; }}\n{}", steps.split_once("run: |").unwrap().1);
    let project = Project::new();
    for side in [2, 3] {
        project.png("a.png", &deckle_tests::pictures::solid(side, side, crate::RED));
        let run = Command::new("sh").args(["-ec", &script, DECKLE]).current_dir(project.scratch("")).output();
        assert!(run.as_ref().unwrap().status.success(), "{run:?}");
        assert_eq!(fs::read(project.scratch("last.deckle")).unwrap(), project.blob().as_bytes());
        assert_eq!(project.scratch("changes.html").exists(), side == 3);
    }
}

#[test]
fn its_links_lead_to_files_and_headings() {
    let anchor = |line: &str| {
        let title = line.strip_prefix('#')?.trim_start_matches('#').trim().to_lowercase().replace(' ', "-");
        Some(title.replace(|c: char| !c.is_alphanumeric() && !matches!(c, '-' | '_'), ""))
    };
    for (name, text) in manual::pages() {
        let page = Path::new(env!("CARGO_MANIFEST_DIR")).join("..").join(&name);
        let links = text.split("](").skip(1).map(|rest| rest.split(')').next().unwrap());
        for link in links.filter(|link| !link.starts_with("https://")) {
            let (file, heading) = link.split_once('#').unwrap_or((link, ""));
            let file = if file.is_empty() { page.clone() } else { page.with_file_name(file) };
            assert!(file.exists(), "{name} links to {link}");
            let has_heading =
                || fs::read_to_string(&file).unwrap().lines().filter_map(anchor).any(|a| a == heading);
            assert!(heading.is_empty() || has_heading(), "{name} links to {link}");
        }
    }
}
