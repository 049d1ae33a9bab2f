//! The live text of cards. Each card notes the fonts that it needs, and those are baked once all cards are drawn.

use std::collections::{BTreeMap, BTreeSet};

use deckle_runtime::format::LIVE_PREFIX;
use deckle_runtime::{Affine, LiveText};
use serde::{Deserialize, Serialize};

use crate::assets::Plan;
use crate::assets::fonts::Baking;
use crate::config::SpriteSettings;
use crate::discover::{hash, nfc};
use crate::faults::Fault;
use crate::formats::lettering::{self, Lettering};
use crate::formats::svg::geometry;
use crate::formats::template::live::Slot;
use crate::job::{Content, Done};
use crate::limits::LIVE_FONTS;

/// A font that a card needs. Its list is the memo of the card's job.
#[derive(Serialize, Deserialize)]
pub struct Need {
    font: String,
    template: String,
    lettering: Lettering,
    line_height: f32,
    is_pixel_art: bool,
    /// The largest em that it is drawn at, in logical pixels and in those of the largest tier.
    size: [f32; 2],
    /// Whether it has all of ASCII, and all of Latin-1.
    ranges: [bool; 2],
    characters: BTreeSet<char>,
}

/// The fonts that the `slots` of a card need, one for each. `scale` takes the template's pixels to the card's.
pub fn needs(
    slots: &[Slot],
    deck: &str,
    template: &str,
    scale: [f32; 2],
    settings: &SpriteSettings<'_>,
) -> Vec<Need> {
    let need = |slot: &Slot| {
        let (value, is_pixel_art) = (&slot.value, settings.filter == deckle_runtime::Filter::Nearest);
        let key = hash::of_value(&(template, &slot.lettering, slot.line_height(), is_pixel_art));
        let own = || value.parts.iter().flat_map(|(_, text)| text.chars());
        let has_words =
            value.parts.iter().any(|(name, text)| !name.is_empty() && text.contains(char::is_alphabetic));
        let ranges = [value.characters.is_none(), value.characters.is_none() && has_words];
        let listed = nfc(value.characters.as_deref().unwrap_or_default()).to_string();
        let is_new =
            |character: &char| !(lettering::is_silent(*character) || ranges[0] && character.is_ascii());
        let size = slot.size * stretch(slot, scale);
        Need {
            font: format!("{LIVE_PREFIX}{deck}#{:08x}", u128::from_le_bytes(key) as u32),
            template: template.into(),
            lettering: slot.lettering.clone(),
            line_height: slot.line_height(),
            is_pixel_art,
            size: [size, size * settings.density],
            ranges,
            characters: own().chain(listed.chars()).filter(is_new).collect(),
        }
    };
    slots.iter().map(need).collect()
}

impl Need {
    /// A character of it that a game cannot set.
    pub fn unshaped(&self) -> Option<char> {
        self.characters.iter().copied().find(|&character| lettering::needs_shaping(character))
    }
}

/// How much larger a slot's text is on the card than in its own units.
fn stretch(slot: &Slot, [across, down]: [f32; 2]) -> f32 {
    let [x, y] = geometry::stretch(slot.matrix.post_scale(across, down));
    x.max(y)
}

pub fn record<'a>(slot: &'a Slot, need: &'a Need, scale: [f32; 2]) -> LiveText<'a> {
    let stretch = stretch(slot, scale);
    let matrix = slot.matrix.post_scale(scale[0], scale[1]).pre_scale(stretch.recip(), stretch.recip());
    LiveText {
        parts: slot.value.parts.iter().map(|(name, text)| (name.as_str(), text.as_str())).collect(),
        font: &need.font,
        size: slot.size * stretch,
        matrix: Affine([matrix.sx, matrix.ky, matrix.kx, matrix.sy, matrix.tx, matrix.ty]),
        align: slot.align,
        width: slot.width.map(|width| width * stretch),
        middle: slot.middle * stretch,
        color: slot.colors[0],
        outline_color: slot.colors[1],
        outline_on_top: slot.outline_on_top,
    }
}

/// Plans the fonts that the jobs past the first `before` have asked for.
pub fn plan<'a>(content: &'a Content, before: usize, plan: &mut Plan<'a>) {
    let mut fonts = BTreeMap::<String, Need>::new();
    for need in plan.runner.done().skip(before).flat_map(Done::memo::<Vec<Need>>) {
        let Some(known) = fonts.get_mut(&need.font) else {
            fonts.insert(need.font.clone(), need);
            continue;
        };
        known.size = [0, 1].map(|i| known.size[i].max(need.size[i]));
        known.ranges = [0, 1].map(|i| known.ranges[i] | need.ranges[i]);
        known.characters.extend(need.characters);
    }
    let mut counts = BTreeMap::<&str, usize>::new();
    fonts.values().for_each(|need| *counts.entry(&need.template).or_default() += 1);
    if let Some((template, count)) = counts.into_iter().find(|(_, count)| *count > LIVE_FONTS) {
        let cause = format!("its live text comes in {count} styles, and the most is {LIVE_FONTS}");
        return plan
            .faults
            .push(Fault::new(template, cause).help("let rows choose its colour, but not its size"));
    }
    for Need { font, template, lettering, line_height, is_pixel_art, size, ranges, mut characters } in
        fonts.into_values()
    {
        let Some(file) = content.folder.get(&template) else { continue };
        characters.extend(lettering::latin().filter(|character| ranges[usize::from(!character.is_ascii())]));
        let filter = if is_pixel_art { deckle_runtime::Filter::Nearest } else { Default::default() };
        let baking = Baking {
            lettering,
            size: size[0].max(1.0),
            line_height: Some(line_height),
            outline_color: [0, 0, 0, 255],
            characters,
            settings: SpriteSettings {
                density: (size[1] / size[0]).max(1.0),
                filter,
                ..SpriteSettings::default()
            },
        };
        plan.jobs.push(baking.job(font, &file.path, None));
    }
}
