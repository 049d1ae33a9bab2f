//! The scribble effect on the GPU, against the mask method on the CPU.

use allocation_counter::measure;
use deckle_runtime::Blob;
use deckle_runtime::armature::Pose;
use deckle_runtime::render::{Affine, Bounds, Color, Draw, Paint, Renderer, SpriteId, Vertex};
use deckle_runtime::scribble::{Effect, Moment, Origin, Scribble, Side, Sides, Source};
use deckle_tests::gpu::{Gpu, premultiplied};
use deckle_tests::mask::{MaskedTile, frames, noisy_sheet};
use deckle_tests::pictures::{max_difference, noise, placed, solid};
use deckle_tests::{Project, sample_content};
use image::{RgbaImage, imageops};

use crate::support::*;

const RULE: &str = "[[scribbles]]\nname = 'pencil'\nstrokes = 'strokes.png'\n";

/// The side of the target in the tests of one drawing.
const SIDE: u32 = 128;

/// A tile of ten cells a side, with every level of alpha, and clear margins that are trimmed away.
fn tile(cell: u32) -> RgbaImage {
    let mut art = noise(cell * 10 - 7, cell * 10, 1);
    art.pixels_mut().step_by(3).for_each(|pixel| pixel[3] = pixel[0]);
    placed(&art, cell * 10, cell * 10, [5, 0])
}

/// Draws `art` at each of `moments`, side by side, and cuts the picture up again.
fn strip(renderer: &mut Renderer, scribble: &str, side: u32, moments: &[Moment]) -> Vec<RgbaImage> {
    let (art, scribble) = (renderer.sprite("art").unwrap(), renderer.scribble(scribble).unwrap());
    let picture = shot(renderer, [side * moments.len() as u32, side], |renderer| {
        for (left, &moment) in (0..).step_by(side as usize).zip(moments) {
            renderer.draw_scribbled(art, corner(left as f32, 0.0), scribble, moment);
        }
    });
    (0..moments.len() as u32)
        .map(|at| imageops::crop_imm(&picture, at * side, 0, side, side).to_image())
        .collect()
}

#[test]
fn frames_match_the_mask_method_from_every_origin_and_doorway() {
    let (art, sheet) = (tile(15), noisy_sheet(15, 4, 200));
    let mut floor = placed(&solid(30, 90, RED), 150, 150, [60, 0]);
    imageops::replace(&mut floor, &solid(90, 30, RED), 60, 60);
    let config = format!("{RULE}irregularity = 0.3\nrooms = [{{ files = 'art.png', shape = 'floor.png' }}]");
    let blob = compile(&config, &[("art", art.clone()), ("strokes", sheet.clone()), ("floor", floor)]);
    let (mut renderer, art, strokes) = (Gpu::shared().renderer(&blob), premultiplied(&art), frames(&sheet));

    let doors = [&[Side::North][..], &[Side::East], &[Side::North, Side::East]];
    let doors = doors.map(|sides| ("art", Source::from(Sides::from_iter(sides.iter().copied()))));
    let times = [1, 59, 60, 240, 333, 480, 611, 777, 900, 1040, 1139, 1140, 2500];
    for (name, source) in Origin::ALL.map(|origin| ("pencil", origin.into())).into_iter().chain(doors) {
        let delays = blob.require::<Scribble>(name).unwrap().delays(source).unwrap();
        let mut expected = MaskedTile::new(&art, &strokes, &delays, 60);
        let moments = times.map(|ms| Effect::new(source, 7.0).at(7.0 + f64::from(ms) / 1000.0));
        for (ms, drawn) in times.into_iter().zip(strip(&mut renderer, name, 150, &moments)) {
            expected.advance(ms);
            assert!(max_difference(&drawn, expected.draw()) <= 2, "{source:?} at {ms} ms");
        }
    }
}

