//! Imports point one way, in every crate.

use std::collections::{BTreeMap, BTreeSet};
use std::fs;
use std::path::Path;

use proc_macro2::{Delimiter, TokenStream, TokenTree};

/// Each source folder, and the order of its parts.
///
/// A part is a module, such as `game` or `game/deck`, with all in it that is not listed itself. It uses
/// only parts to its left, and those beside it between the same `<`, which must not lead back to it. The
/// crate's root stands above them all, but what it only re-exports counts as the part that has it.
const ORDERS: &[(&str, &str)] = &[
    (
        "compiler/src",
        "faults, limits < discover, config < picture < store < job < formats < assets < pack < write < build < tools < cli",
    ),
    (
        "runtime/src",
        "affine, retry < format < live, output, pixels, web < armature, map, paint, scribble < scene < render",
    ),
    (
        "runtime/player/src",
        "shell, look < viewer/kinds < viewer/gallery < viewer
     < game/saves, game/deck/rules < game/deck, game/dungeon, game/paint, game/world < game",
    ),
];

const ROOT: &str = "the crate's root";

/// A module or an item, by the names that lead to it.
type Names = Vec<String>;

/// A path as it is written.
struct Mention {
    file: String,
    /// The module that it stands in.
    module: Names,
    path: Names,
    /// The name that a `use` gives it there.
    alias: Option<String>,
}

#[derive(Default)]
struct Crate {
    /// Each module that has a file, and that file.
    modules: BTreeMap<Names, String>,
    mentions: Vec<Mention>,
}

impl Crate {
    fn read_folder(&mut self, root: &Path, folder: &str) {
        for entry in fs::read_dir(root.join(folder)).unwrap().map(Result::unwrap) {
            let file = format!("{folder}{}", entry.file_name().display());
            if entry.path().is_dir() {
                self.read_folder(root, &(file + "/"));
            } else if file.ends_with(".rs") {
                self.read(&file, &fs::read_to_string(entry.path()).unwrap());
            }
        }
    }

    fn read(&mut self, file: &str, text: &str) {
        let names = file.trim_end_matches(".rs").split('/').filter(|name| *name != "mod").map(String::from);
        let module = if ["lib.rs", "main.rs"].contains(&file) { Names::new() } else { names.collect() };
        self.walk(file, &module, text.parse().unwrap());
        self.modules.insert(module, file.into());
    }

    /// Notes every path, be it in a `use`, in code, or in a macro.
    fn walk(&mut self, file: &str, module: &Names, tokens: TokenStream) {
        let tokens = Vec::from_iter(tokens);
        let mut rest = tokens.as_slice();
        while let [first, after @ ..] = rest {
            let mut found = Vec::new();
            rest = match (first, after) {
                (_, [name, TokenTree::Group(body), after @ ..]) if is(first, "mod") => {
                    self.walk(file, &[module.clone(), vec![name.to_string()]].concat(), body.stream());
                    after
                }
                (_, [name, after @ ..]) if is(first, "mod") => {
                    found.push((vec!["self".into(), name.to_string()], None));
                    after
                }
                // `pub(in path)` uses nothing.
                (TokenTree::Ident(_), [TokenTree::Group(scope), after @ ..])
                    if is(first, "pub") && scope.to_string().starts_with("(in ") =>
                {
                    after
                }
                _ if is(first, "use") => paths(after, Names::new(), true, &mut found),
                (TokenTree::Ident(_), [a, b, ..]) if is(a, ":") && is(b, ":") => {
                    paths(rest, Names::new(), false, &mut found)
                }
                (TokenTree::Group(group), _) => {
                    self.walk(file, module, group.stream());
                    after
                }
                _ => after,
            };
            let mention = |(path, alias)| Mention { file: file.into(), module: module.clone(), path, alias };
            self.mentions.extend(found.into_iter().map(mention));
        }
    }

    /// Where a path leads from the root; `None` if it is out of the crate, or a name that is in scope.
    fn resolve(&self, module: &Names, path: &[String]) -> Option<Names> {
        let mut target = module.clone();
        let is_child = self.modules.contains_key(&[module, path.get(..1)?].concat());
        if !is_child && !["crate", "super", "self"].contains(&&*path[0]) {
            return None;
        }
        for name in path {
            match &**name {
                "crate" => target.clear(),
                "super" => _ = target.pop(),
                "self" => {}
                _ => target.push(name.clone()),
            }
        }
        if !self.is_root(&target) {
            return Some(target);
        }
        let re_exported = self.mentions.iter().find_map(|mention| {
            let rest = target.strip_prefix(&*mention.module)?.strip_prefix(mention.alias.as_slice())?;
            mention.alias.as_ref().map(|_| self.resolve(&mention.module, &[&mention.path, rest].concat()))
        });
        re_exported.unwrap_or(Some(target))
    }

    fn is_root(&self, names: &[String]) -> bool {
        names.get(..1).is_none_or(|top| !self.modules.contains_key(top))
    }

