//! Several stores on one database, whose every call may fail before or after it has had its effect.
//! Callers that try again must get just what one sound store gives.

#![allow(clippy::unwrap_used, reason = "a test")]

use std::collections::{BTreeMap, BTreeSet};
use std::sync::{Arc, Mutex};
use std::time::Duration;

use fastrand::Rng;
use serde_json::{Value, json};

use super::backend::*;
use super::delivery::{Claim, Delivery, Release};
use super::deployment::Deployment;
use super::driver::Store;
use super::entry::Entry;
use super::error::{Error, Result};
use super::listing::Filter;
use super::round::Round;
use crate::Engine;
use crate::base::time::{Instant, MINUTE};
use crate::import::Loader;
use crate::runtime::Command;

const TIMERS: &str = r#"
workflow = "W"
timers.remind = { attached_to = "a", after = "PT2M", repeat = { every = "PT3M" }, until = "$Done" }
timers.escalate = { attached_to = "a", after = "PT9M", interrupting = true }
timers.tick = { kind = "start", cycle = "R/PT7M" }
"#;

const LEASE: Duration = Duration::from_secs(150);

struct Failing {
    database: Arc<Mutex<dyn Backend>>,
    rng: Rng,
}

impl Failing {
    fn call<T>(
        &mut self,
        is_commit: bool,
        call: impl FnOnce(&mut dyn Backend) -> Result<T>,
    ) -> Result<T> {
        let errors = [
            Error::Full,
            Error::Interrupted("lost".into()),
            Error::Database("odd".into()),
            Error::Unavailable("gone".into()),
        ];
        let (fails, kind) =
            (self.rng.u8(..if is_commit { 8 } else { 40 }) == 0, self.rng.usize(..errors.len()));
        if fails && self.rng.bool() {
            return Err(errors[kind].clone());
        }
        let outcome = call(&mut *self.database.lock().unwrap());
        // Only this kind may follow a commit that went through.
        if fails { Err(errors[if is_commit { 3 } else { kind }].clone()) } else { outcome }
    }
}

macro_rules! may_fail {
    ($($name:ident($($argument:ident: $type:ty),*) -> $output:ty;)*) => {$(
        fn $name(&mut self, $($argument: $type),*) -> Result<$output> {
            self.call(stringify!($name) == "commit", |backend| backend.$name($($argument),*))
        }
    )*};
}

