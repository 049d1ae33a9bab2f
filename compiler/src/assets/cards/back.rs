//! The backs of cards. Each is a template, and one that is a bitmap is shown by a template of its size.

use std::sync::Arc;

use super::card::Deck;
use super::{Side, Users, choose, consume_spare_templates, users};
use crate::assets::Plan;
use crate::config::{CardRule, Reading, Rule};
use crate::discover::File;
use crate::faults::Fault;
use crate::formats::table::Table;
use crate::formats::template::page::Page;
use crate::formats::template::{Filler, Links};
use crate::formats::{self, Format, svg};
use crate::job::{Content, Context};
use crate::picture::Picture;

#[derive(Clone, Default)]
pub struct Backs<'a> {
    /// Of each row.
    pub chosen: Vec<Option<&'a File>>,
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
        let mut missing = Vec::new();
        let chosen = choose(content, rule, Side::Back, path, table, &mut missing)?;
        for fault in missing.extract_if(.., |_| content.draft) {
            plan.warn(&table.file.path, format!("{}, so the draft has a blank back for it", fault.cause));
        }
        plan.faults.append(&mut missing);
        let users = users(&chosen);
        plan.consumed.extend(users.keys());
        consume_spare_templates(content, path, plan);
        Ok(Self { chosen, users, deck: 0 })
    }

    pub fn of(&self, index: usize) -> Option<&'a File> {
        *self.chosen.get(index)?
    }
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
        let Some(file) = self.backs.of(index) else { return Ok(None) };
        let is_drawing = Format::Svg.has(file);
        let template = front.cx.common(&format!("{} {size:?} {}", self.backs.deck, file.path), |cx| {
            let text = if is_drawing {
                svg::read(cx, file)?
            } else {
                let [width, height] = formats::picture(cx, file, Reading::default())?.size();
                let sides = format!("width='{width}' height='{height}'");
                format!("<svg xmlns='http://www.w3.org/2000/svg' {sides}><image href='back' {sides}/></svg>")
            };
            let (page, (_, users)) =
                (Page { front: Some(size), ..self.page }, &self.backs.users[file.path.as_str()]);
            self.template(cx, file, text, page, users)
        })?;
        let links = if is_drawing { front.links } else { &Only(file) };
        draw(&Filler { file, template: &template, links, ..*front }).map(Some)
    }
}

/// Every link leads to this file.
struct Only<'a>(&'a File);

impl Links for Only<'_> {
    fn icon(&self, _: &Context<'_>, _: &str) -> Option<&str> {
        None
    }

    fn resolve(&self, cx: &Context<'_>, _: &str) -> Option<Result<Arc<dyn Picture>, Fault>> {
        Some(formats::picture(cx, self.0, Reading::default()).map(|art| svg::linked(cx, self.0, art).into()))
    }
}
