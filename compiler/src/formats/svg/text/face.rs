//! One face of a font file: its style, its characters, and its glyphs at any setting of its axes.

use std::sync::{Arc, Mutex};

use harfrust::{Buffer, Feature, ShapeOptions, ShapePlan, ShapePlanKey, ShaperFont};
use kurbo::BezPath;
use resvg::usvg::fontdb::{FaceInfo, Style};
use resvg::usvg::{self, FontData};
use rustc_hash::FxHashMap;
use skrifa::font::Variation;
use skrifa::font::glyph::outline::{DrawOptions, PathElement};
use skrifa::raw::TableProvider;
use skrifa::raw::types::NameId;
use skrifa::{DrawMemory, GlyphId, Tag};

use super::Fonts;
use crate::faults::lock;
use crate::formats::svg::fonts::Wanted;
use crate::formats::svg::markup;

pub struct Face {
    pub family: String,
    pub is_bundled: bool,
    pub is_coloured: bool,
    pub(super) font: skrifa::Font,
    data: FontData,
    /// The least and the most that it can be set to.
    pub weights: [u16; 2],
    width: u16,
    pub is_italic: bool,
    instances: Mutex<Vec<(Vec<Variation>, Arc<Instance>)>>,
    /// See [`Face::picture`].
    pictures: Mutex<FxHashMap<String, Arc<str>>>,
}

/// A face with its axes set.
pub struct Instance {
    pub font: skrifa::Font,
    plans: Mutex<Vec<Arc<ShapePlan>>>,
}

impl Face {
    pub fn new(data: FontData, info: &FaceInfo, is_bundled: bool) -> Option<Self> {
        const WIDTHS: [u16; 9] = [50, 63, 75, 88, 100, 113, 125, 150, 200];
        let font = skrifa::Font::new(data.data.clone(), data.index)?;
        let tables = font.tables();
        let axis = |tag| font.axes().get_by_tag(Tag::new(tag));
        let weights =
            axis(b"wght").map(|axis| [axis.min_value(), axis.max_value()].map(|weight| weight as u16));
        Some(Self {
            family: info.families.first()?.0.clone(),
            is_bundled,
            is_coloured: [
                tables.colr().is_ok(),
                tables.cbdt().is_ok(),
                tables.sbix().is_ok(),
                tables.svg().is_ok(),
            ]
            .contains(&true),
            weights: weights.unwrap_or([info.weight.0; 2]),
            width: WIDTHS[usize::from(info.stretch.to_number()) - 1],
            is_italic: info.style != Style::Normal,
            instances: Mutex::default(),
            pictures: Mutex::default(),
            font,
            data,
        })
    }

    /// Its PostScript name, its full name, and its family as older programs list it. Files that are cut from a
    /// variable font often have a weight at the end of their family's name, which nobody asks for them by.
    pub fn aliases(&self) -> impl Iterator<Item = String> {
        let name = |id| Some(self.font.names().get(id)?.english_or_first()?.name().chars().collect());
        let weights = [" Thin", " ExtraLight", " Light", " Medium", " SemiBold"];
        let plain =
            weights.into_iter().filter_map(|weight| self.family.strip_suffix(weight)).map(str::to_owned);
        [NameId::POSTSCRIPT_NAME, NameId::FULL_NAME, NameId::FAMILY_NAME]
            .into_iter()
            .filter_map(name)
            .chain(plain)
    }

    /// Orders the faces of a family as CSS does: by width, then by slope, then by weight.
    pub fn distance(&self, wanted: &Wanted) -> impl Ord + use<> {
        let is_wrong_width =
            if wanted.width <= 100 { self.width > wanted.width } else { self.width < wanted.width };
        let weight = wanted.weight.max(self.weights[0]).min(self.weights[1]);
        let side = match wanted.weight {
            400..=500 if weight > 500 => 2,
            ..400 => u8::from(weight > wanted.weight),
            _ => u8::from(weight < wanted.weight),
        };
        let width = (is_wrong_width, self.width.abs_diff(wanted.width));
        (width, self.is_italic != wanted.is_italic, side, weight.abs_diff(wanted.weight))
    }

    pub fn has(&self, character: char) -> bool {
        self.font.charmap().map_unicode(character).is_some_and(|glyph| glyph.to_u32() != 0)
    }

    pub(super) fn can_be_bold(&self) -> bool {
        self.weights[1] >= 600 || self.is_coloured
    }

