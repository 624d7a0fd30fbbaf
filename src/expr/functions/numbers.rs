//! Functions of numbers.

use super::function::{DependsOn, Function, Param, param};
use super::site::CallSite;
use crate::base::decimal::Decimal;
use crate::base::time::Instant;
use crate::expr::nodes::{AnyNode, Operand, Stop, Typed};
use crate::expr::schema::Type;

pub(super) fn all() -> Vec<Function> {
    let function = |name: &str, summary: &str| Function::new("Numbers", name, summary);
    let number = || param("number", Type::Decimal);
    vec![
        extreme::<true>(function("max", "The largest number, or the latest date."))
            .example("max(5, 1, 6.7)", "6.7"),
        extreme::<false>(function("min", "The smallest number, or the earliest date."))
            .example("min(5, 1, 6.7)", "1"),
        function(
            "round",
            "Rounds to a whole number or to some decimals. A tie follows the rounding setting.",
        )
        .takes([number()], Type::Integer, |site| {
            let rounding = site.settings.rounding;
            site.one(move |_, number: &Decimal| Ok(number.round_whole(rounding)?))
        })
        .takes([number(), param("decimals", Type::Integer)], Type::Decimal, |site| {
            let rounding = site.settings.rounding;
            site.two(move |frame, number: &Decimal, &places: &i64| {
                Ok(number.round(places, rounding, &frame.budget)?)
            })
        })
        .example("round(88.725, 2)", "88.73"),
        function("floor", "Rounds down to a whole number.")
            .takes([number()], Type::Integer, |site| {
                site.one(|_, number: &Decimal| Ok(number.floor()?))
            })
            .example("floor(-1.2)", "-2"),
        function("ceil", "Rounds up to a whole number.")
            .takes([number()], Type::Integer, |site| {
                site.one(|_, number: &Decimal| Ok(number.ceil()?))
            })
            .example("ceil(-1.9)", "-1"),
        function("abs", "The number without its sign.")
            .takes([param("number", Type::Integer)], Type::Integer, |site| {
                site.one(|_, number: &i64| number.checked_abs().ok_or_else(Stop::overflow))
            })
            .takes([number()], Type::Decimal, |site| {
                site.one(|_, number: &Decimal| Ok(number.abs()))
            })
            .example("abs(-5.7)", "5.7"),
        function(
            "pow",
            "Raises to a power: exactly for a whole exponent, and as a 64-bit float otherwise.",
        )
        .takes(
            [param("base", Type::Decimal), param("exponent", Type::Decimal)],
            Type::Decimal,
            |site| {
                let rounding = site.settings.rounding;
                site.two(move |frame, base: &Decimal, exponent: &Decimal| {
                    Ok(base.pow(exponent, rounding, &frame.budget)?)
                })
            },
        )
        .example("pow(1.1, 3)", "1.331"),
        function("sqrt", "The square root, to 38 significant digits. Fails for a negative number.")
            .takes([number()], Type::Decimal, |site| {
                let rounding = site.settings.rounding;
                site.one(move |frame, number: &Decimal| Ok(number.sqrt(rounding, &frame.budget)?))
            })
            .example("sqrt(2.25)", "1.5"),
        function("random", "A random number, at least 0 and below 1. It is not fit for secrets.")
            .takes([], Type::Decimal, |site| {
                site.run(|_| Ok(Decimal::from_f64(fastrand::f64()).unwrap_or_default()))
            })
            .depends_on(DependsOn::More)
            .example("random() < 1", "true"),
    ]
}

fn extreme<const LARGEST: bool>(function: Function) -> Function {
    let pair = |ty: Type| -> [Param; 2] { [param("first", ty.clone()), param("next", ty)] };
    function
        .takes(pair(Type::Integer), Type::Integer, pick::<i64, LARGEST>)
        .repeats()
        .takes(pair(Type::Decimal), Type::Decimal, pick::<Decimal, LARGEST>)
        .repeats()
        .takes(pair(Type::DateTime), Type::DateTime, pick::<Instant, LARGEST>)
        .repeats()
}

fn pick<T: Typed + Ord, const LARGEST: bool>(mut site: CallSite<'_>) -> AnyNode {
    let first = site.next::<T>();
    let rest: Vec<Operand<T>> = std::iter::from_fn(|| site.optional()).collect();
    site.write(move |frame, best: &mut T| {
        first.node.put(frame, best).map_err(|stop| stop.required_at(&first.span))?;
        for operand in &rest {
            let spare = &mut T::default();
            let next = operand.required(frame, spare)?;
            if (*next > *best) == LARGEST {
                *best = next.clone();
            }
        }
        Ok(())
    })
}
