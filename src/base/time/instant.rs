//! A point in time, to the millisecond.

use std::fmt;

use chrono::{DateTime, Datelike, TimeZone, Utc};
use serde::{Serialize, Serializer};

use super::civil::Wall;

/// Milliseconds since 1970-01-01T00:00Z.
///
/// It converts to and from chrono's [`DateTime`], and its text is `2027-01-16T10:00:00.000Z`.
#[derive(Clone, Copy, Default, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Instant(pub i64);

impl Instant {
    /// The start of the year 1, before which no result may lie.
    pub const MIN: Self = Self(-62_135_596_800_000);
    /// The end of the year 9999, after which no result may lie.
    pub const MAX: Self = Self(253_402_300_799_999);

    /// The instant itself, if it lies in the years 1 to 9999.
    #[inline]
    pub fn in_range(self) -> Option<Self> {
        (Self::MIN..=Self::MAX).contains(&self).then_some(self)
    }

    /// The instant some milliseconds later, if that lies in the years 1 to 9999.
    #[inline]
    pub fn checked_add(self, millis: i64) -> Option<Self> {
        Self(self.0.checked_add(millis)?).in_range()
    }

    /// Calls `use_text` with the RFC 3339 text, built without the formatting machinery because
    /// every event has one or two.
    fn with_text<T>(self, use_text: impl FnOnce(&str) -> T) -> T {
        let wall = Wall(self.0.clamp(Self::MIN.0, Self::MAX.0));
        let (date, [hour, minute, second, milli]) = (wall.date(), wall.clock());
        let mut text = *b"0000-00-00T00:00:00.000Z";
        let year = date.year().unsigned_abs();
        let fields = [year, date.month(), date.day(), hour, minute, second, milli];
        for (mut value, places) in
            fields.into_iter().zip([0..4, 5..7, 8..10, 11..13, 14..16, 17..19, 20..23])
        {
            for digit in text[places].iter_mut().rev() {
                *digit += (value % 10) as u8;
                value /= 10;
            }
        }
        use_text(str::from_utf8(&text).unwrap_or_default())
    }
}

impl<Tz: TimeZone> From<DateTime<Tz>> for Instant {
    #[inline]
    fn from(time: DateTime<Tz>) -> Self {
        Self(time.timestamp_millis())
    }
}

impl From<Instant> for DateTime<Utc> {
    #[inline]
    fn from(Instant(millis): Instant) -> Self {
        Self::from_timestamp_millis(millis).unwrap_or(if millis < 0 {
            Self::MIN_UTC
        } else {
            Self::MAX_UTC
        })
    }
}

impl fmt::Display for Instant {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.with_text(|text| out.pad(text))
    }
}

impl fmt::Debug for Instant {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        fmt::Display::fmt(self, out)
    }
}

impl Serialize for Instant {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        self.with_text(|text| serializer.serialize_str(text))
    }
}

#[cfg(feature = "json-schema")]
impl schemars::JsonSchema for Instant {
    fn schema_name() -> std::borrow::Cow<'static, str> {
        "Instant".into()
    }

    fn json_schema(_: &mut schemars::SchemaGenerator) -> schemars::Schema {
        schemars::json_schema!({"type": "string", "format": "date-time"})
    }
}
