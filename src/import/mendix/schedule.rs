//! A scheduled event's schedule as a cycle, and in words.

use chrono::Month;

use super::contents::{Contents, UnitKind};
use super::element::Element;
use crate::base::diagnostic::quoted;
use crate::base::time::{Instant, Zone};

const WEEKDAYS: [&str; 7] =
    ["Monday", "Tuesday", "Wednesday", "Thursday", "Friday", "Saturday", "Sunday"];

pub(super) struct EventSchedule {
    /// A cron line, or an ISO 8601 cycle where cron cannot say it.
    pub cycle: String,
    pub words: String,
}

/// The zone of scheduled events that run in server time, if the project names one.
pub(super) fn server_zone(contents: &Contents) -> Option<String> {
    let zone = |root: Element<'_>| {
        let zone =
            |part: Element<'_>| Some(part.first_text(&["ScheduledEventTimeZoneCode"])?.into());
        root.children("Settings").find_map(zone)
    };
    contents.of_kind(UnitKind::Settings).find_map(|unit| contents.read(unit, &mut vec![], zone)?)
}

pub(super) fn zone<'a>(event: Element<'_>, server_zone: Option<&'a str>) -> Option<&'a str> {
    if event.text("TimeZone") == "Server" { server_zone } else { Some("UTC") }
}

/// Fails, with the cause, for a schedule that Studio Pro would not accept.
pub(super) fn of(event: Element<'_>, server_zone: Option<&str>) -> Result<EventSchedule, String> {
    if let Some(zone) = zone(event, server_zone).filter(|zone| zone.parse::<Zone>().is_err()) {
        return Err(format!("the server's time zone {} is unknown", quoted(zone)));
    }
    let Some(schedule) = event.child("Schedule") else { return legacy(event) };
    let (cycle, words) = match schedule.kind() {
        "MinuteSchedule" => {
            let minutes = divisor(schedule, 60)?;
            let field = if minutes == 60 { "0".to_owned() } else { format!("*/{minutes}") };
            (format!("{field} * * * *"), every(minutes, "minute"))
        }
        "HourSchedule" => {
            let step = divisor(schedule, 24)?;
            let offset = number(schedule, "MinuteOffset", 0, 24 * 60)? % (step * 60);
            let (hour, minute) = (offset / 60, offset % 60);
            let hours = if step == 1 { "*".to_owned() } else { list(steps(hour, step, 24)) };
            let words = format!("{} from {hour:02}:{minute:02}", every(step, "hour"));
            (format!("{minute} {hours} * * *"), words)
        }
        _ => return on_days(schedule),
    };
    Ok(EventSchedule { cycle, words })
}

/// The kinds that run at one time of the day.
fn on_days(schedule: Element<'_>) -> Result<EventSchedule, String> {
    let hour = number(schedule, "HourOfDay", 0, 23)?;
    let minute = number(schedule, "MinuteOfHour", 0, 59)?;
    let time = format!("{hour:02}:{minute:02}");
    let cron = |days: &str| format!("{minute} {hour} {days}");
    let (cycle, days) = match schedule.kind() {
        "DaySchedule" => (cron("* * *"), "every day".to_owned()),
        "WeekSchedule" => {
            let days: Vec<&str> = WEEKDAYS.into_iter().filter(|day| schedule.is(day)).collect();
            if days.is_empty() {
                return Err("no day of the week is chosen".to_owned());
            }
            let field = list(days.iter().map(|day| short(day)));
            (cron(&format!("* * {field}")), format!("every {}", in_words(&days)))
        }
        "MonthWeekdaySchedule" | "YearWeekdaySchedule" => {
            let (_, months, of_months) = months(schedule)?;
            let (selector, day) = (schedule.text("DaySelector"), schedule.text("Weekday"));
            let week = ["First", "Second", "Third", "Fourth", "Last"]
                .into_iter()
                .zip(["#1", "#2", "#3", "#4", "L"])
                .find(|(name, _)| *name == selector && WEEKDAYS.contains(&day));
            let (_, week) =
                week.ok_or_else(|| format!("{} is no day", quoted(&format!("{selector} {day}"))))?;
            let words = format!("on the {} {day} of {of_months}", selector.to_lowercase());
            (cron(&format!("* {months} {}{week}", short(day))), words)
        }
        "MonthDateSchedule" | "YearDateSchedule" => {
            let (chosen, months, of_months) = months(schedule)?;
            let day = number(schedule, "DayOfMonth", 1, 31)?;
            let words = format!("on day {day} of {of_months}");
            match chosen[..] {
                _ if day == 31 || day > 28 && chosen == [2] => {
                    (cron(&format!("L {months} *")), format!("on the last day of {of_months}"))
                }
                // A cycle counts each slot from its start, and stops at the end of a short month.
                [.., last] if day > 28 && chosen.contains(&2) => (
                    format!("R/1900-{last:02}-{day}T{time}/P{}M", 12 / chosen.len()),
                    format!("{words} (the last day in February)"),
                ),
                _ => (cron(&format!("{day} {months} *")), words),
            }
        }
        kind => return Err(format!("duetime does not know the schedule {}", quoted(kind))),
    };
    Ok(EventSchedule { cycle, words: format!("{days} at {time}") })
}

