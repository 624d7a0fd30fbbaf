//! The figures of a run, as JSON Lines or as a Markdown table.

pub const OURS: &str = "duetime";

pub struct Report {
    json: bool,
    only: String,
    figures: Vec<Figure>,
}

struct Figure {
    workload: String,
    subject: String,
    unit: &'static str,
    amount: f64,
}

impl Report {
    pub fn new(json: bool, only: String) -> Self {
        Self { json, only, figures: Vec::new() }
    }

    /// Whether `--only` lets this workload run.
    pub fn wants(&self, workload: &str) -> bool {
        workload.contains(&self.only)
    }

    /// Records a time for one operation.
    pub fn ns(&mut self, workload: &str, subject: &str, ns: f64) {
        self.record(workload, subject, "ns", ns);
    }

    /// Records an amount of which less is better.
    pub fn record(&mut self, workload: &str, subject: &str, unit: &'static str, amount: f64) {
        if self.json {
            println!(
                "{}",
                serde_json::json!({"workload": workload, "subject": subject, unit: (amount * 10.0).round() / 10.0})
            );
        }
        self.figures.push(Figure {
            workload: workload.to_owned(),
            subject: subject.to_owned(),
            unit,
            amount,
        });
    }

    fn distinct(&self, key: impl Fn(&Figure) -> &str) -> Vec<&str> {
        let mut seen = Vec::new();
        for name in self.figures.iter().map(key) {
            if !seen.contains(&name) {
                seen.push(name);
            }
        }
        seen
    }

    /// Prints the table, with how many times better duetime is than the best peer.
    pub fn finish(self) {
        if self.json {
            return;
        }
        let subjects = self.distinct(|figure| &figure.subject);
        let mut rows = vec![
            ["workload", "unit"]
                .iter()
                .chain(&subjects)
                .chain(&["lead"])
                .map(ToString::to_string)
                .collect::<Vec<_>>(),
        ];
        let mut leads = Vec::new();
        for workload in self.distinct(|figure| &figure.workload) {
            let figures = || self.figures.iter().filter(|figure| figure.workload == workload);
            let of = |subject: &str| {
                figures().find(|figure| figure.subject == subject).map(|figure| figure.amount)
            };
            let best_peer = figures()
                .filter(|figure| !figure.subject.starts_with(OURS))
                .map(|figure| figure.amount)
                .reduce(f64::min);
            let lead = best_peer.zip(of(OURS)).map(|(peer, ours)| peer / ours);
            leads.extend(lead);
            let mut row = vec![
                workload.to_owned(),
                figures().next().map_or("", |figure| figure.unit).to_owned(),
            ];
            row.extend(subjects.iter().map(|subject| {
                of(subject).map_or(String::new(), |amount| {
                    format!("{amount:.*}", usize::from(amount < 100.0))
                })
            }));
            row.push(lead.map_or(String::new(), |lead| format!("{lead:.2}x")));
            rows.push(row);
        }
        print_table(&rows);
        if leads.len() > 1 {
            let mean = (leads.iter().map(|lead| lead.ln()).sum::<f64>() / leads.len() as f64).exp();
            println!("\nGeometric mean of the lead over the best peer: {mean:.2}x");
        }
    }
}

fn print_table(rows: &[Vec<String>]) {
    let widths: Vec<usize> = (0..rows[0].len())
        .map(|column| rows.iter().map(|row| row[column].len()).max().unwrap_or(0))
        .collect();
    let rule: Vec<String> = widths
        .iter()
        .enumerate()
        .map(|(column, &width)| "-".repeat(width - 1) + if column < 2 { "-" } else { ":" })
        .collect();
    for row in [&rows[0], &rule].into_iter().chain(&rows[1..]) {
        let pad = |(column, (cell, &width)): (usize, (&String, &usize))| {
            if column < 2 { format!("{cell:<width$}") } else { format!("{cell:>width$}") }
        };
        println!(
            "| {} |",
            row.iter().zip(&widths).enumerate().map(pad).collect::<Vec<_>>().join(" | ")
        );
    }
}
