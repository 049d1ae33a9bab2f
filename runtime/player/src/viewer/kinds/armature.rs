//! An armature playing its clips, or a pose, in any skin.

use anyhow::Result;
use deckle_runtime::armature::{Armature, Pose};
use egui::{Button, Color32, ComboBox, Painter, Rect, Slider, Stroke, Ui, Vec2, emath::RectTransform};
use serde_json::json;

use super::actor::{Actor, Role};
use super::view::{Kind, Opened, View, facts};
use crate::look::{BLUE, RED, mark, mark_widget};
use crate::shell::Stage;

pub const ARMATURES: Kind =
    Kind { title: "Armatures", names: |stage| stage.names::<Armature>(), open: armature };
pub const POSES: Kind = Kind { title: "Poses", names: |stage| stage.names::<Pose>(), open: pose };

/// What the list of clips calls the lack of one.
const SETUP: &str = "(setup pose)";
/// The height of a row of controls.
const ROW: f32 = 26.0;

struct ActorView {
    actor: Actor,
    /// The part of the armature's space that is shown: all that it covers in its role.
    area: Rect,
    /// The stage's time at which the clip began.
    start: f64,
    /// The frame that it is stopped on.
    paused: Option<f64>,
    mesh: bool,
    bones: bool,
}

fn armature(stage: &mut Stage, name: &str) -> Result<Opened> {
    let Some(Armature { skins, .. }) = stage.find(name)? else { return Ok(None) };
    let mut actor = Actor::new(stage, name, skins.first().map_or("default", String::as_str))?;
    actor.role = actor.resting_clip().map_or(Role::Setup, Role::Clip);
    view(actor)
}

fn pose(stage: &mut Stage, name: &str) -> Result<Opened> {
    Actor::posed(stage, name, None)?.map_or(Ok(None), view)
}

fn view(mut actor: Actor) -> Result<Opened> {
    Ok(Some(Box::new(ActorView {
        area: actor.area()?,
        actor,
        start: 0.0,
        paused: None,
        mesh: false,
        bones: false,
    })))
}

impl ActorView {
    /// The frame on screen, and the clip's length.
    fn frame(&self, time: f64) -> Result<Option<(f64, f64)>> {
        Ok(self.actor.clip()?.map(|clip| {
            let playing = clip.at(time - self.start).looping().frame().into();
            (self.paused.unwrap_or(playing), clip.frames.into())
        }))
    }

    fn choose(&mut self, ui: &mut Ui, stage: &mut Stage) -> Result<()> {
        let Armature { clips, skins, .. } = self.actor.rig.armature().clone();
        let clip = match &self.actor.role {
            Role::Pose(..) => None,
            Role::Setup => choice(ui, "Clip", SETUP, clips.iter().map(String::as_str)),
            Role::Clip(clip) => {
                choice(ui, "Clip", clip, [SETUP].into_iter().chain(clips.iter().map(String::as_str)))
            }
        };
        let skin = choice(ui, "Skin", &self.actor.skin, skins.iter().map(String::as_str));
        if let Some(clip) = clip {
            self.actor.role = if clip == SETUP { Role::Setup } else { Role::Clip(clip.into()) };
            (self.start, self.paused) = (stage.time(), self.paused.map(|_| 0.0));
        }
        skin.map(|skin| self.actor.wear(stage, skin)).transpose()?;
        if clip.or(skin).is_some() {
            self.area = self.actor.area()?;
        }
        Ok(())
    }

