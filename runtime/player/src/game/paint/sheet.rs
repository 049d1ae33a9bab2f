//! The painting of one level: a canvas for each material, and one history over all of them.

use anyhow::{Context, Result};
use deckle_runtime::material::{Grid, Level, Material};
use deckle_runtime::paint::{Bits, Brush, Canvas, Surface};
use deckle_runtime::render::Coating;
use egui::{Color32, Pos2, Rect};

use crate::shell::{Art, Stage};

/// A material's samples and its entrances.
pub type Planes = (Bits, Option<Bits>);

pub struct Layer {
    pub name: String,
    pub canvas: Canvas,
    pub coating: Coating,
    pub swatch: Option<(Art, Color32)>,
    /// Its layer in the level.
    pub depth: i32,
    /// The draft that was restored or written here. Any other on the disk is left alone.
    pub draft: Option<Planes>,
    /// As it was last saved, opened or compiled.
    kept: Planes,
}

impl Layer {
    pub fn grid(&self) -> Grid {
        self.canvas.surface().grid()
    }

    /// The last part of its name.
    pub fn label(&self) -> &str {
        self.name.rsplit('/').next().unwrap_or_default()
    }

    pub fn holds(&self, (bits, entrances): &Planes) -> bool {
        let surface = self.canvas.surface();
        (surface.bits(), surface.entrances()) == (bits, entrances.as_ref())
    }

    pub fn is_changed(&self) -> bool {
        !self.holds(&self.kept)
    }

    pub fn mark_kept(&mut self) {
        self.kept = planes(self.canvas.surface());
    }
}

pub fn planes(surface: &Surface) -> Planes {
    (surface.bits().clone(), surface.entrances().cloned())
}

pub struct Sheet {
    pub label: String,
    /// Back to front; at least one.
    pub layers: Vec<Layer>,
    /// The part of the world that can be painted.
    pub area: Rect,
    /// Set by each step, undo and redo, for whoever keeps the draft to clear.
    pub edited: bool,
    chosen: usize,
    /// For each step, the layers that it changed.
    done: Vec<Vec<usize>>,
    undone: Vec<Vec<usize>>,
}

impl Sheet {
    pub fn open(stage: &mut Stage, name: &str) -> Result<Self> {
        let gone = || format!("the blobs lack a part of the level `{name}`");
        let blob = stage.blob_of::<Level>(name)?.with_context(gone)?;
        let level: Level = blob.require(name)?;
        let (mut layers, mut area) = (Vec::new(), Rect::NOTHING);
        for name in level.materials {
            let blob = stage.blob_of::<Material>(name)?.with_context(gone)?;
            let material: Material = blob.require(name)?;
            let (surface, [left, top, right, bottom]) = (Surface::of(&material)?, material.grid.bounds());
            let [red, green, blue, alpha] = material.fill.color;
            area |= Rect::from_x_y_ranges(left..=right, top..=bottom);
            layers.push(Layer {
                name: name.into(),
                coating: stage.runtime(|renderer| renderer.coating(&material))?,
                swatch: stage
                    .sprite(material.fill.sprite)?
                    .zip(Some(Color32::from_rgba_unmultiplied(red, green, blue, alpha))),
                depth: material.layer,
                draft: None,
                kept: planes(&surface),
                canvas: Canvas::new(surface),
            });
        }
        Ok(Self {
            label: level.label.into(),
            layers,
            area,
            edited: false,
            chosen: 0,
            done: Vec::new(),
            undone: Vec::new(),
        })
    }

    /// Whether a layer holds work of the player's, or any step to undo or redo.
    fn is_touched(&self, layer: usize) -> bool {
        let in_history = self.done.iter().chain(&self.undone).flatten().any(|&step| step == layer);
        in_history || self.layers[layer].draft.is_some() || self.layers[layer].is_changed()
    }

    /// Becomes `rebuilt`, its level in new blobs if they have it, but keeps the samples and the history
    /// of every layer that was touched, so it may be left with none. Returns whether all of those fit.
    pub fn renew(&mut self, rebuilt: Option<Self>) -> bool {
        self.end_stroke();
        let touched: Vec<bool> = (0..self.layers.len()).map(|layer| self.is_touched(layer)).collect();
        let before = std::mem::take(&mut self.layers);
        if let Some(rebuilt) = rebuilt {
            (self.label, self.layers, self.area) = (rebuilt.label, rebuilt.layers, rebuilt.area);
        }
        let (mut places, mut all_fit) = (Vec::new(), true);
        for (mut old, touched) in before.into_iter().zip(touched) {
            let place = self.layers.iter().position(|new| new.name == old.name);
            places.push(place.or(touched.then_some(self.layers.len())));
            match place.map(|place| &mut self.layers[place]) {
                _ if !touched => {}
                Some(new) => {
                    all_fit &= old.canvas.restyle(new.canvas.surface());
                    *new = Layer { coating: new.coating, swatch: new.swatch, depth: new.depth, ..old };
                }
                None => {
                    all_fit = false;
                    self.layers.push(old);
                }
            }
        }
        for layer in self.done.iter_mut().chain(&mut self.undone).flatten().chain([&mut self.chosen]) {
            *layer = places[*layer].unwrap_or(0);
        }
        all_fit
    }

    pub fn chosen(&self) -> usize {
        self.chosen
    }

    /// The layer under the brush.
    pub fn layer(&self) -> &Layer {
        &self.layers[self.chosen]
    }

    pub fn choose(&mut self, layer: usize) {
        if layer != self.chosen && layer < self.layers.len() {
            self.end_stroke();
            self.chosen = layer;
        }
    }

    pub fn stroke_to(&mut self, point: Pos2, brush: Brush) {
        self.layers[self.chosen].canvas.stroke_to(point.into(), brush);
    }

    pub fn end_stroke(&mut self) {
        let changed = self.layers[self.chosen].canvas.end_stroke();
        self.record(changed.then_some(self.chosen).into_iter().collect());
    }

    /// Gives layers new samples, all as one step. The result is whether anything changed.
    pub fn replace(&mut self, new: &[(usize, Planes)]) -> bool {
        self.end_stroke();
        let changed = new.iter().filter(|(layer, (bits, entrances))| {
            self.layers[*layer].canvas.replace(bits, entrances.as_ref())
        });
        let changed = changed.map(|(layer, _)| *layer).collect();
        self.record(changed)
    }

    fn record(&mut self, step: Vec<usize>) -> bool {
        let changed = !step.is_empty();
        if changed {
            self.done.push(step);
            self.undone.clear();
            self.edited = true;
        }
        changed
    }

    /// How many steps can be undone, and how many redone.
    pub fn steps(&self) -> [usize; 2] {
        [self.done.len(), self.undone.len()]
    }

    pub fn undo(&mut self) {
        self.end_stroke();
        let Some(step) = self.done.pop() else { return };
        step.iter().for_each(|&layer| _ = self.layers[layer].canvas.undo());
        self.undone.push(step);
        self.edited = true;
    }

    pub fn redo(&mut self) {
        self.end_stroke();
        let Some(step) = self.undone.pop() else { return };
        step.iter().for_each(|&layer| _ = self.layers[layer].canvas.redo());
        self.done.push(step);
        self.edited = true;
    }

    pub fn is_changed(&self) -> bool {
        self.layers.iter().any(Layer::is_changed)
    }
}
