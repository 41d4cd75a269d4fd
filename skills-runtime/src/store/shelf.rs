//! A map that forgets: what has expired, and the oldest entries once it is full.

use std::borrow::Borrow;
use std::collections::BTreeMap;
use std::time::Duration;

use tokio::time::Instant;

pub(crate) struct Shelf<K, V> {
    /// A hash table would double its size under so many removals.
    entries: BTreeMap<K, Entry<V>>,
    /// From the oldest.
    order: BTreeMap<u64, K>,
    next_place: u64,
    bytes: usize,
    capacity: usize,
}

struct Entry<V> {
    value: V,
    place: u64,
    bytes: usize,
    since: Instant,
    lifetime: Duration,
}

impl<V> Entry<V> {
    fn is_fresh(&self) -> bool {
        self.since.elapsed() < self.lifetime
    }
}

impl<K: Clone + Ord, V> Shelf<K, V> {
    /// Both maps keep spare room, which is about as much again.
    const OVERHEAD: usize = 2 * (2 * size_of::<K>() + size_of::<Entry<V>>() + size_of::<u64>());

    pub fn new(capacity: usize) -> Self {
        Self { entries: BTreeMap::new(), order: BTreeMap::new(), next_place: 0, bytes: 0, capacity }
    }

    pub fn get<Q: Ord + ?Sized>(&self, key: &Q) -> Option<&V>
    where
        K: Borrow<Q>,
    {
        self.entries.get(key).filter(|entry| entry.is_fresh()).map(|entry| &entry.value)
    }

    /// `heap` is how many bytes the key and value point to. The newest entry always stays.
    pub fn insert(&mut self, key: K, value: V, heap: usize, lifetime: Duration) {
        self.remove(&key);
        let bytes = heap + Self::OVERHEAD;
        while let Some((_, oldest)) = self.order.first_key_value()
            && (self.bytes + bytes > self.capacity || !self.entries[oldest].is_fresh())
        {
            self.remove(&oldest.clone());
        }
        let place = self.next_place;
        (self.next_place, self.bytes) = (place + 1, self.bytes + bytes);
        self.order.insert(place, key.clone());
        self.entries.insert(key, Entry { value, place, bytes, since: Instant::now(), lifetime });
    }

    pub fn remove(&mut self, key: &K) {
        if let Some(entry) = self.entries.remove(key) {
            self.order.remove(&entry.place);
            self.bytes -= entry.bytes;
        }
    }
}
