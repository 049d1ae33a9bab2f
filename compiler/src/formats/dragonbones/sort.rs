//! Tells skeletons and atlases from a game's own JSON, by the outermost keys alone.

use std::fmt;

use serde::Deserializer;
use serde::de::{Error, IgnoredAny, MapAccess, SeqAccess, Visitor};
use serde_json::Value;

use crate::discover::{File, text};

pub enum Sort {
    Skeleton,
    /// With the `name` that it gives.
    Atlas(Option<String>),
    /// It has no keys, or cannot be read at all.
    Blank,
    /// It stops being JSON before anything has said what it is.
    Broken,
    Other,
}

pub fn of(file: &File) -> Sort {
    let sort = file.read().map_or(Sort::Blank, |bytes| of_bytes(&bytes));
    if matches!(sort, Sort::Broken | Sort::Other) {
        file.pass_over();
    }
    sort
}

/// Whether these bytes of a JSON file are a skeleton or an atlas.
pub fn is_of_a_rig(bytes: &[u8]) -> bool {
    matches!(of_bytes(bytes), Sort::Skeleton | Sort::Atlas(_))
}

fn of_bytes(bytes: &[u8]) -> Sort {
    // One wrong letter does not hide what a file is.
    let text = text("", bytes);
    let mut json = serde_json::Deserializer::from_slice(text.as_deref().map_or(bytes, str::as_bytes));
    let mut keys = Keys::default();
    match json.deserialize_map(&mut keys) {
        _ if keys.is_skeleton() => Sort::Skeleton,
        _ if keys.regions => Sort::Atlas(keys.name),
        Err(error) if error.is_data() => Sort::Other,
        Err(error) if error.is_eof() && keys.armatures => Sort::Skeleton,
        Err(error) if keys.any || !error.is_eof() => Sort::Broken,
        _ if !keys.any => Sort::Blank,
        _ => Sort::Other,
    }
}

/// What the keys have shown so far. A skeleton is known in its first lines, and is read no further.
#[derive(Default)]
struct Keys {
    any: bool,
    name: Option<String>,
    regions: bool,
    armatures: bool,
    /// Whether there is a key that DragonBones writes beside its armatures, or in one.
    of_a_rig: bool,
    in_armature: bool,
}

impl Keys {
    fn is_skeleton(&self) -> bool {
        self.armatures && self.of_a_rig
    }
}

impl<'de> Visitor<'de> for &mut Keys {
    type Value = ();

    fn expecting(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str("a rig")
    }

    fn visit_map<A: MapAccess<'de>>(self, mut map: A) -> Result<(), A::Error> {
        while let Some(key) = map.next_key::<String>()? {
            self.any = true;
            self.regions |= key == "SubTexture" && !self.in_armature;
            self.of_a_rig |= matches!(&*key, "frameRate" | "isGlobal" | "compatibleVersion")
                || self.in_armature && matches!(&*key, "bone" | "aabb" | "defaultActions");
            match &*key {
                _ if self.is_skeleton() => return Err(A::Error::custom("known")),
                "name" if !self.in_armature => {
                    self.name = map.next_value::<Value>()?.as_str().map(Into::into)
                }
                "armature" if !self.in_armature => map.next_value_seed(&mut *self)?,
                _ => _ = map.next_value::<IgnoredAny>()?,
            }
        }
        Ok(())
    }

    fn visit_seq<A: SeqAccess<'de>>(self, mut list: A) -> Result<(), A::Error> {
        if !self.in_armature {
            (self.armatures, self.in_armature) = (true, true);
            while list.next_element_seed(&mut *self)?.is_some() {}
            self.in_armature = false;
        }
        Ok(())
    }
}

impl<'de> serde::de::DeserializeSeed<'de> for &mut Keys {
    type Value = ();

    fn deserialize<D: Deserializer<'de>>(self, deserializer: D) -> Result<(), D::Error> {
        if self.in_armature { deserializer.deserialize_map(self) } else { deserializer.deserialize_seq(self) }
    }
}
