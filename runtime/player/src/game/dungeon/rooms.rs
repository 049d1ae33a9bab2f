//! The art of the dungeon. Each scribble that has doorways is a room, `FOLDER/rooms/NAME`. The sprites
//! `FOLDER/hatching/NAME`, `FOLDER/border` and `FOLDER/border_doorway` go with it, if they are there.

use std::f32::consts::FRAC_PI_2;

use anyhow::{Result, ensure};
use deckle_runtime::render::{Affine, Bounds, Color, Draw, Paint, Renderer, ScribbleId};
use deckle_runtime::scribble::{Highlights, Moment, Pace, Scribble, Side, Sides, Tile};
use egui::Rect;

use super::map::Piece;
use crate::shell::{Art, Stage};

/// A highlight is in blue pencil.
const HIGHLIGHT_TINT: Color = Color::hex(0xcfe4ff);

#[derive(Clone)]
pub struct Room {
    name: String,
    /// Whether a rebuild has taken it away. Only the map still has it.
    pub is_gone: bool,
    pub title: String,
    pub doors: Sides,
    pub pace: Pace,
    scribble: ScribbleId,
    art: Art,
    hatching: Option<Art>,
    /// For a wall and for a doorway, as they lie above the tile.
    borders: [Option<Art>; 2],
}

pub struct Rooms {
    pub all: Vec<Room>,
}

impl Rooms {
    pub fn load(stage: &mut Stage) -> Result<Self> {
        let rooms = stage.all::<Scribble>()?.into_iter().filter(|scribble| scribble.doors != Sides::NONE);
        let names: Vec<String> = rooms.map(|scribble| scribble.name.into()).collect();
        let all = names.iter().filter_map(|name| Room::load(stage, name, name).transpose());
        Ok(Self { all: all.collect::<Result<_>>()? })
    }

    /// Takes up rebuilt blobs. Every room keeps its index, even if it is gone.
    pub fn reload(&mut self, stage: &mut Stage) -> Result<()> {
        let rebuilt = Self::load(stage)?.all;
        ensure!(!rebuilt.is_empty(), "the blobs have no rooms; list some under [[scribbles.rooms]]");
        self.all.iter_mut().for_each(|room| room.is_gone = true);
        for room in rebuilt {
            match self.all.iter_mut().find(|old| old.name == room.name) {
                Some(old) => *old = room,
                None => self.all.push(room),
            }
        }
        Ok(())
    }

    /// A piece with the doorways that its room has now.
    pub fn renewed(&self, piece: Piece) -> Piece {
        self.piece(piece.room).turned(piece.turns)
    }

    pub fn of(&self, piece: Piece) -> &Room {
        &self.all[piece.room]
    }

    /// A room the way round that it was drawn.
    pub fn piece(&self, room: usize) -> Piece {
        Piece { room, turns: 0, doors: self.all[room].doors }
    }

    /// Draws a border on the map's `side` of `square`, in the grid of the tile's hatching.
    pub fn draw_border(
        &self,
        renderer: &mut Renderer,
        piece: Piece,
        square: Rect,
        side: Side,
        moment: Moment,
    ) {
        let room = self.of(piece);
        let doorway = room.borders[1].filter(|_| piece.doors.has(side));
        let Some(border) = doorway.or(room.borders[0]) else { return };
        let centred = |turns: f32, scale: egui::Vec2| {
            Affine::translate(square.center().into())
                * Affine::rotate(turns * FRAC_PI_2)
                * Affine::scale(scale.into())
        };
        let (size, width) = (room.art.size, border.size.x);
        let above = Affine::translate([-width / 2.0, -width / 2.0 - border.size.y]);
        let matrix = centred(f32::from(side as u8), square.size() / width) * above;
        let (area, tile) = (
            Bounds::new((size / -2.0).into(), size.into()),
            centred(piece.turns as f32, square.size() / size),
        );
        renderer.scribbled(room.scribble, moment, area, tile, |renderer| {
            renderer.draw_affine(border.id, matrix, Paint::PLAIN);
        });
    }
}

impl Room {
    /// The sprite `name`, drawn by `scribble`; `None` if either is not there.
    pub fn load(stage: &mut Stage, name: &str, scribble: &str) -> Result<Option<Self>> {
        stage.sprite(name)?.map_or(Ok(None), |art| Self::of(stage, name, art, scribble))
    }

    /// Any `art` as the room `name`; `None` if the scribble is not there.
    pub fn of(stage: &mut Stage, name: &str, art: Art, scribble: &str) -> Result<Option<Self>> {
        let found =
            stage.find::<Scribble>(scribble)?.map(|found| found.pace().map(|pace| (found.doors, pace)));
        let Some((doors, pace)) = found.transpose()? else { return Ok(None) };
        let (folder, last) = name.rsplit_once('/').unwrap_or(("", name));
        let folder = &folder[..folder.rfind('/').map_or(0, |slash| slash + 1)];
        let mut letters = last.chars().map(|letter| if letter == '_' { ' ' } else { letter });
        Ok(Some(Self {
            name: name.into(),
            is_gone: false,
            title: letters.next().into_iter().flat_map(char::to_uppercase).chain(letters).collect(),
            doors,
            pace,
            scribble: stage.runtime(|renderer| renderer.scribble(scribble))?,
            art,
            hatching: stage.sprite(&format!("{folder}hatching/{last}"))?,
            borders: [
                stage.sprite(&format!("{folder}border"))?,
                stage.sprite(&format!("{folder}border_doorway"))?,
            ],
        }))
    }

    /// Draws both passes of a tile into `square`, after so many quarter turns.
    pub fn draw(&self, renderer: &mut Renderer, square: Rect, turns: f32, tile: &Tile, now: f64) {
        if let Some(hatching) = self.hatching {
            renderer.draw_scribbled(
                hatching.id,
                filling(hatching, square, turns),
                self.scribble,
                tile.hatching.at(now),
            );
        }
        self.draw_alone(renderer, square, turns, Color::WHITE, tile.room.at(now));
    }

    /// Draws the room alone, faintly; less so if it is `lit`.
    pub fn draw_highlight(
        &self,
        renderer: &mut Renderer,
        square: Rect,
        turns: i32,
        lit: bool,
        moment: Moment,
    ) {
        let tint = HIGHLIGHT_TINT.with_alpha(Highlights::<()>::OPACITY + if lit { 0.25 } else { 0.0 });
        self.draw_alone(renderer, square, turns as f32, tint, moment);
    }

    #[inline]
    pub fn draw_alone(&self, renderer: &mut Renderer, square: Rect, turns: f32, tint: Color, moment: Moment) {
        renderer.draw_scribbled(
            self.art.id,
            filling(self.art, square, turns).tint(tint),
            self.scribble,
            moment,
        );
    }
}

#[inline]
fn filling(art: Art, square: Rect, turns: f32) -> Draw {
    let scale = square.size() / art.size;
    Draw::at(square.center().into()).pivot([0.5; 2]).scale_xy(scale.into()).rotation(turns * FRAC_PI_2)
}
