//! In a browser: a blob that is opened by its URL, and fetched as it is drawn.

mod front;
mod request;

use std::ops::Range;
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};

use js_sys::Date;
use wasm_bindgen_futures::spawn_local;

use self::front::{Front, give};
use self::request::{Failure, Request, pause};
use crate::format::checksum;
use crate::{Blob, Error, Ranges, Result};

/// The most requests at once. The rest wait, and are dropped if their art leaves the screen meanwhile.
const MOST_REQUESTS: usize = 12;
/// How often opening is tried. The pauses between tries come to about 12 seconds.
const TRIES: u32 = 7;
/// The shortest and the longest pause before another try, in milliseconds.
const PAUSES: [f64; 2] = [250.0, 4000.0];
/// How long fetching must have failed to be [trouble](WebFile::trouble).
const GRACE: f64 = 1500.0;

/// A blob on a web server, which needs only to serve files. `docs/web.md` is the guide.
///
/// Opening fetches the tables, so no look-up has to wait. Pixels are fetched as they are drawn, and again
/// if that fails, whether or not the `WebFile` is kept.
#[derive(Debug)]
pub struct WebFile(Arc<Link>);

/// The way to one version of a blob.
#[derive(Debug)]
struct Link {
    url: String,
    /// The checksum of its header and tables.
    identity: u64,
    state: Mutex<State>,
}

#[derive(Debug, Default)]
struct State {
    requests: usize,
    /// The [`Ranges::damaged`] that has been looked into.
    damaged: u32,
    /// Set while the server may have another blob, and for good once it has. Nothing is fetched meanwhile.
    is_doubted: bool,
    successor: Option<(WebFile, Blob)>,
    /// The times of the first and the last failure in a row, and the cause of the last.
    failing: Option<([f64; 2], String)>,
}

impl State {
    /// Failures lapse once nothing is being tried.
    fn failing(&self, now: f64) -> Option<(f64, &String)> {
        let ([first, last], cause) = self.failing.as_ref()?;
        (self.requests > 0 || now - last < 2.0 * PAUSES[1]).then_some((*first, cause))
    }
}

/// The pause after so many tries.
fn back_off(tries: u32) -> f64 {
    (PAUSES[0] * f64::from(1 << tries.clamp(1, 9)) / 2.0).min(PAUSES[1])
}

impl WebFile {
    /// Opens the blob at `url`, which may be relative to the page. `progress` gets the bytes that have come
    /// and how many are due: those of the tables, or of the whole blob if its server sends no ranges.
    ///
    /// # Errors
    ///
    /// If the server has no such file, if that is no blob, or if the connection keeps failing.
    pub async fn open(url: &str, mut progress: impl FnMut(u64, u64)) -> Result<(Self, Blob)> {
        let mut tries = 1;
        loop {
            match Front::fetch(url, &mut progress).await {
                Ok(front) => return Self::on(url, front),
                Err(failure) if failure.is_final() || tries == TRIES => {
                    return Err(Error::Io { path: url.into(), cause: std::io::Error::other(failure) });
                }
                Err(_) => pause(back_off(tries)).await,
            }
            tries += 1;
        }
    }

    /// The new blob, once this one has turned out to be replaced on the server; give it to the renderer's
    /// `replace`. The old one keeps what it has, and gets nothing more.
    pub fn poll(&mut self) -> Option<Blob> {
        let (file, blob) = self.0.state().successor.take()?;
        *self = file;
        Some(blob)
    }

    /// Why pixels are not arriving, once that has gone on for more than a moment. They are still being tried.
    pub fn trouble(&self) -> Option<String> {
        let (state, now) = (self.0.state(), Date::now());
        state.failing(now).filter(|(since, _)| now - since > GRACE).map(|(_, cause)| cause.clone())
    }

    fn on(url: &str, front: Front) -> Result<(Self, Blob)> {
        let identity = checksum(front.split()?.0);
        let link = Arc::new(Link { url: url.into(), identity, state: Mutex::default() });
        let host = link.clone();
        // The task runs once the frame is over, so all that the frame wants is merged.
        let ranges = Ranges::hosted(move |ranges| spawn_local(host.clone().serve(ranges.clone())));
        Ok((Self(link), front.open(&ranges)?))
    }
}

impl Link {
    async fn serve(self: Arc<Self>, ranges: Ranges) {
        let damaged = ranges.damaged();
        if std::mem::replace(&mut self.state().damaged, damaged) != damaged {
            self.doubt(&ranges);
        }
        let mut state = self.state();
        if state.failing(Date::now()).is_none() {
            state.failing = None;
        }
        for range in ranges.wanted() {
            if state.is_doubted || state.requests == MOST_REQUESTS {
                ranges.answer(range, Err("it has to wait"));
            } else {
                state.requests += 1;
                spawn_local(self.clone().fetch(ranges.clone(), range));
            }
        }
    }

    async fn fetch(self: Arc<Self>, ranges: Ranges, range: Range<u64>) {
        let mut bytes = Vec::new();
        let outcome = match Request::send(&self.url, Some(range.clone())).await {
            // One download of the whole blob will serve them all.
            Ok(request) if request.is_whole() => {
                self.doubt(&ranges);
                Ok(())
            }
            Ok(request) => request.read(&mut bytes, |_| {}).await,
            Err(failure) => Err(failure),
        };
        bytes.truncate((range.end - range.start) as usize);
        match outcome {
            _ if !bytes.is_empty() => self.state().failing = None,
            Err(failure) => {
                // A shorter blob has no such range.
                if matches!(failure, Failure::Status(416)) {
                    self.doubt(&ranges);
                }
                self.fail(failure.to_string()).await;
            }
            Ok(()) => pause(PAUSES[0]).await,
        }
        self.state().requests -= 1;
        ranges.answer(range, Ok::<_, Failure>(bytes));
    }

    /// Finds out whether the server still has this blob.
    fn doubt(self: &Arc<Self>, ranges: &Ranges) {
        if std::mem::replace(&mut self.state().is_doubted, true) {
            return;
        }
        let (link, ranges) = (self.clone(), ranges.clone());
        spawn_local(async move {
            // A blob that is being uploaded is absent or cut short for a while.
            if let Err(cause) = link.look_again(&ranges).await {
                link.fail(cause.to_string()).await;
            }
            let mut state = link.state();
            state.is_doubted = state.successor.is_some();
        });
    }

    async fn look_again(&self, ranges: &Ranges) -> Result<(), Box<dyn std::error::Error>> {
        let front = Front::fetch(&self.url, &mut |_, _| {}).await?;
        let (tables, pixels) = front.split()?;
        if checksum(tables) == self.identity {
            give(ranges, tables.len() as u64, pixels.into());
            // A cache on the way may hold an older blob's pixels for a while.
            pause(back_off(ranges.damaged())).await;
        } else {
            self.state().successor = Some(WebFile::on(&self.url, front)?);
        }
        Ok(())
    }

    /// Notes a failure, and pauses the longer the longer they have gone on.
    async fn fail(&self, cause: String) {
        let now = Date::now();
        let since = self.state().failing(now).map_or(now, |(since, _)| since);
        self.state().failing = Some(([since, now], cause));
        pause(((now - since) / 2.0).clamp(PAUSES[0], PAUSES[1])).await;
    }

    fn state(&self) -> MutexGuard<'_, State> {
        self.state.lock().unwrap_or_else(PoisonError::into_inner)
    }
}
