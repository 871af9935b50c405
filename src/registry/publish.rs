//! What `publish` registers and in which order, and the registering itself. Nothing here deletes.

use foldhash::HashMap;

use super::{Draft, Receipt, Registry, pull};
use crate::base::error::{Error, Result};
use crate::base::mode::Mode;
use crate::base::{RelPath, Root};
use crate::baseline::Overrides;
use crate::baseline::registry::{Local, Matching, Standing, subject_of_reference};
use crate::formats::Schema;
use crate::registry::snapshot::Reference;

/// The steps that bring the registry up to date, each after those that it refers to.
pub(crate) struct Publication {
    pub(crate) steps: Vec<Step>,
    /// The files that are left out, since their subjects' names would be guesses.
    pub(crate) unnamed: Vec<RelPath>,
}

pub(crate) struct Step {
    pub(crate) draft: Draft,
    pub(crate) path: RelPath,
    /// The subject is new, and only another schema's reference makes its name certain.
    pub(crate) is_named_by_reference: bool,
    references: Vec<(String, Target)>,
}

/// The version that holds a file.
#[derive(Clone)]
struct Target {
    subject: String,
    version: Held,
}

#[derive(Clone, Copy)]
enum Held {
    As(u64),
    AfterStep(usize),
}

impl Publication {
    /// `inline` puts everything that a schema refers to into its own text.
    pub(crate) fn plan(matching: &Matching<'_>, flags: Overrides, inline: bool, root: &Root) -> Result<Self> {
        let pairs = matching.pairs.iter().enumerate();
        let whole_files = pairs.clone().filter(|(_, (local, _))| local.subject.member.is_none());
        let mut planner = Planner {
            matching,
            flags,
            inline,
            root,
            by_path: whole_files.map(|(index, (local, _))| (&local.subject.path, index)).collect(),
            targets: HashMap::default(),
            owners: HashMap::default(),
            steps: Vec::new(),
        };
        for (index, (local, standing)) in pairs.clone() {
            if let Standing::Registered(registered) = standing
                && let Some(equal) = registered.equal
            {
                let target = Target { subject: registered.target().to_owned(), version: Held::As(equal.number) };
                planner.owners.insert(target.subject.clone(), (local, target.clone()));
                planner.targets.insert(index, Some(target));
            }
        }
        for (index, (local, standing)) in pairs.clone() {
            if local.is_asked_for && standing.name(local).is_some() {
                planner.target(index, "")?;
            }
        }
        let unnamed = pairs.filter(|(index, (local, _))| local.is_asked_for && !planner.targets.contains_key(index));
        let unnamed = unnamed.map(|(_, (local, _))| local.subject.path.clone()).collect();
        Ok(Self { steps: planner.steps, unnamed })
    }
}

struct Planner<'a> {
    matching: &'a Matching<'a>,
    flags: Overrides,
    inline: bool,
    root: &'a Root,
    by_path: HashMap<&'a RelPath, usize>,
    /// By index into the matching; `None` while the file's references are being planned.
    targets: HashMap<usize, Option<Target>>,
    /// For each subject, the first file that lays claim to it.
    owners: HashMap<String, (&'a Local, Target)>,
    steps: Vec<Step>,
}

impl<'a> Planner<'a> {
    /// Plans what the file needs, once. `reference` names its subject if nothing else does.
    fn target(&mut self, index: usize, reference: &str) -> Result<Target> {
        let (local, standing) = &self.matching.pairs[index];
        if let Some(known) = self.targets.get(&index) {
            return known.clone().ok_or_else(|| {
                self.cannot(local, "it refers to itself through other files")
                    .help("publish with `--inline`")
            });
        }
        self.targets.insert(index, None);
        let (subject, creates) = match standing {
            Standing::Registered(registered) => (registered.target(), false),
            Standing::Unregistered => (standing.name(local).unwrap_or(subject_of_reference(reference)), true),
            Standing::Ambiguous(_) => return Err(self.cannot(local, "several subjects fit it")),
        };
        let schema = local.schema.as_ref().ok_or_else(|| self.cannot(local, "it is invalid"))?;
        let (text, references) = self.text_and_references(local, schema)?;
        let target = match self.owners.get(subject) {
            Some((owner, target)) if owner.schema.as_ref().map(Schema::canonical) == Some(schema.canonical()) => {
                target.clone()
            }
            Some((owner, _)) => {
                let other = self.root.show(&owner.subject.path);
                return Err(self
                    .cannot(local, &format!("{other} holds another schema for the same subject `{subject}`"))
                    .help(
                        "give each its own `subject` in schemaward.toml, or declare them versions with `{version}`",
                    ));
            }
            None => {
                let mode = self.first_mode(local).filter(|_| creates);
                let draft = Draft { subject: subject.to_owned(), format: schema.format(), text, creates, mode };
                let target = Target { subject: subject.to_owned(), version: Held::AfterStep(self.steps.len()) };
                let is_named_by_reference = standing.name(local).is_none();
                self.steps
                    .push(Step { draft, path: local.subject.path.clone(), is_named_by_reference, references });
                self.owners.insert(subject.to_owned(), (local, target.clone()));
                target
            }
        };
        self.targets.insert(index, Some(target.clone()));
        Ok(target)
    }

    fn text_and_references(&mut self, local: &'a Local, schema: &Schema) -> Result<(String, Vec<(String, Target)>)> {
        if self.inline {
            let text = schema.inlined().map_err(|why| {
                self.cannot(local, &format!("it cannot be inlined: {why}"))
                    .help("with no references, a subject must be one text; move what it needs into its own file")
            })?;
            return Ok((text, Vec::new()));
        }
        let mut references = Vec::new();
        for (name, path) in &local.references {
            let index = self
                .by_path
                .get(path)
                .ok_or_else(|| self.cannot(local, &format!("`{name}` has no file")))?;
            references.push((name.clone(), self.target(*index, name)?));
        }
        Ok((schema.registrable().text, references))
    }

    /// A subject keeps its first mode, so a flag that loosens one run does not become it.
    fn first_mode(&self, local: &Local) -> Option<Mode> {
        let configured = local.subject.settings.mode();
        self.flags
            .mode
            .filter(|asked| asked.covers(configured.unwrap_or_default()))
            .or(configured)
    }

    fn cannot(&self, local: &Local, why: &str) -> Error {
        Error::registry(format!("cannot publish {}: {why}", self.root.show(&local.subject.path)))
    }
}

impl Registry {
    /// Fails if a step is known to be refused, before any is taken.
    pub(crate) fn admit(&self, publication: &Publication) -> Result<()> {
        pull::each(&publication.steps, |step| self.client.admit(&step.draft)).map(drop)
    }

    /// Takes the steps in order, and tells `done` of each as it ends.
    pub(crate) fn publish(&self, publication: &Publication, done: impl Fn(&Step, &Receipt)) -> Result<()> {
        let mut numbers = Vec::new();
        for step in &publication.steps {
            let reference = |(name, target): &(String, Target)| Reference {
                name: name.clone(),
                subject: target.subject.clone(),
                version: match target.version {
                    Held::As(number) => number,
                    Held::AfterStep(earlier) => numbers[earlier],
                },
            };
            let references: Vec<Reference> = step.references.iter().map(reference).collect();
            let receipt = self.client.register(&step.draft, &references).map_err(|error| Error {
                message: format!("cannot register `{}`: {error}", step.draft.subject),
                help: error
                    .help
                    .or_else(|| Some("mend the cause and publish again; what is done stays".to_owned())),
                ..error
            })?;
            done(step, &receipt);
            numbers.push(receipt.version);
        }
        Ok(())
    }
}
