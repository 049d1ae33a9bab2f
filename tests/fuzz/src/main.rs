//! The fuzz targets, in one program; `DECKLE_FUZZ_TARGET` picks one.
//!
//! Built by cargo-fuzz it is a libFuzzer program, and with `DECKLE_FUZZ_SEEDS` set it first writes
//! its seeds and dictionary to that folder. Built as usual, it runs the target on each file that it
//! is given, which is the way to look into a finding. To a file that `DECKLE_FUZZ_TALLY` names it adds a
//! byte for each input: 1 if that got past the parsers.

#![cfg_attr(fuzzing, no_main)]

mod blob;
mod conditions;
mod css;
mod game;
mod grids;
#[cfg(any(fuzzing, test))]
mod mutate;
mod ranges;
mod sources;

use std::collections::BTreeSet;
use std::io::Write;
use std::path::Path;
use std::sync::LazyLock;
use std::{env, fs};

use deckle_runtime::Blob;
use deckle_tests::Project;

trait Target: Send + Sync {
    /// Panics if the input shows a fault. Returns whether it is worth mutating further.
    fn run(&self, input: &[u8]) -> bool;
    fn seeds(&self) -> Vec<Vec<u8>>;
    /// What the fuzzer may put into an input.
    fn words(&self) -> Vec<Vec<u8>>;
}

static NAME: LazyLock<String> = LazyLock::new(|| env::var("DECKLE_FUZZ_TARGET").expect("DECKLE_FUZZ_TARGET"));

static TARGET: LazyLock<Box<dyn Target>> = LazyLock::new(|| target(&NAME));

fn target(name: &str) -> Box<dyn Target> {
    match name {
        "blob" => Box::new(blob::Edits::new()),
        "ranges" => Box::new(ranges::Server::new()),
        "css" => Box::new(css::Drawing::new()),
        "conditions" => Box::new(conditions::Conditions::new()),
        "grids" => Box::new(grids::Sheet::new()),
        _ => Box::new(sources::Folder::new(name)),
    }
}

/// A clean build's blob, which must verify, or its faults.
fn built(project: &Project) -> Result<Blob, String> {
    project.builder().clean(true).run().map_err(|faults| told(&faults))?;
    Ok(verified(project))
}

fn verified(project: &Project) -> Blob {
    let blob = project.blob();
    let faults = deckle::tools::verify(&blob);
    assert!(faults.is_empty(), "a build made a blob that is not sound: {faults:?}");
    blob
}

/// A build reports a panic in one of its jobs as a fault.
fn told(faults: &deckle::Faults) -> String {
    let text = faults.to_string();
    assert!(!text.contains("a bug in Deckle"), "{text}");
    text
}

/// The words of `text`, and `others` between spaces.
fn words_in(text: &[u8], others: &str) -> Vec<Vec<u8>> {
    let found = text.split(|byte| !byte.is_ascii_alphabetic() && !b"_-".contains(byte));
    let found = found.filter(|word| (3..32).contains(&word.len()));
    let words: BTreeSet<_> = found.chain(others.split(' ').map(str::as_bytes)).collect();
    words.into_iter().map(<[u8]>::to_vec).collect()
}

fn start() {
    // One thread makes the same input cover the same code each time.
    rayon::ThreadPoolBuilder::new().num_threads(1).build_global().unwrap();
    LazyLock::force(&TARGET);
    if let Some(folder) = env::var_os("DECKLE_FUZZ_SEEDS") {
        let folder = Path::new(&folder);
        fs::create_dir_all(folder.join("corpus")).unwrap();
        for (index, seed) in TARGET.seeds().iter().enumerate() {
            fs::write(folder.join(format!("corpus/seed-{index}")), seed).unwrap();
        }
        let line = |word: &Vec<u8>| {
            format!("\"{}\"\n", word.iter().map(|byte| format!("\\x{byte:02x}")).collect::<String>())
        };
        fs::write(folder.join("dictionary"), TARGET.words().iter().map(line).collect::<String>()).unwrap();
    }
}

fn run(input: &[u8]) -> bool {
    static TALLY: LazyLock<Option<fs::File>> =
        LazyLock::new(|| fs::File::options().append(true).open(env::var_os("DECKLE_FUZZ_TALLY")?).ok());
    let is_taken = rayon::scope(|_| TARGET.run(input));
    TALLY.iter().for_each(|mut file| file.write_all(&[is_taken.into()]).unwrap());
    is_taken
}

#[cfg(fuzzing)]
libfuzzer_sys::fuzz_target!(init: start(), |input: &[u8]| -> libfuzzer_sys::Corpus {
    if run(input) { libfuzzer_sys::Corpus::Keep } else { libfuzzer_sys::Corpus::Reject }
});

#[cfg(fuzzing)]
libfuzzer_sys::fuzz_mutator!(|data: &mut [u8], size: usize, max_size: usize, seed: u32| {
    let mut rng = fastrand::Rng::with_seed(seed.into());
    let mutated = (rng.u8(..5) > 0).then(|| mutate::of(&NAME)(&data[..size], &mut rng));
    match mutated.filter(|mutated| mutated.len() <= max_size) {
        Some(mutated) => {
            data[..mutated.len()].copy_from_slice(&mutated);
            mutated.len()
        }
        None => libfuzzer_sys::fuzzer_mutate(data, size, max_size),
    }
});

#[cfg(not(fuzzing))]
fn main() {
    start();
    for file in env::args_os().skip(1) {
        eprintln!("{}", file.display());
        run(&fs::read(file).unwrap());
    }
}

#[test]
fn every_target_runs_on_a_seed_and_on_a_mutation_of_it() {
    for name in ["blob", "ranges", "css", "conditions", "grids", "rigs", "materials", "cards", "settings"] {
        let target = target(name);
        let seed = &target.seeds()[0];
        assert!(target.run(seed));
        target.run(&mutate::of(name)(seed, &mut fastrand::Rng::with_seed(1)));
    }
}
