//! The deck builder, by script. By cost, the cards begin: bolt, imp, axe, ogre, wyrm, rat1.

use deckle_tests::golden;

use crate::{Play, fixtures};

const PORTRAIT: &str = "--size 540x960";

#[track_caller]
fn play(flags: &str, script: &str) -> image::RgbaImage {
    Play::new(&fixtures::cards(&fixtures::table()).output(), &format!("--scene deck {flags}")).shot(script)
}

const HALF_BUILT: &str = "click card:c/imp; click card:c/bolt; click card:c/bolt; drag card:c/axe deck
                          drag card:c/imp party; click suggest; move 1,1; wait 0.3";

#[test]
fn landscape_looks_as_it_should() {
    golden::check("player/deck-landscape", &play("", HALF_BUILT), golden::GPU);
}

#[test]
fn portrait_looks_as_it_should() {
    golden::check("player/deck-portrait", &play(PORTRAIT, HALF_BUILT), golden::GPU);
}

#[test]
fn the_preview_looks_as_it_should() {
    golden::check("player/deck-preview", &play(PORTRAIT, "click card:c/ogre right; move 1,1"), golden::GPU);
}

#[test]
fn clicks_add_and_remove_within_the_limits_and_the_figures_follow() {
    play(
        "",
        "click card:c/axe; click card:c/imp; click card:c/imp; click card:c/imp
         expect note 'A deck may hold only 2 of this card'; expect limit:c/imp 2/2
         expect count 3/20; expect count:unit 2; expect count:spell 0; expect count:equipment 1
         expect total 4; expect average 1.3; expect curve '[0, 2, 1, 0, 0, 0, 0, 0]'
         expect slot:1 c/imp; expect slot:3 c/axe; click slot:1; expect slot:2 c/axe; expect count 2/20",
    );
}

#[test]
fn drags_carry_cards_between_shelf_deck_and_party() {
    for flags in ["", PORTRAIT] {
        play(
            flags,
            "move card:c/imp; press; move deck; expect carried c/imp; release; expect count 1/20
             drag card:c/axe card:c/bolt; drag slot:1 slot:1; expect count 0/20
             drag card:c/imp deck; drag slot:1 deck; expect count 1/20
             move card:c/axe; press; move deck; key Escape; release; expect count 1/20
             drag slot:1 party; expect member:1 c/imp; expect count 1/20
             drag card:c/axe party; expect note 'Only characters can join the party'
             drag slot:1 shelf; expect count 0/20; drag member:1 shelf; expect party 0",
        );
    }
}

#[test]
fn a_finger_taps_drags_swipes_and_holds() {
    play(
        PORTRAIT,
        "expect shelf 6; tap card:c/imp; swipe card:c/axe deck; expect count 2/20; tap slot:1; expect slot:1 c/axe
         touch start card:c/bolt; wait 0.6; touch end; expect preview c/bolt; tap done; expect count 1/20
         swipe 450,500 330,500; wait 1; expect page '7–12 of 30'; expect cell:1 c/rat2; expect count 1/20",
    );
    play("", "swipe cell:5 cell:1; wait 1; absent card:c/bolt; swipe cell:1 deck; expect count 1/20");
}

#[test]
fn keys_do_all_that_the_pointer_does() {
    play(
        PORTRAIT,
        "key Right; expect cursor c/bolt; key Enter; key Right; key Plus; key P; expect count 2/20; expect member:1 c/imp
         key Delete; expect count 1/20; key Down; key Space; expect preview c/wyrm; key C; key Enter; key Left
         expect preview c/ogre; key Escape; expect scene deck; expect slot:2 c/wyrm
         key Right; key Right; wait 1; expect cursor c/rat5; key End; wait 1; expect cursor c/rat25
         key PageUp; wait 1; expect page '19–24 of 30'
         key /; text spell; key Backspace; key Enter; expect found 1; expect count 2/20; key Escape; expect found 30",
    );
}

