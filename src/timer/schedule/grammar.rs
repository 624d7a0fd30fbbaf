//! The parser of `grammar/iso8601.pest`.

use pest::iterators::Pair;

#[derive(pest_derive::Parser)]
#[grammar = "../grammar/iso8601.pest"]
pub(super) struct ScheduleGrammar;

pub(super) type Node<'a> = Pair<'a, Rule>;
