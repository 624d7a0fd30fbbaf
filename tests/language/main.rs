//! The expression language: results, mistakes, contexts, embedding, and `duetime eval`.

#[path = "../common/mod.rs"]
mod common;

#[cfg(feature = "cli")]
mod command;
mod contexts;
mod embedding;
mod explain;
mod json_schema;
mod locales;
mod mistakes;
mod reference;
mod results;
mod time;
#[cfg(feature = "cli")]
mod vectors;

use duetime::{Engine, Instant, Json, Schema, Zone};

const NOW: &str = "2027-01-15T10:00:00Z";

const SCHEMA: &str = r#"
    [variables]
    WorkflowContext = "Sales.Order"
    Lines = "List of Sales.Line"
    Vip = "Sales.VipCustomer"

    [entities."Sales.Order"]
    isVIPUser = "Boolean"
    Due = "DateTime"
    Note = "String"
    Total = "Decimal"
    Quantity = "Integer"
    Status = "Sales.Status"
    "Sales.Order_Customer" = "Sales.Customer"

    [entities."Sales.Customer"]
    Name = "String"

    [entities."Sales.VipCustomer"]
    Level = "Integer"

    [generalizations]
    "Sales.VipCustomer" = "Sales.Customer"

    [enumerations]
    "Sales.Status" = { Open = "Not yet paid", Paid = "Paid in full" }

    [constants]
    "Sales.GraceDays" = "Integer"
"#;

fn sales() -> Engine {
    Engine::new(toml::from_str::<Schema>(SCHEMA).unwrap())
}

fn now() -> Instant {
    NOW.parse().unwrap()
}

/// The type and the value, or the error, as text.
fn outcome(engine: &Engine, source: &str, context: &str) -> String {
    match engine.eval(source, &Json(context), now(), &Zone::UTC) {
        Ok(value) => format!("{} {value}", value.ty().category()),
        Err(error) => format!("error: {error}"),
    }
}
