//! What may be typed in an expression.

use super::expected::{ancestry, expected_types, fit};
use super::{Uses, highlights};
use crate::base::diagnostic::Span;
use crate::expr::functions::{self, Function};
use crate::expr::syntax::{ExprKind, Step};
use crate::ide::ranking::{Fit, Ranking};
use crate::ide::{Class, Completion, Completions, Highlight};
use crate::{Engine, Type};

pub(in crate::ide) fn complete(
    source: &str,
    cursor: usize,
    expected: &Type,
    engine: &Engine,
    uses: &Uses<'_>,
) -> Option<Completions> {
    let lexemes = highlights(source, engine);
    if lexemes.iter().any(|lexeme| holds_text_at(lexeme, cursor)) {
        return None;
    }
    let (sigil, span) = half_typed(source, cursor);
    let (before, after) = (&source[..span.start], &source[span.end..]);
    let mut ranking = Ranking::new(&source[span.start..cursor]);
    let earlier = &lexemes[..lexemes.partition_point(|lexeme| lexeme.span.end <= span.start)];
    let is_member = sigil.is_empty() && before.trim_ascii_end().ends_with('/');
    if !is_member && ends_in_value(before, earlier) {
        let operators = operators(source, earlier).filter(|_| sigil.is_empty());
        operators.for_each(|word| ranking.add(Completion::new(word, Class::Keyword, "")));
        return Some(ranking.finish(span));
    }

    // A name that no schema has is open to every type, so the checker tells which it needs here.
    let probe = [before, if is_member { "_ " } else { "$_ " }, after].concat();
    let analysis = engine.check(&probe, expected.clone());
    let ancestry = ancestry(&analysis.tree, span.start);
    let wanted = expected_types(&ancestry, engine);
    let ExprKind::Path(steps) = &ancestry.last()?.kind else { return None };
    let owners = &steps[..steps.iter().position(|step| step.span.start == span.start)?];
    let mut candidates = Candidates { engine, wanted, ranking, uses, after };
    if is_member {
        candidates.members(&before[steps[0].span.start..], owners);
    } else {
        candidates.values(sigil);
    }
    Some(candidates.ranking.finish(span))
}

/// Whether the cursor is inside a string, a number or a comment, or at its end.
fn holds_text_at(&Highlight { span, class }: &Highlight, cursor: usize) -> bool {
    let is_text = matches!(class, Class::String | Class::Number | Class::Comment);
    is_text && span.start < cursor && cursor <= span.end
}

/// The sigil of the name at the cursor, and the whole of that name.
fn half_typed(source: &str, cursor: usize) -> (&'static str, Span) {
    let in_name = |letter: char| letter.is_ascii_alphanumeric() || matches!(letter, '_' | '.');
    let before = source[..cursor].trim_end_matches(in_name);
    let sigil = ["$", "@", "[%", "["].into_iter().find(|sigil| before.ends_with(sigil));
    let sigil = sigil.unwrap_or_default();
    let start = before.len() - sigil.len();
    let mut rest = &source[cursor..];
    if start < cursor {
        rest = rest.trim_start_matches(in_name);
    }
    if sigil.starts_with('[') {
        rest = rest.strip_prefix("%]").or(rest.strip_prefix(']')).unwrap_or(rest);
    }
    (sigil, Span::new(start, source.len() - rest.len()))
}

fn ends_in_value(before: &str, lexemes: &[Highlight]) -> bool {
    let before = before.trim_ascii_end();
    match lexemes.last().filter(|last| last.span.end == before.len()) {
        Some(Highlight { class: Class::Operator, .. }) => false,
        Some(Highlight { class: Class::Keyword, span }) => {
            matches!(span.of(before), "true" | "false" | "empty")
        }
        _ => !before.is_empty() && !before.ends_with(['(', ',']),
    }
}

/// The words that may follow a value: what an open `if` is waiting for, and the operators.
fn operators(source: &str, lexemes: &[Highlight]) -> impl Iterator<Item = &'static str> {
    let mut awaited = Vec::new();
    for Highlight { span, .. } in lexemes.iter().filter(|word| word.class == Class::Keyword) {
        match span.of(source) {
            "if" => awaited.extend(["else", "then"]),
            "then" | "else" => drop(awaited.pop()),
            _ => {}
        }
    }
    awaited.pop().into_iter().chain(["and", "or", "div", "mod"])
}

struct Candidates<'a> {
    engine: &'a Engine,
    wanted: Vec<Type>,
    ranking: Ranking,
    uses: &'a Uses<'a>,
    /// The text after the name.
    after: &'a str,
}

