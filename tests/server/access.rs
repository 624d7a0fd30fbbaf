//! Who gets an answer.

use duetime::server::Access;

use crate::process::{Server, serve};

#[test]
fn only_a_token_opens_an_address_beyond_loopback() {
    let allows = |address: &str, token| Access::new(&[address.parse().unwrap()], token).is_ok();
    assert!(allows("127.0.0.2:1", None) && allows("[::1]:1", None));
    assert!(
        !allows("0.0.0.0:1", None) && !allows("[::]:1", None) && !allows("0.0.0.0:1", Some(" "))
    );
    assert!(allows("0.0.0.0:1", Some("secret")));
}

#[test]
fn with_a_token_every_call_but_health_needs_it() {
    let mut server = Server::start(serve(":memory:").env("DUETIME_TOKEN", "s3cret"));
    assert_eq!(server.try_call("GET /timers", &[("host", "timers.example")], "").unwrap().0, 200);
    for token in [None, Some("s3cre"), Some("s3cret2"), Some("S3CRET"), Some("")] {
        server.client.token = token.map(str::to_owned);
        for call in ["POST /commands", "GET /metrics", "GET /openapi.json", "GET /nothing"] {
            assert_eq!(server.call(call, "[]").0, 401, "{call} with {token:?}");
        }
        server.get("/health");
    }
    assert!(!server.stop().contains("s3cre"));
}

#[test]
fn without_a_token_a_web_page_is_refused() {
    let server = Server::with(&[], &[]);
    let cases = [
        (200, "host", "localhost:7420"),
        (200, "host", "[::1]:7420"),
        (200, "origin", &server.url),
        (200, "content-type", "application/x-www-form-urlencoded"),
        (200, "sec-fetch-site", "none"),
        (403, "host", "rebound.example:7420"),
        (403, "host", "localhost.example"),
        (403, "host", "127.0.0.1.example"),
        (403, "origin", "https://page.example"),
        (403, "origin", "http://localhost:3000"),
        (403, "origin", "null"),
        (403, "sec-fetch-site", "cross-site"),
        (403, "content-type", "text/plain;charset=UTF-8"),
    ];
    for (want, name, value) in cases {
        let (status, _) = server.try_call("POST /commands", &[(name, value)], "[]").unwrap();
        assert_eq!(status, want, "{name}: {value}");
    }
}
