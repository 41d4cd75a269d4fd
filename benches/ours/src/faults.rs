//! What repaired and refused calls cost beside valid ones, and how that grows with their size.

use skills_runtime::{Caller, Dispatcher, skill, skill_type};
use workloads::{TYPICAL, heap_use, lines, time};

#[skill_type]
#[serde(untagged, deny_unknown_fields)]
enum Filter {
    All { all: Vec<Filter>, limit: Option<u32> },
    Weighted { all: Vec<Filter>, weight: Option<f64> },
    Term { term: u32 },
}

/// Take filters that are unions of unions, with branches that look alike.
#[skill]
async fn filter(filters: Vec<Filter>) -> usize {
    filters.len()
}

fn filters(bytes: usize, term: &str) -> String {
    let nested = format!("{}{{\"term\":{term}}}{}", r#"{"all":["#.repeat(12), "]}".repeat(12));
    format!(r#"{{"filters":[{}]}}"#, vec![nested.as_str(); bytes / (nested.len() + 1)].join(","))
}

pub async fn measure(dispatcher: &Dispatcher, caller: &Caller) {
    let row = async |tool: &str, arguments: &str, is_error: bool| {
        let outcome = dispatcher.call(caller, tool, arguments).await;
        assert_eq!(outcome.is_error(), is_error, "{}", outcome.text());
        time(async || dispatcher.call(caller, tool, arguments).await).await
    };

    println!("| Typical call | Time | × valid |\n|---|---|---|");
    for (case, arguments, is_error) in [
        ("valid", TYPICAL.to_owned(), false),
        ("`null` for an optional parameter", TYPICAL.replace("25", "null"), false),
        ("Python literals", TYPICAL.replace('"', "'").replace("true", "True"), false),
        (
            "three repairs",
            TYPICAL.replace("25", "\"25\"").replace("shipped", "Shipped").replace("with_items", "withItems"),
            false,
        ),
        ("refused, one fault", TYPICAL.replace("25", "250"), true),
        (
            "refused, three faults",
            TYPICAL.replace("25", "250").replace("shipped", "shiped").replace("customer", "custom"),
            true,
        ),
        ("refused, cut off", TYPICAL[..100].to_owned(), true),
    ] {
        // Timed afresh beside each case, since a shared machine drifts.
        let valid = row("search", TYPICAL, false).await;
        let nanoseconds = row("search", &arguments, is_error).await;
        println!("| {case} | {nanoseconds:.0} ns | {:.1} |", nanoseconds / valid);
    }

    println!(
        "\n| Time, and peak heap, for each byte of arguments | 40 KB | 400 KB | 4 MB |\n|---|---|---|---|"
    );
    let items = |bytes: usize| lines(bytes / 84);
    let cases: [(&str, &str, bool, &dyn Fn(usize) -> String); 6] = [
        ("valid items", "total", false, &items),
        ("a repair in every item", "total", false, &|bytes| items(bytes).replace("quantity", "Quantity")),
        ("a fault in every item", "total", true, &|bytes| items(bytes).replace("\"EUR\"", "[1,2]")),
        ("valid unions, 12 deep", "filter", false, &|bytes| filters(bytes, "7")),
        ("a repair in every union", "filter", false, &|bytes| filters(bytes, "\"7\"")),
        ("a fault in every union", "filter", true, &|bytes| filters(bytes, "\"x\"")),
    ];
    for (case, tool, is_error, arguments) in cases {
        print!("| {case} |");
        for arguments in [40_000, 400_000, 4_000_000].map(arguments) {
            let (nanoseconds, bytes) = (row(tool, &arguments, is_error).await, arguments.len() as f64);
            let [_, peak] = heap_use(dispatcher.call(caller, tool, &arguments)).await;
            print!(" {:.1} ns, {:.1} B |", nanoseconds / bytes, peak as f64 / bytes);
        }
        println!();
    }
}
