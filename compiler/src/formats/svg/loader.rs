//! Makes a [`Drawing`] of a document: loads its pictures, sets its text, and says what is missing.

use std::sync::Arc;
use std::sync::atomic::AtomicU64;
use std::sync::atomic::Ordering::Relaxed;

use deckle_runtime::format::MAX_SIDE;
use resvg::tiny_skia::{Rect, Transform};
use resvg::usvg;
use roxmltree::Node;

use super::drawing::Reader;
use super::image::Linked;
use super::plain::{self, MARK, Plain, placing};
use super::text::Fonts;
use super::{Document, Drawing, decode, geometry, placeholder};
use crate::config::Reading;
use crate::discover::File;
use crate::faults::Fault;
use crate::formats::{Format, bitmap};
use crate::job::Context;
use crate::limits::{FAULTS_OF_A_KIND, LINKED_PICTURES, LINKED_PIXELS};
use crate::picture::{Art, Bitmap, Picture};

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
pub struct DrawingFault {
    pub fault: Fault,
    pub about: String,
}

pub struct Loader<'a> {
    pub(super) cx: &'a Context<'a>,
    pub(super) reading: Reading,
    pub absent_family: AbsentFamily,
    pub special: Option<&'a Special<'a>>,
    /// Whether live text is hidden, and [marked](Drawing::marks).
    pub hides_live: bool,
    /// Whether a draft's placeholders are drawn and listed. They would upset a measurement.
    pub draws_placeholders: bool,
    /// The files whose links led here, and the depth that they add.
    chain: Vec<&'a str>,
    pub(super) depth: usize,
    /// How many pictures the first of those has led to so far, and how many pixels.
    loads: Arc<[AtomicU64; 2]>,
}

impl<'a> Loader<'a> {
    pub fn new(cx: &'a Context<'a>, reading: Reading) -> Self {
        let (absent_family, loads) = (AbsentFamily::StandIn, Arc::default());
        Self {
            cx,
            reading,
            absent_family,
            special: None,
            hides_live: false,
            draws_placeholders: true,
            chain: Vec::new(),
            depth: 0,
            loads,
        }
    }

    pub(super) fn bytes(&self, file: &File, bytes: Vec<u8>) -> Result<Art, Fault> {
        let text = decode(file, bytes)?;
        let document = Document::parse(self.cx, &file.path, &text)?;
        Ok(Box::new(self.drawing(&document, None).map_err(|troubles| self.report(&document, troubles))?))
    }

    /// The last of the troubles is returned, and the job is told of the rest.
    pub(super) fn report(&self, document: &Document<'_>, troubles: Vec<DrawingFault>) -> Fault {
        let mut faults = troubles.into_iter().take(FAULTS_OF_A_KIND).map(|trouble| trouble.fault);
        let mut last = faults.next().unwrap_or_else(|| Fault::new(document.path, "cannot be drawn"));
        faults.for_each(|fault| self.cx.fault(std::mem::replace(&mut last, fault)));
        last
    }

    /// Loads SVG text that was made from `file`.
    pub fn excerpt(&self, file: &File, text: &str) -> Result<Drawing, Vec<DrawingFault>> {
        self.made(&file.path, text)
    }

    /// Loads SVG text that was made from what is at `path`.
    pub fn made(&self, path: &str, text: &str) -> Result<Drawing, Vec<DrawingFault>> {
        let mut document = Document::parse(self.cx, path, text).map_err(trouble)?;
        document.has_places = false;
        self.drawing(&document, None)
    }

    /// Loads all of a document, or `only` one element, which is then its own frame.
    pub(super) fn drawing(
        &self,
        document: &Document<'_>,
        only: Option<Node<'_, '_>>,
    ) -> Result<Drawing, Vec<DrawingFault>> {
        let (drawing, troubles) = self.attempt(document, only, None)?;
        if troubles.is_empty() {
            return Ok(drawing);
        } else if !self.cx.is_draft() {
            return Err(troubles);
        } else if !self.draws_placeholders {
            return Ok(drawing);
        }
        let faults = troubles.iter().map(|trouble| &trouble.fault).filter(|fault| !fault.cause.is_empty());
        faults.take(FAULTS_OF_A_KIND).for_each(|fault| self.cx.placeholder(fault));
        Ok(self.attempt(document, only, Some(&drawing))?.0)
    }

