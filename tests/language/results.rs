//! Results that the vectors leave out.

use duetime::time::Weekday;
use duetime::{Engine, Limits, Rounding, Settings, Type, syntax};

use crate::{outcome, sales};

#[track_caller]
fn gives(engine: &Engine, context: &str, cases: &[(&str, &str)]) {
    for (source, want) in cases {
        assert_eq!(outcome(engine, source, context), *want, "{source}");
        assert_eq!(outcome(&engine.clone().without_folding(), source, context), *want, "{source}");
    }
}

#[test]
fn integers_fail_rather_than_wrap() {
    let overflow = "error: the result is too large for an Integer";
    gives(
        &Engine::default(),
        "{}",
        &[
            ("9223372036854775807 + 1", overflow),
            ("-(-9223372036854775808)", overflow),
            ("abs(-9223372036854775808)", overflow),
            ("-9223372036854775808 mod -1", "Integer 0"),
            ("9223372036854775807 + 1.0", "Decimal 9223372036854775808"),
        ],
    );
}

#[test]
fn a_chain_widens_from_left_to_right() {
    gives(
        &Engine::default(),
        "{}",
        &[
            ("1 + 2 + 0.5 + 'a' + 1 + 2", "String 3.5a12"),
            ("7 mod 4 * 3 div 2", "Decimal 4.5"),
            ("if false then 0.5 else 2", "Decimal 2"),
        ],
    );
}

#[test]
fn empty_follows_mendix() {
    gives(
        &sales(),
        r#"{"Lines": []}"#,
        &[
            ("$WorkflowContext/Sales.Order_Customer/Sales.Customer/Name", "Empty empty"),
            ("'a' + $WorkflowContext/Note + $WorkflowContext/Total", "String a"),
            ("$Lines = empty and (if true then $Lines else empty) = empty", "Boolean true"),
            ("length($Lines) + length($WorkflowContext/Note)", "Integer 0"),
            ("toString($WorkflowContext/Due) + getCaption($WorkflowContext/Status)", "String "),
            ("parseInteger($WorkflowContext/Note, empty)", "Empty empty"),
            ("parseInteger($WorkflowContext/Note)", "error: `$WorkflowContext/Note` is empty"),
            ("$WorkflowContext/Note < 'a'", "error: `$WorkflowContext/Note` is empty"),
            ("isMatch('a', $WorkflowContext/Note)", "error: `$WorkflowContext/Note` is empty"),
            (
                "1 = (if $WorkflowContext/isVIPUser then empty else empty)",
                "error: `$WorkflowContext/isVIPUser` is empty",
            ),
        ],
    );
}

#[test]
fn a_failure_in_literals_comes_only_when_it_is_reached() {
    gives(
        &Engine::default(),
        "{}",
        &[
            ("if true then 1 else 1 div 0", "Decimal 1"),
            ("false and isMatch('a', '(')", "Boolean false"),
            ("parseInteger('1', floor(1 div 0))", "error: division by zero"),
        ],
    );
}

#[test]
fn positions_count_utf16_units() {
    gives(
        &Engine::default(),
        "{}",
        &[
            ("substring('a😀b', 1, 2)", "String 😀"),
            ("substring('a😀b', 2, 0)", "String "),
            ("substring('a😀b', 2)", "error: the part would split a character in two"),
            ("find('😀😀', '😀', 1)", "Integer 2"),
            ("findLast('😀😀', '😀', 1)", "Integer 0"),
            ("'😀' < '\u{FF5E}'", "Boolean true"),
        ],
    );
}

#[test]
fn dates_stay_within_the_years_1_to_9999() {
    let outside = "error: the date is outside the years 1 to 9999";
    gives(
        &Engine::default(),
        "{}",
        &[
            ("addYears([%CurrentDateTime%], 8000)", outside),
            ("subtractWeeks([%CurrentDateTime%], -9223372036854775808)", outside),
            ("parseDateTimeUTC('10000', 'yyyy')", outside),
            ("formatDateTimeUTC(parseDateTimeUTC('10000', 'yyyy'), 'yyyy')", "String 10000"),
        ],
    );
}

#[test]
fn captions_come_from_the_schema() {
    gives(
        &sales(),
        "{}",
        &[(
            "getCaption(Sales.Status.Open) + toString(Sales.Status.Open)",
            "String Not yet paidOpen",
        )],
    );
}

#[test]
fn settings_change_results() {
    let settings = Settings {
        rounding: Rounding::HalfEven,
        first_day_of_week: Weekday::Mon,
        lenient_dates: true,
        ..Settings::default()
    };
    gives(
        &Engine::default().with_settings(settings),
        "{}",
        &[
            ("round(2.5) + round(88.725, 2)", "Decimal 90.72"),
            ("[%BeginOfCurrentWeek%]", "DateTime 2027-01-11T00:00:00.000Z"),
            ("parseDateTime('35-11-2015', 'dd-MM-yyyy')", "DateTime 2015-12-05T00:00:00.000Z"),
        ],
    );
}

#[test]
fn the_grammar_stops_nesting_where_the_limit_says() {
    let nested = |depth: usize| format!("{}1{}", "(".repeat(depth), ")".repeat(depth));
    assert_eq!(outcome(&Engine::default(), &nested(Limits::MAX_NESTING), "{}"), "Integer 1");
    let refusal =
        Engine::default().check(&nested(Limits::MAX_NESTING + 1), Type::Unknown).diagnostics;
    assert_eq!(
        refusal.iter().map(|found| found.code).collect::<Vec<_>>(),
        [&syntax::codes::TOO_LARGE]
    );
}