impl Candidates<'_> {
    fn values(&mut self, sigil: &str) {
        let (engine, schema) = (self.engine, self.engine.schema());
        let allows = |own: &str| own.starts_with(sigil);
        let undeclared = self.uses.after(&[], engine);
        let declared = engine.variables().map(|(name, _)| (name.to_string(), Type::Unknown));
        let constants = schema.constants.keys().map(|name| (format!("@{name}"), Type::Unknown));
        for (name, likely) in declared.chain(undeclared).chain(constants) {
            if name.starts_with('@') && allows("@") {
                self.name("", &name, Class::Constant, likely);
            } else if allows("$") {
                self.name("", &format!("${name}"), Class::Variable, likely);
            }
        }
        for token in functions::tokens().filter(|_| allows("[%")) {
            let item = Completion::new(format!("[%{}%]", token.name), Class::Token, &token.ty);
            self.typed(Completion { doc: token.summary.clone(), ..item }, [&token.ty]);
        }
        if !sigil.is_empty() {
            return;
        }
        for word in ["true", "false"] {
            self.typed(Completion::new(word, Class::Keyword, "Boolean"), [&Type::Boolean]);
        }
        let not = Completion::new("not", Class::Keyword, "Boolean");
        self.typed(Completion { around: self.parentheses(), ..not }, [&Type::Boolean]);
        engine.functions().for_each(|function| self.function(function));
        for (enumeration, values) in &schema.enumerations {
            for key in values.keys() {
                let name = format!("{enumeration}.{key}");
                self.name("", &name, Class::EnumerationValue, Type::Unknown);
            }
        }
        for word in ["if", "empty"] {
            self.typed(Completion::new(word, Class::Keyword, ""), [&Type::Unknown]);
        }
    }

    /// What may follow `path`, whose steps are `owners`.
    fn members(&mut self, path: &str, owners: &[Step<'_>]) {
        let (Some(owner), schema) = (owners.last(), self.engine.schema()) else { return };
        match &owner.ty {
            Type::Object(target) | Type::List(target)
                if owner.key.is_some() && owner.name.contains('.') =>
            {
                let inherits = |entity: &&_| schema.lineage(entity).any(|parent| parent == target);
                for entity in [target].into_iter().chain(schema.entities.keys().filter(inherits)) {
                    self.name(path, entity, Class::Type, Type::Unknown);
                }
            }
            Type::Object(entity) => {
                for (name, ty) in schema.members(entity) {
                    match ty {
                        // An association leads on only through its entity.
                        Type::Object(target) | Type::List(target)
                            if name.contains('.') && !self.after.starts_with('/') =>
                        {
                            let steps = format!("{name}/{target}");
                            self.name(path, &steps, Class::Member, Type::Unknown);
                        }
                        _ => self.name(path, name, Class::Member, Type::Unknown),
                    }
                }
            }
            _ => {}
        }
        for (name, likely) in self.uses.after(owners, self.engine) {
            self.name(path, &name, Class::Member, likely);
        }
    }

    /// Offers a name if the checker accepts it after `path`, with the type that it gives.
    fn name(&mut self, path: &str, name: &str, class: Class, likely: Type) {
        self.ranking.offer(name, || {
            let text = [path, name].concat();
            let analysis = self.engine.check(&text, Type::Unknown);
            let is_name = matches!(
                analysis.tree.kind,
                ExprKind::Path(_) | ExprKind::Constant(_) | ExprKind::Name(_)
            );
            if !is_name || analysis.has_errors() {
                return None;
            }
            let ty = if analysis.tree.ty == Type::Unknown { likely } else { analysis.tree.ty };
            let detail = if ty == Type::Unknown { String::new() } else { ty.to_string() };
            Some((
                Completion::new(name, class, detail),
                fit(&ty, &self.wanted, self.engine.schema()),
            ))
        });
    }

    fn function(&mut self, function: &Function) {
        let (name, signatures) = (&function.name, &function.signatures);
        let is_word = name.starts_with(|first: char| !first.is_ascii_digit())
            && name.bytes().all(|letter| letter.is_ascii_alphanumeric() || letter == b'_');
        let Some(first) = signatures.first().filter(|_| is_word) else { return };
        let item = Completion::new(name, Class::Function, &function.label(first)[name.len()..]);
        let around =
            self.parentheses().map(|pair| if first.params.is_empty() { ["()", ""] } else { pair });
        let item = Completion { doc: function.summary.clone(), around, ..item };
        self.typed(item, signatures.iter().map(|signature| &signature.returns));
    }

    /// Offers an item that gives one of these types.
    fn typed<'t>(&mut self, item: Completion, types: impl IntoIterator<Item = &'t Type>) {
        let fits = types.into_iter().map(|ty| fit(ty, &self.wanted, self.engine.schema()));
        let best = fits.min().unwrap_or(Fit::Wrong);
        self.ranking.offer(&item.label.clone(), || Some((item, best)));
    }

    fn parentheses(&self) -> Option<[&'static str; 2]> {
        (!self.after.starts_with('(')).then_some(["(", ")"])
    }
}
