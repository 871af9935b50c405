//! The text of a first config: commented, and with only what fits the repository.

use std::collections::{BTreeMap, BTreeSet};

use crate::base::RelPath;
use crate::check::survey::Conflict;
use crate::formats::Format;
use crate::project::Subject;
use crate::project::config::VersionNumber;
use crate::rules::{self, Rule};

const VENDOR_FOLDERS: [&str; 5] = ["vendor", "third_party", "third-party", "thirdparty", "node_modules"];

pub(super) struct Draft {
    /// The subjects outside the vendored folders.
    pub(super) subjects: Vec<Subject>,
    vendored: BTreeSet<RelPath>,
    /// By the pattern of their paths.
    series: BTreeMap<String, Series>,
    /// The commit at which history starts.
    pub(super) since: Option<String>,
}

struct Series {
    first: VersionNumber,
    /// Where the versions before this one conflict with the newest.
    clean_from: Option<VersionNumber>,
}

impl Draft {
    pub(super) fn new(mut subjects: Vec<Subject>) -> Self {
        let vendored = subjects.iter().filter_map(vendor_folder).collect();
        subjects.retain(|subject| vendor_folder(subject).is_none());
        Self { series: series(&subjects), subjects, vendored, since: None }
    }

    /// Starts a series after its conflict.
    pub(super) fn cut_series(&mut self, conflict: &Conflict) {
        if let Some((pattern, number)) = VersionNumber::guess(&conflict.clean_from.path)
            && let Some(series) = self.series.get_mut(&pattern)
        {
            series.clean_from = series.clean_from.take().max(Some(number));
        }
    }

    pub(super) fn text(&self) -> String {
        let mut parts = vec![
            "# BACKWARD, FORWARD or FULL, each also with _TRANSITIVE, or NONE. Use your registry's mode.\n\
             mode = \"BACKWARD\"\n"
                .to_owned(),
            "# With no registry, \"wire\" fails only what makes a reader fail or misread.\n# profile = \"wire\"\n"
                .to_owned(),
        ];
        if self.has(Format::Json) {
            let comment =
                "# \"lenient\" lets open objects gain optional properties. The registry must be set to it too.";
            // Spelling out the default would also make AsyncAPI payloads strict.
            let has_payloads = self.subjects.iter().any(|subject| subject.settings.is_payload);
            let setting = if has_payloads {
                "# json-policy = \"lenient\""
            } else {
                "json-policy = \"strict\""
            };
            parts.push(format!("{comment}\n{setting}\n"));
        }
        if let Some(since) = &self.since {
            let comment = "# A transitive mode counts the versions from this commit on. Older ones would fail it.";
            parts.push(format!("{comment}\nsince = {}\n", quoted(since)));
        }
        if !self.vendored.is_empty() {
            let globs: Vec<String> = self.vendored.iter().map(|folder| literal(folder.as_str()) + "/**").collect();
            let comment = "# Files that are not yours to check. Your schemas can still refer to them.";
            parts.push(format!("{comment}\nexclude = {}\n", toml::Value::from(globs)));
        }
        parts.extend(self.series_entries());
        parts.extend(self.examples());
        parts.join("\n")
    }

    fn series_entries(&self) -> Vec<String> {
        let mut comment = "# These look like versions kept side by side: the newest is judged against the earlier ones.\n\
                           # Delete an entry if a new version may break on purpose.\n";
        let mut entries = Vec::new();
        for (pattern, series) in &self.series {
            let glob = pattern.split("{version}").map(literal).collect::<Vec<_>>().join("{version}");
            let mut entry = format!("{}[[subjects]]\nfiles = {}\n", std::mem::take(&mut comment), quoted(&glob));
            // A series counts by numbers, so it cannot inherit the commit at the top.
            let first = self.since.as_ref().map(|_| &series.first);
            if let Some(number) = series.clean_from.as_ref().or(first) {
                entry += &format!("since = {}\n", quoted(&number.to_string()));
            }
            entries.push(entry);
        }
        entries
    }

    fn examples(&self) -> Vec<String> {
        let Some(subject) = self.subjects.first() else { return Vec::new() };
        let rule: Rule = match subject.format {
            Format::Avro => rules::avro::READER_MISSING_WRITER_FIELD,
            Format::Protobuf => rules::protobuf::NUMBER_NOT_RESERVED,
            Format::Json => rules::json::FORMAT_ADDED,
        };
        let file = quoted(&literal(subject.path.as_str()));
        vec![
            format!(
                "# Settings for some files only.\n# [[subjects]]\n# files = {file}\n# mode = \"FULL_TRANSITIVE\"\n"
            ),
            format!(
                "# error, warning, note or off. `schemaward explain` lists the rules.\n# [rules]\n# \"{}\" = \"error\"\n",
                rule.id
            ),
        ]
    }

    fn has(&self, format: Format) -> bool {
        self.subjects.iter().any(|subject| subject.format == format)
    }
}

fn vendor_folder(subject: &Subject) -> Option<RelPath> {
    let folders = subject.path.ancestors();
    folders.filter(|folder| VENDOR_FOLDERS.contains(&folder.file_name())).last()
}

/// Protobuf is left out: there `v2` is a new package, which the registry never takes for the next version.
fn series(subjects: &[Subject]) -> BTreeMap<String, Series> {
    let mut versions = BTreeMap::<String, BTreeSet<VersionNumber>>::new();
    for subject in subjects.iter().filter(|subject| subject.format != Format::Protobuf) {
        if let Some((pattern, number)) = VersionNumber::guess(&subject.path) {
            versions.entry(pattern).or_default().insert(number);
        }
    }
    let mut series = BTreeMap::new();
    for (pattern, mut numbers) in versions {
        if let Some(first) = numbers.pop_first()
            && !numbers.is_empty()
        {
            series.insert(pattern, Series { first, clean_from: None });
        }
    }
    series
}

fn literal(path: &str) -> String {
    globset::escape(path).replace('\n', "?")
}

fn quoted(text: &str) -> toml::Value {
    text.into()
}
