//! Draws a sequence as it is at a moment.

use super::{Backend, Draw, Followed, Handle, Scene, SpriteId};
use crate::{NameOf, Result, Sequence};

/// A [`Sequence`] with the handles of its sprites.
#[derive(Clone, Debug)]
pub struct Animation {
    timing: Sequence<'static>,
    sprites: Vec<SpriteId>,
}

impl Animation {
    /// Its frames, in the order that they show. A grid's own sequence has its cells.
    pub fn sprites(&self) -> &[SpriteId] {
        &self.sprites
    }

    /// The frame that shows `seconds` after the start; the first, if the sequence has no rate.
    #[inline]
    pub fn at(&self, seconds: f64) -> Option<SpriteId> {
        self.sprites.get(self.timing.index_at(seconds).unwrap_or(0)).copied()
    }

    /// The seconds that it takes to play once.
    pub fn length(&self) -> f64 {
        self.timing.length()
    }

    /// Whether it does not loop, and is over `seconds` after the start.
    pub fn is_finished(&self, seconds: f64) -> bool {
        !self.timing.loops() && seconds >= self.length()
    }
}

impl Followed for Animation {
    fn read<B: Backend>(scene: &mut Scene<B>, name: &str, _: &str) -> Result<Self> {
        let missing = || scene.not_found::<Sequence>(name);
        let (blob, sequence) = scene.find::<Sequence>(name)?.ok_or_else(missing)?;
        let timing = sequence.unnamed();
        let sprites = timing.frames.iter().map(|&id| scene.sprite_by_id(blob, id)).collect::<Result<_>>()?;
        Ok(Self { timing, sprites })
    }
}

impl<B: Backend> Scene<B> {
    /// The handle of the sequence with this name. It allocates only the first time.
    pub fn sequence(&mut self, name: impl NameOf<Sequence<'static>>) -> Result<Handle<Animation>> {
        self.follow(name.text(), "")
    }

    /// Draws the frame that shows `seconds` after the start. One that does not loop stays on its last, and one
    /// that no blob has any longer counts as blank.
    #[inline]
    pub fn draw_sequence(&mut self, sequence: Handle<Animation>, seconds: f64, draw: Draw) {
        match self.peek(sequence).ok().and_then(|animation| animation.at(seconds)) {
            Some(sprite) => self.draw(sprite, draw),
            None => self.list.missing += 1,
        }
    }
}
