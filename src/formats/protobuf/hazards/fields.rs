//! Hazards of one field that both sides have under the same number.

use super::Search;
use crate::base::finding::{Finding, Side};
use crate::base::{Both, Location};
use crate::formats::protobuf::Cause;
use crate::formats::protobuf::codec::resolve::defaults_differ;
use crate::formats::protobuf::compat::{NEW_NUMBER, with_field_facts};
use crate::formats::protobuf::model::{FieldRef, FieldType, MessageRef, Site};
use crate::formats::protobuf::syntax::Scalar;
use crate::formats::protobuf::witness::{Probe, brief};
use crate::rules::{Rule, protobuf as rules};

impl<'a> Search<'a> {
    /// Reports the first thing that is wrong with the field.
    pub(super) fn field(&mut self, fields: Both<FieldRef<'a>>, probe: Probe<'a, '_>) {
        let same_type = match (fields.reader.field_type(), fields.writer.field_type()) {
            (FieldType::Scalar(reader), FieldType::Scalar(writer)) => reader == writer,
            (FieldType::Enum(reader), FieldType::Enum(writer)) => {
                self.enums(Both { reader, writer }, fields, probe);
                true
            }
            (FieldType::Message(reader), FieldType::Message(writer)) if fields.agree(FieldRef::is_delimited) => {
                let messages = Both { reader, writer };
                let alike = messages.all(MessageRef::is_map_entry) || reader.names().eq(writer.names());
                if !alike && self.is_rejected(fields) {
                    return;
                }
                self.visit(messages, || Site::behind(Some(probe.site), fields, messages));
                true
            }
            _ => false,
        };
        let is_untouched = same_type
            && fields.agree(|field| (field.name(), field.label(), field.is_repeated()))
            && fields.all(|field| field.def.options.is_empty() && !matches!(field.field_type(), FieldType::Enum(_)));
        let is_reported = is_untouched
            || (!same_type && (self.is_rejected(fields) || self.retyped(fields, probe)))
            || self.relabelled(fields, probe)
            || self.default_changed(fields, probe);
        if !is_reported {
            self.json_form(fields);
        }
    }

