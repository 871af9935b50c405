//! Hazards of enums, which the registry never compares. Each is reported once, however many fields use the enum.

use foldhash::HashMap;

use super::Search;
use super::fields::type_finding;
use crate::base::finding::{Finding, Side};
use crate::base::{Both, Value, listed};
use crate::formats::protobuf::Cause;
use crate::formats::protobuf::model::{EnumRef, FieldRef, Schema};
use crate::formats::protobuf::syntax::EnumValue;
use crate::formats::protobuf::witness::Probe;
use crate::rules::protobuf as rules;

type Named<'a> = (&'a str, &'a EnumValue);

/// The writer's values that the reader does not have as they are, each with the reader's counterpart.
#[derive(Default)]
struct Changes<'a> {
    renumbered: Vec<Both<Named<'a>>>,
    renamed: Vec<Both<Named<'a>>>,
    missing: Vec<Named<'a>>,
}

impl<'a> Changes<'a> {
    fn between(enums: Both<EnumRef<'a>>) -> Self {
        let by_name = enums.map(|declared| declared.values().collect::<HashMap<_, _>>());
        let mut changes = Self::default();
        for writer @ (name, value) in enums.writer.values() {
            // Of several names for one number, the writer sends the first.
            let is_alias = enums.writer.by_number(value.number).is_some_and(|first| first.0 != name);
            match (by_name.reader.get(name), enums.reader.by_number(value.number)) {
                (Some(namesake), _) if namesake.number != value.number => {
                    changes.renumbered.push(Both { reader: (name, namesake), writer });
                }
                (Some(_), _) => {}
                _ if is_alias => {}
                (None, None) => changes.missing.push(writer),
                // A value that came from another number is reported as renumbered.
                (None, Some(reader)) if by_name.writer.get(reader.0).is_some_and(|old| old.number != value.number) => {}
                (None, Some(reader)) => changes.renamed.push(Both { reader, writer }),
            }
        }
        changes
    }
}

impl<'a> Search<'a> {
    pub(super) fn enums(&mut self, enums: Both<EnumRef<'a>>, fields: Both<FieldRef<'a>>, probe: Probe<'a, '_>) {
        if !self
            .seen_enums
            .insert((enums.map(|declared| declared.id), fields.reader.is_required()))
            || enums.writer.values().map(numbered).eq(enums.reader.values().map(numbered))
        {
            return;
        }
        let mut changes = Changes::between(enums);
        let misread = changes
            .renamed
            .iter()
            .chain(&changes.renumbered)
            .map(|values| values.writer.1.number);
        if self.is_another_enum(enums)
            && let Some(number) = misread.clone().find(|&number| number != 0).or(misread.clone().next())
        {
            let (candidate, cause) = (self.versions.candidate, Cause::Retyped(fields.map(FieldRef::id)));
            self.report(probe.enum_value(fields, enums.writer.value_of(number)), cause, || {
                type_finding(rules::UNCHECKED_TYPE_CHANGE, "gives other meanings to", fields, candidate)
            });
            return;
        }
        // Adding a value is routine, and reserving a number shows that a removal is meant.
        let is_closed = enums.reader.is_closed();
        changes.missing.retain(|(_, value)| match self.versions.candidate {
            Side::Reader => is_closed || !enums.reader.def.reserved.numbers.contains(value.number),
            Side::Writer => is_closed && fields.reader.is_required(),
        });
        self.renumbered_values(enums, &changes.renumbered, fields, probe);
        self.missing_values(enums, &changes.missing, fields, probe);
        self.renamed_values(enums, &changes.renamed);
    }

    /// Whether a field changed from one enum to another, rather than its enum from one name to another.
    fn is_another_enum(&self, enums: Both<EnumRef<'_>>) -> bool {
        if enums.agree(EnumRef::name) && enums.agree(|declared| declared.parent().map(|parent| parent.name())) {
            return false;
        }
        let paths = |schema: &Schema| {
            (0..schema.units.len())
                .flat_map(|unit| schema.enums(unit))
                .map(EnumRef::path)
                .collect()
        };
        let known = self.enum_paths.get_or_init(|| self.versions.schemas.map(paths));
        known.reader.contains(&enums.writer.path()) || known.writer.contains(&enums.reader.path())
    }

