//! Collects a simulation into lanes, for a drawing.

use std::ops::ControlFlow;
use std::sync::Arc;

use indexmap::{IndexMap, IndexSet};

use super::captions::{Captions, title_of};
use super::narrator::with_token;
use super::simulation::Happening;
use crate::base::limits::Limits;
use crate::base::string::Text;
use crate::base::time::{Instant, Zone};
use crate::runtime::{Event, EventKind, Instance, Phase, Reason, Runtime, State, Token};
use crate::timer::schedule::{Calendar, Clock};
use crate::timer::{Kind, Workflow};

/// A drawing with more instances than this is of no use to anyone.
const MOST_SECTIONS: usize = 50;
const MOST_LANES: usize = 100;

/// What happened to each instance's activities and timers. [`Timeline::svg`] draws it.
#[derive(Debug)]
pub struct Timeline {
    pub(super) zone: Zone,
    pub(super) captions: Captions,
    pub(super) sections: IndexMap<Owner, Section>,
    /// Whether there were more instances or lanes than are drawn.
    pub(super) is_cut: bool,
    pub(super) deploys: Vec<Instant>,
    pub(super) period: Option<(Instant, Instant)>,
    /// The sections that something has happened to since the runtime last settled.
    touched: IndexSet<usize>,
    firings_left: usize,
}

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub(super) enum Owner {
    Instance(Text),
    StartTimers(Text),
}

/// The lanes of one instance.
#[derive(Debug, Default)]
pub(super) struct Section {
    workflow: Text,
    /// When it lived, and in which state.
    pub life: Track<State>,
    pub lanes: IndexMap<LaneKey, Lane>,
    /// Each interrupting firing, with its own lane and one that it aborted.
    pub aborts: Vec<(Instant, [LaneKey; 2])>,
}

/// An activity, or a timer under its activity if it has one. A standalone timer is its own step.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub(super) struct LaneKey {
    pub activity: Option<String>,
    token: Option<Token>,
    pub timer: Option<String>,
}

/// What a lane or a section is called, and its id if that differs.
pub(super) struct LaneLabel {
    pub text: String,
    pub id: Option<String>,
}

