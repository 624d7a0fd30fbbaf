//! The calls of the API. `openapi.json` describes them, and a test holds it to these.

use std::fmt::{Display, Write};
use std::sync::Arc;

use axum::body::Body;
use axum::extract::rejection::PathRejection;
use axum::extract::{Path, Query, Request, State};
use axum::http::{Method, StatusCode, Uri, header};
use axum::response::{IntoResponse, Response};
use axum::routing::{get, post};
use axum::{Json, Router, middleware};
use serde::Serialize;
use serde_json::json;

use super::metrics::Metrics;
use super::problem::{Answer, Problem};
use super::service::Service;
use super::worker::Job;
use super::{Access, input};
use crate::base::diagnostic::quoted;
use crate::store::{Error, Filter, Page, Record, Store};

type Shared = State<Arc<Service>>;
type Parameters = Query<Vec<(String, String)>>;

const JSON: [(header::HeaderName, &str); 1] = [(header::CONTENT_TYPE, "application/json")];

pub(super) fn router(service: Arc<Service>, access: Access) -> Router {
    Router::new()
        .route("/commands", post(commands))
        .route("/events/claim", post(claim))
        .route("/events/ack", post(ack))
        .route("/instances/{id}", get(instance))
        .route("/instances", get(instances))
        .route("/timers", get(timers))
        .route("/events", get(events))
        .route("/health", get(health))
        .route("/metrics", get(metrics))
        .route("/openapi.json", get(async || (JSON, include_str!("openapi.json"))))
        .fallback(async |method, uri| no_such_call(StatusCode::NOT_FOUND, &method, &uri))
        .method_not_allowed_fallback(async |method, uri| {
            no_such_call(StatusCode::METHOD_NOT_ALLOWED, &method, &uri)
        })
        .layer(middleware::map_request_with_state(Arc::new(access), guard))
        .with_state(service)
}

async fn guard(State(access): State<Arc<Access>>, request: Request) -> Answer<Request> {
    access.check(&request).map(|()| request)
}

fn no_such_call(status: StatusCode, method: &Method, uri: &Uri) -> Problem {
    let call = quoted(&format!("{method} {}", uri.path()));
    Problem::new(status, format!("there is no call {call}; `/openapi.json` lists them"))
}

#[derive(Serialize)]
struct Answered<'a> {
    #[serde(skip_serializing_if = "Option::is_none")]
    command: Option<usize>,
    #[serde(flatten)]
    event: &'a Record,
}

async fn commands(State(service): Shared, body: Body) -> Answer {
    let body = input::text(body, service.engine.limits()).await?;
    let entries = input::entries(&body, &service.engine)?;
    let answers = service.run(body.len(), |reply| Job::Apply(entries, reply)).await?;
    let events = answers.iter().enumerate().flat_map(|(index, events)| {
        events.iter().map(move |event| {
            to_json(&Answered { command: event.is_rejection().then_some(index), event })
        })
    });
    Ok(list("events", events, None))
}

async fn claim(State(service): Shared, body: Body) -> Answer {
    let body = input::text(body, service.engine.limits()).await?;
    let (claim, wait) = input::claim(&body, service.engine.limits())?;
    Ok(list("events", service.claim(body.len(), claim, wait).await?, None))
}

async fn ack(State(service): Shared, body: Body) -> Answer {
    let body = input::text(body, service.engine.limits()).await?;
    let ids = input::ids(&body, service.engine.limits())?;
    let count = service.run(body.len(), |reply| Job::Ack(ids, reply)).await?;
    Ok(Json(json!({ "acknowledged": count })).into_response())
}

async fn instance(State(service): Shared, id: Result<Path<String>, PathRejection>) -> Answer {
    let Path(id) = id.map_err(|_| Problem::bad("the instance's id is not valid UTF-8"))?;
    let missing = format!("there is no instance {}; it ended or never started", quoted(&id));
    let found = service.run(0, |reply| Job::Show(id, reply)).await?;
    Ok(Json(found.ok_or_else(|| Problem::new(StatusCode::NOT_FOUND, missing))?).into_response())
}

async fn instances(State(service): Shared, Query(query): Parameters) -> Answer {
    let filter = input::filter(query, &["state", "workflow"])?;
    let page = fill(&service, filter, Store::instances).await?;
    Ok(list("instances", page.items.iter().map(to_json), page.next))
}

async fn timers(State(service): Shared, Query(query): Parameters) -> Answer {
    let filter = input::filter(query, &["state", "workflow", "due_before"])?;
    let mut page = fill(&service, filter, Store::timers).await?;
    page.items.sort_by_key(|timer| timer.due);
    Ok(list("timers", page.items.iter().map(to_json), page.next))
}

async fn events(State(service): Shared, Query(query): Parameters) -> Answer {
    let page = fill(&service, input::filter(query, &["workflow"])?, Store::events).await?;
    Ok(list("events", page.items, page.next))
}

async fn health(State(service): Shared) -> Answer {
    if !service.is_healthy() {
        // Anyone may ask, so the cause is left to the log.
        let message = "the store does not work; the log says why";
        return Err(Problem::new(StatusCode::SERVICE_UNAVAILABLE, message));
    }
    Ok(Json(json!({ "status": "ok" })).into_response())
}

async fn metrics(State(service): Shared) -> Answer {
    let metrics = service.look(|store, meter| Ok(Metrics(store.statistics()?, meter.clone())));
    let kind = [(header::CONTENT_TYPE, "text/plain; version=0.0.4; charset=utf-8")];
    Ok((kind, metrics.await?.to_string()).into_response())
}

/// Fills a page slice by slice, so that timers go on firing during a long search.
async fn fill<T: Send + 'static>(
    service: &Service,
    filter: Filter,
    slice: fn(&mut Store, &Filter) -> Result<Page<T>, Error>,
) -> Answer<Page<T>> {
    let mut page = Page { items: Vec::new(), next: filter.after.clone() };
    loop {
        let rest =
            Filter { after: page.next, limit: filter.limit - page.items.len(), ..filter.clone() };
        let Page { items, next } = service.look(move |store, _| slice(store, &rest)).await?;
        page.items.extend(items);
        page.next = next;
        if page.next.is_none() || page.items.len() >= filter.limit {
            return Ok(page);
        }
    }
}

/// Joins items that display as JSON, since stored events are JSON already.
fn list(key: &str, items: impl IntoIterator<Item: Display>, next: Option<String>) -> Response {
    let mut body = format!(r#"{{"{key}":["#);
    for (index, item) in items.into_iter().enumerate() {
        // A string takes whatever is written to it.
        _ = write!(body, "{}{item}", if index == 0 { "" } else { "," });
    }
    body.push(']');
    body.extend(next.map(|next| format!(r#","next":{}"#, to_json(&next))));
    (JSON, body + "}\n").into_response()
}

fn to_json(value: &impl Serialize) -> String {
    serde_json::to_string(value).unwrap_or_default()
}
