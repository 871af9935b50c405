//! Which messages and fields of a `.proto` file a consumer means. Names are not sent, so its own may be others.
//!
//! This is settled against the baseline, so that a change cannot make another message fit in place of a broken one.

use std::cmp::Reverse;

use foldhash::{HashMap, HashSet};

use super::pairing::Sent;
use crate::base::{Both, Name};
use crate::formats::structure::{Field, PartId, Structure};

/// Empty for the other formats.
#[derive(Default)]
pub(super) struct Alignment {
    /// The subject's messages that the consumer reads.
    messages: Vec<String>,
    /// The subject's names for the fields that it calls otherwise, by its message and their number.
    fields: HashMap<(PartId, i32), Name>,
}

impl Alignment {
    pub(super) fn of(structures: Both<&Structure>) -> Self {
        let Both { reader, writer } = structures;
        let own = reader.records(&[Structure::ROOT]);
        let namesake = |id: PartId| message_named(writer, reader.part(id).names.first()?);
        let mut free = writer.records(&[Structure::ROOT]);
        free.retain(|&event| own.iter().all(|&id| namesake(id) != Some(event)));
        let mut pairs = Vec::new();
        for &id in &own {
            let events = namesake(id).map_or_else(|| likest(reader.part(id).fields(), writer, &free), |one| vec![one]);
            pairs.extend(events.into_iter().map(|event| Both { reader: id, writer: event }));
        }
        let messages = pairs.iter().flat_map(|pair| writer.part(pair.writer).names.clone()).collect();
        Self { messages, fields: renamed_fields(structures, pairs) }
    }

    /// The parts of `writer` at which the consumer's paths start. A message that has lost its name may be any.
    pub(super) fn starts(&self, writer: &Structure) -> Vec<PartId> {
        let mut starts: Vec<PartId> = self.messages.iter().filter_map(|name| message_named(writer, name)).collect();
        if starts.is_empty() || starts.len() < self.messages.len() {
            starts.push(Structure::ROOT);
        }
        starts
    }

    /// What the subject calls a field of the consumer's `record`.
    pub(super) fn name_of<'a>(&'a self, record: PartId, field: &'a Field) -> &'a Name {
        field
            .number
            .and_then(|number| self.fields.get(&(record, number)))
            .unwrap_or(&field.name)
    }
}

fn message_named(structure: &Structure, name: &String) -> Option<PartId> {
    let mut parts = structure.parts();
    Some(parts.find(|(_, part)| part.is_record() && part.names.contains(name))?.0)
}

/// The event that has most of the fields' names. A pact's examples may be of several, so it gets those for the rest too.
fn likest(fields: &[Field], writer: &Structure, events: &[PartId]) -> Vec<PartId> {
    let mut events: Vec<(PartId, Sent<'_>)> = events.iter().map(|&id| (id, Sent::of(writer, &[id]))).collect();
    let has = |sent: &Sent<'_>, field: &Field| !sent.named(&field.name).is_empty();
    events.sort_by_cached_key(|(_, sent)| Reverse(fields.iter().filter(|field| has(sent, field)).count()));
    let mut missing: Vec<&Field> = fields.iter().filter(|field| field.number.is_none()).collect();
    let mut chosen = Vec::new();
    for (id, sent) in &events {
        let before = missing.len();
        missing.retain(|field| !has(sent, field));
        if chosen.is_empty() || missing.len() < before {
            chosen.push(*id);
        }
    }
    chosen
}

fn renamed_fields(structures: Both<&Structure>, mut pending: Vec<Both<PartId>>) -> HashMap<(PartId, i32), Name> {
    let (mut names, mut seen) = (HashMap::default(), HashSet::default());
    while let Some(pair) = pending.pop() {
        if !seen.insert(pair) {
            continue;
        }
        let sent = Sent::of(structures.writer, &[pair.writer]);
        for field in structures.reader.part(pair.reader).fields() {
            let Some((number, source)) = field.number.and_then(|number| Some((number, sent.numbered(number)?))) else {
                continue;
            };
            if sent.named(&field.name).is_empty() {
                names.insert((pair.reader, number), source.name.clone());
            }
            let inner = structures
                .zip(Both { reader: field, writer: source })
                .map(|(structure, field)| structure.records(&[field.part]).pop());
            pending.extend(inner.reader.zip(inner.writer).map(|(reader, writer)| Both { reader, writer }));
        }
    }
    names
}
