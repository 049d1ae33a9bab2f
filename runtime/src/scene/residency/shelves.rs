//! Room on one page: rows of images of about one height, which can be freed in any order.

/// A row, with the first column and width of each image on it, from the left.
struct Shelf {
    y: u32,
    height: u32,
    free_width: u32,
    taken: Vec<[u32; 2]>,
}

/// A page. If all sizes asked for are multiples of 4, as compressed blocks need, so are all places.
pub(super) struct Shelves {
    size: [u32; 2],
    /// From the top. None is empty: the gaps between them are the free rows.
    shelves: Vec<Shelf>,
}

impl Shelves {
    pub(super) fn new(size: [u32; 2]) -> Self {
        Self { size, shelves: Vec::new() }
    }

    /// The top left corner of room for an image of `size`, on a shelf that is already there.
    pub(super) fn place_on_shelf(&mut self, size: [u32; 2]) -> Option<[u32; 2]> {
        self.place_under(size, size[1] + size[1] / 4 + 1)
    }

    /// The same, on a shelf of any height. That wastes what is above it, so it is a last resort.
    pub(super) fn place_on_any_shelf(&mut self, size: [u32; 2]) -> Option<[u32; 2]> {
        self.place_under(size, u32::MAX)
    }

    fn place_under(&mut self, [width, height]: [u32; 2], highest: u32) -> Option<[u32; 2]> {
        let suits =
            |shelf: &&mut Shelf| shelf.free_width >= width && (height..=highest).contains(&shelf.height);
        self.shelves.iter_mut().filter(suits).find_map(|shelf| {
            let (index, x, _) = gaps(shelf.taken.iter().copied(), self.size[0]).find(|gap| gap.2 >= width)?;
            shelf.taken.insert(index, [x, width]);
            shelf.free_width -= width;
            Some([x, shelf.y])
        })
    }

    /// The same, on a new shelf in the tightest gap, which leaves large gaps for large images.
    pub(super) fn place_on_new_shelf(&mut self, [width, height]: [u32; 2]) -> Option<[u32; 2]> {
        let free_width = self.size[0].checked_sub(width)?;
        let rows = self.shelves.iter().map(|shelf| [shelf.y, shelf.height]);
        let (index, y, room) =
            gaps(rows, self.size[1]).filter(|gap| gap.2 >= height).min_by_key(|gap| gap.2)?;
        // A little headroom lets trimmed images of nearly one height share the shelf.
        let height = height.next_multiple_of((height.next_power_of_two() / 32).max(1)).min(room);
        self.shelves.insert(index, Shelf { y, height, free_width, taken: vec![[0, width]] });
        Some([0, y])
    }

    /// Frees the room whose top left corner is given.
    pub(super) fn free(&mut self, [x, y]: [u32; 2]) {
        let Ok(row) = self.shelves.binary_search_by_key(&y, |shelf| shelf.y) else { return };
        let shelf = &mut self.shelves[row];
        if let Ok(index) = shelf.taken.binary_search_by_key(&x, |span| span[0]) {
            shelf.free_width += shelf.taken.remove(index)[1];
        }
        if shelf.taken.is_empty() {
            self.shelves.remove(row);
        }
    }
}

/// The index, start and length of the gap before each of the sorted `spans`, and after the last.
fn gaps(spans: impl Iterator<Item = [u32; 2]>, length: u32) -> impl Iterator<Item = (usize, u32, u32)> {
    spans.chain([[length, 0]]).enumerate().scan(0, |end, (index, [start, len])| {
        let from = std::mem::replace(end, start + len);
        Some((index, from, start - from))
    })
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn images_never_overlap_and_freeing_them_gives_the_page_back() {
        let (mut page, mut placed) = (Shelves::new([256, 200]), Vec::<([u32; 2], [u32; 2])>::new());
        for step in 0..3000u32 {
            let size = [4 + step * 7 % 23 * 4, 4 + step * 5 % 13 * 4];
            let Some(at) = page.place_on_shelf(size).or_else(|| page.place_on_new_shelf(size)) else {
                page.free(placed.swap_remove(step as usize % placed.len()).0);
                continue;
            };
            assert!(at[0] + size[0] <= 256 && at[1] + size[1] <= 200 && at[0] % 4 == 0 && at[1] % 4 == 0);
            for (other, extent) in &placed {
                assert!((0..2).any(|i| at[i] + size[i] <= other[i] || other[i] + extent[i] <= at[i]));
            }
            placed.push((at, size));
        }
        placed.iter().for_each(|(at, _)| page.free(*at));
        assert_eq!(page.place_on_new_shelf([256, 200]), Some([0, 0]));
    }
}
