//! A line as a regular expression, a date pattern and a number pattern, and the next as their text.

use duetime::limits::Budget;
use duetime::pattern::{DatePattern, DateReading, NumberPattern, PatternError, Regex, Symbols};
use duetime::time::Weekday;
use duetime::{Decimal, Rounding, Text, Zone};

use super::choices::Choices;
use super::sound;
use super::world::LIMITS;

pub fn check(bytes: &[u8]) {
    let choices = &mut Choices(bytes);
    let pattern = choices.line();
    // A carriage return or a line separator can be written as it is.
    let text = &choices.line().replace(r"\n", "\n");
    let outcomes =
        [regex(pattern, text), date(pattern, text, choices), number(pattern, text, choices)];
    for error in outcomes.into_iter().filter_map(Result::err) {
        assert!(!error.to_string().contains(char::is_control), "{error:?}");
    }
}

fn budget() -> Budget<'static> {
    Budget::new(&LIMITS)
}

/// A pattern means the same on each of the engines that it can be translated for.
fn regex(pattern: &str, text: &str) -> Result<(), PatternError> {
    let marked = |pattern: &str| {
        Regex::anywhere(pattern, &budget())?.replace(text, "<>", usize::MAX, &budget())
    };
    let found = |pattern: &str| Regex::anywhere(pattern, &budget())?.is_match(text, &budget());
    let is_whole = Regex::whole(pattern, &budget())?.is_match(text, &budget())?;
    // An open quotation or comment would swallow what is put after the pattern.
    if !pattern.contains(r"\Q") && !pattern.contains('#') {
        // Only the backtracking machine can look ahead, and this look always succeeds.
        let backtracking = format!(r"(?:{pattern})(?!\z.)");
        assert_eq!(marked(pattern)?, marked(&backtracking)?, "{pattern:?} in {text:?}");
        assert_eq!(is_whole, found(&format!(r"\A{backtracking}\z"))?, "{pattern:?} in {text:?}");
    }
    Ok(())
}

fn date(source: &str, text: &str, choices: &mut Choices<'_>) -> Result<(), PatternError> {
    let pattern = DatePattern::new(source, &LIMITS)?;
    for wrong in pattern.wrong_letters() {
        sound::span(wrong.span, source);
        assert_ne!(wrong.span.of(source), wrong.replacement);
    }
    let (now, zone) = (choices.instant(), choices.zone());
    let first_day = choices.pick(&[Weekday::Sun, Weekday::Mon, Weekday::Sat]);
    let strict = DateReading { zone, now, lenient: false, first_day };
    let written = |pattern: &DatePattern, zone| {
        let mut text = Text::default();
        pattern.format(now, zone, first_day, &mut text);
        text
    };
    for text in [text, &written(&pattern, zone)] {
        let lenient = pattern.parse(text, &DateReading { lenient: true, ..strict });
        if let Some(read) = pattern.parse(text, &strict) {
            assert_eq!(lenient, Some(read), "{source:?} on {text:?} in {zone}");
        }
    }
    // The fields that are read last decide, so whatever comes before them, the instant is the same.
    let complete = DatePattern::new(&format!("{source}|G yyyy-MM-dd HH:mm:ss.SSS Z"), &LIMITS)?;
    let text = written(&complete, Zone::UTC);
    if let Some(read) = complete.parse(&text, &strict) {
        assert_eq!(read, now, "{source:?} on {text:?} in {zone}");
    }
    Ok(())
}

fn number(source: &str, text: &str, choices: &mut Choices<'_>) -> Result<(), PatternError> {
    let pattern = NumberPattern::new(source, &LIMITS)?;
    let written = |number: &Decimal, symbols| {
        let mut text = Text::default();
        pattern
            .format(number, symbols, Rounding::HalfEven, &budget(), &mut text)
            .ok()
            .map(|()| text)
    };
    let language = Symbols::for_language(choices.text(&["nl-NL", "de-CH", "fr", "sv"]))?;
    let read = [Decimal::parse(text, &budget()), pattern.parse(text, &budget())];
    for number in read.into_iter().flatten() {
        assert_eq!(number.to_string().parse().as_ref(), Ok(&number));
        written(&number, language);
        // Other characters around the digits can be read as part of them.
        let is_plain = source.chars().all(|character| "#0,.".contains(character));
        let english = Symbols::for_language("en-US")?;
        if let Some(text) = written(&number.abs(), english).filter(|_| is_plain) {
            let again = pattern.parse(&text, &budget()).map(|read| written(&read, english));
            assert_eq!(again, Ok(Some(text)), "{source:?} on {number}");
        }
    }
    Ok(())
}
