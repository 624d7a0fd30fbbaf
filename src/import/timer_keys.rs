//! The tables and keys of a timer file, but for its calendars. Each is listed nowhere else.

use super::calendars::{CalendarTable, FeedTable};
use super::reader::{Key, Reader, Value};
use super::schema_file::SchemaSource;
use super::table::{FromToml, Named, choice, schema_of, table};
use crate::base::diagnostic::Span;
use crate::timer::schedule::{Closed, Weekdays};
use crate::timer::{Keyed, Kind, Overlap, SourceText};

table! {
    /// A whole timer file.
    FileTable "a timer file" {
        /// The workflow's name, which commands and events use.
        workflow: SourceText,
        /// The IANA time zone of instances that name none, such as `Europe/Amsterdam`. Default:
        /// UTC.
        zone: SourceText,
        /// The names that expressions may use: the name of a schema file or a Mendix project, or a
        /// `[schema]` table.
        schema: SchemaSource,
        /// The types of variables that the schema lacks, as a Mendix project's does:
        /// `{ WorkflowContext = "Sales.Order" }`.
        variables: Named<SourceText>,
        /// The order of steps, as a list for each path. A deploy uses it to tell whether a new
        /// standalone timer comes before an active activity.
        paths: Vec<Vec<SourceText>>,
        /// How cron lines of 6 or 7 fields number their weekdays. Without it they must use names.
        weekdays: Weekdays,
        /// The timers, each in a table `[timers.NAME]`.
        timers: Named<TimerTable>,
        /// Working hours, each in a table `[calendars.NAME]`.
        calendars: Named<CalendarTable>,
    }
}

table! {
    /// `[timers.NAME]`.
    TimerTable "a timer" {
        /// Text for people.
        caption: SourceText,
        /// Where the timer sits. Default: `boundary` with `attached_to`, and otherwise
        /// `standalone`.
        kind: Kind,
        /// The activity that a boundary timer runs beside.
        attached_to: SourceText,
        /// A duration, such as `PT2H` or `2 days`. `${name}` reads the context. With `of` it may be
        /// a percentage, such as `80%`.
        after: SourceText,
        /// A duration that counts back from `from`, or from the end of the timer in `of`.
        before: SourceText,
        /// A DateTime expression, such as `addDays($WorkflowContext/Due, -2)`.
        at: SourceText,
        /// An ISO 8601 cycle such as `R3/PT1H`, or a cron line such as `0 9 * * MON-FRI`.
        /// `${name}` reads the context.
        cycle: SourceText,
        /// A DateTime expression that `after`, `before` or `cycle` counts from. Default: the moment
        /// of arming.
        from: SourceText,
        /// The name of a timer with `after`. This one shares its activity, its clock and its
        /// `until`, and never interrupts.
        of: SourceText,
        /// Whether a boundary or event sub-process timer aborts what it runs beside. Default:
        /// false.
        interrupting: bool,
        /// Fires again and again, counted from the first due time: `{ every = "1 hour", max = 3 }`.
        /// For boundary and event sub-process timers that do not interrupt.
        repeat: RepeatTable,
        /// A Boolean expression that stops the timer. Not for standalone timers.
        until: SourceText,
        /// Whether to follow `at`, `from` and a `${name}` in a duration as the context changes. A
        /// new length keeps the time used. Default: they are read once, when the timer is armed.
        track: bool,
        /// With `after`: a Boolean expression that stops this timer's clock, keeping the time used.
        pause_while: SourceText,
        /// The name of a calendar, or a `${name}` that gives one at every update. Hours, minutes
        /// and seconds then count open time only, and days count working days.
        calendar: SourceText,
        /// With `calendar`: what becomes of a date or a slot in closed time. Default: `next`.
        closed: Closed,
    }
}

table! {
    /// A timer's `repeat`.
    RepeatTable "`repeat`" {
        /// The time between occurrences, such as `PT1H` or `1 day`.
        every: SourceText,
        /// How often the timer fires, the first occurrence included. Default: no end.
        max: i64,
        /// What becomes of a flow that still runs at the next occurrence. Default: `abort`.
        overlap: Overlap,
    }
}

/// The keys of the table at a path such as `["timers", "remind", "repeat"]`; `[]` is the top level.
/// There are none where the keys are names of the author's choice.
pub fn keys_in(path: &[&str]) -> &'static [Key] {
    match path {
        [] => FileTable::KEYS,
        ["timers", _] => TimerTable::KEYS,
        ["timers", _, "repeat"] => RepeatTable::KEYS,
        ["calendars", _] => CalendarTable::KEYS,
        ["calendars", _, "holidays"] => FeedTable::KEYS,
        _ => &[],
    }
}

/// The JSON Schema of a timer file, in draft 7, which TOML editors know best.
#[cfg(feature = "json-schema")]
pub fn timer_file_schema() -> serde_json::Value {
    let mut settings = schemars::generate::SchemaSettings::draft07();
    settings.inline_subschemas = true;
    let draft = settings.meta_schema.clone();
    let mut schema = FileTable::schema(&mut settings.into_generator());
    schema.insert("$schema".into(), draft.as_deref().into());
    schema.insert("title".into(), "duetime timer file".into());
    schema.insert("required".into(), ["workflow"].into());
    schema.to_value()
}

/// Reads an enum from the words that spell its variants.
macro_rules! words {
    ($ty:ident: $($word:literal $variant:ident),*) => {
        impl FromToml for $ty {
            const VALUES: &[&str] = &[$(concat!('"', $word, '"')),*];

            fn read(value: &Value<'_>, key: &str, reader: &mut Reader<'_>) -> Option<Self> {
                choice(&[$(Self::$variant),*], value, key, reader)
            }

            schema_of!(Self);
        }
    };
}

words!(Kind: "standalone" Standalone, "boundary" Boundary, "event-subprocess" EventSubprocess, "start" Start);
words!(Closed: "next" Next, "skip" Skip, "previous" Previous);
words!(Overlap: "abort" Abort, "allow" Allow);
words!(Weekdays: "quartz" Quartz, "spring" Spring);
