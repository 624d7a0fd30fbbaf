//! Draws a [`Timeline`].

use std::collections::BTreeSet;

use super::axis::{Axis, Interval};
use super::captions::title_of;
use super::glyph::Glyph;
use super::timeline::{Bar, Lane, LaneKey, LaneLabel, LaneMark, Owner, Section, Timeline};
use super::typeset::{COUNT, Font, HEADING, LANE, NOTE, OWNER, TITLE};
use crate::base::text::xml_escaped;
use crate::base::time::{DAY, HOUR, Instant, Zone};
use crate::runtime::State;

const ROW: f64 = 28.0;
/// The height of a label that stands above its lane.
const LABEL_ROW: f64 = 16.0;
const INDENT: f64 = 12.0;
/// Between the labels and the axis, and so between a label and a mark at the very start.
const GAP: f64 = 16.0;
/// Below this width there is no room for labels beside the lanes.
const NARROW: f64 = 560.0;
/// Over a longer period, closed hours are too fine to see.
const LONGEST_SHADED: i64 = 120 * DAY;

impl Timeline {
    /// The drawing as an SVG document, which follows the reader's light or dark theme.
    pub fn svg(&self) -> String {
        self.svg_of_width(920)
    }

    /// The drawing laid out for a width in pixels, so that its text keeps its size.
    pub fn svg_of_width(&self, width: u16) -> String {
        let width = f64::from(width.max(280));
        let margin = if width < NARROW { 12.0 } else { 24.0 };
        let (start, end) = self.period.unwrap_or_default();
        let mut canvas = Canvas {
            layers: Default::default(),
            used: BTreeSet::new(),
            period: (start, if end > start { end } else { Instant(start.0 + HOUR) }),
            zone: self.zone,
            edges: (margin, width - margin),
            left: margin + self.label_column(width) + 8.0,
        };

        let titles: Vec<_> = self.captions.workflows().map(|it| title_of(it)).collect();
        let title = titles.join(", ");
        let room = width - 2.0 * margin - NOTE.width(self.zone.name()) - GAP;
        canvas.label(TITLE, (margin, 34.0), room, &LaneLabel { text: title.clone(), id: None });
        canvas.text(NOTE, (width - margin, 33.0), "end", self.zone.name());
        let mut bottom = canvas.timeline(self);
        if self.is_cut {
            bottom += 24.0;
            canvas.text(NOTE, (margin, bottom + 4.0), "start", "not everything is shown");
        }

        let (title, body) = (xml_escaped(&title), canvas.layers.concat());
        let (height, style) = (bottom + 24.0, include_str!("timeline.css"));
        let (inner_width, inner_height) = (width - 1.0, height - 1.0);
        format!(
            r#"<svg xmlns="http://www.w3.org/2000/svg" width="{width}" height="{height}" viewBox="0 0 {width} {height}" role="img">
<title>Timeline of {title}</title>
<style>
{style}</style>
<rect class="page" x=".5" y=".5" width="{inner_width}" height="{inner_height}" rx="10"/>
{body}</svg>
"#
        )
    }

    /// As wide as the widest label that leaves the axis enough room. A wider one gets its own row.
    fn label_column(&self, width: f64) -> f64 {
        let most = if width < NARROW { 0.0 } else { 0.3 * width };
        let widths = self.sections.values().flat_map(|section| {
            section.lanes.keys().map(|key| reach(key, &self.lane_label(section, key)))
        });
        widths.filter(|&width| width <= most).fold(0.0, f64::max).ceil()
    }
}

/// How far a lane's label reaches from the margin.
fn reach(key: &LaneKey, label: &LaneLabel) -> f64 {
    indent(key) + LANE.width(&label.text) + GAP - 8.0
}

fn indent(key: &LaneKey) -> f64 {
    INDENT * f64::from(1 + u8::from(key.timer.is_some() && key.activity.is_some()))
}

/// What is drawn, from the back to the front.
#[derive(Clone, Copy)]
enum Layer {
    Grid,
    Bars,
    Labels,
    Marks,
}

struct Canvas {
    layers: [String; 4],
    used: BTreeSet<Glyph>,
    period: (Instant, Instant),
    zone: Zone,
    /// Where text may begin and end.
    edges: (f64, f64),
    /// Where the axis begins.
    left: f64,
}

impl Canvas {
    fn x(&self, at: Instant) -> f64 {
        let (Instant(start), Instant(end)) = self.period;
        let part = (at.0 - start) as f64 / (end - start) as f64;
        self.left + part.clamp(0.0, 1.0) * (self.edges.1 - 8.0 - self.left)
    }

    fn add(&mut self, layer: Layer, element: &str) {
        self.layers[layer as usize].extend([element, "\n"]);
    }

