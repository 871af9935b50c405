//! What a registry baseline has to say besides the comparison itself.

use super::{Local, Registered};
use crate::base::finding::Finding;
use crate::base::mode::JsonPolicy;
use crate::baseline::Overrides;
use crate::formats::Format;
use crate::registry::snapshot::Snapshot;
use crate::rules::Rule;
use crate::rules::registry as rules;

const NAME_IT: &str = "set `subject` for this file in schemaward.toml";

pub(super) fn ambiguous(local: &Local, matches: &[&str]) -> Finding {
    let message = format!("several registered subjects fit this file: {}", listed(matches));
    about(local, rules::AMBIGUOUS_SUBJECT, "", message).help(NAME_IT)
}

/// Why a subject that counts as new may not be.
pub(super) fn doubt(local: &Local, snapshot: &Snapshot) -> Option<Finding> {
    // An invalid schema fails anyway, and lacks some of its names.
    local.schema.as_ref()?;
    let names = &local.names;
    let tried = names.tried();
    let unknown: Vec<&String> = tried.iter().filter(|name| !snapshot.covers(name)).collect();
    if !unknown.is_empty() {
        let message = format!("the snapshot was pulled without asking for {}, so this counts as new", listed(&unknown));
        return Some(about(local, rules::NOT_IN_SNAPSHOT, "", message).help("run `schemaward pull` again"));
    }
    let message = match &names.certain {
        Some(name) => {
            let other = names.guesses.iter().find(|guess| snapshot.subjects.contains_key(*guess))?;
            format!("`{name}` is not registered and counts as new, although `{other}` is")
        }
        None => format!("no registered subject fits this file, so it counts as new; tried {}", listed(tried)),
    };
    Some(about(local, rules::UNMATCHED_SUBJECT, "", message).help(NAME_IT))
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

/// Why the registry's verdict may differ from this run's.
pub(super) fn caveats(local: &Local, registered: &Registered<'_>, flags: Overrides) -> Vec<Finding> {
    let Registered { name, held, .. } = registered;
    let unmodelled = held.unmodelled.iter().map(|(key, value)| {
        let message = format!("the registry sets `{key}` to `{value}` for `{name}`, which this check does not follow");
        about(local, rules::UNMODELLED_SETTING, key, message).help("the registry's own verdict may differ")
    });
    let weaker = |flag: &str, asked: &str, own: &str| {
        let message = format!("`{flag} {asked}` asks for less than the registry's {own} for `{name}`");
        about(local, rules::WEAKER_FLAG, flag, message)
            .help("the registry keeps to its own setting, and so does `publish`")
    };
    let mode = flags.mode.zip(held.mode).filter(|(asked, own)| !asked.covers(*own));
    let is_laxer = local.subject.format == Format::Json
        && (flags.json_policy, held.json_policy) == (Some(JsonPolicy::Lenient), Some(JsonPolicy::Strict));
    unmodelled
        .chain(mode.map(|(asked, own)| weaker("--mode", asked.name(), own.name())))
        .chain(is_laxer.then(|| weaker("--json-policy", "lenient", "strict policy")))
        .collect()
}

fn about(local: &Local, rule: Rule, detail: &str, message: String) -> Finding {
    Finding::new(rule, "", message).detail(detail).at(local.top(), "")
}

fn listed(names: &[impl AsRef<str>]) -> String {
    names
        .iter()
        .map(|name| format!("`{}`", name.as_ref()))
        .collect::<Vec<_>>()
        .join(", ")
}
