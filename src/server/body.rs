//! Reads a request's body, within the limits on its size and its time.

use std::future::poll_fn;
use std::pin::Pin;
use std::sync::Arc;
use std::time::Duration;

use axum::body::{Body, Bytes, HttpBody};
use tokio::time::timeout;

use crate::api::store::{CallError, CallErrorKind, Ticket};

/// How long a body may take to arrive.
const BODY_TIME: Duration = Duration::from_secs(30);

/// Gives the body's text, and the ticket that has made room for it.
pub(super) async fn text(
    mut body: Body,
    most: usize,
    ticket: Result<Arc<Ticket>, CallError>,
) -> Result<(String, Arc<Ticket>), CallError> {
    let read = timeout(BODY_TIME, async {
        let (mut bytes, ticket) = (Vec::new(), ticket?);
        while body.size_hint().lower().saturating_add(bytes.len() as u64) <= most as u64 {
            let Some(chunk) = chunk(&mut body).await? else { return Ok((bytes, ticket)) };
            ticket.reserve(chunk.len())?;
            bytes.extend_from_slice(&chunk);
        }
        let message = format!("the body is larger than the limit of {most} bytes");
        Err(CallErrorKind::TooLarge.error(message))
    });
    let read =
        read.await.map_err(|_| CallErrorKind::TooSlow.error("the body took too long to arrive"))?;
    if read.is_err() {
        // Hanging up on a client that is still sending would keep the answer from it.
        let discard = async move { while let Ok(Some(_)) = chunk(&mut body).await {} };
        tokio::spawn(timeout(BODY_TIME / 10, discard));
    }
    let (bytes, ticket) = read?;
    let text = crate::base::text::decode(&bytes);
    Ok((text.map_err(|_| "the body is not valid UTF-8".to_owned())?, ticket))
}

async fn chunk(body: &mut Body) -> Result<Option<Bytes>, CallError> {
    let frame = poll_fn(|context| Pin::new(&mut *body).poll_frame(context)).await.transpose();
    let frame = frame.map_err(|_| "the body broke off".to_owned())?;
    Ok(frame.map(|frame| frame.into_data().unwrap_or_default()))
}
