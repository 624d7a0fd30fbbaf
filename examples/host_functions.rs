//! Gives expressions a function of your own, and your app's settings.

use chrono::{DateTime, Datelike, Utc, Weekday};
use duetime::{Engine, Rounding, Settings, Type, Zone};

fn main() -> Result<(), Box<dyn std::error::Error>> {
    let holidays = [(1, 1), (4, 27), (12, 25)];
    let settings = Settings {
        rounding: Rounding::HalfEven,
        first_day_of_week: Weekday::Mon,
        ..Settings::default()
    };
    let engine = Engine::default()
        .with_settings(settings)
        .function("isHoliday", move |day: DateTime<Utc>| {
            holidays.contains(&(day.month(), day.day()))
        });
    let source = "if isHoliday([%EndOfCurrentWeek%]) then 'a day off' else 'an ordinary Sunday'";
    println!("{}", engine.compile(source, Type::String)?.eval(&(), Utc::now(), &Zone::UTC)?);
    Ok(())
}
