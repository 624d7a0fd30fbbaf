use duetime::Zone;
use duetime::import::decode;
use duetime::timer::Trigger;

use super::{as_saved, at, listed, load, marks};

const ORDER: &str = include_str!("order.bpmn");

fn catch(time: &str) -> String {
    format!(
        "<intermediateCatchEvent id='t'><timerEventDefinition>{time}</timerEventDefinition></intermediateCatchEvent>"
    )
}

#[test]
fn reads_every_process_at_any_depth() {
    let document = load(ORDER);
    let timers = document.definitions.iter().flat_map(|workflow| &workflow.timers);
    let lines: Vec<_> = timers.map(|timer| serde_json::to_string(timer).unwrap()).collect();
    insta::assert_snapshot!(format!(
        "{}\n{}",
        lines.join("\n"),
        listed(ORDER, &document.diagnostics)
    ));
}

#[test]
fn a_timer_that_cannot_run_spoils_no_other() {
    let workflows = load(ORDER).into_workflows().unwrap();
    let names = |index: usize| {
        workflows[index].timers().iter().map(|timer| timer.name.as_str()).collect::<Vec<_>>()
    };
    assert_eq!(names(0), ["cool_off", "nudge", "stalled", "late"]);
    assert_eq!(names(1), ["nightly"]);
    assert_eq!(workflows[0].armed_on_enter("fulfil"), [2, 3]);
}

#[test]
fn the_engine_settles_weekdays_and_an_end_date_stops_a_cycle() {
    let workflows = load(ORDER).into_workflows().unwrap();
    let Trigger::Schedule(schedule) = &workflows[0].timer("nudge").unwrap().trigger else {
        panic!()
    };
    let times: Vec<_> = schedule.times(at("2027-01-15"), Zone::UTC.into()).collect();
    assert_eq!(times, [at("2027-01-18T09:00"), at("2027-01-25T09:00")]);
    let unsettled = load(&ORDER.replace("flowable.org", "example.org"));
    assert!(marks(&unsettled).contains(&("ambiguous-weekday", "2")));
}

#[test]
fn order_follows_flows_through_sub_processes_but_not_back_round_a_loop() {
    let steps = &load(ORDER).workflows[0].steps;
    for (earlier, later) in [("cool_off", "pack"), ("pack", "bill"), ("fulfil", "retry")] {
        assert!(
            steps.comes_before(earlier, later) && !steps.comes_before(later, earlier),
            "{earlier}"
        );
    }
    assert_eq!(steps.around("stalled").collect::<Vec<_>>(), ["watch", "fulfil"]);
}

#[test]
fn many_branches_in_a_row_are_no_harder() {
    let diamond = |n: usize| {
        let flow = |from, to| format!("<sequenceFlow sourceRef='{from}' targetRef='{to}'/>");
        let way = |side| {
            flow(format!("s{n}"), format!("{side}{n}"))
                + &flow(format!("{side}{n}"), format!("s{}", n + 1))
        };
        way("left") + &way("right")
    };
    let flows: String = (0..2_000).map(diamond).collect();
    let document = load(&format!("<process id='p'><startEvent id='s0'/>{flows}</process>"));
    assert!(document.workflows[0].steps.comes_before("s0", "s2000"));
    assert!(!document.workflows[0].steps.comes_before("left7", "right7"));
}

#[test]
fn the_way_a_file_is_saved_changes_nothing() {
    let timers =
        |bytes: &[u8]| serde_json::to_string(&load(&decode(bytes).unwrap()).definitions).unwrap();
    let clean = ORDER.replace("Cool off", "Café");
    let utf16 = format!("\u{FEFF}{}", clean.replace("UTF-8", "UTF-16"));
    let mut variants = vec![
        utf16.encode_utf16().flat_map(u16::to_le_bytes).collect::<Vec<u8>>(),
        clean.replace("UTF-8", "ISO-8859-1").chars().map(|letter| letter as u8).collect(),
        clean.replace("xmlns:b=", "xmlns=").replace("b:", "").into_bytes(),
        format!("\n  {clean}").into_bytes(),
    ];
    variants.extend(as_saved(&clean).map(String::into_bytes));
    for bytes in variants {
        assert_eq!(timers(&bytes), timers(clean.as_bytes()));
    }
}

#[test]
fn a_fragment_needs_no_root_or_namespace() {
    let fragment = r#"<bpmn:userTask id="review" camunda:assignee="x"/>
        <bpmn:boundaryEvent id="t" attachedToRef="review"><bpmn:timerEventDefinition>
        <bpmn:timeDuration xsi:type="bpmn:tFormalExpression">PT15M</bpmn:timeDuration>
        </bpmn:timerEventDefinition></bpmn:boundaryEvent>"#;
    for text in [fragment, &fragment.replace("bpmn:", "")] {
        let document = load(text);
        assert_eq!(marks(&document), []);
        let timer = &document.workflows[0].timers()[0];
        assert_eq!((timer.activity(), timer.interrupting), (Some("review"), true));
    }
    let bare =
        load("<timerEventDefinition><timeDuration>P1D</timeDuration></timerEventDefinition>");
    assert_eq!(bare.into_workflows().unwrap()[0].timers().len(), 1);
}

