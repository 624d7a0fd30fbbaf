//! The separators and signs of each language.

use crate::base::diagnostic::quoted;
use crate::expr::pattern::error::PatternError;

/// The separators and signs with which a language writes numbers. The default is `en-US`.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Symbols(pub(super) &'static SymbolTable);

#[derive(Debug, PartialEq, Eq)]
pub(super) struct SymbolTable {
    tag: &'static str,
    pub plain: Separators,
    pub money: Separators,
    pub minus: &'static str,
    pub exponent: &'static str,
    pub currency_sign: &'static str,
    pub currency_code: &'static str,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) struct Separators {
    pub point: char,
    pub group: char,
}

impl Symbols {
    /// The symbols for a language tag in any letter case, such as `nl-NL` or `de`.
    ///
    /// # Errors
    /// Fails for a tag that [`Symbols::languages`] lacks.
    pub fn for_language(tag: &str) -> Result<Self, PatternError> {
        let find = |tag: &str| LANGUAGES.iter().find(|known| known.tag.eq_ignore_ascii_case(tag));
        find(tag).map(Self).ok_or_else(|| {
            let language = tag.split(['-', '_']).next().unwrap_or_default();
            let advice = match find(&tag.trim().replace('_', "-")).or_else(|| find(language)) {
                Some(near) => format!("did you mean `{}`?", near.tag),
                None => "use one such as `en-US`, `de-DE` or `fr-FR`".to_owned(),
            };
            let tag = quoted(tag);
            PatternError::Invalid(format!(
                "no number symbols are known for the language tag {tag}; {advice}"
            ))
        })
    }

    /// The language tags that have symbols.
    pub fn languages() -> impl Iterator<Item = &'static str> {
        LANGUAGES.iter().map(|language| language.tag)
    }
}

impl Default for Symbols {
    fn default() -> Self {
        Self(&LANGUAGES[0])
    }
}

const fn language(
    tag: &'static str,
    point: char,
    group: char,
    currency_sign: &'static str,
    currency_code: &'static str,
) -> SymbolTable {
    let plain = Separators { point, group };
    SymbolTable {
        tag,
        plain,
        money: plain,
        minus: "-",
        exponent: "E",
        currency_sign,
        currency_code,
    }
}

impl SymbolTable {
    const fn signs(self, minus: &'static str, exponent: &'static str) -> Self {
        Self { minus, exponent, ..self }
    }

    const fn money(self, point: char, group: char) -> Self {
        Self { money: Separators { point, group }, ..self }
    }
}

