//! Literals, tokens, constants and enumeration values.

use super::checker::{ANYTHING, Checker, Inferred};
use super::codes;
use super::equivalents::hyphenated_call;
use crate::base::diagnostic::{Diagnostic, Span, listed, nearest, quoted};
use crate::base::spelling::only;
use crate::expr::functions::{token, tokens};
use crate::expr::schema::{Named, Type, lookup, split_enumeration};
use crate::expr::syntax::{ExprKind, is_writable, string_literal};

pub(super) fn keys<T>(named: &Named<T>) -> impl Iterator<Item = &str> {
    named.keys().map(|name| &**name)
}

/// Those of a schema's names that a fix may offer.
pub(super) fn writable<'a>(names: impl Iterator<Item = &'a str>) -> impl Iterator<Item = &'a str> {
    names.filter(|name| is_writable(name))
}

/// "it has `a`, `b` and `c`".
pub(super) fn listing(owner: &str, names: impl Iterator<Item = impl AsRef<str>>) -> String {
    let names = listed(names);
    match names.rsplit_once(", ") {
        None if names.is_empty() => format!("{owner} has none; declare it in the schema"),
        None => format!("{owner} has only {names}"),
        Some((first, last)) => format!("{owner} has {first} and {}", last.replace('…', "more")),
    }
}

impl<'s> Checker<'_, '_, 's> {
    pub(super) fn leaf(&mut self, leaf: &mut ExprKind<'s>, span: Span) -> Inferred {
        Inferred::Known(match leaf {
            ExprKind::Boolean(_) => Type::Boolean,
            ExprKind::Integer(_) => Type::Integer,
            ExprKind::Decimal(_) => Type::Decimal,
            ExprKind::String(_) => Type::String,
            ExprKind::Token(name) => return self.token(name, span),
            ExprKind::Constant(name) => return self.constant(name, span),
            ExprKind::Name(name) => return self.enumeration_value(name, span),
            ExprKind::Path(steps) => return self.path(steps),
            _ => Type::Empty,
        })
    }

    fn token(&mut self, name: &str, span: Span) -> Inferred {
        if let Some(token) = token(name) {
            return Inferred::Known(token.ty.clone());
        }
        self.report(|this| {
            let text = quoted(span.of(this.source));
            let in_xpath = |help: &str| {
                Diagnostic::new(
                    &codes::UNKNOWN_TOKEN,
                    span,
                    format!("{text} exists only in XPath"),
                    help,
                )
            };
            match name
                .strip_suffix("Length")
                .filter(|unit| this.scope.function(&format!("add{unit}s")).is_some())
            {
                Some(unit) => in_xpath(&format!("shift a date with `add{unit}s`")),
                None if name == "CurrentObject" || name.starts_with("UserRole_") => {
                    in_xpath("use a variable")
                }
                None => {
                    let meant = nearest(name, tokens().map(|token| token.name.as_str()))
                        .map(|name| format!("[%{name}%]"));
                    let message = format!("there is no token {text}");
                    let help = "tokens look like `[%CurrentDateTime%]` and `[%BeginOfCurrentDay%]`";
                    Diagnostic::new(&codes::UNKNOWN_TOKEN, span, message, help).suggest(meant)
                }
            }
        });
        ANYTHING
    }

    fn constant(&mut self, name: &str, span: Span) -> Inferred {
        let schema = &self.scope.schema;
        match lookup(&schema.constants, name) {
            Some((_, ty)) if *ty != Type::Unknown => return Inferred::Known(ty.clone()),
            Some((key, _)) => return self.on_trust(&[&format!("@{key}")]),
            None if name.is_empty() => {}
            None if is_qualified(name, 2) && schema.trusts(name) => {
                return self.on_trust(&[span.of(self.source)]);
            }
            None => self.report(|_| {
                let known = || writable(keys(&schema.constants));
                let meant = nearest(name, known())
                    .or_else(|| only(known().filter(|known| split_enumeration(known).1 == name)));
                let help = match is_qualified(name, 2) {
                    true => listing(
                        "the schema",
                        keys(&schema.constants).map(|name| format!("@{name}")),
                    ),
                    false => "a constant is written `@Module.Name`".to_owned(),
                };
                let message = format!("there is no constant {}", quoted(&format!("@{name}")));
                Diagnostic::new(&codes::UNKNOWN_CONSTANT, span, message, help)
                    .suggest(meant.map(|name| format!("@{name}")))
            }),
        }
        ANYTHING
    }

