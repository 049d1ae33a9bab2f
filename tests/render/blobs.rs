//! Several blobs in one renderer, blobs that change, and blobs that are damaged or compressed.

use deckle_runtime::format::{Chunk, Image, Layout, PIXELS};
use deckle_runtime::render::Renderer;
use deckle_runtime::{Blob, Error, Sprite};
use deckle_tests::Project;
use deckle_tests::gpu::{CLEAR, Gpu, premultiplied};
use deckle_tests::pictures::{max_difference, noise, placed, solid};
use image::{Rgba, RgbaImage};

use crate::support::*;

#[test]
fn later_blobs_override_by_name_and_handles_follow() {
    let mut renderer = renderer("", &[("a", solid(1, 1, RED)), ("b", solid(1, 1, RED))]);
    let base = renderer.blobs().next().unwrap().0;
    let (a, b) = (renderer.sprite("a").unwrap(), renderer.sprite("b").unwrap());
    let colours = |renderer: &mut Renderer| {
        let picture = shot(renderer, [2, 1], |renderer| {
            renderer.draw(a, corner(0.0, 0.0));
            renderer.draw(b, corner(1.0, 0.0));
        });
        assert!(renderer.stats().draw_calls <= 1);
        [picture[(0, 0)].0, picture[(1, 0)].0]
    };
    assert_eq!(colours(&mut renderer), [RED, RED]);

    let expansion = renderer.add(compile("", &[("b", solid(3, 3, GREEN))])).unwrap();
    assert_eq!(colours(&mut renderer), [RED, GREEN]);
    assert_eq!((renderer.sprite_by_id(base, 1).unwrap(), renderer.info(b).unwrap().size), (b, [3.0; 2]));

    renderer.replace(base, compile("", &[("a", solid(1, 1, BLUE)), ("b", solid(1, 1, BLUE))])).unwrap();
    assert_eq!(colours(&mut renderer), [BLUE, GREEN]);

    renderer.remove(base).unwrap();
    assert_eq!(colours(&mut renderer), [[0; 4], GREEN]);
    assert_eq!((renderer.stats().blank, renderer.info(a)), (1, None));
    assert!(matches!(renderer.sprite("a"), Err(Error::NotFound { .. })));
    assert!(matches!(renderer.load(base), Err(Error::Removed)));

    renderer.remove(expansion).unwrap();
    assert_eq!((colours(&mut renderer), renderer.gpu_bytes()), ([[0; 4]; 2], 0));
}

#[test]
fn twenty_blobs_take_one_draw_call() {
    let mut renderer = renderer("", &[("0", solid(1, 1, card_colour(0)))]);
    for number in 1..20 {
        renderer
            .add(compile("", &[(&number.to_string(), solid(1, number as u32, card_colour(number)))]))
            .unwrap();
    }
    let picture = shot(&mut renderer, [20, 1], |renderer| {
        (0..20).for_each(|number| put(renderer, &number.to_string(), corner(number as f32, 0.0)));
    });
    assert_eq!(picture.into_raw(), (0..20).flat_map(card_colour).collect::<Vec<_>>());
    assert_eq!(renderer.stats().draw_calls, 1);
}

#[test]
fn a_blob_replaced_while_it_streams_never_shows_the_old_pixels() {
    let version =
        |colour| compile("[[sprites]]\nfiles = '*'\nstream = true", &[("art", solid(200, 200, colour))]);
    let versions = [RED, GREEN].map(|colour| (colour, version(colour)));
    let mut renderer = Gpu::shared().renderer(&versions[0].1);
    let id = renderer.blobs().next().unwrap().0;
    for (colour, blob) in versions.iter().cycle().take(20) {
        renderer.replace(id, blob.clone()).unwrap();
        for _ in 0..2 {
            frame(&mut renderer, [200; 2], |renderer| put(renderer, "art", corner(0.0, 0.0)));
            assert_eq!(prepared(&renderer, [200; 2])[(99, 99)].0, *colour);
        }
    }
}

