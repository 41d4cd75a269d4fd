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
    workloads::on_one_thread(async {
        if std::env::args().any(|argument| argument == "faults") {
            return faults::measure(&dispatcher, &caller).await;
        }
        if std::env::args().any(|argument| argument == "policies") {
            return policies::measure().await;
        }
        let call = async |tool, arguments: &str| dispatcher.call(&caller, tool, arguments).await;
        workloads::compare_with_floor("skills", call, |outcome| outcome.text().into()).await;
    });
}
