//! Generated expressions: one that checks meets no type error, and every way of running it agrees.
//!
//! Some get a part of the wrong type on purpose. The checker may refuse those, but if it lets one
//! pass, the same promises hold.

use std::error::Error;

use duetime::time::Weekday;
use duetime::{
    Engine, Expression, Instant, Json, Lazy, Object, Resolver, Rounding, Serde, Settings, Type,
    Value, Zone,
};

use super::choices::Choices;
use super::generator::Generator;
use super::sound::{self, Outcome};
use super::world::{DESCRIBED, LIMITS, TRUSTING};

const DEPTH: usize = 4;

struct Case {
    source: String,
    ty: Type,
    is_well_typed: bool,
    data: serde_json::Value,
    now: Instant,
    zone: Zone,
}

pub fn check(bytes: &[u8]) {
    let choices = &mut Choices(bytes);
    let slips = choices.pick(&[0, 0, 1, 2]);
    let mut generator = Generator { choices, engine: &DESCRIBED, slips };
    let (ty, data) = (generator.any_type(), generator.context());
    let source = generator.expression(&ty, DEPTH);
    let is_well_typed = generator.slips == slips;
    let case =
        Case { source, ty, is_well_typed, data, now: choices.instant(), zone: choices.zone() };
    let settings = Settings {
        rounding: choices.pick(&[Rounding::HalfUp, Rounding::HalfEven]),
        first_day_of_week: choices.pick(&[Weekday::Sun, Weekday::Mon, Weekday::Sat]),
        lenient_dates: choices.one_in(2),
        limits: LIMITS,
    };
    let described = case.with_schema(&DESCRIBED.clone().with_settings(settings));
    case.without_schema(&TRUSTING.clone().with_settings(settings), described);
}

impl Case {
    fn run(&self, expression: &Expression) -> Outcome {
        let outcome = expression.eval(&Json(&self.data.to_string()), self.now, &self.zone);
        sound::outcome(expression, &outcome);
        outcome
    }

    /// Its value, if it is well typed and has one.
    fn with_schema(&self, engine: &Engine) -> Option<Value> {
        let Self { source, data, now, zone, .. } = self;
        let compiled = engine.compile(source, self.ty.clone());
        assert!(compiled.is_ok() || !self.is_well_typed, "{source}: {compiled:?}");
        let expression = compiled.ok()?;
        let outcome = self.run(&expression);
        let unfolded = engine.clone().without_folding().compile(source, self.ty.clone()).unwrap();
        for other in [
            self.run(&unfolded),
            expression.eval(&Serde(data), *now, zone),
            expression.eval(&Lazy(self), *now, zone),
            expression.eval(&expression.bind(data, zone).unwrap(), *now, zone),
        ] {
            sound::same(&outcome, &other, source);
        }
        match expression.explain(data, *now, zone).result {
            // All the parts' values together have a limit of their own.
            Err(error) if error.to_string().starts_with("the values to explain") => {}
            explained => sound::same(&outcome, &explained, source),
        }
        sound::outcome(&expression, &expression.eval(&(), *now, zone));
        outcome.ok().filter(|_| self.is_well_typed)
    }

    /// Where use or the context's values give the types, a value is the one that the schema gives.
    fn without_schema(&self, engine: &Engine, described: Option<Value>) {
        let Self { source, data, zone, .. } = self;
        let analysis = engine.check(source, self.ty.clone());
        assert!(
            !analysis.has_errors() || !self.is_well_typed,
            "{source}: {:?}",
            analysis.diagnostics
        );
        let adaptive = engine.compile_adaptive(source).map_err(duetime::Error::from);
        let adapted = adaptive.and_then(|mut it| it.compiled_for(data, zone).cloned());
        assert!(adapted.is_ok() || !self.is_well_typed, "{source} for {data}: {adapted:?}");
        for expression in adapted.into_iter().chain(engine.compile(source, self.ty.clone())) {
            // `toString` takes a date in the context for the String that it also is.
            if let (Ok(value), Some(described)) = (self.run(&expression), &described)
                && !source.contains("toString")
            {
                assert_eq!(value.to_string(), described.to_string(), "{source} for {data}");
            }
        }
    }
}

impl Resolver for Case {
    fn resolve(&self, path: &[&str]) -> Result<Value, Box<dyn Error + Send + Sync>> {
        use serde_json::Value as Json;
        Ok(match path.iter().fold(&self.data, |owner, key| &owner[key]) {
            Json::Null => Value::Empty,
            Json::Bool(value) => Value::Boolean(*value),
            Json::Number(number) => match number.as_i64() {
                Some(whole) => Value::Integer(whole),
                None => Value::Decimal(number.to_string().parse()?),
            },
            Json::String(text) => text.as_str().into(),
            Json::Array(items) => {
                Value::List(items.iter().map(Object::new).collect::<Result<_, _>>()?)
            }
            object => Value::Object(Object::new(object)?),
        })
    }
}
