//! The textures, and the sum of their sizes.

use super::shelves::Shelves;
use crate::format::{MAX_SHEET_SIDE, SheetFormat};
use crate::pixels::Bc7;

/// Of the 16 textures that wgpu's default limits let a shader read.
pub(crate) const BANKS: usize = 14;
/// How many of them may hold shared sheets; the rest are for pages.
pub(super) const SHEET_BANKS: usize = 6;
const PAGE_BANKS: usize = BANKS - SHEET_BANKS;
/// The first pages are no smaller, so that tiny images do not use the banks up.
const MIN_PAGE_BYTES: u64 = 1 << 20;

/// A texel of a bank.
#[derive(Clone, Copy, Debug, Default)]
pub(crate) struct Place {
    pub bank: u8,
    pub layer: u16,
    pub at: [u16; 2],
    /// How many times the image there was halved to fit the budget.
    pub halvings: u8,
}

/// What a frame needs on pages of one format, which guides their growth.
#[derive(Clone, Copy, Default)]
pub(crate) struct Demand {
    pub bytes: u64,
    /// The greatest width, and the greatest height.
    pub largest: [u32; 2],
}

impl Demand {
    pub(crate) fn add(&mut self, format: SheetFormat, size: [u32; 2]) {
        self.bytes += gpu_bytes(format, size);
        self.largest = [0, 1].map(|i| self.largest[i].max(size[i]));
    }
}

struct Bank {
    view: wgpu::TextureView,
    format: SheetFormat,
    bytes: u64,
    /// One for each layer; none in a bank of sheets.
    pages: Vec<Shelves>,
}

pub(crate) struct Banks {
    device: wgpu::Device,
    banks: [Option<Bank>; BANKS],
    pub bc7: Bc7,
    pub max_side: u32,
    pub max_layers: u32,
    /// What the budget leaves for pages.
    pub page_limit: u64,
    /// Whether banks were dropped that frames on the GPU may still be holding.
    draining: bool,
    generation: u64,
}

impl Banks {
    pub(crate) fn new(device: &wgpu::Device) -> Self {
        let native = device.features().contains(wgpu::Features::TEXTURE_COMPRESSION_BC);
        Self {
            device: device.clone(),
            banks: Default::default(),
            bc7: if native { Bc7::Keep } else { Bc7::Decode },
            max_side: device.limits().max_texture_dimension_2d.min(MAX_SHEET_SIDE),
            max_layers: device.limits().max_texture_array_layers,
            page_limit: 0,
            draining: false,
            generation: 0,
        }
    }

    /// One texel, to bind where there is no bank.
    pub(crate) fn placeholder(device: &wgpu::Device) -> wgpu::TextureView {
        texture_array(device, SheetFormat::Rgba8, [1; 2], 1)
    }

    /// Changes whenever a bank comes or goes.
    pub(crate) fn generation(&self) -> u64 {
        self.generation
    }

    pub(crate) fn view(&self, bank: usize) -> Option<&wgpu::TextureView> {
        Some(&self.banks[bank].as_ref()?.view)
    }

    /// How many banks there are, up to the last that exists.
    pub(crate) fn span(&self) -> usize {
        self.banks.iter().rposition(Option::is_some).map_or(0, |last| last + 1)
    }

    pub(crate) fn bytes(&self) -> u64 {
        self.banks.iter().flatten().map(|bank| bank.bytes).sum()
    }

    pub(crate) fn page_bytes(&self) -> u64 {
        self.paged().map(|bank| bank.bytes).sum()
    }

    /// The format that this device keeps an image in.
    pub(crate) fn format(&self, stored_as_bc7: bool) -> SheetFormat {
        if stored_as_bc7 && self.bc7 == Bc7::Keep { SheetFormat::Bc7 } else { SheetFormat::Rgba8 }
    }

    /// The format and the halvings of an image that is asked to shrink by `halvings`. Blocks have to be
    /// decoded to be shrunk, so BC7 gains nothing until the second.
    pub(super) fn shrunk(&self, stored_as_bc7: bool, halvings: u8) -> (SheetFormat, u8) {
        match self.format(stored_as_bc7) {
            SheetFormat::Bc7 if halvings < 2 => (SheetFormat::Bc7, 0),
            _ => (SheetFormat::Rgba8, halvings),
        }
    }

