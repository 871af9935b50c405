//! What a consumer that reads JSON expects of each place: a type, that a value is there, and no undeclared one.
//!
//! A pact has nothing else. For a JSON Schema, this holds however the two sides spread an object over `allOf`, unions
//! and references, where their comparison sees only that they differ.

use std::collections::VecDeque;

use foldhash::HashSet;

use super::breaks::{Break, Harm};
use super::pairing::{Sent, Step};
use super::reader::Reader;
use super::witness::Example;
use crate::base::finding::Effect;
use crate::base::{Both, Name, Value};
use crate::formats::structure::{Field, Form, Part, PartId, Scalar, Structure};

struct Walk<'a> {
    reader: &'a Reader,
    writer: &'a Structure,
    pending: VecDeque<Step>,
    breaks: Vec<Break>,
}

pub(super) fn unmet(reader: &Reader, writer: &Structure) -> Vec<Break> {
    let mut walk = Walk { reader, writer, pending: VecDeque::from([reader.first_step(writer)]), breaks: Vec::new() };
    let mut seen = HashSet::default();
    while let Some(Step { parts, ways }) = walk.pending.pop_front() {
        let parts = Both { reader: &reader.structure, writer }.zip(parts).map(|(structure, ids)| {
            let mut ids: Vec<PartId> = ids.into_iter().flat_map(|id| structure.alternatives(id)).collect();
            ids.sort_unstable();
            ids.dedup();
            ids
        });
        let way = (!reader.selects_all_of(&ways.reader)).then(|| ways.reader.clone());
        let takes_anything = parts
            .reader
            .iter()
            .any(|&id| matches!(reader.structure.part(id).form, Form::Any));
        if !takes_anything && parts.as_ref().all(|ids| !ids.is_empty()) && seen.insert((parts.clone(), way)) {
            let step = Step { parts, ways };
            walk.types(&step);
            walk.collections(&step);
            walk.fields(&step);
            walk.undeclared(&step);
        }
    }
    walk.breaks
}

impl Walk<'_> {
    fn types(&mut self, Step { parts, ways }: &Step) {
        let expected: Vec<&Form> = parts.reader.iter().map(|&id| &self.reader.structure.part(id).form).collect();
        let is_allowed = |id: PartId| allows(&expected, self.writer.part(id));
        let has_allowed = parts.writer.iter().any(|&id| is_allowed(id));
        let wanted = expected
            .iter()
            .map(|form| kind(form))
            .find(|&kind| kind != "null")
            .unwrap_or("null");
        let (is_pact, expecter) = if self.reader.schema.is_none() { (true, "pact") } else { (false, "reader") };
        for &id in parts.writer.iter().filter(|&&id| !is_allowed(id)) {
            let part = self.writer.part(id);
            let (kind, outcome) = (kind(&part.form), format!("expects {wanted}"));
            let problem = format!("the writer can send {kind}, and the {expecter} expects {wanted}");
            let way = ways.writer.clone();
            self.breaks.push(Break {
                detail: kind.rsplit(' ').next().unwrap_or_default().to_owned(),
                is_tolerable: !is_pact || has_allowed || matches!(part.form, Form::Any),
                example: Some(Example { way, part: id, value: None, effect: Effect::Rejected, outcome }),
                ..Break::new(Harm::OtherType, &ways.reader, problem).in_writer(&part.at, kind)
            });
        }
    }

    fn collections(&mut self, Step { parts, ways }: &Step) {
        for inner in [items, entries] {
            let structures = Both { reader: &self.reader.structure, writer: self.writer };
            let parts = structures
                .zip(parts.as_ref())
                .map(|(structure, ids)| ids.iter().filter_map(|&id| inner(structure.part(id))).collect());
            self.pending.push_back(Step { parts, ways: ways.clone() });
        }
    }

    /// The comparison tells of only one property that a closed object refuses, which may have been there before.
    fn undeclared(&mut self, Step { parts, ways }: &Step) {
        let reader = &self.reader.structure;
        let takes_objects = |id: &PartId| matches!(reader.part(*id).form, Form::Record(_) | Form::Map(_));
        let objects: Vec<PartId> = parts.reader.iter().copied().filter(takes_objects).collect();
        let is_closed = |&id: &PartId| reader.part(id).is_record() && !reader.part(id).domain.is_open;
        if !self.reader.validates() || objects.is_empty() || !objects.iter().all(is_closed) {
            return;
        }
        let declared = Sent::of(reader, &objects);
        for field in parts.writer.iter().flat_map(|&id| self.writer.part(id).fields()) {
            if !declared.named(&field.name).is_empty() {
                continue;
            }
            let ways = ways.as_ref().map(|way| [way, std::slice::from_ref(&field.name)].concat());
            let outcome = format!("allows no `{}`", field.name);
            let problem = format!("the writer can send `{}`, and the reader's object is closed", field.name);
            self.breaks.push(Break {
                example: Some(Example {
                    way: ways.writer,
                    part: field.part,
                    value: None,
                    effect: Effect::Rejected,
                    outcome,
                }),
                ..Break::new(Harm::UndeclaredField, &ways.reader, problem).in_writer(&field.at, "declares it")
            });
        }
    }

    /// The reader's records count as one, since a message need only fit some branch.
    fn fields(&mut self, Step { parts, ways }: &Step) {
        let (reader, writer) = (&self.reader.structure, self.writer);
        let records = Both { reader, writer }.zip(parts.as_ref()).map(|(structure, ids)| {
            ids.iter()
                .copied()
                .filter(|&id| structure.part(id).is_record())
                .collect::<Vec<_>>()
        });
        let (declared, sent) = (Sent::of(reader, &records.reader), Sent::of(writer, &records.writer));
        let is_pact = self.reader.schema.is_none();
        let mut seen = HashSet::default();
        for name in records
            .reader
            .iter()
            .flat_map(|&id| reader.part(id).fields())
            .map(|field| &field.name)
        {
            let way = [&ways.reader[..], std::slice::from_ref(name)].concat();
            if !self.reader.selects(&way) || !seen.insert(name) {
                continue;
            }
            let (read, sources) = (declared.named(name), sent.named(name));
            let expected = read.iter().map(|(_, field)| field.part).collect();
            let Some(&(_, first)) = sources.first() else {
                // In a pact's example, the entries of a map look like fields.
                let values = parts
                    .writer
                    .iter()
                    .filter(|_| is_pact)
                    .filter_map(|&id| entries(writer.part(id)));
                let parts = Both { reader: expected, writer: values.collect() };
                self.pending
                    .push_back(Step { parts, ways: Both { reader: way, writer: ways.writer.clone() } });
                continue;
            };
            if read.len() == records.reader.len() && read.iter().all(|(_, field)| field.is_needed) {
                let optional = sources.iter().copied().find(|(_, source)| !source.is_always_sent);
                // A pact shows one kind of message, and says nothing of the others.
                let lacks_it = |id: &PartId| !is_pact && sources.iter().all(|(holder, _)| holder != id);
                let lacking = || Some((records.writer.iter().copied().find(lacks_it)?, first));
                self.breaks.extend(
                    optional
                        .or_else(lacking)
                        .map(|source| may_be_absent(source, &way, &ways.writer)),
                );
            }
            self.pending.push_back(Step {
                parts: Both { reader: expected, writer: sources.iter().map(|(_, source)| source.part).collect() },
                ways: Both { reader: way, writer: [&ways.writer[..], std::slice::from_ref(&first.name)].concat() },
            });
        }
    }
}

