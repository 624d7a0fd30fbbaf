use duetime::Limits;
use duetime::decimal::Rounding::{HalfEven, HalfUp};
use duetime::decimal::{Decimal, NumberError};
use duetime::limits::{Budget, Exhausted};

fn number(text: &str) -> Decimal {
    text.parse().unwrap()
}

fn pow(base: &str, exponent: &str) -> Result<String, NumberError> {
    Ok(number(base).pow(&number(exponent), HalfUp, &Budget::default())?.to_string())
}

#[test]
fn huge_numbers_are_refused_before_they_are_built() {
    for text in ["1E999999999", "1E-999999999", "1E10000", &"7".repeat(900_000)] {
        assert_eq!(text.parse::<Decimal>(), Err(NumberError::TooManyDigits));
    }
    assert_eq!(number("1E9999").digits(), 10_000);
    assert_eq!(number("0E999999999"), Decimal::ZERO);
    assert_eq!(number(&format!("1.{}", "0".repeat(900_000))), Decimal::ONE);
    for (base, exponent) in
        [("9", "387420489"), ("10", "1E30"), ("1.5", "1E18"), ("0.5", "1E18"), ("2", "-1E9")]
    {
        assert_eq!(pow(base, exponent), Err(NumberError::TooManyDigits), "{base} {exponent}");
    }
    let large = number("1E6000");
    assert_eq!(large.mul(&large, &Budget::default()), Err(NumberError::TooManyDigits));
}

#[test]
fn long_numbers_spend_from_the_budget() {
    let mut limits = Limits::DEFAULT;
    limits.work = 500_000;
    let (budget, long) = (Budget::new(&limits), number(&"7".repeat(4_000)));
    let failure = (0..100).find_map(|_| long.mul(&long, &budget).err());
    assert_eq!(failure, Some(NumberError::Exhausted(Exhausted)));
    assert_eq!(long.pay_for_use(&budget), Err(NumberError::Exhausted(Exhausted)));
    assert_eq!(number("19.99").pay_for_use(&budget), Ok(()));
}

#[test]
fn rounds_to_any_number_of_places() {
    for text in ["-1234.5", "1234567890123456789012345678901234567890.5"] {
        let round = |places| number(text).round(places, HalfUp, &Budget::default());
        assert_eq!([2_000_000_000, i64::MAX].map(round), [Ok(number(text)), Ok(number(text))]);
        assert_eq!([-2_000_000_000, i64::MIN].map(round), [Ok(Decimal::ZERO), Ok(Decimal::ZERO)]);
    }
}

#[test]
fn powers_at_the_edges() {
    assert_eq!(pow("0", "0").unwrap(), "1");
    assert_eq!(pow("-1", "1E30").unwrap(), "1");
    assert_eq!(pow("-1.0", "-9223372036854775807").unwrap(), "-1");
    assert_eq!(pow("2", "0.5").unwrap(), "1.4142135623730951");
    assert_eq!(pow("0", "-1"), Err(NumberError::DivisionByZero));
    assert_eq!(pow("-8", "0.5"), Err(NumberError::NegativeBase));
    assert_eq!(pow("10", "400.5"), Err(NumberError::FloatOverflow));
}

#[test]
fn a_power_with_too_long_a_fraction_is_rounded() {
    let monthly = "1.0041666666666666666666666666666666666667";
    assert_eq!(pow(monthly, "360").unwrap(), "4.467744314006132212428070110413015896");
    assert_eq!(pow(monthly, "-360").unwrap(), "0.22382659564135197011824241968987804347");
}

#[test]
fn a_quotient_that_ends_in_a_tie_follows_the_rounding() {
    // 2^-55 has 39 significant digits, of which the last is a 5.
    let divide = |rounding| Decimal::ONE.div(&(1_i64 << 55).into(), rounding, &Budget::default());
    assert_eq!(divide(HalfUp), Ok(number("2.7755575615628913510590791702270507813E-17")));
    assert_eq!(divide(HalfEven), Ok(number("2.7755575615628913510590791702270507812E-17")));
}

#[test]
fn converts_to_and_from_other_types() {
    assert_eq!(
        ["3.00", "3.01", "9223372036854775808"].map(|text| number(text).to_i64()),
        [Some(3), None, None]
    );
    assert_eq!(["0", "-12.50", "0.05", "100"].map(|text| number(text).digits()), [1, 3, 3, 3]);
    assert_eq!(
        Decimal::from(i128::MIN).abs().to_string(),
        "170141183460469231731687303715884105728"
    );
    assert_eq!([f64::NAN, f64::INFINITY].map(Decimal::from_f64), [None, None]);
    assert_eq!(Decimal::from_f64(852_118_683_412_910.2), Some(number("852118683412910.2")));
    let read: Vec<Decimal> =
        serde_json::from_str(r#"[19.99, "2.50", -3, 18446744073709551615]"#).unwrap();
    assert_eq!(
        serde_json::to_string(&read).unwrap(),
        r#"["19.99","2.5","-3","18446744073709551615"]"#
    );
}
