//! A shared sheet, with the rectangle of each image on it.

use std::collections::HashMap;

use anyhow::Result;
use deckle_runtime::atlas::{Image, Sheet};
use deckle_runtime::render::BlobId;
use deckle_runtime::{Blob, Id, Sprite};
use egui::{Color32, Painter, Rect, Stroke, StrokeKind, Ui, Vec2};

use super::sprite::pixels;
use super::view::{Kind, Opened, View, bytes, facts, guide, placed};
use crate::look::{BLUE, RED};
use crate::shell::{Art, Stage};

pub const KIND: Kind = Kind {
    title: "Sheets",
    names: |stage| Ok(list(stage)?.into_iter().map(|(name, ..)| name).collect()),
    open,
};

struct SheetView {
    art: Art,
    blob: Blob,
    sheet: Sheet,
    /// Each image's rectangle, and a sprite that uses it. Only the inspector needs these.
    images: Option<Vec<(Rect, String)>>,
    /// The place in `images` of the one under the pointer.
    hovered: Option<usize>,
}

/// Each shared sheet: `sheet 0` and so on, or with several blobs `sheet 2:0` for the second's first.
fn list(stage: &Stage) -> Result<Vec<(String, BlobId, Id, &Blob)>> {
    let mut sheets = Vec::new();
    for ((source, blob), number) in stage.renderer().blobs().zip(1..) {
        let prefix = if stage.blobs().count() > 1 { format!("{number}:") } else { String::new() };
        for id in 0..blob.count::<Sheet>() {
            if blob.get::<Sheet>(id)?.streamed {
                break;
            }
            sheets.push((format!("sheet {prefix}{id}"), source, id, blob));
        }
    }
    Ok(sheets)
}

fn open(stage: &mut Stage, name: &str) -> Result<Opened> {
    let Some((_, source, id, blob)) = list(stage)?.into_iter().find(|sheet| sheet.0 == name) else {
        return Ok(None);
    };
    let (sheet, blob) = (blob.get(id)?, blob.clone());
    let handle = stage.runtime(|renderer| renderer.sheet(source, id))?;
    Ok(stage
        .art(handle)
        .map(|art| Box::new(SheetView { art, blob, sheet, images: None, hovered: None }) as _))
}

impl SheetView {
    fn read_images(&self) -> Result<Vec<(Rect, String)>> {
        let mut users = HashMap::new();
        for sprite in self.blob.iter::<Sprite>() {
            let sprite = sprite?;
            let images = sprite.tiers.iter().flat_map(|tier| &tier.pieces).map(|piece| piece.image);
            for image in images.filter(|image| self.sheet.images.binary_search(image).is_ok()) {
                users.entry(image).or_insert(sprite.name);
            }
        }
        let image = |id: &Id| {
            Ok((pixels(self.blob.get::<Image>(*id)?.rect), users.get(id).copied().unwrap_or_default().into()))
        };
        self.sheet.images.iter().map(image).collect()
    }
}

impl View for SheetView {
    fn size(&self) -> Vec2 {
        self.art.size
    }

    fn draw(&mut self, stage: &mut Stage, rect: Rect, clip: Rect) -> Result<()> {
        stage.draw(self.art, rect, Color32::WHITE, clip);
        Ok(())
    }

    fn guides(&mut self, painter: &Painter, rect: Rect) {
        let pointer = painter.ctx().pointer_hover_pos().filter(|&at| painter.clip_rect().contains(at));
        let parts: Vec<_> =
            self.images.iter().flatten().map(|(part, _)| placed(*part, self.art.size, rect)).collect();
        // Outlines around specks would only hide them.
        for part in
            parts.iter().filter(|part| part.size().max_elem() > 4.0 && part.intersects(painter.clip_rect()))
        {
            painter.rect_stroke(*part, 0.0, Stroke::new(1.0, BLUE.gamma_multiply(0.75)), StrokeKind::Inside);
        }
        self.hovered = pointer.and_then(|at| parts.iter().position(|part| part.contains(at)));
        if let Some(hovered) = self.hovered {
            guide(painter, parts[hovered], RED);
        }
    }

    fn inspect(&mut self, ui: &mut Ui, _: &mut Stage) -> Result<()> {
        if self.images.is_none() {
            self.images = Some(self.read_images()?);
            ui.ctx().request_repaint();
        }
        let (images, size) = (self.images.as_deref().unwrap_or_default(), self.art.size);
        let filled =
            images.iter().map(|(rect, _)| f64::from(rect.area())).sum::<f64>() / f64::from(size.x * size.y);
        let describe = |(rect, name): &(Rect, String)| {
            format!("{name}: {} × {} at {}, {}", rect.width(), rect.height(), rect.left(), rect.top())
        };
        let rows = [
            ("Size", format!("{} × {}, {:?}", size.x, size.y, self.sheet.format)),
            ("On the GPU", bytes(self.sheet.gpu_bytes())),
            ("Images", images.len().to_string()),
            ("Filled", format!("{:.1}%", filled * 100.0)),
            (
                "Image",
                self.hovered
                    .map_or("point at one to see its name".into(), |hovered| describe(&images[hovered])),
            ),
        ];
        facts(ui, &rows);
        Ok(())
    }
}
