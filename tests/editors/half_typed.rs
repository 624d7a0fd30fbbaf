//! Every prefix of a text gives answers, and they are sound.

use std::collections::HashSet;

use duetime::check::codes;
use duetime::diagnostic::Span;
use duetime::ide::{Class, Document, Language, Utf16};
use duetime::{Engine, Schema, Type};
use proptest::prelude::*;
use proptest::test_runner::{Config, RngSeed};
use serde_json::Value;

use crate::common;
use crate::fixture::{ANY, engine, sample, timer};

fn assert_inside(span: Span, text: &str) {
    assert!(text.get(span.start..span.end).is_some(), "{span:?} is not in {text:?}");
}

/// Asks everything about a place, and checks that each span lies on the text's characters.
fn ask_all(document: &Document, offset: usize) {
    let text = document.source();
    let fixes = document.diagnostics().iter().filter_map(|found| Some(found.fix.as_ref()?.span));
    fixes
        .chain(document.diagnostics().iter().map(|found| found.span))
        .for_each(|span| assert_inside(span, text));
    assert_inside(document.complete(offset, None).span, text);
    document.hover(offset, &sample()).inspect(|hover| assert_inside(hover.span, text));
    document.signature_help(offset).inspect(|help| assert!(help.active < help.signatures.len()));
    let hints = document.hints(Span::new(0, text.len()), &sample());
    hints.iter().for_each(|hint| assert_inside(Span::at(hint.offset), text));
    let parts = document.highlights();
    parts.iter().for_each(|part| assert_inside(part.span, text));
    assert!(parts.array_windows().all(|[one, next]| one.span.end <= next.span.start), "{text:?}");
}

/// Types each expression letter by letter, and has the checker judge what is offered, in its place.
fn type_out(cases: impl Iterator<Item = Value>) -> (usize, usize) {
    let about_names = [
        &codes::UNKNOWN_FUNCTION,
        &codes::UNKNOWN_TOKEN,
        &codes::UNKNOWN_VARIABLE,
        &codes::UNKNOWN_MEMBER,
        &codes::UNKNOWN_CONSTANT,
        &codes::UNKNOWN_NAME,
        &codes::BAD_PATH,
    ];
    let (mut prefixes, mut judged) = (0, HashSet::new());
    for (number, case) in cases.enumerate() {
        let schema =
            case.get("schema").map(|schema| serde_json::from_value::<Schema>(schema.clone()));
        let engine = Engine::new(schema.transpose().unwrap().unwrap_or_default());
        let expected =
            case["type"].as_str().map_or(Type::Unknown, |name| engine.schema().resolve(name));
        let source = case["expr"].as_str().unwrap();
        for end in (0..=source.len()).filter(|&end| source.is_char_boundary(end)) {
            prefixes += 1;
            let document = Document::new(
                &source[..end],
                Language::Expression(expected.clone()),
                &engine,
                None,
            );
            let found = document.complete(end, None);
            let start = found.span.start;
            for item in found.items {
                // The language's own names mean the same everywhere.
                let is_built_in =
                    matches!(item.class, Class::Function | Class::Token | Class::Keyword);
                if !judged.insert(((!is_built_in).then_some((number, start)), item.label)) {
                    continue;
                }
                let text =
                    [&source[..start], &item.text, &item.around.unwrap_or_default().concat()]
                        .concat();
                let mistakes = engine.check(&text, Type::Unknown).diagnostics;
                let refusal = mistakes
                    .iter()
                    .find(|found| found.span.end > start && about_names.contains(&found.code));
                assert_eq!(refusal, None, "{text}");
            }
        }
    }
    (prefixes, judged.len())
}

#[test]
fn the_checker_accepts_every_completion() {
    let cases = ["mistakes.jsonl", "documented.jsonl"].map(common::vectors).concat();
    let short = cases.into_iter().filter(|case| case["expr"].as_str().unwrap().len() < 200);
    let (prefixes, completions) = type_out(short.step_by(5));
    assert!(prefixes > 1_000 && completions > 150, "{prefixes}, {completions}");
}