#[derive(Debug, Default)]
pub(super) struct Lane {
    pub bars: Track<Bar>,
    pub marks: Vec<(Instant, LaneMark)>,
    /// The working hours that its timer kept, each from the moment that they took over.
    pub hours: Vec<(Instant, Zone, Option<Arc<Calendar>>)>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Bar {
    Active,
    Counting,
    Stopped,
    Asleep,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum LaneMark {
    Fired(u64),
    Skipped,
    Cancelled,
    Aborted,
    Failed,
}

/// A value through time: each change, with `None` where it has none.
#[derive(Debug)]
pub(super) struct Track<T>(Vec<(Instant, Option<T>)>);

impl<T> Default for Track<T> {
    fn default() -> Self {
        Self(Vec::new())
    }
}

impl<T: Copy + PartialEq> Track<T> {
    fn set(&mut self, at: Instant, value: Option<T>) {
        if self.0.last().and_then(|&(_, last)| last) != value {
            self.0.push((at, value));
        }
    }

    /// Each stretch with a value. One that is still open lasts to `end`.
    pub fn stretches(&self, end: Instant) -> impl Iterator<Item = (Instant, Instant, T)> {
        let ends = self.0.iter().skip(1).map(|&(at, _)| at).chain([end]);
        self.0.iter().zip(ends).filter_map(|(&(from, value), to)| Some((from, to, value?)))
    }
}

impl Timeline {
    /// An empty timeline, whose axis is in this zone.
    pub fn new(zone: Zone, limits: &Limits) -> Self {
        Self {
            zone,
            captions: Captions::default(),
            sections: IndexMap::new(),
            is_cut: false,
            deploys: Vec::new(),
            period: None,
            touched: IndexSet::new(),
            firings_left: limits.listed_firings,
        }
    }

    /// Takes a happening in. It breaks off past [`Limits::listed_firings`].
    pub fn record(&mut self, happening: Happening<'_>) -> ControlFlow<()> {
        match happening {
            Happening::Deploy(at, workflow) => {
                if self.captions.deploy(workflow) {
                    self.deploys.push(at);
                    self.touched.extend(0..self.sections.len());
                }
            }
            Happening::Command(_, command) => {
                _ = self.touch(Owner::Instance(command.instance.clone()))
            }
            Happening::Event(event) => {
                if let EventKind::Fired { .. } = event.kind {
                    let Some(left) = self.firings_left.checked_sub(1) else {
                        return ControlFlow::Break(());
                    };
                    self.firings_left = left;
                }
                self.mark(event);
            }
            Happening::Settled(at, runtime) => self.settle(at, runtime),
        }
        ControlFlow::Continue(())
    }

    pub(super) fn owner_label(&self, owner: &Owner) -> LaneLabel {
        let text = match owner {
            Owner::Instance(id) => id.to_string(),
            Owner::StartTimers(name) => {
                let title = self.captions.workflow(name).map(|it| title_of(it));
                format!("{} starts", title.unwrap_or_default())
            }
        };
        LaneLabel { text, id: None }
    }

    pub(super) fn lane_label(&self, section: &Section, key: &LaneKey) -> LaneLabel {
        let id = key.timer.as_ref().or(key.activity.as_ref()).map_or("", String::as_str);
        let caption = self.captions.get(&section.workflow, id);
        let token = key.token.as_ref().filter(|_| key.timer.is_none());
        LaneLabel {
            text: with_token(caption.unwrap_or(id), token),
            id: caption.map(|_| id.to_owned()),
        }
    }

    fn touch(&mut self, owner: Owner) -> Option<usize> {
        if self.sections.len() == MOST_SECTIONS && !self.sections.contains_key(&owner) {
            self.is_cut = true;
            return None;
        }
        let entry = self.sections.entry(owner);
        let index = entry.index();
        entry.or_default();
        self.touched.insert(index);
        Some(index)
    }

    fn mark(&mut self, event: &Event<'_>) -> Option<()> {
        let (name, workflow) =
            (event.kind.timer()?, self.captions.workflow(event.workflow?)?.clone());
        let index = self.touch(match event.instance {
            Some(id) => Owner::Instance(id.into()),
            None => Owner::StartTimers(workflow.name.clone()),
        })?;
        let section = &mut self.sections[index];
        section.workflow.clone_from(&workflow.name);
        let mark = match event.kind {
            EventKind::Fired { occurrence, aborts_activities, .. } => {
                let cause = LaneKey::of_timer(&workflow, name, event.activity, event.token);
                for activity in aborts_activities {
                    section.abort(activity, event, &cause);
                }
                Some((event.at, LaneMark::Fired(occurrence)))
            }
            EventKind::Rescheduled { was, reason: Reason::Missed(_), .. } => {
                Some((was, LaneMark::Skipped))
            }
            EventKind::Cancelled { reason: Reason::Until | Reason::ClockStopped, .. } => None,
            EventKind::Cancelled { .. } => Some((event.at, LaneMark::Cancelled)),
            EventKind::Failed { .. } => Some((event.at, LaneMark::Failed)),
            EventKind::Incompatible { .. } => return None,
            _ => None,
        };
        let lane = section.lane(LaneKey::of_timer(&workflow, name, event.activity, event.token))?;
        lane.marks.extend(mark);
        if event.instance.is_none() {
            let is_due = matches!(event.kind, EventKind::Scheduled { .. });
            let calendar = workflow.timer(name).and_then(|timer| timer.calendar.as_ref());
            lane.keep_hours(event.at, workflow.zone, calendar);
            lane.bars.set(event.at, is_due.then_some(Bar::Counting));
        }
        Some(())
    }

    fn settle(&mut self, at: Instant, runtime: &Runtime) {
        self.period = Some((self.period.map_or(at, |(start, _)| start), at));
        for index in self.touched.drain(..) {
            if let Some((Owner::Instance(id), section)) = self.sections.get_index_mut(index) {
                let instance = runtime.instance(id);
                let workflow = instance.and_then(|it| self.captions.workflow(it.workflow()));
                section.settle(at, instance.zip(workflow.map(Arc::as_ref)));
                self.is_cut |= section.lanes.len() == MOST_LANES;
            }
        }
    }
}

impl Section {
    fn lane(&mut self, key: LaneKey) -> Option<&mut Lane> {
        let has_room = self.lanes.len() < MOST_LANES || self.lanes.contains_key(&key);
        has_room.then(|| self.lanes.entry(key).or_default())
    }

    /// Marks the visits to an activity that a firing ends: its own, or else all that are open.
    fn abort(&mut self, activity: &str, event: &Event<'_>, cause: &LaneKey) {
        for (key, lane) in self.lanes.iter_mut().filter(|(key, _)| key.timer.is_none()) {
            let is_open = lane.bars.0.last().is_some_and(|(_, bar)| bar.is_some());
            if is_open
                && key.activity.as_deref() == Some(activity)
                && (key.token == cause.token || event.activity.is_none())
            {
                lane.marks.push((event.at, LaneMark::Aborted));
                self.aborts.push((event.at, [cause.clone(), key.clone()]));
            }
        }
    }

    fn settle(&mut self, at: Instant, live: Option<(&Instance, &Workflow)>) {
        self.life.set(at, live.map(|(instance, _)| instance.state()));
        let (mut bars, mut hours) = (IndexMap::new(), Vec::new());
        if let Some((instance, workflow)) = live {
            self.workflow.clone_from(&workflow.name);
            for visit in instance.activities().take(MOST_LANES) {
                let (activity, token) = (Some(visit.activity.to_owned()), visit.token.cloned());
                bars.insert(LaneKey { activity, token, timer: None }, Bar::Active);
            }
            for timer in instance.timers().take(MOST_LANES) {
                let (activity, token) = timer.activity.map(|it| (it.activity, it.token)).unzip();
                let bar = match timer.phase {
                    Phase::Pending => Bar::Counting,
                    Phase::Stopped => Bar::Stopped,
                    _ => Bar::Asleep,
                };
                let key = LaneKey::of_timer(workflow, timer.timer, activity, token.flatten());
                bars.insert(key.clone(), bar);
                let calendar =
                    workflow.timer(timer.timer).and_then(|it| it.calendar_named(timer.calendar));
                hours.push((key, instance.zone().or(workflow.zone), calendar));
            }
        }
        for key in bars.keys() {
            self.lane(key.clone());
        }
        for (key, zone, calendar) in hours {
            if let Some(lane) = self.lanes.get_mut(&key) {
                lane.keep_hours(at, zone, calendar);
            }
        }
        for (key, lane) in &mut self.lanes {
            lane.bars.set(at, bars.get(key).copied());
        }
    }

    /// The lanes with each activity above its timers, and the instance's own timers last.
    pub fn ordered_lanes(&self) -> Vec<(&LaneKey, &Lane)> {
        let visits: IndexSet<_> = self.lanes.keys().map(LaneKey::visit).collect();
        let mut lanes: Vec<_> = self.lanes.iter().collect();
        lanes.sort_by_key(|(key, _)| {
            (key.activity.is_none(), visits.get_index_of(&key.visit()), key.timer.is_some())
        });
        lanes
    }
}

impl Lane {
    fn keep_hours(&mut self, at: Instant, zone: Option<Zone>, calendar: Option<&Arc<Calendar>>) {
        let zone = zone.unwrap_or_default();
        if self.hours.last().is_none_or(|last| (last.1, last.2.as_ref()) != (zone, calendar)) {
            self.hours.push((at, zone, calendar.cloned()));
        }
    }

    /// The closed stretches of a period. The first hours reach back to its start.
    pub fn closed_spans(
        &self,
        start: Instant,
        end: Instant,
    ) -> impl Iterator<Item = (Instant, Instant)> {
        self.hours.iter().enumerate().flat_map(move |(index, (from, zone, calendar))| {
            let to = self.hours.get(index + 1).map_or(end, |next| next.0);
            Clock::new(*zone, calendar.as_deref())
                .closed_spans(if index == 0 { start } else { *from }, to)
        })
    }
}

impl LaneKey {
    fn visit(&self) -> (Option<&str>, Option<&Token>) {
        (self.activity.as_deref(), self.token.as_ref())
    }

    fn of_timer(
        workflow: &Workflow,
        name: &str,
        activity: Option<&str>,
        token: Option<&Token>,
    ) -> Self {
        let kind = workflow.timer(name).map(|timer| timer.kind);
        let is_step = activity == Some(name) && kind.is_none_or(|kind| kind == Kind::Standalone);
        Self {
            activity: activity.map(str::to_owned),
            token: token.cloned(),
            timer: (!is_step).then(|| name.to_owned()),
        }
    }
}
