//! Why an evaluation fails.

use std::fmt::{self, Display};
use std::sync::Arc;

use crate::base::decimal::NumberError;
use crate::base::diagnostic::{Code, Diagnostic, Span, quoted};
use crate::base::limits::Exhausted;
use crate::expr::pattern::{LocaleError, PatternError};

/// The failures of evaluation.
pub mod codes {
    crate::base::diagnostic::codes! {
        Error EMPTY_VALUE "empty-value"
            "A value is `empty` where that has no meaning, such as in a sum or a condition.";
        Error BAD_VALUE "bad-value"
            "An operation has no result for these values, such as a division by zero, or its result is past a limit.";
        Error BAD_CONTEXT "bad-context"
            "The context is no JSON object, or a value in it has the wrong type.";
        Error HOST_FAILED "host-failed"
            "One of the host's functions failed, or is declared but not supplied.";
        Error INTERNAL "internal"
            "A checked expression met a type error. That is a bug in duetime; please report it.";
    }
}

/// An evaluation that gave no value. As a [`miette::Diagnostic`] it shows the place in the source.
#[derive(Clone, PartialEq, Eq)]
pub struct EvalError(Box<Details>);

#[derive(Clone, PartialEq, Eq)]
struct Details {
    diagnostic: Diagnostic,
    is_placed: bool,
    source: Arc<str>,
}

impl EvalError {
    #[cold]
    pub(crate) fn new(
        code: &'static Code,
        message: impl Into<String>,
        help: impl Into<String>,
    ) -> Self {
        let diagnostic = Diagnostic::new(code, Span::default(), message, help);
        Self(Box::new(Details { diagnostic, is_placed: false, source: Arc::default() }))
    }

    #[cold]
    pub(crate) fn out_of_range() -> Self {
        Self::new(
            &codes::BAD_VALUE,
            "the date is outside the years 1 to 9999",
            "check the date and the amount",
        )
    }

    /// Gives the error a place, unless a deeper node has.
    #[cold]
    pub(crate) fn at(mut self, span: Span) -> Self {
        if !self.0.is_placed {
            (self.0.diagnostic.span, self.0.is_placed) = (span, true);
        }
        self
    }

    /// Compiled code does not hold its source, so the text joins the error on its way out.
    #[cold]
    pub(crate) fn in_source(self, source: &Arc<str>) -> Self {
        let mut error = self.at(Span::new(0, source.len()));
        let diagnostic = &mut error.0.diagnostic;
        if diagnostic.code == &codes::EMPTY_VALUE {
            let text = diagnostic.span.of(source);
            diagnostic.message = format!("{} is empty", quoted(text));
            let name = text.trim_matches(|it: char| it.is_whitespace() || "()".contains(it));
            let is_name =
                |rest: &str| rest.chars().all(|it| it.is_alphanumeric() || "_.".contains(it));
            if name.strip_prefix('@').is_some_and(is_name) {
                // A `failed` event shows no help, so the message itself says what to do.
                diagnostic.message = missing_constant(name);
                diagnostic.help =
                    "a constant's value is never read from a project or a schema".into();
            }
        }
        error.0.source = source.clone();
        error
    }

    /// The code, the span in the expression, the message and the help.
    pub fn diagnostic(&self) -> &Diagnostic {
        &self.0.diagnostic
    }
}

/// `name` has its `@`.
pub(crate) fn missing_constant(name: &str) -> String {
    let example = quoted(&format!("{{\"{name}\": …}}"));
    format!("the constant {} has no value; give it in the context, as in {example}", quoted(name))
}

impl Display for EvalError {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        out.write_str(&self.0.diagnostic.message)
    }
}

impl fmt::Debug for EvalError {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(out, "{self}; {}", self.0.diagnostic.help)
    }
}

impl std::error::Error for EvalError {}

impl miette::Diagnostic for EvalError {
    fn code(&self) -> Option<Box<dyn Display + '_>> {
        self.0.diagnostic.code()
    }

    fn help(&self) -> Option<Box<dyn Display + '_>> {
        self.0.diagnostic.help()
    }

    fn labels(&self) -> Option<Box<dyn Iterator<Item = miette::LabeledSpan> + '_>> {
        self.0.diagnostic.labels()
    }

    fn source_code(&self) -> Option<&dyn miette::SourceCode> {
        Some(&self.0.source)
    }
}

/// Why a node gives no value. With `empty` as one reason, values themselves need no `Option`.
#[derive(Debug)]
pub(crate) enum Stop {
    Empty,
    Failed(EvalError),
}

impl Stop {
    #[cold]
    pub fn bad_value(message: impl Into<String>, help: &str) -> Self {
        EvalError::new(&codes::BAD_VALUE, message, help).into()
    }

    #[cold]
    pub fn overflow() -> Self {
        Self::bad_value(
            "the result is too large for an Integer",
            "compute with Decimals, as in `1.0 * …`",
        )
    }

    #[cold]
    pub fn out_of_range() -> Self {
        EvalError::out_of_range().into()
    }

    #[cold]
    pub fn internal() -> Self {
        EvalError::new(
            &codes::INTERNAL,
            "a value has a type that the checker did not foresee",
            "please report this expression",
        )
        .into()
    }

    /// Places a failure, and lets `empty` pass.
    #[cold]
    pub fn at(self, span: Span) -> Self {
        match self {
            Self::Empty => Self::Empty,
            Self::Failed(error) => Self::Failed(error.at(span)),
        }
    }

    /// Makes `empty` a failure too.
    #[cold]
    pub fn required_at(self, &span: &Span) -> Self {
        match self {
            Self::Empty => EvalError::new(
                &codes::EMPTY_VALUE,
                "",
                "give it a value, or test it first with `!= empty`",
            )
            .at(span)
            .into(),
            failed => failed.at(span),
        }
    }
}

impl From<EvalError> for Stop {
    fn from(error: EvalError) -> Self {
        Self::Failed(error)
    }
}

impl From<NumberError> for Stop {
    #[cold]
    fn from(error: NumberError) -> Self {
        Self::bad_value(error.to_string(), "guard against these values with an `if`")
    }
}

impl From<PatternError> for Stop {
    #[cold]
    fn from(error: PatternError) -> Self {
        match error {
            PatternError::Locale(error) => error.into(),
            _ => Self::bad_value(error.to_string(), "check the pattern"),
        }
    }
}

impl From<LocaleError> for Stop {
    #[cold]
    fn from(error: LocaleError) -> Self {
        let help = "choose a locale that writes this in the same way, as in `--locale en_GB`";
        Self::bad_value(error.to_string(), help)
    }
}

impl From<Exhausted> for Stop {
    #[cold]
    fn from(error: Exhausted) -> Self {
        Self::bad_value(
            error.to_string(),
            "use shorter texts and numbers, or raise the limit on work",
        )
    }
}
