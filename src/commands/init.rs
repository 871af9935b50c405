//! `init`: a commented config that fits what the repository holds.

use std::collections::{BTreeMap, BTreeSet};

use crate::base::RelPath;
use crate::base::error::{Error, Result};
use crate::base::save;
use crate::formats::Format;
use crate::project::config::{self, VersionNumber};
use crate::project::{Project, Subject};

const VENDOR_FOLDERS: [&str; 5] = ["vendor", "third_party", "third-party", "thirdparty", "node_modules"];

pub(crate) struct Written {
    /// The config's path, as the user would type it.
    pub(crate) file: String,
    pub(crate) schemas: usize,
}

/// `force` replaces a config that exists.
pub(crate) fn run(force: bool) -> Result<Written> {
    let project = Project::open(&[])?;
    let path = RelPath::new(config::FILE_NAME);
    let (on_disk, shown) = (project.root().on_disk(&path), project.root().show(&path));
    if on_disk.exists() && !force {
        return Err(Error::usage(format!("{shown} exists already")).help("edit it, or replace it with `--force`"));
    }
    let subjects = project.world_without_settings()?.subjects(|_| true);
    save::replace(&on_disk, draft(&subjects).as_bytes())?;
    Ok(Written { file: shown, schemas: subjects.len() })
}

fn draft(subjects: &[Subject]) -> String {
    let vendored: BTreeSet<String> = subjects
        .iter()
        .filter_map(vendor_folder)
        .map(|folder| literal(folder.as_str()) + "/**")
        .collect();
    let own: Vec<&Subject> = subjects.iter().filter(|subject| vendor_folder(subject).is_none()).collect();
    let mut text = "# BACKWARD, FORWARD or FULL, each also with _TRANSITIVE, or NONE. Use your registry's mode.\nmode = \"BACKWARD\"\n".to_owned();
    if own.iter().any(|subject| subject.format == Format::Json) {
        text += "\n# \"lenient\" lets open objects gain optional properties. The registry must be set to it too.\njson-policy = \"strict\"\n";
    }
    text += "\n# Files that are not yours to check. Your schemas can still refer to them.\n";
    text += &match vendored.is_empty() {
        true => "# exclude = [\"vendor/**\"]\n".to_owned(),
        false => format!("exclude = {}\n", toml::Value::from(Vec::from_iter(vendored))),
    };
    for pattern in series(&own) {
        text += "\n# These look like versions kept side by side: the newest is judged against the earlier ones.\n";
        text += &format!(
            "# Delete the entry if a new version may break on purpose.\n[[subjects]]\nfiles = {}\n",
            toml::Value::from(pattern)
        );
    }
    let example = toml::Value::from(
        own.first()
            .map_or("schemas/order.avsc".to_owned(), |subject| literal(subject.path.as_str())),
    );
    text += &format!(
        "\n# Settings for some files only.\n# [[subjects]]\n# files = {example}\n# subject = \"orders-value\"\n# mode = \"FULL_TRANSITIVE\"\n"
    );
    text + "\n# error, warning, note or off. `schemaward explain` lists the rules.\n# [rules]\n# \"avro/reader-missing-writer-field\" = \"error\"\n"
}

fn vendor_folder(subject: &Subject) -> Option<RelPath> {
    subject
        .path
        .ancestors()
        .filter(|folder| VENDOR_FOLDERS.contains(&folder.file_name()))
        .last()
}

/// Protobuf is left out: there `v2` is a new package, which the registry never takes for the next version.
fn series(subjects: &[&Subject]) -> Vec<String> {
    let mut versions = BTreeMap::<String, BTreeSet<VersionNumber>>::new();
    for (pattern, number) in subjects
        .iter()
        .filter(|own| own.format != Format::Protobuf)
        .filter_map(|own| VersionNumber::guess(&own.path))
    {
        versions.entry(pattern).or_default().insert(number);
    }
    let glob = |pattern: String| pattern.split("{version}").map(literal).collect::<Vec<_>>().join("{version}");
    versions
        .into_iter()
        .filter(|(_, numbers)| numbers.len() > 1)
        .map(|(pattern, _)| glob(pattern))
        .collect()
}

fn literal(path: &str) -> String {
    globset::escape(path).replace('\n', "?")
}
