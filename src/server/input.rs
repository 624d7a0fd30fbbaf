//! Reads bodies and query strings, with a plain message for each way of getting one wrong.

use std::collections::BTreeMap;
use std::future::poll_fn;
use std::pin::Pin;
use std::time::Duration;

use axum::body::{Body, Bytes, HttpBody};
use axum::http::StatusCode;
use serde::Deserialize;
use serde_json::value::RawValue;
use tokio::time::timeout;

use super::problem::{Answer, Problem};
use crate::base::diagnostic::quoted;
use crate::import::Loader;
use crate::runtime::{Order, Request, hint};
use crate::store::{Claim, Deployment, Entry, Filter};
use crate::timer::schedule::Schedule;
use crate::{Engine, Limits};

/// How long a body may take to arrive.
const BODY_TIME: Duration = Duration::from_secs(30);

/// Items on one page of a list at most.
const MOST_LISTED: usize = 1_000;

pub(super) async fn text(mut body: Body, limits: &Limits) -> Answer<String> {
    let mut bytes = Vec::new();
    let fits = timeout(BODY_TIME, async {
        while body.size_hint().lower().saturating_add(bytes.len() as u64)
            <= limits.body_bytes as u64
        {
            match chunk(&mut body).await? {
                Some(chunk) => bytes.extend_from_slice(&chunk),
                None => return Ok::<_, Problem>(true),
            }
        }
        Ok(false)
    });
    let late = |_| Problem::new(StatusCode::REQUEST_TIMEOUT, "the body took too long to arrive");
    if !fits.await.map_err(late)?? {
        // Hanging up on a client that is still sending would keep the answer from it.
        let discard = async move { while let Ok(Some(_)) = chunk(&mut body).await {} };
        tokio::spawn(timeout(BODY_TIME / 10, discard));
        let most = limits.body_bytes;
        return Err(Problem::too_large(format!(
            "the body is larger than the limit of {most} bytes"
        )));
    }
    crate::base::text::decode(&bytes).map_err(|_| Problem::bad("the body is not valid UTF-8"))
}

async fn chunk(body: &mut Body) -> Answer<Option<Bytes>> {
    let frame = poll_fn(|context| Pin::new(&mut *body).poll_frame(context)).await.transpose();
    let frame = frame.map_err(|_| Problem::bad("the body broke off"))?;
    Ok(frame.map(|frame| frame.into_data().unwrap_or_default()))
}

/// One command or an array of them. If one is malformed, so is the request.
pub(super) fn entries(body: &str, engine: &Engine) -> Answer<Vec<Entry>> {
    if !body.trim_start().starts_with('[') {
        return Ok(vec![entry(body, engine)?]);
    }
    let items: Vec<&RawValue> = serde_json::from_str(body).map_err(not_json)?;
    check_count(items.len(), "commands", engine.limits())?;
    let read = |(index, item): (usize, &&RawValue)| {
        entry(item.get(), engine).map_err(|problem| problem.in_command(index))
    };
    items.iter().enumerate().map(read).collect()
}

fn entry(json: &str, engine: &Engine) -> Answer<Entry> {
    let request = Request::parse(json, engine.limits());
    let Request { id, at, order } = request.map_err(|cause| Problem::bad(cause.to_string()))?;
    let for_scenarios = |what: &str| {
        Err(Problem::bad(format!("{what} is for scenarios; a server follows its own clock")))
    };
    let entry = match order {
        Order::Advance => return for_scenarios("`advance`"),
        _ if at.is_some() => return for_scenarios("`at`"),
        Order::Command(command) => Entry::from(command),
        Order::DeployFile(_) => {
            return Err(Problem::bad("a server reads no `file`; send the file's text as `source`"));
        }
        Order::DeploySource(source) => {
            // Given no files, the loader reads none.
            let load = || Loader::new(engine).text(source.trim_start_matches('\u{FEFF}'));
            let mut deployment = Deployment::new(tokio::task::block_in_place(load))?;
            tokio::task::block_in_place(|| deployment.reload(engine))?;
            deployment.into()
        }
    };
    Ok(match id {
        Some(id) => entry.with_id(id),
        None => entry,
    })
}

