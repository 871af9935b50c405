//! Finding a subject by what people call it.

use foldhash::{HashMap, HashSet};

use super::naming::is_named_by_config;
use super::subject::Subject;
use super::world::World;
use crate::base::error::{Error, Result};
use crate::base::{RelPath, listed, nearest};
use crate::formats::Format;

pub(crate) struct Directory {
    subjects: Vec<Subject>,
    /// By the names in reports and in the registry.
    exact: HashMap<String, Vec<usize>>,
    /// By a guessed registry name, or a member's last word.
    guessed: HashMap<String, Vec<usize>>,
}

impl Directory {
    /// Reads other files than those whose names or settings fit only if some of `names` is not among these.
    pub(crate) fn for_names(world: &World, names: &[&str]) -> Self {
        let paths: Vec<RelPath> = names.iter().map(|name| RelPath::new(name)).collect();
        let prefixes: HashSet<&str> = paths.iter().map(RelPath::file_prefix).collect();
        let may_fit = |path: &RelPath| {
            prefixes.contains(path.file_prefix()) || {
                let subject = Subject::new(path.clone(), None, Format::Json, world.settings(path));
                is_named_by_config(&subject) || subject.settings.series.is_some()
            }
        };
        let likely = Self::of(world, world.subjects(may_fit));
        if names.iter().all(|name| likely.exact.contains_key(*name)) {
            likely
        } else {
            Self::of(world, world.subjects(|_| true))
        }
    }

    fn of(world: &World, subjects: Vec<Subject>) -> Self {
        let (mut exact, mut guessed) = (HashMap::<_, Vec<_>>::default(), HashMap::<_, Vec<_>>::default());
        for (position, subject) in subjects.iter().enumerate() {
            let certain = world.certain_name(subject);
            let last_word = subject.member.as_deref().and_then(|member| member.rsplit(['.', '/']).next());
            let by_topic = certain.is_none().then(|| format!("{}-value", subject.name));
            for name in last_word.map(str::to_owned).into_iter().chain(by_topic) {
                guessed.entry(name).or_default().push(position);
            }
            for name in certain
                .filter(|name| *name != subject.name)
                .into_iter()
                .chain([subject.name.clone()])
            {
                exact.entry(name).or_default().push(position);
            }
        }
        Self { subjects, exact, guessed }
    }

    /// The subject with this name, or with this path from `folder`. Of namesakes, those below `folder` come first;
    /// of a series, the newest version is taken.
    pub(crate) fn find(&self, name: &str, folder: &RelPath) -> Result<Option<&Subject>> {
        let mut fitting: Vec<&Subject> = match self.exact.get(name).or_else(|| self.guessed.get(name)) {
            Some(positions) => positions.iter().map(|&position| &self.subjects[position]).collect(),
            None => {
                let path = folder.join(name);
                self.subjects
                    .iter()
                    .filter(|subject| Some(&subject.path) == path.as_ref())
                    .collect()
            }
        };
        if fitting.iter().any(|subject| subject.path.below(folder).is_some()) {
            fitting.retain(|subject| subject.path.below(folder).is_some());
        }
        if fitting.iter().all(|subject| subject.settings.series.is_some()) {
            fitting.sort_by_key(|subject| subject.settings.series.as_ref().map(|version| &version.number));
            return Ok(fitting.pop());
        }
        match fitting[..] {
            [only] => Ok(Some(only)),
            _ => {
                let places = fitting.iter().map(|subject| match &subject.member {
                    Some(member) if fitting.iter().all(|other| other.path == subject.path) => member.clone(),
                    _ => subject.path.seen_from(folder),
                });
                Err(Error::config(format!("several subjects are called `{name}`"))
                    .help(format!("name one of {}", listed(places))))
            }
        }
    }

    /// For a name that [`Self::find`] does not know.
    pub(crate) fn unknown(&self, name: &str) -> Error {
        let near = nearest(name, self.subjects.iter().map(|subject| subject.name.as_str()));
        let hint = near.map(|near| format!("did you mean `{near}`? ")).unwrap_or_default();
        Error::config(format!("no subject is called `{name}`")).help(hint + "`schemaward list` gives the names")
    }
}
