//! Holds the OpenAPI document to the routes, and to what the server takes and gives.

use std::collections::BTreeSet;

use serde_json::{Value, json};

use crate::process::{Server, serve};

struct Judge {
    server: Server,
    document: Value,
    /// Each described property that some body has had, as its schema's address and its name.
    seen: BTreeSet<(*const Value, String)>,
    called: BTreeSet<String>,
}

fn resolve<'a>(document: &'a Value, mut node: &'a Value) -> &'a Value {
    while let Some(path) = node["$ref"].as_str() {
        node = document.pointer(&path[1..]).unwrap_or_else(|| panic!("{path} leads nowhere"));
    }
    node
}

fn list(value: &Value) -> &[Value] {
    match value {
        Value::Null => &[],
        Value::Array(items) => items,
        one => std::slice::from_ref(one),
    }
}

/// The part of JSON Schema that the document uses, but stricter: every key must be described.
fn fits(document: &Value, schema: &Value, value: &Value) -> Option<Vec<(*const Value, String)>> {
    let schema = resolve(document, schema);
    if let Some(choices) = schema["oneOf"].as_array() {
        let mut fitting = choices.iter().filter_map(|choice| fits(document, choice, value));
        return fitting.next().filter(|_| fitting.next().is_none());
    }
    let parts = list(schema.get("allOf").unwrap_or(schema)).iter().map(|it| resolve(document, it));
    let kind = match value {
        Value::Null => "null",
        Value::Bool(_) => "boolean",
        Value::Number(_) => "integer",
        Value::String(_) => "string",
        Value::Array(_) => "array",
        Value::Object(_) => "object",
    };
    let is_sound = |part: &Value| {
        list(&part["type"]).contains(&kind.into())
            && part.get("enum").is_none_or(|values| list(values).contains(value))
            && list(&part["required"]).iter().all(|key| value.get(key.as_str().unwrap()).is_some())
    };
    let mut seen = parts.clone().all(is_sound).then(Vec::new)?;
    for item in value.as_array().into_iter().flatten() {
        seen.extend(fits(document, &schema["items"], item)?);
    }
    let described: Vec<&Value> = parts.filter_map(|part| part.get("properties")).collect();
    for (key, member) in value.as_object().filter(|_| !described.is_empty()).into_iter().flatten() {
        let &properties = described.iter().find(|it| it.get(key).is_some())?;
        seen.extend(fits(document, &properties[key], member)?);
        seen.push((properties, key.clone()));
    }
    Some(seen)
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
            let parameters = list(&operation["parameters"]);
            assert!(parameters.iter().any(|it| resolve(document, it)["name"] == name), "{name}");
        }
        let mut check = |holder: &Value, value: &Value| {
            let kind = if value.is_string() { "text/plain" } else { "application/json" };
            let seen = fits(document, &resolve(document, holder)["content"][kind]["schema"], value);
            self.seen.extend(seen.unwrap_or_else(|| panic!("{call}: {value} is not described")));
        };
        check(&operation["responses"][status.to_string()], &answer);
        if status == 200 && method == "POST" {
            check(&operation["requestBody"], &body);
        }
        self.called.insert(format!("{method} {path}"));
        answer
    }

    /// Follows every reference, and lists the properties that no body has had.
    fn unseen(&self, node: &Value, path: &str) -> Vec<String> {
        resolve(&self.document, node);
        let members = node.as_object().into_iter().flatten();
        let is_unseen = |key: &str| !self.seen.contains(&(node, key.to_owned()));
        let own =
            members.clone().filter(|(key, _)| path.ends_with("/properties") && is_unseen(key));
        let own = own.map(|(key, _)| format!("{path}/{key}"));
        let inner = members.flat_map(|(key, member)| self.unseen(member, &format!("{path}/{key}")));
        let items = node.as_array().into_iter().flatten().flat_map(|item| self.unseen(item, path));
        own.chain(inner).chain(items).collect()
    }
}

const TIMERS: &str = r#"
workflow = "W"
timers.remind = { attached_to = "review", after = "1 hour", repeat = { every = "1 hour" } }
timers.escalate = { attached_to = "review", after = "1 day", interrupting = true }
timers.clock = { attached_to = "review", after = "1 day", pause_while = "$Waiting" }
"#;

#[test]
fn the_document_describes_all_that_happens_and_nothing_else() {
    let server = Server::start(serve(":memory:").env("DUETIME_TOKEN", "s3cret"));
    let document = server.get("/openapi.json");
    let mut judge = Judge { server, document, seen: BTreeSet::new(), called: BTreeSet::new() };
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
    let claim = json!({ "max": 1, "wait": "PT1S", "lease": "PT1M", "workflows": ["W"] });
    let claimed = judge.call(200, "POST /events/claim", claim);
    judge.call(200, "POST /events/ack", json!({ "ids": [claimed["events"][0]["id"]] }));
    for path in [
        "/instances/a",
        "/instances?state=failed&workflow=W&limit=1&after=0",
        "/timers?state=failed&workflow=W&due_before=2999-01-01&limit=1",
        "/events?workflow=W&limit=1&after=0",
        "/health",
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
    assert_eq!(judge.unseen(&judge.document, ""), [""; 0]);

    let paths = judge.document["paths"].as_object().unwrap();
    let described = paths.iter().flat_map(|(path, methods)| {
        methods.as_object().unwrap().keys().map(move |it| format!("{} {path}", it.to_uppercase()))
    });
    let routes =
        include_str!("../../src/server/routes.rs").split(".route(\"").skip(1).map(|route| {
            let (path, rest) = route.split_once("\", ").unwrap();
            format!("{} {path}", rest.split_once('(').unwrap().0.to_uppercase())
        });
    assert_eq!(described.collect::<BTreeSet<_>>(), judge.called);
    assert_eq!(routes.collect::<BTreeSet<_>>(), judge.called);
}
