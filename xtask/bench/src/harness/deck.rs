//! Rewrites SVG text for the sets, so that every peer gets one file for each picture, at its size.

use std::collections::HashMap;

use anyhow::{Context, Result};
use roxmltree::{Document, Node, ParsingOptions};

pub const RANKS: [&str; 13] = ["1", "2", "3", "4", "5", "6", "7", "8", "9", "10", "jack", "queen", "king"];

/// `text`, stretched to `size`.
pub fn resized(text: &str, size: [u32; 2]) -> Result<String> {
    let document = parse(text)?;
    let root = document.root_element();
    let view_box = root.attribute("viewBox").context("the picture has no viewBox")?;
    Ok(opening(root, size, view_box) + &text[start_tag(root).end..])
}

/// The id and the SVG of each card of a deck that is laid out 13 across and 5 down. A card holds
/// only what it refers to.
pub fn split(text: &str, size: [u32; 2]) -> Result<Vec<(String, String)>> {
    let document = parse(text)?;
    let root = document.root_element();
    let ids: HashMap<&str, Node> =
        root.descendants().filter_map(|node| Some((node.attribute("id")?, node))).collect();
    let page = ["width", "height"].map(|name| root.attribute(name).unwrap_or_default()).join(" ");
    let view = root.attribute("viewBox").map_or(format!("0 0 {page}"), Into::into);
    let view: Vec<f64> = view.split_whitespace().map(str::parse).collect::<Result<_, _>>()?;
    let (width, height) = (view[2] / 13.0, view[3] / 5.0);

    let mut cards = Vec::new();
    for (row, suit) in (0u8..).zip(["club", "diamond", "heart", "spade"]) {
        for (column, rank) in (0u8..).zip(RANKS) {
            let id = format!("{suit}_{rank}");
            let card = *ids.get(id.as_str()).with_context(|| format!("the deck has no {id}"))?;
            let (x, y) = (view[0] + f64::from(column) * width, view[1] + f64::from(row) * height);
            let defs: String = needed(card, &ids).iter().map(|node| &text[node.range()]).collect();
            let parents = card.ancestors().skip(1).take_while(|parent| *parent != root);
            let body = parents.fold(text[card.range()].to_owned(), |inner, parent| {
                let end = text[parent.range()].rfind("</").unwrap_or(0);
                format!("{}{inner}{}", &text[start_tag(parent)], &text[parent.range()][end..])
            });
            let opening = opening(root, size, &format!("{x:.3} {y:.3} {width:.3} {height:.3}"));
            cards.push((id, format!("{opening}<defs>{defs}</defs>{body}</svg>")));
        }
    }
    Ok(cards)
}

/// The outermost elements outside `card` that it or its ancestors refer to, however indirectly.
fn needed<'a, 'i>(card: Node<'a, 'i>, ids: &HashMap<&str, Node<'a, 'i>>) -> Vec<Node<'a, 'i>> {
    let (mut found, mut unread): (_, Vec<Node>) =
        (vec![card], card.descendants().chain(card.ancestors()).collect());
    while let Some(node) = unread.pop() {
        for link in node.attributes().flat_map(|attribute| attribute.value().split('#').skip(1)) {
            let id = link.split([')', '"', '\'']).next().unwrap_or(link);
            if let Some(&target) = ids.get(id).filter(|target| !found.contains(target)) {
                found.push(target);
                unread.extend(target.descendants());
            }
        }
    }
    let outermost = |node: &Node| !node.ancestors().skip(1).any(|parent| found.contains(&parent));
    let mut needed: Vec<Node> = found[1..].iter().copied().filter(outermost).collect();
    needed.sort_by_key(|node| node.range().start);
    needed
}

/// All of the text up to the end of the root's start tag, with a new size and view box.
fn opening(root: Node, [width, height]: [u32; 2], view_box: &str) -> String {
    let mut text = root.document().input_text()[..start_tag(root).end - 1].to_owned();
    for attribute in root.attributes().rev() {
        if attribute.namespace().is_none()
            && ["width", "height", "viewBox", "preserveAspectRatio"].contains(&attribute.name())
        {
            text.replace_range(attribute.range(), "");
        }
    }
    format!(r#"{text} width="{width}" height="{height}" viewBox="{view_box}" preserveAspectRatio="none">"#)
}

/// The range of the start tag of an element that has children.
fn start_tag(element: Node) -> std::ops::Range<usize> {
    element.range().start..element.first_child().map_or(element.range().end, |child| child.range().start)
}

fn parse(text: &str) -> Result<Document<'_>> {
    Ok(Document::parse_with_options(text, ParsingOptions { allow_dtd: true, ..ParsingOptions::default() })?)
}
