//! Expression text to a tree, and back.
//!
//! Parsing always gives a tree: what is missing or mistaken becomes an [`ExprKind::Error`] and a
//! diagnostic. [`Engine::check`](crate::Engine::check) gives the same tree with its types.
//!
//! ```
//! use duetime::Limits;
//! use duetime::syntax::{ExprKind, parse};
//!
//! let parsed = parse("addDays( $Order/Due,2 )", &Limits::default());
//! assert!(parsed.diagnostics.is_empty());
//! assert!(matches!(&parsed.tree.kind, ExprKind::Call(call) if call.name == "addDays"));
//! assert_eq!(parsed.tree.to_string(), "addDays($Order/Due, 2)");
//! ```

mod ast;
mod builder;
pub mod codes;
mod grammar;
mod kinds;
mod leaves;
mod nested;
mod print;

use pest::Parser;

pub(crate) use ast::operands;
pub use ast::{Branch, Call, Expr, ExprKind, Link, Operator, Precedence, Step};
pub(crate) use kinds::Kinds;
pub(crate) use print::is_writable;
pub use print::string_literal;

use crate::base::diagnostic::{Diagnostic, Span};
use crate::base::limits::Limits;
use builder::Builder;
#[doc(hidden)]
pub use grammar::{Grammar, Rule};

/// The words that have a meaning of their own.
pub const KEYWORDS: [&str; 11] =
    ["if", "then", "else", "and", "or", "not", "div", "mod", "true", "false", "empty"];

/// A tree, and the errors found on the way to it.
#[derive(Clone, Debug)]
pub struct Parse<'s> {
    /// The whole expression.
    pub tree: Expr<'s>,
    /// The errors in its syntax.
    pub diagnostics: Vec<Diagnostic>,
}

/// Parses an expression, however broken.
pub fn parse<'s>(source: &'s str, limits: &Limits) -> Parse<'s> {
    let failed = |error: Diagnostic| Parse {
        tree: Expr::error(Span::new(0, source.len())),
        diagnostics: vec![error],
    };
    if source.len() > limits.source_bytes {
        let message =
            format!("the expression is longer than the limit of {} bytes", limits.source_bytes);
        let span = Span::at(source.floor_char_boundary(limits.source_bytes));
        return failed(Diagnostic::new(
            &codes::TOO_LARGE,
            span,
            message,
            "move long texts into the context",
        ));
    }
    let mut builder = Builder::new(source, limits);
    // The grammar matches every text, so pest fails only where its guard finds the stack too small.
    let Ok(pairs) = Grammar::parse(Rule::source, source) else {
        return failed(builder.too_deep(0));
    };
    let tree = builder.source(pairs);
    match builder.too_deep_at {
        Some(offset) => failed(builder.too_deep(offset)),
        None => Parse { tree, diagnostics: builder.diagnostics },
    }
}
