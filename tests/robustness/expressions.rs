//! Large expressions work, and hostile ones get an answer or a refusal.

use serde_json::{Value, json};

use crate::common::{Run, duetime, duetime_in, folder};
use crate::{assert_refused, nested, numbered};

const TOO_MUCH_WORK: &str = "takes more work than";
/// A hundredth of the default, so that a debug build reaches it quickly.
const LESS_WORK: &str = "--limit=work=5000000";

fn eval(source: &str) -> Run {
    duetime(&["eval", "-"], source)
}

fn eval_with(source: &str, context: &str, options: &[&str]) -> Run {
    let folder = folder(&[("context.json", context)]);
    duetime_in(folder.path(), &[&["eval", "-", "--context=context.json"], options].concat(), source)
}

fn eval_in(schema: &Value, source: &str) -> Run {
    let folder = folder(&[("schema.json", &schema.to_string())]);
    duetime_in(folder.path(), &["eval", "-", "--schema=schema.json", LESS_WORK], source)
}

fn members(count: usize, member: impl Fn(usize) -> (String, Value)) -> Value {
    Value::Object((0..count).map(member).collect())
}

#[test]
fn large_real_expressions_simply_work() {
    let branches = numbered(2_000, "", |n| format!("if $n = {n} then 'branch {n}' else "));
    for (source, result) in [
        (branches + "'none'", "branch 1999\n"),
        (["$n"; 5_000].join(" + "), "9995000\n"),
        (nested("(", "$n", " + 1)", 60), "2059\n"),
        (format!("length('{}')", "é".repeat(265_819)), "265819\n"),
    ] {
        assert_eq!(eval_with(&source, r#"{"n": 1999}"#, &[]).stdout, result);
    }
}

#[test]
fn deep_nesting_is_refused() {
    for source in [
        nested("(", "1", ")", 200_000),
        "abs(".repeat(100_000),
        "if (".repeat(60),
        "-".repeat(300_000) + "1",
        "not ".repeat(100_000),
        format!("$a{}", "/a".repeat(100_000)),
    ] {
        assert_refused(&eval(&source), "nested more than 100 levels");
    }
    assert_refused(&eval(&"if (".repeat(49)), "never closed");
    assert_refused(&eval(&"1 + ".repeat(300_000)), "longer than the limit of 1048576 bytes");
}

#[test]
fn huge_numbers_are_refused() {
    for source in [
        &"9".repeat(900_000),
        &format!("0.{}1", "0".repeat(900_000)),
        "pow(pow(pow(9, 999), 999), 999)",
        "pow(9, pow(9, 9))",
        "parseDecimal('1E999999999') + 1",
        "parseDecimal('1E-999999999', '0') + 1",
    ] {
        assert_refused(&eval(source), "more digits than the limit");
    }
}

#[test]
fn rounding_to_two_billion_places_has_an_answer() {
    assert_eq!(eval("round(1.25, 2000000000)").stdout, "1.25\n");
    assert_eq!(eval("round(1.25, -2000000000)").stdout, "0\n");
}

#[test]
fn growing_strings_are_refused() {
    let source = nested("replaceAll(", "'a'", ", 'a', 'aaaaaaaaaa')", 30);
    assert_refused(&eval(&source), "longer than the limit of 16777216 bytes");
}

#[test]
fn backtracking_ends() {
    let text = "a".repeat(5_000);
    assert_eq!(eval(&format!("isMatch('{text}', '(a+)+b')")).stdout, "false\n");
    for call in [r"isMatch($a, '(a+)+\1b')", "replaceAll($a, '(?=a*b)', '')"] {
        let context = json!({"a": text}).to_string();
        assert_refused(&eval_with(call, &context, &[LESS_WORK]), TOO_MUCH_WORK);
    }
}

#[test]
fn many_bounded_operations_share_one_budget() {
    let context = json!({
        "text": "é".repeat(20_000), "due": "2027-01-01", "letters": "y".repeat(20_000),
        "object": members(2_000, |n| (format!("k{n}"), json!(n))), "list": vec![json!({}); 2_000],
    });
    let context =
        context.to_string().replacen('{', &format!("{{\"long\": {}.5,", "7".repeat(4_000)), 1);
    for test in [
        "pow(9, 9999) > 0",
        "sqrt($long) > 0",
        "$long * $long > 0",
        "max($long, $long) > 0",
        "toString($long) != ''",
        "length($text) > 0",
        "toUpperCase($text) != ''",
        "not(isMatch($text, '.*b'))",
        r"not(isMatch('', '\pL{9}'))",
        "formatDateTime($due, $letters) != ''",
        "$object = $object",
        "$list = $list",
    ] {
        assert_eq!(eval_with(test, &context, &[LESS_WORK]).stdout, "true\n", "{test}");
        let many = eval_with(&[test; 2_000].join(" and "), &context, &[LESS_WORK]);
        assert_refused(&many, TOO_MUCH_WORK);
    }
}

#[test]
fn reading_a_context_has_a_budget() {
    let enumerations = numbered(1_000, " or ", |n| format!("$a = Sales.E{n}.Open"));
    let objects = numbered(50, " or ", |depth| format!("$a{} = $b", "/a".repeat(depth)));
    let long = json!("x".repeat(100_000)).to_string();
    for (source, context) in [
        (&*enumerations, format!(r#"{{"a": {long}}}"#)),
        (&enumerations, format!("{{{}}}", [r#""a": null"#; 1_000].join(","))),
        (&objects, nested(r#"{"a":"#, &long, "}", 60)),
        ("$a > 0", format!("{{{}}}", [r#""a": 1E9999"#; 10_000].join(","))),
        ("$a = $b", json!({"a": vec![json!({}); 100_000]}).to_string()),
    ] {
        assert_refused(&eval_with(source, &context, &[LESS_WORK]), TOO_MUCH_WORK);
    }
}

#[test]
fn a_member_may_be_read_as_many_types() {
    let source = numbered(40, " and ", |n| format!("$a = Sales.E{}.Open", n % 20));
    assert_eq!(eval_with(&source, r#"{"a": "Open"}"#, &[]).stdout, "true\n");
}

#[test]
fn a_sweep_has_one_budget_for_its_year() {
    let source = format!("addDays([%CurrentDateTime%], {})", ["$n"; 1_000].join(" * "));
    let run = eval_with(&source, r#"{"n": 1}"#, &["--sweep=2027", LESS_WORK]);
    assert_refused(&run, "more work than a sweep");
}

#[test]
fn wide_contexts_work_and_deep_ones_are_refused() {
    let context = members(20_000, |n| (format!("v{n}"), json!(1))).to_string();
    assert_eq!(
        eval_with(&numbered(20_000, "+", |n| format!("$v{n}")), &context, &[]).stdout,
        "20000\n"
    );
    let deep = format!(r#"{{"a": {}}}"#, nested("[", "", "]", 1_000_000));
    assert_refused(&eval_with("$b", &deep, &[]), "the context");
}

#[test]
fn a_wide_schema_still_suggests_names() {
    let schema = json!({"variables": members(20_000, |n| (format!("Total{n}"), json!("Integer")))});
    let source = numbered(1_000, " + ", |n| format!("$Totl{n}"));
    assert_refused(&eval_in(&schema, &source), "`$Total42`");
}

#[test]
fn inheritance_is_followed_through_32_generalizations() {
    let schema = json!({
        "variables": {"a": "E0"},
        "entities": members(10_000, |n| (format!("E{n}"), json!({format!("m{n}"): "Integer"}))),
        "generalizations": members(10_000, |n| (format!("E{n}"), json!(format!("E{}", (n + 1) % 10_000)))),
    });
    assert_eq!(eval_in(&schema, "$a/m32").stdout, "empty\n");
    assert_refused(&eval_in(&schema, "$a/m33"), "`m33`");
}

#[test]
fn long_texts_in_a_schema_are_not_multiplied() {
    let long = "x".repeat(200_000);
    let schema = json!({"variables": {"a": long}, "enumerations": {"Size": {"S": long}}});
    assert_refused(&eval_in(&schema, "$a + $a"), "xxx…");
    let captions = ["getCaption(Size.S) != toString([%CurrentDateTime%])"; 1_000].join(" and ");
    assert_refused(&eval_in(&schema, &captions), TOO_MUCH_WORK);
}

#[test]
fn mistakes_on_a_huge_line_are_shown_briefly() {
    let run = eval(&["1 == 1"; 20_000].join(" and "));
    assert_refused(&run, "`==` is not an operator");
    assert_eq!(run.stderr.matches("error[").count(), 100);
}
