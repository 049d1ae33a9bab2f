//! A style of letters that a game sets itself, and the picture of each. They are drawn as any SVG's text is.

use std::borrow::Cow;
use std::collections::BTreeMap;
use std::fmt::Write;

use deckle_runtime::{Filter, Font};
use resvg::tiny_skia::{Rect, Transform};
use resvg::usvg::Node;
use serde::{Deserialize, Serialize};
use unicode_bidi::{BidiClass, bidi_class};
use unicode_script::{Script, UnicodeScript};

use super::svg::text::live::Metrics;
use super::svg::{self, AbsentFamily, Document, Drawing, Library, Loader, geometry, markup};
use crate::config::{FontRule, SpriteSettings};
use crate::faults::Fault;
use crate::job::Context;
use crate::limits::KERNED;
use crate::picture::{Alpha, Bitmap, Picture};

/// The box for a character that was not baked, and its advance, in hundredths of an em.
const MISSING: (&str, f32) = ("M8 0V-70H54V0zM15-7H47V-63H15z", 62.0);

/// The texels by which an outline reaches under its fill: more than a pixel blends, so that no seam shows.
const LAP: usize = 2;

#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
pub struct Lettering {
    /// The attributes of a `<text>`, with `font-size` as a number. It has a `paint-order` if the fill hides part
    /// of the outline.
    pub style: BTreeMap<String, String>,
    /// The `fill` and the `stroke` of a glyph's first layer, and of its outline.
    pub paints: [Option<[String; 2]>; 2],
    /// The gradients that those refer to.
    pub definitions: String,
    /// The file whose `@font-face` rules it may need.
    pub faces_from: Option<String>,
}

/// All the glyphs of a font, ready to be drawn.
pub struct Specimen {
    pub metrics: Metrics,
    drawing: Drawing,
    is_outline_under: bool,
}

/// One layer of one glyph.
pub struct Letter<'a> {
    /// The place of its character.
    pub place: usize,
    pub layer: usize,
    /// In whole pixels, from its origin.
    frame: Rect,
    node: &'a Node,
    /// Of an outline, the fill that is drawn over it.
    cover: Option<&'a Node>,
    drawing: &'a Drawing,
}

/// Whether a character's shape or place depends on its neighbours, so that one picture of it will not do.
pub fn needs_shaping(character: char) -> bool {
    use Script::*;
    let is_reordered = matches!(bidi_class(character), BidiClass::R | BidiClass::AL | BidiClass::NSM);
    let is_joined = [
        Balinese, Bengali, Devanagari, Gujarati, Gurmukhi, Inherited, Javanese, Kannada, Khmer, Lao,
        Malayalam, Mongolian, Myanmar, Oriya, Sinhala, Tamil, Telugu, Thai, Tibetan,
    ];
    is_reordered || !character.is_numeric() && is_joined.contains(&character.script())
}

/// Whether a character has no glyph of its own: a control, or the selector after an emoji.
pub fn is_silent(character: char) -> bool {
    character.is_control() || matches!(character, '\u{fe0e}' | '\u{fe0f}')
}

/// The printable characters of Latin-1.
pub fn latin() -> impl Iterator<Item = char> {
    (' '..='~').chain('\u{a0}'..='ÿ').filter(|&character| character != '\u{ad}')
}

impl Lettering {
    /// That of a `[[fonts]]` rule.
    pub fn of(rule: &FontRule) -> Self {
        let style = [
            (
                "font-family",
                format!("\"{}\"", rule.family.as_deref().unwrap_or("sans-serif").replace(['"', '\\'], "")),
            ),
            ("font-size", rule.size.to_string()),
            ("font-weight", rule.weight.to_string()),
            ("font-style", if rule.italic { "italic" } else { "normal" }.into()),
            ("stroke-width", (2.0 * rule.outline.width).to_string()),
            ("stroke-linejoin", "round".into()),
            ("paint-order", "stroke".into()),
        ];
        let outline = (rule.outline.width > 0.0).then(|| ["#fff".into(), "#fff".into()]);
        let lettering = Self {
            style: style.map(|(name, value)| (name.into(), value)).into(),
            paints: [Some(["#fff".into(), "none".into()]), outline],
            definitions: String::new(),
            faces_from: None,
        };
        lettering.suited_to(rule.characters.as_deref().unwrap_or_default())
    }

