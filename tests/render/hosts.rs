//! Living in a game's own passes and encoders, on whatever device it has.

use deckle_runtime::Error;
use deckle_runtime::render::{Bounds, Color, Options, Renderer};
use deckle_tests::gpu::{CLEAR, Gpu, OPTIONS, Target};
use deckle_tests::pictures::{max_difference, noise, placed, solid};

use crate::support::*;

#[test]
fn a_float_target_gets_linear_light() {
    let options = Options::new(wgpu::TextureFormat::Rgba16Float);
    let files = [("grey", solid(1, 1, [128, 188, 255, 255])), ("veil", solid(1, 1, [255, 128, 0, 128]))];
    let mut renderer = Gpu::shared().renderer_with(&compile("", &files), options);
    frame(&mut renderer, [2, 1], |renderer| {
        put(renderer, "grey", corner(0.0, 0.0));
        put(renderer, "veil", corner(1.0, 0.0));
    });
    let bytes = Gpu::shared().picture(options, [2, 1], CLEAR, |pass| renderer.render(pass)).into_raw();
    // The fields of a half float, moved to those of a float.
    let float = |half: &[u8; 2]| f32::from_bits(u32::from(u16::from_le_bytes(*half)) << 13) * 2f32.powi(112);
    let light: Vec<f32> = bytes.as_chunks().0.iter().map(float).collect();
    let expected = [0.216, 0.503, 1.0, 1.0, 0.502, 0.108, 0.0, 0.502];
    assert!(light.iter().zip(expected).all(|(found, wanted)| (found - wanted).abs() < 0.003), "{light:?}");
}

#[test]
fn one_renderer_serves_passes_of_several_kinds_and_loads_once() {
    let (gpu, mut renderer) = (Gpu::shared(), renderer("", &[("grey", solid(1, 1, [128, 188, 255, 255]))]));
    let srgb = Options::new(wgpu::TextureFormat::Rgba8UnormSrgb);
    let kinds = [
        (OPTIONS, [128, 188, 255, 255]),
        (Options { sample_count: 4, budget: 0, ..srgb }, [128, 188, 255, 255]),
        (Options { linear: Some(true), ..OPTIONS }, [55, 128, 255, 255]),
        (Options { linear: Some(false), ..srgb }, [188, 223, 255, 255]),
    ];
    let mut uploads = 0;
    for (options, colour) in kinds.into_iter().chain(kinds) {
        renderer.set_target(options);
        uploads += frame(&mut renderer, [1; 2], |renderer| put(renderer, "grey", corner(0.0, 0.0))).uploads;
        let picture = gpu.picture(options, [1; 2], CLEAR, |pass| renderer.render(pass));
        assert!(max_difference(&picture, &solid(1, 1, colour)) <= 1, "{options:?}: {picture:?}");
    }
    assert_eq!(uploads, 1);
}

#[test]
fn each_range_is_tested_at_the_depth_of_its_viewport() {
    let depth_format = Some(wgpu::TextureFormat::Depth32Float);
    // The pass clears its depth to 0.
    let options = Options { depth_format, depth_compare: wgpu::CompareFunction::Greater, ..OPTIONS };
    let mut renderer = Renderer::new(&Gpu::shared().device, &Gpu::shared().queue, options);
    renderer.begin([3, 1]);
    let mut marks = vec![renderer.mark()];
    for x in [0.0, 1.0, 2.0] {
        renderer.fill(Bounds::new([x, 0.0], [1.0; 2]), Color(RED));
        marks.push(renderer.mark());
    }
    renderer.prepare().unwrap();
    let picture = Gpu::shared().picture(options, [3, 1], CLEAR, |pass| {
        for (ends, depth) in marks.windows(2).zip([0.5, 0.0, 1.0]) {
            pass.set_viewport(0.0, 0.0, 3.0, 1.0, depth, depth);
            renderer.render_range(pass, ends[0]..ends[1]);
        }
    });
    assert_eq!(picture.into_raw(), [RED, [0; 4], RED].concat());
}

