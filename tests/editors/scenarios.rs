//! Scenarios as a language.

use duetime::Engine;
use duetime::ide::{Document, Language};
use serde_json::{Value, json};

use crate::client::{Client, codes, range, uri};
use crate::common::folder;

const TIMERS: &str = "workflow = 'W'
timers.remind = { attached_to = 'review', after = 'P1D', until = '$Item/Done', caption = 'Nudge' }";
const START: &str = r#"{"at": "2027-03-01", "do": "start", "instance": "é"}"#;

#[test]
fn each_wrong_word_is_marked_and_fixed() {
    let files = folder(&[("w.timers.toml", TIMERS)]);
    let (mut client, uri) = (Client::start(json!({})), uri(&files.path().join("w.late.jsonl")));
    let line = |rest| format!(r#"  {{"instance": "é", "at": "2027-03-02", {rest}}}"#);
    let cases = [
        (r#""do": "pasue""#, "invalid-scenario", "pasue", "pause"),
        (r#""do": "enter", "activty": "review""#, "invalid-scenario", "activty", "activity"),
        (r#""do": "enter", "activity": "reveiw""#, "unknown-activity", "reveiw", "review"),
        (r#""do": "finish", "timer": "remnd""#, "rejected-command", "remnd", "remind"),
        (r#""do": "update", "context": {"Item": {"done": 1}}"#, "unread-key", "done", "Done"),
    ];
    let text =
        format!("\u{FEFF}{START}\r\n# so\r\n{}", cases.map(|case| line(case.0)).join("\r\n"));
    let found = client.open(&uri, &text);
    assert_eq!(codes(&found), cases.map(|case| case.1));
    for ((number, found), (rest, _, wrong, right)) in (2..).zip(&found).zip(cases) {
        let start = line(rest).split(wrong).next().unwrap().chars().count() as u32;
        let place = range([number, start], [number, start + wrong.len() as u32]);
        assert_eq!(found["range"], place);
        let params = json!({"range": place, "context": {"diagnostics": []}});
        let fixes = client.ask("codeAction", &uri, params);
        assert_eq!(fixes[0]["edit"]["changes"][&uri], json!([{"range": place, "newText": right}]));
    }
}

#[test]
fn commands_and_the_files_names_are_completed() {
    let files = folder(&[("w.timers.toml", TIMERS)]);
    let (mut client, uri) = (Client::start(json!({})), uri(&files.path().join("w.jsonl")));
    client.open(&uri, "");
    for (typed, want) in [
        ("paus‸", r#"{"at": "2027-03-01", "do": "pause", "instance": "é"}"#),
        (r#"{"do": "lea‸"#, r#"{"do": "leave""#),
        (r#"{"do": "enter", "ac‸": 1}"#, r#"{"do": "enter", "activity": 1}"#),
        (r#"{"activity": "‸"}"#, r#"{"activity": "review"}"#),
        (r#"{"timer": r‸}"#, r#"{"timer": "remind"}"#),
        (r#"{"instance": "‸, "do": "pause"}"#, r#"{"instance": "é", "do": "pause"}"#),
        (r#"{"context": {"Item": {‸: 1}}}"#, r#"{"context": {"Item": {"Done": 1}}}"#),
    ] {
        let line = typed.replace('‸', "");
        client.change(&uri, json!([{"text": format!("{START}\n{line}")}]));
        let answer = client.ask_at("completion", &uri, [1, typed.find('‸').unwrap() as u32]);
        let edit: &Value = &answer["items"][0]["textEdit"];
        let [start, end] =
            ["start", "end"].map(|it| edit["range"][it]["character"].as_u64().unwrap() as usize);
        assert_eq!(
            [&line[..start], edit["newText"].as_str().unwrap(), &line[end..]].concat(),
            want
        );
    }
    client.change(&uri, json!([{"text": r#"{"timer": "remind"}"#}]));
    assert!(client.ask_at("hover", &uri, [0, 13]).to_string().contains("Nudge"));
}

#[test]
fn other_json_lines_are_left_alone() {
    let files = folder(&[("w.timers.toml", TIMERS)]);
    let mut client = Client::start(json!({}));
    let [data, lone] = ["data.jsonl", "x.scenario.jsonl"].map(|name| uri(&files.path().join(name)));
    let item = json!({"uri": data, "languageId": "jsonl", "version": 1, "text": "{}"});
    client.notify("textDocument/didOpen", json!({"textDocument": item}));
    assert_eq!(codes(&client.open(&lone, &format!("{START}\n{{}}"))), ["invalid-scenario"]);
    assert_eq!(client.ask_at("completion", &data, [0, 1]), Value::Null);
}

#[test]
fn any_text_and_any_offset_give_answers() {
    let pieces = [
        "{",
        "}",
        "[",
        "]",
        ":",
        ",",
        "\"",
        "\\",
        "é",
        " ",
        "\n",
        "\r",
        "#",
        "\u{FEFF}",
        "do",
        "\"context\":",
        START,
    ];
    let mut random = fastrand::Rng::with_seed(3);
    for _ in 0..500 {
        let text: String =
            (0..random.usize(..12)).map(|_| pieces[random.usize(..pieces.len())]).collect();
        let document = Document::new(&text, Language::Scenario, &Engine::default(), None);
        let completed = (0..=text.len() + 1).map(|offset| document.complete(offset, None).span);
        let marked = document.diagnostics().iter().map(|found| found.span);
        for span in completed.chain(marked).chain(document.highlights().iter().map(|it| it.span)) {
            assert!(text.get(span.start..span.end).is_some(), "{text:?} {span:?}");
        }
    }
}
