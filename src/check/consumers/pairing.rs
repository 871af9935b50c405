//! Pairs a reader's fields with a writer's, as a decoder does.

use foldhash::HashMap;

use crate::base::{Both, Name};
use crate::formats::structure::{Field, PartId, Structure};

/// The types that the two sides have at one place.
pub(super) struct Step {
    pub(super) parts: Both<Vec<PartId>>,
    pub(super) ways: Both<Vec<Name>>,
}

/// The writer's fields by what a reader's field can know them by.
#[derive(Default)]
pub(super) struct Sent<'a> {
    by_name: HashMap<&'a str, Vec<(PartId, &'a Field)>>,
    by_number: HashMap<i32, Vec<(PartId, &'a Field)>>,
}

impl<'a> Sent<'a> {
    pub(super) fn of(writer: &'a Structure, records: &[PartId]) -> Self {
        let mut sent = Self::default();
        for &record in records {
            for field in writer.part(record).fields() {
                sent.by_name.entry(&field.name).or_default().push((record, field));
                let Some(number) = field.number else { continue };
                sent.by_number.entry(number).or_default().push((record, field));
                for json_name in field.aliases.iter().filter(|alias| **alias != field.name) {
                    sent.by_name.entry(json_name).or_default().push((record, field));
                }
            }
        }
        sent
    }

    pub(super) fn named(&self, name: &str) -> Vec<(PartId, &'a Field)> {
        self.by_name.get(name).cloned().unwrap_or_default()
    }

    pub(super) fn numbered(&self, number: i32) -> Option<&'a Field> {
        Some(self.by_number.get(&number)?.first()?.1)
    }

    /// Those that give the reader's `field` its value, each with its record. `name` is the subject's for it.
    pub(super) fn sources_of(&self, field: &Field, name: &Name) -> Vec<(PartId, &'a Field)> {
        let Some(number) = field.number else {
            return std::iter::once(&field.name)
                .chain(&field.aliases)
                .flat_map(|name| self.named(name))
                .collect();
        };
        let mut sources = self.by_number.get(&number).cloned().unwrap_or_default();
        // Where its name has moved to another number, what has its number now is another field.
        let namesakes = self.named(name);
        sources.retain(|(record, source)| source.name == *name || namesakes.iter().all(|(other, _)| other != record));
        sources
    }
}
