//! The pictures that a card can show beyond the files that its template links to.

use std::collections::BTreeMap;
use std::sync::Arc;

use crate::assets::Plan;
use crate::assets::rigs::Rigs;
use crate::config::{CardRule, Reading, Rule};
use crate::discover::File;
use crate::faults::Fault;
use crate::formats::table::fold;
use crate::formats::template::{Links, icon};
use crate::formats::{self, Format, is_picture};
use crate::job::{Content, Context};
use crate::picture::Picture;

/// By folded path from the `icons` folder, without the extension.
type Icons<'a> = BTreeMap<String, &'a File>;

/// The icon with this name, or else the one that the name is a slip for.
fn meant<'i>(icons: &'i Icons<'_>, name: &str) -> Option<&'i str> {
    let own = icons.get_key_value(name).map(|(own, _)| own.as_str());
    own.or_else(|| icon::nearest(name, icons.keys().map(String::as_str)))
}

#[derive(Clone)]
pub struct Pictures<'a> {
    content: &'a Content,
    rigs: Arc<Rigs>,
    icons: Arc<Icons<'a>>,
    /// Its facts are the icon that each name means, so that a card depends only on the names that it has.
    topic: String,
    allow_unsupported: bool,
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
            let files = content.folder.files_under(folder);
            plan.consumed.extend(files.iter().filter(|file| is_picture(file)).map(|file| file.path.as_str()));
            for file in formats::pictures(files) {
                let name = file.name().splitn(depth + 1, '/').last().unwrap_or_default();
                if let Some(other) = icons.insert(fold(name), file) {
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
        let (icons, topic) =
            (Arc::new(icons), format!("{}{}", icon::SCHEME, rule.icons.as_deref().unwrap_or_default()));
        let known = icons.clone();
        plan.runner.know(&topic, move |name| meant(&known, name).map(|name| &known[name].path));
        Ok(Self { content, rigs, icons, topic, allow_unsupported: rule.allow_unsupported })
    }
}

impl Links for Pictures<'_> {
    fn icon(&self, cx: &Context<'_>, name: &str) -> Option<&str> {
        cx.fact(&self.topic, name);
        meant(&self.icons, name)
    }

    fn resolve(&self, cx: &Context<'_>, link: &str) -> Option<Result<Arc<dyn Picture>, Fault>> {
        if let Some(pose) = link.trim_start().strip_prefix("pose:") {
            return Some(
                self.rigs.figure(cx, &self.content.config.file, pose).map(|figure| Arc::new(figure) as _),
            );
        }
        let (name, color) = icon::parse_link(link)?;
        cx.fact(&self.topic, name);
        let file = self.icons.get(name)?;
        let reading = Reading {
            color: Format::Svg.has(file).then_some(color),
            allow_unsupported: self.allow_unsupported,
        };
        let art = cx.common(&format!("{} {reading:?}", file.path), |cx| {
            formats::picture(cx, file, reading).map(|art| IconArt(formats::svg::linked(cx, file, art).into()))
        });
        Some(art.map(|art| art.0.clone()))
    }
}

/// An icon in one colour.
struct IconArt(Arc<dyn Picture>);
