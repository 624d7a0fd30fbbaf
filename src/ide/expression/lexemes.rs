//! The words of an expression, from the same grammar as its tree, which has no place for keywords.

use pest::Parser;
use pest::iterators::Pair;

use crate::Engine;
use crate::base::diagnostic::Span;
use crate::expr::syntax::{Grammar, KEYWORDS, Rule};
use crate::ide::{Class, Highlight};

/// Every match of the grammar, each before those inside it.
pub(super) fn pairs<'s>(source: &'s str, engine: &Engine) -> impl Iterator<Item = Pair<'s, Rule>> {
    let is_allowed = source.len() <= engine.limits().source_bytes;
    let parsed = is_allowed.then(|| Grammar::parse(Rule::source, source).ok()).flatten();
    parsed.into_iter().flat_map(|pairs| pairs.flatten())
}

/// Each word, literal and operator, in order.
pub(in crate::ide) fn highlights(source: &str, engine: &Engine) -> Vec<Highlight> {
    let mut found = Vec::new();
    for pair in pairs(source, engine) {
        let (start, text) = (pair.as_span().start(), pair.as_str());
        let is_keyword = || KEYWORDS.iter().any(|word| word.eq_ignore_ascii_case(text.trim_end()));
        let is_called = || source[start + text.len()..].trim_ascii_start().starts_with('(');
        let class = match pair.as_rule() {
            Rule::path => {
                found.extend(steps(text, start));
                continue;
            }
            Rule::if_keyword | Rule::then_keyword | Rule::else_keyword => Class::Keyword,
            Rule::word | Rule::operator | Rule::stray if is_keyword() => Class::Keyword,
            Rule::word if is_called() => Class::Function,
            Rule::word if text.contains('.') => Class::EnumerationValue,
            Rule::operator | Rule::sign => Class::Operator,
            Rule::constant => Class::Constant,
            Rule::token => Class::Token,
            Rule::number => Class::Number,
            Rule::string | Rule::foreign_string => Class::String,
            Rule::comment => Class::Comment,
            _ => continue,
        };
        let text = if class == Class::Keyword { text.trim_ascii_end() } else { text };
        found.push(Highlight { span: Span::new(start, start + text.len()), class });
    }
    found
}

fn steps(path: &str, mut start: usize) -> impl Iterator<Item = Highlight> {
    let mut after_association = false;
    path.split('/').map(move |step| {
        let name = step.trim_ascii();
        let indent = step.len() - step.trim_ascii_start().len();
        let span = Span::new(start + indent, start + indent + name.len());
        start += step.len() + 1;
        let class = match name {
            _ if name.starts_with('$') => Class::Variable,
            _ if after_association => Class::Type,
            _ => Class::Member,
        };
        after_association = class == Class::Member && name.contains('.');
        Highlight { span, class }
    })
}
