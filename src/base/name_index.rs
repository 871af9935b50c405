//! Quick look-up by name in a list of any length.

use std::sync::OnceLock;

use foldhash::HashMap;

type Positions = HashMap<Box<str>, usize>;

/// Belongs to one list that no longer changes. A short list is scanned; a long one is indexed on first use.
#[derive(Clone, Debug, Default)]
pub(crate) struct NameIndex(OnceLock<Box<Positions>>);

impl NameIndex {
    /// The position of the first of `items` that is called `wanted`.
    pub(crate) fn find<T>(&self, items: &[T], name_of: impl Fn(&T) -> &str, wanted: &str) -> Option<usize> {
        const SHORT: usize = 24;
        if items.len() <= SHORT {
            return items.iter().position(|item| name_of(item) == wanted);
        }
        let positions = self.0.get_or_init(|| {
            // Backwards, so that the first of two equal names is the one that stays.
            let positions = items
                .iter()
                .enumerate()
                .rev()
                .map(|(position, item)| (name_of(item).into(), position));
            Box::new(positions.collect())
        });
        positions.get(wanted).copied()
    }
}
