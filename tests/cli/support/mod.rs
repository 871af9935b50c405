//! Scratch folders and repositories, and the results of running the binary in them.

use std::path::{Path, PathBuf};
use std::process::Command;

use serde_json::Value;
use tempfile::TempDir;

pub(crate) struct Scratch {
    folder: TempDir,
}

impl Scratch {
    /// An empty folder outside any repository.
    pub(crate) fn folder() -> Self {
        Self { folder: TempDir::new().unwrap() }
    }

    /// A repository on the branch `main`, with no commit yet.
    pub(crate) fn repo() -> Self {
        let scratch = Self::folder();
        scratch.git(&["init", "--quiet", "--initial-branch=main"]);
        scratch
    }

    /// A repository whose first commit holds `files`.
    pub(crate) fn repo_with(files: &[(&str, &str)]) -> Self {
        let scratch = Self::repo();
        scratch.write_all(files).commit();
        scratch
    }

    pub(crate) fn root(&self) -> &Path {
        self.folder.path()
    }

    pub(crate) fn path(&self, name: &str) -> PathBuf {
        self.root().join(name)
    }

    pub(crate) fn write(&self, name: &str, content: impl AsRef<[u8]>) -> &Self {
        let path = self.path(name);
        std::fs::create_dir_all(path.parent().unwrap()).unwrap();
        std::fs::write(path, content).unwrap();
        self
    }

    pub(crate) fn write_all(&self, files: &[(&str, &str)]) -> &Self {
        files.iter().fold(self, |scratch, (name, text)| scratch.write(name, text))
    }

    pub(crate) fn read(&self, name: &str) -> String {
        std::fs::read_to_string(self.path(name)).unwrap()
    }

    pub(crate) fn remove(&self, name: &str) -> &Self {
        std::fs::remove_file(self.path(name)).unwrap();
        self
    }

    /// Runs git, which must succeed, and returns its trimmed output.
    pub(crate) fn git(&self, args: &[&str]) -> String {
        let run = Run::of(self.program("git").args(args));
        assert_eq!(run.code, 0, "git {args:?}: {}", run.stderr);
        run.stdout.trim().to_owned()
    }

    /// Commits everything and returns the commit's id.
    pub(crate) fn commit(&self) -> String {
        self.git(&["add", "--all"]);
        self.git(&["commit", "--quiet", "--allow-empty", "--message=change"]);
        self.git(&["rev-parse", "HEAD"])
    }

    /// A program that runs here, and sees none of the machine's git, CI, proxy or credential settings.
    pub(crate) fn program(&self, program: &str) -> Command {
        let mut command = Command::new(program);
        let kept = ["PATH", "SystemRoot", "TMPDIR", "TEMP", "TMP"];
        command.current_dir(self.root()).env_clear();
        command.envs(kept.iter().filter_map(|name| Some((name, std::env::var_os(name)?))));
        command.env("HOME", self.path(".home")).env("GIT_CONFIG_NOSYSTEM", "1");
        command.env("GIT_CEILING_DIRECTORIES", self.root().parent().unwrap());
        for role in ["AUTHOR", "COMMITTER"] {
            command
                .env(format!("GIT_{role}_NAME"), "test")
                .env(format!("GIT_{role}_EMAIL"), "test@example.invalid");
            command.env(format!("GIT_{role}_DATE"), "2026-01-01T00:00:00Z");
        }
        command
    }

    pub(crate) fn command(&self, args: &[&str]) -> Command {
        let mut command = self.program(env!("CARGO_BIN_EXE_schemaward"));
        command.args(args);
        command
    }

    pub(crate) fn run(&self, args: &[&str]) -> Run {
        Run::of(&mut self.command(args))
    }

    /// Runs with `--output json`.
    pub(crate) fn report(&self, args: &[&str]) -> Run {
        Run::of(self.command(args).args(["--output", "json"]))
    }
}

/// The JSON report of `compare` on single files, oldest first. Version N is written as `vN/<name>`.
pub(crate) fn compare(name: &str, versions: &[&str], flags: &[&str]) -> Run {
    let scratch = Scratch::folder();
    let paths: Vec<String> = (1..=versions.len()).map(|number| format!("v{number}/{name}")).collect();
    for (path, text) in paths.iter().zip(versions) {
        scratch.write(path, text);
    }
    Run::of(scratch.command(&["compare", "--output", "json"]).args(&paths).args(flags))
}

#[derive(Debug)]
pub(crate) struct Run {
    pub(crate) code: i32,
    pub(crate) stdout: String,
    pub(crate) stderr: String,
}

impl Run {
    pub(crate) fn of(command: &mut Command) -> Self {
        let output = command.output().unwrap();
        let text = |bytes| String::from_utf8_lossy(bytes).into_owned();
        Self { code: output.status.code().unwrap_or(-1), stdout: text(&output.stdout), stderr: text(&output.stderr) }
    }

    pub(crate) fn json(&self) -> Value {
        serde_json::from_str(&self.stdout).unwrap_or_else(|_| panic!("no JSON report: {self:#?}"))
    }

    pub(crate) fn subjects(&self) -> Vec<Value> {
        self.json()["subjects"].as_array().unwrap().clone()
    }

    /// The report's only subject.
    pub(crate) fn subject(&self) -> Value {
        let subjects = self.subjects();
        assert_eq!(subjects.len(), 1, "{}", self.stdout);
        subjects[0].clone()
    }

    /// `path: status` for each subject.
    pub(crate) fn statuses(&self) -> Vec<String> {
        self.subjects()
            .iter()
            .map(|subject| format!("{}: {}", text(&subject["path"]), text(&subject["status"])))
            .collect()
    }

    /// The findings of every subject, then those of the run as a whole.
    pub(crate) fn raw_findings(&self) -> Vec<Value> {
        let owners = self.subjects().into_iter().chain([self.json()]);
        owners
            .flat_map(|owner| owner["findings"].as_array().cloned().unwrap_or_default())
            .collect()
    }

    /// `severity rule` for each finding.
    pub(crate) fn rules(&self) -> Vec<String> {
        self.raw_findings()
            .iter()
            .map(|found| format!("{} {}", text(&found["severity"]), text(&found["rule"])))
            .collect()
    }

    /// `file:line severity rule: message` for each finding.
    pub(crate) fn findings(&self) -> Vec<String> {
        let line = |(found, rule): (&Value, String)| {
            format!("{}:{} {rule}: {}", text(&found["file"]), found["line"], text(&found["message"]))
        };
        self.raw_findings().iter().zip(self.rules()).map(line).collect()
    }
}

pub(crate) fn text(value: &Value) -> &str {
    value.as_str().unwrap_or_else(|| panic!("not a string: {value}"))
}
