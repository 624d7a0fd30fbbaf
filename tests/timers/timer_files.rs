use std::collections::BTreeMap;

use duetime::diagnostic::Span;
use duetime::import::{Loader, keys_in};
use duetime::timer::{Expects, Kind};
use duetime::{Engine, Type};

use super::{as_saved, listed, load, marks};

const EXPENSES: &str = include_str!("expenses.timers.toml");

#[test]
fn a_file_compiles_to_what_it_says() {
    let document = load(EXPENSES);
    assert_eq!(marks(&document), []);
    let workflow = &document.workflows[0];
    let kinds: Vec<_> = workflow.timers().iter().map(|timer| timer.kind).collect();
    assert_eq!(kinds, [Kind::Standalone, Kind::Boundary, Kind::Boundary, Kind::EventSubprocess]);
    assert_eq!(workflow.armed_on_enter("review"), [1, 2]);
    assert_eq!(workflow.armed_on_start(), [3]);
    assert!(workflow.steps.comes_before("cooling_off", "pay"));
    assert!(!workflow.steps.comes_before("cooling_off", "submit"));
    insta::assert_snapshot!(
        serde_json::to_string_pretty(&duetime::api::Summary::from(document.clone())).unwrap()
    );
}

#[test]
fn the_way_a_file_is_saved_changes_nothing() {
    let summary =
        |text: &str| serde_json::to_string(&duetime::api::Summary::from(load(text))).unwrap();
    for text in as_saved(EXPENSES) {
        assert_eq!(summary(&text), summary(EXPENSES));
    }
}

#[test]
fn a_new_version_shows_which_timers_changed() {
    let changed = |from: &str, to: &str| -> Vec<String> {
        let (old, new) = (load(EXPENSES), load(&EXPENSES.replace(from, to)));
        let pairs = old.workflows[0].timers().iter().zip(new.workflows[0].timers());
        pairs.filter(|(old, new)| !old.same_as(new)).map(|(old, _)| old.name.to_string()).collect()
    };
    assert!(changed("Cooling-off", "Waiting").is_empty());
    assert!(changed("1 hour", "PT60M").is_empty());
    assert_eq!(changed("04-27", "04-28"), ["escalate"]);
    assert_eq!(changed("0 9 *", "0 8 *"), ["chase"]);
}

