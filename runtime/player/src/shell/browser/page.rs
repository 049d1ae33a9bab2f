//! The object `page` of `web/page.js`, which does all that touches the document.

use wasm_bindgen::prelude::*;

#[wasm_bindgen(js_namespace = page)]
extern "C" {
    pub fn canvas() -> web_sys::HtmlCanvasElement;
    /// The values of a parameter of the page's address.
    pub fn parameter(name: &str) -> Vec<String>;
    /// Calls `open` with the URL and the path of the site's blob, and of each that is dropped on the page
    /// later. Calls `edit` with the number of letters to erase and the text to type in their place.
    pub fn listen(open: &Closure<dyn Fn(String, String, bool)>, edit: &Closure<dyn Fn(u32, String)>);

    /// How much of the blob's tables has come.
    pub fn opening(done: f64, total: f64);
    /// After a frame: how much of its art has loaded, whether it is fit to be seen, and the left, top, width
    /// and height of any field that is being typed in.
    pub fn drawn(loaded: f32, is_fit: bool, field: &[f32]);
    /// Hands what a frame showed to tests, as JSON.
    pub fn report(frame: &str);
    /// Says that something went wrong, over the player if that carries on, and otherwise in its place.
    pub fn complain(words: &str, is_fatal: bool);
    pub fn copy(text: &str);
    pub fn download(name: &str, bytes: &[u8]);

    pub fn keys() -> Vec<String>;
    pub fn load(key: &str) -> Option<String>;
    /// Returns whether the browser allowed it.
    pub fn store(key: &str, value: Option<&str>) -> bool;
}

#[wasm_bindgen(js_namespace = console)]
extern "C" {
    pub fn warn(words: &str);
}
