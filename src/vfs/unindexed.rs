//! Files with an extension of their own, which no index covers although a schema can refer to them.

use foldhash::{HashMap, HashSet};

use super::kinds::possible_formats;
use super::text_search::TextSearch;
use super::tree::Tree;
use crate::base::RelPath;
use crate::formats::Format;

impl Tree {
    /// Those that a file of `format` may reach, however indirectly, beside the `known` ones, which come first.
    /// It follows a search for users by [`Self::linked`], which outlines every file that may name one.
    pub(crate) fn unindexed_references(&self, format: Format, known: Vec<RelPath>) -> Vec<RelPath> {
        let is_unindexed = |path: &RelPath| possible_formats(path).is_empty();
        let outlined = self
            .indexed(format)
            .filter(|file| file.outlines[format as usize].get().is_some());
        let mut waiting: Vec<RelPath> = outlined.map(|file| file.path.clone()).chain(known.iter().cloned()).collect();
        let mut seen: HashSet<RelPath> = known.iter().cloned().collect();
        let (mut reached, mut by_key) = (known, HashMap::default());
        while let Some(path) = waiting.pop() {
            let Some(file) = self.file(&path) else { continue };
            let Ok(source) = self.storage.peek(file) else { continue };
            for key in &self.storage.outline(file, format).uses {
                let namesakes: &Vec<RelPath> = by_key
                    .entry(key)
                    .or_insert_with(|| self.named(key).into_iter().filter(is_unindexed).collect());
                // Generated code shares a schema's prefix, but no reference spells its name.
                let is_spelled =
                    |path: &&RelPath| !TextSearch::new(format, &[path.file_name()], None).rules_out(&source.text);
                for path in namesakes.iter().filter(is_spelled) {
                    if seen.insert(path.clone()) {
                        waiting.push(path.clone());
                        reached.push(path.clone());
                    }
                }
            }
        }
        reached
    }
}
