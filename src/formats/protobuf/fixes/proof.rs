//! Holds each fix to more than the registry does: the file must still compile, and old messages must still read.

use std::sync::Arc;

use foldhash::{HashMap, HashSet};

use crate::base::finding::{Edit, Fix, Safety};
use crate::base::{Both, RelPath, SchemaPath, Source};
use crate::formats::protobuf::codec::resolve::Resolution;
use crate::formats::protobuf::hazards::lints;
use crate::formats::protobuf::model::{FieldRef, MessageRef, Schema, Site};
use crate::formats::protobuf::resolve::{self, LoadedFiles};
use crate::formats::protobuf::syntax::Form;
use crate::formats::protobuf::witness::Probe;
use crate::formats::traits::{Lookup, Request};
use crate::rules::protobuf::REFUSED_BY_PROTOC;

/// Whether the fix gives protoc no new reason to refuse a file.
pub(super) fn still_compiles(fix: &Fix, candidate: &Schema) -> bool {
    let Some(files) = Edit::apply(&fix.edits) else { return false };
    let edited: Vec<Arc<Source>> = files.into_iter().map(|(_, after)| after).collect();
    edited.iter().all(|file| match protoc_refusals(candidate, &file.path, &edited) {
        Some(after) if after.is_empty() => true,
        Some(after) => protoc_refusals(candidate, &file.path, &[]).is_some_and(|before| after.is_subset(&before)),
        None => false,
    })
}

/// Of one of the candidate's files, by their paths and details. `None` if it does not load.
fn protoc_refusals(
    candidate: &Schema,
    path: &RelPath,
    edited: &[Arc<Source>],
) -> Option<HashSet<(SchemaPath, String)>> {
    let lookup = &LoadedFiles::new(candidate, edited);
    let main = &lookup.read(path)?.ok()?;
    let schema =
        resolve::load(&Request { main, member: None, lookup, stored: false, profile: candidate.profile }).ok()?;
    let findings = lints(&schema).into_iter().map(|lint| lint.finding);
    let refusals = findings.filter(|finding| finding.rule == REFUSED_BY_PROTOC);
    Some(refusals.map(|finding| (finding.schema_path, finding.detail)).collect())
}

/// Sends values of each field that the author kept from `old` to the messages that the fix changed.
pub(crate) fn safety(old: &Schema, candidate: &Schema, fixed: &Schema) -> Safety {
    let before = Reader { resolution: Resolution::new(Both { reader: candidate, writer: old }) };
    let after = Reader { resolution: Resolution::new(Both { reader: fixed, writer: old }) };
    for (message, fixed_message) in changed_messages(candidate, fixed) {
        let Some(writer) = old.namesake_of(message) else { continue };
        let (fields, fixed_fields, old_fields) = (message.by_name(), fixed_message.by_name(), writer.by_name());
        for field in writer.fields() {
            let is_renamed = |successor: &FieldRef<'_>| {
                !old_fields.contains_key(successor.name()) && successor.signature() == field.signature()
            };
            let namesake = fields.get(field.name()).copied();
            let Some(kept) = namesake.or_else(|| message.by_tag(field.def.tag).filter(is_renamed)) else { continue };
            if after.gets(fixed_message, field, kept.name()) {
                continue;
            }
            // A field that was lost already, and that the fix leaves where it is, has a finding of its own.
            let stays = fixed_fields.get(kept.name()).is_some_and(|fixed| fixed.def.tag == kept.def.tag);
            if !stays || before.gets(message, field, kept.name()) {
                return Safety::LosesData;
            }
        }
    }
    Safety::Safe
}

/// Each message before and after the fix, where its text differs.
fn changed_messages<'a>(candidate: &'a Schema, fixed: &'a Schema) -> Vec<(MessageRef<'a>, MessageRef<'a>)> {
    let messages = |schema: &'a Schema, unit| schema.blocks(unit).filter(|block| block.def.form == Form::Message);
    let text = |message: MessageRef<'a>| message.unit.slice(message.def.span);
    let fixed_units: HashMap<_, _> = fixed.tree_units().map(|unit| (&fixed.units[unit].source.path, unit)).collect();
    let mut changed = Vec::new();
    for unit in candidate.tree_units() {
        let source = &candidate.units[unit].source;
        let Some(&fixed_unit) = fixed_units.get(&source.path) else { continue };
        if source.text == fixed.units[fixed_unit].source.text {
            continue;
        }
        let by_name: HashMap<_, _> = messages(fixed, fixed_unit)
            .map(|message| (message.local_name(), message))
            .collect();
        for message in messages(candidate, unit) {
            match by_name.get(&message.local_name()) {
                Some(&fixed_message) if text(fixed_message) != text(message) => changed.push((message, fixed_message)),
                _ => {}
            }
        }
    }
    changed
}

struct Reader<'a> {
    resolution: Resolution<'a>,
}

impl<'a> Reader<'a> {
    /// Whether `message` gets the sampled values of the writer's `field` under `name`.
    fn gets(&self, message: MessageRef<'a>, field: FieldRef<'a>, name: &str) -> bool {
        let Some(partner) = message.by_tag(field.def.tag).filter(|partner| partner.name() == name) else {
            return false;
        };
        let fields = Both { reader: partner, writer: field };
        // The same declaration of a scalar needs no trial.
        if field.is_scalar() && fields.agree(|field| field.unit().slice(field.def.span)) {
            return true;
        }
        let site = &Site { root: Both { reader: message.id, writer: field.block.id }, route: Vec::new() };
        Probe { resolution: &self.resolution, site, counts_dropped: false }
            .any_harm(fields)
            .is_none()
    }
}
