//! Telling a typo from another word.
//!
//! Names that are spelt alike often mean opposite things: `isValid` and `isInvalid`, `MinAmount`
//! and `MaxAmount`, `Line1` and `Line2`. So only what fingers do by accident counts as a typo.

/// From this length a name may have a second typo.
const LONG_NAME: usize = 8;

/// The one candidate that `name` is a typo for, if there is just one.
///
/// Letter case, `_` and `-` are free. Beyond that a letter may be missing, extra, swapped with the
/// next, or mistyped.
pub fn nearest<'a>(name: &str, candidates: impl IntoIterator<Item = &'a str>) -> Option<&'a str> {
    const MOST_BYTES: usize = 256;
    // A schema may have very many names, and an expression many errors.
    const MOST_CANDIDATES: usize = 2_000;
    let typed = letters(Some(name).filter(|name| name.len() < MOST_BYTES)?);
    // A quick test: two typos change the set of letters in four places at most, and no digit.
    let letter_set = |text: &str| {
        let letters = text.bytes().filter(u8::is_ascii_alphabetic);
        letters.fold(0_u32, |set, letter| set | 1 << (letter % 32))
    };
    let own = letter_set(name);
    let may_be_close = |other: &&str| {
        other.len().abs_diff(name.len()) <= 8
            && (letter_set(other) ^ own).count_ones() <= 4
            && other.bytes().filter(u8::is_ascii_digit).eq(name.bytes().filter(u8::is_ascii_digit))
    };
    let mut close: Vec<(usize, &str)> = candidates
        .into_iter()
        .filter(may_be_close)
        .take(MOST_CANDIDATES)
        .filter_map(|candidate| Some((typos(&typed, &letters(candidate))?, candidate)))
        .collect();
    close.sort_unstable();
    close.dedup();
    let fewest = close.first()?.0;
    only(close.into_iter().take_while(|&(typos, _)| typos == fewest)).map(|(_, meant)| meant)
}

/// The one item, if there is just one. Of several that fit, any might be the wrong one.
pub(crate) fn only<T>(mut items: impl Iterator<Item = T>) -> Option<T> {
    items.next().filter(|_| items.next().is_none())
}

/// A letter in lower case, and whether a word begins with it.
type Letter = (char, bool);

fn letters(name: &str) -> Vec<Letter> {
    let mut before = '_';
    let letter = |letter: char| {
        let begins = !before.is_alphanumeric() || before.is_lowercase() && letter.is_uppercase();
        before = letter;
        (!matches!(letter, '_' | '-'))
            .then(|| (letter.to_lowercase().next().unwrap_or(letter), begins))
    };
    name.chars().filter_map(letter).collect()
}

fn typos(typed: &[Letter], meant: &[Letter]) -> Option<usize> {
    let most = match typed.len().max(meant.len()) {
        ..3 => 0,
        3..LONG_NAME => 1,
        _ => 2,
    };
    let is_short = meant.len() < 5;
    (0..=most).find(|&count| differs_by(count, typed, meant, is_short))
}

/// Whether so many typos, with right letters between them, make `meant` into `typed`.
fn differs_by(typos: usize, typed: &[Letter], meant: &[Letter], is_short: bool) -> bool {
    let same = typed.iter().zip(meant).take_while(|(one, other)| one.0 == other.0).count();
    let (typed, meant) = (&typed[same..], &meant[same..]);
    if typos == 0 || typed.is_empty() && meant.is_empty() {
        return typed.is_empty() && meant.is_empty();
    }
    // Another digit names another thing.
    let letter = |rest: &[Letter], at: usize| rest.get(at).copied().filter(|it| !it.0.is_numeric());
    let [(got, want), (next_got, next_want)] =
        [0, 1].map(|at| (letter(typed, at), letter(meant, at)));
    let equal = |one: Option<Letter>, other: Option<Letter>| {
        one.zip(other).is_some_and(|(one, other)| one.0 == other.0)
    };
    let is_mistyped = got.zip(want).is_some_and(|((got, _), (want, begins))| {
        are_neighbours(got, want) || !is_short && !begins
    });
    let edits = [
        (got.is_some(), 1, 0),
        (want.is_some(), 0, 1),
        (is_mistyped, 1, 1),
        (equal(got, next_want) && equal(next_got, want), 2, 2),
    ];
    edits.into_iter().filter(|edit| edit.0).any(|(_, in_typed, in_meant)| {
        let (typed, meant) = (&typed[in_typed..], &meant[in_meant..]);
        let resumes = typed.iter().take(2).map(|it| it.0).eq(meant.iter().take(2).map(|it| it.0));
        resumes && differs_by(typos - 1, typed, meant, is_short)
    })
}

/// Whether two keys lie side by side on a QWERTY keyboard.
fn are_neighbours(one: char, other: char) -> bool {
    const ROWS: &str = "qwertyuiop asdfghjkl zxcvbnm";
    ROWS.find(one).zip(ROWS.find(other)).is_some_and(|(one, other)| one.abs_diff(other) == 1)
}

#[cfg(test)]
mod tests {
    use super::nearest;

    #[test]
    fn a_typo_is_found() {
        for (typed, meant) in [
            ("placed_at", "placedAt"),
            ("lenght", "length"),
            ("Adress", "Address"),
            ("Dur", "Due"),
            ("calender", "calendar"),
            ("CurentDateTme", "CurrentDateTime"),
            ("Größ", "Größe"),
        ] {
            assert_eq!(nearest(typed, ["other", meant, meant]), Some(meant));
        }
    }

    #[test]
    fn another_word_is_no_typo() {
        for pair in [
            ["monthsBetween", "minutesBetween"],
            ["isValid", "isInvalid"],
            ["Paid", "Unpaid"],
            ["MinAmount", "MaxAmount"],
            ["Address1", "Address2"],
            ["review", "review2"],
            ["HireDate", "FireDate"],
            ["urlEncode", "urlDecode"],
            ["Internal", "External"],
            ["Increment", "Decrement"],
            ["sin", "min"],
            ["Send", "Sent"],
            ["a", "s"],
        ] {
            assert_eq!([nearest(pair[0], [pair[1]]), nearest(pair[1], [pair[0]])], [None; 2]);
        }
        assert_eq!(nearest("Dat", ["Date", "Data"]), None);
    }
}
