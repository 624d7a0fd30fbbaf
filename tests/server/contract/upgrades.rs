//! Stores that duetime 0.1.0 wrote. Every release must go on opening these, which are never made
//! anew. Beside each lies what that release answered to `/timers`, `/events` and `/instances`.

use std::fs;

use duetime::{Engine, Settings};

use super::*;

contract! {
    all: ;
    durable: a_store_of_format_1_opens_whole
}

/// It was served with `--weekdays quartz --first-day-of-week wednesday`.
fn a_store_of_format_1_opens_whole(place: &Place) {
    let said: Value = match place {
        Place::Schema { .. } => {
            place.execute(include_str!("../format-1/postgres.sql"));
            include_str!("../format-1/postgres.json").parse().unwrap()
        }
        _ => {
            fs::write(place.path(), include_bytes!("../format-1/sqlite.db")).unwrap();
            include_str!("../format-1/sqlite.json").parse().unwrap()
        }
    };
    let settings =
        Settings { first_day_of_week: "wednesday".parse().unwrap(), ..Settings::default() };
    drop(place.open_with(Engine::default().with_settings(settings)));

    // The first opening has stored the settings.
    let mut store = place.open();
    let then: Instant = said["events"][5]["at"].as_str().unwrap().parse().unwrap();
    store.set_time(Instant(then.0 + MINUTE));
    let mut timers = all(&mut store, Store::timers, Filter::default());
    timers.sort_by_key(|timer| timer.due);
    assert_eq!(json!(timers), said["timers"]);
    assert_eq!(json!(all(&mut store, Store::events, Filter::default())), said["events"]);
    let instances = json!(all(&mut store, Store::instances, Filter::default()));
    for key in ["instance", "workflow", "version", "run", "state", "context", "activities"] {
        assert_eq!(each(&instances, key), each(&said["instances"], key));
    }
    assert_eq!((counts(&mut store), store.statistics().unwrap().events), ([3, 1, 0, 0], 6));
    let workflows = json!(store.workflows().unwrap());
    assert_eq!(each(&workflows, "version"), json!([1, 2, 2, 2]));
    assert_eq!(each(&workflows, "instances"), json!([3, 0, 1, 0]));

    // The second event of `a` waits for the first, which is leased.
    let claimed = shown(&store.claim(&Claim { context: true, ..Claim::default() }).unwrap());
    assert_eq!(each(&claimed, "id"), json!([3, 4, 5, 6]));
    assert_eq!(each(&claimed, "stale"), json!([null, true, null, null]));
    store.ack(&[1, 3, 4, 5, 6]).unwrap();
    assert_eq!(each(&take(&mut store), "id"), json!([2]));

    let again = command(json!({ "do": "enter", "instance": "b", "activity": "work", "token": 2 }));
    let answers = store
        .apply([
            Entry::from(again).with_id("b2"),
            Entry::from(Command::leave("b", "x")).with_id("no"),
        ])
        .unwrap();
    assert_eq!((answers[0].len(), answers[1][0].is_rejection()), (4, true));
    assert_eq!(view(&mut store, "b")["activities"], said["instances"][1]["activities"]);
    let planned = events(store.apply([Command::enter("a", "plan")]).unwrap());
    assert_eq!(each(&planned, "due"), json!(["2090-03-09T00:00:00.000Z"]));

    let go_on =
        command(json!({ "do": "update", "instance": "b", "context": { "Waiting": false } }));
    let left = said["instances"][1]["timers"][0]["left_ms"].as_i64().unwrap();
    assert_eq!(
        events(store.apply([go_on]).unwrap())[0]["due"],
        json!(Instant(then.0 + MINUTE + left))
    );
    store.apply([Entry::advance(Instant(then.0 + 3 * DAY))]).unwrap();
    let fired = take(&mut store);
    assert_eq!(each(&fired, "timer"), json!(["breach", "breach", "breach", "report", "wait"]));
    assert_eq!(
        (&fired[0]["due"], &fired[4]["due"]),
        (&said["timers"][0]["due"], &said["timers"][5]["due"])
    );
    assert!(fired[0]["id"].as_i64() > Some(6));
}

#[test]
fn a_small_store_of_format_1_fires_on() {
    let place = Place::file();
    fs::write(place.path(), include_bytes!("../format-1/small.db")).unwrap();
    let mut store = place.open();
    store.set_time("2027-03-01T10:30Z".parse().unwrap());
    let again = Entry::from(Command::enter("order-1", "review")).with_id("enter-1");
    assert_eq!(store.apply([again]).unwrap()[0].len(), 2);
    store.apply([Command::new("order-2", Action::Resume)]).unwrap();
    reach(&mut store, "2027-03-02T09:00Z".parse().unwrap());
    let claimed = claim(&mut store, 99);
    let events = claimed.iter().map(|it| format!("attempt {}: {}", it.attempt, it.event));
    let timers =
        ["order-1", "order-2"].map(|id| each(&view(&mut store, id)["timers"], "due").to_string());
    insta::assert_snapshot!(events.chain(timers).collect::<Vec<_>>().join("\n"));
}
