//! The one table of functions and tokens.
//!
//! Each entry holds its signatures, its line in the manual, an example and its implementation, so
//! the checker, the evaluator, the editors and the reference page cannot disagree.

mod calendar;
mod conversions;
mod dates;
mod function;
mod host;
mod numbers;
mod positions;
mod site;
mod strings;
mod tokens;

use std::sync::LazyLock;

pub(crate) use function::{DependsOn, ParamRole};
pub use function::{Function, Param, Signature};
pub use host::{HostFunction, HostResult, HostValue};
pub(crate) use site::CallSite;
pub use tokens::{TokenDefinition, token, tokens};

use crate::expr::schema::Named;

static BUILT_IN: LazyLock<Named<Function>> = LazyLock::new(|| {
    let families = [numbers::all(), strings::all(), dates::all(), conversions::all()];
    families
        .into_iter()
        .flatten()
        .map(|function| (function.name.as_str().into(), function))
        .collect()
});

/// The language's own functions, family by family.
pub fn built_in() -> &'static Named<Function> {
    &BUILT_IN
}
