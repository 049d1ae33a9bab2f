//! A card that follows a reload, and the box under a point.

use super::{Affine, Backend, Followed, Handle, Scene, SpriteId};
use crate::format::is_column;
use crate::{Card, NameOf, Result};

/// What a [`Card`] holds, with the handle of its picture.
#[derive(Clone, Debug)]
pub struct CardFace {
    /// Its picture.
    pub sprite: SpriteId,
    fields: Vec<(String, String)>,
    boxes: Vec<(String, [f32; 4])>,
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
}

impl Followed for CardFace {
    fn read<B: Backend>(scene: &mut Scene<B>, name: &str, _: &str) -> Result<Self> {
        let card: Card = scene.require_blob_of::<Card>(name)?.require(name)?;
        let fields = card.fields.iter().map(|&(column, cell)| (column.into(), cell.into())).collect();
        let boxes = card.boxes.iter().map(|found| (found.name.into(), found.rect)).collect();
        Ok(Self { sprite: scene.sprite(name)?, fields, boxes })
    }
}

impl<B: Backend> Scene<B> {
    /// The handle of the card with this name. It allocates only the first time.
    pub fn card(&mut self, name: impl NameOf<Card<'static>>) -> Result<Handle<CardFace>> {
        self.follow(name.text(), "")
    }
}
