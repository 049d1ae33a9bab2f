//! The manual's Rust. Each example stands here word for word, among what it takes for granted; those for
//! a browser stand in the web game, which `cargo xtask check-web` runs, and a game's recipes in the screen that
//! `recipes.rs` runs.
//!
//! Examples name files from the current folder, so each group of them runs in a process of its own.

use std::error::Error;
use std::process::Command;

use deckle_runtime::armature::Pose;
use deckle_runtime::render::{Affine, Bounds, Camera, Draw, Options, Paint, Renderer};
use deckle_runtime::{Blob, Card};
use deckle_tests::gpu::{CLEAR, Gpu, OPTIONS};
use deckle_tests::{Project, manual, pictures};

type Outcome = Result<(), Box<dyn Error>>;

const SIZE: [u32; 2] = [1280, 720];

#[test]
fn every_example_is_in_this_file() {
    // What is left of code whichever way it is formatted and commented.
    let bare = |code: &str| -> String {
        let lines = code.lines().map(|line| line.split("//").next().unwrap());
        lines.flat_map(str::chars).filter(|&c| !c.is_whitespace() && c != ',').collect()
    };
    let here = bare(concat!(
        include_str!("manual.rs"),
        include_str!("../../runtime/examples/web_game/src/lib.rs"),
        include_str!("../../runtime/examples/skirmish/screen.rs")
    ));
    for example in manual::blocks("rust") {
        assert!(here.contains(&bare(&example)), "this example is not run:\n{example}");
    }
}

#[test]
fn a_blob_arrives_in_parts() -> Outcome {
    let whole = Project::new().png("a.png", &pictures::solid(2, 1, [255; 4])).build();
    let fetch = |range| Ok::<_, String>(deckle_tests::craft::part(&whole, &range));
    let ranges = deckle_runtime::Ranges::default();
    let blob = loop {
        match Blob::from_ranges(&ranges) {
            Err(deckle_runtime::Error::NotYet) => {}
            opened => break opened?,
        }
        for range in ranges.wanted() {
            ranges.answer(range.clone(), fetch(range));
        }
    };
    Ok(blob.verify()?)
}

#[track_caller]
fn run_in(project: &Project, test: &str) {
    let mut command = Command::new(std::env::current_exe().unwrap());
    command.args(["--ignored", "--exact", &format!("manual::{test}")]);
    let output =
        command.current_dir(project.scratch("")).env("OUT_DIR", project.scratch("")).output().unwrap();
    let printed = String::from_utf8_lossy(&output.stdout);
    assert!(output.status.success() && printed.contains("1 passed"), "{printed}");
}

#[test]
fn the_examples_run() {
    run_in(&manual::project(), "a_game");
    let project = Project::new();
    project.png("a.png", &pictures::solid(2, 1, [255; 4]));
    run_in(&project, "the_art_is_as_it_was_reviewed");
}

#[ignore = "`the_examples_run` runs it"]
#[test]
fn the_art_is_as_it_was_reviewed() {
    deckle::Build::new("art", "target/art.deckle").run().unwrap();
    let blob = deckle::runtime::Blob::open("target/art.deckle").unwrap();
    insta::assert_snapshot!(deckle::tools::digest(&blob).unwrap());
}

#[ignore = "`the_examples_run` runs it"]
#[test]
fn a_game() -> Outcome {
    main()?;
    let blob = Blob::open("art.deckle")?;
    first_frame()?;
    let mut renderer = Gpu::shared().renderer(&blob);
    for example in [names, cards, text, translations, armatures, scribbles, materials, maps, marks, reload] {
        renderer.begin(SIZE);
        example(&mut renderer, &blob)?;
        renderer.prepare_sharp()?;
        assert!(renderer.stats().quads > 0 && renderer.stats().is_sharp());
    }
    Ok(())
}

