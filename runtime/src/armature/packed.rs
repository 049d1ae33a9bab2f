//! Arrays of numbers that are stored as their little-endian bytes, so that reading one is a copy or
//! nothing at all.

use std::marker::PhantomData;
use std::ops::{Deref, DerefMut};

use bytemuck::Pod;
use serde::de::Error;
use serde::{Deserialize, Deserializer, Serialize, Serializer};

const _: () =
    assert!(cfg!(target_endian = "little"), "armatures are read in place, as little-endian numbers");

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

impl<T: Pod> Serialize for Packed<T> {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        View::of(&self.0).serialize(serializer)
    }
}

impl<'de, T: Pod> Deserialize<'de> for Packed<T> {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        View::deserialize(deserializer).map(|view: View<'de, T>| Self(view.iter().collect()))
    }
}

/// An array that is read where it lies, however that is aligned.
#[derive(Clone, Copy, Debug)]
pub(super) struct View<'a, T>(&'a [u8], PhantomData<T>);

impl<'a, T: Pod> View<'a, T> {
    #[inline]
    pub(super) fn of(items: &'a [T]) -> Self {
        Self(bytemuck::cast_slice(items), PhantomData)
    }

    #[inline]
    pub(super) fn get(&self, index: usize) -> Option<T> {
        self.part(index, 1).map(|item| bytemuck::pod_read_unaligned(item.0))
    }

    #[inline]
    pub(super) fn part(&self, start: usize, len: usize) -> Option<Self> {
        let rest = self.0.get(start.checked_mul(size_of::<T>())?..)?;
        Some(Self(rest.get(..len.checked_mul(size_of::<T>())?)?, PhantomData))
    }

    #[inline]
    pub(super) fn iter(&self) -> impl ExactSizeIterator<Item = T> + use<'a, T> {
        self.0.chunks_exact(size_of::<T>()).map(|item| bytemuck::pod_read_unaligned(item))
    }
}

impl<T> Serialize for View<'_, T> {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        serializer.serialize_bytes(self.0)
    }
}

impl<'de: 'a, 'a, T> Deserialize<'de> for View<'a, T> {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        let bytes = <&[u8]>::deserialize(deserializer)?;
        if bytes.len() % size_of::<T>() != 0 {
            return Err(D::Error::custom("an array ends within an item"));
        }
        Ok(Self(bytes, PhantomData))
    }
}
