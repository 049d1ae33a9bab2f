//! Names that the Rust compiler checks.

use std::marker::PhantomData;
use std::ops::Deref;

use crate::format::Named;
use crate::{Blob, Result};

/// The name of an asset of kind `T`, as `deckle names` generates them. It dereferences to its text,
/// so `&NAME` goes wherever a name does.
#[derive(Debug)]
pub struct Name<T> {
    text: &'static str,
    kind: PhantomData<fn() -> T>,
}

impl<T> Name<T> {
    /// A name with this text.
    pub const fn new(text: &'static str) -> Self {
        Self { text, kind: PhantomData }
    }
}

impl<T> Clone for Name<T> {
    fn clone(&self) -> Self {
        *self
    }
}

impl<T> Copy for Name<T> {}

impl<T> Deref for Name<T> {
    type Target = str;

    fn deref(&self) -> &str {
        self.text
    }
}

impl Blob {
    /// The asset that a generated constant names, as the type that the constant has.
    pub fn asset<'a, T: Named<'a>>(&'a self, name: Name<T>) -> Result<T> {
        self.require(&name)
    }
}
