//! Opening hours by weekday, as a calendar's author writes them.

use std::ops::Range;

use super::codes::INVALID_HOURS;
use super::error::{Parsed, error, span_in};
use super::search::merged;
use crate::base::diagnostic::quoted;
use crate::base::time::{DAY, HOUR, MINUTE, SECOND, Weekday};

/// The spans in which a calendar is open, on each day of the week.
#[derive(Clone, Debug, Default)]
pub struct Hours {
    /// From Monday on, in milliseconds since that day's midnight. One may end on the next day.
    spans: [Vec<Range<i64>>; 7],
}

impl Hours {
    /// Reads `mon`, `mon-fri`, `sun-thu` or `mon,wed,fri`.
    ///
    /// # Errors
    /// Fails for a name that is no weekday.
    pub fn parse_days(text: &str) -> Parsed<Vec<Weekday>> {
        let day = |name: &str| {
            name.trim().parse::<Weekday>().map_err(|_| {
                let message = format!("{} is not a weekday", quoted(name.trim()));
                let help = "write `mon` to `sun`, or several as in `mon-fri`";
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

    /// Opens on these days for a span such as `09:00-12:30`, `00:00-24:00` or `22:00-06:00`.
    ///
    /// # Errors
    /// Fails for a span that cannot be read or has no length.
    pub fn open(&mut self, days: &[Weekday], span: &str) -> Parsed<()> {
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
        for day in days {
            let end = if end < start { end + DAY } else { end };
            self.spans[day.num_days_from_monday() as usize].push(start..end);
        }
        Ok(())
    }

    /// Whether a span begins on the weekday of this number, from Monday.
    pub(super) fn begin_on(&self, weekday: usize) -> bool {
        !self.spans[weekday].is_empty()
    }

    /// The open time between that weekday's midnights, in order and with no two spans touching.
    pub(super) fn within(&self, weekday: usize) -> Vec<Range<i64>> {
        let own = self.spans[weekday].iter().map(|span| span.start..span.end.min(DAY));
        let overnight = self.spans[(weekday + 6) % 7].iter().map(|span| 0..span.end - DAY);
        merged(own.chain(overnight).collect())
    }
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
