//! The OpenAPI document, made from the types of the requests and answers.

use schemars::generate::{SchemaGenerator, SchemaSettings};
use schemars::{JsonSchema, Schema};
use serde_json::{Map, Value, json};

use super::status::STATUSES;
use crate::api::store::CallError;
use crate::api::store::CallErrorKind::{self, Full, NotFound, TooLarge, TooSlow};

pub(super) struct OpenApi {
    requests: SchemaGenerator,
    answers: SchemaGenerator,
    paths: Value,
}

impl OpenApi {
    pub fn new() -> Self {
        let settings = SchemaSettings::draft2020_12()
            .with(|it| it.definitions_path = "/components/schemas".into());
        let (requests, answers) = (settings.clone().into(), settings.for_serialize().into());
        Self { requests, answers, paths: json!({}) }
    }

    /// Describes a call to the store. A `GET` takes its keys from the path and the query.
    pub fn add<Request: JsonSchema, Answer: JsonSchema>(
        &mut self,
        method: &str,
        path: &str,
        id: &str,
    ) {
        let request = Request::json_schema(&mut self.requests);
        let about = request.get("description").and_then(Value::as_str).unwrap_or_default();
        let answer = self.answers.subschema_for::<Answer>();
        let applies = |kind| match kind {
            NotFound => path.contains('{'),
            TooSlow | TooLarge => method == "post",
            Full => method == "post" || path.contains('{'),
            _ => true,
        };
        let operation =
            self.describe(method, path, id, about, ("application/json", answer), applies);
        if method == "post" {
            let required = request.get("required").is_some() || request.get("properties").is_none();
            let content = json!({ "application/json": { "schema": request } });
            operation["requestBody"] = json!({ "required": required, "content": content });
        } else {
            let keys = request.get("properties").and_then(Value::as_object).into_iter().flatten();
            let parameters =
                keys.map(|(name, schema)| match path.contains(&format!("{{{name}}}")) {
                    true => {
                        json!({ "name": name, "in": "path", "required": true, "schema": schema })
                    }
                    false => json!({ "name": name, "in": "query", "schema": schema }),
                });
            operation["parameters"] = parameters.collect();
        }
    }

    /// Describes any call, with the errors that `applies` picks.
    pub fn describe(
        &mut self,
        method: &str,
        path: &str,
        id: &str,
        about: &str,
        (media, schema): (&str, Schema),
        applies: impl Fn(CallErrorKind) -> bool,
    ) -> &mut Value {
        let done = json!({ "description": "Done.", "content": { media: { "schema": schema } } });
        let errors =
            STATUSES.iter().filter(|(kind, ..)| applies(*kind)).map(|(kind, status, _)| {
                (status.to_string(), json!({ "$ref": format!("#/components/responses/{kind:?}") }))
            });
        let responses: Map<_, _> = [("200".to_owned(), done)].into_iter().chain(errors).collect();
        let summary = about.split_inclusive('.').next();
        let operation = &mut self.paths[path][method];
        *operation = json!({
            "operationId": id, "summary": summary, "description": about, "responses": responses,
        });
        operation
    }

    pub fn finish(mut self) -> Value {
        let error =
            json!({ "application/json": { "schema": self.answers.subschema_for::<CallError>() } });
        let responses = STATUSES.map(|(kind, _, about)| {
            (format!("{kind:?}"), json!({ "description": about, "content": error }))
        });
        let mut schemas = self.requests.take_definitions(true);
        schemas.extend(self.answers.take_definitions(true));
        let token = "The server's DUETIME_TOKEN, if it has one.";
        json!({
            "openapi": "3.1.0",
            "info": {
                "title": "duetime",
                "version": "1",
                "description": "Keeps the timers of workflow instances. The host says what happens \
                    to each instance, and claims the events that say what has fired.",
                "license": { "name": "MIT OR Apache-2.0", "identifier": "MIT OR Apache-2.0" },
            },
            "servers": [{ "url": "/" }],
            "security": [{ "token": [] }, {}],
            "paths": self.paths,
            "components": {
                "securitySchemes": { "token": { "type": "http", "scheme": "bearer", "description": token } },
                "responses": Map::from_iter(responses),
                "schemas": schemas,
            },
        })
    }
}
