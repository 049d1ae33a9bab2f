//! How the player looks: its colours and fonts, its pencil and widgets, and the [`marks`] that name them for scripts.

pub mod backdrop;
pub mod lens;
pub mod lettering;
pub mod marks;
pub mod pencil;
pub mod widgets;

use egui::{
    Color32, Context, CornerRadius, FontData, FontDefinitions, FontFamily, FontId, Stroke, TextStyle, Theme,
    Visuals, vec2,
};

pub use self::marks::{mark, mark_widget};

pub const PAPER: Color32 = Color32::from_rgb(247, 240, 221);
/// A cleaner paper, for what lies on the page.
pub const SHEET: Color32 = Color32::from_rgb(253, 250, 241);
pub const GRID: Color32 = Color32::from_rgb(116, 160, 186);
pub const INK: Color32 = Color32::from_rgb(51, 47, 56);
pub const FAINT: Color32 = Color32::from_rgb(116, 110, 106);
pub const RED: Color32 = Color32::from_rgb(190, 62, 50);
pub const BLUE: Color32 = Color32::from_rgb(52, 104, 164);
pub const GREEN: Color32 = Color32::from_rgb(66, 128, 78);
pub const HIGHLIGHT: Color32 = Color32::from_rgb(250, 222, 122);

/// The game's typeface, at this size.
pub fn hand(size: f32) -> FontId {
    FontId::new(size, FontFamily::Name("hand".into()))
}

pub fn hand_bold(size: f32) -> FontId {
    FontId::new(size, FontFamily::Name("hand bold".into()))
}

/// Gives egui the player's fonts and colours. No font comes from the system, so a picture is the
/// same on every machine.
pub fn install(context: &Context) {
    let mut fonts = FontDefinitions::empty();
    for (family, face) in [
        (FontFamily::Proportional, dejavu::sans_condensed::regular()),
        (FontFamily::Monospace, dejavu::sans_mono::regular()),
        (hand(1.0).family, include_bytes!("../../fonts/DeckleHand-Regular.ttf").as_slice()),
        (hand_bold(1.0).family, include_bytes!("../../fonts/DeckleHand-Bold.ttf").as_slice()),
    ] {
        fonts.font_data.insert(family.to_string(), FontData::from_static(face).into());
        fonts.families.insert(family.clone(), vec![family.to_string(), FontFamily::Proportional.to_string()]);
    }
    context.set_fonts(fonts);
    context.set_theme(Theme::Light);
    context.options_mut(|options| options.zoom_with_keyboard = false);
    context.global_style_mut(|style| {
        style.visuals = visuals();
        style.interaction.selectable_labels = false;
        style.spacing.item_spacing = vec2(8.0, 7.0);
        style.spacing.button_padding = vec2(10.0, 5.0);
        style.spacing.interact_size.y = 26.0;
        style.spacing.scroll.floating_width = 6.0;
        style.spacing.scroll.dormant_handle_opacity = 0.45;
        style.text_styles.extend([
            (TextStyle::Body, FontId::proportional(14.0)),
            (TextStyle::Button, FontId::proportional(14.0)),
            (TextStyle::Small, FontId::proportional(12.0)),
            (TextStyle::Heading, hand_bold(22.0)),
        ]);
    });
}

fn visuals() -> Visuals {
    let mut visuals = Visuals {
        panel_fill: SHEET,
        window_fill: SHEET,
        window_stroke: Stroke::new(1.2, INK),
        window_corner_radius: CornerRadius::same(3),
        menu_corner_radius: CornerRadius::same(3),
        extreme_bg_color: Color32::WHITE,
        faint_bg_color: PAPER,
        weak_text_color: Some(FAINT),
        error_fg_color: RED,
        slider_trailing_fill: true,
        ..Visuals::light()
    };
    visuals.selection.bg_fill = HIGHLIGHT;
    visuals.selection.stroke = Stroke::new(1.0, INK);
    let (rule, widgets) = (Color32::from_rgb(208, 199, 178), &mut visuals.widgets);
    for (widget, fill, edge) in [
        (&mut widgets.noninteractive, SHEET, rule),
        (&mut widgets.inactive, PAPER, rule),
        (&mut widgets.hovered, Color32::from_rgb(252, 239, 192), FAINT),
        (&mut widgets.active, HIGHLIGHT, INK),
        (&mut widgets.open, HIGHLIGHT, INK),
    ] {
        (widget.bg_fill, widget.weak_bg_fill) = (fill, fill);
        widget.bg_stroke = Stroke::new(1.0, edge);
        widget.fg_stroke.color = INK;
        widget.corner_radius = CornerRadius::same(3);
    }
    visuals
}
