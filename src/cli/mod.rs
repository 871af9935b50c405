//! Arguments in, text and an exit code out. No other module prints or picks an exit code.

mod accept;
mod args;
mod check;
mod explain;
mod fix;
mod init;
mod json_error;
mod list;
mod publish;
mod pull;
mod registry_args;
mod show;
mod terminal;

use std::ffi::OsString;
use std::process::ExitCode;

use clap::{CommandFactory, Parser};

use self::args::{Cli, Command};
use crate::base::error::{Error, Result};
use crate::base::limits;

/// How a command that could do its job ended.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
enum Outcome {
    Passed,
    Failed,
}

const COULD_NOT_CHECK: u8 = 2;

/// Runs the command line `args`, whose first item is the program's name.
///
/// The exit code is 0 if the check passed, 1 if it found an error, and 2 if it could not check.
pub fn run<T: Into<OsString>>(args: impl IntoIterator<Item = T>) -> ExitCode {
    let args: Vec<OsString> = args.into_iter().map(Into::into).collect();
    let cli = match Cli::try_parse_from(&args) {
        Ok(cli) => cli,
        Err(usage) => {
            let _ = usage.print();
            if usage.use_stderr() {
                json_error::emit(&Error::usage(usage.to_string().trim_end()), &args);
            }
            return ExitCode::from(if usage.use_stderr() { COULD_NOT_CHECK } else { 0 });
        }
    };
    terminal::hold_back_panics();
    let worker = std::thread::Builder::new()
        .stack_size(limits::STACK_BYTES)
        .spawn(|| execute(cli.command));
    let result = match worker {
        Ok(worker) => worker.join().unwrap_or_else(|_| Err(terminal::last_panic())),
        Err(error) => Err(Error::new(format!("cannot start a thread: {error}"))),
    };
    match result {
        Ok(Outcome::Passed) => ExitCode::SUCCESS,
        Ok(Outcome::Failed) => ExitCode::FAILURE,
        Err(error) => {
            terminal::print_error(&error);
            json_error::emit(&error, &args);
            ExitCode::from(COULD_NOT_CHECK)
        }
    }
}

fn execute(command: Command) -> Result<Outcome> {
    match command {
        Command::Check(args) => check::check(&args),
        Command::Compare(args) => check::compare(&args),
        Command::Diff(args) => check::diff(&args),
        Command::Accept(args) => accept::run(&args),
        Command::List(args) => list::run(&args),
        Command::Pull(args) => pull::run(&args),
        Command::Publish(args) => publish::run(&args),
        Command::Show { subject_or_file } => show::run(&subject_or_file),
        Command::Init { force } => init::run(force),
        Command::Explain { rule, all } => explain::run(rule.as_deref(), all),
        Command::Completions { shell } => {
            let mut script = Vec::new();
            clap_complete::generate(shell, &mut Cli::command(), "schemaward", &mut script);
            terminal::print(&String::from_utf8_lossy(&script)).map(|()| Outcome::Passed)
        }
    }
}