#[test]
fn damaged_pixels_are_reported_once_and_never_drawn() {
    for keys in ["", "stream = true"] {
        let files = [("bad", noise(300, 300, 1)), ("good", noise(300, 300, 2))];
        let blob = compile(&format!("[[sprites]]\nfiles = '*'\n{keys}"), &files);
        let image: Image = blob.get(blob.require::<Sprite>("bad").unwrap().tiers[0].pieces[0].image).unwrap();
        let pixels = blob.header().sections.iter().find(|section| section.tag == PIXELS).unwrap().len;
        let mut bytes = blob.as_bytes().to_vec();
        let at = bytes.len()
            - (pixels
                - blob.get::<Chunk>(deckle_runtime::format::Storage::of(&image).batch()).unwrap().offset)
                as usize;
        bytes[at + 100] ^= 1;

        let mut renderer = Gpu::shared().renderer(&Blob::from_bytes(bytes).unwrap());
        let draw = |renderer: &mut Renderer| {
            put(renderer, "good", corner(0.0, 0.0));
            put(renderer, "bad", corner(300.0, 0.0));
        };
        until(|| {
            renderer.begin([600, 300]);
            draw(&mut renderer);
            matches!(renderer.prepare(), Err(Error::Damaged(_)))
        });
        let picture = shot(&mut renderer, [600, 300], draw);
        assert!(image::imageops::crop_imm(&picture, 0, 0, 300, 300).to_image() == files[1].1);
        // A streamed sprite still has its stand-in.
        assert_eq!(
            (renderer.stats().blank, picture[(450, 150)][3]),
            if keys.is_empty() { (1, 0) } else { (0, 255) }
        );
    }
}

#[test]
fn no_flipped_byte_panics_or_changes_a_picture_in_silence() {
    let blob =
        compile("[[sprites]]\nfiles = 'b*'\nstream = true", &[("a", noise(3, 2, 1)), ("b", noise(2, 2, 2))]);
    let mut renderer = Gpu::shared().renderer(&blob);
    let id = renderer.blobs().next().unwrap().0;
    let mut attempt = |bytes: Vec<u8>| -> Result<RgbaImage, Error> {
        renderer.replace(id, Blob::from_bytes(bytes)?)?;
        renderer.begin([5, 2]);
        for (name, x) in [("a", 0.0), ("b", 3.0)] {
            let sprite = renderer.sprite(name)?;
            renderer.draw(sprite, corner(x, 0.0));
        }
        renderer.prepare_sharp()?;
        Ok(prepared(&renderer, [5, 2]))
    };
    let expected = attempt(blob.as_bytes().to_vec()).unwrap();
    for at in 0..blob.as_bytes().len() {
        let mut bytes = blob.as_bytes().to_vec();
        bytes[at] ^= 0x10;
        assert!(attempt(bytes).is_ok_and(|picture| picture != expected).then_some(at).is_none(), "byte {at}");
    }
}

#[test]
fn bc7_is_the_same_sampled_or_decoded_and_a_quarter_the_size() {
    let art =
        placed(&RgbaImage::from_fn(61, 45, |x, y| Rgba([x as u8 * 4, y as u8 * 5, 90, 255])), 70, 50, [3, 2]);
    let project = Project::new();
    project
        .png("shared.png", &art)
        .png("streamed.png", &image::imageops::flip_vertical(&art))
        .png("plain.png", &noise(9, 9, 1));
    project.config(
        "[[sprites]]\nfiles = 's*'\ncompression = 'bc7'\n[[sprites]]\nfiles = 'streamed*'\nstream = true",
    );
    let blob = project.build();
    let decoding = Gpu::new(wgpu::Features::empty());
    let [native, decoded] = [Gpu::shared(), &decoding].map(|gpu| {
        let mut renderer = gpu.renderer(&blob);
        ["shared", "streamed", "plain"].map(|name| {
            let expected = premultiplied(&project.picture(name, 0));
            let picture = gpu
                .shot(&mut renderer, expected.dimensions().into(), CLEAR, |r| put(r, name, corner(0.0, 0.0)));
            assert!(max_difference(&picture, &expected) <= 1, "{name}");
            renderer.stats().upload_bytes
        })
    });
    let ratio =
        if Gpu::shared().device.features().contains(wgpu::Features::TEXTURE_COMPRESSION_BC) { 4 } else { 1 };
    // Blocks are a little larger than the image.
    assert!(
        (0..2).all(|i| (native[i] * ratio).abs_diff(decoded[i]) * 10 < decoded[i]) && native[2] == decoded[2]
    );
}
