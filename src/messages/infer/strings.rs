//! The formats that are worth stating, each read so strictly that every validator agrees.

use std::sync::LazyLock;

use regex::Regex;

#[derive(Default)]
pub(super) struct Strings {
    pub(super) count: usize,
    /// The one that all of them have.
    pub(super) format: Option<&'static str>,
}

const DATE: &str = "[1-9][0-9]{3}-[0-9]{2}-[0-9]{2}";
const TIME: &str = r"([01][0-9]|2[0-3]):[0-5][0-9]:[0-5][0-9](\.[0-9]{1,9})?(Z|[+-](0[0-9]|1[0-4]):[0-5][0-9])";
const UUID: &str = "[0-9a-fA-F]{8}(-[0-9a-fA-F]{4}){3}-[0-9a-fA-F]{12}";

static FORMATS: LazyLock<Vec<(&str, Regex)>> = LazyLock::new(|| {
    let patterns =
        [("date-time", format!("^{DATE}T{TIME}$")), ("date", format!("^{DATE}$")), ("uuid", format!("^{UUID}$"))];
    patterns
        .into_iter()
        .filter_map(|(name, pattern)| Some((name, Regex::new(&pattern).ok()?)))
        .collect()
});

impl Strings {
    pub(super) fn add(&mut self, text: &str) {
        if self.count == 0 {
            self.format = format_of(text);
        } else if self.format.is_some() && self.format != format_of(text) {
            self.format = None;
        }
        self.count += 1;
    }

    pub(super) fn merge(&mut self, other: &Self) {
        if self.count == 0 {
            self.format = other.format;
        } else if other.count > 0 && self.format != other.format {
            self.format = None;
        }
        self.count += other.count;
    }
}

fn format_of(text: &str) -> Option<&'static str> {
    let (name, _) = FORMATS.iter().find(|(_, pattern)| pattern.is_match(text))?;
    let is_real = *name == "uuid" || text[..10].parse::<jiff::civil::Date>().is_ok();
    is_real.then_some(name)
}

/// Whether a property's name is a value, such as an id or a date, and not a word that a programmer chose.
pub(super) fn is_data(name: &str) -> bool {
    let digits = name.bytes().filter(u8::is_ascii_digit).count();
    let is_digest = name.len() >= 16 && name.bytes().all(|byte| byte.is_ascii_hexdigit());
    (digits > 0 && digits == name.len()) || (digits >= 3 && 3 * digits >= name.len()) || is_digest
}
