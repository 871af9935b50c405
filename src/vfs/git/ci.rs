//! What GitHub Actions and GitLab CI say about the change under test.

use serde_json::Value;

use crate::base::error::{Error, Result};

pub(super) enum Event {
    /// `target` is the tip of the target branch, which may have moved on since the change branched off.
    PullRequest { target: String, head: Option<String> },
    /// The change starts exactly at `commit`.
    After { commit: String, what: &'static str },
    /// Nothing came before on this branch, so the default branch is the base.
    NewBranch { default_branch: Option<String> },
    /// The push that creates the default branch.
    FirstPush,
}

pub(super) fn event() -> Result<Option<Event>> {
    Ok(github()?.or_else(gitlab))
}

fn github() -> Result<Option<Event>> {
    let named_target =
        || variable("GITHUB_BASE_REF").map(|name| Event::PullRequest { target: format!("origin/{name}"), head: None });
    let Some(path) = variable("GITHUB_EVENT_PATH") else { return Ok(named_target()) };
    let unreadable = |why: String| {
        Error::new(format!("cannot read the GitHub event in {path}: {why}"))
            .help("name the baseline with `--against REV`")
    };
    let bytes = std::fs::read(&path).map_err(|error| unreadable(error.to_string()))?;
    let payload: Value = serde_json::from_slice(&bytes).map_err(|error| unreadable(error.to_string()))?;
    let field = |pointer: &str| payload.pointer(pointer).and_then(Value::as_str).map(str::to_owned);
    let default_branch = field("/repository/default_branch");
    Ok(if let Some(target) = field("/pull_request/base/sha") {
        Some(Event::PullRequest { target, head: field("/pull_request/head/sha") })
    } else if let Some(commit) = field("/merge_group/base_sha") {
        Some(Event::After { commit, what: "the merge group's base" })
    } else if let Some(before) = field("/before") {
        let to_default = default_branch
            .as_ref()
            .is_some_and(|name| field("/ref") == Some(format!("refs/heads/{name}")));
        Some(if to_default && is_zeros(&before) {
            Event::FirstPush
        } else {
            push(before, default_branch)
        })
    } else {
        named_target()
    })
}

fn gitlab() -> Option<Event> {
    // The first is set only where the pipeline runs on the result of merging into that commit.
    let request = variable("CI_MERGE_REQUEST_TARGET_BRANCH_SHA").or_else(|| variable("CI_MERGE_REQUEST_DIFF_BASE_SHA"));
    match request {
        Some(commit) => Some(Event::After { commit, what: "the merge request's base" }),
        None => Some(push(variable("CI_COMMIT_BEFORE_SHA")?, variable("CI_DEFAULT_BRANCH"))),
    }
}

fn push(before: String, default_branch: Option<String>) -> Event {
    match is_zeros(&before) {
        true => Event::NewBranch { default_branch },
        false => Event::After { commit: before, what: "the commit before the push" },
    }
}

fn is_zeros(commit: &str) -> bool {
    commit.bytes().all(|digit| digit == b'0')
}

fn variable(name: &str) -> Option<String> {
    std::env::var(name).ok().filter(|value| !value.is_empty())
}