#[test]
fn the_wheel_the_buttons_and_the_ruler_scroll_and_a_resize_keeps_the_place() {
    play(
        "",
        "expect page '1–8 of 30'; move shelf; wheel 0 1; wait 0.05; expect shelf 12; wait 1; expect shelf 8
         expect page '5–12 of 30'; click next; expect page '13–20 of 30'; click previous; click next; wait 1
         resize 540x960; expect page '13–18 of 30'; drag ruler next; wait 1; expect page '25–30 of 30'",
    );
}

#[test]
fn search_filters_and_order_choose_the_cards() {
    play(
        "",
        "click search; text GUARD; expect found 2; click clear; click type:spell; expect cell:1 c/bolt; expect found 1
         click type:all; click cost:2; expect found 2; click cost:2; click sort; expect cell:1 c/axe
         click reverse; expect cell:1 c/wyrm
         click filter; click rarity:rare; expect found 1; click reset; click show:craftable; click sort:rarity
         click done; expect cell:1 c/wyrm; expect found 2",
    );
}

#[test]
fn the_preview_explains_keywords_and_crafts() {
    play(
        "",
        "expect new:c/ogre; click owned:c/ogre; expect keyword:Guard 'Is hit first.'; expect keyword:Swift
         click done; absent new:c/ogre
         expect owned:c/wyrm 0; click card:c/wyrm; expect preview c/wyrm; absent keyword:Swift
         click craft; expect graphite 480; expect new:c/wyrm; click add; click scrap
         expect note 'A deck or a party needs this copy'; click remove; click scrap; expect graphite 560
         click 5,5; absent preview; expect count 0/20",
    );
}

#[test]
fn suggestions_are_taken_one_by_one_or_all_at_once() {
    play(
        "",
        "click card:c/bolt; click suggest; expect suggested:20; expect count 1/20; click suggested:2; expect count 2/20
         click fill; expect count 20/20; click card:c/rat3; expect count 20/20; absent suggested:20",
    );
}

#[test]
fn decks_are_named_copied_chosen_and_deleted() {
    play(
        "",
        "click card:c/imp; click name; key ctrl+a; text Pests; key Enter; expect count 1/20
         click decks; click copy:1; click new; expect name 'Deck 1'; expect count 0/20
         key D; wait 1; click delete:1; click delete:1; expect open:3; wait 1; click delete:1; absent open:3
         click open:1; expect name 'Pests 2'; expect slot:1 c/imp",
    );
}

#[test]
fn a_table_with_none_of_the_known_fields_plays() {
    let game = fixtures::cards("id,colour\nsun,gold\nmoon,silver\n");
    Play::new(&game.output(), "--scene deck")
        .run("expect cell:1 c/moon; absent cost:0; click fill; expect count 4/20; expect average –; drag cell:2 party; expect party 1");
}

#[test]
fn the_stress_load_stays_within_a_small_budget_and_is_never_blank() {
    let game = fixtures::cards(&fixtures::table());
    let figures = Play::new(&game.output(), "--scene deck --budget 4 --size 640x400").bench(20);
    assert!(
        figures["gpu_bytes"].as_u64() <= Some(4 << 20) && figures["draw_calls"].as_u64() <= Some(2),
        "{figures}"
    );
    assert!(
        figures["blank"] == 0 && figures["cards"] == 30.0 && figures["uploads"].as_u64() >= Some(30),
        "{figures}"
    );
}

#[test]
fn translations_are_no_further_cards() {
    let project = deckle_tests::Project::new();
    project.file("c.csv", "id,name,name_de,type\nimp,Imp,Kobold,unit\nowl,Owl,Eule,unit");
    project.file("f.svg", deckle_tests::svg::svg(100, 140, "<text y='30'>{{name}}</text>"));
    project.config("[[cards]]\ntable = 'c.csv'\ntemplate = 'f.svg'\nlanguages = ['de']").build();
    for (flags, is_imp_first) in [("", true), ("--language de", false)] {
        let printed = Play::new(&project.output(), &format!("--scene deck {flags}")).run("print");
        assert!(!printed.contains("@de"), "{printed}");
        assert_eq!(crate::place(&printed, "card:c/imp") < crate::place(&printed, "card:c/owl"), is_imp_first);
    }
    assert!(Play::new(&project.output(), "--language fr").fails("", 1).contains("it has `de`"));
}
