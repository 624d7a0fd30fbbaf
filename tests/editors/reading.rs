//! Hover, signatures, colours and fixes.

use duetime::ide::{Document, Language, Sample};

use crate::fixture::{ANY, at_cursor, sample, timer};

fn hover(text: &str, language: Language, context: Option<&str>) -> String {
    let (document, cursor) = at_cursor(text, language);
    let Some(found) = document.hover(cursor, &Sample { context, ..sample() }) else {
        return format!("{text}\n  nothing\n");
    };
    let lines =
        [found.span.of(document.source()), &found.title, &found.doc, &found.facts.join("\n")];
    let lines = lines.iter().flat_map(|part| part.lines()).filter(|line| !line.is_empty());
    format!(
        "{}\n{}",
        text.lines().last().unwrap(),
        lines.map(|line| format!("  {line}\n")).collect::<String>()
    )
}

#[test]
fn hover_gives_the_type_the_meaning_and_the_value() {
    let expressions = [
        "add‸Days([%CurrentDateTime%], 2)",
        "rou‸nd(",
        "[%BeginOf‸Tomorrow%]",
        "$Or‸der/Total",
        "$Order/To‸tal + ",
        "Sales.Status.Op‸en",
        "@Sales.Gra‸ceDays",
        "1 + 2 d‸iv 8",
        "nothi‸ng(1)",
    ];
    let mut shown = expressions.map(|text| hover(text, ANY, None)).to_vec();
    shown.push(hover("$Order/To‸tal * 2", ANY, Some(r#"{"Order": {"Total": 19.99}}"#)));
    let keys = [
        "inter‸rupting = true",
        "cycle = \"R2/P‸1D\"",
        "at = \"[%BeginOf‸Tomorrow%]\"",
        "[timers.‸u]\ncycle = '0 9 * * *'\nkind = 'start'",
        "[calendars.c]\nzone = 'America/New‸_York'",
    ];
    shown.extend(keys.map(|keys| hover(&timer(keys), Language::Timers, None)));
    insta::assert_snapshot!(shown.join("\n"));
}

#[test]
fn signature_help_follows_the_cursor() {
    let active = |text: &str| {
        let (document, cursor) = at_cursor(text, ANY);
        let help = document.signature_help(cursor)?;
        let signature = &help.signatures[help.active];
        Some(format!("{}{}", signature.before, signature.parameters.get(signature.active)?))
    };
    for (text, want) in [
        ("addDays(‸", Some("addDays(date: DateTime")),
        ("addDays($Order/Placed ‸, 2)", Some("addDays(date: DateTime")),
        ("addDays($Order/Placed,‸", Some("addDays(amount: Integer")),
        ("addDays (addHours($d, 1), (1 + ‸", Some("addDays(amount: Integer")),
        ("addDays(addHours($d, ‸), 2)", Some("addHours(amount: Integer")),
        ("addDays(addHours($d, 1)‸, 2)", Some("addDays(date: DateTime")),
        ("isHoliday(parseDateTime('a, b')‸", Some("isHoliday(DateTime")),
        ("addDays(1, 2, ‸", None),
        ("addDays($d, 2)‸", None),
        ("addDays‸($d, 2)", None),
    ] {
        assert_eq!(active(text).as_deref(), want, "{text}");
    }
}

#[test]
fn highlights_cover_expressions_inside_toml() {
    let keys = "at = \"\"\"if not($Order/Sales.Order_Customer/Sales.Customer/Name = '\\u00e9')\n\
        then addDays([%CurrentDateTime%], -@Sales.GraceDays) else empty\"\"\" # why\n\
        repeat = { every = 'PT${Total}H', max = 2 }\nuntil = '$Order/Status = Sales.Status.Paid'";
    let (document, _) = at_cursor(&timer(keys), Language::Timers);
    let parts = document.highlights().into_iter();
    let parts: Vec<_> =
        parts.map(|part| format!("{:?} {}", part.class, part.span.of(document.source()))).collect();
    insta::assert_snapshot!(parts.join("\n"));
}

#[test]
fn a_fix_is_escaped_for_its_place() {
    for (before, after) in [
        (r#"until = "$Note = \"a\\d\"""#, r#"until = "$Note = 'a\\d'""#),
        (r#"until = '''$Note = "a" and true'''"#, "until = '''$Note = 'a' and true'''"),
        ("until = \"'é\\u00e9' == $Note\"", "until = \"'é\\u00e9' = $Note\""),
    ] {
        let file = |until| timer(&format!("after = 'PT1H'\n{until}"));
        let (document, _) = at_cursor(&file(before), Language::Timers);
        let fix = document.diagnostics()[0].fix.clone().unwrap();
        let mut text = document.source().to_owned();
        text.replace_range(fix.span.start..fix.span.end, &fix.text);
        assert_eq!(text, file(after));
        assert_eq!(at_cursor(&text, Language::Timers).0.diagnostics(), []);
    }
}

#[test]
fn a_project_file_has_only_its_own_keys() {
    let (document, _) =
        at_cursor("paths = []\nshema = 'a'\n[schema.variables]\nA = 'String'", Language::Project);
    let messages: Vec<_> = document.diagnostics().iter().map(|found| &found.message).collect();
    assert_eq!(
        messages,
        ["`duetime.toml` has no key `paths`", "`duetime.toml` has no key `shema`"]
    );
}

#[test]
fn hover_gives_a_part_the_value_that_it_has_in_the_whole() {
    let sample = Sample { context: Some(r#"{"d": "2027-03-01", "n": 2}"#), ..sample() };
    let facts = |text: &str| {
        let document = Document::new(text, ANY, &duetime::Engine::default(), None);
        document.hover(text.rfind('$').unwrap() + 1, &sample).unwrap().facts
    };
    assert!(facts("addDays($d, 1)")[0].starts_with("= Mon 2027-03-01"));
    assert_eq!(facts("$n > 1 or $n > 5"), ["= 2", "not reached in this evaluation"]);
    assert_eq!(facts("$n < 1 or $n > 5"), ["= 2"]);
}
