//! Draws poses and the frames of clips, in the same draw call as sprites.

use super::{Affine, Backend, Blend, Color, Paint, Scene, SpriteId, Vertex};
use crate::Result;
use crate::armature::{Armature, Draw, Posture, Rig, Skin, WHITE};

/// A skin with the handles of its sprites. Any number of characters can share one.
#[derive(Clone, Debug)]
pub struct Costume {
    skin: Skin,
    /// By [`Picture::index`](crate::armature::Picture::index).
    sprites: Vec<SpriteId>,
}

impl Costume {
    /// The skin, which [`Frame::set`](crate::armature::Frame::set) asks for.
    pub fn skin(&self) -> &Skin {
        &self.skin
    }

    /// The sprites that it can show, to [prefetch](Scene::prefetch) or [release](Scene::release).
    pub fn sprites(&self) -> &[SpriteId] {
        &self.sprites
    }
}

impl<B: Backend> Scene<B> {
    /// The armature of this name, ready to play, from the last blob that has one. A rig or a costume
    /// stays as it was read: ask again when the [generation](Self::generation) changes.
    pub fn rig(&self, name: &str) -> Result<Rig> {
        Rig::load(self.require_blob_of::<Armature>(name)?, name)
    }

    /// The skin `skin` of an armature, ready to draw.
    pub fn costume(&mut self, armature: &str, skin: &str) -> Result<Costume> {
        self.costume_of(Skin::load(self.require_blob_of::<Armature>(armature)?, armature, skin)?)
    }

    /// Makes any skin ready to draw, such as one that the game has [swapped](Skin::swap) parts into.
    pub fn costume_of(&mut self, skin: Skin) -> Result<Costume> {
        let mut sprites = Vec::new();
        skin.pictures(&mut |picture, _| sprites.push(self.sprite(&picture.sprite)));
        Ok(Costume { sprites: sprites.into_iter().collect::<Result<_>>()?, skin })
    }

    /// Draws a pose or a frame in a costume. `matrix` takes the armature's pixels to positions, and
    /// `paint` applies on top of each slot's own colour.
    ///
    /// # Errors
    ///
    /// As [`Posture::draws`].
    pub fn draw_posture(
        &mut self,
        posture: Posture<'_>,
        costume: &Costume,
        matrix: Affine,
        paint: Paint,
    ) -> Result<()> {
        let to_target = self.list.transform * matrix;
        posture.draws(&costume.skin, |draw| {
            let Some(&sprite) =
                costume.sprites.get(draw.picture.index as usize).filter(|_| draw.is_visible())
            else {
                return;
            };
            let paint =
                if draw.tint == WHITE && draw.blend == Blend::Normal { paint } else { painted(draw, paint) };
            if draw.mesh.is_some() {
                self.draw_skinned(sprite, draw, matrix, paint);
            } else if let Some(entry) = self.entry(sprite) {
                self.push_quad(&entry, to_target * draw.matrix, &paint);
            }
        })
    }

    #[inline(never)]
    fn draw_skinned(&mut self, sprite: SpriteId, draw: &Draw<'_>, matrix: Affine, paint: Paint) {
        let mut positions = std::mem::take(&mut self.list.skinned);
        draw.local_vertices(&mut positions);
        let vertices = positions.iter().zip(draw.uvs()).map(|(&position, &uv)| Vertex { position, uv });
        self.draw_mesh(sprite, vertices, draw.triangles(), matrix * draw.matrix, paint);
        self.list.skinned = positions;
    }
}

/// A slot's own colour and blend mode, under the `outer` paint.
fn painted(draw: &Draw<'_>, outer: Paint) -> Paint {
    let share = outer.tint.0.map(|channel| f32::from(channel) / 255.0);
    let offset =
        |i: usize| ((draw.tint[4 + i] * share[i] * 255.0).round() as i16).saturating_add(outer.offset[i]);
    let blend = if draw.blend == Blend::Normal { outer.blend } else { draw.blend };
    let tint = Color::from_f32(std::array::from_fn(|i| draw.tint[i] * share[i]));
    Paint { tint, offset: std::array::from_fn(offset), blend, filter: outer.filter }
}