#[test]
fn what_is_half_drawn_is_rubbed_out_as_the_mask_method_does_it() {
    let (art, sheet, eraser) = (tile(6), noisy_sheet(6, 4, 200), noisy_sheet(60, 4, 160));
    let files = [("art", art.clone()), ("strokes", sheet.clone()), ("eraser", eraser.clone())];
    let blob = compile(&format!("{RULE}erase = 'eraser.png'"), &files);
    let (art, strokes) = (premultiplied(&art), frames(&sheet));
    let delays = blob.require::<Scribble>("pencil").unwrap().delays(Origin::West).unwrap();
    for stop_ms in [500, 3000] {
        let stop = f64::from(stop_ms) / 1000.0;
        let moments = [0.01, 0.1, 0.25, 0.399, 0.4]
            .map(|time| Effect::new(Origin::West, 0.0).erased_at(stop).at(stop + time));
        let drawn = strip(&mut Gpu::shared().renderer(&blob), "pencil", 60, &moments);
        let mut expected = MaskedTile::new(&art, &strokes, &delays, 60);
        expected.advance(stop_ms);
        for (frame, drawn) in frames(&eraser).iter().zip(&drawn) {
            expected.rub(frame);
            assert!(max_difference(drawn, expected.draw()) <= 2);
        }
        assert_eq!(drawn[4], RgbaImage::new(60, 60));
    }
}

/// A project whose strokes are flat, so that a cell is of one opacity however it is sampled.
fn flat_strokes(keys: &str) -> Project {
    let project = Project::new();
    project.config(&format!("{RULE}{keys}")).png("strokes.png", &solid(32, 8, [0, 0, 0, 102]));
    project
}

/// One way of drawing something, plainly or at a moment of the scribble `pencil`.
struct Drawing<'a> {
    what: &'a str,
    /// From the grid, in cells, to the target.
    grid: Affine,
    /// Its last column and row.
    last: [f32; 2],
    /// Where parts overlap they show through each other, so only blank and solid cells are compared.
    overlaps: bool,
}

impl Drawing<'_> {
    /// Checks that it starts blank and ends as the plain one, and between those is the plain one under
    /// the mask of each cell.
    #[track_caller]
    fn check(&self, blob: &Blob, draw: impl Fn(&mut Renderer, Option<Moment>)) {
        let (mut renderer, what) = (Gpu::shared().renderer(blob), self.what);
        let scribble: Scribble = blob.require("pencil").unwrap();
        let (pace, effect) = (scribble.pace().unwrap(), Effect::new(Origin::NorthEast, 1.0));
        let mut picture = |time: Option<f64>| {
            shot(&mut renderer, [SIDE; 2], |renderer| draw(renderer, time.map(|time| effect.at(time))))
        };
        let plain = picture(None);
        assert_eq!(picture(Some(1.0)), RgbaImage::new(SIDE, SIDE), "{what}");
        assert_eq!(picture(Some(pace.end(effect))), plain, "{what}");

        let (delays, to_grid) = (scribble.delays(effect.source).unwrap(), self.grid.inverse().unwrap());
        let (drawn, mut seen) = (picture(Some(1.55)), [0; 6]);
        for (x, y, pixel) in plain.enumerate_pixels().filter(|(.., pixel)| pixel[3] > 0) {
            let point = to_grid.apply([x, y].map(|n| n as f32 + 0.5));
            let [column, row] = [0, 1].map(|i| {
                let share = (point[i].floor() / self.last[i]).clamp(0.0, 1.0);
                (share * f32::from(scribble.cells[i] - 1)).round() as usize
            });
            let strokes =
                pace.strokes(effect.at(1.55), delays[row * usize::from(scribble.cells[0]) + column]);
            if point.iter().any(|n| (n - n.round()).abs() < 0.01) || self.overlaps && strokes % 5 != 0 {
                continue;
            }
            let mask = if strokes == 5 { 1.0 } else { 1.0 - 0.6_f32.powi(strokes as i32) };
            let close = |i: usize| (f32::from(pixel[i]) * mask - f32::from(drawn[(x, y)][i])).abs() <= 2.0;
            assert!((0..4).all(close), "{what}: {x}, {y} after {strokes} strokes");
            seen[strokes as usize] += 1;
        }
        assert!(seen[0] > 20 && seen[5] > 20, "{what} is not half drawn: {seen:?}");
    }
}

