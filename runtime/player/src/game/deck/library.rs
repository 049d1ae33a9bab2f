//! The cards in the blobs: their rows for the rules, and their pictures for the screen.

use anyhow::{Result, ensure};
use deckle_runtime::Card as CardRecord;
use egui::{Align2, Color32, Painter, Rect, Vec2, pos2, vec2};

use super::rules::{Card, Collection, Keyword, Record, Row};
use crate::game::saves::is_collected;
use crate::look::lettering::{Lettering, letter};
use crate::look::{INK, RED, SHEET, pencil};
use crate::shell::Stage;

/// The part of a card that stands in for its icon, if it has none and marks no box `art`: the
/// centre in fractions of the card, and the side as a fraction of its shorter one.
const PORTRAIT: (Vec2, f32) = (vec2(0.5, 0.37), 0.62);

/// The collection in `record`, over the cards in the blobs.
pub fn collect(stage: &Stage, record: &Record) -> Result<Collection> {
    let (mut rows, mut glossary) = (Vec::new(), Vec::new());
    for card in stage.all::<CardRecord>()? {
        // The rules go by the original, and the words are those on the picture.
        let shown = stage.find::<CardRecord>(card.name)?;
        let [name, text] =
            ["name", "text"].map(|column| shown.as_ref().and_then(|it| it.field(column)).unwrap_or_default());
        let [kind, cost, rarity, limit] =
            ["type", "cost", "rarity", "limit"].map(|column| card.field(column).unwrap_or_default());
        if !is_collected(card.name) {
            let id = card.name.rsplit('/').next().unwrap_or_default();
            glossary.push(Keyword {
                word: if name.is_empty() { id } else { name }.trim().into(),
                meaning: plain(text),
            });
        } else {
            let subtype = card.field("subtype").or(card.field("kind")).unwrap_or_default();
            rows.push(Row { key: card.name, name, kind, subtype, cost, rarity, limit, text });
        }
    }
    ensure!(
        !rows.is_empty(),
        "the blob has no cards; a [[cards]] rule in deckle.toml makes them from a table"
    );
    Ok(Collection::new(&rows, glossary, record))
}

/// Rules text without the marks for bold, italic and icons.
fn plain(text: &str) -> String {
    text.replace(['*', '[', ']'], "")
}

/// A card's width for each unit of its height.
pub fn aspect(stage: &mut Stage, card: &Card) -> Result<f32> {
    Ok(stage.sprite(&card.key)?.map_or(5.0 / 7.0, |art| art.size.x / art.size.y))
}

/// Draws a card as large as fits in `rect`, cut to the painter's clip rectangle.
pub fn face(stage: &mut Stage, painter: &Painter, card: &Card, rect: Rect, tint: Color32) -> Result<()> {
    match stage.sprite(&card.key)?.filter(|_| !card.missing) {
        Some(art) => stage.draw(art, art.fitted(rect), tint, painter.clip_rect()),
        None => {
            absent(painter, rect.shrink(3.0));
            let label = Rect::from_center_size(rect.center(), vec2(rect.width() - 20.0, 64.0));
            painter.rect_filled(label, 2.0, SHEET);
            letter(painter, label.center(), Align2::CENTER_TOP, "Missing", 22.0, RED);
            Lettering::fitted(painter, &card.name, 18.0, label.width()).paint(
                painter,
                label.center(),
                Align2::CENTER_BOTTOM,
                INK,
            );
        }
    }
    Ok(())
}

/// Draws a card's icon in a square: the sprite `icons/cards/ID`, or else a part of the card itself.
pub fn icon(stage: &mut Stage, painter: &Painter, card: &Card, square: Rect, tint: Color32) -> Result<()> {
    let id = card.key.rsplit('/').next().unwrap_or_default();
    if card.missing {
        absent(painter, square);
        letter(painter, square.center(), Align2::CENTER_CENTER, "?", square.height() * 0.7, RED);
    } else if let Some(art) = stage.sprite(&format!("icons/cards/{id}"))? {
        stage.draw(art, art.fitted(square), tint, painter.clip_rect());
    } else if let Some(art) = stage.sprite(&card.key)? {
        let marked = stage.find::<CardRecord>(&card.key)?.and_then(|record| record.rect("art"));
        let marked = marked.map(|[x, y, width, height]| Rect::from_min_size(pos2(x, y), vec2(width, height)));
        let (center, side) = match marked.filter(Rect::is_positive) {
            Some(part) => (part.center().to_vec2(), part.size().min_elem()),
            None => (art.size * PORTRAIT.0, art.size.min_elem() * PORTRAIT.1),
        };
        let scale = square.width() / side;
        stage.draw(
            art,
            Rect::from_min_size(square.center() - center * scale, art.size * scale),
            tint,
            square.shrink(1.0),
        );
        pencil::outline(painter, square, 1.3, INK.gamma_multiply(f32::from(tint.a()) / 255.0));
    }
    Ok(())
}

/// What stands where a card has left the game.
fn absent(painter: &Painter, rect: Rect) {
    painter.rect_filled(rect, 0.0, SHEET);
    pencil::hatch(painter, rect, 9.0, RED.gamma_multiply(0.25));
    pencil::dashed(painter, rect, RED);
}
