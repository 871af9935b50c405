//! `map`: producers, topics, subjects, shared types and consumers, as one diagram.

use foldhash::{HashMap, HashSet};

use super::log::find_subject;
use crate::base::error::{Error, Result};
use crate::base::{Name, RelPath, parallel};
use crate::check::consumers::contracts::{self, Contract};
use crate::check::consumers::reader::{Origin, Reader};
use crate::formats::Schema;
use crate::formats::asyncapi::Role;
use crate::formats::structure::field_path;
use crate::project::{Application, Project, Subject, SubjectKey, World};
use crate::render::diagram::{Diagram, NodeKind, Relation};

pub(crate) struct Options {
    pub(crate) subject: Option<String>,
    pub(crate) field: Option<String>,
}

struct Drawing<'a> {
    world: &'a World,
    field: Option<Vec<Name>>,
    diagram: Diagram,
    /// The node of each subject that is drawn.
    subjects: HashMap<SubjectKey, usize>,
}

pub(crate) fn run(options: &Options) -> Result<Diagram> {
    let project = Project::open(&[])?;
    let world = project.world(false)?;
    let wanted = options
        .subject
        .as_deref()
        .map(|name| find_subject(&project, &world, name))
        .transpose()?;
    let applications = world.applications();
    let mut contracts = contracts::declared(&world);
    contracts.extend(
        contracts::inferred(&applications)
            .into_iter()
            .filter(|contract| !contract.is_guess),
    );

    let field = options.field.as_deref().map(field_path);
    let mut drawing = Drawing { world: &world, field, diagram: Diagram::default(), subjects: HashMap::default() };
    let subjects = newest_of_each(project.subjects(&world)?);
    let read: HashSet<SubjectKey> = contracts
        .iter()
        .filter_map(|contract| Some(contract.subject.as_ref().ok()?.key()))
        .collect();
    // A receiver's copy of another application's payload is drawn as its consumer.
    let copies: HashSet<SubjectKey> = contracts.iter().filter_map(Contract::copy).collect();
    let subjects = subjects
        .into_iter()
        .filter(|subject| read.contains(&subject.key()) || !copies.contains(&subject.key()));
    drawing.subjects(subjects.collect(), wanted.as_ref(), &read);
    if let (Some(field), true) = (&options.field, drawing.subjects.is_empty()) {
        let whose = options
            .subject
            .as_ref()
            .map_or("no subject has a".to_owned(), |name| format!("no subject that is or uses `{name}` has a"));
        return Err(Error::usage(format!("{whose} field `{field}`")).help("give its whole path, such as `lines.price`"));
    }
    drawing.operations(&applications, &copies);
    for contract in &contracts {
        drawing.consumer(contract)?;
    }
    project.storage.require_contents()?;
    Ok(drawing.diagram)
}

/// A series is drawn as its newest version.
fn newest_of_each(mut subjects: Vec<Subject>) -> Vec<Subject> {
    subjects
        .sort_by_cached_key(|subject| std::cmp::Reverse(subject.settings.series.clone().map(|version| version.number)));
    let mut seen = HashSet::default();
    subjects.retain(|subject| {
        let folder = subject.settings.config.as_ref().map(|config| config.folder.clone());
        subject.settings.series.is_none() || seen.insert((folder, subject.name.clone(), subject.member.clone()))
    });
    subjects.sort_by_key(Subject::key);
    subjects
}

