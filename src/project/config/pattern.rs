//! Globs that can capture `{subject}` and `{version}`.

use std::sync::OnceLock;

use globset::GlobBuilder;
use regex::bytes::Regex;

use super::version::VersionNumber;
use crate::base::RelPath;
use crate::vfs::{has_schema_extension, possible_formats};

/// Each placeholder, a word that stands in for it while the glob is translated, and the regex that it becomes.
const PLACEHOLDERS: [(&str, &str, &str); 2] = [
    ("{subject}", "PLACEHOLDERxSUBJECT", "(?<subject>[^/]+?)"),
    ("{version}", "PLACEHOLDERxVERSION", "(?<version>[0-9]+(?:[._-][0-9]+)*)"),
];

const SPECIAL: [char; 6] = ['*', '?', '[', '{', '}', '\\'];

#[derive(Debug)]
pub(super) struct Pattern {
    glob: String,
    /// `None` for a plain path. Compiling is slow, and most globs of a large config are never tried.
    regex: Option<(String, OnceLock<Option<Regex>>)>,
}

/// What every path that a pattern matches has, but for letter case.
pub(super) enum Anchor<'a> {
    /// Its first folders, or all of it.
    Start(&'a str),
    FileName(&'a str),
}

#[derive(Default)]
pub(super) struct Matched {
    /// The pattern says that the file is a schema. `events/**` does not say so of a README, nor `events/*.json` of
    /// an example message.
    pub(super) singles_out: bool,
    pub(super) subject: Option<String>,
    /// The series that the file belongs to, and its place in it.
    pub(super) version: Option<(String, VersionNumber)>,
}

impl Pattern {
    pub(super) fn new(written: &str) -> Result<Self, String> {
        let mut glob = written.trim_start_matches("./").trim_matches('/').to_owned();
        if glob.split('/').any(|part| part == "..") {
            return Err("it climbs out of the config's folder".to_owned());
        }
        if !glob.contains(SPECIAL) {
            return Ok(Self { glob, regex: None });
        }
        if written.ends_with('/') && !glob.ends_with("**") {
            glob.push_str("/**");
        }
        let worded = PLACEHOLDERS
            .iter()
            .fold(glob.clone(), |glob, (name, word, _)| glob.replace(name, word));
        let built = GlobBuilder::new(&worded)
            .literal_separator(true)
            .build()
            .map_err(|error| error.kind().to_string())?;
        let regex = PLACEHOLDERS.iter().fold(built.regex().to_owned(), |regex, (_, word, group)| {
            // A group can be named only once.
            let unnamed = format!("(?:{}", group.split_once('>').map_or("", |(_, rest)| rest));
            regex.replacen(word, group, 1).replace(word, &unnamed)
        });
        Ok(Self { glob, regex: Some((regex, OnceLock::new())) })
    }

    pub(super) fn text(&self) -> &str {
        &self.glob
    }

    pub(super) fn has_version(&self) -> bool {
        self.glob.contains("{version}")
    }

    /// False where the pattern ends in `*` or in a schema's extension.
    pub(super) fn may_name_any_file(&self) -> bool {
        !self.glob.ends_with('*') && !has_schema_extension(&RelPath::new(&self.glob))
    }

    pub(super) fn anchor(&self) -> Anchor<'_> {
        match self.plain_start().rsplit_once('/') {
            _ if self.regex.is_none() => Anchor::Start(&self.glob),
            _ if !self.file_name().contains(SPECIAL) => Anchor::FileName(self.file_name()),
            Some((folder, _)) => Anchor::Start(folder),
            None => Anchor::Start(""),
        }
    }

    /// A plain path also matches what lies below it. The extension may be in any letter case.
    pub(super) fn matches(&self, path: &str) -> Option<Matched> {
        let start = self.plain_start();
        if !path.get(..start.len())?.eq_ignore_ascii_case(start) {
            return None;
        }
        let stem_length = path.rfind('.').filter(|&dot| !path[dot..].contains('/')).unwrap_or(path.len());
        let lowered = format!("{}{}", &path[..stem_length], path[stem_length..].to_ascii_lowercase());
        let Some((source, regex)) = &self.regex else {
            if path == self.glob || lowered == self.glob {
                return Some(Matched { singles_out: true, ..Matched::default() });
            }
            return path.strip_prefix(&self.glob)?.starts_with('/').then(Matched::default);
        };
        let regex = regex.get_or_init(|| Regex::new(source).ok()).as_ref()?;
        let captures = regex.captures(path.as_bytes()).or_else(|| regex.captures(lowered.as_bytes()))?;
        let version = captures.name("version").and_then(|capture| {
            let number = path.get(capture.range())?;
            let after = path.get(capture.end()..stem_length).unwrap_or_default().replace(number, "");
            Some((format!("{}{{version}}{after}", &path[..capture.start()]), VersionNumber::parse(number)?))
        });
        let has_own_extension = possible_formats(&RelPath::new(path)).is_empty() && !self.glob.ends_with('*');
        Some(Matched {
            singles_out: !self.file_name().contains('*') || has_own_extension,
            subject: captures
                .name("subject")
                .and_then(|capture| Some(path.get(capture.range())?.to_owned())),
            version,
        })
    }

    /// The text before the first wildcard or placeholder.
    fn plain_start(&self) -> &str {
        self.glob.split(SPECIAL).next().unwrap_or_default()
    }

    fn file_name(&self) -> &str {
        self.glob.rsplit('/').next().unwrap_or_default()
    }
}
