//! The scribble effect. A scribbled item is an ordinary one that is pointed at two rows of its effect
//! afterwards, so any kind of draw can be scribbled, and plain ones pay nothing for it.

mod masks;

use std::collections::HashMap;

use self::masks::Sheets;
use super::catalog::Catalog;
use super::list::{Item, List, Row};
use super::{Affine, Backend, Bounds, Draw, MaskAtlas, Scene, SpriteId};
use crate::Result;
use crate::scribble::{Moment, Pace, Phase, Scribble, Source};

/// A scribble of one renderer. Like a [`SpriteId`] it stands for a name, so it stays good when
/// blobs are added, replaced or removed.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct ScribbleId(u32);

/// Longer than any drawing takes.
const LONGEST_MS: u32 = (1 << 24) - 1;

/// What `scribble.wgsl` reads of one schedule: a heading, the sizes of both sheets, and each cell's delay.
struct Schedule {
    rows: Vec<Row>,
    /// The last list that it was copied into, and the row there.
    copy: (u64, u32),
}

struct Loaded {
    pace: Pace,
    cells: [f32; 2],
    cell_size: Option<f32>,
    schedules: Vec<Schedule>,
    /// By [`Source::index`], which of them serves.
    by_source: [usize; Source::COUNT],
}

impl Loaded {
    /// Puts the effect at `moment` on the items of a list from `first` on, but for those that have one.
    /// The grid lies over `size`: that of the sprite of each, or else of an `area` of the target, which
    /// this transform takes to the unit square.
    #[inline(always)]
    fn apply(&mut self, list: &mut List, first: usize, moment: Moment, size: [f32; 2], area: Option<Affine>) {
        let schedule = &mut self.schedules[self.by_source[moment.source.index()]];
        let count = list.items.len().saturating_sub(first);
        let is_copied = schedule.copy.0 == list.serial;
        if count == 0 || !list.admit(2 + 2 * count + if is_copied { 0 } else { schedule.rows.len() }) {
            return list.hide(first);
        }
        if !is_copied {
            schedule.copy = (list.serial, list.push_rows(schedule.rows.iter().copied()));
        }
        let area =
            area.map_or(0, |Affine([a, b, c, d, x, y])| list.push_rows([[a, b, c, d], [x, y, 0.0, 0.0]]));
        let clock = moment.drawing_ms.min(LONGEST_MS) | self.pace.rubs(moment) << 24;
        // With a `cell_size` the last column and row may be cut short.
        let grid =
            self.cell_size.map_or(self.cells, |cell| size.map(|side| side.abs() / cell)).map(f32::to_bits);
        let mut last = None;
        for item in list.items[first..].iter_mut().filter(|item| item.word & Item::SCRIBBLED == 0) {
            let row = item.word & Item::ROW;
            // The items of one mesh have one row.
            if last.replace(row) != Some(row) {
                list.rows.extend([[row, schedule.copy.1, clock, area], [grid[0], grid[1], 0, 0]]);
            }
            item.word = (item.word - row) | Item::SCRIBBLED | (list.rows.len() as u32 - 2);
        }
        list.scribbling = true;
    }
}

#[derive(Default)]
pub(super) struct Scribbles {
    names: HashMap<String, ScribbleId>,
    /// `None` where no blob has the name any longer.
    loaded: Vec<Option<Loaded>>,
    sheets: Sheets,
}

impl Scribbles {
    /// Looks every handle up again, after the blobs have changed.
    pub(super) fn relink(&mut self, catalog: &Catalog, masks: &mut MaskAtlas, max_side: u32) -> Result<()> {
        (self.sheets, masks.pixels) = Default::default();
        self.loaded.fill_with(|| None);
        self.names.iter().try_for_each(|(name, id)| {
            self.loaded[id.0 as usize] = load(catalog, name, &mut self.sheets, masks, max_side)?;
            Ok(())
        })
    }

    #[inline(always)]
    fn get(&self, id: ScribbleId) -> Option<&Loaded> {
        self.loaded.get(id.0 as usize)?.as_ref()
    }

    #[inline(always)]
    fn get_mut(&mut self, id: ScribbleId) -> Option<&mut Loaded> {
        self.loaded.get_mut(id.0 as usize)?.as_mut()
    }
}

/// Reads a scribble from the last blob that has it.
fn load(
    catalog: &Catalog,
    name: &str,
    sheets: &mut Sheets,
    masks: &mut MaskAtlas,
    max_side: u32,
) -> Result<Option<Loaded>> {
    let Some((index, id)) = catalog.locate::<Scribble>(name)? else { return Ok(None) };
    let blob = &catalog.sources[index].blob;
    let scribble: Scribble = blob.get(id)?;
    let (pace, [strokes, erase]) = (scribble.pace()?, scribble.masks(blob)?);
    let [columns, rows] = scribble.cells.map(u32::from);
    let mut heading =
        vec![[columns | rows << 16, scribble.step_ms.into(), strokes.side.into(), erase.side.into()]];
    for sheet in [strokes, erase] {
        heading.extend(sheets.add(&sheet, masks, max_side)?);
    }
    let (mut schedules, mut by_source) = (Vec::new(), [0; Source::COUNT]);
    for source in Source::all() {
        let same = source.among(scribble.doors);
        by_source[source.index()] = if same == source { schedules.len() } else { by_source[same.index()] };
        if same == source {
            let delays = scribble.delays(source)?.into_iter().map(|delay| [delay.into(), 0, 0, 0]);
            schedules.push(Schedule { rows: heading.iter().copied().chain(delays).collect(), copy: (0, 0) });
        }
    }
    let (cells, cell_size) = (scribble.cells.map(f32::from), scribble.cell_size);
    Ok(Some(Loaded { pace, cells, cell_size, schedules, by_source }))
}

