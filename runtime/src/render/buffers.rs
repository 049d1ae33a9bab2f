//! The frame's buffers, and the bind groups that hold them with the banks.
//!
//! Items are spread over as many buffers as they take, each with a bind group of its own. Every other
//! kind of record has one buffer, and an item that needs a record past its end is left out.

use bytemuck::{Pod, Zeroable};
use wgpu::{BindingResource, BindingType, BufferBindingType, BufferUsages, ShaderStages};

use super::Vertex;
use super::list::{Extra, Item, List};
use super::residency::{BANKS, Banks, Placement};
use super::scribble::Scribbled;

/// The bindings of the shader's buffers. Those of the banks follow.
#[derive(Clone, Copy)]
pub(super) enum Binding {
    TargetSize,
    Items,
    Extras,
    Vertices,
    Placements,
    Scribbled,
    ScribbleTable,
}

pub(super) const BUFFERS: usize = Binding::ScribbleTable as usize + 1;

/// Room for a few of the largest record.
const FIRST_LEN: u64 = 4096;

pub(super) struct Buffers {
    device: wgpu::Device,
    queue: wgpu::Queue,
    pub layout: wgpu::BindGroupLayout,
    /// By [`Binding`], and then those for further pages of items.
    buffers: Vec<wgpu::Buffer>,
    max_len: u64,
    /// Stands where there is no bank.
    no_bank: wgpu::TextureView,
    /// One for each page of items; none until they are made again.
    pub groups: Vec<wgpu::BindGroup>,
    /// That of the banks in `groups`.
    generation: u64,
}

impl Buffers {
    pub(super) fn new(device: &wgpu::Device, queue: &wgpu::Queue) -> Self {
        let limits = device.limits();
        Self {
            device: device.clone(),
            queue: queue.clone(),
            layout: bind_group_layout(device),
            buffers: (0..BUFFERS).map(|index| buffer(device, index, FIRST_LEN)).collect(),
            max_len: limits.max_storage_buffer_binding_size.min(limits.max_buffer_size),
            no_bank: Banks::placeholder(device),
            groups: Vec::new(),
            generation: 0,
        }
    }

    /// How many records a buffer holds. An item's number reaches all of them.
    pub(super) fn room<T>(&self) -> usize {
        (self.max_len / size_of::<T>() as u64).min(Item::NUMBER.into()) as usize
    }

    /// Uploads a frame's records, and says how many items it had to empty.
    pub(super) fn upload(&mut self, list: &mut List, placements: &[Placement]) -> u32 {
        let emptied = self.empty_the_overflow(list);
        let pages = list.items.chunks(self.room::<Item>());
        let count = BUFFERS + pages.len().saturating_sub(1);
        if count != self.buffers.len() {
            self.buffers.resize_with(count, || buffer(&self.device, BUFFERS, FIRST_LEN));
            self.groups.clear();
        }
        pages.enumerate().for_each(|(page, items)| self.fill(index_of(page), items));
        self.write(Binding::Extras, &list.extras);
        self.write(Binding::Vertices, &list.vertices);
        self.write(Binding::Placements, placements);
        self.write(Binding::Scribbled, &list.scribbled);
        emptied
    }

    pub(super) fn write<T: Pod>(&mut self, binding: Binding, records: &[T]) {
        self.fill(
            binding as usize,
            &records[..records.len().min((self.max_len / size_of::<T>() as u64) as usize)],
        );
    }

    pub(super) fn unbind_if_stale(&mut self, banks: &Banks) {
        if std::mem::replace(&mut self.generation, banks.generation()) != banks.generation() {
            self.groups.clear();
        }
    }

