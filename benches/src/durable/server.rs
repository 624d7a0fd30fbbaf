//! A running `duetime serve`, and a client that takes little of the cores that it shares with it.

use std::io::{BufRead, BufReader, Read, Write};
use std::net::TcpStream;
use std::path::Path;
use std::process::{Child, Command, Stdio};

use anyhow::{Result, bail, ensure};
use serde::Deserialize;
use serde_json::{Value, json};

pub struct Server {
    child: Child,
    address: String,
}

impl Server {
    pub fn start(binary: &Path, store: &str) -> Result<Self> {
        let mut command = Command::new(binary);
        command.args(["serve", "--listen", "127.0.0.1:0", "--store", store]);
        let mut child = command.env_remove("DUETIME_TOKEN").stderr(Stdio::piped()).spawn()?;
        let mut log = BufReader::new(child.stderr.take().expect("it was piped"));
        let mut line = String::new();
        log.read_line(&mut line)?;
        let Some(address) = line
            .parse::<Value>()
            .ok()
            .and_then(|line| Some(line["address"].as_str()?.strip_prefix("http://")?.to_owned()))
        else {
            child.kill()?;
            bail!("the server did not start: {line}");
        };
        std::thread::spawn(move || std::io::copy(&mut log, &mut std::io::sink()));
        Ok(Self { child, address })
    }

    pub fn client(&self) -> Result<Client> {
        let stream = TcpStream::connect(&self.address)?;
        stream.set_nodelay(true)?;
        Ok(Client(BufReader::new(stream)))
    }
}

impl Drop for Server {
    fn drop(&mut self) {
        _ = self.child.kill();
        _ = self.child.wait();
    }
}

pub struct Client(BufReader<TcpStream>);

#[derive(Deserialize)]
pub struct Fired {
    id: i64,
    pub due: duetime::Instant,
}

impl Client {
    pub fn call(&mut self, call: &str, body: &str) -> Result<String> {
        let head = format!("{call} HTTP/1.1\r\nhost: localhost\r\ncontent-length: {}", body.len());
        self.0.get_mut().write_all(format!("{head}\r\n\r\n{body}").as_bytes())?;
        let mut head = String::new();
        while !head.ends_with("\r\n\r\n") {
            ensure!(self.0.read_line(&mut head)? > 0, "the server hung up");
        }
        let length = head.lines().find_map(|line| line.strip_prefix("content-length: "));
        let mut answer = String::new();
        self.0.by_ref().take(length.unwrap_or("0").parse()?).read_to_string(&mut answer)?;
        ensure!(head.starts_with("HTTP/1.1 200"), "{head}{answer}");
        Ok(answer)
    }

    pub fn deploy(&mut self, source: &str) -> Result<()> {
        self.call("POST /commands", &json!({ "do": "deploy", "source": source }).to_string())
            .map(drop)
    }

    pub fn claim(&mut self, max: usize) -> Result<Vec<Fired>> {
        #[derive(Deserialize)]
        struct Answer {
            events: Vec<Fired>,
        }
        let claim = json!({ "max": max, "wait": "PT30S" }).to_string();
        Ok(serde_json::from_str::<Answer>(&self.call("POST /events/claim", &claim)?)?.events)
    }

    pub fn ack(&mut self, events: &[Fired]) -> Result<()> {
        let ids: Vec<i64> = events.iter().map(|event| event.id).collect();
        self.call("POST /events/ack", &json!({ "ids": ids }).to_string()).map(drop)
    }
}
