//! Painted materials, as they are drawn.

use deckle_runtime::paint::{Brush, Canvas, Mode, Surface};
use deckle_runtime::render::{Affine, Camera, Renderer};
use deckle_tests::gpu::{CLEAR, Gpu};
use deckle_tests::pictures::{noise, solid};
use deckle_tests::{Project, golden};
use image::RgbaImage;

use crate::support::*;

/// The material `t/a`: a full mask of `side` samples, under a rule with these `keys`.
fn square(side: u32, keys: &str) -> Project {
    let project = Project::new();
    project
        .png("t/a.png", &solid(side, side, [255; 4]))
        .config(&format!("[[materials]]\nfiles = 't/*'\n{keys}"));
    project
}

fn level(renderer: &mut Renderer, size: [u32; 2], transform: Affine) -> RgbaImage {
    let mut level = renderer.level("t").unwrap();
    shot(renderer, size, |renderer| {
        renderer.set_transform(transform);
        renderer.draw_terrain(&mut level).unwrap();
    })
}

#[test]
fn a_fill_tiles_from_the_worlds_origin_with_no_seam() {
    let (project, mut texture) = (square(100, "cell = 2\nfill = 'fill.png'"), noise(12, 10, 1));
    texture.pixels_mut().for_each(|pixel| pixel[3] = 255);
    let renderer = &mut Gpu::shared().renderer(&project.png("fill.png", &texture).build());
    // Half a pixel off, each pixel is the mean of two texels, also where the texture wraps.
    let picture = level(renderer, [150, 150], Affine::translate([-10.5, -10.0]));
    for (x, y, pixel) in picture.enumerate_pixels() {
        let [left, right] = [10, 11].map(|by| texture[((x + by) % 12, (y + 10) % 10)]);
        assert!((0..4).all(|at| pixel[at].abs_diff(left[at].midpoint(right[at])) <= 2), "{x}, {y}");
    }
}

#[test]
fn a_see_through_fill_has_no_crack_and_no_overlap() {
    let project = square(100, "cell = 3\nfill = 'fill.png'");
    let renderer =
        &mut Gpu::shared().renderer(&project.png("fill.png", &solid(4, 4, [0, 0, 0, 128])).build());
    let camera = Camera { center: [150.0; 2], zoom: 1.37, rotation: 0.3 };
    let picture = level(renderer, [560, 560], camera.transform([560, 560]));
    assert!(picture.pixels().all(|pixel| pixel[3] <= 128));
    assert!(
        picture
            .enumerate_pixels()
            .all(|(x, y, pixel)| x.abs_diff(280).max(y.abs_diff(280)) > 160 || pixel[3] == 128)
    );
}

#[test]
fn a_fill_without_a_border_has_a_smooth_edge() {
    let disc = RgbaImage::from_fn(70, 70, |x, y| {
        [255 * u8::from(x.abs_diff(35).pow(2) + y.abs_diff(35).pow(2) < 900); 4].into()
    });
    let project = square(1, "cell = 4\nsmooth = true\nfill = 'fill.png'");
    let blob = project.png("t/a.png", &disc).png("fill.png", &solid(4, 4, RED)).build();
    let picture = level(&mut Gpu::shared().renderer(&blob), [280, 280], Affine::IDENTITY);
    // The outline is 754 pixels long, and crosses tiles.
    let soft = picture.pixels().filter(|pixel| (1..255).contains(&pixel[3])).count();
    let steps = picture
        .rows()
        .flat_map(|row| row.clone().zip(row.skip(1)))
        .filter(|(a, b)| a[3].abs_diff(b[3]) == 255);
    assert!((650..900).contains(&soft) && steps.count() < 10, "{soft}");
    assert!(
        picture.enumerate_pixels().all(|(x, y, pixel)| x.abs_diff(142).pow(2) + y.abs_diff(142).pow(2)
            > 112 * 112
            || pixel.0 == RED)
    );
}

#[test]
fn a_borders_top_is_outside() {
    let project = square(4, "cell = 16\njitter = 0\nfill = 'fill.png'\nborder = 'edge.png'");
    let edge = RgbaImage::from_fn(16, 12, |_, y| if y < 6 { RED } else { BLUE }.into());
    let blob = project.png("fill.png", &solid(4, 4, GREEN)).png("edge.png", &edge).build();
    let picture = level(&mut Gpu::shared().renderer(&blob), [84, 84], Affine::translate([10.0; 2]));
    for (from_edge, colour) in [(2, [0; 4]), (7, RED), (13, BLUE), (18, GREEN)] {
        for at in [(from_edge, 42), (42, from_edge), (83 - from_edge, 42), (42, 83 - from_edge)] {
            assert_eq!(picture[at].0, colour, "{at:?}");
        }
    }
}

