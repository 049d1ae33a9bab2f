//! Writes pages, and each object that they use.

use std::sync::Arc;

use pdf_writer::types::{MaskType, Predictor};
use pdf_writer::writers::Resources;
use pdf_writer::{Filter, Finish, Name, Pdf, Ref, TextStr};
use resvg::tiny_skia::Rect;
use rustc_hash::FxHashMap;

use super::{Body, Object, Sketch, corners};
use crate::discover::exported::APP;
use crate::discover::hash::Hash;

pub struct File {
    pdf: Pdf,
    next: Ref,
    /// The list of the `pages`.
    tree: Ref,
    pages: Vec<Ref>,
    written: FxHashMap<Hash, Ref>,
}

/// The name and the number of each object that a form or a page uses, and whether it is a state.
type Uses = Vec<(String, Ref, bool)>;

impl File {
    pub fn new(title: &str) -> Self {
        let (mut pdf, mut next) = (Pdf::new(), Ref::new(1));
        pdf.document_info(next.bump()).producer(TextStr(APP)).title(TextStr(title));
        Self { pdf, tree: next.bump(), next, pages: Vec::new(), written: FxHashMap::default() }
    }

    /// Whether these are the bytes of such a file. An editor adds its changes after them, with a further index.
    pub fn is_one(bytes: &[u8]) -> bool {
        let count =
            |bytes: &[u8], text: &[u8]| bytes.windows(text.len()).filter(|part| *part == text).count();
        count(&bytes[..bytes.len().min(64)], format!("/Producer ({APP})").as_bytes()) == 1
            && count(bytes, b"\nstartxref") == 1
    }

    /// Adds a page of `size`, in points. If it is to be cut down to `trim`, the rest is bleed.
    pub fn page(&mut self, sketch: Sketch, size: [f32; 2], trim: Option<Rect>) {
        let whole = pdf_writer::Rect::new(0.0, 0.0, size[0], size[1]);
        let drawn = sketch.form(Rect::from_xywh(0.0, 0.0, size[0], size[1]).expect("a page has a size"));
        let Body::Form { content, uses, .. } = &drawn.body else { unreachable!("a sketch makes a form") };
        let (uses, contents, id) = (self.all(uses), self.next.bump(), self.next.bump());
        self.pdf.stream(contents, content).filter(Filter::FlateDecode);
        let mut page = self.pdf.page(id);
        page.parent(self.tree).media_box(whole).contents(contents);
        if let Some(trim) = trim {
            page.bleed_box(whole).trim_box(rect(trim));
        }
        page.group().transparency().color_space().device_rgb();
        list(page.resources(), &uses);
        self.pages.push(id);
    }

    pub fn pages(&self) -> usize {
        self.pages.len()
    }

    /// The file, which asks to be printed at its true size, and on both sides if it is `duplex`.
    pub fn finish(mut self, duplex: bool) -> Vec<u8> {
        self.pdf.pages(self.tree).count(self.pages.len() as i32).kids(self.pages);
        let mut catalog = self.pdf.catalog(self.next.bump());
        let mut preferences = catalog.pages(self.tree).viewer_preferences();
        preferences.pair(Name(b"PrintScaling"), Name(b"None"));
        preferences.pair(Name(b"Duplex"), Name(if duplex { b"DuplexFlipLongEdge" } else { b"Simplex" }));
        preferences.finish();
        catalog.finish();
        self.pdf.finish()
    }

    fn all(&mut self, objects: &[Arc<Object>]) -> Uses {
        let one = |it: &Arc<Object>| (it.name(), self.object(it), matches!(it.body, Body::State { .. }));
        objects.iter().map(one).collect()
    }

    fn object(&mut self, object: &Object) -> Ref {
        if let Some(&id) = self.written.get(&object.key) {
            return id;
        }
        let id = self.next.bump();
        self.written.insert(object.key, id);
        match &object.body {
            Body::Form { content, uses, area, is_group, .. } => {
                let uses = self.all(uses);
                let mut form = self.pdf.form_xobject(id, content);
                form.bbox(rect(*area)).filter(Filter::FlateDecode);
                if *is_group {
                    form.group().transparency().isolated(true).color_space().device_rgb();
                }
                list(form.resources(), &uses);
            }
            Body::Image { size, colours, is_jpeg, alphas } => {
                let mask = alphas.as_ref().map(|alphas| (self.next.bump(), alphas));
                let planes = [(id, colours, 3)].into_iter().chain(mask.map(|(id, alphas)| (id, alphas, 1)));
                for (id, bytes, channels) in planes {
                    let ([width, height], is_colour) = (size.map(|side| side as i32), channels == 3);
                    let mut image = self.pdf.image_xobject(id, bytes);
                    image.width(width).height(height).bits_per_component(8);
                    image.color_space_name(Name(if is_colour { b"DeviceRGB" } else { b"DeviceGray" }));
                    mask.iter().filter(|_| is_colour).for_each(|(mask, _)| _ = image.s_mask(*mask));
                    if is_colour && *is_jpeg {
                        image.filter(Filter::DctDecode);
                    } else {
                        image.filter(Filter::FlateDecode);
                        image.decode_parms().predictor(Predictor::PngUp).colors(channels).columns(width);
                    }
                }
            }
            Body::State { opacity, blend, mask } => {
                let mask = mask.as_ref().map(|mask| self.object(mask));
                let mut state = self.pdf.ext_graphics(id);
                state.non_stroking_alpha(*opacity).stroking_alpha(*opacity).blend_mode(*blend);
                mask.into_iter().for_each(|mask| _ = state.soft_mask().subtype(MaskType::Alpha).group(mask));
            }
        }
        id
    }
}

fn list(mut resources: Resources<'_>, uses: &Uses) {
    let those = |states: bool| {
        uses.iter().filter(move |used| used.2 == states).map(|(name, id, _)| (Name(name.as_bytes()), *id))
    };
    resources.x_objects().pairs(those(false));
    resources.ext_g_states().pairs(those(true));
}

fn rect(area: Rect) -> pdf_writer::Rect {
    let [x1, y1, x2, y2] = corners(area);
    pdf_writer::Rect { x1, y1, x2, y2 }
}