#[test]
fn each_mistake_is_reported_once_at_its_place() {
    let cases = [
        "[timers.t]\nafter = 'P1D'\n[timers.t]\nafter = 'P2D'",
        "[timers.t]\nafter = 'P1D'\nrepeat = { every = 'P1D' }",
        "[timers.t]\nafter = 'P1D'\nattached_to = 'a'\ninterrupting = true\nrepeat = { every = 'P1D' }",
        "[timers.t]\ncycle = 'R/P1D'\nattached_to = 'a'\nrepeat = { every = 'P1D' }",
        "[timers.t]\nafter = 'P1D'\nattached_to = 'a'\nrepeat = { every = 'PT0S', max = 0 }",
        "[timers.t]\nafter = 'P1D'\nattached_to = 'a'\nrepeat = { every = '5 seconds' }",
        "[timers.t]\nafter = 'P1D'\nattached_to = 'a'\nrepeat = { max = 2 }",
        "[timers.t]\nafter = 'P1D'\nattached_to = 'a'\nrepeat = 'P1D'",
        "[timers.t]\nafter = 'P1D'\ninterrupting = true\nuntil = 'true'\nfrom = '$Due'",
        "[timers.t]\nafter = 'P1D'\ntrack = true",
        "[timers.t]\nat = '$Due'\nfrom = '$Due'",
        "[timers.t]\nbefore = 'P1D'",
        "[timers.t]\nbefore = 'P1D'\nfrom = '$Due'\npause_while = 'true'",
        "[timers.t]\nafter = '80%'",
        "[timers.t]\nafter = '3 business days'",
        "timers.breach.after = 'PT8H'\ntimers.w = { of = 'braech', after = '80%' }",
        "timers.t.after = 'PT8H'\ntimers.w = { of = 't', after = '0%', until = 'true', kind = 'start', interrupting = true }",
        "timers.t.after = 'PT8H'\ntimers.w = { of = 't', before = '20%' }\ntimers.x = { of = 't', cycle = 'R/P1D' }",
        "timers.t.after = 'PT8H'\ntimers.w = { of = 't', after = '120%' }\ntimers.x = { of = 't', before = 'PT9H' }",
        "timers.t.at = '$Due'\ntimers.w = { of = 't', before = 'P1D' }\ntimers.x = { of = 'w', after = '1%' }",
        "timers.w = { of = 'w', after = '80%' }",
        "[timers.t]\nafter = 'P1D'\ncalendar = '${Desk}'",
        "[timers.t]\nat = '$Due'\nclosed = 'previous'",
        "calendars.c.hours.mon = '9-17'\ntimers.t = { after = 'P1D', calendar = 'c', closed = 'next' }",
        "calendars.c.hours.mon = '9-17'\ntimers.t = { at = '$Due', calendar = 'c', closed = 'skip' }",
        "[timers.t]\nafter = '${Order/Sales.Order_Customer/Wait}'",
        "[timers.t]\nafter = 'P1D'\natached_to = 'a'\ninterrupting = true",
        "[timers.t]\nat = '$Due'\npause_while = '$Waiting'",
        "[timers.t]\ncycle = 'R/2027-01-01/P1D'\nfrom = '$Due'",
        "[timers.t]\nafter = 'P1D'\ncycle = 'R/P1D'",
        "[timers.t]\nafter = 'P1D'\nkind = 'boundary'",
        "[timers.t]\nafter = 'P1D'\nkind = 'start'\nattached_to = 'a'",
        "[timers.t]\nafter = 'P1D'\nkind = 'event_subprocess'\nuntil = 'true'",
        "[timers.t]\ncaption = 'Soon'",
        "[timers.t]\naftre = 'P1D'",
        "[timers.t]\nduration = 'P1D'\ncolour = 'red'",
        "[timers.t]\nafter = 5",
        "[timers.t]\nafter = “P1D”",
        "[timers.t]\nafter =\u{A0}'P1D'",
        "[timers.t]\nafter = P1D",
        "[timers.t]\nafter = \"P1D",
        "[timers.t]\nafter = 'P1H'",
        "[timers.t]\nafter = 'R/P1D'",
        "[timers.t]\ncycle = 'P1D'",
        "[timers.t]\nafter = '${a + b}'",
        "[timers.t]\nafter = 'PT${a'",
        "[timers.t]\nat = 2027-01-16T10:00:00Z",
        "[timers.t]\nat = '2 days'",
        "[[timers]]\nafter = 'P1D'",
        "zone = 'Amsterdam'",
        "schema = 'absent.schema.toml'",
        "paths = ['a', ['review']]\n[timers.t]\nafter = 'P1D'\nattached_to = 'reveiw'",
        "[timers.t]\nafter = 'P1D'\ncalendar = 'ofice'\n[calendars.office]\nhours.mon = '9-17'",
        "[timers.t]\nafter = 'P1D'\ncalendar = 'c'\n[calendars.c]\nhours = {}",
        "[calendars.c]\nhours = { mon-fry = ['9am-5pm', '09:00-09:00'] }\nholidays = ['01/02/2027', 'Easter']",
    ];
    let report = |case: &str| {
        let document = load(&format!("workflow = 'W'\n{case}"));
        format!(
            "{}\n{}",
            case.replace('\n', " ⏎ "),
            listed(&document.source, &document.diagnostics)
        )
    };
    insta::assert_snapshot!(cases.map(report).concat());
    assert_eq!(marks(&load("")), [("missing-key", "")]);
}

#[test]
fn expressions_are_checked_for_their_type() {
    for (key, text) in [("at", "1 + 2"), ("until", "[%CurrentDateTime%]"), ("pause_while", "7")] {
        let after = if key == "at" { "" } else { "after = 'P1D'" };
        let document = load(&format!(
            "workflow = 'W'\n[timers.t]\nattached_to = 'a'\n{after}\n{key} = '{text}'"
        ));
        assert_eq!(marks(&document).iter().map(|mark| mark.1).collect::<Vec<_>>(), [text]);
        assert!(
            document.definitions[0].timers[0].faulty && document.workflows[0].timers().is_empty()
        );
    }
}

#[test]
fn a_parent_task_is_known_on_a_boundary_only() {
    let timer = |host: &str| {
        format!("{EXPENSES}[timers.t]\n{host}\nat = 'addDays($ParentTask/DueDate, -2)'")
    };
    assert_eq!(marks(&load(&timer("attached_to = 'review'"))), []);
    assert!(load(&timer("")).has_errors());
}

#[test]
fn a_mistake_in_an_expression_is_placed_through_quotes_and_escapes() {
    for value in [
        r#""if '\u00e9\t\"é' = $A then addDais($B, 1) else $B""#,
        "'addDais($B, 1)'",
        "\"\"\"\r\nif $A \\\r\n    then \\\r\n  addDais\\\n ($B, 1)\r\nelse $B\"\"\"",
        "'''\nif $A = '\\'\r\nthen addDais($B, 1) else $B'''",
    ] {
        let document = load(&format!("workflow = 'W'\ntimers.t.at = {value}"));
        assert_eq!(
            marks(&document).iter().map(|mark| mark.1).collect::<Vec<_>>(),
            ["addDais"],
            "{value}"
        );
        let text = &document.sites[0].text;
        for (offset, _) in text.as_str().char_indices() {
            assert_eq!(
                text.offset_of(text.to_file(Span::at(offset)).start),
                Some(offset),
                "{value}"
            );
        }
    }
}

