//! What holds for every span, diagnostic and result, whichever text it is about.

use duetime::diagnostic::{Fix, Span};
use duetime::eval::codes::INTERNAL;
use duetime::limits::Exhausted;
use duetime::{Diagnostic, EvalError, Expression, Value};

pub type Outcome = Result<Value, EvalError>;

#[track_caller]
pub fn span(span: Span, text: &str) {
    assert!(text.get(span.start..span.end).is_some(), "{span:?} does not lie in {text:?}");
}

/// It points into the text, and says in two printable lines what is wrong and what to do.
pub fn diagnostic(found: &Diagnostic, text: &str) {
    span(found.span, text);
    for line in [&found.message, &found.help] {
        assert!(!line.is_empty() && !line.contains(char::is_control), "{found:?} in {text:?}");
    }
    if let Some(fix) = &found.fix {
        span(fix.span, text);
        assert_ne!(fix.span.of(text), fix.text, "the fix changes nothing: {found:?} in {text:?}");
    }
}

pub fn fixed(text: &str, fix: &Fix) -> String {
    [&text[..fix.span.start], &fix.text, &text[fix.span.end..]].concat()
}

/// The checker's promise: a value of the type that it found, or a failure that is no type error.
pub fn outcome(expression: &Expression, outcome: &Outcome) {
    match outcome {
        Ok(Value::Empty) => {}
        Ok(value) => {
            assert_eq!(value.ty().category(), expression.ty().category(), "{expression:?}")
        }
        Err(error) => {
            assert_ne!(error.diagnostic().code, &INTERNAL, "{expression:?}");
            diagnostic(error.diagnostic(), expression.source());
        }
    }
}

/// Two ways of evaluating agree, unless one ran out of work, which they spend differently.
#[track_caller]
pub fn same(one: &Outcome, other: &Outcome, source: &str) {
    let ran_out = |outcome: &Outcome| {
        outcome.as_ref().is_err_and(|error| error.to_string() == Exhausted.to_string())
    };
    if !ran_out(one) && !ran_out(other) {
        assert_eq!(one, other, "{source}");
    }
}
