//! The dungeon under `--bench`: `--count` tiles fill the window, and every one is always being
//! drawn, each at its own time and from its own origin or doorways.

use anyhow::{Context, Result};
use deckle_runtime::Sprite;
use deckle_runtime::render::{Color, SpriteId};
use deckle_runtime::scribble::{Effect, Origin, Scribble, Sides, Source};
use egui::{Rect, Vec2, vec2};

use super::rooms::{Room, Rooms};
use crate::shell::Stage;

const FRAME_SECONDS: f64 = 1.0 / 60.0;

/// How many sprites stand in for rooms, in a blob that has none.
const STAND_INS: usize = 64;

struct Member {
    room: usize,
    square: Rect,
    turns: f32,
    effect: Effect,
}

pub struct Crowd {
    rooms: Vec<Room>,
    members: Vec<Member>,
    /// Images that were uploaded once the first view had loaded.
    steady_uploads: u32,
}

impl Crowd {
    pub fn new(stage: &mut Stage, rooms: &Rooms, count: u32) -> Result<Self> {
        let rooms = if rooms.all.is_empty() { stand_ins(stage)? } else { rooms.all.clone() };
        let screen = stage.screen();
        let columns = (count as f32 * screen.aspect_ratio()).sqrt().ceil().max(1.0) as u32;
        let side = (screen.size() / vec2(columns as f32, count.div_ceil(columns) as f32)).min_elem();
        let mut random = fastrand::Rng::with_seed(1);
        let member = |(index, (number, room)): (u32, (usize, &Room))| {
            let doors: Sides = room.doors.iter().filter(|_| random.bool()).collect();
            let origin = Origin::ALL[random.usize(..Origin::ALL.len())];
            let source =
                if doors == Sides::NONE || random.bool() { Source::from(origin) } else { doors.into() };
            let effect = Effect::new(source, -FRAME_SECONDS - random.f64() * room.pace.duration(source));
            let corner = screen.min + vec2((index % columns) as f32, (index / columns) as f32) * side;
            let (square, turns) = (Rect::from_min_size(corner, Vec2::splat(side)), random.u8(..4).into());
            Member { room: number, square, turns, effect }
        };
        let members = (0..count).zip(rooms.iter().enumerate().cycle()).map(member).collect();
        Ok(Self { rooms, members, steady_uploads: 0 })
    }

    pub fn draw(&mut self, stage: &mut Stage, frame: u32) {
        let now = f64::from(frame) * FRAME_SECONDS;
        if frame > 1 {
            self.steady_uploads += stage.report().stats.uploads;
        }
        for Member { room, effect, .. } in &mut self.members {
            if self.rooms[*room].pace.end(*effect) < now + FRAME_SECONDS {
                effect.start = now - FRAME_SECONDS;
            }
        }
        stage.paint(stage.screen(), |renderer| {
            for member in &self.members {
                self.rooms[member.room].draw_alone(
                    renderer,
                    member.square,
                    member.turns,
                    Color::WHITE,
                    member.effect.at(now),
                );
            }
        });
    }

    pub fn figures(&self) -> [(&'static str, f64); 2] {
        [("tiles", self.members.len() as f64), ("steady_uploads", self.steady_uploads.into())]
    }
}

/// Some of the blobs' sprites, or else a plain square, with their first scribble.
fn stand_ins(stage: &mut Stage) -> Result<Vec<Room>> {
    let scribble = stage.names::<Scribble>()?.into_iter().next();
    let scribble =
        scribble.context("the blob has no scribble; add a [[scribbles]] rule to its deckle.toml")?;
    let drawable = stage.all::<Sprite>()?.into_iter().filter(|sprite| !sprite.tiers.is_empty());
    let names: Vec<String> = drawable.take(STAND_INS).map(|sprite| sprite.name.into()).collect();
    if names.is_empty() {
        let plain = stage.art(SpriteId::WHITE).context("the renderer has no plain sprite")?;
        return Ok(Vec::from_iter(Room::of(stage, "plain", plain, &scribble)?));
    }
    names.iter().filter_map(|name| Room::load(stage, name, &scribble).transpose()).collect()
}
