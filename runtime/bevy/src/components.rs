//! What an entity shows. One unit of the world is one logical pixel of the art.

use std::fmt::Display;
use std::sync::Arc;

use bevy::prelude::*;
use deckle_runtime::armature::{Armature, Play, Rig};
use deckle_runtime::map::{self, Map, Mode};
use deckle_runtime::material::Level;
use deckle_runtime::scene::{self, Backend, Figure, Paint, Scene};
use deckle_runtime::scribble::{Effect, Scribble, Source};
use deckle_runtime::{Align, Blend, Card, Filter, NameOf, Result, Sequence};

use crate::DeckleName;

/// Draws a sprite, with its own pivot or its [`Anchor`](bevy::sprite::Anchor) on the entity.
#[derive(Component, Clone, Copy, Debug, Default, PartialEq)]
#[require(Transform, Visibility)]
pub struct DeckleSprite {
    /// Which sprite.
    pub name: DeckleName,
    /// Stretches it. A nine-slice sprite keeps its edges.
    pub custom_size: Option<Vec2>,
    /// Mirrors it about its pivot, left to right.
    pub flip_x: bool,
    /// Mirrors it about its pivot, top to bottom.
    pub flip_y: bool,
}

impl DeckleSprite {
    /// The sprite as it is.
    pub fn new(name: impl NameOf<deckle_runtime::Sprite<'static>>) -> Self {
        Self { name: name.text().into(), ..default() }
    }

    /// The same, stretched.
    pub fn sized(self, size: Vec2) -> Self {
        Self { custom_size: Some(size), ..self }
    }
}

/// Plays a sequence on the entity's [`DeckleSprite`].
#[derive(Component, Clone, Copy, Debug, PartialEq)]
#[require(DeckleSprite)]
pub struct DeckleSequence {
    /// Which sequence.
    pub name: DeckleName,
    /// How far it has got.
    pub seconds: f64,
    /// How fast that grows: 0 pauses, and less plays backwards.
    pub speed: f64,
}

impl DeckleSequence {
    /// The sequence from its start.
    pub fn new(name: impl NameOf<Sequence<'static>>) -> Self {
        Self { name: name.text().into(), seconds: 0.0, speed: 1.0 }
    }
}

/// Draws a card, with its own pivot or its [`Anchor`](bevy::sprite::Anchor) on the entity.
#[derive(Component, Clone, Debug, Default, PartialEq)]
#[require(Transform, Visibility, Pickable)]
pub struct DeckleCard {
    /// Which card.
    pub name: DeckleName,
    /// What its live text shows in place of its row's own values. Any that the card lacks is passed over.
    pub values: Vec<LiveValue>,
}

/// One value in a card's live text.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct LiveValue {
    /// Which value.
    pub name: DeckleName,
    /// What it shows; `None` for the row's own.
    pub text: Option<String>,
    /// Its colour; `None` for the template's.
    pub color: Option<Color>,
}

impl DeckleCard {
    /// The card as its row has it.
    pub fn new(name: impl NameOf<Card<'static>>) -> Self {
        Self { name: name.text().into(), values: Vec::new() }
    }

    /// The same, with a live value.
    pub fn with(mut self, name: &str, value: impl Display) -> Self {
        self.set(name, value);
        self
    }

    /// Changes a live value, and gives it back so that its colour can be changed too.
    pub fn set(&mut self, name: &str, value: impl Display) -> &mut LiveValue {
        let index = self.values.iter().position(|known| known.name == name).unwrap_or_else(|| {
            self.values.push(LiveValue { name: name.into(), ..default() });
            self.values.len() - 1
        });
        self.values[index].text = Some(value.to_string());
        &mut self.values[index]
    }
}

/// Draws text in one of a blob's fonts, with its middle or its [`Anchor`](bevy::sprite::Anchor) on the entity. It is
/// white unless it has a [`DecklePaint`].
#[derive(Component, Clone, Debug, PartialEq)]
#[require(Transform, Visibility)]
pub struct DeckleText {
    /// Which font.
    pub font: DeckleName,
    /// What it says.
    pub text: String,
    /// How its lines line up with each other.
    pub align: Align,
    /// Breaks lines so that none is wider.
    pub wrap: Option<f32>,
    /// The colour of the outline, if the font has one; `None` for the font's own.
    pub outline: Option<Color>,
}

