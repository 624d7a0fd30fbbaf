//! What every store does alike, on a virtual clock.

use std::collections::BTreeSet;
use std::time::Duration;

use duetime::Instant;
use duetime::import::Loader;
use duetime::runtime::{Action, Command, RejectionCode, State};
use duetime::schedule::Weekdays;
use duetime::store::{
    Claim, Delivery, Deployment, Entry, Error, Filter, Page, Record, Release, Round, Store,
};
use duetime::time::{DAY, HOUR, MINUTE};
use serde_json::{Value, json};

use crate::places::Place;
use crate::{ALARM, REVIEW, common, each, start_alarm};

/// Makes a test of each function for every kind of store, or for those that keep their rows.
macro_rules! contract {
    (all: $($test:ident)*; durable: $($durable:ident)*) => {
        contract!(memory: all(), Place::Memory, $($test)*);
        contract!(sqlite: all(), Place::file(), $($test)* $($durable)*);
        contract!(postgres: any(), Place::schema(), $($test)* $($durable)*);
    };
    ($kind:ident: $runs:meta, $place:expr, $($test:ident)*) => {
        mod $kind {
            $(#[test]
            #[cfg_attr(not($runs), ignore = "needs PostgreSQL")]
            fn $test() {
                use crate::places::Place;
                super::$test(&$place);
            })*
        }
    };
}

mod adhoc;
mod deploys;
mod upgrades;
mod workers;

contract! {
    all:
    scenarios_fire_as_the_vectors_say
    a_timer_fires_on_time_and_comes_again_until_acknowledged
    a_round_without_upkeep_tells_of_its_own_deadlines
    downtime_causes_no_storm
    of_leave_and_the_interrupting_timer_one_wins
    a_command_with_an_id_is_applied_once
    another_command_under_a_used_id_is_rejected
    runs_and_event_ids_are_never_used_again
    an_instance_is_claimed_in_order
    claims_choose_workflows_and_share_a_round
    a_failing_expression_stops_no_other_instance
    start_timers_fire_with_no_instance
    a_sweep_migrates_in_slices
    lists_page_through_everything_once
    history_keeps_the_last_twenty_events
    a_view_reads_the_clocks_at_the_present
    a_still_clock_advances_through_every_due_time
    a_copy_goes_on_where_its_source_stopped;
    durable:
    everything_outlives_the_store
    a_damaged_row_stops_no_other
    a_restored_backup_repeats_no_id
    timers_come_back_from_a_clock_that_was_ahead
}

const NINE: Instant = Instant(1_803_891_600_000);

fn at(millis: i64) -> Instant {
    Instant(NINE.0 + millis)
}

fn open(place: &Place, sources: &[&str]) -> Store {
    let mut store = place.open();
    store.set_time(NINE);
    sources.iter().for_each(|source| _ = store.deploy(source).unwrap());
    store
}

fn command(json: Value) -> Command {
    json.to_string().parse().unwrap()
}

fn alarm(instance: &str, wait: &str) -> Command {
    command(start_alarm(instance, wait))
}

fn schedule(instance: &str, when: &str) -> Command {
    command(
        json!({ "do": "schedule", "instance": instance, "when": when, "context": { "to": instance } }),
    )
}

fn review(instance: &str) -> [Command; 2] {
    [Command::start(instance).of_workflow("Review"), Command::enter(instance, "review")]
}

fn events(answers: Vec<Vec<Record>>) -> Value {
    answers.concat().iter().map(|record| record.parse::<Value>().unwrap()).collect()
}

fn shown(deliveries: &[Delivery]) -> Value {
    deliveries.iter().map(|it| it.to_string().parse::<Value>().unwrap()).collect()
}

/// Does all the upkeep of a moment, and tells how long until there is more.
fn reach(store: &mut Store, now: Instant) -> Option<Duration> {
    store.set_time(now);
    std::iter::repeat_with(|| store.fire_due().unwrap())
        .find(|wait| *wait != Some(Duration::ZERO))?
}

