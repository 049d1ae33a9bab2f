//! Draws maps: the ground, what stands on it, and the mist over both.
//!
//! Each layer and each mist is a `plane`, whose fragments work out their own place on the map, so the
//! lean is exact at any size. Each of its `tiles` in view is a trapezoid, and draws the fragments that
//! land on it.

mod plane;
mod tiles;

use plane::Plane;

use super::{Affine, Backend, Bounds, Color, Draw, Followed, Handle, Scene, SpriteId};
use crate::map::{Landmark, Map, Spot, View};
use crate::{Error, NameOf, Result};

impl Followed for Map {
    fn read<B: Backend>(scene: &mut Scene<B>, name: &str, _: &str) -> Result<Self> {
        scene.require_blob_of::<Self>(name)?.require(name)
    }
}

impl<B: Backend> Scene<B> {
    /// The handle of the map with this name. It allocates only the first time.
    pub fn map(&mut self, name: impl NameOf<Map>) -> Result<Handle<Map>> {
        self.follow(name.text(), "")
    }

    /// Draws a map as it is at `seconds`: its letterbox, layers, landmarks and mist. The view is in the
    /// target's pixels, whatever the transform; the clip rectangle holds.
    ///
    /// Tiles are loaded a little ahead of the view, and freed half a second after it has left them.
    ///
    /// # Errors
    ///
    /// If the record of a sprite is damaged. One that is missing only counts as blank.
    pub fn draw_map(&mut self, view: &View<'_>, seconds: f64) -> Result<()> {
        self.draw_map_with(view, seconds, &[], |_, _, _| Ok(()))
    }

    /// The same, with characters that stand at `places` on the map. `stand` is called for each in its
    /// turn among the landmarks, from far to near, and draws it in the target's pixels. One whose place is
    /// not finite is left out.
    pub fn draw_map_with(
        &mut self,
        view: &View<'_>,
        seconds: f64,
        places: &[[f32; 2]],
        stand: impl FnMut(&mut Self, usize, Spot) -> Result<()>,
    ) -> Result<()> {
        let (transform, clip) = (self.list.transform, self.list.clip);
        let [window, inside] = [view.window(), view.inside()]
            .map(|[left, top, right, bottom]| Bounds { min: [left, top], max: [right, bottom] });
        let mut ground = Plane::ground(view, &mut self.list);
        for bar in [
            Bounds { max: [window.max[0], inside.min[1]], ..window },
            Bounds { min: [window.min[0], inside.max[1]], ..window },
            Bounds { max: [inside.min[0], window.max[1]], ..window },
            Bounds { min: [inside.max[0], window.min[1]], ..window },
        ] {
            ground.fill(&mut self.list, bar, Color::BLACK);
        }
        self.list.transform = Affine::IDENTITY;
        self.list.set_clip(clip.intersect(&inside));
        ground.area = self.list.visible;
        ground.fill(&mut self.list, inside, Color(view.map().background));
        let drawn = (|| {
            view.map().layers.iter().try_for_each(|layer| self.push_layer(layer, ground, seconds))?;
            self.push_standing(view, seconds, places, stand)?;
            view.map().mist.iter().try_for_each(|mist| self.push_mist(mist, inside, ground, seconds))
        })();
        self.list.transform = transform;
        self.list.set_clip(clip);
        drawn
    }

    /// Frees a map's tiles now, and not when the next frames have gone by without it.
    pub fn release_map(&mut self, map: &Map) {
        for name in map.tiled().flat_map(|tiled| &tiled.frames.sprites) {
            if let Ok(sprite) = self.sprite(name) {
                self.release(sprite);
            }
        }
    }

    /// The rectangle of the target that a landmark fills at `seconds`, for picking it or labelling it;
    /// `None` if it has no sprite.
    pub fn landmark_bounds(&mut self, view: &View<'_>, landmark: &Landmark, seconds: f64) -> Option<Bounds> {
        let sprite = self.sprite(landmark.frames.at(seconds)?).ok()?;
        let (draw, size) =
            (self.upright(sprite, landmark, view.to_screen(landmark.at)), self.info(sprite)?.size);
        let [x, y] = draw.pivot?;
        let (pivot, size) =
            ([if landmark.flip { 1.0 - x } else { x }, y], size.map(|side| side * draw.scale[0]));
        Some(Bounds::new([0, 1].map(|axis| draw.position[axis] - pivot[axis] * size[axis]), size))
    }

    fn push_standing(
        &mut self,
        view: &View<'_>,
        seconds: f64,
        places: &[[f32; 2]],
        mut stand: impl FnMut(&mut Self, usize, Spot) -> Result<()>,
    ) -> Result<()> {
        // Whatever stands farther out than the view is high is taken to be out of sight.
        let [left, top, right, bottom] = view.window();
        let reach = bottom - top;
        let [far, near] =
            [top - reach / 4.0, bottom + reach].map(|y| view.projection().to_map([0.0, y.into()])[1]);
        let all = &view.map().landmarks;
        let from_far = &all[all.partition_point(|landmark| f64::from(landmark.at[1]) < far)..];

        let mut waiting = std::mem::take(&mut self.list.walkers);
        waiting.clear();
        waiting.extend((0..places.len()).filter(|&index| places[index].iter().all(|at| at.is_finite())));
        waiting.sort_unstable_by(|&a, &b| places[b][1].total_cmp(&places[a][1]).then(b.cmp(&a)));
        let mut walkers_up_to = |renderer: &mut Self, y: f32| {
            while let Some(index) = waiting.pop_if(|index| places[*index][1] < y) {
                stand(renderer, index, view.to_screen(places[index]))?;
            }
            Ok::<(), Error>(())
        };
        for landmark in from_far.iter().take_while(|landmark| f64::from(landmark.at[1]) <= near) {
            let spot = view.to_screen(landmark.at);
            let Some(name) = landmark.frames.at(seconds) else { continue };
            if (left - reach..right + reach).contains(&spot.position[0])
                && let Some(sprite) = self.sprite_or_blank(name)?
            {
                walkers_up_to(self, landmark.at[1])?;
                self.draw(sprite, self.upright(sprite, landmark, spot));
            }
        }
        walkers_up_to(self, f32::INFINITY)?;
        self.list.walkers = waiting;
        Ok(())
    }

    /// A landmark stands on its sprite's pivot, or, if no rule has moved that, on its bottom edge.
    fn upright(&self, sprite: SpriteId, landmark: &Landmark, spot: Spot) -> Draw {
        let own = self.info(sprite).map(|info| info.pivot).filter(|pivot| *pivot != [0.5; 2]);
        let draw = Draw::at(spot.position).scale(spot.scale * landmark.scale).flip(landmark.flip, false);
        draw.pivot(own.unwrap_or([0.5, 1.0]))
    }

    fn sprite_or_blank(&mut self, name: &str) -> Result<Option<SpriteId>> {
        let sprite = self.catalog.named(name)?;
        self.list.missing += u32::from(sprite.is_none());
        Ok(sprite)
    }
}
