//! duetime for JavaScript. Each function takes a text and JSON options, and gives JSON.
//!
//! The typed API is in `../web`. A mistake in the text is part of the answer, and one in the
//! options is thrown.

mod options;
mod simulation;

use duetime::diagnostic::Span;
use duetime::ide::{Language, Utf16};
use duetime::schedule::Schedule;
use duetime::{Diagnostic, Error, Json, Value, Zone};
use serde::Serialize;
use serde_json::json;
use wasm_bindgen::prelude::wasm_bindgen;

use options::Options;

type Answer = Result<String, String>;

/// Seeds `random()`, since wasm has no source of its own.
#[wasm_bindgen]
pub fn seed(seed: f64) {
    fastrand::seed(seed.to_bits());
}

#[wasm_bindgen]
pub fn zones() -> String {
    json!(Zone::names().collect::<Vec<_>>()).to_string()
}

#[wasm_bindgen]
pub fn check(text: &str, options: &str) -> Answer {
    let options = Options::read(options)?;
    let mut answer = json!({"diagnostics": located(options.document(text).diagnostics(), text)});
    if let Language::Expression(expected) = &options.language {
        answer["type"] = json!(options.engine.check(text, expected.clone()).tree.ty);
    }
    Ok(answer.to_string())
}

#[wasm_bindgen]
pub fn complete(text: &str, offset: usize, options: &str) -> Answer {
    let (options, places) = (Options::read(options)?, Utf16::new(text));
    let found = options.document(text).complete(places.bytes(offset), options.context.as_deref());
    Ok(in_utf16(found, &places).to_string())
}

#[wasm_bindgen]
pub fn hover(text: &str, offset: usize, options: &str) -> Answer {
    let (options, places) = (Options::read(options)?, Utf16::new(text));
    let found = options.document(text).hover(places.bytes(offset), &options.situation());
    Ok(in_utf16(found, &places).to_string())
}

#[wasm_bindgen]
pub fn signature(text: &str, offset: usize, options: &str) -> Answer {
    let document = Options::read(options)?.document(text);
    Ok(json!(document.signature_help(Utf16::new(text).bytes(offset))).to_string())
}

#[wasm_bindgen]
pub fn highlights(text: &str, options: &str) -> Answer {
    let found = Options::read(options)?.document(text).highlights();
    Ok(in_utf16(found, &Utf16::new(text)).to_string())
}

#[wasm_bindgen]
pub fn hints(text: &str, options: &str) -> Answer {
    let options = Options::read(options)?;
    let found = options.document(text).hints(Span::new(0, text.len()), &options.situation());
    Ok(in_utf16(found, &Utf16::new(text)).to_string())
}

/// Gives the value as text, which JavaScript cannot round.
#[wasm_bindgen]
pub fn evaluate(text: &str, options: &str) -> Answer {
    let options = Options::read(options)?;
    let (context, zone) =
        (Json(options.context.as_deref().unwrap_or("{}")), options.situation().zone);
    let answer = match options.engine.eval(text, &context, options.now, &zone) {
        Ok(value) => {
            let mut answer = json!({"type": value.ty().category(), "text": value.to_string()});
            if let Value::DateTime(instant) = value {
                answer["local"] = zone.show(instant).into();
            }
            answer
        }
        Err(Error::Compile(report)) => failure("compile", &report.diagnostics, text),
        Err(Error::Eval(error)) => {
            failure("runtime", std::slice::from_ref(error.diagnostic()), text)
        }
    };
    Ok(answer.to_string())
}

#[wasm_bindgen]
pub fn next(text: &str, count: usize, options: &str) -> Answer {
    let options = Options::read(options)?;
    let (zone, most) = (options.situation().zone, options.engine.limits().listed_firings);
    if count > most {
        return Err(format!("count: at most {most} firings can be listed"));
    }
    let answer = match Schedule::parse(text, options.weekdays) {
        Ok(schedule) => {
            let times: Vec<_> = schedule.times(options.now, zone.into()).take(count).collect();
            let local: Vec<_> = times.iter().map(|&at| zone.show(at)).collect();
            json!({"times": times, "local": local})
        }
        Err(mistake) => failure("compile", &[*mistake], text),
    };
    Ok(answer.to_string())
}

#[wasm_bindgen]
pub fn simulate(text: &str, scenario: &str, options: &str) -> Answer {
    Ok(simulation::run(text, scenario, &Options::read(options)?).to_string())
}

fn failure(kind: &str, mistakes: &[Diagnostic], text: &str) -> serde_json::Value {
    let lines: Vec<_> = mistakes.iter().map(|found| format!("{found}; {}", found.help)).collect();
    json!({"error": kind, "message": lines.join("\n"), "diagnostics": located(mistakes, text)})
}

/// Diagnostics as the command prints them, but counted in UTF-16.
fn located(mistakes: &[Diagnostic], text: &str) -> Vec<serde_json::Value> {
    let (lines, places) = (duetime::text::LineIndex::new(text), Utf16::new(text));
    let locate = |found: &Diagnostic| {
        let mut json = in_utf16(found.locate(&lines), &places);
        let (line, column) = places.position(found.span.start);
        (json["line"], json["column"]) = ((line + 1).into(), (column + 1).into());
        json
    };
    mistakes.iter().map(locate).collect()
}

/// An answer as JSON, with each of its byte offsets converted.
fn in_utf16(answer: impl Serialize, places: &Utf16<'_>) -> serde_json::Value {
    let mut json = json!(answer);
    convert(&mut json, places);
    json
}

fn convert(json: &mut serde_json::Value, places: &Utf16<'_>) {
    if let Some(items) = json.as_array_mut() {
        items.iter_mut().for_each(|item| convert(item, places));
    }
    for (key, member) in json.as_object_mut().into_iter().flatten() {
        match (key.as_str(), member.as_u64()) {
            ("start" | "end" | "offset", Some(bytes)) => {
                *member = places.units(bytes as usize).into()
            }
            _ => convert(member, places),
        }
    }
}