    /// The same with its emoji in colour, if `text` asks for one so.
    pub fn suited_to(mut self, text: &str) -> Self {
        self.style.extend(text.contains('\u{fe0f}').then(|| ("font-variant-emoji".into(), "emoji".into())));
        self
    }

    fn number(&self, name: &str) -> Option<f32> {
        self.style.get(name)?.parse().ok()
    }

    /// How far the outline reaches beyond a letter, in ems.
    pub fn outline(&self) -> f32 {
        let own = self.number("stroke-width").unwrap_or(1.0) / self.number("font-size").unwrap_or(1.0);
        if self.paints[1].is_some() { own / 2.0 } else { 0.0 }
    }

    /// Sets `characters`, of which the first is [`Font::MISSING`], with `em` pixels to the em. Faults name `path`.
    pub fn specimen(
        &self,
        cx: &Context<'_>,
        path: &str,
        characters: &[char],
        em: f32,
    ) -> Result<Specimen, Fault> {
        let mut svg = String::from("<svg xmlns='http://www.w3.org/2000/svg' width='1' height='1'>");
        let mut library = Library::of(cx);
        if let Some(file) = self.faces_from.as_ref().and_then(|path| cx.content().folder.get(path)) {
            let text = svg::read(cx, file)?;
            let document = Document::parse(cx, &file.path, &text)?;
            library = Library::of_document(cx, &document)?;
            let rules = document.styles.font_faces.iter().map(|rule| format!("@font-face{{{rule}}}"));
            svg += "<style>";
            markup::escape(&mut svg, &rules.collect::<String>());
            svg += "</style>";
        }
        let own = self.style.iter().map(|(name, value)| (name.as_str(), value.as_str()));
        let own = own.filter(|(name, _)| *name != "font-variant-ligatures");
        let style = own.chain([("font-variant-ligatures", "none"), ("white-space", "pre")]);
        let mut start = String::new();
        markup::start_tag(&mut start, "text", style.clone(), "");
        let mut metrics = Metrics::new(&library, &start, characters, KERNED);
        metrics.glyphs[0] = (MISSING.1 / 100.0, false);
        metrics.kerning.retain(|(pair, _)| !pair.contains(&0));

        // Not every property may be an attribute.
        let declarations: String = style.map(|(name, value)| declaration(name, value)).collect();
        let size = self.number("font-size").unwrap_or(1.0);
        let missing = kurbo::BezPath::from_svg(MISSING.0).unwrap_or_default();
        let missing = (kurbo::Affine::scale(f64::from(size) / 100.0) * missing).to_svg();
        svg += &self.definitions;
        for (layer, paints) in self.paints.iter().enumerate() {
            let Some([fill, stroke]) = paints else { continue };
            let style = format!("{declarations}fill:{fill};stroke:{stroke};");
            for (place, &character) in characters.iter().enumerate() {
                if character.is_whitespace() || layer > 0 && metrics.glyphs[place].1 {
                    continue;
                }
                let _ = write!(svg, "<g id='{}' transform='scale({})'>", 2 * place + layer, em / size);
                let tag = if character == Font::MISSING { "path" } else { "text" };
                markup::start_tag(
                    &mut svg,
                    tag,
                    (tag == "path").then_some(("d", &*missing)).into_iter(),
                    &style,
                );
                markup::escape(&mut svg, character.encode_utf8(&mut [0; 4]));
                let _ = write!(svg, "</{tag}></g>");
            }
        }
        let mut loader = Loader::new(cx, Default::default());
        loader.absent_family = AbsentFamily::Refuse;
        let drawing = loader.made(path, &(svg + "</svg>")).map_err(|mut all| all.swap_remove(0).fault)?;
        Ok(Specimen { metrics, drawing, is_outline_under: self.style.contains_key("paint-order") })
    }
}

