//! Who may call: whoever has the token, or else programs on this machine, but no web page.

use std::fmt;
use std::net::{IpAddr, SocketAddr};

use axum::http::uri::Authority;
use axum::http::{HeaderMap, Request};
use subtle::ConstantTimeEq;

use crate::api::store::{CallError, CallErrorKind};

/// Where a server listens and whom it answers, in a combination that is safe.
#[derive(Clone)]
pub struct Access {
    addresses: Vec<SocketAddr>,
    token: Option<String>,
}

/// An address that other machines can reach was given without a token.
#[derive(Clone, Copy, Debug, PartialEq, Eq, thiserror::Error)]
#[error("{0} is not a loopback address, so it needs a token")]
pub struct Exposed(SocketAddr);

impl Access {
    /// The server takes the first of `addresses` that is free. A blank token counts as none.
    ///
    /// # Errors
    /// Fails if there is no token and an address is not loopback.
    pub fn new(addresses: &[SocketAddr], token: Option<&str>) -> Result<Self, Exposed> {
        let token = token.map(str::trim).filter(|token| !token.is_empty());
        match addresses.iter().find(|address| token.is_none() && !is_loopback(address.ip())) {
            Some(&address) => Err(Exposed(address)),
            None => Ok(Self { addresses: addresses.to_vec(), token: token.map(str::to_owned) }),
        }
    }

    pub(super) fn addresses(&self) -> &[SocketAddr] {
        &self.addresses
    }

    /// Whether it is for the one call that needs no token.
    pub(super) fn is_open<B>(&self, request: &Request<B>) -> bool {
        self.token.is_some() && request.uri().path() == "/health"
    }

    pub(super) fn check<B>(&self, request: &Request<B>) -> Result<(), CallError> {
        match &self.token {
            None => check_local(request.headers()),
            Some(_) if self.is_open(request) => Ok(()),
            Some(token) => check_token(request.headers(), token),
        }
    }
}

impl fmt::Debug for Access {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        out.debug_struct("Access").field("addresses", &self.addresses).finish_non_exhaustive()
    }
}

fn check_token(headers: &HeaderMap, token: &str) -> Result<(), CallError> {
    let given = header(headers, "authorization").and_then(|value| value.split_once(' '));
    let message = match given.filter(|(scheme, _)| scheme.eq_ignore_ascii_case("bearer")) {
        Some((_, given)) if given.trim().as_bytes().ct_eq(token.as_bytes()).into() => return Ok(()),
        Some(_) => "the token is wrong",
        None => "this server needs the header `Authorization: Bearer TOKEN`",
    };
    Err(CallErrorKind::Unauthorized.error(message))
}

fn check_local(headers: &HeaderMap) -> Result<(), CallError> {
    let refuse = |what: &str| {
        Err(CallErrorKind::Forbidden.error(format!("a server without a token refuses {what}")))
    };
    // A page can point a name of its own at this machine.
    let host = header(headers, "host");
    if host.is_some_and(|host| !is_local_host(host)) {
        return refuse("this `Host`; call it as `localhost` or by its loopback address");
    }
    let is_own = |origin: &str| host.is_some() && origin.strip_prefix("http://") == host;
    if !header(headers, "origin").is_none_or(is_own)
        || matches!(header(headers, "sec-fetch-site"), Some("cross-site" | "same-site"))
    {
        return refuse("requests from web pages");
    }
    // An old browser posts a form with no `Origin`, and in this encoding alone it can spell JSON.
    let kind = header(headers, "content-type").and_then(|kind| kind.split(';').next());
    if kind.is_some_and(|kind| kind.trim().eq_ignore_ascii_case("text/plain")) {
        return refuse("`text/plain`; send `Content-Type: application/json`");
    }
    Ok(())
}

/// A value that is not text counts as present and empty.
fn header<'a>(headers: &'a HeaderMap, name: &'static str) -> Option<&'a str> {
    headers.get(name).map(|value| str::from_utf8(value.as_bytes()).unwrap_or_default())
}

fn is_local_host(host: &str) -> bool {
    host.parse::<Authority>().is_ok_and(|authority| {
        let name = authority.host().trim_matches(['[', ']']);
        name.eq_ignore_ascii_case("localhost") || name.parse().is_ok_and(is_loopback)
    })
}

fn is_loopback(address: IpAddr) -> bool {
    address.to_canonical().is_loopback()
}
