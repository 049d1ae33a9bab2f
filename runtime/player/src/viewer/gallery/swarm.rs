//! The gallery under `--bench`: `--count` of the blob's sprites, each moving and turning.

use anyhow::{Result, ensure};
use deckle_runtime::Sprite;
use deckle_runtime::render::{Draw, SpriteId};
use egui::{Vec2, vec2};

use crate::shell::Stage;

/// How many times over the sprites cover the window.
const COVER: f32 = 2.0;

struct Mote {
    sprite: SpriteId,
    scale: f32,
    position: Vec2,
    rotation: f32,
}

pub struct Swarm {
    motes: Vec<Mote>,
}

impl Swarm {
    /// Takes the sprites in turn, passing over those with nothing to draw.
    pub fn new(stage: &mut Stage, count: u32) -> Result<Self> {
        let drawable = stage.all::<Sprite>()?.into_iter().filter(|sprite| !sprite.tiers.is_empty());
        let names: Vec<String> = drawable.take(count as usize).map(|sprite| sprite.name.into()).collect();
        ensure!(!names.is_empty() || count == 0, "the blob has no sprite to draw");
        let arts =
            names.iter().filter_map(|name| stage.sprite(name).transpose()).collect::<Result<Vec<_>>>()?;
        let screen = stage.screen();
        let side = (screen.area() * COVER / count as f32).sqrt().min(64.0);
        let mut random = fastrand::Rng::with_seed(1);
        let mote = |art: &crate::shell::Art| Mote {
            sprite: art.id,
            scale: side / art.size.max_elem(),
            position: screen.shrink(side * 1.5).lerp_inside(vec2(random.f32(), random.f32())).to_vec2(),
            rotation: random.f32() * std::f32::consts::TAU,
        };
        Ok(Self { motes: arts.iter().cycle().take(count as usize).map(mote).collect() })
    }

    pub fn draw(&self, stage: &mut Stage, frame: u32) {
        let turn = (frame % 3600) as f32 / 30.0;
        let sway = Vec2::angled(turn) * 3.0;
        stage.paint(stage.screen(), |renderer| {
            for mote in &self.motes {
                renderer.draw(
                    mote.sprite,
                    Draw::at((mote.position + sway).into()).scale(mote.scale).rotation(mote.rotation + turn),
                );
            }
        });
    }
}
