//! The pictures that a card can show beyond the files that its template links to.

use std::collections::BTreeMap;
use std::sync::Arc;

use serde::Serialize;

use super::table::fold;
use crate::config::{CardRule, Rule};
use crate::discover::File;
use crate::fault::Fault;
use crate::import::svg::{self, Art};
use crate::import::{is_picture, rigs};
use crate::job::{Content, Context, Shared};

/// Starts the link by which rules text shows a file of the `icons` folder.
pub const ICON: &str = "icon:";

pub struct Links<'a> {
    content: &'a Content,
    color: Option<[u8; 4]>,
    /// By folded path from the `icons` folder, without the extension.
    icons: BTreeMap<String, (&'a File, Shared<Arc<Art>>)>,
}

impl<'a> Links<'a> {
    pub fn new(content: &'a Content, rule: &Rule<CardRule>, faults: &mut Vec<Fault>) -> Result<Self, Fault> {
        let mut icons: BTreeMap<_, (&File, _)> = BTreeMap::new();
        if let Some(folder) = &rule.icons {
            let depth = folder.split(['/', '\\']).filter(|part| !matches!(*part, "" | ".")).count();
            for file in content.folder.files_under(folder).iter().filter(|file| is_picture(file)) {
                let name = file.name().splitn(depth + 1, '/').last().unwrap_or_default();
                if let Some((other, _)) = icons.insert(fold(name), (file, Shared::default())) {
                    let cause = format!("is the icon `[{}]`, and so is `{}`", fold(name), other.path);
                    faults.push(file.fault(cause).help("rename or remove one of them"));
                }
            }
            if icons.is_empty() {
                let fault = content
                    .config
                    .fault(rule, format!("`icons`: there is no picture in a folder `{folder}`"));
                return Err(fault.suggest(folder, content.folder.files().iter().map(File::folder)));
            }
        }
        Ok(Self { content, color: rule.settings(&content.config).color, icons })
    }

    /// What [`Links::resolve`] depends on and does not read through its [`Context`].
    pub fn recipe(&self) -> impl Serialize {
        self.icons.iter().map(|(name, (file, _))| (name, &file.path)).collect::<Vec<_>>()
    }

    /// The paths of the icons, whether or not a card shows them.
    pub fn paths(&self) -> impl Iterator<Item = &'a str> {
        self.icons.values().map(|&(file, _)| file.path.as_str())
    }

    /// Whether the `icons` folder has a picture with this folded name.
    pub fn has_icon(&self, name: &str) -> bool {
        self.icons.contains_key(name)
    }

    /// The picture that `<image href>` means by a link with a scheme; `None` for a path.
    pub fn resolve(&self, cx: &Context<'_>, link: &str) -> Option<Result<Arc<Art>, Fault>> {
        if let Some(pose) = link.trim_start().strip_prefix("pose:") {
            let figure = rigs::figure(cx, &self.content.config.file, pose);
            return Some(figure.map(|figure| Arc::new(Art::Other(Box::new(figure)))));
        }
        let (file, art) = self.icons.get(link.strip_prefix(ICON)?)?;
        Some(cx.shared(art, |cx| svg::load(cx, file, self.color).map(Arc::new)).cloned())
    }
}
