//! Releasing, extending and burying events, and telling which are stale.

use duetime::store::LeaseChange;

use super::*;

contract! {
    all:
    a_release_backs_off_from_a_second_to_an_hour
    a_dead_event_holds_up_nothing_and_can_be_revived
    events_die_after_their_attempts
    a_claim_that_is_undone_uses_no_attempt
    an_acknowledgement_takes_just_its_ids_in_any_order
    a_new_event_is_claimed_as_it_is_stored
    claims_follow_a_plain_model
    a_claim_with_context_tells_what_is_stale
    a_claim_reads_no_blocked_event;
    durable:
}

fn ids(events: &[Delivery]) -> Vec<i64> {
    events.iter().map(|event| event.id).collect()
}

fn listed(store: &mut Store, dead: bool) -> Vec<Delivery> {
    all(store, Store::events, Filter { dead, ..Filter::default() })
}

/// A store in which `a` has fired twice and `b` once.
fn three_events(place: &Place) -> (Store, [i64; 3]) {
    let mut store = open(place, &[ALARM]);
    store
        .apply([alarm("a", "PT0S"), Command::new("a", Action::Restart), alarm("b", "PT0S")])
        .unwrap();
    let ids = ids(&listed(&mut store, false));
    (store, ids.try_into().unwrap())
}

fn an_acknowledgement_takes_just_its_ids_in_any_order(place: &Place) {
    let (mut store, [a, b, c]) = three_events(place);
    assert_eq!(store.ack(&[c, i64::MAX, a, c, i64::MIN, a - 1, c + 1]).unwrap(), 2);
    assert_eq!(ids(&claim(&mut store, 9)), [b]);
    assert_eq!(store.statistics().unwrap().events, 1);
}

fn a_new_event_is_claimed_as_it_is_stored(place: &Place) {
    let mut store = open(place, &[REVIEW, ALARM]);
    store.apply(review("r").into_iter().chain([schedule("s", "PT1H")])).unwrap();
    store.set_time(at(DAY));
    let (failing, claim) = (alarm("a", "soon").into(), Claim::default());
    let round =
        Round { upkeep: true, entries: vec![&failing], claims: vec![&claim], ..Round::default() };
    let claimed = store.run(&round).unwrap().claims.concat();
    assert_eq!(each(&shown(&claimed), "instance"), json!(["r", "r", "s", "a"]));
    assert_eq!(claimed, listed(&mut store, false));
}

fn a_release_backs_off_from_a_second_to_an_hour(place: &Place) {
    let (mut store, [a1, _, b]) = three_events(place);
    store.ack(&[b]).unwrap();
    let (mut now, mut waits) = (NINE, Vec::new());
    for attempt in 1..=14 {
        let claimed = claim(&mut store, 1);
        assert_eq!((claimed[0].id, claimed[0].attempt), (a1, attempt));
        let error = (attempt == 1).then(|| "no\0route".to_owned());
        assert_eq!(
            store.release(&[a1, a1, -5], &Release { error, ..Release::default() }).unwrap(),
            1
        );
        let wait = store.fire_due().unwrap().unwrap();
        now = Instant(now.0 + wait.as_millis() as i64);
        store.set_time(Instant(now.0 - 1));
        assert_eq!(claim(&mut store, 9), []);
        store.set_time(now);
        waits.push(wait.as_secs());
    }
    assert_eq!(waits, [1, 2, 4, 8, 16, 32, 64, 128, 256, 512, 1_024, 2_048, 3_600, 3_600]);
    assert_eq!(each(&take(&mut store), "error"), json!(["no\u{FFFD}route", null]));
}

fn a_dead_event_holds_up_nothing_and_can_be_revived(place: &Place) {
    let (mut store, [a1, a2, b]) = three_events(place);
    claim(&mut store, 1);
    store
        .release(&[a1], &Release { dead: true, error: Some("é".repeat(9_000)), after: None })
        .unwrap();
    assert_eq!(ids(&listed(&mut store, false)), [a2, b]);
    let dead = listed(&mut store, true);
    assert_eq!(
        (ids(&dead), dead[0].dead, &dead[0].error),
        (vec![a1], true, &Some("é".repeat(2_048)))
    );
    let statistics = store.statistics().unwrap();
    assert_eq!((statistics.events, statistics.dead_events), (2, 1));
    assert_eq!(ids(&claim(&mut store, 9)), [a2, b]);

    store.set_time(at(DAY));
    assert_eq!(ids(&claim(&mut store, 1)), [a2]);
    store.release(&[a1], &Release::default()).unwrap();
    assert_eq!(ids(&claim(&mut store, 9)), [b]);
    store.ack(&[a2]).unwrap();
    assert_eq!(ids(&claim(&mut store, 9)), [a1]);
    assert_eq!(store.statistics().unwrap().dead_events, 0);
}