impl List {
    /// Takes the area from the items from `first` on. They show nothing, but have their art loaded in good time.
    fn hide(&mut self, first: usize) {
        self.items.iter_mut().skip(first).for_each(|item| item.shape = [0; 6]);
    }
}

impl<B: Backend> Scene<B> {
    /// The handle of the scribble with this name; a room's has the name of its sprite. It allocates
    /// only the first time.
    pub fn scribble(&mut self, name: impl crate::NameOf<Scribble<'static>>) -> Result<ScribbleId> {
        let name = name.text();
        let (scribbles, max_side) = (&mut self.scribbles, self.residency.pages.limits.max_side);
        if !scribbles.names.contains_key(name)
            && let Some(loaded) = load(&self.catalog, name, &mut scribbles.sheets, &mut self.masks, max_side)?
        {
            scribbles.names.insert(name.into(), ScribbleId(scribbles.loaded.len() as u32));
            scribbles.loaded.push(Some(loaded));
        }
        let found = scribbles.names.get(name).copied().filter(|&id| scribbles.get(id).is_some());
        found.ok_or_else(|| self.not_found::<Scribble>(name))
    }

    /// A scribble's timing, which says when an effect ends; `None` if no blob has its name any longer.
    pub fn pace(&self, scribble: ScribbleId) -> Option<&Pace> {
        self.scribbles.get(scribble).map(|loaded| &loaded.pace)
    }

    /// As [`draw`](Self::draw), but shows as much of the sprite as has been drawn at `moment`. The
    /// grid lies over the untrimmed sprite, and is scaled, turned and flipped with it.
    #[inline(always)]
    pub fn draw_scribbled(&mut self, sprite: SpriteId, draw: Draw, scribble: ScribbleId, moment: Moment) {
        let (Some(loaded), Some(entry)) = (self.scribbles.get(scribble), self.catalog.entry(sprite)) else {
            self.list.missing += 1;
            return;
        };
        let (phase, size, first) = (loaded.pace.phase(moment), entry.size, self.list.items.len());
        match phase {
            Phase::Blank => return,
            Phase::Partial if draw.size.is_some() => {
                return self.draw_stretched(sprite, &{ draw }, scribble, moment);
            }
            _ => self.draw(sprite, draw),
        }
        if let Some(loaded) = self.scribbles.get_mut(scribble).filter(|_| phase == Phase::Partial) {
            loaded.apply(&mut self.list, first, moment, size, None);
        }
    }

    /// Scribbles all that `draws` draws, as one picture: a pose, a card with its numbers, or a tile with
    /// its borders. The grid lies over `area`, which `matrix` takes to positions. What reaches beyond
    /// the area is drawn with the nearest cell.
    pub fn scribbled<R>(
        &mut self,
        scribble: ScribbleId,
        moment: Moment,
        area: Bounds,
        matrix: Affine,
        draws: impl FnOnce(&mut Self) -> R,
    ) -> R {
        let (first, to_target) = (self.list.items.len(), (self.list.transform * matrix).onto(area));
        let result = draws(self);
        let (list, loaded) = (&mut self.list, self.scribbles.get_mut(scribble));
        list.missing += u32::from(loaded.is_none());
        match loaded.map(|loaded| (loaded.pace.phase(moment), loaded)).zip(to_target.inverse()) {
            Some(((Phase::Whole, _), _)) => {}
            Some(((Phase::Partial, loaded), to_area)) => {
                loaded.apply(list, first, moment, area.size(), Some(to_area))
            }
            _ => list.hide(first),
        }
        result
    }

    /// The grid lies over the size that is drawn, so that a nine-slice sprite's cells are even.
    #[inline(never)]
    fn draw_stretched(&mut self, sprite: SpriteId, draw: &Draw, scribble: ScribbleId, moment: Moment) {
        let Some((size, info)) = draw.size.zip(self.info(sprite)) else { return };
        let pivot = draw.pivot.unwrap_or(info.pivot);
        let scale = [0, 1].map(|i| if draw.flip[i] { -draw.scale[i] } else { draw.scale[i] });
        let matrix = Affine::translate(draw.position) * Affine::rotate(draw.rotation) * Affine::scale(scale);
        let area = Bounds::new([0, 1].map(|i| -pivot[i] * size[i]), size);
        self.scribbled(scribble, moment, area, matrix, |renderer| renderer.draw(sprite, *draw));
    }
}
