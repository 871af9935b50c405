//! Hazards among the fields of one message: numbers that move, and oneofs that join.

use foldhash::{HashMap, HashSet};

use super::Search;
use crate::base::finding::Finding;
use crate::base::{Both, listed};
use crate::formats::protobuf::Cause;
use crate::formats::protobuf::model::{FieldRef, MessageRef, facts_of};
use crate::formats::protobuf::witness::Probe;
use crate::rules::protobuf as rules;

impl<'a> Search<'a> {
    /// Reports a message's renumbered fields as one edit, and returns the numbers that they have on either side.
    /// `pairs` holds each of the writer's fields, after the reader's field with its number.
    pub(super) fn renumbered(
        &mut self,
        messages: Both<MessageRef<'a>>,
        pairs: &[(Option<FieldRef<'a>>, FieldRef<'a>)],
        probe: Probe<'a, '_>,
    ) -> HashSet<i32> {
        let lost_name = pairs
            .iter()
            .filter(|(reader, writer)| reader.is_none_or(|reader| reader.name() != writer.name()));
        let mut by_name = None;
        let namesake = |&(_, writer): &(_, FieldRef<'a>)| {
            let reader = *by_name.get_or_insert_with(|| messages.reader.by_name()).get(writer.name())?;
            (reader.def.tag != writer.def.tag).then_some(Both { reader, writer })
        };
        let mut moved: Vec<_> = lost_name.filter_map(namesake).collect();
        let numbers = moved
            .iter()
            .flat_map(|fields| [fields.reader.def.tag, fields.writer.def.tag])
            .collect();
        moved.retain(|&fields| !self.is_replacement(fields) && !self.is_rejected(fields));
        let Some(&first) = moved.first() else { return numbers };

        let harm = moved.iter().take(8).find_map(|fields| probe.renumbered(fields.writer));
        let path = messages.side(self.versions.candidate).path();
        self.report(harm, Cause::FieldsRenumbered(messages.map(|message| message.id)), || {
            let names: Vec<_> = moved.iter().map(|fields| fields.writer.name()).collect();
            let Both { reader, writer } = first.map(|field| field.def.tag);
            let message = match names[..] {
                [name] => {
                    format!("reader expects `{path}.{name}` as number {reader}, which the writer sends as {writer}")
                }
                _ => format!("reader and writer give {} of `{path}` different numbers", listed(&names)),
            };
            Finding::new(rules::FIELD_RENUMBERED, path, message)
                .detail(names.join(", "))
                .fact("reader", facts_of(moved.iter().map(|fields| fields.reader)))
                .fact("writer", facts_of(moved.iter().map(|fields| fields.writer)))
                .reader(first.reader.at(), format!("number {reader}"))
                .writer(first.writer.at(), format!("number {writer}"))
                .help("keep the old numbers: on the wire a field is known by its number alone")
        });
        numbers
    }

    /// The recommended way to change a field: a new number, with the old one reserved.
    fn is_replacement(&self, fields: Both<FieldRef<'_>>) -> bool {
        let (new, old) = self.versions.new_and_old(fields);
        new.block.def.reserved.numbers.contains(old.def.tag)
            && !fields.agree(|field| (field.signature(), field.oneof_name()))
    }

    pub(super) fn merged_oneofs(&mut self, messages: Both<MessageRef<'a>>, probe: Probe<'a, '_>) {
        if messages.reader.def.oneofs.is_empty() {
            return;
        }
        let members = messages.reader.fields().filter(|field| field.def.oneof.is_some());
        let members =
            members.filter_map(|reader| Some(Both { reader, writer: messages.writer.by_tag(reader.def.tag)? }));
        let mut firsts = HashMap::default();
        let mut reported = HashSet::default();
        for second in members {
            let first: Both<FieldRef<'_>> = *firsts.entry(second.reader.def.oneof).or_insert(second);
            let were_apart = first.writer.id() != second.writer.id() && !first.writer.excludes(second.writer);
            let Some(oneof) = second.reader.oneof() else { continue };
            if !were_apart
                || self.is_rejected(first)
                || self.is_rejected(second)
                || !reported.insert(second.reader.def.oneof)
            {
                continue;
            }
            self.report(probe.both_set([first.writer, second.writer]), Cause::NoFix, || {
                let unit = messages.reader.unit;
                let path = messages.reader.declaration_path(unit.slice(oneof.name));
                let names = [first.writer.name(), second.writer.name()];
                let message =
                    format!("reader oneof `{path}` joins {}, which the writer can set together", listed(&names));
                Finding::new(rules::ONEOFS_MERGED, path, message)
                    .detail(names.join(", "))
                    .fact("members", facts_of([first.reader, second.reader]))
                    .reader(unit.at(oneof.name), "keeps only one member")
                    .writer(second.writer.at(), format!("does not exclude `{}`", names[0]))
                    .help("keep the oneofs as they were, or give the members that move new numbers")
            });
        }
    }
}
