//! Each family of functions, and schedules, on a usual input and on one ten times as large.

use std::hint::black_box;

use anyhow::{Context, Result, ensure};
use duetime::schedule::{Calendar, Clock, Holidays, Hours, Schedule};
use duetime::time::{HOUR, Weekday};
use duetime::{Engine, Instant, Json, Zone};

use crate::report::{OURS, Report};
use crate::timing::best_ns;

const CONTEXT: &str = r#"{"date": "2027-03-27T12:34:56.789Z", "price": 1234567.891, "count": 7,
    "stamp": "2027-03-27T12:34:56.789", "amount": "1,234,567.89", "email": "Ada.Lovelace@example.com"}"#;

const USUAL: [(&str, &str, &str); 16] = [
    ("addMonths", "addMonths($date, $count)", "2027-10-27T11:34:56.789Z"),
    ("endOfMonth", "endOfMonth($date)", "2027-03-31T21:59:59.999Z"),
    ("daysBetween", "daysBetween($date, [%CurrentDateTime%]) > 70", "true"),
    ("formatDateTime", "formatDateTime($date, 'EEE d MMM yyyy HH:mm')", "Sat 27 Mar 2027 13:34"),
    (
        "parseDateTime",
        "parseDateTime($stamp, 'yyyy-MM-dd''T''HH:mm:ss.SSS')",
        "2027-03-27T11:34:56.789Z",
    ),
    ("formatDecimal", "formatDecimal($price, '#,##0.00')", "1,234,567.89"),
    ("parseDecimal", "parseDecimal($amount, '#,##0.00')", "1234567.89"),
    ("round of div", "round($price div $count, 2)", "176366.84"),
    ("div of div", "round($price div $count div 3 * 21)", "1234568"),
    ("sqrt", "floor(sqrt($price))", "1111"),
    ("pow", "floor(pow(1.05, $count) * 100)", "140"),
    ("toUpperCase", "toUpperCase($email)", "ADA.LOVELACE@EXAMPLE.COM"),
    ("substring of find", "substring($email, find($email, '@') + 1)", "example.com"),
    ("urlEncode", "urlEncode($email)", "Ada.Lovelace%40example.com"),
    ("isMatch", r"isMatch($email, '[\w.+-]+@[\w-]+(\.\w+)+')", "true"),
    ("isMatch, look-ahead", r"isMatch($email, '(?=.*[A-Z])(?=.*@).{8,}')", "true"),
];

/// On text of 10 kB and of 100 kB.
const GROWING: [(&str, &str); 3] = [
    ("replaceAll", r"length(replaceAll($text, '\d+', '#'))"),
    ("toLowerCase", "length(toLowerCase($text))"),
    ("findLast", "findLast($text, 'Order')"),
];

const SCHEDULES: [(&str, &str); 4] = [
    ("duration", "P1DT4H"),
    ("cycle begun in 1970", "R/1970-01-01T00:00:00Z/PT1S"),
    ("cron, daily", "0 9 * * MON-FRI"),
    ("cron, leap day", "0 9 29 2 *"),
];

pub fn run(report: &mut Report) -> Result<()> {
    let (now, zone): (Instant, Zone) = ("2027-01-15T10:00Z".parse()?, "Europe/Amsterdam".parse()?);
    let mut time = |name: &str, source: &str, context: &str, answer: Option<&str>| -> Result<()> {
        if report.wants(name) {
            let expression = Engine::default()
                .compile_adaptive(source)?
                .compiled_for(&Json(context), &zone)?
                .clone();
            let context = expression.bind(&Json(context), &zone)?;
            let value = expression.eval(&context, now, &zone)?.to_string();
            ensure!(answer.is_none_or(|answer| value == answer), "{name} gave {value}");
            report.ns(name, OURS, best_ns(|| expression.eval(black_box(&context), now, &zone)));
        }
        Ok(())
    };
    for (name, source, answer) in USUAL {
        time(name, source, CONTEXT, Some(answer))?;
    }
    for ((name, source), kilobytes) in
        GROWING.into_iter().flat_map(|workload| [(workload, 10), (workload, 100)])
    {
        let context =
            format!(r#"{{"text": "Order {}"}}"#, "1042 for Zoë, 3 kg ".repeat(50 * kilobytes));
        time(&format!("{name}, {kilobytes} kB"), source, &context, None)?;
    }
    schedules(report, now, zone)
}

fn schedules(report: &mut Report, now: Instant, zone: Zone) -> Result<()> {
    for (name, text) in
        SCHEDULES.into_iter().filter(|(name, _)| report.wants(name)).collect::<Vec<_>>()
    {
        let (schedule, clock) = (Schedule::parse(text, None)?, Clock::new(zone, None));
        ensure!(schedule.times(now, clock).next() >= Some(now), "{name} does not fire");
        report.ns(name, OURS, best_ns(|| schedule.times(black_box(now), clock).next()));
    }
    let mut hours = Hours::default();
    let weekdays = [Weekday::Mon, Weekday::Tue, Weekday::Wed, Weekday::Thu, Weekday::Fri];
    hours.open(&weekdays, &[Hours::parse_span("09:00-12:30")?, Hours::parse_span("13:00-17:00")?]);
    let calendar = Calendar::new(&hours, Holidays::default(), None)?;
    let clock = Clock::new(zone, Some(&calendar));
    for (name, open_hours) in [("working time, 16 hours", 16), ("working time, a year", 1_950)] {
        if report.wants(name) {
            let due = clock.add_open_time(now, open_hours * HOUR).context("never due")?;
            ensure!(clock.open_time(now, due) == open_hours * HOUR, "{name} is wrong");
            report.ns(
                name,
                OURS,
                best_ns(|| clock.add_open_time(black_box(now), open_hours * HOUR)),
            );
        }
    }
    Ok(())
}
