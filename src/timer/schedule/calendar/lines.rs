//! iCalendar's content lines, read as tolerantly as real feeds need.

use crate::base::diagnostic::quoted;
use crate::base::time::Zone;

/// `NAME;PARAMETERS:value`.
pub(super) struct Property {
    /// In upper case.
    pub name: String,
    parameters: String,
    pub value: String,
    /// Its `TZID`, if that is known.
    pub zone: Option<Zone>,
}

impl Property {
    fn parse(line: &str) -> Option<Self> {
        let mut in_quotes = false;
        let colon = line.find(|letter| {
            in_quotes ^= letter == '"';
            letter == ':' && !in_quotes
        })?;
        let (name, parameters) = line[..colon].split_once(';').unwrap_or((&line[..colon], ""));
        let (name, value) = (name.trim().to_ascii_uppercase(), line[colon + 1..].trim().to_owned());
        let mut property = Self { name, parameters: parameters.to_owned(), value, zone: None };
        property.zone = property.parameter("TZID").and_then(zone);
        Some(property)
    }

    pub(super) fn parameter(&self, name: &str) -> Option<&str> {
        let mut pairs = self.parameters.split(';').filter_map(|pair| pair.split_once('='));
        let (_, value) = pairs.find(|(key, _)| key.trim().eq_ignore_ascii_case(name))?;
        Some(value.trim().trim_matches('"'))
    }
}

/// An IANA name, perhaps after a prefix such as `/mozilla.org/20070129_1/`, or a Windows name.
fn zone(name: &str) -> Option<Zone> {
    let tails = name.rmatch_indices('/').take(3).map(|(slash, _)| &name[slash + 1..]);
    let mut names = std::iter::once(name).chain(tails.collect::<Vec<_>>().into_iter().rev());
    names.find_map(Zone::named).or_else(|| Zone::of_windows(name))
}

/// The properties of one `VEVENT`.
#[derive(Default)]
pub(super) struct Component {
    properties: Vec<Property>,
    /// About as many bytes as it has in the file.
    pub size: usize,
}

impl Component {
    /// The properties of that name that have a value.
    pub(super) fn all(&self, name: &str) -> impl Iterator<Item = &Property> {
        self.properties
            .iter()
            .filter(move |property| property.name == name && !property.value.is_empty())
    }

    pub(super) fn get(&self, name: &str) -> Option<&Property> {
        self.all(name).next()
    }

    pub(super) fn is(&self, name: &str, value: &str) -> bool {
        self.all(name).any(|property| property.value.eq_ignore_ascii_case(value))
    }

    /// A text without its escapes.
    pub(super) fn text(&self, name: &str) -> Option<String> {
        let unescape =
            |part: &str| part.replace("\\n", "\n").replace("\\N", "\n").replace('\\', "");
        Some(self.get(name)?.value.split("\\\\").map(unescape).collect::<Vec<_>>().join("\\"))
    }
}

/// The events of all the calendars in a file, or what is wrong with its structure.
pub(super) fn events(text: &str) -> Result<Vec<Component>, String> {
    let (mut events, mut open) = (Vec::<Component>::new(), Vec::new());
    let mut has_ended = false;
    for property in unfolded(text).iter().filter_map(|line| Property::parse(line)) {
        match property.name.as_str() {
            "BEGIN" => {
                let kind = property.value.to_ascii_uppercase();
                events.extend((kind == "VEVENT").then(Component::default));
                open.push(kind);
            }
            "END" => {
                let kind = open.pop().filter(|kind| kind.eq_ignore_ascii_case(&property.value));
                let end = || quoted(&format!("END:{}", property.value));
                let stray = || format!("{} after event {} has no `BEGIN`", end(), events.len());
                let kind = kind.ok_or_else(stray)?;
                has_ended |= kind == "VCALENDAR" || kind == "VEVENT";
            }
            _ if open.last().is_some_and(|kind| kind == "VEVENT") => {
                let Some(event) = events.last_mut() else { continue };
                event.size += property.value.len() + 16;
                event.properties.push(property);
            }
            _ => {}
        }
    }
    match open.pop() {
        Some(kind) => Err(format!("it is cut short before {}", quoted(&format!("END:{kind}")))),
        None if has_ended => Ok(events),
        None => Err("it has no `BEGIN:VCALENDAR`".to_owned()),
    }
}

/// A line that begins with a space goes on from the one before, unless it is just indented.
fn unfolded(text: &str) -> Vec<String> {
    const NAMES: [&str; 10] = [
        "BEGIN", "END", "UID", "SUMMARY", "DTSTART", "DTEND", "DURATION", "RRULE", "RDATE",
        "EXDATE",
    ];
    let mut lines = Vec::<String>::new();
    for line in text.split(['\r', '\n', '\u{FEFF}']).filter(|line| !line.trim().is_empty()) {
        let name = line.trim_start().split_once([':', ';']).map(|(name, _)| name);
        let is_indented = name.is_some_and(|name| NAMES.contains(&name));
        match (line.strip_prefix([' ', '\t']), lines.last_mut()) {
            (Some(rest), Some(last)) if !is_indented => last.push_str(rest),
            _ => lines.push(line.to_owned()),
        }
    }
    lines
}
