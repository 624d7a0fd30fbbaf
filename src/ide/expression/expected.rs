//! The types that a place in an expression calls for.

use crate::expr::functions::Signature;
use crate::expr::syntax::{Call, Expr, ExprKind};
use crate::ide::ranking::Fit;
use crate::{Engine, Schema, Type};

/// The nodes that hold an offset, outermost first. Between two nodes, it belongs to the later.
pub(super) fn ancestry<'e, 's>(tree: &'e Expr<'s>, offset: usize) -> Vec<&'e Expr<'s>> {
    let child = |parent: &&'e Expr<'s>| {
        let holds =
            |child: &&Expr<'_>| child.span.touches(offset) && child.span.end > child.span.start;
        parent.children().into_iter().rfind(holds)
    };
    std::iter::successors(Some(tree), child).collect()
}

/// The types that suit the last of these nodes, which is a placeholder open to any type.
/// None means that all do.
///
/// The checker settles such a node on the type that its use needs. Only where half-typed text
/// keeps it from that do the node's neighbours tell.
pub(super) fn expected_types(ancestry: &[&Expr<'_>], engine: &Engine) -> Vec<Type> {
    let known = |node: &Expr<'_>| Some(node.ty.clone()).filter(|ty| !is_vague(ty));
    let Some((node, outer)) = ancestry.split_last() else { return Vec::new() };
    if let Some(ty) = known(node) {
        return vec![ty];
    }
    let Some(parent) = outer.last() else { return Vec::new() };
    match &parent.kind {
        ExprKind::Call(call) => {
            let index =
                call.arguments.iter().take_while(|other| !std::ptr::eq(*other, *node)).count();
            let signatures = engine.function_named(call.name).map(|function| &function.signatures);
            let viable = signatures.into_iter().flatten();
            let viable = viable.filter(|signature| suits(signature, call, index, engine.schema()));
            viable.filter_map(|signature| Some(signature.param(index)?.ty.clone())).collect()
        }
        ExprKind::Negate(_) => vec![Type::Decimal],
        ExprKind::Chain(..) => {
            let widened = |ty| if ty == Type::Integer { Type::Decimal } else { ty };
            parent.children().into_iter().filter_map(known).map(widened).take(1).collect()
        }
        _ => expected_types(outer, engine),
    }
}

/// Whether a signature has a parameter at `index`, and takes the arguments before it.
pub(super) fn suits(signature: &Signature, call: &Call<'_>, index: usize, schema: &Schema) -> bool {
    let fits = |(index, argument): (usize, &Expr<'_>)| {
        signature.param(index).is_some_and(|param| schema.accepts(&param.ty, &argument.ty))
    };
    signature.param(index).is_some() && call.arguments.iter().take(index).enumerate().all(fits)
}

pub(super) fn fit(found: &Type, expected: &[Type], schema: &Schema) -> Fit {
    match found {
        _ if expected.is_empty() => Fit::Exact,
        _ if is_vague(found) => Fit::Possible,
        _ if expected.iter().any(|wanted| schema.accepts(wanted, found)) => Fit::Exact,
        Type::Object(_) => Fit::Possible,
        _ => Fit::Wrong,
    }
}

fn is_vague(ty: &Type) -> bool {
    matches!(ty, Type::Unknown | Type::Empty)
}
