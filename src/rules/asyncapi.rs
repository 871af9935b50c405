//! Rules about AsyncAPI documents. Their payloads have the rules of their own formats.

rules! {
    INVALID = "asyncapi/invalid", Invalid, Error, [];
}
