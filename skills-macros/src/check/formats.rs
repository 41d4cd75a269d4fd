//! A literal against a format.
//!
//! The validator has the exact rules, but would put sixty crates into every user's macro build.
//! These refuse only what it refuses too, and `Registry::check` catches the rest.

use std::net::{Ipv4Addr, Ipv6Addr};

pub const NAMES: [&str; 17] = [
    "date",
    "time",
    "date-time",
    "duration",
    "email",
    "hostname",
    "ipv4",
    "ipv6",
    "uuid",
    "uri",
    "uri-reference",
    "uri-template",
    "iri",
    "iri-reference",
    "json-pointer",
    "relative-json-pointer",
    "regex",
];

/// If `text` is surely not in the format, a sample that is.
pub fn broken(format: &str, text: &str) -> Option<&'static str> {
    let (fits, sample) = match format {
        "date" => (is_date(text), "2026-03-14"),
        "time" => (is_time(text), "09:30:00Z"),
        "date-time" => (
            text.split_once(['T', 't']).is_some_and(|(date, time)| is_date(date) && is_time(time)),
            "2026-03-14T09:30:00Z",
        ),
        "duration" => (text.starts_with('P') && text.ends_with(['Y', 'M', 'W', 'D', 'H', 'S']), "P3DT4H"),
        "email" => (
            text.rsplit_once('@').is_some_and(|(local, host)| !local.is_empty() && !host.is_empty()),
            "name@example.com",
        ),
        "hostname" => (text.chars().all(|c| c.is_ascii_alphanumeric() || "-.".contains(c)), "example.com"),
        "ipv4" => (text.parse::<Ipv4Addr>().is_ok(), "192.0.2.1"),
        "ipv6" => (text.parse::<Ipv6Addr>().is_ok(), "2001:db8::1"),
        "uuid" => {
            (has_shape(text, "xxxxxxxx-xxxx-xxxx-xxxx-xxxxxxxxxxxx"), "123e4567-e89b-12d3-a456-426614174000")
        }
        "uri" | "iri" => (text.contains(':') && !text.contains(' '), "https://example.com/a"),
        "uri-reference" | "iri-reference" => (!text.contains(' '), "../a%20b"),
        "json-pointer" => (text.is_empty() || text.starts_with('/'), "/items/0"),
        "relative-json-pointer" => (text.starts_with(|c: char| c.is_ascii_digit()), "1/name"),
        "regex" => (jsonschema_regex::is_valid_ecma_regex(text), "^a+$"),
        _ => return None,
    };
    (!fits).then_some(sample)
}

/// In `shape`, `9` stands for a digit and `x` for a hexadecimal one.
fn has_shape(text: &str, shape: &str) -> bool {
    text.len() == shape.len()
        && text.bytes().zip(shape.bytes()).all(|(found, wanted)| match wanted {
            b'9' => found.is_ascii_digit(),
            b'x' => found.is_ascii_hexdigit(),
            _ => found == wanted,
        })
}

fn fields(text: &str, shape: &str, separator: char) -> Option<[u32; 3]> {
    let numbers: Vec<_> = text.split(separator).filter_map(|field| field.parse().ok()).collect();
    numbers.try_into().ok().filter(|_| has_shape(text, shape))
}

fn is_date(text: &str) -> bool {
    fields(text, "9999-99-99", '-').is_some_and(|[year, month, day]| {
        let days = match month {
            2 => 28 + u32::from(year % 4 == 0 && (year % 100 != 0 || year % 400 == 0)),
            4 | 6 | 9 | 11 => 30,
            1..=12 => 31,
            _ => 0,
        };
        (1..=days).contains(&day)
    })
}

fn is_time(text: &str) -> bool {
    text.split_at_checked(8).is_some_and(|(clock, zone)| {
        zone.contains(['Z', 'z', '+', '-'])
            && fields(clock, "99:99:99", ':')
                .is_some_and(|[hour, minute, second]| hour < 24 && minute < 60 && second <= 60)
    })
}
