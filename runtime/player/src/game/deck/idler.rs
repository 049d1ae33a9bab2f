//! A previewed card whose character has come to life.

use anyhow::Result;
use deckle_runtime::Card;
use egui::emath::RectTransform;
use egui::{Align2, Color32, Pos2, Rect, Ui, pos2, vec2};

use crate::look::mark;
use crate::shell::{Art, Stage};
use crate::viewer::kinds::actor::{Actor, Role};

pub struct Idler {
    /// The card without its pose.
    card: Art,
    /// The card's box `figure`.
    figure: Rect,
    actor: Actor,
    /// The part of the armature's space that the clip covers.
    area: Rect,
    start: f64,
}

impl Idler {
    /// The character of the card `key`, if it has one with a clip to play and a box to play it in.
    pub fn of(stage: &mut Stage, key: &str) -> Result<Option<Self>> {
        let Some(card) = stage.sprite(&Card::without_figure(key))? else { return Ok(None) };
        let Some(record) = stage.find::<Card>(key)? else { return Ok(None) };
        let field = |column| record.field(column).filter(|cell| !cell.is_empty()).map(String::from);
        let (Some(pose), Some([x, y, width, height]), skin) =
            (field("pose"), record.rect("figure"), field("skin"))
        else {
            return Ok(None);
        };
        let Some(mut actor) = Actor::posed(stage, &pose, skin.as_deref())? else { return Ok(None) };
        let Some(clip) = actor.resting_clip() else { return Ok(None) };
        actor.role = Role::Clip(clip);
        let figure = Rect::from_min_size(pos2(x, y), vec2(width, height));
        Ok(Some(Self { card, figure, area: actor.area()?, actor, start: stage.time() }))
    }

    /// Draws the card as large as fits in `rect`, with the character standing in its box.
    pub fn draw(&mut self, ui: &Ui, stage: &mut Stage, rect: Rect) -> Result<()> {
        let (whole, rect) = (Rect::from_min_size(Pos2::ZERO, self.card.size), self.card.fitted(rect));
        stage.draw(self.card, rect, Color32::WHITE, ui.clip_rect());

        let figure = RectTransform::from_to(whole, rect).transform_rect(self.figure);
        let size = self.area.size() * (figure.size() / self.area.size()).min_elem();
        let place = Align2::CENTER_BOTTOM.align_size_within_rect(size, figure);
        mark(ui.ctx(), "idler", place, &self.actor.skin);
        ui.ctx().request_repaint();
        let frame = self.actor.clip()?.map_or(0.0, |clip| (stage.time() - self.start) * clip.rate);
        self.actor.go_to(frame)?;
        self.actor.draw(stage, RectTransform::from_to(self.area, place), ui.clip_rect())
    }
}
