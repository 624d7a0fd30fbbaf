//! Any text as an expression. What follows a line of `---` is its context.

use duetime::syntax::{Expr, ExprKind, parse};
use duetime::{Engine, Instant, Json, Type, Zone};

use super::choices::two_parts;
use super::sound;
use super::world::{CONTEXT, DESCRIBED, LIMITS, TRUSTING};

pub fn check(bytes: &[u8]) {
    let text = String::from_utf8_lossy(bytes);
    let (source, context) = two_parts(&text);
    prints_back(source);
    for engine in [&*DESCRIBED, &*TRUSTING] {
        fixes_do_no_harm(engine, source);
        runs_if_it_checks(engine, source, Json(context.unwrap_or(CONTEXT)));
    }
}

fn prints_back(source: &str) {
    let parsed = parse(source, &LIMITS);
    for node in parsed.tree.descendants() {
        sound::span(node.span, source);
        let holds = |part: &Expr<'_>| {
            node.span.touches(part.span.start) && node.span.touches(part.span.end)
        };
        assert!(node.children().into_iter().all(holds), "{node:?} in {source:?}");
    }
    let printed = parsed.tree.to_string();
    if parsed.diagnostics.is_empty() {
        let again = parse(&printed, &LIMITS);
        assert_eq!(again.diagnostics, [], "{source:?} prints as {printed:?}");
        assert_eq!(shape(&again.tree), shape(&parsed.tree), "{source:?} prints as {printed:?}");
    }
}

/// All that a tree says, without its spans, and without help from the printer.
fn shape(tree: &Expr<'_>) -> Vec<(String, usize)> {
    let label = |node: &Expr<'_>| match &node.kind {
        ExprKind::Path(steps) => steps.iter().flat_map(|step| ["/", step.name]).collect(),
        ExprKind::Call(call) => call.name.to_owned(),
        ExprKind::Chain(_, links) => links.iter().map(|it| format!("{:?} ", it.operator)).collect(),
        leaf if node.children().is_empty() => format!("{leaf:?}"),
        other => format!("{:?}", std::mem::discriminant(other)),
    };
    tree.descendants().map(|node| (label(node), node.children().len())).collect()
}

/// A fix may bring to light an error that its own hid. But it never spoils what was right, and
/// taking one after another comes to an end.
fn fixes_do_no_harm(engine: &Engine, source: &str) {
    const MOST_FIXES: usize = 4;
    let parses = |text: &str| parse(text, &LIMITS).diagnostics.is_empty();
    let mut seen = vec![source.to_owned()];
    let mut was_valid = false;
    for round in 0..MOST_FIXES {
        let text = &seen[round];
        let analysis = engine.check(text, Type::Unknown);
        analysis.diagnostics.iter().for_each(|found| sound::diagnostic(found, text));
        assert!(!(was_valid && analysis.has_errors()), "a fix made an error: {seen:?}");
        was_valid = !analysis.has_errors();
        let Some(fix) = analysis.diagnostics.iter().find_map(|it| it.fix.as_ref()) else { return };
        let fixed = sound::fixed(text, fix);
        assert!(!seen.contains(&fixed), "the fixes go in a circle: {seen:?}");
        assert!(!parses(text) || parses(&fixed), "a fix turned {text:?} into {fixed:?}");
        seen.push(fixed);
    }
}

fn runs_if_it_checks(engine: &Engine, source: &str, context: Json<'_>) {
    let now: Instant = "2027-10-31T00:30Z".parse().unwrap();
    let zone: Zone = "Europe/Amsterdam".parse().unwrap();
    let Ok(mut adaptive) = engine.compile_adaptive(source) else { return };
    assert!(!engine.check(source, Type::Unknown).has_errors(), "{source:?} compiles");
    let adapted = adaptive.compiled_for(&context, &zone).ok().cloned();
    for expression in adapted.into_iter().chain(engine.compile(source, Type::Unknown).ok()) {
        sound::outcome(&expression, &expression.eval(&context, now, &zone));
    }
}
