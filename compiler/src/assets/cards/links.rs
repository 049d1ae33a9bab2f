//! The pictures that a card can show beyond the files that its template links to.

use std::collections::BTreeMap;
use std::sync::Arc;

use crate::assets::Plan;
use crate::assets::rigs::Rigs;
use crate::config::{CardRule, Rule};
use crate::discover::File;
use crate::faults::Fault;
use crate::formats::table::fold;
use crate::formats::template::{ICON, Links};
use crate::formats::{self, is_picture};
use crate::job::{Content, Context, Shared};
use crate::picture::Picture;

/// By folded path from the `icons` folder, without the extension.
type Icons<'a> = BTreeMap<String, (&'a File, Shared<Arc<dyn Picture>>)>;

pub struct Pictures<'a> {
    content: &'a Content,
    rigs: Arc<Rigs>,
    color: Option<[u8; 4]>,
    icons: Arc<Icons<'a>>,
    /// Its facts are the path of the icon with each name, so that a card depends only on the names that it has.
    topic: String,
}

impl<'a> Pictures<'a> {
    pub fn new(
        content: &'a Content,
        rule: &Rule<CardRule>,
        rigs: Arc<Rigs>,
        plan: &mut Plan<'a>,
    ) -> Result<Self, Fault> {
        let mut icons = Icons::new();
        if let Some(folder) = &rule.icons {
            let depth = folder.split(['/', '\\']).filter(|part| !matches!(*part, "" | ".")).count();
            for file in content.folder.files_under(folder).iter().filter(|file| is_picture(file)) {
                let name = file.name().splitn(depth + 1, '/').last().unwrap_or_default();
                if let Some((other, _)) = icons.insert(fold(name), (file, Shared::default())) {
                    let cause = format!("is the icon `[{}]`, and so is `{}`", fold(name), other.path);
                    plan.faults.push(file.fault(cause).help("rename or remove one of them"));
                }
            }
            if icons.is_empty() {
                let fault = content
                    .config
                    .fault(rule, format!("`icons`: there is no picture in a folder `{folder}`"));
                return Err(fault.suggest(folder, content.folder.files().iter().map(File::folder)));
            }
        }
        plan.consumed.extend(icons.values().map(|&(file, _)| file.path.as_str()));
        let (icons, topic) =
            (Arc::new(icons), format!("{ICON}{}", rule.icons.as_deref().unwrap_or_default()));
        let known = icons.clone();
        plan.runner.know(&topic, move |name| known.get(name).map(|&(file, _)| &file.path));
        Ok(Self { content, rigs, color: rule.settings(&content.config).color, icons, topic })
    }
}

impl Links for Pictures<'_> {
    fn has_icon(&self, cx: &Context<'_>, name: &str) -> bool {
        cx.fact(&self.topic, name);
        self.icons.contains_key(name)
    }

    fn resolve(&self, cx: &Context<'_>, link: &str) -> Option<Result<Arc<dyn Picture>, Fault>> {
        if let Some(pose) = link.trim_start().strip_prefix("pose:") {
            return Some(
                self.rigs.figure(cx, &self.content.config.file, pose).map(|figure| Arc::new(figure) as _),
            );
        }
        let (file, art) = &self.icons[link.strip_prefix(ICON).filter(|name| self.has_icon(cx, name))?];
        Some(cx.shared(art, |cx| formats::picture(cx, file, self.color).map(Arc::from)).cloned())
    }
}
