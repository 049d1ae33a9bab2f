//! One row's job: its layers, its sprite and its record.

use std::borrow::Cow;

use deckle_runtime::format::{Card, CardBox, Physical, wire};
use rustc_hash::FxHashMap;

use super::back::Backs;
use super::links::Pictures;
use super::live;
use crate::assets::fonts::unshaped;
use crate::config::SpriteSettings;
use crate::discover::File;
use crate::faults::Fault;
use crate::formats::svg;
use crate::formats::table::{Row, Table};
use crate::formats::template::page::Page;
use crate::formats::template::paint::{self, Painted};
use crate::formats::template::{CellFault, Filler, Painting, Template};
use crate::job::{Context, Shared, bake};
use crate::picture::pdf::PIXELS_PER_MM;
use crate::picture::{Bitmap, Layer, Picture};

/// What the rows of one rule share.
pub struct Deck<'a> {
    /// What comes before the id in a card's name.
    pub name: String,
    pub settings: SpriteSettings<'a>,
    pub table: Table<'a>,
    /// By path, each with the rows that have chosen it.
    pub templates: FxHashMap<&'a str, (Vec<usize>, Shared<Template>)>,
    pub links: Pictures<'a>,
    pub page: Page,
    pub backs: Backs<'a>,
    /// Of each row.
    pub copies: Vec<u32>,
}

/// A card whose layers are drawn at each tier.
struct Layered {
    size: [f32; 2],
    tiers: Vec<[u32; 2]>,
    layers: Vec<Painted>,
    /// For a blank, the card with its live text.
    whole: Option<Box<Self>>,
}

