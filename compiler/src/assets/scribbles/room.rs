//! Rooms: from each doorway, drawing takes the shortest way along the floor, and so goes round bends.

use std::cmp::Reverse;
use std::collections::{BTreeMap, BTreeSet, BinaryHeap};

use deckle_runtime::scribble::{Side, Sides};
use deckle_runtime::stored::MAX_CELLS;

use super::{Style, sheet};
use crate::assets::{Plan, named_picture};
use crate::config::scribbles::ScribbleRule;
use crate::config::{Rule, SpriteSettings};
use crate::discover::File;
use crate::faults::Fault;
use crate::formats::{self, Format};
use crate::job::bake;
use crate::job::{Content, Context, Job};
use crate::picture::Picture;

/// About how many samples of the floor lie along a room's longer side, so that a thin wall counts.
const SAMPLES: usize = 120;

/// The lengths of a step to the next sample, and of one to the next but diagonally.
const STRAIGHT: u32 = 12;
const DIAGONAL: u32 = 17;

pub fn plan<'a>(content: &'a Content, rule: &'a Rule<ScribbleRule>, style: Style<'a>, plan: &mut Plan<'a>) {
    let Content { folder, config, .. } = content;
    let (mut found, mut shapes) = (BTreeMap::new(), BTreeSet::new());
    for rooms in &rule.rooms {
        let files = formats::pictures(rooms.files.files(folder));
        if config.check_files(rule, &rooms.files, folder, &mut plan.faults) && files.is_empty() {
            let fault = config.fault(rule, "the `files` of a room match no picture");
            plan.faults.push(fault.help("name SVG files or bitmaps"));
        }
        let shape = rooms.shape.as_ref().map(|path| named_picture(content, rule, path));
        let shape = shape.and_then(|shape| shape.map_err(|fault| plan.faults.push(fault)).ok());
        shapes.extend(shape.map(|shape| &shape.path));
        // Later ones win, key by key.
        for file in files {
            let (_, own_doors, own_shape) = found.entry(&file.path).or_insert((file, None, None));
            (*own_doors, *own_shape) = (rooms.doors.as_ref().or(*own_doors), shape.or(*own_shape));
        }
    }
    for (file, doors, shape) in found.into_values().filter(|(file, ..)| !shapes.contains(&file.path)) {
        let mut settings = config.settings(file);
        settings.allow_unsupported |= rule.allow_unsupported;
        let cut = match Format::Svg.has(file) {
            true => settings.elements.map(|_| "into `elements`"),
            false => settings.cell.map(|_| "by a `grid`"),
        };
        if let Some(cut) = cut.filter(|_| !settings.ignore) {
            let fault = file.fault(format!("is a room, so it cannot be cut {cut}"));
            plan.faults.push(fault.help("give each room a file of its own"));
        } else if !settings.ignore {
            let room = Room {
                file,
                shape,
                doors: doors.map(|doors| doors.iter().copied().collect()),
                settings,
                style,
            };
            let shape = room.shape.map(|shape| &shape.path);
            let recipe = (style, shape, room.doors, room.settings.asked_for, room.settings.clone());
            plan.jobs.push(Job::new(file.name(), &file.path, &recipe, move |cx| room.compile(cx)));
        }
    }
}

struct Room<'a> {
    file: &'a File,
    /// The picture whose alpha is the floor, if that is not `file`.
    shape: Option<&'a File>,
    /// `None` finds them from the floor.
    doors: Option<Sides>,
    settings: SpriteSettings<'a>,
    style: Style<'a>,
}

impl Room<'_> {
    fn compile(&self, cx: &Context<'_>) -> Result<(), Fault> {
        let (name, mut style) = (self.file.name(), self.style);
        let art = formats::picture(cx, self.file, self.settings.reading())?;
        // Having been read here, it becomes a plain sprite only if a rule asks for it.
        if !self.settings.asked_for {
            cx.sprite(name, &*art, &self.settings)?;
        }
        let (size, _) = bake::sizes(art.size(), &self.settings).map_err(|cause| self.file.fault(cause))?;
        let cut = |cell_size: f32| size.map(|side| (side as f32 / cell_size).min(MAX_CELLS.into()));
        let grid = style.cell_size.map_or(style.cells.map(f32::from), cut);
        let shape = self.shape.map(|shape| formats::mask(cx, shape, style.reading)).transpose()?;
        let floor = Floor::new(shape.as_deref().unwrap_or(&*art), grid)?;
        style.cells = floor.cells().map(|cells| cells as u16);
        let doors = self.doors.unwrap_or(Side::ALL.into_iter().filter(|&side| floor.meets(side)).collect());

        let file = self.shape.unwrap_or(self.file);
        let help = "the floor is where the picture, or its `shape`, is at least half opaque; \
                    run it out to that edge, or correct `doors`";
        if doors == Sides::NONE {
            return Err(file.fault(format!("the room `{name}` has no doorway")).help(help));
        }
        for side in doors.iter().filter(|&side| !floor.meets(side)) {
            let (door, edge) = (side.origin().name(), ["top", "right", "bottom", "left"][side as usize]);
            let cause = format!(
                "the doorway `{door}` of `{name}` leads nowhere: the room's floor does not reach its {edge} edge"
            );
            cx.fault(file.fault(cause).help(help));
        }
        let schedule = |side| style.rhythm.following(floor.distances(side), 16 + side as u32);
        style.record(cx, name, doors, doors.iter().filter(|&side| floor.meets(side)).map(schedule))
    }
}

