//! One long-lived `git cat-file`, which gives the bytes of blobs.

use std::io::{self, BufRead, BufReader, Read, Write};
use std::process::{Child, ChildStdin, ChildStdout, Command, Stdio};

use crate::base::limits;

/// So few requests fit into a pipe, and can be written before any answer is read.
const REQUESTS_IN_A_PIPE: usize = 32;

pub(super) struct CatFile {
    child: Child,
    requests: ChildStdin,
    answers: BufReader<ChildStdout>,
}

impl CatFile {
    pub(super) const ARGS: [&str; 2] = ["cat-file", "--batch"];

    pub(super) fn start(mut command: Command) -> Option<Self> {
        let mut child = command
            .stdin(Stdio::piped())
            .stdout(Stdio::piped())
            .stderr(Stdio::null())
            .spawn()
            .ok()?;
        let (requests, answers) = (child.stdin.take()?, BufReader::with_capacity(1 << 16, child.stdout.take()?));
        Some(Self { child, requests, answers })
    }

    /// Appends each blob to `blobs`, or `None` for one that the clone lacks. Of a blob past the size limit it keeps
    /// just enough to show that. Some versions of git exit at a lacking blob: then the rest are left out, and no
    /// process is returned.
    pub(super) fn read(mut self, ids: &[&str], blobs: &mut Vec<Option<Vec<u8>>>) -> Option<Self> {
        let lines: String = ids.iter().flat_map(|id| [id, "\n"]).collect();
        let is_alive = std::thread::scope(|scope| {
            let mut ask = || drop(self.requests.write_all(lines.as_bytes()));
            if ids.len() > REQUESTS_IN_A_PIPE {
                scope.spawn(ask);
            } else {
                ask();
            }
            for _ in ids {
                let Ok(blob) = read_answer(&mut self.answers) else {
                    blobs.push(None);
                    // Frees the thread that may still be writing requests.
                    let _ = self.child.kill().and_then(|()| self.child.wait());
                    return false;
                };
                blobs.push(blob);
            }
            true
        });
        is_alive.then_some(self)
    }
}

fn read_answer(answers: &mut impl BufRead) -> io::Result<Option<Vec<u8>>> {
    let mut header = String::new();
    answers.read_line(&mut header)?;
    if header.ends_with(" missing\n") {
        return Ok(None);
    }
    let size = header
        .trim_end()
        .split_once(" blob ")
        .and_then(|(_, size)| size.parse::<u64>().ok());
    let size = size.ok_or(io::ErrorKind::UnexpectedEof)?;
    let kept = size.min(limits::FILE_BYTES + 1);
    let mut bytes = vec![0; kept as usize];
    answers.read_exact(&mut bytes)?;
    io::copy(&mut answers.take(size - kept + 1), &mut io::sink())?;
    Ok(Some(bytes))
}