    /// Makes a bank for `layers` sheets, within room that the caller has set aside.
    pub(crate) fn add_sheets(&mut self, format: SheetFormat, size: [u32; 2], layers: u32) -> Option<u8> {
        self.add(format, size, layers, Vec::new())
    }

    /// Finds room on the pages that there are.
    pub(crate) fn place(&mut self, format: SheetFormat, size: [u32; 2]) -> Option<Place> {
        [Shelves::place_on_shelf, Shelves::place_on_new_shelf].into_iter().find_map(|place| {
            self.banks.iter_mut().zip(0..).find_map(|(bank, index)| {
                let pages = &mut bank.as_mut().filter(|bank| bank.format == format)?.pages;
                let (at, layer) =
                    pages.iter_mut().zip(0..).find_map(|(page, layer)| Some((place(page, size)?, layer)))?;
                Some(Place { bank: index, layer, at: at.map(|n| n as u16), halvings: 0 })
            })
        })
    }

    /// Finds room on the page of `freed` alone.
    pub(crate) fn place_near(&mut self, freed: Place, size: [u32; 2]) -> Option<Place> {
        let page = self.page(freed)?;
        let at = page.place_on_shelf(size).or_else(|| page.place_on_new_shelf(size))?;
        Some(Place { at: at.map(|n| n as u16), ..freed })
    }

    pub(crate) fn free(&mut self, place: Place) {
        if let Some(page) = self.page(place) {
            page.free(place.at.map(u32::from));
        }
    }

    /// Whether `place` is on a page of this format.
    pub(crate) fn is_page(&self, place: Place, format: SheetFormat) -> bool {
        self.banks[place.bank as usize]
            .as_ref()
            .is_some_and(|bank| bank.format == format && !bank.pages.is_empty())
    }

    /// Adds pages that can hold an image of `size`, if the limit allows. `demand` is by format,
    /// and `at_least` the bytes to add in any case.
    pub(crate) fn grow(
        &mut self,
        format: SheetFormat,
        size: [u32; 2],
        demand: [Demand; 2],
        at_least: u64,
    ) -> bool {
        let banks_left = PAGE_BANKS - self.paged().count();
        if banks_left == 0 {
            return false;
        }
        let held: u64 = self.paged().filter(|bank| bank.format == format).map(|bank| bank.bytes).sum();
        let Demand { bytes: mine, largest } = demand[format as usize];
        let (all, others) = (self.page_bytes(), demand[1 - format as usize].bytes);
        // The other format keeps its share of the limit, as far as it is not there already.
        let others_share = self.page_limit as f64 * others as f64 / (mine + others).max(1) as f64;
        let kept = (others_share as u64).min(others * 2 + MIN_PAGE_BYTES).saturating_sub(all - held);
        let room = self.page_limit.saturating_sub(all + kept);
        // Doubling, or faster if the last bank would otherwise come before the limit.
        let ratio = (self.page_limit as f64 / held.max(1) as f64).powf(1.0 / banks_left as f64).max(2.0);
        let wanted = [(held as f64 * (ratio - 1.0)) as u64, (mine + mine / 4).saturating_sub(held), at_least];
        let wanted = wanted.into_iter().fold(MIN_PAGE_BYTES.max(gpu_bytes(format, size)), u64::max);
        // What would be left over too small to use is taken now.
        let texels = if wanted + wanted / 2 > room { room } else { wanted } / gpu_bytes(format, [1; 2]);

        let largest = [0, 1].map(|i| largest[i].max(size[i]));
        let Some((page, layers)) = self.shape(texels, largest).or(self.shape(texels, size)) else {
            return false;
        };
        let page = if format == SheetFormat::Bc7 { page.map(|side| side & !3) } else { page };
        self.add(format, page, layers, (0..layers).map(|_| Shelves::new(page)).collect()).is_some()
    }

