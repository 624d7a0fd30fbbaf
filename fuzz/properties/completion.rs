//! Any text in an editor, with the cursor anywhere. The first byte chooses its language, and `‸`
//! marks a place that is sure to be tried.

use duetime::diagnostic::Span;
use duetime::ide::{Document, Language, Sample, Utf16};
use duetime::{Type, Zone};

use super::sound;
use super::world::{CONTEXT, DESCRIBED, TRUSTING};

/// How many other offsets are tried, spread over the text.
const OFFSETS: usize = 6;

pub fn check(bytes: &[u8]) {
    let Some((&kind, bytes)) = bytes.split_first() else { return };
    let (language, engine) = match kind {
        b'T' => (Language::Timers, &TRUSTING),
        b'B' => (Language::Bpmn, &DESCRIBED),
        b'S' => (Language::Schema, &TRUSTING),
        b'P' => (Language::Project, &TRUSTING),
        b'J' => (Language::Scenario, &TRUSTING),
        b'U' => (Language::Expression(Type::Unknown), &TRUSTING),
        _ => (Language::Expression(Type::DateTime), &DESCRIBED),
    };
    let marked = String::from_utf8_lossy(bytes);
    let text = &marked.replacen('‸', "", 1);
    let document = Document::new(text, language, engine, None);
    let now = "2027-03-27T12:00Z".parse().unwrap();
    let sample = Sample { now, zone: Zone::UTC, context: Some(CONTEXT) };

    document.diagnostics().iter().for_each(|found| sound::diagnostic(found, text));
    let highlights = document.highlights();
    highlights.iter().for_each(|part| sound::span(part.span, text));
    assert!(
        highlights.is_sorted_by(|a, b| a.span.end <= b.span.start),
        "{highlights:?} in {text:?}"
    );
    for hint in document.hints(Span::new(0, text.len()), &sample) {
        sound::span(Span::at(hint.offset), text);
    }
    // Some of these lie inside a character, and the last is past the end.
    let spread = (1..=OFFSETS).map(|step| (text.len() + 1) * step / OFFSETS);
    for offset in spread.chain(marked.find('‸')) {
        answers_at(&document, offset, &sample);
    }
}

fn answers_at(document: &Document, offset: usize, sample: &Sample<'_>) {
    let text = document.source();
    let cursor = text.floor_char_boundary(offset);
    let found = document.complete(offset, sample.context);
    sound::span(found.span, text);
    assert!(found.span.touches(cursor), "{:?} is away from {cursor} in {text:?}", found.span);
    assert!(found.items.iter().all(|item| !item.text.is_empty()), "{found:?} in {text:?}");
    if let Some(hover) = document.hover(offset, sample) {
        sound::span(hover.span, text);
    }
    if let Some(help) = document.signature_help(offset) {
        assert!(help.active < help.signatures.len(), "{help:?} in {text:?}");
    }
    let units = Utf16::new(text);
    assert_eq!(units.units(cursor), text[..cursor].encode_utf16().count(), "{text:?}");
    assert_eq!(units.bytes(units.units(cursor)), cursor, "{text:?}");
}
