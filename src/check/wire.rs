//! The `wire` profile: an error is what makes a reader fail or misread, whatever a registry would say.
//!
//! It has no comparison of its own. It takes the registry's rejections and the hazards, and weighs each by its evidence.

use super::policy::Entry;
use crate::base::finding::{Evidence, Finding, Found};
use crate::base::mode::JsonPolicy;
use crate::base::{Profile, Quirk, limits};
use crate::baseline::Requirements;
use crate::formats::{Cause, Pair, Schema};
use crate::rules::{self, Class, Level, Rule};

/// Hazards whose only loss is a field that the new reader no longer wants.
const DROPPED_FIELD: [Rule; 1] = [rules::avro::READER_MISSING_WRITER_FIELD];

/// Rejections whose witness `wire` may not count: it has an undeclared property, or only loses a dropped field.
const WEIGHED_OTHERWISE: [Rule; 4] = [
    rules::json::PROPERTY_ADDED_TO_OPEN_OBJECT,
    rules::json::ADDITIONAL_PROPERTIES_RESTRICTED,
    rules::protobuf::READER_MISSING_ONEOF_FIELD,
    rules::protobuf::MESSAGE_RENAMED,
];

/// Registries before 8.0.3 are always strict.
const JSON_POLICIES: Quirk = Quirk::of(&[Profile::Confluent83]);

/// The profile and JSON policy that the formats load and compare by. Beside a registry they are the registry's, so
/// that `wire` keeps each of its errors.
pub(super) fn format_settings(requirements: Requirements) -> (Profile, JsonPolicy) {
    match requirements.profile {
        Profile::Wire if requirements.has_registry => (Profile::default(), requirements.policy),
        Profile::Wire => (Profile::Wire, JsonPolicy::Lenient),
        profile if !profile.has(JSON_POLICIES) => (profile, JsonPolicy::Strict),
        profile => (profile, requirements.policy),
    }
}

/// The level under `wire` of each of a pair's rejections and hazards. The pair passes if none is an error.
pub(super) fn levels(pair: Pair<'_, Schema>, findings: &[Found<Cause>], requirements: Requirements) -> Vec<Level> {
    let mut errors = 0;
    let mut levels = Vec::new();
    for Found { finding, cause } in findings {
        let level = if cause.is_rename() && finding.witness.is_some() {
            // The reader still wants the value, and takes a default for it.
            Level::Error
        } else if finding.rule.class != Class::Rejection {
            hazard_level(finding)
        } else if requirements.has_registry || errors >= limits::PROVEN_FINDINGS {
            // After so many errors the pair has failed, and further searches would only cost time.
            Level::Error
        } else {
            match pair.evidence(cause) {
                Some(Evidence::Strictness(_)) => Level::Note,
                Some(Evidence::Witness(_) | Evidence::NotFound) | None => Level::Error,
            }
        };
        errors += usize::from(level == Level::Error);
        levels.push(level);
    }
    levels
}

/// A lint that the pair shows with a witness counts as a hazard. One that is a note by default concerns another
/// encoding, such as Protobuf's JSON, and not the wire.
pub(crate) fn hazard_level(finding: &Finding) -> Level {
    let rule = finding.rule;
    let hurts = rule.level == Level::Warning && !DROPPED_FIELD.contains(&rule);
    if hurts && finding.witness.is_some() { Level::Error } else { rule.level }
}

/// Says what the profile has to do with a rejection, once its evidence is known.
pub(super) fn explain(entry: &mut Entry<'_>) {
    let (requirements, diagnostic) = (entry.judged.requirements, &entry.diagnostic);
    if diagnostic.rule.class != Class::Rejection || diagnostic.waived.is_some() || requirements.has_registry {
        return;
    }
    if requirements.profile == Profile::Wire {
        if matches!(diagnostic.evidence, Some(Evidence::NotFound)) {
            let note = "could not tell whether a message fails, and `wire` passes only what it can prove";
            entry.diagnostic.notes.push(note.to_owned());
        }
    } else if passes_under_wire(entry) {
        let way_out = "with no registry, `--profile wire` lets this pass";
        entry.diagnostic.help = Some(match &diagnostic.help {
            Some(help) => format!("{help}; {way_out}"),
            None => way_out.to_owned(),
        });
    }
}

fn passes_under_wire(Entry { judged, raised, diagnostic, .. }: &Entry<'_>) -> bool {
    match diagnostic.evidence {
        Some(Evidence::Strictness(_)) => true,
        Some(_) if WEIGHED_OTHERWISE.contains(&diagnostic.rule) => judged.pair_of(raised).is_some_and(|pair| {
            let pair = Pair { profile: Profile::Wire, ..pair };
            matches!(pair.evidence(&raised.cause), Some(Evidence::Strictness(_)))
        }),
        _ => false,
    }
}
