//! Diagnostics. A new case is a line in `mistakes.txt`, and a snapshot to read.

use std::fmt::Write;

use duetime::{Diagnostic, Engine, Type};

use crate::common::vectors;
use crate::sales;

fn fixed(source: &str, found: &Diagnostic) -> Option<String> {
    let fix = found.fix.as_ref()?;
    Some(format!("{}{}{}", &source[..fix.span.start], fix.text, &source[fix.span.end..]))
}

fn describe(source: &str, diagnostics: &[Diagnostic]) -> String {
    let mut text = format!("{source}\n");
    for found in diagnostics {
        let before = source[..found.span.start].chars().count();
        let marks = "^".repeat(found.span.of(source).chars().count().max(1));
        writeln!(
            text,
            "{:before$}{marks}\n    {}: {}\n    help: {}",
            "", found.code.name, found.message, found.help
        )
        .unwrap();
        if let Some(fixed) = fixed(source, found) {
            writeln!(text, "    fix: {fixed}").unwrap();
        }
    }
    text + "\n"
}

#[test]
fn common_slips_get_one_error_in_the_right_place_and_a_fix_that_works() {
    let mut snapshot = String::new();
    for case in vectors("mistakes.jsonl") {
        let engine =
            Engine::new(serde_json::from_value::<duetime::Schema>(case["schema"].clone()).unwrap());
        let source = case["expr"].as_str().unwrap();
        let diagnostics = engine.check(source, Type::Unknown).diagnostics;
        let [found] = &diagnostics[..] else { panic!("{source}: {diagnostics:?}") };
        let [start, end]: [usize; 2] = serde_json::from_value(case["error_at"].clone()).unwrap();
        assert!(found.span.start <= end && start <= found.span.end, "{source}");
        if let Some(fixed) = fixed(source, found) {
            assert_eq!(engine.check(&fixed, Type::Unknown).diagnostics, [], "{fixed}");
        }
        snapshot += &describe(source, &diagnostics);
    }
    insta::assert_snapshot!(snapshot);
}

#[test]
fn each_mistake_is_explained() {
    let engine = sales();
    let explain = |source: &str| {
        let diagnostics = engine.check(source, Type::Unknown).diagnostics;
        assert!(!diagnostics.is_empty(), "{source}");
        describe(source, &diagnostics)
    };
    insta::assert_snapshot!(include_str!("mistakes.txt").lines().map(explain).collect::<String>());
}

#[test]
fn sound_expressions_draw_nothing() {
    for source in [
        "if(true)then$WorkflowContext/Note else'y'",
        "find($WorkflowContext /Note,'x')!=-1or length('')=0",
        "$WorkflowContext/Total:.8*100",
        "not (true) and '// no comment' != '\\'",
        "-9223372036854775808 < -@Sales.GraceDays",
        "$WorkflowContext/Sales.Order_Customer/Sales.VipCustomer/Level + length($Vip/Name)",
        "(if true then $Vip else $WorkflowContext/Sales.Order_Customer) = [%CurrentUser%]",
        "$WorkflowContext/Note != empty and $WorkflowContext/Note != ''",
        "formatDateTime([%CurrentDateTime%], 'YYYY-ww, hh:mm a')",
    ] {
        assert_eq!(sales().check(source, Type::Unknown).diagnostics, [], "{source}");
    }
}

#[test]
fn without_a_schema_names_are_trusted_and_all_else_is_checked() {
    let codes = |source, expected| {
        Engine::default()
            .check(source, expected)
            .diagnostics
            .iter()
            .map(|found| found.code.name)
            .collect::<Vec<_>>()
    };
    assert_eq!(codes("$a/b + @M.C > $c and $d = Mod.Or.If", Type::Boolean), [""; 0]);
    assert_eq!(codes("addDays($a * 2, 1)", Type::Unknown), ["type-mismatch"]);
    assert_eq!(codes("$a + 1", Type::DateTime), ["type-mismatch"]);
    assert_eq!(codes("$a/M.Association/Name", Type::Unknown), ["bad-path"]);
    assert_eq!(codes("empty", Type::Boolean), ["type-mismatch"]);
}

