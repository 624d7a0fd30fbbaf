//! Any requests to a server on the memory store. A line is `METHOD TARGET BODY`, or after a `!`
//! the bytes of a connection, with `~` for each line break.

use std::io::{Read, Write};
use std::net::{Shutdown, SocketAddr, TcpStream};

use duetime::server::{Access, Server};
use duetime::store::Store;
use duetime::{Engine, Instant, Settings};
use serde_json::Value;

const TIMERS: &str = r#"
workflow = "W"
timers.now = { kind = "event-subprocess", at = "dateTime(2020)" }
timers.remind = { attached_to = "a", after = "${wait}", until = "$Done" }
"#;

pub fn check(bytes: &[u8]) {
    let mut settings = Settings::default();
    (settings.limits.wait_seconds, settings.limits.work, settings.limits.listed_firings) =
        (0, 1_000_000, 100);
    let mut store = Store::memory(Engine::default().with_settings(settings));
    store.set_time("2027-03-01".parse::<Instant>().unwrap());
    store.deploy(TIMERS).unwrap();
    let server = Server::bind(Access::new(&[([127, 0, 0, 1], 0).into()], None).unwrap()).unwrap();
    let (address, (stop, stopped)) =
        (server.address().unwrap(), tokio::sync::oneshot::channel::<()>());
    std::thread::scope(|scope| {
        scope.spawn(|| server.run_until(store, async { _ = stopped.await }).unwrap());
        // Also a panic drops it.
        let _stop = stop;
        bytes.split(|&byte| byte == b'\n').take(20).for_each(|line| send(address, line));
        assert_eq!(call(address, b"GET /health").0, 200);
    });
}

fn send(address: SocketAddr, line: &[u8]) {
    if let Some(raw) = line.strip_prefix(b"!") {
        let mut stream = TcpStream::connect(address).unwrap();
        _ = stream
            .write_all(&raw.split(|&byte| byte == b'~').collect::<Vec<_>>().join(&b"\r\n"[..]));
        _ = stream.shutdown(Shutdown::Write);
        _ = stream.read_to_end(&mut Vec::new());
        // What it began may still be on its way to the store.
        call(address, b"POST /commands []");
        return;
    }
    let state = || {
        ["/instances", "/events", "/workflows"]
            .map(|it| call(address, format!("GET {it}").as_bytes()))
    };
    let (before, (status, body)) = (state(), call(address, line));
    assert!([200, 400, 403, 404, 405, 413, 414, 431, 505].contains(&status), "{status} {body}");
    if status != 200 {
        assert!(body.is_empty() || body.parse::<Value>().unwrap()["error"].is_string());
        assert!(state() == before, "a refused request has changed something");
    } else if !body.starts_with("# HELP") && !body.is_empty() {
        serde_json::from_str::<&serde_json::value::RawValue>(&body).unwrap();
    }
}

/// The status and the body.
fn call(address: SocketAddr, line: &[u8]) -> (u16, String) {
    let mut parts = line.splitn(3, |&byte| byte == b' ');
    let [method, target, body] = [(); 3].map(|()| parts.next().unwrap_or_default());
    let rest = format!(" HTTP/1.1\r\nConnection: close\r\nContent-Length: {}\r\n\r\n", body.len());
    let (mut stream, mut answer) = (TcpStream::connect(address).unwrap(), String::new());
    stream.write_all(&[method, b" ", target, rest.as_bytes(), body].concat()).unwrap();
    _ = stream.read_to_string(&mut answer);
    let (head, body) = answer.split_once("\r\n\r\n").expect("there is no answer");
    (head[9..12].parse().unwrap(), body.to_owned())
}
