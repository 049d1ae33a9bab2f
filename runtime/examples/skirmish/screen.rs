//! The screen itself, which knows nothing of windows. `docs/game.md` goes through it.

use deckle_runtime::Result;
use deckle_runtime::render::{
    Affine, Align, Animation, CardFace, Color, Draw, Figure, Handle, Live, Paint, Renderer, ScribbleId,
    SpriteId, Typeface,
};
use deckle_runtime::scribble::{Effect, Origin};

/// In the units that everything below is in.
pub const SIZE: [f32; 2] = [1280.0, 800.0];

const YELLOW: Color = Color::hex(0xffd84a);

struct Unit {
    card: Handle<CardFace>,
    /// From 0, in the hand, to 1.
    lift: f32,
    wounds: i32,
    hit_at: f64,
}

pub struct Screen {
    floor: Handle<Animation>,
    coin: Handle<Animation>,
    page: SpriteId,
    room: (SpriteId, ScribbleId),
    hero: Handle<Figure>,
    font: Handle<Typeface>,
    hand: Vec<Unit>,
    now: f64,
}

impl Screen {
    pub fn new(renderer: &mut Renderer) -> Result<Self> {
        let cards = ["goblin", "skeleton", "orc", "shroom", "minotaur"].map(|id| format!("cards/core/{id}"));
        let unit = |name| Ok(Unit { card: renderer.card(name)?, lift: 0.0, wounds: 0, hit_at: -9.0 });
        Ok(Self {
            hand: cards.iter().map(unit).collect::<Result<_>>()?,
            floor: renderer.sequence("floors/flagstones")?,
            coin: renderer.sequence("props/coin")?,
            page: renderer.sprite("ui/panel")?,
            room: (renderer.sprite("dungeon/rooms/hoard")?, renderer.scribble("dungeon/rooms/hoard")?),
            hero: renderer.figure("rigs/hero/body", "knight")?,
            font: renderer.font("hand")?,
            now: 0.0,
        })
    }

    /// Where the card at this `place` in the hand is drawn.
    fn fanned(place: usize, lift: f32) -> Draw {
        let side = place as f32 - 2.0;
        let position = [640.0 + 214.0 * side, 748.0 + 7.0 * side * side - 50.0 * lift];
        Draw::at(position).pivot([0.5, 1.0]).rotation(0.06 * side * (1.0 - lift)).scale(0.41 + 0.11 * lift)
    }

    pub fn update(
        &mut self,
        renderer: &mut Renderer,
        now: f64,
        pointer: [f32; 2],
        is_click: bool,
    ) -> Result<()> {
        let ease = 1.0 - (-14.0 * (now - self.now) as f32).exp();
        let mut is_covered = false;
        for (place, unit) in self.hand.iter_mut().enumerate().rev() {
            let face = renderer.get(unit.card)?;
            let is_over = |lift| renderer.hits(face.sprite, Self::fanned(place, lift), pointer);
            let is_hovered = !is_covered && (is_over(0.0) || is_over(unit.lift));
            unit.lift += (f32::from(is_hovered) - unit.lift) * ease;
            is_covered |= is_hovered;
            if is_hovered && is_click && health(&face, unit) > 0 {
                (unit.wounds, unit.hit_at) = (unit.wounds + 1, now);
            }
        }
        self.now = now;
        Ok(())
    }

    pub fn draw(&self, renderer: &mut Renderer) -> Result<()> {
        let floor = renderer.get(self.floor)?;
        for (column, row) in (0..13).flat_map(|column| (0..8).map(move |row| (column, row))) {
            let tile = floor.sprites()[(column * 3 + row * row * 5 + column * row) % floor.sprites().len()];
            let corner = [column as f32 * 100.0, row as f32 * 100.0];
            renderer.draw(tile, Draw::rect(corner, [100.0; 2]).tint(Color::hex(0xb4aab0)));
        }

        let ((room, pencil), page) = (self.room, Draw::at([1040.0, 222.0]).rotation(0.04));
        renderer.draw(self.page, page.size([390.0; 2]));
        let effect = Effect::new(Origin::North, 0.3);
        renderer.draw_scribbled(room, page, pencil, effect.at(self.now));

        let since = self.now - self.hand.iter().map(|unit| unit.hit_at).fold(f64::MIN, f64::max);
        let (clip, seconds) = if since < 1.0 { ("attack", since) } else { ("idle", self.now) };
        let matrix = Affine::translate([400.0, 420.0]) * Affine::scale([0.95; 2]);
        renderer.draw_figure(self.hero, clip, seconds, matrix, Paint::PLAIN)?;

        // A card that is lifted lies over the others.
        for is_lifted in [false, true] {
            for (place, unit) in self.hand.iter().enumerate().filter(|(_, it)| (it.lift > 0.2) == is_lifted) {
                self.draw_unit(renderer, unit, Self::fanned(place, unit.lift))?;
            }
        }

        let wounds: i32 = self.hand.iter().map(|unit| unit.wounds).sum();
        renderer.draw_sequence(self.coin, self.now, Draw::at([60.0, 56.0]));
        renderer.draw_text(self.font, wounds * 10, Draw::at([104.0, 24.0]).tint(YELLOW));
        let hint = Draw::at([30.0, 104.0]).scale(0.5);
        renderer.draw_text(self.font.wrap(400.0), "Click a card to strike it.", hint);
        Ok(())
    }

    fn draw_unit(&self, renderer: &mut Renderer, unit: &Unit, draw: Draw) -> Result<()> {
        let (health, age) = (health(&*renderer.get(unit.card)?, unit), (self.now - unit.hit_at) as f32);
        let flash = (160.0 * (1.0 - 5.0 * age).max(0.0)) as i16;
        let tint = if health > 0 { Color::WHITE } else { Color::hex(0x999099) };
        let draw = draw.color_offset([flash, 0, 0, 0]).tint(tint);
        let value = Live::new("health", &health);
        renderer.draw_card(unit.card, draw, &[if unit.wounds > 0 { value.color(YELLOW) } else { value }]);

        if age < 1.0 {
            let above = Draw::at([draw.position[0], draw.position[1] - 300.0 - 120.0 * age]).scale(1.6);
            let fading = above.tint(Color::hex(0xff5a48).with_alpha(4.0 - 4.0 * age));
            renderer.draw_text(self.font.align(Align::Center), -1, fading);
        }
        Ok(())
    }
}

fn health(face: &CardFace, unit: &Unit) -> i32 {
    face.field("health").and_then(|cell| cell.parse().ok()).unwrap_or(0) - unit.wounds
}
