//! Regular expressions, and what they match.

use std::sync::OnceLock;

use fancy_regex::{Regex, RegexBuilder};

/// Longer patterns are not handed to the regex libraries.
const LONGEST_COMPILED: usize = 10_000;
const BACKTRACKING_STEPS: usize = 100_000;

/// It is compiled on first use, since a comparison mostly needs only its text.
pub(crate) struct Pattern {
    text: Box<str>,
    compiled: OnceLock<Option<Box<Regex>>>,
}

impl Pattern {
    pub(crate) fn new(text: &str) -> Self {
        Self { text: text.into(), compiled: OnceLock::new() }
    }

    pub(crate) fn text(&self) -> &str {
        &self.text
    }

    /// Whether validators take it, by the standard's syntax or by a common extension of that.
    pub(crate) fn is_valid(&self) -> bool {
        self.text.len() <= LONGEST_COMPILED && jsonschema_regex::is_valid_ecma_regex(&self.text) || self.can_run()
    }

    /// False if it is malformed, too long, or uses syntax that only Java has.
    pub(crate) fn can_run(&self) -> bool {
        self.regex().is_some()
    }

    /// Whether it is found in `text`. `None` if it cannot run, or runs away.
    pub(crate) fn matches(&self, text: &str) -> Option<bool> {
        self.regex()?.is_match(text).ok()
    }

    /// Strings that are likely to match, the plainest first.
    pub(crate) fn examples(&self) -> Vec<String> {
        if self.text.len() > LONGEST_COMPILED {
            return Vec::new();
        }
        let makers = [jsonschema_regex::pattern_witness, jsonschema_regex::pattern_witness_through_optional_parts];
        makers.iter().filter_map(|make| make(&self.text)).collect()
    }

    fn regex(&self) -> Option<&Regex> {
        let compile = || {
            if self.text.len() > LONGEST_COMPILED {
                return None;
            }
            let translated = jsonschema_regex::to_rust_regex(&self.text).unwrap_or(self.text().into());
            let regex = RegexBuilder::new(&translated).backtrack_limit(BACKTRACKING_STEPS).build();
            regex.ok().map(Box::new)
        };
        self.compiled.get_or_init(compile).as_deref()
    }
}