#[test]
fn it_stays_right_under_trim_scale_rotation_flips_tiers_and_streaming() {
    let rules = ["", "trim = false", "tiers = 3\nstream = true", "nine_slice = 20", "[atlas]\npage = 64"];
    let middle = Draw::at([64.0; 2]);
    let draws = [
        middle,
        middle.scale(0.3),
        middle.scale_xy([0.7, 1.4]).rotation(0.6).tint(Color::hex(0x80ff40).with_alpha(0.7)),
        middle.flip(true, false).rotation(-2.0).scale(0.8),
        middle.size([120.0, 60.0]).flip(false, true).rotation(0.2),
    ];
    for rule in rules {
        let project = flat_strokes(&format!("cells = [8, 5]\n[[sprites]]\nfiles = 'art.png'\n{rule}"));
        let blob = project.png("art.png", &placed(&noise(80, 66, 1), 100, 70, [15, 3])).build();
        for draw in draws {
            let [width, height] = draw.size.unwrap_or([100.0, 70.0]);
            let scale = [0, 1].map(|i| if draw.flip[i] { -draw.scale[i] } else { draw.scale[i] });
            let placed =
                Affine::translate(draw.position) * Affine::rotate(draw.rotation) * Affine::scale(scale);
            let grid = placed * Affine::scale([width / 8.0, height / 5.0]) * Affine::translate([-4.0, -2.5]);
            let what = &format!("{rule}, {draw:?}");
            Drawing { what, grid, last: [7.0, 4.0], overlaps: false }.check(&blob, |renderer, moment| {
                let (art, pencil) = (renderer.sprite("art").unwrap(), renderer.scribble("pencil").unwrap());
                renderer.set_clip(Some(Bounds::new([0.0; 2], [128.0, 100.0])));
                match moment {
                    Some(moment) => renderer.draw_scribbled(art, draw, pencil, moment),
                    None => renderer.draw(art, draw),
                }
            });
        }
    }
}

#[test]
fn a_card_is_cut_into_cells_of_the_given_size() {
    let project = flat_strokes("cell_size = 12\n[[cards]]\ntable = 'c.csv'\ntemplate = 'frame.svg'");
    let frame =
        "<svg xmlns='http://www.w3.org/2000/svg' viewBox='0 0 80 112'><circle r='99' fill='{{ink}}'/></svg>";
    let blob = project.file("frame.svg", frame).file("c.csv", "id,ink\nimp,teal\n").build();
    let drawing =
        Drawing { what: "a card", grid: Affine::scale([12.0; 2]), last: [6.0, 9.0], overlaps: false };
    drawing.check(&blob, |renderer, moment| {
        let (card, pencil) = (renderer.sprite("c/imp").unwrap(), renderer.scribble("pencil").unwrap());
        match moment {
            Some(moment) => renderer.draw_scribbled(card, corner(0.0, 0.0), pencil, moment),
            None => renderer.draw(card, corner(0.0, 0.0)),
        }
    });
}

/// Checks `draws` as one picture over `area`, under `matrix`.
fn check_together(blob: &Blob, area: Bounds, matrix: Affine, overlaps: bool, draws: impl Fn(&mut Renderer)) {
    let grid = matrix * Affine::translate(area.min) * Affine::scale(area.size().map(|side| side / 10.0));
    Drawing { what: "a group", grid, last: [9.0; 2], overlaps }.check(blob, |renderer, moment| {
        let pencil = renderer.scribble("pencil").unwrap();
        match moment {
            Some(moment) => renderer.scribbled(pencil, moment, area, matrix, &draws),
            None => draws(renderer),
        }
    });
}

#[test]
fn meshes_and_quads_share_one_grid_which_goes_on_beyond_its_area() {
    let blob = flat_strokes("").png("art.png", &noise(40, 40, 2)).build();
    let matrix = Affine::translate([30.0, 10.0]) * Affine::rotate(0.2);
    check_together(&blob, Bounds::new([0.0; 2], [80.0; 2]), matrix, false, |renderer| {
        let art = renderer.sprite("art").unwrap();
        let corners = [
            ([0.0, 42.0], [0.0; 2]),
            ([80.0, 45.0], [1.0, 0.0]),
            ([70.0, 99.0], [1.0; 2]),
            ([-9.0, 70.0], [0.0, 1.0]),
        ];
        let vertices = corners.map(|(position, uv)| Vertex { position, uv });
        renderer.draw_mesh(art, vertices, &[0u16, 1, 2, 0, 2, 3], matrix, Paint::PLAIN);
        renderer.draw_affine(art, matrix * Affine::translate([50.0, -5.0]), Paint::PLAIN);
    });
}

