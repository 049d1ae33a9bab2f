//! What a scene is given to work with: the blobs, the renderer, the clock and the way to other scenes.

use std::ops::Range;
use std::path::PathBuf;
use std::sync::Arc;
use std::time::Duration;

use anyhow::Result;
use deckle_runtime::render::{Affine, Bounds, Color, Draw, Mark, Renderer, SpriteId, Stats};
use deckle_runtime::{Blob, Named};
use egui::{Color32, Painter, Pos2, Rect, Ui, Vec2};
use web_time::Instant;

use crate::look::widgets::Button;

/// A sprite that is ready to draw.
#[derive(Clone, Copy, Debug)]
pub struct Art {
    pub id: SpriteId,
    /// In logical pixels.
    pub size: Vec2,
}

impl Art {
    /// The draw that scales it to fill `rect`.
    pub fn over(&self, rect: Rect) -> Draw {
        Draw::at(rect.min.into()).pivot([0.0; 2]).scale_xy((rect.size() / self.size).into())
    }

    /// The largest rectangle of its shape in the middle of `rect`.
    pub fn fitted(&self, rect: Rect) -> Rect {
        Rect::from_center_size(rect.center(), self.size * (rect.size() / self.size).min_elem())
    }
}

/// Where a scene has asked to go.
pub enum Route {
    To(&'static str),
    Back,
}

/// Where saves go, and whose they are.
pub struct Saving {
    /// The folder for those of every game, which may not exist yet.
    pub data: PathBuf,
    /// The first blob, from the root of its disk.
    pub blob: PathBuf,
}

/// Another scene that suits the blobs.
#[derive(Clone, Copy)]
pub struct Offer {
    pub name: &'static str,
    /// What a button that leads to it says.
    pub title: &'static str,
}

/// A run of the renderer's draws, at its place among egui's shapes.
pub struct Layer(pub Range<Mark>);

/// Figures about the last frame.
#[derive(Clone, Copy, Debug, Default)]
pub struct Report {
    pub stats: Stats,
    /// The frame thread's time in the runtime; `None` in a picture, which must not vary from run to run.
    pub cpu: Option<Duration>,
    /// Whether the scene [was moving](Stage::set_moving).
    pub moving: bool,
}

pub struct Stage {
    renderer: Renderer,
    saving: Option<Saving>,
    time: f64,
    elapsed: f64,
    size: [u32; 2],
    pixels_per_point: f32,
    /// Where the draws that are in no layer yet begin.
    unflushed: Mark,
    route: Option<Route>,
    offers: Vec<Offer>,
    /// Whether there is a scene to go back to.
    nested: bool,
    moving: bool,
    spent: Duration,
    report: Report,
}

/// Assets. Where several blobs have a name, the last one's asset is the one found.
impl Stage {
    /// For look-ups that the calls below do not cover.
    pub fn renderer(&self) -> &Renderer {
        &self.renderer
    }

    pub fn blobs(&self) -> impl Iterator<Item = &Blob> {
        self.renderer.blobs().map(|(_, blob)| blob)
    }

    pub fn find<'a, T: Named<'a>>(&'a self, name: &str) -> Result<Option<T>> {
        Ok(self.renderer.find(name)?.map(|(_, asset)| asset))
    }

    /// The blob that holds an asset, to read from while the stage is in use.
    pub fn blob_of<'a, T: Named<'a>>(&'a self, name: &str) -> Result<Option<Blob>> {
        Ok(self.renderer.blob_of::<T>(name)?.cloned())
    }

    /// Every asset of kind `T` that no later blob overrides, and that is no translation.
    pub fn all<'a, T: Named<'a>>(&'a self) -> Result<Vec<T>> {
        let mut assets = Vec::new();
        for blob in self.blobs() {
            let mut earlier = std::mem::take(&mut assets).into_iter();
            earlier.try_for_each(|asset: T| {
                blob.id_of::<T>(asset.name()).map(|over| assets.extend(over.is_none().then_some(asset)))
            })?;
            for asset in blob.iter::<T>() {
                let asset = asset?;
                assets.extend((!blob.is_translation(asset.name())?).then_some(asset));
            }
        }
        Ok(assets)
    }

    /// The names of the assets of kind `T`, each once, with numbers in them in rising order.
    pub fn names<'a, T: Named<'a>>(&'a self) -> Result<Vec<String>> {
        let each = self.blobs().flat_map(|blob| (0..blob.count::<T>()).map(|id| blob.name_of::<T>(id)));
        let mut names = each.collect::<Result<Vec<_>, _>>()?;
        names.sort_by(|a, b| natord::compare(a, b).then_with(|| a.cmp(b)));
        names.dedup();
        Ok(names.into_iter().map(String::from).collect())
    }

    pub fn sprite(&mut self, name: &str) -> Result<Option<Art>> {
        match self.runtime(|renderer| renderer.sprite(name)) {
            Err(deckle_runtime::Error::NotFound { .. }) => Ok(None),
            id => Ok(self.art(id?)),
        }
    }

