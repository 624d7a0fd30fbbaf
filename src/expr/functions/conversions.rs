//! Functions between text and the other types, and those about objects.

use super::function::{DependsOn, Function, ParamRole, param, pattern};
use super::site::{CallSite, Prepared};
use crate::base::decimal::{Decimal, NumberError};
use crate::base::diagnostic::quoted;
use crate::base::limits::Limits;
use crate::base::string::Text;
use crate::base::time::Instant;
use crate::expr::nodes::{AnyNode, Frame, Node, Operand, Stop, ToText, Typed};
use crate::expr::pattern::{
    DatePattern, DateReading, DateSymbols, NumberPattern, PatternError, Symbols,
};
use crate::expr::schema::{Type, split_enumeration};
use crate::expr::value::Value;

pub(super) fn all() -> Vec<Function> {
    [to_text(), from_text(), objects()].concat()
}

fn to_text() -> Vec<Function> {
    let function = |name: &str, summary: &str| Function::new("Formatting", name, summary);
    let value = |ty: Type| [param("value", ty)];
    let (date, number) = (|| param("date", Type::DateTime), || param("number", Type::Decimal));
    let mut functions = vec![
        function(
            "toString",
            "A value as text: a number without trailing zeros, an enumeration value's key, `''` \
             for `empty`.",
        )
        .takes(value(Type::String), Type::String, as_text::<Text>)
        .takes(value(Type::Integer), Type::String, as_text::<i64>)
        .takes(value(Type::Decimal), Type::String, as_text::<Decimal>)
        .takes(value(Type::Boolean), Type::String, as_text::<bool>)
        .takes(value(Type::any_enumeration()), Type::String, key)
        .takes(value(Type::DateTime), Type::String, date_to_string)
        .depends_on(DependsOn::Zone)
        .example("{}(2.50)", "2.5"),
        function("getKey", "An enumeration value's bare name. `''` for `empty`.")
            .takes(value(Type::any_enumeration()), Type::String, key)
            .example("{}(Sales.Status.Paid)", "Paid"),
        function(
            "getCaption",
            "An enumeration value's caption in the schema, or else its key. `''` for `empty`.",
        )
        .takes(value(Type::any_enumeration()), Type::String, caption)
        .example("{}(Sales.Status.Paid)", "Paid"),
        function(
            "formatDecimal",
            "Formats a number by a `DecimalFormat` pattern, with the symbols of the locale or of a \
             language.",
        )
        .takes(
            [
                number(),
                pattern("pattern", ParamRole::NumberPattern),
                pattern("language", ParamRole::LanguageTag),
            ],
            Type::String,
            format_decimal,
        )
        .optional(1)
        .takes([number()], Type::String, as_text::<Decimal>)
        .client_only()
        .example("{}(1234.5, '#,##0.00', 'nl-NL')", "1.234,50"),
    ];
    let dates = [
        function(
            "formatDateTime",
            "Formats a date by a `SimpleDateFormat` pattern, or else in the locale's short form.",
        )
        .takes([date(), pattern("pattern", ParamRole::DatePattern)], Type::String, |site| {
            format_date(site, |it| it.date_and_time)
        })
        .optional(1)
        .example("{}(dateTime(2027, 1, 16), 'EEE d MMM yyyy')", "Sat 16 Jan 2027"),
        function("formatDate", "The date in the locale's short form, which is `M/d/yy` in en_US.")
            .takes([date()], Type::String, |site| format_date(site, |it| it.date))
            .example("{}(dateTime(2027, 1, 16))", "1/16/27"),
        function(
            "formatTime",
            "The time in the locale's short form: `h:mm a` in en_US, whose space is U+202F.",
        )
        .takes([date()], Type::String, |site| format_date(site, |it| it.time))
        .example("{}(dateTime(2027, 1, 16, 15, 4))", "3:04\u{202F}PM"),
    ];
    functions.extend(dates.into_iter().flat_map(Function::with_utc_twin));
    functions
}