impl Deck<'_> {
    /// What fills the template `file` from the row at `index`.
    pub fn front<'f>(
        &'f self,
        cx: &'f Context<'f>,
        index: usize,
        file: &'f File,
    ) -> Result<Filler<'f>, Fault> {
        let (users, template) = &self.templates[file.path.as_str()];
        let template =
            cx.shared(template, |cx| self.template(cx, file, svg::read(cx, file)?, self.page, users))?;
        Ok(Filler {
            cx,
            file,
            template,
            cells: &self.table.rows[index].cells,
            values: &self.table.rows[index].values,
            links: &self.links,
            settings: &self.settings,
            muted: None,
            hides_live: false,
            misfits: &[],
        })
    }

    /// Reads the `text` of `file`, for the rows at these places.
    pub fn template(
        &self,
        cx: &Context<'_>,
        file: &File,
        text: String,
        page: Page,
        users: &[usize],
    ) -> Result<Template, Fault> {
        let rows: Vec<&Row> = users.iter().map(|&index| &self.table.rows[index]).collect();
        Template::read(cx, file, text, page, &self.table, &rows)
    }

    /// Fails the job with the `slips` of the row at `index`.
    pub fn report(&self, cx: &Context<'_>, index: usize, cell_faults: Vec<CellFault>) {
        cell_faults
            .into_iter()
            .for_each(|cell_fault| cx.fault(self.fault(&self.table.rows[index], cell_fault)));
    }

    /// Adds the card of the row at `index`, whose template is `file`.
    pub fn card(&self, cx: &Context<'_>, name: &str, index: usize, file: &File) -> Result<(), Fault> {
        let (row, filler) = (&self.table.rows[index], self.front(cx, index, file)?);
        let (template, report) = (filler.template, |cell_faults| self.report(cx, index, cell_faults));

        let Ok(outline) = template.outline(&filler).map_err(report) else { return Ok(()) };
        let (size, tiers) = bake::sizes(outline.size, &self.settings).map_err(|cause| {
            file.fault(format!("makes a card that {cause}"))
                .help("give the [[cards]] rule a smaller `height`")
        })?;
        let Ok(mut painting) = template.layers(&filler, &tiers).map_err(report) else { return Ok(()) };
        let (slots, [x, y]) =
            (std::mem::take(&mut painting.slots), [0, 1].map(|axis| size[axis] as f32 / outline.size[axis]));
        let needs = live::needs(&slots, &self.name, &file.path, [x, y], &self.settings);
        if let Some(character) = needs.iter().find_map(live::Need::unshaped) {
            let column = row.cells.iter().position(|cell| cell.contains(character));
            return Err(self.fault(
                row,
                CellFault { column, fault: unshaped(file.fault(""), character), is_misfit: false },
            ));
        }
        if !needs.is_empty() {
            cx.memo(&needs);
        }
        let boxes = outline.boxes.iter().map(|(name, area)| CardBox {
            name,
            rect: [area.x() * x, area.y() * y, area.width() * x, area.height() * y],
        });
        let fields = self.table.columns.iter().zip(&row.cells).map(|(column, cell)| (&**column, &**cell));
        let live = slots.iter().zip(&needs).map(|(slot, need)| live::record(slot, need, [x, y])).collect();
        let millimetres = outline.size.map(|side| (side / PIXELS_PER_MM * 100.0).round() / 100.0);
        let physical = Some(Physical { millimetres, copies: self.copies[index] });
        let card =
            Card::from(wire::Card { name, fields: fields.collect(), boxes: boxes.collect(), live, physical });
        cx.record(&card);

        let picture = |layers, whole| Layered { size: outline.size, tiers: tiers.clone(), layers, whole };
        let bake = |name: &str, Painting { shown, blank, .. }: Painting| {
            let whole = picture(shown, None);
            cx.sprite(name, &whole, &self.settings)?;
            let blank = picture(blank, Some(Box::new(whole)));
            if card.live.is_empty() { Ok(()) } else { cx.sprite(&card.blank(name), &blank, &self.settings) }
        };
        bake(name, painting)?;
        self.with_back(&filler, index, outline.size, |filler| {
            let Ok(painting) = filler.template.layers(filler, &tiers).map_err(report) else { return Ok(()) };
            cx.sprite(&Card::back(name), &picture(painting.shown, None), &self.settings)
        })?;

        // A game that plays a clip in the box `figure` needs the card without its pose.
        let has_stage = outline.boxes.iter().any(|(name, _)| name == "figure");
        if let Some(pose) =
            self.table.column("pose").ok().filter(|&pose| has_stage && !row.cells[pose].is_empty())
        {
            let mut cells = row.cells.clone();
            cells[pose].clear();
            let filler = Filler { cells: &cells, ..filler };
            let Ok(painting) = template.layers(&filler, &tiers).map_err(report) else { return Ok(()) };
            bake(&Card::without_figure(name), painting)?;
        }
        Ok(())
    }

    fn fault(&self, row: &Row, CellFault { column, fault, .. }: CellFault) -> Fault {
        let Some(column) = column else { return fault };
        let cause = Fault { help: None, ..fault.clone() };
        Fault { help: fault.help, ..self.table.fault(row, column, cause) }
    }
}

impl Picture for Layered {
    fn size(&self) -> [f32; 2] {
        self.size
    }

    fn draw(&self, size: [u32; 2], settings: &SpriteSettings<'_>) -> Result<Cow<'_, Bitmap>, Fault> {
        Ok(Cow::Owned(paint::together(&self.flat(size, settings)?, size)))
    }

    fn layers(&self, size: [u32; 2], settings: &SpriteSettings<'_>) -> Result<Option<Vec<Layer<'_>>>, Fault> {
        self.flat(size, settings).map(Some)
    }

    fn twin(&self) -> Option<&dyn Picture> {
        self.whole.as_deref().map(|whole| whole as _)
    }
}

impl Layered {
    fn flat(&self, size: [u32; 2], settings: &SpriteSettings<'_>) -> Result<Vec<Layer<'_>>, Fault> {
        let tier =
            self.tiers.iter().position(|tier| *tier == size).expect("a card is drawn at its tiers alone");
        paint::flat(&self.layers, tier, size, settings)
    }
}
