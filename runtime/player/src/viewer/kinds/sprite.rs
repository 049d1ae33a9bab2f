//! A sprite, with its trim box, pivot and nine-slice edges.

use std::collections::HashSet;

use anyhow::Result;
use deckle_runtime::atlas::{Encoding, Image, Tier};
use deckle_runtime::render::Draw;
use deckle_runtime::{Blob, Card, Filter, Sprite};
use egui::{Color32, Painter, Pos2, Rect, Stroke, Ui, Vec2, pos2, vec2};

use super::view::{Kind, View, facts, guide, placed};
use crate::look::{BLUE, GREEN, RED};
use crate::shell::{Art, Stage};

pub const KIND: Kind = Kind {
    title: "Sprites",
    names,
    open: |stage, name| Ok(SpriteView::open(stage, name)?.map(|view| Box::new(view) as _)),
};

/// All but the sprites that the compiler adds for its own ends: hidden ones, cards without their figures, and backs.
fn names(stage: &Stage) -> Result<Vec<String>> {
    let cards = stage.blobs().flat_map(|blob| (0..blob.count::<Card>()).map(|id| blob.name_of::<Card>(id)));
    let empty_cards = cards.map(|name| name.map(Card::without_figure)).collect::<Result<HashSet<_>, _>>()?;
    let mut names = stage.names::<Sprite>()?;
    names.retain(|name| {
        !name.starts_with('.') && !empty_cards.contains(name) && !name.ends_with(&Card::back(""))
    });
    Ok(names)
}

pub struct SpriteView {
    art: Art,
    /// What is left after trimming, in logical pixels; `None` if that is nothing.
    trim: Option<Rect>,
    pivot: Vec2,
    /// The part that stretches, in logical pixels.
    middle: Option<Rect>,
    facts: Vec<(String, String)>,
    /// Whether to show its pixels as squares where they are enlarged, whatever its own filter.
    squares: bool,
    is_bitmap: bool,
}

impl SpriteView {
    pub fn open(stage: &mut Stage, name: &str) -> Result<Option<Self>> {
        let Some(art) = stage.sprite(name)? else { return Ok(None) };
        let Some(blob) = &stage.blob_of::<Sprite>(name)? else { return Ok(None) };
        let sprite: Sprite = blob.require(name)?;
        let trim = sprite.tiers.first().map(|tier| trim_box(blob, tier, art.size)).transpose()?;
        let [x, y] = sprite.pivot;
        let mut facts = vec![
            ("Size".into(), format!("{} × {}", art.size.x, art.size.y)),
            (
                "Trimmed".into(),
                trim.map_or("to nothing".into(), |trim| {
                    format!(
                        "{:.0} × {:.0} at {:.0}, {:.0}",
                        trim.width(),
                        trim.height(),
                        trim.left(),
                        trim.top()
                    )
                }),
            ),
            ("Pivot".into(), format!("{x}, {y}")),
            ("Filter".into(), format!("{:?}", sprite.filter).to_lowercase()),
        ];
        facts.extend(sprite.group.map(|group| ("Group".into(), group.into())));
        facts.extend(
            sprite
                .nine_slice
                .map(|edges| ("Nine-slice".into(), edges.map(|edge| edge.to_string()).join(", "))),
        );
        for (index, tier) in sprite.tiers.iter().enumerate() {
            let place = if sprite.stand_in.is_some() { "streamed".into() } else { whereabouts(blob, tier)? };
            facts.push((format!("Tier {index}"), format!("{} × {}, {place}", tier.size[0], tier.size[1])));
        }
        let middle = sprite.nine_slice.map(|edges| {
            let [left, top, right, bottom] = edges.map(|edge| edge as f32);
            Rect::from_min_max(pos2(left, top), (art.size - vec2(right, bottom)).to_pos2())
        });
        let is_bitmap = is_bitmap(blob, &sprite)?;
        Ok(Some(Self { art, trim, pivot: vec2(x, y), middle, facts, squares: false, is_bitmap }))
    }
}

/// Whether its pixels are a file's own, and were not drawn from shapes.
pub fn is_bitmap(blob: &Blob, sprite: &Sprite<'_>) -> Result<bool> {
    let Some(piece) = sprite.tiers.first().and_then(|tier| tier.pieces.first()) else { return Ok(false) };
    Ok(blob.get::<Image>(piece.image)?.encoding == Encoding::Straight)
}

/// A draw over `rect`. If it is to be crisp, pixels that are enlarged twice or more are squares.
pub fn enlarged(art: Art, rect: Rect, is_crisp: bool) -> Draw {
    let draw = art.over(rect);
    if is_crisp && draw.scale[0] > 1.99 { draw.filter(Filter::Nearest) } else { draw }
}

fn trim_box(blob: &Blob, tier: &Tier, size: Vec2) -> Result<Rect> {
    let mut all = Rect::NOTHING;
    for piece in &tier.pieces {
        all |= pixels(deckle_runtime::atlas::Rect::new(
            piece.offset,
            blob.get::<Image>(piece.image)?.rect.size(),
        ));
    }
    Ok(placed(all, tier.size.map(|side| side as f32).into(), Rect::from_min_size(Pos2::ZERO, size)))
}

pub fn pixels(rect: deckle_runtime::atlas::Rect) -> Rect {
    Rect::from_min_size(pos2(rect.x as f32, rect.y as f32), vec2(rect.width as f32, rect.height as f32))
}

fn whereabouts(blob: &Blob, tier: &Tier) -> Result<String> {
    let [piece] = tier.pieces[..] else { return Ok(format!("in {} pieces", tier.pieces.len())) };
    let image: Image = blob.get(piece.image)?;
    Ok(format!("on sheet {} at {}, {}", image.sheet, image.rect.x, image.rect.y))
}

impl View for SpriteView {
    fn size(&self) -> Vec2 {
        self.art.size
    }

    fn draw(&mut self, stage: &mut Stage, rect: Rect, clip: Rect) -> Result<()> {
        let draw = enlarged(self.art, rect, self.squares);
        stage.paint(clip, |renderer| renderer.draw(self.art.id, draw));
        Ok(())
    }

    fn keep_crisp(&mut self) {
        self.squares = self.is_bitmap;
    }

    fn guides(&mut self, painter: &Painter, rect: Rect) {
        if let Some(middle) = self.middle.map(|middle| placed(middle, self.art.size, rect)) {
            guide(painter, Rect::from_x_y_ranges(middle.x_range(), rect.y_range()), GREEN);
            guide(painter, Rect::from_x_y_ranges(rect.x_range(), middle.y_range()), GREEN);
        }
        if let Some(trim) = self.trim.map(|trim| placed(trim, self.art.size, rect)) {
            guide(painter, trim, BLUE);
            crate::look::mark(painter.ctx(), "trim", trim, "");
        }
        let pivot = rect.lerp_inside(self.pivot);
        for stroke in [Stroke::new(3.5, Color32::WHITE), Stroke::new(1.5, RED)] {
            painter.circle_stroke(pivot, 5.0, stroke);
            painter.extend(
                [Vec2::X, Vec2::Y]
                    .map(|arm| egui::Shape::line_segment([pivot - arm * 10.0, pivot + arm * 10.0], stroke)),
            );
        }
        crate::look::mark(painter.ctx(), "pivot", Rect::from_pos(pivot), "");
    }

    fn inspect(&mut self, ui: &mut Ui, _: &mut Stage) -> Result<()> {
        facts(ui, &self.facts);
        ui.checkbox(&mut self.squares, "Show the pixels as squares");
        Ok(())
    }
}
