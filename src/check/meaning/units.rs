//! The units that a description names.

use std::collections::{BTreeMap, BTreeSet};
use std::sync::LazyLock;

use foldhash::HashMap;

#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum Dimension {
    Time,
    Length,
    Mass,
    Volume,
    Angle,
    Temperature,
    Data,
    Frequency,
    Energy,
    Power,
    Pressure,
    Voltage,
    Proportion,
    /// Cents or whole dollars.
    MoneyScale,
    Currency,
}

use Dimension::*;

/// Each unit, with its spellings. Those after the bar are also ordinary words or letters, and count only where a unit
/// is expected: after "in", "per" or a slash, before a slash, or in brackets.
const UNITS: &[(Dimension, &str, &str)] = &[
    (Time, "nanoseconds", "nanoseconds nanosecond nanos | ns"),
    (Time, "microseconds", "microseconds microsecond µs μs usec | us micros"),
    (Time, "milliseconds", "milliseconds millisecond millis msec msecs ms |"),
    (Time, "seconds", "seconds secs | second sec s"),
    (Time, "minutes", "minutes mins | minute min"),
    (Time, "hours", "hours hrs | hour hr h"),
    (Time, "days", "days | day"),
    (Time, "weeks", "weeks | week"),
    (Time, "months", "months | month"),
    (Time, "years", "years | year"),
    (Length, "millimetres", "millimetres millimeters | mm"),
    (Length, "centimetres", "centimetres centimeters cm |"),
    (Length, "metres", "metres meters | metre meter m"),
    (Length, "kilometres", "kilometres kilometers km kph |"),
    (Length, "inches", "inches |"),
    (Length, "feet", "feet | ft"),
    (Length, "miles", "miles mph | mi"),
    (Length, "nautical miles", "knots |"),
    (Mass, "milligrams", "milligrams mg |"),
    (Mass, "grams", "grams | gram g"),
    (Mass, "kilograms", "kilograms kilogram kilos kg |"),
    (Mass, "tonnes", "tonnes tons |"),
    (Mass, "ounces", "ounces oz |"),
    (Mass, "pounds", "pounds lbs | lb"),
    (Volume, "millilitres", "millilitres milliliters | ml"),
    (Volume, "litres", "litres liters | l"),
    (Volume, "gallons", "gallons |"),
    (Angle, "radians", "radians radian | rad"),
    (Angle, "degrees", "degrees | degree deg °"),
    (Temperature, "Celsius", "celsius centigrade °c | c"),
    (Temperature, "Fahrenheit", "fahrenheit °f | f"),
    (Temperature, "kelvins", "kelvin kelvins | k"),
    (Data, "bits", "| bits"),
    (Data, "bytes", "| bytes"),
    (Data, "kilobytes", "kilobytes kb kib |"),
    (Data, "megabytes", "megabytes mb mib |"),
    (Data, "gigabytes", "gigabytes gb gib |"),
    (Frequency, "hertz", "hertz hz |"),
    (Frequency, "kilohertz", "kilohertz khz |"),
    (Frequency, "megahertz", "megahertz mhz |"),
    (Energy, "joules", "joules |"),
    (Energy, "kilojoules", "kilojoules kj |"),
    (Energy, "kilocalories", "kilocalories kcal |"),
    (Energy, "watt-hours", "| wh"),
    (Energy, "kilowatt-hours", "kwh |"),
    (Power, "watts", "watts | w"),
    (Power, "kilowatts", "kilowatts kw |"),
    (Pressure, "pascals", "pascals | pa"),
    (Pressure, "hectopascals", "hectopascals hpa mbar millibars |"),
    (Pressure, "kilopascals", "kilopascals kpa |"),
    (Pressure, "bars", "| bar"),
    (Pressure, "psi", "psi |"),
    (Voltage, "volts", "volts | v"),
    (Voltage, "millivolts", "millivolts mv |"),
    (Voltage, "microvolts", "microvolts µv μv | uv"),
    (Proportion, "percent", "percent percentage | %"),
    (Proportion, "a fraction", "fraction |"),
    (Proportion, "basis points", "basis-points |"),
    (MoneyScale, "cents", "cents pence pennies minor-units minor-unit minor-currency | cent"),
    (MoneyScale, "millionths", "| micro-units"),
    (MoneyScale, WHOLE_UNITS, "major-units major-unit major-currency |"),
    (Currency, "dollars", "dollars usd | dollar"),
    (Currency, "euros", "euros eur | euro"),
    (Currency, "pounds sterling", "pounds gbp sterling |"),
    (Currency, "yen", "yen jpy |"),
    (Currency, "francs", "francs chf |"),
];

