//! The blobs that share the cache, and how the budget is divided between them.

use super::Cache;
use crate::render::residency::banks::SHEET_BANKS;
use crate::render::residency::source::{BlobId, Source};
use crate::{Blob, Error, Result};

impl Cache {
    /// An empty cache on another device, whose blobs have the same ids as here.
    pub(crate) fn on(&self, device: &wgpu::Device, budget: u64) -> Result<Self> {
        let mut cache = Self { next_id: self.next_id, ..Self::new(device, budget) };
        for source in &self.sources {
            cache.sources.push(Source::new(source.id, source.blob.clone(), &cache.banks)?);
        }
        cache.set_budget(budget);
        Ok(cache)
    }

    #[inline]
    pub(crate) fn index_of(&self, id: BlobId) -> Result<usize> {
        match self.sources.iter().position(|source| source.id == id) {
            Some(index) => Ok(index),
            None => Err(Error::Removed),
        }
    }

    pub(crate) fn add(&mut self, blob: Blob) -> Result<BlobId> {
        let id = BlobId(self.next_id);
        self.sources.push(Source::new(id, blob, &self.banks)?);
        self.next_id += 1;
        self.set_budget(self.budget);
        Ok(id)
    }

    /// Gives the old blob back.
    pub(crate) fn replace(&mut self, id: BlobId, blob: Blob) -> Result<Blob> {
        let (index, mut source) = (self.index_of(id)?, Source::new(id, blob, &self.banks)?);
        source.piecemeal = true;
        self.release_blob(id);
        let old = std::mem::replace(&mut self.sources[index], source);
        self.set_budget(self.budget);
        Ok(old.blob)
    }

    pub(crate) fn remove(&mut self, id: BlobId) {
        let Ok(index) = self.index_of(id) else { return };
        self.release_blob(id);
        self.sources.remove(index);
        for image in self.units.iter_mut().map(|unit| &mut unit.image).chain(&mut self.queue) {
            image.source -= u32::from(image.source as usize > index);
        }
        self.set_budget(self.budget);
    }

    /// Divides the budget between whole sheets and pages, and frees what no longer has room.
    pub(crate) fn set_budget(&mut self, budget: u64) {
        self.budget = budget;
        let alone = |source: &Source| {
            source.footprint(&self.banks).filter(|_| !source.streams() && !source.piecemeal)
        };
        let all = self
            .sources
            .iter()
            .map(alone)
            .try_fold((0, 0), |sum, next| Some((sum.0 + next?.0, sum.1 + next?.1)));
        let needs_pages = all.is_none_or(|(banks, bytes)| banks > SHEET_BANKS || bytes > budget);
        let share = if needs_pages { budget / 2 } else { budget };
        let (mut banks, mut bytes) = (0, 0);
        for index in 0..self.sources.len() {
            let source = &self.sources[index];
            let total = source.footprint(&self.banks).map(|more| (banks + more.0, bytes + more.1));
            let total =
                total.filter(|&(banks, bytes)| banks <= SHEET_BANKS && bytes <= share && !source.piecemeal);
            (banks, bytes) = total.unwrap_or((banks, bytes));
            if source.whole != total.is_some() {
                self.release_blob(source.id);
                self.sources[index].whole = total.is_some();
            }
        }
        self.banks.page_limit = budget - bytes;
        if self.banks.page_bytes() > self.banks.page_limit {
            self.evict_where(|unit| unit.loose);
        }
    }

    pub(crate) fn release_blob(&mut self, id: BlobId) {
        let Ok(index) = self.index_of(id) else { return };
        self.evict_where(|unit| unit.image.source as usize == index);
        self.unqueue(|image| image.source as usize == index);
        let source = &mut self.sources[index];
        source.sheets.iter_mut().for_each(|sheet| sheet.loaded = false);
        source.sets.iter_mut().filter_map(|set| set.bank.take()).for_each(|bank| self.banks.remove(bank));
    }
}
