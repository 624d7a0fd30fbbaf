//! The `schedule` command.

use duetime::runtime::Runtime;

use super::*;

contract! {
    all:
    a_schedule_fires_with_its_context_and_forgets_itself
    a_schedule_and_a_workflow_do_not_share_an_id
    only_an_overtaken_schedule_is_stale
    a_store_schedules_as_the_runtime_does;
    durable:
}

fn a_schedule_fires_with_its_context_and_forgets_itself(place: &Place) {
    let mut store = open(place, &[]);
    let zoned = json!({ "do": "schedule", "instance": "cron", "when": "0 12 1 3 *", "zone": "Europe/Amsterdam" });
    let commands = [
        schedule("once", "PT1H"),
        schedule("once", "3 hours"),
        schedule("twice", "R2/PT4H"),
        schedule("past", "2020-01-01"),
        schedule("cancelled", "PT1H"),
        Command::new("cancelled", Action::Abort),
        command(zoned),
    ];
    let answers = store.apply(commands).unwrap();
    assert_eq!(each(&json!(answers[1]), "event"), json!(["cancelled", "scheduled"]));
    assert_eq!(json!(answers[3][1])["context"], json!({ "to": "past" }));
    store.apply([Entry::advance(at(DAY))]).unwrap();
    let fired = take(&mut store);
    assert_eq!(each(&fired, "instance"), json!(["past", "cron", "once", "twice", "twice"]));
    assert_eq!(each(&fired, "at"), json!([0, 2, 3, 4, 8].map(|hours| at(hours * HOUR))));
    assert_eq!(
        each(&each(&fired, "context"), "to"),
        json!(["past", null, "once", "twice", "twice"])
    );
    assert_eq!(
        each(&json!(all(&mut store, Store::instances, Filter::default())), "instance"),
        json!(["cron"])
    );
    assert_eq!((counts(&mut store), store.workflows().unwrap()), ([1, 0, 0, 0], vec![]));
}

fn a_schedule_and_a_workflow_do_not_share_an_id(place: &Place) {
    let mut store = open(place, &[REVIEW]);
    store.apply([schedule("mail", "PT1H"), Command::start("claim")]).unwrap();
    for command in [Command::start("mail"), schedule("claim", "PT1H")] {
        assert_eq!(code(&mut store, command), Some(RejectionCode::WrongWorkflow));
    }
    let soon = Command::schedule("mail", "soon", Default::default());
    assert_eq!(code(&mut store, soon), Some(RejectionCode::BadTime));
    assert_eq!(each(&view(&mut store, "mail")["timers"], "due"), json!([at(HOUR)]));
    assert!(matches!(
        store.deploy("workflow = '(schedule)'\ntimers.t.after = 'P1D'"),
        Err(Error::Invalid(_))
    ));
}

fn only_an_overtaken_schedule_is_stale(place: &Place) {
    let mut store = open(place, &[]);
    store.apply(["aborted", "live", "replaced"].map(|id| schedule(id, "R/PT1H"))).unwrap();
    store.apply([schedule("the last", "PT1H")]).unwrap();
    reach(&mut store, at(HOUR));
    store.apply([Command::new("aborted", Action::Abort), schedule("replaced", "P1D")]).unwrap();
    let claimed = shown(&store.claim(&Claim { context: true, ..Claim::default() }).unwrap());
    assert_eq!(each(&claimed, "stale"), json!([true, null, true, null]));
    assert_eq!(each(&each(&claimed, "context"), "to"), each(&claimed, "instance"));
}

/// The law: whatever is said to a schedule, a store and the in-memory runtime answer alike.
fn a_store_schedules_as_the_runtime_does(place: &Place) {
    let (mut store, mut runtime) = (open(place, &[]), Runtime::new());
    let (mut random, mut now) = (fastrand::Rng::with_seed(17), NINE);
    for step in 0..600 {
        let id = random.choice(["a", "b"]).unwrap();
        let when = random.choice(["PT0S", "PT90M", "R2/PT1H", "0 */2 * * *", "R1/2020-01-01/P1D"]);
        let others =
            [Action::Pause, Action::Resume, Action::Resume, Action::Restart, Action::Abort];
        let command = match random.usize(..8) {
            other @ ..5 => Command::new(id, others[other].clone()),
            _ => schedule(id, when.unwrap()),
        };
        now = Instant(now.0 + random.i64(0..4) * 30 * MINUTE);
        runtime.advance(now, |_| {});
        reach(&mut store, now);
        let mut want = Vec::new();
        _ = runtime.apply(&command, now, |event| want.push(json!(event)));
        let got = events(store.apply([command]).unwrap());
        for key in ["event", "due", "occurrence", "context", "reason"] {
            assert_eq!(each(&got, key), each(&json!(want), key), "{step}");
        }
        assert_eq!(counts(&mut store).iter().sum::<i64>(), runtime.instances().count() as i64);
    }
}