    fn scrub(&mut self, ui: &mut Ui, time: f64) -> Result<()> {
        let (Some((mut frame, length)), Some(clip)) = (self.frame(time)?, self.actor.clip()?) else {
            return Ok(());
        };
        let rate = clip.rate;
        ui.horizontal(|ui| {
            let label = if self.paused.is_some() { "Play" } else { "Pause" };
            let button = ui.add(Button::new(label).min_size([56.0, ROW].into()));
            mark(ui.ctx(), "pause", button.rect, label);
            if button.clicked() {
                (self.start, self.paused) = (time - frame / rate, self.paused.xor(Some(hundredths(frame))));
            }
            ui.spacing_mut().slider_width = (ui.available_width() - 72.0).max(40.0);
            frame = hundredths(frame);
            let slider = ui.add(Slider::new(&mut frame, 0.0..=length).fixed_decimals(2));
            mark_widget(&slider, "scrub", frame);
            if slider.changed() {
                self.paused = Some(frame);
            }
        });
        Ok(())
    }

    /// The settings that store what is on screen. A string of JSON is also one of TOML.
    fn entry(&self, time: f64) -> Result<String> {
        let armature = self.actor.rig.armature();
        let (clip, frame) = (self.actor.clip()?.map(|clip| clip.short_name()), self.frame(time)?);
        let name = format!("{}/{}", armature.name, clip.unwrap_or("setup")).replace('#', "_");
        let mut entry = format!("[[poses]]\nname = {}\narmature = {}\n", json!(name), json!(armature.name));
        if let Some((clip, (frame, _))) = clip.zip(frame) {
            entry += &format!("clip = {}\nframe = {}\n", json!(clip), hundredths(frame));
        }
        if armature.skins.first() != Some(&self.actor.skin) {
            entry += &format!("skin = {}\n", json!(self.actor.skin));
        }
        Ok(entry)
    }
}

impl View for ActorView {
    fn resume(&mut self, before: &dyn std::any::Any, stage: &mut Stage) -> Result<()> {
        let Some(before) = before.downcast_ref::<Self>() else { return Ok(()) };
        (self.start, self.mesh, self.bones) = (before.start, before.mesh, before.bones);
        let Armature { clips, skins, .. } = self.actor.rig.armature().clone();
        match &before.actor.role {
            Role::Clip(clip) if clips.contains(clip) => self.actor.role = Role::Clip(clip.clone()),
            Role::Setup => self.actor.role = Role::Setup,
            _ => {}
        }
        let was_chosen = match &before.actor.role {
            Role::Pose(blob, name) => blob.require::<Pose>(name)?.skin != before.actor.skin,
            _ => true,
        };
        if was_chosen && skins.contains(&before.actor.skin) {
            self.actor.wear(stage, &before.actor.skin)?;
        }
        self.paused =
            before.paused.zip(self.actor.clip()?).map(|(frame, clip)| frame.min(clip.frames.into()));
        self.area = self.actor.area()?;
        Ok(())
    }

    fn size(&self) -> Vec2 {
        self.area.size()
    }

    fn draw(&mut self, stage: &mut Stage, rect: Rect, clip: Rect) -> Result<()> {
        self.actor.go_to(self.frame(stage.time())?.map_or(0.0, |(frame, _)| frame))?;
        self.actor.draw(stage, RectTransform::from_to(self.area, rect), clip)
    }

    fn is_animated(&self) -> bool {
        matches!(self.actor.role, Role::Clip(_)) && self.paused.is_none()
    }