/// As `DecimalFormatSymbols` gives them in OpenJDK 21.0.10, with the default first.
static LANGUAGES: &[SymbolTable] = &[
    language("en-US", '.', ',', "$", "USD"),
    language("af-ZA", ',', '\u{A0}', "R", "ZAR"),
    language("bg-BG", ',', '\u{A0}', "€", "EUR"),
    language("ca-ES", ',', '.', "€", "EUR"),
    language("cs", ',', '\u{A0}', "¤", "XXX"),
    language("cs-CZ", ',', '\u{A0}', "Kč", "CZK"),
    language("da", ',', '.', "¤", "XXX"),
    language("da-DK", ',', '.', "kr.", "DKK"),
    language("de", ',', '.', "¤", "XXX"),
    language("de-AT", ',', '\u{A0}', "€", "EUR").money(',', '.'),
    language("de-BE", ',', '.', "€", "EUR"),
    language("de-CH", '.', '\u{2019}', "CHF", "CHF"),
    language("de-DE", ',', '.', "€", "EUR"),
    language("de-LU", ',', '.', "€", "EUR"),
    language("el", ',', '.', "¤", "XXX").signs("-", "e"),
    language("el-GR", ',', '.', "€", "EUR").signs("-", "e"),
    language("en", '.', ',', "¤", "XXX"),
    language("en-AE", '.', ',', "AED", "AED"),
    language("en-AU", '.', ',', "$", "AUD").signs("-", "e"),
    language("en-CA", '.', ',', "$", "CAD"),
    language("en-GB", '.', ',', "£", "GBP"),
    language("en-HK", '.', ',', "HK$", "HKD"),
    language("en-IE", '.', ',', "€", "EUR"),
    language("en-IN", '.', ',', "₹", "INR"),
    language("en-NZ", '.', ',', "$", "NZD"),
    language("en-PH", '.', ',', "₱", "PHP"),
    language("en-SG", '.', ',', "$", "SGD"),
    language("en-ZA", ',', '\u{A0}', "R", "ZAR"),
    language("es", ',', '.', "¤", "XXX"),
    language("es-AR", ',', '.', "$", "ARS"),
    language("es-CL", ',', '.', "$", "CLP"),
    language("es-CO", ',', '.', "$", "COP"),
    language("es-ES", ',', '.', "€", "EUR"),
    language("es-MX", '.', ',', "$", "MXN"),
    language("es-PE", '.', ',', "S/", "PEN"),
    language("es-US", '.', ',', "$", "USD"),
    language("et-EE", ',', '\u{A0}', "€", "EUR").signs("\u{2212}", "×10^"),
    language("fi", ',', '\u{A0}', "¤", "XXX").signs("\u{2212}", "E"),
    language("fi-FI", ',', '\u{A0}', "€", "EUR").signs("\u{2212}", "E"),
    language("fil-PH", '.', ',', "₱", "PHP"),
    language("fr", ',', '\u{202F}', "¤", "XXX"),
    language("fr-BE", ',', '\u{202F}', "€", "EUR"),
    language("fr-CA", ',', '\u{A0}', "$", "CAD"),
    language("fr-CH", ',', '\u{202F}', "CHF", "CHF").money('.', '\u{202F}'),
    language("fr-FR", ',', '\u{202F}', "€", "EUR"),
    language("fr-LU", ',', '.', "€", "EUR"),
    language("he-IL", '.', ',', "₪", "ILS").signs("\u{200E}-", "E"),
    language("hi-IN", '.', ',', "₹", "INR"),
    language("hr-HR", ',', '.', "€", "EUR").signs("\u{2212}", "E"),
    language("hu", ',', '\u{A0}', "¤", "XXX"),
    language("hu-HU", ',', '\u{A0}', "Ft", "HUF"),
    language("id", ',', '.', "¤", "XXX"),
    language("id-ID", ',', '.', "Rp", "IDR"),
    language("is-IS", ',', '.', "kr.", "ISK"),
    language("it", ',', '.', "¤", "XXX"),
    language("it-CH", '.', '\u{2019}', "SFr.", "CHF"),
    language("it-IT", ',', '.', "€", "EUR"),
    language("ja", '.', ',', "¤", "XXX"),
    language("ja-JP", '.', ',', "￥", "JPY"),
    language("ko", '.', ',', "¤", "XXX"),
    language("ko-KR", '.', ',', "₩", "KRW"),
    language("lt-LT", ',', '\u{A0}', "€", "EUR").signs("\u{2212}", "×10^"),
    language("lv-LV", ',', '\u{A0}', "€", "EUR"),
    language("ms-MY", '.', ',', "RM", "MYR"),
    language("nb", ',', '\u{A0}', "¤", "XXX").signs("\u{2212}", "E"),
    language("nb-NO", ',', '\u{A0}', "kr", "NOK").signs("\u{2212}", "E"),
    language("nl", ',', '.', "¤", "XXX"),
    language("nl-BE", ',', '.', "€", "EUR"),
    language("nl-NL", ',', '.', "€", "EUR"),
    language("no-NO", ',', '\u{A0}', "kr", "NOK").signs("\u{2212}", "E"),
    language("pl", ',', '\u{A0}', "¤", "XXX"),
    language("pl-PL", ',', '\u{A0}', "zł", "PLN"),
    language("pt", ',', '.', "¤", "XXX"),
    language("pt-BR", ',', '.', "R$", "BRL"),
    language("pt-PT", ',', '\u{A0}', "€", "EUR"),
    language("ro", ',', '.', "¤", "XXX"),
    language("ro-RO", ',', '.', "RON", "RON"),
    language("ru", ',', '\u{A0}', "¤", "XXX"),
    language("ru-RU", ',', '\u{A0}', "₽", "RUB"),
    language("sk-SK", ',', '\u{A0}', "€", "EUR").signs("-", "e"),
    language("sl-SI", ',', '.', "€", "EUR").signs("\u{2212}", "e"),
    language("sr-RS", ',', '.', "RSD", "RSD"),
    language("sv", ',', '\u{A0}', "¤", "XXX").signs("\u{2212}", "×10^"),
    language("sv-SE", ',', '\u{A0}', "kr", "SEK").signs("\u{2212}", "×10^"),
    language("th-TH", '.', ',', "฿", "THB"),
    language("tr", ',', '.', "¤", "XXX"),
    language("tr-TR", ',', '.', "₺", "TRY"),
    language("uk", ',', '\u{A0}', "¤", "XXX").signs("-", "\u{415}"),
    language("uk-UA", ',', '\u{A0}', "₴", "UAH").signs("-", "\u{415}"),
    language("vi-VN", ',', '.', "₫", "VND"),
    language("zh", '.', ',', "¤", "XXX"),
    language("zh-CN", '.', ',', "¥", "CNY"),
    language("zh-HK", '.', ',', "HK$", "HKD"),
    language("zh-TW", '.', ',', "$", "TWD"),
];
