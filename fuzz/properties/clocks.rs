//! The laws of a timer's clock, on generated deadlines: days, weeks and months, night shifts,
//! holidays and clock changes. That nothing fires twice is checked in `runtime`, for every timer.

use std::collections::BTreeMap;

use duetime::Instant;
use duetime::import::Loader;
use duetime::runtime::{Event, EventKind, Runtime};
use duetime::time::{DAY, HOUR, MINUTE};
use duetime::timer::Workflow;
use serde_json::{Value, json};

use super::choices::{Choices, ZONES};
use super::world::TRUSTING;

const HOURS: [&str; 5] = [
    "{ mon-fri = '09:00-17:00' }",
    "{ mon-fri = ['08:30-12:00', '13:00-17:00'], sat = '10:00-12:00' }",
    "{ sun-thu = '22:00-06:00' }",
    "{ mon-sun = '00:00-24:00' }",
    "{ tue-sun = '01:00-02:30' }",
];
const LENGTHS: [&str; 9] =
    ["PT4H", "PT40H", "P1D", "P3D", "P1W", "P1M", "P1DT2H", "PT90M", "P2W1D"];
/// Some days before a clock change or the end of a month.
const STARTS: [&str; 5] = ["2027-03-22", "2027-10-25", "2027-01-26", "2027-03-08", "2027-03-30"];

pub fn check(choices: &mut Choices<'_>) {
    let case = Case::new(choices);
    let steps: Vec<_> =
        (0..choices.below(8)).map(|_| (case.moment(choices), case.step(choices))).collect();
    stopping_never_hastens(&case, &steps, choices);
    armed_later_is_never_due_earlier(&case, choices);
}

fn stopping_never_hastens(case: &Case, steps: &[(Instant, Step)], choices: &mut Choices<'_>) {
    let with_stop = |steps: &[(Instant, Step)], from: Instant, to: Instant| {
        [steps, &[(from, Step::Wait(true)), (to, Step::Wait(false))]].concat()
    };
    let mut moments = [(); 4].map(|()| case.moment(choices));
    moments.sort();
    let [first, second, third, fourth] = moments;
    let plain = case.play(case.start, steps);
    let once = with_stop(steps, first, second);
    let stopped = case.play(case.start, &once);
    let stopped_twice = case.play(case.start, &with_stop(&once, third, fourth));
    for (sooner, later) in [(&plain, &stopped), (&stopped, &stopped_twice)] {
        for (timer, times) in &later.firings {
            // A new length starts a series again, and new hours place each later slot by itself.
            let compared = if steps.is_empty() { times.len() } else { 1 };
            let pairs = sooner.firings[timer].iter().zip(times).take(compared);
            assert!(
                pairs.clone().all(|(sooner, later)| sooner <= later),
                "{}{}",
                sooner.story,
                later.story
            );
        }
    }
    let blinked = case.play(case.start, &with_stop(&once, third, third));
    assert_eq!(stopped.firings, blinked.firings, "{}{}", stopped.story, blinked.story);
}

fn armed_later_is_never_due_earlier(case: &Case, choices: &mut Choices<'_>) {
    let later =
        Instant(case.start.0 + choices.pick(&[1, 20 * MINUTE, 3 * HOUR, 13 * HOUR, 2 * DAY]));
    // ISO 8601 makes one day of a month's last days, and one hour of an hour that is repeated.
    let is_clamped = case.length == "P1M" && !case.start.to_string()[8..10].starts_with(['0', '1']);
    let is_folded = !case.has_calendar && later.0 - case.start.0 < HOUR;
    if !is_clamped && !is_folded {
        let [sooner, later] = [case.start, later].map(|armed| case.play(armed, &[]));
        let is_in_order = sooner.firings["breach"][0] <= later.firings["breach"][0];
        assert!(is_in_order, "{}{}", sooner.story, later.story);
    }
}

