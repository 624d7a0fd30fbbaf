//! Decimals, and the patterns for dates, numbers and regular expressions.

mod dates;
mod decimals;
mod jdk;
mod numbers;
mod regexes;

/// Up to `most` of the pieces, which spaces separate, in a random order.
fn jumble(random: &mut fastrand::Rng, pieces: &str, most: usize) -> String {
    let pieces: Vec<&str> = pieces.split(' ').collect();
    (0..random.usize(..=most)).map(|_| pieces[random.usize(..pieces.len())]).collect()
}
