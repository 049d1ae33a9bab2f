//! The fonts that text may use: the content folder's and the bundled DejaVu, never the system's.

use std::sync::{Arc, Mutex, PoisonError};

use resvg::usvg::fontdb::{self, Database, FaceInfo, Source};
use resvg::usvg::{Font, FontData, FontFamily, FontKey, FontResolver};
use rustc_hash::FxHashMap;
use skrifa::Tag;

use crate::discover::File;
use crate::discover::hash::Hash;
use crate::formats::Format;
use crate::job::{Content, Context};

/// The family of text that names none, or none that there is.
pub const DEFAULT_FAMILY: &str = "DejaVu Sans";

/// A variation axis that no font has. Its value is a character, which the face must be able to draw.
pub const MUST_DRAW: &str = "DRAW";

/// The topic whose one fact is [`Library::state`].
pub const FONTS: &str = "fonts";

struct Face {
    id: fontdb::ID,
    data: FontData,
    font: skrifa::Font,
}

pub struct Library {
    database: Database,
    /// A [`FontKey`] is a place in this list: the content's by path, then the bundled ones.
    faces: Vec<Face>,
    /// Each name that a family or a face goes by, in lower case.
    names: FxHashMap<String, Name>,
}

enum Name {
    Family(String),
    /// The PostScript name of one face, which is how Illustrator and Affinity write fonts.
    Face(FontKey),
}

impl Library {
    /// Ask only once there is text to set: a change of font redoes the job.
    pub fn of(cx: &Context<'_>) -> Arc<Self> {
        cx.fact(FONTS, "");
        cx.common("", |cx| Ok(Self::read(cx))).expect("a font's fault goes to the job")
    }

    /// The font files that no rule ignores.
    fn files(content: &Content) -> impl Iterator<Item = &File> {
        let fonts = content.folder.files().iter().filter(|file| Format::Font.has(file));
        fonts.filter(|file| !content.config.settings(file).ignore)
    }

    /// All that the library depends on.
    pub fn state(content: &Content) -> Vec<(&str, Option<Hash>)> {
        Self::files(content).map(|font| (font.path.as_str(), font.hash())).collect()
    }

    fn read(cx: &Context<'_>) -> Self {
        use dejavu::{sans, sans_mono as mono, serif};
        let mut library = Self { database: Database::new(), faces: Vec::new(), names: FxHashMap::default() };
        for file in Self::files(cx.content()) {
            match file.read().map(|bytes| library.add(Arc::new(bytes))) {
                Ok(0) => cx.fault(
                    file.fault("is not a readable TrueType or OpenType font")
                        .help("copy it in again, remove it, or give it `ignore = true`"),
                ),
                Ok(_) => {}
                Err(fault) => cx.fault(fault),
            }
        }
        let bundled = [
            [sans::regular(), sans::bold(), sans::oblique(), sans::bold_oblique()],
            [serif::regular(), serif::bold(), serif::italic(), serif::bold_italic()],
            [mono::regular(), mono::bold(), mono::oblique(), mono::bold_oblique()],
        ];
        for bytes in bundled.into_iter().flatten() {
            library.add(Arc::new(bytes));
        }
        library
    }

    /// Adds the faces in a font file, and says how many there were.
    fn add(&mut self, data: Arc<dyn AsRef<[u8]> + Send + Sync>) -> usize {
        let before = self.faces.len();
        for id in self.database.load_font_source(Source::Binary(data.clone())) {
            let Some(info) = self.database.face(id) else { continue };
            let Some(font) = skrifa::Font::new(data.clone(), info.index) else { continue };
            for (family, _) in &info.families {
                self.names.insert(family.to_lowercase(), Name::Family(family.clone()));
            }
            let key = FontKey(self.faces.len() as u64);
            self.names.entry(info.post_script_name.to_lowercase()).or_insert(Name::Face(key));
            self.faces.push(Face { id, data: FontData { data: data.clone(), index: info.index }, font });
        }
        self.faces.len() - before
    }

    fn face(&self, key: FontKey) -> &Face {
        &self.faces[key.0 as usize]
    }

    fn info(&self, key: FontKey) -> Option<&FaceInfo> {
        self.database.face(self.face(key).id)
    }

    /// The face of the family `name` that is nearest in style to `font`.
    fn named(&self, name: &str, font: &Font) -> Option<FontKey> {
        let family = match self.names.get(&name.to_lowercase())? {
            Name::Face(key) => return Some(*key),
            Name::Family(family) => fontdb::Family::Name(family),
        };
        let (weight, stretch, style) =
            (fontdb::Weight(font.weight()), font.stretch().into(), font.style().into());
        let id = self.database.query(&fontdb::Query { families: &[family], weight, stretch, style })?;
        self.faces.iter().position(|face| face.id == id).map(|index| FontKey(index as u64))
    }

    /// The face that text in `font` is set in, wherever that has the character.
    pub fn first_face(&self, font: &Font) -> Option<FontKey> {
        listed(font).chain([DEFAULT_FAMILY]).find_map(|name| self.named(name, font))
    }