fn claim(store: &mut Store, max: usize) -> Vec<Delivery> {
    store.claim(&Claim { max, ..Claim::default() }).unwrap()
}

/// Claims and acknowledges all that waits.
fn take(store: &mut Store) -> Value {
    let claimed = claim(store, 100_000);
    assert_eq!(
        store.ack(&claimed.iter().map(|it| it.id).collect::<Vec<_>>()).unwrap(),
        claimed.len()
    );
    shown(&claimed)
}

fn view(store: &mut Store, id: &str) -> Value {
    json!(store.instance(id).unwrap())
}

fn counts(store: &mut Store) -> [i64; 4] {
    store.statistics().unwrap().instances.map(|(_, count)| count)
}

fn all<T>(
    store: &mut Store,
    list: fn(&mut Store, &Filter) -> Result<Page<T>, Error>,
    mut filter: Filter,
) -> Vec<T> {
    let mut items = Vec::new();
    loop {
        let page = list(store, &filter).unwrap();
        assert!(page.items.len() <= filter.limit);
        items.extend(page.items);
        filter.after = page.next;
        if filter.after.is_none() {
            return items;
        }
    }
}

fn scenarios_fire_as_the_vectors_say(place: &Place) {
    let mut store = place.open();
    for case in common::vectors("scenarios.jsonl") {
        // Under a name of its own, each case can use the same store.
        let name = case["id"].as_str().unwrap();
        let (_, timers) = case["timers"].as_str().unwrap().split_once('\n').unwrap();
        store.deploy(&format!("workflow = {name:?}\n{timers}")).unwrap();
        let (mut now, mut wait) = (Instant::MIN, None::<Duration>);
        for mut line in case["commands"].as_array().unwrap().clone() {
            let next: Instant = line["at"].as_str().unwrap().parse().unwrap();
            while let Some(due) = wait.map(|it| Instant(now.0 + it.as_millis() as i64)) {
                if due > next {
                    break;
                }
                (now, wait) = (due, reach(&mut store, due));
            }
            line["workflow"] = name.into();
            let entries: Vec<Entry> =
                (line["do"] != "advance").then(|| command(line).into()).into_iter().collect();
            store.set_time(next);
            let round =
                Round { upkeep: true, entries: entries.iter().collect(), ..Round::default() };
            (now, wait) = (next, store.run(&round).unwrap().next_upkeep);
        }
        let essence = |events: &Value| {
            let keys = ["instance", "at", "timer", "occurrence", "due", "aborts_occurrence"];
            let events =
                events.as_array().unwrap().iter().filter(|it| it["occurrence"].is_number());
            let aborted = |it: &Value| {
                serde_json::from_value::<Option<BTreeSet<String>>>(it["aborts_activities"].clone())
            };
            let row = |it: &Value| (keys.map(|key| it[key].to_string()), aborted(it).unwrap());
            let mut rows: Vec<_> = events.map(row).collect();
            rows.sort_by(|a, b| a.0[0].cmp(&b.0[0]));
            rows
        };
        assert_eq!(essence(&take(&mut store)), essence(&case["fired"]), "{name}");
        let left = all(&mut store, Store::instances, Filter::default());
        store.apply(left.iter().map(|it| Command::new(it.id.clone(), Action::Abort))).unwrap();
    }
    assert_eq!(counts(&mut store), [0; 4]);
}

