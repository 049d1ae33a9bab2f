//! Which pictures a card depends on, and which it uses up.

use deckle_runtime::Sprite;
use deckle_tests::pictures::solid;
use deckle_tests::svg::svg;

use crate::{RULE, project};

const RED: [u8; 4] = [255, 0, 0, 255];

#[test]
fn a_new_icon_redraws_only_the_cards_that_name_it() {
    let body = r#"<text x="5" y="20" style="inline-size:190">{{text}}</text>"#;
    let project = project(body, "id,text\na,[fire]\nb,[moon]\nc,Plain\n");
    project.config(&format!("{RULE}icons = 'icons'")).png("icons/fire.png", &solid(4, 4, RED)).build();
    let redone = |icon: &str| {
        let report = project.png(icon, &solid(4, 4, RED)).rebuild_equals_clean();
        report.jobs - report.reused
    };
    assert_eq!([redone("icons/water.png"), redone("icons/moon.png")], [0, 1]);
    assert_eq!(project.picture("t/a", 0), project.picture("t/b", 0));
}

#[test]
fn a_cell_that_leaves_the_art_folder_leaves_that_sprite_in_the_blob() {
    let body = r#"<image href="art/{{art}}" width="100" height="100"/>"#;
    let project = project(body, "id,art\na,elf.png\nb,../ui/coin.svg\nc,../ui/coin.svg\n");
    project.file("ui/coin.svg", svg(4, 4, r#"<image href="face.png" width="4" height="4"/>"#));
    let blob = project.png("art/elf.png", &solid(4, 4, RED)).png("ui/face.png", &solid(4, 4, RED)).build();
    let names: Vec<_> = blob.iter::<Sprite>().map(|sprite| sprite.unwrap().name).collect();
    assert_eq!(names, ["t/a", "t/b", "t/c", "ui/coin", "ui/face"]);

    project.png("ui/face.png", &solid(4, 4, [0, 0, 255, 255])).rebuild_equals_clean();
    assert_eq!(project.picture("t/b", 0)[(50, 50)].0, [0, 0, 255, 255]);
}
