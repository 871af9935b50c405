//! Globs that can capture `{subject}` and `{version}`.

use globset::GlobBuilder;
use regex::bytes::Regex;

use super::VersionNumber;
use crate::base::RelPath;
use crate::vfs::possible_formats;

/// Each placeholder, a word that stands in for it while the glob is translated, and the regex that it becomes.
const PLACEHOLDERS: [(&str, &str, &str); 2] = [
    ("{subject}", "PLACEHOLDERxSUBJECT", "(?<subject>[^/]+?)"),
    ("{version}", "PLACEHOLDERxVERSION", "(?<version>[0-9]+(?:[._-][0-9]+)*)"),
];

#[derive(Clone, Debug)]
pub(super) struct Pattern {
    glob: String,
    regex: Regex,
}

pub(super) struct Matched {
    pub(super) subject: Option<String>,
    /// The series that the file belongs to, and its place in it.
    pub(super) version: Option<(String, VersionNumber)>,
}

impl Pattern {
    pub(super) fn new(glob: &str) -> Result<Self, String> {
        let glob = glob.trim_start_matches("./").trim_matches('/');
        if glob.split('/').any(|part| part == "..") {
            return Err("it climbs out of the config's folder".to_owned());
        }
        let worded = PLACEHOLDERS
            .iter()
            .fold(glob.to_owned(), |glob, (name, word, _)| glob.replace(name, word));
        let built = GlobBuilder::new(&worded)
            .literal_separator(true)
            .build()
            .map_err(|error| error.kind().to_string())?;
        let regex = PLACEHOLDERS.iter().fold(built.regex().to_owned(), |regex, (_, word, group)| {
            // A group can be named only once.
            let unnamed = format!("(?:{}", group.split_once('>').map_or("", |(_, rest)| rest));
            regex.replacen(word, group, 1).replace(word, &unnamed)
        });
        Ok(Self { glob: glob.to_owned(), regex: Regex::new(&regex).map_err(|error| error.to_string())? })
    }

    pub(super) fn has_version(&self) -> bool {
        self.glob.contains("{version}")
    }

    /// Whether the pattern says that `path`, which it matches, is a schema. `events/**` does not say so of a README,
    /// nor `events/*.json` of an example message.
    pub(super) fn singles_out(&self, path: &RelPath) -> bool {
        let file_name = self.glob.rsplit('/').next().unwrap_or_default();
        let own_extension = possible_formats(path).is_empty() && !file_name.ends_with('*');
        !file_name.contains('*') || own_extension
    }

    /// The extension may be in any letter case.
    pub(super) fn matches(&self, path: &str) -> Option<Matched> {
        let stem_length = path.rfind('.').filter(|&dot| !path[dot..].contains('/')).unwrap_or(path.len());
        let lowered = format!("{}{}", &path[..stem_length], path[stem_length..].to_ascii_lowercase());
        let captures = self
            .regex
            .captures(path.as_bytes())
            .or_else(|| self.regex.captures(lowered.as_bytes()))?;
        let version = captures.name("version").and_then(|found| {
            let number = path.get(found.range())?;
            let after = path.get(found.end()..stem_length).unwrap_or_default().replace(number, "");
            Some((format!("{}{{version}}{after}", &path[..found.start()]), VersionNumber::parse(number)?))
        });
        Some(Matched {
            subject: captures
                .name("subject")
                .and_then(|found| Some(path.get(found.range())?.to_owned())),
            version,
        })
    }
}