/// Where one can walk in a room, at a few samples to each cell.
struct Floor {
    /// In samples.
    size: [usize; 2],
    /// Samples along the side of a cell.
    fineness: usize,
    open: Vec<bool>,
}

impl Floor {
    /// The largest unbroken part of where `picture` is opaque. The last cells of `grid` may be cut short.
    fn new(picture: &dyn Picture, grid: [f32; 2]) -> Result<Self, Fault> {
        let fineness = SAMPLES.div_ceil(grid[0].max(grid[1]).ceil() as usize);
        let size = grid.map(|cells| (cells * fineness as f32).ceil() as usize);
        let open = sheet::alpha(picture, size)?.into_iter().map(|alpha| alpha >= 128).collect();
        let (mut floor, mut largest) = (Self { size, fineness, open }, Vec::new());
        for first in 0..floor.open.len() {
            let mut part = Vec::from_iter(std::mem::take(&mut floor.open[first]).then_some(first));
            let mut visited = 0;
            while let Some(&at) = part.get(visited) {
                visited += 1;
                part.extend(
                    around(size, at)
                        .map(|(next, _)| next)
                        .filter(|&next| std::mem::take(&mut floor.open[next])),
                );
            }
            largest = std::cmp::max_by_key(part, largest, Vec::len);
        }
        largest.into_iter().for_each(|at| floor.open[at] = true);
        Ok(floor)
    }

    fn cells(&self) -> [usize; 2] {
        self.size.map(|side| side.div_ceil(self.fineness))
    }

    /// The samples of the floor that lie on the edge at `side`.
    fn doorway(&self, side: Side) -> impl Iterator<Item = usize> {
        let [width, height] = self.size;
        let (first, stride, count) = match side {
            Side::North => (0, 1, width),
            Side::East => (width - 1, width, height),
            Side::South => (width * (height - 1), 1, width),
            Side::West => (0, width, height),
        };
        (first..).step_by(stride).take(count).filter(|&at| self.open[at])
    }

    fn meets(&self, side: Side) -> bool {
        self.doorway(side).next().is_some()
    }

    /// How far each cell is from the doorway at `side`, in lengths of the room. What lies off the
    /// floor follows the floor that is nearest to it, so the way never cuts through a wall.
    fn distances(&self, side: Side) -> Vec<f32> {
        // For each sample, the way from the floor to it, and then the way along the floor to there.
        let mut ways = vec![(u32::MAX, 0); self.open.len()];
        let mut queue: BinaryHeap<_> = self.doorway(side).map(|at| Reverse(((0, 0), at))).collect();
        while let Some(Reverse((way @ (off, along), at))) = queue.pop() {
            if way >= ways[at] {
                continue;
            }
            ways[at] = way;
            for (next, length) in around(self.size, at) {
                let way =
                    if self.open[next] && off == 0 { (0, along + length) } else { (off + length, along) };
                queue.extend((way < ways[next]).then_some(Reverse((way, next))));
            }
        }

        let [columns, rows] = self.cells();
        let mut cells = vec![(u32::MAX, 0); columns * rows];
        for (at, way) in ways.into_iter().enumerate() {
            let cell =
                &mut cells[at / self.size[0] / self.fineness * columns + at % self.size[0] / self.fineness];
            *cell = way.min(*cell);
        }
        let length = (columns.max(rows).max(2) - 1) * self.fineness * STRAIGHT as usize;
        cells.into_iter().map(|(off, along)| (off + along) as f32 / length as f32).collect()
    }
}

/// The samples next to `at` in a grid of `size`, each with the length of the step to it.
fn around([width, height]: [usize; 2], at: usize) -> impl Iterator<Item = (usize, u32)> {
    [0, 1, 2, 3, 5, 6, 7, 8].into_iter().filter_map(move |place: usize| {
        let x = (at % width + place % 3).checked_sub(1).filter(|&x| x < width)?;
        let y = (at / width + place / 3).checked_sub(1).filter(|&y| y < height)?;
        Some((y * width + x, if place % 2 == 1 { STRAIGHT } else { DIAGONAL }))
    })
}