fn a_timer_fires_on_time_and_comes_again_until_acknowledged(place: &Place) {
    let mut store = open(place, &[ALARM]);
    assert_eq!(each(&events(store.apply([alarm("a", "PT1H")]).unwrap()), "due"), json!([at(HOUR)]));
    assert_eq!(reach(&mut store, at(HOUR - 1)), Some(Duration::from_millis(1)));
    assert_eq!(claim(&mut store, 9), []);
    assert_eq!(reach(&mut store, at(HOUR)), None);

    let first = claim(&mut store, 9);
    let want = json!([{
        "id": first[0].id, "attempt": 1, "leased_until": at(HOUR + MINUTE), "at": at(HOUR),
        "workflow": "Alarm", "instance": "a", "run": 1, "event": "fired", "timer": "ring",
        "occurrence": 1, "due": at(HOUR),
    }]);
    assert_eq!(shown(&first), want);
    store.set_time(at(HOUR + MINUTE - 1));
    assert_eq!(claim(&mut store, 9), []);
    store.apply([Command::new("a", Action::Complete)]).unwrap();
    store.set_time(at(HOUR + MINUTE));
    let second = claim(&mut store, 9);
    assert_eq!(
        (second[0].id, second[0].attempt, &second[0].event),
        (first[0].id, 2, &first[0].event)
    );
    let statistics = store.statistics().unwrap();
    assert_eq!((statistics.events, statistics.oldest_event), (1, Duration::from_secs(60)));

    assert_eq!(store.ack(&[first[0].id, first[0].id, 999]).unwrap(), 1);
    store.set_time(at(DAY));
    assert_eq!(claim(&mut store, 9), []);
    assert_eq!(store.statistics().unwrap().events, 0);
}

fn a_round_without_upkeep_tells_of_its_own_deadlines(place: &Place) {
    let mut store = open(place, &[ALARM]);
    let entries = [alarm("a", "PT1H"), alarm("b", "PT0S")].map(Entry::from);
    let round = Round { entries: entries.iter().collect(), ..Round::default() };
    assert_eq!(store.run(&round).unwrap().next_upkeep, Some(Duration::from_secs(3_600)));
    let claim = Claim::default();
    let round = Round { claims: vec![&claim], ..Round::default() };
    assert_eq!(store.run(&round).unwrap().next_upkeep, Some(claim.lease));
}

fn downtime_causes_no_storm(place: &Place) {
    let mut store = open(place, &[REVIEW]);
    store.apply(review("a")).unwrap();
    store.set_time(at(20 * HOUR + MINUTE));
    assert_eq!(store.statistics().unwrap().behind, Duration::from_secs(19 * 3_600 + 60));
    assert_eq!(store.fire_due().unwrap(), Some(Duration::from_secs(59 * 60)));
    assert_eq!(each(&take(&mut store), "due"), json!([at(HOUR)]));
    // A clock that steps back repeats nothing.
    reach(&mut store, at(HOUR));
    assert_eq!(take(&mut store), json!([]));
}

fn of_leave_and_the_interrupting_timer_one_wins(place: &Place) {
    let mut store = open(place, &[REVIEW]);
    store.apply([review("early"), review("late")].concat()).unwrap();
    store.set_time(at(DAY - 1));
    assert!(!store.apply([Command::leave("early", "review")]).unwrap()[0][0].is_rejection());
    // The timer is due, though no upkeep has fired it yet.
    store.set_time(at(DAY));
    assert!(store.apply([Command::leave("late", "review")]).unwrap()[0][0].is_rejection());
    reach(&mut store, at(2 * DAY));
    let mut fired = take(&mut store);
    fired.as_array_mut().unwrap().retain(|event| event["timer"] == "escalate");
    assert_eq!(each(&fired, "instance"), json!(["late"]));
}

fn a_command_with_an_id_is_applied_once(place: &Place) {
    let mut store = open(place, &[REVIEW]);
    store.apply(review("a")).unwrap();
    let leave = || Entry::from(Command::leave("a", "review")).with_id("first");
    let answers = store.apply([leave(), Command::enter("a", "review").into(), leave()]).unwrap();
    assert_eq!(answers[0], answers[2]);
    assert_eq!(each(&view(&mut store, "a")["activities"], "activity"), json!(["review"]));

    reach(&mut store, at(DAY));
    assert_eq!(store.apply([leave()]).unwrap()[0], answers[0]);
    reach(&mut store, at(DAY + MINUTE));
    assert!(store.apply([leave()]).unwrap()[0][0].is_rejection());
}

