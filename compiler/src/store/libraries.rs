//! The libraries that have a part in a blob's bytes, from a `Cargo.lock`. `build.rs` uses this file too.

use std::collections::BTreeSet;

/// Crates that change no byte of a blob, with those whose names start as theirs do and go on after a `-`
/// or a `_`. Any other that the compiler depends on counts.
const BYSTANDERS: &str = "\
    base64 boxcar bytesize clap fs4 html-escape indicatif libwebp memmap2 mimalloc notify pdf-writer pico-args rayon \
    schemars tempfile thiserror webp wgpu \
    deckle-tests fastrand insta \
    autocfg bytemuck cc document-features jobserver pkg-config proc-macro2 quote rustversion serde_derive syn \
    synstructure unicode-ident version_check \
    arrayvec bitflags cfg-if foldhash guillotiere hashbrown indexmap libc log memchr once_cell quick-error \
    scopeguard slotmap smallvec stable_deref_trait tinyvec windows yoke zerocopy zerofrom";

/// A game may turn on more of its codecs. The compiler reaches those that it uses by other ways too.
const LEAF: &str = "image";

struct Package<'a> {
    name: &'a str,
    version: &'a str,
    /// Empty for a folder on this machine.
    source: &'a str,
    /// Each is a name, and then a version if the name is not enough.
    dependencies: Vec<&'a str>,
}

/// A line for each library, with its version and source. `None` if the lock file cannot tell: it lacks
/// the compiler, or has a library from a folder, which may hold anything.
pub fn libraries(lock: &str) -> Option<String> {
    let packages: Vec<Package<'_>> = lock.split("[[package]]").map(Package::parse).collect();
    let (mut wanted, mut seen, mut lines) = (vec!["deckle"], BTreeSet::new(), BTreeSet::new());
    while let Some(dependency) = wanted.pop() {
        let mut words = dependency.split(' ');
        let (name, version) = (words.next()?, words.next());
        if is_bystander(name) || !seen.insert(dependency) {
            continue;
        }
        let is_it =
            |it: &&Package<'_>| it.name == name && version.is_none_or(|version| it.version == version);
        let Package { version, source, dependencies, .. } = packages.iter().find(is_it)?;
        wanted.extend(dependencies.iter().filter(|_| name != LEAF));
        // `build.rs` hashes the compiler's own source, and the runtime's where the two lie side by side.
        if name != "deckle" && (name != "deckle-runtime" || source.starts_with("registry")) {
            lines.insert((!source.is_empty()).then(|| format!("{name} {version} {source}\n"))?);
        }
    }
    Some(lines.into_iter().collect())
}

fn is_bystander(name: &str) -> bool {
    let mut rests = BYSTANDERS.split(' ').filter_map(|start| name.strip_prefix(start));
    rests.any(|rest| rest.is_empty() || rest.starts_with(['-', '_']))
}

impl<'a> Package<'a> {
    /// Cargo writes each key and each dependency on a line of its own.
    fn parse(text: &'a str) -> Self {
        let values =
            |start: &'a str| text.lines().filter_map(move |line| line.strip_prefix(start)?.split('"').next());
        let [name, version, source] = ["name = \"", "version = \"", "source = \""]
            .map(|start| values(start).next().unwrap_or_default());
        Self { name, version, source, dependencies: values(" \"").collect() }
    }
}