#[test]
#[ignore = "needs JSON Lines of `expr`, `schema` and `type`, named in DUETIME_EXPRESSIONS"]
fn the_checker_accepts_every_completion_in_a_corpus() {
    let corpus = std::fs::read_to_string(std::env::var("DUETIME_EXPRESSIONS").unwrap()).unwrap();
    let (prefixes, completions) =
        type_out(corpus.lines().map(|line| serde_json::from_str(line).unwrap()));
    println!("{prefixes} prefixes, {completions} distinct completions");
    assert!(completions > 0);
}

#[test]
fn every_prefix_of_a_file_gives_answers() {
    let keys = "caption = \"é😀\"\r\nat = \"\"\"\r\nif $Note = '\\U0001F600' \\\r\n then addDays($Order/Placed, 1) else empty\"\"\"\r\n\
        repeat = { every = 'PT${Total}H', max = 2 } # é\r\n[calendars.c]\nhours.mon = ['09:00-17:00']";
    let event = "<startEvent id='é'><timerEventDefinition><timeCycle><![CDATA[R2/]]>PT&#49;H</timeCycle></timerEventDefinition></startEvent>";
    let engine = engine();
    for (text, language) in [(timer(keys), Language::Timers), (event.to_owned(), Language::Bpmn)] {
        let whole = Document::new(&text, language.clone(), &engine, None);
        for offset in 0..text.len() + 2 {
            ask_all(&whole, offset);
            ask_all(
                &Document::new(
                    &text[..text.floor_char_boundary(offset)],
                    language.clone(),
                    &engine,
                    None,
                ),
                offset,
            );
        }
    }
}

#[test]
fn deep_nesting_gives_answers() {
    for opener in ["(", "abs(", "if true then ", "-", "not ", "[", "{a="] {
        for depth in [99, 5_000] {
            let text = opener.repeat(depth) + "$Order/";
            ask_all(&Document::new(&text, ANY, &engine(), None), text.len());
            let file = timer(&format!("x = {text}\nat = '{text}"));
            ask_all(&Document::new(&file, Language::Timers, &engine(), None), file.len());
        }
    }
}

const PIECES: [&str; 36] = [
    "$Order",
    "/",
    "Placed",
    "Sales.",
    "[%",
    "%]",
    "@",
    "(",
    ")",
    ",",
    " ",
    "if ",
    " then ",
    " else ",
    "not",
    "addDays(",
    "'",
    "\"",
    "\"\"\"",
    "\\",
    "\\u00e9",
    "😀",
    "\n",
    "\r\n",
    "\r",
    "=",
    "[",
    "]",
    "{",
    "}",
    "#",
    "\nat = \"",
    "\nafter = '",
    "${",
    "1",
    "\u{FEFF}",
];

fn jumble() -> impl Strategy<Value = String> {
    prop::collection::vec(prop::sample::select(&PIECES[..]), 0..14)
        .prop_map(|pieces| pieces.concat())
}

proptest! {
    #![proptest_config(Config { rng_seed: RngSeed::Fixed(6), failure_persistence: None, ..Config::default() })]

    #[test]
    fn any_jumble_gives_answers(before in jumble(), after in jumble()) {
        for (start, language) in [("", ANY), (&timer(""), Language::Timers), (&timer("at = \""), Language::Timers), ("", Language::Schema)] {
            let text = [start, &before, &after].concat();
            ask_all(&Document::new(&text, language, &engine(), None), start.len() + before.len());
        }
    }

    #[test]
    fn places_are_counted_as_javascript_does(before in jumble(), after in jumble()) {
        let text = before.clone() + &after;
        let places = Utf16::new(&text);
        let units = before.encode_utf16().count();
        prop_assert_eq!((places.units(before.len()), places.bytes(units)), (units, before.len()));
        if !(before.ends_with('\r') && after.starts_with('\n')) {
            let lines = before.replace("\r\n", "\n");
            let lines: Vec<&str> = lines.split(['\r', '\n']).collect();
            let (line, column) = (lines.len() - 1, lines[lines.len() - 1].encode_utf16().count());
            prop_assert_eq!((places.position(before.len()), places.offset(line, column)), ((line, column), before.len()));
        }
    }
}

#[test]
fn a_place_that_does_not_exist_means_the_nearest_before() {
    let places = Utf16::new("a😀\r\nb");
    assert_eq!([places.offset(0, 2), places.offset(0, 99), places.offset(9, 0)], [1, 5, 8]);
    assert_eq!(
        [places.position(3), places.position(6), places.position(99)],
        [(0, 1), (0, 3), (1, 1)]
    );
}
