//! A job's only way to read the content and to hand in results.

use std::any::{Any, TypeId};
use std::sync::{Arc, Mutex, MutexGuard, OnceLock, PoisonError};

use deckle_runtime::format::Named;

use rustc_hash::FxHashMap;
use serde::Serialize;

use super::{Content, DRAFT, Job, OnFault, bake};
use crate::config::SpriteSettings;
use crate::discover::{File, hash};
use crate::faults::{Fault, Level, Note, lock};
use crate::picture::Picture;
use crate::store::{BakedSprite, Encoded, Input, Product, Remark, Store};

/// Shared between the threads that work on one job.
pub struct Context<'a> {
    content: &'a Content,
    job: &'a Job<'a>,
    store: &'a Store,
    product: Mutex<Product>,
}

/// Work that several jobs need and only the first does. See [`Context::shared`].
pub struct Shared<T>(OnceLock<(Result<T, Fault>, Product)>);

/// What [`Context::common`] has made, by its type and key.
pub(super) type Common = Mutex<FxHashMap<(TypeId, String), Arc<Shared<Arc<dyn Any + Send + Sync>>>>>;

impl<T> Default for Shared<T> {
    fn default() -> Self {
        Self(OnceLock::new())
    }
}

impl<'a> Context<'a> {
    pub(super) fn new(content: &'a Content, job: &'a Job<'a>, store: &'a Store) -> Self {
        Self { content, job, store, product: Mutex::default() }
    }

    pub fn read(&self, file: &File) -> Result<Vec<u8>, Fault> {
        self.depend(&file.path);
        file.read()
    }

