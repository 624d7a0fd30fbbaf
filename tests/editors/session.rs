//! The life cycle, and messages that are wrong.

use serde_json::{Value, json};

use crate::client::{Client, codes, range};

#[test]
fn requests_are_answered_between_initialize_and_shutdown() {
    let mut client = Client::spawn(&[]);
    assert_eq!(client.request("shutdown", Value::Null)["error"]["code"], -32002);
    let about = client.request("initialize", json!({"capabilities": {"textDocument": 7}}));
    assert_eq!(about["result"]["serverInfo"]["name"], "duetime");
    assert_eq!(client.request("initialize", json!({}))["error"]["code"], -32600);
    assert_eq!(client.request("shutdown", Value::Null).get("result"), Some(&Value::Null));
    assert_eq!(client.request("textDocument/hover", json!({}))["error"]["code"], -32600);
    client.notify("exit", Value::Null);
    assert_eq!(client.status(), Some(0));
}

#[test]
fn an_editor_may_name_its_process() {
    for options in [&["--clientProcessId=4711"][..], &["--clientProcessId", "4711"]] {
        let mut client = Client::spawn(options).initialized(json!({}));
        assert_eq!(codes(&client.open("untitled:a", "1 +")), ["missing-value"]);
        assert_eq!(client.status(), Some(0));
    }
}

#[test]
fn the_exit_status_tells_how_the_client_left() {
    assert_eq!(Client::start(json!({})).status(), Some(0));
    let mut client = Client::start(json!({}));
    client.notify("exit", Value::Null);
    assert_eq!(client.status(), Some(1));
    let mut client = Client::start(json!({}));
    client.write(b"Content-Length: 18446744073709551615\r\n\r\n{");
    assert_eq!(client.status(), Some(0));
}

#[test]
fn a_bad_message_spoils_no_other() {
    let mut client = Client::start(json!({}));
    let deep = "[".repeat(10_000);
    for (body, id, code) in [
        (&b"{\"id\": 1, "[..], Value::Null, -32700),
        (b"\xff\xfe", Value::Null, -32700),
        (deep.as_bytes(), Value::Null, -32700),
        (b"7", Value::Null, -32600),
        (br#"{"id": "x", "method": 7}"#, json!("x"), -32600),
        (br#"{"id": 1.5, "method": "shutdown"}"#, json!(1.5), -32600),
    ] {
        client.frame(body);
        let answer = client.next(|message| message.get("error").is_some());
        assert_eq!((&answer["id"], &answer["error"]["code"]), (&id, &json!(code)));
    }
    client.write(b"no header\r\nContent-Length: many\r\n\r\nleft over");
    assert_eq!(client.request("textDocument/rename", json!({}))["error"]["code"], -32601);
    assert_eq!(
        client.request("textDocument/hover", json!({"position": 1}))["error"]["code"],
        -32602
    );
    client.notify("$/cancelRequest", json!({"id": 1}));
    client.notify("textDocument/didOpen", json!([]));
    client.next(|message| message["method"] == "window/logMessage");

    client.open("untitled:a", "1 + 2");
    let backwards = json!([{"range": range([0, u32::MAX], [0, 3]), "text": ""}]);
    assert_eq!(codes(&client.change("untitled:a", backwards)), ["missing-value"]);
}

#[test]
fn other_files_are_left_alone() {
    let mut client = Client::start(json!({}));
    let item =
        json!({"uri": "file:///Cargo.toml", "languageId": "toml", "version": 1, "text": "x ="});
    client.notify("textDocument/didOpen", json!({"textDocument": item}));
    assert_eq!(client.ask_at("completion", "file:///Cargo.toml", [0, 0]), Value::Null);
    client.open("untitled:a", "");
    client.notify("textDocument/didClose", json!({"textDocument": {"uri": "untitled:a"}}));
    let next = client.next(|message| message["method"] == "textDocument/publishDiagnostics");
    assert_eq!(next["params"]["uri"], "untitled:a");
}