fn main() -> Result<(), Box<dyn std::error::Error>> {
    let blob = std::path::Path::new(&std::env::var("OUT_DIR")?).join("art.deckle");
    deckle::Build::new("art", blob).run()?.tell_cargo();
    Ok(())
}

// The examples borrow what a game would own.
#[allow(clippy::needless_borrow)]
fn first_frame() -> Outcome {
    let Gpu { device, queue, .. } = Gpu::shared();
    let (surface_format, [width, height]) = (OPTIONS.format, SIZE);
    let readme = |mut pass: &mut wgpu::RenderPass| -> Outcome {
        let mut renderer = Renderer::new(&device, &queue, Options::new(surface_format));
        renderer.add(Blob::open("art.deckle")?)?;
        let knight = renderer.sprite("heroes/knight")?;

        renderer.begin([width, height]);
        renderer.draw(knight, Draw::at([640.0, 360.0]));
        renderer.prepare()?;
        renderer.render(&mut pass);
        Ok(())
    };
    let runtime = |mut pass: &mut wgpu::RenderPass| -> Outcome {
        use deckle_runtime::Blob;
        use deckle_runtime::render::{Draw, Options, Renderer};

        let mut renderer = Renderer::new(&device, &queue, Options::new(surface_format));
        renderer.add(Blob::open("art.deckle")?)?;
        let knight = renderer.sprite("heroes/knight")?;

        renderer.begin([width, height]);
        renderer.draw(knight, Draw::at([640.0, 360.0]).rotation(0.2));
        renderer.prepare()?;
        renderer.render(&mut pass);
        Ok(())
    };
    for example in [&readme as &dyn Fn(&mut wgpu::RenderPass) -> Outcome, &runtime] {
        let picture = Gpu::shared().picture(OPTIONS, SIZE, CLEAR, |pass| example(pass).unwrap());
        assert_eq!(picture[(660, 250)].0, [0, 128, 128, 255]);
    }
    Ok(())
}

/// The constant that the example uses, as `deckle names` writes it.
mod sprites {
    pub mod heroes {
        pub const KNIGHT: deckle_runtime::Name<deckle_runtime::Sprite> =
            deckle_runtime::Name::new("heroes/knight");
    }
}

fn names(renderer: &mut Renderer, blob: &Blob) -> Outcome {
    {
        let out = std::path::PathBuf::from(std::env::var("OUT_DIR")?);
        deckle::Build::new("art", out.join("art.deckle")).run()?.tell_cargo();
        let blob = deckle::runtime::Blob::open(out.join("art.deckle"))?;
        std::fs::write(out.join("assets.rs"), deckle::tools::rust_module(&blob)?)?;
    }
    let written = std::fs::read_to_string("assets.rs")?;
    assert!(written.contains("pub mod heroes") && written.contains("pub const KNIGHT:"));

    let knight = renderer.sprite(sprites::heroes::KNIGHT)?;
    let size = blob.asset(sprites::heroes::KNIGHT)?.size;

    assert_eq!(size, [256, 256]);
    renderer.draw(knight, Draw::at([0.0; 2]).pivot([0.0; 2]));
    Ok(())
}

fn translations(renderer: &mut Renderer, blob: &Blob) -> Outcome {
    let early = renderer.sprite("cards/core/imp")?;
    let shot = |renderer: &mut Renderer, sprite| {
        Gpu::shared().shot(renderer, SIZE, CLEAR, |renderer| renderer.draw(sprite, Draw::at([640.0, 360.0])))
    };
    let original = shot(renderer, early);

    renderer.set_language(Some("de"))?;
    let imp = renderer.card("cards/core/imp")?;

    let german = blob.in_language("de")?;
    let card: Card = german.require("cards/core/imp")?;
    assert_eq!(card.field("name"), Some("Glutkobold"));

    let id = renderer.blobs().next().unwrap().0;
    renderer.replace(id, blob.clone())?;
    assert_eq!(renderer.get(imp)?.field("name"), Some("Glutkobold"));
    let variant = renderer.sprite(card.name)?;
    assert!(shot(renderer, early) == shot(renderer, variant) && shot(renderer, early) != original);
    renderer.set_language(None)?;
    assert!(shot(renderer, early) == original);
    renderer.begin(SIZE);
    renderer.draw(early, Draw::at([0.0; 2]));
    Ok(())
}

