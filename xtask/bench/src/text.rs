//! Text that is set in each frame.

use anyhow::Result;
use deckle_runtime::Blob;
use deckle_runtime::render::{Align, Color, Draw};
use deckle_tests::gpu::Gpu;

use crate::harness::{Bench, write};
use crate::runtime::{SCREEN, compile, crowd};

pub fn run(bench: &mut Bench) -> Result<()> {
    let dir = bench.scratch("text")?.join("art");
    write(&dir.join("deckle.toml"), "[[fonts]]\nname = 'numbers'\nsize = 24")?;
    let mut renderer = Gpu::shared().renderer(&Blob::open(compile(&dir, &dir)?)?);
    let (style, mut rng) = (renderer.font("numbers")?.align(Align::Center), fastrand::Rng::with_seed(1));
    let label = |_| {
        let position = SCREEN.map(|side| 60.0 + (side - 120) as f32 * rng.f32());
        (rng.u32(10_000..100_000).to_string(), position, Color::hex(rng.u32(..)))
    };
    let labels: Vec<_> = (0..10_000).map(label).collect();
    crowd(bench, &mut renderer, "10,000 labels of five characters", 2.0, 50_000, |renderer, time| {
        for (text, [x, y], tint) in &labels {
            renderer.draw_text(style, text, Draw::at([*x, y - time]).tint(*tint));
        }
    })
}