/// What follows one of these, to the end of its clause, is not what the field holds.
const DISOWNING: [&str; 7] = ["not", "previously", "formerly", "instead", "rather", "used-to", "no-longer"];

/// They make a quantity of a unit, as a digit does.
const COUNTS: [&str; 16] = [
    "one", "two", "three", "four", "five", "six", "seven", "eight", "nine", "ten", "twelve", "fifteen", "twenty",
    "thirty", "few", "several",
];

const WHOLE_UNITS: &str = "whole units";

/// A dimension, and whether it stands under the stroke of a rate.
type Stated = BTreeMap<(Dimension, bool), BTreeSet<&'static str>>;

/// The units of one dimension that the two texts name, if they have none in common.
pub(super) fn swapped(old: &str, new: &str) -> Option<(String, String)> {
    let old = Some(stated(old)).filter(|old| !old.is_empty())?;
    let new = stated(new);
    let (key, _) = old
        .iter()
        .find(|(key, units)| new.get(key).is_some_and(|others| units.is_disjoint(others)))?;
    let shown = |stated: &Stated| {
        let mut unit = stated[key].first().copied().unwrap_or_default();
        if unit == WHOLE_UNITS {
            unit = stated.get(&(Currency, key.1)).and_then(BTreeSet::first).unwrap_or(&unit);
        }
        if key.1 {
            format!("per {}", unit.trim_end_matches('s'))
        } else {
            unit.to_owned()
        }
    };
    Some((shown(&old), shown(&new)))
}

/// For the values of an attribute that holds nothing but a unit, such as `ms` and `MILLISECONDS`.
pub(super) fn are_synonyms(old: &str, new: &str) -> bool {
    let [old, new] = [old, new].map(|text| {
        let words = words(text)
            .into_iter()
            .map(|word| if word == "per" { "/".to_owned() } else { word });
        words
            .map(|word| spelt(&word, true).next().map_or(word.clone(), |(_, unit)| unit.to_owned()))
            .collect::<Vec<_>>()
    });
    old == new
}

fn stated(text: &str) -> Stated {
    let words = words(text);
    let word = |index: Option<usize>| index.and_then(|index| words.get(index)).map_or("", String::as_str);
    let (mut stated, mut is_disowned) = (Stated::new(), false);
    for (index, current) in words.iter().enumerate() {
        let (before, after) = (word(index.checked_sub(1)), word(Some(index + 1)));
        let opens_clause = before.starts_with(|first: char| first.is_ascii_punctuation());
        is_disowned = (is_disowned && !opens_clause)
            || (current == "was" && opens_clause)
            || [current, &format!("{current}-{after}")]
                .iter()
                .any(|word| DISOWNING.contains(&word.as_str()));
        // "every 5 minutes" is a quantity, and no unit of the field. "degrees Celsius" is no angle.
        let is_quantity = before.starts_with(|first: char| first.is_ascii_digit()) || COUNTS.contains(&before);
        // "dollars and cents" is dollars.
        let is_fraction = (before, current.as_str()) == ("and", "cents");
        if is_disowned
            || is_quantity
            || is_fraction
            || spelt(after, false).any(|(dimension, _)| dimension == Temperature)
        {
            continue;
        }
        let is_rate = before == "per" || (before == "/" && spelt(word(index.checked_sub(2)), true).next().is_some());
        let ends_phrase = !after.starts_with(char::is_alphabetic) || ["since", "per", "from", "of"].contains(&after);
        let is_expected = is_rate
            || (after == "/" && spelt(word(Some(index + 2)), true).next().is_some())
            || (["in", "unit", "units"].contains(&before) && ends_phrase)
            || (before == "(" && after == ")");
        for (dimension, unit) in spelt(current, is_expected).chain(spelt(&format!("{current}-{after}"), true)) {
            stated.entry((dimension, is_rate)).or_default().insert(unit);
        }
    }
    // A currency that is named without its cents is counted whole.
    if stated.contains_key(&(Currency, false))
        && !words.iter().any(|word| ["smallest", "minor", "micros"].contains(&&**word))
    {
        stated
            .entry((MoneyScale, false))
            .or_insert_with(|| BTreeSet::from([WHOLE_UNITS]));
    }
    stated
}

