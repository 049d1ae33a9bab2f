//! Fonts: a sprite for each glyph, and a record that says how to set them. Each font is a job.

use std::collections::BTreeSet;

use deckle_runtime::format::{Glyph, wire};
use deckle_runtime::{Filter, Font};
use rayon::prelude::*;
use serde::Serialize;

use super::Plan;
use crate::config::SpriteSettings;
use crate::discover::nfc;
use crate::faults::Fault;
use crate::formats::lettering::{self, Letter, Lettering};
use crate::job::{Content, Context, Job, bake};
use crate::limits::{GLYPH_PIXELS, GLYPHS};

/// Glyphs fall between pixels, where a picture of their own size would blur. This is as much finer as a sprite
/// can be before the runtime halves it, less room for rounding.
const FINENESS: f32 = 1.875;

/// All that a font is made from.
#[derive(Serialize)]
pub struct Baking<'a> {
    pub lettering: Lettering,
    /// The em, in logical pixels.
    pub size: f32,
    /// In ems; `None` for the face's own.
    pub line_height: Option<f32>,
    pub outline_color: [u8; 4],
    pub characters: BTreeSet<char>,
    /// Only its tiers, density and filter count.
    pub settings: SpriteSettings<'a>,
}

pub fn plan<'a>(content: &'a Content, plan: &mut Plan<'a>) {
    for rule in &content.config.fonts {
        let characters: BTreeSet<char> = match &rule.characters {
            Some(listed) => {
                nfc(listed).chars().filter(|&character| !lettering::is_silent(character)).collect()
            }
            None => lettering::latin().collect(),
        };
        if let Some(&character) = characters.iter().find(|&&character| lettering::needs_shaping(character)) {
            plan.faults.push(unshaped(content.config.fault(rule, ""), character));
            continue;
        }
        let name = nfc(rule.name.trim_matches('/')).to_string();
        if name.trim().is_empty() {
            plan.faults
                .push(content.config.fault(rule, "`name` is empty").help("name the font, as in \"numbers\""));
            continue;
        }
        let baking = Baking {
            lettering: Lettering::of(rule),
            size: rule.size,
            line_height: rule.line_height,
            outline_color: rule.outline.color,
            characters,
            settings: rule.settings(&content.config),
        };
        plan.jobs.push(baking.job(name, &content.config.file, Some(rule.place())));
    }
}

/// Gives `fault` the cause that a character cannot be set at run time.
pub fn unshaped(fault: Fault, character: char) -> Fault {
    let code = u32::from(character);
    let cause = format!("`{character}` (U+{code:04X}) needs shaping, and a game sets characters one by one");
    Fault { cause, ..fault }.help("put such words in baked text, on a card or in an SVG")
}

impl<'a> Baking<'a> {
    pub fn job(self, name: String, origin: &'a str, place: Option<String>) -> Job<'a> {
        let (recipe, own_name, own_place) =
            (crate::discover::hash::of_value(&self), name.clone(), place.clone());
        let work = move |cx: &Context<'_>| {
            let here = |fault: Fault| Fault { place: fault.place.clone().or(own_place.clone()), ..fault };
            self.bake(cx, &own_name, origin).map_err(here)
        };
        let mut job = Job::new(name, origin, &recipe, work);
        job.place = place;
        job
    }

    fn bake(&self, cx: &Context<'_>, name: &str, origin: &str) -> Result<(), Fault> {
        let all: BTreeSet<char> = self.characters.iter().copied().chain([Font::MISSING, ' ']).collect();
        let characters = Vec::from_iter(all);
        let &SpriteSettings { tiers, density, filter, .. } = &self.settings;
        let resolution = if filter == Filter::Nearest { 1.0 } else { FINENESS };
        let (em, outline) = (self.size * resolution, self.lettering.outline());
        let pixels = characters.len() as f32 * (em * density * (1.0 + 2.0 * outline)).powi(2);
        if characters.len() > GLYPHS || pixels > GLYPH_PIXELS as f32 {
            let (count, most) = (characters.len(), GLYPH_PIXELS / 1_000_000);
            let cause = format!(
                "a font of {count} characters at size {:.0} is past the limit of {GLYPHS} characters, \
                 or of {most} million pixels",
                self.size
            );
            return Err(Fault::new(origin, cause).help("list fewer characters, or bake it smaller"));
        }

        let specimen = self.lettering.specimen(cx, origin, &characters, em)?;
        let settings = SpriteSettings { tiers, density, filter, ..SpriteSettings::default() };
        // The margin keeps a glyph's soft edge within its sprite, however often that is halved.
        let letters = specimen.letters((em / 6.0).max(2.0));
        let bake = |letter: &Letter<'_>| {
            let settings = SpriteSettings { pivot: letter.pivot(), ..settings.clone() };
            let (_, sizes) = bake::sizes(letter.size(), &settings)
                .map_err(|cause| Fault::new(origin, format!("a glyph {cause}")).help("bake it smaller"))?;
            let name = Font::sprite_name(name, characters[letter.place], letter.layer);
            cx.sprite(&name, &letter.drawn(&sizes, &settings)?, &settings)
        };
        letters.par_iter().map(bake).collect::<Vec<_>>().into_iter().collect::<Result<(), Fault>>()?;

        let metrics = &specimen.metrics;
        let glyph = |(&character, &(advance, is_coloured)): (&char, &(f32, bool))| Glyph {
            character,
            advance: advance * self.size,
            layers: [false; 2],
            is_coloured,
        };
        let mut glyphs: Vec<Glyph> = characters.iter().zip(&metrics.glyphs).map(glyph).collect();
        letters.iter().for_each(|letter| glyphs[letter.place].layers[letter.layer] = true);
        let [above, below, gap] = metrics.line;
        let line_height = self.line_height.unwrap_or(above + below + gap);
        cx.record(&wire::Font {
            name,
            family: &metrics.family,
            weight: metrics.weight,
            italic: metrics.is_italic,
            size: self.size,
            baseline: (above + (line_height - above - below) / 2.0) * self.size,
            line_height: line_height * self.size,
            outline: outline * self.size,
            outline_color: self.outline_color,
            resolution,
            glyphs,
            kerning: metrics.kerning.clone(),
        });
        Ok(())
    }
}
