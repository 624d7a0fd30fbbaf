//! Builds timer files and commands from few names, so that they keep meeting each other.

use serde_json::json;

use super::choices::{Choices, ZONES};

const TIMERS: [&str; 4] = ["wait", "remind", "escalate", "chase"];
const ACTIVITIES: [&str; 4] = ["review", "wait", "pay", "remind"];
const DURATIONS: [&str; 6] = ["PT1H", "2 days", "PT0S", "P1M", "PT${hours}H", "PT16H"];
const CYCLES: [&str; 5] = ["R3/PT1H", "0 9 * * *", "R/P1D", "R2/2027-03-28T02:30/P1D", "R0/PT1S"];
const DATES: [&str; 3] = ["$Due", "addHours([%CurrentDateTime%], 6 mod $hours)", "empty"];
const CONDITIONS: [&str; 3] = ["$Done", "$Waiting", "6 div $hours > 2"];

pub fn timer_file(choices: &mut Choices<'_>) -> String {
    let mut steps = ACTIVITIES;
    steps.rotate_left(choices.below(4));
    let mut file = format!(
        "workflow = 'W'\nzone = '{}'\npaths = [{steps:?}]\n\
         schema.variables = {{ Due = 'DateTime', Done = 'Boolean', Waiting = 'Boolean', hours = 'Integer', desk = 'String' }}\n\
         calendars.office = {{ hours = {{ mon-fri = '09:00-17:00' }}, holidays = {:?} }}\n\
         calendars.night.hours = {{ sun-thu = '22:00-06:00' }}\n",
        choices.pick(&ZONES),
        choices.pick(&[["2027-03-29"], ["2027-02-01"], ["11-01"]]),
    );
    for name in TIMERS {
        if !choices.one_in(4) {
            file += &format!("[timers.{name}]\n{}\n", timer_keys(name, choices).join("\n"));
        }
    }
    file
}

fn timer_keys(name: &str, choices: &mut Choices<'_>) -> Vec<String> {
    let kind = choices.pick(&["boundary", "standalone", "event-subprocess", "boundary", "start"]);
    if choices.one_in(6) {
        let part = choices.pick(&[
            "after = '50%'",
            "before = 'PT1H'",
            "before = 'P1D'",
            "after = 'PT${hours}H'",
        ]);
        return vec![format!("of = '{}'\n{part}", choices.pick(&TIMERS))];
    }
    let (trigger, text) = match choices.below(5) {
        0 | 3 => ("after", choices.text(&DURATIONS)),
        4 => ("before", choices.text(&DURATIONS)),
        1 => ("at", choices.text(&DATES)),
        _ => ("cycle", choices.text(&CYCLES)),
    };
    let runs_alongside = matches!(kind, "boundary" | "event-subprocess");
    let interrupts = runs_alongside && choices.one_in(3);
    let has_from = trigger == "before" || trigger != "at" && choices.one_in(2);
    let can_track = has_from || trigger == "at" || text.contains('{');
    let calendar = choices.pick(&["", "", "", "office", "${desk}"]);
    let repeat = choices.pick(&["'1 hour', max = 2", "'P1D'", "'PT30M', overlap = 'allow'"]);
    let host = Some(choices.pick(&ACTIVITIES)).filter(|&host| host != name).unwrap_or("review");
    let keys = [
        (true, format!("kind = '{kind}'\n{trigger} = {}", json!(text))),
        (kind == "boundary", format!("attached_to = '{host}'")),
        (interrupts, "interrupting = true".to_owned()),
        (has_from, "from = '$Due'".to_owned()),
        (can_track && choices.one_in(2), "track = true".to_owned()),
        (
            runs_alongside && !interrupts && trigger != "cycle" && choices.one_in(2),
            format!("repeat = {{ every = {repeat} }}"),
        ),
        (runs_alongside && choices.one_in(3), format!("until = '{}'", choices.pick(&CONDITIONS))),
        (
            trigger == "after" && choices.one_in(3),
            format!("pause_while = '{}'", choices.pick(&CONDITIONS)),
        ),
        (!calendar.is_empty(), format!("calendar = '{calendar}'")),
        (
            !calendar.is_empty() && trigger == "cycle",
            format!("closed = '{}'", choices.pick(&["next", "skip", "previous"])),
        ),
    ];
    keys.into_iter().filter_map(|(is_set, key)| is_set.then_some(key)).collect()
}

/// A command as JSON, or now and then a line of the bytes themselves.
pub fn command(choices: &mut Choices<'_>, now: duetime::Instant) -> String {
    let soon = now.checked_add((choices.below(64) as i64 - 8) * duetime::time::HOUR);
    let token = choices.pick(&[json!(null), json!(null), json!(1), json!("b")]);
    let (activity, timer) = (choices.pick(&ACTIVITIES), choices.pick(&TIMERS));
    let context = match choices.below(7) {
        0 => json!({"Due": soon, "hours": 4, "desk": "office"}),
        6 => json!({"desk": choices.pick(&["night", "office", "none"])}),
        1 => json!({"Done": choices.one_in(2)}),
        2 => json!({"Waiting": choices.one_in(2)}),
        3 => json!({"hours": choices.pick(&[json!(0), json!(1), json!("x"), json!(i64::MAX)])}),
        4 => json!({"Due": null}),
        _ => json!(null),
    };
    let mut command = match choices.below(16) {
        0 | 1 => json!({"do": "start", "context": context}),
        2..=4 => json!({"do": "enter", "activity": activity, "token": token, "context": context}),
        5 => json!({"do": "leave", "activity": activity, "token": token}),
        6 => {
            json!({"do": "jump", "from": activity, "to": choices.pick(&ACTIVITIES), "token": token})
        }
        7 | 8 => json!({"do": "update", "context": context}),
        9 => {
            json!({"do": "update", "zone": choices.pick(&ZONES), "run": choices.pick(&[None, Some(1)])})
        }
        10 => {
            json!({"do": "finish", "timer": timer, "token": token, "occurrence": choices.pick(&[None, Some(1)])})
        }
        11 => json!({"do": "reschedule", "timer": timer, "token": token, "due": soon}),
        12 => json!({"do": choices.pick(&["pause", "fail"])}),
        13 => json!({"do": "resume"}),
        14 => json!({"do": choices.pick(&["resume", "restart", "abort", "complete"])}),
        _ => return choices.line().to_owned(),
    };
    command["instance"] = json!(choices.pick(&["a", "a", "a", "b"]));
    command.to_string()
}
