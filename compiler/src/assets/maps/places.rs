//! Places on a map, as numbers or as the shapes of an SVG that lies over it.

use std::collections::BTreeMap;
use std::collections::btree_map::Entry;

use crate::config::maps::Places;
use crate::config::{FILE_NAME, Reading};
use crate::faults::Fault;
use crate::formats;
use crate::formats::svg::{Drawing, Shapes};
use crate::job::Context;
use crate::limits;

pub struct Finder<'c, 'a> {
    cx: &'c Context<'a>,
    size: [u32; 2],
    /// By path, each file that has been read.
    read: BTreeMap<&'a str, Shapes>,
    /// How many places have had no shape.
    misses: usize,
}

impl<'c, 'a> Finder<'c, 'a> {
    pub fn new(cx: &'c Context<'a>, size: [u32; 2]) -> Self {
        Self { cx, size, read: BTreeMap::new(), misses: 0 }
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
        let fault = |cause: &str| Fault::new(FILE_NAME, format!("`{link}` {cause}"));
        let shapes = match self.read.entry(&file.path) {
            Entry::Occupied(entry) => entry.into_mut(),
            Entry::Vacant(entry) => {
                // Only the places of its shapes count, and not how they look.
                let art = formats::picture(self.cx, file, Reading::allowing(true))?;
                let Some(drawing) = art.as_a::<Drawing>() else {
                    return Err(fault("is a bitmap").help("places are the shapes of an SVG, or [x, y]"));
                };
                entry.insert(Shapes::new(drawing, self.size))
            }
        };
        let found = shapes.middles(id);
        if found.is_empty() {
            self.misses += 1;
            let ids = shapes.ids().take_while(|_| self.misses <= limits::SUGGESTIONS);
            let fault = fault("has no shape")
                .help("give the id of a shape, or of a group of them, that is not hidden");
            return Err(fault.suggest(id.unwrap_or_default(), ids));
        }
        Ok(found)
    }
}
