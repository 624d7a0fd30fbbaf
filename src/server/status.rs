//! The HTTP status of each kind of error.

use axum::Json;
use axum::http::{HeaderValue, StatusCode, header};
use axum::response::{IntoResponse, Response};

use crate::api::store::CallError;
use crate::api::store::CallErrorKind::{self, *};

/// Each kind, its status, and what the OpenAPI document says of it.
pub(super) const STATUSES: [(CallErrorKind, u16, &str); 10] = [
    (Invalid, 400, "The request is malformed, and nothing was done."),
    (Unauthorized, 401, "The server has a token, and the request lacks it."),
    (Forbidden, 403, "The server has no token, and a web page could have sent this request."),
    (NotFound, 404, "The instance has ended or never started."),
    (TooSlow, 408, "The body took too long to arrive."),
    (TooLarge, 413, "The body or one of its arrays is past its limit."),
    (Busy, 429, "Too many requests are waiting, and nothing was done. Try again shortly."),
    (Failed, 500, "The database reported an error, and nothing was done."),
    (
        Unavailable,
        503,
        "The store is away. It may have done the work: repeat it with the same ids.",
    ),
    (Full, 507, "The store's disk is full, and nothing was done."),
];

impl IntoResponse for CallError {
    fn into_response(self) -> Response {
        let status = STATUSES.iter().find(|(kind, ..)| *kind == self.kind);
        let status = status.and_then(|&(_, status, _)| StatusCode::from_u16(status).ok());
        let mut response = (status.unwrap_or(StatusCode::BAD_REQUEST), Json(&self)).into_response();
        let (name, value) = match self.kind {
            Unauthorized => (header::WWW_AUTHENTICATE, "Bearer"),
            Busy | Unavailable => (header::RETRY_AFTER, "1"),
            _ => return response,
        };
        response.headers_mut().insert(name, HeaderValue::from_static(value));
        response
    }
}
