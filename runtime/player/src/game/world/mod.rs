//! The world map, which is the game's hub: a [`hero`] walks it, by keys or along a [`route`], and enters
//! other scenes at the landmarks that have [`signs`]. A panel for [`tuning`] lies over it.

mod hero;
mod route;
mod signs;
mod tuning;

use std::path::{Path, PathBuf};

use anyhow::{Context, Result};
use deckle_runtime::map::{Map, Mode, View};
use egui::{Align, Key, Layout, Pos2, Rect, Sense, Ui, UiBuilder, Vec2, vec2};

use self::hero::Hero;
use self::signs::Door;
use self::tuning::Tuning;
use crate::look::widgets::Button;
use crate::look::{PAPER, mark};
use crate::shell::{Entry, Offer, Route, Scene, Stage, Stress, disk};
use crate::viewer::kinds::map::{MODES, choose_mode, in_pixels};

pub const ENTRY: Entry =
    Entry { name: "world", title: "World map", suits: |blob| blob.count::<Map>() > 0, open };

/// The seconds that the map takes to fade into paper, or out of it.
const FADE: f32 = 0.2;
/// The longest time that one frame moves the hero for.
const LONGEST_FRAME: f32 = 0.1;
/// The file in the save folder that remembers the mode.
const MODE_FILE: &str = "map-mode.txt";

struct World {
    map: Map,
    mode: Mode,
    /// Where the mode is saved, and what that says now.
    saved: Option<(PathBuf, Mode)>,
    hero: Hero,
    doors: Vec<Door>,
    /// The door to go in by, once the hero has walked there.
    bound_for: Option<usize>,
    /// Whether the last press was on the ground, and not on a button or the panel.
    steering: bool,
    tuning: Tuning,
    /// How much paper covers the map, from 0 to 1, and where the scene goes when all does.
    veil: f32,
    leaving: Option<Route>,
    /// The figures of the stress load: pixels walked, and frames in which a tile lacked its tier.
    walked: f32,
    late: u32,
}

/// The map named `wanted`, or else the first.
fn find_map(stage: &Stage, wanted: &str) -> Result<Map> {
    let names = stage.names::<Map>()?;
    let name = names.iter().find(|name| *name == wanted).or(names.first());
    name.map_or(Ok(None), |name| stage.find(name))?
        .context("there is no map to walk; add a [[maps]] rule to deckle.toml, and build again")
}

fn saved_mode(path: &Path) -> Option<Mode> {
    let text = disk::read_to_string(path).ok()?;
    MODES.iter().find(|(_, name)| text.trim() == *name).map(|(mode, _)| *mode)
}

fn open(stage: &mut Stage) -> Result<Box<dyn Scene>> {
    let map = find_map(stage, ENTRY.name)?;
    let file = super::saves::folder(stage)?.map(|folder| folder.join(MODE_FILE));
    let saved = file.map(|path| (path.clone(), saved_mode(&path).unwrap_or_default()));
    Ok(Box::new(World {
        mode: saved.as_ref().map_or(Mode::default(), |(_, mode)| *mode),
        saved,
        hero: Hero::new(stage, &map)?,
        doors: Door::all(&map, stage),
        bound_for: None,
        steering: false,
        tuning: Tuning::new(&map),
        veil: 0.0,
        leaving: None,
        walked: 0.0,
        late: 0,
        map,
    }))
}

