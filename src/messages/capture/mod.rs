//! Streams the records of captured topics. Memory holds one message, block or batch at a time.
//!
//! Damage that leaves the rest readable is an [`Entry::Damaged`]. A capture that loses or blurs bytes, or that passes
//! a limit, is an error: going on would leave messages unread without a word.

mod container;
mod detect;
mod envelopes;
mod framed;
mod json;
mod kcat;
mod lines;
mod segment;
mod sink;
mod stream;

use std::fs::File;
use std::io::{self, Read, Seek, SeekFrom};
use std::path::{Path, PathBuf};

use self::sink::Sink;
use self::stream::Stream;
use super::{Entry, Part};
use crate::base::error::{Error, Result};

/// The command that every refusal offers.
pub(super) const SAFE_CAPTURE: &str = "kcat -C -b BROKER -t TOPIC -J -e -o -1000";

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum CaptureKind {
    Kcat,
    LengthPrefixed,
    Base64,
    Hex,
    Json,
    JsonArray,
    Container,
    Lambda,
    RestProxy,
    Segment,
    Raw,
}

pub(crate) enum Input {
    Stdin,
    /// A file, a pipe, or a folder of files. An example is one message unless it is plainly a capture.
    Path {
        path: PathBuf,
        name: String,
        is_example: bool,
    },
    /// A whole capture that is in memory already.
    Bytes {
        bytes: Vec<u8>,
        name: String,
    },
    /// What a pipe gave, kept in a file with no name so that it can be read twice.
    Spooled {
        file: File,
        name: String,
    },
}

pub(crate) struct Captures {
    pub(crate) inputs: Vec<Input>,
    /// `None` leaves it to each file's content.
    pub(crate) kind: Option<CaptureKind>,
    pub(crate) part: Part,
    /// Lines of digits that could be hexadecimal are numbers.
    pub(crate) expects_json: bool,
}

/// Gets each entry in turn. An error ends the reading.
pub(crate) type Visit<'a> = dyn FnMut(Entry<'_>) -> Result<()> + 'a;

impl Input {
    /// A path as the user typed it, where `-` is standard input.
    pub(crate) fn named(path: &Path) -> Self {
        if path == Path::new("-") {
            return Self::Stdin;
        }
        Self::Path { path: path.to_owned(), name: path.display().to_string(), is_example: false }
    }

    /// A file that was found in a folder, or by a glob.
    pub(crate) fn example(path: PathBuf, name: String) -> Self {
        Self::Path { path, name, is_example: true }
    }

    pub(crate) fn name(&self) -> &str {
        match self {
            Self::Stdin => "standard input",
            Self::Path { name, .. } | Self::Bytes { name, .. } | Self::Spooled { name, .. } => name,
        }
    }

    fn is_pipe(&self) -> bool {
        match self {
            Self::Stdin => true,
            Self::Path { path, .. } => path.metadata().is_ok_and(|file| !file.is_file() && !file.is_dir()),
            Self::Bytes { .. } | Self::Spooled { .. } => false,
        }
    }

    fn open(&self) -> io::Result<Box<dyn Read + '_>> {
        Ok(match self {
            Self::Stdin => Box::new(io::stdin().lock()),
            Self::Path { path, .. } => Box::new(File::open(path)?),
            Self::Bytes { bytes, .. } => Box::new(bytes.as_slice()),
            Self::Spooled { file, .. } => Box::new(SpoolReader { file, position: 0 }),
        })
    }

    fn spool(&self) -> io::Result<Self> {
        let mut file = tempfile::tempfile()?;
        io::copy(&mut self.open()?, &mut file)?;
        Ok(Self::Spooled { file, name: self.name().to_owned() })
    }
}

/// Keeps its own position, since one reading of the captures may start another.
struct SpoolReader<'a> {
    file: &'a File,
    position: u64,
}

impl Read for SpoolReader<'_> {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        self.file.seek(SeekFrom::Start(self.position))?;
        let length = self.file.read(buffer)?;
        self.position += length as u64;
        Ok(length)
    }
}

impl Captures {
    /// Whether some input can be read only once, and may never end.
    pub(crate) fn has_pipe(&self) -> bool {
        self.inputs.iter().any(Input::is_pipe)
    }

    /// Fails on a path that is not there, for a caller that may never come to read it.
    pub(crate) fn require_readable(&self) -> Result<()> {
        for input in &self.inputs {
            if let Input::Path { path, name, .. } = input {
                path.metadata().map_err(|error| cannot_read(name, &error))?;
            }
        }
        Ok(())
    }

