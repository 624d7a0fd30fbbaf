//! What only PostgreSQL has: several servers at once, a connection, and TLS.

use std::sync::{Barrier, mpsc};
use std::thread;
use std::time::Duration;

use duetime::Engine;
use duetime::runtime::{Action, Command};
use duetime::store::{Claim, Entry, Store};
use serde_json::json;

use crate::places::{Place, setting};
use crate::process::{Server, eventually, refusal, serve};
use crate::{ALARM, REVIEW, each, start_alarm};

/// Runs the same work on four stores at once, which also race to create the tables.
fn race<T: Send>(place: &Place, work: impl Fn(&mut Store, &Barrier) -> T + Sync) -> Vec<T> {
    let (url, barrier) = (place.argument(), Barrier::new(4));
    let one = || work(&mut Store::postgres(&url, Engine::default()).unwrap(), &barrier);
    thread::scope(|scope| [(); 4].map(|()| scope.spawn(one)).map(|it| it.join().unwrap()).into())
}

#[test]
#[ignore = "needs PostgreSQL"]
fn racing_servers_apply_each_command_once() {
    let place = Place::schema();
    let outcomes = race(&place, |store, barrier| {
        store.deploy(REVIEW).unwrap();
        barrier.wait();
        let (mut answers, mut wins) = (Vec::new(), 0);
        for number in 0..30 {
            let id = format!("a{number}");
            let enter = Entry::from(Command::enter(&id, "review")).with_id(&id);
            answers.push(store.apply([Command::start(&id).into(), enter]).unwrap());
            wins += usize::from(
                !store.apply([Command::leave(&id, "review")]).unwrap()[0][0].is_rejection(),
            );
        }
        (answers, wins)
    });
    assert!(outcomes.iter().all(|(answers, _)| *answers == outcomes[0].0));
    assert_eq!(outcomes.iter().map(|(_, wins)| wins).sum::<usize>(), 30);
    let statistics = place.open().statistics().unwrap();
    assert_eq!((statistics.instances[0].1, statistics.versions[0].1), (30, 4));
}

#[test]
#[ignore = "needs PostgreSQL"]
fn racing_claims_never_split_an_instance() {
    let place = Place::schema();
    let mut store = place.open();
    store.deploy(ALARM).unwrap();
    let start: Command = start_alarm("a", "PT0S").to_string().parse().unwrap();
    store.apply([vec![start], vec![Command::new("a", Action::Restart); 39]].concat()).unwrap();
    let rounds = race(&place, |store, barrier| {
        [(); 20].map(|()| {
            barrier.wait();
            let claimed = store.claim(&Claim { max: 2, ..Claim::default() }).unwrap();
            barrier.wait();
            store.ack(&claimed.iter().map(|it| it.id).collect::<Vec<_>>()).unwrap()
        })
    });
    assert!((0..20).all(|round| rounds.iter().map(|counts| counts[round]).sum::<usize>() == 2));
}

#[test]
#[ignore = "needs PostgreSQL"]
fn a_server_hears_of_the_events_and_versions_of_another() {
    let place = Place::schema();
    let servers = [(); 2].map(|()| Server::start(&mut serve(&place.argument())));
    let ((wake, woken), mut store) = (mpsc::channel(), place.open());
    store.watch(move || _ = wake.send(()));
    servers[0].deploy(ALARM);
    // The listener takes a moment to connect.
    let is_woken = (0..500).any(|number| {
        servers[1].send(start_alarm(&number.to_string(), "PT0S"));
        woken.recv_timeout(Duration::from_millis(100)).is_ok()
    });
    assert!(is_woken);
    assert_eq!(each(&servers[0].claim(), "instance")[0], json!("0"));
}

