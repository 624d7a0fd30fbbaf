//! From a moment to its fields and back, by the rules of Java's `Calendar`.

use chrono::Datelike;

use crate::base::time::{DAY, Date, HOUR, MINUTE, SECOND, Wall, Weekday};

/// A number that the calendar gives for a moment.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Field {
    /// 0 is BC and 1 is AD.
    Era,
    Year,
    WeekYear,
    /// From 1.
    Month,
    WeekOfYear,
    WeekOfMonth,
    DayOfYear,
    Day,
    /// 2 for the second Tuesday of a month.
    WeekdayInMonth,
    /// Monday is 1 and Sunday is 7.
    Weekday,
    /// 0 is AM and 1 is PM.
    Half,
    HourOfDay,
    HourOfHalf,
    Minute,
    Second,
    Millisecond,
}

/// A wall-clock reading, taken apart.
pub(super) struct Breakdown {
    wall: Wall,
    date: Date,
    clock: [u32; 4],
    first_day: Weekday,
}

impl Breakdown {
    #[inline]
    pub fn new(wall: Wall, first_day: Weekday) -> Self {
        Self { wall, date: wall.date(), clock: wall.clock(), first_day }
    }

    #[inline]
    pub fn get(&self, field: Field) -> i64 {
        let Self { date, clock: [hour, minute, second, milli], first_day, .. } = *self;
        let days_left = || 6 - date.weekday().days_since(first_day);
        // Week 1 holds 1 January, so a week belongs to the year of its last day.
        let week_end = || Wall(self.wall.0.saturating_add(i64::from(days_left()) * DAY)).date();
        i64::from(match field {
            Field::Era => date.year_ce().0.into(),
            Field::Year => date.year_ce().1,
            Field::WeekYear => week_end().year_ce().1,
            Field::Month => date.month(),
            Field::WeekOfYear => week_end().ordinal0() / 7 + 1,
            Field::WeekOfMonth => (date.day0() + days_left()) / 7 + 1,
            Field::DayOfYear => date.ordinal(),
            Field::Day => date.day(),
            Field::WeekdayInMonth => date.day0() / 7 + 1,
            Field::Weekday => date.weekday().number_from_monday(),
            Field::Half => hour / 12,
            Field::HourOfDay => hour,
            Field::HourOfHalf => hour % 12,
            Field::Minute => minute,
            Field::Second => second,
            Field::Millisecond => milli,
        })
    }
}

/// The fields that a text gave. Where several could fix the day or the hour, the last one wins.
#[derive(Clone, Default)]
pub(super) struct GivenFields {
    given: [Option<Given>; Field::Millisecond as usize + 1],
    count: u32,
}

#[derive(Clone, Copy)]
struct Given {
    field: Field,
    value: i32,
    order: u32,
}

impl GivenFields {
    #[inline]
    pub fn set(&mut self, field: Field, value: i64) -> Option<()> {
        self.count += 1;
        let value = value.try_into().ok()?;
        self.given[field as usize] = Some(Given { field, value, order: self.count });
        Some(())
    }

    #[inline]
    pub fn get(&self, field: Field) -> Option<i64> {
        self.given[field as usize].map(|given| given.value.into())
    }

    fn order(&self, field: Field) -> Option<u32> {
        self.given[field as usize].map(|given| given.order)
    }

    /// When a field and the one that completes it had both been given.
    fn joint_order(&self, field: Field, partner: Field) -> Option<u32> {
        Some(self.order(field)?.max(self.order(partner)?))
    }

    /// Whether each field that was given has that value at a moment.
    pub fn agree_with(&self, moment: &Breakdown) -> bool {
        let overruled = |field| field == Field::WeekYear && !self.by_week_year();
        let agrees = |given: &Given| {
            overruled(given.field) || moment.get(given.field) == i64::from(given.value)
        };
        self.given.iter().flatten().all(agrees)
    }

    fn by_week_year(&self) -> bool {
        self.order(Field::WeekYear) > self.order(Field::Year)
    }