impl Backend for Failing {
    may_fail! {
        begin(exclusive: bool, known: i64) -> Vec<VersionRow>;
        commit(change: &Totals, news: bool) -> ();
        versions() -> Vec<VersionRow>;
        bundles() -> Vec<BundleRow>;
        bundle(id: i64) -> String;
        save_bundle(row: &BundleRow, body: &str) -> ();
        instances(select: Select<'_>) -> Vec<InstanceRow>;
        by_due(halted: bool, from: (Instant, i64), most: usize) -> Vec<InstanceRow>;
        scan(cursor: &mut String, most: usize) -> Vec<Scanned>;
        next_deadline(now: Instant) -> Option<Instant>;
        draw(counter: Counter, count: usize) -> Vec<i64>;
        skip_to(last: i64) -> ();
        receipts(ids: &[&str]) -> Vec<ReceiptRow>;
        receipts_after(id: &str, most: usize) -> Vec<ReceiptRow>;
        forget_receipts(before: Instant, most: usize) -> usize;
        save(changes: &Changes) -> ();
        lock_events() -> ();
        events(select: SelectEvents<'_>) -> Vec<EventRow>;
        insert_events(rows: &[EventRow]) -> ();
        update_events(rows: &[EventRow]) -> ();
        delete_events(ids: &[[i64; 2]]) -> Vec<EventRow>;
        totals() -> Totals;
    }

    fn rollback(&mut self) {
        self.database.lock().unwrap().rollback();
    }

    fn is_shared(&self) -> bool {
        true
    }
}

struct Cluster {
    database: Arc<Mutex<dyn Backend>>,
    stores: Vec<Store>,
    rng: Rng,
    now: Instant,
    /// The latest delivery of each event that a worker has seen.
    seen: BTreeMap<i64, Delivery>,
    held: BTreeSet<i64>,
}

impl Cluster {
    /// Tries any store until one answers. Now and then one has crashed and starts anew.
    fn insist<T>(&mut self, mut call: impl FnMut(&mut Store) -> Result<T>) -> T {
        let attempt = |_| {
            if self.stores.len() < 3 || self.rng.u8(..30) == 0 {
                let backend = Failing { database: self.database.clone(), rng: self.rng.fork() };
                self.stores
                    .insert(0, Store::over(Box::new(backend), String::new(), Engine::default()));
                self.stores.truncate(3);
            }
            let store = self.rng.choice(&mut self.stores).unwrap();
            store.set_time(self.now);
            call(store).ok()
        };
        (0..1_000).find_map(attempt).unwrap()
    }

    /// Claims some events, and acknowledges, releases or forgets them.
    fn work(&mut self, is_diligent: bool) {
        let claim = Claim { max: self.rng.usize(1..6), lease: LEASE, ..Claim::default() };
        let events = self.insist(|store| store.claim(&claim));
        let live =
            self.held.iter().map(|id| &self.seen[id]).filter(|it| it.leased_until > Some(self.now));
        for (held, new) in live.flat_map(|held| events.iter().map(move |new| (held, new))) {
            let is_same_line =
                new.event.instance.is_some() && new.event.instance == held.event.instance;
            assert!(new.id != held.id && !is_same_line, "{new} while {held} is leased");
        }
        for new in &events {
            let line = self.held.iter().map(|id| &self.seen[id]).filter(|it| {
                it.event.instance.is_some() && it.event.instance == new.event.instance
            });
            assert!(
                line.filter(|it| it.id < new.id).all(|it| events.iter().any(|new| new.id == it.id)),
                "{new} overtakes"
            );
            let before = self.seen.insert(new.id, new.clone());
            assert!(before.is_none_or(|it| self.held.contains(&it.id)
                && it.event == new.event
                && it.attempt < new.attempt));
        }
        let ids: Vec<i64> = events.iter().map(|event| event.id).collect();
        match self.rng.u8(..4) {
            0 if !is_diligent => self.held.extend(ids),
            1 if !is_diligent => {
                self.insist(|store| store.release(&ids, &Release::default()));
                ids.iter().for_each(|id| self.seen.get_mut(id).unwrap().leased_until = None);
                self.held.extend(ids);
            }
            _ => {
                self.insist(|store| store.ack(&ids));
                self.held.retain(|id| !ids.contains(id));
            }
        }
    }
}

fn entry(rng: &mut Rng) -> Entry {
    if rng.u8(..25) == 0 {
        let added =
            format!("timers.t{} = {{ kind = 'event-subprocess', after = 'PT5M' }}", rng.u8(..3));
        return Deployment::new(
            Loader::new(&Engine::default()).text(&(TIMERS.to_owned() + &added)),
        )
        .unwrap()
        .into();
    }
    let mut command = match rng.u8(..10) {
        0 | 1 => json!({ "do": "start", "context": { "Done": false } }),
        2..=4 => json!({ "do": "enter", "activity": "a" }),
        5 => json!({ "do": "leave", "activity": "a" }),
        6 => json!({ "do": "update", "context": { "Done": rng.bool() } }),
        _ => json!({ "do": rng.choice(["pause", "resume", "resume", "restart", "complete"]) }),
    };
    command["instance"] = rng.u8(..5).to_string().into();
    command.to_string().parse::<Command>().unwrap().into()
}

/// JSON without the runs, whose numbers depend on what was rolled back.
fn plain(value: &impl serde::Serialize) -> String {
    fn strip(value: &mut Value) {
        value.as_array_mut().into_iter().flatten().for_each(strip);
        value.as_object_mut().map(|object| object.remove("run"));
    }
    let mut value = json!(value);
    strip(&mut value);
    value.to_string()
}

fn simulate(seed: u64, database: Arc<Mutex<dyn Backend>>) {
    let (mut rng, mut sound) = (Rng::with_seed(seed), Store::memory(Engine::default()));
    let (stores, seen, held) = Default::default();
    let mut cluster =
        Cluster { database, stores, rng: rng.fork(), now: Instant(1_800_000_000_000), seen, held };
    let mut entries = vec![
        Entry::from(Deployment::new(Loader::new(sound.engine()).text(TIMERS)).unwrap())
            .with_id("first"),
    ];
    let catch_up = |store: &mut Store| {
        while store.fire_due()? == Some(Duration::ZERO) {}
        Ok(())
    };
    for step in 0..60 {
        sound.set_time(cluster.now);
        let round =
            Round { upkeep: rng.bool(), entries: entries.iter().collect(), ..Round::default() };
        let answers = cluster.insist(|store| store.run(&round)).entries;
        assert_eq!(
            plain(&answers),
            plain(&sound.run(&round).unwrap().entries),
            "seed {seed}, step {step}"
        );
        cluster.insist(catch_up);
        catch_up(&mut sound).unwrap();
        (0..rng.u8(..3)).for_each(|_| cluster.work(false));
        cluster.now.0 += rng.i64(0..3 * MINUTE);
        entries = (0..rng.u8(..4))
            .map(|number| entry(&mut rng).with_id(format!("{step}.{number}")))
            .collect();
    }

    // A view tells the time that is left.
    sound.set_time(cluster.now);
    let all = Filter { limit: 500, ..Filter::default() };
    let instances = cluster.insist(|store| store.instances(&all)).items;
    assert_eq!(plain(&instances), plain(&sound.instances(&all).unwrap().items), "seed {seed}");
    while cluster.insist(Store::statistics).events > 0 {
        cluster.now.0 += MINUTE;
        cluster.work(true);
    }
    let sorted = |events: &mut dyn Iterator<Item = &Delivery>| {
        let mut events: Vec<_> =
            events.map(|it| (it.event.instance.clone(), plain(&it.event))).collect();
        events.sort();
        events
    };
    assert_eq!(
        sorted(&mut cluster.seen.values()),
        sorted(&mut sound.events(&all).unwrap().items.iter()),
        "seed {seed}"
    );
    assert_eq!(cluster.insist(Store::statistics).instances, sound.statistics().unwrap().instances);
}

#[test]
fn failures_around_every_call_change_nothing() {
    let seeds = std::env::var("DUETIME_TEST_SEEDS").map_or(10, |count| count.parse().unwrap());
    for seed in 0..seeds {
        let folder = tempfile::tempdir().unwrap();
        let database = super::sqlite::Sqlite::open(&folder.path().join("duetime.db")).unwrap();
        simulate(seed, Arc::new(Mutex::new(database)));
    }
}
