//! How a command tells its caller that long work is going on.

/// Counts one item as done. The work is over when it is dropped.
pub(crate) type Advance = Box<dyn Fn() + Send + Sync>;

pub(crate) trait Progress: Sync {
    /// `activity` is a word such as "checking". `total` is 0 for messages, whose number is not known.
    fn start(&self, activity: &str, total: usize) -> Advance;
}
