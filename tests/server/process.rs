//! A real server, and a client for it.

use std::io::{BufRead, BufReader, Read, Write};
use std::net::TcpStream;
use std::process::{Child, Command, Stdio};
use std::thread::{self, JoinHandle};
use std::time::Duration;

use serde_json::{Value, json};

use crate::common;

pub struct Server {
    child: Child,
    log: Option<JoinHandle<String>>,
    pub client: Client,
}

#[derive(Clone)]
pub struct Client {
    pub url: String,
    pub token: Option<String>,
    agent: ureq::Agent,
}

/// The command, with no setting from the tests' own environment.
pub fn duetime(args: &[&str]) -> Command {
    let mut command = Command::new(binary());
    let names = std::env::vars_os().filter_map(|(name, _)| name.into_string().ok());
    for name in names.filter(|name| name.starts_with("DUETIME_") || name.starts_with("PG")) {
        command.env_remove(name);
    }
    command.args(args);
    command
}

pub fn binary() -> String {
    std::env::var("DUETIME_TEST_BINARY").unwrap_or(common::BINARY.to_owned())
}

pub fn serve(store: &str) -> Command {
    duetime(&["serve", "--listen", "127.0.0.1:0", "--store", store])
}

/// What a command that must fail says.
pub fn refusal(command: &mut Command) -> String {
    Server::try_start(command).err().expect("it should have been refused")
}

impl Server {
    pub fn start(command: &mut Command) -> Self {
        Self::try_start(command).unwrap_or_else(|log| panic!("{log}"))
    }

    /// One that keeps nothing, and has these workflows.
    pub fn with(sources: &[&str], args: &[&str]) -> Self {
        let server = Self::start(serve(":memory:").args(args));
        sources.iter().for_each(|source| server.deploy(source));
        server
    }

    pub fn try_start(command: &mut Command) -> Result<Self, String> {
        let token = command.get_envs().find(|(name, _)| *name == "DUETIME_TOKEN");
        let token = token.and_then(|(_, value)| Some(value?.to_str()?.to_owned()));
        let mut child = command.stdout(Stdio::null()).stderr(Stdio::piped()).spawn().unwrap();
        let mut errors = BufReader::new(child.stderr.take().unwrap());
        let mut log = String::new();
        while errors.read_line(&mut log).unwrap() > 0 {
            let line: Value = log.lines().last().unwrap().parse().unwrap_or_default();
            if line["message"] == "listening" {
                let config = ureq::Agent::config_builder().http_status_as_error(false).proxy(None);
                let agent = config.timeout_global(Some(Duration::from_secs(90))).build().into();
                let url = line["address"].as_str().unwrap().to_owned();
                let log =
                    thread::spawn(move || errors.read_to_string(&mut log).map(|_| log).unwrap());
                return Ok(Self { child, log: Some(log), client: Client { url, token, agent } });
            }
        }
        assert_eq!(child.wait().unwrap().code(), Some(1), "{log}");
        Err(log)
    }

    pub fn signal(&self, name: &str) {
        let kill = format!("kill -{name} {}", self.child.id());
        assert!(Command::new("sh").args(["-c", &kill]).status().unwrap().success());
    }

    /// Sends SIGTERM, expects a clean stop, and gives the log.
    pub fn stop(mut self) -> String {
        self.signal("TERM");
        let log = self.log.take().unwrap().join().unwrap();
        assert_eq!(self.child.wait().unwrap().code(), Some(0), "{log}");
        log
    }

    /// Sends SIGKILL.
    pub fn kill(&mut self) {
        self.child.kill().unwrap();
        self.child.wait().unwrap();
    }
}

impl Drop for Server {
    fn drop(&mut self) {
        self.kill();
    }
}

impl std::ops::Deref for Server {
    type Target = Client;

    fn deref(&self) -> &Client {
        &self.client
    }
}

impl Client {
    /// The status and the body, which is a string unless it is JSON.
    pub fn try_call(
        &self,
        call: &str,
        headers: &[(&str, &str)],
        body: &str,
    ) -> Result<(u16, Value), ureq::Error> {
        let (method, path) = call.split_once(' ').unwrap();
        let mut request =
            ureq::http::Request::builder().method(method).uri(self.url.clone() + path);
        if let Some(token) = &self.token {
            request = request.header("authorization", format!("Bearer {token}"));
        }
        for &(name, value) in headers {
            request = request.header(name, value);
        }
        let mut response = match method {
            "GET" => self.agent.run(request.body(())?)?,
            _ => self.agent.run(request.body(body)?)?,
        };
        let text = response.body_mut().read_to_string()?;
        Ok((response.status().as_u16(), text.parse().unwrap_or(Value::String(text))))
    }

    pub fn call(&self, call: &str, body: &str) -> (u16, Value) {
        self.try_call(call, &[], body).unwrap()
    }

    pub fn post(&self, path: &str, body: Value) -> Value {
        let (status, answer) = self.call(&format!("POST {path}"), &body.to_string());
        assert_eq!(status, 200, "{answer}");
        answer
    }

    pub fn connect(&self) -> TcpStream {
        TcpStream::connect(self.url.trim_start_matches("http://")).unwrap()
    }

    /// Sends a request, and leaves its answer in the stream.
    pub fn post_unread(&self, path: &str, body: &str) -> TcpStream {
        let head =
            format!("POST {path} HTTP/1.1\r\nHost: localhost\r\nContent-Length: {}", body.len());
        let mut stream = self.connect();
        stream.write_all(format!("{head}\r\n\r\n{body}").as_bytes()).unwrap();
        stream
    }

    pub fn get(&self, path: &str) -> Value {
        let (status, answer) = self.call(&format!("GET {path}"), "");
        assert_eq!(status, 200, "{answer}");
        answer
    }

    pub fn send(&self, commands: Value) -> Value {
        self.post("/commands", commands)["events"].take()
    }

    pub fn deploy(&self, source: &str) {
        self.send(json!({ "do": "deploy", "source": source }));
    }

    /// Waits for events.
    pub fn claim(&self) -> Value {
        self.post("/events/claim", json!({ "wait": "PT1M" }))["events"].take()
    }

    pub fn metric(&self, name: &str) -> f64 {
        let metrics = self.get("/metrics");
        let value = metrics.as_str().unwrap().lines().find_map(|line| line.strip_prefix(name));
        value.unwrap_or_else(|| panic!("{name} is not in {metrics}")).trim().parse().unwrap()
    }
}

/// Waits for something that another process brings about.
pub fn eventually(what: &str, mut holds: impl FnMut() -> bool) {
    for _ in 0..3_000 {
        if holds() {
            return;
        }
        thread::sleep(Duration::from_millis(20));
    }
    panic!("it never came true that {what}");
}
