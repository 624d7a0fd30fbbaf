//! Compiles an expression once, and evaluates it against your own struct.

use chrono::Utc;
use duetime::{Engine, Serde, Type, Zone};
use serde::Serialize;

#[derive(Serialize)]
struct Variables {
    #[serde(rename = "WorkflowContext")]
    claim: Claim,
}

#[derive(Serialize)]
struct Claim {
    #[serde(rename = "isVIPUser")]
    is_vip: bool,
}

fn main() -> Result<(), Box<dyn std::error::Error>> {
    let source = "if $WorkflowContext/isVIPUser \
                  then addDays([%CurrentDateTime%], 2) else addWeeks([%CurrentDateTime%], 2)";
    let due = Engine::default().compile(source, Type::DateTime)?;
    let zone = Zone::from(chrono_tz::Europe::Amsterdam);
    for is_vip in [true, false] {
        let variables = Variables { claim: Claim { is_vip } };
        println!("VIP {is_vip}: {}", due.eval(&Serde(&variables), Utc::now(), &zone)?);
    }
    Ok(())
}