#[test]
fn only_what_is_in_view_is_drawn_and_a_steady_frame_allocates_nothing() {
    let blob = square(600, "cell = 8").png("t/lava.png", &solid(600, 9, [255; 4])).build();
    let renderer = &mut Gpu::shared().renderer(&blob);
    let mut terrain = renderer.level("t").unwrap();
    let mut view = |center, zoom| {
        let mut allocations = 0;
        let stats = frame(renderer, [64, 64], |renderer| {
            renderer.set_camera(Camera::new(center, zoom));
            allocations =
                allocation_counter::measure(|| renderer.draw_terrain(&mut terrain).unwrap()).count_total;
        });
        (stats.quads, stats.draw_calls, allocations)
    };
    let (all, corner) = (view([0.0; 2], 0.005), view([0.0; 2], 1.0));
    assert!(corner.0 > 0 && corner.0 * 4 < all.0, "{corner:?} against {all:?}");
    assert_eq!((view([0.0; 2], 1.0), view([-999.0; 2], 1.0).0), ((corner.0, 1, 0), 0));
}

#[test]
fn a_canvas_draws_as_the_blob_does_and_a_terrain_follows_a_reload() {
    let project = square(40, "cell = 2");
    let blob = project.build();
    let renderer = &mut Gpu::shared().renderer(&blob);
    let material = blob.require("t/a").unwrap();
    let (coating, mut canvas) =
        (renderer.coating(&material).unwrap(), Canvas::new(Surface::of(&material).unwrap()));
    let mut terrain = renderer.material("t/a").unwrap();
    let whole = shot(renderer, [90, 90], |renderer| renderer.draw_terrain(&mut terrain).unwrap());

    canvas.stroke_to([62.0, 62.0], Brush { radius: 12.0, mode: Mode::Erase });
    let painted = shot(renderer, [90, 90], |renderer| renderer.draw_canvas(&canvas, &coating));
    assert_eq!([whole[(62, 62)][3], painted[(62, 62)][3]], [255, 0]);

    let bits = canvas.surface().bits();
    let mask = RgbaImage::from_fn(40, 40, |x, y| [255 * u8::from(bits.get(x as i32, y as i32)); 4].into());
    let id = renderer.blobs().next().unwrap().0;
    renderer.replace(id, project.png("t/a.png", &mask).build()).unwrap();
    assert!(shot(renderer, [90, 90], |renderer| renderer.draw_terrain(&mut terrain).unwrap()) == painted);
}

#[test]
fn the_stand_ins_look_as_they_did() {
    let project = Project::new();
    for (place, name) in (0..).zip(["cave", "cobbles", "grass", "lava", "water", "unheard_of"]) {
        let ring = |x: u32, y: u32| {
            (7..90)
                .contains(&(x.abs_diff(12 + place % 3 * 23).pow(2) + y.abs_diff(12 + place / 3 * 23).pow(2)))
        };
        project.png(
            &format!("t/{name}.png"),
            &RgbaImage::from_fn(72, 48, |x, y| [255 * u8::from(ring(x, y)); 4].into()),
        );
    }
    let renderer =
        &mut Gpu::shared().renderer(&project.config("[[materials]]\nfiles = 't/*'\ncell = 8").build());
    golden::check("material_stand_ins", &level(renderer, [576, 384], Affine::IDENTITY), golden::GPU);
}

#[test]
fn what_does_not_fit_the_tables_is_left_out_and_the_rest_of_the_frame_is_drawn() {
    let gpu = with_small_textures();
    let project = square(1, "cell = 1\nborder_width = 1");
    project.png("t/a.png", &noise(200, 200, 1)).png("hero.png", &solid(8, 8, RED));
    let renderer = &mut gpu.renderer(&project.build());
    let mut terrain = renderer.level("t").unwrap();
    let picture = gpu.shot(renderer, [200, 200], CLEAR, |renderer| {
        renderer.draw_terrain(&mut terrain).unwrap();
        put(renderer, "hero", corner(100.0, 100.0));
    });
    let stats = renderer.stats();
    assert!(stats.blank > 0 && stats.quads > 1000, "{stats:?}");
    assert!(picture[(104, 104)].0 == RED && picture.pixels().take(2000).any(|pixel| pixel[3] > 0));
}