/// The months from 1, as a cron field, and in words.
fn months(schedule: Element<'_>) -> Result<(Vec<u8>, String, String), String> {
    let (first, step) = match schedule.kind().starts_with("Year") {
        true => (number(schedule, "Month", 1, 12)?, 12),
        false => {
            let step = divisor(schedule, 12)?;
            (number(schedule, "MonthOffset", 0, 11)? % step + 1, step)
        }
    };
    let months: Vec<u8> = steps(first, step, 13).map(|month| month as u8).collect();
    if step == 1 {
        return Ok((months, "*".to_owned(), "every month".to_owned()));
    }
    let names = months.iter().filter_map(|&month| Some(Month::try_from(month).ok()?.name()));
    let names: Vec<&str> = names.collect();
    Ok((months, list(names.iter().map(|name| short(name))), in_words(&names)))
}

/// Before Mendix 9.12 an event ran at a fixed interval, in which a month always has 31 days.
fn legacy(event: Element<'_>) -> Result<EventSchedule, String> {
    let interval = number(event, "Interval", 1, i32::MAX.into())?;
    let (count, unit) = match event.text("IntervalType") {
        "Second" => (interval, "second"),
        "Minute" => (interval, "minute"),
        "Hour" => (interval, "hour"),
        "Day" => (interval * 24, "hour"),
        "Week" => (interval * 24 * 7, "hour"),
        "Month" => (interval * 24 * 31, "hour"),
        "Year" => (interval * 24 * 365, "hour"),
        other => return Err(format!("duetime does not know the interval {}", quoted(other))),
    };
    let start = event.millis("StartDateTime").and_then(|millis| Instant(millis).in_range());
    let start = start.ok_or("it has no start date")?.to_string();
    // The file holds the wall-clock time as if it were UTC.
    let start = start.trim_end_matches('Z').trim_end_matches(".000");
    Ok(EventSchedule {
        cycle: format!("R/{start}/PT{count}{}", unit[..1].to_uppercase()),
        words: format!("{} from {}", every(count, unit), start.replace('T', " ")),
    })
}

/// An absent key has its least value, as it has in a new event.
fn number(owner: Element<'_>, key: &str, least: i64, most: i64) -> Result<i64, String> {
    match owner.number(key).unwrap_or(least) {
        value if (least..=most).contains(&value) => Ok(value),
        value => Err(format!("`{key}` is {value}, and must lie between {least} and {most}")),
    }
}

fn divisor(schedule: Element<'_>, whole: i64) -> Result<i64, String> {
    match number(schedule, "Multiplier", 1, whole)? {
        step if whole % step == 0 => Ok(step),
        step => Err(format!("its interval is {step}, and must divide {whole}")),
    }
}

fn steps(first: i64, step: i64, end: i64) -> impl Iterator<Item = i64> {
    (first..end).step_by(step as usize)
}

fn every(count: i64, unit: &str) -> String {
    if count == 1 { format!("every {unit}") } else { format!("every {count} {unit}s") }
}

fn short(name: &str) -> String {
    name[..3].to_uppercase()
}

fn list(items: impl Iterator<Item = impl ToString>) -> String {
    items.map(|item| item.to_string()).collect::<Vec<_>>().join(",")
}

fn in_words(names: &[&str]) -> String {
    match names {
        [others @ .., last] if !others.is_empty() => format!("{} and {last}", others.join(", ")),
        _ => names.concat(),
    }
}
