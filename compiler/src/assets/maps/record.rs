//! The job that completes a map's record with what only its files can say.

use deckle_runtime::map::{Landmark, Map};
use serde::Serialize;

use super::{collision, places};
use crate::config::maps::Places;
use crate::config::{FILE_NAME, Reading};
use crate::discover::File;
use crate::faults::Fault;
use crate::formats;
use crate::job::Context;
use crate::limits::{LANDMARKS, MAP_SIDE};

/// A layer that counts toward the size of its map.
#[derive(Serialize)]
pub struct Extent<'a> {
    pub path: &'a str,
    pub at: [f32; 2],
    pub scale: f32,
}

/// What a rule says by itself.
#[derive(Serialize)]
pub struct Draft<'a> {
    pub map: Map,
    pub extents: Vec<Extent<'a>>,
    pub collision: Option<&'a str>,
    pub start: Option<&'a Places>,
    pub landmarks: Vec<(Landmark, Places)>,
    pub reading: Reading,
    /// Whether the rule has no fault so far.
    pub sound: bool,
}

impl Draft<'_> {
    /// Adds the map to the blob. `in_rule` moves a fault to the map's rule.
    pub fn finish(&self, cx: &Context<'_>, in_rule: &dyn Fn(Fault) -> Fault) -> Result<(), Fault> {
        let mut map = self.map.clone();
        let report = |fault: Fault| cx.fault(if fault.file == FILE_NAME { in_rule(fault) } else { fault });
        let mut sound = self.sound;
        for Extent { path, at, scale } in &self.extents {
            // The layer's own job says what is wrong with it.
            let size = cx.link(FILE_NAME, "", path).ok().and_then(|file| formats::size(cx, file));
            sound &= size.is_some();
            for (axis, side) in size.into_iter().flatten().enumerate() {
                map.size[axis] = map.size[axis].max((at[axis] + (side * scale).round()).ceil() as u32).max(1);
            }
        }
        if let [width, height] = map.size
            && width.max(height) > MAP_SIDE
        {
            let cause = format!("the map is {width} by {height} pixels, and no side may be over {MAP_SIDE}");
            return Err(in_rule(
                Fault::new(FILE_NAME, cause).help("give its layers a smaller `scale` or `at`"),
            ));
        }
        if let Some(path) = self.collision {
            let trace = |file: &File| {
                collision::trace(cx, &file.path, &*formats::mask(cx, file, self.reading)?, map.size)
            };
            map.collision = cx.link(FILE_NAME, "", path).and_then(trace).map_err(report).ok();
        }
        let mut finder = places::Finder::new(cx, map.size);
        for (landmark, places) in &self.landmarks {
            let places = finder.find(places).map_err(report).unwrap_or_default();
            map.landmarks.extend(places.into_iter().map(|at| Landmark { at, ..landmark.clone() }));
            if map.landmarks.len() > LANDMARKS {
                let fault = Fault::new(FILE_NAME, format!("the map has more than {LANDMARKS} landmarks"));
                return Err(in_rule(fault.help("draw those that lie flat into a layer")));
            }
        }
        map.landmarks.sort_by(|a, b| a.at[1].total_cmp(&b.at[1]));
        let given = self.start.and_then(|places| finder.find(places).map_err(report).ok()?.first().copied());
        if sound {
            map.rows = map.perspective.table();
            map.start = start(&map, given).map_err(report).unwrap_or_default();
        }
        cx.record(&map);
        Ok(())
    }
}

/// The place that the rule gives, or else the open ground that is nearest to the middle.
fn start(map: &Map, given: Option<[f32; 2]>) -> Result<[f32; 2], Fault> {
    let help = collision::READING;
    match given {
        Some(at @ [x, y]) if map.is_blocked(at) => {
            let [width, height] = map.size;
            let cause = format!(
                "`start` is at [{x}, {y}], which is blocked, or off the map of {width} by {height} pixels"
            );
            Err(Fault::new(FILE_NAME, cause).help(help))
        }
        Some(at) => Ok(at),
        None => collision::open_ground(map)
            .ok_or_else(|| Fault::new(FILE_NAME, "the `collision` mask blocks the whole map").help(help)),
    }
}