    /// The reading that the fields name, with values out of range carried over.
    pub fn resolve(&mut self, first_day: Weekday) -> Option<Wall> {
        let first_day = first_day.number_from_monday().into();
        let day = if self.by_week_year() {
            self.day_by_week_year(first_day)
        } else {
            self.day(first_day)
        }?;
        let wall = Wall(self.time()).add_days(day)?;
        Date::from_epoch_days(wall.day_number().try_into().ok()?).map(|_| wall)
    }

    fn first_of(&self, year: Field, month: i64) -> Option<i64> {
        let year = self.get(year).unwrap_or(1970);
        let year = if self.get(Field::Era) == Some(0) { 1 - year } else { year };
        let year = i32::try_from(year + (month - 1).div_euclid(12)).ok()?;
        let date = Date::from_ymd_opt(year, (month - 1).rem_euclid(12) as u32 + 1, 1)?;
        Some(date.to_epoch_days().into())
    }

    /// A week's year makes the text's own year, month and day count for nothing.
    fn day_by_week_year(&mut self, first_day: i64) -> Option<i64> {
        for ignored in [Field::Year, Field::Month, Field::Day] {
            self.given[ignored as usize] = None;
        }
        let weekday = self.get(Field::Weekday).unwrap_or(first_day);
        let week = self.get(Field::WeekOfYear).unwrap_or(1) + (weekday - 1).div_euclid(7);
        Some(in_week(self.first_of(Field::WeekYear, 1)?, week, weekday, first_day))
    }

    fn day(&self, first_day: i64) -> Option<i64> {
        let month = self.get(Field::Month).unwrap_or(1);
        let first_of = |month| self.first_of(Field::Year, month);
        // Java numbers the weekdays from Sunday, which shows only in one that is out of range.
        let weekday = self
            .get(Field::Weekday)
            .map_or(first_day, |day| day - i64::from(!(1..=7).contains(&day)));
        let field = self.day_field();
        let number = self.get(field).unwrap_or(1);
        Some(match field {
            Field::DayOfYear => first_of(1)? + number - 1,
            Field::WeekOfYear => in_week(first_of(1)?, number, weekday, first_day),
            Field::WeekOfMonth => in_week(first_of(month)?, number, weekday, first_day),
            Field::WeekdayInMonth if number < 0 => {
                on_or_before(first_of(month + 1)? + 7 * number + 6, weekday)
            }
            Field::WeekdayInMonth => on_or_before(first_of(month)? + 7 * number - 1, weekday),
            _ => first_of(month)? + number - 1,
        })
    }

    /// The field that fixes the day: the last one that is complete, or else the last of any.
    fn day_field(&self) -> Field {
        let weeks = [Field::WeekOfYear, Field::WeekOfMonth, Field::WeekdayInMonth];
        let days = [Field::Day, Field::DayOfYear];
        let days = days.map(|field| (self.order(field), self.order(field), field));
        let weeks =
            weeks.map(|field| (self.joint_order(field, Field::Weekday), self.order(field), field));
        match days.into_iter().chain(weeks).max_by_key(|&(complete, given, _)| (complete, given)) {
            Some((_, Some(_), field)) => field,
            _ if self.get(Field::Weekday).is_some() => Field::WeekdayInMonth,
            _ => Field::Day,
        }
    }

    fn time(&self) -> i64 {
        let value = |field| self.get(field).unwrap_or(0);
        let by_half = self.joint_order(Field::HourOfHalf, Field::Half);
        let hour = if self.order(Field::HourOfDay) > by_half {
            value(Field::HourOfDay)
        } else {
            value(Field::HourOfHalf) + 12 * value(Field::Half)
        };
        hour * HOUR
            + value(Field::Minute) * MINUTE
            + value(Field::Second) * SECOND
            + value(Field::Millisecond)
    }
}

/// A weekday in a week, where week 1 holds the day `start`. Days count from 1970-01-01.
fn in_week(start: i64, week: i64, weekday: i64, first_day: i64) -> i64 {
    on_or_before(on_or_before(start, first_day) + 6, weekday) + 7 * (week - 1)
}

fn on_or_before(day: i64, weekday: i64) -> i64 {
    const WEEKDAY_OF_DAY_ZERO: i64 = 4;
    day - (day + WEEKDAY_OF_DAY_ZERO - weekday).rem_euclid(7)
}
