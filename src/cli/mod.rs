//! Arguments in, text and an exit code out. No other module prints or picks an exit code.
//!
//! Each command has a file with its `Args` and a `run` that calls into `commands`. The comments on arguments and
//! commands are the text of `--help`.

mod accept;
mod check;
mod compare;
mod completions;
mod decode;
mod diff;
mod explain;
mod flags;
mod help;
mod infer;
mod init;
mod json_error;
mod list;
mod log;
mod map;
mod migrate;
mod output;
mod publish;
mod pull;
mod show;
mod terminal;

use std::ffi::OsString;
use std::process::ExitCode;

use clap::{CommandFactory, FromArgMatches, Parser, Subcommand};

use self::terminal::Exit;
use crate::base::error::{Error, Result};
use crate::base::limits;

const EXAMPLES: &str = "\
Examples:
  schemaward check                       Judge the work tree against the default branch
  schemaward compare old.avsc new.avsc   Judge one file against another
  schemaward accept --reason 'No consumer reads it'

Exit codes: 0 passed, 1 found an error, 2 could not check.";

const COULD_NOT_CHECK: u8 = 2;

/// Checks Avro, Protobuf and JSON Schema changes offline, with the schema registry's verdict
#[derive(Parser)]
#[command(name = "schemaward", version, max_term_width = 110, after_help = EXAMPLES)]
struct Cli {
    #[command(subcommand)]
    command: Command,
}

// Deferred, so that a run builds only its own command's flags. A doc comment on a struct of flags would then replace
// the command's description.
#[derive(Subcommand)]
#[command(defer = true)]
enum Command {
    /// Judge the repository's schemas against a baseline
    Check(check::Args),
    /// Judge the last file against the earlier ones; needs no git
    Compare(compare::Args),
    /// Describe every change since the baseline, the modes it passes and who upgrades first
    Diff(diff::Args),
    /// Waive the current errors, in a file to commit
    Accept(accept::Args),
    /// List each subject with its settings, and what was skipped
    List(list::Args),
    /// Draw producers, topics, subjects, shared types and consumers
    Map(map::Args),
    /// List a subject's versions, with what each changed and the modes that it passed
    Log(log::Args),
    /// Save a registry's versions and modes, for offline checks
    Pull(pull::Args),
    /// Check against a registry, then register what changed
    Publish(publish::Args),
    /// Print the values of captured messages, or why they cannot be decoded
    Decode(decode::Args),
    /// Write a first JSON Schema that captured messages satisfy
    Infer(infer::Args),
    /// Ship a needed break: plan it, prove an up-cast, and transform old messages
    Migrate(migrate::Args),
    /// Print a resolved schema as it would be registered
    Show(show::Args),
    /// Write a commented schemaward.toml that fits the repository
    Init(init::Args),
    /// Explain a rule, or list them all
    Explain(explain::Args),
    /// Print a shell completion script
    Completions(completions::Args),
}

/// Runs the command line `args`, whose first item is the program's name.
///
/// The exit code is 0 if the check passed, 1 if it found an error, and 2 if it could not check.
pub fn run<T: Into<OsString>>(args: impl IntoIterator<Item = T>) -> ExitCode {
    let args: Vec<OsString> = args.into_iter().map(Into::into).collect();
    if let Err(error) = flags::refuse_stray_password(&args) {
        return could_not_check(&error, &args);
    }
    let matches = help::grouped(Cli::command()).try_get_matches_from(&args);
    let cli = match matches.and_then(|matches| Cli::from_arg_matches(&matches)) {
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
        Err(error) => Err(Error::io(format!("cannot start a thread: {error}"))),
    };
    match result {
        Ok(Exit::Passed) => ExitCode::SUCCESS,
        Ok(Exit::Failed) => ExitCode::FAILURE,
        Err(error) => could_not_check(&error, &args),
    }
}

fn could_not_check(error: &Error, args: &[OsString]) -> ExitCode {
    terminal::print_error(error);
    json_error::emit(error, args);
    ExitCode::from(COULD_NOT_CHECK)
}

fn execute(command: Command) -> Result<Exit> {
    match command {
        Command::Check(args) => check::run(args),
        Command::Compare(args) => compare::run(args),
        Command::Diff(args) => diff::run(args),
        Command::Accept(args) => accept::run(args),
        Command::List(args) => list::run(args),
        Command::Map(args) => map::run(args),
        Command::Log(args) => log::run(args),
        Command::Pull(args) => pull::run(args),
        Command::Publish(args) => publish::run(args),
        Command::Decode(args) => decode::run(args),
        Command::Infer(args) => infer::run(args),
        Command::Migrate(args) => migrate::run(args),
        Command::Show(args) => show::run(args),
        Command::Init(args) => init::run(args),
        Command::Explain(args) => explain::run(args),
        Command::Completions(args) => completions::run(args, Cli::command()),
    }
}
