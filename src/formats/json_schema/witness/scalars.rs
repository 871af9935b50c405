//! Strings and numbers worth trying: plain ones first, then those on either side of each limit.

use super::variant::Variant;
use crate::base::Value;
use crate::formats::json_schema::model::graph::Operand;
use crate::formats::json_schema::syntax::keyword::Keyword;

const LONGEST_STRING: usize = 20_000;

/// Integers up to here are exact as floats, and so mean the same to every validator.
const LARGEST_EXACT: f64 = 9e15;

/// `hints` holds further schemas whose limits matter.
pub(super) fn strings(variant: &Variant<'_>, hints: &Variant<'_>) -> Vec<String> {
    let examples = |variant: &Variant<'_>| {
        let mut examples = Vec::new();
        for sub in &variant.subs {
            examples.extend(sub.checked_format().map(|format| format.example.to_owned()));
            if let Some(Operand::Pattern(pattern)) = sub.operand(Keyword::Pattern) {
                examples.extend(pattern.examples());
            }
        }
        examples
    };
    let mut seeds = examples(variant);
    seeds.push("a".to_owned());
    let least = variant.least(Keyword::MinLength);
    let mut strings: Vec<String> = seeds
        .iter()
        .filter_map(|seed| resized(seed, seed.chars().count().max(least)))
        .collect();
    let others = ["b", "c", "A", "0", "a b", "?", "(", "~", ""]
        .map(str::to_owned)
        .into_iter()
        .chain(examples(hints));
    strings.extend(others.filter_map(|other| resized(&other, other.chars().count().max(least))));
    let both = variant.and(hints);
    for limit in both
        .numbers(Keyword::MinLength)
        .chain(both.numbers(Keyword::MaxLength))
        .map(|limit| limit as usize)
    {
        for length in [limit.saturating_sub(1), limit, limit.saturating_add(1)] {
            strings.extend(seeds.iter().filter_map(|seed| resized(seed, length)));
        }
    }
    strings
}

/// Cuts the end off, or repeats the last character.
fn resized(seed: &str, length: usize) -> Option<String> {
    let filler = std::iter::repeat(seed.chars().last().unwrap_or('a'));
    if length > LONGEST_STRING {
        None
    } else {
        Some(seed.chars().chain(filler).take(length).collect())
    }
}

pub(super) fn numbers(variant: &Variant<'_>, hints: &Variant<'_>) -> Vec<Value> {
    use Keyword::*;
    let both = variant.and(hints);
    let limits: Vec<f64> = [Minimum, ExclusiveMinimum, Maximum, ExclusiveMaximum]
        .into_iter()
        .flat_map(|limit| both.numbers(limit))
        .collect();
    let mut numbers = vec![1.0, 0.0, 2.0, -1.0, 1.5, 0.5];
    numbers.extend(
        limits
            .iter()
            .flat_map(|limit| [0.0, 1.0, -1.0, 0.5, -0.5].map(|offset| limit + offset)),
    );
    numbers.extend(limits.windows(2).map(|pair| pair[0].midpoint(pair[1])));
    for factor in both.numbers(MultipleOf) {
        let near = [0.0].iter().chain(&limits).map(|limit| (limit / factor).round());
        numbers.extend(near.flat_map(|times| [1.0, 0.0, -1.0, 2.0, 3.0].map(|offset| (times + offset) * factor)));
    }
    let value = |number: f64| {
        if number.fract() == 0.0 {
            Value::from(number as i64)
        } else {
            Value::number(&format!("{number:?}"))
        }
    };
    // A limit too large to be exact is passed by a wide margin.
    let beyond = limits.iter().filter(|limit| limit.abs() >= LARGEST_EXACT);
    let beyond = beyond.map(|limit| 10_f64.powi((limit.abs() * 2.0).log10().ceil() as i32).copysign(*limit));
    let beyond = beyond
        .filter(|number| number.is_finite())
        .map(|number| Value::number(&format!("{number:e}")));
    numbers
        .into_iter()
        .filter(|number| number.abs() < LARGEST_EXACT)
        .map(value)
        .chain(beyond)
        .collect()
}
