//! Exact versions of the C functions that mingw-w64 gets wrong, for Deckle and for its libraries alike.
//!
//! Its `round` takes the number just under a half to 1, which moves a shadow by a pixel, and its `fma`
//! rounds twice.

// SAFETY: each has the signature and the result that C gives its name.
#![allow(unsafe_code)]

#[unsafe(no_mangle)]
extern "C" fn round(x: f64) -> f64 {
    libm::round(x)
}

#[unsafe(no_mangle)]
extern "C" fn roundf(x: f32) -> f32 {
    libm::roundf(x)
}

#[unsafe(no_mangle)]
extern "C" fn fma(x: f64, y: f64, z: f64) -> f64 {
    libm::fma(x, y, z)
}

#[unsafe(no_mangle)]
extern "C" fn fmaf(x: f32, y: f32, z: f32) -> f32 {
    libm::fmaf(x, y, z)
}
