//! Shares one compiled expression between threads, each with its own JSON.

use chrono::Utc;
use duetime::{Engine, Json, Type, Zone};

fn main() -> Result<(), Box<dyn std::error::Error>> {
    let total = &Engine::default().compile("round($Price * 1.21, 2)", Type::Decimal)?;
    std::thread::scope(|scope| {
        for order in [r#"{"Price": 19.99}"#, r#"{"Price": "0.10"}"#, r#"{"Price": true}"#] {
            scope.spawn(move || match total.eval(&Json(order), Utc::now(), &Zone::UTC) {
                Ok(value) => println!("{order}: {value}"),
                Err(error) => println!("{order}: {error}"),
            });
        }
    });
    Ok(())
}
