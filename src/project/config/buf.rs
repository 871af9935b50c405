//! The import roots and excludes of `buf.yaml` and `buf.work.yaml`.

use std::sync::Arc;

use saphyr_parser::{Event, Parser};

use crate::base::error::{Error, Result};
use crate::base::{Location, RelPath, Source, Span};

pub(crate) const FILE_NAMES: [&str; 2] = ["buf.yaml", "buf.work.yaml"];

pub(crate) struct Buf {
    pub(crate) folder: RelPath,
    pub(crate) roots: Vec<RelPath>,
    excludes: Vec<(RelPath, Location)>,
}

impl Buf {
    pub(crate) fn parse(source: &Arc<Source>) -> Result<Self> {
        let folder = source.path.folder();
        let mut buf = Self { folder: folder.clone(), roots: Vec::new(), excludes: Vec::new() };
        for (keys, value, line) in scalars(source)? {
            match (keys.as_str(), folder.join(&value)) {
                ("directories" | "build.roots" | "modules.path", Some(path)) => buf.roots.push(path),
                ("build.excludes" | "modules.excludes", Some(path)) => buf.excludes.push((path, line)),
                _ => {}
            }
        }
        if buf.roots.is_empty() {
            buf.roots.push(folder);
        }
        Ok(buf)
    }

    pub(crate) fn exclusion(&self, path: &RelPath) -> Option<&Location> {
        self.excludes
            .iter()
            .find(|(folder, _)| path.below(folder).is_some())
            .map(|(_, at)| at)
    }
}

/// Each scalar value, with the dotted keys that lead to it and its line.
fn scalars(source: &Arc<Source>) -> Result<Vec<(String, String, Location)>> {
    enum Open {
        List,
        AwaitingKey,
        Under(String),
    }
    let line = |number: usize| source.at(if number == 0 { Span::default() } else { source.line(number) });
    let (mut open, mut found) = (Vec::new(), Vec::new());
    for event in Parser::new_from_str(&source.text) {
        let (event, span) = event.map_err(|error| {
            Error::config(format!("{}: {}", source.path.file_name(), error.info()))
                .at(line(error.marker().line()))
                .help("correct this line")
        })?;
        match (event, open.last_mut()) {
            (Event::MappingStart(..), _) => open.push(Open::AwaitingKey),
            (Event::SequenceStart(..), _) => open.push(Open::List),
            (Event::Scalar(key, ..), Some(top @ Open::AwaitingKey)) => *top = Open::Under(key.into_owned()),
            (event, _) => {
                match event {
                    Event::MappingEnd | Event::SequenceEnd => drop(open.pop()),
                    Event::Scalar(value, ..) => {
                        let keys = open
                            .iter()
                            .filter_map(|level| if let Open::Under(key) = level { Some(key.as_str()) } else { None });
                        found.push((keys.collect::<Vec<_>>().join("."), value.into_owned(), line(span.start.line())));
                    }
                    _ => {}
                }
                if let Some(top @ Open::Under(_)) = open.last_mut() {
                    *top = Open::AwaitingKey;
                }
            }
        }
    }
    Ok(found)
}
