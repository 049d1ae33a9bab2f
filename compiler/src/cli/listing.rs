//! `deckle inspect` for people: the same values as its JSON, in lines.

use deckle::runtime::Blob;
use indicatif::DecimalBytes;
use serde_json::Value;

/// The longest value that is shown whole.
const MAX_WIDTH: usize = 100;

pub fn blob(blob: &Blob, all: &Value) -> String {
    let (len, draft) =
        (DecimalBytes(blob.as_bytes().len() as u64), if blob.is_draft() { ", a draft" } else { "" });
    let mut lines = vec![format!("format {}, {len}{draft}", all["format_version"])];
    for (kind, entries) in all.as_object().into_iter().flatten() {
        let Some(entries) = entries.as_array().filter(|entries| !entries.is_empty()) else { continue };
        if kind == "languages" {
            lines.push(format!("\nlanguages: {}", entries.iter().map(plain).collect::<Vec<_>>().join(", ")));
            continue;
        }
        if kind == "sheets" {
            let shared: Vec<&Value> = entries.iter().filter(|sheet| sheet["streamed"] == false).collect();
            lines.push(format!(
                "\nsheets: {} shared, {} streamed",
                shared.len(),
                entries.len() - shared.len()
            ));
            lines.extend(shared.chunk_by(|a, b| a == b).map(|same| {
                format!(
                    "  {} of {}x{}, {}",
                    same.len(),
                    same[0]["width"],
                    same[0]["height"],
                    plain(&same[0]["compression"])
                )
            }));
            continue;
        }
        lines.push(format!("\n{kind}: {}", entries.len()));
        let width =
            entries.iter().map(|entry| plain(&entry["name"]).chars().count()).max().unwrap_or(0).min(60);
        lines.extend(
            entries.iter().map(|entry| {
                format!("  {:width$}  {}", plain(&entry["name"]), gist(entry)).trim_end().into()
            }),
        );
    }
    lines.join("\n")
}

pub fn asset(asset: &Value) -> String {
    let mut lines = vec![plain(&asset["name"])];
    for (key, value) in
        asset.as_object().into_iter().flatten().filter(|(key, value)| *key != "name" && !value.is_null())
    {
        match value {
            Value::Array(items) if items.iter().any(Value::is_object) => {
                lines.push(format!("  {key}"));
                lines.extend(items.iter().map(|item| format!("    {}", shortened(item))));
            }
            Value::Object(fields) => {
                lines.push(format!("  {key}"));
                lines.extend(fields.iter().map(|(key, value)| format!("    {key:<10} {}", shortened(value))));
            }
            _ => lines.push(format!("  {key:<12} {}", shortened(value))),
        }
    }
    lines.join("\n")
}

/// An entry's size, group, and the length of each of its lists of names or tiers.
fn gist(entry: &Value) -> String {
    let size = entry.get("size").map(|size| match entry["family"].as_str() {
        Some(family) => format!("{family} at {size}"),
        None => format!("{}x{}", size[0], size[1]),
    });
    let count = |key: &str| {
        entry[key].as_array().filter(|list| list.len() != 1).map(|list| format!("{} {key}", list.len()))
    };
    let group = entry["group"].as_str().map(|group| format!("group {group}"));
    let parts = [size, count("tiers"), count("frames"), count("clips"), count("skins"), group];
    parts.into_iter().flatten().collect::<Vec<_>>().join(", ")
}

fn plain(value: &Value) -> String {
    match value {
        Value::String(text) => text.clone(),
        Value::Array(items) => format!("[{}]", items.iter().map(plain).collect::<Vec<_>>().join(", ")),
        Value::Object(keys) => {
            keys.iter().map(|(key, value)| format!("{key} {}", plain(value))).collect::<Vec<_>>().join("; ")
        }
        _ => value.to_string(),
    }
}

fn shortened(value: &Value) -> String {
    let text = plain(value);
    match text.char_indices().nth(MAX_WIDTH) {
        Some((end, _)) => format!("{}…", &text[..end]),
        None => text,
    }
}
