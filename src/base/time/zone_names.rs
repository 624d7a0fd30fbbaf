//! Reading a zone's name, and saying what was meant by one that IANA lacks.

use std::str::FromStr;

use compact_str::CompactString;
use serde::{Deserialize, Deserializer};

use super::civil::{HOUR, MINUTE};
use super::instant::Instant;
use super::zone::Zone;
use crate::base::diagnostic::{did_you_mean, quoted};
use crate::base::spelling::only;

/// A name that the IANA database lacks.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[error("{}; {}", self.message(), self.help())]
pub struct UnknownZone {
    name: String,
}

/// Takes an IANA name in any letter case.
impl FromStr for Zone {
    type Err = UnknownZone;

    fn from_str(name: &str) -> Result<Self, UnknownZone> {
        Self::named(name).ok_or_else(|| UnknownZone { name: name.trim().to_owned() })
    }
}

impl<'de> Deserialize<'de> for Zone {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        CompactString::deserialize(deserializer)?.parse().map_err(serde::de::Error::custom)
    }
}

impl Zone {
    /// The zone that Windows calls, say, `W. Europe Standard Time`.
    pub(crate) fn of_windows(name: &str) -> Option<Self> {
        let name = name.trim().to_ascii_lowercase();
        let short = name.replace(" standard time", "").replace(" daylight time", "");
        let is_whole = short != name || name.contains(|letter: char| letter.is_ascii_digit());
        Self::named(look_up(WINDOWS, &short).filter(|_| is_whole)?)
    }
}

/// Each line has a Windows name, less its `Standard Time`, and the zone that Unicode's CLDR gives.
const WINDOWS: &str = include_str!("windows_zones.txt");
/// Each line has abbreviations, and the zones that people mean by them.
const ABBREVIATIONS: &str = include_str!("abbreviations.txt");

fn look_up(table: &'static str, name: &str) -> Option<&'static str> {
    let mut rows = table.lines().filter_map(|line| line.split_once(": "));
    Some(rows.find(|(names, _)| names.split(", ").any(|it| it.eq_ignore_ascii_case(name)))?.1)
}

impl UnknownZone {
    pub(crate) fn message(&self) -> String {
        format!("{} is not a time zone", quoted(&self.name))
    }

    /// How to repair the name.
    pub fn help(&self) -> String {
        let name = &self.name;
        if let Some(help) = offset(name).and_then(offset_help) {
            help
        } else if let Some(zones) = look_up(ABBREVIATIONS, name) {
            let zones: Vec<_> = zones.split(", ").map(quoted).collect();
            format!("name the place, so that its clock changes are known: {}", zones.join(" or "))
        } else if let Some(zone) = Zone::of_windows(name) {
            format!("this is a name from Windows; IANA's is `{zone}`")
        } else if let Some(zone) = self.correction() {
            did_you_mean(zone)
        } else if let Some(zone) = name.rsplit('/').next().and_then(in_city) {
            format!("the only zone with that city is `{zone}`")
        } else {
            "use an IANA name, such as `Europe/Amsterdam` or `UTC`".to_owned()
        }
    }

    /// The zone for which the name is a typo: its city alone, or one letter off.
    /// Two letters would lead from Delhi to Dili, and from Bern to Berlin.
    pub(crate) fn correction(&self) -> Option<&'static str> {
        let name = self.name.replace(' ', "_").to_ascii_lowercase();
        let is_close = |zone: &&str| {
            zone.len().abs_diff(name.len()) <= 1
                && strsim::osa_distance(&name, &zone.to_ascii_lowercase()) <= 1
        };
        in_city(&name).or_else(|| only(places().filter(is_close)))
    }
}

/// The zones that are named for a city, unlike `Etc/GMT+2`, `EST` or `Canada/Central`.
fn places() -> impl Iterator<Item = &'static str> {
    const AREAS: &str = "Africa America Antarctica Asia Atlantic Australia Europe Indian Pacific";
    let is_area = |(area, _): (&str, &str)| AREAS.split(' ').any(|known| known == area);
    Zone::names().filter(move |zone| zone.split_once('/').is_some_and(is_area))
}

fn in_city(city: &str) -> Option<&'static str> {
    let city = city.replace(' ', "_");
    places().find(|zone| zone.rsplit('/').next().is_some_and(|it| it.eq_ignore_ascii_case(&city)))
}

/// The milliseconds of `GMT+2`, `UTC-05:00`, `+0530` or `Z`.
fn offset(name: &str) -> Option<i64> {
    let name = name.to_ascii_uppercase().replace(' ', "");
    let rest =
        ["UTC", "GMT", "UT", "Z"].iter().find_map(|it| name.strip_prefix(it)).unwrap_or(&name);
    let (sign, digits) = match rest.split_at_checked(1) {
        None => return (rest.is_empty() && !name.is_empty()).then_some(0),
        Some(("+", digits)) => (1, digits),
        Some(("-", digits)) => (-1, digits),
        Some(_) => return None,
    };
    let (hours, minutes) = match digits.split_once(':') {
        None if digits.len() > 2 => digits.split_at_checked(digits.len() - 2)?,
        parts => parts.unwrap_or((digits, "0")),
    };
    let (hours, minutes) = (hours.parse::<u8>().ok()?, minutes.parse::<u8>().ok()?);
    (minutes < 60).then(|| sign * (i64::from(hours) * HOUR + i64::from(minutes) * MINUTE))
}

fn offset_help(offset: i64) -> Option<String> {
    const PLACE: &str = "name the place, so that its clock changes are known";
    if offset == 0 {
        return Some("write `UTC`".to_owned());
    }
    if offset % HOUR == 0 {
        let fixed = Zone::named(&format!("Etc/GMT{:+}", -offset / HOUR))?;
        return Some(format!("{PLACE}; this offset all year is `{fixed}`, with the sign reversed"));
    }
    // Some January and some July, so that either hemisphere has its winter.
    let seasons = [1_799_000_000_000, 1_814_600_000_000].map(Instant);
    let mut zones = WINDOWS.lines().filter_map(|line| Zone::named(line.split_once(": ")?.1));
    let zone =
        zones.find(|zone| seasons.iter().map(|&at| zone.offset(at)).min() == Some(offset))?;
    Some(format!("{PLACE}, such as `{zone}`"))
}
