//! Turns the components of visible entities into plain data, for drawing and for picking alike.

use bevy::camera::visibility::RenderLayers;
use bevy::ecs::query::{QueryData, QueryFilter};
use bevy::ecs::system::SystemParam;
use bevy::math::Affine3A;
use bevy::prelude::*;
use bevy::sprite::Anchor;
use deckle_runtime::scene::Paint;

use crate::{DeckleCard, DeckleFigure, DeckleLevel, DeckleMap, DeckleName, DecklePaint, DeckleScribble};
use crate::{DeckleSprite, DeckleText, OnMap};

pub(crate) enum Art {
    Sprite(DeckleSprite),
    Card(Box<DeckleCard>),
    Text(Box<DeckleText>),
    Figure(Box<DeckleFigure>),
    Level(DeckleLevel),
    Map(Box<DeckleMap>),
}

impl Art {
    pub(crate) fn name(&self) -> DeckleName {
        match self {
            Self::Sprite(sprite) => sprite.name,
            Self::Card(card) => card.name,
            Self::Text(text) => text.font,
            Self::Figure(figure) => figure.armature,
            Self::Level(level) => level.name,
            Self::Map(map) => map.name,
        }
    }
}

/// One thing to draw. There may be a hundred thousand, so what few need is boxed, and it fills two cache lines.
#[repr(C, align(64))]
pub(crate) struct Shown {
    pub entity: Entity,
    pub layers: Option<Box<RenderLayers>>,
    pub place: Place,
    /// In fractions of its size from the top left.
    pub pivot: Option<[f32; 2]>,
    pub art: Art,
    pub scribble: Option<Box<DeckleScribble>>,
    pub paint: Paint,
}

impl Shown {
    /// Reads from both of its lines. Draws go by z, and so at random through memory; fetching many ahead overlaps
    /// the waits, which would otherwise be half of a frame's time.
    #[inline]
    pub(crate) fn fetch(&self) {
        std::hint::black_box((self.entity, self.paint.tint));
    }

    pub(crate) fn is_on(&self, layers: Option<&RenderLayers>) -> bool {
        self.layers.as_deref().unwrap_or_default().intersects(layers.unwrap_or_default())
    }
}

/// Rises from back to front. Ties go by entity, so that they stay as they are from frame to frame.
#[inline]
pub(crate) fn rank(place: &Place, entity: Entity) -> u64 {
    let bits = (place.origin.z + 0.0).to_bits();
    let rising = if bits >> 31 == 0 { bits | 1 << 31 } else { !bits };
    u64::from(rising) << 32 | u64::from(entity.index_u32())
}

/// The plane of some art in the world. The art's y runs down.
#[derive(Clone, Copy)]
pub(crate) struct Place {
    pub right: Vec3,
    pub down: Vec3,
    pub origin: Vec3,
}

impl From<Affine3A> for Place {
    fn from(Affine3A { matrix3, translation }: Affine3A) -> Self {
        Self { right: matrix3.x_axis.into(), down: (-matrix3.y_axis).into(), origin: translation.into() }
    }
}

pub(crate) fn pivot_of(anchor: &Anchor) -> [f32; 2] {
    [0.5 + anchor.x, 0.5 - anchor.y]
}

#[derive(QueryData)]
pub(crate) struct Common {
    entity: Entity,
    transform: &'static GlobalTransform,
    visibility: &'static InheritedVisibility,
    paint: Option<&'static DecklePaint>,
    anchor: Option<&'static Anchor>,
    layers: Option<&'static RenderLayers>,
    scribble: Option<&'static DeckleScribble>,
}

/// All that the entities which pass the filter `F` show.
#[derive(SystemParam)]
pub(crate) struct Gather<'w, 's, F: QueryFilter + 'static> {
    levels: Query<'w, 's, (&'static DeckleLevel, Common), F>,
    maps: Query<'w, 's, (&'static DeckleMap, Common), F>,
    sprites: Query<'w, 's, (&'static DeckleSprite, Common), F>,
    cards: Query<'w, 's, (&'static DeckleCard, Common), F>,
    texts: Query<'w, 's, (&'static DeckleText, Common), F>,
    figures: Query<'w, 's, (&'static DeckleFigure, Common), F>,
}

impl<F: QueryFilter + 'static> Gather<'_, '_, F> {
    pub(crate) fn each(&self, mut take: impl FnMut(Shown)) {
        let mut show = |art: Art, common: CommonItem<'_, '_>| {
            if common.visibility.get() && !art.name().is_empty() {
                take(Shown {
                    entity: common.entity,
                    place: common.transform.affine().into(),
                    art,
                    paint: common.paint.map_or(Paint::PLAIN, Paint::from),
                    pivot: common.anchor.map(pivot_of),
                    layers: common.layers.cloned().map(Box::new),
                    scribble: common.scribble.copied().map(Box::new),
                });
            }
        };
        self.levels.iter().for_each(|(level, common)| show(Art::Level(*level), common));
        self.maps.iter().for_each(|(map, common)| show(Art::Map(Box::new(*map)), common));
        self.sprites.iter().for_each(|(sprite, common)| show(Art::Sprite(*sprite), common));
        self.cards.iter().for_each(|(card, common)| show(Art::Card(Box::new(card.clone())), common));
        self.figures.iter().for_each(|(figure, common)| show(Art::Figure(Box::new(*figure)), common));
        self.texts.iter().for_each(|(text, common)| show(Art::Text(Box::new(text.clone())), common));
    }
}

/// Something that stands on a map. Its place has only its own turn and scale.
pub(crate) struct Walker {
    pub map: Entity,
    pub at: Vec2,
    pub shown: Shown,
}

/// All that a frame shows.
#[derive(Resource, Default)]
pub(crate) struct Gathered {
    pub shown: Vec<Shown>,
    /// The rank and the index of each of those, and whether it has layers of its own.
    pub ranks: Vec<(u64, u32, bool)>,
    pub walkers: Vec<Walker>,
}

#[derive(SystemParam)]
pub(crate) struct Everything<'w, 's> {
    free: Gather<'w, 's, Or<(Without<OnMap>, Without<ChildOf>)>>,
    standing: Gather<'w, 's, (With<OnMap>, With<ChildOf>)>,
    places: Query<'w, 's, (&'static OnMap, &'static ChildOf, &'static Transform)>,
    maps: Query<'w, 's, (), With<DeckleMap>>,
}

impl Everything<'_, '_> {
    pub(crate) fn gather(&self, Gathered { shown: all, ranks, walkers }: &mut Gathered) {
        all.clear();
        walkers.clear();
        ranks.clear();
        let mut keep = |shown: Shown| {
            ranks.push((rank(&shown.place, shown.entity), all.len() as u32, shown.layers.is_some()));
            all.push(shown);
        };
        self.free.each(&mut keep);
        self.standing.each(|shown| match self.places.get(shown.entity) {
            Ok((on, parent, transform)) if self.maps.contains(parent.parent()) => {
                let own = Transform::from_rotation(transform.rotation).with_scale(on.scale.extend(1.0));
                let shown = Shown { place: own.compute_affine().into(), ..shown };
                walkers.push(Walker { map: parent.parent(), at: on.at, shown });
            }
            _ => keep(shown),
        });
    }
}
