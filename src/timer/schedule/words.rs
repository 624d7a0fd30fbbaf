//! A schedule in words, so that its author can see whether it says what was meant.

use super::kind::Schedule;
use super::period::Period;
use super::series::{Pattern, Series};
use crate::base::time::{HOUR, MINUTE, Moment, SECOND, Wall, offset_text};

impl Schedule {
    /// What it says in English: `3 times, every 2 hours after arming`.
    pub fn in_words(&self) -> String {
        match self {
            Self::Duration(period) if period.typical_millis() == 0 => "once, on arming".to_owned(),
            Self::Duration(period) => format!("once, {} after arming", length(period)),
            Self::Date(moment) => format!("once, at {}", date(moment)),
            Self::Cycle(series) => cycle(series),
        }
    }
}

fn cycle(Series { rule, count, end }: &Series) -> String {
    let every = |period| {
        let length = length(period);
        let single = length.strip_prefix("1 ").filter(|unit| !unit.contains(' '));
        format!("every {}", single.unwrap_or(&length))
    };
    let slots = match rule {
        Pattern::Repeat(period) | Pattern::Every(period) => {
            format!("{} after arming", every(period))
        }
        Pattern::Delayed(delay, period) => {
            format!("{} after arming, then {}", length(delay), every(period))
        }
        Pattern::Starting(start, period) => format!("{} from {}", every(period), date(start)),
        Pattern::Cron(cron) => cron.in_words(),
    };
    let count = match count {
        None => String::new(),
        Some(1) => ", once".to_owned(),
        Some(count) => format!(", {count} times"),
    };
    let end = end.map_or(String::new(), |end| format!(", until {}", date(&end)));
    slots + &count + &end
}

fn length(&Period { months, weeks, days, millis }: &Period) -> String {
    let amounts = [
        (months / 12, "year"),
        (months % 12, "month"),
        (weeks, "week"),
        (days, "day"),
        (millis / HOUR, "hour"),
        (millis % HOUR / MINUTE, "minute"),
        (millis % MINUTE / SECOND, "second"),
        (millis % SECOND, "millisecond"),
    ];
    let spell = |&(count, unit): &(i64, &str)| {
        format!("{count} {unit}{}", if count == 1 { "" } else { "s" })
    };
    let parts: Vec<_> = amounts.iter().filter(|(count, _)| *count > 0).map(spell).collect();
    if parts.is_empty() { "no time".to_owned() } else { parts.join(" ") }
}

fn date(moment: &Moment) -> String {
    let wall = Wall(moment.wall.saturating_add(moment.later));
    match (moment.offset, moment.zone) {
        (Some(0), _) => format!("{wall} UTC"),
        (Some(offset), _) => format!("{wall} UTC{}", offset_text(offset)),
        (None, Some(zone)) => format!("{wall} in {zone}"),
        (None, None) => wall.to_string(),
    }
}
