//! What a registry baseline has to say besides the comparison itself.

use super::inventory::Local;
use super::registry_match::Registered;
use crate::base::finding::Finding;
use crate::base::mode::{JsonPolicy, Mode};
use crate::base::{Profile, listed};
use crate::baseline::Overrides;
use crate::formats::{Feature, Format};
use crate::registry::snapshot::{Kind, Snapshot};
use crate::rules::Rule;
use crate::rules::registry as rules;

const NAME_IT: &str = "set `subject` for this file in schemaward.toml";

pub(super) fn ambiguous(local: &Local, matches: &[&str]) -> Finding {
    let message = format!("several registered subjects fit this file: {}", listed(matches));
    about(local, rules::AMBIGUOUS_SUBJECT, "", message).help(NAME_IT)
}

/// Why a subject that counts as new may not be.
pub(super) fn unmatched(local: &Local, snapshot: &Snapshot) -> Option<Finding> {
    // An invalid schema fails anyway, and lacks some of its names.
    local.schema.as_ref()?;
    let names = &local.names;
    let tried = names.tried();
    let denied: Vec<&String> = tried.iter().filter(|name| snapshot.denied.contains(*name)).collect();
    if !denied.is_empty() {
        let message = format!("the account may not read {}, so this counts as new", listed(denied));
        return Some(about(local, rules::UNMATCHED_SUBJECT, "", message).help(format!("get the right, or {NAME_IT}")));
    }
    let unknown: Vec<&String> = tried.iter().filter(|name| !snapshot.covers(name)).collect();
    if !unknown.is_empty() {
        let message = format!("the snapshot was pulled without asking for {}, so this counts as new", listed(unknown));
        return Some(about(local, rules::NOT_IN_SNAPSHOT, "", message).help("run `schemaward pull` again"));
    }
    let message = match &names.certain {
        Some(name) => {
            let guessed = names.guesses.iter().find(|guess| snapshot.subjects.contains_key(*guess));
            let other = snapshot.namesakes.get(name).or(guessed)?;
            format!("`{name}` is not registered and counts as new, although `{other}` is")
        }
        None => format!("no registered subject fits this file, so it counts as new; tried {}", listed(tried)),
    };
    Some(about(local, rules::UNMATCHED_SUBJECT, "", message).help(NAME_IT))
}

/// `local` is the first of the subjects that were looked for.
pub(super) fn nothing_found(local: &Local, snapshot: &Snapshot) -> Finding {
    let message = "the registry shows none of this repository's subjects, so nothing was compared".to_owned();
    about(local, rules::NOTHING_FOUND, "", message).help(snapshot.why_empty())
}

pub(super) fn older_version(local: &Local, registered: &Registered<'_>) -> Option<Finding> {
    let (name, equal, latest) = (registered.name, registered.equal?.number, registered.latest());
    (equal != latest).then(|| {
        let message = format!("this is version {equal} of `{name}` again, and version {latest} stays the latest");
        about(local, rules::OLDER_VERSION, "", message).help("the registry adds no version for a schema that it has")
    })
}

pub(super) fn disabled(local: &Local, name: &str) -> Finding {
    about(local, rules::VERSIONS_DISABLED, "", format!("`{name}` has the mode DISABLED, and takes no new version"))
        .help("give it another mode in Glue, or use a new subject")
}

/// Confluent 7.9 validates Avro defaults as later versions do, but only where it normalizes.
pub(super) fn refused_by_normalize(local: &Local, registered: &Registered<'_>) -> Vec<Finding> {
    let is_lax = local.subject.format == Format::Avro && local.version.profile == Profile::Confluent79;
    if !is_lax || !registered.remote.normalize || local.schema.is_none() {
        return Vec::new();
    }
    let strict = local.version.clone().under(Profile::Confluent83).load_as_candidate();
    let help = format!("correct the default: `{}` has `normalize`, with which 7.9 validates it too", registered.name);
    let problems = strict.schema.err().into_iter().flatten();
    problems
        .filter(|problem| problem.rule == crate::rules::avro::INVALID_DEFAULT)
        .map(|problem| problem.help(help.clone()))
        .collect()
}

