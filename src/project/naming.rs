//! The names that a file may be registered under.

use super::config::{Naming, Role};
use super::subject::Subject;
use super::version::Version;
use crate::formats::{Format, Outline, Schema};
use crate::vfs::may_hold_members;

pub(crate) struct Names {
    /// From the config, a strategy or a `-key` or `-value` file name: the only names that `publish` creates unasked.
    pub(crate) certain: Option<String>,
    /// Beside a certain name they are never chosen, and only show that it may be wrong.
    pub(crate) guesses: Vec<String>,
    /// Where the name comes from, for `list`.
    pub(crate) source: &'static str,
}

impl Names {
    /// `schema` is `version` as loaded, if it loads.
    pub(crate) fn of(subject: &Subject, version: &Version, schema: Option<&Schema>) -> Self {
        let is_main = is_main_record(version);
        let record = schema.and_then(Schema::record_name).or_else(|| subject.member.clone());
        if let Some((name, source)) = configured(subject, record.as_deref(), is_main) {
            return Self { certain: Some(name), guesses: Vec::new(), source };
        }
        let stem = stem(subject);
        let mut names = Self { certain: None, guesses: Vec::new(), source: "guessed" };
        match split_role(stem) {
            _ if !is_main => {}
            (_, Some(_)) => (names.certain, names.source) = (Some(stem.to_owned()), "file name"),
            (_, None) => names.guess([stem.to_owned(), format!("{stem}-{}", role_name(subject, None))]),
        }
        names.guess(record);
        names.guess(
            schema
                .filter(|_| subject.format == Format::Protobuf)
                .and_then(Schema::reference_name),
        );
        names
    }

    /// Adds the name by which another schema refers to the file, unless the file has a certain one.
    pub(crate) fn referred_to_as(&mut self, name: &str) {
        if self.certain.is_none() {
            self.guess([subject_of_reference(name).to_owned()]);
        }
    }

    /// The names among which the subject is looked for.
    pub(crate) fn tried(&self) -> &[String] {
        if self.certain.is_some() { self.certain.as_slice() } else { &self.guesses }
    }

    fn guess(&mut self, names: impl IntoIterator<Item = String>) {
        for name in names {
            if self.certain.iter().chain(&self.guesses).all(|known| *known != name) {
                self.guesses.push(name);
            }
        }
    }
}

/// Whether the path and the settings leave room for a certain name. It reads no file.
pub(crate) fn may_have_certain_name(subject: &Subject) -> bool {
    is_named_by_config(subject) || split_role(stem(subject)).1.is_some()
}

/// An AsyncAPI payload is in no registry, unless it is given a name there.
pub(crate) fn may_be_registered(subject: &Subject) -> bool {
    !subject.settings.is_payload || may_have_certain_name(subject)
}

pub(crate) fn is_named_by_config(subject: &Subject) -> bool {
    let keys = &subject.settings.keys;
    keys.subject.is_some()
        || keys.topic.is_some()
        || keys.naming.is_some()
        || subject.settings.captured_subject.is_some()
}

pub(crate) fn is_named_by_record(subject: &Subject) -> bool {
    let keys = &subject.settings.keys;
    keys.subject.is_none() && keys.naming.as_ref().is_some_and(|naming| naming.value != Naming::Topic)
}

/// A file's name and its topic mean only the main one of an IDL file's records. Where that cannot be told, they
/// mean each.
fn is_main_record(version: &Version) -> bool {
    let Some(member) = &version.member else { return true };
    if !may_hold_members(&version.path) {
        return false;
    }
    let whole = Version { member: None, ..version.clone() }.load_as_candidate();
    let (Ok(schema), Ok(source)) = (whole.schema, version.main()) else { return true };
    let Outline { members, identities, .. } = version.format.outline(&source);
    // The member that is no type stands for the `schema` declaration, which may name a list or an imported record.
    let declaration = members.iter().find(|member| !identities.contains(member));
    match (schema.record_name(), declaration) {
        (Some(main), _) if members.contains(&main) => main == *member,
        (_, Some(declaration)) => declaration == member,
        (main, None) => main.is_none(),
    }
}

/// The subject for a file that is known only by a reference to it: that reference, less any leading `./` and `../`.
pub(crate) fn subject_of_reference(name: &str) -> &str {
    name.trim_start_matches(['.', '/'])
}

fn configured(subject: &Subject, record: Option<&str>, is_main: bool) -> Option<(String, &'static str)> {
    let (settings, keys) = (&subject.settings, &subject.settings.keys);
    if let Some(name) = settings.filled(keys.subject.as_ref()) {
        return is_main.then_some((name, "config"));
    }
    let topic = settings.filled(keys.topic.as_ref());
    let Some(naming) = keys
        .naming
        .as_ref()
        .map(|set| set.value)
        .or(topic.as_ref().map(|_| Naming::Topic))
    else {
        return settings
            .captured_subject
            .clone()
            .filter(|_| is_main)
            .map(|name| (name, "config"));
    };
    let (topic_in_name, role_in_name) = split_role(stem(subject));
    let topic = topic.as_deref().unwrap_or(topic_in_name);
    match naming {
        Naming::Topic if is_main => Some((format!("{topic}-{}", role_name(subject, role_in_name)), "topic strategy")),
        Naming::Topic => None,
        Naming::Record => Some((record?.to_owned(), "record strategy")),
        Naming::TopicRecord => Some((format!("{topic}-{}", record?), "topic-record strategy")),
    }
}

/// What the path calls the schema, without any version in it.
fn stem(subject: &Subject) -> &str {
    match &subject.settings.captured_subject {
        Some(captured) => captured,
        None if subject.settings.series.is_some() && subject.member.is_none() => &subject.name,
        None => subject.stem(),
    }
}

/// `orders` and the key role for `orders-key`.
fn split_role(stem: &str) -> (&str, Option<Role>) {
    match stem.rsplit_once('-') {
        Some((topic, "key")) => (topic, Some(Role::Key)),
        Some((topic, "value")) => (topic, Some(Role::Value)),
        _ => (stem, None),
    }
}

fn role_name(subject: &Subject, in_file_name: Option<Role>) -> &'static str {
    match subject
        .settings
        .keys
        .role
        .as_ref()
        .map(|set| set.value)
        .or(in_file_name)
        .unwrap_or_default()
    {
        Role::Key => "key",
        Role::Value => "value",
    }
}
