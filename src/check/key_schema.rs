//! The hazard of changing a key's schema at all. It depends on the subject, so no format can see it.

use crate::base::finding::Finding;
use crate::base::{Profile, SchemaPath, digest};
use crate::baseline::Requirements;
use crate::formats::Schema;
use crate::project::Subject;
use crate::project::config::Role;
use crate::rules;

/// The serializer puts the schema's id in the key's bytes, and Kafka partitions and compacts by those bytes.
pub(super) fn hazard(subject: &Subject, requirements: Requirements, new: &Schema, old: &Schema) -> Option<Finding> {
    let is_key = match &subject.settings.keys.role {
        Some(role) => role.value == Role::Key,
        None => subject.name.ends_with("-key"),
    };
    let has_schema_ids = requirements.profile != Profile::Wire || requirements.has_registry;
    if !is_key || !has_schema_ids {
        return None;
    }
    let version = new.canonical();
    if version == old.canonical() {
        return None;
    }
    let message = format!("a new version of the key schema `{}` moves records to other partitions", subject.name);
    let finding = Finding::new(rules::schema::KEY_CHANGED, SchemaPath::default(), message)
        .fact("version", digest(&[&version]))
        .at(new.main().at(new.main().line(1)), "")
        .help(
            "the schema's id is part of each key's bytes, so ordering and compaction no longer match old keys with new \
             ones; leave the key as it is, or use a new topic",
        );
    Some(finding)
}
