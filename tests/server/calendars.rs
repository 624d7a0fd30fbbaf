//! What a server says of its calendars.

use serde_json::{Value, json};

use crate::process::Server;

#[test]
fn the_first_due_time_past_the_listed_holidays_is_logged() {
    let source = "workflow = 'W'
        timers.t = { kind = 'event-subprocess', after = 'P${Years}Y', calendar = 'c' }
        calendars.c = { hours.mon-fri = '09:00-17:00', holidays = ['2080-12-25'] }";
    let server = Server::with(&[source], &[]);
    for (instance, years) in [("soon", 1), ("late", 60), ("later", 61)] {
        server.send(json!({ "do": "start", "instance": instance, "context": { "Years": years } }));
    }
    let log: Vec<Value> = server.stop().lines().map(|line| line.parse().unwrap()).collect();
    let warnings: Vec<_> = log.iter().filter(|line| line["last_listed_year"] == 2080).collect();
    assert_eq!(warnings.len(), 1, "{log:?}");
    assert_eq!(warnings[0]["timer"], "t");
    assert!(warnings[0]["due"].as_str().unwrap() > "2081");
}