fn runs_and_event_ids_are_never_used_again(place: &Place) {
    let mut store = open(place, &[ALARM]);
    let mut seen = Vec::new();
    for _ in 0..3 {
        store.apply([alarm("a", "PT0S"), Command::new("a", Action::Restart)]).unwrap();
        store.apply([Command::new("a", Action::Abort)]).unwrap();
        seen.extend(take(&mut store).as_array().unwrap().clone());
    }
    assert_eq!(seen.len(), 6);
    for key in ["id", "run"] {
        assert!(seen.is_sorted_by(|a, b| a[key].as_i64() < b[key].as_i64()), "{seen:?}");
    }
}

fn an_instance_is_claimed_in_order(place: &Place) {
    let mut store = open(place, &[REVIEW]);
    store.apply([review("a"), review("b")].concat()).unwrap();
    (1..=3).for_each(|hours| _ = reach(&mut store, at(hours * HOUR)));
    let brief = |claimed: &[Delivery]| -> Vec<String> {
        let brief =
            |it: &Value| format!("{}{}", it["instance"].as_str().unwrap(), it["occurrence"]);
        shown(claimed).as_array().unwrap().iter().map(brief).collect()
    };
    let first = claim(&mut store, 1);
    assert_eq!(brief(&first), ["a1"]);
    let second = claim(&mut store, 2);
    assert_eq!(brief(&second), ["b1", "b2"]);
    assert_eq!(claim(&mut store, 9), []);
    store.ack(&[first[0].id, second[0].id]).unwrap();
    assert_eq!(brief(&claim(&mut store, 9)), ["a2", "a3"]);
    store.set_time(at(3 * HOUR + MINUTE));
    assert_eq!(brief(&claim(&mut store, 9)), ["a2", "b2", "a3", "b3"]);
}

fn claims_choose_workflows_and_share_a_round(place: &Place) {
    let mut store = open(place, &[REVIEW, ALARM]);
    store.apply(review("a")).unwrap();
    store.apply(["b", "c", "d"].map(|id| alarm(id, "PT2H"))).unwrap();
    store.set_time(at(2 * HOUR));
    let of = |max, names: &[&str]| {
        let workflows = Some(names.iter().map(|&name| name.to_owned()).collect());
        Claim { max, workflows, ..Claim::default() }
    };
    let claims =
        [of(9, &["Unknown"]), of(1, &["Alarm"]), of(2, &["Alarm", "Review"]), Claim::default()];
    let round = Round { upkeep: true, claims: claims.iter().collect(), ..Round::default() };
    let results = store.run(&round).unwrap();
    let got: Value = results.claims.iter().map(|it| each(&shown(it), "instance")).collect();
    assert_eq!(got, json!([[], ["b"], ["a", "c"], ["d"]]));
    assert_eq!(results.delays, [HOUR, 0, 0, 0]);
    assert_eq!(results.next_upkeep, Some(Duration::from_secs(60)));
}

fn a_failing_expression_stops_no_other_instance(place: &Place) {
    let mut store = open(place, &[ALARM]);
    store.apply([alarm("bad", "soon"), alarm("good", "PT1H")]).unwrap();
    reach(&mut store, at(HOUR));
    assert_eq!(each(&take(&mut store), "event"), json!(["failed", "fired"]));
    assert_eq!(counts(&mut store), [1, 0, 1, 0]);
    store.apply([alarm("bad", "PT0S"), Command::new("bad", Action::Resume)]).unwrap();
    assert_eq!(each(&take(&mut store), "instance"), json!(["bad"]));
    assert_eq!(counts(&mut store), [2, 0, 0, 0]);
}

fn start_timers_fire_with_no_instance(place: &Place) {
    let source = "workflow = 'Nightly'\ntimers.run = { kind = 'start', cycle = 'R/PT1H' }";
    let mut store = open(place, &[source]);
    store.set_time(at(HOUR / 2));
    assert_eq!(store.deploy(source).unwrap(), []);
    assert_eq!(
        each(&json!(store.timers(&Filter::default()).unwrap().items), "due"),
        json!([at(HOUR)])
    );
    for hours in 1..=2 {
        reach(&mut store, at(hours * HOUR));
        let lease = Duration::from_secs(86_400);
        let claimed = shown(&store.claim(&Claim { lease, ..Claim::default() }).unwrap());
        assert_eq!(each(&claimed, "occurrence"), json!([hours]));
        assert_eq!(claimed[0].get("instance"), None);
    }
    assert_eq!(store.instances(&Filter::default()).unwrap().items, []);
    assert_eq!(counts(&mut store), [0; 4]);
    // No id reaches the row that holds them.
    assert!(
        store.apply([Command::new("\u{1}Nightly", Action::Abort)]).unwrap()[0][0].is_rejection()
    );
    assert_eq!(view(&mut store, "\u{1}Nightly"), Value::Null);
    assert_eq!(view(&mut store, "\0"), Value::Null);
}

