//! Whether to ask again, and when, as each provider's own SDK decides it.

use std::time::{Duration, SystemTime};

use skills_runtime::Provider;

use super::Failure;

/// Told to wait longer than this, it is better to tell the user.
const LONGEST_WAIT: Duration = Duration::from_secs(120);

pub(super) fn wait(
    provider: Provider,
    failure: &Failure,
    failures: u32,
    retries: Option<u32>,
) -> Option<Duration> {
    let is_gemini = provider == Provider::Gemini;
    let (usual_retries, first, last) = if is_gemini { (4, 1.0, 60.0) } else { (2, 0.5, 8.0) };
    if failures >= retries.unwrap_or(usual_retries) || !may_pass(is_gemini, failure) {
        return None;
    }
    let backoff = || (first * f64::from(failures).exp2()).min(last) * (1.0 - fastrand::f64() / 4.0);
    Duration::try_from_secs_f64(asked_seconds(failure).unwrap_or_else(backoff))
        .ok()
        .filter(|wait| *wait <= LONGEST_WAIT)
}

fn header<'a>(failure: &'a Failure, name: &str) -> Option<&'a str> {
    failure.headers.get(name)?.to_str().ok()
}

fn may_pass(is_gemini: bool, failure: &Failure) -> bool {
    let error = &failure.body["error"];
    let is_spent = error["code"] == "insufficient_quota"
        || error["type"] == "insufficient_quota"
        || error["details"].to_string().contains("PerDay");
    match (failure.status, header(failure, "x-should-retry")) {
        _ if is_spent || failure.body["promptFeedback"]["blockReason"].is_string() => false,
        (_, Some(verdict @ ("true" | "false"))) => verdict == "true",
        // The connection or the body broke.
        (None, _) => true,
        (Some(status), _) if is_gemini => matches!(status, 408 | 429 | 500 | 502..=504 | 529),
        (Some(status), _) => matches!(status, 408 | 409 | 429 | 500..),
    }
}

fn asked_seconds(failure: &Failure) -> Option<f64> {
    let number = |text: &str| text.trim().parse::<f64>().ok().filter(|number| *number >= 0.0);
    let until = |date| {
        Some(
            httpdate::parse_http_date(date)
                .ok()?
                .duration_since(SystemTime::now())
                .unwrap_or_default()
                .as_secs_f64(),
        )
    };
    let details = || {
        failure.body["error"]["details"]
            .as_array()?
            .iter()
            .find_map(|detail| number(detail["retryDelay"].as_str()?.strip_suffix('s')?))
    };
    (header(failure, "retry-after-ms").and_then(number).map(|millis| millis / 1e3))
        .or_else(|| header(failure, "retry-after").and_then(|after| number(after).or_else(|| until(after))))
        .or_else(details)
}
