//! Asking a running server.

use std::time::Duration;

use serde::Deserialize;

use super::output::{Exit, Outcome};
use super::serve::{DEFAULT_ADDRESS, TOKEN_VARIABLE};

pub(super) struct Client {
    url: String,
    agent: ureq::Agent,
}

impl Client {
    pub(super) fn new(server: &str) -> Outcome<Self> {
        let server = server.trim().trim_end_matches('/');
        let server = server.strip_prefix("http://").unwrap_or(server);
        if server.contains("://") || server.contains('@') {
            let message = format!("`--server` takes an address such as http://{DEFAULT_ADDRESS}");
            return Err(Exit::Input(message));
        }
        let config = ureq::Agent::config_builder().http_status_as_error(false).proxy(None);
        let agent = config.timeout_global(Some(Duration::from_secs(60))).build().new_agent();
        Ok(Self { url: format!("http://{server}"), agent })
    }

    /// The body of a successful answer.
    pub(super) fn get(&self, path: &str, query: &[(&str, String)]) -> Outcome<String> {
        #[derive(Deserialize)]
        struct Refused {
            error: String,
        }
        let request = self.agent.get(format!("{}/{path}", self.url));
        let mut request = request.query_pairs(query.iter().map(|(key, value)| (key, value)));
        if let Ok(token) = std::env::var(TOKEN_VARIABLE) {
            request = request.header("authorization", format!("Bearer {}", token.trim()));
        }
        let mut response = request.call().map_err(|cause| {
            self.error(format!(
                "no server answers ({cause}); start `duetime serve`, or give `--server`"
            ))
        })?;
        let body = response.body_mut().read_to_string().map_err(|cause| self.error(cause))?;
        match response.status().as_u16() {
            200 => Ok(body),
            401 => Err(self.error(format!("the token is missing or wrong; set {TOKEN_VARIABLE}"))),
            _ => Err(self.error(self.read::<Refused>(&body)?.error)),
        }
    }

    pub(super) fn read<'a, T: Deserialize<'a>>(&self, json: &'a str) -> Outcome<T> {
        serde_json::from_str(json)
            .map_err(|_| self.error("the answer is not that of a duetime server"))
    }

    fn error(&self, cause: impl std::fmt::Display) -> Exit {
        Exit::Input(format!("{}: {cause}", self.url))
    }
}
