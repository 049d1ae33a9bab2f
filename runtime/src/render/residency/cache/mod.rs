//! Which image lies where, and which leaves when room is needed.

mod blobs;

use std::cmp::Reverse;
use std::collections::VecDeque;

use super::banks::{Banks, Demand, Place, halved};
use super::source::{ImageKey, Slot, Source};
use super::unit::{State, Ticket, Time, Unit, uploaded};
use crate::format::{Encoding, Image, SheetFormat};
use crate::{Error, Result};

pub(crate) struct Cache {
    pub sources: Vec<Source>,
    pub(super) banks: Banks,
    pub(super) units: Vec<Unit>,
    vacant: Vec<u32>,
    /// Images to prefetch.
    pub(super) queue: VecDeque<ImageKey>,
    /// Loose units, most recently used first; listed when a frame first needs room.
    victims: Vec<(Time, u32)>,
    victims_listed: bool,
    /// By format.
    pub(super) demand: [Demand; 2],
    /// The bytes of pages that were given up in order to be laid out afresh.
    regrow: u64,
    /// How many times the images that can be are halved.
    halvings: u8,
    budget: u64,
    next_id: u32,
}

impl Cache {
    pub(crate) fn new(device: &wgpu::Device, budget: u64) -> Self {
        let mut banks = Banks::new(device);
        banks.page_limit = budget;
        Self {
            sources: Vec::new(),
            banks,
            units: Vec::new(),
            vacant: Vec::new(),
            queue: VecDeque::new(),
            victims: Vec::new(),
            victims_listed: false,
            demand: Default::default(),
            regrow: 0,
            halvings: 0,
            budget,
            next_id: 0,
        }
    }

    pub(crate) fn release(&mut self, images: impl Iterator<Item = ImageKey>) {
        for image in images {
            match self.slot(image) {
                Slot::Held(unit) if self.units[unit as usize].loose => self.evict(unit),
                Slot::Queued => self.set_slot(image, Slot::Absent),
                _ => {}
            }
        }
        self.banks.remove_empty();
    }

    pub(crate) fn clear_queue(&mut self) {
        self.unqueue(|_| true);
    }

    /// Gives up all pages, so that the frame's images are laid out afresh in as few banks as can be.
    pub(super) fn repack(&mut self) {
        self.regrow = self.banks.page_limit.min(self.banks.page_bytes() * 2);
        self.evict_where(|unit| unit.loose);
    }

    /// Has the images that can be halved load again at another size.
    pub(super) fn set_halvings(&mut self, halvings: u8) {
        if std::mem::replace(&mut self.halvings, halvings) != halvings {
            for index in 0..self.units.len() {
                if self.units[index].halvable && self.units[index].state != State::Vacant {
                    self.evict(index as u32);
                }
            }
        }
    }

    pub(super) fn start_frame(&mut self) {
        self.victims_listed = false;
    }

    /// The built-in white pixel is no image, and counts as failed.
    #[inline]
    pub(super) fn slot(&self, image: ImageKey) -> Slot {
        self.sources.get(image.source as usize).map_or(Slot::Failed, |source| source.slot(image.id))
    }

    pub(super) fn set_slot(&mut self, image: ImageKey, slot: Slot) {
        self.sources[image.source as usize].set_slot(image.id, slot);
    }

    /// The unit of an image, if it has one, marked as used at `time`.
    #[inline]
    pub(super) fn touch(&mut self, image: ImageKey, time: Time) -> Option<&mut Unit> {
        let Slot::Held(unit) = self.slot(image) else { return None };
        let unit = &mut self.units[unit as usize];
        unit.last_used = unit.last_used.max(time);
        Some(unit)
    }

    pub(super) fn ticket(&self, unit: u32) -> Ticket {
        let Unit { serial, place, .. } = self.units[unit as usize];
        Ticket { unit, serial, halvings: place.halvings }
    }

    pub(super) fn redeem(&mut self, ticket: Ticket) -> Option<&mut Unit> {
        Some(&mut self.units[ticket.unit as usize]).filter(|unit| unit.serial == ticket.serial)
    }

    /// Whether an image that is loading was prefetched, or drawn since `time`. If not, it is evicted.
    pub(super) fn still_wants(&mut self, ticket: Ticket, time: Time) -> bool {
        let Some(unit) = self.redeem(ticket).filter(|unit| unit.state == State::Loading) else {
            return false;
        };
        let wanted = !unit.last_used.drawn || unit.last_used >= time;
        if !wanted {
            self.evict(ticket.unit);
        }
        wanted
    }

