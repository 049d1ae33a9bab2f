//! The character on a previewed card, come to life.
//!
//! The card has its pose baked in, so the card's box `art` is first covered with blank paper and the
//! card's backdrop. The character then plays its resting clip in the box `figure`.

use anyhow::Result;
use deckle_runtime::format::Card;
use deckle_runtime::render::{Bounds, Color};
use egui::emath::RectTransform;
use egui::{Align2, Color32, Pos2, Rect, Ui, pos2, vec2};

use crate::actor::{Actor, Role};
use crate::look::SHEET;
use crate::shell::mark;
use crate::stage::Stage;

/// The sprite that blank paper is tiled with, if there is one.
const PAPER: &str = "ui/paper";
/// How far the line round a card's art reaches into it, in the card's pixels.
const FRAME: f32 = 4.0;

pub struct Idler {
    actor: Actor,
    /// The part of the armature's space that the clip covers.
    area: Rect,
    /// The card's boxes `art` and `figure`.
    boxes: [Rect; 2],
    /// The sprite that lies behind the character, if there is one of this name.
    backdrop: String,
    start: f64,
}

impl Idler {
    /// The character of the card `key`, if that has a pose with a clip to play, and a box to play it in.
    pub fn of(stage: &mut Stage, key: &str) -> Result<Option<Self>> {
        let Some(card) = stage.find::<Card>(key)? else { return Ok(None) };
        let field =
            |column| card.field(column).map(str::trim).filter(|cell| !cell.is_empty()).map(String::from);
        let marked = |name| {
            card.rect(name).map(|[x, y, width, height]| Rect::from_min_size(pos2(x, y), vec2(width, height)))
        };
        let (Some(pose), Some(window)) = (field("pose"), marked("art").or(marked("figure"))) else {
            return Ok(None);
        };
        let (skin, boxes) = (field("skin"), [window, marked("figure").unwrap_or(window)]);
        let backdrop =
            format!("cards/art/{}", field("art").as_deref().or(key.rsplit('/').next()).unwrap_or_default());

        let Some(mut actor) = Actor::posed(stage, &pose, skin.as_deref())? else { return Ok(None) };
        let Some(clip) = actor.resting_clip() else { return Ok(None) };
        actor.role = Role::Clip(clip);
        Ok(Some(Self { area: actor.area()?, actor, boxes, backdrop, start: stage.time() }))
    }

    /// Draws over the card `key`, which has been fitted into `rect`.
    pub fn draw(&mut self, ui: &Ui, stage: &mut Stage, key: &str, rect: Rect) -> Result<()> {
        let Some(card) = stage.sprite(key)? else { return Ok(()) };
        let on_screen = RectTransform::from_to(Rect::from_min_size(Pos2::ZERO, card.size), card.fitted(rect));
        let [window, figure] = self.boxes.map(|part| on_screen.transform_rect(part));
        let clip = window.shrink(FRAME * on_screen.scale().x).intersect(ui.clip_rect());
        let whole = Bounds { min: window.min.into(), max: window.max.into() };
        stage.paint(clip, |renderer| renderer.fill(whole, Color(SHEET.to_array())));
        if let Some(paper) = stage.sprite(PAPER)? {
            let tile = paper.size * on_screen.scale();
            let count = (window.size() / tile).ceil();
            for (x, y) in (0..count.y as u16).flat_map(|y| (0..count.x as u16).map(move |x| (x, y))) {
                let corner = window.min + tile * vec2(x.into(), y.into());
                stage.draw(paper, Rect::from_min_size(corner, tile), Color32::WHITE, clip);
            }
        }
        if let Some(backdrop) = stage.sprite(&self.backdrop)? {
            stage.draw(backdrop, window, Color32::WHITE, clip);
        }

        let frame = self.actor.clip()?.map_or(0.0, |clip| (stage.time() - self.start) * clip.rate);
        self.actor.go_to(frame)?;
        let size = self.area.size() * (figure.size() / self.area.size()).min_elem();
        let place = Align2::CENTER_BOTTOM.align_size_within_rect(size, figure);
        mark(ui.ctx(), "idler", place, &self.actor.skin);
        ui.ctx().request_repaint();
        self.actor.draw(stage, RectTransform::from_to(self.area, place), clip)
    }
}
