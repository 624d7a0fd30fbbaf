use duetime::Limits;
use duetime::Text;
use duetime::limits::{Budget, Exhausted};
use duetime::pattern::{PatternError, Regex};

use crate::jumble;

fn replace(text: &str, pattern: &str, with: &str, work: u64) -> Result<Text, PatternError> {
    let mut limits = Limits::DEFAULT;
    limits.work = work;
    let budget = Budget::new(&limits);
    Regex::anywhere(pattern, &budget)?.replace(text, with, usize::MAX, &budget)
}

#[test]
fn is_shared_between_threads() {
    let digits = Regex::whole(r"\d+", &Budget::default()).unwrap();
    std::thread::scope(|scope| {
        for (text, want) in [("12", true), ("12\n", false)] {
            let digits = &digits;
            scope.spawn(move || assert_eq!(digits.is_match(text, &Budget::default()), Ok(want)));
        }
    });
}

#[test]
fn runaway_searches_exhaust_the_budget() {
    let text = "a".repeat(20_000);
    for pattern in [
        "(?=a*b)a",
        "a*b|a",
        r"(a+)+\1b",
        "(?:a{1000}){1000}b|a{9000}(?=b)",
        "(?<=b.{0,9000})a",
        "(?<=a{19999})b",
        r"(a*)\1\1b",
        "(?:|){2}(?:(?:a?){9}){9}(?!a|$)",
    ] {
        assert_eq!(replace(&text, pattern, "", 3_000_000), Err(Exhausted.into()), "{pattern}");
    }
}

#[test]
fn plain_patterns_never_backtrack() {
    let text = "a".repeat(20_000);
    for pattern in ["(a+)+b", "(a|aa)+b$", ".*b", "a.*a.*a.*b"] {
        assert_eq!(replace(&text, pattern, "", 1_000_000).as_deref(), Ok(&*text), "{pattern}");
    }
}

#[test]
fn ordinary_patterns_fit_the_budget_of_a_megabyte() {
    const SHARE: u64 = 50;
    let text = "Mail ann@example.org  the the café, 1234567 <b>times</b>\n".repeat(350);
    for pattern in [
        r"\s+",
        r"\b(\w+) \1\b",
        r"\d(?=(\d{3})+\b)",
        r"(?m)^\s+|\s+$",
        "<.+?>",
        r"(?<=\s)\S+@\S+",
        "(?s).",
        "",
    ] {
        let result = replace(&text, pattern, "_", Limits::DEFAULT.work / SHARE);
        assert!(result.is_ok(), "{pattern}");
    }
}

#[test]
fn a_search_goes_on_when_the_automaton_gives_up() {
    let random = &mut fastrand::Rng::with_seed(1);
    let text: String = (0..60_000).map(|_| if random.bool() { 'a' } else { 'b' }).collect();
    let budget = Budget::default();
    let regex = Regex::whole("[ab]*a[ab]{20}", &budget).unwrap();
    assert_eq!(regex.is_match(&(text.clone() + "a" + &"b".repeat(20)), &budget), Ok(true));
    assert_eq!(regex.is_match(&(text + &"b".repeat(21)), &budget), Ok(false));
}

#[test]
fn growth_stops_at_the_limit_on_strings() {
    let result = replace(&"a".repeat(5_000), "", &"b".repeat(5_000), Limits::DEFAULT.work);
    assert_eq!(result, Err(PatternError::ResultTooLong(Limits::DEFAULT.string_bytes)));
}

#[test]
fn the_deepest_patterns_fit_a_small_stack() {
    let run = || {
        for (open, close) in [("(b|", ")*+"), ("(?=", ")a"), ("(b|c?", ")+"), ("[b", "]")] {
            for depth in [10, 15, Limits::MAX_NESTING] {
                let pattern = format!("{}a{}", open.repeat(depth), close.repeat(depth));
                assert!(replace("a", &pattern, "x", 10_000_000).unwrap().starts_with('x'));
            }
        }
    };
    std::thread::Builder::new().stack_size(512 << 10).spawn(run).unwrap().join().unwrap();
}

#[test]
fn an_empty_match_never_splits_a_character() {
    assert_eq!(replace("a😀", "x?", "-", 1_000_000).unwrap(), "-a-😀-");
}

#[test]
fn an_accent_belongs_to_its_word() {
    assert_eq!(replace("e\u{301}a \u{301}", r"\b", "|", 1_000_000).unwrap(), "|e\u{301}a| \u{301}");
    assert_eq!(replace(&"\u{301}".repeat(20_000), r"\b", "|", 3_000_000), Err(Exhausted.into()));
}

#[test]
fn both_engines_find_the_same_matches() {
    let random = &mut fastrand::Rng::with_seed(1);
    let mut compared = 0;
    for _ in 0..3_000 {
        let pattern =
            jumble(random, r"a a b ab . [ab] \d é ( (?: ) ) | | * + ? *? {2} {0,2} ^ $ \z", 8);
        let text = jumble(random, "a a b 1 é 😀 \n", 8);
        if let Ok(plain) = replace(&text, &pattern, "-", 10_000_000) {
            // A look-ahead, even an empty one, needs backtracking.
            let backtracked = replace(&text, &format!("(?:{pattern})(?=)"), "-", 10_000_000);
            assert_eq!(backtracked, Ok(plain), "{pattern} on {text:?}");
            compared += 1;
        }
    }
    assert!(compared > 500);
}

#[test]
fn messages() {
    let (deep, long) = ("(".repeat(200), "a".repeat(70_000));
    let patterns = r"(a a) [a- *a a{2,1} a{,2} a{9999999999} [z-a] [\b] [&&] \ \y \xG \X \p{Letters} \pé \k<a> (?<1>) (?<a>)(?<a>) (?P<a>)";
    let message = |pattern| Regex::whole(pattern, &Budget::default()).unwrap_err().to_string();
    let messages: Vec<String> = patterns.split(' ').chain([&*deep, &*long]).map(message).collect();
    insta::assert_snapshot!(messages.join("\n"));
}
