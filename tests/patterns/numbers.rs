use duetime::Limits;
use duetime::Text;
use duetime::decimal::{NumberError, Rounding};
use duetime::limits::Budget;
use duetime::pattern::{NumberPattern, Symbols};

fn write(value: &str, pattern: &str, tag: &str) -> Text {
    let (mut out, symbols) = (Text::default(), Symbols::for_language(tag).unwrap());
    let pattern = NumberPattern::new(pattern, &Limits::DEFAULT).unwrap();
    pattern
        .format(&value.parse().unwrap(), symbols, Rounding::HalfUp, &Budget::default(), &mut out)
        .unwrap();
    out
}

#[test]
fn a_negative_number_that_rounds_to_zero_keeps_its_sign() {
    assert_eq!(write("-0.001", "0.00", "en-US"), "-0.00");
}

#[test]
fn the_default_language_is_american_english() {
    assert_eq!(Symbols::for_language("EN-us"), Ok(Symbols::default()));
    assert_eq!(write("-1234.5", "¤#,##0.00 ¤¤", "en-US"), "-$1,234.50 USD");
}

#[test]
fn the_manual_lists_every_language() {
    let manual = include_str!("../../docs/patterns.md");
    for tag in Symbols::languages() {
        assert!(manual.contains(&format!("`{tag}`")), "{tag}");
    }
}

#[test]
fn a_huge_exponent_is_refused() {
    let pattern = NumberPattern::new("0", &Limits::DEFAULT).unwrap();
    assert_eq!(pattern.parse("1E999999999", &Budget::default()), Err(NumberError::TooManyDigits));
}

#[test]
fn messages() {
    let patterns = [
        "0#", "0.#0", "0.0.0", "#,", "#.##0,00", "0%%", "0EUR", "0E0.E0", ".E0", ";0", "0;0;0",
        "0 'kg",
    ]
    .map(|pattern| NumberPattern::new(pattern, &Limits::DEFAULT).unwrap_err().to_string());
    let tags =
        ["nl_NL", "de-LI", "Dutch"].map(|tag| Symbols::for_language(tag).unwrap_err().to_string());
    insta::assert_snapshot!([&patterns[..], &tags[..]].concat().join("\n"));
}
