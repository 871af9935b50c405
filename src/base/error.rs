//! "Could not check": the failures that end a run with exit code 2.

use std::fmt;

use crate::base::{Location, Unreadable};

pub(crate) type Result<T, E = Error> = std::result::Result<T, E>;

#[derive(Clone, Debug)]
pub(crate) struct Error {
    pub(crate) message: String,
    /// The way out.
    pub(crate) help: Option<String>,
    pub(crate) at: Option<Location>,
}

impl Error {
    pub(crate) fn new(message: impl Into<String>) -> Self {
        Self { message: message.into(), help: None, at: None }
    }

    pub(crate) fn help(self, help: impl Into<String>) -> Self {
        Self { help: Some(help.into()), ..self }
    }

    pub(crate) fn at(self, at: Location) -> Self {
        Self { at: Some(at), ..self }
    }
}

impl fmt::Display for Error {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        formatter.write_str(&self.message)
    }
}

impl From<Unreadable> for Error {
    fn from(file: Unreadable) -> Self {
        Self::new(format!("{}: {}", file.at.source.path.file_name(), file.reason))
            .help(file.help)
            .at(file.at)
    }
}
