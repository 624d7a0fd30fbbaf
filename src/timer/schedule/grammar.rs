//! The parser of `grammar/iso8601.pest`.

use pest::iterators::Pair;

use crate::base::diagnostic::Span;

#[derive(pest_derive::Parser)]
#[grammar = "../grammar/iso8601.pest"]
pub(super) struct ScheduleGrammar;

pub(super) type Node<'a> = Pair<'a, Rule>;

pub(super) fn span(node: &Node<'_>) -> Span {
    Span::new(node.as_span().start(), node.as_span().end())
}
