//! Serves one folder's files, with ranges, as a static host does.

use std::fs::File;
use std::io::{Read, Seek, SeekFrom};
use std::net::SocketAddr;
use std::path::Path;

use anyhow::{Context, Result, anyhow};
use tiny_http::{Header, Request, Response, ResponseBox};

pub struct Server(tiny_http::Server);

impl Server {
    pub fn bind(address: SocketAddr) -> Result<Self> {
        let server = tiny_http::Server::http(address);
        server
            .map(Self)
            .map_err(|cause| anyhow!("cannot serve at {address}: {cause}; choose another --address"))
    }

    pub fn url(&self) -> String {
        format!("http://{}/", self.0.server_addr())
    }

    /// Never returns.
    pub fn serve(&self, folder: &Path) {
        std::thread::scope(|scope| {
            for request in self.0.incoming_requests() {
                scope.spawn(move || {
                    let response = answer(&request, folder).unwrap_or_else(|_| Response::empty(404).boxed());
                    // The browser may have gone.
                    _ = request.respond(response);
                });
            }
        });
    }
}

fn answer(request: &Request, folder: &Path) -> Result<ResponseBox> {
    let path = request.url().split('?').next().unwrap_or_default().trim_start_matches('/');
    let name = percent_encoding::percent_decode_str(if path.is_empty() { "index.html" } else { path });
    let name = name.decode_utf8()?;
    // Only what the folder lists is served, so no address leads out of it.
    let entry =
        folder.read_dir()?.flatten().find(|entry| entry.file_name() == *name).context("no such file")?;
    let (mut file, len) = (File::open(entry.path())?, entry.metadata()?.len());
    let kind = match name.rsplit('.').next() {
        Some("html") => "text/html; charset=utf-8",
        Some("js") => "text/javascript",
        Some("txt") => "text/plain; charset=utf-8",
        Some("wasm") => "application/wasm",
        _ => "application/octet-stream",
    };
    let mut headers = vec![format!("Content-Type: {kind}"), "Cache-Control: no-cache".into()];
    let range = request.headers().iter().find(|header| header.field.equiv("Range")).and_then(|header| {
        let (first, last) = header.value.as_str().strip_prefix("bytes=")?.split_once('-')?;
        Some(first.parse().ok()?..last.parse().map_or(len, |last: u64| last.saturating_add(1).min(len)))
    });
    let (status, range) = match range {
        None => (200, 0..len),
        Some(range) if range.is_empty() => (416, 0..0),
        Some(range) => {
            headers.push(format!("Content-Range: bytes {}-{}/{len}", range.start, range.end - 1));
            (206, range)
        }
    };
    file.seek(SeekFrom::Start(range.start))?;
    let (headers, count) = (headers.iter().flat_map(|line| line.parse::<Header>()), range.end - range.start);
    Ok(Response::new(status.into(), headers.collect(), file.take(count), Some(count as usize), None).boxed())
}
