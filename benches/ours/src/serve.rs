//! The workloads behind the embedded command line.

mod tools;

fn main() {
    skills_cli::main(skills_runtime::Registry::linked().map(skills_runtime::Dispatcher::builder))
}
