//! Functions that create, shift and compare dates.

use super::calendar::{self, CalendarUnit, Edge, Stride};
use super::function::{DependsOn, Function, Param, ParamRole, param};
use super::site::CallSite;
use crate::base::decimal::{Decimal, Operation};
use crate::base::time::{DAY, Date, HOUR, Instant, MINUTE, SECOND, WEEK, Wall};
use crate::expr::nodes::{AnyNode, Frame, Stop};
use crate::expr::schema::Type;

/// Each unit, its stride, and where two of them lead from [`FROM`], forwards and back.
const UNITS: [(&str, Stride, &str, &str); 9] = [
    ("Milliseconds", Stride::Elapsed(1), "2027-12-31T09:00:00.002Z", "2027-12-31T08:59:59.998Z"),
    ("Seconds", Stride::Elapsed(SECOND), "2027-12-31T09:00:02.000Z", "2027-12-31T08:59:58.000Z"),
    ("Minutes", Stride::Elapsed(MINUTE), "2027-12-31T09:02:00.000Z", "2027-12-31T08:58:00.000Z"),
    ("Hours", Stride::Elapsed(HOUR), "2027-12-31T11:00:00.000Z", "2027-12-31T07:00:00.000Z"),
    ("Days", Stride::Days(1), "2028-01-02T09:00:00.000Z", "2027-12-29T09:00:00.000Z"),
    ("Weeks", Stride::Days(7), "2028-01-14T09:00:00.000Z", "2027-12-17T09:00:00.000Z"),
    ("Months", Stride::Months(1), "2028-02-29T09:00:00.000Z", "2027-10-31T09:00:00.000Z"),
    ("Quarters", Stride::Months(3), "2028-06-30T09:00:00.000Z", "2027-06-30T09:00:00.000Z"),
    ("Years", Stride::Months(12), "2029-12-31T09:00:00.000Z", "2025-12-31T09:00:00.000Z"),
];
const FROM: &str = "{}(dateTime(2027, 12, 31, 9), 2)";

pub(super) fn all() -> Vec<Function> {
    [creating(), shifting(), trimming(), differences()].concat()
}

fn date() -> Param {
    param("date", Type::DateTime)
}

fn creating() -> Vec<Function> {
    let function = |name: &str, summary: &str| Function::new("Creating dates", name, summary);
    let parts = [
        ("year", 1800, 9999),
        ("month", 1, 12),
        ("day", 1, 31),
        ("hour", 0, 23),
        ("minute", 0, 59),
        ("second", 0, 59),
    ];
    let parts = parts.map(|(name, least, most)| Param {
        name,
        ty: Type::Integer,
        role: ParamRole::DatePart(least, most),
    });
    let summary = "A wall-clock time, from integer literals. In a repeated hour it is the later \
                   instant, and in a skipped one it moves forward.";
    let [local, utc] = function("dateTime", summary)
        .takes(parts, Type::DateTime, date_time)
        .optional(5)
        .example("{}(2027, 3, 28, 12)", "2027-03-28T12:00:00.000Z")
        .with_utc_twin();
    vec![
        local,
        utc,
        function("dateTimeToEpoch", "Milliseconds since 1970-01-01T00:00Z.")
            .takes([date()], Type::Integer, |site| {
                site.one(|_, date: &Instant| {
                    date.in_range().map(|date| date.0).ok_or_else(Stop::out_of_range)
                })
            })
            .example("{}(dateTimeUTC(1970, 1, 2))", "86400000"),
        function("epochToDateTime", "The instant that many milliseconds after 1970-01-01T00:00Z.")
            .takes([param("milliseconds", Type::Integer)], Type::DateTime, |site| {
                site.one(|_, &millis: &i64| {
                    Instant(millis).in_range().ok_or_else(Stop::out_of_range)
                })
            })
            .example("{}(86400000)", "1970-01-02T00:00:00.000Z"),
    ]
}

fn date_time(mut site: CallSite<'_>) -> AnyNode {
    let choice = site.choice();
    let [year, month, day, hour, minute, second] = [0, 1, 1, 0, 0, 0]
        .map(|default: i64| site.next_or(default).node.constant().copied().unwrap_or(default));
    let wall = Date::from_ymd_opt(year as i32, month as u32, day as u32)
        .map(|date| Wall::new(date, hour * HOUR + minute * MINUTE + second * SECOND));
    site.run(move |frame| {
        wall.and_then(|wall| calendar::instant(wall, choice.zone(frame), frame))
            .ok_or_else(Stop::out_of_range)
    })
}

fn shifting() -> Vec<Function> {
    let mut functions = Vec::new();
    for (verb, way, sign) in [("add", "forward", 1), ("subtract", "back", -1)] {
        for (unit, stride, forward, back) in UNITS {
            let units = unit.to_lowercase();
            let summary = match stride {
                Stride::Elapsed(_) => {
                    format!("Moves {way} by elapsed {units}, whatever the clock does.")
                }
                Stride::Days(_) => format!(
                    "Moves {way} by calendar {units} and keeps the local time, so a day may last \
                     23 or 25 hours."
                ),
                Stride::Months(_) => format!(
                    "Moves {way} by {units} and keeps the local time. A day that the month lacks \
                     becomes its last."
                ),
            };
            let function = Function::new("Shifting dates", format!("{verb}{unit}"), summary)
                .takes([date(), param("amount", Type::Integer)], Type::DateTime, move |site| {
                    shift(site, stride, sign)
                })
                .example(FROM, if sign > 0 { forward } else { back });
            match stride {
                Stride::Elapsed(_) => functions.push(function),
                _ => functions.extend(function.with_utc_twin()),
            }
        }
    }
    functions
}