/// A deadline with two warnings, which the context gives a length and a calendar.
struct Case {
    start: Instant,
    zone: &'static str,
    length: &'static str,
    hours: [&'static str; 2],
    has_calendar: bool,
    repeat: &'static str,
    holidays: Vec<String>,
}

#[derive(Clone, Debug)]
enum Step {
    Wait(bool),
    Length(&'static str),
    Desk(&'static str),
    Zone(&'static str),
    Holidays(Vec<String>),
}

struct Played {
    firings: BTreeMap<String, Vec<Instant>>,
    /// All that has happened, for the message of a failure.
    story: String,
}

impl Case {
    fn new(choices: &mut Choices<'_>) -> Self {
        let day: Instant = choices.pick(&STARTS).parse().unwrap();
        let mut case = Self {
            start: Instant(
                day.0 + choices.below(168) as i64 * HOUR + choices.pick(&[0, 0, 30 * MINUTE, 1]),
            ),
            zone: choices.pick(&ZONES),
            length: choices.pick(&LENGTHS),
            hours: [(); 2].map(|()| choices.pick(&HOURS)),
            has_calendar: !choices.one_in(5),
            repeat: choices.pick(&["", "", "PT5H", "P1D", "P1W", "P1M"]),
            holidays: Vec::new(),
        };
        case.holidays = case.some_days(choices);
        case
    }

    fn some_days(&self, choices: &mut Choices<'_>) -> Vec<String> {
        (0..choices.below(4)).map(|_| self.moment(choices).to_string()[..10].to_owned()).collect()
    }

    fn moment(&self, choices: &mut Choices<'_>) -> Instant {
        let unit = choices.pick(&[30 * MINUTE, HOUR, 7 * HOUR]);
        Instant(self.start.0 + choices.below(256) as i64 * unit)
    }

    fn step(&self, choices: &mut Choices<'_>) -> Step {
        match choices.below(4) {
            0 => Step::Holidays(self.some_days(choices)),
            1 => Step::Desk(choices.pick(&["a", "b"])),
            2 => Step::Zone(choices.pick(&ZONES)),
            _ => Step::Length(choices.pick(&LENGTHS)),
        }
    }

    fn file(&self, holidays: &[String]) -> String {
        let [a, b] = self.hours;
        let calendar = if self.has_calendar { "calendar = '${Desk}'" } else { "" };
        let repeat = match self.repeat {
            "" => String::new(),
            every => format!("repeat = {{ every = '{every}', max = 4 }}"),
        };
        format!(
            "workflow = 'W'\nzone = '{}'\n\
             calendars.a = {{ hours = {a}, holidays = {holidays:?} }}\n\
             calendars.b = {{ hours = {b}, holidays = {holidays:?} }}\n\
             timers.warn = {{ of = 'breach', after = '80%' }}\n\
             timers.eve = {{ of = 'breach', before = 'P1D' }}\n\
             [timers.breach]\nkind = 'event-subprocess'\nafter = '${{Length}}'\ntrack = true\n\
             pause_while = '$Waiting'\n{calendar}\n{repeat}\n",
            self.zone
        )
    }

    /// Plays the steps in order of time, and checks at each that the time used stays.
    fn play(&self, armed: Instant, steps: &[(Instant, Step)]) -> Played {
        let file = self.file(&self.holidays);
        let mut played = Played { firings: BTreeMap::new(), story: format!("\n\n{file}") };
        let mut runtime = Runtime::new();
        runtime.deploy(load(&file), armed, |_| {});
        let context = json!({"Length": self.length, "Desk": "a"});
        played.send(&mut runtime, armed, json!({"do": "start", "context": context}));
        let mut steps = steps.to_vec();
        steps.sort_by_key(|&(at, _)| at);
        for (at, step) in steps {
            played.run(&mut runtime, at);
            played.story += &format!("\n{at} {step:?}");
            let before = readings(&runtime, at);
            let mut update = |context| {
                played.send(&mut runtime, at, json!({"do": "update", "context": context}));
            };
            match &step {
                Step::Wait(waits) => update(json!({"Waiting": waits})),
                Step::Length(length) => update(json!({"Length": length})),
                Step::Desk(desk) => update(json!({"Desk": desk})),
                Step::Zone(zone) => {
                    played.send(&mut runtime, at, json!({"do": "update", "zone": zone}))
                }
                Step::Holidays(days) => {
                    _ = runtime.deploy(load(&self.file(days)), at, |event| played.hear(event))
                }
            }
            for (before, after) in before.into_iter().zip(readings(&runtime, at)) {
                assert_eq!(before.used, after.used, "{}", played.story);
                let keeps_rest = !matches!(step, Step::Length(_)) && after.occurrence == 1;
                assert!(!keeps_rest || before.left == after.left, "{}", played.story);
            }
        }
        played.run(&mut runtime, Instant::MAX);
        played
    }
}

fn load(file: &str) -> Workflow {
    Loader::new(&TRUSTING).text(file).into_workflows().unwrap().remove(0)
}

struct Reading {
    occurrence: u64,
    used: i64,
    left: i64,
}

fn readings(runtime: &Runtime, now: Instant) -> Vec<Reading> {
    let timers = runtime.view("a", now).unwrap().timers.into_iter();
    timers
        .map(|it| Reading {
            occurrence: it.occurrence,
            used: it.used_ms.unwrap(),
            left: it.left_ms.unwrap(),
        })
        .collect()
}

impl Played {
    fn send(&mut self, runtime: &mut Runtime, at: Instant, mut command: Value) {
        command["instance"] = json!("a");
        runtime.apply(&command.to_string().parse().unwrap(), at, |event| self.hear(event)).unwrap();
    }

    /// Fires each timer on time, and checks that its clock has then run out and not before.
    fn run(&mut self, runtime: &mut Runtime, to: Instant) {
        while let Some(due) = runtime.next_deadline().filter(|&due| due <= to) {
            let timers = runtime.view("a", due).unwrap().timers;
            let mut owed = timers.iter().filter(|timer| timer.due == Some(due));
            assert!(owed.all(|timer| timer.left_ms == Some(0)), "at {due}: {}", self.story);
            runtime.advance(due, |event| self.hear(event));
        }
    }

    fn hear(&mut self, event: &Event<'_>) {
        self.story += &format!("\n  {} {}", event.at, json!(event.kind));
        assert!(!matches!(event.kind, EventKind::Failed { .. }), "{}", self.story);
        if let EventKind::Fired { timer, .. } = event.kind {
            self.firings.entry(timer.to_owned()).or_default().push(event.at);
        }
    }
}
