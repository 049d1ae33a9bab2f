//! A scribble at work: a room's on that room, and any other on plain graphite or on a sprite of choice.

use anyhow::Result;
use deckle_runtime::render::{Color, Draw, ScribbleId, SpriteId};
use deckle_runtime::scribble::{Effect, Origin, Pace, Scribble, Sides, Source};
use egui::{Button, Rect, Slider, TextEdit, Ui, Vec2};

use super::view::{Kind, Opened, View, facts};
use crate::look::{INK, mark_widget};
use crate::shell::{Art, Stage};

pub const KIND: Kind = Kind { title: "Scribbles", names: |stage| stage.names::<Scribble>(), open };

/// The side of a cell on plain graphite, unless the scribble has its own.
const CELL: f32 = 32.0;

/// How long the whole drawing stays before it is rubbed out.
const HOLD_SECONDS: f64 = 1.0;

struct ScribbleView {
    id: ScribbleId,
    pace: Pace,
    doors: Sides,
    facts: Vec<(&'static str, String)>,
    source: Source,
    /// The name of the sprite that it draws, and that sprite if there is one.
    subject: (String, Option<Art>),
    /// The size of the graphite that it draws otherwise.
    blank: Vec2,
    /// The stage's time at which a round began; `None` if it is drawn once, from time 0.
    start: Option<f64>,
    /// The seconds into the round that it is stopped at.
    paused: Option<f64>,
}

fn open(stage: &mut Stage, name: &str) -> Result<Opened> {
    let Some(scribble) = stage.find::<Scribble>(name)? else { return Ok(None) };
    let Scribble { cells, cell_size, doors, step_ms, erase_ms, strokes, erase, .. } = scribble;
    let grid =
        cell_size.map_or(format!("{} by {}", cells[0], cells[1]), |side| format!("{side} pixels each"));
    let sheet = |(name, frames): (&str, u8)| {
        format!(
            "{}, {frames} frames",
            if name.starts_with(".") && !name.contains('/') { "built in" } else { name }
        )
    };
    let facts = vec![
        ("Cells", grid),
        ("Strokes", format!("{}, {step_ms} ms apart", sheet(strokes))),
        ("Eraser", format!("{}, in {erase_ms} ms", sheet(erase))),
        ("Schedules", super::view::bytes(scribble.schedules.len() as u64)),
    ];
    let (pace, is_room) = (scribble.pace()?, doors != Sides::NONE);
    let subject = if is_room { (name.into(), stage.sprite(name)?) } else { Default::default() };
    Ok(Some(Box::new(ScribbleView {
        id: stage.runtime(|renderer| renderer.scribble(name))?,
        pace,
        doors,
        facts,
        source: if is_room {
            doors.iter().take(1).collect::<Sides>().into()
        } else {
            Origin::NorthWest.into()
        },
        subject,
        blank: Vec2::from(cells.map(f32::from)) * cell_size.unwrap_or(CELL),
        start: Some(-0.6 * pace.duration(Origin::NorthWest)),
        paused: None,
    })))
}

impl ScribbleView {
    /// One round: drawn, held and rubbed out.
    fn round(&self) -> Effect {
        Effect::new(self.source, 0.0).erased_at(self.pace.duration(self.source) + HOLD_SECONDS)
    }

    /// The seconds into the round.
    fn clock(&self, time: f64) -> f64 {
        let playing = self.start.map(|start| (time - start).rem_euclid(self.pace.end(self.round())));
        self.paused.or(playing).unwrap_or(time.min(self.pace.duration(self.source)))
    }

    /// Buttons for the origins and the doorways, of which several can be on. Gives a new choice.
    fn choose_source(&self, ui: &mut Ui) -> Option<Source> {
        let open = if let Source::Doors(open) = self.source { open } else { Sides::NONE };
        let origins =
            Origin::ALL.map(|origin| (origin.name().to_owned(), self.source == origin.into(), origin.into()));
        let doors = self.doors.iter().map(|door| {
            let toggled: Sides = self.doors.iter().filter(|&side| open.has(side) != (side == door)).collect();
            (format!("door {}", door.origin().name()), open.has(door), toggled.into())
        });
        let button = |ui: &mut Ui, (label, on, source): (String, bool, Source)| {
            let response = ui.add(Button::new(&label).selected(on));
            mark_widget(&response, format_args!("from:{label}"), on);
            response.clicked().then_some(source)
        };
        let row =
            |ui: &mut Ui| doors.chain(origins).fold(None, |chosen, choice| button(ui, choice).or(chosen));
        ui.horizontal_wrapped(row).inner
    }
}

impl View for ScribbleView {
    fn resume(&mut self, before: &dyn std::any::Any, stage: &mut Stage) -> Result<()> {
        let Some(before) = before.downcast_ref::<Self>() else { return Ok(()) };
        (self.start, self.paused) = (before.start, before.paused);
        self.subject = (before.subject.0.clone(), stage.sprite(before.subject.0.trim())?);
        if self.doors == before.doors {
            self.source = before.source;
        }
        Ok(())
    }

    fn size(&self) -> Vec2 {
        self.subject.1.map_or(self.blank, |art| art.size)
    }

    fn draw(&mut self, stage: &mut Stage, rect: Rect, clip: Rect) -> Result<()> {
        let draw =
            Draw::rect(rect.min.into(), self.size().into()).scale_xy((rect.size() / self.size()).into());
        let (sprite, draw) = match self.subject.1 {
            Some(art) => (art.id, draw),
            None => (SpriteId::WHITE, draw.tint(Color(INK.to_array()))),
        };
        let moment = self.round().at(self.clock(stage.time()));
        stage.paint(clip, |renderer| renderer.draw_scribbled(sprite, draw, self.id, moment));
        Ok(())
    }

    fn is_animated(&self) -> bool {
        self.paused.is_none()
    }

    fn play_once(&mut self) {
        self.start = None;
    }

    fn inspect(&mut self, ui: &mut Ui, stage: &mut Stage) -> Result<()> {
        let (time, length) = (stage.time(), self.pace.end(self.round()));
        let mut clock = (self.clock(time) * 100.0).floor() / 100.0;
        ui.horizontal(|ui| {
            let label = if self.paused.is_some() { "Play" } else { "Pause" };
            let button = ui.button(label);
            mark_widget(&button, "pause", label);
            if button.clicked() {
                (self.start, self.paused) = (Some(time - clock), self.paused.xor(Some(clock)));
            }
            ui.spacing_mut().slider_width = (ui.available_width() - 84.0).max(40.0);
            let slider = ui.add(Slider::new(&mut clock, 0.0..=length).fixed_decimals(2).suffix(" s"));
            mark_widget(&slider, "scrub", clock);
            self.paused = slider.changed().then_some(clock).or(self.paused);
        });
        if let Some(source) = self.choose_source(ui) {
            (self.source, self.start) = (source, Some(time));
        }
        let field = ui.add(
            TextEdit::singleline(&mut self.subject.0).hint_text("The name of a sprite or card to try it on"),
        );
        mark_widget(&field, "subject", &self.subject.0);
        if field.changed() {
            self.subject.1 = stage.sprite(self.subject.0.trim())?;
        }
        facts(ui, &[("Takes", format!("{:.2} s", self.pace.duration(self.source)))]);
        facts(ui, &self.facts);
        Ok(())
    }
}
