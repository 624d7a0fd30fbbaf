//! The hints that say when a timer fires. It is Friday, and Amsterdam's clocks change on Sunday.

use duetime::diagnostic::Span;
use duetime::ide::{Language, Sample};

use crate::fixture::{ANY, at_cursor, sample, timer};

fn hint(text: &str, language: Language, context: Option<&str>) -> Option<String> {
    let (document, cursor) = at_cursor(text, language);
    let mut hints = document.hints(Span::new(0, text.len()), &Sample { context, ..sample() });
    let hint = hints.pop()?;
    assert_eq!((hint.offset, hints.len()), (cursor, 0), "{text}");
    Some(hint.label)
}

#[test]
fn each_timer_shows_its_next_firings() {
    let office = "calendar = 'c'\n[calendars.c]\nhours = { mon-fri = '09:00-17:00' }";
    for (keys, want) in [
        ("after = 'P2D'‸ # soon", "Sun 2027-03-28 09:00 CEST"),
        ("after = \"\"\"PT48H\"\"\"‸", "Sun 2027-03-28 10:00 CEST"),
        (
            "after = '1 hour'‸\nrepeat = { every = 'PT30M', max = 2 }",
            "Fri 2027-03-26 10:00 CET, 10:30",
        ),
        (
            "cycle = '0 12 * * *'‸\nuntil = 'true'",
            "Fri 2027-03-26 12:00 CET, Sat 2027-03-27 12:00, Sun 2027-03-28 12:00 CEST, …",
        ),
        ("cycle = 'R/PT1H'‸\ninterrupting = true", "Fri 2027-03-26 10:00 CET"),
        ("cycle = 'R2/2020-01-01T00:00Z/P1D'‸", "never"),
        ("cycle = 'R1/P1D'‸\nfrom = 'dateTime(2028, 1, 1)'", "Sun 2028-01-02 00:00 CET"),
        (&format!("after = 'PT9H'‸\n{office}"), "Mon 2027-03-29 10:00 CEST"),
        ("at = '[%BeginOfTomorrow%]'‸", "Sat 2027-03-27 00:00 CET"),
        (
            "at = 'if $Order/Paid then addDays([%CurrentDateTime%], 1) else if $Order/Total > 1 then $Order/Placed else empty'‸",
            "Sat 2027-03-27 09:00 CET or as the context says or never",
        ),
    ] {
        assert_eq!(hint(&timer(keys), Language::Timers, None), Some(format!("→ {want}")), "{keys}");
    }
}

#[test]
fn a_timer_shows_where_it_falls_on_a_clock_that_the_context_sets() {
    let file = timer(
        "after = 'PT${Hours}H'\nfrom = '$Order/Placed'\ncalendar = '${Note}'\ninterrupting = true
        [timers.warn]\nof = 't'\nafter = '50%'\n[timers.last]\nof = 't'\nbefore = '1 hour'
        [timers.early]\nfrom = 'dateTime(2027, 4, 6)'\nbefore = '2 days'
        [calendars.c]\nhours = { mon-fri = '09:00-17:00' }",
    );
    let context = Some(r#"{"Hours": 16, "Note": "c", "Order": {"Placed": "2027-03-26T10:00"}}"#);
    let (document, _) = at_cursor(&file, Language::Timers);
    let hints = document.hints(Span::new(0, file.len()), &Sample { context, ..sample() });
    let labels: Vec<_> = hints.iter().map(|hint| &hint.label["→ ".len()..][..20]).collect();
    let want = [
        "Tue 2027-03-30 10:00",
        "Mon 2027-03-29 10:00",
        "Mon 2027-03-29 17:00",
        "Sun 2027-04-04 00:00",
    ];
    assert_eq!(labels, want);
}

#[test]
fn what_depends_on_a_context_needs_one() {
    let context = Some(r#"{"WorkflowContext": {"Placed": "2027-05-01T12:00", "Total": 3}}"#);
    for (keys, want) in [
        ("at = '$WorkflowContext/Placed'‸", "→ Sat 2027-05-01 12:00 CEST"),
        ("after = 'PT${Total}H'‸", "→ Fri 2027-03-26 12:00 CET"),
    ] {
        assert_eq!(hint(&timer(keys), Language::Timers, None), None);
        assert_eq!(hint(&timer(keys), Language::Timers, context).unwrap(), want);
    }
}

#[test]
fn a_files_own_variables_count() {
    let file = timer(
        "at = 'if $Rush then [%BeginOfTomorrow%] else $End'‸\n[variables]\nRush = 'Boolean'\nEnd = 'DateTime'",
    );
    let label = hint(&file, Language::Timers, Some(r#"{"Rush": false, "End": "2028-01-01"}"#));
    assert_eq!(label.unwrap(), "→ Sat 2028-01-01 00:00 CET");
}

#[test]
fn a_faulty_timer_has_no_hint_and_spoils_no_other() {
    let file = timer("after = 'P1'\n[timers.u]\nafter = 'PT1H'‸");
    assert_eq!(hint(&file, Language::Timers, None).unwrap(), "→ Fri 2027-03-26 10:00 CET");
}

#[test]
fn bpmn_timers_and_expressions_have_hints_too() {
    let event = "<startEvent id='s'><timerEventDefinition><timeCycle>R2/PT1H‸</timeCycle></timerEventDefinition></startEvent>";
    assert_eq!(hint(event, Language::Bpmn, None).unwrap(), "→ Fri 2027-03-26 09:00 UTC, 10:00");
    let jbpm = "<process id='p' xmlns:d='http://www.jboss.org/drools'><intermediateCatchEvent id='w'><timerEventDefinition><timeDuration>5000‸</timeDuration></timerEventDefinition></intermediateCatchEvent></process>";
    assert_eq!(hint(jbpm, Language::Bpmn, None).unwrap(), "→ Fri 2027-03-26 08:00:05 UTC");
    assert_eq!(hint("\u{FEFF}0.1 + 0.2‸\r\n", ANY, None).unwrap(), "= 0.3");
    assert_eq!(hint("$Order/Total", ANY, None), None);
}
