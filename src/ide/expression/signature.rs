//! The signatures of the call that is being typed.

use pest::iterators::Pair;

use super::expected::suits;
use super::lexemes::pairs;
use crate::expr::functions::{Function, Signature};
use crate::expr::syntax::{ExprKind, Rule};
use crate::ide::{SignatureHelp, SignatureLabel};
use crate::{Engine, Type};

pub(in crate::ide) fn signature_help(
    source: &str,
    cursor: usize,
    engine: &Engine,
) -> Option<SignatureHelp> {
    let analysis = engine.check(source, Type::Unknown);
    let open: Vec<_> = pairs(source, engine).filter_map(|pair| argument_at(pair, cursor)).collect();
    open.into_iter().rev().find_map(|(parenthesis, index)| {
        let name_end = source[..parenthesis].trim_ascii_end().len();
        let call = analysis.tree.descendants().find_map(|node| match &node.kind {
            ExprKind::Call(call) if node.span.start + call.name.len() == name_end => Some(call),
            _ => None,
        })?;
        let function = engine.function_named(call.name)?;
        let mut signatures = function.signatures.iter();
        let viable =
            || signatures.position(|signature| suits(signature, call, index, engine.schema()));
        let labels = function.signatures.iter().map(|signature| label(function, signature, index));
        Some(SignatureHelp {
            doc: function.summary.clone(),
            signatures: labels.collect(),
            active: call.signature.or_else(viable).unwrap_or(0),
        })
    })
}

/// For a list of arguments that holds the cursor: where it opens, and which argument that is.
fn argument_at(pair: Pair<'_, Rule>, cursor: usize) -> Option<(usize, usize)> {
    let span = pair.as_span();
    if pair.as_rule() != Rule::arguments || cursor <= span.start() || cursor > span.end() {
        return None;
    }
    let mut passed = 0;
    for part in pair.into_inner() {
        match part.as_rule() {
            Rule::close if cursor == span.end() => return None,
            Rule::expression if part.as_span().end() < cursor => passed += 1,
            _ => {}
        }
    }
    Some((span.start(), passed))
}

fn label(function: &Function, signature: &Signature, argument: usize) -> SignatureLabel {
    let parameters: Vec<String> = (0..).map_while(|index| signature.param_label(index)).collect();
    let before = format!("{}(", function.name);
    let after = function.label(signature).split_off(before.len() + parameters.join(", ").len());
    let last = if signature.repeats { parameters.len().saturating_sub(1) } else { usize::MAX };
    SignatureLabel { before, parameters, after, active: argument.min(last) }
}
