//! A holiday that comes back every year: `12-25`, `easter+1` or `last mon of may`.

use chrono::{Datelike, Month, TimeDelta};

use crate::base::time::{DAY, Date, Moment, Wall, Weekday};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) struct Yearly {
    day: Day,
    /// Days after that.
    offset: i16,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
enum Day {
    /// The month and its day.
    Fixed(u32, u32),
    Easter,
    /// `None` for the last such weekday of the month.
    Nth(Option<u8>, Weekday, u32),
}

impl Yearly {
    pub(super) fn parse(text: &str) -> Option<Self> {
        let text = text.trim().to_ascii_lowercase();
        if let Some((month, day)) = text.split_once('-')
            && let (Ok(month), Ok(day)) = (month.parse(), day.parse())
        {
            let in_leap_year = Date::from_ymd_opt(2000, month, day);
            return in_leap_year.map(|_| Self { day: Day::Fixed(month, day), offset: 0 });
        }
        let (name, offset) = text.split_at(text.find(['+', '-']).unwrap_or(text.len()));
        let offset = if offset.is_empty() { 0 } else { offset.replace(' ', "").parse().ok()? };
        let day = match name.split_whitespace().collect::<Vec<_>>()[..] {
            ["easter"] => Day::Easter,
            [nth, weekday, "of" | "in", month] => {
                let nth = match nth {
                    "last" => None,
                    "1st" | "first" => Some(1),
                    "2nd" | "second" => Some(2),
                    "3rd" | "third" => Some(3),
                    "4th" | "fourth" => Some(4),
                    "5th" | "fifth" => Some(5),
                    _ => return None,
                };
                let month = month.parse::<Month>().ok()?.number_from_month();
                Day::Nth(nth, weekday.parse().ok()?, month)
            }
            _ => return None,
        };
        (-365..=365).contains(&offset).then_some(Self { day, offset })
    }

    /// `None` in a year that lacks the day, such as 29 February.
    pub(super) fn date_in(self, year: i32) -> Option<Date> {
        let date = match self.day {
            Day::Fixed(month, day) => Date::from_ymd_opt(year, month, day),
            Day::Easter => easter(year),
            Day::Nth(nth, weekday, month) => {
                let the = |nth| Date::from_weekday_of_month_opt(year, month, weekday, nth);
                nth.map_or_else(|| the(5).or_else(|| the(4)), the)
            }
        };
        date?.checked_add_signed(TimeDelta::days(self.offset.into()))
    }

    /// Whether a range from this day to `last` would take most of a year, as swapped ends do.
    pub(super) fn is_just_after(self, last: Self) -> bool {
        let ends = self.date_in(2000).and_then(|first| Some((first, last.first_from(first)?)));
        ends.is_some_and(|(first, last)| {
            last.year() > first.year() && (last - first).num_days() > 330
        })
    }

    /// The end of a range that begins on `first`, which may lie in the next year.
    pub(super) fn first_from(self, first: Date) -> Option<Date> {
        let date_in = |year| match self.day {
            // The 28th, in three years of four.
            Day::Fixed(2, 29) => Date::from_ymd_opt(year, 3, 1)?.pred_opt(),
            _ => self.date_in(year),
        };
        (first.year() - 1..=first.year() + 1).filter_map(date_in).find(|&last| last >= first)
    }
}

/// Easter Sunday in the Western churches, by the anonymous Gregorian computus.
fn easter(year: i32) -> Option<Date> {
    let (golden, century, rest) = (year % 19, year / 100, year % 100);
    let lunar = (century - (century + 8) / 25 + 1) / 3;
    let full_moon = (19 * golden + century - century / 4 - lunar + 15) % 30;
    let to_sunday = (32 + 2 * (century % 4) + 2 * (rest / 4) - full_moon - rest % 4) % 7;
    let too_late = (golden + 11 * full_moon + 22 * to_sunday) / 451;
    let days = full_moon + to_sunday - 7 * too_late;
    Date::from_ymd_opt(year, 3, 22)?.checked_add_signed(TimeDelta::days(days.into()))
}

/// A whole day, in any spelling that a timer's date may have.
pub(super) fn parse_date(text: &str) -> Option<Date> {
    let moment = Moment::parse(text.trim()).ok()?;
    (moment.wall % DAY == 0).then(|| Wall(moment.wall).date())
}