    /// The art that a handle from the renderer stands for.
    pub fn art(&self, id: SpriteId) -> Option<Art> {
        self.renderer.info(id).map(|info| Art { id, size: info.size.into() })
    }
}

/// Drawing. Places are in egui's points, and nothing shows until it is [flushed](Self::flush).
impl Stage {
    /// Calls the runtime, and counts the time toward the frame's `cpu_ms`.
    pub fn runtime<R>(&mut self, call: impl FnOnce(&mut Renderer) -> R) -> R {
        let start = Instant::now();
        let result = call(&mut self.renderer);
        self.spent += start.elapsed();
        result
    }

    /// The same, for draws: they are in points, and are cut to `clip`.
    pub fn paint<R>(&mut self, clip: Rect, draws: impl FnOnce(&mut Renderer) -> R) -> R {
        let scale = self.pixels_per_point;
        let clip = clip.intersect(self.screen()) * scale;
        self.runtime(|renderer| {
            renderer.set_transform(Affine::scale([scale; 2]));
            renderer.set_clip(Some(Bounds { min: clip.min.round().into(), max: clip.max.round().into() }));
            draws(renderer)
        })
    }

    /// Draws a sprite scaled to fill `rect`.
    pub fn draw(&mut self, art: Art, rect: Rect, tint: Color32, clip: Rect) {
        let draw = art.over(rect);
        self.paint(clip, |renderer| renderer.draw(art.id, draw.tint(Color(tint.to_srgba_unmultiplied()))));
    }

    /// Loads a sprite in the background, for drawing within `size` soon.
    pub fn prefetch(&mut self, art: Art, size: Vec2) {
        let scale = (size / art.size).min_elem() * self.pixels_per_point;
        self.runtime(|renderer| renderer.prefetch(art.id, scale));
    }

    /// Shows all that was drawn since the last flush, over what `painter` has painted so far and
    /// under what it paints next. Each flush costs a draw call.
    pub fn flush(&mut self, painter: &Painter) {
        let end = self.runtime(Renderer::mark);
        let layer = Layer(std::mem::replace(&mut self.unflushed, end)..end);
        painter.add(egui::PaintCallback { rect: self.screen(), callback: Arc::new(layer) });
    }

    /// The whole window, in points.
    pub fn screen(&self) -> Rect {
        Rect::from_min_size(Pos2::ZERO, Vec2::from(self.size.map(|side| side as f32)) / self.pixels_per_point)
    }
}

/// The clock, other scenes, and figures.
impl Stage {
    /// Seconds since the start. With no window, time passes only as a script or `--time` says.
    pub fn time(&self) -> f64 {
        self.time
    }

    /// Seconds since the last frame. After a window has been idle, this is the time of one frame.
    pub fn elapsed(&self) -> f64 {
        self.elapsed
    }

    pub fn offers(&self) -> Vec<Offer> {
        self.offers.clone()
    }

    /// Opens a scene over this one, which waits as it is until that goes [back](Self::back).
    pub fn go(&mut self, scene: &'static str) {
        self.route = Some(Route::To(scene));
    }

    /// Leaves this scene, unless it has unsaved work and the player would rather stay.
    pub fn back(&mut self) {
        self.route = Some(Route::Back);
    }

    /// Whether [`Self::back`] leads anywhere else.
    pub fn can_go_back(&self) -> bool {
        self.nested
    }

    /// Shows a button for [`Self::back`] if that leads anywhere, and returns whether it was clicked.
    pub fn back_button(&self, ui: &mut Ui) -> bool {
        self.nested && Button::new("back", "Back").show(ui).clicked()
    }

    /// `None` if nothing is to be saved.
    pub fn saving(&self) -> Option<&Saving> {
        self.saving.as_ref()
    }

    /// Tells `--bench` that the view has moved in this frame. `sharp_ms` counts from the last such frame.
    pub fn set_moving(&mut self) {
        self.moving = true;
    }

    pub fn is_moving(&self) -> bool {
        self.moving
    }

    pub fn report(&self) -> Report {
        self.report
    }
}

/// The shell's side.
impl Stage {
    pub fn new(mut renderer: Renderer, saving: Option<Saving>) -> Self {
        Self {
            unflushed: renderer.mark(),
            renderer,
            saving,
            time: 0.0,
            elapsed: 0.0,
            size: [1, 1],
            pixels_per_point: 1.0,
            route: None,
            offers: Vec::new(),
            nested: false,
            moving: false,
            spent: Duration::ZERO,
            report: Report::default(),
        }
    }

    pub fn begin(&mut self, size: [u32; 2], pixels_per_point: f32, time: f64, elapsed: f64) {
        (self.size, self.pixels_per_point, self.time, self.elapsed) = (size, pixels_per_point, time, elapsed);
        (self.moving, self.spent) = (false, Duration::ZERO);
        self.unflushed = self.runtime(|renderer| {
            renderer.begin(size);
            renderer.mark()
        });
    }

    pub fn end(&mut self, timed: bool) {
        self.report =
            Report { stats: self.renderer.stats(), cpu: timed.then_some(self.spent), moving: self.moving };
    }

    pub fn set_ways_out(&mut self, offers: Vec<Offer>, nested: bool) {
        (self.offers, self.nested) = (offers, nested);
    }

    pub fn take_route(&mut self) -> Option<Route> {
        self.route.take()
    }
}
