//! Handles that follow a reload, picking, and names that are slightly wrong.

use allocation_counter::measure;
use deckle_runtime::render::{Affine, Draw, Paint, Renderer};
use deckle_runtime::{Card, Error, Name};
use deckle_tests::Project;
use deckle_tests::gpu::Gpu;
use deckle_tests::pictures::{noise, solid};
use deckle_tests::svg::{assert_says, svg};

use crate::support::*;

fn reload(renderer: &mut Renderer, project: &Project) {
    let id = renderer.blobs().next().unwrap().0;
    renderer.replace(id, project.build()).unwrap();
}

#[test]
fn a_sequence_follows_a_reload_and_allocates_nothing() {
    let project = Project::new();
    project.png("torch_1.png", &solid(1, 1, RED)).png("torch_2.png", &solid(1, 1, GREEN));
    let mut renderer = Gpu::shared().renderer(&project.config("[[sprites]]\nfiles = 't*'\nfps = 2").build());
    let torch = renderer.sequence("torch").unwrap();
    let colours = |renderer: &mut Renderer| {
        [0.0, 0.6, 1.1].map(|time| {
            shot(renderer, [1, 1], |it| it.draw_sequence(torch, time, corner(0.0, 0.0)))[(0, 0)].0
        })
    };
    assert_eq!(colours(&mut renderer), [RED, GREEN, RED]);

    // The first moves the ids of all frames.
    reload(
        &mut renderer,
        project.png("axe.png", &solid(1, 1, [9; 4])).png("torch_3.png", &solid(1, 1, BLUE)),
    );
    assert_eq!(colours(&mut renderer), [RED, GREEN, BLUE]);
    assert_eq!(renderer.get(torch).unwrap().length(), 1.5);
    let steady = measure(|| {
        renderer.begin([1, 1]);
        assert_eq!(renderer.sequence("torch").unwrap(), torch);
        renderer.draw_sequence(torch, 0.7, corner(0.0, 0.0));
    });
    assert_eq!(steady.count_total, 0);

    reload(
        &mut renderer,
        project.remove("torch_1.png").remove("torch_2.png").remove("torch_3.png").config(""),
    );
    assert_eq!((colours(&mut renderer), renderer.stats().blank), ([[0; 4]; 3], 1));
    assert!(matches!(renderer.get(torch), Err(Error::NotFound { .. })));
}

#[test]
fn a_matrix_and_picking_agree_with_what_is_drawn() {
    let mut renderer = renderer("", &[("a", noise(16, 8, 1)), ("b", solid(16, 8, RED))]);
    let [a, b] = ["a", "b"].map(|name| renderer.sprite(name).unwrap());
    let draw = Draw::at([30.0, 34.0])
        .pivot([0.2, 0.9])
        .size([20.0, 12.0])
        .scale(1.5)
        .flip(true, false)
        .rotation(0.7);
    let matrix = renderer.matrix(a, draw).unwrap();
    let direct = shot(&mut renderer, [64, 64], |renderer| renderer.draw(a, draw));
    let by_matrix = shot(&mut renderer, [64, 64], |renderer| renderer.draw_affine(a, matrix, Paint::PLAIN));
    assert!(deckle_tests::pictures::max_difference(&direct, &by_matrix) <= 1);

    let hard = draw.filter(deckle_runtime::Filter::Nearest);
    let picture = shot(&mut renderer, [64, 64], |renderer| renderer.draw(b, hard));
    let wrong = picture.enumerate_pixels().filter(|&(x, y, pixel)| {
        renderer.hits(b, draw, [x as f32 + 0.5, y as f32 + 0.5]) != (pixel[3] > 127)
    });
    assert!(wrong.count() <= 4 && picture.pixels().filter(|pixel| pixel[3] > 127).count() > 400);
    assert!(!renderer.hits(b, draw.scale(0.0), draw.position));
}

