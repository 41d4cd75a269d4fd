//! Allocations, in a build with the feature `heap`.

/// How many there are on this thread, and the most bytes that are held within one poll.
#[cfg(feature = "heap")]
pub async fn heap_use<T>(work: impl Future<Output = T>) -> [u64; 2] {
    let (mut work, mut used) = (std::pin::pin!(work), [0; 2]);
    std::future::poll_fn(|cx| {
        let mut polled = std::task::Poll::Pending;
        let counted = allocation_counter::measure(|| polled = work.as_mut().poll(cx).map(drop));
        used = [used[0] + counted.count_total, used[1].max(counted.bytes_max)];
        polled.map(|()| used)
    })
    .await
}

#[cfg(not(feature = "heap"))]
pub async fn heap_use<T>(_: impl Future<Output = T>) -> [u64; 2] {
    [0; 2]
}