impl World {
    fn view(&self, stage: &Stage, ui: &Ui) -> View<'_> {
        View::new(&self.map, self.mode, in_pixels(stage.screen(), ui.pixels_per_point()), self.hero.at.into())
            .moving_vertically(self.hero.velocity.y != 0.0)
    }

    /// The door that the hero stands at.
    fn door(&self) -> Option<usize> {
        let distance = |&door: &usize| self.doors[door].step.distance(self.hero.at);
        let nearest = (0..self.doors.len()).min_by(|a, b| distance(a).total_cmp(&distance(b)));
        nearest.filter(|door| distance(door) < signs::REACH * self.hero.unit)
    }

    fn steer(&mut self, ui: &mut Ui, stage: &mut Stage) {
        // If it sensed drags too, it would be given the presses on buttons, which sense only clicks.
        let ground = ui.interact(stage.screen(), ui.scope_id().with("ground"), Sense::CLICK);
        let state = ui.input(|input| input.pointer.clone());
        if state.any_pressed() {
            self.steering = ground.interact_pointer_pos().is_some();
        }
        let pointer = state.interact_pos().filter(|_| self.steering);
        let picked = pointer.and_then(|at| self.view(stage, ui).to_map((at * ui.pixels_per_point()).into()));
        if let (Some(pointer), Some(picked)) = (pointer, picked) {
            if state.any_pressed() {
                self.bound_for = self.doors.iter().rposition(|door| door.rect.contains(pointer));
                let goal = self.bound_for.map_or(picked.into(), |door| self.doors[door].step);
                self.hero.route = route::find(&self.map, self.hero.at, goal, self.hero.unit);
            } else if state.any_down() && state.is_decidedly_dragging() && self.bound_for.is_none() {
                self.hero.route = vec![picked.into()];
            }
        }

        // The panel's sliders and buttons take the same keys.
        let free = ui.memory(|memory| memory.focused().is_none());
        let held = |keys: [Key; 2]| {
            f32::from(
                free && ui
                    .input(|input| keys.iter().any(|&key| input.key_down(key) || input.key_pressed(key))),
            )
        };
        let way = vec2(
            held([Key::ArrowRight, Key::D]) - held([Key::ArrowLeft, Key::A]),
            held([Key::ArrowDown, Key::S]) - held([Key::ArrowUp, Key::W]),
        );
        if way != Vec2::ZERO {
            (self.hero.route, self.bound_for) = (Vec::new(), None);
        }
        let seconds = (stage.elapsed() as f32).min(LONGEST_FRAME);
        self.hero.walk(&self.map, way, ui.input(|input| input.modifiers.shift), seconds);

        let pressed = |key| free && ui.input(|input| input.key_pressed(key));
        let arrived = self.bound_for.take_if(|_| self.hero.route.is_empty());
        let asked = [Key::Enter, Key::Space, Key::E].into_iter().any(pressed);
        if let Some(door) = self.door().filter(|&door| asked || arrived == Some(door)) {
            self.leaving = Some(Route::To(self.doors[door].scene));
        }
        if pressed(Key::M) {
            let now = MODES.iter().position(|(mode, _)| *mode == self.mode).unwrap_or_default();
            self.mode = MODES[(now + 1) % MODES.len()].0;
        }
        self.tuning.open ^= pressed(Key::T);
        if pressed(Key::Escape) && !std::mem::take(&mut self.tuning.open) && stage.can_go_back() {
            self.leaving = Some(Route::Back);
        }
    }

    fn draw(&mut self, ui: &Ui, stage: &mut Stage) -> Result<()> {
        let (time, screen) = (stage.time(), stage.screen());
        self.hero.pose(stage)?;
        let view = self.view(stage, ui);
        stage.paint(screen, |renderer| {
            renderer.draw_map_with(&view, time, &[self.hero.at.into()], |renderer, _, spot| {
                self.hero.draw(renderer, spot)
            })
        })?;
        stage.flush(ui.painter());
        Ok(())
    }

    fn signs(&mut self, ui: &Ui, stage: &mut Stage) {
        let (here, mut doors) = (self.door(), std::mem::take(&mut self.doors));
        let view = self.view(stage, ui);
        if let Some(&goal) = self.hero.route.first() {
            signs::cross(ui, &view, goal);
        }
        for (index, door) in doors.iter_mut().enumerate() {
            door.show(ui, stage, &view, here == Some(index));
        }
        let feet = Pos2::from(view.to_screen(self.hero.at.into()).position) / ui.pixels_per_point();
        let place = format_args!("{:.0},{:.0}", self.hero.at.x, self.hero.at.y);
        mark(ui.ctx(), "hero", Rect::from_pos(feet), place);
        signs::hint(ui, stage.screen(), here.map(|door| &doors[door]), self.hero.has_moved);
        self.doors = doors;
    }

    /// The buttons along the bottom from the right, where they hide no sign; the ways out, along the top.
    fn bars(&mut self, ui: &mut Ui, stage: &Stage) {
        let room = stage.screen().shrink(signs::MARGIN);
        let [mut top, mut bottom] =
            [Layout::left_to_right(Align::Min).with_main_wrap(true), Layout::right_to_left(Align::Max)]
                .map(|layout| ui.new_child(UiBuilder::new().max_rect(room).layout(layout)));
        let ui = &mut bottom;
        self.tuning.open ^= Button::new("tune", "Tune").lit(self.tuning.open).show(ui).clicked();
        ui.add_space(10.0);
        choose_mode(ui, &mut self.mode);
        let ui = &mut top;
        if stage.back_button(ui) {
            self.leaving = Some(Route::Back);
        }
        let lacks_door = |entry: &Offer| self.doors.iter().all(|door| door.scene != entry.name);
        for entry in stage.offers().into_iter().filter(lacks_door) {
            if Button::new(&format!("go:{}", entry.name), entry.title).show(ui).clicked() {
                self.leaving = Some(Route::To(entry.name));
            }
        }
    }
}

