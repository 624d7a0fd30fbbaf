//! Opening hours by weekday and by date, as a calendar's author writes them.

use std::collections::BTreeMap;
use std::ops::Range;

use super::yearly::parse_date;
use crate::base::diagnostic::{Diagnostic, did_you_mean, quoted};
use crate::base::time::{DAY, HOUR, MINUTE, SECOND, WEEK, Weekday};
use crate::timer::schedule::codes::{INVALID_HOURS, SUSPICIOUS_HOURS};
use crate::timer::schedule::error::{error, span_in};
use crate::timer::schedule::search::merged;

/// The spans in which a calendar is open, in milliseconds since the midnight of the day on which
/// they begin. One may end on the next day.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Hours {
    /// From Monday on.
    weekly: [Vec<Range<i64>>; 7],
    /// By days since 1970-01-01.
    pub(super) dates: BTreeMap<i64, Vec<Range<i64>>>,
}

impl Hours {
    /// Reads `mon`, `mon-fri`, `sun-thu` or `mon,wed,fri`.
    ///
    /// # Errors
    /// Fails for a name that is no weekday.
    pub fn parse_days(text: &str) -> Result<Vec<Weekday>, Box<Diagnostic>> {
        let day = |name: &str| {
            name.trim().parse::<Weekday>().map_err(|_| {
                let message = format!("{} is not a weekday", quoted(name.trim()));
                let help =
                    "write `mon` to `sun`, or several as in `mon-fri`; a date goes in `dates`";
                error(&INVALID_HOURS, span_in(text, name), message, help)
            })
        };
        let mut days = Vec::new();
        for item in text.split(',') {
            let (first, last) = item.split_once(DASHES).unwrap_or((item, item));
            let (first, last) = (day(first)?, day(last)?);
            let from_first = std::iter::successors(Some(first), |day| Some(day.succ()));
            days.extend(from_first.take(last.days_since(first) as usize + 1));
        }
        days.sort_by_key(Weekday::num_days_from_monday);
        days.dedup();
        Ok(days)
    }

    /// Opens on these days for these spans.
    pub fn open(&mut self, days: &[Weekday], spans: &[Range<i64>]) {
        for day in days {
            self.weekly[day.num_days_from_monday() as usize].extend_from_slice(spans);
        }
    }

    /// Gives a date these spans in place of its weekday's.
    ///
    /// # Errors
    /// Fails for a text that is no date.
    pub fn open_on(&mut self, date: &str, spans: &[Range<i64>]) -> Result<(), Box<Diagnostic>> {
        let day = parse_date(date).ok_or_else(|| {
            let (message, help) = (format!("{} is not a date", quoted(date)), "write `2027-12-24`");
            error(&INVALID_HOURS, 0..date.len(), message, help)
        })?;
        self.dates.entry(day.to_epoch_days().into()).or_default().extend_from_slice(spans);
        Ok(())
    }

    /// Reads a span such as `09:00-12:30`, `00:00-24:00` or `22:00-06:00`.
    ///
    /// # Errors
    /// Fails for a span that cannot be read or has no length.
    pub fn parse_span(span: &str) -> Result<Range<i64>, Box<Diagnostic>> {
        let refuse =
            |message: String, help| Err(error(&INVALID_HOURS, 0..span.len(), message, help));
        let times = span.split_once(DASHES).and_then(|(start, end)| time(start).zip(time(end)));
        let Some((start, end)) = times.filter(|&(start, _)| start < DAY) else {
            let message = format!("{} is not a span of opening hours", quoted(span));
            return refuse(message, "write it as `09:00-17:00`, or over midnight as `22:00-06:00`");
        };
        if start == end {
            let message = format!("{} could be no time or a whole day", quoted(span));
            return refuse(message, "write `00:00-24:00` for a whole day");
        }
        Ok(start..if end < start { end + DAY } else { end })
    }

