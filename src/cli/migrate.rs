//! The arguments and output of `migrate` and its five commands.

use std::io::{self, IsTerminal};
use std::path::PathBuf;
use std::str::FromStr;

use super::flags::{CaptureArgs, RegistryBaselineArgs, RequirementArgs};
use super::output::PlainFormat;
use super::terminal::{self, Exit, ProgressBars};
use crate::base::error::{Error, Result};
use crate::base::{count, printable};
use crate::commands::migrate::{self, Change};
use crate::messages::Input;
use crate::migration::jsonata::Client;
use crate::migration::sink::{KEY_END, MESSAGE_END, SinkKind};
use crate::render::{migration as render, pretty_json};

const EXAMPLES: &str = "\
Examples:
  schemaward migrate plan order.avsc@main order.avsc
  schemaward migrate init order.avsc@main order.avsc > order.toml
  schemaward migrate check order.toml --samples orders.jsonl
  schemaward migrate run order.toml orders.jsonl --id 7 --output kcat=orders.bin
  schemaward migrate export order.toml --for java > rules.json

Exit codes: 0 done, 1 some old message does not become a new one, 2 could not do it.";

#[derive(clap::Args)]
#[command(after_help = EXAMPLES)]
pub(super) struct Args {
    #[command(subcommand)]
    command: Command,
}

#[derive(clap::Subcommand)]
enum Command {
    /// List the ways to ship a break, best first, each as ordered steps
    Plan(PlanArgs),
    /// Print a migration file with the steps that the change suggests
    Init(ChangeArgs),
    /// Prove that every old message becomes a valid new one
    Check(CheckArgs),
    /// Turn captured messages into messages of the new schema
    Run(RunArgs),
    /// Print the migration as a Confluent rule set, for `publish --rule-set`
    Export(ExportArgs),
}

#[derive(clap::Args)]
struct ChangeArgs {
    /// The old schema: FILE, or FILE@REV for one in git
    old: String,
    /// The new schema, likewise
    new: String,
    /// The Protobuf message or Avro record, where the files have several
    #[arg(long = "type", value_name = "NAME")]
    type_name: Option<String>,
}

#[derive(clap::Args)]
struct PlanArgs {
    #[command(flatten)]
    change: ChangeArgs,
    #[command(flatten)]
    requirements: RequirementArgs,
    /// For people, or as JSON
    #[arg(long, value_name = "FORMAT", default_value = "human")]
    output: PlainFormat,
}

#[derive(clap::Args)]
#[command(mut_arg("snapshot", |arg| arg.help("Look the samples' ids up in this file, which `pull` wrote")))]
#[command(mut_arg("registry", |arg| arg.help("Look the samples' ids up in this registry")))]
struct CheckArgs {
    /// The migration file
    migration: PathBuf,
    /// Run the steps on this capture or folder of real messages too; `-` is standard input; repeatable
    #[arg(long, value_name = "FILE")]
    samples: Vec<PathBuf>,
    #[command(flatten)]
    capture: CaptureArgs,
    /// For people, or as JSON
    #[arg(long, value_name = "FORMAT", default_value = "human")]
    output: PlainFormat,
    #[command(flatten)]
    registry: RegistryBaselineArgs,
}

#[derive(clap::Args)]
#[command(mut_arg("snapshot", |arg| arg.help("Look the old ids and the new one up in this file, which `pull` wrote")))]
#[command(mut_arg("registry", |arg| arg.help("Look the old ids and the new one up in this registry")))]
struct RunArgs {
    /// The migration file
    migration: PathBuf,
    /// Captures, or folders of them; `-` is standard input
    #[arg(value_name = "CAPTURE", required = true)]
    captures: Vec<PathBuf>,
    /// kcat (bytes to produce), avro (a container) or json (a line each), then `=FILE` unless it is printed
    #[arg(long, value_name = "FORMAT[=FILE]", default_value = "kcat")]
    output: Destination,
    /// The new schema's id, for each message's prefix: a number, or a Glue version's UUID
    #[arg(long, value_name = "ID", allow_negative_numbers = true)]
    id: Option<String>,
    /// Name and leave out each message that cannot be transformed, instead of stopping at the first
    #[arg(long)]
    keep_going: bool,
    #[command(flatten)]
    capture: CaptureArgs,
    #[command(flatten)]
    registry: RegistryBaselineArgs,
}

#[derive(clap::Args)]
struct ExportArgs {
    /// The migration file
    migration: PathBuf,
    /// The language of the consumers, which need different rules
    #[arg(long = "for", value_name = "CLIENT", ignore_case = true)]
    client: Language,
}

#[derive(Clone, Copy, clap::ValueEnum)]
enum Language {
    Java,
    Python,
}

#[derive(Clone)]
struct Destination {
    kind: SinkKind,
    file: Option<PathBuf>,
}

impl FromStr for Destination {
    type Err = &'static str;

