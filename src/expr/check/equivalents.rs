//! Other languages' functions, and what Mendix has instead: those of XPath, FEEL, Excel and SQL.

use crate::expr::functions::DependsOn;
use crate::expr::scope::Scope;
use crate::expr::syntax::KEYWORDS;

/// Names in lower case without separators, and the advice. None is a fix: the arguments or the
/// corner cases differ.
#[rustfmt::skip]
const EQUIVALENTS: &[(&str, &str)] = &[
    ("year month day hour minute second dayofmonth dayofyear getyear getmonth getday datepart \
      yearfromdatetime monthfromdatetime dayfromdatetime hoursfromdatetime minutesfromdatetime \
      secondsfromdatetime dayofyearfromdatetime",
     "take a part of a date with `formatDateTime`, as in `parseInteger(formatDateTime($date, 'yyyy'))`"),
    ("weekday dayofweek weekdayfromdatetime",
     "`parseInteger(formatDateTime($date, 'u'))` gives 1 for Monday to 7 for Sunday"),
    ("week weeknum weekofyear weekfromdatetime", "write `parseInteger(formatDateTime($date, 'w'))`"),
    ("monthsbetween", "use `calendarMonthsBetween`, which counts completed months"),
    ("yearsbetween", "use `calendarYearsBetween`, which counts completed years"),
    ("quartersbetween", "write `floor(calendarMonthsBetween(…) div 3)`"),
    ("days datedif datediff",
     "use `daysBetween`, `calendarMonthsBetween` and the like, which are never negative"),
    ("edate dateadd duration", "shift a date with `addDays`, `addMonths` and the like"),
    ("eomonth lastday", "write `endOfMonth(addMonths($date, …))`"),
    ("startofday startofweek startofmonth startofyear trimtoweeks",
     "use `beginOfDay`, `beginOfWeek`, `beginOfMonth` or `beginOfYear`"),
    ("workday networkdays addworkdays addworkingdays addbusinessdays",
     "expressions know no working days; give the timer a `calendar`"),
    ("date todate dateandtime datevalue parsedate", "use `dateTime` or `parseDateTime`"),
    ("replace substitute translate",
     "use `replaceAll` or `replaceFirst`, which take a regular expression"),
    ("matches match regexmatch like", "use `isMatch`, which must match the whole text"),
    ("len size count stringlength strlen", "use `length`"),
    ("concat concatenate join stringjoin", "join strings with `+`"),
    ("lower tolower lowercase", "use `toLowerCase`"),
    ("upper toupper uppercase", "use `toUpperCase`"),
    ("indexof search instr", "use `find`, which takes the text first and counts from 0"),
    ("lastindexof", "use `findLast`"),
    ("left right mid substr substringbefore substringafter",
     "use `substring`, which counts from 0, with `length` or `find`"),
    ("string text str format tochar", "use `toString`, `formatDecimal` or `formatDateTime`"),
    ("number value tonumber parseint parsefloat parsedouble", "use `parseInteger` or `parseDecimal`"),
    ("ceiling roundup", "use `ceil`, which rounds towards the larger number"),
    ("int trunc rounddown", "use `floor`, which rounds towards the smaller number"),
    ("power", "use `pow`"),
    ("rand randbetween", "use `random`, which gives a number from 0 up to 1"),
    ("modulo", "write `a mod b`"),
    ("sum avg average mean", "a list can only be counted; add single values with `+`"),
    ("coalesce ifnull nvl getorelse", "write `if $x != empty then $x else …`"),
    ("iif ifs switch", "write `if … then … else …`"),
    ("isempty isblank", "test for no value with `$x = empty`, and for blank text with `trim($x) = ''`"),
    ("exists isdefined isnotnull isnotempty notempty", "write `$x != empty`"),
];

/// What to write for a function that Mendix lacks, if it has something of the same meaning.
pub(super) fn equivalent(name: &str, scope: &Scope) -> Option<String> {
    let plain = name.replace(['-', '_'], "").to_ascii_lowercase();
    let listed = EQUIVALENTS.iter().find(|(names, _)| names.split(' ').any(|it| it == plain));
    let without_twin = || {
        let function = scope.function(name.strip_suffix("UTC")?)?;
        Some(match function.depends_on {
            DependsOn::Nothing => {
                format!("use `{}`, which is the same in every zone", function.name)
            }
            _ => format!(
                "`{}` has no twin for UTC; it works in the evaluation's zone",
                function.name
            ),
        })
    };
    listed.map(|&(_, advice)| advice.to_owned()).or_else(without_twin)
}

/// The whole name, if the word at `start` is part of a call in XPath's style: `starts-with(`.
pub(super) fn hyphenated_call(source: &str, start: usize) -> Option<std::ops::Range<usize>> {
    const LONGEST: usize = 32;
    let is_part = |byte: &&u8| byte.is_ascii_alphabetic() || **byte == b'-';
    let (before, after) = source.as_bytes().split_at_checked(start)?;
    let begin = start - before.iter().rev().take(LONGEST).take_while(is_part).count();
    let end = start + after.iter().take(LONGEST).take_while(is_part).count();
    // In `$a-round(…)` and `else-round(…)` the hyphen is a minus.
    let stands_alone =
        !source[..begin].ends_with(|it: char| it.is_alphanumeric() || "$@/._".contains(it));
    let name = &source[begin..end];
    let is_hyphenated = name.contains('-')
        && name.split('-').all(|word| !word.is_empty() && !KEYWORDS.contains(&word));
    (stands_alone && is_hyphenated && source[end..].starts_with('(')).then_some(begin..end)
}
