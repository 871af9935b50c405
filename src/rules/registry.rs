//! Rules that hold only against a registry or a snapshot of one.

rules! {
    AMBIGUOUS_SUBJECT = "registry/ambiguous-subject", Workflow, Error, [];
    UNMATCHED_SUBJECT = "registry/unmatched-subject", Workflow, Warning, [];
    NOT_IN_SNAPSHOT = "registry/not-in-snapshot", Workflow, Warning, [];
    OLDER_VERSION = "registry/older-version", Workflow, Warning, [];
    UNMODELLED_SETTING = "registry/unmodelled-setting", Workflow, Warning, [];
    VERSIONS_DISABLED = "registry/versions-disabled", Workflow, Error, [];
    WOULD_REFUSE = "registry/would-refuse", Workflow, Error, [];
    WEAKER_FLAG = "registry/weaker-flag", Workflow, Warning, [];
}