    /// The unit that holds an image's pixels, if one does.
    #[inline]
    pub(super) fn ready(&mut self, image: ImageKey) -> Option<&mut Unit> {
        let Slot::Held(unit) = self.slot(image) else { return None };
        Some(&mut self.units[unit as usize]).filter(|unit| unit.state == State::Ready)
    }

    /// Finds room for an image that has none, evicting only what was last used before `time`.
    pub(super) fn reserve(
        &mut self,
        key: ImageKey,
        image: &Image,
        state: State,
        time: Time,
    ) -> Result<Option<u32>> {
        let source = &self.sources[key.source as usize];
        let loose = !source.whole || image.sheet >= source.shared_count;
        let halvable = loose && image.sheet < source.shared_count;
        let (format, halvings) =
            self.banks.shrunk(image.encoding == Encoding::Bc7, if halvable { self.halvings } else { 0 });
        let area = if halvings > 0 { image.rect } else { uploaded(image) };
        let place = match loose {
            true => self
                .place_loose(format, halved(area.size(), halvings), time)
                .map(|place| Place { halvings, ..place }),
            false => self.place_on_sheet(key, image, format)?,
        };
        let Some(place) = place else { return Ok(None) };
        let inset = [image.rect.x - area.x, image.rect.y - area.y].map(|n| n as u8);
        let unit = Unit { image: key, state, place, inset, loose, halvable, serial: 0, last_used: time };
        let index = self.vacant.pop().unwrap_or(self.units.len() as u32);
        match self.units.get_mut(index as usize) {
            Some(old) => *old = Unit { serial: old.serial, ..unit },
            None => self.units.push(unit),
        }
        self.set_slot(key, Slot::Held(index));
        Ok(Some(index))
    }

    pub(super) fn evict(&mut self, index: u32) {
        let unit = &mut self.units[index as usize];
        (unit.state, unit.serial) = (State::Vacant, unit.serial.wrapping_add(1));
        let Unit { image, place, .. } = *unit;
        self.banks.free(place);
        self.set_slot(image, Slot::Absent);
        self.vacant.push(index);
    }

    fn evict_where(&mut self, leaves: impl Fn(&Unit) -> bool) {
        for index in 0..self.units.len() {
            if self.units[index].state != State::Vacant && leaves(&self.units[index]) {
                self.evict(index as u32);
            }
        }
        self.banks.remove_empty();
    }

    fn unqueue(&mut self, leaves: impl Fn(&ImageKey) -> bool) {
        self.queue.retain(|image| {
            let source = &mut self.sources[image.source as usize];
            if leaves(image) && source.slot(image.id) == Slot::Queued {
                source.set_slot(image.id, Slot::Absent);
            }
            !leaves(image)
        });
    }

    fn place_on_sheet(&mut self, key: ImageKey, image: &Image, format: SheetFormat) -> Result<Option<Place>> {
        let source = &mut self.sources[key.source as usize];
        let (sheet, area) = (source.sheets[image.sheet as usize], uploaded(image));
        let set = &mut source.sets[sheet.format as usize];
        if !area.fits(set.size) || (sheet.format == SheetFormat::Bc7) != (image.encoding == Encoding::Bc7) {
            return Err(Error::damaged(format!("image {} does not fit its sheet", key.id)));
        }
        set.bank = set.bank.or_else(|| self.banks.add_sheets(format, set.size, set.layers));
        Ok(set.bank.map(|bank| Place {
            bank,
            layer: sheet.layer as u16,
            at: [area.x as u16, area.y as u16],
            halvings: 0,
        }))
    }

    fn place_loose(&mut self, format: SheetFormat, size: [u32; 2], time: Time) -> Option<Place> {
        if let Some(place) = self.banks.place(format, size) {
            return Some(place);
        }
        if self.banks.grow(format, size, self.demand, self.regrow) {
            self.regrow = 0;
            return self.banks.place(format, size);
        }
        if !std::mem::replace(&mut self.victims_listed, true) {
            let loose =
                self.units.iter().zip(0..).filter(|(unit, _)| unit.loose && unit.state != State::Vacant);
            self.victims.clear();
            self.victims.extend(loose.map(|(unit, index)| (unit.last_used, index)));
            self.victims.sort_unstable_by_key(|&victim| Reverse(victim));
        }
        // Those of the other format are of no help here, and stay listed.
        for at in (0..self.victims.len()).rev() {
            let (listed, index) = self.victims[at];
            let unit = self.units[index as usize];
            if listed >= time {
                break;
            }
            let stale = unit.state == State::Vacant || unit.last_used != listed;
            if stale || self.banks.is_page(unit.place, format) {
                self.victims.remove(at);
                if !stale {
                    self.evict(index);
                    if let Some(place) = self.banks.place_near(unit.place, size) {
                        return Some(place);
                    }
                }
            }
        }
        None
    }
}