    fn from_str(text: &str) -> Result<Self, Self::Err> {
        let (name, file) = text.split_once('=').unwrap_or((text, "-"));
        let kind = match name.to_lowercase().as_str() {
            "kcat" => SinkKind::Kcat,
            "avro" => SinkKind::Avro,
            "json" => SinkKind::Json,
            _ => return Err("use one of kcat, avro, json"),
        };
        match file {
            "" => Err("a file name must follow `=`"),
            "-" => Ok(Self { kind, file: None }),
            file => Ok(Self { kind, file: Some(file.into()) }),
        }
    }
}

impl From<ChangeArgs> for Change {
    fn from(ChangeArgs { old, new, type_name }: ChangeArgs) -> Self {
        Self { old, new, type_name }
    }
}

pub(super) fn run(args: Args) -> Result<Exit> {
    match args.command {
        Command::Plan(args) => plan(args),
        Command::Init(args) => init(args),
        Command::Check(args) => check(args),
        Command::Run(args) => transform(args),
        Command::Export(args) => export(&args),
    }
}

fn plan(args: PlanArgs) -> Result<Exit> {
    let plan = migrate::plan(&args.change.into(), args.requirements.overrides())?;
    terminal::print(&match args.output {
        PlainFormat::Human => render::plan(&plan, terminal::style_of(&io::stdout())),
        PlainFormat::Json => render::plan_json(&plan),
    })?;
    Ok(Exit::Passed)
}

fn init(args: ChangeArgs) -> Result<Exit> {
    let proposed = migrate::init(&args.into())?;
    terminal::print(&proposed.file)?;
    if proposed.questions > 0 {
        let questions = count(proposed.questions, "question");
        terminal::print_aside(&format!(
            "{questions} left as comments; `schemaward migrate check` fails until you decide\n"
        ));
    }
    Ok(Exit::Passed)
}

fn check(args: CheckArgs) -> Result<Exit> {
    let inputs: Vec<Input> = args.samples.iter().map(|path| Input::named(path)).collect();
    let samples = (!inputs.is_empty()).then(|| args.capture.captures(inputs));
    let verdict =
        migrate::check::run(&args.migration, samples.as_ref(), args.registry.source().as_ref(), &ProgressBars)?;
    terminal::print(&match args.output {
        PlainFormat::Human => render::verdict(&verdict, terminal::style_of(&io::stdout())),
        PlainFormat::Json => render::verdict_json(&verdict),
    })?;
    Ok(Exit::passed_if(verdict.passed()))
}

fn transform(args: RunArgs) -> Result<Exit> {
    let Destination { kind, file } = args.output;
    if kind != SinkKind::Json && file.is_none() && io::stdout().is_terminal() {
        return Err(Error::usage("the messages are binary, and would go to the terminal")
            .help("pipe them to kcat, name a file with `--output kcat=FILE`, or look at them with `--output json`"));
    }
    let options = migrate::run::Options {
        migration: args.migration,
        captures: args
            .capture
            .captures(args.captures.iter().map(|path| Input::named(path)).collect()),
        registry: args.registry.source(),
        id: args.id,
        kind,
        file,
        keeps_going: args.keep_going,
    };
    let style = terminal::style_of(&io::stderr());
    let report = |miss: &_| terminal::print_aside(&render::miss(miss, style));
    let summary = migrate::run::run(&options, &ProgressBars, &mut io::stdout().lock(), &report)?;
    terminal::print_aside(&render::run_summary(&summary.tally, &summary.left_out, style));
    let file = options.file.as_ref().map(|file| printable(&file.display().to_string()));
    if summary.has_stopped {
        let unwritten = file.map(|file| format!(", and {file} was not written")).unwrap_or_default();
        terminal::print_aside(&format!("stopped there{unwritten}; `--keep-going` leaves such messages out\n"));
    } else if let (SinkKind::Kcat, Some(file)) = (kind, file) {
        let settings = "-X partitioner=murmur2_random -X enable.idempotence=true";
        terminal::print_aside(&format!(
            "note: the partitioner below is Java's; if your producers use librdkafka's default, leave it out\n\
             produce them with:\n  kcat -P -b BROKER -t TOPIC -Z -K '{KEY_END}' -D '{MESSAGE_END}' {settings} -l {file}\n"
        ));
    }
    Ok(Exit::passed_if(summary.tally.misses() == 0))
}

fn export(args: &ExportArgs) -> Result<Exit> {
    let client = match args.client {
        Language::Java => Client::Java,
        Language::Python => Client::Python,
    };
    let exported = migrate::export(&args.migration, client)?;
    terminal::print_aside(&render::problems(&exported.problems, terminal::style_of(&io::stderr())));
    match &exported.rule_set {
        Some(rule_set) => terminal::print(&pretty_json(rule_set))?,
        None => terminal::print_aside("nothing was exported: `schemaward migrate check` must pass first\n"),
    }
    Ok(Exit::passed_if(exported.rule_set.is_some()))
}
