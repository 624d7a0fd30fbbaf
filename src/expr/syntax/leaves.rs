//! Single lexemes: literals, names, paths and operators, and the usual errors in each.

use std::borrow::Cow;

use pest::iterators::Pair;

use super::ast::{Expr, ExprKind, Operator, Step};
use super::builder::Builder;
use super::codes;
use super::grammar::Rule;
use super::print::{is_writable, string_literal};
use crate::base::decimal::Decimal;
use crate::base::diagnostic::{Diagnostic, Span, quoted, span_of};
use crate::base::limits::Budget;
use crate::expr::schema::Type;

impl<'s> Builder<'s, '_> {
    pub fn leaf(&mut self, rule: Rule, span: Span) -> Expr<'s> {
        let text = span.of(self.source);
        let kind = match rule {
            Rule::path => Some(self.path(text, span)),
            Rule::string => self.string(text, span),
            Rule::number => self.number(text, span),
            Rule::token => self.token(text, span),
            Rule::word => Some(self.bare_word(text, span)),
            Rule::constant => Some(ExprKind::Constant(
                self.name_after(&text[1..], Span::new(span.start, span.start + 1)),
            )),
            Rule::foreign_string => Some(self.foreign_string(text, span)),
            _ => None,
        };
        kind.map_or_else(|| Expr::error(span), |kind| Expr::new(kind, span))
    }

    fn path(&mut self, text: &'s str, span: Span) -> ExprKind<'s> {
        let step = |name: &'s str, start: usize| Step {
            name,
            span: Span::new(start, start + name.len()),
            ty: Type::Unknown,
            key: None,
        };
        let mut steps = Vec::with_capacity(2);
        let mut start = span.start + 1;
        for piece in text[1..].split('/') {
            let name = self.name_after(piece.trim_ascii(), Span::new(start - 1, start));
            let mut offset = start + (piece.len() - piece.trim_ascii_start().len());
            if steps.is_empty() && name.contains('.') {
                self.dotted_variable(name, offset);
                for member in name.split('.') {
                    steps.push(step(member, offset));
                    offset += member.len() + 1;
                }
            } else {
                steps.push(step(name, offset));
            }
            start += piece.len() + 1;
        }
        steps[0].span.start = span.start;
        if steps.len() > self.limits.nesting_in_force() {
            self.too_deep_at.get_or_insert(span.start);
        }
        ExprKind::Path(steps)
    }

    #[cold]
    fn dotted_variable(&mut self, name: &str, start: usize) {
        let dot = start + name.find('.').unwrap_or_default();
        let right = name.replace('.', "/");
        let help = format!("members follow a `/`: {}", quoted(&format!("${right}")));
        let found = Diagnostic::new(
            &codes::FOREIGN_SYNTAX,
            dot..dot + 1,
            "`.` does not select a member",
            help,
        );
        // In `$Order.` a member is still to be typed, but `$n.5` has none.
        let has_members = is_writable(right.trim_end_matches('/'));
        let place = Span::new(start, start + name.len());
        self.report(if has_members { found.fix(place, right) } else { found });
    }

    /// The name after `$`, `@` or `/`, reported if it is missing.
    fn name_after(&mut self, name: &'s str, mark: Span) -> &'s str {
        if name.is_empty() {
            let mark_text = mark.of(self.source);
            let help = match mark_text {
                "$" => "name a variable, as in `$WorkflowContext`",
                "@" => "name a constant, as in `@Sales.GraceDays`",
                _ => "name a member, as in `$Order/Due`",
            };
            self.recover(Diagnostic::new(
                &codes::MISSING_NAME,
                mark,
                format!("a name is missing after `{mark_text}`"),
                help,
            ));
        }
        name
    }

    fn string(&mut self, text: &'s str, span: Span) -> Option<ExprKind<'s>> {
        let quotes = text.bytes().filter(|&byte| byte == b'\'').count();
        if quotes % 2 == 1 {
            let help = "close the string with `'`; a quote inside it is written `''`";
            self.report_unbalanced(|| {
                Diagnostic::new(&codes::UNCLOSED, span, "this string is never closed", help)
            });
            return None;
        }
        let inside = &text[1..text.len() - 1];
        Some(ExprKind::String(if quotes == 2 {
            Cow::Borrowed(inside)
        } else {
            inside.replace("''", "'").into()
        }))
    }

    #[cold]
    fn foreign_string(&mut self, text: &'s str, span: Span) -> ExprKind<'s> {
        let mut characters = text.chars();
        let style = match characters.next() {
            Some('"') => "double quotes",
            Some('`') => "backticks",
            _ => "curly quotes",
        };
        let closed = characters.as_str().strip_suffix(['"', '’', '”', '`', '\'']);
        let inside = closed.unwrap_or(characters.as_str());
        let right = string_literal(inside);
        let help = format!("use single straight quotes: {}", quoted(&right));
        let found = Diagnostic::new(
            &codes::FOREIGN_SYNTAX,
            span,
            format!("{style} do not make a string"),
            help,
        );
        if closed.is_some() {
            self.report(found.replace_with(right))
        } else {
            self.recover(found)
        }
        ExprKind::String(inside.into())
    }

    fn number(&mut self, text: &str, span: Span) -> Option<ExprKind<'s>> {
        if let Ok(integer) = text.parse() {
            return Some(ExprKind::Integer(integer));
        }
        let decimal = match Decimal::parse(text, &Budget::new(self.limits)) {
            Ok(decimal) => decimal,
            Err(error) => {
                self.report(Diagnostic::new(
                    &codes::BAD_NUMBER,
                    span,
                    error.to_string(),
                    "use fewer digits",
                ));
                return None;
            }
        };
        if text.contains(['e', 'E']) {
            self.respell(
                &codes::BAD_NUMBER,
                span,
                "has an exponent, which numbers cannot have",
                &decimal.to_string(),
            );
        } else if text.ends_with('.') {
            self.respell(
                &codes::BAD_NUMBER,
                span,
                "lacks a digit after its point",
                &format!("{text}0"),
            );
        } else if !text.contains('.') {
            self.respell(
                &codes::BAD_NUMBER,
                span,
                "is too large for an Integer, though not for a Decimal",
                &format!("{text}.0"),
            );
        } else {
            return Some(ExprKind::Decimal(decimal));
        }
        None
    }

    fn token(&mut self, text: &'s str, span: Span) -> Option<ExprKind<'s>> {
        let name = text[2..].trim_end_matches([']', '%']).trim_ascii();
        if text.len() == name.len() + 4 && text.ends_with("%]") {
            return Some(ExprKind::Token(name));
        }
        let right = format!("[%{name}%]");
        if text.ends_with("%]") {
            self.respell(&codes::UNEXPECTED_TEXT, span, "has spaces inside", &right);
        } else {
            self.respell(&codes::UNCLOSED, span, "is never closed", &right);
        }
        None
    }

    fn bare_word(&mut self, text: &'s str, span: Span) -> ExprKind<'s> {
        let is = |word: &str| text.eq_ignore_ascii_case(word);
        if is("true") || is("false") || is("empty") {
            self.keyword(span);
            return if is("empty") { ExprKind::Empty } else { ExprKind::Boolean(is("true")) };
        }
        if is("null") || is("nil") || is("undefined") {
            self.respell(
                &codes::FOREIGN_SYNTAX,
                span,
                "is not how the absent value is spelled",
                "empty",
            );
            return ExprKind::Empty;
        }
        ExprKind::Name(text)
    }

    pub fn operator(&mut self, span: Span) -> Operator {
        match span.of(self.source) {
            "+" => Operator::Add,
            "-" => Operator::Subtract,
            "*" => Operator::Multiply,
            ":" | "div" => Operator::Divide,
            "mod" => Operator::Modulo,
            "=" => Operator::Equal,
            "!=" => Operator::NotEqual,
            "<" => Operator::Less,
            "<=" => Operator::LessOrEqual,
            ">" => Operator::Greater,
            ">=" => Operator::GreaterOrEqual,
            "and" => Operator::And,
            "or" => Operator::Or,
            foreign => self.foreign_operator(foreign, span),
        }
    }

    /// Reports another language's operator, and goes on with the one that was meant.
    #[cold]
    fn foreign_operator(&mut self, text: &str, span: Span) -> Operator {
        let (meant, help) = match text.to_ascii_lowercase().as_bytes() {
            b"=>" => (Operator::GreaterOrEqual, "write `>=`"),
            b"=<" => (Operator::LessOrEqual, "write `<=`"),
            [b'=', ..] => (Operator::Equal, "compare with a single `=`"),
            [b'<' | b'!', ..] => (Operator::NotEqual, "write `!=`"),
            [b'&' | b'a', ..] => (Operator::And, "write `and`"),
            [b'|' | b'o', ..] => (Operator::Or, "write `or`"),
            [b'%' | b'm', ..] => (Operator::Modulo, "write `mod`"),
            [b'/' | b'd', ..] => (Operator::Divide, "divide with `div` or `:`"),
            _ => (Operator::Multiply, "write `pow(base, exponent)`"),
        };
        let found = Diagnostic::new(
            &codes::FOREIGN_SYNTAX,
            span,
            format!("{} is not an operator", quoted(text)),
            help,
        );
        // A word needs space around it where the symbol had none.
        let pad = |is_spaced: bool| {
            if is_spaced || meant.precedence() == super::Precedence::Comparison { "" } else { " " }
        };
        let before = pad(self.source[..span.start].ends_with(char::is_whitespace));
        let after = pad(self.source[span.end..].starts_with(char::is_whitespace));
        self.report(if text == "^" {
            found
        } else {
            found.replace_with(format!("{before}{}{after}", meant.symbol()))
        });
        meant
    }

    #[cold]
    pub fn unexpected(&mut self, pair: &Pair<'s, Rule>) {
        let (text, span) = (pair.as_str(), span_of(pair));
        let found = |message: String, help: &str| {
            Diagnostic::new(&codes::UNEXPECTED_TEXT, span, message, help)
        };
        let invisible = text.chars().next().filter(|&first| {
            first.is_whitespace()
                || first.is_control()
                || matches!(first, '\u{200B}'..='\u{200F}' | '\u{FEFF}')
        });
        self.report(match invisible {
            _ if pair.as_rule() == Rule::comment => {
                found("expressions have no comments".to_owned(), "remove the comment")
                    .replace_with("")
            }
            Some(character) => {
                let message = format!(
                    "the invisible character U+{:04X} is not allowed here",
                    u32::from(character)
                );
                found(message, "replace it with a plain space")
                    .fix(Span::new(span.start, span.start + character.len_utf8()), " ")
            }
            None if text == "?" => {
                found("`?` is not an operator".to_owned(), "write `if … then … else …`")
            }
            None if text.starts_with(char::is_alphabetic) => found(
                format!("{} cannot be part of a name", quoted(text)),
                "names have only the letters A to Z, digits and `_`; text goes in single quotes",
            ),
            None => found(
                format!("unexpected {}", quoted(text)),
                &format!("remove the {}", quoted(text)),
            )
            .replace_with(""),
        });
    }
}
