use duetime::ide::{Document, Language};
use duetime::{Engine, Type};

use crate::fixture::{ANY, at_cursor, timer};

fn labels(text: &str, language: Language) -> Vec<String> {
    let (document, cursor) = at_cursor(text, language);
    document.complete(cursor, None).items.into_iter().map(|item| item.label).collect()
}

/// The text once the first item is picked.
fn picked(text: &str, language: Language) -> String {
    let (document, cursor) = at_cursor(text, language);
    let found = document.complete(cursor, None);
    let item = found.items.first().unwrap_or_else(|| panic!("nothing is offered in {text}"));
    let [left, right] = item.around.unwrap_or_default();
    let mut text = document.source().to_owned();
    text.replace_range(found.span.start..found.span.end, &format!("{}{left}‸{right}", item.text));
    text
}

#[test]
fn replaces_the_whole_half_typed_name() {
    for (before, after) in [
        ("addDays($Order/Pl‸", "addDays($Order/Placed‸"),
        ("$Or‸dr/Total", "$Order‸/Total"),
        ("addD‸", "addDays(‸)"),
        ("addD‸ys($Order/Placed, 1)", "addDays‸($Order/Placed, 1)"),
        ("rand‸", "random()‸"),
        ("isHol‸", "isHoliday(‸)"),
        ("[‸]", "[%CurrentDateTime%]‸"),
        ("[%BeginOfT‸%] < $Order/Placed", "[%BeginOfTomorrow%]‸ < $Order/Placed"),
        ("CurrentDateT‸", "[%CurrentDateTime%]‸"),
        ("1 + @‸", "1 + @Sales.GraceDays‸"),
        ("Sales.Status.P‸", "Sales.Status.Paid‸"),
        ("$Order/Sal‸", "$Order/Sales.Order_Customer/Sales.Customer‸"),
        (
            "$Order/Sales.Order_Customer/Sales.Customer/‸",
            "$Order/Sales.Order_Customer/Sales.Customer/Name‸",
        ),
        ("'😀' + $N‸", "'😀' + $Note‸"),
    ] {
        assert_eq!(picked(before, ANY), after);
    }
}

#[test]
fn ranks_by_the_type_that_the_place_needs() {
    for (text, first) in [
        ("addDays($Order/‸", "Placed"),
        ("addDays($Order/‸, 2)", "Placed"),
        ("addDays($Order/Placed, ‸", "@Sales.GraceDays"),
        ("addDays(‸", "[%CurrentDateTime%]"),
        ("if $Order/‸", "Paid"),
        ("if $Order/‸ then 1 else 2", "Paid"),
        ("if true then $Order/Placed else $Order/‸", "Placed"),
        ("$Order/Status = ‸", "Sales.Status.Open"),
        ("if $Order/Status != ‸", "Sales.Status.Open"),
        ("$Order/Placed > ($Order/‸", "Placed"),
        ("not($Order/‸)", "Paid"),
        ("2 * ‸", "@Sales.GraceDays"),
        ("'a' + ‸", "$Note"),
    ] {
        assert_eq!(labels(text, ANY)[0], first, "{text}");
    }
    assert_eq!(labels("$Order/‸", Language::Expression(Type::Boolean))[0], "Paid");
}

#[test]
fn offers_only_what_may_stand_there() {
    assert_eq!(labels("$‸", ANY), ["$Order", "$Note", "$WorkflowContext"]);
    assert_eq!(labels("$Order/Sales.Order_Customer/‸", ANY), ["Sales.Customer", "Sales.Member"]);
    assert_eq!(labels("if $Order/Paid ‸", ANY), ["then", "and", "or", "div", "mod"]);
    assert_eq!(labels("if $Order/Paid then 1 e‸", ANY), ["else"]);
    for text in ["'add‸'", "12‸", "$Note/‸", "$Nothing/‸", "1 $‸", "1 // a‸"] {
        assert_eq!(labels(text, ANY), [""; 0], "{text}");
    }
}

#[test]
fn without_a_schema_names_come_from_the_context_and_the_text() {
    let offered = |text: &str, context| {
        let document = Document::new(text, ANY, &Engine::default(), None);
        let items = document.complete(text.len(), context).items;
        items.into_iter().map(|item| format!("{} {}", item.label, item.detail)).collect::<Vec<_>>()
    };
    let context = r#"{"Order": {"Count": 2, "a b": 1, "Due": "2027-01-01"}, "@App.Days": 1}"#;
    assert_eq!(offered("addDays($Order/", Some(context)), ["Due DateTime", "Count Integer"]);
    assert_eq!(offered("@", Some(context)), ["@App.Days Integer"]);
    assert_eq!(offered("$Order/Total > 1 and $Order/T", None), ["Total "]);
}

