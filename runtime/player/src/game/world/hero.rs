//! Who walks the map: the game's knight, or a pawn if the blob has no such rig.

use std::f32::consts::TAU;

use anyhow::Result;
use deckle_runtime::armature::{Armature, DEFAULT_SKIN, Frame, Play, Rig};
use deckle_runtime::map::{Map, Perspective, Spot};
use deckle_runtime::render::{Affine, Color, Costume, Paint, Renderer, SpriteId, Vertex};
use egui::{Pos2, Vec2, vec2};

use crate::shell::Stage;

const RIG: &str = "rigs/hero/body";
const SKIN: &str = "knight";
/// Pixels of the map for each of the rig's.
const SCALE: f32 = 0.12;
/// In pixels of the map, each second.
const SPEED: f32 = 80.0;
const RUNNING: f32 = 1.9;

pub struct Hero {
    pub at: Pos2,
    pub velocity: Vec2,
    /// The places still to walk to, the last first.
    pub route: Vec<Pos2>,
    /// What every length is multiplied by, so that a map with more rows in view plays the same.
    pub unit: f32,
    pub has_moved: bool,
    faces_left: bool,
    figure: Option<(Rig, Costume, Frame)>,
}

impl Hero {
    pub fn new(stage: &mut Stage, map: &Map) -> Result<Self> {
        let mut figure = None;
        if let Some(Armature { skins, .. }) = stage.find(RIG)? {
            let skin = if skins.iter().any(|skin| skin == SKIN) { SKIN } else { DEFAULT_SKIN };
            let (rig, costume) = stage.runtime(|renderer| (renderer.rig(RIG), renderer.costume(RIG, skin)));
            figure = Some((rig?, costume?, Frame::default()));
        }
        let unit = map.perspective.rows as f32 / Perspective::default().rows as f32;
        let (at, velocity) = (map.start.into(), Vec2::ZERO);
        Ok(Self { at, velocity, route: Vec::new(), unit, has_moved: false, faces_left: false, figure })
    }

    /// Takes up a rebuilt rig and map, and stays in place unless that can no longer be stood on.
    pub fn reload(&mut self, stage: &mut Stage, map: &Map) -> Result<()> {
        let new = Self::new(stage, map)?;
        let at = if map.is_blocked(self.at.into()) { new.at } else { self.at };
        *self = Self { at, has_moved: self.has_moved, faces_left: self.faces_left, ..new };
        Ok(())
    }

    pub fn speed(&self) -> f32 {
        SPEED * self.unit
    }

    /// Walks one `way`, or along the route if that is none.
    pub fn walk(&mut self, map: &Map, way: Vec2, running: bool, seconds: f32) {
        let reach = self.speed() * seconds * if running { RUNNING } else { 1.0 };
        if reach == 0.0 {
            return;
        }
        let to_go = self.route.last().map_or(way.normalized() * reach, |&next| next - self.at);
        let step = to_go.normalized() * to_go.length().min(reach);
        let moved = Pos2::from(map.walk(self.at.into(), step.into())) - self.at;
        if to_go.length() <= reach || moved.dot(step) < step.length_sq() / 20.0 {
            self.route.pop();
        }
        (self.at, self.velocity) = (self.at + moved, moved / seconds);
        self.has_moved |= moved != Vec2::ZERO;
        if step.x.abs() > step.length() / 10.0 {
            self.faces_left = step.x < 0.0;
        }
    }

    /// Works out the frame of the clip that suits the pace.
    pub fn pose(&mut self, stage: &mut Stage) -> Result<()> {
        let (pace, time) = (self.velocity.length() / self.speed(), stage.time());
        let Some((rig, costume, frame)) = &mut self.figure else { return Ok(()) };
        let (clip, tempo) = match pace {
            ..0.05 => ("idle", 1.0),
            ..1.3 => ("walk", 1.6),
            _ => ("run", 1.3),
        };
        let set = |_: &mut Renderer| {
            let play = rig.find_clip(clip)?.map_or(Play::SETUP, |clip| clip.at(time * tempo).looping());
            frame.set(rig, costume.skin(), play)
        };
        Ok(stage.runtime(set)?)
    }

    pub fn draw(&self, renderer: &mut Renderer, spot: Spot) -> deckle_runtime::Result<()> {
        let size = spot.scale * self.unit;
        let place = Affine::translate(spot.position)
            * Affine::scale([if self.faces_left { -size } else { size }, size]);
        oval(renderer, place, 0.0, vec2(9.0, 3.0), Color::hex(0x3a2a4a).with_alpha(0.25));
        if let Some((_, costume, frame)) = &self.figure {
            return renderer.draw_posture(
                frame.posture(),
                costume,
                place * Affine::scale([SCALE; 2]),
                Paint::PLAIN,
            );
        }
        for (rim, color) in [(0.8, 0x332f38), (0.0, 0xd9503f)] {
            for (height, radii) in [(2.0, vec2(6.5, 2.5)), (8.0, vec2(3.5, 7.0)), (17.0, vec2(4.5, 4.5))] {
                oval(renderer, place, height, radii + Vec2::splat(rim), Color::hex(color));
            }
        }
        Ok(())
    }
}

/// Fills an ellipse whose middle is at `height` over the origin of `place`.
fn oval(renderer: &mut Renderer, place: Affine, height: f32, radii: Vec2, tint: Color) {
    const CORNERS: usize = 24;
    let corner = |index: usize| Vec2::angled(index as f32 * TAU / CORNERS as f32) * radii - vec2(0.0, height);
    let corners = (0..CORNERS).map(|index| Vertex { position: corner(index).into(), uv: [0.5; 2] });
    let fan: [[u8; 3]; CORNERS - 2] = std::array::from_fn(|index| [0, index as u8 + 1, index as u8 + 2]);
    renderer.draw_mesh(SpriteId::WHITE, corners, fan.as_flattened(), place, Paint { tint, ..Paint::PLAIN });
}