#[test]
fn an_editor_finds_the_expression_in_half_typed_text() {
    let source = EXPENSES.replace("from = \"$WorkflowContext/Due\"", "from = \"$WorkflowContext/");
    let cursor = source.find("/\ntrack").unwrap() + 1;
    let document = load(&source);
    let site = document.sites.iter().find(|site| site.text.offset_of(cursor).is_some()).unwrap();
    assert_eq!((site.text.as_str(), site.text.offset_of(cursor)), ("$WorkflowContext/", Some(17)));
    let Expects::Expression(Type::DateTime, engine) = &site.expects else { panic!("{site:?}") };
    assert!(engine.schema().variable("WorkflowContext").is_some());
    assert_eq!(document.workflows[0].timers().len(), 3);
}

#[test]
fn every_beginning_of_a_file_loads_with_spans_inside_it() {
    let source = EXPENSES.replace("Cooling", "Cöö\\u00e9");
    for (end, _) in source.char_indices() {
        let document = load(&source[..end]);
        let spans = document.diagnostics.iter().map(|found| found.span);
        for span in spans.chain(document.sites.iter().map(|site| site.text.span())) {
            assert!(source[..end].get(span.start..span.end).is_some(), "{span:?} of {end}");
        }
    }
}

#[test]
fn deep_toml_is_refused() {
    for deep in
        ["[".repeat(100_000), "{a=".repeat(100_000), format!("{{ {}b = 1 }}", "a.".repeat(100_000))]
    {
        assert!(load(&format!("workflow = 'W'\npaths = {deep}")).has_errors());
    }
}

#[test]
fn the_files_that_were_read_make_a_copy_that_stands_alone() {
    let source =
        "workflow = 'W'\nschema = 's.json'\n[calendars.c]\nhours.mon = '9-17'\nholidays = 'h.ics'";
    let files = BTreeMap::from(
        [("s.json", "{}"), ("h.ics", "BEGIN:VCALENDAR\nEND:VCALENDAR"), ("other", "")]
            .map(|(name, text)| (name.to_owned(), text.to_owned())),
    );
    let engine = Engine::default();
    let first = Loader::new(&engine).files(&files).text(source);
    assert_eq!(serde_json::json!(first.bundle)["files"].as_object().unwrap().len(), 2);
    assert_eq!(marks(&first.bundle.load(&engine)), []);
}

#[test]
fn a_file_on_disk_names_others_from_its_own_folder() {
    let folder = super::common::folder(&[
        ("flows/w.timers.toml", "workflow = 'W'\nschema = '../s.toml'\ntimers.t.at = '$Due'"),
        ("s.toml", "variables.Due = 'Date'"),
    ]);
    let engine = Engine::default();
    let document = Loader::new(&engine).path(&folder.path().join("flows/w.timers.toml")).unwrap();
    assert_eq!(marks(&document)[0], ("unknown-type", "../s.toml"));
    assert!(document.diagnostics[0].message.starts_with("at `../s.toml:1:18`"));
}

#[test]
fn keys_are_documented() {
    let keys = keys_in(&["timers", "any", "repeat"]);
    assert_eq!(keys.iter().map(|key| key.name).collect::<Vec<_>>(), ["every", "max", "overlap"]);
    assert_eq!(keys[2].values, ["\"abort\"", "\"allow\""]);
    let manual =
        [include_str!("../../docs/timers.md"), include_str!("../../docs/calendars.md")].concat();
    for key in [&[][..], &["timers", ""], &["timers", "", "repeat"], &["calendars", ""]]
        .iter()
        .flat_map(|path| keys_in(path))
    {
        assert!(manual.contains(&format!("`{}`", key.name)), "{}", key.name);
    }
}

#[cfg(feature = "lsp")]
#[test]
fn the_json_schema_describes_every_table() {
    let schema = duetime::import::timer_file_schema();
    let timer = &schema["properties"]["timers"]["additionalProperties"];
    assert_eq!(timer["additionalProperties"], false);
    assert_eq!(timer["properties"]["repeat"]["properties"]["max"]["minimum"], 1);
    assert_eq!(timer["properties"]["caption"]["description"], "Text for people.");
    assert!(timer["properties"]["kind"].to_string().contains("event-subprocess"));
    assert!(!schema.to_string().contains("$ref"));
}
