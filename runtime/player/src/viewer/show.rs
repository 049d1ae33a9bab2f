//! `--show`: one asset of any kind, alone.

use anyhow::Result;
use egui::{Color32, Rect, Ui, Vec2};

use crate::look::backdrop::Backdrop;
use crate::shell::{Scene, Stage, Values};
use crate::viewer::kinds::card::CardView;
use crate::viewer::kinds::{KINDS, View};

struct Show {
    name: String,
    values: Vec<(String, String)>,
    view: Box<dyn View>,
    /// A window cannot be clear, so it has squares behind the asset.
    in_window: bool,
}

pub fn show(stage: &mut Stage, name: &str, values: &Values, in_window: bool) -> Result<Box<dyn Scene>> {
    Ok(Box::new(Show::new(stage, name, values, in_window)?))
}

impl Show {
    fn new(stage: &mut Stage, name: &str, values: &Values, in_window: bool) -> Result<Self> {
        let name: String = unicode_normalization::UnicodeNormalization::nfc(name).collect();
        let card = (!values.is_empty())
            .then(|| Ok(Box::new(CardView::with(stage, &name, values)?) as Box<dyn View>));
        match card.or_else(|| KINDS.iter().find_map(|kind| (kind.open)(stage, &name).transpose())) {
            Some(view) => {
                let mut view = view?;
                if !in_window {
                    view.play_once();
                }
                Ok(Self { name, values: values.into(), view, in_window })
            }
            None => {
                let near = match stage.runtime(|renderer| renderer.sprite(&name)) {
                    Err(deckle_runtime::Error::NotFound { near, .. }) => near,
                    _ => Default::default(),
                };
                Err(deckle_runtime::Error::NotFound { kind: "asset", name, near }.into())
            }
        }
    }
}

impl Scene for Show {
    fn frame(&mut self, ui: &mut Ui, stage: &mut Stage) -> Result<()> {
        let (screen, size) = (stage.screen(), self.view.size());
        if self.in_window {
            Backdrop::default().paint(ui.painter(), screen);
        }
        // A picture that is the asset's own size, to the nearest pixel, is filled to its edges.
        let own_size = ((screen.size() - size) * ui.pixels_per_point()).abs().max_elem() < 1.0;
        let fitted = Rect::from_center_size(screen.center(), size * (screen.size() / size).min_elem());
        self.view.draw(stage, if own_size { screen } else { fitted }, screen)?;
        stage.flush(ui.painter());
        if self.view.is_animated() {
            ui.ctx().request_repaint();
        }
        Ok(())
    }

    fn reload(&mut self, stage: &mut Stage) -> Result<()> {
        *self = Self::new(stage, &self.name, &self.values, self.in_window)?;
        Ok(())
    }

    fn background(&self) -> Color32 {
        Color32::TRANSPARENT
    }

    fn size(&self) -> Option<Vec2> {
        Some(self.view.size())
    }
}
