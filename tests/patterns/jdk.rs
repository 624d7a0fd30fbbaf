//! Answers recorded from OpenJDK 21.0.10 by `java Record.java 1 80`.
//!
//! To compare with a larger set, name its file in `JDK_ANSWERS`.

use std::error::Error;

use duetime::Instant;
use duetime::Text;
use duetime::decimal::{Decimal, Rounding};
use duetime::limits::Budget;
use duetime::pattern::{DatePattern, DateReading, NumberPattern, Regex, Symbols};

#[test]
fn agrees_with_the_jdk() {
    let answers = match std::env::var_os("JDK_ANSWERS") {
        Some(path) => std::fs::read_to_string(path).unwrap(),
        None => include_str!("jdk.jsonl").to_owned(),
    };
    let mut differences = Vec::new();
    for line in answers.lines() {
        let mut case: Vec<Option<String>> = serde_json::from_str(line).unwrap();
        let want = case.pop().unwrap();
        let inputs: Vec<&str> = case.iter().flatten().map(String::as_str).collect();
        let got = answer(&inputs);
        if got.as_ref().ok() != want.as_ref() {
            differences.push(format!("{line} gave {got:?}"));
        }
    }
    assert!(answers.lines().count() > 500);
    assert!(differences.is_empty(), "{}", differences.join("\n"));
}

fn answer(case: &[&str]) -> Result<String, Box<dyn Error>> {
    let budget = &Budget::default();
    let number = |text: &str| text.parse::<Decimal>().unwrap();
    let rounding = |mode| if mode == "HALF_UP" { Rounding::HalfUp } else { Rounding::HalfEven };
    let mut out = Text::default();
    Ok(match *case {
        ["decimal", text] => Decimal::parse(text, budget)?.to_string(),
        ["float", a] => Decimal::from_f64(number(a).to_f64()).unwrap().to_string(),
        ["add", a, b] => number(a).add(&number(b), budget)?.to_string(),
        ["sub", a, b] => number(a).sub(&number(b), budget)?.to_string(),
        ["mul", a, b] => number(a).mul(&number(b), budget)?.to_string(),
        ["rem", a, b] => number(a).rem(&number(b), budget)?.to_string(),
        ["cmp", a, b] => (number(a).cmp(&number(b)) as i8).to_string(),
        ["div", a, b, mode] => number(a).div(&number(b), rounding(mode), budget)?.to_string(),
        ["pow", a, b, mode] => number(a).pow(&number(b), rounding(mode), budget)?.to_string(),
        ["sqrt", a, mode] => number(a).sqrt(rounding(mode), budget)?.to_string(),
        ["round", a, places, mode] => {
            number(a).round(places.parse()?, rounding(mode), budget)?.to_string()
        }
        ["whole", a, mode] => number(a).round_whole(rounding(mode))?.to_string(),
        ["floor", a, _] => number(a).floor()?.to_string(),
        ["ceil", a, _] => number(a).ceil()?.to_string(),
        ["write-date", pattern, zone, first_day, at] => {
            let pattern = DatePattern::new(pattern, budget.limits)?;
            pattern.format(Instant(at.parse()?), zone.parse()?, first_day.parse()?, &mut out);
            out.into()
        }
        ["read-date", pattern, zone, first_day, lenient, text] => {
            let reading = DateReading {
                zone: zone.parse()?,
                now: "2027-06-15T12:00:00Z".parse()?,
                lenient: lenient.parse()?,
                first_day: first_day.parse()?,
            };
            DatePattern::new(pattern, budget.limits)?
                .parse(text, &reading)
                .ok_or("no date")?
                .0
                .to_string()
        }
        ["write-number", pattern, value, tag, mode] => {
            let pattern = NumberPattern::new(pattern, budget.limits)?;
            pattern.format(
                &number(value),
                Symbols::for_language(tag)?,
                rounding(mode),
                budget,
                &mut out,
            )?;
            out.into()
        }
        ["read-number", pattern, text] => {
            NumberPattern::new(pattern, budget.limits)?.parse(text, budget)?.to_string()
        }
        ["match", pattern, text] => {
            Regex::whole(pattern, budget)?.is_match(text, budget)?.to_string()
        }
        ["replace", pattern, text] => {
            Regex::anywhere(pattern, budget)?.replace(text, "<>", usize::MAX, budget)?.into()
        }
        _ => panic!("{case:?} is of no known kind"),
    })
}
