//! Letters that are valid, but almost surely not the ones that were meant.

use super::compile::{DatePattern, Run};
use crate::base::diagnostic::Span;

/// A run of letters in a date pattern that is in the wrong case.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct WrongLetter {
    /// Its bytes in the pattern.
    pub span: Span,
    /// What is wrong, in one line.
    pub message: String,
    /// How to repair it, in one line.
    pub help: String,
    /// The letters that belong there.
    pub replacement: String,
}

const DATE: &str = "yYdD";
const HOURS: &str = "HhkK";

impl DatePattern {
    /// Finds the common ones: `YYYY` or `DD` in a calendar date, `hh` without `a`, `mm` for a
    /// month, `MM` for minutes and `SS` for seconds.
    pub fn wrong_letters(&self) -> Vec<WrongLetter> {
        let runs: Vec<&Run> = self.runs().collect();
        let among = |index: Option<usize>, letters: &str| {
            index.and_then(|index| runs.get(index)).is_some_and(|run| letters.contains(run.letter))
        };
        let before = |index: usize, letters| among(index.checked_sub(1), letters);
        let after = |index: usize, letters| among(Some(index + 1), letters);
        let in_time = |index| before(index, HOURS) || after(index, "sS");
        let in_date = |index| before(index, DATE) || after(index, DATE);
        let anywhere = |test: &dyn Fn(usize, char) -> bool| {
            runs.iter().enumerate().any(|(index, run)| test(index, run.letter))
        };
        let has = |letters: &str| anywhere(&|_, letter| letters.contains(letter));

        let has_minutes = anywhere(&|index, letter| letter == 'm' && in_time(index));
        let months = runs.iter().filter(|run| "ML".contains(run.letter)).count();
        let means_minutes = |index: usize| {
            let timelike = in_time(index) && (months > 1 || !in_date(index));
            runs[index].letter == 'M' && runs[index].width <= 2 && timelike && !has_minutes
        };
        let has_month = anywhere(&|index, letter| "ML".contains(letter) && !means_minutes(index));
        let means_month = |index| !has_month && in_date(index) && !in_time(index);
        let calendar_date =
            has_month || anywhere(&|index, letter| letter == 'm' && means_month(index));
        let [week, day, any_day, half, seconds] = ["w", "d", "dD", "aHk", "s"].map(has);

        let wrong = |(index, run): (usize, &&Run)| {
            let (meaning, meant, letter) = match run.letter {
                'Y' if !week && (calendar_date || any_day) => (
                    "is the year of the week, which differs from the date's around New Year",
                    "the calendar year",
                    "y",
                ),
                'D' if run.width <= 2 && calendar_date && !day => {
                    ("is the day of the year, from 1 to 366", "the day of the month", "d")
                }
                'h' if !half && (run.width > 1 || after(index, "m")) => (
                    "counts from 1 to 12, and no `a` tells morning from afternoon",
                    "a 24-hour clock, or add `a`",
                    "H",
                ),
                'm' if means_month(index) => ("is the minute, not the month", "the month", "M"),
                'M' if means_minutes(index) => ("is the month, not the minute", "minutes", "m"),
                'S' if run.width == 2 && !seconds && before(index, "mM") => {
                    ("is the millisecond, not the second", "seconds", "s")
                }
                _ => return None,
            };
            let written = run.letter.to_string().repeat(run.width);
            let replacement = letter.repeat(run.width);
            let (message, help) =
                (format!("`{written}` {meaning}"), format!("write `{replacement}` for {meant}"));
            Some(WrongLetter { span: run.span(), message, help, replacement })
        };
        runs.iter().enumerate().filter_map(wrong).collect()
    }
}
