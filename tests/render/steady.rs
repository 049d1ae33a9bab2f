//! What a steady frame costs.

use allocation_counter::measure;
use deckle_runtime::render::{Affine, Blend, Bounds, Draw, Paint, Renderer, Vertex};
use deckle_runtime::scene::{Limits, Scene, backend};
use deckle_tests::gpu::Gpu;

use crate::support::*;

#[test]
fn a_steady_frame_allocates_nothing_beyond_wgpus_writes() {
    // A device of its own, so that other tests do not change what wgpu has to allocate.
    let gpu = Gpu::new(wgpu::Features::empty());
    let mut renderer = gpu.renderer(&cards(8, "stream = true\ntiers = 3"));
    let names: Vec<String> = (0..8).map(|number| format!("card/{number}")).collect();
    let triangle = [[0.0, 0.0], [1.0, 0.0], [0.0, 1.0]].map(|uv| Vertex { position: uv, uv });
    let draw = |renderer: &mut Renderer, step: usize| {
        renderer.begin(TABLE);
        renderer.set_clip(Some(Bounds::new([10.0; 2], [200.0; 2])));
        let ui = renderer.sprite("ui").unwrap();
        for (index, name) in names.iter().cycle().take(1000).enumerate() {
            let card = renderer.sprite(name).unwrap();
            renderer.prefetch(card, 1.0);
            renderer.draw(card, Draw::at([100.0; 2]).rotation((index + step) as f32).blend(Blend::Add));
            renderer.draw(ui, Draw::rect([20.0; 2], [50.0; 2]).nine_slice([2.0; 4]));
            renderer.draw_mesh(card, triangle, &[0u16, 1, 2], Affine::scale([150.0; 2]), Paint::PLAIN);
        }
    };
    // Each of the two tables is two writes: its whole lines, and the rest.
    let tables = [(); 2].map(|()| {
        gpu.device.create_texture(&wgpu::TextureDescriptor {
            label: None,
            size: wgpu::Extent3d { width: 4, height: 4, depth_or_array_layers: 1 },
            mip_level_count: 1,
            sample_count: 1,
            dimension: wgpu::TextureDimension::D2,
            format: wgpu::TextureFormat::Rgba8Unorm,
            usage: wgpu::TextureUsages::COPY_DST,
            view_formats: &[],
        })
    });
    let write = |table: &wgpu::Texture| {
        gpu.queue.write_texture(table.as_image_copy(), &[0; 4], Default::default(), Default::default())
    };
    let (mut drawing, mut preparing, mut writing) = (Vec::new(), Vec::new(), Vec::new());
    for step in 0..44 {
        drawing.push(measure(|| draw(&mut renderer, step)).count_total);
        let prepare = if step == 0 { Renderer::prepare_sharp } else { Renderer::prepare };
        preparing.push(measure(|| prepare(&mut renderer).unwrap()).count_total);
        gpu.queue.submit([]);
        gpu.wait();
        writing.push(measure(|| tables.iter().chain(&tables).for_each(write)).count_total);
        gpu.queue.submit([]);
        gpu.wait();
    }
    assert!(drawing[0] > 0 && drawing[2..].iter().all(|&count| count == 0), "{drawing:?}");
    // wgpu's own lists double a few times, in one call or the other.
    let [preparing, writing] = [preparing, writing].map(|counts| counts[4..].iter().sum::<u64>());
    assert!(preparing <= writing + 8, "{preparing} against {writing} in 40 frames");
    assert_eq!(
        (renderer.stats().draw_calls, renderer.stats().uploads, renderer.stats().is_sharp()),
        (1, 0, true)
    );
}

#[test]
fn no_steady_frame_of_the_scene_allocates_at_all() {
    let mut scene = Scene::on((), Limits::USUAL);
    scene.add(cards(8, "stream = true\ntiers = 3")).unwrap();
    let cards = [0, 3, 7].map(|number| scene.sprite(format!("card/{number}")).unwrap());
    let mut frame = |step: u16| {
        scene.begin(TABLE);
        for (card, scale) in cards.into_iter().zip([1.0, 0.4, 0.05]) {
            scene.prefetch(card, 1.0);
            scene.draw(card, Draw::at([100.0; 2]).rotation(step.into()).scale(scale));
        }
        let changes = backend::plan(&mut scene, false, 2);
        changes
            .urgent
            .iter()
            .chain(&changes.background)
            .for_each(|job| _ = backend::arrive(&mut scene, job.key(), Ok(())));
        backend::finish(&mut scene);
    };
    assert!(measure(|| (0..3).for_each(&mut frame)).count_total > 0);
    assert_eq!(measure(|| (3..200).for_each(&mut frame)).count_total, 0);
    assert!(scene.stats().is_sharp() && scene.stats().quads == 3);
}

#[test]
fn a_hundred_thousand_sprites_are_one_draw_call() {
    let mut renderer = Gpu::shared().renderer(&cards(1, ""));
    let ui = renderer.sprite("ui").unwrap();
    let picture = shot(&mut renderer, [400, 250], |renderer| {
        (0..100_000)
            .for_each(|i| renderer.draw(ui, Draw::rect([(i % 400) as f32, (i / 400) as f32], [1.0; 2])));
    });
    assert!(picture.pixels().all(|pixel| pixel.0 == RED));
    assert_eq!((renderer.stats().draw_calls, renderer.stats().quads), (1, 100_000));
}

#[test]
fn a_renderer_can_be_shared_between_threads() {
    let renderer = Gpu::shared().renderer(&cards(1, ""));
    let count = std::thread::scope(|scope| scope.spawn(|| renderer.blobs().count()).join().unwrap());
    assert_eq!(std::thread::spawn(move || renderer.blobs().count()).join().unwrap(), count);
}