    /// The drawing and what is wrong in it, which is marked if there is an `earlier` one to say where.
    fn attempt(
        &self,
        document: &Document<'_>,
        only: Option<Node<'_, '_>>,
        earlier: Option<&Drawing>,
    ) -> Result<(Drawing, Vec<DrawingFault>), Vec<DrawingFault>> {
        let Plain { mut text, pictures, fonts, cost, troubles, marks } =
            plain::write(self, document, only).map_err(trouble)?;
        if let Some(earlier) = earlier {
            text = placeholder::marked(&text, earlier);
        }
        let reader = self.reader(document.path, fonts);
        let tree = reader.read(&text, &pictures.images).map_err(trouble)?;
        let mut drawing = Drawing::new(reader, tree, cost, pictures.art);
        let root = document.xml.root_element();
        drawing.fit = placing::fit(root).map(String::from);
        // An element that draws nothing keeps its name, as one clear pixel.
        let own = || {
            drawing
                .bounds()
                .filter(|area| area.width() > 0.0 && area.height() > 0.0)
                .or(Rect::from_xywh(0.0, 0.0, 1.0, 1.0))
        };
        if let Some(frame) = earlier
            .map(Drawing::frame)
            .or_else(|| if only.is_some() { own() } else { extent(root, &drawing) })
        {
            drawing.reframe(frame);
        }
        let mut found = shown(&drawing, &troubles, &marks);
        if only.is_none() && !self.reading.allow_unsupported {
            found.extend(further_page(document, &drawing).into_iter().flat_map(trouble));
        }
        if drawing.depends_on_processor() {
            self.cx.depend_on_processor();
        }
        Ok((drawing, found))
    }

    pub(super) fn reader(&self, path: &str, fonts: Fonts) -> Reader {
        Reader { file: path.into(), allow_unsupported: self.reading.allow_unsupported, fonts }
    }

    /// The picture that an `<image>` links to or embeds, at this `level` of the document `from`.
    pub(super) fn picture(
        &self,
        from: &Document<'_>,
        link: &str,
        level: usize,
    ) -> Result<Arc<dyn Picture>, Fault> {
        if let Some(special) = self.special.and_then(|special| special(self.cx, link)) {
            return special;
        }
        let (chain, depth) = ([&self.chain[..], &[from.path]].concat(), self.depth + level + LINK_DEPTH);
        let inner = Loader {
            chain,
            depth,
            loads: self.loads.clone(),
            absent_family: AbsentFamily::StandIn,
            special: None,
            ..*self
        };
        inner.count(0, 1, LINKED_PICTURES as u64, "pictures")?;
        let Ok(url) = data_url::DataUrl::process(link) else {
            return inner.linked(from, link).map(Arc::from);
        };
        let damaged =
            |_| Fault::new(from.path, "embeds a picture whose base64 is damaged").help("embed it again");
        let bytes = url.decode_to_vec().map_err(damaged)?.0;
        // What the bytes are decides, whatever type they are said to be.
        let is_svg = bytes.trim_ascii_start().iter().take(4).any(|&byte| byte == b'<')
            || bytes.starts_with(&[0x1f, 0x8b]);
        let art = match self.cx.content().folder.get(from.path).filter(|_| is_svg) {
            Some(file) => inner.bytes(file, bytes),
            None => inner.bitmap(from.path, &bytes).map(|bitmap| Box::new(Linked::new(&bitmap, None)) as Art),
        };
        art.map(Arc::from).map_err(|fault| match fault.file == from.path {
            true => Fault { place: None, cause: format!("embeds a picture that {}", fault.cause), ..fault },
            false => fault,
        })
    }

    fn linked(&self, from: &Document<'_>, link: &str) -> Result<Art, Fault> {
        let file = from.link(self.cx, link).map_err(|missing| match link.rsplit_once('#') {
            Some((whole, id)) if from.link(self.cx, whole).is_ok() => {
                Fault::new(from.path, format!("links to `{link}`, but an `<image>` shows all of a file"))
                    .help(format!("remove `#{id}`, or draw that element with `<use>`"))
            }
            _ => missing,
        })?;
        if let Some(at) = self.chain.iter().position(|earlier| *earlier == file.path) {
            let cause =
                format!("links lead in a circle: `{}` -> `{}`", self.chain[at..].join("` -> `"), file.path);
            return Err(Fault::new(from.path, cause).help("remove one of these `<image>` elements"));
        }
        let bytes = self.cx.read(file)?;
        let art = if Format::Svg.has(file) {
            self.bytes(file, bytes)?
        } else if bitmap::size(&bytes).is_some() {
            Box::new(self.bitmap(&file.path, &bytes)?)
        } else {
            let art = crate::formats::picture(self.cx, file, Default::default())?;
            self.count(1, art.size().map(|side| side as u64).iter().product(), LINKED_PIXELS, "pixels")?;
            art
        };
        Ok(super::linked(self.cx, file, art))
    }

