//! What a part of an expression is, and what it comes to.

use super::expected::ancestry;
use crate::base::diagnostic::Span;
use crate::expr::functions::{self, Function};
use crate::expr::schema::{lookup, split_enumeration};
use crate::expr::syntax::ExprKind;
use crate::ide::sample::with_work_cap;
use crate::ide::{Hint, Hover, Sample};
use crate::{Engine, Explanation, Json, Type};

pub(in crate::ide) fn hover(
    source: &str,
    cursor: usize,
    expected: &Type,
    engine: &Engine,
    sample: &Sample<'_>,
) -> Option<Hover> {
    let analysis = engine.check(source, expected.clone());
    let node = *ancestry(&analysis.tree, cursor).last().filter(|node| node.span.touches(cursor))?;
    let named = |span: Span, ty: &Type| {
        let doc = if *ty == Type::Unknown { "No schema describes this." } else { "" };
        let title = format!("{}: {ty}", span.of(source));
        Hover { span, title, doc: doc.to_owned(), facts: Vec::new() }
    };
    let mut evaluated = node.span;
    let mut hover = match &node.kind {
        ExprKind::Call(call) => {
            let span = Span::new(node.span.start, node.span.start + call.name.len());
            let function = engine.function_named(call.name).filter(|_| span.touches(cursor))?;
            Hover { span, ..about(function, call.signature) }
        }
        ExprKind::Token(name) => {
            let token = functions::token(name)?;
            Hover { doc: token.summary.clone(), ..named(node.span, &token.ty) }
        }
        ExprKind::Path(steps) => {
            let step =
                steps.iter().find(|step| step.span.touches(cursor) && !step.name.is_empty())?;
            evaluated.end = step.span.end;
            let is_by_use = step.ty == Type::Unknown && evaluated == node.span;
            let title = named(step.span, if is_by_use { &node.ty } else { &step.ty }).title;
            Hover { title, ..named(step.span, &step.ty) }
        }
        ExprKind::Constant(_) => named(node.span, &node.ty),
        ExprKind::Name(name) if node.ty != Type::Unknown => {
            let facts = caption(name, engine).map(|caption| format!("caption: {caption}"));
            return Some(Hover {
                facts: facts.into_iter().collect(),
                ..named(node.span, &node.ty)
            });
        }
        ExprKind::Error(_) | ExprKind::Name(_) => return None,
        _ if node.ty == Type::Unknown => return None,
        _ => Hover { span: node.span, title: node.ty.to_string(), ..Hover::default() },
    };
    if !node.is_literal() {
        let span = if evaluated == node.span { node.ungrouped().span } else { evaluated };
        let whole = explain(source, engine, sample);
        let part = whole.iter().flat_map(|whole| &whole.parts).find(|part| part.span == span);
        let value = part.map(|part| part.value.brief(sample.zone));
        let value = value.or_else(|| value_of(span.of(source), engine, sample));
        hover.facts.extend(value.map(|value| format!("= {value}")));
        // An object that is only tested, or only passed through, has no value of its own.
        let has_value = !matches!(node.ty, Type::Object(_) | Type::List(_) | Type::Unknown);
        let is_reached = |whole: Explanation| {
            whole.result.is_err() || whole.parts.iter().any(|it| it.span == node.ungrouped().span)
        };
        if has_value && !whole.is_none_or(is_reached) {
            hover.facts.push("not reached in this evaluation".to_owned());
        }
    }
    Some(hover)
}

/// The value of a whole expression, to show at `offset`.
pub(in crate::ide) fn hint(
    source: &str,
    offset: usize,
    engine: &Engine,
    sample: &Sample<'_>,
) -> Option<Hint> {
    let value = value_of(source, engine, sample).filter(|value| value != source.trim())?;
    let tooltip = format!("The value at {}", sample.zone.show(sample.now));
    Some(Hint { offset, label: format!("= {value}"), tooltip })
}

fn about(function: &Function, chosen: Option<usize>) -> Hover {
    let all = &function.signatures[..];
    let shown = chosen.and_then(|index| all.get(index..=index)).unwrap_or(all);
    let labels: Vec<String> = shown.iter().map(|signature| function.label(signature)).collect();
    let example = function.example.as_ref().map(|example| {
        format!("\n\nFor example, `{}` gives `{}`.", example.source, example.result)
    });
    let doc = function.summary.clone() + &example.unwrap_or_default();
    Hover { title: labels.join("\n"), doc, ..Hover::default() }
}

fn caption<'e>(name: &str, engine: &'e Engine) -> Option<&'e str> {
    let (enumeration, key) = split_enumeration(name);
    lookup(&engine.schema().enumerations, enumeration)?.1.get(key)?.as_deref()
}

/// How an expression is evaluated, if that does not depend on a missing context.
fn explain(source: &str, engine: &Engine, sample: &Sample<'_>) -> Option<Explanation> {
    let adaptive = with_work_cap(engine).compile_adaptive(source).ok()?;
    let context = sample.context.or(adaptive.reads().next().is_none().then_some("{}"))?;
    adaptive.explain(&Json(context), sample.now, &sample.zone).ok()
}

fn value_of(source: &str, engine: &Engine, sample: &Sample<'_>) -> Option<String> {
    Some(explain(source, engine, sample)?.result.ok()?.brief(sample.zone))
}
