//! Reads holidays from an iCalendar file (RFC 5545).

use std::collections::{BTreeSet, HashMap};
use std::ops::Range;

use super::event::{Event, convert};
use super::holidays::Holidays;
use super::lines::{self, Component, Property};
use super::recurrence::{OCCURRENCE, Recurrence};
use crate::base::diagnostic::quoted;
use crate::base::limits::Budget;
use crate::base::time::{DAY, MINUTE, Moment, Wall, Zone};
use crate::timer::schedule::duration;
use crate::timer::schedule::search::merged;

/// Which events of a file count, by lower-case words in their summary or description.
#[derive(Debug, Default)]
pub(crate) struct Selection {
    /// If there are any, an event must have one of these.
    pub only: Vec<String>,
    pub except: Vec<String>,
}

/// How a description begins, or what a category is, where a feed marks a day as one to work on.
/// The translations are those of Google's feeds.
const WORKED: [&str; 10] = [
    "observance",
    "observances",
    "working day",
    "workday",
    "gedenktag",
    "celebración",
    "data comemorativa",
    "journée d'observance",
    "祭日",
    "기념일",
];

impl Holidays {
    /// Adds the events of an iCalendar file.
    ///
    /// # Errors
    /// Gives the reason why the file cannot be used, naming the event.
    pub fn add_icalendar(&mut self, text: &str) -> Result<(), String> {
        self.add_selected(text, &Selection::default(), &Self::budget()).map(drop)
    }

    /// Adds some of the events, and gives what the file's user should be warned of.
    pub(crate) fn add_selected(
        &mut self,
        text: &str,
        selection: &Selection,
        budget: &Budget<'_>,
    ) -> Result<Vec<String>, String> {
        let components =
            lines::events(text).map_err(|cause| format!("it is not iCalendar, as {cause}"))?;
        let mut feed = Feed::new(&components, selection, budget);
        let known = self.events.len();
        for (component, number) in components.iter().zip(1..) {
            let events =
                feed.events(component).map_err(|cause| match component.text("SUMMARY") {
                    Some(summary) => format!("the event {} {cause}", quoted(&summary)),
                    None => format!("event {number} {cause}"),
                })?;
            self.events.extend(events);
        }
        let unused = feed.unused.iter().map(|word| format!("has no event with {}", quoted(word)));
        feed.warnings.extend(unused);
        if self.events.len() == known && !components.is_empty() && feed.warnings.is_empty() {
            feed.warnings.insert("closes no day".to_owned());
        }
        Ok(Vec::from_iter(feed.warnings))
    }
}

struct Feed<'a> {
    /// By `UID`, the events that stand in for occurrences of another.
    replacements: HashMap<&'a str, Vec<&'a Component>>,
    /// The `UID`s of the events that stand in for nothing.
    originals: BTreeSet<&'a str>,
    selection: &'a Selection,
    /// The words of the selection that no event has had yet.
    unused: BTreeSet<&'a str>,
    warnings: BTreeSet<String>,
    budget: &'a Budget<'a>,
}

/// A date, or a date and time, as a file writes it.
#[derive(Clone, Copy)]
struct Time {
    wall: i64,
    zone: Option<Zone>,
    is_date: bool,
}

impl Time {
    fn parse(property: &Property, text: &str) -> Result<Self, String> {
        // Some feeds end a plain date with a `Z`.
        let text = text.trim();
        let moment =
            Moment::parse(text.strip_suffix('Z').filter(|it| it.len() == 8).unwrap_or(text));
        let moment = moment.map_err(|_| format!("has {} for a date", quoted(text)))?;
        let is_date = moment.wall % DAY == 0 && !text.contains(['T', 't']);
        let (wall, zone) = match moment.offset {
            Some(offset) => (moment.wall - offset, Some(Zone::UTC)),
            None if is_date => (moment.wall, None),
            None => (moment.wall, property.zone),
        };
        Ok(Self { wall, zone, is_date })
    }

    /// The reading in the zone of an event.
    fn wall_in(self, zone: Option<Zone>) -> i64 {
        convert(self.wall, self.zone, zone)
    }
}

/// When an event first happens.
struct First {
    range: Range<i64>,
    zone: Option<Zone>,
    is_whole_days: bool,
    /// The zone of its `DTSTART`, which whole days do not keep.
    written_zone: Option<Zone>,
}

impl First {
    /// The start of an occurrence that the file names by this time.
    fn start_at(&self, time: Time) -> i64 {
        let wall = time.wall_in(self.written_zone);
        match (self.is_whole_days, time.is_date) {
            (true, _) => wall - wall.rem_euclid(DAY),
            (false, true) => wall + self.range.start.rem_euclid(DAY),
            (false, false) => wall,
        }
    }
}

