//! The text of a script: one command on each line.

use anyhow::{Context, Result, bail, ensure};
use egui::{Key, Modifiers, PointerButton, Pos2, TouchPhase, Vec2, pos2, vec2};

/// The longest `wait`, in seconds.
const MAX_WAIT: f32 = 600.0;
/// The frames that a `drag` or `swipe` moves for.
const GLIDE_FRAMES: u8 = 8;

/// What a script can have the player lose.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Plug {
    Gpu,
    /// What a window is drawn on.
    Surface,
}

/// Where the pointer goes.
#[derive(Clone, Debug, PartialEq)]
pub enum Place {
    /// Logical pixels from the window's top left.
    At(Pos2),
    /// The middle of something that the scene has marked.
    Named(String),
}

/// What happens in one frame.
#[derive(Clone, Debug, PartialEq)]
pub enum Step {
    Move(Place),
    /// Moves the pointer, or the finger if one is down, by one of this many equal parts of the way.
    Glide(Place, u8),
    Button(PointerButton, bool),
    Touch(TouchPhase, Option<Place>),
    Wheel(Vec2),
    Key(Modifiers, Key),
    Text(String),
    /// Lasts this many frames.
    Wait(u32),
    Resize([u32; 2]),
    Expect(String, Option<String>),
    Absent(String),
    /// Repeats until the same `Expect` would hold.
    Await(String, Option<String>),
    Unplug(Plug),
    Print,
    Close,
}

/// Things in a script, each with the number of its line.
type ByLine<T> = Vec<(usize, T)>;

/// The steps of a script, or else every fault in it.
pub fn parse(text: &str) -> Result<ByLine<Step>, ByLine<String>> {
    let (mut steps, mut faults) = (Vec::new(), Vec::new());
    let text = text.trim_start_matches('\u{feff}').replace("\r\n", "\n");
    for (line, number) in text.split(['\n', '\r']).zip(1..) {
        match command(line.trim()) {
            Ok(more) => steps.extend(more.into_iter().map(|step| (number, step))),
            Err(fault) => faults.push((number, fault.to_string())),
        }
    }
    if faults.is_empty() { Ok(steps) } else { Err(faults) }
}

/// Each command, as messages show it.
const USAGE: [&str; 19] = [
    "move PLACE",
    "press [left|right|middle]",
    "release [left|right|middle]",
    "click PLACE [left|right|middle]",
    "drag PLACE PLACE",
    "wheel ACROSS DOWN",
    "touch start|move PLACE, or touch end",
    "tap PLACE",
    "swipe PLACE PLACE",
    "key [ctrl+][shift+][alt+]KEY",
    "text WORDS",
    "wait SECONDS",
    "resize WxH",
    "expect NAME [VALUE]",
    "absent NAME",
    "await NAME [VALUE]",
    "unplug [surface]",
    "print",
    "close",
];

fn command(line: &str) -> Result<Vec<Step>> {
    use Step::*;
    let (verb, rest) = line.split_once(char::is_whitespace).unwrap_or((line, ""));
    let verb = verb.to_lowercase();
    if verb.is_empty() || verb.starts_with('#') {
        return Ok(Vec::new());
    }
    if verb == "text" && !rest.is_empty() {
        return Ok(vec![Text(rest.trim_start().into())]);
    }
    let words = shlex::split(rest).context("a quote is not closed")?;
    let words: Vec<_> = words.iter().map(String::as_str).collect();
    let glide = |to: Place| (1..=GLIDE_FRAMES).rev().map(move |parts| Glide(to.clone(), parts));
    let press = |down| Button(PointerButton::Primary, down);
    let lift = Touch(TouchPhase::End, None);
    Ok(match (verb.as_str(), words.as_slice()) {
        ("move", [to]) => vec![Move(place(to)?)],
        ("press" | "release", [] | [_]) => vec![Button(button(words.first())?, verb == "press")],
        ("click", [at] | [at, _]) => {
            let button = button(words.get(1))?;
            vec![Move(place(at)?), Button(button, true), Button(button, false)]
        }
        ("drag", [from, to]) => [Move(place(from)?), press(true)]
            .into_iter()
            .chain(glide(place(to)?))
            .chain([press(false)])
            .collect(),
        ("wheel", [across, down]) => vec![Wheel(vec2(number(across)?, number(down)?))],
        ("touch", ["start", at]) => vec![Touch(TouchPhase::Start, Some(place(at)?))],
        ("touch", ["move", to]) => glide(place(to)?).collect(),
        ("touch", ["end"]) => vec![lift],
        ("tap", [at]) => vec![Touch(TouchPhase::Start, Some(place(at)?)), lift],
        ("swipe", [from, to]) => [Touch(TouchPhase::Start, Some(place(from)?))]
            .into_iter()
            .chain(glide(place(to)?))
            .chain([lift])
            .collect(),
        ("key", [chord]) => vec![key(chord)?],
        ("wait", [seconds]) => {
            let seconds = number(seconds)?;
            ensure!((0.0..=MAX_WAIT).contains(&seconds), "a wait is from 0 to {MAX_WAIT} seconds");
            vec![Wait((seconds * super::options::FRAME_RATE as f32).round() as u32)]
        }
        ("resize", ["0x0"]) => vec![Resize([0; 2])],
        ("resize", [size]) => vec![Resize(super::options::size(size).map_err(anyhow::Error::msg)?)],
        ("expect", [name] | [name, _]) => {
            vec![Expect(name.to_string(), words.get(1).map(|value| value.to_string()))]
        }
        ("absent", [name]) => vec![Absent(name.to_string())],
        ("await", [name] | [name, _]) => {
            vec![Await(name.to_string(), words.get(1).map(|value| value.to_string()))]
        }
        ("unplug", []) => vec![Unplug(Plug::Gpu)],
        ("unplug", ["surface"]) => vec![Unplug(Plug::Surface)],
        ("print", []) => vec![Print],
        ("close", []) => vec![Close],
        _ => {
            let verbs = USAGE.map(|usage| usage.split(' ').next().unwrap_or_default());
            match verbs.iter().position(|known| *known == verb) {
                Some(known) => bail!("write this as `{}`", USAGE[known]),
                None => bail!("`{verb}` is not a command; the commands are {}", verbs.join(", ")),
            }
        }
    })
}

