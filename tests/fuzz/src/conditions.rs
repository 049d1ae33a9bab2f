//! The target of `data-if`. An input is a condition, and on further lines a table in place of [`TABLE`].
//!
//! A condition of [`WORDS`] between spaces is also worked out here, from the manual, and the cards must agree.

use deckle_tests::Project;
use deckle_tests::svg::svg;

use crate::{Target, built};

const TABLE: &str =
    "id,type,cost,rare\na,unit,3,yes\nb,Unit,10,\nc,spell,2.5,no\nd,hero,,TRUE\ne,,-1,0\nf,spell,0,1";

/// The columns after the id, the signs, the values, and what joins two tests.
pub const WORDS: [&str; 4] = [
    "type cost rare {{cost}} 'type' RARE",
    "= == != < <= > >=",
    "unit SPELL 'hero' \"unit\" 3 3.0 2.5 10 0 -1 yes no true",
    "and && AND or || Or",
];

pub struct Conditions(Project);

impl Conditions {
    pub fn new() -> Self {
        let project = Project::new();
        project.config("[[cards]]\ntable = 't.csv'\ntemplate = 'frame.svg'\ntiers = 1\nstream = false");
        Self(project)
    }
}

impl Target for Conditions {
    fn run(&self, input: &[u8]) -> bool {
        let Ok(input) = str::from_utf8(input) else { return false };
        let (condition, table) = input.split_once('\n').unwrap_or((input, TABLE));
        let escaped = condition.replace('&', "&amp;").replace('<', "&lt;").replace('"', "&quot;");
        let body = format!("<rect width='1' height='1' data-if=\"{escaped}\"/>");
        self.0.file("frame.svg", svg(1, 1, &body)).file("t.csv", table);
        let blob = built(&self.0);

        let rows = || TABLE.lines().skip(1);
        let expected: Option<Vec<_>> = rows().map(|row| Reading::of(condition, row)).collect();
        if let Some(expected) = expected.filter(|_| table == TABLE) {
            let shows = |row: &str| self.0.picture(&format!("t/{}", &row[..1]), 0)[(0, 0)][3] > 0;
            let found = blob.as_ref().ok().map(|_| Vec::from_iter(rows().map(shows)));
            assert_eq!(found, expected.into_iter().collect(), "{:?}", blob.as_ref().err());
        }
        // A word that is compared fails the build, but only once the condition has been read.
        blob.err().is_none_or(|faults| faults.contains("a `data-if`"))
    }

    fn seeds(&self) -> Vec<Vec<u8>> {
        [
            "rare",
            "!rare",
            "cost >= 3",
            "type = unit | 'hero'",
            "type != spell and (cost < 3 || !RARE)",
            "!(type == unit or {{cost}} > 2.5) && rare = yes",
            "n>1.4 and n=1,5\nid;n\na;1,5\nb;1.000,5e0\nc;",
            "'a or b' = \"x (y)\" | é or flag\nid,a or b,flag\na,É,WAHR\nb,x (y),falsch",
        ]
        .map(Vec::from)
        .into()
    }

    fn words(&self) -> Vec<Vec<u8>> {
        crate::words_in(
            &[],
            &format!("{} ( ) ! | ' {{{{ }}}} #REF! 1,5 1.000 % \u{a0} ; \t", WORDS.join(" ")),
        )
    }
}

/// Whether a condition holds. `None` if it compares a word, which fails the build.
type Answer = Option<bool>;

/// A condition as it is read for one row. Each step gives `None` where it is not made of [`WORDS`].
struct Reading<'a> {
    /// The next is the last.
    words: Vec<&'a str>,
    cells: Vec<&'a str>,
}

impl<'a> Reading<'a> {
    fn of(condition: &str, row: &str) -> Option<Answer> {
        let spaced = condition.replace('(', "( ").replace(')', " )").replace('!', "! ").replace("! =", "!=");
        let words = spaced.split(' ').filter(|word| !word.is_empty()).rev().collect();
        let mut reading = Reading { words, cells: row.split(',').collect() };
        let answer = reading.joined(true)?;
        (reading.words.is_empty() && !condition.contains("! =")).then_some(answer)
    }

    /// Takes the next word, if it is one of these.
    fn take(&mut self, words: &str) -> Option<&'a str> {
        self.words.pop_if(|next| words.split(' ').any(|word| word == *next))
    }

    /// Parts with `or` between them, or with `and`. The first that `decides` ends it.
    fn joined(&mut self, decides: bool) -> Option<Answer> {
        let mut answer = Some(!decides);
        loop {
            let next = if decides { self.joined(false)? } else { self.part()? };
            answer = if answer == Some(!decides) { next } else { answer };
            if self.take(if decides { "or || Or" } else { "and && AND" }).is_none() {
                return Some(answer);
            }
        }
    }

    fn part(&mut self) -> Option<Answer> {
        let is_negated = self.take("!").is_some();
        let answer = match self.take("(") {
            Some(_) => self.joined(true).filter(|_| self.take(")").is_some())?,
            None => self.test()?,
        };
        Some(answer.map(|holds| holds != is_negated))
    }

    fn test(&mut self) -> Option<Answer> {
        let name = meaning(self.take(WORDS[0])?);
        let cell = meaning(self.cells[TABLE.split([',', '\n']).position(|column| column == name)?]);
        let Some(sign) = self.take(WORDS[1]) else { return Some(Some(!["", "0", "no"].contains(&&*cell))) };
        let value = meaning(self.take(WORDS[2])?);
        if sign.starts_with(['=', '!']) {
            let mut is_among = cell == value;
            while self.take("|").is_some() {
                is_among |= cell == meaning(self.take(WORDS[2])?);
            }
            return Some(Some(is_among != (sign == "!=")));
        }
        let limit: f64 = value.parse().ok()?;
        let stands = |number: f64| {
            sign.contains(if number < limit {
                '<'
            } else if number > limit {
                '>'
            } else {
                '='
            })
        };
        Some(if cell.is_empty() { Some(false) } else { cell.parse().ok().map(stands) })
    }
}

/// One spelling for all that mean the same.
fn meaning(word: &str) -> String {
    word.trim_matches(['\'', '"', '{', '}']).to_lowercase().replace("true", "yes").replace(".0", "")
}