    fn guides(&mut self, painter: &Painter, rect: Rect) {
        let Ok(posture) = self.actor.posture() else { return };
        let place = |point: [f32; 2]| RectTransform::from_to(self.area, rect) * egui::Pos2::from(point);
        for arm in [Vec2::X, Vec2::Y] {
            painter.line_segment(
                [place([0.0; 2]) - arm * 6.0, place([0.0; 2]) + arm * 6.0],
                Stroke::new(1.2, RED),
            );
        }
        let mut vertices = Vec::new();
        // A skin that does not fit has already failed to draw.
        _ = posture.draws(self.actor.costume.skin(), |draw| {
            if self.mesh && draw.is_visible() {
                draw.vertices(&mut vertices);
                let (outlines, corners) =
                    if draw.mesh.is_some() { (draw.triangles(), 3) } else { (&[0, 1, 2, 3][..], 4) };
                let color = if draw.mesh.is_some() { BLUE } else { BLUE.gamma_multiply(0.4) };
                for outline in outlines.chunks(corners) {
                    let points: Vec<_> =
                        outline.iter().map(|&corner| place(vertices[usize::from(corner)])).collect();
                    (0..corners).for_each(|i| {
                        _ = painter
                            .line_segment([points[i], points[(i + 1) % corners]], Stroke::new(1.0, color))
                    });
                }
            }
        });
        for (bone, index) in self.actor.rig.armature().bones.iter().zip(0..).filter(|_| self.bones) {
            let joint = |bone: u16| posture.bone(bone).map(|matrix| place(matrix.origin()));
            let Some(at) = joint(index) else { continue };
            bone.parent
                .and_then(joint)
                .map(|parent| painter.line_segment([parent, at], Stroke::new(1.5, RED.gamma_multiply(0.8))));
            painter.circle(at, 2.5, Color32::WHITE, Stroke::new(1.2, RED));
        }
    }

    fn inspect(&mut self, ui: &mut Ui, stage: &mut Stage) -> Result<()> {
        let line = std::mem::replace(&mut ui.spacing_mut().interact_size.y, ROW);
        ui.horizontal_wrapped(|ui| self.choose(ui, stage)).inner?;
        self.scrub(ui, stage.time())?;
        let entry = self.entry(stage.time())?;
        ui.horizontal(|ui| {
            mark_widget(&ui.checkbox(&mut self.mesh, "Mesh"), "mesh", self.mesh);
            mark_widget(&ui.checkbox(&mut self.bones, "Bones"), "bones", self.bones);
            if !matches!(self.actor.role, Role::Pose(..)) {
                let button = ui
                    .button("Copy [[poses]] entry")
                    .on_hover_text(egui::RichText::new(entry.trim_end()).monospace());
                mark_widget(&button, "copy-pose", entry.trim_end().replace('\n', "; "));
                if button.clicked() {
                    ui.ctx().copy_text(entry);
                }
            }
        });
        ui.spacing_mut().interact_size.y = line;
        let armature = self.actor.rig.armature();
        let mut all =
            vec![("Rig", format!("{} bones, {} slots", armature.bones.len(), armature.slots.len()))];
        all.extend(matches!(self.actor.role, Role::Pose(..)).then(|| ("Armature", armature.name.clone())));
        if let Some(clip) = self.actor.clip()? {
            let plays = ["loops".into(), "once".into()]
                .into_iter()
                .nth(clip.plays as usize)
                .unwrap_or(format!("{} times", clip.plays));
            all.push(("Length", format!("{} frames, {:.2} s, {plays}", clip.frames, clip.duration())));
            let events: Vec<String> =
                clip.events.iter().map(|event| format!("{} at {}", event.name, event.frame)).collect();
            all.extend((!events.is_empty()).then(|| ("Events", events.join(", "))));
        }
        facts(ui, &all);
        Ok(())
    }
}

fn hundredths(frame: f64) -> f64 {
    (frame * 100.0).round() / 100.0
}

/// A drop-down list that shows `current`. Gives the option that was just chosen.
fn choice<'a>(
    ui: &mut Ui,
    title: &str,
    current: &str,
    options: impl Iterator<Item = &'a str>,
) -> Option<&'a str> {
    let (mut chosen, name) = (None, title.to_lowercase());
    ui.weak(title);
    let list =
        ComboBox::from_id_salt(title).selected_text(current).width(110.0).height(360.0).truncate().show_ui(
            ui,
            |ui| {
                for option in options {
                    let row = ui.selectable_label(option == current, option);
                    mark(ui.ctx(), format_args!("{name}:{option}"), row.rect, "");
                    chosen = chosen.or(row.clicked().then_some(option));
                }
            },
        );
    mark_widget(&list.response, name, current);
    chosen
}
