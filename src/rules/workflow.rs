//! Rules about the repository, its history and the gate itself.

rules! {
    REMOVED = "history/subject-removed", Workflow, Warning, [];
    VERSION_SKIPPED = "history/version-skipped", Workflow, Note, [];
    INHERITED_CONFLICT = "history/inherited-conflict", Workflow, Error, [];
    NOT_CHECKED = "gate/not-checked", Workflow, Warning, [];
    UNUSED_GLOB = "gate/unused-glob", Workflow, Warning, [];
    GATE_WEAKENED = "gate/weakened", Workflow, Warning, [];
    STALE_WAIVER = "gate/stale-waiver", Workflow, Note, [];
    NO_BASE = "gate/no-base", Workflow, Warning, [];
}