impl DeckleText {
    /// Centred lines, which break only where the text says.
    pub fn new(font: impl NameOf<deckle_runtime::Font<'static>>, text: impl Display) -> Self {
        let (font, text) = (font.text().into(), text.to_string());
        Self { font, text, align: Align::Center, wrap: None, outline: None }
    }
}

/// Draws an armature in a skin, playing a clip, with its origin on the entity.
#[derive(Component, Clone, Copy, Debug, PartialEq)]
#[require(Transform, Visibility)]
pub struct DeckleFigure {
    /// Which armature.
    pub armature: DeckleName,
    /// What it wears.
    pub skin: DeckleName,
    /// What it plays.
    pub playing: Playing,
    /// How fast: 0 pauses, and less plays backwards.
    pub speed: f64,
    /// What it played before, while that fades out.
    pub fade: Option<Fade>,
}

/// A clip, and how far it has got.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct Playing {
    /// Which clip; empty for the setup pose.
    pub clip: DeckleName,
    /// How far it has got. Setting this passes no events.
    pub seconds: f64,
    /// Whether it repeats for ever or plays once; `None` for what its author set.
    pub looping: Option<bool>,
}

/// A clip that fades out.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Fade {
    /// It goes on playing meanwhile, without its events.
    pub from: Playing,
    /// How long it has faded for.
    pub seconds: f64,
    /// How long the whole fade takes.
    pub duration: f64,
}

impl DeckleFigure {
    /// The figure at the start of a clip.
    pub fn new(armature: impl NameOf<Armature>, skin: &str, clip: &str) -> Self {
        let playing = Playing { clip: clip.into(), ..default() };
        Self { armature: armature.text().into(), skin: skin.into(), playing, speed: 1.0, fade: None }
    }

    /// Starts a clip at once.
    pub fn play(&mut self, clip: &str) {
        self.fade_to(clip, 0.0);
    }

    /// Starts a clip, and cross-fades to it over `duration` seconds.
    pub fn fade_to(&mut self, clip: &str, duration: f64) {
        let from = std::mem::replace(&mut self.playing, Playing { clip: clip.into(), ..default() });
        self.fade = (duration > 0.0).then_some(Fade { from, seconds: 0.0, duration });
    }

    /// Its rig and costume, from the [`DeckleLibrary`](crate::DeckleLibrary).
    pub fn on<B: Backend>(&self, scene: &mut Scene<B>) -> Result<Arc<Figure>> {
        scene.figure(self.armature, &self.skin).and_then(|handle| scene.get(handle))
    }
}

impl Playing {
    /// What the runtime's [`Frame`](deckle_runtime::armature::Frame) takes, for a game that needs the place of a bone.
    pub fn on<'a>(&self, rig: &'a Rig) -> Result<Play<'a>> {
        let play = if self.clip.is_empty() { Play::SETUP } else { rig.clip(&self.clip)?.at(self.seconds) };
        Ok(self.looping.map_or(play, |looping| if looping { play.looping() } else { play.once() }))
    }
}

/// Pencils in the entity's sprite, card, text, figure or level, and rubs it out.
#[derive(Component, Clone, Copy, Debug, PartialEq)]
pub struct DeckleScribble {
    /// Which scribble.
    pub name: DeckleName,
    /// Where and when drawing starts, and when it is rubbed out, on the clock of `seconds`.
    pub effect: Effect,
    /// How far it has got.
    pub seconds: f64,
    /// How fast that grows.
    pub speed: f64,
}

impl DeckleScribble {
    /// Starts to draw now, from an [`Origin`](deckle_runtime::scribble::Origin) or from a room's doorways.
    pub fn new(name: impl NameOf<Scribble<'static>>, source: impl Into<Source>) -> Self {
        Self { name: name.text().into(), effect: Effect::new(source, 0.0), seconds: 0.0, speed: 1.0 }
    }

