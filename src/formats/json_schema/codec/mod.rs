//! Messages: which values a schema accepts.

pub(super) mod exemptions;
pub(super) mod formats;
pub(super) mod validate;