fn from_text() -> Vec<Function> {
    let function = |name: &str, summary: &str| Function::new("Parsing", name, summary);
    let (text, default) = (|| param("text", Type::String), |ty: Type| param("default", ty));
    let [local, utc] = function(
        "parseDateTime",
        "Reads a date by a `SimpleDateFormat` pattern. Other text gives the default, or fails.",
    )
    .takes(
        [text(), pattern("pattern", ParamRole::DatePattern), default(Type::DateTime)],
        Type::DateTime,
        parse_date,
    )
    .optional(1)
    // A year of two digits lies near the present.
    .depends_on(DependsOn::Clock)
    .example("{}('16-01-2027', 'dd-MM-yyyy')", "2027-01-16T00:00:00.000Z")
    .with_utc_twin();
    vec![
        function(
            "parseInteger",
            "Reads an optional sign and digits. Other text gives the default, or fails.",
        )
        .takes([text(), default(Type::Integer)], Type::Integer, parse_integer)
        .optional(1)
        .example("{}('4 2', 0)", "0"),
        function(
            "parseDecimal",
            "Reads a number, plainly or by a `DecimalFormat` pattern. Other text gives the \
             default, or fails.",
        )
        .takes([text(), default(Type::Decimal)], Type::Decimal, parse_plain_decimal)
        .optional(1)
        .takes(
            [text(), pattern("pattern", ParamRole::NumberPattern), default(Type::Decimal)],
            Type::Decimal,
            parse_decimal,
        )
        .optional(1)
        .example("{}('1,234.50', '#,##0.00')", "1234.5"),
        local,
        utc,
    ]
}

fn objects() -> Vec<Function> {
    let function = |name: &str, summary: &str| Function::new("Objects", name, summary);
    let object = || [param("object", Type::any_object())];
    vec![
        function(
            "isNew",
            "Whether the object is not yet committed: its `isNew` member, or else false.",
        )
        .takes(object(), Type::Boolean, |site| site.one(|_, object| Ok(is_new(object))))
        .example("$Order != empty and {}($Order)", "false"),
        function("isSynced", "Whether an offline object has been synchronised. Always false here.")
            .takes(object(), Type::Boolean, |_| Node::Const(false).into())
            .client_only()
            .example("{}($Order)", "false"),
        function("isSyncing", "Whether an offline app is synchronising. Always false here.")
            .takes([], Type::Boolean, |_| Node::Const(false).into())
            .client_only()
            .example("{}()", "false"),
    ]
}

fn is_new(object: &Value) -> bool {
    matches!(object, Value::Object(object) if object.member("isNew") == Some("true"))
}

