//! The shapes of a drawing.

/// Everything that the legend can explain, in its order.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(super) enum Glyph {
    Running,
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
    pub fn meaning(self) -> &'static str {
        match self {
            Self::Running => "instance",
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
    pub fn shape(self, (left, right): (f64, f64), y: f64, height: f64) -> String {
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
            Self::Running => rect("life", 2.0, 0),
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