#[test]
#[ignore = "needs PostgreSQL"]
fn every_call_knows_the_version_that_another_store_has_just_deployed() {
    let place = Place::schema();
    let (mut one, mut other) = (place.open(), place.open());
    one.deploy(ALARM).unwrap();
    assert_eq!(other.workflows().unwrap().len(), 1);
    one.deploy(REVIEW).unwrap();
    let start = Command::start("a").of_workflow("Review");
    let answers = other.apply([start, Command::enter("a", "review")]).unwrap();
    assert_eq!(answers.concat().iter().filter_map(|it| it.kind.timer()).count(), 2);
    assert_eq!(one.statistics().unwrap().instances[0].1, 1);
}

#[test]
#[ignore = "needs PostgreSQL"]
fn an_instance_that_was_passed_over_while_locked_still_fires() {
    let place = Place::schema();
    let mut store = place.open();
    store.set_time("2027-03-01T09:00Z".parse().unwrap());
    store.apply([Command::schedule("a", "PT1H", Default::default())]).unwrap();
    store.set_time("2027-03-02T09:00Z".parse().unwrap());
    let mut client = place.connect();
    client.batch_execute("BEGIN; SELECT FROM duetime_instances FOR UPDATE").unwrap();
    store.fire_due().unwrap();
    assert_eq!(store.statistics().unwrap().events, 0);
    client.batch_execute("ROLLBACK").unwrap();
    eventually("it fires", || store.fire_due().is_ok() && store.statistics().unwrap().events == 1);

    // What this store writes itself is found at once, however far back it lies.
    store.set_time("2027-01-01T09:00Z".parse().unwrap());
    store.apply([Command::schedule("b", "PT1H", Default::default())]).unwrap();
    store.set_time("2027-03-02T09:00Z".parse().unwrap());
    store.fire_due().unwrap();
    assert_eq!(store.statistics().unwrap().events, 2);
}

#[test]
#[ignore = "needs PostgreSQL"]
fn a_closed_connection_is_replaced_unnoticed() {
    let place = Place::schema();
    let name = format!("closed{}", fastrand::u64(..));
    let url = format!("{}&application_name={name}", place.argument());
    let mut store = Store::postgres(&url, Engine::default()).unwrap();
    place.execute(&format!(
        "SELECT pg_terminate_backend(pid, 9000) FROM pg_stat_activity WHERE application_name = '{name}'"
    ));
    store.deploy(REVIEW).unwrap();
}

#[test]
#[ignore = "needs PostgreSQL"]
fn a_deploy_that_fails_to_be_stored_is_forgotten() {
    let place = Place::schema();
    let mut store = place.open();
    place.execute("ALTER TABLE duetime_versions ADD CHECK (workflow <> 'Review')");
    assert!(store.deploy(REVIEW).is_err());
    assert!(store.apply([Command::start("a")]).unwrap()[0][0].is_rejection());
}

#[test]
#[ignore = "needs PostgreSQL"]
fn tables_of_a_later_release_are_refused() {
    let place = Place::schema();
    drop(place.open());
    place.execute("UPDATE duetime_format SET format = 9");
    assert!(refusal(&mut serve(&place.argument())).contains("the store has format 9"));
}

#[test]
fn a_bad_url_is_refused_without_its_password() {
    // The host is a folder of our own, in which no server listens.
    let folder = tempfile::tempdir().unwrap();
    let host = folder.path().to_str().unwrap().replace('/', "%2F");
    let cases = [
        (format!("me:hunter2@{host}/db"), "the database is unavailable"),
        (format!("me:x@hunter2@{host}/db"), "is ambiguous"),
        (format!("{host}:hunter2"), "malformed port"),
        (format!("{host}/db?password=x&hunter2=y"), "unknown option"),
        (format!("me:hunter2@{host}/db?sslmode=verify"), "unsupported `sslmode`"),
        (format!("me:hunter2@{host}/db?sslrootcert=missing.crt"), "`missing.crt`: No such file"),
    ];
    for (url, want) in cases {
        let message = refusal(&mut serve(&format!("postgres://{url}")));
        assert!(message.contains(want) && !message.contains("hunter2"), "{message}");
    }
}

