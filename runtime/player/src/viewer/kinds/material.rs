//! A painted material, or a level of them.

use anyhow::Result;
use deckle_runtime::material::{Level, Material};
use deckle_runtime::render::{Affine, Terrain};
use egui::{Pos2, Rect, Ui, Vec2};

use super::view::{Kind, Opened, View, facts};
use crate::shell::Stage;

pub const MATERIALS: Kind =
    Kind { title: "Materials", names: |stage| stage.names::<Material>(), open: material };
pub const LEVELS: Kind = Kind { title: "Levels", names: |stage| stage.names::<Level>(), open: level };

/// The size on show of a level in which nothing is painted.
const BLANK: Vec2 = Vec2::splat(64.0);

struct TerrainView {
    terrain: Terrain,
    /// The part of the world that is shown.
    area: Rect,
    facts: Vec<(&'static str, String)>,
}

fn material(stage: &mut Stage, name: &str) -> Result<Opened> {
    let Some(material) = stage.find::<Material>(name)? else { return Ok(None) };
    let Material { grid, edge, layer, texture, fill, border, .. } = material;
    let mut facts = vec![
        ("Samples", format!("{} × {}, {} px apart", grid.size[0], grid.size[1], grid.cell)),
        ("Edge", format!("jitter {}{}", edge.jitter, if edge.smooth { ", smooth" } else { "" })),
        ("Layer", layer.to_string()),
        ("Fill", fill.sprite.into()),
        ("Border", border.map_or("none", |border| border.sprite).into()),
    ];
    facts.extend(texture.map(|texture| ("In the map", texture.into())));
    Ok(view(stage.runtime(|renderer| renderer.material(name))?, facts))
}

fn level(stage: &mut Stage, name: &str) -> Result<Opened> {
    let Some(Level { label, materials, .. }) = stage.find(name)? else { return Ok(None) };
    let materials = if materials.is_empty() { "none".into() } else { materials.join("\n") };
    let facts = vec![("Label", label.into()), ("Materials", materials)];
    Ok(view(stage.runtime(|renderer| renderer.level(name))?, facts))
}

fn view(terrain: Terrain, facts: Vec<(&'static str, String)>) -> Opened {
    let area = terrain.bounds().map_or(Rect::from_min_size(Pos2::ZERO, BLANK), |bounds| {
        Rect::from_min_max(Pos2::from(bounds.min).floor(), Pos2::from(bounds.max).ceil())
    });
    Some(Box::new(TerrainView { terrain, area, facts }))
}

impl View for TerrainView {
    fn size(&self) -> Vec2 {
        self.area.size()
    }

    fn draw(&mut self, stage: &mut Stage, rect: Rect, clip: Rect) -> Result<()> {
        let place = Affine::translate(rect.min.into())
            * Affine::scale((rect.size() / self.area.size()).into())
            * Affine::translate((-self.area.min.to_vec2()).into());
        Ok(stage.paint(clip, |renderer| {
            renderer.set_transform(renderer.transform() * place);
            renderer.draw_terrain(&mut self.terrain)
        })?)
    }

    fn inspect(&mut self, ui: &mut Ui, _: &mut Stage) -> Result<()> {
        facts(ui, &self.facts);
        Ok(())
    }
}
