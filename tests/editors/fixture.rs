//! Documents with a cursor, written `‸`.

use duetime::ide::{Document, Language, Sample};
use duetime::import::read_schema;
use duetime::{Engine, Type, Zone};

pub const NOW: &str = "2027-03-26T08:00:00Z";

pub const SCHEMA: &str = r#"
[variables]
Order = "Sales.Order"
Note = "String"
WorkflowContext = "Sales.Order"
"not a name" = "String"

[entities."Sales.Order"]
Total = "Decimal"
Paid = "Boolean"
Placed = "DateTime"
Status = "Sales.Status"
"Sales.Order_Customer" = "Sales.Customer"

[entities."Sales.Customer"]
Name = "String"
[entities."Sales.Member"]

[generalizations]
"Sales.Member" = "Sales.Customer"

[enumerations]
"Sales.Colour" = ["Red"]
"Sales.Status" = { Open = "Still open", Paid = "Paid ```in full" }

[constants]
"Sales.GraceDays" = "Integer"

[functions.isHoliday]
params = ["DateTime"]
returns = "Boolean"
"#;

pub const ANY: Language = Language::Expression(Type::Unknown);

pub fn engine() -> Engine {
    Engine::new(read_schema(SCHEMA).0.unwrap())
}

pub fn sample() -> Sample<'static> {
    Sample { now: NOW.parse().unwrap(), zone: Zone::UTC, context: None }
}

/// The document, with the schema, and where its cursor is.
pub fn at_cursor(text: &str, language: Language) -> (Document, usize) {
    (Document::new(&text.replace('‸', ""), language, &engine(), None), text.find('‸').unwrap_or(0))
}

/// A timer file that ends in the keys of one boundary timer.
pub fn timer(keys: &str) -> String {
    format!("workflow = 'W'\nzone = 'Europe/Amsterdam'\n[timers.t]\nattached_to = 'review'\n{keys}")
}