fn a_sweep_migrates_in_slices(place: &Place) {
    let mut store = open(place, &[REVIEW, ALARM]);
    store.apply((0..700).flat_map(|number| review(&format!("r{number}")))).unwrap();
    store.apply([alarm("z", "PT10M")]).unwrap();
    store.set_time(at(5 * MINUTE));
    let added = "timers.nudge = { attached_to = 'review', after = 'PT20M' }";
    store.deploy(&format!("{REVIEW}{added}")).unwrap();

    store.set_time(at(10 * MINUTE));
    assert_eq!(store.fire_due().unwrap(), Some(Duration::ZERO));
    assert_eq!(each(&take(&mut store), "instance"), json!(["z"]));
    assert!(store.statistics().unwrap().is_migrating);
    assert_eq!(view(&mut store, "r699")["version"], 2);

    assert_eq!(reach(&mut store, at(10 * MINUTE)), Some(Duration::from_secs(15 * 60)));
    assert!(!store.statistics().unwrap().is_migrating);
    reach(&mut store, at(25 * MINUTE));
    assert_eq!(each(&take(&mut store), "due"), json!(vec![at(25 * MINUTE); 700]));
}

fn lists_page_through_everything_once(place: &Place) {
    let mut store = open(place, &[REVIEW, ALARM]);
    let ids: Vec<String> = (0..600).map(|number| format!("é.{number:03}")).collect();
    store.apply(ids.iter().flat_map(|id| review(id))).unwrap();
    store.apply(ids[..3].iter().map(|id| Command::new(id, Action::Pause))).unwrap();
    store.apply([alarm("Z", "PT90M"), alarm("a", "P9D")]).unwrap();
    reach(&mut store, at(HOUR + 1));
    let by = |limit| Filter { limit, ..Filter::default() };
    let alarms = || Filter { workflow: Some("Alarm".to_owned()), ..by(1) };

    let mut listed = |filter| each(&json!(all(&mut store, Store::instances, filter)), "instance");
    assert_eq!(listed(by(250)), json!([&["Z".to_owned(), "a".to_owned()], &ids[..]].concat()));
    assert_eq!(listed(Filter { state: Some(State::Paused), ..by(2) }), json!(ids[..3]));
    assert_eq!(listed(alarms()), json!(["Z", "a"]));

    let mut timers = all(&mut store, Store::timers, by(333));
    assert_eq!(timers.iter().filter(|timer| timer.overdue).count(), 3);
    assert_eq!(timers.len(), 1_202);
    timers.sort_by_key(|timer| (timer.instance.clone(), timer.due));
    timers.dedup();
    assert_eq!(timers.len(), 1_202);
    let soon = all(&mut store, Store::timers, Filter { due_before: Some(at(2 * HOUR)), ..by(1) });
    assert_eq!(each(&json!(soon), "instance"), json!([ids[0], ids[1], ids[2], "Z"]));
    assert_eq!(all(&mut store, Store::timers, alarms()).len(), 2);

    assert_eq!(
        each(&shown(&all(&mut store, Store::events, by(1_000))), "instance"),
        json!(ids[3..])
    );
    assert_eq!(all(&mut store, Store::events, alarms()), []);
    let lost = Filter { after: Some("nowhere".to_owned()), ..by(1) };
    assert!(matches!(store.timers(&lost), Err(Error::Invalid(_))));
}

