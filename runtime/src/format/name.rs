//! Names that the Rust compiler checks.

use std::borrow::Cow;
use std::marker::PhantomData;
use std::ops::Deref;
use std::rc::Rc;
use std::sync::Arc;

use crate::format::Named;
use crate::{Blob, Card, Result, Sprite};

/// The name of an asset of kind `T`, as `deckle names` generates them. It goes wherever a name of that
/// kind does, and dereferences to its text.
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

/// What names an asset of kind `T`: any text, or a [`Name`] of that kind. A card's names its sprite too.
///
/// ```
/// # use deckle_runtime::{Blob, Name, Sequence, Sprite};
/// const WALK: Name<Sequence> = Name::new("walk");
/// fn has_it(blob: &Blob) -> bool { blob.require::<Sequence>(WALK).is_ok() }
/// ```
///
/// ```compile_fail,E0277
/// # use deckle_runtime::{Blob, Name, Sequence, Sprite};
/// const WALK: Name<Sequence> = Name::new("walk");
/// fn has_it(blob: &Blob) -> bool { blob.require::<Sprite>(&WALK).is_ok() }
/// ```
#[diagnostic::on_unimplemented(
    message = "`{Self}` is not the name of a `{T}`",
    label = "this is for another kind of asset"
)]
pub trait NameOf<T> {
    /// The name.
    fn text(&self) -> &str;
}

macro_rules! names {
    ($([$($generics:tt)*] $name:ty: $kind:ty;)*) => {$(
        impl<$($generics)*> NameOf<$kind> for $name {
            #[inline]
            fn text(&self) -> &str {
                self
            }
        }
    )*};
}

names! {
    [T] Name<T>: T;
    [] Name<Card<'_>>: Sprite<'_>;
    [T] str: T;
    [T] String: T;
    [T] Box<str>: T;
    [T] Rc<str>: T;
    [T] Arc<str>: T;
    [T] Cow<'_, str>: T;
}

impl<T, N: NameOf<T> + ?Sized> NameOf<T> for &N {
    #[inline]
    fn text(&self) -> &str {
        N::text(self)
    }
}

impl Blob {
    /// The asset that a generated constant names, as the type that the constant has.
    pub fn asset<'a, T: Named<'a>>(&'a self, name: Name<T>) -> Result<T> {
        self.require(name)
    }
}
