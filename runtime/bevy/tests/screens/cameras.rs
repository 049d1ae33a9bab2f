//! Each kind of camera, and several at once.

use bevy::camera::visibility::RenderLayers;
use bevy::camera::{CompositingSpace, Hdr, RenderTarget, Viewport};
use bevy::prelude::*;
use deckle_bevy::prelude::*;
use deckle_runtime::render::{Bounds, Camera as View, Draw, Options, Renderer};

use crate::support::*;

fn spawn_art(game: &mut Game) {
    game.spawn((DeckleSprite::new("noise"), Transform::from_scale(Vec3::splat(3.0))));
    game.spawn((DeckleSprite::new("veil"), Transform::from_xyz(50.0, 30.0, 1.0)));
    game.spawn((
        DeckleSprite::new("red"),
        Transform::from_xyz(-60.0, -40.0, 1.0).with_rotation(Quat::from_rotation_z(0.3)),
    ));
}

/// The same, with y down.
fn draw_art(renderer: &mut Renderer, view: View) {
    renderer.set_camera(view);
    put(renderer, "noise", Draw::at([0.0; 2]).scale(3.0));
    put(renderer, "veil", Draw::at([50.0, -30.0]));
    put(renderer, "red", Draw::at([-60.0, 40.0]).rotation(-0.3));
}

const PLAIN: View = View::new([0.0; 2], 1.0);

#[test]
fn it_is_right_with_and_without_hdr_and_msaa_in_both_spaces() {
    let (mut game, mut camera) = Game::new(&[&SQUARES]);
    spawn_art(&mut game);
    for kind in 0..8 {
        let [is_hdr, has_samples, is_srgb] = [1, 2, 4].map(|bit| kind & bit != 0);
        let msaa = if has_samples { Msaa::Sample4 } else { Msaa::Off };
        game.world_mut().despawn(camera);
        camera = game.spawn((Camera2d, msaa));
        is_hdr.then(|| game.insert(camera, Hdr));
        is_srgb.then(|| game.insert(camera, CompositingSpace::Srgb));
        let format = if is_srgb { wgpu::TextureFormat::Rgba8Unorm } else { USUAL.format };
        let options = Options { sample_count: msaa.samples(), ..Options::new(format) };
        let own = own(&SQUARES, options, |renderer| draw_art(renderer, PLAIN));
        assert_alike(&format!("hdr_{is_hdr}_msaa_{has_samples}_srgb_{is_srgb}"), &game.shot(), &own);
    }
}

#[test]
fn a_camera_pans_zooms_turns_and_may_be_in_perspective() {
    let (mut game, camera) = Game::new(&[&SQUARES]);
    spawn_art(&mut game);
    let zoomed =
        Projection::from(OrthographicProjection { scale: 0.8, ..OrthographicProjection::default_2d() });
    game.insert(
        camera,
        (zoomed, Transform::from_xyz(12.0, 8.0, 0.0).with_rotation(Quat::from_rotation_z(0.4))),
    );
    let view = View { rotation: -0.4, ..View::new([12.0, -8.0], 1.25) };
    assert_alike("moved", &game.shot(), &own(&SQUARES, USUAL, |renderer| draw_art(renderer, view)));

    // It sees 240 units from top to bottom at a distance of 120.
    let (mut game, camera) = Game::new(&[&SQUARES]);
    let wide = PerspectiveProjection { fov: std::f32::consts::FRAC_PI_2, ..default() };
    game.insert(camera, (Projection::from(wide), Transform::from_xyz(0.0, 0.0, 120.0)));
    game.spawn((DeckleSprite::new("noise"), Transform::from_xyz(-40.0, 20.0, 40.0)));
    game.spawn((DeckleSprite::new("red"), Transform::from_xyz(100.0, 0.0, -120.0)));
    game.spawn((DeckleSprite::new("blue"), Transform::from_xyz(0.0, 0.0, 200.0)));
    let own = own(&SQUARES, USUAL, |renderer| {
        put(renderer, "noise", Draw::at([100.0, 90.0]).scale(1.5));
        put(renderer, "red", Draw::at([210.0, 120.0]).scale(0.5));
    });
    assert_alike("perspective", &game.shot(), &own);
}