#[test]
fn compiling_needs_a_declaration_only_where_use_fixes_no_type() {
    let compile = |source, expected| {
        Engine::default().compile(source, expected).map(|expression| {
            expression
                .reads()
                .map(|read| format!("{read}: {}", read.ty))
                .collect::<Vec<_>>()
                .join(", ")
        })
    };
    assert_eq!(
        compile("addDays($o/Due, $o/Days * 2 + 1)", Type::DateTime).unwrap(),
        "$o/Due: DateTime, $o/Days: Integer"
    );
    assert_eq!(
        compile("if $o != empty then max($a, $b) else $c", Type::DateTime).unwrap(),
        "$o: Unknown, $a: DateTime, $b: DateTime, $c: DateTime"
    );
    assert_eq!(
        compile("$n + 1 > 3 and $s = M.E.V", Type::Boolean).unwrap(),
        "$n: Decimal, $s: M.E"
    );
    let refusal = compile("$o/Due < $o/Limit", Type::Boolean).unwrap_err().to_string();
    assert_eq!(
        refusal,
        "1:1: the type of `$o/Due` does not follow from its use; declare the member `Due` in a \
         schema"
    );
}

fn helps(source: &str) -> Vec<(String, bool)> {
    let found = duetime::Engine::default().check(source, duetime::Type::Unknown).diagnostics;
    found.into_iter().map(|found| (found.help, found.fix.is_some())).collect()
}

#[test]
fn a_constant_test_draws_a_warning_only_where_it_changes_the_result() {
    for (source, warnings) in [
        ("trim($s) != empty and trim( $s ) != ''", 0),
        ("$n > 1 and ('' = trim($s) or (trim($s) = empty))", 0),
        ("trim($s) != empty and length(trim($s)) > 0", 0),
        ("if trim($s) = empty then 0 else if trim($s) = '' then 0 else 1", 0),
        ("trim($s) != empty", 1),
        ("trim($s) != empty and $s != ''", 1),
        ("trim($s) != empty and trim($t) != ''", 1),
        ("trim($s) != empty or trim($s) != ''", 1),
        ("(empty = trim($s)) and trim($s) = ''", 1),
        ("daysBetween($a, $b) < 0", 1),
        ("0 <= round(hoursBetween($a, $b))", 1),
        ("calendarMonthsBetween($a, $b) = -1", 1),
        ("daysBetween($a, $b) > -0.5", 1),
        ("daysBetween($a, $b) > 0", 0),
        ("daysBetween($a, $b) <= 0", 0),
        ("daysBetween($a, $b) < 1", 0),
        ("daysBetween($a, $b) - 3 < 0", 0),
    ] {
        assert_eq!(helps(source).len(), warnings, "{source}");
    }
}

#[test]
fn another_languages_function_gets_its_equivalent_and_no_fix() {
    for (source, says, has_fix) in [
        ("monthsBetween($a, $b)", "`calendarMonthsBetween`", false),
        ("dayOfWeek($d)", "formatDateTime($date, 'u')", false),
        ("EOMONTH($d, 1)", "endOfMonth", false),
        ("addHoursUTC($d, 1)", "`addHours`, which is the same", false),
        ("isEmpty($s)", "blank text", false),
        ("sin(1)", "see the function reference", false),
        ("string-length($s) > 1", "`length`", false),
        ("year-from-dateTime($d)", "formatDateTime", false),
        ("starts-with($s, 'a')", "`startsWith`", true),
        ("currentDeviceType() = 'Phone'", "`$currentDeviceType`", true),
        ("$a-rond(1.5)", "`round`", true),
    ] {
        let [(help, is_fixed)] = &helps(source)[..] else {
            panic!("{source}: {:?}", helps(source))
        };
        assert!(help.contains(says) && *is_fixed == has_fix, "{source}: {help}");
    }
    assert_eq!(helps("if true then-abs(1) else 4 div-round(2.5)"), []);
}
