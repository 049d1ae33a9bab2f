//! Makes a [`Drawing`] of a document: loads its pictures, sets its text, and says what is missing.

use std::sync::atomic::AtomicUsize;
use std::sync::atomic::Ordering::Relaxed;
use std::sync::{Arc, Mutex, PoisonError};

use resvg::tiny_skia::{Rect, Transform};
use resvg::usvg::{self, ImageKind};
use roxmltree::Node;
use rustc_hash::FxHashMap;

use super::drawing::{Href, Link, Reader, Source};
use super::fonts::DEFAULT_FAMILY;
use super::{Cost, Document, Drawing, Library, Text};
use super::{borrow, cascade, document, fallback, geometry, image, links, markup, survey};
use crate::discover::File;
use crate::faults::{Fault, Level};
use crate::formats::{self, Format, bitmap};
use crate::job::Context;
use crate::limits::{LINKED_PICTURES, SVG_DEPTH, SVG_ELEMENTS};
use crate::picture::{Art, Picture};

/// What a linked file adds to the depth of its elements, for the deeper calls that it takes.
const LINK_DEPTH: usize = 16;

/// What becomes of text in a family that the content does not have.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum AbsentFamily {
    /// The bundled font stands in, with a warning.
    StandIn,
    Refuse,
}

/// Resolves the links that name no file. `None` leaves a link to be looked for in the folder.
pub type Special<'a> = dyn Fn(&Context<'_>, &str) -> Option<Result<Arc<dyn Picture>, Fault>> + Sync + 'a;

/// A fault in a drawing, with the link, family or character that it is about.
#[derive(Clone)]
pub struct Trouble {
    pub fault: Fault,
    pub about: String,
}

#[derive(Clone)]
pub struct Loader<'a> {
    cx: &'a Context<'a>,
    color: Option<[u8; 4]>,
    pub absent_family: AbsentFamily,
    pub special: Option<&'a Special<'a>>,
    /// The files whose links led here, and the depth that they add.
    chain: Vec<&'a str>,
    depth: usize,
    /// How many pictures the first of those has led to so far.
    loads: Option<&'a AtomicUsize>,
}

/// The pictures of one document.
#[derive(Default)]
struct Pictures {
    links: Vec<Link>,
    /// By key: what resvg is given, and how many elements that has.
    images: FxHashMap<String, (Option<ImageKind>, usize)>,
    has_stand_ins: bool,
    cost: Cost,
    troubles: Vec<Trouble>,
}

impl<'a> Loader<'a> {
    /// `color` is the value of `currentColor`.
    pub fn new(cx: &'a Context<'a>, color: Option<[u8; 4]>) -> Self {
        Self {
            cx,
            color,
            absent_family: AbsentFamily::StandIn,
            special: None,
            chain: Vec::new(),
            depth: 0,
            loads: None,
        }
    }

    pub fn file(&self, file: &File) -> Result<Art, Fault> {
        match Format::Svg.has(file) {
            true => self.bytes(file, self.cx.read(file)?),
            false => formats::picture(self.cx, file, self.color),
        }
    }

    fn bytes(&self, file: &File, bytes: Vec<u8>) -> Result<Art, Fault> {
        let text = Text::new(file, bytes)?;
        let document = text.parse(self.cx, file)?;
        let cost = self.survey(&document)?;
        let drawing = self.xml(file, cost, &document.xml, &document.linked_css);
        let mut drawing = drawing.map_err(|troubles| self.report(&document, troubles))?;
        if let Some(extent) = extent(document.xml.root_element(), &drawing) {
            drawing.reframe(extent);
        }
        Ok(Box::new(drawing))
    }

