//! One use case a file: options in, data out.

#[cfg(fuzzing)]
pub mod fuzzing;
