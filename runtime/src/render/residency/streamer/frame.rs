//! Each frame: what must be decoded now, what can wait, and what shows meanwhile.

use std::cmp::Reverse;

use bytemuck::Zeroable;

use super::Streamer;
use crate::Result;
use crate::format::{Image, Sheet};
use crate::render::Stats;
use crate::render::catalog::Catalog;
use crate::render::residency::plan::Need;
use crate::render::residency::source::Slot;
use crate::render::residency::unit::{State, Time};
use crate::render::residency::{Banks, Cache, ImageKey, Placement};

/// How often one frame may lay the pages out afresh, each time planning for less.
const MAX_REPACKS: usize = 8;

/// Whether a frame waits for streamed tiers.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum Patience {
    None,
    UntilSharp,
}

impl Streamer {
    /// Gives each of a frame's `uses` a placement, loading what it has to. `unbind` is called when
    /// banks have been dropped, and must let go of them.
    pub(crate) fn resolve(
        &mut self,
        catalog: &mut Catalog,
        uses: &[u32],
        patience: Patience,
        encoder: Option<&mut wgpu::CommandEncoder>,
        mut unbind: impl FnMut(&Banks),
    ) -> Stats {
        self.cache.start_frame();
        self.restart_progress_if_idle();
        let last_frame = self.last_draw_time();
        self.done += self.loader.collect(&mut self.cache, last_frame);
        self.place_resident(catalog, uses);
        for repacks in 0..=MAX_REPACKS {
            self.plan.choose(&mut self.loose, catalog, &mut self.cache);
            let fits = self.request_loose(catalog, patience);
            if fits || repacks == MAX_REPACKS {
                break;
            }
            // All that the frame does not use has been evicted. Banks that are now empty may make
            // room in another shape or format; failing that, everything has to move.
            if repacks > 0 || !self.cache.banks.remove_empty() {
                if !self.plan.crowded(self.frame, self.cache.banks.page_limit) {
                    break;
                }
                self.cache.repack();
            }
            unbind(&self.cache.banks);
        }
        self.start_prefetching();
        self.loader.finish(&mut self.rushed, &mut self.cache, encoder);
        let mut stats = self.place_the_rest(catalog);
        self.loans.recall(&mut self.cache, self.frame);
        self.loader.spawn(&mut self.background);

        (stats.uploads, stats.upload_bytes) = std::mem::take(&mut self.loader.uploaded);
        stats.gpu_bytes = self.cache.banks.bytes();
        self.frame += 1;
        stats
    }

    /// Places the uses of resident shared sheets, starts on the sheets that are not, and lists the rest.
    fn place_resident(&mut self, catalog: &Catalog, uses: &[u32]) {
        self.placements.clear();
        self.loose.clear();
        self.on_sheets.clear();
        // In a loop of their own these scattered reads overlap, which halves their time.
        let mut origins = std::mem::take(&mut self.origins);
        origins.clear();
        origins.extend(
            uses.iter().map(|&piece| Some(self.cache.ready(catalog.pieces[piece as usize].image)?.origin())),
        );
        for ((&drawn, origin), use_number) in uses.iter().zip(&origins).zip(0..) {
            let (piece, need) = (&catalog.pieces[drawn as usize], Need { use_number, drawn, target: drawn });
            let mut placement = Placement::zeroed();
            if drawn == Catalog::WHITE_PIECE {
                placement = Placement::white(catalog);
            } else if piece.streamed || !self.cache.sources[piece.image.source as usize].whole {
                self.loose.push(need);
            } else if let Some(origin) = *origin {
                placement = Placement::new(catalog, drawn, drawn, origin);
            } else {
                self.on_sheets.push(need);
                if let Err(error) = self.request_sheet_of(piece.image) {
                    self.loader.error.get_or_insert(error);
                }
            }
            self.placements.push(placement);
        }
        self.origins = origins;
    }

    fn request_sheet_of(&mut self, image: ImageKey) -> Result<()> {
        self.request(image, State::Rushed, Time::default());
        let source = &mut self.cache.sources[image.source as usize];
        let sheet = source.blob.get::<Image>(image.id)?.sheet;
        if !std::mem::replace(&mut source.sheets[sheet as usize].loaded, true) {
            for id in source.blob.get::<Sheet>(sheet)?.images {
                self.request(ImageKey { id, ..image }, State::Rushed, Time::default());
            }
        }
        Ok(())
    }

    /// Keeps what the frame's loose uses show, and asks for what they lack. Says whether all found room.
    fn request_loose(&mut self, catalog: &Catalog, patience: Patience) -> bool {
        let time = self.draw_time();
        self.requests.clear();
        for need in &self.loose {
            let mut ask = |piece: u32, can_wait| {
                let piece = &catalog.pieces[piece as usize];
                self.requests.push((can_wait, Reverse(piece.size[1]), piece.image));
            };
            let target = &catalog.pieces[need.target as usize];
            if self.cache.touch(target.image, time).is_some_and(|unit| unit.state == State::Ready) {
                continue;
            }
            let can_wait = target.streamed && patience == Patience::None;
            ask(need.target, can_wait);
            if can_wait && best_resident(&mut self.cache, catalog, need, time).is_none() {
                let smallest = target.tier + u32::from(catalog.tiers[target.tier as usize].coarser);
                let stand_in = catalog.substitute(need.drawn, smallest).unwrap_or(need.target);
                self.cache.touch(catalog.pieces[stand_in as usize].image, time);
                ask(stand_in, false);
            }
        }
        self.requests.sort_unstable();
        self.done += self.loader.cancel(&mut self.cache, time);

        let mut fits = true;
        self.put_off = 0;
        for index in 0..self.requests.len() {
            let (can_wait, _, image) = self.requests[index];
            // Two frames' worth keeps the threads busy, and little is wasted if the screen moves on.
            if !can_wait || self.loader.has_less_than(2) {
                fits &= self.request(image, if can_wait { State::Loading } else { State::Rushed }, time);
            } else {
                self.put_off += u32::from(self.cache.slot(image) == Slot::Absent);
            }
        }
        fits
    }

    fn place_the_rest(&mut self, catalog: &Catalog) -> Stats {
        let (mut stats, time) = (Stats::default(), self.draw_time());
        for need in self.loose.iter().chain(&self.on_sheets) {
            let Some((shown, placement)) = best_resident(&mut self.cache, catalog, need, time) else {
                stats.blank += 1;
                continue;
            };
            self.placements[need.use_number as usize] = placement;
            let target = catalog.pieces[need.target as usize].image;
            stats.waiting += u32::from(shown != need.target && self.cache.slot(target) != Slot::Failed);
            stats.lowered += u32::from(
                need.target != need.drawn
                    || self.cache.ready(target).is_some_and(|unit| unit.place.halvings > 0),
            );
        }
        stats
    }
}

/// The target, or else the nearest finer tier that is resident, or else the nearest coarser.
fn best_resident(cache: &mut Cache, catalog: &Catalog, need: &Need, time: Time) -> Option<(u32, Placement)> {
    let index = catalog.pieces[need.target as usize].tier;
    let tier = catalog.tiers[index as usize];
    let nearest_first =
        (index - u32::from(tier.finer)..=index).rev().chain(index + 1..=index + u32::from(tier.coarser));
    nearest_first.filter_map(|tier| catalog.substitute(need.drawn, tier)).find_map(|piece| {
        let image = catalog.pieces[piece as usize].image;
        let unit = cache.ready(image)?;
        unit.last_used = time;
        Some((piece, Placement::new(catalog, need.drawn, piece, unit.origin())))
    })
}
