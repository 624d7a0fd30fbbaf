//! The application that the fuzzed expressions live in: its schema, its functions and its data.

use std::sync::LazyLock;

use duetime::import::read_schema;
use duetime::{Decimal, Engine, Instant, Limits, Object, Settings};

const SCHEMA: &str = r#"
    variables = { Order = "Sales.Order", Other = "Sales.Order", Lines = "List of Sales.Line", n = "Integer", s = "String", currentUser = "Sales.Customer" }
    constants = { "Sales.GraceDays" = "Integer" }
    enumerations = { "Sales.Status" = ["Open", "Paid"], "Sales.Size" = { S = "Small", L = "Large" } }
    generalizations = { "Sales.Customer" = "Sales.Party" }
    functions.declaredOnly = { params = ["Sales.Party"], returns = "Boolean" }

    [entities]
    "Sales.Line" = { Count = "Integer" }
    "Sales.Party" = { Name = "String" }
    "Sales.Customer" = { Since = "DateTime" }

    [entities."Sales.Order"]
    isVIPUser = "Boolean"
    Count = "Integer"
    Total = "Decimal"
    Note = "String"
    Due = "DateTime"
    Status = "Sales.Status"
    Scan = "Binary"
    "Sales.Order_Customer" = "Sales.Customer"
    "Sales.Order_Line" = "List of Sales.Line"
"#;

pub const CONTEXT: &str = r#"{
    "Order": {
        "isVIPUser": true, "Count": 3, "Total": 12.50, "Note": "é 😀", "Due": "2027-03-28T02:30",
        "Status": "Paid", "Sales.Order_Customer": {"Name": "Ada"}, "Sales.Order_Line": []
    },
    "Lines": [{"Count": 1}], "n": -7, "s": "", "@Sales.GraceDays": 2
}"#;

/// Low enough that no input takes long, and that the fuzzer reaches each refusal.
pub const LIMITS: Limits = {
    let mut limits = Limits::DEFAULT;
    (limits.work, limits.digits, limits.string_bytes) = (2_000_000, 400, 20_000);
    limits.listed_firings = 100;
    limits
};

/// It has no schema, and takes names on trust.
pub static TRUSTING: LazyLock<Engine> = LazyLock::new(|| {
    Engine::default()
        .with_settings(Settings { limits: LIMITS, ..Settings::default() })
        .function("isEpoch", |at: Instant| at.0 == 0)
        .function("orZero", |number: Option<Decimal>| number.unwrap_or_default())
        .function("doubled", |number: i64| number.checked_mul(2).ok_or("it is too large"))
        .function("unlessBlank", |text: Option<String>| text.filter(|text| !text.is_empty()))
        .function("hasAny", |objects: Vec<Object>| !objects.is_empty())
});

pub static DESCRIBED: LazyLock<Engine> =
    LazyLock::new(|| TRUSTING.with_schema(read_schema(SCHEMA).0.unwrap()));
