//! For each of the registry's objections, a message that shows it, or the reason why none can.

pub(super) mod outside;
mod sample;
mod search;
mod strictness;

pub(super) use self::search::{Harm, Probe, brief};
use super::codec::resolve::Resolution;
use super::compat::{Conflict, Rejection, quirks};
use super::model::Versions;
use crate::base::Both;
use crate::base::finding::Evidence;

/// How many members of a oneof are tried together.
const TRIED_MEMBERS: usize = 4;

pub(super) fn evidence(versions: Versions<'_>, rejection: &Rejection) -> Evidence {
    let resolution = &Resolution::new(versions.schemas);
    // A field that changes to another type is still wanted, so what it held must not be dropped.
    let is_deliberate =
        matches!(rejection.conflict, Conflict::OneofMemberMissing { .. } | Conflict::MessageRenamed { .. });
    let counts_dropped = versions.profile.has(quirks::DROPPED_FIELD_IS_HARM) || !is_deliberate;
    if let Some(site) = &rejection.site
        && let Some(harm) = harm(Probe { resolution, site, counts_dropped }, &rejection.conflict)
    {
        return Evidence::Witness(Box::new(harm.witness(true)));
    }
    match strictness::reason(resolution, &rejection.conflict, counts_dropped) {
        Some(reason) => Evidence::Strictness(reason.to_owned()),
        None => Evidence::NotFound,
    }
}

fn harm<'a>(probe: Probe<'a, '_>, conflict: &Conflict) -> Option<Harm<'a>> {
    let schemas = probe.resolution.schemas;
    match *conflict {
        Conflict::Package | Conflict::MessageMissing { .. } => None,
        Conflict::Type(fields)
        | Conflict::NamedType(fields)
        | Conflict::Label(fields)
        | Conflict::MessageRenamed { fields, .. } => probe.any_harm(schemas.fields(fields)),
        Conflict::RequiredOnlyInReader { reader, .. } | Conflict::RequiredRenumbered(Both { reader, .. }) => {
            probe.left_out(schemas.reader.field(reader))
        }
        // Skipping it does no harm, unless the reader still has it under another number.
        Conflict::RequiredOnlyInWriter { writer, .. } => {
            Probe { counts_dropped: false, ..probe }.any_value(schemas.writer.field(writer))
        }
        Conflict::OneofMemberMissing { writer, reader, .. } => {
            let writer = schemas.writer.field(writer);
            match schemas.reader.message(reader).by_tag(writer.def.tag) {
                Some(reader) => probe.any_harm(Both { reader, writer }),
                None => probe.any_value(writer),
            }
        }
        Conflict::MovedIntoOneof { ref moved, beside } => {
            let members = moved.iter().chain(&beside).take(TRIED_MEMBERS);
            let members: Vec<_> = members.map(|ids| schemas.writer.field(ids.writer)).collect();
            members.array_windows().find_map(|&pair| probe.both_set(pair))
        }
    }
}
