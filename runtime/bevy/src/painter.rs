//! Has a scene draw each kind of art, and finds what of it lies under a point.

use std::sync::Arc;

use bevy::platform::collections::HashMap;
use bevy::prelude::*;
use deckle_runtime::armature::Frame;
use deckle_runtime::scene::{Backend, Bounds, Draw, Figure, Live, Scene, SpriteId, Terrain, TextStyle};
use deckle_runtime::scribble::Phase;
use deckle_runtime::{Affine, Result};

use crate::gather::{Art, Place, Shown, Walker};
use crate::{DeckleFigure, DeckleMap, DeckleName, DecklePart, DeckleSprite, DeckleText, LiveValue, bytes_of};

/// What is kept from frame to frame, for one scene with the blobs that it has now.
#[derive(Default)]
pub(crate) struct Painter {
    sprites: HashMap<DeckleName, SpriteId>,
    levels: HashMap<DeckleName, Terrain>,
    /// The posture of the figure that was posed last.
    frame: Frame,
}

impl Painter {
    /// Draws anything but a map. `matrix` takes the entity's space, with y down, to the target's pixels.
    #[inline]
    pub(crate) fn draw<B: Backend>(
        &mut self,
        scene: &mut Scene<B>,
        shown: &Shown,
        matrix: Affine,
    ) -> Result<()> {
        if let (Art::Sprite(sprite), None) = (&shown.art, &shown.scribble) {
            let id = self.sprite(scene, sprite.name)?;
            scene.set_transform(matrix);
            scene.draw(id, draw_of(sprite, shown));
            return Ok(());
        }
        self.draw_other(scene, shown, matrix)
    }

    /// Draws a map, with the `walkers` that stand on it. One that fails does not stop the rest.
    pub(crate) fn draw_map<B: Backend>(
        &mut self,
        scene: &mut Scene<B>,
        (component, shown): (&DeckleMap, &Shown),
        matrix: Affine,
        walkers: &[&Walker],
    ) -> Result<()> {
        let (map, mut outcome) = (component.on(scene)?, Ok(()));
        let view = component.view(&map, window(component, shown.pivot, matrix));
        let places: Vec<_> = walkers.iter().map(|walker| walker.at.into()).collect();
        scene.draw_map_with(&view, component.seconds, &places, |scene, index, spot| {
            let shown @ Shown { place: Place { right, down, .. }, .. } = &walkers[index].shown;
            let own = Affine([right.x, -right.y, down.x, -down.y, 0.0, 0.0]);
            let matrix = Affine::translate(spot.position) * Affine::scale([spot.scale; 2]) * own;
            if let Err(error) = self.draw(scene, shown, matrix) {
                outcome = Err(error);
            }
            scene.set_transform(Affine::IDENTITY);
            Ok(())
        })?;
        outcome
    }