    fn bitmap(&self, path: &str, bytes: &[u8]) -> Result<Bitmap, Fault> {
        let [width, height] =
            bitmap::size(bytes).unwrap_or_default().map(|side| u64::from(side.min(MAX_SIDE)));
        self.count(1, width * height, LINKED_PIXELS, "pixels")?;
        bitmap::decode(self.cx, path, bytes)
    }

    /// Holds one of the `loads` to its limit.
    fn count(&self, index: usize, more: u64, most: u64, what: &str) -> Result<(), Fault> {
        if self.loads[index].fetch_add(more, Relaxed).saturating_add(more) <= most {
            return Ok(());
        }
        let cause = format!("links to more than {most} {what}, counting those that its links lead to");
        Err(Fault::new(self.chain[0], cause).help("merge its pictures, at the size that they are shown"))
    }
}

fn trouble(fault: Fault) -> Vec<DrawingFault> {
    vec![DrawingFault { fault, about: String::new() }]
}

/// The troubles that are in a marked group on the page, or that matter wherever they are.
fn shown(drawing: &Drawing, troubles: &[(DrawingFault, bool)], marks: &[Vec<usize>]) -> Vec<DrawingFault> {
    let mut shown: std::collections::BTreeSet<usize> =
        marks.iter().flatten().copied().filter(|&index| !troubles[index].1).collect();
    if !troubles.is_empty() {
        geometry::walk(drawing.tree().root(), Transform::identity(), &mut |node, transform| {
            if let (usvg::Node::Group(group), Some(mark)) = (node, node.id().strip_prefix(MARK))
                && geometry::bounds(group, transform)
                    .is_some_and(|area| area.intersect(&drawing.frame()).is_some())
            {
                shown.extend(mark.parse().ok().and_then(|mark: usize| marks.get(mark)).into_iter().flatten());
            }
        });
    }
    shown.into_iter().map(|index| troubles[index].0.clone()).collect()
}

/// The fault of an Inkscape file that has art on a further page.
fn further_page(document: &Document<'_>, drawing: &Drawing) -> Option<Fault> {
    let view = document.xml.root_element().children().find(|node| node.tag_name().name() == "namedview")?;
    let mut pages = view.children().filter(|node| node.tag_name().name() == "page");
    let number = |page: Node<'_, '_>, name: &str| page.attribute(name)?.parse::<f32>().ok();
    let frame = drawing.frame();
    let scale = frame.width() / number(pages.next()?, "width")?;
    let mut pages = pages.peekable();
    pages.peek()?;
    let mut beyond = Vec::new();
    geometry::walk(drawing.tree().root(), Transform::identity(), &mut |node, transform| {
        let own = node.bounding_box().filter(|_| !matches!(node, usvg::Node::Group(_)));
        let area = own.and_then(|own| own.transform(transform));
        beyond.extend(area.filter(|&area| !geometry::is_within(area, frame, frame.width() / 10.0)));
    });
    let page = pages.find(|&page| {
        let [x, y, width, height] =
            ["x", "y", "width", "height"].map(|name| number(page, name).unwrap_or(0.0) * scale);
        Rect::from_xywh(x, y, width, height)
            .is_some_and(|page| beyond.iter().any(|area| area.intersect(&page).is_some()))
    })?;
    let fault = document.fault(page, "has a further Inkscape page, and only the first is drawn");
    Some(plain::unsupported(fault, "save each page as a file, or cut this one with `elements`"))
}

/// The frame of a drawing that lacks a `viewBox` and a size: all of it, with strokes and filters, and the origin.
fn extent(root: Node<'_, '_>, drawing: &Drawing) -> Option<Rect> {
    let given = [0, 1].map(|axis| placing::side(root, axis, None));
    if root.attribute("viewBox").is_some_and(|text| text.parse::<svgtypes::ViewBox>().is_ok())
        || !given.contains(&None)
    {
        return None;
    }
    let bounds = drawing.bounds()?;
    let edges = |given: Option<f32>, near: f32, far: f32| match given {
        Some(side) => (0.0, side),
        None => ((near + 0.001).floor().min(0.0), (far - 0.001).ceil().max(1.0)),
    };
    let ((left, right), (top, bottom)) =
        (edges(given[0], bounds.left(), bounds.right()), edges(given[1], bounds.top(), bounds.bottom()));
    Rect::from_ltrb(left, top, right, bottom)
}
