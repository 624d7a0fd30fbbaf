//! Takes the schema from your own types, so that a misspelt member is an error.

use chrono::{DateTime, Utc};
use duetime::{Engine, Schema, Serde, Type, Zone};
use schemars::{JsonSchema, schema_for};
use serde::Serialize;

#[derive(Serialize, JsonSchema)]
#[serde(rename_all = "PascalCase")]
struct Variables {
    order: Order,
}

#[derive(Serialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
struct Order {
    placed_at: DateTime<Utc>,
    status: Status,
}

#[derive(Serialize, JsonSchema)]
enum Status {
    Open,
    Paid,
}

fn main() -> Result<(), Box<dyn std::error::Error>> {
    let engine = Engine::new(serde_json::from_value::<Schema>(schema_for!(Variables).to_value())?);
    if let Err(report) = engine.compile("addDays($Order/placed_at, 30)", Type::DateTime) {
        println!("{report}");
    }
    let source = "if $Order/status = Status.Open then addDays($Order/placedAt, 30) else empty";
    let due = engine.compile(source, Type::DateTime)?;
    for status in [Status::Open, Status::Paid] {
        let variables = Variables { order: Order { placed_at: Utc::now(), status } };
        print!("{}", due.explain(&Serde(&variables), Utc::now(), &Zone::UTC));
    }
    Ok(())
}