    #[inline(never)]
    fn draw_other<B: Backend>(&mut self, scene: &mut Scene<B>, shown: &Shown, matrix: Affine) -> Result<()> {
        scene.set_transform(matrix);
        match &shown.art {
            Art::Sprite(sprite) => {
                let (id, draw) = (self.sprite(scene, sprite.name)?, draw_of(sprite, shown));
                let Some(scribble) = &shown.scribble else { return Ok(()) };
                let pencil = scene.scribble(scribble.name)?;
                scene.draw_scribbled(id, draw, pencil, scribble.effect.at(scribble.seconds));
                Ok(())
            }
            Art::Card(card) => {
                let handle = scene.card(card.name)?;
                let sprite = scene.get(handle)?.sprite;
                let Some(info) = scene.info(sprite) else { return Ok(()) };
                let values: Vec<_> = card.values.iter().map(live).collect();
                scribbled(scene, shown, around(shown.pivot.unwrap_or(info.pivot), info.size), |scene| {
                    scene.draw_card(handle, plain(shown), &values);
                    Ok(())
                })
            }
            Art::Text(text) => {
                let (style, pivot) = (style_of(scene, text)?, shown.pivot.unwrap_or([0.5; 2]));
                let size = shown.scribble.as_ref().map(|_| scene.measure_text(style, &text.text));
                scribbled(scene, shown, around(pivot, size.unwrap_or_default()), |scene| {
                    scene.draw_text(style, &text.text, plain(shown).pivot(pivot));
                    Ok(())
                })
            }
            Art::Figure(component) => {
                // The grid of a scribble stays where the clip starts, however the figure moves.
                let mut area = Bounds::default();
                if shown.scribble.is_some() {
                    let mut still = DeckleFigure { fade: None, ..**component };
                    still.playing.seconds = 0.0;
                    let figure = self.pose(scene, &still)?;
                    let [left, top, right, bottom] =
                        self.frame.posture().bounds(figure.costume.skin())?.unwrap_or_default();
                    area = Bounds { min: [left, top], max: [right, bottom] };
                }
                let figure = self.pose(scene, component)?;
                scribbled(scene, shown, area, |scene| {
                    scene.draw_posture(self.frame.posture(), &figure.costume, Affine::IDENTITY, shown.paint)
                })
            }
            Art::Level(level) => {
                let terrain = terrain(&mut self.levels, scene, level.name)?;
                let area = terrain.bounds().unwrap_or_default();
                scene.set_transform(matrix * anchoring(area, shown.pivot));
                scribbled(scene, shown, area, |scene| scene.draw_terrain(terrain))
            }
            Art::Map(_) => Ok(()),
        }
    }

    /// Whether a pixel of the target shows some art, and which part of it, if it has parts.
    pub(crate) fn pick<B: Backend>(
        &mut self,
        scene: &mut Scene<B>,
        shown: &Shown,
        matrix: Affine,
        pixel: [f32; 2],
    ) -> Result<Option<DecklePart>> {
        let Some(point) = matrix.inverse().map(|inverse| inverse.apply(pixel)) else { return Ok(None) };
        if let Some(scribble) = &shown.scribble {
            let (pencil, moment) = (scene.scribble(scribble.name)?, scribble.effect.at(scribble.seconds));
            if scene.pace(pencil).is_none_or(|pace| pace.phase(moment) == Phase::Blank) {
                return Ok(None);
            }
        }
        let whole = |is_hit: bool| is_hit.then_some(DecklePart::Whole);
        Ok(match &shown.art {
            Art::Sprite(sprite) => {
                let id = self.sprite(scene, sprite.name)?;
                whole(scene.hits(id, draw_of(sprite, shown), point))
            }
            Art::Card(card) => {
                let handle = scene.card(card.name)?;
                let (face, draw) = (scene.get(handle)?, plain(shown));
                let name = scene.matrix(face.sprite, draw).and_then(|matrix| face.box_at(matrix, point));
                let part = name.map_or(DecklePart::Whole, |name| DecklePart::Box(name.into()));
                scene.hits(face.sprite, draw, point).then_some(part)
            }
            Art::Text(text) => {
                let style = style_of(scene, text)?;
                let size = scene.measure_text(style, &text.text);
                whole(covers(Affine::IDENTITY, around(shown.pivot.unwrap_or([0.5; 2]), size), point))
            }
            Art::Figure(component) => {
                let figure = self.pose(scene, component)?;
                let slot = self.frame.posture().slot_at(figure.costume.skin(), Affine::IDENTITY, point)?;
                let slot = slot.and_then(|slot| figure.rig.armature().slots.get(usize::from(slot)));
                slot.map(|slot| DecklePart::Slot(slot.name.as_str().into()))
            }
            Art::Level(level) => {
                let area = terrain(&mut self.levels, scene, level.name)?.bounds().unwrap_or_default();
                whole(covers(anchoring(area, shown.pivot), area, point))
            }
            Art::Map(component) => {
                let map = component.on(scene)?;
                let place = component.view(&map, window(component, shown.pivot, matrix)).to_map(pixel);
                place.map(|place| DecklePart::Place(place.into()))
            }
        })
    }

