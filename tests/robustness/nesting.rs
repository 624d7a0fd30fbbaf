//! The deepest expressions that the limit allows fit a 2 MiB stack, in a debug build too.

use duetime::ide::{Document, Language, Sample};
use duetime::{Engine, Instant, Json, Limits, Type, Zone};

use crate::nested;

const CONTEXT: &str = r#"{"n": 1, "no": false, "yes": true, "text": "a"}"#;
/// Every level of precedence, each waiting for its right operand.
const LEVELS: &str = "$no or $yes and 0 < $n + $n * ";

/// Takes a source through every pass, and gives its value or the message of its first mistake.
fn outcome(source: String) -> String {
    let passes = move || {
        let engine = Engine::default();
        let analysis = engine.check(&source, Type::Unknown).clone();
        assert!(analysis.has_errors() || analysis.tree.to_string() == source);
        let document = Document::new(&source, Language::Expression(Type::Unknown), &engine, None);
        let innermost = source.find(')').unwrap_or(source.len()) - 1;
        let sample = Sample { now: Instant(0), zone: Zone::UTC, context: Some(CONTEXT) };
        document.complete(innermost, sample.context);
        document.hover(innermost, &sample);
        document.highlights();
        let value = engine.eval(&source, &Json(CONTEXT), Instant(0), &Zone::UTC);
        value.map_or_else(|error| error.to_string(), |value| value.to_string())
    };
    std::thread::Builder::new().stack_size(2 << 20).spawn(passes).unwrap().join().unwrap()
}

#[test]
fn each_form_nests_to_the_limit() {
    for (open, inner, close, levels, value) in [
        ("(", "$n", ")", 1, "1"),
        ("-", "$n", "", 1, "1"),
        ("abs(", "$n", ")", 1, "1"),
        ("not(", "$yes", ")", 1, "true"),
        ("if $yes then ", "$n", " else 0", 1, "1"),
        ("replaceAll(", "$text", ", '(a)', 'a')", 1, "a"),
        ("max(0, 0.5 + $n * ", "$n", ")", 1, "51"),
        (&format!("toString({LEVELS}length("), "$text", "))", 2, "true"),
        (&format!("(if {LEVELS}"), "$n", " then 1 else 0)", 2, "1"),
    ] {
        let depth = Limits::MAX_NESTING / levels;
        assert_eq!(outcome(nested(open, inner, close, depth)), value, "{open}");
        assert!(outcome(nested(open, inner, close, depth + 1)).contains("nested more"), "{open}");
    }
}

#[test]
fn mistakes_nest_to_the_limit_with_every_precedence_at_each_depth() {
    for (open, close) in [("(", ")"), ("abs(", ")"), ("nothing(1 ", ""), ("if ", ""), ("not(", "")]
    {
        let source = nested(&format!("{LEVELS}{open}"), "$n", close, Limits::MAX_NESTING);
        let message = outcome(source);
        assert!(message.starts_with("1:") && !message.contains("nested more"), "{open}: {message}");
    }
}

#[test]
fn a_deep_regular_expression_fits_below_the_deepest_call() {
    let deepest = |groups| {
        let test = format!("length(replaceAll($text, '{}', ''))", nested("(b|", "a", ")+", groups));
        outcome(nested("abs(0 + $n * ", &test, ")", Limits::MAX_NESTING - 2))
    };
    assert_eq!(deepest(30), "0");
    assert!(deepest(10_000).contains("deep"));
}