fn uid(component: &Component) -> Option<&str> {
    Some(&component.get("UID")?.value)
}

impl<'a> Feed<'a> {
    fn new(components: &'a [Component], selection: &'a Selection, budget: &'a Budget<'a>) -> Self {
        let (mut replacements, mut originals) = (HashMap::<_, Vec<_>>::new(), BTreeSet::new());
        for (uid, component) in components.iter().filter_map(|it| Some((uid(it)?, it))) {
            match component.get("RECURRENCE-ID") {
                Some(_) => replacements.entry(uid).or_default().push(component),
                None => drop(originals.insert(uid)),
            }
        }
        let unused = selection.only.iter().chain(&selection.except).map(String::as_str).collect();
        Self { replacements, originals, selection, unused, warnings: BTreeSet::new(), budget }
    }

    /// An event with those that replace some of its occurrences, as far as they close anything.
    fn events(&mut self, original: &Component) -> Result<Vec<Event>, String> {
        let is_replacement = original.get("RECURRENCE-ID").is_some();
        if original.is("STATUS", "CANCELLED")
            || is_replacement && uid(original).is_some_and(|uid| self.originals.contains(uid))
        {
            return Ok(Vec::new());
        }
        let replacements = uid(original).filter(|_| !is_replacement);
        let replacements = replacements.and_then(|uid| self.replacements.get(uid)).cloned();
        let name = self.name_if_closed(original, original)?;
        if name.is_none() && replacements.is_none() {
            return Ok(Vec::new());
        }
        let first = self.first(original)?;
        let mut series = self.series(original, &first)?;
        // Each part of the series: where it begins, its name if it closes, and how it is moved.
        let (mut events, mut parts) = (Vec::new(), vec![(i64::MIN, name, None)]);
        for replacement in replacements.unwrap_or_default() {
            let Some(id) = replacement.get("RECURRENCE-ID") else { continue };
            let replaced = first.start_at(Time::parse(id, &id.value)?);
            let name = self.name_if_closed(replacement, original)?;
            series.excepted.push(replaced..replaced + 1);
            let mut moved = None;
            if let Some(name) = name.clone() {
                let own = self.first(replacement)?;
                let wall = |wall| convert(wall, own.zone, first.zone);
                moved = Some(wall(own.range.start) - replaced..wall(own.range.end) - replaced);
                events.push(Event {
                    name,
                    zone: own.zone,
                    listed: vec![own.range],
                    ..Event::default()
                });
            }
            if id.parameter("RANGE").is_some_and(|it| it.eq_ignore_ascii_case("THISANDFUTURE")) {
                parts.push((replaced, name, moved));
            }
        }
        parts.sort_by_key(|part| part.0);
        let ends: Vec<_> = parts.iter().skip(1).map(|part| part.0).chain([i64::MAX]).collect();
        for ((start, name, moved), end) in parts.into_iter().zip(ends) {
            let size = series.listed.len() + series.excepted.len();
            self.spend(size + 100 * (series.rules.len() + series.excepted_rules.len()))?;
            let outside = [i64::MIN..start, end..i64::MAX];
            let excepted = merged(series.excepted.iter().cloned().chain(outside).collect());
            events.extend(name.map(|name| Event { name, excepted, moved, ..series.clone() }));
        }
        Ok(events)
    }

    fn spend(&self, steps: usize) -> Result<(), String> {
        let spent = self.budget.spend(steps as u64 + OCCURRENCE / 4);
        spent.map_err(|_| "brings the holidays past their limit".to_owned())
    }

