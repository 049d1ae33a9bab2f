//! Draws poses and the frames of clips, in the same draw call as sprites.

use std::sync::Arc;

use super::{Affine, Backend, Blend, Color, Followed, Handle, Paint, Scene, SpriteId, Vertex};
use crate::armature::{Armature, Draw, Posture, Rig, Skin, WHITE};
use crate::{NameOf, Result};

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

/// An armature in one of its skins.
#[derive(Clone, Debug)]
pub struct Figure {
    /// Its bones and clips, which its other skins share.
    pub rig: Arc<Rig>,
    /// What it wears.
    pub costume: Costume,
}

impl Followed for Rig {
    fn read<B: Backend>(scene: &mut Scene<B>, name: &str, _: &str) -> Result<Self> {
        scene.rig(name)
    }
}

impl Followed for Figure {
    fn read<B: Backend>(scene: &mut Scene<B>, armature: &str, skin: &str) -> Result<Self> {
        let rig = scene.follow::<Rig>(armature, "")?;
        Ok(Self { rig: scene.get(rig)?, costume: scene.costume(armature, skin)? })
    }
}

impl<B: Backend> Scene<B> {
    /// The handle of an armature in one of its skins: a rig and a costume that follow a reload. It allocates only
    /// the first time.
    pub fn figure(&mut self, armature: impl NameOf<Armature>, skin: &str) -> Result<Handle<Figure>> {
        self.follow(armature.text(), skin)
    }

    /// Draws a figure `seconds` into a clip. `matrix` and `paint` are as for [`draw_posture`](Self::draw_posture).
    ///
    /// # Errors
    ///
    /// If it has no such clip, or no blob has it any longer.
    pub fn draw_figure(
        &mut self,
        figure: Handle<Figure>,
        clip: &str,
        seconds: f64,
        matrix: Affine,
        paint: Paint,
    ) -> Result<()> {
        self.posed(figure, clip, seconds, |scene, posture, costume| {
            scene.draw_posture(posture, costume, matrix, paint)
        })
    }

    /// The [slot](Posture::slot_at) under `point` of a figure that is drawn so; `None` if the point misses it.
    pub fn pick_figure(
        &mut self,
        figure: Handle<Figure>,
        clip: &str,
        seconds: f64,
        matrix: Affine,
        point: [f32; 2],
    ) -> Result<Option<u16>> {
        self.posed(figure, clip, seconds, |_, posture, costume| posture.slot_at(&costume.skin, matrix, point))
    }

    fn posed<R>(
        &mut self,
        figure: Handle<Figure>,
        clip: &str,
        seconds: f64,
        then: impl FnOnce(&mut Self, Posture<'_>, &Costume) -> Result<R>,
    ) -> Result<R> {
        let figure = self.get(figure)?;
        self.frame.set(&figure.rig, &figure.costume.skin, figure.rig.clip(clip)?.at(seconds))?;
        let frame = std::mem::take(&mut self.frame);
        let outcome = then(self, frame.posture(), &figure.costume);
        self.frame = frame;
        outcome
    }

    /// The armature of this name, ready to play, from the last blob that has one. A rig or a costume
    /// stays as it was read; a [`figure`](Self::figure) follows a reload.
    pub fn rig(&self, name: impl NameOf<Armature>) -> Result<Rig> {
        Rig::load(self.require_blob_of::<Armature>(name.text())?, name)
    }

    /// The skin `skin` of an armature, ready to draw.
    pub fn costume(&mut self, armature: impl NameOf<Armature>, skin: &str) -> Result<Costume> {
        self.costume_of(Skin::load(self.require_blob_of::<Armature>(armature.text())?, armature, skin)?)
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
