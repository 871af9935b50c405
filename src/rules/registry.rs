//! Rules that hold only against a registry or a snapshot of one.

rules! {
    AMBIGUOUS_SUBJECT = "registry/ambiguous-subject", Workflow, Error, [];
    UNMATCHED_SUBJECT = "registry/unmatched-subject", Workflow, Warning, [];
    NOT_IN_SNAPSHOT = "registry/not-in-snapshot", Workflow, Warning, [];
    NOTHING_FOUND = "registry/nothing-found", Workflow, Warning, [];
    UNKNOWN_MODE = "registry/unknown-mode", Workflow, Warning, [];
    MODE_NONE = "registry/mode-none", Workflow, Warning, [];
    NEW_GROUP = "registry/new-group", Workflow, Note, [];
    UNSUPPORTED = "registry/unsupported", Workflow, Warning, [];
    OLDER_VERSION = "registry/older-version", Workflow, Warning, [];
    UNMODELLED_SETTING = "registry/unmodelled-setting", Workflow, Warning, [];
    VERSIONS_DISABLED = "registry/versions-disabled", Workflow, Error, [];
    WOULD_REFUSE = "registry/would-refuse", Workflow, Error, [];
    WEAKER_FLAG = "registry/weaker-flag", Workflow, Warning, [];
}
