//! The arguments and output of `decode`.

use std::io::{self, BufWriter, IsTerminal, Write};
use std::path::PathBuf;

use super::flags::{CaptureArgs, RegistryBaselineArgs};
use super::output::PlainFormat;
use super::terminal::{self, Exit, ProgressBars};
use crate::base::error::{Error, Result};
use crate::commands::decode;
use crate::commands::progress::{Advance, Progress};
use crate::messages::decoded::Outcome;
use crate::messages::{CaptureKind, Captures, Input, from_base64, from_hex};
use crate::render::decoded;

const EXAMPLES: &str = "\
Examples:
  kcat -C -b broker -t orders -J -e -o -1000 | schemaward decode --snapshot registry.json -
  schemaward decode --schema order.avsc --base64 AAAAAAEKQTEwMDHOKA==
  schemaward decode orders.avro --output json

Exit codes: 0 all decoded, 1 some message is undecodable, 2 could not read.";

#[derive(clap::Args)]
#[command(after_help = EXAMPLES)]
#[command(mut_arg("snapshot", |arg| arg.help("Look ids up in this file, which `pull` wrote")))]
#[command(mut_arg("registry", |arg| arg.help("Look ids up in this registry: a URL, or glue://REGION/REGISTRY")))]
pub(super) struct Args {
    /// Captures, or folders of them; `-` is standard input
    #[arg(value_name = "CAPTURE", required_unless_present_any = ["base64", "hex"])]
    #[arg(conflicts_with_all = ["base64", "hex"])]
    captures: Vec<PathBuf>,
    /// One message, in base64
    #[arg(long, value_name = "TEXT", conflicts_with_all = ["hex", "capture"], allow_hyphen_values = true)]
    base64: Option<String>,
    /// One message, in hexadecimal
    #[arg(long, value_name = "TEXT", conflicts_with = "capture")]
    hex: Option<String>,
    /// A schema that may have written the messages, or whose past in git did; repeat it for several, oldest first
    #[arg(long, value_name = "FILE")]
    schema: Vec<PathBuf>,
    /// The Protobuf message or Avro record, where no prefix names it
    #[arg(long = "type", value_name = "NAME", requires = "schema")]
    type_name: Option<String>,
    #[command(flatten)]
    capture: CaptureArgs,
    /// One line for people, or one JSON object, for each message
    #[arg(long, value_name = "FORMAT", default_value = "human")]
    output: PlainFormat,
    #[command(flatten)]
    registry: RegistryBaselineArgs,
}

pub(super) fn run(args: Args) -> Result<Exit> {
    let captures = captures(&args)?;
    let names_files = captures.inputs.len() > 1 || args.captures.iter().any(|path| path.is_dir());
    let mut printer = Printer { out: BufWriter::new(io::stdout()), is_live: captures.has_pipe(), is_closed: false };
    let options =
        decode::Options { captures, schemas: args.schema, registry: args.registry.source(), type_name: args.type_name };
    // On a terminal the messages themselves show progress, and a bar would be drawn among them.
    let progress: &dyn Progress = if io::stdout().is_terminal() { &NoProgress } else { &ProgressBars };
    let mut all_decoded = true;
    let result = decode::run(options, progress, &mut |message| {
        all_decoded &= !matches!(message.outcome, Outcome::Undecodable(_));
        printer.print(&match args.output {
            PlainFormat::Human => decoded::human(message, names_files),
            PlainFormat::Json => decoded::json(message, names_files),
        })
    });
    let flushed = printer.flush();
    if !(printer.is_closed && printer.is_live) {
        terminal::print_aside(&decoded::summary(&result?));
        flushed?;
    }
    Ok(Exit::passed_if(all_decoded))
}

fn captures(args: &Args) -> Result<Captures> {
    let bytes = if let Some(text) = &args.base64 {
        let unwrapped: String = text.split_whitespace().collect();
        from_base64(unwrapped.as_bytes()).ok_or_else(|| {
            Error::usage("the text after `--base64` is not base64").help("copy the whole of it, without quotes")
        })?
    } else if let Some(text) = &args.hex {
        from_hex(text.as_bytes()).ok_or_else(|| {
            Error::usage("the text after `--hex` is not pairs of hexadecimal digits").help("write it as `xxd -p` does")
        })?
    } else {
        return Ok(args
            .capture
            .captures(args.captures.iter().map(|path| Input::named(path)).collect()));
    };
    let message = Input::Bytes { bytes, name: "the command line".to_owned() };
    Ok(Captures { kind: Some(CaptureKind::Raw), ..args.capture.captures(vec![message]) })
}

struct Printer {
    out: BufWriter<io::Stdout>,
    /// The input is a pipe, so the next message may be long in coming, and the last may never come.
    is_live: bool,
    /// Whoever read the output, such as `head`, has stopped.
    is_closed: bool,
}

impl Printer {
    fn print(&mut self, text: &str) -> Result<()> {
        if self.is_closed {
            return Ok(());
        }
        let written = self.out.write_all(text.as_bytes());
        self.settle(written)?;
        if self.is_live { self.flush() } else { Ok(()) }
    }

    fn flush(&mut self) -> Result<()> {
        let flushed = self.out.flush();
        self.settle(flushed)
    }

    /// A file is read to its end all the same, so that the exit code stays true.
    fn settle(&mut self, result: io::Result<()>) -> Result<()> {
        let Err(error) = result else { return Ok(()) };
        self.is_closed = error.kind() == io::ErrorKind::BrokenPipe;
        if self.is_closed && !self.is_live {
            Ok(())
        } else {
            Err(Error::io(format!("cannot print: {error}")))
        }
    }
}

struct NoProgress;

impl Progress for NoProgress {
    fn start(&self, _activity: &str, _total: usize) -> Advance {
        Box::new(|| ())
    }
}
