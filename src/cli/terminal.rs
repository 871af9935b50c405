//! Standard output, standard error, colour, progress and the exit status.

use std::io::{self, IsTerminal, Write};
use std::sync::{Mutex, PoisonError};
use std::time::{Duration, Instant};

use anstream::stream::RawStream;
use anstream::{AutoStream, ColorChoice};
use indicatif::{ProgressBar, ProgressDrawTarget, ProgressStyle};

use crate::base::error::{Error, ErrorKind, Result};
use crate::base::printable;
use crate::commands::progress::{Advance, Progress};
use crate::render::{Style, human};

/// A run that ends sooner shows no progress bar.
const PATIENCE: Duration = Duration::from_millis(500);

static LAST_PANIC: Mutex<String> = Mutex::new(String::new());

/// How a command that could do its job ended.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Exit {
    Passed,
    Failed,
}

impl Exit {
    pub(super) fn passed_if(passed: bool) -> Self {
        if passed { Self::Passed } else { Self::Failed }
    }
}

/// Colour follows `NO_COLOR`, `CLICOLOR`, `CLICOLOR_FORCE` and `TERM`.
pub(super) fn style_of(stream: &impl RawStream) -> Style {
    Style { colour: AutoStream::choice(stream) != ColorChoice::Never, terminal: stream.is_terminal() }
}

/// A reader that stops early, such as `head`, is no failure, and leaves the exit code as it is.
pub(super) fn print(text: &str) -> Result<()> {
    // Text is coloured only where `style_of` allows it. The stream translates that for older Windows consoles.
    let mut stdout = AutoStream::always(io::stdout().lock());
    match stdout.write_all(text.as_bytes()).and_then(|()| stdout.flush()) {
        Err(error) if error.kind() != io::ErrorKind::BrokenPipe => Err(Error::io(format!("cannot print: {error}"))),
        _ => Ok(()),
    }
}

/// Each line may hold text from a user's file.
pub(super) fn print_lines(lines: &[String]) -> Result<()> {
    print(&lines.iter().map(|line| printable(line) + "\n").collect::<String>())
}

/// For what is no part of a report. There is nowhere left to say that it failed.
pub(super) fn print_aside(text: &str) {
    let _ = AutoStream::always(io::stderr().lock()).write_all(text.as_bytes());
}

pub(super) fn print_error(error: &Error) {
    print_aside(&human::render_error(error, style_of(&io::stderr())));
}

/// The outside decoders panic on some input, which is caught and must stay silent.
pub(super) fn hold_back_panics() {
    std::panic::set_hook(Box::new(|panic| {
        *LAST_PANIC.lock().unwrap_or_else(PoisonError::into_inner) = panic.to_string().replace('\n', " ");
    }));
}

pub(super) fn last_panic() -> Error {
    let message = LAST_PANIC.lock().unwrap_or_else(PoisonError::into_inner);
    Error::of_kind(ErrorKind::Internal, format!("internal error: {message}"))
        .help("this is a bug in schemaward; please report it")
}

/// Counts work done, on a terminal, once a run has proved to be long.
pub(super) struct ProgressBars;

impl Progress for ProgressBars {
    fn start(&self, activity: &str, total: usize) -> Advance {
        let bar = DelayedBar::new(activity, total);
        Box::new(move || bar.advance())
    }
}

struct DelayedBar {
    bar: ProgressBar,
    shown_from: Option<Instant>,
}

impl DelayedBar {
    fn new(activity: &str, total: usize) -> Self {
        let bar = ProgressBar::with_draw_target(Some(total as u64), ProgressDrawTarget::hidden());
        let measure = if total == 0 { "{human_pos} messages" } else { "{bar:30} {pos}/{len}" };
        if let Ok(style) = ProgressStyle::with_template(&format!("{activity} {measure}")) {
            bar.set_style(style);
        }
        Self { bar, shown_from: io::stderr().is_terminal().then(|| Instant::now() + PATIENCE) }
    }

    fn advance(&self) {
        let Some(shown_from) = self.shown_from else { return };
        if self.bar.is_hidden() && Instant::now() > shown_from {
            self.bar.set_draw_target(ProgressDrawTarget::stderr());
        }
        self.bar.inc(1);
    }
}

impl Drop for DelayedBar {
    fn drop(&mut self) {
        self.bar.finish_and_clear();
    }
}