/// A claim, and how long it may wait.
pub(super) fn claim(body: &str, limits: &Limits) -> Answer<(Claim, Duration)> {
    let keys = Keys::read(body, &["max", "wait", "lease", "workflows"])?;
    let usual = Claim::default();
    let claim = Claim {
        max: keys.get("max", "a whole number")?.unwrap_or(usual.max.min(limits.batch_items)),
        lease: keys.duration("lease")?.unwrap_or(usual.lease),
        workflows: keys.get("workflows", "an array of names")?,
        context: false,
    };
    let wait = keys.duration("wait")?.unwrap_or_default();
    check_range("max", claim.max, limits.batch_items)?;
    check_count(claim.workflows.as_ref().map_or(0, Vec::len), "workflows", limits)?;
    if claim.lease.is_zero() {
        return Err(Problem::bad("`lease` must be longer than zero"));
    }
    if wait > Duration::from_secs(limits.wait_seconds) {
        let most = limits.wait_seconds;
        return Err(Problem::bad(format!("`wait` is longer than the limit of {most} seconds")));
    }
    Ok((claim, wait))
}

/// The ids to acknowledge. One may have been passed along as a string.
pub(super) fn ids(body: &str, limits: &Limits) -> Answer<Vec<i64>> {
    let ids: Option<Vec<&RawValue>> = Keys::read(body, &["ids"])?.get("ids", "an array")?;
    let ids = ids.ok_or_else(|| Problem::bad("the body needs the key `ids`"))?;
    check_count(ids.len(), "ids", limits)?;
    let read = |id: &RawValue| {
        let number = id.get().trim_matches('"').parse();
        number.map_err(|_| Problem::bad(format!("{} is not an event's id", quoted(id.get()))))
    };
    ids.into_iter().map(read).collect()
}

/// The query of a list that takes these parameters, besides those of paging.
pub(super) fn filter(query: Vec<(String, String)>, own: &[&str]) -> Answer<Filter> {
    let known = own.iter().copied().chain(["after", "limit"]);
    let mut filter = Filter::default();
    for (name, value) in query {
        if !known.clone().any(|known| known == name) {
            let (name, hint) = (quoted(&name), hint(&name, known));
            return Err(Problem::bad(format!("this list takes no parameter {name}; {hint}")));
        }
        match name.as_str() {
            _ if value.is_empty() => {}
            "workflow" => filter.workflow = Some(value),
            "state" => filter.state = Some(value.parse().map_err(Problem::bad)?),
            "due_before" => {
                let time = value.parse().map_err(|cause| format!("`due_before`: {cause}"));
                filter.due_before = Some(time.map_err(Problem::bad)?);
            }
            "after" => filter.after = Some(value),
            _ => filter.limit = value.parse().unwrap_or(0),
        }
    }
    check_range("limit", filter.limit, MOST_LISTED)?;
    Ok(filter)
}

fn check_range(name: &str, value: usize, most: usize) -> Answer<()> {
    let problem = || Problem::bad(format!("`{name}` must be a whole number from 1 to {most}"));
    (1..=most).contains(&value).then_some(()).ok_or_else(problem)
}

fn check_count(count: usize, what: &str, limits: &Limits) -> Answer<()> {
    let most = limits.batch_items;
    let problem =
        || Problem::too_large(format!("{count} {what} are more than the limit of {most}"));
    (count <= most).then_some(()).ok_or_else(problem)
}

fn not_json(cause: serde_json::Error) -> Problem {
    Problem::bad(format!("the body is not valid JSON: {cause}"))
}

/// The members of a body that is an object. An empty body has none, and `null` counts as left out.
struct Keys<'a>(BTreeMap<String, &'a RawValue>);

impl<'a> Keys<'a> {
    fn read(body: &'a str, known: &[&str]) -> Answer<Self> {
        let members: BTreeMap<String, &RawValue> = match body.trim_start().chars().next() {
            None => BTreeMap::new(),
            Some('{') => serde_json::from_str(body).map_err(not_json)?,
            Some(_) => return Err(Problem::bad("the body must be a JSON object")),
        };
        if let Some(key) = members.keys().find(|key| !known.contains(&key.as_str())) {
            let (key, hint) = (quoted(key), hint(key, known.iter().copied()));
            return Err(Problem::bad(format!("this call takes no key {key}; {hint}")));
        }
        Ok(Self(members))
    }

    fn get<T: Deserialize<'a>>(&self, key: &str, wanted: &str) -> Answer<Option<T>> {
        let json = self.0.get(key).map_or("null", |&raw| raw.get());
        serde_json::from_str(json)
            .map_err(|_| Problem::bad(format!("`{key}` must be {wanted}, not {}", quoted(json))))
    }

    fn duration(&self, key: &str) -> Answer<Option<Duration>> {
        const WANTED: &str = r#"a duration such as `"PT30S"`"#;
        let read = |text: String| match text.parse() {
            Ok(Schedule::Duration(period)) => {
                Ok(Duration::from_millis(period.typical_millis().unsigned_abs()))
            }
            _ => Err(Problem::bad(format!("`{key}` must be {WANTED}, not {}", quoted(&text)))),
        };
        self.get(key, WANTED)?.map(read).transpose()
    }
}