fn everything_outlives_the_store(place: &Place) {
    let schema = common::folder(&[
        (
            "a.timers.toml",
            "workflow = 'A'\nschema = 's.toml'\ntimers.wait.at = '$Due'\ntimers.weekly.cycle = '0 0 9 ? * 2'",
        ),
        ("s.toml", "variables.Due = 'DateTime'"),
    ]);
    let mut store = open(place, &[REVIEW]);
    let loader = Loader::new(store.engine()).weekdays(Some(Weekdays::Quartz));
    let document = loader.path(&schema.path().join("a.timers.toml")).unwrap();
    store.apply([Deployment::new(document).unwrap()]).unwrap();
    let entries =
        || review("a").into_iter().zip(["1", "2"]).map(|(it, id)| Entry::from(it).with_id(id));
    let answers = store.apply(entries()).unwrap();
    reach(&mut store, at(HOUR));
    let held = claim(&mut store, 9);
    // This deploy's sweep is left to the next store.
    store
        .deploy(&format!("{REVIEW}timers.nudge = {{ attached_to = 'review', after = 'PT9M' }}"))
        .unwrap();
    drop((store, schema));

    let mut store = place.open();
    store.set_time(at(HOUR));
    assert_eq!(store.apply(entries()).unwrap(), answers);
    assert_eq!(claim(&mut store, 9), []);
    reach(&mut store, at(HOUR + 9 * MINUTE));
    let fired = take(&mut store);
    assert_eq!(
        (&fired[0]["id"], each(&fired, "timer")),
        (&json!(held[0].id), json!(["remind", "nudge"]))
    );
    let start =
        json!({ "do": "start", "workflow": "A", "instance": "b", "context": { "Due": at(DAY) } });
    let armed = events(store.apply([command(start), Command::enter("b", "wait")]).unwrap());
    assert_eq!(each(&armed, "due"), json!([at(DAY)]));
    drop(store);
    assert!(!place.open().statistics().unwrap().is_migrating);
}

fn a_damaged_row_stops_no_other(place: &Place) {
    let mut store = open(place, &[ALARM]);
    store.apply(["a", "b", "c"].map(|id| alarm(id, "PT1H"))).unwrap();
    place.execute("UPDATE duetime_instances SET body = '?' || body WHERE id IN ('a', 'c')");
    store.deploy(ALARM).unwrap();
    assert_eq!(reach(&mut store, at(HOUR)), None);
    assert_eq!(each(&take(&mut store), "event"), json!(["failed", "fired", "failed"]));
    assert_eq!(view(&mut store, "a")["reason"], "its stored row is damaged");
    assert_eq!(counts(&mut store), [1, 0, 2, 0]);
    assert!(store.apply([Command::new("a", Action::Resume)]).unwrap()[0][0].is_rejection());
    store.apply([Command::new("a", Action::Abort)]).unwrap();
    assert_eq!(take(&mut store), json!([]));

    place.execute("UPDATE duetime_instances SET body = substr(body, 2) WHERE id = 'c'");
    assert_eq!(view(&mut store, "c")["state"], "running");
    store.apply([alarm("d", "PT0S")]).unwrap();
    place.execute("UPDATE duetime_events SET body = '{\"at' WHERE instance = 'c'");
    assert_eq!(each(&take(&mut store), "event"), json!(["failed", "fired"]));
    assert_eq!(counts(&mut store), [3, 0, 0, 0]);
}

fn code(store: &mut Store, entry: impl Into<Entry>) -> Option<RejectionCode> {
    store.apply([entry]).unwrap().concat().last().and_then(Record::code)
}

