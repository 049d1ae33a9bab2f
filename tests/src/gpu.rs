//! A headless device.
