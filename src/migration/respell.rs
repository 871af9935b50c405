//! Which new symbol of an enum is an old one in another spelling.

use foldhash::HashMap;

use super::scalar::symbol_of;
use crate::base::Value;
use crate::formats::structure::{Form, Part};

/// In a shorter word, one letter more or less makes another word.
const SHORTEST_RESPELT: usize = 6;
/// A longer text is no word, and has too many spellings to keep.
const LONGEST_RESPELT: usize = 100;

/// The symbols that only the new enum has, by their text in lower case.
#[derive(Default)]
pub(super) struct AddedSymbols<'a> {
    whole: HashMap<String, Vec<&'a Value>>,
    less_a_letter: HashMap<String, Vec<&'a Value>>,
}

impl<'a> AddedSymbols<'a> {
    pub(super) fn between(old: &Part, new: &'a Part) -> Self {
        let mut added = Self::default();
        let Form::Symbols(symbols) = &new.form else { return added };
        for value in symbols
            .iter()
            .map(|symbol| &symbol.value)
            .filter(|value| symbol_of(old, value).is_none())
        {
            let word = value.key_text().to_lowercase();
            for shorter in without_a_letter(&word) {
                added.less_a_letter.entry(shorter).or_default().push(value);
            }
            added.whole.entry(word).or_default().push(value);
        }
        added
    }

    /// The only one that is `symbol` but for its case or a letter more or less, as `CANCELLED` is `CANCELED`.
    pub(super) fn respelling(&self, symbol: &Value) -> Option<&'a Value> {
        let word = symbol.key_text().to_lowercase();
        let mut lists = vec![self.whole.get(&word)];
        if word.len() >= SHORTEST_RESPELT {
            lists.push(self.less_a_letter.get(&word));
            lists.extend(without_a_letter(&word).map(|shorter| self.whole.get(&shorter)));
        }
        let mut alike = lists.into_iter().flatten().flatten().copied();
        let first = alike.next()?;
        // A double letter can be left out in two ways.
        alike.all(|other| other == first).then_some(first)
    }
}

fn without_a_letter(word: &str) -> impl Iterator<Item = String> {
    let letters = word.char_indices().filter(|_| word.len() <= LONGEST_RESPELT);
    letters.map(|(at, letter)| [&word[..at], &word[at + letter.len_utf8()..]].concat())
}
