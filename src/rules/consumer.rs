//! Rules about the declared readers of a subject.

rules! {
    BREAKS = "consumer/breaks", Hazard, Error, [];
}
