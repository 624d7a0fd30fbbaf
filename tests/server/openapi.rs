//! Holds the OpenAPI document to what the server takes and gives.

use std::collections::BTreeSet;

use serde_json::{Value, json};

use crate::process::{Server, serve};

struct Judge {
    server: Server,
    document: Value,
    called: BTreeSet<String>,
}

fn resolve<'a>(document: &'a Value, node: &'a Value) -> Option<&'a Value> {
    let path = node["$ref"].as_str()?;
    Some(document.pointer(&path[1..]).unwrap_or_else(|| panic!("{path} leads nowhere")))
}

fn list(value: &Value) -> &[Value] {
    match value {
        Value::Null => &[],
        Value::Array(items) => items,
        one => std::slice::from_ref(one),
    }
}

/// The keys of a value that a schema describes, if the value fits it.
fn described(document: &Value, schema: &Value, value: &Value) -> Option<BTreeSet<String>> {
    let kind = match value {
        Value::Null => "null",
        Value::Bool(_) => "boolean",
        Value::Number(_) => "integer",
        Value::String(_) => "string",
        Value::Array(_) => "array",
        Value::Object(_) => "object",
    };
    let allows = |key: &str, it: &Value| schema.get(key).is_none_or(|all| list(all).contains(it));
    let is_sound = allows("type", &kind.into())
        && allows("enum", value)
        && allows("const", value)
        && list(&schema["required"]).iter().all(|key| value.get(key.as_str().unwrap()).is_some())
        && (!value.is_array() || list(value).iter().all(|it| fits(document, &schema["items"], it)));
    let mut keys = is_sound.then(BTreeSet::new)?;
    for (key, own) in schema["properties"].as_object().into_iter().flatten() {
        let fits = value.get(key).is_none_or(|member| fits(document, own, member));
        keys.insert(fits.then(|| key.clone())?);
    }
    for part in resolve(document, schema).into_iter().chain(list(&schema["allOf"])) {
        keys.extend(described(document, part, value)?);
    }
    for choices in ["oneOf", "anyOf"].iter().filter_map(|key| schema.get(key)) {
        keys.extend(list(choices).iter().find_map(|it| described(document, it, value))?);
    }
    Some(keys)
}

/// As in JSON Schema, but stricter: if any key is described, all must be.
fn fits(document: &Value, schema: &Value, value: &Value) -> bool {
    described(document, schema, value).is_some_and(|keys| {
        keys.is_empty()
            || value.as_object().is_none_or(|it| it.keys().all(|key| keys.contains(key)))
    })
}

impl Judge {
    fn call(&mut self, want: u16, call: &str, body: Value) -> Value {
        let (status, answer) = self.server.call(call, &body.to_string());
        assert_eq!(status, want, "{call} {body}: {answer}");
        let (method, target) = call.split_once(' ').unwrap();
        let (path, query) = target.split_once('?').unwrap_or((target, ""));
        let path = if path.starts_with("/instances/") { "/instances/{id}" } else { path };
        let document = &self.document;
        let operation = &document["paths"][path][method.to_lowercase()];
        for name in query.split('&').filter_map(|pair| Some(pair.split_once('=')?.0)) {
            assert!(list(&operation["parameters"]).iter().any(|it| it["name"] == name), "{name}");
        }
        let is_described = |holder: &Value, value: &Value| {
            let kind = if value.is_string() { "text/plain" } else { "application/json" };
            let schema = &resolve(document, holder).unwrap_or(holder)["content"][kind]["schema"];
            schema.is_object() && fits(document, schema, value)
        };
        let response = &operation["responses"][status.to_string()];
        assert!(is_described(response, &answer), "{call}: {answer} is not described");
        if method == "POST" && status != 413 {
            let is_valid = status == 200 || answer.get("diagnostics").is_some();
            assert_eq!(is_described(&operation["requestBody"], &body), is_valid, "{call} {body}");
        }
        self.called.insert(format!("{method} {path}"));
        answer
    }
}

