//! Why a request gets no ordinary answer.

use axum::Json;
use axum::http::{HeaderValue, StatusCode, header};
use axum::response::{IntoResponse, Response};
use serde_json::{Value, json};

use crate::base::text::LineIndex;
use crate::store::Error;

pub(super) type Answer<T = Response> = Result<T, Problem>;

#[derive(Clone, Debug)]
pub(super) struct Problem {
    status: StatusCode,
    body: Value,
}

impl Problem {
    pub fn new(status: StatusCode, message: impl Into<String>) -> Self {
        Self { status, body: json!({ "error": message.into() }) }
    }

    pub fn bad(message: impl Into<String>) -> Self {
        Self::new(StatusCode::BAD_REQUEST, message)
    }

    pub fn too_large(message: impl Into<String>) -> Self {
        Self::new(StatusCode::PAYLOAD_TOO_LARGE, message)
    }

    /// Says which command of the request it is about.
    pub fn in_command(mut self, index: usize) -> Self {
        self.body["command"] = index.into();
        self
    }
}

impl From<Error> for Problem {
    fn from(error: Error) -> Self {
        let status = match &error {
            Error::Compile(report) => {
                let mut problem = Self::bad(format!("`source` has mistakes: {report}"));
                let lines = LineIndex::new(&report.source);
                let located = report.diagnostics.iter().map(|found| json!(found.locate(&lines)));
                problem.body["diagnostics"] = located.collect();
                return problem;
            }
            Error::Invalid(_) => StatusCode::BAD_REQUEST,
            Error::Full => StatusCode::INSUFFICIENT_STORAGE,
            Error::Database(_) => StatusCode::INTERNAL_SERVER_ERROR,
            Error::Refused(_) | Error::Interrupted(_) | Error::Unavailable(_) => {
                StatusCode::SERVICE_UNAVAILABLE
            }
        };
        Self::new(status, error.to_string())
    }
}

impl IntoResponse for Problem {
    fn into_response(self) -> Response {
        let mut response = (self.status, Json(self.body)).into_response();
        let (name, value) = match self.status {
            StatusCode::UNAUTHORIZED => (header::WWW_AUTHENTICATE, "Bearer"),
            StatusCode::TOO_MANY_REQUESTS | StatusCode::SERVICE_UNAVAILABLE => {
                (header::RETRY_AFTER, "1")
            }
            _ => return response,
        };
        response.headers_mut().insert(name, HeaderValue::from_static(value));
        response
    }
}