#[test]
fn a_pose_with_meshes_is_drawn_as_one_figure() {
    let project = flat_strokes("[[poses]]\nname = 'soar'\narmature = 'dragon/body'\nclip = 'fly'\nframe = 4");
    for file in ["dragon_ske.json", "dragon_tex.json", "dragon_tex.png"] {
        project.file(file, std::fs::read(sample_content().join("rigs").join(file)).unwrap());
    }
    let blob = project.build();
    let pose: Pose = blob.require("soar").unwrap();
    let skin = deckle_runtime::armature::Skin::load(&blob, "dragon/body", "default").unwrap();
    let mut meshes = 0;
    pose.posture.draws(&skin, |draw| meshes += u32::from(draw.mesh.is_some())).unwrap();
    assert!(meshes > 0);
    let [left, top, right, bottom] = pose.posture.bounds(&skin).unwrap().unwrap();
    let matrix =
        Affine::scale([127.0 / (right - left), 127.0 / (bottom - top)]) * Affine::translate([-left, -top]);
    check_together(&blob, Bounds { min: [left, top], max: [right, bottom] }, matrix, true, |renderer| {
        let costume = renderer.costume_of(skin.clone()).unwrap();
        renderer.draw_posture(pose.posture, &costume, matrix, Paint::PLAIN).unwrap();
    });
}

#[test]
fn fine_strokes_are_averaged_when_they_are_small_on_screen() {
    let stripes =
        RgbaImage::from_fn(128, 32, |_, y| image::Rgba([0, 0, 0, if y % 4 == 0 { 255 } else { 0 }]));
    let mut renderer = renderer(&format!("{RULE}timing = {{ spread = 0 }}"), &[("strokes", stripes)]);
    let (pencil, moment) = (renderer.scribble("pencil").unwrap(), Effect::new(Origin::North, 0.0).at(0.01));
    let picture = shot(&mut renderer, [30; 2], |renderer| {
        renderer.draw_scribbled(SpriteId::WHITE, corner(0.0, 0.0).scale(30.0), pencil, moment);
    });
    assert!(picture.pixels().all(|pixel| pixel[3].abs_diff(64) <= 1));
}

#[test]
fn scribbles_share_the_draw_call_of_plain_sprites_and_allocate_nothing() {
    let mut renderer = Gpu::shared().renderer(&flat_strokes("").png("art.png", &noise(8, 8, 1)).build());
    let (art, pencil) = (renderer.sprite("art").unwrap(), renderer.scribble("pencil").unwrap());
    let draw = |renderer: &mut Renderer| {
        for (index, &origin) in (0..1000u16).zip(Origin::ALL.iter().cycle()) {
            let moment = Effect::new(origin, f64::from(index) / 2000.0).at(0.6);
            renderer.draw_scribbled(art, corner(8.0, 0.0), pencil, moment);
        }
        renderer.draw(art, corner(0.0, 0.0));
    };
    let picture = shot(&mut renderer, [16, 8], draw);
    assert_eq!(imageops::crop_imm(&picture, 0, 0, 8, 8).to_image(), noise(8, 8, 1));
    let stats =
        frame(&mut renderer, [16, 8], |renderer| assert_eq!(measure(|| draw(renderer)).count_total, 0));
    assert_eq!((stats.draw_calls, stats.quads, stats.uploads), (1, 1001, 0));
}

#[test]
fn a_handle_follows_its_name_when_blobs_change() {
    let mut renderer = Gpu::shared().renderer(&flat_strokes("").build());
    let (pencil, moment) =
        (renderer.scribble("pencil").unwrap(), Effect::new(Origin::NorthWest, 0.0).at(0.01));
    let far_corner = |renderer: &mut Renderer| {
        let draw = corner(0.0, 0.0).scale(20.0);
        shot(renderer, [20; 2], |renderer| renderer.draw_scribbled(SpriteId::WHITE, draw, pencil, moment))
            [(19, 19)][3]
    };
    assert_eq!(far_corner(&mut renderer), 0);
    let first = renderer.blobs().next().unwrap().0;
    let at_once = renderer.add(flat_strokes("timing = { spread = 0 }").build()).unwrap();
    assert_eq!(far_corner(&mut renderer), 102);
    [at_once, first].into_iter().for_each(|blob| renderer.remove(blob).unwrap());
    assert_eq!((far_corner(&mut renderer), renderer.stats().blank), (0, 1));
    assert!(renderer.pace(pencil).is_none() && renderer.scribble("pencil").is_err());
}