#[test]
#[ignore = "needs PostgreSQL"]
fn sslmode_decides_what_is_checked() {
    let folder = setting("DUETIME_TEST_POSTGRES_TLS");
    let place = Place::schema();
    let cases = [
        // The server takes this role over TLS only.
        ("localhost", "disable", "", Some("no encryption")),
        ("localhost", "prefer", "", None),
        ("localhost", "require", "", None),
        ("localhost", "require", "other.crt", Some("is not trusted")),
        ("127.0.0.1", "verify-ca", "ca.crt", None),
        ("localhost", "verify-ca", "other.crt", Some("is not trusted")),
        ("localhost", "verify-full", "ca.crt", None),
        ("127.0.0.1", "verify-full", "ca.crt", Some("not valid for name")),
        ("localhost", "verify-full", "", Some("is not trusted")),
    ];
    let plain = place.argument();
    let (_, rest) = plain.split_once("@127.0.0.1").unwrap();
    for (host, mode, roots, want) in cases {
        let roots =
            if roots.is_empty() { String::new() } else { format!("&sslrootcert={folder}/{roots}") };
        let url = format!("postgres://tls_only:hunter2@{host}{rest}&sslmode={mode}{roots}");
        let outcome = Server::try_start(&mut serve(&url)).map(Server::stop);
        let (Ok(log) | Err(log)) = &outcome;
        assert_eq!(outcome.is_ok(), want.is_none(), "{url}: {log}");
        assert!(
            log.contains(want.unwrap_or("listening")) && !log.contains("hunter2"),
            "{url}: {log}"
        );
    }
}

#[test]
#[ignore = "needs PostgreSQL"]
fn libpq_s_variables_files_and_pairs_are_followed() {
    let folder = setting("DUETIME_TEST_POSTGRES_TLS");
    let place = Place::schema();
    drop(place.open());
    let (url, home) = (place.argument(), tempfile::tempdir().unwrap());
    let (port, schema) = (url.split([':', '/']).nth(5).unwrap(), url.rsplit("%3D").next().unwrap());
    let passwords = home.path().join(".pgpass");
    std::fs::write(
        &passwords,
        format!("# Mine\r\nother:*:*:*:no\r\nlocalhost:{port}:*:tls_only:hunter2\r\n"),
    )
    .unwrap();
    std::fs::set_permissions(&passwords, std::os::unix::fs::PermissionsExt::from_mode(0o600))
        .unwrap();
    let start = |pairs: &str, roots: &str| {
        let mut command =
            serve(&format!("host=localhost options='-c search_path={schema}' {pairs}"));
        command.envs([("PGPORT", port), ("PGDATABASE", "postgres"), ("PGSSLMODE", "verify-full")]);
        command.env("HOME", home.path()).env("PGSSLROOTCERT", format!("{folder}/{roots}"));
        Server::try_start(&mut command).map(Server::stop)
    };
    start("user=tls_only", "ca.crt").unwrap();
    start(&format!("user=client sslcert={folder}/client.crt sslkey={folder}/client.key"), "ca.crt")
        .unwrap();
    assert!(start("user=tls_only", "other.crt").unwrap_err().contains("is not trusted"));
    assert!(start("user=tls_only dbname=none", "ca.crt").unwrap_err().contains("does not exist"));
}

#[test]
#[ignore = "needs PostgreSQL"]
fn only_the_first_schema_on_the_path_is_used() {
    let staging = Place::schema();
    let production = staging.neighbour();
    production.open().deploy(ALARM).unwrap();
    let both =
        format!("{},{}", staging.argument(), production.argument().rsplit("%3D").next().unwrap());
    assert_eq!(Store::open(&both, Engine::default()).unwrap().statistics().unwrap().versions, []);
}

#[test]
#[ignore = "needs PostgreSQL"]
fn a_store_opens_and_closes_in_async_code() {
    let place = Place::schema();
    let runtime = tokio::runtime::Builder::new_current_thread().build().unwrap();
    runtime.block_on(async { place.open().deploy(ALARM).unwrap() });
}
