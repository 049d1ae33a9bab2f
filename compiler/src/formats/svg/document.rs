//! An SVG file as XML: unzipped, decoded and parsed, with its ids and style sheets.

use std::io::Read;
use std::sync::OnceLock;

use encoding_rs::{Encoding, UTF_8};
use roxmltree::{Node, NodeId, ParsingOptions};
use rustc_hash::FxHashMap;

use super::css::{self, Styles};
use super::markup;
use super::plain::placing;
use crate::discover::{File, is_remote, text_in};
use crate::faults::Fault;
use crate::job::Context;
use crate::limits::{
    self, CSS_CANDIDATES, CSS_IMPORTS, SELECTOR_LEN, SVG_ATTRIBUTES, SVG_DEPTH, SVG_ELEMENTS, SVG_ENTITIES,
    SVG_LEN,
};

/// The text of an SVG or SVGZ file, in the encoding that it declares.
pub fn decode(file: &File, mut bytes: Vec<u8>) -> Result<String, Fault> {
    if bytes.starts_with(&[0x1f, 0x8b]) {
        // A file ends with its unzipped length, which saves the copies of a growing buffer.
        let claimed = bytes.last_chunk().map_or(0, |len| u32::from_le_bytes(*len)) as usize;
        let zipped = std::mem::replace(&mut bytes, Vec::with_capacity(claimed.min(SVG_LEN) + 1));
        let unzipped =
            flate2::read::GzDecoder::new(&zipped[..]).take(SVG_LEN as u64 + 1).read_to_end(&mut bytes);
        unzipped
            .map_err(|cause| file.fault(format!("cannot be unzipped: {cause}")).help("export it again"))?;
    }
    if bytes.len() > SVG_LEN {
        return Err(too_long(&file.path));
    }
    let declaration = bytes.strip_prefix(b"<?xml").and_then(|rest| rest.split(|&byte| byte == b'>').next());
    let mut words = declaration.unwrap_or_default().split(|byte| b"\"'".contains(byte));
    let label = words.find(|word| word.trim_ascii().starts_with(b"encoding")).and_then(|_| words.next());
    let declared = label.and_then(Encoding::for_label).map_or(UTF_8, Encoding::output_encoding);
    Ok(text_in(declared, &file.path, &bytes)?.into_owned())
}

fn too_long(path: &str) -> Fault {
    Fault::new(path, limits::too_long(SVG_LEN) + " of XML").help("split it, or link to its bitmaps")
}

/// Holds text to the limits past which parsing it is what takes long.
pub fn check(path: &str, text: &str) -> Result<(), Fault> {
    // The parser searches attributes and entities one by one.
    let is_crowded = |tag: &str| {
        tag.len() > 4 * SVG_ATTRIBUTES
            && tag.matches("=\"").chain(tag.matches("='")).nth(SVG_ATTRIBUTES).is_some()
    };
    let declarations =
        memchr::memmem::find_iter(text.as_bytes(), "<!ENTITY").take(SVG_ENTITIES + 1).map(|at| &text[at..]);
    let values = declarations.filter_map(|rest| rest.split(rest.matches(['"', '\'']).next()?).nth(1));
    let (mut start, mut tags) = (0, 0);
    let mut ends = memchr::memchr_iter(b'<', text.as_bytes()).inspect(|_| tags += 1).chain([text.len()]);
    let entities: Vec<_> = values.collect();
    if entities.len() > SVG_ENTITIES
        || ends.any(|end| is_crowded(&text[std::mem::replace(&mut start, end)..end]))
    {
        let cause = format!(
            "has more than {SVG_ENTITIES} entities, or an element with more than {SVG_ATTRIBUTES} attributes"
        );
        return Err(Fault::new(path, cause).help("export it as plain SVG"));
    }
    // An element has two tags, and comments have some.
    if tags > 4 * SVG_ELEMENTS {
        let fault = Fault::new(path, format!("has more than {SVG_ELEMENTS} elements"));
        return Err(fault.help("simplify it, or export it as a bitmap"));
    }
    // The parser lets one entity lead to 255 others.
    let longest = entities.iter().map(|entity| entity.len()).max().unwrap_or(0);
    let longest = longest * if entities.iter().any(|entity| entity.contains('&')) { 256 } else { 1 };
    match longest > 0 && text.matches('&').count().saturating_mul(longest) > SVG_LEN {
        true => Err(too_long(path)),
        false => Ok(()),
    }
}

