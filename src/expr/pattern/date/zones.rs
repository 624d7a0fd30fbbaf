//! The English names of the common zones.

use crate::base::time::MINUTE;

/// A zone's standard or summer time.
pub(super) struct ZoneName {
    pub short: &'static str,
    pub long: &'static str,
    pub offset: i64,
}

const fn zone(short: &'static str, minutes: i64, long: &'static str) -> ZoneName {
    ZoneName { short, long, offset: minutes * MINUTE }
}

pub(super) static ZONES: &[ZoneName] = &[
    zone("UTC", 0, "Coordinated Universal Time"),
    zone("GMT", 0, "Greenwich Mean Time"),
    zone("BST", 60, "British Summer Time"),
    zone("WET", 0, "Western European Standard Time"),
    zone("WEST", 60, "Western European Summer Time"),
    zone("CET", 60, "Central European Standard Time"),
    zone("CEST", 120, "Central European Summer Time"),
    zone("EET", 120, "Eastern European Standard Time"),
    zone("EEST", 180, "Eastern European Summer Time"),
    zone("EST", -300, "Eastern Standard Time"),
    zone("EDT", -240, "Eastern Daylight Time"),
    zone("CST", -360, "Central Standard Time"),
    zone("CDT", -300, "Central Daylight Time"),
    zone("MST", -420, "Mountain Standard Time"),
    zone("MDT", -360, "Mountain Daylight Time"),
    zone("PST", -480, "Pacific Standard Time"),
    zone("PDT", -420, "Pacific Daylight Time"),
    zone("AKST", -540, "Alaska Standard Time"),
    zone("AKDT", -480, "Alaska Daylight Time"),
    zone("SAST", 120, "South Africa Standard Time"),
    zone("HKT", 480, "Hong Kong Standard Time"),
    zone("JST", 540, "Japan Standard Time"),
    zone("KST", 540, "Korean Standard Time"),
    zone("AWST", 480, "Australian Western Standard Time"),
    zone("ACST", 570, "Australian Central Standard Time"),
    zone("ACDT", 630, "Australian Central Daylight Time"),
    zone("AEST", 600, "Australian Eastern Standard Time"),
    zone("AEDT", 660, "Australian Eastern Daylight Time"),
    zone("NZST", 720, "New Zealand Standard Time"),
    zone("NZDT", 780, "New Zealand Daylight Time"),
];
