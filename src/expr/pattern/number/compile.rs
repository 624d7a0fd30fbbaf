//! From the text of a number pattern to its parts.

use super::parts::{AffixPart, Affixes, DigitLayout, NumberPattern};
use crate::base::limits::Limits;
use crate::expr::pattern::error::{BadPattern, PatternError, check_length};
use crate::expr::pattern::symbol::{Symbol, unquote};

impl NumberPattern {
    /// Compiles a pattern.
    ///
    /// # Errors
    /// Fails where Java does, as on `0#`, `0.#0`, `0.0.0`, `#,` and `0%%`.
    pub fn new(pattern: &str, limits: &Limits) -> Result<Self, PatternError> {
        check_length(pattern, limits)?;
        compile(pattern).map_err(|bad| bad.locate("number pattern", pattern))
    }
}

fn compile(pattern: &str) -> Result<NumberPattern, BadPattern> {
    let symbols = unquote(pattern)?;
    let mut halves = symbols.split(|symbol| symbol.is(';'));
    let first = Half::read(halves.next().unwrap_or_default(), false)?;
    let second = halves.next().filter(|symbols| !symbols.is_empty());
    let second = second.map(|symbols| Half::read(symbols, true)).transpose()?;
    let allowed = usize::from(!first.number.is_empty());
    if let Some(stray) = symbols.iter().filter(|symbol| symbol.is(';')).nth(allowed) {
        let reason =
            "a `;` goes only between the positive and the negative number; put it in quotes";
        return Err(BadPattern::new(stray.at, reason));
    }

    let layout = match pattern {
        "" => DigitLayout { most_fraction: i32::MAX as usize, group: 3, ..DigitLayout::default() },
        _ => layout(&first.number)?,
    };
    let positive = first.affixes;
    let negative = second.map(|half| half.affixes).filter(|negative| *negative != positive);
    let negative = negative.unwrap_or_else(|| Affixes {
        prefix: [&[AffixPart::Minus], &positive.prefix[..]].concat(),
        suffix: positive.suffix.clone(),
    });
    let money = symbols.iter().any(|symbol| symbol.is('¤'));
    Ok(NumberPattern { positive, negative, layout, shift: first.shift, money })
}

/// The positive or the negative form.
#[derive(Default)]
struct Half {
    affixes: Affixes,
    /// Every `#`, `0`, `,`, `.` and `E`. As in Java, those amid the suffix count too.
    number: Vec<Symbol>,
    shift: u32,
}

impl Half {
    fn read(symbols: &[Symbol], negative: bool) -> Result<Self, BadPattern> {
        let mut half = Self::default();
        let mut symbols = symbols.iter().peekable();
        let mut in_number = false;
        while let Some(&symbol) = symbols.next() {
            if in_number && symbol.is('E') {
                half.number.push(symbol);
                if !negative && symbols.peek().is_none_or(|next| !next.is('0')) {
                    let reason = "an exponent needs a `0` after its `E`; put text in quotes";
                    return Err(BadPattern::new(symbol.at, reason));
                }
                while let Some(zero) = symbols.next_if(|next| next.is('0')) {
                    half.number.push(Symbol { character: 'e', ..*zero });
                }
                in_number = negative;
                continue;
            }
            in_number = !symbol.quoted && "#0,.".contains(symbol.character);
            let piece = match symbol.character {
                _ if in_number => {
                    half.number.push(symbol);
                    continue;
                }
                character if symbol.quoted => AffixPart::Text(character),
                '-' => AffixPart::Minus,
                '¤' if symbols.next_if(|next| next.is('¤')).is_some() => AffixPart::CurrencyCode,
                '¤' => AffixPart::CurrencySign,
                '%' | '‰' if half.shift > 0 => {
                    return Err(BadPattern::new(symbol.at, "there can be only one `%` or `‰`"));
                }
                character @ ('%' | '‰') => {
                    half.shift = if character == '%' { 2 } else { 3 };
                    AffixPart::Text(character)
                }
                character => AffixPart::Text(character),
            };
            let Affixes { prefix, suffix } = &mut half.affixes;
            if half.number.is_empty() { prefix } else { suffix }.push(piece);
        }
        Ok(half)
    }
}

/// Reads the number, in which `e` stands for a `0` of the exponent.
fn layout(number: &[Symbol]) -> Result<DigitLayout, BadPattern> {
    let mut layout = DigitLayout::default();
    let (mut point, mut comma) = (false, None);
    for &Symbol { at, character, .. } in number {
        let bad = |reason| Err(BadPattern::new(at, reason));
        match (character, point) {
            ('#', false) if layout.least_whole > 0 => {
                return bad("before the point, a `#` cannot follow a `0`");
            }
            ('0', true) if layout.most_fraction > layout.least_fraction => {
                return bad("after the point, a `0` cannot follow a `#`");
            }
            ('#' | '0', false) => {
                layout.least_whole += usize::from(character == '0');
                layout.most_whole += 1;
                layout.group += usize::from(comma.is_some());
            }
            ('#' | '0', true) => {
                layout.least_fraction += usize::from(character == '0');
                layout.most_fraction += 1;
            }
            (',', _) => (layout.group, comma) = (0, Some(at)),
            ('.', true) => return bad("there can be only one point"),
            ('.', false) => point = true,
            ('E', _) if layout.exponent.is_some() => {
                return bad("there can be only one exponent");
            }
            ('E', _) if layout.most_whole + layout.most_fraction == 0 => {
                return bad("an exponent needs a `0` or `#` before it");
            }
            _ => layout.exponent = Some(layout.exponent.map_or(0, |zeros| zeros + 1)),
        }
    }
    if let (Some(at), 0) = (comma, layout.group) {
        let reason =
            "a `,` groups the digits before the point, so a `0` or `#` of those must follow it";
        return Err(BadPattern::new(at, reason));
    }
    if point && layout.least_whole + layout.least_fraction == 0 {
        // With no `0` at all, the `#` next to the point counts as one.
        layout.least_whole = layout.most_whole.min(1);
        layout.least_fraction = layout.most_fraction.min(1 - layout.least_whole);
    }
    layout.always_point = point && (layout.most_whole == 0 || layout.most_fraction == 0);
    Ok(layout)
}
