//! The hashes that tell whether sources, settings or pixels are the same.

use serde::Serialize;
use twox_hash::XxHash3_128;

/// A 128-bit XXH3 hash, as bytes so that postcard stores it at a fixed size.
pub type Hash = [u8; 16];

pub fn of_bytes(bytes: &[u8]) -> Hash {
    XxHash3_128::oneshot(bytes).to_le_bytes()
}

pub fn of_value(value: &(impl Serialize + ?Sized)) -> Hash {
    of_bytes(&encode(value))
}

/// A value as postcard bytes.
pub fn encode(value: &(impl Serialize + ?Sized)) -> Vec<u8> {
    postcard::to_stdvec(value).expect("the compiler's own types have lengths that postcard can state")
}
