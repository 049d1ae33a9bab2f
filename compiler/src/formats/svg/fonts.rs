//! The fonts that text may use: the content folder's and the bundled DejaVu, never the system's.

use std::sync::{Arc, Mutex};

use resvg::usvg::FontData;
use resvg::usvg::fontdb::{Database, FaceInfo, Source};
use rustc_hash::{FxHashMap, FxHashSet};
use svgtypes::FontFamily;

use super::Document;
use super::css::syntax;
use super::text::Face;
use crate::discover::File;
use crate::discover::hash::{self, Hash};
use crate::faults::{Fault, lock};
use crate::formats::Format;
use crate::job::{Content, Context};
use crate::limits::{self, WOFF_LEN};

/// The family of text that names none, or none that there is.
pub const DEFAULT_FAMILY: &str = "DejaVu Sans";

/// The topic whose one fact is [`Library::state`].
pub const FONTS: &str = "fonts";

#[derive(Default)]
pub struct Library {
    /// The content's by path, then the bundled ones, then those of a document's `@font-face` rules.
    pub(super) faces: Vec<Arc<Face>>,
    /// The faces of each family, by its name in lower case.
    families: FxHashMap<String, Vec<usize>>,
    /// The same by the other names that faces go by, which is how Illustrator and Affinity write fonts.
    aliases: FxHashMap<String, Vec<usize>>,
    choices: Mutex<FxHashMap<Wanted, Arc<Choice>>>,
}

/// What a style asks of the fonts.
#[derive(Clone, PartialEq, Eq, Hash)]
pub struct Wanted {
    /// As `font-family` has them.
    pub families: String,
    pub weight: u16,
    /// In percent.
    pub width: u16,
    pub is_italic: bool,
}

