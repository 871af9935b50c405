//! The values that a writer declares and a consumer does not handle.

use super::breaks::{Break, Harm};
use super::pairing::Sent;
use super::reader::Reader;
use super::witness::Example;
use crate::base::finding::Effect;
use crate::base::{Both, Name, Value, shorten, width};
use crate::formats::structure::{Form, PartId, Scalar, Structure, Symbol};

/// A field of the consumer's, as both sides have it.
pub(super) struct Traced {
    /// All that the field holds, through lists, maps and unions.
    pub(super) parts: Both<Vec<PartId>>,
    /// By the writer's names.
    pub(super) way: Vec<Name>,
}

impl Traced {
    pub(super) fn of(path: &[Name], reader: &Reader, writer: &Structure) -> Self {
        let structures = Both { reader: &reader.structure, writer };
        let (mut parts, mut way) = (reader.first_step(writer).parts, Vec::new());
        for name in path {
            let records = structures.zip(parts).map(|(structure, parts)| structure.records(&parts));
            let sent = Sent::of(structures.writer, &records.writer);
            let read = Sent::of(structures.reader, &records.reader).named(name);
            let sources = match read.first() {
                Some(&(record, field)) => sent.sources_of(field, reader.alignment.name_of(record, field)),
                None => sent.named(name),
            };
            way.extend(sources.first().map(|(_, source)| source.name.clone()));
            parts = Both {
                reader: read.iter().map(|(_, field)| field.part).collect(),
                writer: sources.iter().map(|(_, source)| source.part).collect(),
            };
        }
        Self { parts: structures.zip(parts).map(|(structure, parts)| structure.contents(&parts)), way }
    }

    /// A part of the writer's that allows any value of its type, so that only messages can show which are sent.
    pub(super) fn open_part(&self, writer: &Structure) -> Option<PartId> {
        let is_open = |&id: &PartId| match writer.part(id).form {
            Form::Scalar(scalar) => scalar != Scalar::Null,
            Form::Any => true,
            _ => false,
        };
        self.parts.writer.iter().copied().find(is_open)
    }
}

pub(super) fn unhandled(reader: &Reader, writer: &Structure) -> Vec<Break> {
    let mut breaks = Vec::new();
    for (path, allowed) in &reader.values {
        let traced = Traced::of(path, reader, writer);
        let known: Vec<&Symbol> = traced
            .parts
            .reader
            .iter()
            .flat_map(|&id| symbols(&reader.structure, id))
            .collect();
        let example = |part, value: Value| {
            let outcome = format!("does not handle {}", shorten(&value.to_string(), width::VALUE));
            Some(Example { way: traced.way.clone(), part, value: Some(value), effect: Effect::Misread, outcome })
        };
        for &id in &traced.parts.writer {
            for symbol in symbols(writer, id) {
                // Protobuf sends the number, so the consumer sees its own name for it.
                let namesake = symbol
                    .number
                    .and_then(|_| known.iter().find(|known| known.number == symbol.number));
                let number = symbol.number.map(|number| Value::Integer(number.into()));
                let mut spellings =
                    [Some(&symbol.value), namesake.map(|known| &known.value), number.as_ref()].into_iter();
                if spellings.any(|value| value.is_some_and(|value| allowed.includes(value))) {
                    continue;
                }
                let text = symbol.value.key_text();
                let label = format!("can send `{}`", shorten(&text, width::VALUE));
                breaks.push(Break {
                    detail: text,
                    is_tolerable: symbol.number == Some(0) || symbol.value == Value::Null,
                    example: example(id, symbol.value.clone()),
                    ..Break::new(Harm::UnhandledValue, path, "").in_writer(&symbol.at, label)
                });
            }
        }
        if let Some(id) = traced.open_part(writer) {
            let others = ["other".into(), Value::Integer(-1)]
                .into_iter()
                .filter(|value| !allowed.includes(value));
            let is_text = matches!(writer.part(id).form, Form::Scalar(Scalar::Text) | Form::Any);
            let other = others.into_iter().find(|value| matches!(value, Value::String(_)) == is_text);
            breaks.push(Break {
                is_tolerable: true,
                example: other.and_then(|value| example(id, value)),
                ..Break::new(Harm::UnboundedValues, path, "the writer can now send values that it does not handle")
                    .in_writer(&writer.part(id).at, "lists no values")
            });
        }
    }
    breaks
}

fn symbols(structure: &Structure, id: PartId) -> &[Symbol] {
    if let Form::Symbols(symbols) = &structure.part(id).form {
        symbols
    } else {
        &[]
    }
}
