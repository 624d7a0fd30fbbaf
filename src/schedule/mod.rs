//! Durations, dates, cycles, cron lines and working calendars.