fn shift(site: CallSite<'_>, stride: Stride, sign: i64) -> AnyNode {
    fn by(
        site: CallSite<'_>,
        add: impl Fn(&Frame<'_>, Instant, i64) -> Option<Instant> + Send + Sync + 'static,
    ) -> AnyNode {
        site.two(move |frame, &start: &Instant, &amount: &i64| {
            add(frame, start, amount).ok_or_else(Stop::out_of_range)
        })
    }
    let choice = site.choice();
    match stride {
        Stride::Elapsed(unit) => {
            by(site, move |_, start, amount| calendar::add_elapsed(start, amount, unit * sign))
        }
        Stride::Days(unit) => by(site, move |frame, start, amount| {
            calendar::add_days(start, amount.checked_mul(unit * sign)?, choice.zone(frame), frame)
        }),
        Stride::Months(unit) => by(site, move |frame, start, amount| {
            calendar::add_months(start, amount.checked_mul(unit * sign)?, choice.zone(frame), frame)
        }),
    }
}

fn trimming() -> Vec<Function> {
    let edge_of = |name: String, unit: &str, period: CalendarUnit, edge: Edge, result: &str| {
        let which = if matches!(edge, Edge::Begin) { "first" } else { "last" };
        Function::new(
            "Beginnings and ends",
            name,
            format!("The {which} millisecond of the local {}.", unit.to_lowercase()),
        )
        .takes([date()], Type::DateTime, move |site| {
            let (choice, first_day) = (site.choice(), site.first_day.clone());
            site.one(move |frame, &date: &Instant| {
                let zone = choice.zone(frame);
                period.edge(edge, zone.wall(date), zone, &first_day, frame)
            })
        })
        .example("{}(dateTime(2027, 2, 10, 9, 41, 7))", result)
    };
    let mut functions = Vec::new();
    for (unit, period, result) in [
        ("Second", CalendarUnit::Second, "2027-02-10T09:41:07.000Z"),
        ("Minute", CalendarUnit::Minute, "2027-02-10T09:41:00.000Z"),
        ("Hour", CalendarUnit::Hour, "2027-02-10T09:00:00.000Z"),
        ("Day", CalendarUnit::Day, "2027-02-10T00:00:00.000Z"),
        ("Month", CalendarUnit::Month, "2027-02-01T00:00:00.000Z"),
        ("Year", CalendarUnit::Year, "2027-01-01T00:00:00.000Z"),
    ] {
        let function = edge_of(format!("trimTo{unit}s"), unit, period, Edge::Begin, result);
        match period {
            CalendarUnit::Second | CalendarUnit::Minute => {
                functions.push(function.depends_on(DependsOn::Zone))
            }
            _ => functions.extend(function.with_utc_twin()),
        }
    }
    for (unit, period, begin, end) in [
        ("Day", CalendarUnit::Day, "2027-02-10T00:00:00.000Z", "2027-02-10T23:59:59.999Z"),
        ("Week", CalendarUnit::Week, "2027-02-07T00:00:00.000Z", "2027-02-13T23:59:59.999Z"),
        ("Month", CalendarUnit::Month, "2027-02-01T00:00:00.000Z", "2027-02-28T23:59:59.999Z"),
        ("Year", CalendarUnit::Year, "2027-01-01T00:00:00.000Z", "2027-12-31T23:59:59.999Z"),
    ] {
        for (prefix, edge, result) in [("begin", Edge::Begin, begin), ("end", Edge::End, end)] {
            let function = edge_of(format!("{prefix}Of{unit}"), unit, period, edge, result);
            functions.push(function.depends_on(DependsOn::Zone));
        }
    }
    functions
}

fn differences() -> Vec<Function> {
    let function = |name: String, summary: String| Function::new("Differences", name, summary);
    let dates = || [date(), param("other", Type::DateTime)];
    let elapsed = [
        ("milliseconds", 1, "907200000"),
        ("seconds", SECOND, "907200"),
        ("minutes", MINUTE, "15120"),
        ("hours", HOUR, "252"),
        ("days", DAY, "10.5"),
        ("weeks", WEEK, "1.5"),
    ];
    let elapsed = elapsed.map(|(units, length, result)| {
        function(
            format!("{units}Between"),
            format!("Elapsed {units}, with their fraction. Never negative."),
        )
        .takes(dates(), Type::Decimal, move |site| {
            let (length, divide) =
                (Decimal::from(length), Operation::Divide(site.settings.rounding));
            site.two(move |frame, one: &Instant, other: &Instant| {
                let millis = Decimal::from(one.0.saturating_sub(other.0).saturating_abs());
                Ok(millis.applied(divide, &length, &frame.budget)?)
            })
        })
        .example("{}(dateTime(2027, 1, 1), dateTime(2027, 1, 11, 12))", result)
    });
    let completed = [("Months", 1, "13"), ("Years", 12, "1")].map(|(units, months, result)| {
        let summary =
            format!("Completed {} between the local dates. Never negative.", units.to_lowercase());
        function(format!("calendar{units}Between"), summary)
            .takes(dates(), Type::Integer, move |site| {
                site.two(move |frame, &one: &Instant, &other: &Instant| {
                    Ok(calendar::months_between(one, other, frame.zone) / months)
                })
            })
            .depends_on(DependsOn::Zone)
            .example("{}(dateTime(2027, 1, 20), dateTime(2028, 3, 10))", result)
    });
    elapsed.into_iter().chain(completed).collect()
}
