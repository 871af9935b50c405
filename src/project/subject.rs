//! One schema that evolves on its own: a file, or one member of a file that holds several.

use super::config::Settings;
use crate::base::RelPath;
use crate::formats::Format;
use crate::formats::asyncapi::Payload;

#[derive(Clone)]
pub(crate) struct Subject {
    /// As reports show it. The name in a registry may differ.
    pub(crate) name: String,
    pub(crate) path: RelPath,
    /// The file, where `path` leads to it through a symbolic link.
    pub(crate) link_target: Option<RelPath>,
    pub(crate) member: Option<String>,
    pub(crate) format: Format,
    pub(crate) settings: Settings,
}

/// What tells a subject from the others of its world.
pub(crate) type SubjectKey = (RelPath, Option<String>);

impl Subject {
    pub(crate) fn new(path: RelPath, member: Option<String>, format: Format, settings: Settings) -> Self {
        let name = match (settings.subject(), &member, &settings.series) {
            (Some(name), ..) => name,
            (None, Some(member), _) => member.clone(),
            (None, None, Some(version)) => series_name(&version.series),
            (None, None, None) => stem(&path).to_owned(),
        };
        Self { name, path, link_target: None, member, format, settings }
    }

    /// A name in the config is a file's, so it is not that of a payload inside a document.
    pub(crate) fn of_payload(path: &RelPath, payload: &Payload, settings: &Settings) -> Self {
        let mut settings = Settings { is_payload: true, ..settings.clone() };
        if payload.member.is_some() {
            (settings.keys.subject, settings.keys.topic, settings.keys.naming) = (None, None, None);
            settings.captured_subject = None;
        }
        Self::new(path.clone(), payload.member.clone(), payload.format, settings)
    }

    pub(crate) fn key(&self) -> SubjectKey {
        (self.path.clone(), self.member.clone())
    }

    /// The file that holds its text.
    pub(crate) fn file(&self) -> &RelPath {
        self.link_target.as_ref().unwrap_or(&self.path)
    }

    /// The file name without its extension, and without `.schema` before that.
    pub(crate) fn stem(&self) -> &str {
        stem(&self.path)
    }
}

fn stem(path: &RelPath) -> &str {
    let name = path.file_name();
    let extension = path
        .extension()
        .filter(|extension| !extension.bytes().all(|digit| digit.is_ascii_digit()));
    let stem = extension.map_or(name, |extension| &name[..name.len() - extension.len() - 1]);
    stem.strip_suffix(".schema").unwrap_or(stem)
}

/// `order` for `events/order/v{version}` and for `events/order.v{version}.schema`.
fn series_name(series: &str) -> String {
    let bare = series
        .replace("v{version}", "")
        .replace("V{version}", "")
        .replace("{version}", "");
    let mut words = bare
        .rsplit('/')
        .map(|part| part.trim_end_matches(".schema").trim_matches(['.', '-', '_']));
    words.find(|word| !word.is_empty()).unwrap_or("schema").to_owned()
}
