//! Correctly rounded versions of some C functions, for Deckle and for its libraries alike.
//!
//! In mingw-w64, `round` takes the number just under a half to 1, which moves a shadow by a pixel, and `fma`
//! rounds twice. `acos` and `cos` miss the last bit far more often than glibc's, and that shows where
//! tiny-skia cuts a curve.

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

#[unsafe(no_mangle)]
extern "C" fn acos(x: f64) -> f64 {
    pxfm::f_acos(x)
}

#[unsafe(no_mangle)]
extern "C" fn cos(x: f64) -> f64 {
    pxfm::f_cos(x)
}