    /// Starts to rub out now.
    pub fn erase(&mut self) {
        self.effect = self.effect.erased_at(self.seconds);
    }
}

/// Draws a level of painted materials, with its own origin or its [`Anchor`](bevy::sprite::Anchor) on the entity.
#[derive(Component, Clone, Copy, Debug, Default, PartialEq)]
#[require(Transform, Visibility)]
pub struct DeckleLevel {
    /// Which level.
    pub name: DeckleName,
}

impl DeckleLevel {
    /// The level of this name.
    pub fn new(name: impl NameOf<Level<'static>>) -> Self {
        Self { name: name.text().into() }
    }
}

/// Draws a view of a map in a rectangle, with its middle or its [`Anchor`](bevy::sprite::Anchor) on the entity. It
/// moves and scales with the entity and the camera, but stays upright on the screen.
#[derive(Component, Clone, Copy, Debug, PartialEq)]
#[require(Transform, Visibility)]
pub struct DeckleMap {
    /// Which map.
    pub name: DeckleName,
    /// The size of the rectangle.
    pub size: Vec2,
    /// The place on the map that shows in its middle; `None` for the map's start.
    pub focus: Option<Vec2>,
    /// How it is shown.
    pub mode: Mode,
    /// The time of its layers, landmarks and mist.
    pub seconds: f64,
    /// How fast that grows.
    pub speed: f64,
}

impl DeckleMap {
    /// The view from the map's start.
    pub fn new(name: impl NameOf<Map>, size: Vec2) -> Self {
        Self { name: name.text().into(), size, focus: None, mode: Mode::Smooth, seconds: 0.0, speed: 1.0 }
    }

    /// Its map, from the [`DeckleLibrary`](crate::DeckleLibrary).
    pub fn on<B: Backend>(&self, scene: &mut Scene<B>) -> Result<Arc<Map>> {
        scene.map(self.name).and_then(|handle| scene.get(handle))
    }

    pub(crate) fn view<'a>(&self, map: &'a Map, window: scene::Bounds) -> map::View<'a> {
        let (scene::Bounds { min: [left, top], max: [right, bottom] }, focus) = (window, self.focus);
        map::View::new(map, self.mode, [left, top, right, bottom], focus.map_or(map.start, Vec2::into))
    }
}

/// Stands a child of a [`DeckleMap`] on the map, among its landmarks. This sets the x, y and scale of its `Transform`.
#[derive(Component, Clone, Copy, Debug, PartialEq)]
#[require(Transform)]
pub struct OnMap {
    /// The place, in pixels of the map from its top left corner.
    pub at: Vec2,
    /// Pixels of the map for each of the art's.
    pub scale: Vec2,
}

/// Colours the entity's sprite, card, text or figure.
#[derive(Component, Clone, Copy, Debug, PartialEq)]
pub struct DecklePaint {
    /// Multiplies its colour and alpha. Each channel counts up to 1.
    pub color: Color,
    /// Is added to its sRGB channels after that, from -255 to 255: `[255, 255, 255, 0]` is a white flash.
    pub offset: [i16; 4],
    /// How it combines with what lies under it.
    pub blend: Blend,
    /// How it is sampled; `None` for its own setting.
    pub filter: Option<Filter>,
}

impl DecklePaint {
    /// A tint, and nothing else.
    pub fn color(color: impl Into<Color>) -> Self {
        Self { color: color.into(), offset: [0; 4], blend: Blend::Normal, filter: None }
    }
}

impl Default for DecklePaint {
    fn default() -> Self {
        Self::color(Srgba::WHITE)
    }
}

pub(crate) fn bytes_of(color: Color) -> scene::Color {
    scene::Color(color.to_srgba().to_u8_array())
}

impl From<&DecklePaint> for Paint {
    fn from(&DecklePaint { color, offset, blend, filter }: &DecklePaint) -> Self {
        Self { tint: bytes_of(color), offset, blend, filter }
    }
}
