//! The text of the template that a card's back is.

use crate::config::Reading;
use crate::discover::File;
use crate::faults::Fault;
use crate::formats::svg::{self, Document};
use crate::formats::{self, Format};
use crate::job::Context;

/// The template of the back `file`.
pub fn text(cx: &Context<'_>, file: &File) -> Result<String, Fault> {
    if !Format::Svg.has(file) {
        return Ok(showing(formats::picture(cx, file, Reading::default())?.size()));
    }
    let text = svg::read(cx, file)?;
    Document::parse(cx, &file.path, &text)?;
    Ok(text)
}

/// A template that is filled by one linked picture.
pub fn showing([width, height]: [f32; 2]) -> String {
    let sides = format!("width='{width}' height='{height}'");
    format!("<svg xmlns='http://www.w3.org/2000/svg' {sides}><image href='back' {sides}/></svg>")
}