    fn pose<B: Backend>(&mut self, scene: &mut Scene<B>, component: &DeckleFigure) -> Result<Arc<Figure>> {
        let figure = component.on(scene)?;
        let (rig, skin) = (&*figure.rig, figure.costume.skin());
        let play = component.playing.on(rig)?;
        match component.fade {
            Some(fade) => self.frame.cross_fade(
                rig,
                skin,
                fade.from.on(rig)?,
                play,
                (fade.seconds / fade.duration) as f32,
            ),
            None => self.frame.set(rig, skin, play),
        }?;
        Ok(figure)
    }

    #[inline]
    fn sprite<B: Backend>(&mut self, scene: &mut Scene<B>, name: DeckleName) -> Result<SpriteId> {
        if let Some(&sprite) = self.sprites.get(&name) {
            return Ok(sprite);
        }
        Ok(*self.sprites.entry(name).or_insert(scene.sprite(name)?))
    }
}

/// The upright rectangle that a map fills where `matrix` takes it: in its middle, and as long and as high.
pub(crate) fn window(map: &DeckleMap, pivot: Option<[f32; 2]>, matrix: Affine) -> Bounds {
    let middle = Vec2::from(matrix.apply(((0.5 - Vec2::from(pivot.unwrap_or([0.5; 2]))) * map.size).into()));
    let size = (map.size * Vec2::from(matrix.scales())).abs();
    // The classic mode rounds its zoom down, which a matrix's own rounding errors must not decide.
    let [min, max] = [-0.5, 0.5].map(|side| (((middle + size * side) * 64.0).round() / 64.0).into());
    Bounds { min, max }
}

fn terrain<'a, B: Backend>(
    levels: &'a mut HashMap<DeckleName, Terrain>,
    scene: &mut Scene<B>,
    name: DeckleName,
) -> Result<&'a mut Terrain> {
    use bevy::platform::collections::hash_map::Entry;
    Ok(match levels.entry(name) {
        Entry::Occupied(known) => known.into_mut(),
        Entry::Vacant(unknown) => unknown.insert(scene.level(name)?),
    })
}

fn live(value: &LiveValue) -> Live<'_> {
    let live = value.text.as_ref().map_or(Live::own(&value.name), |text| Live::new(&value.name, text));
    value.color.map_or(live, |color| live.color(bytes_of(color)))
}

fn style_of<B: Backend>(scene: &mut Scene<B>, text: &DeckleText) -> Result<TextStyle> {
    let style = scene.font(text.font)?.align(text.align).wrap(text.wrap.unwrap_or(f32::INFINITY));
    Ok(text.outline.map_or(style, |color| style.outline(bytes_of(color))))
}

/// A rectangle whose `pivot` is at the origin.
fn around(pivot: [f32; 2], size: [f32; 2]) -> Bounds {
    Bounds::new([0, 1].map(|i| -pivot[i] * size[i]), size)
}

/// Moves the `pivot` of an area, if there is one, to the origin.
fn anchoring(area: Bounds, pivot: Option<[f32; 2]>) -> Affine {
    let place = |pivot: [f32; 2]| [0, 1].map(|i| -area.min[i] - pivot[i] * area.size()[i]);
    Affine::translate(pivot.map_or([0.0; 2], place))
}

fn covers(matrix: Affine, area: Bounds, point: [f32; 2]) -> bool {
    matrix.covers([area.min[0], area.min[1], area.size()[0], area.size()[1]], point)
}

#[inline]
fn plain(shown: &Shown) -> Draw {
    Draw { pivot: shown.pivot, paint: shown.paint, ..Draw::at([0.0; 2]) }
}

#[inline]
fn draw_of(sprite: &DeckleSprite, shown: &Shown) -> Draw {
    Draw { size: sprite.custom_size.map(Vec2::into), flip: [sprite.flip_x, sprite.flip_y], ..plain(shown) }
}

/// Draws under the entity's scribble, if it has one, with the grid over `area`.
fn scribbled<B: Backend>(
    scene: &mut Scene<B>,
    shown: &Shown,
    area: Bounds,
    draws: impl FnOnce(&mut Scene<B>) -> Result<()>,
) -> Result<()> {
    let Some(scribble) = &shown.scribble else { return draws(scene) };
    let pencil = scene.scribble(scribble.name)?;
    scene.scribbled(pencil, scribble.effect.at(scribble.seconds), area, Affine::IDENTITY, draws)
}