    fn renumbered_values(
        &mut self,
        enums: Both<EnumRef<'a>>,
        values: &[Both<Named<'a>>],
        fields: Both<FieldRef<'a>>,
        probe: Probe<'a, '_>,
    ) {
        let harm = |values: &Both<Named<'a>>| {
            Some((*values, probe.enum_value(fields, enums.writer.value_of(values.writer.1.number))?))
        };
        let Some((shown, harm)) = values.iter().take(8).find_map(harm) else { return };
        let path = enums.side(self.versions.candidate).path();
        self.report(Some(harm), Cause::ValuesRenumbered(enums.map(|declared| declared.id)), || {
            let names: Vec<_> = values.iter().map(|values| values.writer.0).collect();
            let Both { reader, writer } = shown.map(|(_, value)| value);
            let message = format!("reader and writer give {} of enum `{path}` different numbers", listed(&names));
            Finding::new(rules::ENUM_VALUE_RENUMBERED, path, message)
                .detail(names.join(", "))
                .fact("reader", facts(enums.reader, values.iter().map(|values| values.reader)))
                .fact("writer", facts(enums.writer, values.iter().map(|values| values.writer)))
                .reader(enums.reader.unit.at(reader.name), format!("number {}", reader.number))
                .writer(enums.writer.unit.at(writer.name), format!("number {}", writer.number))
                .help("keep each value's number, since only the number is sent; give new values new numbers")
        });
    }

    fn missing_values(
        &mut self,
        enums: Both<EnumRef<'a>>,
        values: &[Named<'a>],
        fields: Both<FieldRef<'a>>,
        probe: Probe<'a, '_>,
    ) {
        let Some(&(name, first)) = values.first() else { return };
        let path = enums.side(self.versions.candidate).path();
        let (help, cause) = match self.versions.candidate {
            Side::Writer => ("update every consumer before the value is sent: they require the field", Cause::NoFix),
            Side::Reader if enums.reader.is_closed() => ("keep the value, marked `[deprecated = true]`", Cause::NoFix),
            Side::Reader => (
                "keep the value, marked `[deprecated = true]`; or reserve its number if it is no longer sent",
                Cause::ValuesRemoved {
                    from: enums.reader.id,
                    values: values.iter().map(|&(name, value)| (name.to_owned(), value.number)).collect(),
                },
            ),
        };
        self.report(probe.enum_value(fields, enums.writer.value_of(first.number)), cause, || {
            let names: Vec<_> = values.iter().map(|value| value.0).collect();
            let noun = if names.len() == 1 { "value" } else { "values" };
            let message = format!("reader missing writer enum {noun} {} of `{path}`", listed(&names));
            Finding::new(rules::READER_MISSING_ENUM_VALUE, path, message)
                .detail(names.join(", "))
                .fact("writer", facts(enums.writer, values.iter().copied()))
                .reader(enums.reader.at(), format!("has no number {}", first.number))
                .writer(enums.writer.unit.at(first.name), format!("can send `{name}`"))
                .help(help)
        });
    }

    fn renamed_values(&mut self, enums: Both<EnumRef<'a>>, values: &[Both<Named<'a>>]) {
        let Some(&Both { reader, writer }) = values.first() else { return };
        let path = enums.side(self.versions.candidate).path();
        let names: Vec<_> = values.iter().map(|values| values.writer.0).collect();
        let message = format!("reader has another JSON name for writer's {} of enum `{path}`", listed(&names));
        self.note(
            Finding::new(rules::ENUM_VALUE_RENAMED, path, message)
                .detail(names.join(", "))
                .fact("reader", facts(enums.reader, values.iter().map(|values| values.reader)))
                .reader(enums.reader.unit.at(reader.1.name), format!("{} is `{}`", reader.1.number, reader.0))
                .writer(enums.writer.unit.at(writer.1.name), format!("{} is `{}`", writer.1.number, writer.0))
                .help("binary messages are not affected, as long as the number keeps its meaning"),
        );
    }
}

/// The values' full names and numbers, in the order of their names.
fn facts<'a>(declared: EnumRef<'_>, values: impl Iterator<Item = Named<'a>>) -> Value {
    let mut values: Vec<_> = values.map(numbered).collect();
    values.sort_unstable();
    let values = values.into_iter().map(|(name, number)| (name.into(), i64::from(number).into()));
    Value::List(vec![declared.full_name().into(), Value::Record(values.collect())])
}

fn numbered((name, value): Named<'_>) -> (&str, i32) {
    (name, value.number)
}