fn another_command_under_a_used_id_is_rejected(place: &Place) {
    let mut store = open(place, &[ALARM]);
    let start = |instance: &str, context: &str| {
        let json = format!(r#"{{"do": "start", "instance": "{instance}", "context": {context}}}"#);
        Entry::from(json.parse::<Command>().unwrap()).with_id("1")
    };
    let first = start("a", r#"{"wait": "P1D", "n": 1}"#);
    let answers = store.apply([first.clone(), start("b", r#"{"wait": "P1D", "n": 1}"#)]).unwrap();
    assert_eq!(answers[1][0].code(), Some(RejectionCode::IdReused));
    assert_eq!(view(&mut store, "b"), Value::Null);
    let others = [start("a", r#"{"wait": "P2D", "n": 1}"#), Entry::undeploy("Alarm").with_id("1")];
    assert_eq!(others.map(|it| code(&mut store, it)), [Some(RejectionCode::IdReused); 2]);
    let again = store.apply([first, start("a", r#"{ "n": 1, "wait": "P1D" }"#)]).unwrap();
    assert_eq!(again, [answers[0].clone(), answers[0].clone()]);
}

fn history_keeps_the_last_twenty_events(place: &Place) {
    let mut store = open(place, &[REVIEW]);
    let mut told = store.apply(review("a")).unwrap().concat();
    told.extend(store.apply([Command::leave("a", "pay")]).unwrap().concat());
    assert_eq!(view(&mut store, "a")["history"], json!(told));
    store.apply([Entry::advance(at(12 * HOUR))]).unwrap();
    store.apply([Command::leave("a", "review")]).unwrap();
    let history = view(&mut store, "a")["history"].take();
    let want = [["fired", "scheduled"].repeat(9), vec!["cancelled"; 2]].concat();
    assert_eq!(each(&history, "event"), json!(want));
    assert_eq!((&history[0]["occurrence"], &history[0]["instance"]), (&json!(4), &json!("a")));
    assert_eq!(history[19]["reason"], "`review` was left");
    assert_eq!(store.instances(&Filter::default()).unwrap().items[0].history, None);
    // The id's next instance has a story of its own.
    store.apply([Command::new("a", Action::Complete), Command::start("a")]).unwrap();
    assert_eq!(view(&mut store, "a")["history"], json!([]));
}

fn a_still_clock_advances_through_every_due_time(place: &Place) {
    let mut store = open(place, &[REVIEW]);
    let [start, enter] = review("a").map(Entry::from);
    let late = Entry::from(Command::leave("a", "review")).at(at(HOUR));
    let entries = [start, enter.at(at(HOUR)), Entry::advance(at(4 * HOUR)), late];
    let answers = store.apply(entries).unwrap();
    assert_eq!(each(&json!(answers[2]), "at"), json!([2, 3, 4].map(|it| at(it * HOUR))));
    assert_eq!(each(&json!(answers[3]), "code"), json!(["bad-time"]));
    assert_eq!(view(&mut store, "a")["activities"], json!([{ "activity": "review" }]));

    assert_eq!(claim(&mut store, 9).len(), 3);
    store.apply([Entry::advance(at(4 * HOUR + MINUTE))]).unwrap();
    assert_eq!(each(&take(&mut store), "attempt"), json!([2, 2, 2]));
}

fn a_copy_goes_on_where_its_source_stopped(place: &Place) {
    let nightly = "workflow = 'Nightly'\ntimers.run = { kind = 'start', cycle = 'R/PT5H' }";
    let file = Place::file();
    let mut source = open(&file, &[REVIEW, nightly, REVIEW]);
    let entries = || {
        let commands = (0..450).flat_map(|number| review(&format!("r{number}"))).zip(0..);
        commands.map(|(command, id)| Entry::from(command).with_id(id.to_string()))
    };
    let answers = source.apply(entries()).unwrap();
    source.apply([Command::new("r7", Action::Pause).into(), Entry::advance(at(2 * HOUR))]).unwrap();
    let held = claim(&mut source, 3);
    source.release(&[held[0].id], &Release { dead: true, ..Release::default() }).unwrap();
    source
        .release(&[held[1].id], &Release { error: Some("no".into()), ..Release::default() })
        .unwrap();
    let contents = |store: &mut Store| {
        store.set_time(at(2 * HOUR));
        let events = [false, true]
            .map(|dead| all(store, Store::events, Filter { dead, ..Filter::default() }));
        let (instances, workflows) =
            (all(store, Store::instances, Filter::default()), store.workflows());
        let counts = (counts(store), store.statistics().unwrap().events);
        json!([events, instances, workflows.unwrap(), counts, view(store, "r9")])
    };

    // There and back again.
    let (mut copy, second) = (place.open(), Place::file());
    source.copy_to(&mut copy).unwrap();
    assert!(matches!(source.copy_to(&mut copy), Err(Error::Refused(_))));
    let mut back = second.open();
    copy.copy_to(&mut back).unwrap();
    if let Place::Schema { .. } = place {
        let refused = place.open().copy_to(&mut Place::Memory.open()).unwrap_err();
        assert!(refused.to_string().contains("in use"), "{refused}");
    }
    let last = all(&mut source, Store::events, Filter::default()).pop().unwrap();
    let want = contents(&mut source);
    for store in [&mut copy, &mut back] {
        assert_eq!(contents(store), want);
        assert_eq!(store.apply(entries()).unwrap(), answers);
        let fired = store.apply([Entry::advance(at(5 * HOUR))]).unwrap().concat();
        assert_eq!(fired.len(), 3 * 449 + 1);
        let events = take(store);
        let is_new = |event: &&Value| event["id"].as_i64() > Some(last.id);
        assert_eq!(events.as_array().unwrap().iter().filter(is_new).count(), fired.len());
        assert!(store.apply(review("new")).unwrap()[1][0].run > Some(450));
    }
}

fn a_restored_backup_repeats_no_id(place: &Place) {
    drop(open(place, &[ALARM]));
    let fire = |instance: &str| {
        let mut store = open(place, &[]);
        store.apply([alarm(instance, "PT0S")]).unwrap();
        take(&mut store)[0].take()
    };
    let before = fire("a");
    // The counters as a backup from before that firing has them.
    place.execute(match place {
        Place::Schema { .. } => "SELECT setval('duetime_runs', 1), setval('duetime_event_ids', 1)",
        _ => "UPDATE counters SET runs = 0, events = 0",
    });
    let after = fire("b");
    for key in ["id", "run"] {
        let (before, after) = (before[key].as_i64().unwrap(), after[key].as_i64().unwrap());
        assert!(before < after && after < 1 << 53, "{before} {after}");
    }
}

fn timers_come_back_from_a_clock_that_was_ahead(place: &Place) {
    let hourly = "workflow = 'Hourly'\ntimers.run = { kind = 'start', cycle = '0 * * * *' }";
    let now = Instant::from(chrono::Utc::now());
    let mut store = place.open();
    [hourly, ALARM].iter().for_each(|source| _ = store.deploy(source).unwrap());
    store.apply([schedule("series", "R/PT2H"), alarm("far", "P900D")]).unwrap();
    reach(&mut store, Instant(now.0 + 365 * DAY));
    store.apply([alarm("armed", "PT3H")]).unwrap();
    assert_eq!(claim(&mut store, 9).len(), 2);
    drop(store);

    let mut store = place.open();
    while store.fire_due().unwrap() == Some(Duration::ZERO) {}
    let timers = all(&mut store, Store::timers, Filter::default());
    let hours =
        timers.iter().map(|it| (it.timer.as_str(), it.occurrence, (it.due.0 - now.0) / HOUR));
    let hours: Vec<_> = hours.collect();
    assert!(matches!(hours[0], ("run", 2, 0 | 1)), "{hours:?}");
    assert_eq!(hours[1..], [("schedule", 2, 2), ("ring", 1, 3), ("ring", 1, 900 * 24)]);
    assert_eq!(each(&take(&mut store), "attempt"), json!([2, 2]));
}

fn a_view_reads_the_clocks_at_the_present(place: &Place) {
    let mut store = open(place, &[ALARM]);
    store.apply([alarm("a", "PT1H")]).unwrap();
    store.set_time(at(MINUTE));
    let listed = json!(all(&mut store, Store::instances, Filter::default()));
    for timer in [&view(&mut store, "a")["timers"][0], &listed[0]["timers"][0]] {
        assert_eq!((&timer["used_ms"], &timer["left_ms"]), (&json!(MINUTE), &json!(59 * MINUTE)));
    }
}
