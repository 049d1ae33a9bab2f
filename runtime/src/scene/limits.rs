//! The bounds within which a scene keeps its art and its draws.

/// What a back end can hold, and what it may. The default holds nothing.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Limits {
    /// The most bytes of pages.
    pub budget: u64,
    /// The [cost](super::backend::Job::cost) of the background loading that one frame takes in.
    pub upload_cap: u64,
    /// The longest side of a page.
    pub max_side: u32,
    /// The fewest and the most pages of one format.
    pub pages: [u32; 2],
    /// Whether each [`SheetFormat`](crate::format::SheetFormat) can be sampled; one that cannot is decoded.
    pub samples: [bool; 2],
    /// Whether compressed blocks can be copied from page to page; if not, they are loaded again.
    pub moves_blocks: bool,
    /// The most rows in each of a [`List`](super::backend::List)'s tables, up to 2^24.
    pub table_len: usize,
}

impl Limits {
    /// Those of a renderer with the default options, on a device with wgpu's default limits and every format.
    pub const USUAL: Self = Self {
        budget: crate::format::DEFAULT_BUDGET,
        upload_cap: 16 << 20,
        max_side: crate::format::MAX_SHEET_SIDE,
        pages: [1, 256],
        samples: [true; 2],
        moves_blocks: true,
        table_len: 1 << 24,
    };
}
