//! The options that every call takes.

use std::cell::RefCell;
use std::collections::BTreeMap;
use std::sync::Arc;

use duetime::diagnostic::quoted;
use duetime::ide::{Document, Language, Situation};
use duetime::import::read_schema;
use duetime::schedule::Weekdays;
use duetime::{Engine, Instant, Report, Rounding, Schema, Settings, Type, Zone};
use serde::Deserialize;

/// As JavaScript gives them.
#[derive(Default, Deserialize)]
#[serde(default, rename_all = "camelCase", deny_unknown_fields)]
struct Given {
    language: Option<String>,
    r#type: Option<String>,
    schema: Option<String>,
    files: BTreeMap<String, String>,
    context: Option<String>,
    now: String,
    zone: Option<String>,
    weekdays: Option<Weekdays>,
    rounding: Option<String>,
    first_day_of_week: Option<String>,
    lenient_dates: bool,
    limits: BTreeMap<String, usize>,
}

pub struct Options {
    pub engine: Engine,
    pub language: Language,
    pub files: BTreeMap<String, String>,
    pub context: Option<String>,
    pub now: Instant,
    pub zone: Option<Zone>,
    pub weekdays: Option<Weekdays>,
}

impl Options {
    pub fn read(json: &str) -> Result<Self, String> {
        let mut given: Given = serde_json::from_str(json).map_err(|error| {
            let cause = error.to_string().replace("field", "option");
            format!("options: {}", cause.split(" at line ").next().unwrap_or_default())
        })?;
        let mut engine = Engine::default();
        if let Some(text) = given.schema.take() {
            engine = engine.with_schema(schema(text)?);
        }
        let settings = given.over(*engine.settings())?;
        let engine = engine.with_settings(settings);
        let language = match given.language.as_deref() {
            None | Some("expression") => {
                let expected = given.r#type.map(|name| engine.schema().resolve(&name));
                Language::Expression(expected.unwrap_or(Type::Unknown))
            }
            Some("timers") => Language::Timers,
            Some("bpmn") => Language::Bpmn,
            Some("schema") => Language::Schema,
            Some(_) => {
                return Err("language: use `expression`, `timers`, `bpmn` or `schema`".into());
            }
        };
        let zone = given.zone.map(|name| name.parse::<Zone>()).transpose();
        let zone = zone.map_err(|error| format!("zone: {error}"))?;
        let now = zone.unwrap_or_default().parse_moment(&given.now);
        let now = now.map_err(|error| format!("now: {error}"))?;
        let Given { files, context, weekdays, .. } = given;
        Ok(Self { engine, language, files, context, now, zone, weekdays })
    }

    pub fn document(&self, text: &str) -> Document {
        Document::new(text, self.language.clone(), &self.engine, Some(&self.files))
    }

    pub fn situation(&self) -> Situation<'_> {
        Situation {
            now: self.now,
            zone: self.zone.unwrap_or_default(),
            context: self.context.as_deref(),
        }
    }
}

impl Given {
    /// The schema's settings, changed by the options that were given.
    fn over(&self, mut settings: Settings) -> Result<Settings, String> {
        settings.lenient_dates |= self.lenient_dates;
        match self.rounding.as_deref() {
            None => {}
            Some("half-up") => settings.rounding = Rounding::HalfUp,
            Some("half-even") => settings.rounding = Rounding::HalfEven,
            Some(_) => return Err("rounding: use `half-up` or `half-even`".into()),
        }
        if let Some(day) = &self.first_day_of_week {
            settings.first_day_of_week =
                day.parse().map_err(|_| "firstDayOfWeek: name a day, such as `monday`")?;
        }
        for (name, &value) in &self.limits {
            let changed = settings.limits.with(name, value);
            settings.limits =
                changed.ok_or_else(|| format!("limits: there is no limit {}", quoted(name)))?;
        }
        Ok(settings)
    }
}

/// Reads a schema. An editor gives the same one on every keystroke, so the latest is kept.
fn schema(text: String) -> Result<Arc<Schema>, String> {
    thread_local! {
        static LATEST: RefCell<Option<(String, Arc<Schema>)>> = const { RefCell::new(None) };
    }
    LATEST.with_borrow_mut(|latest| {
        if let Some((_, schema)) = latest.as_ref().filter(|(known, _)| *known == text) {
            return Ok(schema.clone());
        }
        let (schema, mistakes) = read_schema(&text);
        let schema = schema.ok_or_else(|| format!("schema: {}", Report::new(&*text, mistakes)))?;
        Ok(latest.insert((text, Arc::new(schema))).1.clone())
    })
}
