//! The values that stand for all of a scalar type. Every operation is linear and every range is unbroken, so what
//! holds for the ends of a range and for its finest step holds for all of it.

use crate::base::{Value, limits};
use crate::formats::domain::Numbers;
use crate::formats::structure::{Form, Part, Scalar};
use crate::migration::number::{Number, power_of_ten};
use crate::migration::scalar::cast;

#[derive(Default)]
pub(super) struct Probes {
    pub(super) ordinary: Vec<Value>,
    /// Also ill-formed ones, such as text that is no number.
    pub(super) extreme: Vec<Value>,
}

/// As they are sent.
pub(super) fn probes(part: &Part) -> Probes {
    let (ordinary, extreme) = match (&part.domain.numbers, &part.form) {
        (Some(numbers), _) => return number_probes(part, numbers),
        _ if part.domain.is_uuid => (part.example.iter().cloned().collect(), Vec::new()),
        (_, Form::Scalar(Scalar::Null)) => (vec![Value::Null], Vec::new()),
        (_, Form::Scalar(Scalar::Boolean)) => (vec![true.into(), false.into()], Vec::new()),
        (_, Form::Scalar(Scalar::Text)) => (vec!["1".into()], vec!["a".into(), "any other text".into(), "".into()]),
        (_, Form::Scalar(Scalar::Bytes)) => {
            let sizes = part.domain.size.map_or([1, 2], |size| [size.min(limits::NUMBER_DIGITS); 2]);
            (vec![Value::Bytes(vec![b'a'; sizes[0]])], vec![Value::Bytes(vec![0xFF; sizes[1]])])
        }
        (_, Form::Symbols(symbols)) => {
            let is_named = |number: i32| symbols.iter().any(|symbol| symbol.number == Some(number));
            let nameless = (1_000_000..).find(|&number| !is_named(number)).filter(|_| part.domain.is_open);
            let nameless = nameless.map(|number| Value::Integer(number.into()));
            (symbols.iter().map(|symbol| symbol.value.clone()).collect(), nameless.into_iter().collect())
        }
        _ => {
            let values =
                [1.into(), "a".into(), true.into(), Value::Null, Value::List(Vec::new()), Value::Record(Vec::new())];
            (values.to_vec(), Vec::new())
        }
    };
    Probes { ordinary, extreme }
}

fn number_probes(part: &Part, numbers: &Numbers) -> Probes {
    let whole = |integer: i128| Number::new(integer, 0);
    let mut ordinary = vec![whole(1), whole(0), whole(-1), whole(7)];
    let mut floats = Vec::new();
    let extreme = match numbers {
        Numbers::Integers(range) => vec![whole(*range.end()), whole(*range.start())],
        Numbers::Decimal { precision, scale } => {
            let (most, exponent) = (power_of_ten((*precision).min(limits::NUMBER_DIGITS) as i64) - 1, -(*scale as i64));
            ordinary.extend([Number::new(1, exponent), Number::new(-1, exponent)]);
            vec![Number::new(-&most, exponent), Number::new(most, exponent)]
        }
        Numbers::Float => {
            floats.extend([1.234_567_8, f32::MAX, f32::MIN, f32::MIN_POSITIVE, f32::NAN].map(Value::Float));
            Vec::new()
        }
        Numbers::Double => {
            floats.extend([0.123_456_789_012_345, f64::MAX, f64::MIN, f64::MIN_POSITIVE, f64::NAN].map(Value::Double));
            Vec::new()
        }
        Numbers::Json { is_integer, lower, upper } => {
            let bounds: Vec<Number> = lower.iter().chain(upper).filter_map(Number::of).collect();
            let mut extreme = bounds.clone();
            for start in bounds.iter().chain([&whole(0)]) {
                ordinary.extend([start.plus(&whole(1)), start.plus(&whole(-1))]);
                if !is_integer {
                    extreme.extend(
                        [1, -1].map(|sign| start.plus(&Number::new(sign * 123_456_789_012_345_678_901_i128, -24))),
                    );
                }
            }
            extreme.extend(
                [20, 400]
                    .into_iter()
                    .flat_map(|exponent| [1, -1].map(|sign| Number::new(sign, exponent))),
            );
            extreme
        }
    };
    let sent = |numbers: Vec<Number>| {
        numbers
            .into_iter()
            .filter_map(|number| cast(&number.to_value(), part, false).ok())
    };
    Probes { ordinary: sent(ordinary).collect(), extreme: sent(extreme).chain(floats).collect() }
}
