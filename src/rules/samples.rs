//! Rules about real messages that are replayed through a candidate.

rules! {
    REJECTED = "samples/rejected", Hazard, Error, [];
    MISREAD = "samples/misread", Hazard, Warning, [];
    UNREADABLE = "samples/unreadable", Workflow, Warning, [];
}