fn spelt(word: &str, is_expected: bool) -> impl Iterator<Item = (Dimension, &'static str)> + use<> {
    struct Reading {
        dimension: Dimension,
        unit: &'static str,
        is_ordinary_word: bool,
    }
    // Every word of every changed description is looked up, once for each subject that reaches it.
    static READINGS: LazyLock<HashMap<&str, Vec<Reading>>> = LazyLock::new(|| {
        let mut readings = HashMap::<_, Vec<_>>::default();
        for &(dimension, unit, spellings) in UNITS {
            for (group, is_ordinary_word) in spellings.split('|').zip([false, true]) {
                for spelling in group.split_whitespace() {
                    readings
                        .entry(spelling)
                        .or_default()
                        .push(Reading { dimension, unit, is_ordinary_word });
                }
            }
        }
        readings
    });
    let readings = READINGS.get(word).into_iter().flatten();
    readings
        .filter(move |reading| is_expected || !reading.is_ordinary_word)
        .map(|reading| (reading.dimension, reading.unit))
}

/// In lower case. A slash, a bracket and the end of a clause are words too; the `(s)` of "item(s)" is none.
fn words(text: &str) -> Vec<String> {
    let (mut words, mut is_in_word) = (Vec::<String>::new(), false);
    for character in text.to_lowercase().replace(" (s)", " ( s )").replace("(s)", "s").chars() {
        let is_letter = character.is_alphanumeric() || "°%'".contains(character);
        match (words.last_mut(), character) {
            (Some(word), _) if is_letter && is_in_word => word.push(character),
            _ if is_letter => words.push(character.into()),
            (_, '(' | '[') => words.push("(".to_owned()),
            (_, ')' | ']') => words.push(")".to_owned()),
            (_, '/' | '.' | ',' | ';') => words.push(character.into()),
            _ => {}
        }
        is_in_word = is_letter;
    }
    words
}

#[cfg(test)]
mod tests {
    use super::{are_synonyms, swapped};

    #[test]
    fn another_unit_of_one_dimension_is_a_swap() {
        let swaps = [
            ("The total, in cents.", "The total, in dollars.", "cents", "dollars"),
            ("Total in USD cents", "Total in USD", "cents", "dollars"),
            ("Total in euros", "Total in dollars", "euros", "dollars"),
            ("Seconds since the epoch", "Time since the epoch (ms)", "seconds", "milliseconds"),
            ("Wait (s).", "Wait (min).", "seconds", "minutes"),
            ("Turn rate (rad/s).", "Turn rate (deg/s).", "radians", "degrees"),
            ("Requests per second", "Requests per minute", "per second", "per minute"),
            ("In degrees Celsius", "In degrees Fahrenheit", "Celsius", "Fahrenheit"),
            ("In cents", "In dollars (was cents)", "cents", "dollars"),
            ("In cents", "In dollars, not cents", "cents", "dollars"),
            ("Size in bytes of the file", "Size in KB", "bytes", "kilobytes"),
            ("Weight in kg", "Weight in pounds", "kilograms", "pounds"),
        ];
        for (old, new, from, to) in swaps {
            assert_eq!(swapped(old, new), Some((from.to_owned(), to.to_owned())), "{old}");
        }
    }

    #[test]
    fn a_rewording_is_none() {
        let rewordings = [
            ("Wait in ms", "How long it waited, in milliseconds"),
            ("The wait", "The wait, in seconds"),
            ("In seconds", "In seconds, not milliseconds"),
            ("In cents", "In cents (USD)"),
            ("In cents", "In the smallest unit of USD"),
            ("Sampled every 5 minutes", "Sampled every 2 hours"),
            ("The second attempt, in ms", "The second attempt"),
            ("The item(s) of the day", "The items of the hour"),
            ("In dollars (previously cents)", "In dollars"),
            ("In dollars", "In dollars and cents"),
            ("Updated every five minutes", "Updated every two hours"),
            ("Price in US dollars", "Price in USD"),
        ];
        for (old, new) in rewordings {
            assert_eq!(swapped(old, new), None, "{old}");
        }
        assert!(are_synonyms("ms", "MILLISECONDS") && are_synonyms("m/s", "meters per second"));
        assert!(!are_synonyms("m/s", "km/h") && !are_synonyms("furlongs", "chains"));
    }
}