    pub(crate) fn remove(&mut self, bank: u8) {
        self.banks[bank as usize] = None;
        self.draining = true;
        self.generation += 1;
    }

    /// Drops the banks of pages that nothing lies on, and says whether there were any.
    pub(crate) fn remove_empty(&mut self) -> bool {
        let before = self.generation;
        for index in 0..BANKS {
            let pages = self.banks[index].as_ref().map_or(&[][..], |bank| &bank.pages);
            if !pages.is_empty() && pages.iter().all(Shelves::is_empty) {
                self.remove(index as u8);
            }
        }
        self.generation != before
    }

    /// The size and number of pages of at most `texels` in all: about square, and a whole number of
    /// images of `size` across, since more of that size are likely to follow.
    fn shape(&self, texels: u64, [width, height]: [u32; 2]) -> Option<([u32; 2], u32)> {
        let side = u64::from(self.max_side);
        let layers = texels.div_ceil(side * side).clamp(1, self.max_layers.into());
        let (texels, width, height) = (texels / layers, u64::from(width), u64::from(height));
        let most = (texels / (width * height)).min(side / width);
        let down = |across: u64| (texels / (across * width)).min(side);
        let square = texels.isqrt().div_ceil(width);
        // Of the shapes near a square, the one that holds the most such images.
        let across = (square.saturating_sub(2).max(1).min(most)..=(square + 2).min(most))
            .filter(|&across| across > 0 && down(across) >= height)
            .max_by_key(|&across| (across * (down(across) / height), u64::MAX - across.abs_diff(square)))?;
        Some(([(across * width) as u32, down(across) as u32], layers as u32))
    }

    fn add(&mut self, format: SheetFormat, size: [u32; 2], layers: u32, pages: Vec<Shelves>) -> Option<u8> {
        let index = self.banks.iter().position(Option::is_none)?;
        if std::mem::take(&mut self.draining) {
            // Old and new must not be allocated together. If the device is lost, neither is.
            let _ = self.device.poll(wgpu::PollType::wait_indefinitely());
        }
        let view = texture_array(&self.device, format, size, layers);
        self.banks[index] =
            Some(Bank { view, format, bytes: gpu_bytes(format, size) * u64::from(layers), pages });
        self.generation += 1;
        Some(index as u8)
    }

    fn paged(&self) -> impl Iterator<Item = &Bank> {
        self.banks.iter().flatten().filter(|bank| !bank.pages.is_empty())
    }

    fn page(&mut self, place: Place) -> Option<&mut Shelves> {
        self.banks[place.bank as usize].as_mut()?.pages.get_mut(place.layer as usize)
    }
}

/// A size after so many halvings.
#[inline]
pub(crate) fn halved(size: [u32; 2], halvings: u8) -> [u32; 2] {
    size.map(|side| side.div_ceil(1 << halvings))
}

/// The memory that an area of `size` takes.
pub(super) fn gpu_bytes(format: SheetFormat, [width, height]: [u32; 2]) -> u64 {
    u64::from(width) * u64::from(height) * if format == SheetFormat::Bc7 { 1 } else { 4 }
}

fn texture_array(
    device: &wgpu::Device,
    format: SheetFormat,
    size: [u32; 2],
    layers: u32,
) -> wgpu::TextureView {
    let texture = device.create_texture(&wgpu::TextureDescriptor {
        label: Some("deckle bank"),
        size: wgpu::Extent3d { width: size[0], height: size[1], depth_or_array_layers: layers },
        mip_level_count: 1,
        sample_count: 1,
        dimension: wgpu::TextureDimension::D2,
        format: match format {
            SheetFormat::Rgba8 => wgpu::TextureFormat::Rgba8Unorm,
            SheetFormat::Bc7 => wgpu::TextureFormat::Bc7RgbaUnorm,
        },
        usage: wgpu::TextureUsages::TEXTURE_BINDING | wgpu::TextureUsages::COPY_DST,
        view_formats: &[],
    });
    let dimension = Some(wgpu::TextureViewDimension::D2Array);
    texture.create_view(&wgpu::TextureViewDescriptor { dimension, ..Default::default() })
}
