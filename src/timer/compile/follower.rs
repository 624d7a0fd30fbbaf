//! A timer with `of`, which fires at some point on another timer's clock.
//!
//! It is compiled as a copy of that timer, so the two clocks start, stop and change together.

use super::compiler::Compiler;
use super::site::Expects;
use crate::base::diagnostic::{Diagnostic, hint, nearest, quoted};
use crate::timer::definition::{Form, TimerDefinition};
use crate::timer::schedule::Schedule;
use crate::timer::share::Share;
use crate::timer::workflow::{Follows, Kind, Portion, Timer, Trigger};
use crate::timer::{SourceText, codes};

impl Compiler<'_> {
    /// The timer at hand, which follows the one named `of`. `compiled` has those that follow none.
    pub(super) fn follower(
        &mut self,
        of: &SourceText,
        compiled: &[Option<Timer>],
    ) -> Option<Timer> {
        let stated = self.stated();
        let leader = self.leader(of).and_then(|index| compiled[index].as_ref());
        self.has_calendar = leader.is_none_or(Timer::has_calendar);
        let part = self.part(stated);
        let repeat = stated.repeat.as_ref().and_then(|repeat| self.repeat(&repeat.value));
        let (leader, part) = (leader?, part?);
        self.check_reach(leader, &part);
        let (kind, attached_to) = match leader.kind {
            Kind::Standalone => (Kind::Boundary, Some(leader.name.clone())),
            kind => (kind, leader.attached_to.clone()),
        };
        Some(Timer {
            name: stated.name.as_str().into(),
            caption: stated.caption.clone(),
            kind,
            attached_to,
            interrupting: false,
            repeat,
            of: Some(Follows { timer: leader.name.clone(), part }),
            ..leader.clone()
        })
    }

    /// The index of the timer that `of` names, if that has a clock of its own.
    fn leader(&mut self, of: &SourceText) -> Option<usize> {
        const MOST_COMPARED: usize = 100;
        let (timers, name) = (&self.workflow.timers, quoted(of.as_str()));
        let Some(&index) = self.places.get(of.as_str()) else {
            let leaders = timers.iter().take(MOST_COMPARED).filter(|timer| timer.of.is_none());
            let names = leaders.map(|timer| timer.name.as_str());
            let (message, help) =
                (format!("there is no timer named {name}"), hint(of.as_str(), names.clone()));
            let found = Diagnostic::new(&codes::UNKNOWN_TIMER, of.span(), message, help);
            self.out.diagnostics.push(found.suggest(nearest(of.as_str(), names)));
            return None;
        };
        let leader = &timers[index];
        let (message, help) = match (&leader.of, leader.form) {
            (Some(_), _) if index == self.indexes.1 => (
                "a timer cannot follow itself".to_owned(),
                "name the timer whose clock it shares".to_owned(),
            ),
            (Some(other), _) => (
                format!("{name} has no clock of its own"),
                format!("name the timer that it follows, {}", quoted(other.value.as_str())),
            ),
            (None, Form::Duration | Form::None) if !leader.before.value => return Some(index),
            _ => (
                format!("{name} has no `after`, and so no clock to share"),
                "to fire ahead of a date, give that date as `from`, with `before`".to_owned(),
            ),
        };
        self.report(&codes::CONFLICTING_KEYS, of.span(), message, help);
        None
    }

    fn part(&mut self, stated: &TimerDefinition) -> Option<Portion> {
        let Some(percent) = stated.text.as_str().trim().strip_suffix('%') else {
            let own = self.trigger()?;
            return Some(if stated.before.value {
                Portion::Before(own)
            } else {
                Portion::After(own)
            });
        };
        self.site(&stated.text, Expects::Schedule(Form::Duration));
        let (message, help) = match Share::parse(percent.trim()) {
            Some(_) if stated.before.value => {
                ("`before` takes a duration", "to fire when 20% is left, write `after = \"80%\"`")
            }
            Some(share) => return Some(Portion::Share(share)),
            None => ("this is not a percentage", "write a number above 0, as in `80%` or `87.5%`"),
        };
        self.report(&codes::WRONG_SCHEDULE, stated.text.span(), message, help);
        None
    }

    /// Refuses a point that is known to lie before the clock's start, or after it has gone.
    fn check_reach(&mut self, leader: &Timer, part: &Portion) {
        let is_longer = |own: &Trigger| match (own, &leader.trigger) {
            (
                Trigger::Schedule(Schedule::Duration(own)),
                Trigger::Schedule(Schedule::Duration(whole)),
            ) => {
                // How long a working day lasts is the calendar's business.
                let is_alike = own.exact_millis().is_some() && whole.exact_millis().is_some();
                (is_alike || !leader.has_calendar())
                    && own.typical_millis() > whole.typical_millis()
            }
            _ => false,
        };
        let is_past_end = match part {
            Portion::Share(share) => *share > Share::WHOLE,
            Portion::After(own) => is_longer(own),
            Portion::Before(_) => false,
        };
        let name = quoted(&leader.name);
        let (message, help) = match part {
            Portion::Before(own) if is_longer(own) => (
                format!("this is longer than the whole of {name}"),
                "it would fire at once; shorten it",
            ),
            _ if is_past_end && (leader.interrupting || leader.kind == Kind::Standalone) => (
                format!("this lies after {name}, whose firing ends both timers"),
                "it would never fire; choose an earlier point",
            ),
            _ => return,
        };
        self.report(&codes::CONFLICTING_KEYS, self.stated().text.span(), message, help);
    }
}