impl Drawing<'_> {
    /// A file that others use is a shared type, unless it has a topic or consumers of its own.
    fn subjects(&mut self, subjects: Vec<Subject>, wanted: Option<&Subject>, read: &HashSet<SubjectKey>) {
        let (world, root) = (self.world, &self.world.tree.storage.root);
        let loaded = parallel::map_quick(&subjects, |subject| {
            let schema = world.version(subject, "").load_as_stored().schema.ok();
            let has_field = |path: &Vec<Name>| {
                schema
                    .as_ref()
                    .and_then(Schema::structure)
                    .is_some_and(|structure| !structure.fields_at(path).is_empty())
            };
            let files = schema.iter().flat_map(Schema::sources).map(|source| source.path.clone());
            let used: Vec<RelPath> = files.filter(|path| path != subject.file()).collect();
            (used, self.field.as_ref().is_none_or(has_field), world.certain_name(subject))
        });
        let shared: HashSet<&RelPath> = loaded.iter().flat_map(|(used, ..)| used).collect();
        let is_shared_type = |subject: &Subject, name: &Option<String>| {
            shared.contains(&subject.path) && name.is_none() && !read.contains(&subject.key())
        };
        let mut used_subjects = HashMap::default();
        let mut drawn = Vec::new();
        for (subject, (used, has_field, name)) in subjects.iter().zip(&loaded) {
            let is_wanted = wanted.is_none_or(|wanted| wanted.key() == subject.key() || used.contains(&wanted.path));
            if !is_wanted || !has_field || is_shared_type(subject, name) {
                continue;
            }
            let node = self.diagram.node(
                NodeKind::Subject,
                name.as_ref().unwrap_or(&subject.name),
                Some(root.show(&subject.path)),
            );
            self.subjects.insert(subject.key(), node);
            used_subjects.insert(&subject.path, node);
            drawn.push((node, used));
            let by_name = || {
                name.as_deref()
                    .and_then(|name| name.strip_suffix("-value").or(name.strip_suffix("-key")))
            };
            if let Some(topic) = subject
                .settings
                .filled(subject.settings.keys.topic.as_ref())
                .as_deref()
                .or_else(by_name)
            {
                let topic = self.diagram.node(NodeKind::Topic, topic, None);
                self.diagram.edge(topic, node, Relation::Carries, Vec::new());
            }
        }
        for (node, used) in drawn {
            for path in used {
                let known = used_subjects.get(path).copied();
                let shared = known.unwrap_or_else(|| {
                    self.diagram.node(NodeKind::SharedType, path.file_name(), Some(root.show(path)))
                });
                self.diagram.edge(shared, node, Relation::UsedBy, Vec::new());
            }
        }
    }

    fn operations(&mut self, applications: &[Application], copies: &HashSet<SubjectKey>) {
        for application in applications {
            for operation in &application.operations {
                let payloads = operation.payloads.iter().map(|(_, payload)| payload.key());
                let payloads: Vec<usize> = payloads
                    .filter(|key| !copies.contains(key))
                    .filter_map(|key| self.subjects.get(&key).copied())
                    .collect();
                if payloads.is_empty() {
                    continue;
                }
                let topic = self.diagram.node(NodeKind::Topic, &operation.topic, None);
                for payload in payloads {
                    self.diagram.edge(topic, payload, Relation::Carries, Vec::new());
                }
                if operation.role == Role::Sends {
                    let producer = self.diagram.node(NodeKind::Producer, &application.name, None);
                    self.diagram.edge(producer, topic, Relation::Sends, Vec::new());
                } else {
                    let consumer = self.diagram.node(NodeKind::Consumer, &application.name, None);
                    self.diagram.edge(topic, consumer, Relation::ReceivedBy, Vec::new());
                }
            }
        }
    }

    fn consumer(&mut self, contract: &Contract) -> Result<()> {
        let subject = contract.subject.as_ref().map_err(Clone::clone)?;
        let Some(&node) = self.subjects.get(&subject.key()) else { return Ok(()) };
        let origin = Origin { world: self.world, subject, baseline: &self.world.version(subject, ""), before: None };
        let reader = match Reader::of(&contract.consumer, origin) {
            Ok(reader) => Some(reader),
            Err(_) if contract.is_inferred => None,
            Err(error) => return Err(error),
        };
        if let Some(provider) = reader.as_ref().and_then(|reader| reader.provider.as_deref()) {
            let producer = self.diagram.node(NodeKind::Producer, provider, None);
            let target = self.diagram.carrier_of(node).unwrap_or(node);
            self.diagram.edge(producer, target, Relation::Sends, Vec::new());
        }
        let fields = match (&reader, &self.field) {
            (Some(reader), Some(field)) if !reader.reads(field) => return Ok(()),
            (Some(_), Some(field)) => vec![field.join(".")],
            (Some(reader), None) => reader.summary(),
            (None, _) => Vec::new(),
        };
        let consumer = self.diagram.node(NodeKind::Consumer, &contract.consumer.name.value, None);
        self.diagram.edge(node, consumer, Relation::ReadBy, fields);
        Ok(())
    }
}
