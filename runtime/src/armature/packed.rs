//! Arrays of numbers that are stored as their little-endian bytes, so that reading one is a copy or
//! nothing at all.

use std::ops::{Deref, DerefMut};

use bytemuck::Pod;
use serde::de::Error;
use serde::{Deserialize, Deserializer, Serialize, Serializer};

const _: () =
    assert!(cfg!(target_endian = "little"), "armatures are read in place, as little-endian numbers");

/// A number, or an array of them.
pub trait Item: Pod {
    /// Its bytes, which may lie anywhere.
    type Bytes: Pod + std::fmt::Debug;
}

macro_rules! items {
    ($($number:ty),*) => {
        $(impl Item for $number {
            type Bytes = [u8; size_of::<$number>()];
        })*
    };
}
items!(u16, i16, u32, f32);

impl<T: Item, const N: usize> Item for [T; N]
where
    [T; N]: Pod,
    [T::Bytes; N]: Pod,
{
    type Bytes = [T::Bytes; N];
}

/// An array that is copied out of its record in one piece.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Packed<T>(pub Vec<T>);

impl<T> Deref for Packed<T> {
    type Target = [T];

    #[inline]
    fn deref(&self) -> &[T] {
        &self.0
    }
}

impl<T> DerefMut for Packed<T> {
    fn deref_mut(&mut self) -> &mut [T] {
        &mut self.0
    }
}

impl<T: Item> Serialize for Packed<T> {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        View::of(&self.0).serialize(serializer)
    }
}

impl<'de, T: Item> Deserialize<'de> for Packed<T> {
    #[inline]
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        View::deserialize(deserializer).map(|view: View<'de, T>| Self(view.to_vec()))
    }
}

/// An array that is read where it lies, however that is aligned.
#[derive(Clone, Copy, Debug)]
pub(super) struct View<'a, T: Item>(&'a [T::Bytes]);

impl<'a, T: Item> View<'a, T> {
    #[inline]
    pub(super) fn of(items: &'a [T]) -> Self {
        Self(bytemuck::cast_slice(items))
    }

    #[inline]
    pub(super) fn get(&self, index: usize) -> Option<T> {
        self.0.get(index).map(|&item| bytemuck::cast(item))
    }

    #[inline]
    pub(super) fn part(&self, [start, len]: [u32; 2]) -> Option<Self> {
        self.0.get(start as usize..(start as usize).checked_add(len as usize)?).map(Self)
    }

    #[inline]
    pub(super) fn iter(&self) -> impl ExactSizeIterator<Item = T> + use<'a, T> {
        self.0.iter().map(|&item| bytemuck::cast(item))
    }

    #[inline]
    pub(super) fn to_vec(self) -> Vec<T> {
        if self.0.is_empty() { Vec::new() } else { self.iter().collect() }
    }
}

impl<T: Item> Serialize for View<'_, T> {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        serializer.serialize_bytes(bytemuck::cast_slice(self.0))
    }
}

impl<'de: 'a, 'a, T: Item> Deserialize<'de> for View<'a, T> {
    #[inline]
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        let items = bytemuck::try_cast_slice(<&[u8]>::deserialize(deserializer)?);
        items.map(Self).map_err(|_| D::Error::custom("an array ends within an item"))
    }
}
