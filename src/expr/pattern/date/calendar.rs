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

/// How weeks are counted.
#[derive(Clone, Copy)]
pub(super) struct Weeks {
    pub first_day: Weekday,
    /// How many days of a year or a month its week 1 must hold.
    pub least_days: u32,
}

/// A wall-clock reading, taken apart.
pub(super) struct Breakdown {
    wall: Wall,
    date: Date,
    clock: [u32; 4],
    weeks: Weeks,
}

impl Breakdown {
    #[inline]
    pub fn new(wall: Wall, weeks: Weeks) -> Self {
        Self { wall, date: wall.date(), clock: wall.clock(), weeks }
    }

    #[inline]
    pub fn get(&self, field: Field) -> i64 {
        let Self { date, clock: [hour, minute, second, milli], weeks, .. } = *self;
        // A week belongs to the year of one of its days: the last in America, Thursday in ISO 8601.
        let to_deciding_day =
            || 7 - i64::from(weeks.least_days + date.weekday().days_since(weeks.first_day));
        let deciding_day = || Wall(self.wall.0.saturating_add(to_deciding_day() * DAY)).date();
        i64::from(match field {
            Field::Era => date.year_ce().0.into(),
            Field::Year => date.year_ce().1,
            Field::WeekYear => deciding_day().year_ce().1,
            Field::Month => date.month(),
            Field::WeekOfYear => deciding_day().ordinal0() / 7 + 1,
            Field::WeekOfMonth => (i64::from(date.day0()) + to_deciding_day() + 7) as u32 / 7,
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
    pub fn resolve(&mut self, weeks: Weeks) -> Option<Wall> {
        let day = if self.by_week_year() { self.day_by_week_year(weeks) } else { self.day(weeks) }?;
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
    fn day_by_week_year(&mut self, weeks: Weeks) -> Option<i64> {
        for ignored in [Field::Year, Field::Month, Field::Day] {
            self.given[ignored as usize] = None;
        }
        let weekday = self.get(Field::Weekday).unwrap_or(weeks.first());
        let week = self.get(Field::WeekOfYear).unwrap_or(1) + (weekday - 1).div_euclid(7);
        Some(weeks.day(self.first_of(Field::WeekYear, 1)?, week, weekday))
    }

    fn day(&self, weeks: Weeks) -> Option<i64> {
        let month = self.get(Field::Month).unwrap_or(1);
        let first_of = |month| self.first_of(Field::Year, month);
        // Java numbers the weekdays from Sunday, which shows only in one that is out of range.
        let weekday = self
            .get(Field::Weekday)
            .map_or(weeks.first(), |day| day - i64::from(!(1..=7).contains(&day)));
        let field = self.day_field();
        let number = self.get(field).unwrap_or(1);
        Some(match field {
            Field::DayOfYear => first_of(1)? + number - 1,
            Field::WeekOfYear => weeks.day(first_of(1)?, number, weekday),
            Field::WeekOfMonth => weeks.day(first_of(month)?, number, weekday),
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

impl Weeks {
    fn first(self) -> i64 {
        self.first_day.number_from_monday().into()
    }

    /// A weekday in a week of the year or the month that begins on `start`. Days count from
    /// 1970-01-01.
    fn day(self, start: i64, week: i64, weekday: i64) -> i64 {
        let in_first_week = start + i64::from(self.least_days) - 1;
        on_or_before(on_or_before(in_first_week, self.first()) + 6, weekday) + 7 * (week - 1)
    }
}

fn on_or_before(day: i64, weekday: i64) -> i64 {
    const WEEKDAY_OF_DAY_ZERO: i64 = 4;
    day - (day + WEEKDAY_OF_DAY_ZERO - weekday).rem_euclid(7)
}
