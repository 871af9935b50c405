//! Hazards of one field that both sides have under the same number.

use super::Search;
use crate::base::Location;
use crate::base::finding::{Finding, Side};
use crate::formats::protobuf::Cause;
use crate::formats::protobuf::codec::value::Value;
use crate::formats::protobuf::compat::NEW_NUMBER;
use crate::formats::protobuf::model::{Both, FieldRef, MessageRef, Shape, Site};
use crate::formats::protobuf::syntax::Scalar;
use crate::formats::protobuf::witness::Probe;
use crate::rules::{Rule, protobuf as rules};

impl<'a> Search<'a> {
    /// Reports the first thing that is wrong with the field.
    pub(super) fn field(&mut self, fields: Both<FieldRef<'a>>, probe: Probe<'a, '_>) {
        let same_type = match (fields.reader.shape(), fields.writer.shape()) {
            (Shape::Scalar(reader), Shape::Scalar(writer)) => reader == writer,
            (Shape::Enum(reader), Shape::Enum(writer)) => {
                self.enums(Both { reader, writer }, fields, probe);
                true
            }
            (Shape::Message(reader), Shape::Message(writer)) if fields.agree(FieldRef::is_delimited) => {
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
            && fields.all(|field| field.def.options.is_empty() && !matches!(field.shape(), Shape::Enum(_)));
        let is_reported = is_untouched
            || (!same_type && (self.is_rejected(fields) || self.retyped(fields, probe)))
            || self.relabelled(fields, probe)
            || self.default_changed(fields, probe);
        if !is_reported {
            self.json_form(fields);
        }
    }

    fn retyped(&mut self, fields: Both<FieldRef<'a>>, probe: Probe<'a, '_>) -> bool {
        let class = |field: FieldRef<'_>| match field.shape() {
            Shape::Scalar(scalar) => Some(scalar.class()),
            Shape::Enum(_) => Some(Scalar::Int64),
            Shape::Message(_) | Shape::Unresolved(_) => None,
        };
        let (rule, verb) = match class(fields.reader).filter(|_| fields.agree(class)) {
            Some(Scalar::Bytes) => (rules::BYTES_READ_AS_STRING, "cannot read every value of"),
            Some(_) => (rules::INTEGER_MISREAD, "cannot hold every value of"),
            None => (rules::UNCHECKED_TYPE_CHANGE, "cannot read"),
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
            Finding::new(rules::REPEATED_READ_AS_SINGLE, path, message)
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
                .reader(field.at(), "required here")
                .writer(optional_at, "not required here")
                .help(help)
        })
    }

    fn default_changed(&mut self, fields: Both<FieldRef<'a>>, probe: Probe<'a, '_>) -> bool {
        let first_value = |field: FieldRef<'_>| match field.shape() {
            Shape::Enum(declared) => declared.def.values.first().map_or(0, |value| value.number),
            _ => 0,
        };
        let has_default = |field: FieldRef<'_>| field.setting("default").is_some() || first_value(field) != 0;
        if fields.all(|field| !has_default(field)) || !fields.all(|field| !field.is_required()) {
            return false;
        }
        let (Some(reader), Some(writer)) = (Value::default_of(fields.reader), Value::default_of(fields.writer)) else {
            return false;
        };
        let shown = Both { reader: reader.show(fields.reader), writer: writer.show(fields.writer) };
        if reader.same_scalar(&writer) || shown.reader == shown.writer || self.is_rejected(fields) {
            return false;
        }
        let path = fields.side(self.versions.candidate).path();
        self.report(probe.unset(fields, &shown), Cause::Unmendable, || {
            let Both { reader, writer } = &shown;
            let message = format!("reader default {reader} differs from writer default {writer} at `{path}`");
            Finding::new(rules::DEFAULT_CHANGED, path, message)
                .detail(format!("{writer} -> {reader}"))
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
                let finding = Finding::new(rules::FIELD_RENAMED, &path, message)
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
    Finding::new(rule, path, message)
        .detail(format!("{writer} -> {reader}"))
        .reader(fields.reader.type_at(), format!("reads `{reader}`"))
        .writer(fields.writer.type_at(), format!("writes `{writer}`"))
        .help(NEW_NUMBER)
}

/// Types with one answer can parse each other's JSON.
fn json_type(field: FieldRef<'_>) -> &'static str {
    match field.shape() {
        Shape::Scalar(scalar @ (Scalar::Bool | Scalar::String | Scalar::Bytes)) => scalar.name(),
        Shape::Scalar(_) => "number",
        Shape::Enum(_) => "name",
        Shape::Message(_) | Shape::Unresolved(_) => "object",
    }
}