    fn text(&mut self, font: Font, place: (f64, f64), anchor: &str, text: &str) {
        self.add(Layer::Labels, &text_element(font, place, anchor, text));
    }

    /// Draws what fits of a label, with all of it and its id as a tooltip.
    fn label(&mut self, font: Font, place: (f64, f64), room: f64, label: &LaneLabel) {
        let text = text_element(font, place, "start", &font.fit(&label.text, room));
        let id = label.id.as_ref().map(|id| format!("\n{}", xml_escaped(id))).unwrap_or_default();
        let tooltip = xml_escaped(&label.text);
        self.add(Layer::Labels, &format!("<g><title>{tooltip}{id}</title>{text}</g>"));
    }

    fn rule(&mut self, y: f64) {
        let (left, right) = self.edges;
        self.add(Layer::Grid, &format!(r#"<path class="rule" d="M{left} {y}H{right}"/>"#));
    }

    /// Draws a glyph, with its meaning and its time as a tooltip.
    fn draw(&mut self, glyph: Glyph, (from, to): (Instant, Instant), y: f64, height: f64) {
        self.used.insert(glyph);
        let shape = glyph.shape((self.x(from), self.x(to)), y, height);
        let until = if to > from { format!(" to {}", self.zone.show(to)) } else { String::new() };
        let (meaning, from) = (glyph.meaning(), self.zone.show(from));
        let is_mark = (Glyph::Fired..=Glyph::Failed).contains(&glyph);
        let layer = if is_mark { Layer::Marks } else { Layer::Bars };
        self.add(layer, &format!("<g><title>{meaning}: {from}{until}</title>{shape}</g>"));
    }

    /// Draws all below the title, and gives the height of its last row.
    fn timeline(&mut self, timeline: &Timeline) -> f64 {
        const TOP: f64 = 88.0;
        let sections = timeline.sections.iter().filter(|(_, it)| !it.lanes.is_empty());
        let bottom = sections.fold(TOP, |top, (owner, it)| self.section(timeline, owner, it, top));
        if bottom == TOP {
            self.text(NOTE, (self.edges.0, 60.0), "start", "No timer or activity runs.");
            return 56.0;
        }
        self.axis(TOP, bottom);
        self.rule(bottom);
        for &at in &timeline.deploys {
            self.draw(Glyph::Deploy, (at, at), TOP.midpoint(bottom), bottom - TOP);
        }
        self.legend(bottom + 26.0)
    }

    fn axis(&mut self, top: f64, bottom: f64) {
        let most_ticks = ((self.edges.1 - self.left) / 56.0).min(14.0) as i64;
        let mut axis = Axis::new(self.period, self.zone, most_ticks);
        // Days are written alike: all with their weekday, or none.
        let is_tight = |tick: &Interval| {
            self.x(tick.from) + 4.0 + NOTE.width(&tick.labels[0]) > self.x(tick.to)
        };
        if axis.ticks.iter().rev().skip(1).any(is_tight) {
            axis.ticks.iter_mut().for_each(|tick| _ = tick.labels.drain(..tick.labels.len() - 1));
        }
        let mut free_from = 0.0;
        for tick in &axis.ticks {
            let x = self.x(tick.from);
            let line = |from: f64| format!(r#"<path class="grid" d="M{x:.1} {from}V{bottom}"/>"#);
            if !axis.has_clock_times {
                self.add(Layer::Grid, &line(top - 20.0));
                self.inside(NOTE, tick, top - 9.0);
                continue;
            }
            self.add(Layer::Grid, &line(top - 5.0));
            let half = NOTE.width(&tick.labels[0]) / 2.0;
            if x - half > free_from && x + half < self.edges.1 + self.edges.0 {
                self.text(NOTE, (x, top - 9.0), "middle", &tick.labels[0]);
                free_from = x + half;
            }
        }
        for heading in &axis.headings {
            let (x, y) = (self.x(heading.from), top - 38.0);
            if heading.from >= self.period.0 {
                self.add(Layer::Grid, &format!(r#"<path class="boundary" d="M{x:.1} {y}v16"/>"#));
            }
            self.inside(HEADING, heading, top - 26.0);
        }
    }

    /// Writes the longest label that lies wholly inside an interval, if any does.
    fn inside(&mut self, font: Font, interval: &Interval, y: f64) {
        let (left, right) = (self.x(interval.from) + 4.0, self.x(interval.to));
        if let Some(label) = interval.labels.iter().find(|it| left + font.width(it) <= right) {
            self.text(font, (left, y), "start", label);
        }
    }

    /// Draws an instance from `top`, and gives its bottom.
    fn section(&mut self, timeline: &Timeline, owner: &Owner, section: &Section, top: f64) -> f64 {
        let (margin, edge) = self.edges;
        self.rule(top);
        self.label(OWNER, (margin, top + 21.0), edge - margin, &timeline.owner_label(owner));
        let lanes = section.ordered_lanes();
        let (mut bottom, mut rows) = (top + 34.0, Vec::new());
        for &(key, lane) in &lanes {
            let (label, x) = (timeline.lane_label(section, key), margin + indent(key));
            if margin + reach(key, &label) + 8.0 <= self.left {
                self.label(LANE, (x, bottom + ROW / 2.0 + 4.0), f64::MAX, &label);
            } else {
                bottom += LABEL_ROW;
                self.label(LANE, (x, bottom - 2.0), edge - x, &label);
            }
            rows.push(bottom + ROW / 2.0);
            self.lane(lane, bottom + ROW / 2.0);
            bottom += ROW;
        }
        for (from, to, state) in section.life.stretches(self.period.1) {
            let (glyph, end) = match state {
                State::Running => (Glyph::Running, top + 30.0),
                State::Paused => (Glyph::Paused, bottom + 6.0),
                _ => (Glyph::Halted, bottom + 6.0),
            };
            self.draw(glyph, (from, to), end.midpoint(top + 30.0), end - top - 30.0);
        }
        for (at, ends) in &section.aborts {
            let ends = ends.each_ref().map(|end| lanes.iter().position(|(key, _)| *key == end));
            if let [Some(from), Some(to)] = ends.map(|row| row.map(|row| rows[row])) {
                let x = self.x(*at);
                self.add(Layer::Bars, &format!(r#"<path class="cause" d="M{x:.1} {from}V{to}"/>"#));
            }
        }
        bottom + 6.0
    }

    fn lane(&mut self, lane: &Lane, y: f64) {
        let (start, end) = self.period;
        if end.0 - start.0 <= LONGEST_SHADED {
            // One element for all, as there may be hundreds in each lane.
            let spans = lane.closed_spans(start, end).map(|(from, to)| {
                let (left, right, top) = (self.x(from), self.x(to), y - ROW / 2.0);
                format!("M{left:.1} {top}v{ROW}H{right:.1}v-{ROW}z")
            });
            let outline: String = spans.collect();
            if !outline.is_empty() {
                self.used.insert(Glyph::Closed);
                let path = format!(r#"<path class="closed" d="{outline}"/>"#);
                self.add(Layer::Grid, &format!("<g><title>closed</title>{path}</g>"));
            }
        }
        for (from, to, bar) in lane.bars.stretches(end) {
            let glyph = match bar {
                Bar::Active => Glyph::Active,
                Bar::Counting => Glyph::Counting,
                Bar::Stopped => Glyph::Stopped,
                Bar::Asleep => Glyph::Asleep,
            };
            self.draw(glyph, (from, to), y, ROW);
        }
        self.marks(&lane.marks, y);
    }

    fn marks(&mut self, marks: &[(Instant, LaneMark)], y: f64) {
        let is_series = marks.iter().any(|(_, mark)| matches!(mark, LaneMark::Fired(2..)));
        let mut last_firing = f64::MIN;
        for &(at, mark) in marks {
            let x = self.x(at);
            let glyph = match mark {
                // It would only hide the one before.
                LaneMark::Fired(_) if x - last_firing < 4.0 => continue,
                LaneMark::Fired(_) => Glyph::Fired,
                LaneMark::Skipped => Glyph::Skipped,
                LaneMark::Cancelled => Glyph::Cancelled,
                LaneMark::Aborted => Glyph::Aborted,
                LaneMark::Failed => Glyph::Failed,
            };
            self.draw(glyph, (at, at), y, ROW);
            if let LaneMark::Fired(number) = mark {
                if is_series && number < 100 && x - last_firing > 14.0 {
                    let count = text_element(COUNT, (x, y + 3.5), "middle", &number.to_string());
                    self.add(Layer::Marks, &count);
                }
                last_firing = x;
            }
        }
    }

    /// Explains the glyphs that were used. Gives the height of its last row.
    fn legend(&mut self, mut y: f64) -> f64 {
        let mut x = self.edges.0;
        for glyph in std::mem::take(&mut self.used) {
            let width = 27.0 + NOTE.width(glyph.meaning());
            if x + width > self.edges.1 {
                (x, y) = (self.edges.0, y + 24.0);
            }
            self.add(Layer::Marks, &glyph.shape((x, x + 20.0), y, 14.0));
            self.text(NOTE, (x + 27.0, y + 4.0), "start", glyph.meaning());
            x += width + GAP;
        }
        y
    }
}

fn text_element(font: Font, (x, y): (f64, f64), anchor: &str, text: &str) -> String {
    let (class, text) = (font.class, xml_escaped(text));
    format!(r#"<text class="{class}" x="{x:.1}" y="{y}" text-anchor="{anchor}">{text}</text>"#)
}
