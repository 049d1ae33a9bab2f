//! One HTTP request, by the browser's `fetch`, in a page or in a worker.

use std::future::poll_fn;
use std::ops::Range;
use std::pin::Pin;
use std::task::Poll;

use js_sys::{Function, Promise, Uint8Array};
use wasm_bindgen::prelude::*;
use wasm_bindgen_futures::JsFuture;
use web_sys::{
    AbortController, Headers, ReadableStreamDefaultReader, ReadableStreamReadResult, RequestCache,
    RequestInit, Response,
};

/// A connection that sends nothing for so many milliseconds has dropped.
const SILENCE: f64 = 15_000.0;

#[wasm_bindgen]
extern "C" {
    fn fetch(url: &str, options: &RequestInit) -> Promise;
    #[wasm_bindgen(js_name = setTimeout)]
    fn set_timeout(then: &Function, milliseconds: f64) -> JsValue;
    #[wasm_bindgen(js_name = clearTimeout)]
    fn clear_timeout(timer: &JsValue);
}

#[derive(Debug, thiserror::Error)]
pub(super) enum Failure {
    #[error("the server answered {0}")]
    Status(u16),
    #[error("the connection failed, or the server does not let this page read it")]
    Connection,
}

impl From<JsValue> for Failure {
    fn from(_: JsValue) -> Self {
        Self::Connection
    }
}

impl Failure {
    /// Whether the server has said that asking again is no use.
    pub(super) fn is_final(&self) -> bool {
        matches!(self, Self::Status(status) if *status < 500 && ![408, 429].contains(status))
    }
}

/// A response whose body is still to be read. Dropping it ends the download.
pub(super) struct Request {
    control: Control,
    response: Response,
}

struct Control(Option<AbortController>);

impl Drop for Control {
    fn drop(&mut self) {
        self.0.iter().for_each(AbortController::abort);
    }
}

impl Request {
    pub(super) async fn send(url: &str, range: Option<Range<u64>>) -> Result<Self, Failure> {
        let (control, options, headers) = (AbortController::new()?, RequestInit::new(), Headers::new()?);
        if let Some(Range { start, end }) = range {
            headers.set("Range", &format!("bytes={start}-{}", end - 1))?;
        }
        options.set_headers(&headers);
        options.set_signal(Some(&control.signal()));
        // The browser's cache could hold ranges of an older blob.
        options.set_cache(RequestCache::NoStore);
        let control = Control(Some(control));
        let response: Response = in_time(fetch(url, &options)).await?.unchecked_into();
        if response.ok() { Ok(Self { control, response }) } else { Err(Failure::Status(response.status())) }
    }

    /// Whether the body is the whole file, and not a range of it.
    pub(super) fn is_whole(&self) -> bool {
        self.response.status() != 206
    }

    /// Adds the body to `bytes`, as far as it comes, and shows them to `watch` as they grow.
    pub(super) async fn read(
        mut self,
        bytes: &mut Vec<u8>,
        mut watch: impl FnMut(&[u8]),
    ) -> Result<(), Failure> {
        let Some(body) = self.response.body() else { return Ok(()) };
        let reader = ReadableStreamDefaultReader::new(&body)?;
        loop {
            let next: ReadableStreamReadResult = in_time(reader.read()).await?.unchecked_into();
            if next.get_done() == Some(true) {
                self.control.0 = None;
                return Ok(());
            }
            bytes.extend(next.get_value().unchecked_into::<Uint8Array>().to_vec());
            watch(bytes);
        }
    }
}

pub(super) async fn pause(milliseconds: f64) {
    _ = JsFuture::from(Promise::new(&mut |wake, _| _ = set_timeout(&wake, milliseconds))).await;
}

async fn in_time(promise: Promise) -> Result<JsValue, Failure> {
    let mut timer = JsValue::UNDEFINED;
    let alarm = Promise::new(&mut |wake, _| timer = set_timeout(&wake, SILENCE));
    let [mut answer, mut alarm] = [promise, alarm].map(JsFuture::from);
    let outcome = poll_fn(|context| match Pin::new(&mut answer).poll(context) {
        Poll::Ready(answer) => Poll::Ready(answer.ok()),
        Poll::Pending => Pin::new(&mut alarm).poll(context).map(|_| None),
    });
    let outcome = outcome.await;
    clear_timeout(&timer);
    outcome.ok_or(Failure::Connection)
}
