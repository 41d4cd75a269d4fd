//! Selection by words, beside bm25s.

use crate::medians;
use crate::programs::{build, catalogues, figures, program, workspace};

pub fn compare() {
    println!("\n| Tools | System | Indexing | Median | 99th percentile |\n|---|---|---|---|---|");
    for (count, tools, queries) in catalogues() {
        let (ours, peer) = (build("ours", ""), workspace().join("peer-bm25s.py"));
        let all: [f64; 6] = medians(3, || {
            let ours: [f64; 3] = figures(program(&ours).arg("select").args([&tools, &queries]));
            [ours, figures(program(&peer).args([&tools, &queries]))].concat().try_into().unwrap()
        });
        for (system, own) in ["skills", "bm25s"].into_iter().zip(all.chunks(3)) {
            println!("| {count} | {system} | {:.0} ms | {:.0} µs | {:.0} µs |", own[0], own[1], own[2]);
        }
    }
}
