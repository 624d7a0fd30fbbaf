//! Checks what a user typed against a schema, and walks the typed tree.

use duetime::{Engine, Schema, Type};

const SCHEMA: &str = r#"{
    "variables": {"Order": "Sales.Order"},
    "entities": {"Sales.Order": {"Due": "DateTime", "Days": "Integer"}}
}"#;

fn main() -> Result<(), Box<dyn std::error::Error>> {
    let engine = Engine::new(serde_json::from_str::<Schema>(SCHEMA)?);
    let analysis = engine.check("addDays($Order/due, $Order/Days div 2)", Type::DateTime);
    for found in &analysis.diagnostics {
        println!("{}..{}: {}; {}", found.span.start, found.span.end, found.message, found.help);
    }
    for node in analysis.tree.descendants() {
        println!("{:<10} {node}", node.ty.category());
    }
    Ok(())
}