pub struct Choice {
    /// Every face, in the order in which they are tried for a character.
    pub faces: Vec<usize>,
    /// How many of those are of the families that were asked for.
    pub listed: usize,
    /// The family that is asked for first, if none of those with a name is here.
    pub absent: Option<String>,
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
        let mut library = Self::default();
        for file in Self::files(cx.content()) {
            let bytes = file.read().and_then(|bytes| unpacked(&file.path, bytes));
            match bytes.map(|bytes| library.add(faces(Arc::new(bytes), false))) {
                Ok(0) => cx.fault(
                    file.fault("is not a readable TrueType, OpenType or WOFF font")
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
            library.add(faces(Arc::new(bytes), true));
        }
        library
    }

    /// The same, with the fonts that a document's `@font-face` rules embed or name. Those hide any others of
    /// their family.
    pub fn of_document(cx: &Context<'_>, document: &Document<'_>) -> Result<Arc<Self>, Fault> {
        let (library, rules) = (Self::of(cx), &document.styles.font_faces);
        if rules.is_empty() {
            return Ok(library);
        }
        cx.common(&format!("{:?}", hash::of_value(&(document.path, rules))), |cx| {
            let (faces, families, aliases) =
                (library.faces.clone(), library.families.clone(), library.aliases.clone());
            let (mut library, mut own) = (Self { faces, families, aliases, ..Self::default() }, Vec::new());
            for rule in rules {
                own.extend(declared(cx, document, rule)?);
            }
            own.iter().for_each(|face| drop(library.families.remove(&face.family.to_lowercase())));
            library.add(own.into_iter().map(|face| (vec![face.family.clone()], face)).collect());
            Ok(library)
        })
    }

    /// Says how many there were.
    fn add(&mut self, faces: Vec<(Vec<String>, Face)>) -> usize {
        let before = self.faces.len();
        for (families, face) in faces {
            for family in families {
                self.families.entry(family.to_lowercase()).or_default().push(self.faces.len());
            }
            for alias in face.aliases() {
                self.aliases.entry(alias.to_lowercase()).or_default().push(self.faces.len());
            }
            self.faces.push(Arc::new(face));
        }
        self.faces.len() - before
    }

    pub fn families(&self) -> impl Iterator<Item = &str> {
        self.faces.iter().map(|face| face.family.as_str())
    }

    pub(super) fn choose(&self, wanted: &Wanted) -> Arc<Choice> {
        let mut choices = lock(&self.choices);
        if !choices.contains_key(wanted) {
            choices.insert(wanted.clone(), Arc::new(self.choice(wanted)));
        }
        choices[wanted].clone()
    }

    fn choice(&self, wanted: &Wanted) -> Choice {
        let families = svgtypes::parse_font_families(&wanted.families).unwrap_or_default();
        let mut faces: Vec<usize> = Vec::new();
        for family in &families {
            faces.extend(self.named(generic(family).unwrap_or_else(|name| name), wanted));
        }
        if faces.is_empty() {
            faces = self.named(DEFAULT_FAMILY, wanted);
        }
        let mut seen = FxHashSet::default();
        faces.retain(|&face| seen.insert(face));
        let listed = faces.len();
        for (index, face) in self.faces.iter().enumerate() {
            if !seen.contains(&index) {
                faces.extend(self.named(&face.family, wanted).into_iter().filter(|&face| seen.insert(face)));
            }
        }
        let mut names = families.iter().filter_map(|family| generic(family).err());
        let absent = names.clone().next().filter(|_| names.all(|name| self.named(name, wanted).is_empty()));
        Choice { faces, listed, absent: absent.map(str::to_owned) }
    }

    /// The faces that go by a name, from the nearest in style. A family may be split into files by script.
    fn named(&self, name: &str, wanted: &Wanted) -> Vec<usize> {
        let name = name.to_lowercase();
        let mut faces = self.families.get(&name).or(self.aliases.get(&name)).cloned().unwrap_or_default();
        faces.sort_by_cached_key(|&face| (self.faces[face].distance(wanted), !self.faces[face].has('a')));
        faces
    }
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

/// The faces in a font file, each with its family's name in every language.
fn faces(data: Arc<dyn AsRef<[u8]> + Send + Sync>, is_bundled: bool) -> Vec<(Vec<String>, Face)> {
    let mut database = Database::new();
    database.load_font_source(Source::Binary(data.clone()));
    let face = |info: &FaceInfo| {
        let face = Face::new(FontData { data: data.clone(), index: info.index }, info, is_bundled)?;
        Some((info.families.iter().map(|(name, _)| name.clone()).collect(), face))
    };
    database.faces().filter_map(face).collect()
}

/// The face of a `@font-face`. As in a browser, a source that cannot be had is passed over.
fn declared(cx: &Context<'_>, document: &Document<'_>, rule: &str) -> Result<Option<Face>, Fault> {
    let declarations = syntax::declarations(rule);
    let get =
        |name: &str| declarations.iter().rfind(|found| found.name == name).map_or("", |found| found.value);
    let sources = syntax::parts(get("src"));
    for link in syntax::list(&sources).filter_map(|source| source.first()?.link()) {
        let bytes = match data_url::DataUrl::process(&link) {
            Ok(url) => url.decode_to_vec().map(|(bytes, _)| bytes).unwrap_or_default(),
            Err(_) => document
                .link(cx, link.split(['?', '#']).next().unwrap_or_default())
                .and_then(|file| cx.read(file))
                .unwrap_or_default(),
        };
        let Some((_, mut face)) = faces(Arc::new(unpacked(document.path, bytes)?), false).into_iter().next()
        else {
            continue;
        };
        let weights = get("font-weight").replace("normal", "400").replace("bold", "700");
        let weights: Vec<u16> =
            weights.split_whitespace().filter_map(|weight| weight.parse::<u16>().ok()).collect();
        face.weights =
            weights.first().zip(weights.last()).map_or(face.weights, |(&least, &most)| [least, most]);
        face.is_italic |= get("font-style").starts_with(['i', 'o']);
        face.family = get("font-family").trim_matches(['"', '\'']).into();
        return Ok(Some(face));
    }
    Ok(None)
}

/// A font file's bytes, out of their WOFF if they are in one. A WOFF that is damaged holds none.
fn unpacked(path: &str, bytes: Vec<u8>) -> Result<Vec<u8>, Fault> {
    let number = |at: usize, len: usize| {
        bytes.iter().skip(at).take(len).fold(0, |number, &byte| number << 8 | u64::from(byte))
    };
    let (len, unpack): (u64, fn(&[u8]) -> _) = match bytes.get(..4) {
        // Each table states its length packed and unpacked, and the decoder takes the longer.
        Some(b"wOFF") => {
            let len = |table: usize| number(52 + 20 * table, 4).max(number(56 + 20 * table, 4));
            ((0..number(12, 2) as usize).map(len).sum(), wuff::decompress_woff1)
        }
        // The decoder keeps to the same limit, whatever the header says.
        Some(b"wOF2") => (number(16, 4), wuff::decompress_woff2),
        _ => return Ok(bytes),
    };
    if len > WOFF_LEN as u64 {
        let fault = Fault::new(path, limits::too_long(WOFF_LEN) + " once it is unpacked");
        return Err(fault.help("use its .ttf or .otf file, or give it `ignore = true`"));
    }
    Ok(unpack(&bytes).unwrap_or_default())
}
