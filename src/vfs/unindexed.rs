//! Files with an extension of their own, which no index covers although a schema can refer to them.

use foldhash::HashSet;

use super::kinds::possible_formats;
use super::text_search::{extensions_in, hides_words};
use super::tree::Tree;
use crate::base::{RelPath, parallel};
use crate::formats::Format;

impl Tree {
    /// Those that a file of `format` may reach, however indirectly, beside the `known` ones, which come first.
    pub(crate) fn unindexed_references(&self, format: Format, known: Vec<RelPath>) -> Vec<RelPath> {
        let is_unindexed = |path: &RelPath| possible_formats(path).is_empty();
        let mut extensions = HashSet::<String>::default();
        self.any_path(|path| {
            if let Some(extension) = path.extension()
                && !extensions.contains(extension)
                && is_unindexed(path)
            {
                extensions.insert(extension.to_owned());
            }
            false
        });
        if extensions.is_empty() {
            return known;
        }
        let suspects = parallel::map_quick(self.indexed(format), |file| {
            let text = &self.storage.peek(file).as_ref().ok()?.text;
            let names_one = extensions_in(text).any(|extension| extensions.contains(extension));
            (names_one || hides_words(file, text, format)).then(|| file.path.clone())
        });
        let mut waiting: Vec<RelPath> = suspects.into_iter().flatten().chain(known.iter().cloned()).collect();
        let (mut reached, mut asked) = (known, HashSet::default());
        while let Some(path) = waiting.pop() {
            let Some(file) = self.file(&path) else { continue };
            for key in &self.storage.outline(file, format).uses {
                if asked.insert(key) {
                    let named: Vec<RelPath> = self.named(key).into_iter().filter(is_unindexed).collect();
                    waiting.extend(named.iter().cloned());
                    reached.extend(named);
                }
            }
        }
        reached
    }
}
