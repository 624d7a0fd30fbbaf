//! `duetime diff` on timer files and BPMN.

use fastrand::Rng;
use serde_json::json;

use crate::agreement::assert_diff_foretells_deploy;
use crate::common::{duetime_in, folder};

const OLD: &str = "workflow = 'W'\npaths = [['submit', 'review', 'pay']]
    timers.nudge = { attached_to = 'review', after = 'PT4H' }";

#[test]
fn only_a_denied_incompatibility_fails_the_command() {
    let breaking = OLD.replace("'pay'", "'wait', 'pay'") + "\ntimers.wait.after = 'P1D'";
    let files = [("old", OLD), ("longer", &OLD.replace("4H", "5H")), ("breaking", &breaking)];
    let folder = folder(&files);
    let status =
        |args: &str| duetime_in(folder.path(), &Vec::from_iter(args.split(' ')), OLD).status;
    assert_eq!(status("diff old longer --deny incompatible"), 0);
    assert_eq!(status("diff old breaking"), 0);
    assert_eq!(status("diff old breaking --deny incompatible"), 1);
    assert_eq!(status("diff - breaking --deny incompatible --json"), 1);
    assert_eq!((status("diff old missing"), status("diff - -")), (1, 1));
    assert_eq!(duetime_in(folder.path(), &["diff", "old", "-"], OLD).stdout, "no changes\n");
}

#[test]
fn a_changed_key_or_calendar_is_named() {
    let office = |hours| {
        format!("{}\ncalendars.c.hours.mon = '{hours}'", OLD.replace(" }", ", calendar = 'c' }"))
    };
    let folder =
        folder(&[("a", OLD), ("b", &office("09:00-17:00")), ("c", &office("09:00-12:00"))]);
    let timers = |old: &str, new: &str| {
        let (old, new) = (folder.path().join(old), folder.path().join(new));
        let args = ["diff", "--json", old.to_str().unwrap(), new.to_str().unwrap()];
        let mut diff = duetime_in(folder.path(), &args, "").json()[0]["workflows"][0].take();
        json!([diff["timers"][0]["keys"].take(), diff["activities"][0]["adapted"]])
    };
    assert_eq!(timers("a", "b"), json!([{"calendar": [null, "c"]}, ["nudge"]]));
    assert_eq!(timers("b", "c"), json!([{}, ["nudge"]]));
}

const STEPS: [&str; 6] = ["a", "b", "c", "d", "e", "f"];

/// A chain of some of the steps, of which some are timers, and timers beside them.
struct Sketch {
    steps: Vec<(&'static str, bool)>,
    /// A name, a host unless it runs beside the whole instance, and hours.
    timers: Vec<(&'static str, Option<&'static str>, u8)>,
}

impl Sketch {
    fn random(rng: &mut Rng) -> Self {
        let steps = STEPS.map(|name| (rng.u8(..5) > 0).then(|| (name, rng.u8(..3) == 0)));
        let mut steps: Vec<_> = steps.into_iter().flatten().collect();
        if rng.u8(..4) == 0 {
            rng.shuffle(&mut steps);
        }
        let timers = ["x", "y", "z"].map(|name| {
            let host = rng.choice(&steps[..steps.len().min(2)]).filter(|_| rng.u8(..4) > 0);
            (rng.u8(..4) > 0).then(|| (name, host.map(|host| host.0), rng.u8(1..3)))
        });
        Self { steps, timers: timers.into_iter().flatten().collect() }
    }

    fn timer_file(&self) -> String {
        let names: Vec<_> = self.steps.iter().map(|step| step.0).collect();
        let mut text = format!("workflow = 'W'\npaths = [{names:?}]\n");
        for (name, _) in self.steps.iter().filter(|step| step.1) {
            text += &format!("timers.{name}.after = 'P1D'\n");
        }
        for (name, host, hours) in &self.timers {
            let place = host
                .map_or("kind = 'event-subprocess'".into(), |it| format!("attached_to = '{it}'"));
            text += &format!("timers.{name} = {{ {place}, after = 'PT{hours}H' }}\n");
        }
        text
    }

    /// Here `a` is an event-based gateway unless it is a timer.
    fn bpmn(&self) -> String {
        let time = |hours| {
            format!(
                "<timerEventDefinition><timeDuration>PT{hours}H</timeDuration></timerEventDefinition>"
            )
        };
        let mut text = String::new();
        for &(id, is_timer) in &self.steps {
            text += &match (id, is_timer) {
                (_, true) => format!(
                    "<intermediateCatchEvent id='{id}'>{}</intermediateCatchEvent>",
                    time(9)
                ),
                ("a", _) => "<eventBasedGateway id='a'/>".to_owned(),
                _ => format!("<userTask id='{id}'/>"),
            };
        }
        for [(from, _), (to, _)] in self.steps.array_windows() {
            text += &format!("<sequenceFlow sourceRef='{from}' targetRef='{to}'/>");
        }
        for (id, host, hours) in &self.timers {
            let host = host.unwrap_or("elsewhere");
            text += &format!(
                "<boundaryEvent id='{id}' attachedToRef='{host}'>{}</boundaryEvent>",
                time(*hours)
            );
        }
        format!("<process id='W'>{text}</process>")
    }
}

#[test]
fn diff_foretells_what_a_deploy_does() {
    let (mut rng, mut incompatible) = (Rng::with_seed(15), 0);
    for round in 0..200 {
        let [old, new] = [(); 2].map(|()| Sketch::random(&mut rng));
        let write = if round % 2 == 0 { Sketch::timer_file } else { Sketch::bpmn };
        let folder = folder(&[("old", &write(&old)), ("new", &write(&new))]);
        let steps: Vec<_> = old.steps.iter().map(|step| step.0).collect();
        let [old, new] = ["old", "new"].map(|name| folder.path().join(name));
        let diff = assert_diff_foretells_deploy(&old, &new, &steps);
        incompatible += usize::from(diff["incompatible"] == true);
    }
    assert!((50..190).contains(&incompatible), "{incompatible}");
}

#[test]
fn no_instance_waits_at_an_end_event() {
    let model = |middle: &str, flows: &[(&str, &str)]| {
        let flow = |(from, to): &(&str, &str)| {
            format!("<sequenceFlow sourceRef='{from}' targetRef='{to}'/>")
        };
        let flows: String = flows.iter().map(flow).collect();
        format!("<process id='P'><userTask id='u'/>{middle}<endEvent id='end'/>{flows}</process>")
    };
    let timer = "<intermediateCatchEvent id='t'><timerEventDefinition><timeDuration>P1D</timeDuration></timerEventDefinition></intermediateCatchEvent>";
    let (old, new) = (model("", &[("u", "end")]), model(timer, &[("u", "t"), ("t", "end")]));
    let folder = folder(&[("old.bpmn", &old), ("new.bpmn", &new)]);
    let run =
        duetime_in(folder.path(), &["diff", "old.bpmn", "new.bpmn", "--deny", "incompatible"], "");
    assert_eq!(run.status, 0, "{run:?}");
}
