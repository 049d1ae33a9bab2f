//! A card, with its fields, its named boxes, and its live values to try.

use anyhow::Result;
use deckle_runtime::Card;
use deckle_runtime::render::{CardFace, Handle, Live};
use egui::{Align2, FontId, Painter, Rect, TextEdit, Ui, Vec2, pos2, vec2};

use super::view::{Kind, View, facts, guide, placed};
use crate::look::{RED, mark};
use crate::shell::{Art, Stage, Usage, warn};

pub const KIND: Kind = Kind {
    title: "Cards",
    names: |stage| stage.names::<Card>(),
    open: |stage, name| Ok(CardView::open(stage, name)?.map(|view| Box::new(view) as _)),
};

pub struct CardView {
    art: Art,
    card: Handle<CardFace>,
    fields: Vec<(String, String)>,
    boxes: Vec<(String, Rect)>,
    /// Each name once, with its text and whether that has been set.
    values: Vec<(String, String, bool)>,
}

impl CardView {
    fn open(stage: &mut Stage, name: &str) -> Result<Option<Self>> {
        let (Some(art), Some(blob)) = (stage.sprite(name)?, stage.blob_of::<Card>(name)?) else {
            return Ok(None);
        };
        let (card, handle) = (blob.require::<Card>(name)?, stage.runtime(|renderer| renderer.card(name))?);
        let mut values: Vec<(String, String, bool)> = Vec::new();
        for (name, text) in stage.runtime(|renderer| renderer.get(handle))?.live() {
            values.extend(
                values.iter().all(|known| known.0 != name).then(|| (name.into(), text.into(), false)),
            );
        }
        let rect = |[x, y, width, height]: [f32; 4]| Rect::from_min_size(pos2(x, y), vec2(width, height));
        Ok(Some(Self {
            art,
            card: handle,
            fields: card.fields.iter().map(|&(column, cell)| (column.into(), cell.into())).collect(),
            boxes: card.boxes.iter().map(|found| (found.name.into(), rect(found.rect))).collect(),
            values,
        }))
    }

    /// The card `name` with these live values, as `--set` gives them.
    pub fn with(stage: &mut Stage, name: &str, values: &[(String, String)]) -> Result<Self> {
        stage.runtime(|renderer| renderer.card(name))?;
        let mut view = Self::open(stage, name)?.ok_or_else(|| Usage(format!("`{name}` is no card")))?;
        for (key, text) in values {
            let known = view.values.iter().map(|known| known.0.as_str()).collect::<Vec<_>>().join("`, `");
            let Some(value) = view.values.iter_mut().find(|known| known.0 == key.to_lowercase()) else {
                let help = match known.as_str() {
                    "" => "give its text `data-live` in the template".into(),
                    known => format!("it has `{known}`"),
                };
                return Err(Usage(format!("the card `{name}` has no live value `{key}`; {help}")).into());
            };
            (value.1, value.2) = (text.clone(), true);
            let texts = stage.find::<Card>(name)?.into_iter().flat_map(|card| card.live);
            let fonts = texts.filter(|live| live.parts.iter().any(|part| part.0 == value.0));
            let mut lacking = None;
            for font in fonts.map(|live| live.font.to_owned()).collect::<Vec<_>>() {
                let font =
                    stage.runtime(|renderer| renderer.font(&font).and_then(|font| renderer.get(font)))?;
                lacking = lacking.or(text.chars().find(|&it| !it.is_control() && !font.has(it)));
            }
            if let Some(lacking) = lacking {
                warn(format_args!("`{lacking}` is not baked for `{key}`; list it in `data-characters`"));
            }
        }
        Ok(view)
    }
}

impl View for CardView {
    fn size(&self) -> Vec2 {
        self.art.size
    }

    fn draw(&mut self, stage: &mut Stage, rect: Rect, clip: Rect) -> Result<()> {
        let values: Vec<_> =
            self.values.iter().filter(|value| value.2).map(|(name, text, _)| Live::new(name, text)).collect();
        stage.paint(clip, |renderer| renderer.draw_card(self.card, self.art.over(rect), &values));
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
        for (name, text, is_set) in &mut self.values {
            ui.horizontal(|ui| {
                let field = ui.add(TextEdit::singleline(text).desired_width(84.0));
                *is_set |= field.changed();
                mark(ui.ctx(), format_args!("live:{name}"), field.rect, text);
                ui.label(format!("live {name}"));
            });
        }
        facts(ui, &self.fields);
        Ok(())
    }
}
