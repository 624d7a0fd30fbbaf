//! Dates and times as people and programs write them in data.

use jiff::fmt::temporal::Pieces;

use super::{Date, Instant, SECOND, Wall, Zone};
use crate::base::diagnostic::quoted;

/// A text that is not one certain moment.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
pub enum MomentError {
    /// Day and month could be either way round.
    #[error("{} could be {} or {}; write it year first, as one of those", quoted(.0), .1, .2)]
    Ambiguous(String, Date, Date),
    /// It is no date, or a date that does not exist.
    #[error("{} is not a date and time; write it as `2027-01-16` or `2027-01-16T10:00:00Z`", quoted(.0))]
    Unreadable(String),
    /// Its `[Zone]` is unknown.
    #[error(transparent)]
    Zone(#[from] super::UnknownZone),
}

/// Spellings besides ISO 8601's. A text that fits two of them with different results is refused.
const DATE_SPELLINGS: [&str; 14] = [
    "%Y-%m-%d",
    "%Y/%m/%d",
    "%Y.%m.%d",
    "%d/%m/%Y",
    "%m/%d/%Y",
    "%d-%m-%Y",
    "%m-%d-%Y",
    "%d.%m.%Y",
    "%d %B %Y",
    "%d-%B-%Y",
    "%B %d, %Y",
    "%B %d %Y",
    "%a, %d %B %Y",
    "%a %Y-%m-%d",
];
const TIME_SPELLINGS: [&str; 4] = ["%I:%M:%S %p", "%I:%M %p", "%H:%M:%S%.f", "%H:%M"];

impl Zone {
    /// Reads RFC 3339, or another spelling that can mean only one thing, such as `16 Jan 2027
    /// 9:30`.
    ///
    /// Without an offset the text is read in this zone, moving forward out of a gap and taking the
    /// first pass of an overlap. Digits past the millisecond are dropped.
    ///
    /// # Errors
    /// Fails for a date that could be read two ways, such as `01/02/2027`, for one that does not
    /// exist, and outside the years 1 to 9999.
    pub fn parse_moment(self, text: &str) -> Result<Instant, MomentError> {
        let text = text.trim();
        let instant = match Pieces::parse(text) {
            // An annotation such as `[u-ca=hebrew]` would be passed over in silence.
            _ if text.ends_with(']') && text.contains('=') => None,
            Ok(pieces) => self.place(&pieces)?,
            Err(_) => self.parse_spelled(text)?,
        };
        instant.and_then(Instant::in_range).ok_or_else(|| MomentError::Unreadable(text.to_owned()))
    }

    fn place(self, pieces: &Pieces<'_>) -> Result<Option<Instant>, MomentError> {
        let zone = match pieces.time_zone_annotation().map(|annotation| annotation.kind()) {
            Some(jiff::fmt::temporal::TimeZoneAnnotationKind::Named(name)) => {
                name.as_str().parse()?
            }
            _ => self,
        };
        let (day, time) = (pieces.date(), pieces.time().unwrap_or_default());
        let date = Date::from_ymd_opt(day.year().into(), day.month() as u32, day.day() as u32);
        let seconds = i64::from(time.hour()) * 3600
            + i64::from(time.minute()) * 60
            + i64::from(time.second());
        let wall =
            date.map(|date| Wall::new(date, seconds * SECOND + i64::from(time.millisecond())));
        Ok(wall.map(|wall| match pieces.to_numeric_offset() {
            Some(offset) => Instant(wall.0 - i64::from(offset.seconds()) * SECOND),
            None => zone.reading(wall).earlier(),
        }))
    }

    #[cold]
    fn parse_spelled(self, text: &str) -> Result<Option<Instant>, MomentError> {
        // A year of two digits could be the day as well.
        let has_year = text.split(|c: char| !c.is_ascii_digit()).any(|digits| digits.len() == 4);
        let mut readings = DATE_SPELLINGS
            .iter()
            .filter_map(|spelling| Date::parse_and_remainder(text, spelling).ok())
            .filter(|(date, _)| has_year && chrono::Datelike::year(date) >= 1000);
        let Some((date, rest)) = readings.next() else { return Ok(None) };
        if let Some((other, _)) = readings.find(|&(other, _)| other != date) {
            return Err(MomentError::Ambiguous(text.to_owned(), date, other));
        }
        let rest = rest.trim_start_matches([' ', ',', 'T', 't']);
        let time = TIME_SPELLINGS
            .iter()
            .find_map(|spelling| chrono::NaiveTime::parse_and_remainder(rest, spelling).ok());
        let iso = match time {
            Some((time, offset)) => match offset.trim() {
                name if ["UTC", "GMT"].iter().any(|utc| utc.eq_ignore_ascii_case(name)) => {
                    format!("{date}T{time}Z")
                }
                offset => format!("{date}T{time}{offset}"),
            },
            None => format!("{date}{rest}"),
        };
        Pieces::parse(&iso).map_or(Ok(None), |pieces| self.place(&pieces))
    }
}
