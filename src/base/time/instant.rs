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

    /// The RFC 3339 text, built without the formatting machinery because every event has one or
    /// two.
    #[inline]
    pub(crate) fn to_ascii(self) -> [u8; 24] {
        let wall = Wall(self.0.clamp(Self::MIN.0, Self::MAX.0));
        let (date, [hour, minute, second, milli]) = (wall.date(), wall.clock());
        let mut text = *b"0000-00-00T00:00:00.000Z";
        let mut put = |place: usize, pair: u32| {
            text[place] += (pair / 10) as u8;
            text[place + 1] += (pair % 10) as u8;
        };
        let year = date.year().unsigned_abs();
        put(0, year / 100);
        put(2, year % 100);
        put(5, date.month());
        put(8, date.day());
        put(11, hour);
        put(14, minute);
        put(17, second);
        put(21, milli % 100);
        text[20] += (milli / 100) as u8;
        text
    }

    fn with_text<T>(self, use_text: impl FnOnce(&str) -> T) -> T {
        use_text(str::from_utf8(&self.to_ascii()).unwrap_or_default())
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