#[test]
fn completes_keys_and_values_of_a_timer_file() {
    for (before, after) in [
        ("af‸", "after = \"‸\""),
        ("af‸ = 'PT1H'", "after‸ = 'PT1H'"),
        ("rep‸", "repeat = { ‸ }"),
        ("repeat = { every = 'PT1H', ‸ }", "repeat = { every = 'PT1H', max = ‸ }"),
        ("repeat.overlap = \"al‸\"", "repeat.overlap = \"allow‸\""),
        ("kind = ev‸", "kind = \"event-subprocess\"‸"),
        ("track = ‸\n", "track = true‸\n"),
        (
            "calendar = '‸'\n[calendars.'night shift']",
            "calendar = 'night shift‸'\n[calendars.'night shift']",
        ),
        ("[calendars.c]\nzone = \"amster‸\r\n", "[calendars.c]\nzone = \"Europe/Amsterdam\"‸\r\n"),
        ("[timers.u]\nattached_to = ‸", "[timers.u]\nattached_to = \"review\"‸"),
        ("[calendars.c]\ndat‸", "[calendars.c]\ndates = { ‸ }"),
        ("[calendars.c]\nholidays = ['eas‸']", "[calendars.c]\nholidays = ['easter+1‸']"),
        ("[calendars.c]\nholidays = [{ on‸ }]", "[calendars.c]\nholidays = [{ only = [‸] }]"),
        ("[cal‸]", "[calendars.‸]"),
        ("[schema.variables]\nDue = \"Date‸\"", "[schema.variables]\nDue = \"DateTime‸\""),
        ("after = \"‸\"", "after = \"PT15M‸\""),
        ("after = \"PT${To‸\"", "after = \"PT${Total}‸\""),
        ("at = \"addDays($Order/‸", "at = \"addDays($Order/Placed‸"),
        (
            "at = \"addDays($Order/‸\r\nuntil = 'true'",
            "at = \"addDays($Order/Placed‸\r\nuntil = 'true'",
        ),
        ("until = \"'\\u00e9\\\"' = $N‸\"", "until = \"'\\u00e9\\\"' = $Note‸\""),
        (
            "at = \"\"\"\r\nif true\r\nthen $Order/‸\r\n\"\"\"",
            "at = \"\"\"\r\nif true\r\nthen $Order/Placed‸\r\n\"\"\"",
        ),
    ] {
        assert_eq!(picked(&timer(before), Language::Timers), timer(after));
    }
}

#[test]
fn offers_no_key_that_the_table_has_or_excludes() {
    let offered = labels(&timer("after = 'PT1H'\n‸\ntrack = true"), Language::Timers);
    assert_eq!(
        offered,
        [
            "caption",
            "kind",
            "from",
            "of",
            "interrupting",
            "repeat",
            "until",
            "pause_while",
            "calendar",
            "closed"
        ]
    );
    let follower = |keys: &str| {
        labels(&timer(&format!("after = 'PT1H'\n[timers.w]\n{keys}")), Language::Timers)
    };
    assert_eq!(follower("of = 't'\n‸"), ["caption", "after", "before", "repeat"]);
    assert_eq!(follower("of = '‸'"), ["t"]);
    assert_eq!(follower("closed = '‸'"), ["next", "skip", "previous"]);
    assert_eq!(follower("after = 'P1D'\ncalendar = '${Order.Sta‸'"), ["Status"]);
    assert_eq!(labels(&timer("# af‸"), Language::Timers), [""; 0]);
    assert_eq!(
        labels("‸", Language::Project)[..5],
        ["schema", "variables", "zone", "calendars", "override"]
    );
}

#[test]
fn a_name_is_escaped_for_its_quotes() {
    let file = |value| format!("paths = [['say \"hi\"']]\n[timers.t]\nattached_to = {value}");
    assert_eq!(picked(&file("\"‸\""), Language::Timers), file(r#""say \"hi\"‸""#));
    assert_eq!(picked(&file("'‸'"), Language::Timers), file("'say \"hi\"‸'"));
}

#[test]
fn completes_a_schedule_in_bpmn() {
    let event = |text| {
        format!(
            "<startEvent id='s'><timerEventDefinition><timeCycle>{text}</timeCycle></timerEventDefinition></startEvent>"
        )
    };
    assert_eq!(picked(&event("R3‸"), Language::Bpmn), event("R3/PT1H‸"));
    assert_eq!(picked(&event("‸"), Language::Bpmn), event("R3/PT1H‸"));
}
