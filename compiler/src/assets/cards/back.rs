//! The backs of cards. Each is a template, and one that is a bitmap, or that a draft lacks, is linked to by one.

use std::sync::Arc;

use rustc_hash::FxHashMap;

use super::card::Deck;
use super::{Side, Users, choose, users};
use crate::assets::Plan;
use crate::config::{CardRule, Reading, Rule};
use crate::discover::File;
use crate::faults::Fault;
use crate::formats::table::Table;
use crate::formats::template::page::Page;
use crate::formats::template::{Filler, Links, Template, back};
use crate::formats::{self, Format, svg};
use crate::job::{Content, Context};
use crate::picture::Picture;

#[derive(Clone, Default)]
pub struct Backs<'a> {
    /// Of each row.
    pub chosen: Vec<Option<&'a File>>,
    /// In a draft, why a row lacks the back that it names.
    pub missing: FxHashMap<usize, Fault>,
    pub users: Users<'a>,
    /// Tells its templates from those of other rules and languages.
    pub deck: usize,
}

impl<'a> Backs<'a> {
    pub fn plan(
        content: &'a Content,
        rule: &Rule<CardRule>,
        table: &Table<'_>,
        plan: &mut Plan<'a>,
    ) -> Result<Self, Fault> {
        let Some(path) = &rule.back else { return Ok(Self::default()) };
        let mut missing = FxHashMap::default();
        let chosen = choose(content, rule, Side::Back, path, table, |rows, fault| match content.draft {
            true => missing.extend(rows.map(|row| (row, fault.clone()))),
            false => plan.faults.push(fault),
        })?;
        let users = users(&chosen);
        plan.consumed.extend(users.keys());
        Ok(Self { chosen, missing, users, deck: 0 })
    }

    /// The back of the row at `index`, if it is to have one.
    pub fn of(&self, index: usize) -> Option<Result<&'a File, &Fault>> {
        self.chosen.get(index)?.map(Ok).or(self.missing.get(&index).map(Err))
    }
}

struct Back {
    template: Template,
    /// What the template is a placeholder for.
    fault: Option<Fault>,
}

impl Deck<'_> {
    /// Calls `draw` with what fills the back of the row at `index`, if it has one. Its `front` has this `size`.
    pub fn with_back<T>(
        &self,
        front: &Filler<'_>,
        index: usize,
        size: [f32; 2],
        draw: impl FnOnce(&Filler<'_>) -> Result<T, Fault>,
    ) -> Result<Option<T>, Fault> {
        let Some(found) = self.backs.of(index) else { return Ok(None) };
        let (file, key) = (found.unwrap_or(front.file), found.map_or_else(|it| &it.cause, |it| &it.path));
        let back = front.cx.common(&format!("{} {size:?} {key}", self.backs.deck), |cx| {
            let (text, fault) = match found.map_err(Fault::clone).and_then(|file| back::text(cx, file)) {
                Err(fault) if cx.is_draft() => (back::showing(size), Some(fault)),
                text => (text?, None),
            };
            let users = found.map_or(&[][..], |file| &self.backs.users[file.path.as_str()].1);
            let page = Page { front: Some(size), ..self.page };
            Ok(Back { template: self.template(cx, file, text, page, users)?, fault })
        })?;
        let only = Only(back.fault.as_ref().map_or(Ok(file), Err));
        let links = if only.0.is_ok_and(|file| Format::Svg.has(file)) { front.links } else { &only };
        draw(&Filler { file, template: &back.template, links, ..*front }).map(Some)
    }
}

/// Every link leads to this file, or has this fault.
struct Only<'a>(Result<&'a File, &'a Fault>);

impl Links for Only<'_> {
    fn icon(&self, _: &Context<'_>, _: &str) -> Option<&str> {
        None
    }

    fn resolve(&self, cx: &Context<'_>, _: &str) -> Option<Result<Arc<dyn Picture>, Fault>> {
        let linked = |file| Ok(svg::linked(cx, file, formats::picture(cx, file, Reading::default())?).into());
        Some(self.0.map_err(Fault::clone).and_then(linked))
    }
}
