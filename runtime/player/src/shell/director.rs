//! The scenes that are open, and going from one to another.

use anyhow::{Context, Result};
use egui::Ui;

use crate::look::RED;
use crate::look::widgets::{Button, dialog};
use crate::scenes::{self, Scene, Stress};
use crate::stage::{Route, Stage};

/// A way out of a scene.
#[derive(Clone, Copy, PartialEq, Eq)]
enum Exit {
    Back,
    Close,
}

pub struct Director {
    /// The last is on screen. None is left once the player has closed.
    stack: Vec<(&'static str, Box<dyn Scene>)>,
    /// An exit that waits for the player's word, and what it would lose.
    question: Option<(Exit, String)>,
}

impl Director {
    pub fn new(name: &'static str, scene: Box<dyn Scene>) -> Self {
        Self { stack: vec![(name, scene)], question: None }
    }

    /// The scene on screen.
    pub fn scene(&mut self) -> Option<&mut Box<dyn Scene>> {
        self.stack.last_mut().map(|(_, scene)| scene)
    }

    pub fn is_closed(&self) -> bool {
        self.stack.is_empty()
    }

    /// Closes the scenes from the top, as far as the first that has unsaved work, which asks.
    pub fn ask_to_close(&mut self) {
        while let Some(scene) = self.scene() {
            if let Some(loss) = scene.settle() {
                self.question = Some((Exit::Close, loss));
                return;
            }
            self.stack.pop();
        }
    }

    /// Has every scene save what it can, and returns what they could not.
    pub fn settle_all(&mut self) -> Vec<String> {
        self.stack.iter_mut().filter_map(|(_, scene)| scene.settle()).collect()
    }

    /// Runs the scene on screen for a frame, and goes where it asks.
    pub fn frame(&mut self, ui: &mut Ui, stage: &mut Stage, stress: Option<Stress>) -> Result<()> {
        let Some(((name, scene), below)) = self.stack.split_last_mut() else { return Ok(()) };
        stage.set_nested(!below.is_empty() || *name != scenes::home(stage));
        super::mark(ui.ctx(), "scene", ui.max_rect(), name);
        match stress {
            Some(stress) => scene.stress(ui, stage, stress)?,
            None => scene.frame(ui, stage)?,
        }
        match stage.take_route().filter(|_| self.question.is_none()) {
            Some(Route::To(name)) => self.open(name, stage)?,
            Some(Route::Back) => match scene.settle() {
                Some(loss) => self.question = Some((Exit::Back, loss)),
                None => self.leave(Exit::Back, stage)?,
            },
            None => return self.ask(ui, stage),
        }
        ui.ctx().request_repaint();
        Ok(())
    }

    fn ask(&mut self, ui: &Ui, stage: &mut Stage) -> Result<()> {
        let Some((exit, loss)) = &self.question else { return Ok(()) };
        let (exit, mut stay, mut leave) = (*exit, false, false);
        let waved_away = dialog(ui.ctx(), "leave", "Leave without saving?", 420.0, |ui| {
            ui.label(loss);
            ui.horizontal(|ui| {
                stay = Button::new("stay", "Stay").lit(true).show(ui).clicked();
                leave = Button::new("leave", "Leave anyway").color(RED).show(ui).clicked();
            });
        });
        if stay || leave || waved_away {
            self.question = None;
            ui.ctx().request_repaint();
        }
        if leave { self.leave(exit, stage) } else { Ok(()) }
    }

    /// Drops the scene on screen, saved or not.
    fn leave(&mut self, exit: Exit, stage: &mut Stage) -> Result<()> {
        self.stack.pop();
        match exit {
            Exit::Close => self.ask_to_close(),
            Exit::Back if self.stack.is_empty() => self.open(scenes::home(stage), stage)?,
            Exit::Back => {}
        }
        Ok(())
    }

    /// Brings a scene to the top, as it was left if it is already open.
    fn open(&mut self, name: &str, stage: &mut Stage) -> Result<()> {
        let entry = scenes::find(name).with_context(|| format!("there is no scene named `{name}`"))?;
        let scene = match self.stack.iter().position(|(open, _)| *open == name) {
            Some(open) => self.stack.remove(open),
            None => (entry.name, (entry.open)(stage)?),
        };
        self.stack.push(scene);
        Ok(())
    }
}