    /// Checks a file of art, as a whole.
    pub(super) fn survey(&self, document: &Document<'_>) -> Result<Cost, Fault> {
        let cost = document.survey(self.cx)?;
        if self.color.is_none() {
            document.check_current_color(self.cx);
        }
        let has_words =
            |node| markup::text_nodes(node).any(|text| !text.text().unwrap_or_default().trim().is_empty());
        if document.xml.descendants().any(|node| markup::tag(node) == "flowRoot" && has_words(node)) {
            let warning = "flowed text from Inkscape 0.92 is not drawn; use Text > Convert to Text";
            self.cx.note(Level::Warning, &document.file.path, warning);
        }
        Ok(cost)
    }

    /// Gives each trouble its place in `document`. The last is returned, and the job is told of the rest.
    pub(super) fn report(&self, document: &Document<'_>, troubles: Vec<Trouble>) -> Fault {
        let mentions = links::mentions(&document.xml);
        let mut faults = troubles.into_iter().map(|Trouble { fault, about }| {
            let is_here = fault.file == document.file.path && fault.place.is_none();
            match mentions.get(&about).filter(|_| is_here) {
                Some(&node) => fault.at(document.place(node)),
                None => fault,
            }
        });
        let last = faults.next_back().unwrap_or_else(|| document.file.fault("cannot be drawn"));
        faults.for_each(|fault| self.cx.fault(fault));
        last
    }

    /// Loads SVG text that was made from `file`, whose survey gave `cost`.
    pub fn excerpt(&self, file: &File, cost: Cost, text: &str) -> Result<Drawing, Vec<Trouble>> {
        self.xml(file, cost, &document::xml(text).map_err(|error| trouble(file.fault(error)))?, "")
    }

    /// `css` is the style sheets that `xml` links to.
    fn xml(
        &self,
        file: &File,
        cost: Cost,
        xml: &roxmltree::Document<'_>,
        css: &str,
    ) -> Result<Drawing, Vec<Trouble>> {
        if !cascade::is_needed(xml, css) {
            return self.plain_xml(file, cost, xml, css);
        }
        let text = cascade::flatten(self.cx, file, xml, &(css.to_owned() + &document::own_css(xml)));
        let text = text.map_err(trouble)?;
        let flat = Document::parse(self.cx, file, &text).map_err(trouble)?;
        self.plain_xml(file, flat.survey_flat(self.cx).map_err(trouble)?, &flat.xml, "")
    }