    /// Reads each pipe to its end, so that [`Self::read`] can be called more than once.
    pub(crate) fn spool_pipes(&mut self) -> Result<()> {
        for input in self.inputs.iter_mut().filter(|input| input.is_pipe()) {
            *input = input.spool().map_err(|error| {
                Error::io(format!("cannot keep {} in a temporary file: {error}", input.name()))
                    .help("save the capture to a file, and name that")
            })?;
        }
        Ok(())
    }

    /// Gives what the user should know about the captures, one line each.
    pub(crate) fn read(&self, visit: &mut Visit<'_>) -> Result<Vec<String>> {
        let mut notes = Vec::new();
        for input in &self.inputs {
            match input {
                Input::Path { path, name, .. } if path.is_dir() => {
                    for file in files_below(path) {
                        let file = file.map_err(|error| cannot_read(name, &error))?;
                        let name = file.to_string_lossy().replace('\\', "/");
                        notes.extend(self.read_one(&Input::example(file, name), visit)?);
                    }
                }
                _ => notes.extend(self.read_one(input, visit)?),
            }
        }
        Ok(notes)
    }

    fn read_one(&self, input: &Input, visit: &mut Visit<'_>) -> Result<Vec<String>> {
        let reader = input.open().map_err(|error| cannot_read(input.name(), &error))?;
        let mut stream = Stream::new(reader, input.name());
        let kind = match self.kind {
            Some(kind) => kind,
            None => {
                detect::kind(&mut stream, matches!(input, Input::Path { is_example: true, .. }), self.expects_json)?
            }
        };
        if self.part == Part::Key && matches!(kind, CaptureKind::Container | CaptureKind::LengthPrefixed) {
            return Err(stream
                .refuse("holds values and no keys")
                .help(format!("capture both with `{SAFE_CAPTURE}`")));
        }
        let mut sink = Sink::new(input.name(), self.part, visit);
        match kind {
            CaptureKind::Kcat => kcat::read(&mut stream, &mut sink),
            CaptureKind::LengthPrefixed => framed::read_length_prefixed(&mut stream, &mut sink),
            CaptureKind::Raw => framed::read_whole(&mut stream, &mut sink),
            CaptureKind::Base64 => lines::read(&mut stream, &mut sink, lines::Spelling::Base64),
            CaptureKind::Hex => lines::read(&mut stream, &mut sink, lines::Spelling::Hex),
            CaptureKind::Json => json::read_messages(&mut stream, &mut sink),
            CaptureKind::JsonArray => json::each_item(&mut stream, &mut sink, |item, sink| sink.json_text(Some(item))),
            CaptureKind::RestProxy => json::each_item(&mut stream, &mut sink, envelopes::rest_proxy_record),
            CaptureKind::Lambda => json::each_value(&mut stream, &mut sink, envelopes::lambda_event),
            CaptureKind::Container => container::read(&mut stream, &mut sink),
            CaptureKind::Segment => segment::read(&mut stream, &mut sink),
        }?;
        Ok(sink.notes)
    }
}

/// In the order of their names. Hidden files, documentation and a broker's index files hold no messages.
pub(crate) fn files_below(folder: &Path) -> impl Iterator<Item = io::Result<PathBuf>> {
    const NOT_CAPTURES: [&str; 7] = ["md", "index", "timeindex", "txnindex", "snapshot", "metadata", "checkpoint"];
    let is_wanted = |entry: &walkdir::DirEntry| {
        let file_name = entry.file_name().to_string_lossy();
        let ending = file_name.rsplit_once(['.', '-']).map_or("", |(_, ending)| ending);
        let is_other_file = !entry.file_type().is_dir() && NOT_CAPTURES.contains(&ending);
        entry.depth() == 0 || !(file_name.starts_with('.') || is_other_file)
    };
    let entries = walkdir::WalkDir::new(folder)
        .sort_by_file_name()
        .into_iter()
        .filter_entry(is_wanted);
    entries.filter_map(|entry| match entry {
        Ok(entry) => entry.path().is_file().then(|| Ok(entry.into_path())),
        Err(error) => Some(Err(error.into())),
    })
}

fn cannot_read(name: &str, error: &io::Error) -> Error {
    Error::io(format!("cannot read {name}: {error}")).help("check the path and its permissions")
}