    /// The faces to try for `font`, in order: its own, its other families, and then all the rest.
    fn candidates<'a>(&'a self, font: &'a Font) -> impl Iterator<Item = FontKey> {
        let all = (0..self.faces.len() as u64).map(FontKey);
        let others = all.clone().filter_map(|key| Some(self.info(key)?.families.first()?.0.as_str()));
        let nearest = listed(font).chain(others).filter_map(|name| self.named(name, font));
        self.first_face(font).into_iter().chain(nearest).chain(all)
    }

    /// The first face for `font` that can draw `character`.
    pub fn face_with(&self, font: &Font, character: char) -> Option<FontKey> {
        let draws = |glyph: skrifa::GlyphId| glyph.to_u32() != 0;
        self.candidates(font)
            .find(|&key| self.face(key).font.charmap().map_unicode(character).is_some_and(draws))
    }

    /// The family that `font` asks for first, if none of those that it names is here.
    pub fn absent_family<'a>(&self, font: &'a Font) -> Option<&'a str> {
        let mut named = font.families().iter().filter_map(|family| generic(family).err());
        named.clone().next().filter(|_| named.all(|name| !self.names.contains_key(&name.to_lowercase())))
    }

    pub fn families(&self) -> impl Iterator<Item = &str> {
        self.database.faces().filter_map(|face| Some(face.families.first()?.0.as_str()))
    }

    /// The part of a face's height that is above the baseline.
    pub fn ascent(&self, key: FontKey) -> f32 {
        let line = self.face(key).font.metrics().h_line().unwrap_or_default();
        let (above, below) = (line.ascender.to_f32(), line.descender.to_f32().abs());
        if above > 0.0 { above / (above + below) } else { 0.8 }
    }

    /// Whether a face is bold, or has an axis that makes it so.
    pub fn can_be_bold(&self, key: FontKey) -> bool {
        self.info(key).is_some_and(|info| info.weight >= fontdb::Weight::SEMIBOLD)
            || self.has_axis(key, b"wght")
    }

    /// Whether a face slants, or has an axis that makes it italic.
    pub fn can_be_italic(&self, key: FontKey) -> bool {
        self.info(key).is_some_and(|info| info.style != fontdb::Style::Normal) || self.has_axis(key, b"ital")
    }

    fn has_axis(&self, key: FontKey, axis: &[u8; 4]) -> bool {
        self.face(key).font.axes().get_by_tag(Tag::new(axis)).is_some()
    }
}

/// The names of the families that `font` lists.
fn listed(font: &Font) -> impl Iterator<Item = &str> {
    font.families().iter().map(|family| generic(family).unwrap_or_else(|name| name))
}

/// The bundled family that stands for a generic one, or else the name of a particular family.
fn generic(family: &FontFamily) -> Result<&'static str, &str> {
    const SERIF: &str = "DejaVu Serif";
    const MONOSPACE: &str = "DejaVu Sans Mono";
    match family {
        FontFamily::Serif => Ok(SERIF),
        FontFamily::Monospace => Ok(MONOSPACE),
        FontFamily::SansSerif | FontFamily::Cursive | FontFamily::Fantasy => Ok(DEFAULT_FAMILY),
        // Inkscape capitalises and quotes the generic names.
        FontFamily::Named(name) => match name.to_ascii_lowercase().as_str() {
            "serif" => Ok(SERIF),
            "monospace" | "ui-monospace" => Ok(MONOSPACE),
            "sans" | "sans-serif" | "system-ui" => Ok(DEFAULT_FAMILY),
            _ => Err(name),
        },
    }
}

/// What the text of one document asked of the fonts.
#[derive(Default)]
pub struct Requests {
    /// The fonts that lacked a character of their text.
    pub lacking: Vec<Font>,
    /// The characters that no face has.
    pub undrawable: Vec<char>,
}

/// Chooses faces for usvg. It offers no fallback, since usvg would set the whole run in it: see `fallback`.
pub struct Resolver<'a> {
    library: Option<&'a Library>,
    requests: Mutex<Requests>,
}

impl<'a> Resolver<'a> {
    pub fn new(library: Option<&'a Library>) -> Self {
        Self { library, requests: Mutex::default() }
    }

    pub fn finish(self) -> Requests {
        self.requests.into_inner().unwrap_or_else(PoisonError::into_inner)
    }

    fn record(&self, change: impl FnOnce(&mut Requests)) {
        change(&mut self.requests.lock().unwrap_or_else(PoisonError::into_inner));
    }
}

impl FontResolver for Resolver<'_> {
    fn select_font(&self, font: &Font) -> Option<FontKey> {
        let library = self.library?;
        let wanted = font.variations().iter().find(|variation| variation.tag == MUST_DRAW.as_bytes());
        let Some(character) = wanted.and_then(|variation| char::from_u32(variation.value as u32)) else {
            return library.first_face(font);
        };
        library.face_with(font, character).or_else(|| {
            self.record(|requests| requests.undrawable.push(character));
            library.first_face(font)
        })
    }

    fn select_fallback(&self, _: char, font: &Font, _: &[FontKey]) -> Option<FontKey> {
        self.record(|requests| {
            if !requests.lacking.contains(font) {
                requests.lacking.push(font.clone());
            }
        });
        None
    }

    fn load(&self, key: FontKey) -> Option<FontData> {
        Some(self.library?.face(key).data.clone())
    }
}