    fn retyped(&mut self, fields: Both<FieldRef<'a>>, probe: Probe<'a, '_>) -> bool {
        let class = |field: FieldRef<'_>| match field.field_type() {
            FieldType::Scalar(scalar) => Some(scalar.class()),
            FieldType::Enum(_) => Some(Scalar::Int64),
            FieldType::Message(_) | FieldType::Unresolved(_) => None,
        };
        let (rule, verb) = match (class(fields.reader), fields.agree(class)) {
            (Some(Scalar::Bytes), true) => (rules::BYTES_READ_AS_STRING, "cannot read every value of"),
            (Some(_), true) => (rules::INTEGER_MISREAD, "cannot hold every value of"),
            _ => (rules::UNCHECKED_TYPE_CHANGE, "cannot read"),
        };
        // A list that the reader takes for one value is lost whatever its type.
        if rule != rules::UNCHECKED_TYPE_CHANGE && fields.writer.is_repeated() && !fields.reader.is_repeated() {
            return false;
        }
        let candidate = self.versions.candidate;
        self.report(probe.any_value(fields.writer), needs_new_number(fields), || {
            type_finding(rule, verb, fields, candidate)
        })
    }

    fn relabelled(&mut self, fields @ Both { reader, writer }: Both<FieldRef<'a>>, probe: Probe<'a, '_>) -> bool {
        let loses_list = writer.is_repeated() && !reader.is_repeated();
        let may_be_missing = reader.is_required() && !writer.is_required();
        if !loses_list && !may_be_missing {
            return false;
        }
        if self.is_rejected(fields) {
            return true;
        }
        if !loses_list {
            return self.required(reader, writer.at(), probe);
        }
        let path = fields.side(self.versions.candidate).path();
        self.report(probe.two_values(writer), needs_new_number(fields), || {
            let message = format!("reader takes one value where the writer sends a list at `{path}`");
            with_field_facts(Finding::new(rules::REPEATED_READ_AS_SINGLE, path, message), fields.map(Some))
                .reader(reader.at(), "one value")
                .writer(writer.at(), "a list")
                .help(NEW_NUMBER)
        })
    }

    /// `optional_at` is the writer's field, or its message if it has none.
    pub(super) fn required(&mut self, field: FieldRef<'a>, optional_at: Location, probe: Probe<'a, '_>) -> bool {
        let help = match self.versions.candidate {
            Side::Reader => "make the field `optional`, and check for it in the consumer",
            Side::Writer => "keep the field `required` and go on writing it, for as long as old consumers run",
        };
        self.report(probe.left_out(field), Cause::Required(field.id()), || {
            let message = format!("reader requires `{}`, which the writer may leave out", field.path());
            Finding::new(rules::READER_REQUIRES_OPTIONAL_FIELD, field.path(), message)
                .fact("reader", field.facts())
                .reader(field.at(), "required here")
                .writer(optional_at, "not required here")
                .help(help)
        })
    }

    fn default_changed(&mut self, fields: Both<FieldRef<'a>>, probe: Probe<'a, '_>) -> bool {
        let first_value = |field: FieldRef<'_>| match field.field_type() {
            FieldType::Enum(declared) => declared.def.values.first().map_or(0, |value| value.number),
            _ => 0,
        };
        let has_default = |field: FieldRef<'_>| field.setting("default").is_some() || first_value(field) != 0;
        if fields.all(|field| !has_default(field)) {
            return false;
        }
        let (Some(reader), Some(writer)) = (fields.reader.wire(), fields.writer.wire()) else { return false };
        let (schemas, wires) = (self.versions.schemas, Both { reader, writer });
        if !defaults_differ(schemas, wires) || self.is_rejected(fields) {
            return false;
        }
        let defaults = wires.map(|field| field.default.clone().unwrap_or_default());
        let shown = schemas
            .zip(wires)
            .zip(defaults.as_ref())
            .map(|((schema, field), value)| brief(schema, field, value));
        let path = fields.side(self.versions.candidate).path();
        self.report(probe.unset(fields, &shown), Cause::NoFix, || {
            let Both { reader, writer } = &shown;
            let message = format!("reader default {reader} differs from writer default {writer} at `{path}`");
            Finding::new(rules::DEFAULT_CHANGED, path, message)
                .detail(format!("{writer} -> {reader}"))
                .fact("field", fields.reader.facts())
                .fact("reader", defaults.reader)
                .fact("writer", defaults.writer)
                .reader(fields.reader.at(), format!("defaults to {reader}"))
                .writer(fields.writer.at(), format!("defaults to {writer}"))
                .help("keep the old default, since defaults are never sent; or give the field a new number")
        })
    }

    fn json_form(&mut self, fields: Both<FieldRef<'a>>) {
        let candidate = self.versions.candidate;
        if !fields.agree(|field| (field.name(), field.setting("json_name"))) {
            let keys = fields.map(FieldRef::json_name);
            // A JSON parser takes a field's own name as well as its JSON name.
            if keys.writer != keys.reader && keys.writer != fields.reader.name() && !self.is_rejected(fields) {
                let path = fields.side(candidate).path();
                let Both { reader, writer } = &keys;
                let message = format!("reader JSON key `{reader}` differs from writer JSON key `{writer}` at `{path}`");
                let old = if candidate == Side::Reader { writer } else { reader };
                let finding = Finding::new(rules::FIELD_RENAMED, path, message)
                    .detail(format!("{writer} -> {reader}"))
                    .reader(fields.reader.at(), format!("`{reader}` in JSON"))
                    .writer(fields.writer.at(), format!("`{writer}` in JSON"))
                    .help(format!("binary messages are not affected; for JSON, add `[json_name = \"{old}\"]`"));
                return self.note(finding);
            }
        }
        if !fields.agree(json_type) && !self.is_rejected(fields) {
            let finding = type_finding(rules::JSON_TYPE_CHANGED, "differs in JSON from", fields, candidate);
            self.note(finding.help("binary messages are not affected; for JSON, add a new field instead"));
        }
    }
}

fn needs_new_number(fields: Both<FieldRef<'_>>) -> Cause {
    Cause::Retyped(fields.map(FieldRef::id))
}

pub(super) fn type_finding(rule: Rule, verb: &str, fields: Both<FieldRef<'_>>, candidate: Side) -> Finding {
    let (path, Both { reader, writer }) = (fields.side(candidate).path(), fields.map(FieldRef::type_name));
    let message = format!("reader type `{reader}` {verb} writer type `{writer}` at `{path}`");
    with_field_facts(Finding::new(rule, path, message), fields.map(Some))
        .detail(format!("{writer} -> {reader}"))
        .reader(fields.reader.type_at(), format!("reads `{reader}`"))
        .writer(fields.writer.type_at(), format!("writes `{writer}`"))
        .help(NEW_NUMBER)
}

/// Types with one answer can parse each other's JSON.
fn json_type(field: FieldRef<'_>) -> &'static str {
    match field.field_type() {
        FieldType::Scalar(scalar @ (Scalar::Bool | Scalar::String | Scalar::Bytes)) => scalar.name(),
        FieldType::Scalar(_) => "number",
        FieldType::Enum(_) => "name",
        FieldType::Message(_) | FieldType::Unresolved(_) => "object",
    }
}