/// Parses XML, with the entities that Illustrator declares.
pub fn xml(text: &str) -> Result<roxmltree::Document<'_>, roxmltree::Error> {
    roxmltree::Document::parse_with_options(
        text,
        ParsingOptions { allow_dtd: true, nodes_limit: 8 * SVG_ELEMENTS as u32, ..ParsingOptions::default() },
    )
}

pub struct Document<'t> {
    pub path: &'t str,
    pub xml: roxmltree::Document<'t>,
    /// All of its style sheets, with those that they import.
    pub css: String,
    pub styles: Styles,
    /// Whether its lines are those of the file.
    pub has_places: bool,
    /// Whether it has an element that animates another.
    pub has_animations: bool,
    ids: OnceLock<FxHashMap<String, NodeId>>,
    has_blends: OnceLock<bool>,
    /// Where each line but the last ends.
    line_ends: OnceLock<Vec<usize>>,
}

impl<'t> Document<'t> {
    pub fn parse(cx: &Context<'_>, path: &'t str, text: &'t str) -> Result<Self, Fault> {
        check(path, text)?;
        let xml = xml(text).map_err(|error| malformed(path, text, &error))?;
        let mut document = Self {
            path,
            xml,
            css: String::new(),
            styles: Styles::default(),
            has_places: true,
            has_animations: false,
            ids: OnceLock::new(),
            has_blends: OnceLock::new(),
            line_ends: OnceLock::new(),
        };
        let root = document.xml.root_element();
        if markup::tag(root) != "svg" {
            let cause = format!("is not SVG: it starts with `<{}>`", root.tag_name().name());
            let help = format!("an SVG file is one `<svg xmlns=\"{}\">` element", markup::NAMESPACE);
            return Err(document.fault(root, cause).help(help));
        }
        let (mut css, mut imports, mut open, mut title) = (String::new(), 0, Vec::new(), None);
        let mut has_animations = false;
        for node in document.xml.descendants() {
            while open.pop_if(|outer| Some(*outer) != node.parent()).is_some() {}
            open.push(node);
            if open.len() > SVG_DEPTH + 1 && node.is_element() {
                return Err(document.too_deep(node));
            }
            let mut import = |css: &mut String, link: &str, media: &str| {
                document.import(cx, css, &[path], (link, media), &mut imports)
            };
            let name = node.tag_name().name();
            has_animations |= markup::is_animation(name);
            if let Some(value) = node.pi().filter(|pi| pi.target == "xml-stylesheet").and_then(|pi| pi.value)
            {
                let word = |name: &str| value.split_once(name)?.1.split(['"', '\'']).nth(1);
                let is_css =
                    word("type").is_none_or(|kind| kind == "text/css") && word("alternate") != Some("yes");
                word("href")
                    .filter(|_| is_css)
                    .map_or(Ok(()), |link| import(&mut css, link, word("media").unwrap_or_default()))?;
            } else if name == "link" && node.attribute("rel") == Some("stylesheet") {
                let [link, media] = ["href", "media"].map(|name| node.attribute(name).unwrap_or_default());
                import(&mut css, link, media)?;
            } else if name == "style"
                // Sheets with another title than the first are alternatives to it.
                && node.attribute("title").is_none_or(|own| own.is_empty() || *title.get_or_insert(own) == own)
                && node
                    .attribute("type")
                    .is_none_or(|kind| kind.is_empty() || kind.eq_ignore_ascii_case("text/css"))
            {
                let sheet: String =
                    node.children().filter(Node::is_text).filter_map(|text| text.text()).collect();
                css::gather(&mut css, (&sheet, node.attribute("media").unwrap_or_default()), &mut import)?;
            }
        }
        document.has_animations = has_animations;
        if !css.is_empty() {
            (document.styles, document.css) = (Styles::new(&css, placing::viewport(root, None, None).0), css);
        }
        let cause = if document.styles.has_long_selector {
            format!("has a CSS selector of more than {SELECTOR_LEN} bytes, with those of the rules round it")
        } else if document.styles.most_candidates() > CSS_CANDIDATES {
            format!("has more than {CSS_CANDIDATES} CSS rules that could apply to one element")
        } else {
            return Ok(document);
        };
        Err(Fault::new(path, cause).help("select by class or id, or export it with style attributes"))
    }

