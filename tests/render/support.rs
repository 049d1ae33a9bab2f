//! What the drawing tests share.

use std::time::{Duration, Instant};

use deckle_runtime::Blob;
use deckle_runtime::render::{Draw, Renderer, Stats};
use deckle_tests::Project;
use deckle_tests::gpu::{CLEAR, Gpu, OPTIONS};
use image::RgbaImage;

pub const RED: [u8; 4] = [255, 0, 0, 255];
pub const GREEN: [u8; 4] = [0, 255, 0, 255];
pub const BLUE: [u8; 4] = [0, 0, 255, 255];
pub const MIB: u64 = 1 << 20;

/// A blob of PNG files.
pub fn compile(config: &str, files: &[(&str, RgbaImage)]) -> Blob {
    let project = Project::new();
    for (name, picture) in files {
        project.png(&format!("{name}.png"), picture);
    }
    project.config(config).build()
}

pub fn renderer(config: &str, files: &[(&str, RgbaImage)]) -> Renderer {
    Gpu::shared().renderer(&compile(config, files))
}

/// Draws a sprite by name.
pub fn put(renderer: &mut Renderer, name: &str, draw: Draw) {
    let sprite = renderer.sprite(name).unwrap();
    renderer.draw(sprite, draw);
}

/// Places a sprite by its top left corner.
pub fn corner(x: f32, y: f32) -> Draw {
    Draw::at([x, y]).pivot([0.0; 2])
}

/// One sharp frame on a clear target.
#[track_caller]
pub fn shot(renderer: &mut Renderer, size: [u32; 2], draw: impl FnOnce(&mut Renderer)) -> RgbaImage {
    Gpu::shared().shot(renderer, size, CLEAR, draw)
}

/// Prepares one frame, as a game does, without waiting.
#[track_caller]
pub fn frame(renderer: &mut Renderer, size: [u32; 2], draw: impl FnOnce(&mut Renderer)) -> Stats {
    renderer.begin(size);
    draw(renderer);
    renderer.prepare().unwrap();
    Gpu::shared().queue.submit([]);
    renderer.stats()
}

/// The frame that was prepared last.
pub fn prepared(renderer: &Renderer, size: [u32; 2]) -> RgbaImage {
    Gpu::shared().picture(OPTIONS, size, CLEAR, |pass| renderer.render(pass))
}

/// Runs `step` until it says that it is done.
#[track_caller]
pub fn until(mut step: impl FnMut() -> bool) {
    let start = Instant::now();
    while !step() {
        assert!(start.elapsed() < Duration::from_secs(60), "the renderer never settles");
        std::thread::sleep(Duration::from_millis(2));
    }
}

/// Repeats a frame until it is sharp, and gives the figures of each.
#[track_caller]
pub fn settle(renderer: &mut Renderer, size: [u32; 2], draw: impl Fn(&mut Renderer)) -> Vec<Stats> {
    let mut frames = Vec::new();
    until(|| {
        frames.push(frame(renderer, size, &draw));
        renderer.stats().waiting == 0
    });
    frames
}

/// The colour of the card with this number.
pub fn card_colour(number: usize) -> [u8; 4] {
    [(number * 5) as u8, (number * 37 + 9) as u8, 200 - (number / 51) as u8, 255]
}

/// `count` plain cards of 128 by 192 named `card/0` and on, under a rule with these `keys`, and a
/// shared sprite named `ui`.
pub fn cards(count: usize, keys: &str) -> Blob {
    let project = Project::new();
    for number in 0..count {
        let [r, g, b, _] = card_colour(number);
        let rect = format!(r#"<rect width="128" height="192" fill="rgb({r},{g},{b})"/>"#);
        let svg = format!(r#"<svg xmlns="http://www.w3.org/2000/svg" width="128" height="192">{rect}</svg>"#);
        project.file(&format!("card/{number}.svg"), svg);
    }
    project.png("ui.png", &deckle_tests::pictures::solid(8, 8, RED));
    project.config(&format!("[[sprites]]\nfiles = 'card/*'\n{keys}")).build()
}

/// A target that holds [`spread`] cards.
pub const TABLE: [u32; 2] = [256, 256];

/// Draws cards at `scale`, so closely that 64 of them leave 32 by 32 pixels of each showing.
pub fn spread(renderer: &mut Renderer, numbers: impl IntoIterator<Item = usize>, scale: f32) {
    for (place, number) in numbers.into_iter().enumerate() {
        let draw = corner((place % 8 * 32) as f32, (place / 8 * 32) as f32).scale(scale);
        put(renderer, &format!("card/{number}"), draw);
    }
}

/// Checks that the prepared frame shows the cards that were [`spread`].
#[track_caller]
pub fn assert_spread(renderer: &Renderer, numbers: impl IntoIterator<Item = usize>) {
    let picture = prepared(renderer, TABLE);
    for (place, number) in (0..).zip(numbers) {
        assert_eq!(picture[(place % 8 * 32 + 9, place / 8 * 32 + 9)].0, card_colour(number), "card {number}");
    }
}

/// A device whose textures end at 256 pixels, so that a frame holds 32,768 quads.
pub fn with_small_textures() -> Gpu {
    Gpu::limited(wgpu::Features::empty(), |limits| limits.max_texture_dimension_2d = 256)
}

/// The sum of the differences between all channels of two pictures.
pub fn distance(a: &RgbaImage, b: &RgbaImage) -> f32 {
    a.iter().zip(b.iter()).map(|(a, b)| u32::from(a.abs_diff(*b))).sum::<u32>() as f32
}
