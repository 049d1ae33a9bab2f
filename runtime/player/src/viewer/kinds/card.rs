//! A card, with its fields and named boxes.

use anyhow::Result;
use deckle_runtime::Card;
use egui::{Align2, Color32, FontId, Painter, Rect, Ui, Vec2, pos2, vec2};

use super::view::{Kind, Opened, View, facts, guide, placed};
use crate::look::RED;
use crate::shell::{Art, Stage};

pub const KIND: Kind = Kind { title: "Cards", names: |stage| stage.names::<Card>(), open };

struct CardView {
    art: Art,
    fields: Vec<(String, String)>,
    boxes: Vec<(String, Rect)>,
}

fn open(stage: &mut Stage, name: &str) -> Result<Opened> {
    let (Some(art), Some(card)) = (stage.sprite(name)?, stage.find::<Card>(name)?) else { return Ok(None) };
    let rect = |[x, y, width, height]: [f32; 4]| Rect::from_min_size(pos2(x, y), vec2(width, height));
    Ok(Some(Box::new(CardView {
        art,
        fields: card.fields.iter().map(|&(column, cell)| (column.into(), cell.into())).collect(),
        boxes: card.boxes.iter().map(|found| (found.name.into(), rect(found.rect))).collect(),
    })))
}

impl View for CardView {
    fn size(&self) -> Vec2 {
        self.art.size
    }

    fn draw(&mut self, stage: &mut Stage, rect: Rect, clip: Rect) -> Result<()> {
        stage.draw(self.art, rect, Color32::WHITE, clip);
        Ok(())
    }

    fn guides(&mut self, painter: &Painter, rect: Rect) {
        for (name, part) in &self.boxes {
            let part = placed(*part, self.art.size, rect);
            guide(painter, part, RED);
            painter.text(part.left_top(), Align2::LEFT_BOTTOM, name, FontId::proportional(12.0), RED);
        }
    }

    fn inspect(&mut self, ui: &mut Ui, _: &mut Stage) -> Result<()> {
        facts(ui, &self.fields);
        Ok(())
    }
}
