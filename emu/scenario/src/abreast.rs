//! Work that is shared between threads.

use std::{panic, thread};

/// `work` of each item, in order. Each `share` of them has a thread, but for the first and any that cannot get one.
pub(crate) fn map_abreast<T: Sync, U: Send>(
    items: &[T],
    share: usize,
    work: impl Fn(&T) -> U + Sync,
) -> Vec<U> {
    let all_of = |items: &[T]| Vec::from_iter(items.iter().map(&work));
    let (own, others) = items.split_at(share.min(items.len()));
    thread::scope(|scope| {
        let start = |items| (items, thread::Builder::new().spawn_scoped(scope, move || all_of(items)));
        let threads: Vec<_> = others.chunks(share.max(1)).map(start).collect();
        let mut results = all_of(own);
        for (items, thread) in threads {
            let joined =
                thread.map(|thread| thread.join().unwrap_or_else(|cause| panic::resume_unwind(cause)));
            results.extend(joined.unwrap_or_else(|_| all_of(items)));
        }
        results
    })
}