fn cards(renderer: &mut Renderer, blob: &Blob) -> Outcome {
    let card: Card = blob.require("cards/core/imp")?;
    let cost = card.field("cost");
    let health = card.rect("health");

    assert_eq!((cost, health), (Some("2"), Some([420.0, 635.0, 60.0, 50.0])));
    let picture = renderer.sprite(card.name)?;
    renderer.draw(picture, Draw::at([0.0; 2]));
    let (pointer, seconds) = ([775.0, 700.0], 0.3);

    let imp = renderer.card("cards/core/imp")?;

    let (face, draw) = (renderer.get(imp)?, Draw::at([640.0, 360.0]).rotation(0.2));
    let hovered = renderer.hits(face.sprite, draw, pointer);
    let part = renderer.matrix(face.sprite, draw).and_then(|matrix| face.box_at(matrix, pointer));

    assert_eq!((hovered, part), (true, Some("health")));

    let walk = renderer.sequence("sheets/slime/walk")?;
    renderer.draw_sequence(walk, seconds, Draw::at([640.0, 360.0]));

    assert_eq!(renderer.get(walk)?.at(seconds), Some(renderer.sprite("sheets/slime/3")?));
    Ok(())
}

fn armatures(renderer: &mut Renderer, blob: &Blob) -> Outcome {
    let seconds = 0.3;

    let hero = renderer.figure("rigs/hero/body", "default")?;

    let matrix = Affine::translate([640.0, 500.0]);
    renderer.draw_figure(hero, "walk", seconds, matrix, Paint::PLAIN)?;

    use deckle_runtime::armature::{Frame, Pose};

    let rig = renderer.rig("rigs/hero/body")?;
    let costume = renderer.costume("rigs/hero/body", "goblin")?;
    let mut frame = Frame::default();

    let pose: Pose = blob.require("hero/strike")?;
    renderer.draw_posture(pose.posture, &costume, matrix, Paint::PLAIN)?;

    frame.set(&rig, costume.skin(), rig.clip("walk")?.at(seconds))?;
    renderer.draw_posture(frame.posture(), &costume, matrix, Paint::PLAIN)?;
    Ok(())
}

fn text(renderer: &mut Renderer, _: &Blob) -> Outcome {
    use deckle_runtime::render::{Align, Color, Live};
    let (health, points) = (1, 25);

    let imp = renderer.card("cards/core/imp")?;

    let hurt = Live::new("health", &health).color(Color::hex(0xffd040));
    renderer.draw_card(imp, Draw::at([640.0, 360.0]).rotation(0.2), &[hurt]);

    let numbers = renderer.font("numbers")?;

    let score = Draw::at([1260.0, 20.0]).tint(Color::hex(0xffd040));
    renderer.draw_text(numbers.align(Align::Right), format_args!("×{points}"), score);
    let [width, height] = renderer.measure_text(numbers.wrap(200.0), "100 200 300");

    assert!(width < 200.0 && height > 100.0);
    assert!(renderer.get(imp)?.live().eq([("health", "3")]));
    Ok(())
}

