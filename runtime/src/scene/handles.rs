//! Handles to assets other than sprites. Each stands for a name, and is read again after the blobs have changed.

use std::any::{Any, TypeId};
use std::collections::HashMap;
use std::fmt;
use std::marker::PhantomData;
use std::sync::Arc;

use super::{Backend, Scene};
use crate::{Error, Result};

/// An asset of one renderer. As a [`SpriteId`](super::SpriteId) does, it stands for a name, so it follows when
/// blobs are added, replaced or removed. [`get`](Scene::get) gives what it is now.
pub struct Handle<T>(u32, PhantomData<fn() -> T>);

impl<T> Clone for Handle<T> {
    fn clone(&self) -> Self {
        *self
    }
}

impl<T> Copy for Handle<T> {}

impl<T> PartialEq for Handle<T> {
    fn eq(&self, other: &Self) -> bool {
        self.0 == other.0
    }
}

impl<T> Eq for Handle<T> {}

impl<T> std::hash::Hash for Handle<T> {
    fn hash<H: std::hash::Hasher>(&self, state: &mut H) {
        self.0.hash(state);
    }
}

impl<T> fmt::Debug for Handle<T> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "Handle({})", self.0)
    }
}

/// What a [`Handle`] can stand for.
pub trait Followed: Any + Send + Sync + Sized {
    /// Reads the asset of this name. A figure's skin is its `member`.
    fn read<B: Backend>(scene: &mut Scene<B>, name: &str, member: &str) -> Result<Self>;
}

type Value = Arc<dyn Any + Send + Sync>;

#[derive(Default)]
pub(super) struct Handles {
    slots: Vec<Slot>,
    /// The slots of each name.
    named: HashMap<Arc<str>, Vec<u32>>,
}

struct Slot {
    kind: TypeId,
    name: Arc<str>,
    member: Arc<str>,
    /// `None` until it is read from the blobs as they are now.
    value: Option<Value>,
}

impl Handles {
    pub(super) fn forget(&mut self) {
        self.slots.iter_mut().for_each(|slot| slot.value = None);
    }
}

impl<B: Backend> Scene<B> {
    /// What a handle stands for now. It allocates only the first time after a change of blobs, so ask in each
    /// frame and keep the handle, not this.
    ///
    /// # Errors
    ///
    /// If no blob has its name any longer, or its record is damaged.
    pub fn get<T: Followed>(&mut self, handle: Handle<T>) -> Result<Arc<T>> {
        self.value(handle)?.clone().downcast().map_err(|_| foreign())
    }

    /// The same without a count of references.
    #[inline]
    pub(super) fn peek<T: Followed>(&mut self, handle: Handle<T>) -> Result<&T> {
        self.value(handle)?.downcast_ref().ok_or_else(foreign)
    }

    /// The handle of an asset that is there. It allocates only the first time.
    pub(super) fn follow<T: Followed>(&mut self, name: &str, member: &str) -> Result<Handle<T>> {
        let (Handles { slots, named }, kind) = (&self.handles, TypeId::of::<T>());
        let is_it =
            |&&index: &&u32| slots[index as usize].kind == kind && *slots[index as usize].member == *member;
        if let Some(&index) = named.get(name).into_iter().flatten().find(is_it) {
            let handle = Handle(index, PhantomData);
            return self.value(handle).map(|_| handle);
        }
        let value: Value = Arc::new(T::read(self, name, member)?);
        let (index, name) = (self.handles.slots.len() as u32, Arc::<str>::from(name));
        self.handles.named.entry(name.clone()).or_default().push(index);
        self.handles.slots.push(Slot { kind, name, member: member.into(), value: Some(value) });
        Ok(Handle(index, PhantomData))
    }

    #[inline]
    fn value<T: Followed>(&mut self, Handle(index, _): Handle<T>) -> Result<&Value> {
        let slot = self.handles.slots.get(index as usize).filter(|slot| slot.kind == TypeId::of::<T>());
        if let Slot { name, member, value: None, .. } = slot.ok_or_else(foreign)? {
            let (name, member) = (name.clone(), member.clone());
            self.handles.slots[index as usize].value = Some(Arc::new(T::read(self, &name, &member)?));
        }
        self.handles.slots[index as usize].value.as_ref().ok_or_else(foreign)
    }
}

#[cold]
fn foreign() -> Error {
    Error::OutOfRange("that handle is another renderer's".into())
}
