//! The parser that pest generates.

#![allow(missing_docs, reason = "generated code")]

#[derive(pest_derive::Parser)]
#[grammar = "../grammar/expression.pest"]
pub struct Grammar;
