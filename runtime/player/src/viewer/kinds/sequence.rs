//! A sequence of sprites, playing.

use anyhow::Result;
use deckle_runtime::{Sequence, Sprite};
use egui::{Rect, Slider, Ui, Vec2};

use super::sprite::{enlarged, is_bitmap};
use super::view::{Kind, Opened, View, facts};
use crate::look::mark;
use crate::shell::{Art, Stage};

pub const KIND: Kind = Kind { title: "Sequences", names: |stage| stage.names::<Sequence>(), open };

/// The pace at which to leaf through a sequence that no rule has made an animation.
const LEAFING_FPS: f32 = 4.0;

struct SequenceView {
    frames: Vec<(String, Art)>,
    /// Its rate and timing.
    sequence: Sequence<'static>,
    /// The frame that it is stopped on.
    paused: Option<usize>,
    /// The box that holds every frame, when their pivots are at the origin.
    bounds: Rect,
    is_bitmap: bool,
    is_crisp: bool,
}

fn open(stage: &mut Stage, name: &str) -> Result<Opened> {
    let Some(blob) = stage.blob_of::<Sequence>(name)? else { return Ok(None) };
    let sequence: Sequence = blob.require(name)?;
    let ids = sequence.frames.clone();
    let mut view = SequenceView {
        frames: Vec::new(),
        sequence: sequence.unnamed(),
        paused: None,
        bounds: Rect::NOTHING,
        is_bitmap: false,
        is_crisp: false,
    };
    for id in ids {
        let name = blob.name_of::<Sprite>(id)?;
        view.is_bitmap = view.is_bitmap || is_bitmap(&blob, &blob.get(id)?)?;
        if let Some(art) = stage.sprite(name)? {
            view.bounds |= about_pivot(stage, art);
            view.frames.push((name.into(), art));
        }
    }
    Ok(if view.frames.is_empty() { None } else { Some(Box::new(view)) })
}

fn about_pivot(stage: &Stage, art: Art) -> Rect {
    let pivot = stage.renderer().info(art.id).map_or(Vec2::ZERO, |info| info.pivot.into());
    Rect::from_min_size((-pivot * art.size).to_pos2(), art.size)
}

impl SequenceView {
    fn frame(&self, time: f64) -> usize {
        // What plays once is shown again after a rest.
        let time = if self.sequence.loops() { time } else { time % (self.sequence.length() + 1.0) };
        let frame = self.sequence.index_at(time).unwrap_or((time * f64::from(LEAFING_FPS)) as usize);
        self.paused.or(frame.checked_rem(self.frames.len())).unwrap_or(0)
    }
}

impl View for SequenceView {
    fn resume(&mut self, before: &dyn std::any::Any, _: &mut Stage) -> Result<()> {
        let Some(before) = before.downcast_ref::<Self>() else { return Ok(()) };
        self.paused = before.paused.map(|frame| frame.min(self.frames.len() - 1));
        Ok(())
    }

    fn size(&self) -> Vec2 {
        self.bounds.size()
    }

    fn draw(&mut self, stage: &mut Stage, rect: Rect, clip: Rect) -> Result<()> {
        let frame = self.frame(stage.time());
        let place = egui::emath::RectTransform::from_to(self.bounds, rect);
        let [now, next] = [frame, (frame + 1) % self.frames.len()].map(|frame| self.frames[frame].1);
        let draw = enlarged(now, place.transform_rect(about_pivot(stage, now)), self.is_crisp);
        stage.paint(clip, |renderer| renderer.draw(now.id, draw));
        stage.prefetch(next, next.size * place.scale());
        Ok(())
    }

    fn keep_crisp(&mut self) {
        self.is_crisp = self.is_bitmap;
    }

    fn is_animated(&self) -> bool {
        self.paused.is_none()
    }

    fn inspect(&mut self, ui: &mut Ui, stage: &mut Stage) -> Result<()> {
        let mut frame = self.frame(stage.time());
        ui.horizontal(|ui| {
            let label = if self.paused.is_some() { "Play" } else { "Pause" };
            let button = ui.button(label);
            mark(ui.ctx(), "pause", button.rect, label);
            if button.clicked() {
                self.paused = self.paused.xor(Some(frame));
            }
            ui.spacing_mut().slider_width = (ui.available_width() - 80.0).max(40.0);
            if ui.add(Slider::new(&mut frame, 0..=self.frames.len() - 1)).changed() {
                self.paused = Some(frame);
            }
        });
        let pace = self.sequence.fps.map_or("none: `fps` in a rule makes it an animation".into(), |fps| {
            let time = self.sequence.durations().nth(frame).unwrap_or_default();
            let once = if self.sequence.loops() { "" } else { ", once" };
            format!("{} frames a second{once}; this one {time:.0} ms", (fps * 100.0).round() / 100.0)
        });
        facts(
            ui,
            &[
                ("Showing", self.frames[frame].0.clone()),
                ("Frames", self.frames.len().to_string()),
                ("Pace", pace),
            ],
        );
        Ok(())
    }
}
