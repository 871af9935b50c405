//! The captures that a subject's `samples` globs name. They are read from disk, tracked by git or not.

use std::path::Path;

use globset::GlobBuilder;

use crate::base::error::{Error, Result};
use crate::base::{RelPath, Root};
use crate::messages::Input;
use crate::project::Subject;

const SUBJECT: &str = "{subject}";

/// A glob that matches nothing is an error, since the gate would pass unreplayed. One with `{subject}` may miss.
pub(super) fn of(subject: &Subject, root: &Root) -> Result<Vec<Input>> {
    let (Some(globs), Some(config)) = (&subject.settings.keys.samples, &subject.settings.config) else {
        return Ok(Vec::new());
    };
    let name = subject.settings.captured_subject.as_ref().unwrap_or(&subject.name);
    let mut paths = Vec::new();
    for written in &globs.value {
        let unusable = |reason: &str| Error::config(format!("the samples `{written}` {reason}")).at(globs.at.clone());
        let glob = written.replace(SUBJECT, &globset::escape(name));
        let matches = matching(&glob, &config.folder, root).map_err(|reason| unusable(&reason))?;
        if matches.is_empty() && !written.contains(SUBJECT) {
            return Err(
                unusable("match no file").help("globs start at this file's folder; capture them before the check")
            );
        }
        paths.extend(matches);
    }
    paths.sort();
    paths.dedup();
    Ok(paths
        .iter()
        .map(|path| Input::example(root.on_disk(path), root.show(path)))
        .collect())
}

/// A glob that matches a folder matches the captures below it.
fn matching(glob: &str, folder: &RelPath, root: &Root) -> Result<Vec<RelPath>, String> {
    let parts: Vec<&str> = glob.trim_end_matches('/').split('/').collect();
    let plain = parts
        .iter()
        .take_while(|part| !part.contains(['*', '?', '[', '{', '\\']))
        .count();
    let outside = || "lie outside the repository".to_owned();
    let start = folder
        .join(&parts[..plain].join("/"))
        .filter(|_| !glob.starts_with('/'))
        .ok_or_else(outside)?;
    let start = root.on_disk(&start);
    let rest = if plain == parts.len() { "**".to_owned() } else { parts[plain..].join("/") };
    let matcher = GlobBuilder::new(&rest).literal_separator(true).build();
    let matcher = matcher
        .map_err(|error| format!("are not a usable glob: {}", error.kind()))?
        .compile_matcher();
    if !start.exists() {
        return Ok(Vec::new());
    }
    let mut paths = Vec::new();
    for file in crate::messages::files_below(&start) {
        let file = file.map_err(|error| format!("cannot be listed: {error}"))?;
        let below: &Path = file.strip_prefix(&start).unwrap_or(&file);
        if file == start
            || below
                .ancestors()
                .any(|path| !path.as_os_str().is_empty() && matcher.is_match(path))
        {
            // A pull request can add a link to any file of the machine that checks it.
            let target = file.canonicalize().map_err(|error| format!("cannot be read: {error}"))?;
            paths.push(root.inside(&target).ok_or_else(outside)?);
        }
    }
    Ok(paths)
}
