//! What `publish` registers, and in which order.

use foldhash::{HashMap, HashSet};
use serde_json::{Map, Value};

use crate::base::error::{Error, Result};
use crate::base::mode::Mode;
use crate::base::{RelPath, Root};
use crate::baseline::Overrides;
use crate::baseline::registry::{Local, Matching, Referent, RegistryMatch, subject_of_reference};
use crate::formats::Schema;
use crate::registry::snapshot::Reference;
use crate::registry::{Draft, context_of};

/// The steps that bring the registry up to date, each after those that it refers to.
pub(crate) struct Publication {
    pub(crate) steps: Vec<Step>,
    /// The files that are left out, since their subjects' names would be guesses.
    pub(crate) unnamed: Vec<RelPath>,
}

/// Rules to send with the subject of one file, whether or not its schema has changed.
pub(super) struct Rules {
    pub(super) rule_set: Map<String, Value>,
    /// An index into the matching.
    pub(super) subject: usize,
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
    version: Number,
}

#[derive(Clone, Copy)]
enum Number {
    Known(u64),
    /// The one that the registry gives this earlier step.
    OfStep(usize),
}

impl Step {
    /// `numbers` are the versions that the earlier steps got.
    pub(super) fn references(&self, numbers: &[u64]) -> Vec<Reference> {
        let reference = |(name, target): &(String, Target)| Reference {
            name: name.clone(),
            subject: target.subject.clone(),
            version: match target.version {
                Number::Known(number) => number,
                Number::OfStep(step) => numbers[step],
            },
        };
        self.references.iter().map(reference).collect()
    }
}

impl Publication {
    pub(super) fn plan(matching: &Matching<'_>, flags: Overrides, rules: Option<&Rules>, root: &Root) -> Result<Self> {
        let pairs = matching.pairs.iter().enumerate();
        let whole_files = pairs.clone().filter(|(_, (local, _))| local.subject.member.is_none());
        let mut planner = Planner {
            matching,
            flags,
            rules,
            root,
            by_path: whole_files.map(|(index, (local, _))| (&local.subject.path, index)).collect(),
            targets: HashMap::default(),
            owners: HashMap::default(),
            steps: Vec::new(),
        };
        for (index, (local, matched)) in pairs.clone() {
            if let RegistryMatch::Registered(registered) = matched
                && let Some(equal) = registered.equal
                && rules.is_none_or(|rules| rules.subject != index)
            {
                let target = Target { subject: registered.target().to_owned(), version: Number::Known(equal.number) };
                planner.owners.insert(target.subject.clone(), (local, target.clone()));
                planner.targets.insert(index, Some(target));
            }
        }
        for (index, (local, matched)) in pairs.clone() {
            if local.is_asked_for && matched.name(local).is_some() {
                planner.target(index, "")?;
            }
        }
        // The lesser records of an IDL file are published inside its main one.
        let mut settled: HashSet<&RelPath> = planner
            .targets
            .keys()
            .map(|&index| &matching.pairs[index].0.subject.path)
            .collect();
        let asked_for = matching.pairs.iter().filter(|(local, _)| local.is_asked_for);
        let paths = asked_for.map(|(local, _)| &local.subject.path);
        let unnamed = paths.filter(|path| settled.insert(path)).cloned().collect();
        Ok(Self { steps: planner.steps, unnamed })
    }
}

struct Planner<'a> {
    matching: &'a Matching<'a>,
    flags: Overrides,
    rules: Option<&'a Rules>,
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
        let (local, matched) = &self.matching.pairs[index];
        if let Some(known) = self.targets.get(&index) {
            return known.clone().ok_or_else(|| {
                self.cannot(local, "it refers to itself through other files")
                    .help("publish with `--inline`")
            });
        }
        self.targets.insert(index, None);
        let (subject, creates) = match matched {
            RegistryMatch::Registered(registered) => (registered.target(), false),
            RegistryMatch::Unregistered => (matched.name(local).unwrap_or(subject_of_reference(reference)), true),
            RegistryMatch::Ambiguous(_) => return Err(self.cannot(local, "several subjects fit it")),
        };
        let schema = local.schema.as_ref().ok_or_else(|| self.cannot(local, "it is invalid"))?;
        let (text, references) = self.text_and_references(local, schema)?;
        self.require_reachable(local, subject, &references)?;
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
                let rules = self.rules.filter(|rules| rules.subject == index);
                let draft = Draft {
                    subject: subject.to_owned(),
                    format: schema.format(),
                    text,
                    creates,
                    mode: if creates { self.first_mode(local) } else { None },
                    metadata: local.metadata(self.matching.snapshot.registry),
                    rule_set: rules.map(|rules| rules.rule_set.clone()),
                };
                let target = Target { subject: subject.to_owned(), version: Number::OfStep(self.steps.len()) };
                let is_named_by_reference = matched.name(local).is_none();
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
        if self.matching.inlines {
            let text = schema.inlined().map_err(|why| {
                self.cannot(local, &format!("it cannot be inlined: {why}"))
                    .help("with no references, a subject must be one text; move what it needs into its own file")
            })?;
            return Ok((text, Vec::new()));
        }
        let mut references = Vec::new();
        for (name, referent) in &local.references {
            let target = match referent {
                Referent::Registered { subject, version } => {
                    Target { subject: subject.clone(), version: Number::Known(*version) }
                }
                Referent::File(path) => {
                    let index = self
                        .by_path
                        .get(path)
                        .ok_or_else(|| self.cannot(local, &format!("`{name}` has no file")))?;
                    self.target(*index, name)?
                }
            };
            references.push((name.clone(), target));
        }
        Ok((schema.registrable().text, references))
    }

    /// The registry looks for a reference that names no context in that of the subject that holds it.
    fn require_reachable(&self, local: &Local, subject: &str, references: &[(String, Target)]) -> Result<()> {
        let context = context_of(subject);
        let mut subjects = references.iter().map(|(_, target)| &target.subject);
        match subjects.find(|other| !context.is_empty() && context_of(other).is_empty()) {
            Some(other) => Err(self
                .cannot(local, &format!("`{subject}` refers to `{other}`, which is outside its context"))
                .help(format!(
                    "give that file `subject = \"{context}{other}\"`, or select the context for all subjects: \
                     end the registry's address with `/contexts/{}`",
                    context.trim_matches(':')
                ))),
            None => Ok(()),
        }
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
        Error::config(format!("cannot publish {}: {why}", self.root.show(&local.subject.path)))
    }
}
