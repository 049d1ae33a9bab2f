//! `--script`: input events replayed, one step a frame, as a window would deliver them.

use std::collections::VecDeque;
use std::path::{Path, PathBuf};
use std::time::{Duration, Instant};

use anyhow::{Context as _, Result, anyhow, ensure};
use egui::{Context, Event, Modifiers, PointerButton, Pos2, TouchPhase};

use super::console;
use super::steps::{Place, Plug, Step, parse};
use crate::look::marks::{self, Mark};

/// The longest `await`.
const PATIENCE: Duration = Duration::from_secs(60);

/// What a step asks of the window itself.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Request {
    Resize([u32; 2]),
    Close,
    Unplug(Plug),
}

pub struct Script {
    path: PathBuf,
    steps: VecDeque<(usize, Step)>,
    /// Frames to let pass before the next step.
    rest: u32,
    /// When the `await` under way began.
    awaiting: Option<Instant>,
    pointer: Pos2,
    touching: bool,
    /// Logical pixels for each of the scene's points.
    zoom: f32,
}

impl Script {
    pub fn read(path: &Path) -> Result<Self> {
        let text =
            std::fs::read_to_string(path).with_context(|| format!("cannot read {}", path.display()))?;
        let steps = parse(&text).map_err(|faults| {
            let lines = faults.iter().map(|(line, fault)| format!("{}:{line}: {fault}", path.display()));
            anyhow!(lines.collect::<Vec<_>>().join("\n"))
        })?;
        // The first step needs a frame that is laid out.
        let rest = if steps.is_empty() { 0 } else { 2 };
        Ok(Self {
            path: path.into(),
            steps: steps.into(),
            rest,
            awaiting: None,
            pointer: Pos2::ZERO,
            touching: false,
            zoom: 1.0,
        })
    }

    pub fn set_zoom(&mut self, zoom: f32) {
        self.zoom = zoom;
    }

    pub fn is_done(&self) -> bool {
        self.steps.is_empty() && self.rest == 0
    }

    /// Adds the next frame's events to `events`.
    pub fn play(&mut self, context: &Context, events: &mut Vec<Event>) -> Result<Option<Request>> {
        let marks = marks::take(context);
        if self.rest > 0 {
            self.rest -= 1;
            return Ok(None);
        }
        let Some((line, step)) = self.steps.pop_front() else { return Ok(None) };
        let screen = Screen { marks: &marks, zoom: self.zoom };
        if let Step::Await(name, value) = &step
            && screen.expect(name, value.as_ref()).is_err()
            && self.awaiting.get_or_insert_with(Instant::now).elapsed() < PATIENCE
        {
            std::thread::sleep(super::live::INTERVAL);
            self.steps.push_front((line, step));
            return Ok(None);
        }
        self.awaiting = None;
        self.step(step, &screen, events).with_context(|| format!("{}:{line}", self.path.display()))
    }

    fn step(&mut self, step: Step, screen: &Screen, events: &mut Vec<Event>) -> Result<Option<Request>> {
        // What a step changes may take one frame to be laid out and another to be shown.
        let settles = matches!(
            step,
            Step::Button(_, false)
                | Step::Touch(TouchPhase::End, _)
                | Step::Key(..)
                | Step::Text(_)
                | Step::Resize(_)
                | Step::Close
        );
        self.rest = if settles { 2 } else { 0 };
        match step {
            Step::Move(place) => self.move_to(screen.find(&place)?, events),
            Step::Glide(place, parts) => {
                self.move_to(self.pointer.lerp(screen.find(&place)?, 1.0 / f32::from(parts)), events)
            }
            Step::Button(button, pressed) => events.push(self.button(button, pressed)),
            Step::Touch(phase, place) => {
                self.pointer = place.map_or(Ok(self.pointer), |place| screen.find(&place))?;
                self.touching = phase == TouchPhase::Start;
                let button = self.button(PointerButton::Primary, self.touching);
                events.extend([self.touch(phase), Event::PointerMoved(self.pointer), button]);
                events.extend((!self.touching).then_some(Event::PointerGone));
            }
            Step::Wheel(notches) => events.push(Event::MouseWheel {
                unit: egui::MouseWheelUnit::Line,
                delta: -notches,
                phase: TouchPhase::Move,
                source: egui::MouseWheelSource::Wheel,
                modifiers: Modifiers::NONE,
            }),
            Step::Key(modifiers, key) => {
                events.extend([true, false].map(|pressed| Event::Key {
                    key,
                    physical_key: None,
                    pressed,
                    repeat: false,
                    modifiers,
                }));
            }
            Step::Text(text) => events.push(Event::Text(text)),
            Step::Wait(frames) => self.rest = frames.saturating_sub(1),
            Step::Expect(name, value) | Step::Await(name, value) => screen.expect(&name, value.as_ref())?,
            Step::Absent(name) => ensure!(screen.mark(&name).is_err(), "`{name}` is on screen"),
            Step::Print => {
                for Mark { name, rect, value } in screen.marks {
                    let Pos2 { x, y } = rect.center() * screen.zoom;
                    console::print(format_args!("{name}\t{x:.0},{y:.0}\t{value}"))?;
                }
            }
            Step::Resize(size) => return Ok(Some(Request::Resize(size))),
            Step::Unplug(plug) => return Ok(Some(Request::Unplug(plug))),
            Step::Close => return Ok(Some(Request::Close)),
        }
        Ok(None)
    }

    fn move_to(&mut self, to: Pos2, events: &mut Vec<Event>) {
        self.pointer = to;
        events.extend(self.touching.then(|| self.touch(TouchPhase::Move)));
        events.push(Event::PointerMoved(to));
    }

    fn button(&self, button: PointerButton, pressed: bool) -> Event {
        Event::PointerButton { pos: self.pointer, button, pressed, modifiers: Modifiers::NONE }
    }

    fn touch(&self, phase: TouchPhase) -> Event {
        Event::Touch {
            device_id: egui::TouchDeviceId(0),
            id: egui::TouchId::from(0u64),
            phase,
            pos: self.pointer,
            force: None,
        }
    }
}

/// What the last frame showed.
struct Screen<'a> {
    marks: &'a [Mark],
    zoom: f32,
}

impl Screen<'_> {
    /// Of marks with one name, the last is the one on top.
    fn mark(&self, name: &str) -> Result<&Mark> {
        let mark = self.marks.iter().rfind(|mark| mark.name == name);
        mark.with_context(|| {
            format!("nothing on screen is named `{name}`; the command `print` lists what is")
        })
    }

    fn expect(&self, name: &str, value: Option<&String>) -> Result<()> {
        let found = &self.mark(name)?.value;
        let value = value.unwrap_or(found);
        ensure!(found == value, "`{name}` shows `{found}`, not `{value}`");
        Ok(())
    }

    fn find(&self, place: &Place) -> Result<Pos2> {
        Ok(match place {
            Place::At(at) => *at / self.zoom,
            Place::Named(name) => self.mark(name)?.rect.center(),
        })
    }
}