#[test]
fn a_card_and_a_map_follow_a_reload() {
    const IMP: Name<Card> = Name::new("c/imp");
    let project = Project::new();
    let write = |cost: u32, left: u32| {
        let boxed = format!(
            "<rect width='40' height='60'/><rect data-box='health' x='{left}' width='10' height='10'/>"
        );
        project.file("c.csv", format!("id,cost\nimp,{cost}\n")).file("t.svg", svg(40, 60, &boxed));
        project.png("land.png", &solid(8 * cost, 8, GREEN))
    };
    let rules = "[[cards]]\ntable = 'c.csv'\ntemplate = 't.svg'\n[[maps]]\nname = 'm'\nlayers = ['land.png']";
    let mut renderer = Gpu::shared().renderer(&write(1, 0).config(rules).build());
    let (imp, map) = (renderer.card(IMP).unwrap(), renderer.map("m").unwrap());
    let draw = Draw::at([100.0; 2]).rotation(std::f32::consts::FRAC_PI_2);
    for (cost, left, under) in [(1, 0, Some("health")), (2, 20, None)] {
        reload(&mut renderer, write(cost, left));
        let face = renderer.get(imp).unwrap();
        assert_eq!(
            (face.field("Cost"), face.sprite),
            (Some(&*cost.to_string()), renderer.sprite(IMP).unwrap())
        );
        // The top left corner has turned to the top right.
        assert_eq!(face.box_at(renderer.matrix(face.sprite, draw).unwrap(), [125.0, 85.0]), under);
        assert_eq!(renderer.get(map).unwrap().size[0], 8 * cost);
    }
}

#[test]
fn a_figure_follows_a_reload_and_is_picked_where_it_shows() {
    let project = Project::new();
    let mut renderer = Gpu::shared().renderer(&project.sample_rig("hero").build());
    let hero = renderer.figure("hero/body", "default").unwrap();
    let matrix = Affine::translate([64.0, 110.0]) * Affine::scale([0.2; 2]);
    let draw =
        |renderer: &mut Renderer| renderer.draw_figure(hero, "walk", 0.3, matrix, Paint::PLAIN).unwrap();
    let picture = shot(&mut renderer, [128, 128], draw);
    let mut pick = |x: u32, y: u32| {
        renderer.pick_figure(hero, "walk", 0.3, matrix, [x as f32 + 0.5, y as f32 + 0.5]).unwrap()
    };
    let opaque = picture.enumerate_pixels().filter(|pixel| pixel.2[3] == 255);
    let slots: std::collections::HashSet<_> = opaque.map(|(x, y, _)| pick(x, y)).collect();
    assert!(slots.len() > 3 && !slots.contains(&None) && pick(0, 0).is_none(), "{slots:?}");
    let steady = measure(|| {
        renderer.begin([128, 128]);
        draw(&mut renderer);
    });
    assert_eq!(steady.count_total, 0);

    let rig = std::fs::read_to_string(project.dir().join("hero_ske.json")).unwrap();
    reload(&mut renderer, project.file("hero_ske.json", rig.replace("\"walk\"", "\"walks\"")));
    let error = renderer.draw_figure(hero, "walk", 0.3, matrix, Paint::PLAIN).unwrap_err();
    assert_says(&error.to_string(), &["no clip", "did you mean `walks`?"]);
    assert_says(
        &renderer.figure("hero/body", "defualt").unwrap_err().to_string(),
        &["did you mean `default`?"],
    );
    assert_says(
        &renderer.figure("hero/bdy", "default").unwrap_err().to_string(),
        &["did you mean `hero/body`?"],
    );
}

#[test]
fn an_unknown_sprite_suggests_names_from_every_blob() {
    let mut renderer = renderer("", &[("characters/knight", solid(1, 1, RED))]);
    renderer.add(compile("", &[("ui/coin", solid(1, 1, RED))])).unwrap();
    for (wanted, says) in [
        ("characters/kinght", "did you mean `characters/knight`?"),
        ("knight", "did you mean `characters/knight`?"),
        ("ui/Coin.png", "did you mean `ui/coin`?"),
        ("dragon", "`deckle inspect` lists"),
    ] {
        assert_says(&renderer.sprite(wanted).unwrap_err().to_string(), &[says]);
    }
}
