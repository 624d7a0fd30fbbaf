//! Fetches members only when the evaluation reaches them.

use std::error::Error;

use chrono::Utc;
use duetime::{Engine, Lazy, Resolver, Type, Value, Zone};

struct Database;

impl Resolver for Database {
    fn resolve(&self, path: &[&str]) -> Result<Value, Box<dyn Error + Send + Sync>> {
        println!("fetching {path:?}");
        Ok(match path {
            ["Order", "Urgent"] => true.into(),
            ["Order", "Placed"] => Utc::now().into(),
            _ => Value::Empty,
        })
    }
}

fn main() -> Result<(), Box<dyn Error>> {
    let source = "if $Order/Urgent then addHours($Order/Placed, 4) else $Order/Promised";
    let due = Engine::default().compile(source, Type::DateTime)?;
    println!("{}", due.eval(&Lazy(&Database), Utc::now(), &Zone::UTC)?);
    Ok(())
}
