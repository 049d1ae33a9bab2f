//! The textures that outlast a frame: the pages of each format, and the scribbles' masks.

use wgpu::{Device, TexelCopyTextureInfo as Spot, TextureFormat, TextureUsages, TextureView};

use super::attempt::granted;
use crate::format::SheetFormat;
use crate::scene::backend::{ArraySize, Changes, MaskAtlas, Place};

pub(super) struct Textures {
    device: Device,
    /// By format.
    pub pages: [Option<TextureView>; 2],
    /// Stands where there are none.
    no_pages: TextureView,
    masks: TextureView,
    masks_version: u64,
    /// Changes whenever a texture comes or goes.
    pub generation: u64,
}

impl Textures {
    pub(super) fn new(device: &Device) -> Self {
        Self {
            device: device.clone(),
            pages: Default::default(),
            no_pages: array(device, ArraySize { format: SheetFormat::Rgba8, page: [1; 2], pages: 2 }),
            masks: texture(device, TextureFormat::Rgba8Unorm, [1; 2], None),
            masks_version: 0,
            generation: 0,
        }
    }

    /// The RGBA pages, the compressed pages and the masks.
    pub(super) fn views(&self) -> [&TextureView; 3] {
        let [rgba, blocks] = self.pages.each_ref().map(|pages| pages.as_ref().unwrap_or(&self.no_pages));
        [rgba, blocks, &self.masks]
    }

    /// Lets go of the pages of each format that has no size.
    pub(super) fn release(&mut self, sizes: [Option<ArraySize>; 2]) {
        for (pages, size) in self.pages.iter_mut().zip(sizes) {
            self.generation += u64::from(pages.take_if(|_| size.is_none()).is_some());
        }
    }

    /// Makes the pages that are new, and gives back the old ones.
    pub(super) fn renew(&mut self, changes: &Changes) -> [Option<TextureView>; 2] {
        let old = self.pages.clone();
        self.release(changes.sizes);
        for size in changes.sizes.into_iter().flatten().filter(|size| changes.fresh[size.format as usize]) {
            self.pages[size.format as usize] = Some(array(&self.device, size));
            self.generation += 1;
        }
        old
    }

    /// A place on the pages, to copy to.
    pub(super) fn at(&self, place: Place) -> Option<Spot<'_>> {
        on(&self.pages, place)
    }

    pub(super) fn set_masks(&mut self, queue: &wgpu::Queue, masks: &MaskAtlas) -> Result<(), String> {
        let MaskAtlas { version, width, ref pixels } = *masks;
        if !pixels.is_empty() && std::mem::replace(&mut self.masks_version, version) != version {
            let size = [width, pixels.len() as u32 / width];
            self.masks =
                granted(&self.device, || texture(&self.device, TextureFormat::Rgba8Unorm, size, None))?;
            // A software adapter samples four channels much faster than one.
            let pixels: Vec<u8> = pixels.iter().flat_map(|&coverage| [coverage; 4]).collect();
            write(queue, self.masks.texture().as_image_copy(), &pixels, size, width * 4);
            self.generation += 1;
        }
        Ok(())
    }
}

/// Writes an area of `size`, from `bytes` that have `pitch` of them to a row.
pub(super) fn write(queue: &wgpu::Queue, to: Spot<'_>, bytes: &[u8], size: [u32; 2], pitch: u32) {
    let layout = wgpu::TexelCopyBufferLayout { bytes_per_row: Some(pitch), ..Default::default() };
    queue.write_texture(to, bytes, layout, extent(size));
}

/// A place on some pages, to copy to or from.
pub(super) fn on(pages: &[Option<TextureView>; 2], place: Place) -> Option<Spot<'_>> {
    let origin = wgpu::Origin3d { x: place.at[0].into(), y: place.at[1].into(), z: place.page.into() };
    Some(Spot { origin, ..pages[place.format as usize].as_ref()?.texture().as_image_copy() })
}

pub(super) fn extent([width, height]: [u32; 2]) -> wgpu::Extent3d {
    wgpu::Extent3d { width, height, depth_or_array_layers: 1 }
}

fn array(device: &Device, size: ArraySize) -> TextureView {
    texture(device, format(size.format), size.page, Some(size.pages))
}

pub(super) fn format(format: SheetFormat) -> TextureFormat {
    match format {
        SheetFormat::Rgba8 => TextureFormat::Rgba8Unorm,
        SheetFormat::Bc7 => TextureFormat::Bc7RgbaUnorm,
    }
}

/// A texture, or an array of so many `layers`.
pub(super) fn texture(
    device: &Device,
    format: TextureFormat,
    size: [u32; 2],
    layers: Option<u32>,
) -> TextureView {
    let texture = device.create_texture(&wgpu::TextureDescriptor {
        label: Some("deckle"),
        size: wgpu::Extent3d { depth_or_array_layers: layers.unwrap_or(1), ..extent(size) },
        mip_level_count: 1,
        sample_count: 1,
        dimension: wgpu::TextureDimension::D2,
        format,
        usage: TextureUsages::TEXTURE_BINDING | TextureUsages::COPY_DST | TextureUsages::COPY_SRC,
        view_formats: &[],
    });
    let dimension = layers.map(|_| wgpu::TextureViewDimension::D2Array);
    texture.create_view(&wgpu::TextureViewDescriptor { dimension, ..Default::default() })
}