fn events_die_after_their_attempts(place: &Place) {
    let (mut store, [a1, a2, b]) = three_events(place);
    store.set_max_attempts(Some(2));
    for minutes in 1..=2 {
        assert_eq!(ids(&claim(&mut store, 9)), [a1, a2, b]);
        store.release(&[b], &Release { error: Some("no".into()), ..Release::default() }).unwrap();
        reach(&mut store, at(minutes * MINUTE));
    }
    let dead = shown(&listed(&mut store, true));
    assert_eq!(each(&dead, "error"), json!(["its lease ran out", "no"]));
    // It stood behind the one that failed.
    assert_eq!(ids(&claim(&mut store, 9)), [a2]);
}

/// The law: a claim gets the oldest live events of the instances that have none leased or delayed.
fn claims_follow_a_plain_model(place: &Place) {
    struct Kept {
        id: i64,
        instance: String,
        held_until: i64,
        is_leased: bool,
        is_dead: bool,
    }
    let mut store = open(place, &[ALARM]);
    store.apply(["a", "b", "c"].map(|id| alarm(id, "PT0S"))).unwrap();
    take(&mut store);
    let (mut random, mut model, mut now) = (fastrand::Rng::with_seed(15), Vec::<Kept>::new(), 0);
    for step in 0..1_500 {
        let some: Vec<i64> = model.iter().map(|it| it.id).filter(|_| random.u8(..4) == 0).collect();
        let seconds = random.u64(0..4);
        let (span, until) = (Duration::from_secs(seconds), now + 1_000 * seconds as i64);
        let chosen = model.iter_mut().filter(|it| some.contains(&it.id));
        match random.u8(..8) {
            0 => {
                assert_eq!(store.ack(&some).unwrap(), some.len());
                model.retain(|it| !some.contains(&it.id));
            }
            1 => {
                let release = Release { after: Some(span), dead: random.u8(..4) == 0, error: None };
                assert_eq!(store.release(&some, &release).unwrap(), some.len());
                for it in chosen {
                    (it.is_leased, it.is_dead) = (false, release.dead);
                    it.held_until = if release.dead { 0 } else { until };
                }
            }
            2 => {
                let leased = chosen.filter(|it| it.is_leased && it.held_until > now);
                let count = leased.map(|it| it.held_until = until).count();
                assert_eq!(store.extend(&some, span).unwrap(), count, "{step}");
            }
            3 => {
                now = until;
                store.set_time(at(now));
            }
            // New events and claims share a transaction, as they do in a server.
            _ => {
                let restart =
                    |_| Command::new(random.choice(["a", "b", "c"]).unwrap(), Action::Restart);
                let entries: Vec<Entry> = (0..seconds / 2).map(restart).map(Entry::from).collect();
                let lease = span + Duration::from_secs(1);
                let claims =
                    [(); 2].map(|()| Claim { max: random.usize(1..4), lease, ..Claim::default() });
                let claims = claims.iter().take(random.usize(..3)).collect();
                let round = Round { entries: entries.iter().collect(), claims, ..Round::default() };
                let results = store.run(&round).unwrap();
                let last = model.last().map_or(0, |it| it.id);
                model.extend(listed(&mut store, false).iter().filter(|it| it.id > last).map(
                    |it| {
                        let instance = it.event.instance.clone().unwrap();
                        Kept {
                            id: it.id,
                            instance,
                            held_until: 0,
                            is_leased: false,
                            is_dead: false,
                        }
                    },
                ));
                for (claim, got) in round.claims.iter().zip(&results.claims) {
                    let held = model.iter().filter(|it| it.held_until > now);
                    let held: BTreeSet<String> = held.map(|it| it.instance.clone()).collect();
                    let free =
                        model.iter_mut().filter(|it| !it.is_dead && !held.contains(&it.instance));
                    let want = free.take(claim.max).map(|it| {
                        (it.is_leased, it.held_until) = (true, until + 1_000);
                        it.id
                    });
                    assert_eq!(ids(got), want.collect::<Vec<_>>(), "{step}");
                }
            }
        }
    }
    let (statistics, dead) =
        (store.statistics().unwrap(), model.iter().filter(|it| it.is_dead).count());
    assert_eq!(
        [statistics.events, statistics.dead_events],
        [model.len() - dead, dead].map(|it| it as i64)
    );
}

