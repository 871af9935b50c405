//! What a CI service says about the change under test.

use serde_json::Value;

use crate::base::environment::variable;
use crate::base::error::{Error, ErrorKind, Result};

/// Variables by which other services show themselves.
const OTHER_SERVICES: [&str; 8] = [
    "BITBUCKET_BUILD_NUMBER",
    "BUILDKITE",
    "CIRCLECI",
    "CODEBUILD_BUILD_ID",
    "JENKINS_URL",
    "TEAMCITY_VERSION",
    "TF_BUILD",
    "TRAVIS",
];

/// Variables that name a pull request's target branch, and are empty in any other run.
const TARGET_BRANCHES: [&str; 8] = [
    "GITHUB_BASE_REF",
    "CI_MERGE_REQUEST_TARGET_BRANCH_NAME",
    "CI_EXTERNAL_PULL_REQUEST_TARGET_BRANCH_NAME",
    "BITBUCKET_PR_DESTINATION_BRANCH",
    "BUILDKITE_PULL_REQUEST_BASE_BRANCH",
    "CHANGE_TARGET",
    "CODEBUILD_WEBHOOK_BASE_REF",
    "SYSTEM_PULLREQUEST_TARGETBRANCH",
];

/// Variables that name the tag that a run is of.
const TAGS: [&str; 6] = ["CI_COMMIT_TAG", "BITBUCKET_TAG", "BUILDKITE_TAG", "CIRCLE_TAG", "TAG_NAME", "TRAVIS_TAG"];

pub(super) struct Run {
    pub(super) event: Event,
    pub(super) default_branch: Option<String>,
    /// The run was started by a tag, or on one.
    pub(super) is_of_tag: bool,
}

pub(super) enum Event {
    PullRequest(PullRequest),
    /// A pull request of which only the target branch is known.
    IntoBranch(String),
    /// The change starts at `commit`.
    After {
        commit: String,
        what: &'static str,
    },
    /// `before` is `None` for the push that creates the branch.
    Push {
        branch: Option<String>,
        before: Option<String>,
    },
    /// A comment on a pull request, or the end of its workflow. The default branch is checked out unless told otherwise.
    AboutPullRequest,
    /// A manual or scheduled run, or a tag's.
    NoChange,
    /// The service does not tell a push from other runs. It may know which commit last passed on this branch.
    Unknown {
        last_passed: Option<String>,
    },
}

pub(super) struct PullRequest {
    /// The tip of the target branch, which may have moved on since the change branched off.
    pub(super) target: String,
    pub(super) target_branch: Option<String>,
    pub(super) head: Option<String>,
    pub(super) merge: Option<String>,
    /// The event is `pull_request_target`, for which the target is checked out unless told otherwise.
    pub(super) runs_on_target: bool,
}

/// `None` outside the services that we know.
pub(super) fn run() -> Result<Option<Run>> {
    if let Some(path) = variable("GITHUB_EVENT_PATH") {
        let payload = read_payload(&path)?;
        let default_branch = text_at(&payload, "/repository/default_branch");
        let is_of_tag = github_ref(&payload).is_some_and(|name| name.starts_with("refs/tags/"));
        return Ok(Some(Run { event: github_event(&payload), default_branch, is_of_tag }));
    }
    let default_branch = first_of(&["CI_DEFAULT_BRANCH", "BUILDKITE_PIPELINE_DEFAULT_BRANCH"]);
    let is_of_tag = first_of(&TAGS).is_some();
    Ok(event_from_variables().map(|event| Run { event, default_branch, is_of_tag }))
}

/// Whether this is a run on any service, known or not.
pub(super) fn is_active() -> bool {
    let declared = variable("CI").is_some_and(|value| value != "0" && !value.eq_ignore_ascii_case("false"));
    declared || first_of(&["GITHUB_ACTIONS", "GITHUB_EVENT_PATH"]).is_some() || event_from_variables().is_some()
}

/// Adds the settings that spare a job its missing history.
pub(super) fn with_advice(error: Error) -> Error {
    if !matches!(error.kind, ErrorKind::MissingHistory(_)) {
        return error;
    }
    let mut help: Vec<&str> = error.help.as_deref().into_iter().collect();
    if variable("GITHUB_ACTIONS").is_some() {
        help.push("or give actions/checkout `fetch-depth: 0`");
    } else if variable("GITLAB_CI").is_some() {
        help.push("in GitLab CI, `GIT_DEPTH: \"0\"` gives a job its branch's whole history");
    }
    if variable("PRE_COMMIT").is_some() && is_active() {
        help.push("if another job checks the schemas, leave this hook out with `SKIP=schemaward,schemaward-system`");
    }
    let help = help.join("\n");
    error.help(help)
}