/// `record` and `field` are the writer's, and `way` leads to that record.
pub(super) fn may_be_absent((record, field): (PartId, &Field), read: &[Name], way: &[Name]) -> Break {
    let outcome = format!("fails, having no value for `{}`", field.name);
    Break {
        is_tolerable: true,
        example: Some(Example { way: way.to_vec(), part: record, value: None, effect: Effect::Rejected, outcome }),
        ..Break::new(Harm::MayBeAbsent, read, "the writer may leave it out").in_writer(&field.at, "not required")
    }
}

fn items(part: &Part) -> Option<PartId> {
    if let Form::List(items) = part.form { Some(items) } else { None }
}

pub(super) fn entries(part: &Part) -> Option<PartId> {
    if let Form::Map(values) = part.form { Some(values) } else { None }
}

fn allows(expected: &[&Form], sent: &Part) -> bool {
    let takes = |scalar: Scalar| expected.iter().any(|form| allows_scalar(form, scalar));
    match &sent.form {
        _ if sent.has_text_form && takes(Scalar::Text) => true,
        // A well-known type of Protobuf, such as a wrapper, or an Avro decimal.
        Form::Record(_) | Form::Scalar(Scalar::Bytes) if sent.has_text_form => true,
        Form::List(_) => expected.iter().any(|form| matches!(form, Form::List(_))),
        Form::Record(_) | Form::Map(_) => expected.iter().any(|form| matches!(form, Form::Record(_) | Form::Map(_))),
        Form::Scalar(scalar) => takes(*scalar),
        Form::Symbols(symbols) => symbols.iter().all(|symbol| takes(scalar_of(&symbol.value))),
        Form::Any | Form::Union(_) => false,
    }
}

/// Symbols stand for their types here.
fn allows_scalar(expected: &Form, sent: Scalar) -> bool {
    let takes = |expected: Scalar| {
        expected == sent
            || matches!((expected, sent), (Scalar::Number, Scalar::Integer) | (Scalar::Text, Scalar::Bytes))
    };
    match expected {
        Form::Scalar(expected) => takes(*expected),
        Form::Symbols(symbols) => symbols.iter().any(|symbol| takes(scalar_of(&symbol.value))),
        _ => false,
    }
}

fn scalar_of(value: &Value) -> Scalar {
    match value {
        Value::Null => Scalar::Null,
        Value::Bool(_) => Scalar::Boolean,
        Value::Integer(_) => Scalar::Integer,
        Value::Decimal(_) => Scalar::Number,
        _ => Scalar::Text,
    }
}

fn kind(form: &Form) -> &'static str {
    match form {
        Form::Any | Form::Union(_) => "anything",
        Form::Scalar(Scalar::Null) => "null",
        Form::Scalar(Scalar::Boolean) => "a boolean",
        Form::Scalar(Scalar::Integer) => "an integer",
        Form::Scalar(Scalar::Number) => "a number",
        Form::Scalar(Scalar::Text | Scalar::Bytes) => "a string",
        Form::Symbols(_) => "a symbol",
        Form::List(_) => "a list",
        Form::Map(_) | Form::Record(_) => "an object",
    }
}