    /// `None` for an event that closes nothing. What it does not say, its original may.
    fn name_if_closed(
        &mut self,
        own: &Component,
        original: &Component,
    ) -> Result<Option<String>, String> {
        let text = |name| own.text(name).or_else(|| original.text(name)).unwrap_or_default();
        let summary = text("SUMMARY");
        let [description, categories] =
            ["DESCRIPTION", "CATEGORIES"].map(|it| text(it).to_lowercase());
        let words = format!("{}\n{description}", summary.to_lowercase());
        let Selection { only, except } = self.selection;
        self.spend((own.size + original.size) * (1 + only.len() + except.len()) / 16)?;
        let mut has_any = |wanted: &'a [String]| {
            let found = wanted.iter().filter(|word| has_word(&words, word));
            found.map(|word| self.unused.remove(word.as_str())).count() > 0
        };
        let is_selected = (has_any(only) || only.is_empty()) & !has_any(except);
        let mut marks = description.split(['\n', '.', ',']).take(1).chain(categories.split(','));
        let is_worked = marks.any(|mark| WORKED.contains(&mark.trim()))
            || own.is("X-APPLE-SPECIAL-DAY", "ALTERNATE-WORKDAY")
            || ["（班）", "(班)", "补班", "補班"].iter().any(|mark| summary.contains(mark));
        let closes = is_selected && !is_worked && !own.is("STATUS", "CANCELLED");
        let name = summary.split_whitespace().collect::<Vec<_>>().join(" ");
        Ok(closes.then(|| name.chars().filter(|it| !it.is_control()).take(200).collect()))
    }

    fn first(&mut self, component: &Component) -> Result<First, String> {
        let property = component.get("DTSTART").or(component.get("RECURRENCE-ID"));
        let property = property.ok_or("has no `DTSTART`")?;
        let start = Time::parse(property, &property.value)?;
        let end = match (component.get("DTEND"), component.get("DURATION")) {
            (Some(end), _) => Time::parse(end, &end.value)?.wall_in(start.zone),
            (None, Some(duration)) => end_after(start, &duration.value)?,
            (None, None) => start.wall,
        };
        // Feeds also spell a whole day from 00:00 to 00:00 or 23:59, in whatever zone they like.
        let is_backwards = !start.is_date && end < start.wall;
        if is_backwards {
            let event = format!("has an event at {} that ends before it starts", Wall(start.wall));
            self.warnings.insert(event + ", which closes its whole day");
        }
        let is_whole_days = start.is_date
            || is_backwards
            || start.wall % DAY == 0 && (end + MINUTE).rem_euclid(DAY) <= MINUTE;
        let (range, zone) = if is_whole_days {
            let [first, last] = [start.wall, end - 1].map(|wall| Wall(wall).day_number());
            (first * DAY..(last.max(first) + 1) * DAY, None)
        } else {
            (start.wall..end, start.zone)
        };
        if let Some(name) = property.parameter("TZID").filter(|_| !is_whole_days && zone.is_none())
        {
            let name = quoted(name);
            self.warnings.insert(format!("has the unknown zone {name}, read as the calendar's"));
        }
        Ok(First { range, zone, is_whole_days, written_zone: start.zone })
    }

    fn series(&self, component: &Component, first: &First) -> Result<Event, String> {
        let Range { start, end } = first.range;
        let mut event = Event { zone: first.zone, ..Event::default() };
        event.listed.push(start..end);
        let items = |name| {
            let properties = component.all(name);
            properties.flat_map(|it| it.value.split_terminator(',').map(move |item| (it, item)))
        };
        for (property, item) in items("RDATE") {
            let (from, until) = item.split_once('/').unwrap_or((item, ""));
            let from = Time::parse(property, from)?;
            event.listed.push(match Time::parse(property, until) {
                _ if until.is_empty() => first.start_at(from)..first.start_at(from) + end - start,
                Ok(until) => from.wall_in(first.zone)..until.wall_in(first.zone),
                Err(_) => {
                    let until = Time { wall: end_after(from, until)?, ..from };
                    from.wall_in(first.zone)..until.wall_in(first.zone)
                }
            });
        }
        for (property, item) in items("EXDATE") {
            let time = Time::parse(property, item)?;
            let start = if time.is_date { time.wall } else { first.start_at(time) };
            event.excepted.push(start..start + if time.is_date { DAY } else { 1 });
        }
        for (name, rules) in [("RRULE", &mut event.rules), ("EXRULE", &mut event.excepted_rules)] {
            for property in component.all(name) {
                let until = |text: &str| {
                    let time = Time::parse(property, text).ok()?;
                    Some(time.wall_in(first.written_zone) + if time.is_date { DAY - 1 } else { 0 })
                };
                let text = property.value.to_ascii_uppercase();
                let rule = Recurrence::parse(&text, Wall(start), until);
                rules.push(rule.map_err(|part| format!("has {} for a rule", quoted(part)))?);
            }
        }
        Ok(event)
    }
}

fn end_after(start: Time, duration: &str) -> Result<i64, String> {
    let zone = start.zone.unwrap_or_default();
    let period = duration::parse(duration.trim().trim_start_matches('+'));
    let end = period.and_then(|it| it.add_to(zone.reading(Wall(start.wall)).earlier(), zone));
    Ok(zone.wall(end.ok_or_else(|| format!("has {} for a duration", quoted(duration)))?).0)
}

/// Whether a text has a word or a phrase, and not just as a part of a longer word.
fn has_word(text: &str, word: &str) -> bool {
    // Scripts without letter case, such as Chinese, put no space between their words.
    let is_letter = |letter: char| letter.is_lowercase() || letter.is_ascii_digit();
    text.match_indices(word).any(|(at, _)| {
        !text[..at].ends_with(is_letter) && !text[at + word.len()..].starts_with(is_letter)
    })
}