#[test]
fn cameras_keep_to_their_viewports_and_layers() {
    let (mut game, left) = Game::new(&[&SQUARES]);
    spawn_art(&mut game);
    game.spawn((DeckleSprite::new("blue"), RenderLayers::layer(1), Transform::from_xyz(0.0, 70.0, 2.0)));
    let half = |x: u32| Camera {
        viewport: Some(Viewport {
            physical_position: uvec2(x, 20),
            physical_size: uvec2(150, 200),
            ..default()
        }),
        order: x as isize,
        ..default()
    };
    game.insert(left, half(0));
    game.spawn((
        Camera2d,
        half(170),
        RenderLayers::from_layers(&[0, 1]),
        Transform::from_xyz(20.0, 0.0, 0.0),
    ));
    // An opaque mesh has each run set a viewport of its own.
    let square = game.world_mut().add_asset::<Mesh>(Rectangle::new(9.0, 9.0));
    let black = game.world_mut().add_asset::<ColorMaterial>(Color::BLACK);
    game.spawn((Mesh2d(square), MeshMaterial2d(black), Transform::from_xyz(0.0, -70.0, 0.5)));

    let own = own(&SQUARES, USUAL, |renderer| {
        renderer.set_clip(Some(Bounds::new([0.0, 20.0], [150.0, 200.0])));
        draw_art(renderer, View::new([85.0, 0.0], 1.0));
        renderer.set_clip(Some(Bounds::new([170.0, 20.0], [150.0, 200.0])));
        draw_art(renderer, View::new([-65.0, 0.0], 1.0));
        put(renderer, "blue", Draw::at([0.0, -70.0]));
    });
    assert_alike("viewports", &game.shot(), &own);
}

#[test]
fn each_camera_streams_its_own_card() {
    let (mut game, first) = Game::new(&[&SAMPLE]);
    let cards = [("cards/core/knight", -80.0), ("cards/core/lich", 80.0)];
    for (layer, (name, x)) in cards.into_iter().enumerate() {
        let place = Transform::from_xyz(x, 0.0, 0.0).with_scale(Vec3::splat(0.25));
        game.spawn((DeckleSprite::new(name), place, RenderLayers::layer(layer + 1)));
    }
    game.spawn(DeckleSprite::new("props/chest"));
    game.insert(first, RenderLayers::layer(1));
    let over = Camera { order: 1, clear_color: ClearColorConfig::None, ..default() };
    game.spawn((Camera2d, over, RenderLayers::layer(2)));
    let own = own(&SAMPLE, USUAL, |renderer| {
        cards.into_iter().for_each(|(name, x)| put(renderer, name, Draw::at([160.0 + x, 120.0]).scale(0.25)))
    });
    assert_alike("streamed", &game.shot(), &own);
}

#[test]
fn cameras_of_different_kinds_share_the_art() {
    let (mut game, _) = Game::new(&[&SQUARES]);
    spawn_art(&mut game);
    let first = game.shot();
    let bytes = game.stats().gpu_bytes;
    let [usual, other] = [
        game.screen.clone(),
        game.world_mut().add_asset(Image::new_target_texture(320, 240, USUAL.format, None)),
    ];
    game.spawn((
        Camera2d,
        Hdr,
        Msaa::Off,
        RenderTarget::from(other.clone()),
        Transform::from_xyz(0.0, 10.0, 0.0),
    ));
    game.screen = other;
    let draw = |renderer: &mut Renderer| draw_art(renderer, View::new([0.0, -10.0], 1.0));
    assert_alike("second", &game.shot(), &own(&SQUARES, Options::new(USUAL.format), draw));
    game.screen = usual;
    assert!(game.shot() == first);
    let stats = game.stats();
    assert_eq!((stats.draw_calls, stats.quads, stats.uploads, stats.gpu_bytes), (2, 6, 0, bytes));
}