    /// The file that `link`, written in the file `from`, names from the folder `base`.
    pub fn link(&self, from: &str, base: &str, link: &str) -> Result<&'a File, Fault> {
        self.content.folder.resolve(from, base, link, |path| self.depend(path))
    }

    /// What planning saw. A job that takes anything from it says so with [`Context::fact`].
    pub fn content(&self) -> &'a Content {
        self.content
    }

    /// Makes the job depend on the answer to `question`, in a `topic` that the [`Runner`](super::Runner)
    /// knows.
    pub fn fact(&self, topic: &str, question: &str) {
        self.product().inputs.push(Input::Fact(topic.into(), question.into()));
    }

    /// Says that another processor may give the job slightly other pixels.
    pub fn depend_on_processor(&self) {
        self.product().inputs.push(Input::Processor);
    }

    /// Makes the job depend on the file at `path`, or on there being none.
    pub fn depend(&self, path: &str) {
        self.product().inputs.push(Input::File(path.into()));
    }

    /// The value in `cell`, made by `make` if this job is the first to ask. Whatever `make` read,
    /// noted or found at fault counts for every job that asks.
    ///
    /// Other jobs wait meanwhile, so `make` must not use rayon: a waiting thread could be its own.
    pub fn shared<'c, T>(
        &self,
        cell: &'c Shared<T>,
        make: impl FnOnce(&Context<'a>) -> Result<T, Fault>,
    ) -> Result<&'c T, Fault> {
        let (value, made) = cell.0.get_or_init(|| {
            let context = Self::new(self.content, self.job, self.store);
            (make(&context), context.into_product())
        });
        self.adopt(made);
        value.as_ref().map_err(Fault::clone)
    }

    /// The same with no cell at hand: one `T` for each `key`, kept until the build ends.
    pub fn common<T: Any + Send + Sync>(
        &self,
        key: &str,
        make: impl FnOnce(&Context<'a>) -> Result<T, Fault>,
    ) -> Result<Arc<T>, Fault> {
        let cell = {
            let mut common = lock(&self.content.common);
            common.entry((TypeId::of::<T>(), key.into())).or_default().clone()
        };
        let value = self.shared(&cell, |cx| Ok(Arc::new(make(cx)?)))?;
        Ok(value.clone().downcast().expect("the key holds the type"))
    }

    /// Runs `read`, whose files the job depends on but does not use up.
    pub fn aside<T>(&self, read: impl FnOnce(&Context<'a>) -> T) -> T {
        let context = Self::new(self.content, self.job, self.store);
        let value = read(&context);
        let mut made = context.into_product();
        for input in &mut made.inputs {
            if let Input::File(path) = input {
                *input = Input::Aside(std::mem::take(path));
            }
        }
        self.adopt(&made);
        value
    }

    fn adopt(&self, made: &Product) {
        let mut product = self.product();
        product.inputs.extend_from_slice(&made.inputs);
        product.notes.extend_from_slice(&made.notes);
        product.remarks.extend_from_slice(&made.remarks);
        product.faults.extend_from_slice(&made.faults);
    }

    /// Draws `picture` at each tier, and adds it to the blob as a sprite.
    pub fn sprite(
        &self,
        name: &str,
        picture: &dyn Picture,
        settings: &SpriteSettings<'_>,
    ) -> Result<(), Fault> {
        let sprite = bake::sprite(name, picture, settings, &self.content.config.atlas, self.store, self.job)?;
        self.baked(sprite);
        Ok(())
    }

    /// What cuts the tiers of a sprite into tiles, for [`Self::baked`].
    pub fn tiler<'t>(&'t self, tile: u32, settings: &'t SpriteSettings<'t>) -> bake::tiles::Tiler<'t> {
        bake::tiles::Tiler::new(tile, settings, &self.content.config.atlas, self.store)
    }

    /// Adds a sprite whose pixels are in the store.
    pub fn baked(&self, sprite: BakedSprite) {
        let mut product = self.product();
        if sprite.depends_on_atlas() {
            product.inputs.push(Input::Atlas);
        }
        product.sprites.push(sprite);
    }

    /// Adds any other kind of asset to the blob.
    pub fn record<'r, T: Named<'r>>(&self, record: &T) {
        self.encoded(Encoded::new(record));
    }

    pub fn encoded(&self, record: Encoded) {
        self.product().records.push(record);
    }

    /// Leaves what the planning of later jobs needs. The blob keeps it, so it should be small.
    pub fn memo(&self, memo: &impl Serialize) {
        self.product().memo = hash::encode(memo);
    }

    /// Fails the build, but lets the job go on to find further faults.
    pub fn fault(&self, fault: Fault) {
        self.product().faults.push(fault);
    }

    pub fn note(&self, level: Level, file: &str, message: impl Into<String>) {
        self.product().notes.push(Note { level, message: message.into(), file: file.into() });
    }

    /// Whether a placeholder may stand in for a fault. A job that never has to ask serves a draft and a full
    /// build alike.
    pub fn is_draft(&self) -> bool {
        self.fact(DRAFT, "");
        // A job that may fail makes nothing, in a draft too.
        self.content.draft && self.job.on_fault == OnFault::Fail
    }

    /// Lists a fault that a draft has a placeholder for.
    pub fn placeholder(&self, fault: &Fault) {
        self.remark(Remark::Placeholder(format!("{}: {}", fault.file, fault.cause)));
    }

    /// Leaves something for the build's summary to say of the job's assets.
    pub fn remark(&self, remark: Remark) {
        self.product().remarks.push(remark);
    }

    pub(super) fn into_product(self) -> Product {
        let mut product = self.product.into_inner().unwrap_or_else(PoisonError::into_inner);
        product.inputs.sort();
        product.inputs.dedup();
        product.sprites.sort_by(|a, b| a.name.cmp(&b.name));
        product.records.sort_by(|a, b| (a.tag, &a.name).cmp(&(b.tag, &b.name)));
        product.notes.sort();
        product.notes.dedup();
        product.remarks.sort();
        product.remarks.dedup();
        product
    }

    fn product(&self) -> MutexGuard<'_, Product> {
        lock(&self.product)
    }
}