#[test]
fn a_mistake_is_placed_through_entities_cdata_and_comments() {
    for time in [
        "&#80;T&#x31;X",
        "\r\n <![CDATA[PT1]]><!-- < -->X ",
        "<![CDATA[ PT1X]]>",
        "=&quot;&#80;T1X&quot;",
    ] {
        let document = load(&catch(&format!("<timeDuration>{time}</timeDuration>")));
        assert_eq!(marks(&document), [("invalid-duration", "X")], "{time}");
    }
}

#[test]
fn mistakes_name_their_cause() {
    let day = catch("<timeDuration>P1D</timeDuration>");
    let cases = [
        "<definitions><process id='p'></definitions>".to_owned(),
        "<definitions><process id='p'>".to_owned(),
        "<process id=p/>".to_owned(),
        "<process id='&nbsp;'/>".to_owned(),
        "<html/>".to_owned(),
        "<?xml version='1.0'?><!DOCTYPE a [<!ENTITY a '&b;&b;'>]><definitions>&a;</definitions>"
            .to_owned(),
        day.repeat(2),
        day.replace("intermediateCatch", "intermediateThrow"),
        day.replace("intermediateCatch", "boundary"),
        format!(
            "<process id='p'>{}</process>",
            day.replace("intermediateCatch", "boundary").replace("id=", "attachedToRef='gone' id=")
        ),
        catch("<timeDate>DateTime.AddDays(Created, 1)</timeDate>"),
        catch("<timeDuration>=max(waits)</timeDuration>"),
    ];
    let report = |case: String| format!("{case}\n{}", listed(&case, &load(&case).diagnostics));
    insta::assert_snapshot!(cases.map(report).concat());
}

#[test]
fn deep_nesting_is_refused_without_recursion() {
    let (open, close) = ("<subProcess id='s'>".repeat(50_000), "</subProcess>".repeat(50_000));
    assert_eq!(
        marks(&load(&format!("<process id='p'>{open}{close}</process>"))),
        [("invalid-xml", "subProcess")]
    );
}

#[test]
fn crowds_of_attributes_or_prefixes_are_refused() {
    let attributes: String = (0..300).map(|n| format!(" a{n}='>'")).collect();
    let prefixes: String = (0..300).map(|n| format!("<task xmlns:p{n}='u'/>")).collect();
    for text in [format!("<process{attributes}/>"), format!("<process>{prefixes}</process>")] {
        assert_eq!(marks(&load(&text)), [("invalid-xml", "")]);
    }
    assert_eq!(marks(&load(&format!("<process><script>{attributes}</script></process>"))), []);
}

#[test]
fn references_cannot_multiply_a_file() {
    let long = format!("<timeDuration>{}P1D</timeDuration>", " ".repeat(100_000));
    let event = |n| {
        format!("<startEvent id='e{n}'><eventDefinitionRef>d</eventDefinitionRef></startEvent>")
    };
    let events: String = (0..1_000).map(event).collect();
    let document = load(&format!(
        "<definitions><timerEventDefinition id='d'>{long}</timerEventDefinition><process>{events}</process></definitions>"
    ));
    assert_eq!(marks(&document), [("invalid-xml", "startEvent")]);
}

#[test]
fn every_beginning_of_a_file_loads_with_spans_inside_it() {
    let source = ORDER.replace("Cool off", "Café");
    for (end, _) in source.char_indices() {
        for found in load(&source[..end]).diagnostics {
            assert!(source[..end].get(found.span.start..found.span.end).is_some());
            assert!(!found.message.contains("fragment"), "{}", found.message);
        }
    }
}

#[test]
fn single_engines_have_spellings_of_their_own() {
    let model = |namespace: &str, text: &str| {
        let event = catch(&format!("<timeCycle>{text}</timeCycle>"));
        load(&format!("<process id='P' xmlns:x='http://{namespace}'>{event}</process>"))
    };
    let jbpm = "www.jboss.org/drools";
    for (namespace, text, want) in [
        (jbpm, "1500", &["2027-01-01T00:00:01.500"][..]),
        (jbpm, "1000###5m", &["2027-01-01T00:00:01", "2027-01-01T00:05:01"]),
        ("example.org", "1h 30M", &["2027-01-01T01:30"]),
        ("example.org", "2027-01-31T09:00Z/P1MT1H", &["2027-02-28T10:00"]),
        ("example.org", "2027-03-28T01:00[Europe/Berlin]/PT3H", &["2027-03-28T03:00"]),
    ] {
        let workflows = model(namespace, text).into_workflows().unwrap();
        let Trigger::Schedule(schedule) = &workflows[0].timers()[0].trigger else { panic!() };
        let times = schedule.times(at("2027-01-01"), Zone::UTC.into()).take(2);
        assert!(times.eq(want.iter().map(|time| at(time))), "{text}");
    }
    assert_eq!(marks(&model("example.org", "1500")), [("foreign-expression", "1500")]);
    assert!(load("workflow = 'W'\ntimers.t.after = '5m'").has_errors());
}