fn place(word: &str) -> Result<Place> {
    if word.starts_with(char::is_alphabetic) {
        return Ok(Place::Named(word.into()));
    }
    let (x, y) =
        word.split_once(',').with_context(|| format!("`{word}` is not a place; write X,Y or a name"))?;
    Ok(Place::At(pos2(number(x)?, number(y)?)))
}

fn number(word: &str) -> Result<f32> {
    let number = word.parse::<f32>().ok().filter(|number| number.abs() <= 1e6);
    number.with_context(|| format!("`{word}` is not a number between -1000000 and 1000000"))
}

fn button(word: Option<&&str>) -> Result<PointerButton> {
    Ok(match word.map_or("left".into(), |word| word.to_lowercase()).as_str() {
        "left" => PointerButton::Primary,
        "right" => PointerButton::Secondary,
        "middle" => PointerButton::Middle,
        other => bail!("`{other}` is not a button; write left, right or middle"),
    })
}

fn key(chord: &str) -> Result<Step> {
    let (held, name) = chord.rsplit_once('+').unwrap_or(("", chord));
    let mut modifiers = Modifiers::NONE;
    for word in held.split('+').filter(|word| !word.is_empty()) {
        modifiers |= match word.to_lowercase().as_str() {
            "ctrl" => Modifiers::CTRL | Modifiers::COMMAND,
            "shift" => Modifiers::SHIFT,
            "alt" => Modifiers::ALT,
            _ => bail!("`{word}` is not a modifier; write ctrl, shift or alt"),
        };
    }
    let key =
        Key::ALL.iter().copied().find(|key| key.name().eq_ignore_ascii_case(name)).or(Key::from_name(name));
    let key = key.with_context(|| {
        format!("`{name}` is not a key; keys have names such as A, Enter, Left and PageDown")
    })?;
    Ok(Step::Key(modifiers, key))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_script_reads_the_same_however_it_was_saved() {
        let plain = parse("# note\nclick 'card:a b' right\n\nkey ctrl+a\ntext It's #1\nwait 0.5\n").unwrap();
        let saved = parse(
            "\u{feff}# note\r\n  CLICK\t\"card:a b\" Right # why\r\n\rkey Ctrl+A\r\ntext It's #1 \r\nwait .5",
        );
        assert_eq!(saved.unwrap(), plain);
        assert_eq!(plain[0], (2, Step::Move(Place::Named("card:a b".into()))));
        assert_eq!(plain[4..], [(5, Step::Text("It's #1".into())), (6, Step::Wait(30))]);
    }

    #[test]
    fn every_fault_is_listed_with_its_line() {
        let faults =
            parse("jump\nmove 1,2\nmove 1 2\nwait nan\nkey hyper+a\nresize 0x9\nclick 'a").unwrap_err();
        assert_eq!(faults.iter().map(|fault| fault.0).collect::<Vec<_>>(), [1, 3, 4, 5, 6, 7]);
        assert_eq!(faults[1].1, "write this as `move PLACE`");
    }
}
