//! The calls of the API. Adding one here also describes it in `/openapi.json`.

use std::sync::Arc;
use std::time::Duration;

use axum::body::{Body, Bytes};
use axum::extract::rejection::RawPathParamsRejection;
use axum::extract::{Query, RawPathParams, State};
use axum::http::{Method, StatusCode, Uri, header};
use axum::response::{IntoResponse, Response};
use axum::routing::{get, post};
use axum::{Json, Router};
use schemars::{JsonSchema, json_schema};
use serde_json::{Value, json};

use super::body;
use super::metrics::Metrics;
use super::openapi::OpenApi;
use crate::api::store::CallErrorKind::{self, Busy, Failed, Forbidden, Unauthorized, Unavailable};
use crate::api::store::{self as calls, CallError, StoreCall, StoreHandle, Ticket};
use crate::base::diagnostic::quoted;

type SharedHandle = State<Arc<StoreHandle>>;

const JSON: [(header::HeaderName, &str); 1] = [(header::CONTENT_TYPE, "application/json")];

pub(super) fn router(handle: Arc<StoreHandle>) -> Router {
    Routes { router: Router::new(), document: OpenApi::new() }
        .post::<calls::Commands>("/commands", "sendCommands")
        .post::<calls::ClaimEvents>("/events/claim", "claimEvents")
        .post::<calls::AckEvents>("/events/ack", "acknowledgeEvents")
        .post::<calls::ReleaseEvents>("/events/release", "releaseEvents")
        .post::<calls::ExtendEvents>("/events/extend", "extendEvents")
        .get::<calls::GetInstance>("/instances/{id}", "getInstance")
        .get::<calls::ListInstances>("/instances", "listInstances")
        .get::<calls::ListTimers>("/timers", "listTimers")
        .get::<calls::ListEvents>("/events", "listEvents")
        .get::<calls::ListWorkflows>("/workflows", "listWorkflows")
        .finish()
        .fallback(async |method, uri| no_such_call(&method, &uri))
        .method_not_allowed_fallback(async |method, uri| {
            (StatusCode::METHOD_NOT_ALLOWED, no_such_call(&method, &uri))
        })
        .with_state(handle)
}

struct Routes {
    router: Router<Arc<StoreHandle>>,
    document: OpenApi,
}

impl Routes {
    fn post<C: StoreCall<Answer: JsonSchema> + JsonSchema + 'static>(
        mut self,
        path: &str,
        id: &str,
    ) -> Self {
        self.document.add::<C, C::Answer>("post", path, id);
        Self { router: self.router.route(path, post(from_body::<C>)), ..self }
    }

    fn get<C: StoreCall<Answer: JsonSchema> + JsonSchema + 'static>(
        mut self,
        path: &str,
        id: &str,
    ) -> Self {
        self.document.add::<C, C::Answer>("get", path, id);
        Self { router: self.router.route(path, get(from_target::<C>)), ..self }
    }

    /// Adds the calls that are about the server itself.
    fn finish(self) -> Router<Arc<StoreHandle>> {
        let Self { router, mut document } = self;
        let mut describe = |path, id, about, answer, errors: &[CallErrorKind]| {
            let operation =
                document.describe("get", path, id, about, answer, |it| errors.contains(&it));
            if !errors.contains(&Unauthorized) {
                operation["security"] = json!([]);
            }
        };
        let ok = json_schema!({ "type": "object", "properties": { "status": { "const": "ok" } } });
        let about = "Tells whether the store works.";
        describe(
            "/health",
            "getHealth",
            about,
            ("application/json", ok),
            &[Forbidden, Unavailable],
        );
        let (about, text) =
            ("Gives the metrics, for Prometheus.", json_schema!({ "type": "string" }));
        let errors = &[Unauthorized, Forbidden, Busy, Failed, Unavailable];
        describe("/metrics", "getMetrics", about, ("text/plain", text), errors);
        let object = ("application/json", json_schema!({ "type": "object" }));
        describe("/openapi.json", "getOpenApi", "Gives this document.", object, &errors[..2]);
        let document = Bytes::from(format!("{:#}\n", document.finish()));
        router
            .route("/health", get(health))
            .route("/metrics", get(metrics))
            .route("/openapi.json", get(async move || (JSON, document)))
    }
}

fn no_such_call(method: &Method, uri: &Uri) -> CallError {
    let call = quoted(&format!("{method} {}", uri.path()));
    CallErrorKind::NotFound.error(format!("there is no call {call}; `/openapi.json` lists them"))
}

async fn from_body<C: StoreCall>(
    State(handle): SharedHandle,
    body: Body,
) -> Result<Response, CallError> {
    let most = handle.engine().limits().body_bytes;
    let (json, ticket) = body::text(body, most, handle.enter::<C>()).await?;
    answer::<C>(&handle, json, ticket).await
}

/// Takes the keys from the query, where an empty one counts as left out, and from the path.
async fn from_target<C: StoreCall>(
    State(handle): SharedHandle,
    path: Result<RawPathParams, RawPathParamsRejection>,
    Query(query): Query<Vec<(String, String)>>,
) -> Result<Response, CallError> {
    let path = path.map_err(|_| "the path is not valid UTF-8".to_owned())?;
    let query = query.iter().map(|(key, value)| (key.as_str(), value.as_str()));
    let keys =
        query.chain(&path).map(|(key, value)| (key, Some(value).filter(|it| !it.is_empty())));
    answer::<C>(&handle, keys.collect::<Value>().to_string(), handle.enter::<C>()?).await
}

async fn answer<C: StoreCall>(
    handle: &StoreHandle,
    json: String,
    ticket: Arc<Ticket>,
) -> Result<Response, CallError> {
    /// An answer keeps its places until the caller has read it.
    struct Unread(String, #[expect(dead_code, reason = "it is only held")] Option<Arc<Ticket>>);

    impl AsRef<[u8]> for Unread {
        fn as_ref(&self) -> &[u8] {
            self.0.as_bytes()
        }
    }

    let (json, ticket) = unless_stuck(handle, handle.call::<C>(json, ticket)).await?;
    Ok((JSON, Bytes::from_owner(Unread(json + "\n", ticket))).into_response())
}

async fn unless_stuck<T>(
    handle: &StoreHandle,
    call: impl Future<Output = Result<T, CallError>>,
) -> Result<T, CallError> {
    let stuck = async {
        while !handle.is_stuck() {
            tokio::time::sleep(Duration::from_secs(5)).await;
        }
    };
    tokio::select! {
        biased;
        outcome = call => outcome,
        () = stuck => Err(Unavailable.error("the store has not moved for a long time")),
    }
}

async fn health(State(handle): SharedHandle) -> Result<Json<Value>, CallError> {
    match handle.is_healthy() {
        true => Ok(Json(json!({ "status": "ok" }))),
        // Anyone may ask, so the cause is left to the log.
        false => Err(Unavailable.error("the store does not work; the log says why")),
    }
}

async fn metrics(State(handle): SharedHandle) -> Result<impl IntoResponse, CallError> {
    let (statistics, meter) = unless_stuck(&handle, handle.metrics()).await?;
    let kind = [(header::CONTENT_TYPE, "text/plain; version=0.0.4; charset=utf-8")];
    Ok((kind, Metrics(statistics, meter).to_string()))
}
