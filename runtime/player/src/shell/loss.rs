//! Losing the GPU, as when its driver is reset: noticing it without a crash, and starting it again.

use std::panic::{self, AssertUnwindSafe};
use std::sync::{Arc, Mutex, Once, OnceLock, PoisonError};
use std::time::{Duration, Instant};

use anyhow::{Context, Result, bail};

/// How long a driver is given to come back, and the time between two tries.
const PATIENCE: Duration = Duration::from_secs(10);
const PAUSE: Duration = Duration::from_millis(250);

/// What a device has reported. One that has been replaced goes on reporting to its own.
#[derive(Default)]
struct Health {
    lost: OnceLock<()>,
    error: OnceLock<String>,
}

static CURRENT: Mutex<Option<Arc<Health>>> = Mutex::new(None);

fn health() -> Arc<Health> {
    CURRENT.lock().unwrap_or_else(PoisonError::into_inner).clone().unwrap_or_default()
}

/// Listens to `device`, in place of the last. The libraries that draw answer its loss with panics,
/// which then print nothing.
pub fn watch(device: &wgpu::Device) {
    let [health, for_loss, for_errors] = std::array::repeat(Arc::<Health>::default());
    *CURRENT.lock().unwrap_or_else(PoisonError::into_inner) = Some(health);
    device.set_device_lost_callback(move |_, _| _ = for_loss.lost.set(()));
    device.on_uncaptured_error(Arc::new(move |error| {
        _ = for_errors.error.set(match error {
            wgpu::Error::OutOfMemory { .. } => "the GPU is out of memory; lower --budget".into(),
            error => format!("the GPU refused to draw: {error}"),
        });
    }));
    static HOOK: Once = Once::new();
    HOOK.call_once(|| {
        let print = panic::take_hook();
        panic::set_hook(Box::new(move |panic| {
            if !has_failed() {
                print(panic);
            }
        }));
    });
}

/// Whether the device has been lost, or has reported an error.
pub fn has_failed() -> bool {
    let health = health();
    health.lost.get().is_some() || health.error.get().is_some()
}

/// Does work on the GPU; `None` if the device has been lost by its end.
pub fn guard<T>(work: impl FnOnce() -> Result<T>) -> Result<Option<T>> {
    let (outcome, health) = (panic::catch_unwind(AssertUnwindSafe(work)), health());
    match (health.lost.get(), health.error.get()) {
        (Some(()), _) => Ok(None),
        (None, Some(error)) => bail!("{error}"),
        (None, None) => outcome.unwrap_or_else(|panic| panic::resume_unwind(panic)).map(Some),
    }
}

/// Tries to `start` the GPU until its driver is back.
pub fn restart<T>(mut start: impl FnMut() -> Result<T>) -> Result<T> {
    let began = Instant::now();
    loop {
        match start() {
            Err(_) if began.elapsed() < PATIENCE => std::thread::sleep(PAUSE),
            outcome => return outcome.context("the GPU was lost, and has not come back"),
        }
    }
}
