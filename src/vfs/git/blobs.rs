//! File contents from one long-lived `git cat-file`.

use std::io::{self, BufRead, BufReader, Read, Write};
use std::process::{Child, ChildStdin, ChildStdout, Stdio};
use std::sync::{Mutex, OnceLock, PoisonError};

use super::{Git, ObjectId};
use crate::base::RelPath;
use crate::base::error::{Error, Result};
use crate::base::limits;

pub(super) const REFETCH: &str =
    "if this is a partial clone, fetch the missing contents:\ngit fetch --refetch --no-filter origin";

/// So few requests fit into a pipe, and can be written before any answer is read.
const REQUESTS_IN_A_PIPE: usize = 32;

#[derive(Default)]
pub(super) struct Blobs {
    process: Mutex<Option<Batch>>,
    missing: OnceLock<RelPath>,
}

struct Batch {
    child: Child,
    requests: ChildStdin,
    answers: BufReader<ChildStdout>,
}

impl Git {
    /// Hands `take` each blob's bytes in turn; of a blob past the size limit, just enough to show that.
    /// A blob that the clone lacks ends the reading, and makes [`Self::require_blobs`] fail.
    pub(crate) fn read_blobs(&self, wanted: &[(&RelPath, &ObjectId)], mut take: impl FnMut(Vec<u8>)) {
        if wanted.is_empty() || self.blobs.missing.get().is_some() {
            return;
        }
        let mut process = self.blobs.process.lock().unwrap_or_else(PoisonError::into_inner);
        let Some(Batch { mut child, mut requests, mut answers }) = process.take().or_else(|| self.start_batch()) else {
            self.blobs.missing.get_or_init(|| wanted[0].0.clone());
            return;
        };
        let ids: String = wanted.iter().flat_map(|(_, id)| [&***id, "\n"]).collect();
        std::thread::scope(|scope| {
            let mut ask = || drop(requests.write_all(ids.as_bytes()));
            if wanted.len() > REQUESTS_IN_A_PIPE {
                drop(scope.spawn(ask))
            } else {
                ask()
            }
            for (path, _) in wanted {
                let Ok(bytes) = read_answer(&mut answers) else {
                    self.blobs.missing.get_or_init(|| (*path).clone());
                    // Frees the thread that may still be writing requests.
                    let _ = child.kill().and_then(|()| child.wait());
                    return;
                };
                take(bytes);
            }
        });
        *process = Some(Batch { child, requests, answers });
    }

    /// Starts the reading process now, so that it is ready by the time of the first request.
    pub(super) fn expect_reading(&self) {
        let mut process = self.blobs.process.lock().unwrap_or_else(PoisonError::into_inner);
        *process = process.take().or_else(|| self.start_batch());
    }

    /// Fails if any blob that was asked for could not be read, as no result can be trusted then.
    pub(crate) fn require_blobs(&self) -> Result<()> {
        self.blobs.missing.get().map_or(Ok(()), |path| {
            Err(Error::missing_content(
                format!("this clone lacks the contents of an earlier version of {path}"),
                &self.remote(),
            ))
        })
    }

    fn start_batch(&self) -> Option<Batch> {
        let mut command = self.command(&["cat-file", "--batch"]);
        let mut child = command
            .stdin(Stdio::piped())
            .stdout(Stdio::piped())
            .stderr(Stdio::null())
            .spawn()
            .ok()?;
        let (requests, answers) = (child.stdin.take()?, BufReader::with_capacity(1 << 16, child.stdout.take()?));
        Some(Batch { child, requests, answers })
    }
}

fn read_answer(answers: &mut impl BufRead) -> io::Result<Vec<u8>> {
    let mut header = String::new();
    answers.read_line(&mut header)?;
    let size = header
        .trim_end()
        .split_once(" blob ")
        .and_then(|(_, size)| size.parse::<u64>().ok());
    let size = size.ok_or(io::ErrorKind::NotFound)?;
    let kept = size.min(limits::FILE_BYTES + 1);
    let mut bytes = vec![0; kept as usize];
    answers.read_exact(&mut bytes)?;
    io::copy(&mut answers.take(size - kept + 1), &mut io::sink())?;
    Ok(bytes)
}
