//! Each fuzz target's property, on its corpus and on seeded random inputs.

use std::path::Path;

use fastrand::Rng;

use crate::properties;

fn corpus(target: &str) -> Vec<Vec<u8>> {
    let folder = Path::new(env!("CARGO_MANIFEST_DIR")).join("fuzz/corpus").join(target);
    let mut paths: Vec<_> = folder.read_dir().unwrap().map(|file| file.unwrap().path()).collect();
    paths.sort();
    paths.iter().map(|path| std::fs::read(path).unwrap()).collect()
}

/// An input of the corpus, with a part replaced by random bytes or by a part of another.
fn spliced(corpus: &[Vec<u8>], rng: &mut Rng) -> Vec<u8> {
    let part_of = |input: &[u8], rng: &mut Rng| {
        let start = rng.usize(..=input.len());
        start..input.len().min(start + rng.usize(..16))
    };
    let (mut input, other) = (rng.choice(corpus).unwrap().clone(), rng.choice(corpus).unwrap());
    let patch = match rng.u8(..8) {
        0 => return (0..rng.usize(..400)).map(|_| rng.u8(..)).collect(),
        1 => vec![rng.u8(..)],
        _ => other[part_of(other, rng)].to_vec(),
    };
    input.splice(part_of(&input, rng), patch);
    input
}

fn replay(target: &str, check: fn(&[u8]), random_inputs: usize) {
    let (corpus, mut rng) = (corpus(target), Rng::with_seed(2027));
    let random = std::iter::repeat_with(|| spliced(&corpus, &mut rng)).take(random_inputs);
    for input in corpus.iter().cloned().chain(random) {
        let holds = std::panic::catch_unwind(|| check(&input)).is_ok();
        assert!(holds, "on b\"{}\"", input.escape_ascii());
    }
}

macro_rules! targets {
    ($($target:ident: $random_inputs:literal),*) => {$(
        #[test]
        fn $target() {
            replay(stringify!($target), properties::$target::check, $random_inputs);
        }
    )*};
}

targets! {
    expression: 1000, well_typed: 500, schedule: 1000, pattern: 500, files: 500, completion: 200,
    runtime: 100, formula: 1000, requests: 300
}

#[cfg(feature = "mendix")]
targets! { project: 300 }

/// The laws of clocks need more decisions than a splice of the corpus varies.
#[test]
fn the_runtime_keeps_its_laws_on_random_bytes() {
    let mut rng = Rng::with_seed(14);
    for case in 0..300_u32 {
        let mut input: Vec<u8> = (0..600).map(|_| rng.u8(..)).collect();
        input[0] = case as u8 % 2 * 3;
        properties::runtime::check(&input);
    }
}

#[cfg(feature = "server")]
targets! { http: 60 }