    /// A warning for a span that is valid, but hardly what was meant.
    pub(crate) fn review_span(text: &str) -> Option<Diagnostic> {
        let Range { start, end } = Self::parse_span(text).ok()?;
        let warn = |message: String, meant: &str| {
            Diagnostic::new(&SUSPICIOUS_HOURS, 0..text.len(), message, did_you_mean(meant))
        };
        if (DAY - MINUTE..DAY).contains(&end) {
            let meant = show(&(start..DAY));
            let message = format!("{} closes just before midnight", quoted(text));
            return Some(warn(message, &meant).replace_with(meant));
        }
        // `06:00-02:00` is a real working day, but nobody who means the night writes `-5:00`.
        let is_padded = text.rsplit(DASHES).next()?.trim().starts_with('0');
        let is_long = end - start > 16 * HOUR && end >= DAY + 3 * HOUR;
        let in_twelve_hours = start < 13 * HOUR && end >= DAY + HOUR && (is_long || !is_padded);
        (in_twelve_hours && end < DAY + 12 * HOUR && end - start > 12 * HOUR).then(|| {
            let message = format!("{} runs through the night until the next morning", quoted(text));
            warn(message, &show(&(start..end - 12 * HOUR)))
        })
    }

    /// The same hours with each day's spans in order and joined, as the methods below need them.
    pub(super) fn joined(&self) -> Self {
        let dates = self.dates.iter().map(|(&day, spans)| (day, merged(spans.clone()))).collect();
        Self { weekly: self.weekly.clone().map(merged), dates }
    }

    /// The spans of a day's weekday, in order.
    pub(super) fn usual(&self, day: i64) -> &[Range<i64>] {
        // 1970-01-01 was a Thursday.
        &self.weekly[(day + 3).rem_euclid(7) as usize]
    }

    /// The spans that begin on a day, in order.
    pub(super) fn on(&self, day: i64) -> &[Range<i64>] {
        self.dates.get(&day).map_or(self.usual(day), Vec::as_slice)
    }

    /// The reading at which a day takes over from the one before: at midnight, or after a night
    /// shift.
    pub(super) fn start_of(&self, day: i64) -> i64 {
        day * DAY + handover(self.on(day - 1), self.on(day))
    }

    /// The readings that a day's weekday would have had, if no date had hours of its own.
    pub(super) fn usual_extent(&self, day: i64) -> Range<i64> {
        let start = |day: i64| day * DAY + handover(self.usual(day - 1), self.usual(day));
        start(day)..start(day + 1)
    }

    /// The open spans of a week that begins on Monday.
    pub(super) fn week(&self) -> Vec<Range<i64>> {
        let spans = self.weekly.iter().zip(0..).flat_map(|(spans, day)| {
            spans.iter().map(move |span| day * DAY + span.start..day * DAY + span.end)
        });
        spans.flat_map(|span| [span.start..span.end.min(WEEK), 0..span.end - WEEK]).collect()
    }

    /// The whole of each day of such a week on which a span begins.
    pub(super) fn working_week(&self) -> Vec<Range<i64>> {
        let working = self.weekly.iter().zip(0..).filter(|(spans, _)| !spans.is_empty());
        working.map(|(_, day)| day * DAY..(day + 1) * DAY).collect()
    }
}

fn handover(yesterday: &[Range<i64>], today: &[Range<i64>]) -> i64 {
    let overnight = yesterday.last().map_or(0, |span| (span.end - DAY).max(0));
    today.first().map_or(overnight, |span| span.start.min(overnight))
}

/// `09:00-17:00`.
pub(super) fn show(span: &Range<i64>) -> String {
    let [start, end] = [span.start, span.end].map(|time| {
        let time = if time > DAY { time - DAY } else { time };
        let seconds = Some(time % MINUTE / SECOND).filter(|&seconds| seconds > 0);
        let seconds = seconds.map_or(String::new(), |seconds| format!(":{seconds:02}"));
        format!("{:02}:{:02}{seconds}", time / HOUR, time % HOUR / MINUTE)
    });
    format!("{start}-{end}")
}

const DASHES: [char; 2] = ['-', '–'];

fn time(text: &str) -> Option<i64> {
    let mut fields = text.trim().split(':');
    let mut millis = 0;
    for ((unit, last), field) in
        [(HOUR, 24), (MINUTE, 59), (SECOND, 59)].into_iter().zip(&mut fields)
    {
        let is_whole = unit == HOUR || field.len() == 2;
        millis += unit * i64::from(field.parse::<u8>().ok().filter(|&n| n <= last && is_whole)?);
    }
    (fields.next().is_none() && millis <= DAY).then_some(millis)
}
