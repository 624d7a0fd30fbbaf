//! Draws a [`Timeline`].

use std::collections::BTreeSet;

use super::axis::ticks;
use super::narrator::shortened;
use super::timeline::{Bar, Lane, LaneKey, Mark, Owner, Section, Timeline};
use crate::base::time::{DAY, HOUR, Instant, Zone};
use crate::runtime::State;
use crate::timer::schedule::Clock;

const WIDTH: f64 = 920.0;
const MARGIN: f64 = 24.0;
/// Where the time axis begins and ends.
const LEFT: f64 = 180.0;
const RIGHT: f64 = WIDTH - 40.0;
/// Where the first lane begins, below the title and the axis.
const TOP: f64 = 88.0;
const ROW: f64 = 28.0;
const BOLD_CHARACTER: f64 = 1.2 * CHARACTER;
const LABEL_CHARACTERS: usize = 18;
/// A generous width for one character of small text.
const CHARACTER: f64 = 6.4;
/// Over a longer period, closed hours are too fine to see.
const LONGEST_SHADED: i64 = 120 * DAY;

/// Everything that the legend can explain, in its order.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
enum Glyph {
    Active,
    Counting,
    Fired,
    Skipped,
    Cancelled,
    Aborted,
    Failed,
    Asleep,
    Stopped,
    Closed,
    Paused,
    Halted,
    Deploy,
}

