//! A tree as source text, on one line and evenly spaced.

use std::fmt::{self, Display};

use super::ast::{Branch, Expr, ExprKind};

/// A text as a string literal: `isn't` becomes `'isn''t'`.
pub fn string_literal(text: &str) -> String {
    format!("'{}'", text.replace('\'', "''"))
}

/// Whether a name, or several with `/` between them, can stand in an expression. A schema may have
/// others, such as `order-status`, which as a fix would be a subtraction.
pub(crate) fn is_writable(path: &str) -> bool {
    path.split('/').all(|name| {
        name.starts_with(|first: char| first.is_ascii_alphabetic() || first == '_')
            && name.bytes().all(|byte| byte.is_ascii_alphanumeric() || b"_.".contains(&byte))
    })
}

impl Display for Expr<'_> {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        match &self.kind {
            ExprKind::Call(call) => {
                write!(out, "{}(", call.name)?;
                separated(out, &call.arguments, ", ")?;
                out.write_str(")")
            }
            ExprKind::Negate(inner) => write!(out, "-{inner}"),
            ExprKind::Not(inner) => write!(out, "not({inner})"),
            ExprKind::Group(inner) => write!(out, "({inner})"),
            ExprKind::Chain(first, links) => {
                first.fmt(out)?;
                links.iter().try_for_each(|link| {
                    write!(out, " {} {}", link.operator.symbol(), link.operand)
                })
            }
            ExprKind::If(branches, otherwise) => {
                for Branch { condition, value } in branches {
                    write!(out, "if {condition} then {value} else ")?;
                }
                otherwise.fmt(out)
            }
            ExprKind::Error(parts) => separated(out, parts, " "),
            leaf => write_leaf(out, leaf),
        }
    }
}

fn write_leaf(out: &mut fmt::Formatter<'_>, leaf: &ExprKind<'_>) -> fmt::Result {
    match leaf {
        ExprKind::Boolean(value) => write!(out, "{value}"),
        ExprKind::Integer(value) => write!(out, "{value}"),
        ExprKind::Decimal(value) => {
            // Without a point it would read back as an Integer.
            let text = value.to_string();
            write!(out, "{text}{}", if text.contains('.') { "" } else { ".0" })
        }
        ExprKind::String(text) => out.write_str(&string_literal(text)),
        ExprKind::Token(name) => write!(out, "[%{name}%]"),
        ExprKind::Constant(name) => write!(out, "@{name}"),
        ExprKind::Name(name) => out.write_str(name),
        ExprKind::Path(steps) => {
            out.write_str("$")?;
            separated(out, steps.iter().map(|step| step.name), "/")
        }
        _ => out.write_str("empty"),
    }
}

fn separated(
    out: &mut fmt::Formatter<'_>,
    items: impl IntoIterator<Item: Display>,
    separator: &str,
) -> fmt::Result {
    for (index, item) in items.into_iter().enumerate() {
        write!(out, "{}{item}", if index == 0 { "" } else { separator })?;
    }
    Ok(())
}
