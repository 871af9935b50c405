//! Work spread over the machine's cores, with results in the order of the input.
//!
//! Threads are started per call and never take on other work, so a job may wait on a lock that another holds while
//! that one calls [`map`] in turn. In a work-stealing pool this would deadlock.

use std::sync::atomic::AtomicUsize;
use std::sync::atomic::Ordering::Relaxed;
use std::sync::{LazyLock, Mutex, PoisonError};
use std::thread;

use crate::base::limits;

/// Fewer quick jobs than this are done sooner than a thread is started.
pub(crate) const WORTH_A_THREAD: usize = 16;

static CORES: LazyLock<usize> = LazyLock::new(|| thread::available_parallelism().map_or(1, usize::from).min(16));

/// How many threads all calls of [`map`] have started. Each reserves a large stack, so nested calls must not multiply
/// them.
static STARTED: AtomicUsize = AtomicUsize::new(0);

struct Permit(usize);

impl Permit {
    fn for_up_to(wanted: usize) -> Self {
        let granted = |started: usize| wanted.min(CORES.saturating_sub(started));
        let (Ok(started) | Err(started)) =
            STARTED.fetch_update(Relaxed, Relaxed, |started| Some(started + granted(started)));
        Self(granted(started))
    }
}

impl Drop for Permit {
    fn drop(&mut self) {
        STARTED.fetch_sub(self.0, Relaxed);
    }
}

pub(crate) fn map<T: Send, R: Send>(items: impl IntoIterator<Item = T>, work: impl Fn(T) -> R + Sync) -> Vec<R> {
    let items: Vec<T> = items.into_iter().collect();
    let others = Permit::for_up_to(items.len().min(*CORES).saturating_sub(1));
    map_on(1 + others.0, items, work)
}

/// [`map`] on so many threads, for work that waits rather than computes.
pub(crate) fn map_on<T: Send, R: Send>(
    threads: usize,
    items: impl IntoIterator<Item = T>,
    work: impl Fn(T) -> R + Sync,
) -> Vec<R> {
    let items: Vec<T> = items.into_iter().collect();
    if items.len() < 2 {
        return items.into_iter().map(work).collect();
    }
    let others = items.len().min(threads) - 1;
    let queue = Mutex::new(items.into_iter().enumerate());
    let drain = || -> Vec<(usize, R)> {
        let next = || queue.lock().unwrap_or_else(PoisonError::into_inner).next();
        std::iter::from_fn(next).map(|(index, item)| (index, work(item))).collect()
    };
    let mut results = thread::scope(|scope| {
        let spawn = |_| {
            thread::Builder::new()
                .stack_size(limits::STACK_BYTES)
                .spawn_scoped(scope, drain)
                .ok()
        };
        let threads: Vec<_> = (0..others).filter_map(spawn).collect();
        let mut results = drain();
        for thread in threads {
            results.extend(thread.join().unwrap_or_else(|panic| std::panic::resume_unwind(panic)));
        }
        results
    });
    results.sort_by_key(|(index, _)| *index);
    results.into_iter().map(|(_, result)| result).collect()
}

/// How many of `total` jobs fall to each core.
pub(crate) fn share_of(total: usize) -> usize {
    total.div_ceil(*CORES)
}

/// Like [`map`], for jobs so quick that a few of them are not worth a thread.
pub(crate) fn map_quick<T: Send, R: Send>(items: impl IntoIterator<Item = T>, work: impl Fn(T) -> R + Sync) -> Vec<R> {
    let items: Vec<T> = items.into_iter().collect();
    if items.len() < WORTH_A_THREAD {
        items.into_iter().map(work).collect()
    } else {
        map(items, work)
    }
}

/// Starts `work` and does not wait for it. It is for work that may as well not be done.
pub(crate) fn in_background(work: impl FnOnce() + Send + 'static) {
    let _ = thread::Builder::new().stack_size(limits::STACK_BYTES).spawn(work);
}