impl Glyph {
    fn meaning(self) -> &'static str {
        match self {
            Self::Active => "activity",
            Self::Counting => "timer runs",
            Self::Fired => "fires",
            Self::Skipped => "skipped",
            Self::Cancelled => "cancelled",
            Self::Aborted => "aborted",
            Self::Failed => "fails",
            Self::Asleep => "timer sleeps",
            Self::Stopped => "clock stopped",
            Self::Closed => "closed",
            Self::Paused => "paused",
            Self::Halted => "failed or incompatible",
            Self::Deploy => "deploy",
        }
    }

    /// The shape from `left` to `right`, around the height `y`. Shading is `height` high.
    fn shape(self, (left, right): (f64, f64), y: f64, height: f64) -> String {
        let x = left.midpoint(right);
        let rect = |class: &str, height: f64, round: u8| {
            let (top, width) = (y - height / 2.0, (right - left).max(1.0));
            format!(
                r#"<rect class="{class}" x="{left:.1}" y="{top}" width="{width:.1}" height="{height}" rx="{round}"/>"#
            )
        };
        let path = |class: &str, x: f64, moves: &str| {
            format!(r#"<path class="{class}" d="M{x:.1} {y}{moves}"/>"#)
        };
        let circle = |class: &str, radius: u8| {
            format!(r#"<circle class="{class}" cx="{x:.1}" cy="{y}" r="{radius}"/>"#)
        };
        match self {
            Self::Active => rect("active", 12.0, 3),
            Self::Counting => path("counting", left, &format!("H{right:.1}")),
            Self::Asleep => path("asleep", left, &format!("H{right:.1}")),
            Self::Stopped => rect("stopped", 14.0, 3),
            Self::Closed => rect("closed", height, 0),
            Self::Paused => rect("paused", height, 0),
            Self::Halted => rect("halted", height, 0),
            Self::Fired => circle("fired", 8),
            Self::Skipped => circle("skipped", 5),
            Self::Cancelled => path("cancelled", x, "m0 -6v12"),
            Self::Aborted => circle("aborted", 8) + &path("cross", x, "m-3 -3l6 6m0 -6l-6 6"),
            Self::Failed => circle("aborted", 8) + &path("cross", x, "m0 -4v4m0 3.5v.1"),
            Self::Deploy => path("deploy", x, &format!("m0 {}v{height}", -height / 2.0)),
        }
    }
}

impl Timeline {
    /// The drawing as an SVG document, which follows the reader's light or dark theme.
    pub fn svg(&self) -> String {
        let (start, end) = self.period.unwrap_or_default();
        let end = if end > start { end } else { Instant(start.0 + HOUR) };
        let sections: Vec<_> =
            self.sections.iter().filter(|(_, it)| !it.lanes.is_empty()).collect();
        let bottom = TOP + sections.iter().map(|(_, section)| height_of(section)).sum::<f64>();
        let mut canvas =
            Canvas { body: String::new(), used: BTreeSet::new(), start, end, zone: self.zone };

        let names: Vec<&str> = self.workflows.keys().map(|name| name.as_str()).collect();
        let title = shortened(&names.join(", "), 50);
        canvas.text("title", (MARGIN, 34.0), "start", &title);
        let cut = if self.is_cut { "not everything is shown · " } else { "" };
        canvas.text("note", (WIDTH - MARGIN, 33.0), "end", &format!("{cut}{}", self.zone));
        canvas.axis(bottom);
        let mut top = TOP;
        for (owner, section) in sections {
            canvas.section(owner, section, top);
            top += height_of(section);
        }
        canvas.rule(bottom);
        for &at in &self.deploys {
            canvas.draw(Glyph::Deploy, (at, at), TOP.midpoint(bottom), bottom - TOP);
        }
        let height = canvas.legend(bottom + 26.0) + 24.0;

        let (title, body, style) = (escaped(&title), canvas.body, include_str!("timeline.css"));
        let (inner_width, inner_height) = (WIDTH - 1.0, height - 1.0);
        format!(
            r#"<svg xmlns="http://www.w3.org/2000/svg" width="{WIDTH}" height="{height}" viewBox="0 0 {WIDTH} {height}" role="img">
<title>Timeline of {title}</title>
<style>
{style}</style>
<rect class="page" x=".5" y=".5" width="{inner_width}" height="{inner_height}" rx="10"/>
{body}</svg>
"#
        )
    }
}

fn height_of(section: &Section) -> f64 {
    (section.lanes.len() + 1) as f64 * ROW + 12.0
}

struct Canvas {
    body: String,
    used: BTreeSet<Glyph>,
    start: Instant,
    end: Instant,
    zone: Zone,
}

impl Canvas {
    fn x(&self, at: Instant) -> f64 {
        let part = (at.0 - self.start.0) as f64 / (self.end.0 - self.start.0) as f64;
        LEFT + part.clamp(0.0, 1.0) * (RIGHT - LEFT)
    }

    fn add(&mut self, element: &str) {
        self.body.extend([element, "\n"]);
    }

    fn text(&mut self, class: &str, (x, y): (f64, f64), anchor: &str, text: &str) {
        let text = escaped(text);
        self.add(&format!(
            r#"<text class="{class}" x="{x:.1}" y="{y}" text-anchor="{anchor}">{text}</text>"#
        ));
    }

    fn rule(&mut self, y: f64) {
        self.add(&format!(r#"<path class="rule" d="M{MARGIN} {y}H{}"/>"#, WIDTH - MARGIN));
    }

    /// Draws a glyph, with its meaning and its time as a tooltip.
    fn draw(&mut self, glyph: Glyph, (from, to): (Instant, Instant), y: f64, height: f64) {
        self.used.insert(glyph);
        let shape = glyph.shape((self.x(from), self.x(to)), y, height);
        let until = if to > from { format!(" to {}", self.zone.show(to)) } else { String::new() };
        let (meaning, from) = (glyph.meaning(), self.zone.show(from));
        self.add(&format!("<g><title>{meaning}: {from}{until}</title>{shape}</g>"));
    }

    fn axis(&mut self, bottom: f64) {
        // From the right, so that the first day, which is only partly shown, gives way to the next.
        let mut free_until = WIDTH - 12.0;
        for tick in ticks(self.start, self.end, self.zone).into_iter().rev() {
            let x = self.x(tick.at);
            self.add(&format!(r#"<path class="grid" d="M{x:.1} {}V{bottom}"/>"#, TOP - 5.0));
            self.text("note", (x, TOP - 11.0), "middle", &tick.label);
            let Some(above) = tick.above else { continue };
            let width = above.len() as f64 * BOLD_CHARACTER;
            let left = (x - tick.label.len() as f64 * CHARACTER / 2.0).min(free_until - width);
            if left + width > x {
                self.text("note owner", (left, TOP - 27.0), "start", &above);
                free_until = left;
            }
        }
    }

    fn section(&mut self, owner: &Owner, section: &Section, top: f64) {
        let (height, y) = (height_of(section), top + 6.0 + ROW / 2.0);
        self.rule(top);
        let (Owner::Instance(name) | Owner::StartTimers(name)) = owner;
        self.text("owner", (MARGIN, y + 4.0), "start", &shortened(name, LABEL_CHARACTERS));
        for (from, to, state) in section.life.stretches(self.end) {
            let (left, width) = (self.x(from), self.x(to) - self.x(from));
            if state == State::Running {
                self.add(&format!(
                    r#"<rect class="life" x="{left:.1}" y="{}" width="{width:.1}" height="2"/>"#,
                    y - 1.0
                ));
                continue;
            }
            let glyph = if state == State::Paused { Glyph::Paused } else { Glyph::Halted };
            self.draw(glyph, (from, to), top + height / 2.0, height);
            if width > state.name().len() as f64 * CHARACTER {
                self.text("note", (left + width / 2.0, y + 4.0), "middle", state.name());
            }
        }
        let lanes = section.ordered_lanes();
        let y_of = |row: usize| y + (row + 1) as f64 * ROW;
        for (row, (key, lane)) in lanes.iter().enumerate() {
            self.lane(key, lane, section.zone.unwrap_or(self.zone), y_of(row));
        }
        for (at, ends) in &section.aborts {
            let rows = ends.each_ref().map(|end| lanes.iter().position(|(key, _)| *key == end));
            if let [Some(from), Some(to)] = rows.map(|row| row.map(y_of)) {
                self.add(&format!(r#"<path class="cause" d="M{:.1} {from}V{to}"/>"#, self.x(*at)));
            }
        }
        for (row, (_, lane)) in lanes.iter().enumerate() {
            self.marks(&lane.marks, y_of(row));
        }
    }

    fn lane(&mut self, key: &LaneKey, lane: &Lane, zone: Zone, y: f64) {
        let depth = 1 + usize::from(key.timer.is_some() && key.activity.is_some());
        let label = key.timer.as_ref().or(key.activity.as_ref()).map_or("", String::as_str);
        let label = shortened(label, LABEL_CHARACTERS - depth);
        self.text("lane", (MARGIN + 12.0 * depth as f64, y + 4.0), "start", &label);

        let clock = Clock { zone, calendar: lane.calendar.as_deref() };
        if self.end.0 - self.start.0 <= LONGEST_SHADED {
            for closed in clock.closed_spans(self.start, self.end) {
                self.draw(Glyph::Closed, closed, y, ROW);
            }
        }
        for (from, to, bar) in lane.bars.stretches(self.end) {
            let glyph = match bar {
                Bar::Active => Glyph::Active,
                Bar::Counting => Glyph::Counting,
                Bar::Stopped => Glyph::Stopped,
                Bar::Asleep => Glyph::Asleep,
            };
            self.draw(glyph, (from, to), y, ROW);
        }
    }

    fn marks(&mut self, marks: &[(Instant, Mark)], y: f64) {
        let is_series = marks.iter().any(|(_, mark)| matches!(mark, Mark::Fired(2..)));
        let mut last_firing = f64::MIN;
        for &(at, mark) in marks {
            let x = self.x(at);
            let glyph = match mark {
                // It would only hide the one before.
                Mark::Fired(_) if x - last_firing < 4.0 => continue,
                Mark::Fired(_) => Glyph::Fired,
                Mark::Skipped => Glyph::Skipped,
                Mark::Cancelled => Glyph::Cancelled,
                Mark::Aborted => Glyph::Aborted,
                Mark::Failed => Glyph::Failed,
            };
            self.draw(glyph, (at, at), y, ROW);
            if let Mark::Fired(number) = mark {
                if is_series && number < 100 && x - last_firing > 14.0 {
                    self.text("count", (x, y + 3.5), "middle", &number.to_string());
                }
                last_firing = x;
            }
        }
    }

    /// Explains the glyphs that were used. Gives the height of its last row.
    fn legend(&mut self, mut y: f64) -> f64 {
        let mut x = MARGIN;
        for glyph in std::mem::take(&mut self.used) {
            let width = 44.0 + glyph.meaning().len() as f64 * CHARACTER;
            if x + width > WIDTH {
                (x, y) = (MARGIN, y + 24.0);
            }
            self.add(&glyph.shape((x, x + 20.0), y, 14.0));
            self.text("note", (x + 27.0, y + 4.0), "start", glyph.meaning());
            x += width;
        }
        y
    }
}

/// XML has no way at all to write most control characters.
fn escaped(text: &str) -> String {
    let is_forbidden = |it: char| it.is_control() || matches!(it, '\u{FFFE}' | '\u{FFFF}');
    let text = text.replace(is_forbidden, "\u{FFFD}");
    text.replace('&', "&amp;").replace('<', "&lt;").replace('>', "&gt;")
}
