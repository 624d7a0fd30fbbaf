//! `duetime test`.

use crate::common::{Run, duetime, duetime_in, folder};

const TIMERS: &str = "workflow = 'W'\nzone = 'Europe/Amsterdam'
timers.remind = { attached_to = 'review', cycle = 'R/PT1H' }
timers.stop = { attached_to = 'review', after = 'PT150M', interrupting = true }
timers.named = { after = '${wait}' }";

fn run(tests: &str, flags: &[&str]) -> Run {
    let files = folder(&[("a/w.timers.toml", TIMERS), ("a/w.tests.toml", tests)]);
    duetime_in(files.path(), &[&["test", "a"], flags].concat(), "")
}

#[test]
fn the_examples_pass_their_tests() {
    let run = duetime(&["test", "examples"], "");
    assert_eq!(run.status, 0, "{}{}", run.stdout, run.stderr);
    assert!(
        run.stdout.contains("support-sla.tests.toml") && run.stdout.contains("dunning.tests.toml")
    );
}

#[test]
fn a_want_is_read_as_the_type_that_was_got() {
    let tests = r#"now = 2027-01-31T09:00:00Z
        context = { O = { Price = 1_000.000000000000000000001, Day = 2027-02-01, Status = "M.S.Paid" } }
        test = [
          { expr = "$O/Price * 2", want = 2000.000000000000000000002 },
          { expr = "1 div 4", want = "0.250" },
          { expr = "6 * 7", want = 42 },
          { expr = "'a' + 1", want = "a1" },
          { expr = "$O/Status = M.S.Paid", want = true },
          { expr = "M.S.Paid", want = "Paid" },
          { expr = "$O/Price", context = '{"O": {"Price": null}}', want = "empty" },
          { expr = "addDays($O/Day, 1)", zone = "Asia/Tokyo", want = 2027-02-01T15:00:00Z },
          { expr = "addMonths([%CurrentDateTime%], 1)", want = "28 Feb 2027 09:00" },
          { expr = "1 div 0", error = "zero" },
          { timer = "named", file = "w.timers.toml", context.wait = "soon", error = "soon" },
        ]"#;
    let run = run(tests, &["--json"]);
    assert_eq!((run.status, run.json().len()), (0, 11), "{}", run.stdout);
}

#[test]
fn a_wrong_want_fails_beside_what_was_got() {
    let tests = r#"file = "w.timers.toml"
now = "2027-03-01 08:00"

[[test]]
expr = "addHours([%CurrentDateTime%], 1)"
want = "2027-03-01 10:00"

[[test]]
expr = "'42'"
want = 42

[[test]]
timer = "remind"
want = ["2027-03-01 09:00", "2027-03-01 10:00"]

[[test]]
name = "stopped"
scenario = [
  { at = "2027-03-01 08:00", do = "start", instance = "a" },
  { at = "2027-03-01 08:00", do = "enter", instance = "a", activity = "review" },
  { at = "2027-03-01 12:00", do = "leave", instance = "a", activity = "review" },
]
want = [
  { at = "2027-03-01 09:00", timer = "remind" },
  { at = "2027-03-01 10:00", timer = "remind", occurrence = 3 },
  { timer = "stop" },
]
"#;
    let run = run(tests, &[]);
    assert_eq!(run.status, 1);
    insta::assert_snapshot!(run.stdout.replace('\\', "/"));
}

#[test]
fn a_test_that_cannot_run_never_passes() {
    let messages = [
        "",
        "[[test]]\nexpr = '1'\nwnat = 1",
        "[[test]]\nexpr = '1'",
        "[[test]]\nwant = 1",
        "[[test]]\nexpr = '1 +'\nwant = 1",
        "[[test]]\nexpr = '1'\nerror = 'zero'",
        "[[test]]\ntimer = 'remind'\nnow = 2027-03-01\nwant = []",
        "file = 'w.timers.toml'\n[[test]]\ntimer = 'remind'\nwant = []",
        "file = 'w.timers.toml'\n[[test]]\ntimer = 'remnid'\nnow = 2027-03-01\nwant = []",
        "file = 'w.timers.toml'\n[[test]]\nscenario = [{ do = 'start' }]\nwant = []",
        "file = 'w.timers.toml'\n[[test]]\nscenario = []\nwant = [{ timre = 'stop' }]",
    ]
    .map(|tests| {
        let run = run(tests, &["--json"]);
        assert_eq!(run.status, 1, "{tests}");
        let found = &run.json()[0]["diagnostic"];
        let [message, help] = ["message", "help"].map(|key| found[key].as_str().unwrap());
        format!("{}:{}: {message}; {help}", found["line"], found["column"])
    });
    insta::assert_snapshot!(messages.join("\n"));
}

#[test]
fn a_test_may_be_written_in_any_natural_way() {
    let scenario = "[[test]]\nfile = 'w.timers.toml'\nnow = 2027-03-01\ncontext.wait = 'PT1H'
        through = 2027-03-02
        commands = [
          { at = 2027-03-01T08:00:00, do = 'start', instance = 'a' },
          { at = 2027-03-01T08:00:00, do = 'enter', instance = 'a', activity = 'named' },
        ]\nwant = [2027-03-01T0{}:00:00]";
    for (tests, right, wrong) in [
        ("[[tests]]\nexpression = '1 + 1'\nwant = {}", "2", "3"),
        ("[test]\nexpr = '1 + 1'\nwant = { type = 'Integer', value = {} }", "2", "3"),
        ("[tests.sum]\nexpr = '1 + 1'\nwants = {}", "2", "3"),
        (
            "[[test]]\nexpr = '$a + 1'\nschema.variables.a = '{}'\ncontext.a = '1'\nwant = 2",
            "Decimal",
            "String",
        ),
        (scenario, "9", "8"),
    ] {
        let [passed, failed] = [right, wrong].map(|it| run(&tests.replace("{}", it), &["--json"]));
        assert_eq!((passed.status, failed.status), (0, 1), "{passed:?}");
        assert_eq!(failed.json()[0]["diagnostic"]["code"], "test-failed");
    }
    let both = "test = [{ expr = '1', want = 1 }]\ntests = [{ expr = '1', want = 2 }]";
    assert_eq!(run(both, &[]).status, 1);
}

#[test]
fn check_knows_a_file_of_tests() {
    assert_eq!(duetime(&["check", "examples/dunning.tests.toml"], "").status, 0);
    let slip = duetime(&["check", "-", "--json"], "[[test]]\nexpr = '1'\nwnat = 1");
    assert_eq!(slip.json()[0]["help"], "did you mean `want`?");
}
