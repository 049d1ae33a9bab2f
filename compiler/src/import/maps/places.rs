//! Places on a map, as numbers or as the shapes of an SVG that lies over it.

use std::collections::BTreeMap;
use std::collections::btree_map::Entry;

use resvg::tiny_skia::Transform;
use resvg::usvg::{Group, Node};

use crate::config::FILE_NAME;
use crate::config::maps::Places;
use crate::fault::Fault;
use crate::import::svg::{self, Art};
use crate::job::Context;

pub struct Finder<'c, 'a> {
    cx: &'c Context<'a>,
    size: [u32; 2],
    /// By path, each file that has been read.
    read: BTreeMap<&'a str, Art>,
}

impl<'c, 'a> Finder<'c, 'a> {
    pub fn new(cx: &'c Context<'a>, size: [u32; 2]) -> Self {
        Self { cx, size, read: BTreeMap::new() }
    }

    pub fn find(&mut self, places: &Places) -> Result<Vec<[f32; 2]>, Fault> {
        match places {
            Places::One(point) => Ok(vec![point.0]),
            Places::Many(points) => Ok(points.iter().map(|point| point.0).collect()),
            Places::Shapes(link) => self.shapes(link),
        }
    }

    /// The middle of each shape in a file, or in one element of it.
    fn shapes(&mut self, link: &str) -> Result<Vec<[f32; 2]>, Fault> {
        let (path, id) = link.rsplit_once('#').map_or((link, None), |(path, id)| (path, Some(id)));
        let file = self.cx.link(FILE_NAME, "", path)?;
        let art = match self.read.entry(&file.path) {
            Entry::Occupied(entry) => entry.into_mut(),
            Entry::Vacant(entry) => entry.insert(svg::load(self.cx, file, None)?),
        };
        let fault = |cause: &str| Fault::new(FILE_NAME, format!("`{link}` {cause}"));
        let Art::Vector(drawing) = art else {
            return Err(fault("is a bitmap").help("places are the shapes of an SVG, or [x, y]"));
        };
        let frame = drawing.frame();
        let to_map =
            Transform::from_scale(self.size[0] as f32 / frame.width(), self.size[1] as f32 / frame.height());
        let mut search = Search { id, ids: Vec::new(), found: Vec::new() };
        search.group(drawing.tree().root(), to_map.pre_translate(-frame.x(), -frame.y()), id.is_none());
        if search.found.is_empty() {
            let fault = fault("has no shape")
                .help("give the id of a shape, or of a group of them, that is not hidden");
            return Err(fault.suggest(id.unwrap_or_default(), search.ids));
        }
        Ok(search.found)
    }
}

struct Search<'t> {
    id: Option<&'t str>,
    ids: Vec<&'t str>,
    found: Vec<[f32; 2]>,
}

impl<'t> Search<'t> {
    fn group(&mut self, group: &'t Group, transform: Transform, inside: bool) {
        for node in group.children() {
            self.ids.push(node.id());
            let inside = inside || self.id == Some(node.id());
            if let Node::Group(inner) = node {
                self.group(inner, transform.pre_concat(inner.transform()), inside);
            } else if let Some(area) = node.bounding_box().and_then(|area| area.transform(transform)) {
                let middle = [area.x() + area.width() / 2.0, area.y() + area.height() / 2.0];
                self.found.extend(inside.then_some(middle));
            }
        }
    }
}