    /// Appends to `css` the sheet that the last file of `chain` links to.
    fn import(
        &self,
        cx: &Context<'_>,
        css: &mut String,
        chain: &[&str],
        (link, media): (&str, &str),
        imports: &mut usize,
    ) -> Result<(), Fault> {
        // A sheet of web fonts changes no colour or shape, and a family that is absent is reported.
        if is_remote(link) && ["font", "typekit"].iter().any(|word| link.contains(word))
            || link.starts_with('#')
        {
            return Ok(());
        }
        let sheet = linked(cx, chain[chain.len() - 1], link)?;
        *imports += 1;
        if *imports > CSS_IMPORTS {
            return Err(Fault::new(self.path, format!("imports more than {CSS_IMPORTS} style sheets"))
                .help("merge them"));
        }
        if chain.contains(&sheet.path.as_str()) {
            return Ok(());
        }
        let (text, chain) = (decode(sheet, cx.read(sheet)?)?, [chain, &[&sheet.path]].concat());
        css::gather(css, (&text, media), &mut |css, link, media| {
            self.import(cx, css, &chain, (link, media), imports)
        })
    }

    /// The file that a link in it names.
    pub fn link<'c>(&self, cx: &Context<'c>, link: &str) -> Result<&'c File, Fault> {
        linked(cx, self.path, link)
    }

    /// Whether it blends layers as Inkscape did before 1.0, with filters.
    pub fn has_blends(&self) -> bool {
        *self
            .has_blends
            .get_or_init(|| self.xml.descendants().any(|node| super::filters::blend(node).is_some()))
    }

    /// The first element with this id.
    pub fn by_id(&self, id: &str) -> Option<Node<'_, 't>> {
        self.xml.get_node(*self.ids().get(id)?)
    }

    /// The element that a link of the form `#id` names.
    pub fn by_link(&self, link: &str) -> Option<Node<'_, 't>> {
        self.by_id(link.strip_prefix('#')?)
    }

    pub fn ids(&self) -> &FxHashMap<String, NodeId> {
        self.ids.get_or_init(|| {
            let named = |node: Node<'_, '_>| Some((node.attribute("id")?.to_owned(), node.id()));
            self.xml.descendants().rev().filter_map(named).collect()
        })
    }

    /// Where `node` starts, for a message.
    pub fn place(&self, node: Node<'_, '_>) -> String {
        let (text, at) = (self.xml.input_text(), node.range().start);
        let ends = self.line_ends.get_or_init(|| text.match_indices('\n').map(|(end, _)| end).collect());
        let above = ends.partition_point(|&end| end < at);
        let start = above.checked_sub(1).map_or(0, |last| ends[last] + 1);
        place(roxmltree::TextPos::new(above as u32 + 1, text[start..at].chars().count() as u32 + 1))
    }

    /// Gives a fault the place of `node`.
    pub fn at(&self, node: Node<'_, '_>, fault: Fault) -> Fault {
        if self.has_places { fault.at(self.place(node)) } else { fault }
    }

    pub fn fault(&self, node: Node<'_, '_>, cause: impl std::fmt::Display) -> Fault {
        self.at(node, Fault::new(self.path, cause))
    }

    pub fn too_deep(&self, node: Node<'_, '_>) -> Fault {
        let cause =
            format!("is nested more than {SVG_DEPTH} levels deep, counting references and linked files");
        self.fault(node, cause).help("ungroup some of it")
    }
}

fn linked<'c>(cx: &Context<'c>, from: &str, link: &str) -> Result<&'c File, Fault> {
    cx.link(from, from.rsplit_once('/').map_or("", |(folder, _)| folder), link)
}

fn place(position: roxmltree::TextPos) -> String {
    format!("line {}, column {}", position.row, position.col)
}

fn malformed(path: &str, text: &str, error: &roxmltree::Error) -> Fault {
    use roxmltree::Error::{NoRootNode, UnclosedRootNode, UnexpectedEndOfStream};
    let cause = error.to_string().replace(&format!(" at {}", error.pos()), "");
    let fault = Fault::new(path, format!("is not well-formed XML: {cause}"));
    match error {
        NoRootNode | UnclosedRootNode | UnexpectedEndOfStream => fault
            .at(format!("line {}", text.lines().count().max(1)))
            .help("it ends too early; export it again"),
        _ => fault.at(place(error.pos())).help("correct it there, or export it again"),
    }
}