    pub(super) fn has_axis(&self, tag: &[u8; 4]) -> bool {
        self.font.axes().get_by_tag(Tag::new(tag)).is_some()
    }

    pub(super) fn has_feature(&self, tag: &[u8; 4]) -> bool {
        let features = self.font.tables().gsub().and_then(|table| table.feature_list());
        features.is_ok_and(|list| {
            list.feature_records().iter().any(|feature| feature.feature_tag() == Tag::new(tag))
        })
    }

    /// Of two settings for one axis, the later counts.
    pub(super) fn instance(&self, settings: impl Iterator<Item = Variation>) -> Arc<Instance> {
        let axes = self.font.axes();
        let settings: Vec<_> = settings.filter(|setting| axes.get_by_tag(setting.tag).is_some()).collect();
        let mut instances = lock(&self.instances);
        let known = instances.iter().position(|(known, _)| *known == settings).unwrap_or(instances.len());
        if known == instances.len() {
            let font = self.font.instance_builder().variations(settings.iter().copied()).build();
            instances.push((settings, Arc::new(Instance { font, plans: Mutex::default() })));
        }
        instances[known].1.clone()
    }

    /// Whether a glyph is a picture, and not an outline to be painted.
    pub(super) fn is_picture(&self, glyph: GlyphId) -> bool {
        self.is_coloured
            && (self.font.color_glyphs().get(glyph).is_some()
                || self.font.bitmap_strikes().select_bitmap(glyph, None).is_some()
                || self.font.tables().svg().is_ok_and(|table| table.glyph_data(glyph).is_some()))
    }

    /// One cluster in colour, as an `<svg>` in the face's units. usvg reads every kind of such glyphs.
    pub(super) fn picture(&self, cluster: &str) -> Arc<str> {
        let draw = || {
            let mut svg =
                format!("<svg width='1' height='1'><text font-size='{}'>", self.font.units_per_em());
            markup::escape(&mut svg, cluster);
            let resolvers = usvg::Resolvers {
                font: &Fonts { files: vec![self.data.clone()], ..Fonts::default() },
                ..usvg::Resolvers::default()
            };
            let tree = usvg::Tree::from_str(&(svg + "</text></svg>"), &usvg::Options::default(), &resolvers);
            let svg = tree.map(|tree| tree.to_string(&usvg::WriteOptions::default())).unwrap_or_default();
            svg.replacen("<svg ", "<svg overflow='visible' ", 1).into()
        };
        lock(&self.pictures).entry(cluster.into()).or_insert_with(draw).clone()
    }
}

impl Instance {
    /// Turns the characters in `buffer`, which has its direction and script, into glyphs.
    pub fn shape(&self, buffer: &mut Buffer, features: &[Feature]) {
        let (script, direction) = (buffer.script(), buffer.direction());
        let key = ShapePlanKey::new(&self.font, script, direction).features(features);
        let known = lock(&self.plans).iter().find(|plan| key.matches(plan)).cloned();
        let plan = known.unwrap_or_else(|| {
            let plan = Arc::new(ShapePlan::new(&self.font, direction, script, None, features));
            lock(&self.plans).push(plan.clone());
            plan
        });
        let options = ShapeOptions::new().features(features).plan(Some(&plan));
        if harfrust::shape(&ShaperFont::new(&self.font), buffer, options).is_err() {
            buffer.clear();
        }
    }

    /// In the face's units, with y upwards.
    pub fn outline(&self, glyph: GlyphId) -> BezPath {
        let mut elements = Vec::new();
        if let Some(outline) = self.font.outline_glyphs().get(glyph) {
            // A damaged glyph is drawn as far as it goes.
            let _ = outline.draw(&DrawOptions::default(), DrawMemory::Scratch, &mut elements);
        }
        let point = |x: f32, y: f32| kurbo::Point::new(x.into(), y.into());
        let element = |element| match element {
            PathElement::MoveTo { x, y } => kurbo::PathEl::MoveTo(point(x, y)),
            PathElement::LineTo { x, y } => kurbo::PathEl::LineTo(point(x, y)),
            PathElement::QuadTo { cx0, cy0, x, y } => kurbo::PathEl::QuadTo(point(cx0, cy0), point(x, y)),
            PathElement::CurveTo { cx0, cy0, cx1, cy1, x, y } => {
                kurbo::PathEl::CurveTo(point(cx0, cy0), point(cx1, cy1), point(x, y))
            }
            PathElement::Close => kurbo::PathEl::ClosePath,
        };
        elements.into_iter().map(element).collect()
    }
}
