//! The least that a program could do by hand, checks included.

use serde::Deserialize;

use crate::{Line, Status};

#[derive(Deserialize)]
struct Add {
    a: i64,
    b: i64,
}

#[derive(Deserialize)]
struct Search {
    since: String,
    status: Status,
    customer: Option<String>,
    limit: Option<u32>,
    with_items: bool,
}

#[derive(Deserialize)]
struct Total {
    lines: Vec<Line>,
}

#[derive(Deserialize)]
struct List {
    count: u32,
}

pub fn call(tool: &str, arguments: &str) -> String {
    match tool {
        "add" => {
            let Add { a, b } = serde_json::from_str(arguments).unwrap();
            serde_json::to_string(&crate::add(a, b))
        }
        "search" => {
            let Search { since, status, customer, limit, with_items } =
                serde_json::from_str(arguments).unwrap();
            let limit = limit.unwrap_or(20);
            let fits = |(at, byte): (usize, u8)| {
                if at == 4 || at == 7 { byte == b'-' } else { byte.is_ascii_digit() }
            };
            assert!(since.len() == 10 && since.bytes().enumerate().all(fits) && (1..=100).contains(&limit));
            serde_json::to_string(&crate::search(&since, status, customer, limit, with_items))
        }
        "list" => serde_json::to_string(&crate::list(serde_json::from_str::<List>(arguments).unwrap().count)),
        _ => {
            let Total { lines } = serde_json::from_str(arguments).unwrap();
            assert!(lines.iter().all(|line| (1..=999).contains(&line.quantity)));
            serde_json::to_string(&crate::total(&lines))
        }
    }
    .unwrap()
}