    fn enumeration_value(&mut self, name: &str, span: Span) -> Inferred {
        let schema = &self.scope.schema;
        let (enumeration, key) = split_enumeration(name);
        match lookup(&schema.enumerations, enumeration) {
            Some((known, values)) => {
                let is_trusted = || schema.trusts(known) && is_qualified(name, 3);
                if !values.contains_key(key) && !is_trusted() {
                    self.report(|_| {
                        let meant = nearest(key, writable(keys(values)))
                            .map(|key| format!("{enumeration}.{key}"));
                        let message = format!("`{known}` has no value {}", quoted(key));
                        let help =
                            listing("it", keys(values).map(|key| format!("{enumeration}.{key}")));
                        Diagnostic::new(&codes::UNKNOWN_NAME, span, message, help).suggest(meant)
                    });
                }
                Inferred::Known(Type::Enumeration(known.clone()))
            }
            None if is_qualified(name, 3) && schema.trusts(name) => {
                Inferred::Known(Type::Enumeration(enumeration.into()))
            }
            None => {
                match hyphenated_call(self.source, span.start) {
                    Some(call) if call.start < span.start => {}
                    Some(call) => self.report(|this| this.no_function(call.into())),
                    None => self.report(|this| this.unknown_name(name, span)),
                }
                ANYTHING
            }
        }
    }

    fn unknown_name(&self, name: &str, span: Span) -> Diagnostic {
        let schema = &self.scope.schema;
        let (enumeration, key) = split_enumeration(name);
        let first = name.split(['.', '/']).next().unwrap_or_default();
        let with_key = || {
            let enumerations = schema.enumerations.iter();
            let having = enumerations.filter(|(_, values)| values.contains_key(key));
            writable(having.map(|(name, _)| &**name))
        };
        let path = |path: String| is_writable(&path).then(|| format!("${path}"));
        let meant = if name.contains('/') && name.split(['.', '/']).any(str::is_empty) {
            None
        } else if let Some((variable, members)) = name.split_once('/') {
            path(format!("{}/{members}", variable.replace('.', "/")))
        } else if self.scope.variable(first).is_some() {
            path(name.split('.').filter(|step| !step.is_empty()).collect::<Vec<_>>().join("/"))
        } else if token(name).is_some() {
            Some(format!("[%{name}%]"))
        } else if schema.constants.contains_key(name) {
            Some(format!("@{name}"))
        } else {
            let close = nearest(enumeration, with_key()).or_else(|| only(with_key()));
            close.map(|enumeration| format!("{enumeration}.{key}"))
        };
        let message = match is_qualified(name, 3) {
            true => format!("there is no enumeration {}", quoted(enumeration)),
            false => format!("{} means nothing by itself", quoted(name)),
        };
        let help = match self.scope.function(name) {
            Some(_) => format!("call it with parentheses: `{name}(…)`"),
            None if is_qualified(name, 3) => listing("the schema", keys(&schema.enumerations)),
            None if name.contains('.') => {
                "an enumeration value is written `Module.Enumeration.Value`".to_owned()
            }
            None => format!(
                "write {} for text, or {} for a variable",
                quoted(&string_literal(name)),
                quoted(&format!("${name}"))
            ),
        };
        Diagnostic::new(&codes::UNKNOWN_NAME, span, message, help).suggest(meant)
    }
}

/// Whether a name is that many identifiers joined by points.
pub(super) fn is_qualified(name: &str, parts: usize) -> bool {
    name.split('.')
        .all(|part| part.starts_with(|first: char| !first.is_ascii_digit()) && !part.contains('/'))
        && name.split('.').count() == parts
}
