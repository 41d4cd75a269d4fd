//! The separate requests in one message.

use crate::text::sentences;

/// Past this, the rest of a message is one intent, so that the work grows only with its length.
const MAX_INTENTS: usize = 24;
const JOINTS: [&str; 12] = [
    ", and ",
    " then ",
    " also ",
    " as well as ",
    "然后",
    "另外",
    "还有",
    "同时",
    "并且",
    "顺便",
    "接着",
    "此外",
];

/// They follow each other with no gap, and no word is split.
pub(super) fn split(message: &str) -> Vec<&str> {
    let mut starts = Vec::new();
    for sentence in sentences(message, &['\n', ';', '。', '？', '！', '；']).take(MAX_INTENTS) {
        let start = sentence.as_ptr().addr() - message.as_ptr().addr();
        let joints = JOINTS.iter().filter(|joint| joint.is_ascii() || !sentence.is_ascii());
        starts.push(start);
        starts.extend(
            joints
                .flat_map(|joint| sentence.match_indices(joint).take(MAX_INTENTS))
                .map(|(at, _)| start + at),
        );
    }
    starts.sort_unstable();
    starts.dedup();
    starts.truncate(MAX_INTENTS);
    starts.push(message.len());
    starts.windows(2).map(|ends| &message[ends[0]..ends[1]]).collect()
}

#[cfg(test)]
mod tests {
    use super::{MAX_INTENTS, split};

    #[test]
    fn a_message_splits_at_sentences_and_joints() {
        assert_eq!(
            split("Pay 1.50 to a.b, and call me. Why?"),
            ["Pay 1.50 to a.b", ", and call me.", " Why?"]
        );
        assert_eq!(split("查物流，然后退款。好"), ["查物流，", "然后退款。", "好"]);
    }

    #[test]
    fn the_pieces_are_few_and_join_to_the_message() {
        let mut random = fastrand::Rng::with_seed(8);
        for _ in 0..500 {
            let pieces = ["a", " ", ". ", "?", "。", " then ", ", and ", "然后", "\n", "é"];
            let message: String = (0..random.usize(..90)).map(|_| random.choice(pieces).unwrap()).collect();
            let intents = split(&message);
            assert!(intents.concat() == message && intents.len() <= MAX_INTENTS, "{message:?}");
        }
    }
}