fn scribbles(renderer: &mut Renderer, blob: &Blob) -> Outcome {
    let (position, now) = ([300.0; 2], 5.0);

    use deckle_runtime::scribble::{Effect, Origin};

    let knight = renderer.sprite("heroes/knight")?;
    let pencil = renderer.scribble("pencil")?;
    let effect = Effect::new(Origin::NorthWest, now);

    renderer.draw_scribbled(knight, Draw::at(position), pencil, effect.at(now));
    let done = renderer.pace(pencil).is_some_and(|pace| now >= pace.end(effect));

    assert!(!done);
    let (costume, pose) =
        (renderer.costume("rigs/hero/body", "goblin")?, blob.require::<Pose>("hero/strike")?);
    let (matrix, now) = (Affine::translate([640.0, 500.0]), now + 0.5);

    let [left, top, right, bottom] = pose.posture.bounds(costume.skin())?.unwrap_or_default();
    let area = Bounds { min: [left, top], max: [right, bottom] };
    renderer.scribbled(pencil, effect.at(now), area, matrix, |renderer| {
        renderer.draw_posture(pose.posture, &costume, matrix, Paint::PLAIN)
    })?;
    Ok(())
}

fn materials(renderer: &mut Renderer, blob: &Blob) -> Outcome {
    let (camera, pointer) = (Camera::new([320.0, 240.0], 1.0), [100.0; 2]);

    let mut level = renderer.level("terrain/glade")?;
    renderer.set_camera(camera);
    renderer.draw_terrain(&mut level)?;

    use deckle_runtime::material::Material;
    use deckle_runtime::paint::{Brush, Canvas, Mode, Surface};

    let material: Material = blob.require("terrain/glade/water")?;
    let surface = Surface::of(&material)?;
    let wet = surface.contains([400.0, 170.0]);
    let islands = surface.outlines().iter().filter(|outline| outline.hole).count();

    let mut canvas = Canvas::new(surface);
    let coating = renderer.coating(&material)?;

    canvas.stroke_to(pointer, Brush { radius: 40.0, mode: Mode::Paint });
    canvas.end_stroke();
    renderer.draw_canvas(&canvas, &coating);

    assert_eq!((wet, islands), (true, 0));
    Ok(())
}

fn maps(renderer: &mut Renderer, blob: &Blob) -> Outcome {
    let (knight, [width, height]) = (renderer.sprite("heroes/knight")?, SIZE.map(|side| side as f32));
    let (step, seconds, pointer) = ([1.0, 0.0], 0.0, [640.0, 400.0]);

    use deckle_runtime::map::{Map, Mode, View};

    let map: Map = blob.require("world")?;
    let mut hero = map.start;

    hero = map.walk(hero, step);
    let view = View::new(&map, Mode::Smooth, [0.0, 0.0, width, height], hero);
    renderer.draw_map_with(&view, seconds, &[hero], |renderer, _, spot| {
        renderer.draw(knight, Draw::at(spot.position).scale(spot.scale));
        Ok(())
    })?;
    let picked = view.to_map(pointer);

    assert_eq!(hero[0], map.start[0] + 1.0);
    assert!(picked.is_some_and(|[_, y]| y > hero[1]));
    Ok(())
}

#[allow(clippy::needless_borrow)]
fn marks(renderer: &mut Renderer, _: &Blob) -> Outcome {
    let knight = renderer.sprite("heroes/knight")?;
    let user_interface = |_: &mut wgpu::RenderPass| {};
    let mut example = |mut pass: &mut wgpu::RenderPass| -> Outcome {
        let under = renderer.mark();
        renderer.draw(knight, Draw::at([640.0, 360.0]));
        renderer.prepare()?;
        renderer.render_range(&mut pass, ..under);
        user_interface(&mut pass);
        renderer.render_range(&mut pass, under..);
        Ok(())
    };
    assert_eq!(
        Gpu::shared().picture(OPTIONS, SIZE, CLEAR, |pass| example(pass).unwrap())[(640, 300)][3],
        255
    );
    Ok(())
}

fn reload(renderer: &mut Renderer, _: &Blob) -> Outcome {
    let (mut file, blob) = deckle_runtime::LiveFile::open("art.deckle")?;
    let id = renderer.add(blob)?;

    if let Some(Ok(blob)) = file.poll() {
        renderer.replace(id, blob)?;
    }

    let knight = renderer.sprite("heroes/knight")?;
    renderer.draw(knight, Draw::at([640.0, 360.0]));
    Ok(())
}
