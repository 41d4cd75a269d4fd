//! What several of our crates must have alike.

/// Stands for what must not be told.
pub const HIDDEN: &str = "[hidden]";
/// Ends the error of a call that may have acted, and is how such an error is known when it is relayed.
pub const CAUTION: &str = " It may have taken effect: check that before you call it again.";
/// Of one call's arguments.
pub const MAX_ARGUMENT_BYTES: usize = 4 << 20;

/// Where each line of a text starts.
pub struct Lines(Vec<usize>);

impl Lines {
    pub fn new(text: &str) -> Self {
        Self([0].into_iter().chain(text.match_indices('\n').map(|(at, _)| at + 1)).collect())
    }

    /// The line of a byte, counted from 1.
    pub fn of(&self, offset: usize) -> usize {
        self.0.partition_point(|start| *start <= offset)
    }

    pub fn start(&self, line: usize) -> usize {
        line.checked_sub(1).and_then(|index| self.0.get(index)).copied().unwrap_or_default()
    }
}