    /// All that is against `order`.
    fn faults(&self, order: &str) -> BTreeSet<String> {
        let levels = order.split('<').enumerate();
        let mut levels: BTreeMap<&str, usize> = levels
            .flat_map(|(level, parts)| parts.split(',').map(move |part| (part.trim(), level)))
            .collect();
        let has_file = |part: &str| self.modules.keys().any(|module| module.join("/") == part);
        let absent = levels.keys().filter(|part| !has_file(part));
        let mut faults: BTreeSet<_> =
            absent.map(|part| format!("{part} is listed, but is not there")).collect();
        levels.insert(ROOT, usize::MAX);
        let part_of = |names: &Names| {
            let listed =
                (1..=names.len()).rev().find_map(|end| levels.get_key_value(&*names[..end].join("/")));
            if self.is_root(names) { Some(ROOT) } else { listed.map(|(part, _)| *part) }
        };
        let unlisted = self.modules.iter().filter(|(module, _)| part_of(module).is_none());
        faults.extend(unlisted.map(|(module, _)| format!("{} has no place in the order", module[0])));

        let mut beside = BTreeMap::new();
        for Mention { file, module, path, .. } in &self.mentions {
            let to = self.resolve(module, path).and_then(|target| part_of(&target));
            let Some((from, to)) = part_of(module).zip(to).filter(|(from, to)| from != to) else { continue };
            let words = format!("{file}: `{}` makes {from} use {to}", path.join("::"));
            if levels[to] > levels[from] {
                faults.insert(words);
            } else if levels[to] == levels[from] {
                beside.entry((from, to)).or_insert(words);
            }
        }
        for (&(from, to), words) in &beside {
            let mut reached = vec![to];
            while let Some(&(_, next)) =
                beside.keys().find(|(a, b)| reached.contains(a) && !reached.contains(b))
            {
                reached.push(next);
            }
            faults.extend(reached.contains(&from).then(|| format!("{words}, in a circle")));
        }
        faults
    }
}

fn is(token: &TokenTree, word: &str) -> bool {
    !matches!(token, TokenTree::Group(_)) && token.to_string() == word
}

/// Reads one path, or the tree of them in a `use`, and returns the tokens after it.
fn paths<'t>(
    mut tokens: &'t [TokenTree],
    mut path: Names,
    in_use: bool,
    found: &mut Vec<(Names, Option<String>)>,
) -> &'t [TokenTree] {
    while let [TokenTree::Ident(name), after @ ..] = tokens {
        path.push(name.to_string());
        tokens = after;
        match after {
            [a, b, after @ ..] if is(a, ":") && is(b, ":") => tokens = after,
            _ => break,
        }
    }
    let alias = match tokens {
        _ if !in_use => None,
        [TokenTree::Group(group), after @ ..] if group.delimiter() == Delimiter::Brace => {
            let inner = Vec::from_iter(group.stream());
            for branch in inner.split(|token| is(token, ",")).filter(|branch| !branch.is_empty()) {
                paths(branch, path.clone(), true, found);
            }
            return after;
        }
        [word, alias, ..] if is(word, "as") => Some(alias.to_string()),
        [star, ..] if is(star, "*") => None,
        _ => path.iter().rfind(|name| *name != "self").cloned(),
    };
    found.push((path, alias));
    tokens
}

#[test]
fn no_import_is_against_the_order() {
    let mut faults = Vec::new();
    for (folder, order) in ORDERS {
        let mut source = Crate::default();
        source.read_folder(&Path::new(env!("CARGO_MANIFEST_DIR")).join("..").join(folder), "");
        faults.extend(source.faults(order).iter().map(|fault| format!("{folder}: {fault}")));
    }
    assert!(faults.is_empty(), "\n{}", faults.join("\n"));
}

/// The faults of a small crate, when `file` holds `text`.
fn faults_with(file: &str, text: &str) -> String {
    let root =
        "pub use high::{Top, inner::Deep as Renamed}; pub use self::a::Low; pub use std::fmt; pub struct Own;
                pub mod group { pub use crate::high::Top; }";
    let files = [
        ("lib.rs", root),
        ("a/mod.rs", ""),
        ("a/part.rs", ""),
        ("b.rs", "use crate::a;"),
        ("c.rs", "use super::b::B;"),
        ("high/mod.rs", "mod inner; use crate::{a, b, c};"),
        ("high/inner.rs", "use crate::Low;"),
    ];
    let mut source = Crate::default();
    files.into_iter().chain([(file, text)]).for_each(|(file, text)| source.read(file, text));
    Vec::from_iter(source.faults("a, b, c < high/inner < high")).join("\n")
}

#[test]
fn an_import_is_found_however_it_is_written() {
    for text in [
        "use crate::high;",
        "pub(crate) use crate::{a::Low, {high::{self as up}}};",
        "use {std::fs, crate::high::*};",
        "use super::super::high::Top;",
        "mod tests { use super::super::super::high::Top; }",
        "fn f() { for top in crate::high::ALL {} }",
        "fn f(all: Vec::<crate::high::Top>) {}",
        "fn f() { println!(\"{}\", crate::high::top()); }",
        "use crate::Top;",
        "use crate::{Low, Renamed};",
        "fn f() -> impl Any + use<> { crate::group::Top::new() }",
    ] {
        let faults = faults_with("a/part.rs", text);
        assert!(faults.starts_with("a/part.rs: ") && faults.contains("makes a use high"), "{text}: {faults}");
    }
    for text in ["use crate::Own;", "use crate::*;", "use crate as all;"] {
        assert!(faults_with("a/part.rs", text).ends_with("makes a use the crate's root"), "{text}");
    }
    assert_eq!(
        faults_with("high/inner.rs", "use super::Top;"),
        "high/inner.rs: `super::Top` makes high/inner use high"
    );
    assert_eq!(faults_with("new.rs", ""), "new has no place in the order");
    assert_eq!(faults_with("a/mod.rs", "use crate::c::C;").matches("in a circle").count(), 3);
}

#[test]
fn what_only_looks_like_one_is_not() {
    let text = "/// Unlike [`crate::high::Top`].
                pub(in crate::a) fn f() -> &'static str { other::high::top(); \"crate::high\" } // crate::high
                use crate::{Low, fmt}; use super::*; mod tests { use super::super::*; }";
    assert_eq!(faults_with("a/part.rs", text), "");
}