const TIMERS: &str = r#"
workflow = "W"
timers.remind = { attached_to = "review", after = "1 hour", repeat = { every = "1 hour" } }
timers.escalate = { attached_to = "review", after = "1 day", interrupting = true }
timers.clock = { attached_to = "review", after = "1 day", pause_while = "$Waiting" }
"#;

#[test]
fn the_document_describes_all_that_happens() {
    let server = Server::start(serve(":memory:").env("DUETIME_TOKEN", "s3cret"));
    let document = server.get("/openapi.json");
    let mut judge = Judge { server, document, called: BTreeSet::new() };
    judge.call(200, "POST /commands", json!({ "do": "deploy", "source": TIMERS, "id": "deploy" }));

    let mut count = 0;
    let mut send = |judge: &mut Judge, instance: &str, mut command: Value| {
        count += 1;
        command["id"] = count.into();
        command["workflow"] = "W".into();
        command["instance"] = instance.into();
        judge.call(200, "POST /commands", json!([command]));
    };
    let (context, zone) = (json!({ "Waiting": true }), "Asia/Tokyo");
    for instance in ["a", "b"] {
        send(&mut judge, instance, json!({ "do": "start", "context": context, "zone": zone }));
        let run = judge.server.get(&format!("/instances/{instance}"))["run"].take();
        let fire =
            |timer| json!({ "do": "reschedule", "timer": timer, "token": 1, "due": "2020-01-01" });
        for mut command in [
            json!({ "do": "start" }),
            json!({ "do": "update", "context": context, "zone": zone }),
            json!({ "do": "enter", "activity": "review", "token": 1, "context": {} }),
            fire("remind"),
            fire("remind"),
            json!({ "do": "finish", "timer": "remind", "token": 1, "occurrence": 2 }),
            fire("escalate"),
            json!({ "do": "leave", "activity": "review", "token": 1 }),
            json!({ "do": "enter", "activity": "draft", "token": "x" }),
            json!({ "do": "jump", "from": "draft", "to": "review", "token": "x", "context": {} }),
            json!({ "do": "pause" }),
            json!({ "do": "fail", "reason": "by hand" }),
        ] {
            command["run"] = run.clone();
            send(&mut judge, instance, command);
        }
    }
    let claim =
        json!({ "max": 1, "wait": "PT1S", "lease": "PT1M", "workflows": ["W"], "context": true });
    let claimed = judge.call(200, "POST /events/claim", claim);
    let ids = [&claimed["events"][0]["id"]];
    judge.call(200, "POST /events/extend", json!({ "ids": ids, "lease": "PT1H" }));
    judge.call(200, "POST /events/release", json!({ "ids": ids, "error": "no", "dead": true }));
    judge.call(200, "GET /events?dead=true", Value::Null);
    judge.call(200, "POST /events/ack", json!({ "ids": ids }));
    judge.call(400, "POST /events/ack", json!({ "id": 1 }));
    judge.call(400, "POST /commands", json!({ "do": "leave", "instance": "a" }));
    for path in [
        "/instances/a",
        "/instances?state=failed&workflow=W&limit=1&after=0",
        "/timers?state=failed&workflow=W&due_before=2999-01-01&limit=1",
        "/events?workflow=W&limit=1&after=0",
        "/health",
        "/workflows",
        "/metrics",
        "/openapi.json",
    ] {
        judge.call(200, &format!("GET {path}"), Value::Null);
    }
    let slip = TIMERS.replace("interrupting", "interupting");
    judge.call(400, "POST /commands", json!([{ "do": "deploy", "source": slip }]));
    judge.call(404, "GET /instances/c", Value::Null);
    judge.call(413, "POST /events/ack", json!({ "ids": vec![1; 10_001] }));
    judge.server.client.token = None;
    judge.call(401, "GET /timers", Value::Null);

    let paths = judge.document["paths"].as_object().unwrap();
    let described = paths.iter().flat_map(|(path, methods)| {
        methods.as_object().unwrap().keys().map(move |it| format!("{} {path}", it.to_uppercase()))
    });
    assert_eq!(described.collect::<BTreeSet<_>>(), judge.called);
}
