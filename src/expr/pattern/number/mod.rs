//! The patterns of Java's `DecimalFormat`.

mod compile;
mod format;
mod parse;
mod symbols;

pub use self::symbols::Symbols;
use super::{PatternError, check_length};
use crate::base::limits::Limits;

/// A pattern that writes and reads numbers, such as `#,##0.00;(#,##0.00)`.
///
/// ```
/// use duetime::decimal::Rounding;
/// use duetime::limits::Budget;
/// use duetime::pattern::{NumberPattern, Symbols};
///
/// let budget = Budget::default();
/// let pattern = NumberPattern::new("#,##0.00", budget.limits)?;
/// let total = pattern.parse("1,234.565", &budget)?;
///
/// let mut text = Default::default();
/// pattern.format(&total, Symbols::for_language("nl-NL")?, Rounding::HalfUp, &budget, &mut text)?;
/// assert_eq!(text, "1.234,57");
/// # Ok::<(), Box<dyn std::error::Error>>(())
/// ```
#[derive(Clone, Debug)]
pub struct NumberPattern {
    positive: Affixes,
    negative: Affixes,
    layout: Layout,
    /// The power of ten that `%` or `‰` multiplies by.
    shift: u32,
    /// Whether there is a `¤`, with which some countries use other separators.
    money: bool,
}

/// What surrounds the digits.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
struct Affixes {
    prefix: Vec<Piece>,
    suffix: Vec<Piece>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
enum Piece {
    Text(char),
    Minus,
    CurrencySign,
    CurrencyCode,
}

/// How the digits are arranged.
#[derive(Clone, Copy, Debug, Default)]
struct Layout {
    least_whole: usize,
    /// The places before the point, `#`s included. Only scientific notation heeds it.
    most_whole: usize,
    least_fraction: usize,
    most_fraction: usize,
    /// Digits between separators; 0 for none.
    group: usize,
    always_point: bool,
    /// The least digits in the exponent, for scientific notation.
    exponent: Option<usize>,
}

impl NumberPattern {
    /// Compiles a pattern.
    ///
    /// # Errors
    /// Fails where Java does, as on `0#`, `0.#0`, `0.0.0`, `#,` and `0%%`.
    pub fn new(pattern: &str, limits: &Limits) -> Result<Self, PatternError> {
        check_length(pattern, limits)?;
        compile::compile(pattern).map_err(|fault| fault.locate("number pattern", pattern))
    }
}

impl Piece {
    fn text(self, Symbols(language): Symbols, buffer: &mut [u8; 4]) -> &str {
        match self {
            Self::Text(character) => character.encode_utf8(buffer),
            Self::Minus => language.minus,
            Self::CurrencySign => language.currency_sign,
            Self::CurrencyCode => language.currency_code,
        }
    }
}
