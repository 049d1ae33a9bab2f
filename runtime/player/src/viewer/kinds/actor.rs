//! A rigged character on the stage: an armature in a skin, holding a pose or playing a clip.

use anyhow::Result;
use deckle_runtime::Blob;
use deckle_runtime::armature::{Clip, Frame, Play, Pose, Posture, Rig};
use deckle_runtime::render::{Affine, Costume, Paint};
use egui::emath::RectTransform;
use egui::{Pos2, Rect, Vec2, pos2};

use crate::shell::Stage;

/// The most moments of a clip that are looked at to find the room that it needs.
const AREA_SAMPLES: u32 = 48;

pub enum Role {
    Setup,
    Clip(String),
    /// A stored pose, by its blob and name.
    Pose(Blob, String),
}

pub struct Actor {
    pub rig: Rig,
    pub role: Role,
    pub skin: String,
    pub costume: Costume,
    frame: Frame,
}

impl Actor {
    pub fn new(stage: &mut Stage, armature: &str, skin: &str) -> Result<Self> {
        let (rig, costume) =
            stage.runtime(|renderer| (renderer.rig(armature), renderer.costume(armature, skin)));
        Ok(Self {
            rig: rig?,
            role: Role::Setup,
            skin: skin.into(),
            costume: costume?,
            frame: Frame::default(),
        })
    }

    /// One that holds the pose `name`, if there is one, in `skin` or else in the pose's own.
    pub fn posed(stage: &mut Stage, name: &str, skin: Option<&str>) -> Result<Option<Self>> {
        let Some(blob) = stage.blob_of::<Pose>(name)? else { return Ok(None) };
        let pose: Pose = blob.require(name)?;
        let actor = Self::new(stage, pose.armature, skin.unwrap_or(pose.skin))?;
        Ok(Some(Self { role: Role::Pose(blob.clone(), name.into()), ..actor }))
    }

    pub fn wear(&mut self, stage: &mut Stage, skin: &str) -> Result<()> {
        self.costume = stage.runtime(|renderer| renderer.costume(&self.rig.armature().name, skin))?;
        self.skin = skin.into();
        Ok(())
    }

    /// The clip for doing nothing in particular: `idle`, or else the armature's default.
    pub fn resting_clip(&self) -> Option<String> {
        let armature = self.rig.armature();
        let idle = armature.clips.iter().find(|clip| clip.eq_ignore_ascii_case("idle"));
        idle.or(armature.clips.get(usize::from(armature.default_clip))).cloned()
    }

    pub fn clip(&self) -> Result<Option<&Clip>> {
        clip_of(&self.rig, &self.role)
    }

    /// Moves to a frame of its clip, which loops past its end.
    pub fn go_to(&mut self, frame: f64) -> Result<()> {
        let play = match clip_of(&self.rig, &self.role)? {
            Some(clip) if frame > clip.frames.into() => clip.at_frame(frame).looping(),
            Some(clip) => clip.at_frame(frame),
            None => Play::SETUP,
        };
        Ok(self.frame.set(&self.rig, self.costume.skin(), play)?)
    }

    pub fn posture(&self) -> Result<Posture<'_>> {
        Ok(match &self.role {
            Role::Pose(blob, name) => blob.require::<Pose>(name)?.posture,
            _ => self.frame.posture(),
        })
    }

    /// The part of the armature's space that it covers at any time in its role.
    pub fn area(&mut self) -> Result<Rect> {
        let frames = self.clip()?.map_or(0, |clip| clip.frames);
        let (steps, mut area) = ((frames * 2).clamp(1, AREA_SAMPLES), Rect::NOTHING);
        for step in (0..=steps).rev() {
            self.go_to(f64::from(frames) * f64::from(step) / f64::from(steps))?;
            if let Some([left, top, right, bottom]) = self.posture()?.bounds(self.costume.skin())? {
                area |= Rect::from_min_max(pos2(left, top), pos2(right, bottom));
            }
        }
        Ok(if area.is_positive() { area } else { Rect::from_min_size(Pos2::ZERO, Vec2::splat(1.0)) })
    }

    /// Draws it as it is. `place` leads from the armature's space to the screen.
    pub fn draw(&self, stage: &mut Stage, place: RectTransform, clip: Rect) -> Result<()> {
        let matrix = Affine::translate((place * Pos2::ZERO).into()) * Affine::scale(place.scale().into());
        let posture = self.posture()?;
        Ok(stage
            .paint(clip, |renderer| renderer.draw_posture(posture, &self.costume, matrix, Paint::PLAIN))?)
    }
}

fn clip_of<'a>(rig: &'a Rig, role: &Role) -> Result<Option<&'a Clip>> {
    Ok(if let Role::Clip(name) = role { Some(rig.clip(name)?) } else { None })
}
