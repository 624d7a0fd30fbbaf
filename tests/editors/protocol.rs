//! Each feature, through the real server.

use serde_json::{Value, json};

use crate::client::{Client, codes, range, uri};
use crate::common::folder;

const EXPRESSION: &str = "untitled:one";

/// Line 4 has an emoji, and one written as an escape, before its mistake.
const FILE: &str = "workflow = \"W\"\r\n[timers.t]\r\nattached_to = \"a\"\r\nafter = \"1 hour\"\r\n\
    until = \"'😀\\U0001F600' == $Note\"\r\n";

fn rich() -> Value {
    let markdown = json!(["markdown", "plaintext"]);
    json!({"textDocument": {
        "completion": {"completionItem": {"snippetSupport": true, "documentationFormat": markdown}},
        "hover": {"contentFormat": markdown},
        "signatureHelp": {"signatureInformation": {"parameterInformation": {"labelOffsetSupport": true}}},
    }})
}

#[test]
fn a_mistake_is_shown_fixed_and_gone() {
    let (mut client, folder) = (Client::start(json!({})), folder(&[]));
    let file = uri(&folder.path().join("my café.timers.toml"));
    let found = client.open(&file, FILE);
    assert_eq!(codes(&found), ["foreign-syntax"]);
    assert_eq!((&found[0]["range"], &found[0]["severity"]), (&range([4, 24], [4, 26]), &json!(1)));

    let params = |place| json!({"range": range(place, place), "context": {"diagnostics": []}});
    assert_eq!(client.ask("codeAction", &file, params([0, 0])), json!([]));
    let actions = client.ask("codeAction", &file, params([4, 25]));
    assert_eq!(actions[0]["title"], "Change to `=`");
    let edit = &actions[0]["edit"]["changes"][&file][0];
    let remaining =
        client.change(&file, json!([{"range": edit["range"], "text": edit["newText"]}]));
    assert_eq!(codes(&remaining), [""; 0]);

    let hints = client.ask("inlayHint", &file, json!({"range": range([0, 0], [9, 0])}));
    assert_eq!(hints[0]["label"], "→ Fri 2027-03-26 09:00 UTC");
    assert_eq!(hints[0]["position"], json!({"line": 3, "character": 16}));
    assert_eq!(client.ask("inlayHint", &file, json!({"range": range([0, 0], [2, 0])})), json!([]));
}

#[test]
fn whole_and_partial_changes_apply_in_order() {
    let mut client = Client::start(json!({}));
    client.open(EXPRESSION, "1");
    let changes = json!([
        {"text": "length('😀')\r\n+ 1\r+ x"},
        {"range": range([0, 10], [0, 10]), "text": "é"},
        {"range": range([2, 2], [2, 99]), "text": "40"},
        {"range": range([7, 0], [8, 0]), "text": "0"},
    ]);
    assert_eq!(codes(&client.change(EXPRESSION, changes)), [""; 0]);
    assert_eq!(
        client.ask("inlayHint", EXPRESSION, json!({"range": range([0, 0], [9, 0])}))[0]["label"],
        "= 404"
    );

    assert_eq!(codes(&client.change(EXPRESSION, json!([{"text": "1 +"}]))), ["missing-value"]);
    client.notify("textDocument/didClose", json!({"textDocument": {"uri": EXPRESSION}}));
    assert_eq!(codes(&client.diagnostics(EXPRESSION)), [""; 0]);
    assert_eq!(client.ask_at("hover", EXPRESSION, [0, 0]), Value::Null);
}

#[test]
fn answers_suit_what_the_client_can_show() {
    for (name, capabilities) in [("plain", json!({})), ("rich", rich())] {
        let mut client = Client::start(capabilities);
        client.open(EXPRESSION, "'😀```' + toString(addDays(trimToD");
        let answers = json!({
            "completion": client.ask_at("completion", EXPRESSION, [0, 34])["items"][0],
            "hover": client.ask_at("hover", EXPRESSION, [0, 20]),
            "signature": client.ask_at("signatureHelp", EXPRESSION, [0, 34]),
        });
        insta::assert_snapshot!(name, format!("{answers:#}"));
    }
}

#[test]
fn a_value_cannot_break_out_of_its_markdown_block() {
    let mut client = Client::start(rich());
    client.open(EXPRESSION, "'```' + '![x](y)'");
    let shown = client.ask_at("hover", EXPRESSION, [0, 6])["contents"]["value"].clone();
    assert_eq!(shown, "```\nString\n```\n\n````\n= '```![x](y)'\n````");
}

#[test]
fn semantic_tokens_count_in_utf16_and_stay_on_one_line() {
    let mut client = Client::spawn(&[]);
    let capabilities = client.request("initialize", json!({}))["result"]["capabilities"].clone();
    let legend = &capabilities["semanticTokensProvider"]["legend"]["tokenTypes"];
    client.open(EXPRESSION, "'😀\r\né' + $a/b");
    let data: Vec<usize> = serde_json::from_value(
        client.ask("semanticTokens/full", EXPRESSION, json!({}))["data"].clone(),
    )
    .unwrap();
    let tokens: Vec<_> = data
        .chunks(5)
        .map(|token| (token[0], token[1], token[2], legend[token[3]].as_str().unwrap()))
        .collect();
    assert_eq!(
        tokens,
        [
            (0, 0, 3, "string"),
            (1, 0, 2, "string"),
            (0, 3, 1, "operator"),
            (0, 2, 2, "variable"),
            (0, 3, 1, "property")
        ]
    );
}

#[test]
fn bpmn_is_checked_with_the_commands_levels_and_zone() {
    let folder = folder(&[]);
    let file = uri(&folder.path().join("order.bpmn"));
    let event = "<boundaryEvent id='b' name='&#x1F600;😀' attachedToRef='a'><timerEventDefinition>\r\n\
        <timeCycle>R&#50;/P1D</timeCycle></timerEventDefinition></boundaryEvent>";
    let found = Client::start(json!({})).open(&file, event);
    assert_eq!(codes(&found), ["boundary-not-duration"]);
    assert_eq!((&found[0]["range"], &found[0]["severity"]), (&range([1, 11], [1, 21]), &json!(2)));

    let mut client =
        Client::spawn(&["--allow", "warnings", "--zone", "Asia/Tokyo"]).initialized(json!({}));
    assert_eq!(codes(&client.open(&file, event)), [""; 0]);
    let hover = client.ask_at("hover", &file, [1, 12]);
    assert!(
        hover["contents"]["value"].as_str().unwrap().ends_with("Sat 2027-03-27 17:00 JST"),
        "{hover}"
    );
}
