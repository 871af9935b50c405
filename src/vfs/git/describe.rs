//! Commits as people know them.

use super::Git;
use crate::base::RelPath;
use crate::base::error::Result;

pub(crate) struct Commit {
    pub(crate) id: String,
    /// `2025-01-31`.
    pub(crate) date: String,
    pub(crate) title: String,
}

impl Git {
    pub(crate) fn describe(&self, commits: &[&str]) -> Result<Vec<Commit>> {
        if commits.is_empty() {
            return Ok(Vec::new());
        }
        let args = ["rev-list", "--no-walk", "--format=%H%x00%cs%x00%s", "--stdin"];
        let listing = self.start(&args, Some(commits.join("\n") + "\n"))()?;
        let commit = |line: &str| {
            let (id, rest) = line.split_once('\0')?;
            let (date, title) = rest.split_once('\0')?;
            Some(Commit { id: id.to_owned(), date: date.to_owned(), title: title.to_owned() })
        };
        Ok(listing.lines().filter_map(commit).collect())
    }

    /// Among HEAD and its first parents.
    pub(crate) fn last_to_touch(&self, paths: &[&RelPath]) -> Result<Option<String>> {
        let literal: Vec<String> = paths.iter().map(|path| format!(":(top,literal){path}")).collect();
        let mut args = vec!["rev-list", "--first-parent", "--max-count=1", "HEAD", "--"];
        args.extend(literal.iter().map(String::as_str));
        Ok(self.lines(&args)?.pop())
    }
}