fn a_claim_with_context_tells_what_is_stale(place: &Place) {
    const DESK: &str = r#"
        workflow = "Desk"
        timers.remind = { attached_to = "work", after = "1 hour", until = "$Done" }
        timers.escalate = { attached_to = "urgent", after = "1 hour", interrupting = true, until = "$Done" }
        timers.rest.after = "1 hour"
        timers.nag = { kind = "event-subprocess", at = "$Nag", until = "$Done" }
    "#;
    let mut store = open(place, &[DESK]);
    let done = |done: bool| json!({ "do": "update", "context": { "Done": done } });
    let visit = |verb: &str, activity: &str| json!({ "do": verb, "activity": activity });
    let jump = json!({ "do": "jump", "from": "work", "to": "work" });
    let start = json!({ "do": "start", "context": { "Done": false } });
    let cases = [
        ("work", vec![], false),
        ("work", vec![done(false), json!({ "do": "pause" }), visit("enter", "other")], false),
        ("work", vec![json!({ "do": "jump", "from": "work", "to": "work", "run": 99_999 })], false),
        ("work", vec![done(true)], true),
        ("work", vec![done(true), done(false)], true),
        ("work", vec![visit("leave", "work")], true),
        ("work", vec![visit("leave", "work"), visit("enter", "work")], true),
        ("work", vec![jump], true),
        ("work", vec![json!({ "do": "restart" }), visit("enter", "work")], true),
        ("work", vec![json!({ "do": "complete" })], true),
        ("work", vec![json!({ "do": "abort" }), start.clone(), visit("enter", "work")], true),
        // These end their activity by firing.
        ("urgent", vec![], false),
        ("urgent", vec![done(true)], true),
        ("rest", vec![visit("enter", "other")], false),
        ("rest", vec![json!({ "do": "complete" })], true),
        ("none", vec![], false),
        ("none", vec![done(true), done(false)], true),
    ];
    let with_context = Claim { context: true, ..Claim::default() };
    for ((activity, commands, is_stale), hour) in cases.into_iter().zip(0..) {
        let send = |store: &mut Store, commands: &[Value]| {
            for mut json in commands.iter().cloned() {
                json["instance"] = "t".into();
                store.apply([command(json)]).unwrap();
            }
        };
        let mut start = start.clone();
        start["context"]["Nag"] = json!((activity == "none").then_some(at((hour + 1) * HOUR)));
        send(&mut store, &[start, visit("enter", activity)]);
        reach(&mut store, at((hour + 1) * HOUR));
        send(&mut store, &commands);
        let claimed = store.claim(&with_context).unwrap();
        assert_eq!(claimed[0].stale, is_stale, "{activity} {commands:?}");
        assert!(claimed[1..].iter().all(|later| !later.stale), "{activity} {commands:?}");
        assert_eq!(shown(&claimed)[0]["context"], view(&mut store, "t")["context"]);
        store.ack(&ids(&claimed)).unwrap();
        send(&mut store, &[json!({ "do": "abort" })]);
    }
}

/// A claim looks only at the events that are ready, which are one for each instance at most.
fn a_claim_reads_no_blocked_event(place: &Place) {
    let mut store = open(place, &[ALARM]);
    store
        .apply([vec![alarm("a", "PT0S")], vec![Command::new("a", Action::Restart); 3_000]].concat())
        .unwrap();
    let first = claim(&mut store, 1);
    store.apply([alarm("b", "PT0S")]).unwrap();
    assert_eq!(each(&take(&mut store), "instance"), json!(["b"]));
    if !matches!(place, Place::Memory) {
        assert_eq!(place.count("duetime_events WHERE status = 'ready'"), 0);
    }
    store.ack(&ids(&first)).unwrap();
    if !matches!(place, Place::Memory) {
        assert_eq!(place.count("duetime_events WHERE status = 'ready'"), 1);
    }
    assert_eq!(take(&mut store).as_array().unwrap().len(), 3_000);
}

fn a_claim_that_is_undone_uses_no_attempt(place: &Place) {
    let (mut store, all) = three_events(place);
    store.set_max_attempts(Some(1));
    claim(&mut store, 9);
    store.run(&Round { leases: vec![(&all, &LeaseChange::Undo)], ..Round::default() }).unwrap();
    assert_eq!(each(&take(&mut store), "attempt"), json!([1, 1, 1]));
}
