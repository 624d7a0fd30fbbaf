//! Warnings for cron lines that are valid, but seldom mean what their authors think.

use super::fields::{DAY, Fields, HOUR, MINUTE, SECOND, WEEKDAY};
use crate::base::diagnostic::{Diagnostic, quoted};
use crate::timer::schedule::codes::SUSPICIOUS_CRON;
use crate::timer::schedule::error::span_in;

impl Fields<'_> {
    pub(super) fn review(&self) -> Option<Diagnostic> {
        let (place, message, help) =
            self.uneven_step().or_else(|| self.burst()).or_else(|| self.nth_weekday())?;
        Some(Diagnostic::new(&SUSPICIOUS_CRON, span_in(self.text, self.get(place)?), message, help))
    }

    /// `*/45` fires at minutes 0 and 45, and `*/90` at minute 0.
    fn uneven_step(&self) -> Option<(usize, String, String)> {
        let dials = [
            (SECOND, 60, "minute", "PT", 'S'),
            (MINUTE, 60, "hour", "PT", 'M'),
            (HOUR, 24, "day", "PT", 'H'),
            (DAY, 31, "month", "P", 'D'),
        ];
        dials.into_iter().find_map(|(place, size, whole, prefix, unit)| {
            let field = self.get(place)?;
            let step = field.strip_prefix("*/").or(field.strip_prefix("0/"))?;
            let step: u32 = step.parse().ok()?;
            // `*/7` is nearly even, and so is `*/2` for days.
            let last_gap = u32::checked_rem(size, step).filter(|&gap| gap > 0)?;
            (2 * step > size || place != DAY && 2 * last_gap < step + 1).then(|| {
                let message = format!("{} starts afresh every {whole}", quoted(field));
                (place, message, format!("for even gaps write the cycle `R/{prefix}{step}{unit}`"))
            })
        })
    }

    /// `* 4 * * *` fires sixty times. With a range of hours that is meant.
    fn burst(&self) -> Option<(usize, String, String)> {
        let mut wild =
            [SECOND, MINUTE, HOUR].into_iter().filter_map(|it| Some((it, self.get(it)?)));
        let (first, _) = wild.next().filter(|&(_, field)| field == "*")?;
        let (named, field) = wild.find(|&(_, field)| field != "*")?;
        if field.contains('-') || field.ends_with("/1") {
            return None;
        }
        let meant = self.with(|place| (place < named).then(|| "0".to_owned()));
        let [small, large] = [first, named].map(|place| ["second", "minute", "hour"][place]);
        let message = format!("this fires every {small} of each {large} that it names");
        Some((first, message, format!("to fire once in each, write {}", quoted(&meant))))
    }

    /// `1-7 * MON` fires on the first seven days and on every Monday.
    fn nth_weekday(&self) -> Option<(usize, String, String)> {
        let (days, weekday) = (self.get(DAY)?, self.get(WEEKDAY)?);
        let suffix = match days {
            _ if self.needs_both_days() || weekday == "?" => return None,
            "1-7" => "#1",
            "8-14" => "#2",
            "15-21" => "#3",
            "22-28" => "#4",
            "25-31" => "L",
            _ => return None,
        };
        if !weekday.split(',').all(|day| day.chars().all(char::is_alphanumeric)) {
            return None;
        }
        let meant = self.with(|place| match place {
            DAY => Some("*".to_owned()),
            WEEKDAY => Some(weekday.replace(',', &format!("{suffix},")) + suffix),
            _ => None,
        });
        let message =
            format!("this fires on the days {days} and also on every {}", quoted(weekday));
        Some((DAY, message, format!("for just the days that fit both, write {}", quoted(&meant))))
    }

    /// The whole text with some fields replaced.
    fn with(&self, replace: impl Fn(usize) -> Option<String>) -> String {
        let mut text = self.text.to_owned();
        for (place, field) in (SECOND..=WEEKDAY).rev().filter_map(|it| Some((it, self.get(it)?))) {
            let span = span_in(self.text, field);
            text.replace_range(span.start..span.end, replace(place).as_deref().unwrap_or(field));
        }
        text
    }
}
