//! A registry of 1,000 tools, within one process, and what each tool adds to a binary.

use crate::programs::{build, build_binary, fastmcp, figures, program};
use crate::{medians, readable};

pub fn compare() {
    let serving = |package: &str, features| build_binary(package, &format!("{package}-serve"), features);
    let hundred = [serving("ours", "serve"), serving("peer-rmcp", "serve"), build("peer-rig", "")];
    let thousand = [
        serving("ours", "thousand"),
        serving("peer-rmcp", "thousand"),
        build("peer-rig", "thousand"),
        fastmcp(),
    ];
    let all: [f64; 12] = medians(5, || {
        thousand
            .each_ref()
            .map(|path| figures::<3>(program(path).arg("registry")))
            .concat()
            .try_into()
            .unwrap()
    });
    println!(
        "\n| 1,000 tools | skills | rmcp | rig | FastMCP | Better than the best peer |\n|---|---|---|---|---|---|"
    );
    for (figure, title) in ["Built, and a first call answered", "The first tool list as text", "A later one"]
        .into_iter()
        .enumerate()
    {
        let own: [f64; 4] = std::array::from_fn(|system| all[3 * system + figure]);
        println!("| {title} | {} | {:.1}× |", own.map(readable).join(" | "), own[1].min(own[2]) / own[0]);
    }
    let bytes = |path: &std::path::Path| path.metadata().unwrap().len() as f64;
    let [ours, rmcp, rig] =
        [0, 1, 2].map(|system| (bytes(&thousand[system]) - bytes(&hundred[system])) / 900e3);
    println!(
        "| Stripped size of a tool | {ours:.1} KB | {rmcp:.1} KB | {rig:.1} KB | | {:.1}× |",
        rmcp.min(rig) / ours
    );
    let [ours, rmcp] = [0, 1].map(|system| bytes(&hundred[system]) / 1e6);
    println!(
        "| Stripped size of a server with 100 | {ours:.1} MB | {rmcp:.1} MB | | | {:.1}× |",
        rmcp / ours
    );
}