/// A computed value as CSS, where a length needs its unit.
fn declaration(name: &str, value: &str) -> String {
    let is_length =
        matches!(name, "font-size" | "letter-spacing" | "word-spacing") && value.parse::<f32>().is_ok();
    format!("{name}:{value}{};", if is_length { "px" } else { "" })
}

impl Specimen {
    /// Each layer that shows anything, with a clear `margin` round it.
    pub fn letters<'a>(&'a self, margin: f32) -> Vec<Letter<'a>> {
        let nodes = self.drawing.tree().root().children();
        let by_id: BTreeMap<&str, &Node> = nodes.iter().map(|node| (node.id(), node)).collect();
        let letter = |node: &'a Node| {
            let (Node::Group(group), number) = (node, node.id().parse::<usize>().ok()?) else { return None };
            let frame =
                geometry::bounds(group, group.transform())?.outset(margin, margin)?.round_out()?.to_rect();
            let (place, layer) = (number / 2, number % 2);
            let cover = by_id.get(&*(2 * place).to_string()).filter(|_| layer == 1 && self.is_outline_under);
            Some(Letter { place, layer, frame, node, cover: cover.copied(), drawing: &self.drawing })
        };
        nodes.iter().filter_map(letter).collect()
    }
}

impl Letter<'_> {
    /// Its origin, in fractions of its size.
    pub fn pivot(&self) -> [f32; 2] {
        [-self.frame.x() / self.frame.width(), -self.frame.y() / self.frame.height()]
    }

    pub fn size(&self) -> [f32; 2] {
        [self.frame.width(), self.frame.height()]
    }

    /// Its picture at each of `sizes`.
    pub fn drawn(
        &self,
        sizes: &[[u32; 2]],
        settings: &SpriteSettings<'_>,
    ) -> Result<impl Picture + use<>, Fault> {
        let draw = |&size: &[u32; 2]| {
            let [across, down] = [0, 1].map(|axis| size[axis] as f32 / self.size()[axis]);
            let transform =
                Transform::from_scale(across, down).pre_translate(-self.frame.x(), -self.frame.y());
            let render = |node: &Node| {
                let mut bitmap = Bitmap::clear(size, Alpha::Premultiplied);
                self.drawing
                    .render_nodes([(node, transform)].into_iter(), &mut bitmap, settings)
                    .map(|()| bitmap)
            };
            let mut bitmap = render(self.node)?;
            if let Some(cover) = self.cover {
                cut(&mut bitmap, &render(cover)?, if settings.filter == Filter::Nearest { 0 } else { LAP });
            }
            Ok::<_, Fault>(bitmap)
        };
        Ok(Tiers { size: self.size(), bitmaps: sizes.iter().map(draw).collect::<Result<_, _>>()? })
    }
}

/// Clears an outline where its fill is opaque for `lap` texels around, so that it does not show through as the
/// two fade.
fn cut(outline: &mut Bitmap, fill: &Bitmap, lap: usize) {
    let ([width, height], fill) = (fill.size.map(|side| side as usize), fill.pixels.as_chunks::<4>().0);
    for (y, x) in
        (lap..height.saturating_sub(lap)).flat_map(|y| (lap..width.saturating_sub(lap)).map(move |x| (y, x)))
    {
        let mut near = (y - lap..=y + lap).flat_map(|y| &fill[y * width + x - lap..=y * width + x + lap]);
        if near.all(|pixel| pixel[3] == u8::MAX) {
            outline.pixels[(y * width + x) * 4..][..4].fill(0);
        }
    }
}

struct Tiers {
    size: [f32; 2],
    bitmaps: Vec<Bitmap>,
}

impl Picture for Tiers {
    fn size(&self) -> [f32; 2] {
        self.size
    }

    fn draw(&self, size: [u32; 2], settings: &SpriteSettings<'_>) -> Result<Cow<'_, Bitmap>, Fault> {
        self.bitmaps
            .iter()
            .find(|bitmap| bitmap.size == size)
            .unwrap_or(&self.bitmaps[0])
            .draw(size, settings)
    }
}
