//! Small things that the integrations need too.

use data_encoding::HEXLOWER;
use percent_encoding::{AsciiSet, NON_ALPHANUMERIC, utf8_percent_encode};

pub use crate::audit::brief::{Brief, PLAYGROUND, digest, micros};

/// Twice as many hex digits as `BYTES`, which nobody can guess.
///
/// # Panics
/// If the system has no source of randomness.
pub fn random_id<const BYTES: usize>() -> String {
    let mut bytes = [0; BYTES];
    getrandom::fill(&mut bytes).expect("the system gave no random bytes");
    HEXLOWER.encode(&bytes)
}

/// The text as data in any part of a URL.
pub fn url_encoded(text: &str) -> String {
    const RESERVED: &AsciiSet = &NON_ALPHANUMERIC.remove(b'-').remove(b'_').remove(b'.').remove(b'~');
    utf8_percent_encode(text, RESERVED).to_string()
}
