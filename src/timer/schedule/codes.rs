//! The errors that a schedule or a calendar can have.

crate::base::diagnostic::codes! {
    Error INVALID_SCHEDULE "invalid-schedule"
        "The text is no duration, date, cycle or cron line.";
    Error INVALID_DURATION "invalid-duration"
        "A duration has a wrong, repeated or misplaced unit, or is too long.";
    Error INVALID_DATE "invalid-date"
        "A date or time does not exist, or could be read two ways.";
    Error INVALID_CYCLE "invalid-cycle"
        "An ISO 8601 cycle does not have one period with at most a start and an end.";
    Error INVALID_CRON "invalid-cron"
        "A cron line has a wrong field, or never fires.";
    Error AMBIGUOUS_WEEKDAY "ambiguous-weekday"
        "A cron line with seconds gives a weekday by number, which engines read differently.";
    Warning SUSPICIOUS_CRON "suspicious-cron"
        "A cron line such as `*/90 * * * *` or `* 4 * * *` hardly says what was meant.";
    Warning NO_SLOT "no-slot"
        "A cycle lies wholly in the past, or has no slot in its calendar's hours.";
    Error ZERO_PERIOD "zero-period"
        "A series has no time between its slots.";
    Error UNKNOWN_ZONE "unknown-zone"
        "A time zone is not in the IANA database.";
    Error INVALID_HOURS "invalid-hours"
        "A calendar's weekdays or opening hours cannot be read.";
    Error INVALID_HOLIDAYS "invalid-holidays"
        "A holiday or an iCalendar file cannot be read.";
    Error NEVER_OPEN "never-open"
        "A calendar has no open time.";
    Warning SUSPICIOUS_HOURS "suspicious-hours"
        "Opening hours such as `9:00-5:00` or `00:00-23:59` hardly say what was meant.";
    Warning SUSPICIOUS_HOLIDAYS "suspicious-holidays"
        "A calendar has more holidays than any country, or a feed gives none of those asked for.";
    Warning HOLIDAYS_RUN_OUT "holidays-run-out"
        "A calendar lists its holidays up to a year that has passed.";
}
