//! "Could not check": the failures that end a run with exit code 2.

use std::fmt;

use crate::base::{Location, Unreadable};

pub(crate) type Result<T, E = Error> = std::result::Result<T, E>;

#[derive(Clone, Debug)]
pub(crate) struct Error {
    pub(crate) kind: ErrorKind,
    pub(crate) message: String,
    /// The way out.
    pub(crate) help: Option<String>,
    pub(crate) at: Option<Location>,
}

/// Why a run could not be made, for programs to act on.
#[derive(Clone, Debug, PartialEq, Eq)]
pub(crate) enum ErrorKind {
    /// The clone lacks commits, a branch or tags.
    MissingHistory(Fetch),
    /// A partial clone has the commits, but not their trees or files.
    MissingContent(Fetch),
    /// There is nothing to judge the change against, and no fetch is known to help.
    NoBase,
    /// A settings or waiver file is wrong.
    Config,
    /// The command line is wrong.
    Usage,
    /// A registry cannot be reached, or refused, or its settings are wrong.
    Registry,
    /// A file or a program cannot be read, written or run.
    Io,
    /// A bug in schemaward.
    Internal,
    Other,
}

/// A `git fetch`. schemaward never runs one: it is shown to people and handed to the Action.
#[derive(Clone, Debug, PartialEq, Eq)]
pub(crate) struct Fetch {
    arguments: Vec<String>,
}

impl Error {
    pub(crate) fn of_kind(kind: ErrorKind, message: impl Into<String>) -> Self {
        Self { kind, message: message.into(), help: None, at: None }
    }

    /// For a failure that fits no other kind.
    pub(crate) fn new(message: impl Into<String>) -> Self {
        Self::of_kind(ErrorKind::Other, message)
    }

    pub(crate) fn config(message: impl Into<String>) -> Self {
        Self::of_kind(ErrorKind::Config, message)
    }

    pub(crate) fn usage(message: impl Into<String>) -> Self {
        Self::of_kind(ErrorKind::Usage, message)
    }

    pub(crate) fn registry(message: impl Into<String>) -> Self {
        Self::of_kind(ErrorKind::Registry, message)
    }

    pub(crate) fn io(message: impl Into<String>) -> Self {
        Self::of_kind(ErrorKind::Io, message)
    }

    pub(crate) fn no_base(message: impl Into<String>) -> Self {
        Self::of_kind(ErrorKind::NoBase, message)
    }

    pub(crate) fn missing_history(message: impl Into<String>, fetch: Fetch) -> Self {
        let help = format!("fetch the history:\n{fetch}");
        Self::of_kind(ErrorKind::MissingHistory(fetch), message).help(help)
    }

    /// `remote` is the one that the partial clone was made from.
    pub(crate) fn missing_content(message: impl Into<String>, remote: &str) -> Self {
        let fetch = Fetch::new(["--refetch", "--no-filter", remote]);
        let help = format!("if this is a partial clone, fetch the missing contents:\n{fetch}");
        Self::of_kind(ErrorKind::MissingContent(fetch), message).help(help)
    }

    pub(crate) fn help(self, help: impl Into<String>) -> Self {
        Self { help: Some(help.into()), ..self }
    }

    pub(crate) fn at(self, at: Location) -> Self {
        Self { at: Some(at), ..self }
    }
}

impl ErrorKind {
    /// The name in the JSON form. Scripts depend on it.
    pub(crate) fn name(&self) -> &'static str {
        match self {
            Self::MissingHistory(_) => "missing-history",
            Self::MissingContent(_) => "missing-content",
            Self::NoBase => "no-base",
            Self::Config => "config",
            Self::Usage => "usage",
            Self::Registry => "registry",
            Self::Io => "io",
            Self::Internal => "internal",
            Self::Other => "other",
        }
    }

    pub(crate) fn fetch(&self) -> Option<&Fetch> {
        match self {
            Self::MissingHistory(fetch) | Self::MissingContent(fetch) => Some(fetch),
            _ => None,
        }
    }
}

impl Fetch {
    /// `arguments` follow `git fetch`.
    pub(crate) fn new<'a>(arguments: impl IntoIterator<Item = &'a str>) -> Self {
        Self { arguments: arguments.into_iter().map(str::to_owned).collect() }
    }

    /// The program, then its arguments.
    pub(crate) fn command(&self) -> Vec<&str> {
        ["git", "fetch"]
            .into_iter()
            .chain(self.arguments.iter().map(String::as_str))
            .collect()
    }
}

/// As it would be typed into a shell.
impl fmt::Display for Fetch {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        let is_plain = |character: char| character.is_ascii_alphanumeric() || "+-./:=@_".contains(character);
        formatter.write_str("git fetch")?;
        for argument in &self.arguments {
            if argument.chars().all(is_plain) {
                write!(formatter, " {argument}")?;
            } else {
                write!(formatter, " '{}'", argument.replace('\'', r"'\''"))?;
            }
        }
        Ok(())
    }
}

impl fmt::Display for Error {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        formatter.write_str(&self.message)
    }
}

impl From<Unreadable> for Error {
    fn from(file: Unreadable) -> Self {
        Self::io(format!("{}: {}", file.at.source.path.file_name(), file.reason))
            .help(file.help)
            .at(file.at)
    }
}
