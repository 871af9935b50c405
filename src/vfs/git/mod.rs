//! The git program, asked only to read: no call here writes to the repository or reaches the network.

mod base;
mod blobs;
mod cat_file;
mod checkout;
mod ci;
mod commits;
mod describe;
mod entry;
mod filters;
mod touched;
mod trees;

use std::env;
use std::io::{self, Write};
use std::path::{Path, PathBuf};
use std::process::{Child, Command, Output, Stdio};
use std::sync::{Mutex, OnceLock};

use foldhash::HashMap;

pub(crate) use self::base::Base;
use self::cat_file::CatFile;
pub(crate) use self::checkout::Checkout;
use self::checkout::Listing;
pub(crate) use self::commits::{Chain, HistoryKind, short};
pub(crate) use self::entry::{Change, Entry, ObjectId, Origin};
use self::filters::Filters;
pub(crate) use self::touched::Touch;
use crate::base::RelPath;
use crate::base::error::{Error, Result};

const DESCRIBE: [&str; 7] =
    ["rev-parse", "--is-shallow-repository", "--absolute-git-dir", "--show-toplevel", "--quiet", "--verify", "HEAD"];

pub(crate) struct Git {
    root: PathBuf,
    git_dir: PathBuf,
    /// The environment names the repository, as in a linked work tree's hook.
    named: bool,
    shallow: bool,
    /// Which of the default branches exist, as git lists them.
    branches: Result<String>,
    /// `None` before the first commit.
    head: Option<String>,
    /// By submodule; `None` is this repository.
    readers: Mutex<HashMap<Option<RelPath>, CatFile>>,
    filters: Filters,
    config_name: &'static str,
    /// Started ahead, for the first checkout.
    listing: Mutex<Option<Listing>>,
    promisor: OnceLock<Option<String>>,
}

impl Git {
    /// The repository that holds the canonical folder `start`, if any does. A file called `config_name` counts even
    /// where git ignores it.
    pub(crate) fn discover(start: &Path, config_name: &'static str) -> Result<Option<Self>> {
        let marked_root = start.ancestors().find(|folder| folder.join(".git").exists());
        let named = env::var_os("GIT_DIR").is_some();
        if marked_root.is_none() && !named {
            return Ok(None);
        }
        let ask =
            |args: &[&str]| spawn(git(args).current_dir(if named { Path::new(".") } else { start }), Stdio::null());
        // Starting git is most of a small run's time, so the first questions are asked at once.
        let (layout, branches) = (ask(&DESCRIBE), ask(&base::list_branches()));
        let likely_root = marked_root.filter(|_| !named);
        let in_root = |root: &Path, args: &[&str]| {
            let mut command = git(args);
            command.current_dir(root);
            command
        };
        let listing = likely_root.map(|root| Listing::start(|args| in_root(root, args), config_name));
        let (output, branches) = (finish(layout)?, printed("for-each-ref", branches));
        let answer = String::from_utf8_lossy(&output.stdout);
        let [shallow, git_dir, top, ref head @ ..] = answer.lines().collect::<Vec<_>>()[..] else {
            let outside = String::from_utf8_lossy(&output.stderr).contains("not a git repository (or any");
            return if outside { Ok(None) } else { Err(failure("rev-parse", &output)) };
        };
        // Given GIT_DIR alone, git takes any working folder for the top, and would see every file as moved.
        let root = marked_root
            .filter(|_| named && env::var_os("GIT_WORK_TREE").is_none())
            .unwrap_or(Path::new(top));
        let root = root
            .canonicalize()
            .map_err(|error| Error::io(format!("cannot open {top}: {error}")))?;
        Ok(Some(Self {
            listing: Mutex::new(listing.filter(|_| likely_root == Some(&root))),
            config_name,
            root,
            git_dir: git_dir.into(),
            named,
            shallow: shallow == "true",
            branches,
            head: head.first().map(|&id| id.to_owned()),
            readers: Mutex::default(),
            filters: Filters::default(),
            promisor: OnceLock::new(),
        }))
    }

    pub(crate) fn root(&self) -> &Path {
        &self.root
    }

    fn command(&self, args: &[&str]) -> Command {
        let mut command = git(args);
        command.current_dir(&self.root);
        if self.named {
            command.env("GIT_DIR", &self.git_dir).env("GIT_WORK_TREE", &self.root);
        }
        command
    }

    /// Starts git. The result waits for what it prints, so that several can run at once.
    fn start(&self, args: &[&str], input: Option<String>) -> impl FnOnce() -> Result<String> + use<> {
        let verb = args[0].to_owned();
        let mut child = spawn(&mut self.command(args), if input.is_some() { Stdio::piped() } else { Stdio::null() });
        if let Some((mut pipe, input)) = child.as_mut().ok().and_then(|child| child.stdin.take()).zip(input) {
            std::thread::spawn(move || pipe.write_all(input.as_bytes()));
        }
        move || printed(&verb, child)
    }

    fn output(&self, args: &[&str]) -> Result<String> {
        self.start(args, None)()
    }

    /// The trimmed output of a question to which failure is an answer.
    fn answer(&self, args: &[&str]) -> Option<String> {
        self.output(args).ok().map(|text| text.trim().to_owned())
    }
}

fn git(args: &[&str]) -> Command {
    let mut command = Command::new("git");
    command
        .args(args)
        .env("GIT_OPTIONAL_LOCKS", "0")
        .env("GIT_NO_LAZY_FETCH", "1")
        .env("LC_ALL", "C");
    command.env("GIT_TERMINAL_PROMPT", "0").env_remove("GIT_LITERAL_PATHSPECS");
    command
}

fn spawn(command: &mut Command, stdin: Stdio) -> io::Result<Child> {
    // Into a pipe, git would otherwise write each record of a long listing on its own.
    command
        .env("GIT_FLUSH", "0")
        .stdin(stdin)
        .stdout(Stdio::piped())
        .stderr(Stdio::piped())
        .spawn()
}

fn finish(child: io::Result<Child>) -> Result<Output> {
    let finished = child.and_then(Child::wait_with_output);
    finished.map_err(|error| Error::io(format!("cannot run git: {error}")).help("install git and put it on the PATH"))
}

fn printed(verb: &str, child: io::Result<Child>) -> Result<String> {
    match finish(child)? {
        output if output.status.success() => Ok(RelPath::spell(output.stdout)),
        output => Err(failure(verb, &output)),
    }
}

fn failure(verb: &str, output: &Output) -> Error {
    let said = String::from_utf8_lossy(&output.stderr);
    let (first, rest) = said.trim().split_once('\n').unwrap_or((said.trim(), ""));
    let error = Error::io(format!("`git {verb}` failed: {first}"));
    match rest {
        "" => error,
        advice => error.help(advice),
    }
}
