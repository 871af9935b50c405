//! Rules that hold for a schema of any format.

rules! {
    UNREADABLE = "schema/unreadable", Invalid, Error, [];
    LIMIT_EXCEEDED = "schema/limit-exceeded", Invalid, Error, [];
    FORMAT_CHANGED = "schema/format-changed", Rejection, Error, [];
    ENCODING = "schema/encoding", Workflow, Warning, [];
    KEY_CHANGED = "schema/key-changed", Hazard, Warning, [];
    UNIT_CHANGED = "schema/unit-changed", Hazard, Warning, [];
}