    /// Makes the bind groups that are missing.
    pub(super) fn bind(&mut self, banks: &Banks) {
        self.unbind_if_stale(banks);
        for page in self.groups.len()..=self.buffers.len() - BUFFERS {
            let entries: [_; BUFFERS + BANKS] = std::array::from_fn(|binding| wgpu::BindGroupEntry {
                binding: binding as u32,
                resource: match binding.checked_sub(BUFFERS) {
                    None if binding == Binding::Items as usize => {
                        self.buffers[index_of(page)].as_entire_binding()
                    }
                    None => self.buffers[binding].as_entire_binding(),
                    Some(bank) => BindingResource::TextureView(banks.view(bank).unwrap_or(&self.no_bank)),
                },
            });
            let descriptor =
                wgpu::BindGroupDescriptor { label: Some("deckle"), layout: &self.layout, entries: &entries };
            self.groups.push(self.device.create_bind_group(&descriptor));
        }
    }

    fn fill<T: Pod>(&mut self, index: usize, records: &[T]) {
        let len = size_of_val(records) as u64;
        if len > self.buffers[index].size() {
            self.buffers[index] = buffer(&self.device, index, len.next_power_of_two().min(self.max_len));
            self.groups.clear();
        }
        if len > 0 {
            self.queue.write_buffer(&self.buffers[index], 0, bytemuck::cast_slice(records));
        }
    }

    fn empty_the_overflow(&self, list: &mut List) -> u32 {
        let (extras, vertices, effects) =
            (self.room::<Extra>(), self.room::<Vertex>(), self.room::<Scribbled>());
        if list.extras.len() <= extras && list.vertices.len() <= vertices && list.scribbled.len() <= effects {
            return 0;
        }
        let fits = |item: &Item| {
            let mut number = (item.word & Item::NUMBER) as usize;
            if item.word & Item::SCRIBBLED != 0 {
                let Some(effect) = list.scribbled.get(number).filter(|_| number < effects) else {
                    return false;
                };
                number = effect.number as usize;
            }
            (item.word & Item::EXTRA == 0 || number < extras)
                && (item.word & Item::TRIANGLES == 0
                    || item.shape.iter().all(|&corner| (corner as usize) < vertices))
        };
        let mut emptied = 0;
        for (mode, range) in List::calls(&list.batches, list.items.len()) {
            for item in &mut list.items[range.start as usize..range.end as usize] {
                if !if mode.is_of_map() { item.last_plane_row() < vertices } else { fits(item) } {
                    (*item, emptied) = (Item::zeroed(), emptied + 1);
                }
            }
        }
        emptied
    }
}

/// Which buffer holds a page of items.
fn index_of(page: usize) -> usize {
    page.checked_sub(1).map_or(Binding::Items as usize, |further| BUFFERS + further)
}

fn bind_group_layout(device: &wgpu::Device) -> wgpu::BindGroupLayout {
    let buffer = |ty| {
        (ShaderStages::VERTEX, BindingType::Buffer { ty, has_dynamic_offset: false, min_binding_size: None })
    };
    let bank = BindingType::Texture {
        sample_type: wgpu::TextureSampleType::Float { filterable: false },
        view_dimension: wgpu::TextureViewDimension::D2Array,
        multisampled: false,
    };
    let entries: [_; BUFFERS + BANKS] = std::array::from_fn(|binding| {
        let (visibility, ty) = match binding {
            0 => buffer(BufferBindingType::Uniform),
            1..3 => buffer(BufferBindingType::Storage { read_only: true }),
            3..BUFFERS => {
                (ShaderStages::VERTEX_FRAGMENT, buffer(BufferBindingType::Storage { read_only: true }).1)
            }
            _ => (ShaderStages::FRAGMENT, bank),
        };
        wgpu::BindGroupLayoutEntry { binding: binding as u32, visibility, ty, count: None }
    });
    device.create_bind_group_layout(&wgpu::BindGroupLayoutDescriptor {
        label: Some("deckle"),
        entries: &entries,
    })
}

fn buffer(device: &wgpu::Device, index: usize, size: u64) -> wgpu::Buffer {
    let kind =
        if index == Binding::TargetSize as usize { BufferUsages::UNIFORM } else { BufferUsages::STORAGE };
    device.create_buffer(&wgpu::BufferDescriptor {
        label: Some("deckle frame"),
        size,
        usage: kind | BufferUsages::COPY_DST,
        mapped_at_creation: false,
    })
}
