//! The CPU time of a frame of 50,000 sprites, on all threads. `cargo xtask bench bevy` runs it for each side.
//!
//!     sprites FOLDER deckle|bevy mixed|grouped moving|still
//!
//! The folder has `art.deckle`, and the pictures that it was built from as `art/0.png` to `art/499.png`. The device is
//! wgpu's empty one, so that a software adapter's work is not counted. Nor is a driver's, for each draw call.

use std::time::Duration;

use bevy::app::TerminalCtrlCHandlerPlugin;
use bevy::camera::RenderTarget;
use bevy::log::LogPlugin;
use bevy::prelude::*;
use bevy::render::RenderPlugin;
use bevy::render::renderer::{RenderAdapter, RenderAdapterInfo, RenderInstance, RenderQueue};
use bevy::render::settings::RenderCreation;
use bevy::winit::WinitPlugin;
use cpu_time::ProcessTime;
use deckle_bevy::prelude::*;

const SPRITES: usize = 50_000;
const IMAGES: usize = 500;
const FRAMES: usize = 60;

fn main() -> Result {
    let arguments: Vec<String> = std::env::args().skip(1).collect();
    let [folder, side, order, motion, ..] = &arguments[..] else {
        return Err("run `cargo xtask bench bevy`".into());
    };
    let mut app = App::new();
    app.add_plugins(
        DefaultPlugins
            .set(AssetPlugin {
                file_path: folder.clone(),
                watch_for_changes_override: Some(false),
                ..default()
            })
            .set(RenderPlugin {
                render_creation: no_gpu()?,
                synchronous_pipeline_compilation: true,
                ..default()
            })
            .set(LogPlugin { level: bevy::log::Level::WARN, ..default() })
            .disable::<WinitPlugin>()
            .disable::<TerminalCtrlCHandlerPlugin>(),
    );
    let is_deckle = side == "deckle";
    if is_deckle {
        app.add_plugins(DecklePlugin::default());
    }
    if motion == "moving" {
        app.add_systems(Update, wander);
    }
    app.finish();
    app.cleanup();

    let world = app.world_mut();
    let screen =
        world.add_asset(Image::new_target_texture(1920, 1080, wgpu::TextureFormat::Rgba8UnormSrgb, None));
    world.spawn((Camera2d, RenderTarget::from(screen)));
    let mut rng = fastrand::Rng::with_seed(1);
    let places = (0..SPRITES).map(|_| {
        let image = rng.usize(..IMAGES);
        let z = if order == "grouped" { image as f32 } else { rng.f32() * IMAGES as f32 };
        (image, Transform::from_xyz((rng.f32() - 0.5) * 1800.0, (rng.f32() - 0.5) * 960.0, z))
    });
    let handles: Vec<UntypedHandle> = if is_deckle {
        let blob = world.load_asset("art.deckle");
        world.resource_mut::<DeckleBlobs>().push(blob.clone());
        world.spawn_batch(places.map(|(image, place)| (DeckleSprite::new(image.to_string()), place)));
        vec![blob.into()]
    } else {
        let images: Vec<Handle<Image>> =
            (0..IMAGES).map(|n| world.load_asset(format!("art/{n}.png"))).collect();
        world.spawn_batch(places.map(|(image, place)| (Sprite::from_image(images[image].clone()), place)));
        images.into_iter().map(Into::into).collect()
    };

    let server = world.resource::<AssetServer>().clone();
    while let Some(state) =
        handles.iter().map(|handle| server.load_state(handle)).find(|state| !state.is_loaded())
    {
        if state.is_failed() {
            return Err("the art does not load".into());
        }
        std::thread::sleep(Duration::from_millis(20));
        app.update();
    }
    (0..15).for_each(|_| app.update());
    let start = ProcessTime::now();
    (0..FRAMES).for_each(|_| app.update());
    let milliseconds = start.elapsed().as_secs_f64() * 1e3 / FRAMES as f64;

    let stats = app.world().get_resource::<DeckleStats>().copied().unwrap_or_default();
    let mut shown = app.world_mut().query_filtered::<&ViewVisibility, With<Mesh2d>>();
    let count = stats.quads as usize + shown.iter(app.world()).filter(|it| it.get()).count();
    if count != SPRITES || !stats.is_sharp() || app.should_exit().is_some() {
        return Err(format!("{count} sprites were drawn: {stats:?}").into());
    }
    println!("{milliseconds} {}", stats.draw_calls);
    Ok(())
}

fn wander(mut sprites: Query<&mut Transform, Without<Camera>>, mut frame: Local<u32>) {
    *frame += 1;
    let step = Vec2::from_angle(*frame as f32 / 5.0).extend(0.0);
    sprites.iter_mut().for_each(|mut transform| transform.translation += step);
}

fn no_gpu() -> Result<RenderCreation> {
    let mut descriptor = wgpu::InstanceDescriptor::new_without_display_handle();
    (descriptor.backends, descriptor.backend_options.noop.enable) = (wgpu::Backends::NOOP, true);
    let instance = wgpu::Instance::new(descriptor);
    let adapter = pollster::block_on(instance.request_adapter(&default()))?;
    // As on a good desktop GPU, whose arrays of textures let Bevy draw many images in one call.
    let (device, queue) = pollster::block_on(adapter.request_device(&wgpu::DeviceDescriptor {
        required_features: wgpu::Features::TEXTURE_BINDING_ARRAY
            | wgpu::Features::BUFFER_BINDING_ARRAY
            | wgpu::Features::STORAGE_RESOURCE_BINDING_ARRAY
            | wgpu::Features::SAMPLED_TEXTURE_AND_STORAGE_BUFFER_ARRAY_NON_UNIFORM_INDEXING
            | wgpu::Features::PARTIALLY_BOUND_BINDING_ARRAY,
        required_limits: wgpu::Limits {
            max_binding_array_elements_per_shader_stage: 500_000,
            max_binding_array_sampler_elements_per_shader_stage: 500_000,
            ..default()
        },
        ..default()
    }))?;
    let (queue, info) = (RenderQueue::new(queue), RenderAdapterInfo::new(adapter.get_info()));
    Ok(RenderCreation::manual(
        device.into(),
        queue,
        info,
        RenderAdapter::new(adapter),
        RenderInstance::new(instance),
    ))
}
