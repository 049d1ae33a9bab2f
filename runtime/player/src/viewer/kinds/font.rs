//! A font, as a specimen of its characters or of words that are typed.

use anyhow::Result;
use deckle_runtime::render::{Color, Draw, Handle, TextStyle, Typeface};
use deckle_runtime::{Font, is_part};
use egui::{Rect, TextEdit, Ui, Vec2};

use super::view::{Kind, Opened, View, facts};
use crate::look::mark;
use crate::shell::Stage;

pub const KIND: Kind = Kind { title: "Fonts", names, open };

/// The most characters in a specimen.
const SHOWN: usize = 400;

fn names(stage: &Stage) -> Result<Vec<String>> {
    Ok(stage.names::<Font>()?.into_iter().filter(|name| !is_part(name)).collect())
}

struct FontView {
    style: TextStyle,
    /// Letters with an outline stay white.
    ink: Color,
    characters: String,
    typed: String,
    margin: f32,
    size: Vec2,
    facts: Vec<(&'static str, String)>,
}

fn open(stage: &mut Stage, name: &str) -> Result<Opened> {
    let Some(blob) = stage.blob_of::<Font>(name)? else { return Ok(None) };
    let font: Font = blob.require(name)?;
    let handle: Handle<Typeface> = stage.runtime(|renderer| renderer.font(name))?;
    let inked = || font.glyphs.iter().skip(1).filter(|glyph| glyph.layers != [false; 2]).take(SHOWN);
    // The specimen is about half as wide again as it is high.
    let length: f32 = inked().map(|glyph| glyph.advance).sum();
    let mut view = FontView {
        style: handle.wrap((1.5 * length * font.line_height).sqrt().max(3.0 * font.size)),
        ink: if font.outline > 0.0 { Color::WHITE } else { Color(crate::look::INK.to_array()) },
        characters: inked().map(|glyph| glyph.character).collect(),
        typed: String::new(),
        margin: (font.size / 4.0 + font.outline).ceil(),
        size: Vec2::ZERO,
        facts: vec![
            (
                "Family",
                format!("{} {}{}", font.family, font.weight, if font.italic { " italic" } else { "" }),
            ),
            ("Size", format!("{}, in lines of {:.1}", font.size, font.line_height)),
            ("Outline", if font.outline > 0.0 { format!("{:.1}", font.outline) } else { "none".into() }),
            ("Characters", (font.glyphs.len() - 1).to_string()),
            ("Kerned pairs", font.kerning.len().to_string()),
        ],
    };
    view.measure(stage);
    Ok(Some(Box::new(view)))
}

impl FontView {
    fn text(&self) -> &str {
        if self.typed.is_empty() { &self.characters } else { &self.typed }
    }

    fn measure(&mut self, stage: &mut Stage) {
        let size = stage.runtime(|renderer| renderer.measure_text(self.style, self.text()));
        self.size = Vec2::from(size).ceil() + Vec2::splat(2.0 * self.margin);
    }
}

impl View for FontView {
    fn resume(&mut self, before: &dyn std::any::Any, stage: &mut Stage) -> Result<()> {
        self.typed = before.downcast_ref::<Self>().map(|before| before.typed.clone()).unwrap_or_default();
        self.measure(stage);
        Ok(())
    }

    fn size(&self) -> Vec2 {
        self.size
    }

    fn draw(&mut self, stage: &mut Stage, rect: Rect, clip: Rect) -> Result<()> {
        let scale = rect.size() / self.size;
        let draw = Draw::at((rect.min + scale * self.margin).into()).scale_xy(scale.into()).tint(self.ink);
        stage.paint(clip, |renderer| renderer.draw_text(self.style, self.text(), draw));
        Ok(())
    }

    fn inspect(&mut self, ui: &mut Ui, stage: &mut Stage) -> Result<()> {
        let field =
            ui.add(TextEdit::singleline(&mut self.typed).hint_text("Type to try it").char_limit(SHOWN));
        mark(ui.ctx(), "sample", field.rect, &self.typed);
        if field.changed() {
            self.measure(stage);
        }
        facts(ui, &self.facts);
        Ok(())
    }
}
