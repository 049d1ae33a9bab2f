//! Names that cost nothing to copy, compare or hash, however many entities have them.

use std::fmt;
use std::ops::Deref;

use bevy::ecs::intern::{Interned, Interner};
use deckle_runtime::{Name, NameOf};

static NAMES: Interner<str> = Interner::new();

/// The name of an asset, a skin or a clip. Make one from any text with `into()`. Each distinct text is kept
/// until the program ends. The default is empty, and names nothing.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub struct DeckleName(Interned<str>);

impl Default for DeckleName {
    fn default() -> Self {
        "".into()
    }
}

impl From<&str> for DeckleName {
    fn from(text: &str) -> Self {
        Self(NAMES.intern(text))
    }
}

impl From<String> for DeckleName {
    fn from(text: String) -> Self {
        text.as_str().into()
    }
}

impl<T> From<Name<T>> for DeckleName {
    fn from(name: Name<T>) -> Self {
        (*name).into()
    }
}

impl Deref for DeckleName {
    type Target = str;

    fn deref(&self) -> &str {
        self.0.0
    }
}

impl<T> NameOf<T> for DeckleName {
    fn text(&self) -> &str {
        self
    }
}

impl PartialEq<&str> for DeckleName {
    fn eq(&self, text: &&str) -> bool {
        **self == **text
    }
}

impl fmt::Debug for DeckleName {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        fmt::Debug::fmt(&**self, f)
    }
}

impl fmt::Display for DeckleName {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.pad(self)
    }
}
