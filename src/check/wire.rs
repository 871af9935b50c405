//! The `wire` profile: an error is what makes a reader fail or misread, whatever a registry would say.
//!
//! It has no comparison of its own. It takes the registry's rejections and the hazards, and weighs each by its evidence.

use super::report::Diagnostic;
use crate::base::finding::{Evidence, Finding, Found};
use crate::base::mode::JsonPolicy;
use crate::base::{Profile, Quirk, limits};
use crate::baseline::Requirements;
use crate::formats::{Cause, Pair, Schema};
use crate::rules::{self, Class, Level, Rule};

/// Hazards whose only loss is a field that the new reader no longer wants.
const DROPPED_FIELD: [Rule; 1] = [rules::avro::READER_MISSING_WRITER_FIELD];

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
        let level = if finding.rule.class != Class::Rejection {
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
pub(super) fn explain(diagnostic: &mut Diagnostic, requirements: Requirements) {
    if diagnostic.rule.class != Class::Rejection || diagnostic.waived.is_some() || requirements.has_registry {
        return;
    }
    let is_strictness = matches!(diagnostic.evidence, Some(Evidence::Strictness(_)));
    if requirements.profile == Profile::Wire {
        if matches!(diagnostic.evidence, Some(Evidence::NotFound)) {
            diagnostic
                .notes
                .push("could not tell whether a message fails, and `wire` passes only what it can prove".to_owned());
        }
    } else if is_strictness || diagnostic.rule == rules::json::PROPERTY_ADDED_TO_OPEN_OBJECT {
        let way_out = "with no registry, `--profile wire` lets this pass";
        diagnostic.help = Some(match &diagnostic.help {
            Some(help) => format!("{help}; {way_out}"),
            None => way_out.to_owned(),
        });
    }
}
