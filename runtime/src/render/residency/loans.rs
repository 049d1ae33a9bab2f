//! Images that are worth keeping only while they are asked for, such as the tiles round a moving view.
//! They leave on their own, long before the budget would push them out.

use super::cache::Cache;
use super::source::{ImageKey, Slot};

/// How many frames an image outlasts its last use.
const GRACE: u64 = 30;

#[derive(Default)]
pub(super) struct Loans(Vec<ImageKey>);

impl Loans {
    /// Takes note of an image that is about to be loaded.
    pub(super) fn add(&mut self, image: ImageKey, cache: &Cache) {
        if cache.slot(image) == Slot::Absent {
            self.0.push(image);
        }
    }

    /// Evicts those that have been idle, and after the last of them, frees the pages that are empty.
    pub(super) fn recall(&mut self, cache: &mut Cache, frame: u64) {
        if self.0.is_empty() {
            return;
        }
        self.0.retain(|&image| match cache.slot(image) {
            Slot::Held(unit) => {
                let held = cache.units[unit as usize];
                let idle = held.loose && held.last_used.frame + GRACE < frame;
                if idle {
                    cache.evict(unit);
                }
                held.loose && !idle
            }
            slot => slot == Slot::Queued,
        });
        if self.0.is_empty() {
            cache.banks.remove_empty();
        }
    }
}