    fn plain_xml(
        &self,
        file: &File,
        cost: Cost,
        xml: &roxmltree::Document<'_>,
        css: &str,
    ) -> Result<Drawing, Vec<Trouble>> {
        if self.depth + cost.depth > SVG_DEPTH {
            return Err(trouble(survey::too_deep(file).help("link to fewer files in a row")));
        }
        links::check_pixels(self.cx, file, xml).map_err(trouble)?;
        let color = self.color.map(|color| format!("svg{{color:#{:08x}}}", u32::from_be_bytes(color)));
        let reader = Reader {
            style_sheet: Some(color.unwrap_or_default() + css).filter(|sheet| !sheet.is_empty()),
            library: xml.descendants().any(|node| markup::tag(node) == "text").then(|| Library::of(self.cx)),
        };
        let pictures = Mutex::new(Pictures::default());
        let own_loads = AtomicUsize::new(0);
        let loads = self.loads.unwrap_or(&own_loads);
        let lock = || pictures.lock().unwrap_or_else(PoisonError::into_inner);
        let read = |xml: &roxmltree::Document<'_>| {
            lock().cost = cost;
            let read = reader.read(xml, &|href| self.image(file, cost.depth, href, loads, &mut lock()));
            read.map_err(|error| trouble(unreadable(file, &error)))
        };
        let (mut tree, mut requests) = read(xml)?;
        let mut marked = None;
        if let Some(library) = reader.library.as_deref().filter(|_| !requests.lacking.is_empty()) {
            let text = marked.insert(fallback::mark(xml, library, &requests.lacking));
            (tree, requests) = read(&document::xml(text).map_err(|error| trouble(file.fault(error)))?)?;
        }
        let Pictures { links, has_stand_ins, cost, mut troubles, .. } = std::mem::take(&mut *lock());
        if let Some(library) = &reader.library {
            troubles.extend(requests.undrawable.iter().map(|&character| undrawable(file, character)));
            troubles.extend(self.check_families(file, &tree, library));
        }
        if !troubles.is_empty() {
            return Err(troubles);
        }
        let text = || marked.unwrap_or_else(|| xml.input_text().into());
        let source = has_stand_ins.then(|| Source { text: text(), reader, links });
        let drawing = Drawing::new(&file.path, tree, cost, source);
        if drawing.depends_on_processor() {
            self.cx.depend_on_processor();
        }
        Ok(drawing)
    }

    /// What resvg is first given for an `<image>`, in a document that is `depth` deep.
    fn image(
        &self,
        file: &File,
        depth: usize,
        href: Href<'_>,
        loads: &AtomicUsize,
        pictures: &mut Pictures,
    ) -> Option<ImageKind> {
        let key = href.key();
        if key.trim().is_empty() || pictures.cost.elements > SVG_ELEMENTS {
            return None;
        }
        if !pictures.images.contains_key(&key) {
            let chain = [&self.chain[..], &[&file.path]].concat();
            if loads.fetch_add(1, Relaxed) >= LINKED_PICTURES {
                let cause = format!(
                    "links to more than {LINKED_PICTURES} pictures, counting those that they link to"
                );
                let fault = Fault::new(chain[0], cause).help("merge some of them");
                pictures
                    .troubles
                    .extend(pictures.troubles.is_empty().then_some(Trouble { fault, about: key }));
                return None;
            }
            let inner = Loader {
                chain,
                depth: self.depth + depth + LINK_DEPTH,
                loads: Some(loads),
                ..Loader::new(self.cx, self.color)
            };
            let special = self.special.and_then(|special| special(self.cx, &key));
            let entry = match special.unwrap_or_else(|| inner.linked(file, href).map(Arc::from)) {
                Ok(art) => {
                    let fixed = image::fixed(&*art);
                    pictures.has_stand_ins |= fixed.is_none();
                    let image = fixed.or_else(|| image::stand_in(&*art, pictures.links.len()));
                    let elements = art.as_a::<Drawing>().map_or(0, |drawing| drawing.cost.elements);
                    pictures.links.push(Link { key: key.clone(), art });
                    (image, elements)
                }
                Err(fault) => {
                    pictures.troubles.push(Trouble { fault, about: key.clone() });
                    (None, 0)
                }
            };
            pictures.images.insert(key.clone(), entry);
        }
        let (image, elements) = &pictures.images[&key];
        pictures.cost.elements += elements;
        if pictures.cost.elements > SVG_ELEMENTS {
            pictures.troubles.push(Trouble { fault: survey::too_many(file), about: key });
            return None;
        }
        image.clone()
    }

    fn linked(&self, from: &File, href: Href<'_>) -> Result<Art, Fault> {
        match href {
            Href::Embedded(bytes) => {
                let is_xml = bytes.trim_ascii_start().iter().take(4).any(|&byte| byte == b'<');
                let inner = |fault: Fault| match fault.file == from.path {
                    true => Fault {
                        place: None,
                        cause: format!("embeds a picture that {}", fault.cause),
                        ..fault
                    },
                    false => fault,
                };
                match is_xml || bytes.starts_with(&[0x1f, 0x8b]) {
                    true => self.bytes(from, bytes.to_vec()).map_err(inner),
                    false => Ok(Box::new(bitmap::decode(&from.path, bytes).map_err(inner)?)),
                }
            }
            Href::Path(path) => {
                borrow::damaged(path).map_or(Ok(()), Err)?;
                let find = |path| self.cx.link(&from.path, from.folder(), path);
                let file = find(path).map_err(|missing| match path.rsplit_once('#') {
                    Some((whole, id)) if find(whole).is_ok() => from
                        .fault(format!("links to `{path}`, but an `<image>` shows all of a file"))
                        .help(format!("remove `#{id}`, or draw that element with `<use>`")),
                    _ => missing,
                })?;
                if let Some(at) = self.chain.iter().position(|earlier| *earlier == file.path) {
                    let circle = self.chain[at..].join("` -> `");
                    let fault = from.fault(format!("links lead in a circle: `{circle}` -> `{}`", file.path));
                    return Err(fault.help("remove one of these `<image>` elements"));
                }
                self.file(file)
            }
        }
    }

    /// Reports each family that visible text asks for in vain.
    fn check_families(&self, file: &File, tree: &usvg::Tree, library: &Library) -> Vec<Trouble> {
        let mut absent = std::collections::BTreeSet::new();
        geometry::walk(tree.root(), Transform::identity(), &mut |node, _| {
            let usvg::Node::Text(text) = node else { return };
            for chunk in text.chunks() {
                let blank = |span: &usvg::TextSpan| chunk.text()[span.start()..span.end()].trim().is_empty();
                let shown = chunk.spans().iter().filter(|span| span.is_visible() && !blank(span));
                absent.extend(shown.filter_map(|span| library.absent_family(span.font())).map(str::to_owned));
            }
        });
        let mut troubles = Vec::new();
        for family in absent {
            let cause = format!("the font family `{family}` is not in the content folder");
            if self.absent_family == AbsentFamily::Refuse {
                let help = format!("copy its .ttf or .otf files in, or use the bundled `{DEFAULT_FAMILY}`");
                let fault = file.fault(cause).help(help).suggest(&family, library.families());
                troubles.push(Trouble { fault, about: family });
            } else {
                let warning = format!("{cause}, so DejaVu stands in; copy its .ttf or .otf files in");
                self.cx.note(Level::Warning, &file.path, warning);
            }
        }
        troubles
    }
}

