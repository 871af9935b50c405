//! The life of field numbers over several versions: given up without being reserved, or taken up again.

use std::cell::OnceCell;

use foldhash::HashMap;

use crate::base::finding::{Finding, Found};
use crate::base::{Both, listed};
use crate::formats::protobuf::Cause;
use crate::formats::protobuf::codec::resolve::Resolution;
use crate::formats::protobuf::compat::{quirks, with_field_facts};
use crate::formats::protobuf::hazards::CONFIRMED_WITNESSES;
use crate::formats::protobuf::model::{FieldRef, MessageRef, Schema, Site, facts_of};
use crate::formats::protobuf::witness::Probe;
use crate::rules::protobuf::{NUMBER_NOT_RESERVED, NUMBER_REUSED};

const UNUSED_NUMBER: &str = "give the new field a number that was never used, and reserve this one";

/// `earlier` is newest first.
pub(crate) fn since(schema: &Schema, earlier: &[&Schema]) -> Vec<Found<Cause>> {
    let versions: Vec<_> = earlier
        .iter()
        .map(|schema| Version { schema, messages: OnceCell::new() })
        .collect();
    let Some((previous, older)) = versions.split_first() else { return Vec::new() };
    let mut lints = Vec::new();
    let current = Version { schema, messages: OnceCell::new() };
    for message in schema.main_messages() {
        let name = message.local_name();
        // Of two nested messages with one name, the last counts on both sides.
        let counts = current.message(&name).is_some_and(|last| last.id == message.id);
        let (Some(before), true) = (previous.message(&name), counts) else { continue };
        lints.extend(unreserved(message, before));
        for field in message.fields().filter(|field| before.by_tag(field.def.tag).is_none()) {
            let last_use = older.iter().find_map(|version| version.message(&name)?.by_tag(field.def.tag));
            lints.extend(match last_use {
                Some(writer) => reused(Both { reader: field, writer }, lints.len() < CONFIRMED_WITNESSES),
                None => was_reserved(field, before),
            });
        }
    }
    lints
}

struct Version<'a> {
    schema: &'a Schema,
    messages: OnceCell<HashMap<String, MessageRef<'a>>>,
}

impl<'a> Version<'a> {
    fn message(&self, name: &str) -> Option<MessageRef<'a>> {
        let index = || {
            self.schema
                .main_messages()
                .map(|message| (message.local_name(), message))
                .collect()
        };
        self.messages.get_or_init(index).get(name).copied()
    }
}

/// One finding for all the fields that a message loses.
fn unreserved(message: MessageRef<'_>, before: MessageRef<'_>) -> Option<Found<Cause>> {
    let is_free = |tag| message.by_tag(tag).is_none() && !message.def.reserved.numbers.contains(tag);
    let mut deleted: Vec<_> = before.fields().filter(|field| is_free(field.def.tag)).collect();
    if !deleted.is_empty() {
        // A field that is renumbered has a finding of its own. So has, where there is a registry, one that is required
        // or taken from a oneof that stays.
        let fields = message.by_name();
        let oneofs: HashMap<_, _> = message.fields().map(|field| (field.oneof_name(), field.def.oneof)).collect();
        let stays = |field: &FieldRef<'_>| oneofs.get(&field.oneof_name()).is_some_and(Option::is_some);
        let has_registry = message.schema.profile.has(quirks::DROPPED_FIELD_IS_HARM);
        let is_rejected = |field: &FieldRef<'_>| has_registry && (field.is_required() || stays(field));
        deleted.retain(|field| !fields.contains_key(field.name()) && !is_rejected(field));
    }
    let first = deleted.first()?;
    let names: Vec<_> = deleted.iter().map(|field| field.name()).collect();
    let path = message.path();
    let text = match names[..] {
        [name] => format!("`{path}.{name}` is deleted, and its number {} is not reserved", first.def.tag),
        _ => format!("{} of `{path}` are deleted, and their numbers are not reserved", listed(&names)),
    };
    let finding = Finding::new(NUMBER_NOT_RESERVED, path, text)
        .detail(names.join(", "))
        .fact("writer", facts_of(deleted.iter().copied()))
        .reader(message.at(), format!("does not reserve {}", first.def.tag))
        .writer(first.at(), "deleted since")
        .help("reserve the number and the name, so that no later field reads old values as its own");
    let fields = deleted.iter().map(|field| (field.name().to_owned(), field.def.tag)).collect();
    Some(Found { finding, cause: Cause::FieldsRemoved { from: message.id, fields } })
}

fn reused(fields @ Both { reader, writer }: Both<FieldRef<'_>>, confirm: bool) -> Option<Found<Cause>> {
    let site = Site::of(fields.map(|field| field.block))?;
    let resolution = &Resolution::new(fields.map(|field| field.block.schema));
    let probe = Probe { resolution, site: &site, counts_dropped: true };
    // A field that comes back under its own name is restored, unless it no longer reads its old values.
    let harm = if fields.agree(FieldRef::name) {
        probe.any_harm(fields)
    } else {
        probe.renumbered(writer)
    }?;
    let (path, tag) = (reader.path(), reader.def.tag);
    let old = format!("{} {}", writer.signature(), writer.name());
    let message = format!("reader field `{path}` takes number {tag}, which an earlier writer sends as `{old}`");
    let finding = with_field_facts(Finding::new(NUMBER_REUSED, path, message), fields.map(Some))
        .detail(tag.to_string())
        .reader(reader.at(), format!("takes {tag} again"))
        .writer(writer.at(), "its earlier meaning")
        .help(UNUSED_NUMBER)
        .witness(harm.witness(confirm));
    Some(Found { finding, cause: Cause::NumberReused(reader.id()) })
}

fn was_reserved(field: FieldRef<'_>, before: MessageRef<'_>) -> Option<Found<Cause>> {
    let tag = field.def.tag;
    // While the number is still reserved, protoc refuses it, which is reported as that.
    if !before.def.reserved.numbers.contains(tag) || field.block.def.reserved.numbers.contains(tag) {
        return None;
    }
    let finding =
        Finding::new(NUMBER_REUSED, field.path(), format!("`{}` takes number {tag}, which was reserved", field.path()))
            .detail(tag.to_string())
            .reader(field.at(), format!("takes {tag}"))
            .writer(before.at(), format!("reserves {tag}"))
            .help(UNUSED_NUMBER);
    Some(Found { finding, cause: Cause::NumberReused(field.id()) })
}