impl Scene for World {
    fn frame(&mut self, ui: &mut Ui, stage: &mut Stage) -> Result<()> {
        let change = stage.elapsed() as f32 / FADE;
        self.veil = (self.veil + if self.leaving.is_some() { change } else { -change }).clamp(0.0, 1.0);
        if let Some(route) = self.leaving.take_if(|_| self.veil == 1.0) {
            stage.runtime(|renderer| renderer.release_map(&self.map));
            match route {
                Route::To(scene) => stage.go(scene),
                Route::Back => stage.back(),
            }
            return Ok(());
        }
        if self.leaving.is_none() {
            self.steer(ui, stage);
        }
        self.draw(ui, stage)?;
        self.signs(ui, stage);
        self.bars(ui, stage);
        self.tuning.show(ui, stage.screen(), &mut self.map);
        if self.veil > 0.0 {
            ui.painter().rect_filled(stage.screen(), 0.0, PAPER.gamma_multiply(self.veil));
        }
        ui.ctx().request_repaint();
        Ok(())
    }

    fn reload(&mut self, stage: &mut Stage) -> Result<()> {
        let mut map = find_map(stage, &self.map.name)?;
        self.hero.reload(stage, &map)?;
        self.tuning.carry_over(&self.map, &mut map);
        (self.doors, self.bound_for, self.leaving) = (Door::all(&map, stage), None, None);
        self.map = map;
        Ok(())
    }

    /// Walks the middle of the diagonal through whatever is there; given the time, from corner to corner
    /// and back.
    fn stress(&mut self, ui: &mut Ui, stage: &mut Stage, Stress { frame, frames, .. }: Stress) -> Result<()> {
        let corner = Vec2::from(self.map.size.map(|side| side as f32));
        let (length, pace) = (corner.length(), self.hero.speed() / 60.0);
        self.walked = frame as f32 * pace;
        let along = (length - frames as f32 * pace).max(0.0) / 2.0 + self.walked;
        let at = corner * (1.0 - (along / length % 2.0 - 1.0).abs());
        (self.hero.velocity, self.hero.at) = (corner.normalized() * self.hero.speed(), at.to_pos2());
        if (1..frames).contains(&frame) {
            let last = stage.report().stats;
            self.late += u32::from(!last.is_sharp() || last.lowered > 0);
            stage.set_moving();
        }
        self.draw(ui, stage)
    }

    fn figures(&mut self) -> Vec<(&'static str, f64)> {
        vec![("walked", self.walked.round().into()), ("late", self.late.into())]
    }

    fn settle(&mut self) -> Option<String> {
        let (path, saved) = self.saved.as_mut().filter(|(_, saved)| *saved != self.mode)?;
        let (_, name) = MODES.iter().find(|(mode, _)| *mode == self.mode)?;
        let entry = (path.clone(), Some(name.as_bytes().into()));
        let written = disk::write(vec![entry], |path| saved_mode(path).is_some());
        *saved = if written.is_ok() { self.mode } else { *saved };
        written.err().map(|cause| format!("The choice of view is not saved: {cause:#}"))
    }
}
