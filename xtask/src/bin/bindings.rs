//! `bindings WASM FOLDER NAME`: what the command `wasm-bindgen --target web` does, at the lock file's version.
//! It is a program of its own, so that only the chores for browsers build its libraries.

use anyhow::{Result, bail};

fn main() -> Result<()> {
    let [_, wasm, folder, name] = &Vec::from_iter(std::env::args())[..] else {
        bail!("usage: WASM FOLDER NAME")
    };
    wasm_bindgen_cli_support::Bindgen::new()
        .input_path(wasm)
        .out_name(name)
        .web(true)?
        .typescript(false)
        .omit_default_module_path(false)
        .remove_name_section(true)
        .remove_producers_section(true)
        .generate(folder)
}
