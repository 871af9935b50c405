//! A config's globs, indexed so that a path is tried against few of them.

use foldhash::HashMap;

use super::located::Located;
use super::pattern::{Anchor, Matched, Pattern};

pub(super) struct Glob<T> {
    /// Its place among the globs.
    pub(super) position: usize,
    pub(super) pattern: Located<Pattern>,
    pub(super) value: T,
}

pub(super) struct Globs<T> {
    globs: Vec<Glob<T>>,
    /// Both are in lower case.
    by_start: HashMap<String, Vec<usize>>,
    by_file_name: HashMap<String, Vec<usize>>,
}

impl<T> FromIterator<(Located<Pattern>, T)> for Globs<T> {
    fn from_iter<I: IntoIterator<Item = (Located<Pattern>, T)>>(globs: I) -> Self {
        let mut all = Self { globs: Vec::new(), by_start: HashMap::default(), by_file_name: HashMap::default() };
        for (position, (pattern, value)) in globs.into_iter().enumerate() {
            let (index, key) = match pattern.value.anchor() {
                Anchor::Start(start) => (&mut all.by_start, start),
                Anchor::FileName(name) => (&mut all.by_file_name, name),
            };
            index.entry(key.to_ascii_lowercase()).or_default().push(position);
            all.globs.push(Glob { position, pattern, value });
        }
        all
    }
}

impl<T> Globs<T> {
    pub(super) fn iter(&self) -> impl Iterator<Item = &Glob<T>> {
        self.globs.iter()
    }

    /// Those that match `path`, in the order of the file.
    pub(super) fn matching(&self, path: &str) -> Vec<(&Glob<T>, Matched)> {
        if self.globs.is_empty() {
            return Vec::new();
        }
        let lowered = path.to_ascii_lowercase();
        let starts = lowered.match_indices('/').map(|(end, _)| &lowered[..end]).chain(["", &lowered]);
        let by_name = lowered.rsplit('/').next().and_then(|name| self.by_file_name.get(name));
        let mut positions: Vec<usize> = starts
            .filter_map(|start| self.by_start.get(start))
            .chain(by_name)
            .flatten()
            .copied()
            .collect();
        positions.sort_unstable();
        let globs = positions.into_iter().map(|position| &self.globs[position]);
        globs
            .filter_map(|glob| Some((glob, glob.pattern.value.matches(path)?)))
            .collect()
    }
}
