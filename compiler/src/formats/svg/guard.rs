//! Catches what usvg and filtra leave out, which they tell only to `log`, and their panics.

use std::cell::RefCell;
use std::panic::{self, AssertUnwindSafe};
use std::sync::Once;

use crate::faults::Fault;

/// Parts of the messages about what a browser passes over too, or what is reported in better words.
#[rustfmt::skip]
const HARMLESS: &[&str] = &[
    "has an invalid", "less than 2 points", "Error during path parsing", "Failed to parse", "Invalid ", "zero-sized",
    "ircular", "cannot reference", "lacks the", "valid 'clip-path' child", "not a valid filter primitive",
    "No fonts with", "No match for", "Fallback from", "malformed bbox", "filter input isn't supported",
];

thread_local! {
    /// There is a list while the thread is guarded.
    static HEARD: RefCell<Option<Vec<String>>> = const { RefCell::new(None) };
}

struct Listener;

impl log::Log for Listener {
    fn enabled(&self, _: &log::Metadata<'_>) -> bool {
        HEARD.with_borrow(Option::is_some)
    }

    fn log(&self, record: &log::Record<'_>) {
        if record.level() <= log::Level::Warn
            && ["usvg", "filtra"].iter().any(|name| record.target().starts_with(name))
        {
            HEARD.with_borrow_mut(|heard| heard.as_mut().map(|heard| heard.push(record.args().to_string())));
        }
    }

    fn flush(&self) {}
}

/// Runs `work`, which reads or draws `file`. A program with a logger of its own gets their
/// messages there instead.
pub fn guard<T>(file: &str, allow_unsupported: bool, work: impl FnOnce() -> T) -> Result<T, Fault> {
    static LISTEN: Once = Once::new();
    LISTEN.call_once(|| {
        if log::set_logger(&Listener).is_ok() {
            log::set_max_level(log::LevelFilter::Warn);
        }
        let print = panic::take_hook();
        panic::set_hook(Box::new(move |panic| {
            if HEARD.with_borrow(Option::is_none) {
                print(panic);
            }
        }));
    });
    let outer = HEARD.replace(Some(Vec::new()));
    let result = panic::catch_unwind(AssertUnwindSafe(work));
    let heard = HEARD.replace(outer).unwrap_or_default();
    let value = result.map_err(|panic| {
        let cause =
            panic.downcast_ref::<String>().map(String::as_str).or(panic.downcast_ref::<&str>().copied());
        Fault::new(
            file,
            format!("cannot be drawn, through a bug in the SVG library: {:.200}", cause.unwrap_or("a panic")),
        )
        .help("convert its text and effects to paths, or export it as a bitmap; and please report it")
    })?;
    match heard
        .iter()
        .find(|message| !allow_unsupported && !HARMLESS.iter().any(|part| message.contains(part)))
    {
        Some(message) => Err(super::plain::unsupported(
            Fault::new(file, format!("a part cannot be drawn: {message:.200}")),
            "export it as a bitmap",
        )),
        None => Ok(value),
    }
}

#[cfg(test)]
mod tests {
    use super::guard;

    #[test]
    fn a_panic_and_a_part_that_is_left_out_name_the_file() {
        let panic = guard("a.svg", true, || panic!("index {}", 3)).unwrap_err();
        assert!(panic.file == "a.svg" && panic.cause.ends_with("index 3"), "{panic:?}");
        let warn =
            |allow, message: &str| guard("a.svg", allow, || log::warn!(target: "usvg::image", "{message}"));
        assert!(warn(false, "Failed to decode a PNG image.").unwrap_err().cause.contains("PNG"));
        assert!(warn(true, "Failed to decode a PNG image.").is_ok());
        assert!(warn(false, "Rect '' has an invalid 'width' value. Skipped.").is_ok());
    }
}
