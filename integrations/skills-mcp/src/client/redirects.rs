//! Which redirects a request with a key in it may follow.

/// Follows redirects only within the origin that was asked, so that neither a key nor an argument goes
/// elsewhere. Unless the requests only read, it follows none that would turn one into a GET.
#[doc(hidden)]
pub fn within_origin(only_reads: bool) -> reqwest::redirect::Policy {
    reqwest::redirect::Policy::custom(move |attempt| {
        let is_at_home =
            attempt.previous().first().is_some_and(|first| first.origin() == attempt.url().origin());
        if is_at_home && (only_reads || matches!(attempt.status().as_u16(), 307 | 308)) {
            reqwest::redirect::Policy::default().redirect(attempt)
        } else {
            attempt.stop()
        }
    })
}