/// Writes the one argument as text, with `''` for `empty`.
fn written<T: Typed>(
    mut site: CallSite<'_>,
    write: impl Fn(&Frame<'_>, &T, &mut Text) -> Result<(), Stop> + Send + Sync + 'static,
) -> AnyNode {
    let value = site.next::<T>();
    site.write(move |frame, text| {
        value
            .node
            .optional(frame, &mut T::default())?
            .map_or(Ok(()), |value| write(frame, value, text))
    })
}

fn as_text<T: ToText>(site: CallSite<'_>) -> AnyNode {
    written(site, |frame, value: &T, out| value.append_to(frame, out))
}

fn key(site: CallSite<'_>) -> AnyNode {
    written(site, |_, value: &Text, out| {
        out.push_str(split_enumeration(value).1);
        Ok(())
    })
}

fn caption(site: CallSite<'_>) -> AnyNode {
    let schema = site.schema.clone();
    written(site, move |frame, value: &Text, out| {
        let (enumeration, key) = split_enumeration(value);
        let values = schema.enumerations.get(enumeration);
        let caption = values.and_then(|values| values.get(key)?.as_deref()).unwrap_or(key);
        frame.budget.spend(caption.len() as u64)?;
        out.push_str(caption);
        frame.allow_string(out.len())
    })
}

/// Picks one of a locale's own date patterns.
type ShortForm = fn(&DateSymbols) -> &'static str;

fn short_form(site: &CallSite<'_>, form: ShortForm) -> Result<DatePattern, PatternError> {
    DatePattern::in_locale(form(site.locale.dates()?), site.locale, &Limits::DEFAULT)
}

fn date_pattern(site: &CallSite<'_>, text: Operand<Text>) -> Prepared<DatePattern> {
    site.prepared(text, |text, locale, budget| DatePattern::in_locale(text, locale, budget.limits))
}

fn number_pattern(site: &CallSite<'_>, text: Operand<Text>) -> Prepared<NumberPattern> {
    site.prepared(text, |text, _, budget| NumberPattern::new(text, budget.limits))
}

fn date_to_string(site: CallSite<'_>) -> AnyNode {
    let pattern = Prepared::from(short_form(&site, |it| it.date_and_time));
    let first_day = site.settings.first_day_of_week;
    written(site, move |frame, &date: &Instant, out| {
        pattern.with(frame, |pattern| {
            pattern.format(date, frame.zone, first_day, out);
            Ok(())
        })
    })
}

fn format_date(mut site: CallSite<'_>, default: ShortForm) -> AnyNode {
    let date = site.next::<Instant>();
    let pattern = match site.optional() {
        Some(text) => date_pattern(&site, text),
        None => short_form(&site, default).into(),
    };
    let (choice, first_day) = (site.choice(), site.settings.first_day_of_week);
    site.write(move |frame, text: &mut Text| {
        let date = date.value(frame)?;
        pattern.with(frame, |pattern| {
            pattern.format(date, choice.zone(frame), first_day, text);
            frame.allow_string(text.len())
        })
    })
}

fn format_decimal(mut site: CallSite<'_>) -> AnyNode {
    let (number, pattern) = (site.next::<Decimal>(), site.next());
    let pattern = number_pattern(&site, pattern);
    let symbols = match site.optional() {
        Some(language) => site.prepared(language, |tag, _, _| Symbols::for_language(tag)),
        None => site.locale.numbers().map(Symbols).map_err(PatternError::from).into(),
    };
    let rounding = site.settings.rounding;
    site.write(move |frame, text: &mut Text| {
        let spare = &mut Decimal::default();
        let number = number.required(frame, spare)?;
        pattern.with(frame, |pattern| {
            symbols.with(frame, |&symbols| {
                Ok(pattern.format(number, symbols, rounding, &frame.budget, text)?)
            })
        })?;
        frame.allow_string(text.len())
    })
}

/// Reads `text` with `read`. Where that finds nothing, the result is the last argument, or a
/// failure.
fn parse<T: Typed>(
    mut site: CallSite<'_>,
    text: Operand<Text>,
    wanted: &'static str,
    read: impl Fn(&Frame<'_>, &str) -> Result<Option<T>, Stop> + Send + Sync + 'static,
) -> AnyNode {
    let default = site.optional::<T>();
    site.run(move |frame| {
        let (spare, spare_default) = (&mut Text::default(), &mut T::default());
        let given = text.node.optional(frame, spare)?;
        let value = read(frame, given.map_or("", Text::as_str))?.filter(|_| given.is_some());
        let default = default.as_ref().map(|default| default.node.optional(frame, spare_default));
        match (value, default.transpose()?, given) {
            (Some(value), ..) => Ok(value),
            (None, Some(default), _) => default.cloned().ok_or(Stop::Empty),
            (None, None, None) => Err(Stop::Empty.required_at(&text.span)),
            (None, None, Some(given)) => Err(Stop::bad_value(
                format!("{} cannot be read as {wanted}", quoted(given)),
                "give a default as the last argument",
            )),
        }
    })
}

fn well_formed(number: Result<Decimal, NumberError>) -> Result<Option<Decimal>, Stop> {
    match number {
        Err(NumberError::Malformed) => Ok(None),
        number => Ok(Some(number?)),
    }
}

fn parse_integer(mut site: CallSite<'_>) -> AnyNode {
    let text = site.next();
    parse(site, text, "an Integer", |_, text| Ok(text.parse::<i64>().ok()))
}

fn parse_plain_decimal(mut site: CallSite<'_>) -> AnyNode {
    let text = site.next();
    parse(site, text, "a Decimal", |frame, text| well_formed(Decimal::parse(text, &frame.budget)))
}

fn parse_decimal(mut site: CallSite<'_>) -> AnyNode {
    let (text, pattern) = (site.next(), site.next());
    let (pattern, symbols) = (number_pattern(&site, pattern), site.locale.numbers().map(Symbols));
    parse(site, text, "a number of this pattern", move |frame, text| {
        pattern.with(frame, |pattern| {
            well_formed(pattern.parse_with(text, symbols.clone()?, &frame.budget))
        })
    })
}

fn parse_date(mut site: CallSite<'_>) -> AnyNode {
    let (text, pattern) = (site.next(), site.next());
    let pattern = date_pattern(&site, pattern);
    let (choice, lenient, first_day) =
        (site.choice(), site.settings.lenient_dates, site.settings.first_day_of_week);
    parse(site, text, "a date of this pattern", move |frame, text| {
        let reading = DateReading { zone: choice.zone(frame), now: frame.now, lenient, first_day };
        pattern.with(frame, |pattern| Ok(pattern.parse(text, &reading)))
    })
}
