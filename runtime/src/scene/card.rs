//! A card that follows a reload, its live text, and the box under a point.

use std::fmt::{Display, Write};

use super::text::Ink;
use super::{Affine, Backend, Color, Draw, Followed, Handle, Paint, Scene, SpriteId, Typeface};
use crate::format::is_column;
use crate::{Card, LiveText, NameOf, Result, Sprite};

/// What a [`Card`] holds, with the handles of its pictures.
#[derive(Clone, Debug)]
pub struct CardFace {
    /// Its picture, with the row's own values.
    pub sprite: SpriteId,
    /// Its picture without its live text.
    pub blank: SpriteId,
    fields: Vec<(String, String)>,
    boxes: Vec<(String, [f32; 4])>,
    live: Vec<Slot>,
}

#[derive(Clone, Debug)]
struct Slot {
    parts: Vec<(String, String)>,
    font: Handle<Typeface>,
    /// Without its parts and its font.
    text: LiveText<'static>,
}

/// What a game says about one live value of a card.
#[derive(Clone, Copy)]
pub struct Live<'a> {
    name: &'a str,
    value: Option<&'a dyn Display>,
    color: Option<Color>,
}

impl<'a> Live<'a> {
    /// Shows `value` in the place of the row's.
    pub fn new(name: &'a str, value: &'a dyn Display) -> Self {
        Self { name, value: Some(value), color: None }
    }

    /// Keeps the row's value, to give it only a [colour](Self::color).
    pub fn own(name: &'a str) -> Self {
        Self { name, value: None, color: None }
    }

    /// Fills the text that it is in with this colour, in the place of the template's colour or gradient. The
    /// template's opacity stays.
    pub fn color(self, color: Color) -> Self {
        Self { color: Some(color), ..self }
    }
}

impl CardFace {
    /// As [`Card::field`].
    pub fn field(&self, column: &str) -> Option<&str> {
        self.fields.iter().find(|(name, _)| is_column(name, column)).map(|(_, cell)| cell.as_str())
    }

    /// As [`Card::rect`].
    pub fn rect(&self, name: &str) -> Option<[f32; 4]> {
        self.boxes.iter().find(|found| found.0 == name).map(|found| found.1)
    }

    /// The name of the topmost box under `point`, when the card is drawn with this [matrix](Scene::matrix).
    pub fn box_at(&self, matrix: Affine, point: [f32; 2]) -> Option<&str> {
        self.boxes.iter().rfind(|found| matrix.covers(found.1, point)).map(|found| found.0.as_str())
    }

    /// The name of each live value that it shows, with what the row has there.
    pub fn live(&self) -> impl Iterator<Item = (&str, &str)> {
        let parts = self.live.iter().flat_map(|slot| &slot.parts).filter(|part| !part.0.is_empty());
        parts.map(|(name, text)| (name.as_str(), text.as_str()))
    }
}

impl Followed for CardFace {
    fn read<B: Backend>(scene: &mut Scene<B>, name: &str, _: &str) -> Result<Self> {
        let blob = scene.require_blob_of::<Card>(name)?.clone();
        let mut card: Card = blob.require(name)?;
        let owned =
            |pairs: &[(&str, &str)]| pairs.iter().map(|&(name, text)| (name.into(), text.into())).collect();
        let (record, picture) = (scene.catalog.locate::<Card>(name)?, scene.catalog.locate::<Sprite>(name)?);
        // A later blob may have put a plain picture in its place.
        card.live.retain(|_| record.map(|found| found.0) == picture.map(|found| found.0));
        let slot = |text: &LiveText<'_>| {
            let (parts, font) = (owned(&text.parts), scene.font(text.font)?);
            Ok(Slot { parts, font, text: LiveText { parts: Vec::new(), font: "", ..*text } })
        };
        Ok(Self {
            live: card.live.iter().map(slot).collect::<Result<_>>()?,
            sprite: scene.sprite(name)?,
            blank: scene.sprite(card.blank(name))?,
            fields: owned(&card.fields),
            boxes: card.boxes.iter().map(|found| (found.name.into(), found.rect)).collect(),
        })
    }
}

impl<B: Backend> Scene<B> {
    /// The handle of the card with this name. It allocates only the first time.
    pub fn card(&mut self, name: impl NameOf<Card<'static>>) -> Result<Handle<CardFace>> {
        self.follow(name.text(), "")
    }

    /// Draws a card with these `values` in its live text. Any that is left out is the row's, and one that the
    /// card does not show is passed over.
    pub fn draw_card(&mut self, card: Handle<CardFace>, draw: Draw, values: &[Live<'_>]) {
        let Ok(face) = self.get(card) else { return self.list.missing += 1 };
        self.draw(face.blank, draw);
        if let Some(matrix) = self.matrix(face.blank, draw) {
            self.draw_live(&face, matrix, draw.paint, values);
        }
    }

    /// Draws only a card's live text, for a game that puts something between that and its
    /// [`blank`](CardFace::blank). `matrix` is that of the card's [draw](Self::matrix).
    pub fn draw_live(&mut self, face: &CardFace, matrix: Affine, paint: Paint, values: &[Live<'_>]) {
        for Slot { parts, font, text } in &face.live {
            let Ok(font) = self.get(*font) else { return self.list.missing += 1 };
            let mut color: Option<Color> = None;
            self.lettering.text.clear();
            for (name, own) in parts {
                let given =
                    values.iter().rev().filter(|value| !name.is_empty() && is_column(name, value.name));
                let line = &mut self.lettering.text;
                // As in SVG, an empty value leaves one space between its neighbours, and none at the start.
                let collapses = name.is_empty() && (line.is_empty() || line.ends_with(' '));
                let own = own.strip_prefix(' ').filter(|_| collapses).unwrap_or(own);
                _ = write!(line, "{}", given.clone().find_map(|it| it.value).unwrap_or(&own));
                color = given.clone().find_map(|it| it.color).or(color);
            }
            let (scale, [width, _]) = (text.size / font.size, self.lay_out(&font, f32::INFINITY, text.align));
            let fit = text.width.map_or(1.0, |room| (room / (width * scale)).min(1.0));
            let shrunk = Affine::placing([0.0, text.middle * (fit - 1.0)], [scale * fit; 2]);
            let outline = font.outline.and(Some(Color(text.outline_color)));
            let fill = color.map_or(Color(text.color), |it| it.times(Color([255, 255, 255, text.color[3]])));
            let ink = Ink { fill, is_flat: color.is_some(), outline, outline_on_top: text.outline_on_top };
            self.draw_set(&font, matrix, text.matrix * shrunk, ink, paint);
        }
    }
}
