//! The context that every subject reads.

use serde::Serialize;

pub const NOW: &str = "2026-03-10T12:00:00Z";
pub const DUE: &str = "2026-03-09T09:30:00Z";

#[derive(Serialize)]
#[serde(rename_all = "PascalCase")]
pub struct Data {
    order: Order,
    customer: Customer,
    workflow_context: Case,
}

#[derive(Serialize)]
#[serde(rename_all = "PascalCase")]
struct Order {
    number: i64,
    total: f64,
    quantity: i64,
    country: &'static str,
    blocked: bool,
    price: f64,
    discount: f64,
    shipping: f64,
    status: &'static str,
    due: &'static str,
    #[serde(rename = "Order_Address")]
    address: Address,
}

#[derive(Serialize)]
#[serde(rename_all = "PascalCase")]
struct Address {
    city: &'static str,
}

#[derive(Serialize)]
#[serde(rename_all = "PascalCase")]
struct Customer {
    first_name: &'static str,
    last_name: &'static str,
    nickname: Option<&'static str>,
    email: &'static str,
}

#[derive(Serialize)]
struct Case {
    #[serde(rename = "isVIPUser")]
    is_vip: bool,
}

pub static DATA: Data = Data {
    order: Order {
        number: 1042,
        total: 250.75,
        quantity: 3,
        country: "NL",
        blocked: false,
        price: 19.99,
        discount: 0.15,
        shipping: 4.95,
        status: "Shipped",
        due: DUE,
        address: Address { city: "Rotterdam" },
    },
    customer: Customer {
        first_name: "Augusta Ada",
        last_name: "Lovelace",
        nickname: None,
        email: "ada@example.com",
    },
    workflow_context: Case { is_vip: true },
};

pub fn json() -> anyhow::Result<String> {
    Ok(serde_json::to_string(&DATA)?)
}