fn trouble(fault: Fault) -> Vec<Trouble> {
    vec![Trouble { fault, about: String::new() }]
}

fn undrawable(file: &File, character: char) -> Trouble {
    let fault =
        file.fault(format!("no font has the character `{character}` (U+{:04X})", u32::from(character)));
    Trouble { fault: fault.help("copy a font that has it into the content folder"), about: character.into() }
}

fn unreadable(file: &File, error: &usvg::Error) -> Fault {
    match error {
        usvg::Error::InvalidSize => {
            file.fault("has a `width` or `height` that is not above 0").help("give it a size")
        }
        usvg::Error::ParsingFailed(roxmltree::Error::NodesLimitReached) => {
            file.fault("has `<use>` elements that copy each other without end").help("remove one of them")
        }
        _ => file.fault(error),
    }
}

/// The frame of a drawing that lacks a `viewBox` and a size: from the origin to its far edges, which
/// usvg takes without strokes and filters.
fn extent(root: Node<'_, '_>, drawing: &Drawing) -> Option<Rect> {
    use svgtypes::LengthUnit::{Cm, Em, Ex, In, Mm, Pc, Percent, Pt};
    let given = |name: &str| {
        let length: svgtypes::Length = root.attribute(name)?.trim().parse().ok()?;
        let per_inch = [(In, 1.0), (Cm, 2.54), (Mm, 25.4), (Pt, 72.0), (Pc, 6.0), (Em, 6.0), (Ex, 12.0)];
        let per_inch =
            per_inch.iter().find(|(unit, _)| *unit == length.unit).map_or(96.0, |(_, count)| *count);
        (length.unit != Percent).then_some((length.number * 96.0 / per_inch) as f32)
    };
    let (width, height) = (given("width"), given("height"));
    let has_view_box =
        root.attribute("viewBox").is_some_and(|text| text.parse::<svgtypes::ViewBox>().is_ok());
    if has_view_box || width.is_some() && height.is_some() {
        return None;
    }
    let far = |edge: f32| (edge - 0.001).ceil().max(1.0);
    let bounds = drawing.bounds()?;
    Rect::from_xywh(0.0, 0.0, width.unwrap_or(far(bounds.right())), height.unwrap_or(far(bounds.bottom())))
}