/// Why the registry's verdict on a changed subject may differ from this run's, or be worth little.
pub(super) fn caveats(local: &Local, registered: &Registered<'_>, flags: Overrides) -> Vec<Finding> {
    let Registered { name, remote, .. } = registered;
    let mut findings = Vec::new();
    for (key, value) in &remote.unmodelled {
        let message = format!("the registry sets `{key}` to `{value}` for `{name}`, which this check does not follow");
        let help = match key.as_str() {
            "compatibilityGroup" => "this snapshot is too old to hold what that needs; run `schemaward pull` again",
            _ => "the registry's own verdict may differ",
        };
        findings.push(about(local, rules::UNMODELLED_SETTING, key, message).help(help));
    }
    let asked_mode = flags.mode.or(local.subject.settings.mode());
    if remote.settings_denied {
        let used = asked_mode.unwrap_or(Mode::FullTransitive);
        let message = format!("the account may not read the mode of `{name}`, so {used} is used");
        let help = "give the account the right to read the subject's compatibility settings";
        findings.push(about(local, rules::UNKNOWN_MODE, "", message).help(help));
    }
    if remote.mode == Some(Mode::None) && asked_mode.is_none() {
        let message = format!("the registry's mode for `{name}` is NONE, so no change can fail");
        let help = "set `mode` in schemaward.toml: to the one that you want, or to NONE if that is meant";
        findings.push(about(local, rules::MODE_NONE, "", message).help(help));
    }
    if let Some((key, value)) = registered.group()
        && registered.history().next().is_none()
    {
        let group = value.map_or(format!("no `{key}`"), |value| format!("`{key}` = `{value}`"));
        let message = format!("this is the first version of `{name}` with {group}, so it is compared with none");
        let help = "consumers of the earlier versions need a migration rule, or must not get the new messages";
        findings.push(about(local, rules::NEW_GROUP, key, message).help(help));
    }
    let weaker = |flag: &str, asked: &str, in_force: &str| {
        let message = format!("`{flag} {asked}` asks for less than the registry's {in_force} for `{name}`");
        about(local, rules::WEAKER_FLAG, flag, message)
            .help("the registry keeps to its own setting, and so does `publish`")
    };
    if let (Some(asked), Some(in_force)) = (flags.mode, remote.mode)
        && !asked.covers(in_force)
    {
        findings.push(weaker("--mode", asked.name(), in_force.name()));
    }
    if local.subject.format == Format::Json
        && (flags.json_policy, remote.json_policy) == (Some(JsonPolicy::Lenient), Some(JsonPolicy::Strict))
    {
        findings.push(weaker("--json-policy", "lenient", "strict policy"));
    }
    findings
}

/// What the registry is said to lack, of all that a new version of this file needs.
pub(super) fn unsupported(local: &Local, registry: Kind, creates: bool) -> Vec<Finding> {
    let Some(schema) = &local.schema else { return Vec::new() };
    match registry {
        Kind::Confluent => Vec::new(),
        Kind::Glue => {
            let finding = |(feature, at)| {
                let (detail, what, help) = match feature {
                    Feature::ModernDraft => ("draft", "JSON Schema drafts after 7", "write the schema in draft 7"),
                    Feature::Group => ("group", "Protobuf groups", "use a nested message"),
                    Feature::Extension => ("extension", "Protobuf extensions", "use ordinary fields"),
                };
                Finding::new(rules::UNSUPPORTED, "", format!("AWS Glue does not support {what}"))
                    .detail(detail)
                    .at(at, "used here")
                    .help(help)
            };
            schema.features().into_iter().map(finding).collect()
        }
        Kind::Rocketmq => {
            if !creates || schema.format() != Format::Avro || local.subject.settings.mode() != Some(Mode::None) {
                return Vec::new();
            }
            let message = "RocketMQ can never update an Avro subject that was created with the mode NONE".to_owned();
            let help = "give this file another `mode` before it is published, since that cannot be changed later";
            vec![about(local, rules::UNSUPPORTED, "mode", message).help(help)]
        }
    }
}

fn about(local: &Local, rule: Rule, detail: &str, message: String) -> Finding {
    Finding::new(rule, "", message).detail(detail).at(local.top(), "")
}
