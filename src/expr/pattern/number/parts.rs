//! What a number pattern consists of.

use super::symbols::Symbols;
use crate::expr::pattern::locale::Separators;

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
    pub(super) positive: Affixes,
    pub(super) negative: Affixes,
    pub(super) layout: DigitLayout,
    /// The power of ten that `%` or `‰` multiplies by.
    pub(super) shift: u32,
    /// Whether there is a `¤`, with which some countries use other separators.
    pub(super) money: bool,
}

/// What surrounds the digits.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub(super) struct Affixes {
    pub prefix: Vec<AffixPart>,
    pub suffix: Vec<AffixPart>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum AffixPart {
    Text(char),
    Minus,
    CurrencySign,
    CurrencyCode,
}

/// How the digits are arranged.
#[derive(Clone, Copy, Debug, Default)]
pub(super) struct DigitLayout {
    pub least_whole: usize,
    /// The places before the point, `#`s included. Only scientific notation heeds it.
    pub most_whole: usize,
    pub least_fraction: usize,
    pub most_fraction: usize,
    /// Digits between separators; 0 for none.
    pub group: usize,
    pub always_point: bool,
    /// The least digits in the exponent, for scientific notation.
    pub exponent: Option<usize>,
}

impl AffixPart {
    pub(super) fn text(self, Symbols(language): Symbols, buffer: &mut [u8; 4]) -> &str {
        match self {
            Self::Text(character) => character.encode_utf8(buffer),
            Self::Minus => language.minus,
            Self::CurrencySign => language.currency_sign,
            Self::CurrencyCode => language.currency_code,
        }
    }
}

impl NumberPattern {
    pub(super) fn separators(&self, symbols: Symbols) -> Separators {
        if self.money { symbols.0.money } else { symbols.0.plain }
    }
}
