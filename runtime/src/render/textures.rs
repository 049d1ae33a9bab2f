//! The textures that outlast a frame: the pages of each format, and the scribbles' masks.

use wgpu::{TextureFormat, TextureViewDimension};

use crate::format::SheetFormat;
use crate::scene::{Changes, Masks, Place, Shape};

pub(super) struct Textures {
    device: wgpu::Device,
    /// By format.
    pages: [Option<wgpu::TextureView>; 2],
    /// Stands where there are none.
    no_pages: wgpu::TextureView,
    masks: wgpu::TextureView,
    masks_version: u64,
    /// Changes whenever a texture comes or goes.
    pub generation: u64,
}

impl Textures {
    pub(super) fn new(device: &wgpu::Device) -> Self {
        Self {
            device: device.clone(),
            pages: Default::default(),
            no_pages: array(device, Shape { format: SheetFormat::Rgba8, size: [1; 2], pages: 2 }),
            masks: texture(device, TextureFormat::Rgba8Unorm, [1; 2], None),
            masks_version: 0,
            generation: 0,
        }
    }

    /// The RGBA pages, the BC7 pages and the masks.
    pub(super) fn views(&self) -> [&wgpu::TextureView; 3] {
        let [rgba, bc7] = self.pages.each_ref().map(|pages| pages.as_ref().unwrap_or(&self.no_pages));
        [rgba, bc7, &self.masks]
    }

    pub(super) fn has_bc7(&self) -> bool {
        self.pages[SheetFormat::Bc7 as usize].is_some()
    }

    /// Lets go of the pages of each format that has no shape.
    pub(super) fn release(&mut self, shapes: [Option<Shape>; 2]) {
        for (pages, shape) in self.pages.iter_mut().zip(shapes) {
            self.generation += u64::from(pages.take_if(|_| shape.is_none()).is_some());
        }
    }

    /// Makes the pages that are new, and gives back the old ones.
    pub(super) fn renew(&mut self, changes: &Changes) -> [Option<wgpu::TextureView>; 2] {
        let old = self.pages.clone();
        self.release(changes.shapes);
        for shape in changes.shapes.into_iter().flatten().filter(|shape| changes.fresh[shape.format as usize])
        {
            self.pages[shape.format as usize] = Some(array(&self.device, shape));
            self.generation += 1;
        }
        old
    }

    /// A place on the pages, to copy to.
    pub(super) fn at(&self, place: Place) -> Option<wgpu::TexelCopyTextureInfo<'_>> {
        on(&self.pages, place)
    }

    pub(super) fn set_masks(&mut self, queue: &wgpu::Queue, masks: &Masks) {
        let Masks { version, width, ref pixels } = *masks;
        if !pixels.is_empty() && std::mem::replace(&mut self.masks_version, version) != version {
            self.masks =
                texture(&self.device, TextureFormat::Rgba8Unorm, [width, pixels.len() as u32 / width], None);
            // A software adapter samples four channels much faster than one.
            let pixels: &Vec<u8> = &pixels.iter().flat_map(|&coverage| [coverage; 4]).collect();
            let layout = wgpu::TexelCopyBufferLayout { bytes_per_row: Some(width * 4), ..Default::default() };
            queue.write_texture(
                self.masks.texture().as_image_copy(),
                pixels,
                layout,
                self.masks.texture().size(),
            );
            self.generation += 1;
        }
    }

    pub(super) fn has_masks(&self) -> bool {
        self.masks_version > 0
    }
}

/// A place on some pages, to copy to or from.
pub(super) fn on(
    pages: &[Option<wgpu::TextureView>; 2],
    place: Place,
) -> Option<wgpu::TexelCopyTextureInfo<'_>> {
    let origin = wgpu::Origin3d { x: place.at[0].into(), y: place.at[1].into(), z: place.page.into() };
    Some(wgpu::TexelCopyTextureInfo {
        origin,
        ..pages[place.format as usize].as_ref()?.texture().as_image_copy()
    })
}

pub(super) fn extent([width, height]: [u32; 2]) -> wgpu::Extent3d {
    wgpu::Extent3d { width, height, depth_or_array_layers: 1 }
}

fn array(device: &wgpu::Device, shape: Shape) -> wgpu::TextureView {
    let format = match shape.format {
        SheetFormat::Rgba8 => TextureFormat::Rgba8Unorm,
        SheetFormat::Bc7 => TextureFormat::Bc7RgbaUnorm,
    };
    texture(device, format, shape.size, Some(shape.pages))
}

/// A texture, or an array of so many `layers`.
pub(super) fn texture(
    device: &wgpu::Device,
    format: TextureFormat,
    size: [u32; 2],
    layers: Option<u32>,
) -> wgpu::TextureView {
    let texture = device.create_texture(&wgpu::TextureDescriptor {
        label: Some("deckle"),
        size: wgpu::Extent3d { depth_or_array_layers: layers.unwrap_or(1), ..extent(size) },
        mip_level_count: 1,
        sample_count: 1,
        dimension: wgpu::TextureDimension::D2,
        format,
        usage: wgpu::TextureUsages::TEXTURE_BINDING
            | wgpu::TextureUsages::COPY_DST
            | wgpu::TextureUsages::COPY_SRC,
        view_formats: &[],
    });
    let dimension = layers.map(|_| TextureViewDimension::D2Array);
    texture.create_view(&wgpu::TextureViewDescriptor { dimension, ..Default::default() })
}