#[test]
fn frames_that_are_prepared_into_one_encoder_each_show_their_own() {
    let (gpu, blob) = (Gpu::shared(), cards(24, ""));
    // The smaller budget holds only one of the frames at a time, and the larger has to grow for each.
    for (budget, in_encoder) in [(MIB, false), (MIB, true), (OPTIONS.budget, false), (OPTIONS.budget, true)] {
        let mut renderer = gpu.renderer_with(&blob, Options { budget, ..OPTIONS });
        for _ in 0..2 {
            let mut encoder = gpu.device.create_command_encoder(&Default::default());
            let targets = [(0, TABLE), (8, [256, 64]), (16, [300, 40])].map(|(first, size)| {
                renderer.begin(size);
                spread(&mut renderer, first..first + 8, 1.0);
                if in_encoder { renderer.prepare_in(&mut encoder) } else { renderer.prepare() }.unwrap();
                let target = Target::new(gpu, OPTIONS, size);
                target.pass_in(&mut encoder, CLEAR, |pass| renderer.render(pass));
                (first, target)
            });
            gpu.queue.submit([encoder.finish()]);
            for (first, target) in targets {
                let picture = target.read(gpu);
                let shown: Vec<_> = (0..8).map(|place| picture[(place * 32 + 9, 9)].0).collect();
                assert_eq!(
                    shown,
                    (first..first + 8).map(card_colour).collect::<Vec<_>>(),
                    "{budget}, {in_encoder}"
                );
            }
        }
    }
}

#[test]
fn a_minimap_goes_in_the_same_pass_through_the_games_viewport() {
    let art = noise(8, 6, 1);
    let mut renderer = renderer("", &[("art", art.clone())]);
    let picture = Gpu::shared().picture(OPTIONS, [32, 16], CLEAR, |pass| {
        renderer.begin([32, 16]);
        renderer.fill(Bounds::new([0.0; 2], [4.0; 2]), Color(RED));
        renderer.prepare().unwrap();
        renderer.render(pass);

        renderer.begin([10, 8]);
        renderer.set_clip(Some(Bounds::new([0.0; 2], [10.0, 5.0])));
        put(&mut renderer, "art", corner(4.0, 1.0));
        renderer.prepare().unwrap();
        pass.set_viewport(15.0, 7.0, 10.0, 8.0, 0.0, 1.0);
        renderer.render(pass);
    });
    let mut expected = placed(&image::imageops::crop_imm(&art, 0, 0, 6, 4).to_image(), 32, 16, [19, 8]);
    image::imageops::replace(&mut expected, &solid(4, 4, RED), 0, 0);
    assert!(picture == expected);
}

#[test]
fn a_device_that_cannot_serve_says_so() {
    let blob = compile("", &[("art", solid(1, 1, RED))]);
    let poor =
        Gpu::limited(wgpu::Features::empty(), |limits| limits.max_sampled_textures_per_shader_stage = 1);
    for (gpu, options) in [
        (&poor, OPTIONS),
        (Gpu::shared(), Options::new(wgpu::TextureFormat::Rgba8Uint)),
        (Gpu::shared(), Options { sample_count: 3, ..OPTIONS }),
    ] {
        let mut renderer = Renderer::new(&gpu.device, &gpu.queue, options);
        assert!(matches!(renderer.add(blob.clone()), Err(Error::Device(_))), "{options:?}");
        renderer.begin([1; 2]);
        renderer.fill(Bounds::new([0.0; 2], [1.0; 2]), Color(RED));
        assert!(matches!(renderer.prepare(), Err(Error::Device(_))));
        gpu.picture(OPTIONS, [1; 2], CLEAR, |pass| renderer.render(pass));
        renderer.move_to(&Gpu::shared().device, &Gpu::shared().queue, OPTIONS).unwrap();
        renderer.add(blob.clone()).unwrap();
    }
}

#[test]
fn an_image_too_large_for_the_device_is_reported_and_drawn_smaller() {
    let gpu = with_small_textures();
    let mut renderer = gpu.renderer(&compile("", &[("wide", solid(700, 9, RED))]));
    renderer.begin([200, 9]);
    put(&mut renderer, "wide", corner(0.0, 0.0));
    let error = renderer.prepare().unwrap_err().to_string();
    assert!(error.contains("700x9") && error.contains("256") && error.contains("`page`"), "{error}");
    let picture =
        gpu.shot(&mut renderer, [200, 9], CLEAR, |renderer| put(renderer, "wide", corner(0.0, 0.0)));
    assert!(picture == solid(200, 9, RED) && renderer.stats().lowered == 1);
}