fn read_payload(path: &str) -> Result<Value> {
    let unreadable = |why: String| {
        Error::io(format!("cannot read the GitHub event in {path}: {why}"))
            .help("name the baseline with `--against REV`")
    };
    let bytes = std::fs::read(path).map_err(|error| unreadable(error.to_string()))?;
    serde_json::from_slice(&bytes).map_err(|error| unreadable(error.to_string()))
}

fn github_ref(payload: &Value) -> Option<String> {
    let in_full = text_at(payload, "/ref").filter(|name| name.starts_with("refs/"));
    in_full.or_else(|| variable("GITHUB_REF"))
}

fn github_event(payload: &Value) -> Event {
    let text = |pointer| text_at(payload, pointer);
    if let Some(target) = text("/pull_request/base/sha") {
        return Event::PullRequest(PullRequest {
            target,
            target_branch: text("/pull_request/base/ref"),
            head: text("/pull_request/head/sha"),
            merge: text("/pull_request/merge_commit_sha"),
            runs_on_target: variable("GITHUB_EVENT_NAME").as_deref() == Some("pull_request_target"),
        });
    }
    if let Some(commit) = text("/merge_group/base_sha") {
        return Event::After { commit, what: "the merge group's base" };
    }
    if let Some(before) = text("/before") {
        return match github_ref(payload) {
            Some(name) if name.starts_with("refs/tags/") => Event::NoChange,
            name => push(name.as_deref().map(branch_name), before),
        };
    }
    if let Some(branch) = variable("GITHUB_BASE_REF") {
        return Event::IntoBranch(branch);
    }
    let follows_pull_request = text("/workflow_run/event").as_deref() == Some("pull_request");
    if follows_pull_request || payload.pointer("/issue/pull_request").is_some() {
        Event::AboutPullRequest
    } else {
        Event::NoChange
    }
}

fn event_from_variables() -> Option<Event> {
    // The first is set only where the pipeline runs on the result of merging into that commit.
    if let Some(commit) = first_of(&["CI_MERGE_REQUEST_TARGET_BRANCH_SHA", "CI_MERGE_REQUEST_DIFF_BASE_SHA"]) {
        return Some(Event::After { commit, what: "the merge request's base" });
    }
    if let Some(target) = first_of(&TARGET_BRANCHES) {
        return Some(Event::IntoBranch(branch_name(&target)));
    }
    if first_of(&["GITLAB_CI", "CI_COMMIT_BEFORE_SHA", "CI_DEFAULT_BRANCH"]).is_some() {
        return Some(gitlab_branch_event());
    }
    first_of(&OTHER_SERVICES)?;
    Some(Event::Unknown { last_passed: variable("GIT_PREVIOUS_SUCCESSFUL_COMMIT") })
}

fn gitlab_branch_event() -> Event {
    let Some(before) = variable("CI_COMMIT_BEFORE_SHA") else { return Event::NoChange };
    let is_push = match variable("CI_PIPELINE_SOURCE").as_deref() {
        Some("push") => true,
        Some("schedule" | "web") => false,
        // A child pipeline has a source of its own, and the `before` of its parent's push.
        _ => !is_zeros(&before),
    };
    if is_push && variable("CI_COMMIT_TAG").is_none() {
        push(first_of(&["CI_COMMIT_BRANCH", "CI_COMMIT_REF_NAME"]), before)
    } else {
        Event::NoChange
    }
}

fn push(branch: Option<String>, before: String) -> Event {
    Event::Push { branch, before: if is_zeros(&before) { None } else { Some(before) } }
}

fn branch_name(name: &str) -> String {
    name.strip_prefix("refs/heads/").unwrap_or(name).to_owned()
}

fn is_zeros(commit: &str) -> bool {
    commit.bytes().all(|digit| digit == b'0')
}

fn text_at(payload: &Value, pointer: &str) -> Option<String> {
    payload.pointer(pointer).and_then(Value::as_str).map(str::to_owned)
}

fn first_of(names: &[&str]) -> Option<String> {
    names.iter().find_map(|name| variable(name))
}
