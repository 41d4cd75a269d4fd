//! The workloads as skills, under every default.

mod faults;
mod policies;
mod select;
mod tools;

use skills_runtime::{Caller, Dispatcher, Registry};

fn main() {
    if let [_, part, tools, queries] = &std::env::args().collect::<Vec<_>>()[..]
        && part == "select"
    {
        return select::measure(tools, queries);
    }
    let dispatcher = Dispatcher::builder(Registry::linked().unwrap()).build().unwrap();
    let caller = Caller::new("bench");
    match std::env::args().nth(1).as_deref() {
        Some("faults") => workloads::on_one_thread(faults::measure(&dispatcher, &caller)),
        Some("policies") => workloads::on_one_thread(policies::measure()),
        _ => {
            let connect = || async |tool, arguments: &str| dispatcher.call(&caller, tool, arguments).await;
            workloads::compare_with_floor("skills", connect, |outcome| outcome.whole_text().into());
        }
    }
}
