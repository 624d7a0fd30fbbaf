//! Where a drawing puts its texts.

use duetime::import::Loader;
use duetime::simulate::{Simulation, Timeline};
use duetime::{Engine, Instant, Limits, Zone};
use roxmltree::Document;

/// Instances with these ids, which wait from `start` to `end`.
fn draw(ids: &[&str], (start, end): (Instant, Instant), zone: Zone, width: u16) -> String {
    let file = "workflow = 'W'\ntimers.t = { kind = 'event-subprocess', after = 'P100Y' }";
    let workflows = Loader::new(&Engine::default()).text(file).into_workflows().unwrap();
    let mut simulation = Simulation::new(workflows, Some(zone), Limits::default());
    let mut timeline = Timeline::new(zone, &Limits::default());
    let starts =
        ids.iter().map(|id| format!(r#"{{"at":"{start}","do":"start","instance":"{id}"}}"#));
    for line in starts.chain([format!(r#"{{"at":"{end}","do":"advance"}}"#)]) {
        simulation.play(&line, &mut |_| Ok(Vec::new()), &mut |it| timeline.record(it)).unwrap();
    }
    timeline.svg_of_width(width)
}

fn of_class<'a>(svg: &'a Document<'_>, class: &str) -> Vec<roxmltree::Node<'a, 'a>> {
    svg.descendants().filter(|node| node.attribute("class") == Some(class)).collect()
}

#[test]
fn a_days_heading_lies_inside_that_day() {
    let (mut random, zone) = (fastrand::Rng::with_seed(7), "Europe/Amsterdam".parse().unwrap());
    let mut headings = 0;
    for _ in 0..300 {
        let start =
            "2027-03-24".parse::<Instant>().unwrap().0 + random.i64(..).rem_euclid(6 * 86_400_000);
        let length = random.i64(60_000..2 * 86_400_000);
        let svg =
            draw(&["a"], (Instant(start), Instant(start + length)), zone, random.u16(320..1300));
        let svg = Document::parse(&svg).unwrap();
        let number = |node: roxmltree::Node<'_, '_>, key| {
            node.attribute(key).unwrap().parse::<f64>().unwrap()
        };
        let life = of_class(&svg, "life")[0];
        let day_at = |x: f64| {
            let part = (x - number(life, "x")) / number(life, "width");
            zone.wall(Instant(start + (part * length as f64) as i64))
                .date()
                .format("%-d")
                .to_string()
        };
        for heading in of_class(&svg, "note heading") {
            let (x, text) = (number(heading, "x"), heading.text().unwrap());
            let day = text.split(' ').nth(1).unwrap_or(text);
            assert_eq!([day_at(x), day_at(x + 6.0 * text.len() as f64)], [day, day], "{text}");
            headings += 1;
        }
    }
    assert!(headings > 300);
}

#[test]
fn ids_that_differ_at_their_ends_stay_apart() {
    let ids = ["0001", "0002"].map(|end| format!("{}{end}", "expense-claim-2027-".repeat(4)));
    for width in [320, 920] {
        let svg = draw(&[&ids[0], &ids[1]], (Instant(0), Instant(1000)), Zone::UTC, width);
        let svg = Document::parse(&svg).unwrap();
        for (label, id) in of_class(&svg, "owner").into_iter().zip(&ids) {
            assert!(label.text().unwrap().ends_with(&id[id.len() - 9..]));
            assert_eq!(label.prev_sibling().unwrap().text(), Some(&**id));
        }
    }
}

#[test]
fn an_empty_drawing_has_no_dates() {
    assert!(!Timeline::new(Zone::UTC, &Limits::default()).svg().contains("1970"));
}
