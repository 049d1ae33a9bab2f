//! A device's refusals as values.

use std::pin::pin;
use std::task::{Context, Poll, Waker};

/// Makes something on a device, and says why if that refuses. wgpu would panic instead.
pub(super) fn attempt<T>(device: &wgpu::Device, make: impl FnOnce() -> T) -> (T, Option<String>) {
    // A browser's WebGPU answers later, so its errors are left to the game's handler.
    if device.adapter_info().backend == wgpu::Backend::BrowserWebGpu {
        return (make(), None);
    }
    use wgpu::ErrorFilter::{Internal, OutOfMemory, Validation};
    let scopes = [Validation, Internal, OutOfMemory].map(|filter| device.push_error_scope(filter));
    let (made, mut refusal) = (make(), None);
    for scope in scopes.into_iter().rev() {
        if let Poll::Ready(Some(error)) = pin!(scope.pop()).poll(&mut Context::from_waker(Waker::noop())) {
            refusal.get_or_insert_with(|| error.to_string().split_whitespace().collect::<Vec<_>>().join(" "));
        }
    }
    (made, refusal)
}

/// The same for what is of no use once it is refused.
pub(super) fn granted<T>(device: &wgpu::Device, make: impl FnOnce() -> T) -> Result<T, String> {
    let (made, refusal) = attempt(device, make);
    refusal.map_or(Ok(made), Err)
}
