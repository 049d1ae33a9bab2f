//! Losing the GPU, as when its driver is reset: an error in place of a crash, so that scenes can save.

use std::panic::{self, AssertUnwindSafe};
use std::sync::{Arc, OnceLock};

use anyhow::{Result, bail};

/// Why the device was lost, once it has been.
static CAUSE: OnceLock<String> = OnceLock::new();

/// Listens for the loss of `device`. The libraries that draw answer it with panics, which from then
/// on print nothing.
pub fn watch(device: &wgpu::Device) {
    device.set_device_lost_callback(|_, cause| {
        _ = CAUSE.set(if cause.is_empty() { "it was shut down".into() } else { cause });
    });
    device.on_uncaptured_error(Arc::new(|error| match error {
        wgpu::Error::OutOfMemory { .. } => _ = CAUSE.set("it is out of memory; lower --budget".into()),
        error => assert!(is_lost(), "{error}"),
    }));
    let print = panic::take_hook();
    panic::set_hook(Box::new(move |panic| {
        if !is_lost() {
            print(panic);
        }
    }));
}

pub fn is_lost() -> bool {
    CAUSE.get().is_some()
}

/// Does work on the GPU. If the device has been lost by its end, that is the error.
pub fn guard<T>(work: impl FnOnce() -> Result<T>) -> Result<T> {
    let outcome = panic::catch_unwind(AssertUnwindSafe(work));
    if let Some(cause) = CAUSE.get() {
        bail!("the GPU was lost ({cause}); start the player again");
    }
    outcome.unwrap_or_else(|panic| panic::resume_unwind(panic))
}
